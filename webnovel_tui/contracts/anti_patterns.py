"""`anti_patterns.json`: what the book must avoid. Entries are added and retired, never removed."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import RootModel

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.contracts import store
from webnovel_tui.reasoning.adjudicate import Pitfall
from webnovel_tui.storage import files
from webnovel_tui.text.prose import shorten

LEARNED = "review_extracted"
AUTHOR = "author"
# A chapter is told only the latest lessons, so that its cost does not grow with the book.
RECENT_LESSONS = 8
_FAULT_LENGTH, _EXAMPLE_LENGTH = 60, 40


class AntiPattern(OpenModel):
    """`weight`, `retired`, `added_at` and `category` are extra keys, which keep their order in the file."""

    text: str
    source_table: str = AUTHOR
    source_id: str = ""

    @property
    def from_tables(self) -> bool:
        return "weight" in (self.model_extra or {})

    @property
    def retired_by(self) -> object:
        """`AUTHOR`, "tables", or None while it is in force."""
        return (self.model_extra or {}).get("retired")

    @property
    def learned_in(self) -> int:
        """The chapter whose review it came from, or 0."""
        found = re.match(r"ch(\d+)", self.source_id) if self.source_table == LEARNED else None
        return int(found[1]) if found else 0


class _AntiPatternFile(RootModel[list[AntiPattern]]):
    pass


def path(book: Book) -> Path:
    return book.paths.record / "anti_patterns.json"


def load(book: Book) -> list[AntiPattern]:
    return files.validate(_AntiPatternFile, store.read(path(book), []), path(book)).root


def save(book: Book, items: list[AntiPattern]) -> None:
    twin = ["# 反模式", *(f"- {item.text}" for item in items if not item.retired_by)]
    store.save(path(book), [item.model_dump() for item in items], twin)


def with_genre(items: list[AntiPattern], pitfalls: list[Pitfall]) -> list[AntiPattern]:
    """Add the genre's pitfalls, and retire any that the tables no longer give, as after a change of genre."""
    current = {pitfall.text: pitfall._asdict() for pitfall in pitfalls}
    result = []
    for item in items:
        fresh = current.pop(item.text, None)
        if item.from_tables and item.retired_by != AUTHOR:
            item = AntiPattern(**item.model_dump(exclude={"retired"}) | (fresh or {"retired": "tables"}))
        result.append(item)
    return [*result, *(AntiPattern(**fields) for fields in current.values())]


def in_force(items: list[AntiPattern], pitfalls: list[Pitfall], number: int) -> list[AntiPattern]:
    """For one chapter: the author's own, the latest lessons from before it, then the tables' by weight."""
    retired = {item.text for item in items if item.retired_by == AUTHOR}
    live = [item for item in items if not item.from_tables and not item.retired_by]
    own = [item for item in live if item.source_table != LEARNED]
    lessons = [item for item in live if item.source_table == LEARNED and item.learned_in < number]
    lessons.sort(key=lambda item: item.learned_in)
    from_tables = [AntiPattern(**pitfall._asdict()) for pitfall in pitfalls]
    found: dict[str, AntiPattern] = {}
    for item in (*own, *reversed(lessons[-RECENT_LESSONS:]), *from_tables):
        found.setdefault(item.text, item)
    return [item for text, item in found.items() if text not in retired]


@store.retry_on_conflict
def learn(book: Book, number: int, issues: Iterable[Mapping[str, Any]]) -> list[AntiPattern]:
    """Remember a review's machine-tone issues of medium severity or worse. Returns the new entries."""
    book.require_writable()
    items = load(book)
    known = {item.text for item in items}
    added = []
    for place, issue in enumerate(issues, 1):
        if issue.get("category") != "ai_flavor" or issue.get("severity") == "low":
            continue
        fault = shorten(str(issue.get("description") or ""), _FAULT_LENGTH).rstrip("。")
        example = shorten(str(issue.get("evidence") or ""), _EXAMPLE_LENGTH)
        text = f"{fault}（如“{example}”）" if fault and example else fault or example
        if text and text not in known:
            known.add(text)
            added.append(_new(text, LEARNED, f"ch{number:04d}_issue_{place}", category="ai_flavor"))
    if added:
        save(book, [*items, *added])
    return added


def _new(text: str, source: str, source_id: str = "", **extra: str) -> AntiPattern:
    return AntiPattern(text=text, source_table=source, source_id=source_id, added_at=files.now(), **extra)


@store.retry_on_conflict
def add(book: Book, text: str) -> None:
    """Add the author's own rule. It replaces an entry with the same words, even a retired one."""
    book.require_writable()
    entry = _new(" ".join(text.split()), AUTHOR)
    save(book, [*(item for item in load(book) if item.text != entry.text), entry])


@store.retry_on_conflict
def retire(book: Book, item: AntiPattern) -> None:
    """Switch an entry off at the author's request, wherever it came from."""
    book.require_writable()
    items = {known.text: known for known in load(book)}
    items[item.text] = items.get(item.text, item).model_copy(update={"retired": AUTHOR})
    save(book, list(items.values()))
