"""Changing what is already written: its impact, renaming, and restructuring."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.tui.feature import Feature, Pane, lazy

if TYPE_CHECKING:
    from webnovel_tui.tui.ide import Ide


@dataclass
class Worklist:
    """The chapter whose impact is listed. It stays while the author visits the chapters on its list."""

    source: int = 0
    visited: set[int] = field(default_factory=set)
    count: int = 0
    told: set[int] = field(default_factory=set)

    def follow(self, chapter: int | None) -> int:
        if chapter and chapter != self.source and chapter not in self.visited:
            self.source, self.visited, self.count = chapter, set(), 0
        return self.source


async def _count(ide: Ide) -> None:
    project, worklist = ide.project, ide.state(Worklist)
    number = worklist.follow(ide.chapter)
    status = ide.chapters.get(number)
    if not status or status.state == "planned" or number == max(ide.chapters):
        return

    def look() -> tuple[int, list[int]]:
        from webnovel_tui.workflows.impact import impact

        try:
            found = impact(project, number)
        except UserError:  # The pane says why.
            return 0, []
        return len(found.affected), found.chapters

    count, chapters = await ide.compute(look)
    if number == worklist.source:
        worklist.count = count
        if count and status.state == "stale" and number not in worklist.told:
            worklist.told.add(number)
            ide.notify(t("impact.notice", chapter=status.label, count=len(chapters)), "warning")
        ide.redraw()


def recount(ide: Ide) -> None:
    ide.spawn(lambda: _count(ide), ide.bench, "impact")


FEATURE = Feature(
    panes=[
        Pane(
            "impact",
            "impact.pane",
            lazy("revising.impact:ImpactPane"),
            "bottom",
            35,
            reload_on=("changed", "opened"),
            badge=lambda ide: ide.state(Worklist).count,
        )
    ],
    hooks={"changed": recount, "opened": recount},
)
