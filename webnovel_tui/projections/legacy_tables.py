"""Reading the tables of webnovel-writer's SQLite files, for adoption."""

import shutil
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import apsw

from webnovel_tui.interchange.legacy_stores import TABLES, Row
from webnovel_tui.storage import fence, files


class UnreadableTables(Exception):
    """The file is damaged, or is not a database."""


def read_tables(path: Path) -> dict[str, list[Row]]:
    """Reads a copy, since SQLite writes beside a database even to read it. A missing column reads as ""."""
    if not path.exists():
        return {}
    with tempfile.TemporaryDirectory() as scratch:
        with files.reading(path):
            for part in path.parent.glob(f"{path.name}*"):  # With the journal of an interrupted write.
                fence.check(part)
                shutil.copyfile(part, Path(scratch, part.name))
        try:
            with closing(apsw.Connection(str(Path(scratch, path.name)))) as db:
                return {name: _rows(db, name) for name in TABLES.split() if db.table_exists(None, name)}
        except (apsw.Error, UnicodeDecodeError) as error:
            raise UnreadableTables(str(error)) from error


def _rows(db: apsw.Connection, table: str) -> list[Row]:
    columns = [name for (name,) in db.execute("select name from pragma_table_info(?)", (table,))]
    return [
        defaultdict(str, {name: value for name, value in zip(columns, row, strict=True) if value is not None})
        for row in db.execute(f"select * from {table} order by rowid")
    ]
