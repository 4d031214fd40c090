"""The order in which to read a folder's files."""

import re
from pathlib import Path

from webnovel_tui.manuscript import headings
from webnovel_tui.text.numerals import NUMBER, parse_number

_SortKey = tuple[int, int, str]
_PROLOGUE, _NUMBERED, _OTHER, _SIDE_STORY = range(4)
_PART_MARK = re.compile(r"([上中下])[卷部册篇]|[(（]([上中下])[)）]|(?<=[\d\s章回_-])([上中下])$")


def _sort_key(name: str) -> _SortKey:
    """第二章 before 第十章, 2 before 10 and 上 before 下; a prologue first; what has no number last."""
    order = _PART_MARK.sub(lambda mark: f"({'上中下'.index(mark[1] or mark[2] or mark[3]) + 1})", name)
    numbered = re.match(rf"\W*(?:[第卷]|chapter)?\s*({NUMBER})", order, re.IGNORECASE)
    numbered = numbered or re.search(rf"第\s*({NUMBER})\s*[章回卷]", order)
    if numbered:
        # In 第2卷第10章 and 2-10 the second number decides.
        later = re.search(rf"第\s*({NUMBER})|^[-_.](\d+)", order[numbered.end() :])
        second = (later and parse_number(later[1] or later[2])) or 0
        return _NUMBERED, (parse_number(numbered[1]) or 0) * 10**9 + second, order
    if name.startswith(headings.OPENERS):
        return _PROLOGUE, 0, order
    digits = re.search(NUMBER, order)
    group = _SIDE_STORY if name.startswith("番外") else _OTHER
    return group, (digits and parse_number(digits[0])) or 0, order


def reading_order(paths: list[Path]) -> list[Path]:
    ordered = sorted(paths, key=lambda path: [*map(_sort_key, path.parent.parts), _sort_key(path.stem)])
    parsed = {path: headings.parse(path.stem) for path in ordered}
    numbers = {path: h.number for path, h in parsed.items() if h and h.number and h.family == "章"}
    if len(set(numbers.values())) < len(numbers):
        return ordered
    # Numbers that run through the whole book say more than the folders that the files are in.
    queue = iter(sorted(numbers, key=numbers.__getitem__))
    return [next(queue) if path in numbers else path for path in ordered]
