"""The chapters that an edit affects, which the impact pane and its tab's badge share."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from webnovel_tui.tui.shell.ide import Ide

if TYPE_CHECKING:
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
                found = impact(project, number) if project.book.chapter(number) else Impact(number)
                self._known = listing, found
            return self._known[1]

    def forget(self) -> None:
        """Start over, because the chapters were renumbered."""
        self.source, self.visited, self.count, self.told = 0, set(), 0, set()

    def follow(self, chapter: int | None) -> int:
        if chapter and chapter != self.source and chapter not in self.visited:
            self.source, self.visited, self.count = chapter, set(), 0
        return self.source
