"""Search time on a generated book.

    python benchmarks/search_speed.py [--model FOLDER] [--novel 红楼梦.txt]

With a model, it embeds each query. Passage vectors are random, since embedding them would take hours.
With a novel, the chapters are its sentences shuffled.
"""

import argparse
import random
import re
import statistics
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy
from generated import Story, build
from timing import load, scratch, timed

from webnovel_tui.job import Job
from webnovel_tui.projections.search import embedder
from webnovel_tui.projections.search.vectors import VectorIndex
from webnovel_tui.storage import files
from webnovel_tui.text.prose import sentences
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.search import book_search


def queries(story: Story) -> list[str]:
    """Thirty each of a name, a name with a word, and a clause."""
    chance = random.Random(1)
    names = [one.name for one in chance.choices(story.named, k=60)]
    texts = (story.chapter(chance.randint(1, story.written)).text for _ in range(30))
    clauses = [chance.choice(re.findall(r"\w{8,14}", text)) for text in texts]
    return [*names[:30], *(f"{name} {story.phrase(1)}" for name in names[30:]), *clauses]


def embed_at_random(project: Project, folder: str) -> None:
    book_search.agree(choice := embedder.EmbeddingSettings(folder=folder), Job())
    model, cache = embedder.load(choice), project.book.paths.cache
    with project.ledger.searching(write=False) as store:
        places = store.places()
    shape = len(places), len(model.query("书")) // 4
    vectors = numpy.random.default_rng(1).standard_normal(shape, dtype="float32")
    with closing(VectorIndex(cache / "embeddings.db", model.identity, writable=True)) as index:
        index.add({p.digest: vector.tobytes() for p, vector in zip(places, vectors, strict=True)}, places)
    assert book_search.BookSearch(project).coverage() == (len(places), len(places))


def search_times(project: Project, story: Story, model: str | None) -> dict[str, tuple[float, float]]:
    """The median and the 95th percentile, in seconds, for keyword search and, with a model, fused."""
    finder, asked = book_search.BookSearch(project), queries(story)
    finder.refresh()
    ways = {"keyword": partial(finder.search, meaning=False)}
    if model:
        embed_at_random(project, model)
        ways["fused"] = finder.search
    times = {name: [timed(search, query) for query in asked] for name, search in ways.items()}
    book_search.decline()
    return {name: (statistics.median(t), statistics.quantiles(t, n=20)[-1]) for name, t in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", metavar="FOLDER")
    parser.add_argument("--novel", type=Path)
    args = parser.parse_args()
    story = Story(2000, sentences=list(sentences(files.read_text(args.novel))) if args.novel else None)
    with scratch() as folder, Project.writing(build(folder / "book", story)) as project:
        for name, (usual, slow) in search_times(project, story, args.model).items():
            print(f"{name:8} median {usual * 1000:5.1f} ms   95th percentile {slow * 1000:5.1f} ms")
    print(load())


if __name__ == "__main__":
    main()
