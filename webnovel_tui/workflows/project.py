"""An open book: its files, its lock, its record and its ledger."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from webnovel_tui.book.book import Book
from webnovel_tui.errors import Cancelled, NeedsAuthor, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job, Notice
from webnovel_tui.storage import fence
from webnovel_tui.storage.lock import BookLock
from webnovel_tui.workflows.pipeline import morning_queue
from webnovel_tui.workflows.reconcile.findings import Findings, inspect
from webnovel_tui.workflows.reconcile.record import RecordRepair
from webnovel_tui.workflows.reconcile.run import reconcile

if TYPE_CHECKING:
    from webnovel_tui.commits.rulings import Rulings
    from webnovel_tui.commits.store import CommitStore
    from webnovel_tui.projections.chapter_rows import ChapterRow
    from webnovel_tui.projections.ledger import Ledger
    from webnovel_tui.projections.router import Router

# Long enough for a look-up in another window to let go.
_LOCK_WAIT = 1.0


class ChapterStatus(NamedTuple):
    number: int
    title: str
    label: str
    path: str | None
    characters: int
    # planned, draft, committed, stale or rejected
    state: str
    published: bool
    volume: int
    imported: bool = False
    # Written unattended, and not yet accepted by the author.
    unread: bool = False


class Project:
    def __init__(self, book: Book, lock: BookLock | None) -> None:
        self.book = book
        self._lock = lock
        self._router: Router | None = None
        self._starting = threading.Lock()
        self._synced = False
        self._notices: list[str] = []
        # What was amiss with the book's files when they were last looked at.
        self.findings = Findings()
        # Whether the editor holds edits to a chapter that are not yet on disk.
        self.unsaved: Callable[[int], bool] = lambda number: False

    @classmethod
    def open(cls, root: Path, wait: float = _LOCK_WAIT) -> Project:
        """For writing if the book allows it; otherwise `read_only` says why not."""
        book, lock = Book(root), None
        notices: list[str] = []
        if not book.foreign:
            try:
                BookLock.acquire(lock := BookLock(book.paths.lock), wait)
            except UserError as error:
                book.read_only, lock = str(error), None
        if lock and book.paths.unfinished.exists():
            from webnovel_tui.book.transaction import recover

            try:
                notices = recover(book)
            except UserError as error:
                book.read_only = t("revise.half_done", cause=error)
        project = cls(book, lock)
        project._notices = notices
        if lock:
            fence.hold(book.root)
        if not book.foreign:
            project._reconcile(
                Job(lambda event: notices.append(event.text) if isinstance(event, Notice) else None)
            )
            notices += project.findings.notices(book)
        return project

    def _reconcile(self, job: Job) -> None:
        try:
            self.findings = inspect(self.book)[0] if self.read_only else reconcile(self.book, job)
        except Cancelled:
            raise
        except UserError as error:
            job.warn(str(error))
            with suppress(UserError):  # It is the same error again.
                self.findings = inspect(self.book)[0]

    def require_settled(self) -> None:
        """Nothing is written while it is not known which file is which chapter."""
        if questions := self.findings.questions(self.book):
            raise NeedsAuthor("mend.answer_first", questions="\n".join(questions))
        unmigrated = self.book.config.format == 1 and self.book.identities.labels
        if self.findings.survey.moves or (unmigrated and not self.read_only):
            raise NeedsAuthor("mend.not_followed")

    def tell(self, job: Job) -> None:
        """What opening the book found, once."""
        for text in dict.fromkeys(self._notices):
            job.warn(text)
        self._notices.clear()

    @classmethod
    @contextmanager
    def writing(
        cls, root: Path, job: Job | None = None, *, sync: bool = True, mending: bool = False
    ) -> Iterator[Project]:
        """Only a command that is `mending` gets a book with questions open."""
        with closing(cls.open(root)) as project:
            project.book.require_writable()
            if not mending:
                project.tell(job or Job())
                project.require_settled()
                if sync:
                    project._catch_up(job)
            try:
                yield project
            finally:
                project.note_files()

    @classmethod
    @contextmanager
    def reading(
        cls, root: Path, job: Job | None = None, *, hold: bool = False, repair: bool = True
    ) -> Iterator[Project]:
        """Answers even on a locked book. If the lock is free, it is taken to bring the stores up to date.

        `hold` then keeps it, for a short command that refreshes a cache. No `repair`, no writes.
        """
        with closing(cls.open(root, wait=0) if repair else cls(Book(root), None)) as project:
            if not repair:
                project._release_lock()
            project._notices += project.findings.questions(project.book)
            project._catch_up(job)
            if not hold:
                project._release_lock()
            yield project

    @classmethod
    @contextmanager
    def reading_chapters(cls, root: Path, job: Job) -> Iterator[Project]:
        """As `reading`, for a command that needs the chapters but none of the facts."""
        with closing(cls.open(root, wait=0)) as project:
            project._release_lock()
            project.tell(job)
            yield project

    @property
    def read_only(self) -> str:
        return self.book.read_only

    @property
    def router(self) -> Router:
        """Imported late, so that the editor opens first."""
        with self._starting:
            if self._router is None:
                from webnovel_tui.commits.rulings import Rulings
                from webnovel_tui.commits.store import CommitStore
                from webnovel_tui.projections.router import Router

                if self.book.foreign:
                    from webnovel_tui.workflows.adopt.preview import preview

                    self._router = Router(self.book, *preview(self.book))
                else:
                    self._router = Router(self.book, CommitStore(self.book), Rulings(self.book))
            return self._router

    @property
    def commits(self) -> CommitStore:
        return self.router.commits

    @property
    def rulings(self) -> Rulings:
        return self.router.rulings

    @property
    def ledger(self) -> Ledger:
        """The first use waits for the stores to catch up, so keep it off the interface's thread."""
        if not self._synced:
            self._catch_up(None)
        return self.router.ledger

    def sync(self, job: Job | None = None) -> None:
        """The record catches up with the files, and the stores with the record."""
        with self.router.lock:
            if not self.book.foreign:
                self._reconcile(job or Job())
            self._catch_up(job)

    def _catch_up(self, job: Job | None) -> None:
        if job:
            self.tell(job)
        with self.router.lock:
            self.router.sync(job)
            changed, self.router.projected = self.router.projected, set()
            if changed and not self.read_only and not self.findings.survey.moves:
                mending = RecordRepair(self.book, (job or Job()).warn)
                if mending.changed_commits(changed):
                    self.router.sync(job)
        self._synced = True

    def note_files(self) -> None:
        """Before closing, so that the chapters are known by what was last written in them."""
        if not self.read_only:
            with self.router.lock:
                self._reconcile(Job())

    def replay(self, job: Job | None = None) -> None:
        self.book.require_writable()
        self.router.replay(job)
        self._synced = True

    @contextmanager
    def changing(self, job: Job | None = None) -> Iterator[None]:
        """Around any change to commits or rulings: one thread at a time, and the stores follow."""
        self.book.require_writable()
        with self.router.lock:
            if not self._synced:
                self.sync(job)
            self.require_settled()
            self.book.raise_format()
            yield
            self.router.sync(job)

    def state(self, number: int) -> str:
        found = self.book.chapter(number)
        measure = self.book.lengths.of(found.location) if found else None
        return _state(self.ledger.chapter(number), *(measure[1:3] if measure else (0, "")))

    def _rows(self) -> dict[int, ChapterRow]:
        with suppress(UserError):  # `sync` reports a broken record. The chapters can still be listed.
            return {row.number: row for row in self.ledger.chapters()}
        return {}

    def states(self) -> dict[int, str]:
        """Of the chapters that have a file or a commit."""
        rows, measure = self._rows(), self.book.lengths.of
        found = {
            n: _state(rows.get(n), *measure(file.location)[1:3]) for n, file in self.book.chapters().items()
        }
        return found | {n: _state(row, 0, "") for n, row in rows.items() if n not in found}

    def chapters(self) -> list[ChapterStatus]:
        book = self.book
        written, outlines, skip = book.chapters(), book.outlines(), len(str(book.root)) + 1
        config, identities, rows = book.config, book.identities, self._rows()
        found, unread, outlined = [], morning_queue.unread(book), book.outlined_config
        for n in sorted(written.keys() | outlines.keys() | rows.keys()):
            file, outline, row = written.get(n), outlines.get(n), rows.get(n)
            characters, sha, title = book.lengths.of(file.location)[1:4] if file else (0, "", "")
            planned = config.planned_volume(n)
            found.append(
                ChapterStatus(
                    n,
                    title or (outline.title if outline else ""),
                    identities.label(n),
                    file.location[skip:].replace("\\", "/") if file else None,
                    characters,
                    _state(row, characters, sha),
                    n <= config.published_through,
                    planned.number if planned else (outline and outline.volume) or outlined.volume_of(n),
                    bool(row and row.imported),
                    bool(characters) and n in unread,
                )
            )
        if not book.read_only:
            with suppress(UserError):  # Only a cache.
                book.lengths.save()
        return found

    def _release_lock(self) -> None:
        self.book.read_only = self.book.read_only or t("book.reading")
        if self._lock:
            fence.release(self.book.root)
            self._lock.release()
            self._lock = None

    def close(self) -> None:
        if self._router:
            with self._router.lock:
                self._router.ledger.close()
        self._release_lock()


def _state(row: ChapterRow | None, characters: int, sha: str) -> str:
    if row is None:
        return "draft" if characters else "planned"
    if row.status == "rejected":
        return "rejected"
    # Another tool's commit names no text, so it is taken to match.
    matches = row.status == "accepted" and not row.attempt and row.text_sha256 in (sha, "")
    return "committed" if matches else "stale"
