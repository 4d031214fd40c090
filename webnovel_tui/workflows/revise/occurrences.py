"""Finds a name in text, and tells its real uses from parts of longer names or words."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from webnovel_tui.manuscript.names import lexicon
from webnovel_tui.text import diff
from webnovel_tui.text.dictionary import entry

_HAN = re.compile("[\u3400-\u9fff]")
_LATIN = re.compile("[A-Za-z0-9]")
# What a page is parsed by: a heading's number, a field's label, and the marks of a table or note.
_STRUCTURE = re.compile(
    r"^(?:#+ *|\| *)?第 *[\d零〇一二两三四五六七八九十百千-]+ *[章卷回](?=[\s:：|]|$)[ :：]?"
    r"|^#+ |^ *[-*] (?:[^\n:：，。]{1,12}[:：] ?)?|^\|[-:| ]*|%%",
    re.MULTILINE,
)
# Characters that often end given names.
_ENDS_NAMES = set(
    "眠华扬云雪月霜雨晨阳辰宇轩然瑶萱涵琳婷怡欣妍璇曦羽灵玉峰浩杰豪翔龙凤鸣歌尘寒烟溪川泽清明文武英芳兰莲"
)
_NEVER_LAST = {*lexicon.NEVER_INSIDE, *lexicon.RARELY_LAST, *lexicon.ACTS, "儿"}
_AFTER_NAMES = {*lexicon.ACTS, "的"}
_NAME_TAGS = ("n", "ng", "nr", "nz", "ns", "a", "ag", "g", "zg")
# Dictionary frequencies from which a string counts as a word, and as a common word.
_WORD, _COMMON = 20, 300


class Spot(NamedTuple):
    start: int
    # The longer name or word that it may be part of. Empty when nothing suggests one.
    within: str = ""


class OccurrenceFinder:
    """`others` are the known names that contain this one. They are never touched."""

    def __init__(self, name: str, others: Iterable[str]) -> None:
        self.name = name
        self.others = [other for other in others if name in other and other != name]
        # Strings that the text shows to be longer names, though no ledger has them.
        self.longer: set[str] = set()

    def inside(self, text: str, start: int, words: Iterable[str]) -> str:
        for word in words:
            offsets = (found.start() for found in re.finditer(re.escape(self.name), word))
            if any(offset <= start and text.startswith(word, start - offset) for offset in offsets):
                return word
        return ""

    def starts(self, text: str) -> Iterator[int]:
        for found in re.finditer(re.escape(self.name), text):
            start, end = found.span()
            edges = (text[max(start - 1, 0) : start], self.name[0]), (self.name[-1], text[end : end + 1])
            joined = any(_LATIN.match(left) and _LATIN.match(right) for left, right in edges)
            if not (joined or self.inside(text, start, self.others)):
                yield start

    def learn(self, texts: Iterable[str]) -> None:
        """Fill `longer`: the name plus a character is another name if that character seldom starts a word."""
        if len(self.name) > 2 or not _HAN.match(self.name):
            return
        votes = Counter[str]()
        for text in texts:
            for start in self.starts(text):
                end = start + len(self.name)
                last = text[end : end + 1]
                if _HAN.match(last) and last not in _NEVER_LAST:
                    begins_word = any(entry(text[end : end + size])[0] >= _WORD for size in (2, 3, 4))
                    # A noun or adjective with a verb or 的 directly after it: 林风竹说.
                    subject = entry(last)[1] in _NAME_TAGS and text[end + 1 : end + 2] in _AFTER_NAMES
                    votes[self.name + last] += (
                        1 if not begins_word and (last in _ENDS_NAMES or subject) else -1
                    )
        self.longer = {longer for longer, count in votes.items() if count > 0}

    def _word_across(self, text: str, start: int) -> str:
        """An ordinary word that the name is inside (飞 in 飞快), or two that it straddles (树林|风声)."""
        if not _HAN.match(self.name):
            return ""
        end = start + len(self.name)

        def word(first: int, last: int) -> bool:
            count, tag = entry(text[first:last]) if first >= 0 and last <= len(text) else (0, "")
            return count >= (_COMMON if len(self.name) > 1 else _WORD) and not tag.startswith("nr")

        for first, last in ((start - 1, end), (start, end + 1), (start - 1, end + 1), (start, end + 2)):
            if word(first, last):
                return text[first:last]
        straddles = len(self.name) == 2 and word(start - 1, start + 1) and word(end - 1, end + 1)
        return text[start - 1 : end + 1] if straddles else ""

    def spots(self, text: str) -> Iterator[Spot]:
        for start in self.starts(text):
            yield Spot(start, self.inside(text, start, self.longer) or self._word_across(text, start))

    def replacements(self, starts: Collection[int], new: str) -> list[diff.Replacement]:
        return [diff.Replacement(start, start + len(self.name), new) for start in sorted(starts)]


class PlainFinder(OccurrenceFinder):
    """Finds every use of some words. Only one in a chapter's number or in a page's markup is doubtful."""

    def __init__(self, words: str) -> None:
        super().__init__(words, ())

    def spots(self, text: str) -> Iterator[Spot]:
        structure = {
            at: found[0].strip() for found in _STRUCTURE.finditer(text) for at in range(*found.span())
        }
        for found in re.finditer(re.escape(self.name), text):
            yield Spot(
                found.start(), next((structure[at] for at in range(*found.span()) if at in structure), "")
            )
