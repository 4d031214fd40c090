"""Prose that has broken down, as when a model loops. An unattended run must not commit it."""

import re
from collections import Counter
from collections.abc import Iterator

from webnovel_tui.checks.finding import Finding, FindingSpans
from webnovel_tui.checks.style.marks import Mark, paragraphs
from webnovel_tui.checks.style.recitation import is_recited
from webnovel_tui.text.prose import count

# A mark floods a chapter when it comes this often, and at least once in so many characters.
_FLOODS = {"——": (30, 150), "……": (60, 40)}
_LOOP = re.compile(r"(.{1,60}?)\1{4,}")
_LOOP_LENGTH = 40
_QUOTE_LENGTH = 24
_MOST_RECITALS = 3


def degenerate(text: str) -> list[Finding]:
    lines = list(paragraphs(text))
    return [*_floods(lines, count(text)), *_copies(text, lines), *_loops(lines), *_garbled(lines)]


def _at_first_use(lines: list[tuple[int, str]], rule: str, quote: str, times: int) -> Finding:
    number, line = next(each for each in lines if quote in each[1])
    return Mark(rule, line.index(quote), quote, severity="critical").finding(number, times=times)


def _floods(lines: list[tuple[int, str]], length: int) -> Iterator[Finding]:
    for mark, (least, spacing) in _FLOODS.items():
        times = sum(line.count(mark) for _, line in lines)
        if times >= least and times * spacing >= length:
            yield _at_first_use(lines, "flood", mark, times)


def _copies(text: str, lines: list[tuple[int, str]]) -> Iterator[Finding]:
    """Repeated paragraphs. A longer one needs fewer copies: “嗯。” may come often, and a refrain twice."""
    totals = Counter(line.strip() for _, line in lines)
    seen: Counter[str] = Counter()
    previous, recited = "", False
    starts = FindingSpans(text).starts
    first_use: dict[str, int] = {}
    for number, line in lines:
        words = line.strip()
        seen[words] += 1
        at = starts[number - 1] + line.index(words)
        first_use.setdefault(words, at)
        # A letter, poem or oath may be given again. Only its first paragraph is announced.
        recited = (
            seen[words] > 1
            and words != previous
            and totals[words] <= _MOST_RECITALS
            and (recited or any(is_recited(text, use) for use in (at, first_use[words])))
        )
        if seen[words] == 2 and not recited and not words.startswith("【"):
            length, times = sum(map(str.isalnum, words)), totals[words]
            if (
                length >= 30
                or (length >= 12 and (times >= 3 or words == previous))
                or (length >= 4 and times >= 10)
            ):
                mark = Mark("copied-paragraph", line.index(words), words[:_QUOTE_LENGTH], severity="critical")
                yield mark.finding(number, times=times)
        previous = words


def _loops(lines: list[tuple[int, str]]) -> Iterator[Finding]:
    for number, line in lines:
        if len(line) < _LOOP_LENGTH:
            continue
        for match in _LOOP.finditer(line):
            if len(match[0]) >= _LOOP_LENGTH and any(map(str.isalnum, match[1])):
                mark = Mark("loop", match.start(), match[0][:_QUOTE_LENGTH], severity="critical")
                yield mark.finding(number, times=len(match[0]) // len(match[1]))


def _garbled(lines: list[tuple[int, str]]) -> Iterator[Finding]:
    if times := sum(line.count("\ufffd") for _, line in lines):
        yield _at_first_use(lines, "garbled", "\ufffd", times)
