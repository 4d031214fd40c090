"""The author's word on the facts. It outlives every replay and re-extraction."""

import secrets
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal

from pydantic import Field, field_validator

from webnovel_tui.book import files
from webnovel_tui.book.book import Book
from webnovel_tui.book.config import Open
from webnovel_tui.commits.artifacts import Decision
from webnovel_tui.commits.facts import Fact

_OPTIONAL_TEXTS = ("field", "value", "old", "note", "quote", "source")


def stored(fact: Fact) -> dict[str, Any]:
    """A ruling names its chapter by id, so the fact carries no number."""
    extra = {key: value for key, value in fact.extra.items() if key != "ruling"}
    data = fact._replace(chapter=0, extra=extra)._asdict()
    return {key: value for key, value in data.items() if value or key == "subject"}


class Ruling(Open):
    """Adds `fact`, strikes `target`, corrects one into the other, or settles who `mention` is."""

    id: str = Field(default_factory=lambda: f"r{secrets.token_hex(5)}")
    action: Literal["add", "strike", "correct", "resolve"]
    # The chapter from which it holds. Empty means always.
    chapter_id: str = ""
    fact: dict[str, Any] | None = None
    target: dict[str, Any] | None = None
    mention: str = ""
    decision: Decision | None = None
    # The author has seen that its fact is gone, and keeps it all the same.
    confirmed: bool = False
    made_at: str = Field(default_factory=files.now)

    @field_validator("fact", "target")
    @classmethod
    def _is_fact(cls, data: dict[str, Any] | None) -> dict[str, Any] | None:
        if data is not None:
            texts = [data.get("kind"), data.get("subject"), *(data.get(key, "") for key in _OPTIONAL_TEXTS)]
            extra = data.get("extra", {})
            if not all(isinstance(text, str) for text in texts) or not isinstance(extra, dict):
                raise ValueError("kind, subject, field, value")
        return data

    @cached_property
    def digest(self) -> str:
        return files.digest(files.json_bytes(self.document()))[:12]

    def document(self) -> dict[str, Any]:
        return {key: value for key, value in self.model_dump().items() if value}

    def added(self, chapter: int) -> Fact | None:
        fact = _fact(self.fact, chapter)
        return fact._replace(extra={**fact.extra, "ruling": self.id}) if fact else None

    def struck(self, chapter: int) -> Fact | None:
        return _fact(self.target, chapter)


def _fact(data: dict[str, Any] | None, chapter: int) -> Fact | None:
    if not data:
        return None
    return Fact(**{key: data[key] for key in Fact._fields if key in data})._replace(chapter=chapter)


class _File(Open):
    rulings: list[Ruling] = Field(default_factory=list)


class Rulings:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._stamp = ""
        self._file = _File()

    def all(self) -> list[Ruling]:
        path = self._book.paths.rulings
        if (stamp := files.stamp(path)) != self._stamp:
            self._file = files.model_if_any(_File, path)
            self._stamp = stamp
        return self._file.rulings

    def by_chapter(self) -> dict[int, list[Ruling]]:
        """Under 0 those that always hold, and under -1 those whose chapter was deleted."""
        numbers = self._book.identities.numbers
        grouped: dict[int, list[Ruling]] = {}
        for ruling in self.all():
            number = numbers.get(ruling.chapter_id, -1) if ruling.chapter_id else 0
            grouped.setdefault(number, []).append(ruling)
        return grouped

    def decisions(self, number: int) -> dict[str, Decision]:
        return {r.mention: r.decision for r in self.by_chapter().get(number, []) if r.decision}

    def change(self, add: Iterable[Ruling] = (), remove: Iterable[str] = ()) -> None:
        self._book.require_writable()
        gone, path = set(remove), self._book.paths.rulings
        rulings = [*(ruling for ruling in self.all() if ruling.id not in gone), *add]
        changed = self._file.model_copy(update={"rulings": rulings})
        files.write_json(path, (changed.model_extra or {}) | {"rulings": [r.document() for r in rulings]})
        self._file, self._stamp = changed, files.stamp(path)


def apply(facts: list[Fact], rulings: list[Ruling], chapter: int, *, committed: bool) -> list[Fact]:
    """The chapter's facts as the author has ruled. A correction sleeps while its chapter is withdrawn."""
    struck = {fact.key for ruling in rulings if (fact := ruling.struck(chapter))}
    kept = [fact for fact in facts if fact.key not in struck] if struck else facts
    live = (ruling for ruling in rulings if committed or ruling.action == "add" or ruling.confirmed)
    return kept + [fact for ruling in live if (fact := ruling.added(chapter))]
