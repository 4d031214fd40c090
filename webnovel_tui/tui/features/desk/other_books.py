"""The author's other books on this computer, added up. They are only read."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from webnovel_tui.book import daily_tally
from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.storage.layout import is_book
from webnovel_tui.workflows.backup import copy_locations


@dataclass
class OtherBooks:
    books: int = 0
    written: int = 0
    today: int = 0
    unreadable: int = 0


def other_books(current: Book, recent: Iterable[Path]) -> OtherBooks:
    """The recent ones, and any that has a second copy. The demo and duplicates of a folder are left out."""
    from webnovel_tui.workflows.init.demo import is_demo

    found, counted = OtherBooks(), {_identity(current)}
    for root in dict.fromkeys([*recent, *(copy.root for copy in copy_locations.known())]):
        try:
            if root == current.root or not is_book(root) or is_demo(root):
                continue
            book = Book(root)
            if _identity(book) in counted:
                continue
            written = sum(book.lengths.of(file.location).characters for file in book.chapters().values())
            today = daily_tally.tally(book, daily_tally.today()).total
        except (UserError, OSError):
            found.unreadable += 1
            continue
        counted.add(_identity(book))
        found.books += 1
        found.written += written
        found.today += today
    return found


def _identity(book: Book) -> tuple[str, str]:
    """A copied folder keeps its id, so it is another book only once it has another title."""
    return book.id or str(book.root), book.title
