"""An open book: its files, its lock and its ledger."""

from pathlib import Path
from typing import NamedTuple

from webnovel_tui.book.book import Book
from webnovel_tui.book.lock import BookLock
from webnovel_tui.errors import UserError
from webnovel_tui.job import Job


class ChapterStatus(NamedTuple):
    number: int
    title: str
    label: str
    path: str | None
    characters: int
    state: str
    published: bool
    volume: int


class Project:
    def __init__(self, book: Book, lock: BookLock | None) -> None:
        self.book = book
        self._lock = lock

    @classmethod
    def open(cls, root: Path) -> "Project":
        book, lock = Book(root), None
        if not book.foreign:
            try:
                BookLock.acquire(lock := BookLock(book.paths.lock), 0.3)
            except UserError as error:
                book.read_only, lock = str(error), None
        return cls(book, lock)

    @property
    def read_only(self) -> str:
        return self.book.read_only

    def sync(self, job: Job | None = None) -> None:
        self.book.chapters()

    def chapters(self) -> list[ChapterStatus]:
        book = self.book
        written, outlines = book.chapters(), book.outlines()
        return [
            ChapterStatus(
                n,
                book.chapter_title(n),
                book.label(n),
                book.paths.relative(written[n].path) if n in written else None,
                book.lengths.of(written[n].location).characters if n in written else 0,
                "draft" if n in written else "planned",
                book.published(n),
                book.volume_of(n),
            )
            for n in sorted(written.keys() | outlines.keys())
        ]

    def close(self) -> None:
        if self._lock:
            self._lock.release()
            self._lock = None
