"""Compares two extractions of a chapter: the facts that were removed, added or changed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, assert_never

from webnovel_tui.facts.amounts import unit_key
from webnovel_tui.facts.attributes import Declared, fold_of
from webnovel_tui.facts.kinds import (
    AccountEntry,
    Alias,
    Appearance,
    DebtStep,
    Fact,
    Introduction,
    Knowledge,
    Merge,
    Relation,
    Secret,
    State,
    ThreadStep,
)
from webnovel_tui.facts.life_and_condition import GONE
from webnovel_tui.facts.names import bare


@dataclass(frozen=True)
class FactChange:
    """With no `new` the fact was removed, and with no `old` it was added.

    `edited` is what its sentence now says, if the chapter is stale.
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
        if not self.old:
            return "came"
        return "changed" if self.new or self.edited else "went"

    @property
    def identity(self) -> str:
        """The same before and after the edit is committed, so that a dismissal lasts."""
        fact = self.fact
        if not self.old and isinstance(fact, State) and fact.fate in GONE:
            return f"came {fact.subject} {fact.fate}"
        parts = fact.identity()
        if isinstance(fact, Introduction):
            parts = fact.kind, fact.subject, fact.name
        elif isinstance(fact, Relation):
            parts = fact.kind, *sorted(fact.entities()), *parts[3:]
        elif isinstance(fact, ThreadStep):
            parts = fact.kind, fact.subject, fact.step, fact.content
        return " ".join(("was" if self.old else "came", *parts))

    @property
    def old_quote(self) -> str:
        return self.old.quote if self.old else ""

    @property
    def new_quote(self) -> str:
        return self.new.quote if self.new else self.edited


def slot_of(fact: Fact, declared: Declared | None = None) -> tuple[str, ...]:
    """A key under which a later fact replaces an earlier one."""
    if isinstance(fact, State) and fold_of(fact.field, declared or {}) == "several":
        return *topic_key(fact), bare(fact.value)
    if isinstance(fact, Relation):
        return *topic_key(fact), fact.subject, fact.type
    return topic_key(fact)


def topic_key(fact: Fact) -> tuple[str, ...]:
    """What a fact is about. A removed and an added fact with the same key count as one changed fact."""
    match fact:
        case State() | Alias() | Knowledge():
            return fact.identity()[:3]
        case Relation():
            return fact.kind, *sorted(fact.entities())
        case AccountEntry():
            return fact.kind, fact.subject, unit_key(fact.unit)
        case ThreadStep() | DebtStep():
            return fact.kind, fact.subject, fact.step
        case Introduction() | Appearance() | Merge() | Secret():
            return fact.kind, fact.subject
        case _:
            assert_never(fact)


def _same(old: Fact, new: Fact) -> bool:
    """Whether they are the same fact, allowing for a second extraction that words it differently."""
    if isinstance(old, ThreadStep) and isinstance(new, ThreadStep):
        alike = old.content == new.content != "" or old.quote == new.quote != "" or old.key == new.key
        return alike and (old.kind, old.step) == (new.kind, new.step)
    if isinstance(old, Introduction) and isinstance(new, Introduction):
        return (old.subject, old.name) == (new.subject, new.name)
    if isinstance(old, Relation) and isinstance(new, Relation):
        return topic_key(old) == topic_key(new) and old.identity()[3:] == new.identity()[3:]
    if isinstance(old, Knowledge) and isinstance(new, Knowledge) and old.secret == new.secret:
        return (old.subject, old.ended) == (new.subject, new.ended)
    return old.identity() == new.identity() or (isinstance(old, Secret) and topic_key(old) == topic_key(new))


def _comparable(facts: Iterable[Fact]) -> list[Fact]:
    named = (fact for fact in facts if not isinstance(fact, Introduction) or fact.name)
    return [fact for fact in named if not isinstance(fact, Appearance | Merge | DebtStep)]


def changes(before: Iterable[Fact], after: Iterable[Fact]) -> list[FactChange]:
    old, new = _comparable(before), _comparable(after)
    added = [fact for fact in new if not any(_same(other, fact) for other in old)]
    found = []
    for fact in reversed([fact for fact in old if not any(_same(fact, other) for other in new)]):
        successor = next((other for other in reversed(added) if topic_key(other) == topic_key(fact)), None)
        added = [other for other in added if other is not successor]
        found.append(FactChange(fact, successor))
    return [*reversed(found), *(FactChange(None, fact) for fact in added)]
