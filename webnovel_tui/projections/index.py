"""The tables of `index.db`, and reading rows from them.

A fact's row number starts with its chapter, so "as of chapter N" is a range of rows. `body` is
the fact as JSON, and the other columns are only for looking it up: see `writers/index.py`.
"""

import threading
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import apsw
from pydantic_core import from_json, to_json

from webnovel_tui.book.book import Book
from webnovel_tui.facts import storage
from webnovel_tui.facts.kinds import Fact
from webnovel_tui.projections.chapter_rows import ChapterRow, last
from webnovel_tui.projections.database import Damaged, Database

VERSION = 3
# A fact's row number is `chapter << SHIFT` plus its position in the chapter.
SHIFT = 20
SCHEMA = """
create table facts(at integer primary key, kind, subject, field, other, role, body);
create index facts_by_subject on facts(kind, subject, field, role);
create index facts_by_role on facts(role, subject) where role is not null;
create index facts_by_other on facts(other, kind) where other is not null;
create table chapters(
    number integer primary key, id, status, text_sha256, imported, origin, attempt, problem, committed_at,
    characters, score, accrues, summary, handoff, time, location, strand, hook_type, hook_strength, hook,
    meta, notes);
create table scenes(
    chapter integer, scene integer, start_line, end_line, location, summary, characters, sample,
    primary key (chapter, scene)) without rowid;
create table sightings(subject, chapter integer, name, primary key (subject, chapter)) without rowid;
create index sightings_by_chapter on sightings(chapter);
create table progress(number integer primary key, stamp, signature, results);
create table marks(name primary key, value) without rowid;
"""
AMONG = "in (select value from json_each(?))"
_FACTS = f"select body from facts where at {AMONG} order by at"
_NO_CHAPTER = object()
_CHAPTERS_CACHED = 8

T = TypeVar("T")
F = TypeVar("F", bound=Fact)


_CHAPTERS = f"select {', '.join(ChapterRow._fields)} from chapters where number {AMONG}"


class _RowCache:
    """Decoded rows, kept until they change. Decoding a row costs far more than finding it."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.facts: dict[int, Fact] = {}
        self.chapters: dict[int, ChapterRow] = {}
        # The row that each fold has reached, and its result.
        self.folds: dict[str, tuple[int, Any]] = {}
        self.folded_to = 0

    def forget(self, action: int, database: str, table: str, row: int) -> None:
        if table == "chapters":
            self.chapters.pop(row, None)
        elif table == "facts":
            self.facts.pop(row, None)
            if row < self.folded_to:
                # A new mapping, since a fold under way in another thread will end in the old one.
                self.folds, self.folded_to = {}, 0


def bound(at: int | None) -> int:
    """The first row after chapter `at`. None means the whole book."""
    return (last(at) + 1) << SHIFT


def listed(values: Iterable[str | int]) -> str:
    """The value for `AMONG`."""
    return to_json(list(values)).decode()


class Index:
    def __init__(self, book: Book, heal: Callable[[Database], None]) -> None:
        self.db = Database(book, book.paths.index, VERSION, lambda db: db.execute(SCHEMA))
        self._book, self._heal = book, heal
        self._cache_lock = threading.Lock()
        self._cache: dict[object, dict[object, Any]] = {}
        self._generation: object = None
        self._row_cache = _RowCache()
        self._row_cache_source: object = None

    def _read(self, work: Callable[[apsw.Connection], T]) -> T:
        try:
            with self.db.reading() as db:
                return work(db)
        except Damaged:
            self._heal(self.db)
            with self.db.reading() as db:
                return work(db)

    def rows(self, sql: str, values: Any = None) -> list[Any]:
        return self._read(lambda db: db.execute(sql, values).fetchall())

    def facts(self, where: str, values: Any = None) -> list[Fact]:
        """In the order of the story."""
        return self._read(lambda db: self._facts(db, where, values))

    def of(self, kind: type[F], where: str, values: Any = None) -> list[F]:
        """The same, where `where` selects one kind."""
        return [fact for fact in self.facts(where, values) if isinstance(fact, kind)]

    def _facts(self, db: apsw.Connection, where: str, values: Any) -> list[Fact]:
        with db:  # One transaction, since another process may be writing.
            places = sorted(
                from_json(db.execute(f"select json_group_array(at) from facts where {where}", values).get)
            )
            known = self._valid_row_cache(db).facts
            if new := [at for at in places if at not in known]:
                bodies = ",".join(body for (body,) in db.execute(_FACTS, (listed(new),)))
                known |= zip(new, storage.from_json_array(f"[{bodies}]"), strict=True)
        return [known[at] for at in places]

    def chapters(self, where: str = "1", values: Any = None) -> list[ChapterRow]:
        def read(db: apsw.Connection) -> list[ChapterRow]:
            with db:
                sql = f"select json_group_array(number) from (select number from chapters where {where})"
                numbers, known = from_json(db.execute(sql, values).get), self._valid_row_cache(db).chapters
                if new := [number for number in numbers if number not in known]:
                    known |= {row[0]: ChapterRow._make(row) for row in db.execute(_CHAPTERS, (listed(new),))}
            return [known[number] for number in numbers]

        return self._read(read)

    def folded(self, key: str, where: str, empty: T, step: Callable[[T, list[Fact]], T], **values: str) -> T:
        """The whole book's facts, folded. A new last chapter is folded onto the earlier result.

        `where` selects from the row `:start` on. `step` must leave the result that it is given unchanged.
        """

        def read(db: apsw.Connection) -> tuple[dict[str, tuple[int, Any]], int, T, list[Fact]]:
            with db:
                kept = self._valid_row_cache(db)
                start, before = kept.folds.get(key, (0, empty))
                end = bound((db.execute("select max(at) from facts").get or 0) >> SHIFT)
                kept.folded_to = max(kept.folded_to, end)
                facts = self._facts(db, where, {"start": start, **values})
            return kept.folds, end, before, facts

        def fold() -> T:
            folds, end, before, facts = self._read(read)
            folds[key] = end, (after := step(before, facts))
            return after

        return self.cached(("folded", key), fold)

    def _valid_row_cache(self, db: apsw.Connection) -> _RowCache:
        """SQLite's hook names each row that we change. A change by another process drops the whole cache."""
        if (source := (db, db.execute("pragma data_version").get)) != self._row_cache_source:
            self._row_cache, self._row_cache_source = _RowCache(), source
            db.set_update_hook(self._row_cache.forget)
            db.set_rollback_hook(self._row_cache.clear)
        return self._row_cache

    def cached(self, key: object, make: Callable[[], T], at: object = _NO_CHAPTER) -> T:
        """Cache `make()` until the index changes, for the few most recently used chapters `at`."""
        # A writable book holds the book's lock, so no other process can change the index.
        outside = self.rows("pragma data_version") if self._book.read_only else None
        with self._cache_lock:
            if (generation := (self.db.writes, outside)) != self._generation:
                self._cache, self._generation = {_NO_CHAPTER: {}}, generation
            cache = self._cache[at] = self._cache.pop(at, {})
            if len(self._cache) > _CHAPTERS_CACHED:
                del self._cache[next(old for old in self._cache if old is not _NO_CHAPTER)]
        if key not in cache:
            cache[key] = make()
        found: T = cache[key]
        return found
