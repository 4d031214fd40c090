"""Comparing what a model booked for a chapter with the demo's own facts."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher

from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.facts import Fact, facts_of
from webnovel_tui.commits.vocabulary import ASPECTS, aspect, condition
from webnovel_tui.projections.ledger import Ledger

_ALIKE = 0.6


@dataclass
class Tally:
    right: int = 0
    given: int = 0
    wanted: int = 0

    def add(self, right: int, given: int, wanted: int) -> None:
        self.right, self.given, self.wanted = self.right + right, self.given + given, self.wanted + wanted

    @property
    def precision(self) -> float | None:
        return self.right / self.given if self.given else None

    @property
    def recall(self) -> float | None:
        return self.right / self.wanted if self.wanted else None


class Reading:
    """One chapter's facts, under the demo's ids whatever ids they were booked with."""

    def __init__(self, ledger: Ledger, number: int, commit: Commit | None) -> None:
        self._ledger, self._number = ledger, number
        self._names = commit.extraction_result.names if commit else {}
        facts = facts_of(commit) if commit else []
        self.entities = {self._id(fact.subject) for fact in facts if fact.kind in ("entity", "appearance")}
        # Named by the model, whether or not the text backs it well enough to be booked.
        held = facts_of(commit, held=True) if commit else []
        self.named = self.entities | {self._id(fact.subject) for fact in held if fact.kind == "appearance"}
        self.changes = self._changes(facts)

    def _id(self, reference: str) -> str:
        name = self._names.get(reference, reference)
        found = self._ledger.roster.find(name, self._number)
        return found[0].id if len(found) == 1 else name

    def _value(self, fact: Fact) -> str:
        if aspect(fact.field) in ("holder", "location"):
            return self._ledger.roster.name(self._id(fact.value), self._number)
        return fact.value

    def _changes(self, facts: Iterable[Fact]) -> dict[tuple[str, str], str]:
        """Where each aspect ends up, if that is news. The demo labels no other fields, so none is scored."""
        final = {
            (self._id(fact.subject), aspect(fact.field)): self._value(fact)
            for fact in facts
            if fact.kind == "state" and aspect(fact.field) in ASPECTS
        }
        earlier = {key: self._ledger.get(*key, self._number - 1) for key in final}
        return {
            key: value
            for key, value in final.items()
            if not ((old := earlier[key]) and self._value(old) == value)
        }


def same_value(field: str, given: str, wanted: str) -> bool:
    if field == "status" and condition(wanted):
        return condition(given) == condition(wanted)
    if min(len(given), len(wanted)) > 1 and (given in wanted or wanted in given):
        return True
    # Two places or realms may be spelled alike, but only free text can say one thing in two ways.
    return given == wanted or (field == "health" and SequenceMatcher(None, given, wanted).ratio() >= _ALIKE)


def compare(given: Reading, wanted: Reading, entities: Tally, changes: Tally) -> None:
    entities.add(len(given.entities & wanted.entities), len(given.entities), len(wanted.entities))
    shared = given.changes.keys() & wanted.changes.keys()
    right = sum(same_value(key[1], given.changes[key], wanted.changes[key]) for key in shared)
    changes.add(right, len(given.changes), len(wanted.changes))
