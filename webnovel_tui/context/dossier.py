"""What a reviewer or an extractor is told about whatever a chapter mentions, within a fixed budget."""

from functools import lru_cache

from webnovel_tui.book.book import Book
from webnovel_tui.context import guidance
from webnovel_tui.context.brief import StorySoFar
from webnovel_tui.context.guidance import capped
from webnovel_tui.context.lines import Line, fit
from webnovel_tui.context.relevant import Relevant
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity
from webnovel_tui.projections.threads import Thread

_REVIEW_BUDGET, _PEOPLE_BUDGET, _THREAD_BUDGET = 3200, 1500, 900


def _bearing(
    book: Book, ledger: Ledger, number: int, text: str
) -> tuple[list[Entity], list[Line], dict[Line, Thread]]:
    """Kept for the latest text, since every step asks again whether the review's facts still hold."""

    def find(text: str) -> tuple[list[Entity], list[Line], dict[Line, Thread]]:
        relevant = Relevant(book, ledger, number, text)
        threads = {line: thread for thread, line in relevant.threads()}
        return list(relevant.cast.values()), list(relevant.people()), threads

    return ledger.index.cached("bearing", lambda: lru_cache(maxsize=1)(find), number - 1)(text)


def dossier(book: Book, ledger: Ledger, number: int, text: str) -> list[Line]:
    cast, people, threads = _bearing(book, ledger, number, text)
    lines = [
        *StorySoFar(book, ledger, number).lines(),
        *people,
        *threads,
        *capped(guidance.setting_lines(book, cast, text), _REVIEW_BUDGET * 0.2),
        *capped(guidance.world_lines(book, text), _REVIEW_BUDGET * 0.08),
    ]
    return fit(lines, _REVIEW_BUDGET)[0]


def known(book: Book, ledger: Ledger, number: int, text: str) -> tuple[list[Line], list[Thread]]:
    """Who the chapter may be speaking of, and the threads that it may move."""
    _, people, threads = _bearing(book, ledger, number, text)
    people = [line for line in people if not line.key.startswith("holds:") or line.rank < 4]
    return fit(people, _PEOPLE_BUDGET)[0], [threads[line] for line in fit(list(threads), _THREAD_BUDGET)[0]]
