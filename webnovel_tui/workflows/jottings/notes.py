"""The `%%…%%` notes of the whole book."""

from typing import NamedTuple

from webnovel_tui.book.book import Book


class BookNote(NamedTuple):
    chapter: int
    line: int
    text: str


def in_book(book: Book) -> list[BookNote]:
    """In reading order, as last saved. Only files that changed since they were measured are read."""
    return [
        BookNote(number, line, text)
        for number, file in book.chapters().items()
        for line, text in book.lengths.of(file.location).notes
    ]
