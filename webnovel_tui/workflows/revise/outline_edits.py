"""A chapter's outline and its row of the timeline, when the chapter is merged, moved or deleted."""

import re
from collections.abc import Iterator
from pathlib import Path

from webnovel_tui.book import outlines
from webnovel_tui.book.label_numbers import ReaderNumbers
from webnovel_tui.book.transaction import Transaction
from webnovel_tui.text.numerals import NUMBER
from webnovel_tui.workflows.revise.numbering import NumberShift

_ROW = re.compile(r"^[ \t]*[|｜]([^|｜\n]*)[|｜].*\n?", re.M)
_CELL = re.compile(rf"\s*第?\s*(?:{NUMBER})\s*章?\s*")
_MARKS = "#* \t\u3000"
_TIMELINE = re.compile(r"^[ \t]*[|｜][\s*]*章节.*时间锚点.*\n(?:[ \t]*[|｜].*\n?)*", re.M)


def _volumes(edits: Transaction, kind: str) -> dict[int, Path]:
    return outlines.volume_files(edits.book.paths.outlines, kind)


def _reader_numbers(edits: Transaction, path: Path) -> ReaderNumbers:
    return edits.book.places(outlines.volume_in(path))


def _own_files(edits: Transaction, number: int) -> list[Path]:
    found = outlines.own_files(edits.book.paths.outlines, edits.book.places())
    return [path for place, path in found if place == number]


def _sections(edits: Transaction, path: Path) -> dict[int, tuple[int, int]]:
    text, spans, at = edits.text(path), {}, 0
    for number, outline in outlines.split(text, path, places=_reader_numbers(edits, path)).items():
        at = text.index(outline.text, at)
        spans[number] = at, at + len(outline.text)
        at += len(outline.text)
    return spans


def _rows(edits: Transaction, path: Path) -> dict[int, tuple[int, int]]:
    text = edits.text(path)
    tables = (_ROW.finditer(text, *table.span()) for table in _TIMELINE.finditer(text))
    places = _reader_numbers(edits, path)
    named = ((row, row[1].strip("* ")) for rows in tables for row in rows)
    return {
        places.of_cell(cell): row.span()
        for row, cell in named
        if _CELL.fullmatch(cell) or places.of_label(cell)
    }


def _splice(edits: Transaction, path: Path, start: int, end: int, new: str) -> None:
    text = edits.text(path)
    edits.write_text(path, text[:start] + new + text[end:])


def _cut_sections(edits: Transaction, number: int) -> Iterator[tuple[Path, str]]:
    for path in _volumes(edits, "详细大纲").values():
        while span := _sections(edits, path).get(number):
            text = edits.text(path)
            _splice(edits, path, span[0], len(text) - len(text[span[1] :].lstrip("\n")), "")
            yield path, text[slice(*span)]


def _cut_row(edits: Transaction, number: int) -> Iterator[str]:
    for path in _volumes(edits, "时间线").values():
        if span := _rows(edits, path).get(number):
            row = edits.text(path)[slice(*span)]
            _splice(edits, path, *span, "")
            yield row.rstrip("\n")


def remove(edits: Transaction, number: int) -> str:
    """Returns all that was taken out."""
    own = _own_files(edits, number)
    for path in own:
        edits.move(path, None)
    sections = [section for _, section in _cut_sections(edits, number)]
    return "\n\n".join([*(edits.text(path).strip() for path in own), *sections, *_cut_row(edits, number)])


def merge(edits: Transaction, number: int) -> None:
    """The next chapter's outline goes under this one's, where lists such as the nodes add up."""
    first, second = edits.book.outline(number), edits.book.outline(number + 1)
    if first and second and not (first.span or second.span):
        lines = remove(edits, number + 1).split("\n")
        # A heading would end the section, and a table row would read as part of the last field.
        plain = (re.sub(r"^[\s*]*#+\s*|^(?=\s*[|｜])", "- 并入: ", line) for line in lines[1:])
        head = f"- 并入: {second.title}" if "章" in lines[0] or "回" in lines[0] else lines[0]
        end = (
            _sections(edits, first.path)[number][1] if first.volume else len(edits.text(first.path).rstrip())
        )
        _splice(edits, first.path, end, end, "\n".join(["\n", head, *plain]).rstrip())
    elif any(number in _rows(edits, path) for path in _volumes(edits, "时间线").values()):
        list(_cut_row(edits, number + 1))


def _insertion_point(spans: dict[int, tuple[int, int]], shift: NumberShift) -> tuple[int, bool]:
    """Where the moved chapter belongs among these, and whether that is at the end of them."""
    later = (start for number, (start, _) in spans.items() if shift.follow(number) > shift.added)
    start = next(later, None)
    return (start, False) if start is not None else (max(end for _, end in spans.values()), True)


def move(edits: Transaction, shift: NumberShift) -> None:
    """Move the outline and timeline row into the new volume's files, if it has such files."""
    volume = edits.book.volume_of(shift.host)
    target = _volumes(edits, "详细大纲").get(volume)
    if target and _sections(edits, target).keys() - {shift.removed}:
        for _, section in list(_cut_sections(edits, shift.removed)):
            spans = _sections(edits, target)
            at, last = _insertion_point(spans, shift)
            # Use the same heading marks as the file's other sections, or some would not be parsed.
            first = edits.text(target)[min(spans.values())[0] :]
            mark = first[: len(first) - len(first.lstrip(_MARKS))]
            section = section if "**" in mark else mark + section.lstrip(_MARKS)
            _splice(edits, target, at, at, f"\n\n{section}" if last else f"{section}\n\n")
    target = _volumes(edits, "时间线").get(volume)
    if target and _rows(edits, target).keys() - {shift.removed}:
        for row in list(_cut_row(edits, shift.removed)):
            at, _ = _insertion_point(_rows(edits, target), shift)
            line_break = "" if edits.text(target)[at - 1] == "\n" else "\n"
            _splice(edits, target, at, at, f"{line_break}{row}\n")
