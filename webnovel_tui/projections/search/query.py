"""Parsing a search query, tokenising text for the index, and finding the spans to highlight.

Chinese has no spaces, and a segmenter cuts invented names wrongly. So the unit is the pair of
neighbouring characters, which finds any name and never needs reindexing when the cast grows.
"""

import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import add

from webnovel_tui.text.prose import INVISIBLE

Aliases = Mapping[str, Sequence[str]]
Span = tuple[int, int]

MAX_QUERY = 2000
WHOLE_WORD = 3  # Up to this length a word is probably a name, and half of it is no match.

_MAX_PAIRS = 32  # Of one spelling, in an FTS5 expression.
_UTF32 = "utf-32-le"
_WIDE = re.compile("[０-９Ａ-Ｚａ-ｚ]+")
_GAP = re.compile(r"[\W_]+")
_QUOTED = re.compile(r'["“”＂「『]([^"“”＂「」『』]+)["“”＂」』]')
_LATIN = re.compile("([a-z0-9]+)")


def fold(text: str) -> str:
    """Without case or width, and of the same length, so that offsets hold."""
    narrow = _WIDE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return narrow.replace("İ", "i").lower()


def letters(text: str) -> str:
    """RecordedChapter, with one space for each run of punctuation."""
    return _GAP.sub(" ", INVISIBLE.sub("", fold(text))).strip()


def tokens(text: str) -> str:
    """What the index holds. The last character of a run stands alone, so each begins some token."""
    # Interleaved as code points: making a string for each pair would take a fifth of a replay.
    points = array("I", (letters(text) + " ").encode(_UTF32))
    spaced = points[-1:] * (3 * (len(points) - 1))
    spaced[0::3], spaced[1::3] = points[:-1], points[1:]
    return spaced.tobytes().decode(_UTF32)


def pairs(word: str) -> list[str]:
    return list(map(add, word, word[1:]))


@dataclass(frozen=True)
class Term:
    """One thing to look for, under any of its spellings."""

    spellings: tuple[str, ...]

    def expression(self) -> str:
        """For FTS5. It may match too much, since the index keeps no positions."""
        return " OR ".join(f"({_all_pairs(spelling)})" for spelling in self.spellings)

    def count(self, plain: str) -> int:
        return sum(map(plain.count, self.spellings))


def _all_pairs(spelling: str) -> str:
    parts = [part for word in spelling.split() for part in pairs(word) or [word]]
    unique = list(dict.fromkeys(parts))[:_MAX_PAIRS]
    return " AND ".join(f'"{part}"*' if len(part) == 1 else f'"{part}"' for part in unique)


@dataclass(frozen=True)
class Query:
    phrases: tuple[Term, ...]  # Quoted: every one must be there.
    words: tuple[Term, ...]  # As typed, or with an alias put in. A passage with them all is an exact hit.
    terms: tuple[Term, ...]  # The pieces that rank a passage.
    marks: str = ""  # A query with no letters at all, such as "——".

    def allows(self, plain: str) -> bool:
        return all(phrase.count(plain) for phrase in self.phrases)

    def is_exact(self, plain: str) -> bool:
        return all(word.count(plain) for word in self.words)

    def spans(self, text: str) -> tuple[Span, ...]:
        """What to highlight: whole words where there are any, else their pieces."""
        if self.marks:
            return _merged(match.span() for match in re.finditer(re.escape(self.marks), text))
        plain = letters(text)
        wanted = (*self.phrases, *(self.words if self.is_exact(plain) else self.terms))
        found = [spelling for term in wanted for spelling in term.spellings if spelling in plain]
        folded = fold(text)
        return _merged(span for spelling in found for span in _occurrences(spelling, folded))


def _occurrences(spelling: str, text: str) -> Iterator[Span]:
    if " " in spelling:
        yield from (match.span() for match in re.finditer(spelling.replace(" ", _GAP.pattern), text))
        return
    at = -1
    while (at := text.find(spelling, at + 1)) >= 0:
        yield at, at + len(spelling)


def _merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return tuple(merged)


def parse(text: str, aliases: Aliases | None = None) -> Query:
    text = text[:MAX_QUERY].encode(errors="ignore").decode()
    if not letters(text):
        return Query((), (), (), marks=_QUOTED.sub(r"\1", text).strip())
    phrases = [Term((plain,)) for quoted in _QUOTED.findall(text) if (plain := letters(quoted))]
    loose = letters(_QUOTED.sub(" ", text))
    names = _names_in(loose, aliases or {})
    finder = re.compile("(" + ("|".join(sorted(names, key=len, reverse=True)) or "(?!)") + ")")
    words: list[Term] = []
    terms = list(phrases)
    for word in loose.split():
        parts = finder.split(word)
        respelt = [word.replace(name, other) for name in parts[1::2] for other in names[name]]
        words.append(Term(tuple(dict.fromkeys([word, *respelt]))))
        if len(word) <= WHOLE_WORD and len(parts) == 1:
            terms.append(words[-1])
            continue
        terms += [Term(names[name]) for name in parts[1::2]]
        terms += [Term((piece,)) for rest in parts[::2] for piece in _pieces(rest)]
    return Query(tuple(phrases), tuple(dict.fromkeys(words)), tuple(dict.fromkeys(terms or words)))


def _pieces(text: str) -> list[str]:
    parts = _LATIN.split(text)
    return [*parts[1::2], *(pair for run in parts[::2] for pair in pairs(run))]


def _names_in(plain: str, aliases: Aliases) -> dict[str, tuple[str, ...]]:
    """Each name that the query mentions, with every other name of whoever bears it."""
    found: dict[str, set[str]] = {}
    for name, others in aliases.items():
        group = (name, *others)
        for mention in group:
            # One character is a name only when it is the whole query.
            if mention.lower() in plain and (len(mention) > 1 or mention == plain) and letters(mention):
                known = found.setdefault(letters(mention), {letters(mention)})
                known.update(other for other in map(letters, group) if len(other) > 1)
    return {name: tuple(sorted(group)) for name, group in found.items()}
