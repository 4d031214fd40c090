"""Parsing the Markdown of outlines and the story bible: labelled lines, sections and tables."""

import re
from collections.abc import Iterator

_BULLET = re.compile(r"\s*(?:[-•·+]\s*|\*(?!\*)\s*|>\s*|\d{1,3}(?:[、．)）]|\.(?!\d))\s*)*")
_LABEL = re.compile(r"[*_【]*([^:：*_【】|，。]{1,16}?)[*_】]*\s*[:：](?:\*\*|__)?\s*(.*)")
_HEADING = re.compile(r"^(#{1,6})[ \t\u3000]*(\S.*)$", re.MULTILINE)


def unbullet(line: str) -> str:
    return _BULLET.sub("", line, count=1).strip()


def labelled(line: str) -> tuple[str, str] | None:
    """`- **目标**：过河` as (目标, 过河), with or without the bullet and bold, and with either colon."""
    found = _LABEL.fullmatch(unbullet(line))
    return (found[1].strip(), found[2].strip()) if found else None


def sections(text: str) -> Iterator[tuple[str, str]]:
    """Each heading with the text directly under it. Text before the first has an empty heading."""
    pieces = _HEADING.split(text)
    if pieces[0].strip():
        yield "", pieces[0].strip()
    for heading, body in zip(pieces[2::3], pieces[3::3], strict=True):
        yield heading.strip("*# \u3000"), body.strip()


def in_table(line: str) -> bool:
    return line.lstrip().startswith(("|", "｜"))


def with_cell(row: str, column: int, value: str) -> str:
    """The row with one cell changed, counted from 0. A cell that already says `value` is not touched."""
    if cells(row)[column : column + 1] == [value]:
        return row
    pieces = re.split(r"((?<!\\)[|｜])", row.rstrip())
    while len(pieces) < 2 * column + 4:
        pieces += ["|", ""]
    pieces[2 * column + 2] = " " + re.sub("[|｜]", r"\\|", value) + " "
    return "".join(pieces)


def cells(row: str) -> list[str]:
    row = row.strip().replace("｜", "|").removesuffix("|")
    return [cell.strip().strip("*").replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row)[1:]]


def tables(text: str) -> Iterator[dict[str, str]]:
    """The rows of every table, each keyed by its own table's header."""
    header: list[str] = []
    for line in text.splitlines():
        if not line.strip().startswith(("|", "｜")):
            header = []
        elif not header:
            header = cells(line)
        elif any(cell.strip(":- ") for cell in cells(line)):
            yield dict(zip(header, cells(line), strict=False))
