"""The list of continuity rules, and running them over one chapter."""

from collections.abc import Callable, Iterable
from functools import partial

from webnovel_tui.checks.continuity import (
    absent,
    accounts,
    appearance,
    countdowns,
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

# These read the chapter's facts, which a new chapter has only from Step 5.
_FACT_RULES: tuple[Rule, ...] = (
    ranks.in_facts,
    old_values.check,
    old_values.unknown_relations,
    times.backwards,
    countdowns.in_facts,
    loops.unopened,
    accounts.in_facts,
    appearance.in_facts,
)
_TEXT_RULES: tuple[Rule, ...] = (
    absent.check,
    items.check,
    ranks.in_text,
    countdowns.in_text,
    spelling.check,
    loops.overdue,
    accounts.in_text,
    appearance.in_text,
    secrets.check,
)
_EVEN_IN_FLASHBACKS = (spelling.check, loops.overdue, loops.unopened)


def check(context: ChapterContext) -> list[Finding]:
    return _run(context, (*_TEXT_RULES, *_FACT_RULES, journeys.check))


def check_facts(context: ChapterContext) -> list[Finding]:
    return _run(context, (*_FACT_RULES, partial(journeys.check, in_text=False)))


def _run(context: ChapterContext, rules: Iterable[Rule]) -> list[Finding]:
    """A rule that cannot read a file is skipped, with a finding that says so."""
    found: list[Finding] = []
    for rule in rules:
        try:
            if rule in _EVEN_IN_FLASHBACKS or not context.out_of_order:
                found += rule(context)
        except UserError as error:
            message = t("continuity.unchecked", cause=error)
            found.append(Finding("unchecked", "outline", "low", 0, "", message))
    return list(dict.fromkeys(found))
