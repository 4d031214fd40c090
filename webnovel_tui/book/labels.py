"""Formatting chapter labels. After a 楔子, the label (第1章) differs from the chapter number (2)."""

import re
from collections.abc import Iterable

from webnovel_tui.book.book import Book


def short_label(label: str) -> str:
    """12 for 第12章 or Chapter 12; 楔子 stays."""
    numbered = re.fullmatch(r"(?:第|Chapter )(\d+)章?", label)
    return numbered[1] if numbered else label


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
