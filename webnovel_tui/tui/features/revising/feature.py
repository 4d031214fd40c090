"""Changing what is already written: its impact, renaming, and restructuring."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.feature import Action, Feature, Group, Pane, chapter_that, lazy, writable

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide
    from webnovel_tui.workflows.revise.impact import Impact


@dataclass
class Worklist:
    """The chapter whose impact is listed. It stays while the author visits the chapters on its list."""

    source: int = 0
    visited: set[int] = field(default_factory=set)
    count: int = 0
    told: set[int] = field(default_factory=set)
    _known: tuple[object, Impact] | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def impact(self, ide: Ide, number: int) -> Impact:
        """Runs in a thread. The tab and the pane share one answer until the book next changes."""
        from webnovel_tui.workflows.revise.impact import Impact, impact

        with self._lock:
            listing, project = ide.chapters, ide.project
            if not (self._known and self._known[0] is listing and self._known[1].number == number):
                self._known = (
                    listing,
                    impact(project, number) if project.book.chapter(number) else Impact(number),
                )
            return self._known[1]

    def forget(self) -> None:
        """The chapters have new numbers."""
        self.source, self.visited, self.count, self.told = 0, set(), 0, set()

    def follow(self, chapter: int | None) -> int:
        if chapter and chapter != self.source and chapter not in self.visited:
            self.source, self.visited, self.count = chapter, set(), 0
        return self.source


async def _count(ide: Ide) -> None:
    worklist = ide.state(Worklist)
    number = worklist.follow(ide.chapter)
    status = ide.chapters.get(number)
    if not status or status.state == "planned" or number == max(ide.chapters):
        return

    def look() -> tuple[int, list[int]]:
        try:
            found = worklist.impact(ide, number)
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


_movable = chapter_that(lambda status: not status.published)


def _can_follow(ide: Ide) -> bool:
    """A chapter can also go directly after the last published one."""
    here = ide.chapter or 0
    return _movable(ide) or (writable(ide) and here in ide.chapters and _unpublished(ide, here + 1))


def _unpublished(ide: Ide, number: int) -> bool:
    return number in ide.chapters and not ide.chapters[number].published


def _action(name: str, target: str, when: Callable[[Ide], bool], group: Group = "chapter") -> Action:
    run = lazy(f"features.revising.{target}:{name}")
    return Action(f"revise_{name}", f"revise.{name}", run, group=group, when=when)


FEATURE = Feature(
    actions=[
        _action("insert_before", "restructure", _movable),
        _action("insert_after", "restructure", _can_follow),
        _action("split", "restructure", lambda ide: _movable(ide) and ide.in_chapter),
        _action("merge", "restructure", lambda ide: _movable(ide) and (ide.chapter or 0) + 1 in ide.chapters),
        _action("move", "restructure", _movable),
        _action("delete", "restructure", _movable),
        _action("locked", "restructure", chapter_that(lambda status: status.published)),
        _action("undo", "restructure", writable),
        _action("rename", "rename", writable, "story"),
    ],
    panes=[
        Pane(
            "impact",
            "impact.pane",
            lazy("features.revising.impact:ImpactPane"),
            "bottom",
            45,
            reload_on=("changed", "opened"),
            badge=lambda ide: ide.state(Worklist).count,
            occasional=True,
        )
    ],
    hooks={"changed": recount, "opened": recount},
)
