"""Quotation marks and brackets that open without closing, or close without opening."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from webnovel_tui.checks.finding import Finding
from webnovel_tui.checks.style.marks import MOST_FINDINGS, Mark, paragraphs

_OPENER_OF = dict(zip("”’」』）》】", "“‘「『（《【", strict=True))
_CLOSER_OF = {opener: closer for closer, opener in _OPENER_OF.items()}
# An apostrophe is not a closing quote.
_MARKS = re.compile('["“”‘「」『』（）《》【】]|(?<![A-Za-z])’|’(?![A-Za-z])')
_SPEECH_GOES_ON = re.compile(r"(?<![说道问喊答])[。！？….!?]\s*$")
_LIST_OR_POSSESSIVE = re.compile(r"(?:^|[\s：；，。])[0-9a-z一二三四五六七八九十]{1,2}）$|[A-Za-z]’$")
_CONTEXT = 8
# How far on in a paragraph a mark's partner is looked for.
_REACH = 500


class _Opening(NamedTuple):
    number: int
    column: int
    line: str

    def unclosed(self) -> Finding:
        quote = self.line[self.column : self.column + _CONTEXT]
        return Mark("unclosed", self.column, quote, severity="medium").finding(self.number)


def unpaired(text: str) -> list[Finding]:
    """A pair may span paragraphs, as in a letter, and long speech may reopen at each paragraph.

    One slip gives one finding, though a mark that faces the wrong way leaves two without a partner.
    """
    return list(islice(_unpaired(text), MOST_FINDINGS))


def _unpaired(text: str) -> Iterator[Finding]:
    opened: dict[str, _Opening] = {}
    for number, line in paragraphs(text):
        # Openers whose slip is already reported, so that their closer in this paragraph is not.
        excused: set[str] = set()
        lone_straight = line.count('"') % 2 == 1
        for match in _MARKS.finditer(line):
            mark, column = match[0], match.start()
            if mark == '"':
                # It stands in for a curly quote, and `straight-quote` reports it.
                if "“" in opened and (opened["“"].number == number or lone_straight):
                    del opened["“"]
                else:
                    excused ^= {"“"}
            elif mark in _CLOSER_OF:
                earlier = opened.pop(mark, None)
                if earlier and not _reopens(earlier, mark, column, line):
                    yield earlier.unclosed()
                    if earlier.number == number:
                        if _faces_backwards(line, column):
                            continue
                        excused.add(mark)
                opened[mark] = _Opening(number, column, line)
            elif not opened.pop(opener := _OPENER_OF[mark], None):
                start = max(0, column + 1 - _CONTEXT)
                quote = line[start : column + 1]
                if opener in excused:
                    excused.remove(opener)
                elif not _LIST_OR_POSSESSIVE.search(quote):
                    yield Mark("unopened", start, quote, severity="medium").finding(number)
                    # In “走吧’, this is the closer that the double quote would otherwise lack.
                    if mark == "’" and "“" in opened and opened["“"].number == number:
                        del opened["“"]
                        excused.add("“")
                    if quote[:-1].strip()[-1:] in ("", "：", "，"):
                        excused.add(opener)
    yield from (earlier.unclosed() for earlier in opened.values())


def _reopens(earlier: _Opening, mark: str, column: int, line: str) -> bool:
    """Whether long speech goes on in a new paragraph."""
    return mark in "“「" and not line[:column].strip() and bool(_SPEECH_GOES_ON.search(earlier.line))


def _faces_backwards(line: str, column: int) -> bool:
    """Whether an opener was typed for a closer, as in “好“: nothing closes it before the next one opens."""
    mark = line[column]
    inside = line[column + 1 : column + _REACH].partition(mark)[0]
    return line[column - 1] != "：" and _CLOSER_OF[mark] not in inside and '"' not in inside
