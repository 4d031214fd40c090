"""Read and write a craft table as CSV, in the forms that spreadsheets save."""

import csv
import io
import re
import unicodedata
from pathlib import Path

from webnovel_tui.errors import UserError
from webnovel_tui.knowledge.registry import ID, Row, Table
from webnovel_tui.storage import files

MAX_ROWS = 5000
_HEADER_WITHIN = 20


def _plain(text: str) -> str:
    return re.sub(r"[\s\u200b\ufeff]", "", unicodedata.normalize("NFKC", text))


def _find_header(table: Table, lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The header's line index, separator and column names. Title lines may come before it."""
    known = {column.lower(): column for column in table.columns}
    for at, line in enumerate(lines[:_HEADER_WITHIN]):
        for separator in ",;\t，":
            cells = [_plain(cell).strip('"') for cell in line.split(separator)]
            if sum(cell.lower() in known for cell in cells) >= 2:
                return at, separator, [known.get(cell.lower(), cell) for cell in cells]
    example = ",".join((ID, "关键词", *table.required_cols))
    raise UserError("knowledge.no_header", path=path, example=example)


def parse(table: Table, text: str, path: Path) -> dict[int, Row]:
    """The rows that hold anything, by the line on which each starts."""
    if not text.strip():
        return {}
    # A table copied from a chat keeps its code fence.
    lines = re.sub(r"^```\w*$", "", text, flags=re.M).splitlines(keepends=True)
    at, separator, header = _find_header(table, lines, path)
    if twice := next((name for name in header if name and header.count(name) > 1), None):
        raise UserError("knowledge.column_twice", path=path, column=twice)
    reader = csv.reader(lines[at + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    rows: dict[int, Row] = {}
    line = at + 2
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise UserError("knowledge.extra_cells", path=path, line=line, separator=separator)
            row = {name: cell.strip() for name, cell in zip(header, cells, strict=False) if name}
            if any(row.values()) and row.get(ID) != ID:
                rows[line] = row | {ID: _plain(row.get(ID, "")).upper()}
            if len(rows) > MAX_ROWS:
                raise UserError("knowledge.too_many_rows", path=path, limit=MAX_ROWS)
            line = at + 2 + reader.line_num
    except csv.Error as error:
        raise UserError("knowledge.broken_csv", path=path, line=line) from error
    return rows


def read(table: Table, path: Path) -> dict[int, Row]:
    return parse(table, files.read_text(path), path) if path.exists() else {}


def render(table: Table, rows: list[Row]) -> str:
    """With a BOM, without which Excel reads Chinese as GBK."""
    out = io.StringIO()
    columns = list(dict.fromkeys([*table.columns, *(name for row in rows for name in row)]))
    writer = csv.DictWriter(out, columns, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        # The tab keeps a spreadsheet from running the cell as a formula; reading strips it.
        writer.writerow({k: f"\t{v}" if v.startswith(tuple("=+-@")) else v for k, v in row.items()})
    return "\ufeff" + out.getvalue()
