"""The outdated outlines, which their pane and its tab's badge share."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.ide import Ide

if TYPE_CHECKING:
    from webnovel_tui.checks.outdated_outlines import OutdatedOutline


@dataclass
class OutdatedState:
    count: int = 0
    # The chapters that the author has been told of. None until the book has been checked once.
    told: set[int] | None = None
    _found: list[OutdatedOutline] = field(default_factory=list)
    _listing: object = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def findings(self, ide: Ide) -> list[OutdatedOutline]:
        """Runs in a thread. The answer is kept until the book next changes."""
        from webnovel_tui.checks.outdated_outlines import outdated

        with self._lock:
            if (listing := ide.chapters) is not self._listing:
                self._found = outdated(ide.project.book, ide.project.ledger)
                self._listing = listing
            return self._found


def recount(ide: Ide) -> None:
    ide.spawn(lambda: _count(ide), ide.bench, "outdated")


async def _count(ide: Ide) -> None:
    state = ide.state(OutdatedState)
    try:
        found = await ide.compute(lambda: state.findings(ide))
    except UserError:  # The pane says why.
        found = []
    chapters = {one.chapter for one in found}
    # On opening a book the badge is enough, and so it is while the author types in an outline.
    if state.told is not None and chapters - state.told and ide.in_chapter:
        ide.notify(t("outdated.notice", count=len(chapters)), "warning")
    state.told = chapters
    if state.count != len(found):
        state.count = len(found)
        ide.redraw()
