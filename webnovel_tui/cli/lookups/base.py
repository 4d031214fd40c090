"""What every look-up is given and returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from webnovel_tui.facts.kinds import Fact
from webnovel_tui.projections.roster import Entity
from webnovel_tui.workflows.project import Project

TableRow = Sequence[object]
# What `--json` prints, and the rows that people read.
LookupAnswer = tuple[dict[str, Any], Sequence[TableRow]]


def evidence(fact: Fact) -> dict[str, Any]:
    return {"chapter": fact.chapter, "quote": fact.quote, "source": fact.source}


@dataclass
class Lookup:
    """`wanted` is the NAME argument, or empty. `at` is a chapter number, or None for the latest."""

    project: Project
    wanted: str
    at: int | None

    def __post_init__(self) -> None:
        self.ledger = self.project.ledger
        self.now = self.ledger.latest() if self.at is None else self.at

    def label(self, chapter: int) -> str:
        return self.project.book.label(chapter) if chapter else ""

    def name(self, entity_id: str) -> str:
        return self.ledger.roster.name(entity_id, self.at)

    def matches(self) -> list[Entity]:
        roster = self.ledger.roster
        return roster.find(self.wanted, self.at) if self.wanted else roster.entities(self.at)

    def matching_ids(self) -> Sequence[str | None]:
        """With no name it is `[None]`, which the ledger reads as every entity."""
        return [entity.id for entity in self.matches()] if self.wanted else [None]
