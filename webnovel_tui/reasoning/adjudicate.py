"""Apply a genre's verdict: rank the rows that compete, and weigh their pitfalls."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from webnovel_tui.knowledge.library import OWN
from webnovel_tui.knowledge.registry import ID, ROUTES, SUMMARY, TABLES, VERDICTS, Row, values
from webnovel_tui.reasoning.collect import Pick
from webnovel_tui.reasoning.route import GenreRoute

# The share of a row's rank that comes from the verdict's order of tables. The rest is its match.
_VERDICT_SHARE = 0.4
_GENRE_PITFALL = 2.0
_ROW_PITFALL = 1.0
# What `rank` adds to a row, each after an underscore.
_REASONS = (
    "reasoning_rule",
    "priority_rank",
    "chapter_keyword_score",
    "combined_rank_score",
    "matched",
    "genre_words",
    "written_for",
)


def tiers(cell: str) -> list[str]:
    return [tier for piece in re.split("[>＞]", cell) if (tier := piece.strip())]


def rank(picks: Sequence[Pick], verdict: Row) -> list[dict[str, Any]]:
    """Whole rows, the one that wins a conflict first, each with the reasons for its place."""
    order = tiers(verdict["冲突裁决"])
    best = max((pick.score for pick in picks), default=0) or 1
    rows: list[dict[str, Any]] = []
    for pick in picks:
        place = order.index(pick.table.name) if pick.table.name in order else len(order)
        match = pick.score / best
        combined = _VERDICT_SHARE * (1 - place / (len(order) + 1)) + (1 - _VERDICT_SHARE) * match
        rows.append(
            pick.row
            | {
                "_table": pick.table.name,
                "_priority_rank": place + 1,
                "_reasoning_rule": verdict["题材"],
                "_chapter_keyword_score": round(match, 4),
                "_combined_rank_score": round(combined, 4),
                "_matched": list(pick.matched[:6]),
                "_genre_words": list(pick.genre_words[:4]),
                "_written_for": list(pick.written_for),
            }
        )
    return sorted(rows, key=lambda row: -row["_combined_rank_score"])


def trace(row: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "table": row["_table"],
        "id": row[ID],
        "summary": row[SUMMARY],
        **{name: row[f"_{name}"] for name in _REASONS},
        "own": OWN in row,
        "inject_target": TABLES[row["_table"]].contract_inject,
    }


def pitfalls(route: GenreRoute, verdict: Row, rows: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The 毒点 of the routes and of `rows`, and the verdict's anti-patterns, gravest first."""
    sources: list[tuple[str, Mapping[str, Any], str, float]] = [
        *((ROUTES.name, row, ROUTES.poison_col, _GENRE_PITFALL) for row in route.rows),
        (VERDICTS.name, verdict, "反模式", _GENRE_PITFALL),
        *((row["_table"], row, "毒点", _ROW_PITFALL) for row in rows),
    ]
    concerns = [re.split(r"[\s|、，,]+", tier) for tier in tiers(verdict["毒点权重"])]
    found: dict[str, dict[str, Any]] = {}
    for table, row, column, weight in sources:
        for text in values(row.get(column, "")):
            place = next(
                (at for at, words in enumerate(concerns) if any(w in text for w in words if w)), None
            )
            extra = 0 if place is None else 1 - place / len(concerns)
            item = {
                "text": text,
                "source_table": table,
                "source_id": row[ID],
                "weight": round(weight + extra, 2),
            }
            found.setdefault(text, item)
    return sorted(found.values(), key=lambda item: -item["weight"])
