"""Dividing a volume's outlines and timeline at a chapter, and joining the files of two volumes."""

import re
from pathlib import Path

from webnovel_tui.book import outline_ranges, outlines
from webnovel_tui.book.label_numbers import ReaderNumbers
from webnovel_tui.text import markdown


def divide_outlines(text: str, chapter: int, places: ReaderNumbers) -> tuple[str, str]:
    """What stays, and what belongs to `chapter` or later. Other text goes with the outlines around it."""
    lines = text.rstrip("\n").split("\n")
    sections = outlines.split(text, Path(), places=places).values()
    # Each outline's first row, the row after its last, and its first chapter.
    blocks = [(one.line - 1, one.line + one.text.count("\n"), one.number) for one in sections]
    taken = {row for start, stop, _ in blocks for row in range(start, stop)}
    for one in outline_ranges.stretches(text):
        if one.line - 1 not in taken:
            is_row = markdown.in_table(lines[one.line - 1])
            # A table stays whole. Its rows are found in whichever volume's file they are.
            first = 0 if is_row else places.of_number(one.chapters[0])
            blocks.append((one.line - 1, one.line + (0 if is_row else one.text.count("\n")), first))
    staying_end = max((stop for _, stop, first in blocks if first < chapter), default=0)
    later = [(start, stop) for start, stop, first in blocks if first >= chapter]
    moved = {row for start, stop in later for row in range(start, stop)}
    if tail := [start for start, _ in later if start >= staying_end]:
        cut = min(tail)
        while cut > max(staying_end, 1) and re.match(r"#{2,}|\s*$", lines[cut - 1]):
            cut -= 1  # The heading of an arc goes with its first chapter.
        moved.update(range(cut, len(lines)))
    if not moved:
        return text, ""
    kept = "\n".join(line for row, line in enumerate(lines) if row not in moved)
    return kept.rstrip("\n") + "\n", "\n".join(lines[row] for row in sorted(moved)).strip("\n")


def divide_timeline(text: str, chapter: int, places: ReaderNumbers) -> tuple[str, str]:
    """The later chapters' rows move. A countdown that runs into them is in both."""
    kept: list[str] = []
    tables: dict[str, list[str]] = {}
    header = heading = ""
    for line in text.split("\n"):
        is_later = False
        if not markdown.in_table(line):
            header, heading = "", f"{line}\n\n" if line.startswith("##") else heading
        elif not header:
            header = line
        else:
            cells = dict(zip(markdown.cells(header), markdown.cells(line), strict=False))
            is_later = places.of_cell(cells.get("章节", "")) >= chapter
            if is_later or places.of_cell(cells.get("触发章节", "")) >= chapter:
                rule = "|" + "---|" * len(markdown.cells(header))
                tables.setdefault(f"{heading}{header}\n{rule}", []).append(line)
        if not is_later:
            kept.append(line)
    return "\n".join(kept), "\n\n".join("\n".join([top, *rows]) for top, rows in tables.items())


def joined(first: str, second: str, title: str) -> str:
    """The second file goes under the first, with a heading that says where it came from."""
    heading = f"## 并入本卷：{title}".rstrip("：")
    rest = re.sub(r"\A\s*#[ \t\u3000]*第[^卷\n]{1,14}卷.*", "", second).strip("\n")
    rest = re.sub(r"\A((?:>.*\n)*?)> *章节范围.*\n?", r"\1", rest).strip("\n")
    return f"{first.rstrip()}\n\n{heading}\n\n{rest}\n" if rest else first
