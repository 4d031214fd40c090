"""Pacing: the share of each strand in recent chapters, and warnings about strands and hooks."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.projections.chapter_rows import ChapterRow

STRANDS = ("quest", "fire", "constellation")
TARGET_SHARES = {"quest": (0.55, 0.65), "fire": (0.2, 0.3), "constellation": (0.1, 0.2)}
WINDOW = 50
ABSENCE_WARNS, ABSENCE_CRITICAL = 30, 100
_LONGEST_QUEST = 5
_LONGEST_ABSENCE = {"fire": 10, "constellation": 15}
_SAME_HOOK = 3


class Signal(NamedTuple):
    """`kind` is strand_long, strand_absent, hook_repeated or hook_weak."""

    kind: str
    subject: str
    chapters: int

    def text(self) -> str:
        what = term(self.subject)
        return t(f"ledger.{self.kind}", count=self.chapters, strand=what, hook=what)


class Pacing(NamedTuple):
    # The latest accepted chapters, oldest first.
    recent: Sequence[ChapterRow]
    # The last chapter of each strand, in the whole book.
    last: dict[str, int]

    @property
    def _with_strand(self) -> list[ChapterRow]:
        """A chapter with no recorded strand is no evidence either way."""
        return [row for row in self.recent if row.strand]

    def shares(self) -> dict[str, float]:
        known = [row.strand for row in self._with_strand]
        return {strand: known.count(strand) / len(known) if known else 0.0 for strand in STRANDS}

    def _run_length(self) -> int:
        known = self._with_strand
        return len(list(takewhile(lambda row: row.strand == known[-1].strand, reversed(known))))

    def signals(self) -> list[Signal]:
        known, found = self._with_strand, []
        if known and known[-1].strand == "quest" and self._run_length() > _LONGEST_QUEST:
            found.append(Signal("strand_long", "quest", self._run_length()))
        for strand, limit in _LONGEST_ABSENCE.items():
            if (absent := sum(row.number > self.last.get(strand, 0) for row in known)) > limit:
                found.append(Signal("strand_absent", strand, absent))
        ends = self.recent[-_SAME_HOOK:]
        if len(ends) == _SAME_HOOK and ends[0].hook_type and len({row.hook_type for row in ends}) == 1:
            found.append(Signal("hook_repeated", ends[0].hook_type, _SAME_HOOK))
        if len(ends) == _SAME_HOOK and all(row.hook_strength == "weak" for row in ends):
            found.append(Signal("hook_weak", "", _SAME_HOOK))
        return found

    def tracker(self) -> dict[str, Any]:
        """The `strand_tracker` of `state.json`."""
        known = self._with_strand
        return {f"last_{strand}_chapter": self.last.get(strand, 0) for strand in STRANDS} | {
            "current_dominant": known[-1].strand if known else "",
            "chapters_since_switch": self._run_length(),
            "history": [{"chapter": row.number, "dominant": row.strand} for row in known],
        }
