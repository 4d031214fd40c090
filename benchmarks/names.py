"""Name discovery: how much it finds in modern fiction, and its precision and speed against jieba.posseg.

    python benchmarks/names.py [NOVEL DICTIONARY]

DICTIONARY is JSON: {"mention": {name: [other names]}, "type": {name: "人名" or another type}}.
"""

import json
import sys
import time
import tomllib
from collections import Counter
from pathlib import Path

from webnovel_tui import PACKAGE_DIR
from webnovel_tui.book.book import Book
from webnovel_tui.job import Job
from webnovel_tui.manuscript.names.discover import discover
from webnovel_tui.workflows.catch_up.names import TYPES
from webnovel_tui.workflows.manuscript.importer import prepare


def passages() -> None:
    hits = labelled = proposed = 0
    listing = Path(__file__).with_name("names_passages.toml").read_text(encoding="utf-8")
    for passage in tomllib.loads(listing)["passage"]:
        wanted = {(name, kind) for kind in TYPES for name in passage[kind].split()}
        found = {(name.name, name.kind) for name in discover({1: passage["text"]}, [], Job())}
        hits, labelled, proposed = hits + len(found & wanted), labelled + len(wanted), proposed + len(found)
    print(f"passages: {hits} of {labelled} names found, in {proposed} proposals")


def demo() -> None:
    texts = dict(Book(PACKAGE_DIR / "demo" / "book").texts(Job()))
    found = discover(texts, [], Job())
    print(f"demo book, {len(texts)} chapters:", *(f"{name.name}({name.kind[:2]})" for name in found))


def classic(novel: Path, dictionary: Path) -> None:
    import jieba.posseg

    listing = json.loads(dictionary.read_bytes())
    people = {
        a
        for name, also in listing["mention"].items()
        for a in (name, *also)
        if listing["type"][name] == "人名"
    }
    texts = {number: part.body for number, part in enumerate(prepare(novel, None, Job()).chapters(), 1)}
    start = time.process_time()
    ours = [name.name for name in discover(texts, [], Job()) if name.kind == "person"][:100]
    middle = time.process_time()
    tagged = (pair for text in texts.values() for pair in jieba.posseg.cut(text))
    theirs = Counter(word for word, tag in tagged if tag.startswith("nr") and len(word) > 1).most_common(100)
    fast, slow = middle - start, time.process_time() - middle
    print(f"discovery:    {len(people & set(ours))} of the first 100 people are listed, {fast:.1f} s of CPU")
    print(f"jieba.posseg: {len(people & set(dict(theirs)))} of 100, {slow:.1f} s ({slow / fast:.0f}x)")


if __name__ == "__main__":
    if len(sys.argv) > 1:  # First, so that both sides pay for loading their word list.
        classic(Path(sys.argv[1]), Path(sys.argv[2]))
    passages()
    demo()
