"""Choose rows of the craft tables for a book, a volume or a chapter."""

from collections.abc import Sequence
from dataclasses import dataclass

from webnovel_tui.knowledge.library import OWN, Library
from webnovel_tui.knowledge.registry import CRAFT, ID, SKILLS, TABLES, Row, Table, values
from webnovel_tui.knowledge.search import TableHit, TableQuery, applies, best_first, written_for
from webnovel_tui.reasoning.route import GenreRoute

# Score multipliers. The genre's default query words count for less than the author's words.
_GENRE_WORDS = 0.25
_FOR_GENRE = 1.3
_FOR_SUB_GENRE = 1.7
_OWN_ROW = 1.5
# Tables whose advice fits only a chapter with that situation, such as a duel.
_SITUATIONAL = ("场景写法", "桥段套路")


@dataclass(frozen=True)
class Pick:
    table: Table
    row: Row
    # How well the row matches the author's text, and by which words.
    score: float
    matched: tuple[str, ...]
    # The genre's stock words that it matches, and the book's genres that it was written for.
    genre_words: tuple[str, ...]
    written_for: tuple[str, ...]


def recommended(route: GenreRoute) -> dict[Table, int]:
    """The tables that the route names, each with the number of rows to take."""
    wanted = dict.fromkeys(route.listed("推荐基础检索表"), 1) | dict.fromkeys(
        route.listed("推荐动态检索表"), 2
    )
    return {TABLES[name]: limit for name, limit in wanted.items() if name in TABLES}


def collect(
    library: Library, route: GenreRoute, text: str, tables: dict[Table, int], skill: str = ""
) -> list[Pick]:
    query, stock = TableQuery(text), TableQuery(" ".join(route.listed("默认查询词")))
    picks = []
    for table, limit in tables.items():
        ranked = _rank(library, route, table, query, stock)
        usable = [p for p in ranked if not skill or not p.row[SKILLS] or skill in values(p.row[SKILLS])]
        chosen = [pick for pick in usable if _is_real_match(pick)][:limit]
        # Any other table also gives one row written for the genre, or failing that its best row.
        if table.name not in _SITUATIONAL and not any(pick.written_for for pick in chosen):
            native = [pick for pick in usable if pick.written_for]
            if native or not chosen:
                chosen += (native or usable)[:1]
        picks += chosen
    return picks


def _is_real_match(pick: Pick) -> bool:
    """One short word in common is chance, unless the row is about that word."""
    keywords = values(pick.row["关键词"].lower())
    about = [pick.table.title(pick.row), *(keywords[:2] if pick.table.name in _SITUATIONAL else keywords)]
    return len(pick.matched) > 1 or any(len(word) > 2 or word in about for word in pick.matched)


def suggestions(library: Library, route: GenreRoute, table: Table, category: str, text: str) -> list[Row]:
    """Every row of one 分类 that suits the genre: its own rows first, then by how well they match."""
    stock = TableQuery(" ".join(route.listed("默认查询词")))
    matched = [pick.row for pick in _rank(library, route, table, TableQuery(text), stock)]
    rest = [row for row in library.rows(table) if row not in matched and applies(row, route.genres)]
    rows = [row for row in (*matched, *rest) if row["分类"] == category]
    return sorted(rows, key=lambda row: not written_for(row, route.genres))


def _rank(
    library: Library, route: GenreRoute, table: Table, query: TableQuery, stock: TableQuery
) -> list[Pick]:
    index, genres = library.index(table), route.genres
    asked, usual = ({hit.row[ID]: hit for hit in index.search(q)} for q in (query, stock))
    weighed: list[tuple[float, Pick]] = []
    for row in library.rows(table):
        own, common = (hits.get(row[ID], TableHit(table, row, 0)) for hits in (asked, usual))
        native = written_for(row, genres)
        weight = own.score + _GENRE_WORDS * common.score
        if (weight or native) and applies(row, genres):
            if set(native) - set(route.settings):
                weight *= _FOR_SUB_GENRE
            elif native:
                weight *= _FOR_GENRE
            if OWN in row:
                weight *= _OWN_ROW
            pick = Pick(
                table, row, own.score, own.matched, genre_words=common.matched, written_for=tuple(native)
            )
            weighed.append((weight, pick))
    return [pick for _, pick in sorted(weighed, key=lambda pair: -pair[0])]


def look_up(
    library: Library, text: str, tables: Sequence[Table], route: GenreRoute | None = None
) -> list[TableHit]:
    """The author's own search. With no text, every row in table order."""
    if text.strip():
        query = TableQuery(text)
        hits = best_first(hit for table in tables for hit in library.index(table).search(query))
        # An id, or words that only an example holds, are found as plain text.
        seen, needle = {id(hit.row) for hit in hits}, text.strip().lower()
        hits += [
            TableHit(table, row, 0, (text.strip(),))
            for table in tables
            for row in library.rows(table)
            if id(row) not in seen and any(needle in cell.lower() for cell in row.values())
        ]
        # An exact id or title comes first. Routes and verdicts only list keywords, so they come last.
        hits.sort(
            key=lambda hit: (
                needle not in (hit.row[ID].lower(), hit.table.title(hit.row)),
                hit.table not in CRAFT,
            )
        )
    else:
        hits = [TableHit(table, row, 0) for table in tables for row in library.rows(table)]
    genres = route.genres if route else None
    return [hit for hit in hits if genres is None or applies(hit.row, genres)]
