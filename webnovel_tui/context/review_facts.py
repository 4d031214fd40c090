"""What a reviewer or an extractor is told about whatever a chapter mentions, within a fixed budget."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from webnovel_tui.book.book import Book
from webnovel_tui.context import guidance
from webnovel_tui.context.brief import StorySoFar
from webnovel_tui.context.guidance import capped
from webnovel_tui.context.implied_entities import lately_present
from webnovel_tui.context.lines import Line, fit
from webnovel_tui.context.relevant_facts import Relevant
from webnovel_tui.facts.secrets import KnownSecret
from webnovel_tui.facts.threads import Thread
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity

_REVIEW_BUDGET = 4200
_PEOPLE_BUDGET, _THREAD_BUDGET, _SECRET_BUDGET = 2800, 2000, 2000


class _Bearing(NamedTuple):
    cast: list[Entity]
    people: list[Line]
    threads: dict[Line, Thread]
    secrets: dict[Line, KnownSecret]


def _bearing(book: Book, ledger: Ledger, number: int, text: str) -> _Bearing:
    """Kept for the latest text, since every step asks again whether the review's facts still hold."""

    def find(text: str) -> _Bearing:
        relevant = Relevant(book, ledger, number, text, nearby=lately_present(ledger, number - 1))
        return _Bearing(
            cast=list(relevant.cast.values()),
            people=list(relevant.people()),
            threads={line: thread for thread, line in relevant.threads()},
            secrets={line: secret for secret, line in relevant.secrets()},
        )

    key = ("bearing", *ledger.declared.items())
    return ledger.cached(key, lambda: lru_cache(maxsize=1)(find), number - 1)(text)


def dossier(book: Book, ledger: Ledger, number: int, text: str) -> list[Line]:
    bearing = _bearing(book, ledger, number, text)
    lines = [
        *StorySoFar(book, ledger, number).lines(),
        *bearing.people,
        *bearing.secrets,
        *bearing.threads,
        *capped(guidance.setting_lines(book, bearing.cast, text), _REVIEW_BUDGET * 0.2),
        *capped(guidance.world_lines(book, text), _REVIEW_BUDGET * 0.08),
    ]
    return fit(lines, _REVIEW_BUDGET)[0]


def known(
    book: Book, ledger: Ledger, number: int, text: str
) -> tuple[list[Line], list[Thread | KnownSecret]]:
    """Who the chapter may be speaking of, and the threads and secrets that it may move."""
    bearing = _bearing(book, ledger, number, text)
    people = [line for line in bearing.people if not line.key.startswith("holds:") or line.rank < 4]
    shown = [*_within(bearing.threads, _THREAD_BUDGET), *_within(bearing.secrets, _SECRET_BUDGET)]
    return fit(people, _PEOPLE_BUDGET)[0], shown


def _within(lines: Mapping[Line, Thread | KnownSecret], budget: int) -> list[Thread | KnownSecret]:
    """Spares too while there is room, since a thread that the extractor is not shown can never be closed."""
    offered = {replace(line, spare=False): shown for line, shown in lines.items()}
    return [offered[line] for line in fit(list(offered), budget)[0]]
