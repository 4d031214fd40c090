"""Parse the book and chapter lengths stated in an instruction. Done in code, as a model may round them."""

import math
import re
import unicodedata

from webnovel_tui.book.config import Targets

_DIGITS = r"\d零〇一二两三四五六七八九十百千万"
_FIGURE = rf"[{_DIGITS}][.{_DIGITS}]{{0,11}}[kw]?"
_AMOUNT = rf"(?<![.{_DIGITS}])(?:({_FIGURE})\s*[-~到至]\s*)?({_FIGURE})\s*(?:[个多余来]\s*)?"
_ABOUT = r"[^\d零一二两三四五六七八九十,。;\n]{0,10}?"
_UNITS = r"(?:汉?字|words|characters)"
_PER_CHAPTER = (
    rf"(?:每一?章|单章|一章|each chapter){_ABOUT}{_AMOUNT}(?:{_UNITS}|(?=左右|上下|以[上内]|[,。;]|$))",
    rf"{_AMOUNT}{_UNITS}\s*(?:左右)?\s*(?:[/一每]章|(?:per|a|each) chapter|each)",
)
_PER_VOLUME = rf"每一?卷{_ABOUT}{_AMOUNT}章"
# The 三千字检讨 that somebody writes in the story is not its length.
_OF_THE_BOOK = r"左右|上下|以[上内]|\s*(?:[,。;.]|$)|[^,。;\n]{0,10}(?:小说|故事|[长中短]篇|story|novel)"
_TOTAL = rf"{_AMOUNT}(?:(?<=[万w])字|{_UNITS}(?={_OF_THE_BOOK}))"
# 第3章, 前三章 and 每十章 speak of places in the book and not of its length.
_PLACES = (
    rf"(?:第|前|后|每隔?|头|开篇|开头|黄金|约法|[这那上下某])\s*{_AMOUNT}[章卷]"
    rf"|{_AMOUNT}章(?:之?内|之?[前后]|一个|一次)"
)
# A smaller total, as in "four characters" or 八字, is not the length of a book.
_SHORTEST_BOOK = 500
_SHORTEST_CHAPTER = 300


def _number(text: str) -> int:
    import cn2an

    text = text.replace("k", "千").replace("w", "万")
    try:
        return int(cn2an.cn2an(f"一{text}" if text[0] in "百千万" else text, "smart"))
    except ValueError:
        return 0


def stated_length(prompt: str) -> dict[str, int]:
    """`chapters`, `chapter_characters` and `volume_chapters`, where the words give or imply them."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", unicodedata.normalize("NFKC", prompt).lower())
    text = re.sub(r"《[^》]{0,60}》", " ", text)

    def take(*patterns: str) -> int:
        """Remove the first pattern that matches from the text, and return its figure or mid-range."""
        nonlocal text
        for pattern in patterns:
            if found := re.search(pattern, text, re.M):
                text = re.sub(pattern, " ", text, flags=re.M)
                high = _number(found[2])
                low = _number(found[1]) if found[1] else high
                return (low + high) // 2 if high <= low * 4 else high
        return 0

    each, per_volume = take(*_PER_CHAPTER), take(_PER_VOLUME)
    text = re.sub(_PLACES, " ", text)
    chapters = take(rf"(?:共|总共|全书|全文|一共|写){_ABOUT}{_AMOUNT}章", rf"{_AMOUNT}(?:章|-?chapters?)")
    volumes = take(rf"{_AMOUNT}卷") if per_volume else 0
    total = take(_TOTAL)
    chapters = chapters or volumes * per_volume
    if total >= _SHORTEST_BOOK and not chapters:
        chapters = max(1, round(total / (each or Targets().chapter_characters)))
    if total >= _SHORTEST_BOOK and not each:
        each = math.ceil(total / chapters) if total / chapters >= _SHORTEST_CHAPTER else total
    found = {"chapters": chapters, "chapter_characters": each, "volume_chapters": per_volume}
    return {key: count for key, count in found.items() if count}
