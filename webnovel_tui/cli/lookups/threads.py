"""Look-ups about threads: loops, promises and world rules."""

from typing import Any

from webnovel_tui.cli.lookups.base import Lookup, LookupAnswer, TableRow, evidence
from webnovel_tui.facts.kinds import ThreadKind
from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t


def loops(lookup: Lookup) -> LookupAnswer:
    found, rows = _open_threads(lookup, "loop")
    return {"loops": found, "closed": _closed_threads(lookup, "loop")}, rows


def promises(lookup: Lookup) -> LookupAnswer:
    found, rows = _open_threads(lookup, "promise")
    return {"promises": found, "closed": _closed_threads(lookup, "promise")}, rows


def _open_threads(lookup: Lookup, kind: ThreadKind) -> tuple[list[dict[str, Any]], list[TableRow]]:
    found, rows = [], list[TableRow]()
    for thread in lookup.ledger.open_threads(kind, lookup.at):
        overdue = thread.overdue(lookup.now)
        found.append(
            {
                "id": thread.id,
                "content": thread.content,
                "planted": thread.planted,
                "advanced": [step.chapter for step in thread.steps[1:]],
                "progress": [{"note": step.note, **evidence(step)} for step in thread.progress],
                "due": thread.due or None,
                "overdue": overdue,
                "tier": thread.tier,
                "urgency": round(thread.urgency(lookup.now), 3),
                "quote": thread.steps[0].quote,
            }
        )
        due = ""
        if thread.due:
            due = t("query.overdue" if overdue else "query.due", chapter=lookup.label(thread.due))
        rows.append((lookup.label(thread.planted), thread.content, term(thread.tier), due))
        rows += [(f"· {lookup.label(step.chapter)}", step.note, "", "") for step in thread.progress]
    return found, rows


def _closed_threads(lookup: Lookup, kind: ThreadKind) -> list[dict[str, Any]]:
    threads = lookup.ledger.threads(kind, lookup.at)
    return [
        {
            "content": one.content,
            "planted": one.planted,
            "closed": one.closing.chapter,
            "note": one.closing.note,
        }
        for one in threads
        if one.closing
    ]


def rules(lookup: Lookup) -> LookupAnswer:
    found, rows = [], []
    for rule in lookup.ledger.threads("rule", lookup.at):
        ended = rule.closing.chapter if rule.closing else None
        broken = ended if rule.closing and rule.closing.step == "break" else None
        found.append({"content": rule.content, "broken": broken, "ended": ended, **evidence(rule.steps[0])})
        end = ""
        if ended:
            end = t("query.broken" if broken else "query.lapsed", chapter=lookup.label(ended))
        rows.append((lookup.label(rule.planted), rule.content, end))
        rows += [(f"· {lookup.label(step.chapter)}", step.note, "") for step in rule.progress]
    return {"rules": found}, rows
