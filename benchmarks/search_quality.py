"""Recall@5 of keyword, vector and fused search on the queries in search_queries.toml.

python benchmarks/search_quality.py 红楼梦.txt MODEL_FOLDER [--cache FILE]

A query is answered when one of its first five hits lies within NEAR characters of the labelled words.
Every second query is held out: tune on the others only.
"""

import argparse
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

import apsw

from webnovel_tui import PACKAGE_DIR
from webnovel_tui.job import Job
from webnovel_tui.manuscript import source
from webnovel_tui.manuscript.split import Split
from webnovel_tui.projections.search import fusion
from webnovel_tui.projections.search.chunking import passages
from webnovel_tui.projections.search.embedder import Embedder, EmbeddingSettings
from webnovel_tui.projections.search.query import parse
from webnovel_tui.projections.search.store import Hit, SearchStore
from webnovel_tui.projections.search.vectors import VectorIndex
from webnovel_tui.storage import files

TOP, NEAR = 5, 100


def answers(hit: Hit, text: str, words: str) -> bool:
    start = text.index(hit.text)
    return words in text[max(0, start - NEAR) : start + len(hit.text) + NEAR]


def corpora(novel: Path) -> dict[str, dict[int, str]]:
    parts = Split(source.read(novel, None, Job()), Job()).parts()
    classical = [part.body for part in parts if part.heading.kind == "chapter"][:40]
    modern = map(files.read_text, sorted((PACKAGE_DIR / "demo" / "book" / "正文").glob("*.md"))[:10])
    return {"modern": dict(enumerate(modern, 1)), "classical": dict(enumerate(classical, 1))}


def measure(texts: dict[int, str], groups: dict[str, list], model: Embedder, index: VectorIndex) -> None:
    store = SearchStore(apsw.Connection(":memory:"))
    for number, text in texts.items():
        store.put(str(number), "", passages(text, number, [], ""))
    for place in index.align(store.places()):
        index.add({place.digest: model.passages([store.at(place)[0].text])[0]}, [place])
    found: dict[str, Counter[str]] = {row: Counter() for row in (*groups, "all", "held out")}
    for group, queries in groups.items():
        for position, (query, chapter, words) in enumerate(queries):
            assert words in texts[chapter], f"chapter {chapter} lacks {words}"
            keyword = store.search(query, limit=fusion.DEPTH)
            nearest = index.nearest(model.query(query), before=None, kinds=None, limit=fusion.DEPTH)
            vector = fusion.by_meaning(store, parse(query), nearest)
            rankings = {"keyword": keyword, "vector": vector, "fused": fusion.fuse(keyword, vector, TOP)}
            score = {
                method: any(
                    hit.chapter == chapter and answers(hit, texts[chapter], words) for hit in hits[:TOP]
                )
                for method, hits in rankings.items()
            }
            for row in (group, "all", "held out") if position % 2 else (group, "all"):
                found[row].update({method: int(right) for method, right in score.items()} | {"of": 1})
    for row, counts in found.items():
        print(f"  {row:9}", *(f"{name} {count:2}" for name, count in counts.items()), sep="  ")
    print(f"  {len(store.places())} passages")


def main(novel: Path, folder: str, cache: Path) -> None:
    labelled = tomllib.loads(Path(__file__).with_name("search_queries.toml").read_text(encoding="utf-8"))
    model = Embedder(EmbeddingSettings(folder=folder))
    index = VectorIndex(cache, model.identity, writable=True)
    for name, texts in corpora(novel).items():
        print(name)
        measure(texts, labelled[name], model, index)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novel", type=Path)
    parser.add_argument("folder")
    parser.add_argument("--cache", type=Path, help="keeps the embeddings for the next run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(args.novel, args.folder, args.cache or Path(scratch) / "embeddings.db")
