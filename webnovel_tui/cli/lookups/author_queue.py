"""The look-up `pending`: names, held facts and other questions that wait for the author."""

from typing import Any

from webnovel_tui.cli.lookups.base import Lookup, LookupAnswer
from webnovel_tui.i18n import t
from webnovel_tui.projections.chapter_rows import last
from webnovel_tui.workflows.ledger import author_queue


def pending(lookup: Lookup) -> LookupAnswer:
    data: dict[str, list[Any]] = {"pending": [], "warnings": []}
    rows, waiting = [], author_queue.waiting(lookup.project)
    for chapter, is_pending, item in waiting.names:
        if chapter <= last(lookup.at):
            names = lookup.ledger.roster.names([candidate.id for candidate in item.candidates], chapter)
            candidates = [{"id": c.id, "type": c.type, "name": names[c.id]} for c in item.candidates]
            known = item.model_dump(include={"mention", "context", "confidence", "suggested"})
            data["pending" if is_pending else "warnings"].append(
                {"chapter": chapter, **known, "candidates": candidates}
            )
            choice = " / ".join(names.values()) + " ?" if is_pending else f"= {lookup.name(item.suggested)}"
            rows.append((lookup.label(chapter), item.mention, choice, item.context))
    describe, ledger = lookup.ledger.describe, lookup.ledger
    others = {
        "held": [(fact.chapter, describe(fact, fact.chapter)) for fact in waiting.held],
        "references": [(fact.chapter, describe(fact, fact.chapter)) for fact in ledger.dangling(lookup.at)],
        "unused": [(one.chapter, one.row.text()) for one in waiting.unused],
    }
    if lookup.at is None:  # These apply only to the latest state of the book.
        others["duplicates"] = [(group.entities[-1].chapter, group.text()) for group in waiting.duplicates]
        others["estates"] = [(one.death.chapter, one.text(ledger)) for one in waiting.estates]
        others["departures"] = [(one.in_text.chapter, one.text()) for one in waiting.departures]
    for name, listed in others.items():
        data[name] = [{"chapter": n, "text": text} for n, text in listed if n <= last(lookup.at)]
        rows += [
            (lookup.label(one["chapter"]), t(f"story.queue_{name}"), one["text"], "") for one in data[name]
        ]
    return data, rows
