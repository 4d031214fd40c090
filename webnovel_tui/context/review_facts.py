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
from webnovel_tui.context.relevant_facts import RelevantFacts
from webnovel_tui.facts.secrets import KnownSecret
from webnovel_tui.facts.threads import Thread
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity

_REVIEW_BUDGET = 4200
_PEOPLE_BUDGET, _THREAD_BUDGET, _SECRET_BUDGET = 2800, 2000, 2000
_BIBLE_SHARE, _WORLD_SHARE = 0.2, 0.08
# An extractor is shown only the holdings ranked below this.
_HOLDING_RANK_LIMIT = 4


class _RelevantLines(NamedTuple):
    cast: list[Entity]
    people: list[Line]
    threads: dict[Line, Thread]
    secrets: dict[Line, KnownSecret]


def _relevant_lines(book: Book, ledger: Ledger, number: int, text: str) -> _RelevantLines:
    """Cached for the latest text, since every step checks whether the review's facts have changed."""

    def find(text: str) -> _RelevantLines:
        relevant = RelevantFacts(book, ledger, number, text, nearby=lately_present(ledger, number - 1))
        return _RelevantLines(
            cast=list(relevant.cast.values()),
            people=list(relevant.people()),
            threads={line: thread for thread, line in relevant.threads()},
            secrets={line: secret for secret, line in relevant.secrets()},
        )

    key = ("relevant_lines", *ledger.declared.items())
    return ledger.cached(key, lambda: lru_cache(maxsize=1)(find), number - 1)(text)


def for_reviewer(book: Book, ledger: Ledger, number: int, text: str) -> list[Line]:
    """The facts that a reviewer checks the chapter against."""
    found = _relevant_lines(book, ledger, number, text)
    lines = [
        *StorySoFar(book, ledger, number).lines(),
        *found.people,
        *found.secrets,
        *found.threads,
        *capped(guidance.setting_lines(book, found.cast, text), _REVIEW_BUDGET * _BIBLE_SHARE),
        *capped(guidance.world_lines(book, text), _REVIEW_BUDGET * _WORLD_SHARE),
    ]
    return fit(lines, _REVIEW_BUDGET)[0]


def for_extractor(
    book: Book, ledger: Ledger, number: int, text: str
) -> tuple[list[Line], list[Thread | KnownSecret]]:
    """For an extractor: the entities that the chapter may mention, and the threads and secrets near it."""
    found = _relevant_lines(book, ledger, number, text)
    people = [
        line for line in found.people if not line.key.startswith("holds:") or line.rank < _HOLDING_RANK_LIMIT
    ]
    shown = [*_within(found.threads, _THREAD_BUDGET), *_within(found.secrets, _SECRET_BUDGET)]
    return fit(people, _PEOPLE_BUDGET)[0], shown


def _within(lines: Mapping[Line, Thread | KnownSecret], budget: int) -> list[Thread | KnownSecret]:
    """Includes spares while there is room, since an extractor can close only a thread that it is shown."""
    offered = {replace(line, spare=False): shown for line, shown in lines.items()}
    return [offered[line] for line in fit(list(offered), budget)[0]]
