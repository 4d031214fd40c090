"""The volumes that 总纲 lays out, in a table, as headings or as a list."""

import re
from collections.abc import Iterator

from webnovel_tui.book.config import Volume
from webnovel_tui.book.label_numbers import ReaderNumbers
from webnovel_tui.text import markdown
from webnovel_tui.text.numerals import NUMBER, RANGE_MARK, number_in, parse_number

_VOLUME = re.compile(
    rf"[*【\s]*(?:第\s*({NUMBER})\s*[卷部]|(?:卷|vol(?:ume|\.)?)\s*({NUMBER}))", re.IGNORECASE
)
RANGE = re.compile(rf"第?\s*({NUMBER})\s*[章回]?\s*(?:{RANGE_MARK})\s*第?\s*({NUMBER})\s*([章回])?")
_CH = r"ch(?:apters?|\.)?\s*"
_LATIN_RANGE = re.compile(rf"{_CH}(\d+)\s*(?:{RANGE_MARK})\s*(?:{_CH})?(\d+)", re.IGNORECASE)
RANGE_LABEL = re.compile("章节|章回|范围|起止|章数")
_END_LABEL = re.compile("(?:起始?|开始|结束|终止?|截止)章")
TITLE_LABEL = re.compile("卷名|名称|标题")


def volumes_in(text: str) -> list[Volume]:
    """In order, by the chapter numbers that readers see. A table has the last word."""
    text = _LATIN_RANGE.sub(r"第\1-\2章", text)
    found: dict[int, Volume] = {}
    for volume in (*_in_tables(text), *_in_lines(text)):
        found.setdefault(volume.number, volume)
    return [volume for _, volume in sorted(found.items())]


def _span(words: str, *, bare: bool) -> tuple[int, int] | None:
    """Unless `bare`, it must end in 章, since 20-30万字 is a range too."""
    for found in RANGE.finditer(words):
        first, last = parse_number(found[1]) or 0, parse_number(found[2]) or 0
        if (found[3] or bare) and 0 < first <= last:
            return first, last
    return None


def stated_range(text: str) -> tuple[int, int] | None:
    """The 章节范围 above the first section of one of a volume's files."""
    found = re.search(r"章节范围.*", text.partition("\n##")[0])
    return _span(found[0], bare=True) if found else None


def named(words: str) -> tuple[int, str]:
    """The number and title in 第二卷：北归（第51-110章）. The number is 0 if it names no volume."""
    if not (found := _VOLUME.match(words)):
        return 0, ""
    rest = RANGE.split(words[found.end() :].lstrip("*】:：·-—、. \u3000《「"))[0]
    title = re.split(r"[（(【》」:：，,|*]|——", rest)[0].strip(" \u3000-—·】")
    return parse_number(found[1] or found[2]) or 0, title


def _in_tables(text: str) -> Iterator[Volume]:
    for row in markdown.tables(text):
        column = next((name for name in row if "卷" in name), "")
        number, title = named(row.get(column, ""))
        number = number or (parse_number(row[column]) if column and row[column] else 0) or 0
        spans = [_span(cell, bare=True) for name, cell in row.items() if RANGE_LABEL.search(name)]
        ends = [number_in(cell) for name, cell in row.items() if _END_LABEL.search(name)]
        if len(ends) == 2 and 0 < ends[0] <= ends[1]:
            spans.append((ends[0], ends[1]))
        if number and (span := next(filter(None, spans), None)):
            titles = (cell for name, cell in row.items() if name != column and TITLE_LABEL.search(name))
            title = next(titles, title).strip("《》")
            yield Volume(number=number, title=title, first=span[0], last=span[1])


def _in_lines(text: str) -> Iterator[Volume]:
    number, title, reached = 0, "", 0
    for line in text.splitlines():
        is_heading, words = line.lstrip().startswith("#"), markdown.unbullet(line.lstrip("# "))
        label, value = markdown.labelled(line) or ("", "")
        if (heading := named(words))[0]:
            number, title = heading
            span = _span(words, bare=False)
            # A list of milestones also names volumes and chapters, but leaves gaps between them.
            if span and not is_heading and span[0] != reached + 1:
                number, span = 0, None
        else:
            number = 0 if is_heading else number
            span = _span(value, bare=True) if RANGE_LABEL.search(label) else None
        if number and span:
            yield Volume(number=number, title=title, first=span[0], last=span[1])
            number, reached = 0, span[1]


def merged(own: list[Volume], outlined: list[Volume], places: ReaderNumbers) -> list[Volume]:
    """`own` are book.toml's, and keep their ranges. 总纲 gives missing titles, and the other volumes."""
    found = {volume.number: volume for volume in own}
    fixed = set(found)
    for volume in outlined:
        if known := found.get(volume.number):
            found[volume.number] = known.model_copy(update={"title": known.title or volume.title})
            continue
        if own and own[-1].ongoing and volume.number > own[-1].number:
            continue
        first = places.of_number(volume.first) if volume.first > 1 else 1
        if volume.number - 1 in fixed:
            first = found[volume.number - 1].last + 1
        first = max([first, *(one.last + 1 for one in found.values() if one.number < volume.number)])
        later = (one.first - 1 for one in own if one.number > volume.number)
        last = min([places.of_number(volume.last), *later])
        if first <= last:
            found[volume.number] = volume.model_copy(update={"first": first, "last": last})
    return [volume for _, volume in sorted(found.items())]
