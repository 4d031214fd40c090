"""In-memory commits and rulings for a book that is not adopted yet, so that it can already be queried."""

from contextlib import suppress

from webnovel_tui.book.book import Book
from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.rulings import Ruling, Rulings
from webnovel_tui.commits.store import CommitStore
from webnovel_tui.errors import UserError
from webnovel_tui.job import Job
from webnovel_tui.workflows.adopt.plan import prepare
from webnovel_tui.workflows.adopt.record import AdoptedRecord


class _PreviewCommits(CommitStore):
    def __init__(self, book: Book, record: AdoptedRecord) -> None:
        super().__init__(book)
        self._record = record

    def stamps(self) -> dict[int, str]:
        return super().stamps() | dict.fromkeys(self._record.commits, "preview")

    def get(self, number: int) -> Commit | None:
        return self._record.commits.get(number) or super().get(number)


class _PreviewRulings(Rulings):
    def __init__(self, book: Book, record: AdoptedRecord) -> None:
        super().__init__(book)
        self._placed = list(record.rulings.values())

    def all(self) -> list[Ruling]:
        return [ruling for _, ruling in self._placed]

    def by_chapter(self) -> dict[int, list[Ruling]]:
        grouped: dict[int, list[Ruling]] = {}
        for number, ruling in self._placed:
            grouped.setdefault(number, []).append(ruling)
        return grouped


def preview(book: Book) -> tuple[CommitStore, Rulings]:
    with suppress(UserError):  # Its commits still answer. Adopt and doctor say what is wrong with the rest.
        if record := prepare(book.root, Job()).record:
            return _PreviewCommits(book, record), _PreviewRulings(book, record)
    return CommitStore(book), Rulings(book)
