"""General advice on writing, from the genre and the craft tables. It gets at most a tenth of a brief."""

from collections.abc import Callable, Iterator
from functools import partial

from webnovel_tui.context.lines import CRAFT, Authority, Line
from webnovel_tui.contracts.refresh import Contracts
from webnovel_tui.text.prose import shorten

SHARE = 0.1
_ADVICE_LENGTH = 140
_MOST_ROWS, _MOST_PITFALLS = 3, 16
# How many pairs of characters a pitfall must share with the outline to bear on it.
_BEARS_ON = 2


def craft_lines(contracts: Contracts, overlap: Callable[[str], int]) -> Iterator[Line]:
    """What does not bear on this chapter is spare, so that the author can still see and pin it."""
    master, chapter = contracts.master, contracts.chapter
    line = partial(Line, part=CRAFT, authority=Authority.TABLES)
    rows = [*chapter.dynamic_context, *master.base_context]
    for place, row in enumerate(sorted(rows, key=lambda row: (not row.written_for, -row.keyword_score))):
        where = f"{row.table} {row.id}"
        yield line(
            text=f"- 可参考：{shorten(row.instruction or row.summary, _ADVICE_LENGTH)}",
            source="tables",
            rank=place,
            quote=where,
            key=f"row:{where}",
            spare=place >= _MOST_ROWS or not (row.matched and row in chapter.dynamic_context),
        )
    for item in [item for item in contracts.anti_patterns if item.from_tables][:_MOST_PITFALLS]:
        yield line(
            text=item.text,
            source="avoid",
            rank=1,
            group="要避开",
            key=f"avoid:{item.text}",
            spare=overlap(item.text) < _BEARS_ON,
        )
    for place, advice in enumerate(master.genre_profile):
        yield line(text=advice, source="profile", group="这个题材", key=f"profile:{place}", spare=True)
    reasoning = chapter.reasoning
    for label, value in (
        ("文风先后", reasoning.style_priority),
        ("爽点先后", reasoning.payoff_priority),
        ("快慢", reasoning.pacing_strategy),
        ("两难时", reasoning.conflict_rule),
    ):
        if value:
            yield line(text=f"- {label}：{value}", source="reasoning", key=f"reasoning:{label}", spare=True)


def tone_lines(contracts: Contracts) -> Iterator[Line]:
    """They count as advice, but are always given, since the author may have set them."""
    limits = contracts.master.master_constraints
    for label, value in (("调性", limits.core_tone), ("节奏", limits.pacing_strategy)):
        if value:
            yield Line(CRAFT, f"- {label}：{value}", Authority.MASTER, "master", book_wide=True)
