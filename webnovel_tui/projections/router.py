"""The router, which runs the five writers to bring the stores up to date with the record.

A commit, a ruling, a crash, a deleted store and a replay are all handled the same way: each writer runs
on the chapters that it has not finished. The index is written first, and saves the others' progress.
"""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import apsw
from pydantic_core import to_json

from webnovel_tui.book.book import Book
from webnovel_tui.book.labels import listed
from webnovel_tui.commits.commit import WRITERS, Commit
from webnovel_tui.commits.rulings import Rulings
from webnovel_tui.commits.store import CommitStore
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections.backlog import FINISHED, Backlog
from webnovel_tui.projections.chapter_rows import ChapterRow
from webnovel_tui.projections.database import Damaged, Database
from webnovel_tui.projections.index import bound
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.recorded_chapter import ALWAYS, RecordedChapter
from webnovel_tui.projections.search.store import SearchStore
from webnovel_tui.projections.writers import index, memory, resource_ledger, state, summary, vector
from webnovel_tui.projections.writers.sightings import Sightings
from webnovel_tui.storage import files
from webnovel_tui.text import inline_notes

_BATCH = 200


class Router:
    def __init__(self, book: Book, commits: CommitStore, rulings: Rulings) -> None:
        self.book, self.commits, self.rulings = book, commits, rulings
        self.ledger = Ledger(book, self._heal)
        self.state_file, self.scratchpad = state.StateFile(), memory.Scratchpad()
        # Held while changing the record or syncing. Take it before a store's own lock, never after.
        self.lock = threading.RLock()
        self._job = Job()
        self._warned: set[str] = set()
        self._running = False
        # The chapters that were projected again. The caller of `sync` reads and clears this.
        self.projected: set[int] = set()

    def backlog(self) -> Backlog:
        return Backlog(self.book, self.commits, self.rulings, self.ledger)

    def sync(self, job: Job | None = None, only: Collection[str] = WRITERS, *, quiet: bool = False) -> None:
        """A writer's failure is reported, and it is retried next time. `quiet` does not report a rebuild."""
        with self.lock:
            job = self._job = job or Job(self._job.report)
            self._running, healed = True, set()
            try:
                self.ledger.index.db.notice_deletion()
                self.ledger.vectors.notice_deletion()
                while True:
                    try:
                        if _SyncRound(self, job, {"index", *only}).run(quiet):
                            return
                    except Damaged as error:
                        if error.database in healed:
                            raise
                        healed.add(error.database)
                        error.database.reset(damaged=True)
            finally:
                self._running = False

    def replay(self, job: Job | None = None) -> None:
        with self.lock:
            self.rulings.all()  # Raises on a broken record before the working stores are deleted.
            self.ledger.index.db.reset()
            self.ledger.vectors.reset()
            self._warned.clear()
            self.sync(job, quiet=True)

    def _heal(self, store: Database) -> None:
        with self.lock:
            if self._running:
                raise Damaged(store, "")
            store.reset(damaged=True)
            self.sync()

    def warn_once(self, text: str) -> None:
        """Each warning is given only once, since the IDE syncs after every save."""
        if text not in self._warned:
            self._warned.add(text)
            self._job.warn(text)


