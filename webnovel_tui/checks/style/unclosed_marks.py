"""Quotation marks and brackets that open without closing, or close without opening."""

import re

from webnovel_tui.checks.finding import Finding
from webnovel_tui.checks.style.marks import MOST_FINDINGS, Mark, paragraphs

_OPENER_OF = dict(zip("”’」』）》】", "“‘「『（《【", strict=True))
# An apostrophe is not a closing quote.
_MARKS = re.compile("[“”‘「」『』（）《》【】]|(?<![A-Za-z])’|’(?![A-Za-z])")
_SPEECH_GOES_ON = re.compile(r"(?<![说道问喊答])[。！？….!?]\s*$")
_LIST_OR_POSSESSIVE = re.compile(r"(?:^|[\s：；，。])[0-9a-z一二三四五六七八九十]{1,2}）$|[A-Za-z]’$")
_CONTEXT = 8


def unpaired(text: str) -> list[Finding]:
    """A pair may span paragraphs, as in a letter, and long speech may reopen at each paragraph."""
    found = []
    opened: dict[str, tuple[int, int, str]] = {}

    def unclosed(number: int, column: int, line: str) -> None:
        found.append(
            Mark("unclosed", column, line[column : column + _CONTEXT], severity="medium").finding(number)
        )

    for number, line in paragraphs(text):
        for match in _MARKS.finditer(line):
            if len(found) >= MOST_FINDINGS:
                return found
            mark, column = match[0], match.start()
            if mark not in _OPENER_OF:
                earlier = opened.get(mark)
                reopens = earlier and mark in "“「" and not line[:column].strip()
                if earlier and not (reopens and _SPEECH_GOES_ON.search(earlier[2])):
                    unclosed(*earlier)
                opened[mark] = (number, column, line)
            elif not opened.pop(_OPENER_OF[mark], None):
                start = max(0, column + 1 - _CONTEXT)
                quote = line[start : column + 1]
                if not _LIST_OR_POSSESSIVE.search(quote):
                    found.append(Mark("unopened", start, quote, severity="medium").finding(number))
    for earlier in opened.values():
        unclosed(*earlier)
    return found
