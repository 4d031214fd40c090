"""Apply a genre's row of the verdict table: rank the chosen craft rows, and weigh their pitfalls."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from webnovel_tui.knowledge.registry import ID, ROUTES, VERDICTS, Row, values
from webnovel_tui.reasoning.collect import Pick
from webnovel_tui.reasoning.route import GenreRoute

# The share of a row's rank that comes from the verdict's order of tables. The rest is its match.
_VERDICT_SHARE = 0.4
_GENRE_PITFALL = 2.0
_ROW_PITFALL = 1.0


class RankedPick(NamedTuple):
    pick: Pick
    verdict_genre: str
    # The position of its table in the verdict's order, from 1.
    table_rank: int
    # Its search score, as a share of the best pick's.
    keyword_score: float
    combined_score: float


class Pitfall(NamedTuple):
    text: str
    source_table: str
    source_id: str
    weight: float


def tiers(cell: str) -> list[str]:
    return [tier for piece in re.split("[>＞]", cell) if (tier := piece.strip())]


def rank(picks: Sequence[Pick], verdict: Row) -> list[RankedPick]:
    """The pick that wins a conflict comes first."""
    order = tiers(verdict["冲突裁决"])
    best = max((pick.score for pick in picks), default=0) or 1
    ranked = []
    for pick in picks:
        place = order.index(pick.table.name) if pick.table.name in order else len(order)
        match = pick.score / best
        combined = _VERDICT_SHARE * (1 - place / (len(order) + 1)) + (1 - _VERDICT_SHARE) * match
        ranked.append(
            RankedPick(
                pick,
                verdict_genre=verdict["题材"],
                table_rank=place + 1,
                keyword_score=round(match, 4),
                combined_score=round(combined, 4),
            )
        )
    return sorted(ranked, key=lambda one: -one.combined_score)


def pitfalls(route: GenreRoute, verdict: Row, rows: Iterable[tuple[str, Mapping[str, str]]]) -> list[Pitfall]:
    """The 毒点 of the routes and of `rows` (table name, cells), and the verdict's 反模式, gravest first."""
    sources: list[tuple[str, Mapping[str, str], str, float]] = [
        *((ROUTES.name, row, ROUTES.poison_col, _GENRE_PITFALL) for row in route.rows),
        (VERDICTS.name, verdict, "反模式", _GENRE_PITFALL),
        *((table, row, "毒点", _ROW_PITFALL) for table, row in rows),
    ]
    concerns = [re.split(r"[\s|、，,]+", tier) for tier in tiers(verdict["毒点权重"])]
    found: dict[str, Pitfall] = {}
    for table, row, column, weight in sources:
        for text in values(row.get(column, "")):
            total = round(weight + _concern_weight(text, concerns), 2)
            found.setdefault(text, Pitfall(text, table, row[ID], total))
    return sorted(found.values(), key=lambda pitfall: -pitfall.weight)


def _concern_weight(text: str, concerns: list[list[str]]) -> float:
    """From 1 if the text has a word of the verdict's first tier of concerns, down to 0 if it has none."""
    for place, words in enumerate(concerns):
        if any(word in text for word in words if word):
            return 1 - place / len(concerns)
    return 0
