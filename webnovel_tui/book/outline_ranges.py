"""Outlines that have no section of their own: one for several chapters, a bullet, or a row of a table."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from webnovel_tui.text import markdown
from webnovel_tui.text.numerals import NUMBER, RANGE_MARK, parse_number

_GAP = r"[ \t\u3000]*"
_JOIN = rf"{_GAP}[章回]?{_GAP}(?P<join>{RANGE_MARK}|[、,，]){_GAP}第?{_GAP}"
_CHAPTERS = re.compile(
    rf"(?:第|(?P<latin>(?i:ch(?:apters?|\.)?)))?{_GAP}(?P<first>{NUMBER})(?:{_JOIN}(?P<last>{NUMBER}))?{_GAP}(?P<unit>[章回])?"
)
_BRACKETED = re.compile(r"[（(【\[]([^（(【\[）)】\]]*)[）)】\]]")
_HEADING = re.compile(r"\s*(#{1,6})\s*(.*)")
_MAY_NAME_CHAPTER = re.compile("[章回]|[Cc][Hh]")
_MARKS = "*_【】[] \t\u3000"


class Stretch(NamedTuple):
    """`chapters` are the numbers that readers see, and `line` counts from 1."""

    chapters: range
    title: str
    text: str
    line: int


def leading_chapters(words: str, *, bare: bool = False) -> tuple[range, str] | None:
    """The chapters that `words` start with, and the rest. With `bare`, 3-5 needs no 章."""
    words = words.lstrip(_MARKS)
    found = _CHAPTERS.match(words)
    if not found or not (found["unit"] or found["latin"] or bare):
        return None
    first, last = (parse_number(number) or 0 for number in (found["first"], found["last"] or found["first"]))
    skips_some = found["join"] in ("、", ",", "，") and last != first + 1
    if not 0 < first <= last or skips_some:
        return None
    return range(first, last + 1), words[found.end() :]


def _head(line: str, header: str) -> tuple[range, str] | None:
    """The chapters that this line starts an outline for, and its own words. `header` is its table's."""
    if header:
        names, cells = (markdown.cells(row) for row in (header, line))
        for name, cell in zip(names[:2], cells, strict=False):
            found = leading_chapters(cell, bare="章" in name)
            if found and not found[1].strip(_MARKS) and "卷" not in names[0]:
                return found[0], "".join(other for other in cells if other != cell)
        return None
    if heading := _HEADING.match(line):
        if found := leading_chapters(heading[2]):
            return found
        for bracket in _BRACKETED.finditer(heading[2]) if "卷" not in heading[2] else ():
            if (found := leading_chapters(bracket[1])) and len(found[0]) > 1:
                return found[0], ""
        return None
    found = leading_chapters(markdown.unbullet(line))
    # 第3章的伏笔要回收 is a sentence about a chapter, and not its outline.
    return found if found and re.match(r"[*】\]（(:：]|\s*$|\s+(?!的)", found[1]) else None


def starts_outline(line: str) -> bool:
    return _head(line, "") is not None


def starts_several(line: str) -> bool:
    found = _head(line, "")
    return bool(found and len(found[0]) > 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _ends(head: str, line: str, after_blank: bool) -> bool:
    """Whether `line` is past the text that belongs to `head`."""
    own, heading = _HEADING.match(head), _HEADING.match(line)
    if own:
        return bool(heading and len(heading[1]) <= len(own[1]))
    if heading or line.strip() == "---":
        return True
    if not line.strip() or _indent(line) > _indent(head):
        return False
    is_bullet = markdown.unbullet(head) != head.strip()
    return is_bullet or (after_blank and markdown.unbullet(line) == line.strip())


def stretches(text: str) -> Iterator[Stretch]:
    """Each runs to the next, so a range that only groups its chapters' outlines is left out."""
    lines, header = text.split("\n"), ""
    heads: list[tuple[int, range, str, str]] = []
    for row, line in enumerate(lines):
        if not markdown.in_table(line):
            header = ""
        elif not header:
            header = line
        # Most lines are fields, and this test is several times faster than reading one as a heading.
        if (header or _MAY_NAME_CHAPTER.search(line)) and (found := _head(line, header)):
            heads.append((row, *found, header))
    stops = [head[0] for head in heads[1:]] + [len(lines)]
    for (row, chapters, rest, header), stop in zip(heads, stops, strict=False):
        head, words = lines[row], rest.strip(f"{_MARKS}:：-—、")
        if header:
            pairs = zip(markdown.cells(header), markdown.cells(head), strict=False)
            if words:
                yield Stretch(chapters, "", "\n".join(f"- {k}：{v}" for k, v in pairs if v), row + 1)
            continue
        past = (at for at in range(row + 1, stop) if _ends(head, lines[at], not lines[at - 1].strip()))
        section = "\n".join(lines[row : next(past, stop)]).strip().removesuffix("---").strip()
        only_groups = stop < len(lines) and _HEADING.match(head) and not _ends(head, lines[stop], False)
        if "\n" in section or (words and not only_groups):
            title = words if len(chapters) == 1 and _HEADING.match(head) else ""
            yield Stretch(chapters, title, section, row + 1)
