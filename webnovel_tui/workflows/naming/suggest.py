"""Names on demand, put together from the word tables in `words.toml`. No model is used."""

import random
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.workflows.naming.likeness import NamesInUse, own_pairs
from webnovel_tui.workflows.project import Project

PEOPLE = ("male", "female")
KINDS = ("person", *PEOPLE, "place", "faction", "skill")
STYLES = ("immortal", "martial", "dynastic", "period", "modern", "future", "western")
_DEFAULT_STYLE = "modern"
# The text of this many chapters is searched for names that were never entered.
_RECENT_CHAPTERS = 20


class _Candidate(NamedTuple):
    """A surname and a given name, or a stem and the word for its kind, such as 青梧 and 山."""

    first: str
    second: str
    is_person: bool

    @property
    def name(self) -> str:
        return self.first + self.second

    @property
    def ending(self) -> str:
        return "" if self.is_person else self.second


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


def style_of(book: Book) -> str:
    """The author's own word for the genre goes first, since 武侠 and 末世 have only a broader genre."""
    info = book.config.project
    for genre in (info.genre_label, info.genre):
        for style in STYLES:
            if any(word in genre for word in _tables()[style]["genres"].split()):
                return style
    return _DEFAULT_STYLE


@cache
def _candidates(style: str, kind: str) -> tuple[_Candidate, ...]:
    if kind == "person":
        return tuple(one for sex in PEOPLE for one in _candidates(style, sex))
    table = _tables()[style]
    if kind not in PEOPLE:
        stems, endings = table[f"{kind}_stems"].split(), table[f"{kind}_endings"].split()
        pairs = ((stem, ending) for stem in stems for ending in endings if set(stem).isdisjoint(ending))
        return tuple(_Candidate(stem, ending, is_person=False) for stem, ending in pairs)
    people = ((surname, given) for surname in table["surnames"].split() for given in table[kind].split())
    if style == "western":
        return tuple(_Candidate(given, f"·{surname}", is_person=True) for surname, given in people)
    return tuple(
        _Candidate(surname, given, is_person=True) for surname, given in people if surname not in given
    )


_indexed = lru_cache(1)(NamesInUse)


class Namer:
    """Suggests names unlike any that the book has entered, or that the text near `chapter` holds."""

    def __init__(self, project: Project, chapter: int, unsaved: str = "") -> None:
        book = project.book
        self._in_use = _indexed(project.ledger.roster.spellings() | {book.config.project.protagonist})
        self._text = "\n".join([unsaved, *_nearby_texts(book, chapter)])
        self._offered: set[str] = set()

    def suggest(self, kind: str, style: str, count: int, seed: int | None = None) -> list[str]:
        """Up to `count`, unlike each other too. None comes twice until all have been offered."""
        names = self._pick(_candidates(style, kind), count, random.Random(seed))
        if not names and self._offered:
            self._offered.clear()
            return self.suggest(kind, style, count, seed)
        self._offered.update(names)
        return names

    def _pick(self, candidates: Iterable[_Candidate], count: int, chance: random.Random) -> list[str]:
        shuffled = list(candidates)
        chance.shuffle(shuffled)
        # Readers tell names apart by their first character, so one that no name starts with goes first.
        shuffled.sort(key=lambda one: one.first[0] in self._in_use.initials)
        names: list[str] = []
        picked, parts = NamesInUse(), set[str]()
        for one in shuffled:
            if len(names) >= count:
                break
            repeats = one.first in parts or (one.is_person and one.second in parts)
            if repeats or one.name in self._offered or picked.resembles(one.name, one.ending):
                continue
            if not (self._in_use.resembles(one.name, one.ending) or self._is_in_text(one)):
                names.append(one.name)
                picked.add(one.name)
                parts |= {one.first, one.second}
        return names

    def _is_in_text(self, one: _Candidate) -> bool:
        """Whether the text has two adjacent characters of the name, or all of it but the second."""
        if any(first + second in self._text for first, second in own_pairs(one.name, one.ending)):
            return True
        return len(one.name) > 2 and bool(re.search(f"{one.name[0]}.{one.name[2:]}", self._text))


def _nearby_texts(book: Book, chapter: int) -> Iterator[str]:
    # A file that cannot be read is reported when it is opened.
    with suppress(UserError):
        yield from (entry.heading + "\n" + entry.text for entry in book.settings.entries())
    with suppress(UserError):
        yield book.volume_text(book.volume_of(chapter), "详细大纲")
    written = book.chapters()
    for number in sorted(written, key=lambda number: abs(number - chapter))[:_RECENT_CHAPTERS]:
        with suppress(UserError):
            yield book.text(number)
