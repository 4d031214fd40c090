"""All the continuity rules over one chapter."""

from collections.abc import Callable, Iterable
from functools import partial

from webnovel_tui.checks.continuity import (
    absent,
    accounts,
    appearance,
    items,
    journeys,
    loops,
    old_values,
    ranks,
    secrets,
    spelling,
    times,
)
from webnovel_tui.checks.continuity.chapter_context import ChapterContext
from webnovel_tui.checks.finding import Finding
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t

Rule = Callable[[ChapterContext], Iterable[Finding]]

# These read the chapter's facts, so for a new chapter they first speak at Step 5.
_OF_FACTS: tuple[Rule, ...] = (
    ranks.in_facts,
    old_values.check,
    old_values.unknown_relations,
    times.backwards,
    times.booked_countdowns,
    loops.unopened,
    accounts.in_facts,
    appearance.in_facts,
)
_OF_TEXT: tuple[Rule, ...] = (
    absent.check,
    items.check,
    ranks.in_text,
    times.countdowns,
    spelling.check,
    loops.overdue,
    accounts.in_text,
    appearance.in_text,
    secrets.check,
)
_EVEN_IN_FLASHBACKS = (spelling.check, loops.overdue, loops.unopened)


def check(case: ChapterContext) -> list[Finding]:
    return _run(case, (*_OF_TEXT, *_OF_FACTS, journeys.check))


def check_facts(case: ChapterContext) -> list[Finding]:
    return _run(case, (*_OF_FACTS, partial(journeys.check, in_text=False)))


def _run(case: ChapterContext, rules: Iterable[Rule]) -> list[Finding]:
    """A file that one rule cannot read costs only that rule, and the author is told."""
    found: list[Finding] = []
    for rule in rules:
        try:
            if rule in _EVEN_IN_FLASHBACKS or not case.out_of_order:
                found += rule(case)
        except UserError as error:
            message = t("continuity.unchecked", cause=error)
            found.append(Finding("unchecked", "outline", "low", 0, "", message))
    return list(dict.fromkeys(found))
