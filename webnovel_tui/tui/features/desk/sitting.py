"""Time and characters for this sitting and its sprint. Times are seconds on the wall clock."""

from collections import Counter
from dataclasses import dataclass, field

# A longer pause between edits is a break, and is not writing time.
BREAK_SECONDS = 5 * 60
# After this long with no edit, the next one begins a new sitting.
AWAY_SECONDS = 60 * 60


def _growth(by_chapter: Counter[int]) -> int:
    """As in the daily tally, cutting one chapter takes nothing from another."""
    return sum(max(0, change) for change in by_chapter.values())


@dataclass
class Sprint:
    start: float
    end: float
    running: bool = True
    by_chapter: Counter[int] = field(default_factory=Counter)

    @property
    def characters(self) -> int:
        return _growth(self.by_chapter)

    def stop(self, now: float) -> None:
        self.running, self.end = False, min(self.end, now)


@dataclass
class Sitting:
    seconds: float = 0
    by_chapter: Counter[int] = field(default_factory=Counter)
    # The one that is running, or else the last.
    sprint: Sprint | None = None
    _last_edit: float | None = None
    _typed: int = 0

    @property
    def characters(self) -> int:
        return _growth(self.by_chapter)

    def is_over(self, now: float) -> bool:
        """Also true before the first edit."""
        return self._last_edit is None or now - self._last_edit > AWAY_SECONDS

    def note(self, chapter: int | None, typed: int, now: float) -> None:
        """`typed` is the editor's running total. What is typed outside a chapter does not count."""
        gained, self._typed = typed - self._typed, typed
        if not (gained and chapter):
            return
        if self._last_edit is None or self.is_over(now):
            self.seconds, self.by_chapter = 0, Counter()
        elif 0 < now - self._last_edit <= BREAK_SECONDS:
            self.seconds += now - self._last_edit
        self._last_edit = now
        self.by_chapter[chapter] += gained
        if self.sprint and self.sprint.running and now <= self.sprint.end:
            self.sprint.by_chapter[chapter] += gained
