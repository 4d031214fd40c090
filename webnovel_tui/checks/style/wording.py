"""Words that should not reach a reader: placeholders, stock phrases, and those on the author's own list."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path

from webnovel_tui.checks.finding import Finding
from webnovel_tui.checks.style.marks import Mark, by_paragraph, cached, is_chinese, paragraphs
from webnovel_tui.text.prose import count

_PLACEHOLDER = re.compile(
    r"(?<![A-Za-z])(?:TODO|TBD|FIXME|TK|[XxＸ]{3,}|XX|[Ll]orem ipsum)(?![A-Za-z])|×{2,}|□{2,}"
    r"|\{\{[^{}]{1,30}\}\}|\{[\w ]{1,20}\}"
    r"|[\[【（(](?:待[补定写填改查]|此处|这里[补写插加]|占位|暂[名定缺]|略(?=[\]】）)])|(?:主角|人|地)名(?=[\]】）)]))"
    r"[^\[\]【】（）()]{0,30}[\]】）)]|待补充"
)
_LEFTOVER = re.compile(
    r"</?think>|```|\*\*[^*]{1,40}\*\*|^\s*作为一个?(?:AI|人工智能|大?语言模型)|^\s*As an AI\b"
    r"|^\s*(?:好的[，,！]\s*)?(?:以下|下面)是.{0,24}(?:正文|章节|第.{1,6}章|续写|版本).{0,8}[：:]"
    r"|[（(](?:本章)?(?:字数|全文)[：:约共]*\s*\d+\s*字?[）)]"
)
_LATIN_FACTOR = 3  # English takes about three letters to say what one character does.
_HABIT_TIMES = 3
_HABIT_SPACING = 1000


def placeholders(text: str) -> list[Finding]:
    return by_paragraph(text, _placeholders)


@cached
def _placeholders(line: str) -> tuple[Mark, ...]:
    return tuple(
        Mark(rule, match.start(), match[0], severity="high")
        for rule, pattern in (("placeholder", _PLACEHOLDER), ("leftover", _LEFTOVER))
        for match in pattern.finditer(line)
    )


def usual_paragraph_limit(earlier: Iterable[str], limit: int) -> int:
    """`limit`, or more if long paragraphs are this author's way, going by the `earlier` chapters."""
    chapters = [_paragraph_lengths(text) for text in earlier]
    habitual = [lengths for lengths in chapters if sum(each > limit for each in lengths) > 1]
    if len(habitual) < _HABIT_TIMES:
        return limit
    return 2 * max(map(max, habitual))


@lru_cache(12)
def _paragraph_lengths(text: str) -> list[int]:
    lines = [line.strip() for _, line in paragraphs(text)]
    return [len(line) // _LATIN_FACTOR if line.isascii() else len(line) for line in lines]


def long_paragraphs(text: str, limit: int) -> Iterator[Finding]:
    for number, line in paragraphs(text):
        if len(line) <= limit:
            continue
        length = count(line)
        allowed = limit if is_chinese(line) else limit * _LATIN_FACTOR
        if length > allowed:
            words = line.lstrip()
            yield Mark("long-paragraph", len(line) - len(words), words[:8]).finding(number, length=length)


def stock_phrases(text: str) -> Iterator[Finding]:
    """A cliché is reported every time. An ordinary word is reported once, where it becomes overused."""
    marks = [(number, mark) for number, line in paragraphs(text) for mark in _stock(line)]
    totals = Counter(mark.quote for _, mark in marks)
    habit = max(_HABIT_TIMES, len(text) // _HABIT_SPACING)
    seen: Counter[str] = Counter()
    for number, mark in marks:
        seen[mark.quote] += 1
        if mark.rule == "stock-phrase" or seen[mark.quote] == habit + 1:
            yield mark.finding(number, times=totals[mark.quote])


@cache
def _stock_patterns() -> dict[str, re.Pattern[str]]:
    lists = tomllib.loads(Path(__file__).with_name("stock.toml").read_text(encoding="utf-8"))
    return {rule: re.compile("|".join(patterns)) for rule, patterns in lists.items()}


@cached
def _stock(line: str) -> tuple[Mark, ...]:
    return tuple(
        Mark(rule, match.start(), match[0])
        for rule, pattern in _stock_patterns().items()
        for match in pattern.finditer(line)
    )


def listed_words(text: str, words: Mapping[str, str | None]) -> Iterator[Finding]:
    """The author's sensitive words, in headings too. `words` maps each to its replacement, if any."""
    # A list may run to many thousands; few of them are in any one chapter.
    lowered = text.lower()
    letters = set(lowered)
    present = [word for word in words if word[0] in letters and word in lowered]
    if not present:
        return
    # A replacement may hold the word that it replaces, and is not to be found again.
    fixes = (words[word] for word in present)
    allowed = [fix for fix in fixes if fix and fix.lower() not in words]
    choices = map(_whole_word, sorted([*present, *allowed], key=len, reverse=True))
    pattern = re.compile("|".join(choices), re.IGNORECASE)
    for number, line in enumerate(text.split("\n"), 1):
        for match in pattern.finditer(line):
            if (word := match[0].lower()) in words:
                yield Mark("sensitive-word", match.start(), match[0], words[word], "medium").finding(number)


def _whole_word(word: str) -> str:
    return rf"(?<![A-Za-z]){re.escape(word)}(?![A-Za-z])" if word.isascii() else re.escape(word)
