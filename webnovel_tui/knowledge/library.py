"""The shipped tables and profiles, with the changes and additions from a book's own `knowledge/`."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import count
from pathlib import Path

from webnovel_tui import data_dir
from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.knowledge import profiles, sheets
from webnovel_tui.knowledge.registry import GENRES, ID, SWITCHED_OFF, TABLES, Row, Table
from webnovel_tui.knowledge.search import TableIndex
from webnovel_tui.storage import fence, files

# Marks a row that the book added or changed.
OWN = "_own"
# An empty cell keeps the shipped one, so this stands for "nothing".
CLEARED = "（空）"


class Library:
    """A snapshot. `library()` gives a new one when a file changes."""

    def __init__(self, own: Path | None) -> None:
        self._shipped = data_dir("knowledge")
        self._own = own
        self._rows: dict[str, list[Row]] = {}
        self._indexes: dict[str, TableIndex] = {}

    @cached_property
    def fingerprint(self) -> str:
        found = (path.name + files.digest(files.read_bytes(path)) for path in _sources(self._own))
        return files.digest("".join(found))

    def rows(self, table: Table) -> list[Row]:
        if table.name not in self._rows:
            shipped = self._shipped / table.file
            rows = {row[ID]: row for row in sheets.parse(table, _shipped_text(shipped), shipped).values()}
            if self._own:
                _overlay(table, rows, self._own / table.file)
            self._rows[table.name] = [row for row in rows.values() if row[GENRES] != SWITCHED_OFF]
        return self._rows[table.name]

    def index(self, table: Table) -> TableIndex:
        if table.name not in self._indexes:
            self._indexes[table.name] = TableIndex(table, self.rows(table))
        return self._indexes[table.name]

    def profile(self, genre: str) -> profiles.Profile:
        # Found by listing, since a genre is the author's text and not a path.
        found = [path for path in _sources(self._own) if path.suffix == ".md" and path.stem == genre]
        return profiles.parse(
            *(_shipped_text(p) if p.is_relative_to(self._shipped) else files.read_text(p) for p in found)
        )

    def notices(self) -> list[str]:
        """Warnings about the book's spreadsheets that are ignored because of their name or format."""
        known = {table.file for table in TABLES.values()}
        found = self._own.glob("[!.~]*") if self._own else ()
        found = (path for path in found if not files.is_misnamed(path.name))
        strays = (p for p in found if p.suffix.lower() in (".csv", ".xls", ".xlsx") and p.name not in known)
        return [t("knowledge.stray", path=path, names="、".join(sorted(known))) for path in sorted(strays)]


def _shipped_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig") if path.exists() else ""


def _overlay(table: Table, rows: dict[str, Row], path: Path) -> None:
    """A row with a shipped id changes the cells that it fills. Any other row is added."""
    own = sheets.read(table, path)
    seen: dict[str, int] = {}
    fresh = _free_ids(table, own.values())
    for line, cells in own.items():
        key = cells[ID] or next(fresh)
        if seen.setdefault(key, line) != line:
            raise UserError("knowledge.id_twice", path=path, id=key, first=seen[key], line=line)
        base = rows.get(key) or dict.fromkeys(table.columns, "")
        changed = {column: "" if cell == CLEARED else cell for column, cell in cells.items() if cell}
        rows[key] = row = base | changed | {ID: key, OWN: "1"}
        if missing := [column for column in table.required_cols if not row[column]]:
            raise UserError("knowledge.cell_missing", path=path, line=line, column=missing[0])


def _free_ids(table: Table, own: Iterable[Row]) -> Iterator[str]:
    taken = {row[ID] for row in own}
    return (key for number in count(1) if (key := f"{table.prefix}-U{number}") not in taken)


def _sources(own: Path | None) -> list[Path]:
    folders = filter(None, (data_dir("knowledge"), own))
    found = (p for folder in folders for glob in ("*.csv", "genres/*.md") for p in sorted(folder.glob(glob)))
    return [path for path in found if fence.admits(path) and not files.is_misnamed(path.name)]


@lru_cache(maxsize=4)
def _snapshot(own: Path | None, stamps: tuple[tuple[Path, str], ...]) -> Library:
    """`stamps` is only the cache key."""
    return Library(own)


def library(book: Book | None = None) -> Library:
    own = book.paths.knowledge if book and book.paths.knowledge.is_dir() else None
    return _snapshot(own, tuple((path, files.stamp(path)) for path in _sources(own)))


def own_rows(book: Book, table: Table) -> dict[str, Row]:
    """The rows in the book's own file, by id. A row without an id is given a free one."""
    own = sheets.read(table, book.paths.knowledge / table.file)
    fresh = _free_ids(table, own.values())
    rows = [row | {ID: row[ID] or next(fresh)} for row in own.values()]
    return {row[ID]: row for row in rows}


def _write(book: Book, table: Table, rows: Iterable[Row]) -> None:
    book.require_writable()
    book.replace_text(book.paths.knowledge / table.file, sheets.render(table, list(rows)), "edit")


def save_row(book: Book, table: Table, cells: Row) -> str:
    """Add a row to the book's own table, or change the one with this id. Returns the id."""
    known, rows = library(book).rows(table), own_rows(book, table)
    key = cells.get(ID) or next(_free_ids(table, rows.values()))
    rows[key] = rows.get(key, {}) | {name: cell.strip() for name, cell in cells.items()} | {ID: key}
    merged = next((row for row in known if row[ID] == key), {}) | {k: v for k, v in rows[key].items() if v}
    if missing := [column for column in table.required_cols if merged.get(column, CLEARED) == CLEARED]:
        raise UserError("knowledge.cell_needed", column=missing[0])
    _write(book, table, rows.values())
    return key


def restore_row(book: Book, table: Table, key: str) -> None:
    """Switch a row on again; or, if it is on, drop the book's version of it."""
    rows = own_rows(book, table)
    row = rows[key]
    rest = {name: cell for name, cell in row.items() if cell and name != GENRES}
    if row.get(GENRES) == SWITCHED_OFF and len(rest) > 1:
        rows[key] = rest
    else:
        del rows[key]
    _write(book, table, rows.values())
