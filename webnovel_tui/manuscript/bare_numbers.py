"""Chapters that are numbered with no word such as 章, which is also how lists are written."""

import re
from dataclasses import replace
from itertools import pairwise, takewhile
from statistics import median_low

from webnovel_tui.manuscript import headings
from webnovel_tui.manuscript.headings import DOUBTFUL, Cuts, Heading
from webnovel_tui.text.numerals import NUMBER, parse_number

# What stands before the number, and the mark after it.
_LAYOUT = re.compile(rf"(.*?)(?:{NUMBER})(\W?)")
_AFTER_TITLE = re.compile(
    r"(?P<title>[^\W\d][\w· ]{0,19}?)"
    rf"(?:\s*[(（【](?P<bracketed>{NUMBER})[)）】]|[\s·—_-]+(?P<spaced>{NUMBER})|(?P<digits>\d{{1,4}}))"
)
_LEAST_PROSE = 20


def without_lists(lines: list[str], found: Cuts) -> Cuts:
    """Drop the items of numbered lists inside chapters. Numbers may start again with each volume."""
    volumes: list[list[int]] = [[]]
    for line, heading in found.items():
        if heading.kind == "volume":
            volumes.append([])
        elif heading.only_digits and heading.weight >= DOUBTFUL:
            volumes[-1].append(line)
    starts = [line for volume in volumes for line in volume]
    sizes = {start: _size(lines, start, end) for start, end in pairwise([*starts, len(lines)])}
    kept = dict(found)
    for volume in volumes:
        runs = _runs(volume, found)
        resumed = _next_resumed(runs, found)
        last, usual = None, 0
        for run, resumes_at in zip(runs, resumed, strict=True):
            items: list[int] = []
            if last is not None and found[run[0]].number == 1:
                number = found[last].number or 0
                if resumes_at == number + 1:
                    items = run
                else:
                    items = _list_items(lines, run, last, number, sizes, usual)
                if not items:  # It may be a new volume with no heading, so the preview asks.
                    kept[run[0]] = replace(found[run[0]], weight=DOUBTFUL)
            for line in items:
                del kept[line]
            if chapters := run[len(items) :]:
                # The last chapter's text is cut short by the list that follows.
                usual = median_low([sizes[line] for line in chapters[:-1]] or [usual or sizes[chapters[0]]])
                last = chapters[-1]
    return kept


def _size(lines: list[str], start: int, end: int) -> int:
    return sum(len(lines[line].strip()) for line in range(start + 1, end))


def _runs(starts: list[int], found: Cuts) -> list[list[int]]:
    """Stretches of consecutive numbers."""
    runs: list[list[int]] = []
    for line in starts:
        if runs and found[line].number == (found[runs[-1][-1]].number or 0) + 1:
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _next_resumed(runs: list[list[int]], found: Cuts) -> list[int | None]:
    """For each run, the first number of the next one that does not start at 1."""
    numbers: list[int | None] = []
    following = None
    for run in reversed(runs):
        numbers.append(following)
        if found[run[0]].number != 1:
            following = found[run[0]].number
    return numbers[::-1]


def _list_items(
    lines: list[str], run: list[int], chapter: int, number: int, sizes: dict[int, int], usual: int
) -> list[int]:
    """The start of `run`, if it is laid out unlike the chapter before it or its parts are short."""
    if _layout(lines[run[0]]) != _layout(lines[chapter]):
        return list(takewhile(lambda line: _layout(lines[line]) != _layout(lines[chapter]), run))
    # A list that ends at the chapter's own number runs straight on into the next chapters.
    repeated, beyond = run[:number], run[number:]
    if 2 * median_low(sizes[line] for line in repeated) >= usual:
        return []
    return repeated + list(takewhile(lambda line: 2 * sizes[line] < usual, beyond))


def _layout(line: str) -> tuple[str, ...]:
    found = _LAYOUT.match(line)
    return found.groups() if found else ()


def with_digit_titles(lines: list[str], found: Cuts) -> Cuts:
    """Add a missing chapter whose title starts with a digit, so that 2.1998年 read as a decimal."""
    cuts = dict(found)
    for start, end in pairwise(line for line, heading in found.items() if heading.only_digits):
        due = (found[start].number or 0) + 1
        for line in range(start + 1, end) if due < (found[end].number or 0) else ():
            heading = headings.mistyped(lines[line])
            if heading and heading.number == due and heading.title[:1].isdecimal() and not heading.unit:
                cuts[line] = replace(heading, family=found[start].family)
                due += 1
    return dict(sorted(cuts.items()))


def after_titles(lines: list[str]) -> Cuts:
    """下山（1）, 进城（2）: for a book in which nothing else is a numbered chapter."""
    cuts: Cuts = {}
    previous, prose = 0, _LEAST_PROSE
    for line, written in enumerate(map(str.strip, lines)):
        found = _AFTER_TITLE.fullmatch(written) if len(written) <= headings.MAX_LENGTH else None
        number = found and parse_number(found["bracketed"] or found["spaced"] or found["digits"])
        if found and number and number in (1, previous + 1) and prose >= _LEAST_PROSE:
            cuts[line] = Heading("chapter", written, title=found["title"].strip(), number=number)
            previous, prose = number, 0
        else:
            prose += len(written)
    numbers = [heading.number for heading in cuts.values()]
    if 2 not in numbers:
        return {}
    if numbers.count(1) > 1:  # They count the instalments of each title, not the chapters.
        return {line: headings.unnumbered(heading.text) for line, heading in cuts.items()}
    return cuts
