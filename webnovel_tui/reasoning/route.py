"""From a genre as the author typed it to rows of the route and verdict tables."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.knowledge.library import OWN, Library
from webnovel_tui.knowledge.registry import ID, ROUTES, VERDICTS, Row, values

GENERAL = "通用"
LABEL = "题材/流派"
MAX_GENRE = 100
# A 流派, such as 系统流 or 穿越流, modifies another genre and has no setting of its own.
_OVERLAY = "流派"
_JOINS = re.compile(r"[+/、与,;|&\s]+")


@dataclass(frozen=True)
class GenreMatch:
    typed: str
    row: Row
    # `exact` for a label or alias; `inferred` for a broad genre guessed from part of the text.
    how: str


@dataclass(frozen=True)
class GenreRoute:
    typed: str
    matches: tuple[GenreMatch, ...]
    unknown: tuple[str, ...]
    general: Row

    @property
    def rows(self) -> list[Row]:
        return [match.row for match in self.matches] or [self.general]

    @property
    def primary(self) -> str:
        return self.rows[0][LABEL]

    @property
    def canonical(self) -> str:
        return canonical_of(self.rows[0])

    @property
    def settings(self) -> list[str]:
        """The canonical genres in which the story is set."""
        rows = [self.rows[0], *(row for row in self.rows if row["分类"] != _OVERLAY)]
        return list(dict.fromkeys(map(canonical_of, rows)))

    @property
    def genres(self) -> list[str]:
        """Every name under which a table row may apply: never a sub-genre that was not asked for."""
        names = [name for match in self.matches for name in (match.row[LABEL], match.typed)]
        return list(dict.fromkeys([*names, *self.settings, *self.unknown]))

    @property
    def source(self) -> str:
        if not self.matches:
            return "explicit_genre_fallback"
        return "keyword_or_alias_match" if self.matches[0].how == "exact" else "inferred_genre_fallback"

    def cell(self, column: str) -> str:
        """From the primary route, or from the general one where that is empty."""
        return self.rows[0][column] or self.general[column]

    def listed(self, column: str) -> list[str]:
        found = [value for row in self.rows for value in values(row[column] or self.general[column])]
        return list(dict.fromkeys(found))

    def notices(self) -> list[str]:
        """A message for the author about each part of the genre that was guessed or not recognised."""
        guessed = [(match.typed, match.row[LABEL]) for match in self.matches if match.how != "exact"]
        found = [t("knowledge.genre_inferred", typed=typed, genre=genre) for typed, genre in guessed]
        key = "knowledge.genre_ignored" if self.matches else "knowledge.genre_unknown"
        found += [t(key, typed=typed) for typed in self.unknown]
        return found if self.typed else [t("knowledge.genre_unset")]


def canonical_of(row: Row) -> str:
    return row["canonical_genre"] or row[LABEL]


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower()


def _rows_by_name(rows: list[Row]) -> dict[str, Row]:
    """A label beats an alias, and the book's row beats a shipped one."""
    aliases = {_fold(alias): row for row in rows for alias in values(row["题材别名"])}
    return aliases | {_fold(row[LABEL]): row for row in rows}


def _matches_in(part: str, names: Mapping[str, Row]) -> list[GenreMatch]:
    found = re.findall("|".join(map(re.escape, sorted(names, key=len, reverse=True))), part)
    if "".join(found) == part or "".join(found) == re.sub("(?:小说|题材|文|类|流|向)$", "", part):
        return [GenreMatch(name, names[name], "exact") for name in found]
    # 反系统 names 系统 without asking for it, so a partial match gives only the broad genre.
    broad = (names.get(_fold(canonical_of(names[n]))) for n in found if names[n]["分类"] != _OVERLAY)
    return [GenreMatch(part, row, "inferred") for row in broad if row][:1]


def route(library: Library, genre: str) -> GenreRoute:
    if len(genre) > MAX_GENRE:
        raise UserError("knowledge.genre_too_long", limit=MAX_GENRE)
    rows = library.rows(ROUTES)
    names = _rows_by_name(rows)
    general = names.get(GENERAL) or dict.fromkeys(ROUTES.columns, "") | {LABEL: GENERAL}
    whole = _fold(genre)
    matches: dict[str, GenreMatch] = {}
    unknown: list[str] = []
    for part in [whole] if whole in names else filter(None, _JOINS.split(whole)):
        if not (found := _matches_in(part, names)):
            unknown.append(part)
        for match in found:
            matches.setdefault(match.row[ID], match)
    # In 都市+高武, the broad genre is dropped, since the sub-genre implies it.
    narrowed = {
        canonical_of(m.row)
        for m in matches.values()
        if m.row[LABEL] != canonical_of(m.row) and m.row["分类"] != _OVERLAY
    }
    kept = [match for match in matches.values() if match.row[LABEL] not in narrowed]
    kept.sort(key=lambda match: match.row["分类"] == _OVERLAY)
    return GenreRoute(genre.strip(), tuple(kept), tuple(unknown), general)


def verdict(library: Library, found: GenreRoute) -> Row:
    """The narrowest verdict there is: for the sub-genre, its canonical genre, or the genre as typed."""
    rows = sorted(library.rows(VERDICTS), key=lambda row: OWN in row)
    named = {_fold(row["题材"]): row for row in rows}
    typed = [match.typed for match in found.matches[:1]]
    routed = [found.primary, found.canonical] if found.matches else []
    for name in map(_fold, (*typed, *routed, *found.unknown, GENERAL)):
        if name in named:
            return named[name]
    return dict.fromkeys(VERDICTS.columns, "")
