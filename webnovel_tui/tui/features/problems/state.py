"""The findings for the open text, which the underlines, the status line and the pane share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from webnovel_tui.checks.finding import SEVERITIES, Finding
from webnovel_tui.errors import UserError
from webnovel_tui.tui.widgets.text import BAD, MUTED, WARN

if TYPE_CHECKING:
    from webnovel_tui.projections.ledger import Ledger


class SeverityStyle(NamedTuple):
    underline: str
    mark: str
    colour: str


SEVERITY_STYLES = {
    "low": SeverityStyle("hint", "·", MUTED),
    "medium": SeverityStyle("warning", "?", WARN),
    "high": SeverityStyle("problem", "!", BAD),
    "critical": SeverityStyle("problem", "×", BAD),
}


class Problems:
    """The last findings, and the text that they are about."""

    def __init__(self) -> None:
        self.findings: Sequence[Finding] = ()
        self.placed: list[tuple[tuple[int, int], Finding]] = []
        self.revision = -1
        self.error: UserError | None = None
        self.ledger: Ledger | None = None  # None until the first sync. Style checks run without it.

    def at(self, offset: int) -> Finding | None:
        """The most severe finding that touches `offset`, and of those the narrowest."""
        here = [(span, finding) for span, finding in self.placed if span[0] <= offset <= span[1]]
        here.sort(key=lambda each: (-SEVERITIES.index(each[1].severity), -each[0][0], each[0][1]))
        return here[0][1] if here else None
