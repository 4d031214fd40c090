"""Rulings: the author's corrections to facts, in `rulings.json`. They survive replays and re-extraction."""

import secrets
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

from pydantic import Field, field_validator

from webnovel_tui.book import last_good_copies
from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.commits import old_rulings
from webnovel_tui.commits.artifacts import Decision
from webnovel_tui.facts import storage
from webnovel_tui.facts.kinds import Fact, Relation, ThreadStep
from webnovel_tui.storage import files

# A stored fact without this mark is in the shape of format 1.
_FORMAT_MARK = {"format": 2}


def stored(fact: Fact) -> dict[str, Any]:
    """A ruling names its chapter by id, so the fact carries no number."""
    return storage.documents([replace(fact, chapter=0, ruling="")])[0] | _FORMAT_MARK


def _read(data: dict[str, Any] | None) -> list[Fact]:
    if not data:
        return []
    return [storage.from_document(data)] if "format" in data else list(old_rulings.facts_in(data))


class Ruling(OpenModel):
    """Adds `fact`, strikes `target`, corrects it into `fact`, settles `mention` or dismisses `question`."""

    id: str = Field(default_factory=lambda: f"r{secrets.token_hex(5)}")
    action: Literal["add", "strike", "correct", "resolve", "dismiss"]
    # The chapter from which it holds. Empty means always.
    chapter_id: str = ""
    fact: dict[str, Any] | None = None
    target: dict[str, Any] | None = None
    mention: str = ""
    decision: Decision | None = None
    # The key of a row of the queue that needs no answer, and how that row read.
    question: str = ""
    words: str = ""
    # The author has seen that its fact is gone, and keeps it all the same.
    confirmed: bool = False
    made_at: str = Field(default_factory=files.now)

    @field_validator("fact", "target")
    @classmethod
    def _is_fact(cls, data: dict[str, Any] | None) -> dict[str, Any] | None:
        _read(data)
        return data

    @cached_property
    def digest(self) -> str:
        return files.digest(files.json_bytes(self.document()))[:12]

    def document(self) -> dict[str, Any]:
        return {key: value for key, value in self.model_dump().items() if value}

    def added(self, chapter: int) -> list[Fact]:
        return [replace(fact, chapter=chapter, ruling=self.id) for fact in _read(self.fact)]

    def struck(self, chapter: int) -> list[Fact]:
        return [replace(fact, chapter=chapter) for fact in _read(self.target)]

    def targets(self, facts: list[Fact]) -> list[int]:
        """The places among `facts` of those that it strikes or corrects."""
        keys = {fact.key for fact in _read(self.target)}
        if not self.target or "format" in self.target:
            return [place for place, fact in enumerate(facts) if fact.key in keys] if keys else []
        return [place for place, fact in enumerate(facts) if keys & _keys_in_format1(fact)]


def _keys_in_format1(fact: Fact) -> set[str]:
    """It counted no repeats, read some rules without their words, and kept no ended type."""
    fact = replace(fact, repeat=0)
    if isinstance(fact, ThreadStep):
        return {fact.key, replace(fact, content="").key}
    if isinstance(fact, Relation) and fact.op == "remove":
        return {replace(fact, type="").key}
    return {fact.key}


class _RulingsFile(OpenModel):
    rulings: list[Ruling] = Field(default_factory=list)
    # The ids of those that were taken back, so that a merge with an older copy leaves them out.
    withdrawn: list[str] = Field(default_factory=list)


class Rulings:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._stamp = ""
        self._file = _RulingsFile()

    def all(self) -> list[Ruling]:
        path = self._book.paths.rulings
        if (stamp := files.stamp(path)) != self._stamp:
            self._file = files.model_if_any(_RulingsFile, path)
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

    def dismissed(self) -> set[str]:
        return {ruling.question for ruling in self.all() if ruling.question}

    def change(self, add: Iterable[Ruling] = (), remove: Iterable[str] = ()) -> None:
        self._book.require_writable()
        gone, path = set(remove), self._book.paths.rulings
        rulings = [*(ruling for ruling in self.all() if ruling.id not in gone), *add]
        withdrawn = sorted({*self._file.withdrawn, *gone} - {ruling.id for ruling in rulings})
        changed = self._file.model_copy(update={"rulings": rulings, "withdrawn": withdrawn})
        document = (changed.model_extra or {}) | {"rulings": [ruling.document() for ruling in rulings]}
        data = files.json_bytes(document | ({"withdrawn": withdrawn} if withdrawn else {}))
        files.write_bytes(path, data)
        last_good_copies.keep(last_good_copies.of_file(self._book.paths, path), data)
        self._file, self._stamp = changed, files.stamp(path)


def apply(facts: list[Fact], rulings: list[Ruling], chapter: int, *, committed: bool) -> list[Fact]:
    """The chapter's facts as the author has ruled. A correction is ignored while its chapter is withdrawn."""
    # A correction takes the place of its target, since changes apply in order.
    replaced: dict[int, list[Fact]] = {}
    added: list[Fact] = []
    for ruling in rulings:
        places = ruling.targets(facts)
        for place in places:
            replaced.setdefault(place, [])
        if committed or ruling.action == "add" or ruling.confirmed:
            (replaced[places[-1]] if places else added).extend(ruling.added(chapter))
    return [one for place, fact in enumerate(facts) for one in replaced.get(place, [fact])] + added
