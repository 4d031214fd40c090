"""Search time on a book of 2,000 chapters of 4,000 characters, made of a novel's sentences shuffled.

python benchmarks/search_speed.py 红楼梦.txt MODEL_FOLDER

The model embeds each query. Passage vectors are random, since embedding them would take over an hour.
"""

import os
import random
import re
import statistics
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy

from webnovel_tui.book import files
from webnovel_tui.book.book import Book
from webnovel_tui.job import Job
from webnovel_tui.projections.search import embedder
from webnovel_tui.projections.search.vectors import VectorIndex
from webnovel_tui.workflows import committing, searching
from webnovel_tui.workflows.project import Project

CHAPTERS, LENGTH = 2000, 4000


def fill(book: Book, novel: Path) -> None:
    sentences, chance = re.findall(r"[^\s。．！？]+[。．！？]", files.read_text(novel)), random.Random(1)
    for number in range(1, CHAPTERS + 1):
        text = ""
        while len(text) < LENGTH:
            text += "".join(chance.choices(sentences, k=3)) + "\n"
        files.write_text(book.paths.prose / f"第{number:04d}章.md", text, durable=False)


def report(name: str, search: Callable[[str], object], queries: list[str]) -> None:
    times = []
    for query in queries:
        start = time.perf_counter()
        search(query)
        times.append((time.perf_counter() - start) * 1000)
    slow = statistics.quantiles(times, n=20)[-1]
    print(f"{name:28} median {statistics.median(times):5.1f} ms   95th percentile {slow:5.1f} ms")


def main(novel: Path, folder: str, scratch: Path) -> None:
    os.environ["WEBNOVEL_CONFIG_DIR"] = str(scratch / "config")
    labelled = tomllib.loads(Path(__file__).with_name("search_queries.toml").read_text(encoding="utf-8"))
    queries = [query for group in labelled["classical"].values() for query, _, _ in group]
    fill(book := Book.create(scratch / "book", {}), novel)
    searching.agree(choice := embedder.Choice(folder=folder), Job())
    model = embedder.load(choice)
    with Project.writing(book.root) as project:
        committing.commit_imported(project)
        with project.ledger.searching(write=False) as store:
            places = store.places()
        vectors = (
            numpy.random.default_rng(1)
            .normal(size=(len(places), len(model.query("书")) // 4))
            .astype("float32")
        )
        book.paths.cache.mkdir(exist_ok=True)
        path = book.paths.cache / "embeddings.db"
        with closing(VectorIndex(path, model.identity, writable=True)) as index:
            index.add({p.digest: vector.tobytes() for p, vector in zip(places, vectors, strict=True)}, places)
        finder = searching.Finder(project)
        finder.refresh()
        assert finder.coverage() == (len(places), len(places))
        print(f"{len(places)} passages, {len(queries)} queries, wall time")
        report("keyword", lambda query: finder.search(query, meaning=False), queries)
        report("fused", finder.search, queries)
        report("fused, before chapter 1,000", lambda query: finder.search(query, before=1000), queries)
        report("recall, with its refresh", lambda query: searching.recall(project, query, CHAPTERS), queries)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        main(Path(sys.argv[1]), sys.argv[2], Path(temporary))
