"""Look-ups about the run of chapters: the timeline, pacing signals and debts."""

from dataclasses import asdict

from webnovel_tui.cli.lookups.base import Lookup, LookupAnswer
from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.projections.chapter_rows import last


def timeline(lookup: Lookup) -> LookupAnswer:
    book, found = lookup.project.book, []
    chapters = [row for row in lookup.ledger.chapters(lookup.at) if row.status == "accepted"]
    volumes = {book.volume_of(row.number) for row in chapters}
    planned = {n: time.anchor for volume in volumes for n, time in book.planned_times(volume).items()}
    for row in chapters:
        events = [
            lookup.ledger.describe(f, row.number)
            for f in lookup.ledger.facts(row.number)
            if f.kind != "appearance"
        ]
        known = {"time": row.time, "location": row.location, "summary": row.summary, "events": events}
        found.append({"chapter": row.number, "planned_time": planned.get(row.number, ""), **known})
    return {"timeline": found}, [(lookup.label(r.number), r.time, r.location, r.summary) for r in chapters]


def signals(lookup: Lookup) -> LookupAnswer:
    pacing = lookup.ledger.pacing(lookup.at)
    data = {
        "signals": [signal._asdict() | {"message": signal.text()} for signal in pacing.signals()],
        "shares": pacing.shares(),
        "strand_tracker": pacing.tracker(),
        "chapters": [
            {
                "chapter": row.number,
                "strand": row.strand,
                "hook_type": row.hook_type,
                "hook_strength": row.hook_strength,
                "hook": row.hook,
                "score": row.score,
            }
            for row in pacing.recent
        ],
    }
    rows = [
        (
            lookup.label(r.number),
            term(r.strand),
            f"{term(r.hook_type)} {term(r.hook_strength)}",
            "" if r.score is None else t("query.score", score=r.score),
        )
        for r in pacing.recent
    ]
    return data, [*rows, *(("!", "", "", signal.text()) for signal in pacing.signals())]


def debts(lookup: Lookup) -> LookupAnswer:
    debts = lookup.ledger.debts(lookup.at)
    waivers = [
        {"chapter": n, **waiver} for n, waiver in lookup.ledger.notes("waivers") if n <= last(lookup.at)
    ]
    rows = [
        (lookup.label(d.chapter), term(d.type), f"{d.amount:.2f}", term(d.status), d.reason) for d in debts
    ]
    return {"debts": list(map(asdict, debts)), "waivers": waivers}, rows
