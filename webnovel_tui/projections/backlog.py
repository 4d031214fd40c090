"""Which chapters each writer must project again, found by comparing the record with the saved progress."""

import os
import re
from collections import defaultdict
from typing import NamedTuple

from pydantic_core import from_json

from webnovel_tui.book.book import Book
from webnovel_tui.commits.commit import WRITERS
from webnovel_tui.commits.rulings import Rulings
from webnovel_tui.commits.store import CommitStore
from webnovel_tui.errors import UserError
from webnovel_tui.projections.database import Damaged
from webnovel_tui.projections.index import VERSION
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.recorded_chapter import (
    ALWAYS,
    RecordedChapter,
    facts_from_settings,
    read_chapter,
)
from webnovel_tui.projections.search.store import SearchStore
from webnovel_tui.projections.writers import vector
from webnovel_tui.storage import files

FINISHED = ("done", "skipped")
_RESULTS = re.compile(rb'"projection_status":\s*\{[^{}]*\}')
_SUMMARY = re.compile(r"ch(\d{4,9})\.md")


class WriterProgress(NamedTuple):
    """`stamp` (file metadata) is quick to take. `signature` (content) survives a copy of the book."""

    stamp: str
    signature: str
    results: dict[str, str]


class Backlog:
    def __init__(self, book: Book, commits: CommitStore, rulings: Rulings, ledger: Ledger) -> None:
        self._book, self._commits, self._ledger = book, commits, ledger
        self.rulings = {n: listed for n, listed in rulings.by_chapter().items() if n >= ALWAYS}
        skip = len(str(book.root)) + 1
        self._paths = {n: file.location[skip:].replace(os.sep, "/") for n, file in book.chapters().items()}
        rows = ledger.index.db.rows("select number, stamp, signature, results from progress")
        parsed = {text: from_json(text) for text in {row[3] for row in rows}}
        self.progress = {row[0]: WriterProgress(row[1], row[2], parsed[row[3]]) for row in rows}
        self.marks: dict[str, str] = dict(ledger.index.db.rows("select name, value from marks"))
        # The chapters whose progress is not yet saved.
        self.unsaved: set[int] = set()
        # The stores that have lost what they once held.
        self.lost: list[str] = [ledger.index.db.path.name] if ledger.index.db.fresh else []
        self._compare(self._stamps())
        self._recheck_problems()
        self._check_passages()
        if not book.read_only:
            self._check_summaries()

    def due(self) -> dict[int, list[str]]:
        """By chapter, the writers that have not finished it."""
        due = defaultdict(list)
        for number, progress in self.progress.items():
            for writer, result in progress.results.items():
                if result not in FINISHED:
                    due[number].append(writer)
        return dict(sorted(due.items()))

    def note(self, number: int, writer: str, result: str) -> None:
        known = self.progress[number]
        self.progress[number] = known._replace(results=known.results | {writer: result})
        self.unsaved.add(number)

    def read(self, number: int) -> RecordedChapter:
        return read_chapter(
            self._book, self._commits, number, self._paths.get(number, ""), self.rulings.get(number, [])
        )

    def _stamps(self) -> dict[int, str]:
        """By chapter, a stamp of everything that its projection reads."""
        commits, attempts = self._commits.stamps(), self._commits.attempts()
        ids, paths = self._book.identities.ids, self._paths
        ruled = {
            n: files.digest("".join(r.digest for r in listed))[:16] for n, listed in self.rulings.items()
        }
        found = {
            n: "\n".join([part.get(n, "") for part in (commits, attempts, ids, paths, ruled)])
            for n in commits.keys() | ruled.keys()
        }
        info, pages = self._book.config.project, self._book.settings.paths()
        settings = repr(
            [info.protagonist, info.protagonist_id, *((page, files.stamp(page)) for page in pages)]
        )
        return found | {ALWAYS: f"{files.digest(settings)[:16]}\n\n{ruled.get(ALWAYS, '')}"}

    def _compare(self, stamps: dict[int, str]) -> None:
        for number in stamps.keys() | self.progress.keys():
            stamp, known = stamps.get(number, ""), self.progress.get(number)
            if known is None or known.stamp != stamp:
                signature = self._signature(number, stamp) if stamp else ""
                if known and known.signature == signature:
                    self.progress[number] = known._replace(stamp=stamp)
                    self.unsaved.add(number)
                else:
                    self._mark_pending(number, stamp, signature)

    def _mark_pending(self, number: int, stamp: str = "", signature: str = "") -> None:
        self.progress[number] = WriterProgress(stamp, signature, dict.fromkeys(WRITERS, "pending"))
        self.unsaved.add(number)

    def _signature(self, number: int, stamp: str) -> str:
        commit, attempt, rest = stamp.split("\n", 2)
        # A release that reads the same record differently must also write every store again.
        parts = [f"{VERSION}\n{rest}".encode()]
        if number == ALWAYS:
            return files.digest(parts[0] + repr(facts_from_settings(self._book)).encode())[:24]
        for file_stamp, locate in ((commit, self._book.paths.commit), (attempt, self._commits.attempt_path)):
            try:
                # The writers' results are noted in the commit afterwards, and are not their input.
                parts.append(_RESULTS.sub(b"", locate(number).read_bytes()) if file_stamp else b"")
            except OSError:
                parts.append(file_stamp.encode())  # Reading the chapter will report the error.
        return files.digest(b"\0".join(parts))[:24]

    def _recheck_problems(self) -> None:
        """A file that was locked or missing may be back, with the commit itself unchanged."""
        for number, problem in self._ledger.index.db.rows(
            "select number, problem from chapters where problem != ''"
        ):
            if number not in self.unsaved and self.read(number).problem != problem:
                known = self.progress[number]
                self._mark_pending(number, known.stamp, known.signature)

    def _check_passages(self) -> None:
        try:
            with self._ledger.vectors.reading() as db:
                indexed = vector.signatures(SearchStore(db))
        except Damaged:
            raise
        except UserError:
            indexed = {}  # The vector writer will meet the same fault, and report it.
        for number in indexed.keys() - self.progress.keys():
            self._mark_pending(number)
        for number, known in self.progress.items():
            if indexed.get(number, "") != known.signature:
                self._mark_lost(number, "vector", self._ledger.vectors.path.name)

    def _check_summaries(self) -> None:
        folder = self._book.paths.summaries
        with files.reading(folder):
            names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208  (names are enough)
        present = {int(match[1]) for name in names if (match := _SUMMARY.fullmatch(name))}
        for number in present - self.progress.keys():
            self._mark_pending(number)
        for number, known in self.progress.items():
            if known.results["summary"] == "done" and number not in present:
                self._mark_lost(number, "summary", folder.name)

    def _mark_lost(self, number: int, writer: str, store: str) -> None:
        if self.progress[number].results[writer] in FINISHED:
            self.note(number, writer, "pending")
            self.lost.append(store)
