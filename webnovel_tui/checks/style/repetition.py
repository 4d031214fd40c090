"""Repeated phrases, within a chapter and from the chapters just before it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from webnovel_tui.checks.finding import Finding, FindingSpans
from webnovel_tui.checks.style import recitation, terms
from webnovel_tui.checks.style.marks import HAN, MOST_FINDINGS, Mark
from webnovel_tui.text.prose import body

_WORD = r"(?<![A-Za-z0-9'’])[A-Za-z0-9][A-Za-z0-9'’]*+"
_UNIT = rf"(?:[{HAN}]|{_WORD})"
# An echo is ten characters or words, used twice. A tic is six within one clause, used three times.
_ECHO = re.compile(rf"(?=({_UNIT}(?:[^\w\n\0]{{0,4}}+{_UNIT}){{9}}))")
_TIC = re.compile(rf"(?=([{HAN}]{{6}}|{_WORD}(?: {_WORD}){{5}}))")
# Each pattern, with how many uses in this chapter, or how many recent chapters, make a finding.
_LIMITS = ((_ECHO, 2, 1), (_TIC, 3, 3))
# System panels, titles of works and a storyteller's formulas are meant to repeat.
_FIXED = re.compile(
    "【[^【】\n]*】|《[^《》\n]*》|[且请][听看]下[回文章]分解|[欲要未不]知后事如何|有[诗词]为证|后人有诗.{0,4}曰"
)
# People repeat and retell each other's words, so speech counts only from this many characters.
_LONG_SPEECH = 30
# Parallel sentences start within this many characters of each other.
_PARALLEL_REACH = 40
# Words that end this many recent chapters, within their last characters, are the author's sign-off.
_SIGN_OFF_CHAPTERS, _ENDING = 3, 80
# No term is longer than this.
_LONGEST_TERM = 40


class _Hit(NamedTuple):
    line: int
    start: int
    words: str
    times: int
    # The line and column of the first use in this chapter.
    first: tuple[int, int] = (0, 0)
    # The recent chapter that has the words too, or 0 for a repetition within this one.
    chapter: int = 0


def repetition(
    text: str, earlier: Mapping[int, str], names: Iterable[str], label: Callable[[int], str]
) -> Iterator[Finding]:
    """`earlier` holds recent chapters by number. Each phrase is reported once."""
    names = sorted((name for name in names if len(name) > 1 and name in text), key=len, reverse=True)
    named = re.compile("|".join(map(re.escape, names)) or "\0")
    hits = sorted(_hits(_prose(text), earlier, named))
    starts = FindingSpans(text).starts
    recited_until = -1
    for hit, size in islice(_merged(hits), MOST_FINDINGS):
        at = starts[hit.line - 1] + hit.start
        phrase = text[at : at + size]
        source = earlier[hit.chapter] if hit.chapter else text
        source_at = source.find(hit.words) if hit.chapter else starts[hit.first[0] - 1] + hit.first[1]
        uses = ((text, at), (source, max(0, source_at)))
        # Only the first line of a letter or poem is announced. The others follow straight on.
        goes_on = 0 <= recited_until <= at and not any(map(str.isalnum, text[recited_until:at]))
        if goes_on or any(recitation.is_recited(*use) for use in uses):
            recited_until = at + size
            continue
        if size < _LONG_SPEECH and any(recitation.is_speech(*use) for use in (*uses, (text, at + size - 1))):
            continue
        if size <= _LONGEST_TERM and terms.is_mostly_terms(named.sub(lambda n: "\0" * len(n[0]), phrase)):
            continue
        if hit.chapter and _is_sign_off(hit.words, text, earlier):
            continue
        if not hit.chapter and _is_parallel(text, source_at, at, size, hit.times):
            continue
        mark = Mark("recent-phrase" if hit.chapter else "repeated-phrase", hit.start, phrase)
        found = mark.finding(hit.line, times=hit.times, first=hit.first[0], chapter=label(hit.chapter))
        yield replace(found, earlier_chapter=hit.chapter, earlier_quote=hit.words) if hit.chapter else found


def _hits(prose: str, earlier: Mapping[int, str], named: re.Pattern[str]) -> Iterator[_Hit]:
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
                yield _Hit(*places[-1], words, times=len(places), first=places[0])
            elif len(chapters[words]) >= least_chapters:
                yield _Hit(*places[0], words, times=1, chapter=max(chapters[words]))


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


def _merged(hits: list[_Hit]) -> Iterator[tuple[_Hit, int]]:
    """Overlapping hits are one phrase. Yields the first of them, and the phrase's length."""
    at = 0
    while at < len(hits):
        hit = hits[at]
        end = hit.start + 1
        while at < len(hits) and hits[at].line == hit.line and hits[at].start < end:
            end = max(end, hits[at].start + len(hits[at].words))
            at += 1
        yield hit, end - hit.start


def _is_sign_off(words: str, text: str, earlier: Mapping[int, str]) -> bool:
    endings = sum(words in chapter.rstrip()[-_ENDING:] for chapter in earlier.values())
    return endings >= _SIGN_OFF_CHAPTERS and words in text.rstrip()[-_ENDING:]


def _is_parallel(text: str, first: int, last: int, size: int, times: int) -> bool:
    """Whether neighbouring sentences start alike and end differently, as in 排比."""
    goes_on = all(text[at + size : at + size + 1].isalnum() for at in (first, last))
    return goes_on and last - first <= _PARALLEL_REACH * (times - 1)
