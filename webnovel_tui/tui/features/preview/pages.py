"""Laying a chapter out in a phone's screens. The terminal's size plays no part."""

from itertools import pairwise
from typing import NamedTuple

from webnovel_tui.manuscript.edition import EditionSection, for_pasting
from webnovel_tui.text.prose import printable
from webnovel_tui.tui.patches.line_breaking import breaks


class PageSize(NamedTuple):
    # Chinese characters in a row.
    characters: int
    rows: int


FONTS = {"medium": PageSize(18, 20), "large": PageSize(15, 17), "small": PageSize(21, 24)}
# Marks that are narrow in a terminal and full width on a phone, with wide ones that break in the same way.
_FULL_WIDTH = str.maketrans("“”‘’…—·", "「」『』～～～")


def pages(chapter: EditionSection, size: PageSize) -> list[list[str]]:
    """The rows of each screen. A blank row parts paragraphs, except at the top of a screen."""
    found: list[list[str]] = [[]]
    for paragraph in [chapter.heading, *for_pasting(chapter.body).split("\n")]:
        if 0 < len(found[-1]) < size.rows:
            found[-1].append("")
        for row in _rows(printable(paragraph.replace("\t", " ")), size):
            if len(found[-1]) == size.rows:
                found.append([])
            found[-1].append(row)
    return found


def _rows(paragraph: str, size: PageSize) -> list[str]:
    is_chinese = any("一" <= character <= "鿿" for character in paragraph)
    starts = breaks(paragraph.translate(_FULL_WIDTH) if is_chinese else paragraph, size.characters * 2)
    return [paragraph[start:end].rstrip(" ") for start, end in pairwise([0, *starts, len(paragraph)])]
