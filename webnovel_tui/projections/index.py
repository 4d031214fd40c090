"""The tables of `index.db`, and reading rows from them.

A fact's row number starts with its chapter, so "as of chapter N" is a range of rows.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from pydantic_core import from_json

from webnovel_tui.book.book import Book
from webnovel_tui.commits.facts import NO_EXTRA, Fact
from webnovel_tui.projections.database import Damaged, Database

VERSION = 1
SHIFT = 20
LAST_CHAPTER = 2**30
SCHEMA = """
create table facts(
    at integer primary key, kind, subject, field, value, old, note, quote, source, extra, other);
create index facts_by_subject on facts(kind, subject, field);
create index facts_by_other on facts(other, kind) where other is not null;
create table chapters(
    number integer primary key, id, status, text_sha256, imported, origin, attempt, problem, committed_at,
    characters, score, accrues, summary, handoff, time, location, strand, hook_type, hook_strength, hook,
    meta, notes);
create table scenes(
    chapter integer, scene integer, start_line, end_line, location, summary, characters, sample,
    primary key (chapter, scene)) without rowid;
create table sightings(subject, chapter integer, name, count, primary key (subject, chapter)) without rowid;
create index sightings_by_chapter on sightings(chapter);
create table progress(number integer primary key, stamp, signature, results);
create table marks(name primary key, value) without rowid;
"""
_FACT = f"kind, subject, field, value, old, note, quote, source, at >> {SHIFT}, extra"

T = TypeVar("T")


class ChapterRow(NamedTuple):
    """A chapter's commit at a glance. `status` is empty when the commit cannot be read."""

    number: int
    id: str
    status: str
    text_sha256: str
    imported: bool
    origin: str
    # A rejected attempt waits beside the accepted facts.
    attempt: bool
    problem: str
    committed_at: str
    characters: int
    score: float | None
    accrues: bool
    summary: str
    handoff: str
    time: str
    location: str
    strand: str
    hook_type: str
    hook_strength: str
    hook: str


def bound(at: int | None) -> int:
    """The first row after chapter `at`. None means the whole book."""
    return (last(at) + 1) << SHIFT


def last(at: int | None) -> int:
    return LAST_CHAPTER if at is None else max(0, min(at, LAST_CHAPTER))


class Index:
    def __init__(self, book: Book, heal: Callable[[Database], None]) -> None:
        self.db = Database(book, book.paths.index, VERSION, lambda db: db.execute(SCHEMA))
        self._heal = heal
        self._cache: dict[object, Any] = {}
        self._generation: object = None

    def rows(self, sql: str, values: Any = None) -> list[Any]:
        try:
            return self.db.rows(sql, values)
        except Damaged:
            self._heal(self.db)
            return self.db.rows(sql, values)

    def facts(self, where: str, values: Any = None) -> list[Fact]:
        """In the order of the story."""
        make = Fact._make
        return [
            make((*row[:9], from_json(row[9]) if row[9] else NO_EXTRA))
            for row in self.rows(f"select {_FACT} from facts where {where} order by at", values)
        ]

    def chapters(self, where: str = "1", values: Any = None) -> list[ChapterRow]:
        sql = f"select {', '.join(ChapterRow._fields)} from chapters where {where}"
        return list(map(ChapterRow._make, self.rows(sql, values)))

    def cached(self, key: object, make: Callable[[], T]) -> T:
        """Kept until the index next changes."""
        if (generation := (self.db.writes, self.rows("pragma data_version"))) != self._generation:
            self._cache, self._generation = {}, generation
        cache = self._cache
        if key not in cache:
            cache[key] = make()
        found: T = cache[key]
        return found
