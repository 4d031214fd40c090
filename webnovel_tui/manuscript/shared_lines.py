"""Headings that share a line with prose, as in text copied from a site that lost its line breaks."""

import re
from dataclasses import replace
from typing import NamedTuple

from webnovel_tui.i18n import t
from webnovel_tui.manuscript import headings, markdown
from webnovel_tui.manuscript.headings import CERTAIN, GLUED, Heading
from webnovel_tui.manuscript.source import Source
from webnovel_tui.text.numerals import NUMBER

_LABEL = rf"(?:第 ?(?:{NUMBER}) ?[章回话話]|chapter \d{{1,5}})"
_ANY_LABEL = re.compile(_LABEL, re.IGNORECASE)
_LONGEST_HALF_TITLE = 12
_TITLE_WORD = r"[^\s。，,“”]{1,20}"
_HEADING = re.compile(
    # It starts the line, follows the end of a sentence, or has Markdown's mark.
    r"(?:(?:^|(?<=[。！？…”」』）】!?).\"—～]))[ \t\u3000]{0,8}|(?=[#＃]))"
    rf"(?P<heading>(?:[#＃]{{1,6}} ?)?{_LABEL}"
    # Its title ends the line, or is a word or two before a space and more prose.
    r"(?:[^。“”]{0,40}$"
    rf"|[\s:：、]{{1,4}}{_TITLE_WORD}(?: {_TITLE_WORD})?(?=\s)"
    r"|(?=\u3000\u3000)))",
    re.IGNORECASE,
)


class _Found(NamedTuple):
    line: int
    start: int
    end: int
    number: int
    # It has the line to itself already.
    alone: bool = False
    marked: bool = False


def separated(source: Source) -> Source:
    """`source` with each such heading on a line of its own. Only line breaks are added."""
    if source.listed:  # Its table of contents says where the chapters start.
        return source
    chosen = _in_sequence([one for index, line in enumerate(source.lines) for one in _in_line(index, line)])
    if not chosen:
        return source
    by_line: dict[int, list[_Found]] = {}
    for one in chosen:
        by_line.setdefault(one.line, []).append(one)
    result = replace(source, lines=[], styled={}, files={}, folders={}, detached=set())
    for index, line in enumerate(source.lines):
        if index in source.styled:
            result.styled[len(result.lines)] = source.styled[index]
        if index in source.files:
            result.files[len(result.lines)] = source.files[index]
        if index in source.folders:
            result.folders[len(result.lines)] = source.folders[index]
        if index in by_line:
            _add_pieces(result, line, by_line[index])
        else:
            result.lines.append(line)
    first = headings.bare(result.lines[min(result.detached)])
    result.notes = [*source.notes, t("import.separated", count=len(chosen), name=first)]
    return result


def _add_pieces(result: Source, line: str, found: list[_Found]) -> None:
    done = 0
    for one in found:
        if line[done : one.start].strip():
            result.lines.append(line[done : one.start])
        written, done = line[one.start : one.end], one.end
        if marked := markdown.HEADING.fullmatch(written):
            result.styled[len(result.lines)] = len(marked[1])
        result.detached.add(len(result.lines))
        result.lines.append(written)
    if line[done:].strip():
        result.lines.append(line[done:])


def _in_line(index: int, line: str) -> list[_Found]:
    if not _ANY_LABEL.search(line):
        return []
    whole = headings.parse(line)
    is_heading = whole and whole.family == "章" and whole.weight >= GLUED
    if whole and whole.number and is_heading and not _runs_into_prose(whole):
        return [_Found(index, 0, len(line), whole.number, alone=True)]
    found = []
    for match in _HEADING.finditer(line):
        heading = headings.parse(match["heading"])
        if heading and heading.number and heading.weight >= GLUED:
            alone, marked = match["heading"].strip() == line.strip(), match["heading"][0] in "#＃"
            found.append(_Found(index, *match.span("heading"), heading.number, alone, marked))
    return found


def _runs_into_prose(heading: Heading) -> bool:
    """A title may be a sentence, but a space and then a long sentence is prose."""
    words = heading.title.split()
    return heading.weight < CERTAIN and len(words) > 1 and len(words[-1]) > _LONGEST_HALF_TITLE


def _in_sequence(found: list[_Found]) -> list[_Found]:
    """Prose cites chapters too, so an unmarked one counts only where its number is due."""
    chosen, previous = [], 0
    for at, one in enumerate(found):
        following = found[at + 1] if at + 1 < len(found) else None
        if one.alone:
            previous = one.number
        elif not (following and following.alone and following.number == one.number):
            leads_on = following and following.number == one.number + 1 and one.number > previous
            if one.marked or one.number == previous + 1 or leads_on:
                chosen.append(one)
                previous = one.number
    return chosen