class _SyncRound:
    """One run of the writers over the backlog."""

    def __init__(self, router: Router, job: Job, writers: set[str]) -> None:
        self.router, self.job = router, job
        self.book, self.ledger, self.db = router.book, router.ledger, router.ledger.index.db
        self.backlog = router.backlog()
        # A book that we may not write gets only the two stores that can live in memory.
        self.writers = writers & {"index", "vector"} if self.book.read_only else writers
        self.due: dict[int, set[str]] = {}
        for number, unfinished in self.backlog.due().items():
            if wanted := self.writers.intersection(unfinished):
                self.due[number] = wanted
        self.marks: dict[str, str] = {}
        self.failed: set[str] = set()
        # Our own commits whose files do not yet say that every writer finished.
        self.unfinished: list[Commit] = []

    def run(self, quiet: bool) -> bool:
        """False when the author's edits to the resource ledger need another round."""
        sightings, numbers = self._update_sightings(), list(self.due)
        self.router.projected.update(numbers)
        for start in range(0, len(numbers), _BATCH):
            if len(numbers) > _BATCH:
                self.job.status(t("ledger.projecting"), start, len(numbers))
            self._write_chapters(numbers[start : start + _BATCH], sightings)
        if "state" in self.writers:
            if not self._write_resources():
                return False
            write = partial(self.router.state_file.write, self.book, self.ledger)
            self._write_book_file("state", self.book.paths.state, write)
        if "memory" in self.writers:
            paths, scratchpad = self.book.paths, self.router.scratchpad
            self._write_book_file("memory", paths.memory, lambda: scratchpad.write(paths, self.ledger))
        if self.due or not self.book.read_only:
            self._save()
        for commit in self.unfinished:
            self.router.commits.note_results(commit, self.backlog.progress[commit.number].results)
        self._report(quiet)
        return True

    def _due_among(self, writer: str, chapters: Iterable[RecordedChapter]) -> list[RecordedChapter]:
        return [chapter for chapter in chapters if writer in self.due[chapter.number]]

    def _update_sightings(self) -> Sightings:
        placed = self.backlog.rulings.items()
        ruled = [fact for n, rulings in placed for r in rulings if r.action == "add" for fact in r.added(n)]
        if "index" in self.due.get(ALWAYS, ()):
            early = self.backlog.read(ALWAYS).facts
        else:
            early = self.ledger.index.facts(f"kind in ('entity', 'alias') and at < {bound(ALWAYS)}")
        sightings = Sightings([*(fact for fact in early if fact.source == "settings"), *ruled])
        first = sightings.first_affected(self.backlog.marks.get("sightings", ""))
        if first is not None:
            with self.db.writing() as db:
                for row in self.ledger.index.chapters("number >= ? and status = 'accepted'", (first,)):
                    text = self._committed_text(row) if sightings.looks_in(imported=row.imported) else ""
                    sightings.write(db, row.number, text, imported=row.imported)
                db.execute(
                    "replace into marks values ('sightings', ?)", (to_json(sightings.listing).decode(),)
                )
        return sightings

    def _committed_text(self, row: ChapterRow) -> str:
        with suppress(UserError):  # Doctor reports a lost snapshot. Here it only hides appearances.
            if row.text_sha256:
                return inline_notes.removed(self.router.commits.snapshot(row.text_sha256))
            return inline_notes.removed(self.book.text(row.number))
        return ""

    def _write_chapters(self, numbers: list[int], sightings: Sightings) -> None:
        backlog = self.backlog
        chapters = list(map(backlog.read, numbers))
        with self.db.writing() as db:
            for chapter in self._due_among("index", chapters):
                backlog.note(chapter.number, "index", index.write(db, chapter))
                imported = bool(chapter.commit and chapter.commit.meta.imported)
                sightings.write(db, chapter.number, chapter.text, imported=imported)
            self._save_progress(db, numbers)
        for chapter in self._due_among("summary", chapters):
            with self._attempt("summary", [chapter.number]):
                backlog.note(chapter.number, "summary", summary.write(self.book.paths, chapter))
        if due := self._due_among("vector", chapters):
            with (
                self._attempt("vector", [chapter.number for chapter in due]),
                self.ledger.vectors.writing() as db,
            ):
                store = SearchStore(db)
                for chapter in due:
                    signature = backlog.progress[chapter.number].signature
                    backlog.note(chapter.number, "vector", vector.write(store, chapter, signature))
        for chapter in chapters:
            commit = chapter.commit
            if commit and commit.meta.revision and _unfinished(commit.projection_status):
                self.unfinished.append(commit)

    @contextmanager
    def _attempt(self, writer: str, numbers: Iterable[int]) -> Iterator[None]:
        try:
            yield
        except Damaged:
            raise
        except UserError as error:
            for number in numbers:
                self.backlog.note(number, writer, f"failed:{error}")
            if writer not in self.failed:
                self.failed.add(writer)
                self.router.warn_once(
                    t("ledger.writer_failed", writer=t(f"ledger.writer_{writer}"), cause=error)
                )

    def _stamp(self, path: Path) -> str:
        return f"{files.stamp(path)} {files.stamp(self.book.paths.config)}"

    def _due_numbers(self, writer: str) -> list[int]:
        return [number for number, writers in self.due.items() if writer in writers]

    def _write_book_file(self, writer: str, path: Path, write: Callable[[], bool | None]) -> None:
        numbers, mark = self._due_numbers(writer), self.backlog.marks.get(writer)
        if numbers or mark != self._stamp(path):
            with self._attempt(writer, numbers):
                missing = bool(mark) and mark != self._stamp(path) and not _parses(path)
                if write() or missing:
                    self.backlog.lost.append(path.name)
                self.marks[writer] = self._stamp(path)
                accepted = {row.number for row in self.ledger.chapters() if row.status == "accepted"}
                for number in numbers:
                    self.backlog.note(
                        number, writer, "done" if writer == "state" or number in accepted else "skipped"
                    )

    def _write_resources(self) -> bool:
        """False if the author has edited the file, which calls for another round."""
        path, rulings = self.book.paths.resources, self.router.rulings
        stamp = files.stamp(path)
        edited = self.backlog.marks.get("resources") != stamp or not stamp
        # The settings say which attributes are numbers, so they change it too.
        if (
            edited
            or self._due_numbers("state")
            or self.backlog.marks.get("state") != self._stamp(self.book.paths.state)
        ):
            try:
                on_disk = files.bytes_if_any(path)
                edited = edited or files.stamp(path) != stamp
                known = {ruling.id for ruling in rulings.all()}
                found = resource_ledger.edits(self.book, self.ledger) if edited else []
                if new := [ruling for ruling in found if ruling.id not in known]:
                    rulings.change(new)
                    self.job.warn(t("ledger.claims_taken", count=len(new)))
                    return False
                resource_ledger.write(self.book, self.ledger, over=on_disk)
                self.marks["resources"] = files.stamp(path)
            except files.ChangedMeanwhile:
                return False
            except Damaged:
                raise
            except UserError as error:
                self.marks["resources"] = "unusable"
                self.router.warn_once(str(error))
        return True

    def _save_progress(self, db: apsw.Connection, numbers: Iterable[int]) -> None:
        for number in numbers:
            stamp, signature, results = self.backlog.progress[number]
            if stamp or _unfinished(results):
                db.execute(
                    "replace into progress values (?, ?, ?, ?)",
                    (number, stamp, signature, to_json(results).decode()),
                )
            else:
                db.execute("delete from progress where number = ?", (number,))

    def _save(self) -> None:
        marks = [(name, value) for name, value in self.marks.items() if self.backlog.marks.get(name) != value]
        if self.backlog.unsaved or marks:
            with self.db.writing(changes_answers=False) as db:
                self._save_progress(db, self.backlog.unsaved)
                db.executemany("replace into marks values (?, ?)", marks)

    def _report(self, quiet: bool) -> None:
        # A new book had nothing to lose, and another tool's stores were never ours.
        if (
            self.backlog.lost
            and not (quiet or self.book.foreign or self.db.outdated)
            and self.ledger.latest()
        ):
            self.router.warn_once(t("ledger.store_rebuilt", name=", ".join(dict.fromkeys(self.backlog.lost))))
        self.db.fresh = self.db.outdated = False
        problems = dict(self.db.rows("select number, problem from chapters where problem != ''"))
        if len(problems) > 1:
            chapters, cause = listed(self.book, problems), problems[min(problems)]
            self.router.warn_once(
                t("ledger.bad_commits", count=len(problems), chapters=chapters, cause=cause)
            )
        elif problems:
            [(number, problem)] = problems.items()
            self.router.warn_once(t("ledger.bad_commit", chapter=self.book.label(number), cause=problem))


def _unfinished(results: dict[str, str]) -> bool:
    return any(result not in FINISHED for result in results.values())


def _parses(path: Path) -> bool:
    try:
        files.read_json(path)
    except UserError:
        return False
    return True
