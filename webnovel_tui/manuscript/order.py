"""The order in which to read a folder's files."""

import re
from pathlib import Path

from webnovel_tui.manuscript import headings
from webnovel_tui.text.numerals import NUMBER, parse_number

_Place = tuple[int, int, str]
_THIRDS = re.compile(r"([上中下])[卷部册篇]|[(（]([上中下])[)）]")


def _place(name: str) -> _Place:
    """第二章 before 第十章, 2 before 10 and 上 before 下; a prologue first; what has no number last."""
    order = _THIRDS.sub(lambda third: f"({'上中下'.index(third[1] or third[2]) + 1})", name)
    numbered = re.match(rf"\W*(?:[第卷]|chapter)?\s*({NUMBER})", order, re.IGNORECASE)
    numbered = numbered or re.search(rf"第\s*({NUMBER})\s*[章回卷]", order)
    if numbered:
        # In 第2卷第10章 and 2-10 the second number decides.
        later = re.search(rf"第\s*({NUMBER})|^[-_.](\d+)", order[numbered.end() :])
        second = (later and parse_number(later[1] or later[2])) or 0
        return 1, (parse_number(numbered[1]) or 0) * 10**9 + second, order
    if name.startswith(headings.OPENERS):
        return 0, 0, order
    digits = re.search(NUMBER, order)
    return 3 if name.startswith("番外") else 2, (digits and parse_number(digits[0])) or 0, order


def reading_order(paths: list[Path]) -> list[Path]:
    ordered = sorted(paths, key=lambda path: [*map(_place, path.parent.parts), _place(path.stem)])
    parsed = {path: headings.parse(path.stem) for path in ordered}
    numbers = {path: h.number for path, h in parsed.items() if h and h.number and h.family == "章"}
    if len(set(numbers.values())) < len(numbers):
        return ordered
    # Numbers that run through the whole book say more than the folders that the files are in.
    queue = iter(sorted(numbers, key=numbers.__getitem__))
    return [next(queue) if path in numbers else path for path in ordered]
