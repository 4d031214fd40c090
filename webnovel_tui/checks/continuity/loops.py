"""A loop is overdue, or is closed but was never opened."""

from collections.abc import Iterator
from itertools import islice

from webnovel_tui.checks import preferences
from webnovel_tui.checks.continuity.chapter_context import ChapterContext
from webnovel_tui.checks.finding import Finding
from webnovel_tui.facts.kinds import ThreadKind, ThreadStep
from webnovel_tui.facts.threads import Thread, Threads

# A long book has hundreds, and each finding goes into the chapter's review. The pane of loops lists them all.
_MOST_OVERDUE = 5
_KINDS: tuple[ThreadKind, ...] = ("loop", "promise")


def _followed(case: ChapterContext) -> Threads:
    """The threads with this chapter's steps, which may not be booked yet."""
    steps = [fact for fact in case.facts if isinstance(fact, ThreadStep) and fact.kind != "rule"]
    earlier = (thread for kind in _KINDS for thread in case.ledger.threads(kind, case.number - 1))
    return case.ledger.no_threads().follow([*(step for thread in earlier for step in thread.steps), *steps])


def overdue(case: ChapterContext) -> Iterator[Finding]:
    def late() -> list[Thread]:
        threads = (each for kind in _KINDS for each in case.ledger.open_threads(kind, case.number))
        found = (thread for thread in threads if thread.overdue(case.number))
        return sorted(found, key=lambda thread: -thread.urgency(case.number))

    # A dismissed loop gives up its place to the next.
    silenced = preferences.load(case.book).silenced
    quiet = {
        each.quote for each in silenced if each.rule == "loop-overdue" and each.chapter in (0, case.number)
    }
    heard = (each for each in case.ledger.cached("overdue", late, case.number) if each.content not in quiet)
    for thread in islice(heard, _MOST_OVERDUE):
        due = case.book.label(thread.due)
        yield case.warn("loop-overdue", None, thread.steps[0], "low", thread.content, due=due)


def unopened(case: ChapterContext) -> Iterator[Finding]:
    if not any(isinstance(fact, ThreadStep) and fact.step == "close" for fact in case.facts):
        return
    dangling = case.ledger.dangling(case.number) if case.booked else _followed(case).dangling
    for fact in dangling:
        if isinstance(fact, ThreadStep) and fact.step == "close" and fact in case.facts:
            content = fact.content or fact.note or fact.subject
            yield case.warn("loop-unopened", case.source(fact), None, about=content, content=content)
