"""Formatting chapter labels. After a 楔子, the label (第1章) differs from the chapter number (2)."""

import re
from collections.abc import Iterable

from webnovel_tui.book.book import Book
from webnovel_tui.book.label_style import NUMERAL
from webnovel_tui.text.numerals import parse_number

_NUMBERED = re.compile(rf"(?:第|章|chapter|chap|ch)[.\s]*({NUMERAL})\s*\w?", re.IGNORECASE)


def short_label(label: str) -> str:
    """12 for 第12章, 第十二回 or Chapter 12; 楔子 stays."""
    numbered = _NUMBERED.fullmatch(label)
    number = parse_number(numbered[1]) if numbered else None
    return label if number is None else str(number)


def tree_label(label: str) -> str:
    """The tree is narrow, so the usual 第12章 is 12. A book's own style, such as 第十二回, stays."""
    return short_label(label) if re.fullmatch(r"第[0-9]+章|Chapter [0-9]+", label) else label


def titled(label: str, title: str) -> str:
    """第8章 盐仓. A 楔子 is its own title."""
    return label if title in ("", label) else f"{label} {title}"


def named(book: Book, number: int) -> str:
    return titled(book.label(number), book.chapter_title(number))


def listed(book: Book, numbers: Iterable[int]) -> str:
    """Short labels with runs joined, such as 楔子、1-9、12."""
    series: list[list[str]] = []
    for name in (short_label(book.label(number)) for number in sorted(set(numbers))):
        if series and name.isdecimal() and series[-1][-1] == str(int(name) - 1):
            series[-1][1:] = [name]
        else:
            series.append([name])
    return "、".join(map("-".join, series))
