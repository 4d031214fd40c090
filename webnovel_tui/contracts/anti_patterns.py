"""`anti_patterns.json`: what the book must avoid. Entries are added and retired, never removed."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import RootModel

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.contracts import store
from webnovel_tui.storage import files
from webnovel_tui.text.prose import shorten

Item = dict[str, Any]

LEARNED = "review_extracted"
AUTHOR = "author"
# A chapter is told only the latest lessons, so that its cost does not grow with the book.
RECENT_LESSONS = 8


class _Entry(OpenModel):
    text: str
    source_table: str = AUTHOR
    source_id: str = ""


class _Entries(RootModel[list[_Entry]]):
    pass


def path(book: Book) -> Path:
    return book.paths.record / "anti_patterns.json"


def load(book: Book) -> list[Item]:
    entries = files.validate(_Entries, store.read(path(book), []), path(book))
    return [entry.model_dump() for entry in entries.root]


def save(book: Book, items: list[Item]) -> None:
    twin = ["# 反模式", *(f"- {item['text']}" for item in items if not item.get("retired"))]
    store.save(path(book), items, twin)


def with_genre(items: list[Item], pitfalls: list[Item]) -> list[Item]:
    """Add the genre's pitfalls. One that the tables no longer give, as after a change of genre, retires."""
    current = {item["text"]: item for item in pitfalls}
    result = []
    for item in items:
        fresh = current.pop(item["text"], None)
        if "weight" in item and item.get("retired") != AUTHOR:
            item = {k: v for k, v in item.items() if k != "retired"} | (fresh or {"retired": "tables"})
        result.append(item)
    return [*result, *current.values()]


def learned_in(item: Item) -> int:
    found = re.match(r"ch(\d+)", item["source_id"]) if item["source_table"] == LEARNED else None
    return int(found[1]) if found else 0


def in_force(items: list[Item], pitfalls: list[Item], number: int) -> list[Item]:
    """For one chapter: the author's own, the latest lessons from before it, then the tables' by weight."""
    retired = {item["text"] for item in items if item.get("retired") == AUTHOR}
    live = [item for item in items if "weight" not in item and not item.get("retired")]
    own = [item for item in live if item["source_table"] != LEARNED]
    lessons = sorted(
        (i for i in live if i["source_table"] == LEARNED and learned_in(i) < number), key=learned_in
    )
    found: dict[str, Item] = {}
    for item in (*own, *lessons[::-1][:RECENT_LESSONS], *pitfalls):
        found.setdefault(item["text"], item)
    return [item for text, item in found.items() if text not in retired]


@store.amending
def learn(book: Book, number: int, issues: Iterable[Mapping[str, Any]]) -> list[Item]:
    """Remember a review's machine-tone findings of medium severity or worse. Returns the new entries."""
    book.require_writable()
    items = load(book)
    known = {item["text"] for item in items}
    added = []
    for place, issue in enumerate(issues, 1):
        if issue.get("category") != "ai_flavor" or issue.get("severity") == "low":
            continue
        fault = shorten(str(issue.get("description") or ""), 60).rstrip("。")
        example = shorten(str(issue.get("evidence") or ""), 40)
        text = f"{fault}（如“{example}”）" if fault and example else fault or example
        if text and text not in known:
            known.add(text)
            added.append(_entry(text, LEARNED, f"ch{number:04d}_issue_{place}") | {"category": "ai_flavor"})
    if added:
        save(book, [*items, *added])
    return added


def _entry(text: str, source: str, source_id: str = "") -> Item:
    return {"text": text, "source_table": source, "source_id": source_id, "added_at": files.now()}


@store.amending
def add(book: Book, text: str) -> None:
    """The author's own rule, which also brings back an entry with the same words."""
    book.require_writable()
    entry = _entry(" ".join(text.split()), AUTHOR)
    save(book, [*(item for item in load(book) if item["text"] != entry["text"]), entry])


@store.amending
def retire(book: Book, item: Item) -> None:
    """The author does not want this one, wherever it came from."""
    book.require_writable()
    items = {known["text"]: known for known in load(book)}
    items[item["text"]] = items.get(item["text"], item) | {"retired": AUTHOR}
    save(book, list(items.values()))
