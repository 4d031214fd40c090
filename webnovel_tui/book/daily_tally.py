"""The daily tally: characters typed and generated, and the finished chapters still in hand."""

import threading
from datetime import date, datetime, timedelta
from pathlib import Path

from pydantic import Field

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.storage import files

# Writing past midnight still belongs to the evening before.
DAY_STARTS_AT = timedelta(hours=4)
_TALLY_LOCK = threading.Lock()


class Day(OpenModel):
    # The net change by chapter, so that cutting an old chapter takes nothing from today's new one.
    chapters: dict[int, int] = Field(default_factory=dict)
    generated: int = 0

    @property
    def typed(self) -> int:
        return sum(max(0, change) for change in self.chapters.values())

    @property
    def total(self) -> int:
        return self.typed + self.generated

    @property
    def figures(self) -> dict[str, int]:
        return {"typed": self.typed, "generated": self.generated}


class Month(OpenModel):
    days: dict[date, Day] = Field(default_factory=dict)


def today() -> date:
    return (datetime.now() - DAY_STARTS_AT).date()


def _path(book: Book, day: date) -> Path:
    return book.paths.desk / f"{day:%Y-%m}.json"


def month(book: Book, day: date) -> Month:
    return files.model_if_any(Month, _path(book, day))


def tally(book: Book, day: date) -> Day:
    return month(book, day).days.get(day, Day())


def record_typed(book: Book, chapter: int, characters: int) -> None:
    _record(book, Day(chapters={chapter: characters}))


def record_generated(book: Book, characters: int) -> None:
    """Call when model text enters a chapter."""
    _record(book, Day(generated=max(0, characters)))


def _record(book: Book, more: Day) -> None:
    book.require_writable()
    with _TALLY_LOCK:
        now = today()
        kept = month(book, now)
        day = kept.days.setdefault(now, Day())
        day.generated += more.generated
        for chapter, change in more.chapters.items():
            day.chapters[chapter] = day.chapters.get(chapter, 0) + change
        files.write_json(_path(book, now), kept)


def streak(book: Book) -> int:
    """Days in a row that met the goal. Today counts once it has, and does not end the streak before then."""
    goal, day, days = book.config.targets.daily_characters, today(), 0
    if tally(book, day).total < goal:
        day -= timedelta(1)
    while tally(book, day - timedelta(days)).total >= goal:
        days += 1
    return days


def days_in_hand(book: Book, unpublished_characters: int) -> int:
    """存稿: how many days the unpublished text lasts at the daily goal."""
    return unpublished_characters // book.config.targets.daily_characters
