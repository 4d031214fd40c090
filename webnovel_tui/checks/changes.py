"""The facts that went, came or changed between two readings of a chapter."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from webnovel_tui.commits.facts import THREADS, Fact
from webnovel_tui.commits.vocabulary import aspect, condition


@dataclass(frozen=True)
class Change:
    """With no `new` the fact went, and with no `old` it came.

    `edited` is what its sentence now says, when the chapter was edited and has not been read again.
    """

    old: Fact | None
    new: Fact | None = None
    edited: str = ""

    @property
    def fact(self) -> Fact:
        found = self.old or self.new
        assert found
        return found

    @property
    def kind(self) -> Literal["went", "came", "changed"]:
        return "came" if not self.old else "changed" if self.new or self.edited else "went"

    @property
    def identity(self) -> str:
        """The same before and after the edit is committed, so that a dismissal lasts."""
        fact = self.fact
        if not self.old and fact.kind == "state" and (gone := condition(fact.value)):
            return f"came {fact.subject} {gone}"
        return " ".join(("was" if self.old else "came", *slot_of(fact), fact.value))

    @property
    def old_quote(self) -> str:
        return self.old.quote if self.old else ""

    @property
    def new_quote(self) -> str:
        return self.new.quote if self.new else self.edited


def slot_of(fact: Fact) -> tuple[str, ...]:
    """Two facts in one slot answer the same question."""
    if fact.kind == "state":
        return fact.kind, fact.subject, aspect(fact.field)
    if fact.kind == "relation":
        return fact.kind, *sorted((fact.subject, fact.field))
    return (fact.kind, fact.subject) if fact.kind == "entity" else (fact.kind, fact.subject, fact.field)


def _same(old: Fact, new: Fact) -> bool:
    """A second reading may word a fact anew, though its sentence is untouched."""
    if old.kind in THREADS and (old.kind, old.field) == (new.kind, new.field):
        return old.value == new.value != "" or old.quote == new.quote != "" or old.key == new.key
    return slot_of(old) == slot_of(new) and old.value == new.value


def _stated(facts: Iterable[Fact]) -> list[Fact]:
    kinds = ("entity", "alias", "state", "relation", *THREADS)
    return [fact for fact in facts if fact.kind in kinds and (fact.value or fact.kind != "entity")]


def changes(before: Iterable[Fact], after: Iterable[Fact]) -> list[Change]:
    old, new = _stated(before), _stated(after)
    came = [fact for fact in new if not any(_same(other, fact) for other in old)]
    found = []
    for fact in reversed([fact for fact in old if not any(_same(fact, other) for other in new)]):
        successor = next((other for other in reversed(came) if slot_of(other) == slot_of(fact)), None)
        came = [other for other in came if other is not successor]
        found.append(Change(fact, successor))
    return [*reversed(found), *(Change(None, fact) for fact in came)]
