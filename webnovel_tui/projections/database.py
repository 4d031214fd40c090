"""A disposable SQLite store. A read-only book's store is read in place, and changed only in memory."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import apsw

from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.storage import fence, files

APPLICATION_ID = 0x574E5455
# SQLite's usual 2 MB of pages is less than one commit reads in a long book.
_TUNING = "pragma synchronous = normal; pragma cache_size = -16000"
_BUSY_TIMEOUT_MS = 10_000


class Damaged(UserError):
    def __init__(self, database: "Database", cause: object) -> None:
        super().__init__("ledger.store_failed", path=database.path, cause=cause)
        self.database = database


class Database:
    def __init__(
        self, book: Book, path: Path, version: int, prepare: Callable[[apsw.Connection], object]
    ) -> None:
        self.path = path
        # Nothing usable was on disk when it was opened. Whoever refills it clears this.
        self.fresh = False
        # The file on disk was written by another release. That is not reported as damage.
        self.outdated = False
        self._book, self._version, self._prepare = book, version, prepare
        self._lock = threading.RLock()
        self._db: apsw.Connection | None = None
        # Counts changes, so that cached answers can be dropped.
        self.writes = 0

    @contextmanager
    def reading(self) -> Iterator[apsw.Connection]:
        with self._lock:
            try:
                self._db = self._db or self._open()
                yield self._db
            except (apsw.CorruptError, apsw.NotADBError) as error:
                raise Damaged(self, error) from error
            except apsw.Error as error:
                raise UserError("ledger.store_failed", path=self.path, cause=error) from error

    @contextmanager
    def writing(self, *, changes_answers: bool = True) -> Iterator[apsw.Connection]:
        """One transaction."""
        with self.reading() as db:
            if self._book.read_only and db.filename:
                copy = apsw.Connection(":memory:")
                with copy.backup("main", db, "main") as backup:
                    backup.step()
                db.close()
                self._db = db = copy
            try:
                with db:
                    yield db
            finally:
                if changes_answers:
                    self.writes += 1

    def rows(self, sql: str, values: Any = None) -> list[Any]:
        with self.reading() as db:
            return db.execute(sql, values).fetchall()

    def notice_deletion(self) -> None:
        with self._lock:
            if self._db and self._db.filename and not self.path.exists():
                self.close()

    def reset(self, *, damaged: bool = False) -> None:
        """Replace the store with an empty one. A `damaged` file is set aside rather than deleted."""
        with self._lock:
            self.close()
            self._db = self._create(keep_old=damaged)

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None
            self.writes += 1

    def _open(self) -> apsw.Connection:
        # Even reading another tool's database can leave files beside it.
        if self._book.foreign or not self.path.is_file() or not all(map(fence.admits, self._files())):
            return self._create(keep_old=True)
        db = self._connect(apsw.SQLITE_OPEN_READONLY if self._book.read_only else apsw.SQLITE_OPEN_READWRITE)
        try:
            owner, version = db.pragma("application_id"), db.pragma("user_version")
            db.execute("select count(*) from sqlite_schema").fetchall()
            db.execute(_TUNING)
        except (apsw.CorruptError, apsw.NotADBError, apsw.ReadOnlyError):
            owner = version = 0
        if (owner, version) == (APPLICATION_ID, self._version):
            return db
        db.close()
        self.outdated = owner == APPLICATION_ID
        return self._create(keep_old=owner != APPLICATION_ID)

    def _files(self) -> list[Path]:
        return [self.path.with_name(self.path.name + suffix) for suffix in ("-journal", "-wal", "-shm", "")]

    def _connect(self, flags: int) -> apsw.Connection:
        db = apsw.Connection(str(self.path), flags)
        db.set_busy_timeout(_BUSY_TIMEOUT_MS)
        return db

    def _create(self, keep_old: bool) -> apsw.Connection:
        if self._book.read_only:
            db = apsw.Connection(":memory:")
        else:
            for old in self._files():
                if keep_old and old.is_file():
                    files.set_aside(old, self._book.paths.damaged)
                files.remove(old)
            fence.check_write(self.path)
            with files.writing(self.path):
                self.path.parent.mkdir(parents=True, exist_ok=True)
            db = self._connect(apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE)
            db.execute(_TUNING)
        with db:
            self._prepare(db)
            db.execute(f"pragma application_id = {APPLICATION_ID}; pragma user_version = {self._version}")
        self.fresh = True
        return db
