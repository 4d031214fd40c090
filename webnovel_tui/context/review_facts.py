"""What a reviewer or an extractor is told about whatever a chapter mentions, within a fixed budget."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from webnovel_tui.book.book import Book
from webnovel_tui.context import selection
from webnovel_tui.context.cast import Cast
from webnovel_tui.context.entity_lines import EntityLines
from webnovel_tui.context.implied_entities import lately_present
from webnovel_tui.context.lines import Line, fit
from webnovel_tui.context.secrets import secret_lines
from webnovel_tui.context.story_so_far import StorySoFar, death_scene, earlier_lines
from webnovel_tui.context.thread_lines import ThreadLines
from webnovel_tui.contracts.master import hard_constraints
from webnovel_tui.facts.attributes import ATTRIBUTES, attribute_of
from webnovel_tui.facts.secrets import KnownSecret
from webnovel_tui.facts.threads import Thread
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.text import inline_notes

_REVIEW_BUDGET = 6000
_PEOPLE_BUDGET, _THREAD_BUDGET, _SECRET_BUDGET = 2800, 2000, 2000
# An extractor is shown only the holdings ranked below this.
_HOLDING_RANK_LIMIT = 4


class _RelevantLines(NamedTuple):
    cast: Cast
    people: list[Line]
    threads: dict[Line, Thread]
    secrets: dict[Line, KnownSecret]


def _relevant_lines(book: Book, ledger: Ledger, number: int, text: str) -> _RelevantLines:
    """Cached for the latest text, since every step checks whether the review's facts have changed."""

    planned = selection.key_entity_ids(book, ledger, number)

    def find(text: str) -> _RelevantLines:
        cast = Cast(book, ledger, number, text, also=planned, nearby=lately_present(ledger, number - 1))
        return _RelevantLines(
            cast=cast,
            people=list(EntityLines(cast).lines()),
            threads={line: thread for thread, line in ThreadLines(cast).lines()},
            secrets={line: secret for secret, line in secret_lines(cast)},
        )

    key = ("relevant_lines", tuple(planned), *ledger.declared.items())
    return ledger.cached(key, lambda: lru_cache(maxsize=1)(find), number - 1)(inline_notes.removed(text))


def for_reviewer(book: Book, ledger: Ledger, number: int, text: str) -> list[Line]:
    """The facts that a reviewer checks the chapter against."""
    found = _relevant_lines(book, ledger, number, text)
    before = StorySoFar(book, ledger, number)
    lines = [
        *earlier_lines(book, ledger, number, _REVIEW_BUDGET),
        *before.lines(),
        *death_scene(book, found.cast, book.text, before.ending),
        *found.people,
        *found.secrets,
        *found.threads,
        *selection.setting_lines(book, ledger, found.cast, hard_constraints(book), _REVIEW_BUDGET),
    ]
    return fit(lines, _REVIEW_BUDGET)[0]


def for_extractor(
    book: Book, ledger: Ledger, number: int, text: str
) -> tuple[list[Line], list[Thread | KnownSecret]]:
    """For an extractor: the entities that the chapter may mention, and the threads and secrets near it."""
    found = _relevant_lines(book, ledger, number, text)
    people = [line for line in found.people if _is_for_extractor(line)]
    shown = [*_within(found.threads, _THREAD_BUDGET), *_within(found.secrets, _SECRET_BUDGET)]
    return fit(people, _PEOPLE_BUDGET)[0], shown


def _is_for_extractor(line: Line) -> bool:
    """It needs who is who and what may change, and not the story bible's own notes on them."""
    if line.key.startswith("holds:"):
        return line.rank < _HOLDING_RANK_LIMIT
    field = line.key.rpartition(":")[2]
    return line.source != "settings" or attribute_of(field) in ATTRIBUTES


def _within(lines: Mapping[Line, Thread | KnownSecret], budget: int) -> list[Thread | KnownSecret]:
    """Includes spares while there is room, since an extractor can close only a thread that it is shown."""
    offered = {replace(line, spare=False): shown for line, shown in lines.items()}
    return [offered[line] for line in fit(list(offered), budget)[0]]
