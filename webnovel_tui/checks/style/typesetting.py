"""Punctuation that a Chinese typesetter would change."""

import re
from collections.abc import Callable, Iterator

from webnovel_tui.checks.finding import Finding, FindingSpans
from webnovel_tui.checks.style.marks import HAN, Mark, by_paragraph, cached, is_chinese, paragraphs
from webnovel_tui.text import diff
from webnovel_tui.text.prose import INDENT

_WIDE = str.maketrans(",;:?!.()", "，；：？！。（）")
_CLOSER = "”’」』）》】…"
# Addresses, links, code and emoticons keep their own punctuation.
_VERBATIM = re.compile(
    r"(?:https?://|www\.)[!#-+\--~]*[\w/]|`[^`]*`|!?\[[^\[\]]{0,80}\]\([^()]*\)|<!--.{0,200}?-->|[:;]-?[()DP](?![\w])",
    re.ASCII,
)
_PAUSE = re.compile(
    rf"(?:(?<=[{HAN}{_CLOSER}])|(?<=[{HAN}！？。!?.][\"')]))[,;:?!]+ *"
    rf"|(?<=[A-Za-z0-9%])[,;:?!]+ *(?=[{HAN}“])"
)
_STOP = re.compile(rf"(?:(?<=[{HAN}{_CLOSER}])|(?<=[{HAN}][\"')]))\.(?![.A-Za-z0-9]) *")
# 约翰.史密斯 wants a middle dot and 一.开端 a 顿号, so a dot between two characters is only pointed out,
# unless it follows a character that ends sentences and never a name.
_INNER_DOT = re.compile(rf"(?![了的着过说问呢吧吗啊呀嘛啦去来])[{HAN}]\.[{HAN}]")
_BRACKETS = re.compile(rf"\((?=[^()（）]*[{HAN}])[^()（）]*[)）]|（[^()（）]*\)")
_STRAIGHT = re.compile(r'"[^"]*"')
_DOUBLE = re.compile('["“”]')
_SINGLE = re.compile(rf"(?<![A-Za-z0-9'])'(?=[^']{{0,60}}[{HAN}])[^']{{1,60}}'(?![A-Za-z'])")
_ELLIPSIS = re.compile(r"\.{3,}|。{3,}|[·・•]{3,}|、{3,}|⋯+|(?<!…)…(?:……)*(?!…)")
_DASH = re.compile(rf"(?<!-)-{{2,}}+(?![>A-Za-z])|－{{2,}}|[─―]{{2}}|(?<=[{HAN}])—(?=[”’」』！？]|$)")
_DOUBLED = re.compile(r"([，、；：])\1+|[，。][，。]+")
# Text once read in the wrong encoding has many ?, and Greek, Cyrillic, kana or box lines amid Chinese.
_MISDECODED_MARKS = 5
_STRAY_LETTER = re.compile(rf"[{HAN}?][\u0391-\u0451\u2474-\u254b\u3041-\u3129][{HAN}?]")


def typesetting(text: str) -> list[Finding]:
    return by_paragraph(text, _marks)


def fix_all(text: str, find: Callable[[str], list[Finding]] = typesetting) -> str:
    """Make every certain fix that `find` reports. No word changes."""
    # One fix can enclose or uncover another, so go on until none is left.
    while fixes := FindingSpans(text).fixes(find(text)):
        text = diff.replace(text, fixes)
    return text


def indent_all(text: str) -> str:
    """Two full-width spaces before each paragraph of prose, in place of whatever was there."""
    lines = text.split("\n")
    for number, _ in paragraphs(text):
        lines[number - 1] = INDENT + lines[number - 1].lstrip()
    return "\n".join(lines)


@cached
def _marks(line: str) -> tuple[Mark, ...]:
    masked = _VERBATIM.sub(lambda match: "\0" * len(match[0]), line)
    if not is_chinese(masked):
        return ()
    if masked.count("?") >= _MISDECODED_MARKS and _STRAY_LETTER.search(masked):
        # The question marks stand for lost bytes, so making them full-width would be no fix.
        start = masked.index("?")
        return (Mark("misdecoded", start, line[start : start + 8], severity="high"),)
    return (*_ascii(line, masked), *_quotes(line, masked), *_single_quotes(line, masked), *_repeats(masked))


def _ascii(line: str, masked: str) -> Iterator[Mark]:
    for match in (*_PAUSE.finditer(masked), *_STOP.finditer(masked)):
        unsure = _INNER_DOT.match(masked, match.start() - 1)
        fix = None if unsure else match[0].rstrip().translate(_WIDE)
        yield Mark("ascii-punctuation", match.start(), match[0], fix)
    for match in _BRACKETS.finditer(masked):
        quote = line[match.start() : match.end()]
        yield Mark("ascii-punctuation", match.start(), quote, f"（{quote[1:-1]}）")


def _quotes(line: str, masked: str) -> Iterator[Mark]:
    pairs = list(_STRAIGHT.finditer(masked))
    # An odd one out, an inch mark or a curly quote nearby leaves it open which way each one faces.
    inches = any(masked[pair.start() - 1 : pair.start()].isdigit() for pair in pairs)
    if masked.count('"') % 2 or inches or any(_among_curly(masked, pair) for pair in pairs):
        yield from _lone_quotes(masked)
        return
    for pair in pairs:
        quote = line[pair.start() : pair.end()]
        yield Mark("straight-quote", pair.start(), quote, f"“{quote[1:-1]}”")


def _lone_quotes(line: str) -> Iterator[Mark]:
    """Unpaired straight quotes. The fix is certain only if the paragraph's quotes then alternate."""
    found = list(_DOUBLE.finditer(line))
    marks = "".join(match[0] for match in found)
    in_turn = len(marks) % 2 == 0 and "”" not in marks[::2] and "“" not in marks[1::2]
    sure = in_turn and '""' not in marks
    for index, match in enumerate(found):
        if match[0] == '"':
            curly = "”" if index % 2 else "“"
            yield Mark("straight-quote", match.start(), '"', curly if sure else None)


def _single_quotes(line: str, masked: str) -> Iterator[Mark]:
    if masked.count("'") % 2:
        return
    for match in _SINGLE.finditer(masked):
        quote = line[match.start() : match.end()]
        yield Mark("straight-quote", match.start(), quote, f"‘{quote[1:-1]}’")


def _among_curly(line: str, pair: re.Match[str]) -> bool:
    return line.rfind("“", 0, pair.end()) > line.rfind("”", 0, pair.start()) or "”" in pair[0]


def _repeats(line: str) -> Iterator[Mark]:
    for match in _ELLIPSIS.finditer(line):
        yield Mark("ellipsis", match.start(), match[0], "……")
    for match in _DASH.finditer(line):
        # A long row of hyphens is a divider.
        if len(match[0]) <= 4:
            yield Mark("dash", match.start(), match[0], "——")
    for match in _DOUBLED.finditer(line):
        if not _ELLIPSIS.fullmatch(match[0]):
            yield Mark(
                "doubled-punctuation", match.start(), match[0], match[1] if len(match[0]) == 2 else None
            )
