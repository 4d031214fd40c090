"""What a rule found, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from webnovel_tui.text.diff import Replacement

Kind = Literal["continuity", "style", "outline"]
Severity = Literal["low", "medium", "high", "critical"]
SEVERITIES: tuple[Severity, ...] = ("low", "medium", "high", "critical")


@dataclass(frozen=True)
class Finding:
    """`line` counts from 1, and is 0 for the chapter as a whole. `column` counts from 0.

    `fix` replaces `quote`, and is given only when it is certain.
    """

    rule: str
    kind: Kind
    severity: Severity
    line: int
    quote: str
    message: str
    column: int = 0
    fix: str | None = None
    earlier_chapter: int = 0
    earlier_quote: str = ""


class FindingSpans:
    """Where findings are in one text, in characters from its start."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))

    def span(self, finding: Finding) -> tuple[int, int] | None:
        """None if the quotation is no longer on the finding's line."""
        if not finding.quote or not 0 < finding.line < len(self.starts):
            return None
        start = self.starts[finding.line - 1] + finding.column
        if not self.text.startswith(finding.quote, start):
            start = self.text.find(finding.quote, self.starts[finding.line - 1])
        return (start, start + len(finding.quote)) if 0 <= start < self.starts[finding.line] else None

    def fixes(self, findings: Iterable[Finding]) -> list[Replacement]:
        return [
            Replacement(*span, finding.fix)
            for finding in findings
            if finding.fix is not None and (span := self.span(finding))
        ]
