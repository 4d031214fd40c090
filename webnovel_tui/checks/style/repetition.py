"""Repeated phrases, within a chapter and from the chapters just before it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from webnovel_tui.checks.finding import Finding
from webnovel_tui.checks.style.marks import HAN, Mark
from webnovel_tui.text.prose import body

_WORD = r"(?<![A-Za-z0-9'’])[A-Za-z0-9][A-Za-z0-9'’]*+"
_UNIT = rf"(?:[{HAN}]|{_WORD})"
# An echo is ten characters or words, used twice. A tic is six within one clause, used three times.
_ECHO = re.compile(rf"(?=({_UNIT}(?:[^\w\n\0]{{0,4}}+{_UNIT}){{9}}))")
_TIC = re.compile(rf"(?=([{HAN}]{{6}}|{_WORD}(?: {_WORD}){{5}}))")
# Each pattern, with how many uses in this chapter, or how many recent chapters, make a finding.
_LIMITS = ((_ECHO, 2, 1), (_TIC, 3, 3))
# System panels and titles of works are meant to repeat.
_FIXED = re.compile("【[^【】\n]*】|《[^《》\n]*》")


class _Hit(NamedTuple):
    line: int
    start: int
    words: str
    times: int
    first_line: int = 0
    # The recent chapter that has the words too, or 0 for a repetition within this one.
    chapter: int = 0


def repetition(
    text: str, earlier: Mapping[int, str], names: Iterable[str], label: Callable[[int], str]
) -> list[Finding]:
    """`earlier` holds recent chapters by number. A run that is mostly `names` is no repetition."""
    prose = _prose(text)
    names = sorted((name for name in names if len(name) > 1 and name in text), key=len, reverse=True)
    named = re.compile("|".join(map(re.escape, names)) or "\0")
    hits = []
    for pattern, least_uses, least_chapters in _LIMITS:
        totals = Counter(pattern.findall(prose))
        chapters: dict[str, list[int]] = defaultdict(list)
        for number, chapter in earlier.items():
            for words in totals.keys() & _phrases(chapter, pattern):
                chapters[words].append(number)
        suspects = {words for words, times in totals.items() if times >= least_uses}
        suspects |= {words for words, numbers in chapters.items() if len(numbers) >= least_chapters}
        suspects = {words for words in suspects if _says_something(words, named)}
        for words, places in _places(prose, pattern, suspects).items():
            if len(places) >= least_uses:
                first_line = places[0][0]
                hits += [_Hit(line, start, words, len(places), first_line) for line, start in places[1:]]
            if len(chapters[words]) >= least_chapters:
                hits.append(_Hit(*places[0], words, times=1, chapter=max(chapters[words])))
    return list(_merged(sorted(hits), text.split("\n"), label))


def _prose(text: str) -> str:
    return _FIXED.sub(lambda match: "\0" * len(match[0]), body(text))


@lru_cache(12)
def _phrases(text: str, pattern: re.Pattern[str]) -> frozenset[str]:
    return frozenset(pattern.findall(_prose(text)))


def _says_something(words: str, named: re.Pattern[str]) -> bool:
    return len(named.sub("", words)) * 2 > len(words) and len(set(words)) > 3


def _places(prose: str, pattern: re.Pattern[str], wanted: set[str]) -> dict[str, list[tuple[int, int]]]:
    """The line and column of each use that does not overlap the last."""
    found: dict[str, list[tuple[int, int]]] = defaultdict(list)
    if not wanted:
        return found
    for number, line in enumerate(prose.split("\n"), 1):
        for match in pattern.finditer(line):
            if (words := match[1]) in wanted:
                places = found[words]
                if not places or places[-1] <= (number, match.start() - len(words)):
                    places.append((number, match.start()))
    return found


def _merged(hits: list[_Hit], lines: list[str], label: Callable[[int], str]) -> Iterator[Finding]:
    """Overlapping runs are one phrase."""
    at = 0
    while at < len(hits):
        hit = hits[at]
        end = hit.start + 1
        while at < len(hits) and hits[at].line == hit.line and hits[at].start < end:
            end = max(end, hits[at].start + len(hits[at].words))
            at += 1
        rule = "recent-phrase" if hit.chapter else "repeated-phrase"
        mark = Mark(rule, hit.start, lines[hit.line - 1][hit.start : end])
        found = mark.finding(hit.line, times=hit.times, first=hit.first_line, chapter=label(hit.chapter))
        yield replace(found, earlier_chapter=hit.chapter, earlier_quote=hit.words) if hit.chapter else found
