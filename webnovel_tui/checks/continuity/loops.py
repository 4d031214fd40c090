"""Continuity rules: a loop is overdue, or is closed without having been opened."""

from collections.abc import Iterator
from itertools import islice

from webnovel_tui.checks import preferences
from webnovel_tui.checks.continuity.chapter_context import ChapterContext
from webnovel_tui.checks.finding import Finding
from webnovel_tui.facts.kinds import ThreadKind, ThreadStep
from webnovel_tui.facts.threads import Thread, Threads

# Limited because each finding goes into the chapter's review. The loops pane lists them all.
_MOST_OVERDUE = 5
_KINDS: tuple[ThreadKind, ...] = ("loop", "promise")


def _threads_after(context: ChapterContext) -> Threads:
    """The threads after this chapter's steps, which may not be committed yet."""
    steps = [fact for fact in context.facts if isinstance(fact, ThreadStep) and fact.kind != "rule"]
    earlier = (thread for kind in _KINDS for thread in context.ledger.threads(kind, context.number - 1))
    return context.ledger.no_threads().follow(
        [*(step for thread in earlier for step in thread.steps), *steps]
    )


def overdue(context: ChapterContext) -> Iterator[Finding]:
    def late() -> list[Thread]:
        threads = (each for kind in _KINDS for each in context.ledger.open_threads(kind, context.number))
        found = (thread for thread in threads if thread.overdue(context.number))
        return sorted(found, key=lambda thread: -thread.urgency(context.number))

    # Muted loops are dropped before the limit is applied.
    silenced = preferences.load(context.book).silenced
    muted = {
        each.quote for each in silenced if each.rule == "loop-overdue" and each.chapter in (0, context.number)
    }
    shown = (
        each for each in context.ledger.cached("overdue", late, context.number) if each.content not in muted
    )
    for thread in islice(shown, _MOST_OVERDUE):
        due = context.book.label(thread.due)
        yield context.warn("loop-overdue", None, thread.steps[0], "low", about=thread.content, due=due)


def unopened(context: ChapterContext) -> Iterator[Finding]:
    if not any(isinstance(fact, ThreadStep) and fact.step == "close" for fact in context.facts):
        return
    dangling = (
        context.ledger.dangling(context.number) if context.committed else _threads_after(context).dangling
    )
    for fact in dangling:
        if isinstance(fact, ThreadStep) and fact.step == "close" and fact in context.facts:
            content = fact.content or fact.note or fact.subject
            yield context.warn("loop-unopened", context.source(fact), None, about=content, content=content)
