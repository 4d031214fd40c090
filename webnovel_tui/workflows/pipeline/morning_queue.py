"""`meta/morning.json`: what was written unattended, and what the author has said about it."""

from contextlib import AbstractContextManager
from pathlib import Path

from pydantic import Field

from webnovel_tui.book import assets
from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.errors import UserError


class MorningQueue(OpenModel):
    """Chapters are named by their ids."""

    unread: list[str] = Field(default_factory=list)
    # What the author wants changed.
    sent_back: dict[str, str] = Field(default_factory=dict)
    # The hash of the text that the author accepted, whatever its issues.
    accepted: dict[str, str] = Field(default_factory=dict)


def path(book: Book) -> Path:
    return book.paths.meta / "morning.json"


def load(book: Book) -> MorningQueue:
    return assets.load(MorningQueue, path(book))


def updating(book: Book) -> AbstractContextManager[MorningQueue]:
    book.require_writable()
    return assets.editing(MorningQueue, path(book))


def mark(book: Book, number: int, *, unread: bool) -> None:
    chapter_id = book.chapter_id(number)
    with updating(book) as queue:
        queue.unread = [other for other in queue.unread if other != chapter_id]
        if unread:
            queue.unread.append(chapter_id)


def unread(book: Book) -> set[int]:
    """The numbers of the unread chapters. Published ones count as read."""
    try:
        ids = load(book).unread
    except UserError:
        return set()  # The chapter list must still work. Opening the queue reports the error.
    numbers, published = book.identities.numbers, book.config.published_through
    return {numbers[one] for one in ids if numbers.get(one, 0) > published}
