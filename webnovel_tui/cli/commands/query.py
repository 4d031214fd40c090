import argparse
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result, table
from webnovel_tui.errors import UsageError
from webnovel_tui.facts.amounts import written
from webnovel_tui.facts.kinds import Fact, State, ThreadKind
from webnovel_tui.facts.state import faded, in_order
from webnovel_tui.facts.wording import balance_label, term, unit_label, value_label
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections.chapter_rows import last
from webnovel_tui.projections.roster import Entity
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.ledger import author_queue
from webnovel_tui.workflows.project import Project

# How many of an entity's latest changes `--json` lists.
_HISTORY = 100
# What `--json` prints, and the rows that people read.
Answer = tuple[dict[str, Any], Sequence[Sequence[object]]]


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", choices=list(LOOKUPS), help=t("query.arg_what"))
    parser.add_argument("name", nargs="?", default="", metavar="NAME", help=t("query.arg_name"))
    parser.add_argument("--at", type=number, metavar="N", help=t("query.arg_at"))


def run(args: argparse.Namespace, job: Job) -> Result:
    if args.what == "entity" and not args.name.strip():
        raise UsageError(
            "cli.wrong_usage", cause=t("query.needs_name", what=args.what), program="webnovel-tui query"
        )
    with Project.reading(find_book(args.book), job) as project:
        lookup = Lookup(project, args.name.strip(), args.at)
        data, rows = LOOKUPS[args.what](lookup)
        unknown = lookup.wanted and not lookup.matches()
    empty = t("query.no_match", name=args.name) if unknown else t("query.nothing")
    return Result(data | {"at": args.at}, table(rows) or empty)


def _evidence(fact: Fact) -> dict[str, Any]:
    return {"chapter": fact.chapter, "quote": fact.quote, "source": fact.source}


@dataclass
class Lookup:
    project: Project
    wanted: str
    at: int | None

    def __post_init__(self) -> None:
        self.ledger = self.project.ledger
        self.now = self.ledger.latest() if self.at is None else self.at

    def label(self, chapter: int) -> str:
        return self.project.book.label(chapter) if chapter else ""

    def name(self, entity_id: str) -> str:
        return self.ledger.roster.name(entity_id, self.at)

    def matches(self) -> list[Entity]:
        roster = self.ledger.roster
        return roster.find(self.wanted, self.at) if self.wanted else roster.entities(self.at)

    def entity(self) -> Answer:
        found, rows = [], list[Sequence[object]]()
        for entity in self.matches():
            state, items = self.ledger.state(entity.id, self.at), self.ledger.possessions(entity.id, self.at)
            fields, values = (
                self.ledger.fields(self.at, entity.id).get(entity.id, {}),
                in_order(state.current),
            )
            found.append(
                entity._asdict()
                | {
                    "state": {field: value for field, (value, _) in fields.items()},
                    "evidence": {field: _evidence(fact) for field, (_, fact) in fields.items()},
                    "values": [self._value(fact) for fact in values],
                    "history": [
                        self._step(fact) for fact in self.ledger.history(entity.id, self.at)[-_HISTORY:]
                    ],
                    "fate": state.fate,
                    "possessions": [fact.subject for fact in items],
                    "last_seen": self.ledger.last_seen(self.at, [entity.id]).get(entity.id),
                }
            )
            aliases = t("query.also_called", aliases="、".join(entity.aliases)) if entity.aliases else ""
            rows.append(
                (
                    entity.name,
                    f"{term(entity.type)} · {term(entity.tier)}",
                    self.label(entity.chapter),
                    f"{aliases} {entity.desc}",
                )
            )
            rows += [
                (f"· {f.attribute.label()}", value_label(f, self.name), self._since(f), f.quote)
                for f in values
            ]
            rows += [
                (
                    f"· {unit_label(one.unit)}",
                    balance_label(one),
                    self.label(one.last.chapter),
                    one.last.quote,
                )
                for one in self.ledger.accounts(entity.id, self.at)
            ]
            rows += [
                (f"· {t('query.holds')}", self.name(f.subject), self.label(f.chapter), f.quote) for f in items
            ]
        return {"matches": found}, rows

    def _value(self, fact: State) -> dict[str, Any]:
        said = {"attribute": fact.attribute.name, "value": fact.value, "detail": fact.detail}
        return said | {"secret": bool(fact.secret), "last_known": faded(fact, self.now), **_evidence(fact)}

    def _step(self, fact: Fact) -> dict[str, Any]:
        return {"text": self.ledger.describe(fact, self.at), **_evidence(fact)}

    def _since(self, fact: State) -> str:
        when = self.label(fact.chapter)
        return t("story.last_known", chapter=when) if faded(fact, self.now) else when

    def accounts(self) -> Answer:
        ids: Sequence[str | None] = [entity.id for entity in self.matches()] if self.wanted else [None]
        found, rows = [], list[Sequence[object]]()
        for account in (account for one in ids for account in self.ledger.accounts(one, self.at)):
            moves = [one for one in account.postings if one.change]
            entries = [
                {
                    "change": one.change,
                    "balance": one.balance,
                    "expected": one.expected,
                    "note": one.fact.note,
                }
                | _evidence(one.fact)
                for one in moves
            ]
            known = {"unit": account.unit, "balance": account.balance, "opening_known": account.known}
            found.append({"entity": account.entity, **known, "entries": entries})
            rows.append((self.name(account.entity), unit_label(account.unit), balance_label(account), ""))
            rows += [
                (
                    f"· {self.label(one.fact.chapter)}",
                    written(one.change, signed=True),
                    written(one.balance),
                    one.fact.note or one.fact.quote,
                )
                for one in moves
            ]
        return {"accounts": found}, rows

    def secrets(self) -> Answer:
        wanted = {entity.id for entity in self.matches()} if self.wanted else None
        found, rows = [], list[Sequence[object]]()
        for secret in self.ledger.secrets(self.at):
            if wanted is not None and not (
                wanted & secret.known_by.keys() or (wanted and secret.public and secret.true)
            ):
                continue
            found.append(
                {
                    "id": secret.id,
                    "content": secret.content,
                    "true": secret.true,
                    "reader_knows": secret.reader_knows,
                    "public": secret.public,
                    "keywords": list(secret.keywords),
                    "told_by": secret.told_by or None,
                    "known_by": [{"entity": one, **_evidence(f)} for one, f in secret.known_by.items()],
                    "dropped_by": [{"entity": one, **_evidence(f)} for one, f in secret.dropped_by.items()],
                    **_evidence(secret.steps[0]),
                }
            )
            words = t("facts.secret" if secret.true else "facts.lie", value=secret.content)
            knowers = (
                f"{self.name(one)} {self.label(f.chapter)}".strip() for one, f in secret.known_by.items()
            )
            label = t("query.known_by" if secret.true else "query.believed_by")
            if secret.dropped_by and not secret.true:
                words += t("query.seen_through", names="、".join(map(self.name, secret.dropped_by)))
            rows.append(
                (
                    self.label(secret.chapter),
                    words,
                    label,
                    t("story.public") if secret.public else t("story.comma").join(knowers) or "-",
                )
            )
        return {"secrets": found}, rows

    def entities(self) -> Answer:
        found, seen = self.matches(), self.ledger.last_seen(self.at)
        rows = [
            (e.name, term(e.type), term(e.tier), self.label(seen.get(e.id, 0)), "、".join(e.aliases))
            for e in found
        ]
        return {"entities": [entity._asdict() | {"last_seen": seen.get(entity.id)} for entity in found]}, rows

    def relationships(self) -> Answer:
        ids: Sequence[str | None] = [entity.id for entity in self.matches()] if self.wanted else [None]
        facts = list({f.key: f for one in ids for f in self.ledger.relationships(one, self.at)}.values())
        found = [
            {"from": f.subject, "to": f.other, "type": f.type, "description": f.note, **_evidence(f)}
            for f in facts
        ]
        return {"relationships": found}, [
            (self.ledger.describe(f, self.at), self.label(f.chapter), f.quote) for f in facts
        ]

    def appearances(self) -> Answer:
        chapters = {entity: self.ledger.appearances(entity.id, self.at) for entity in self.matches()}
        found = [
            {
                "id": entity.id,
                "name": entity.name,
                "mentions": list(fact.mentions),
                **_evidence(fact),
            }
            for entity, facts in chapters.items()
            for fact in facts
        ]
        rows = [
            (e.name, " ".join(str(fact.chapter) for fact in facts)) for e, facts in chapters.items() if facts
        ]
        return {"appearances": found}, rows

    def _open(self, kind: ThreadKind) -> tuple[list[dict[str, Any]], list[Sequence[object]]]:
        found, rows = [], list[Sequence[object]]()
        for thread in self.ledger.open_threads(kind, self.at):
            overdue = thread.overdue(self.now)
            found.append(
                {
                    "id": thread.id,
                    "content": thread.content,
                    "planted": thread.planted,
                    "advanced": [step.chapter for step in thread.steps[1:]],
                    "progress": [{"note": step.note, **_evidence(step)} for step in thread.progress],
                    "due": thread.due or None,
                    "overdue": overdue,
                    "tier": thread.tier,
                    "urgency": round(thread.urgency(self.now), 3),
                    "quote": thread.steps[0].quote,
                }
            )
            due = (
                t("query.overdue" if overdue else "query.due", chapter=self.label(thread.due))
                if thread.due
                else ""
            )
            rows.append((self.label(thread.planted), thread.content, term(thread.tier), due))
            rows += [(f"· {self.label(step.chapter)}", step.note, "", "") for step in thread.progress]
        return found, rows

    def loops(self) -> Answer:
        found, rows = self._open("loop")
        return {"loops": found, "closed": self._closed("loop")}, rows

    def promises(self) -> Answer:
        found, rows = self._open("promise")
        return {"promises": found, "closed": self._closed("promise")}, rows

    def _closed(self, kind: ThreadKind) -> list[dict[str, Any]]:
        threads = self.ledger.threads(kind, self.at)
        return [
            {"content": t.content, "planted": t.planted, "closed": t.closing.chapter, "note": t.closing.note}
            for t in threads
            if t.closing
        ]

    def rules(self) -> Answer:
        found, rows = [], []
        for rule in self.ledger.threads("rule", self.at):
            ended = rule.closing.chapter if rule.closing else None
            broken = ended if rule.closing and rule.closing.step == "break" else None
            found.append(
                {"content": rule.content, "broken": broken, "ended": ended, **_evidence(rule.steps[0])}
            )
            end = t("query.broken" if broken else "query.lapsed", chapter=self.label(ended)) if ended else ""
            rows.append((self.label(rule.planted), rule.content, end))
            rows += [(f"· {self.label(step.chapter)}", step.note, "") for step in rule.progress]
        return {"rules": found}, rows

    def timeline(self) -> Answer:
        book, found = self.project.book, []
        chapters = [row for row in self.ledger.chapters(self.at) if row.status == "accepted"]
        volumes = {book.volume_of(row.number) for row in chapters}
        planned = {n: time.anchor for volume in volumes for n, time in book.planned_times(volume).items()}
        for row in chapters:
            events = [
                self.ledger.describe(f, row.number)
                for f in self.ledger.facts(row.number)
                if f.kind != "appearance"
            ]
            known = {"time": row.time, "location": row.location, "summary": row.summary, "events": events}
            found.append({"chapter": row.number, "planned_time": planned.get(row.number, ""), **known})
        return {"timeline": found}, [(self.label(r.number), r.time, r.location, r.summary) for r in chapters]

    def signals(self) -> Answer:
        pacing = self.ledger.pacing(self.at)
        keys = ("strand", "hook_type", "hook_strength", "hook", "score")
        data = {
            "signals": [signal._asdict() | {"message": signal.text()} for signal in pacing.signals()],
            "shares": pacing.shares(),
            "strand_tracker": pacing.tracker(),
            "chapters": [
                {"chapter": row.number, **{key: getattr(row, key) for key in keys}} for row in pacing.recent
            ],
        }
        rows = [
            (
                self.label(r.number),
                term(r.strand),
                f"{term(r.hook_type)} {term(r.hook_strength)}",
                "" if r.score is None else t("query.score", score=r.score),
            )
            for r in pacing.recent
        ]
        return data, [*rows, *(("!", "", "", signal.text()) for signal in pacing.signals())]

    def debts(self) -> Answer:
        debts = self.ledger.debts(self.at)
        waivers = [
            {"chapter": n, **waiver} for n, waiver in self.ledger.notes("waivers") if n <= last(self.at)
        ]
        rows = [
            (self.label(d.chapter), term(d.type), f"{d.amount:.2f}", term(d.status), d.reason) for d in debts
        ]
        return {"debts": list(map(asdict, debts)), "waivers": waivers}, rows

    def pending(self) -> Answer:
        data: dict[str, list[Any]] = {"pending": [], "warnings": []}
        rows, waiting = [], author_queue.waiting(self.project)
        for chapter, pending, item in waiting.names:
            if chapter <= last(self.at):
                names = self.ledger.roster.names([candidate.id for candidate in item.candidates], chapter)
                candidates = [{"id": c.id, "type": c.type, "name": names[c.id]} for c in item.candidates]
                known = item.model_dump(include={"mention", "context", "confidence", "suggested"})
                data["pending" if pending else "warnings"].append(
                    {"chapter": chapter, **known, "candidates": candidates}
                )
                choice = " / ".join(names.values()) + " ?" if pending else f"= {self.name(item.suggested)}"
                rows.append((self.label(chapter), item.mention, choice, item.context))
        describe, ledger = self.ledger.describe, self.ledger
        others = {
            "held": [(fact.chapter, describe(fact, fact.chapter)) for fact in waiting.held],
            "references": [(fact.chapter, describe(fact, fact.chapter)) for fact in ledger.dangling(self.at)],
            "unused": [(one.chapter, one.row.text()) for one in waiting.unused],
        }
        if self.at is None:  # These are questions about the book as it stands.
            others["duplicates"] = [
                (group.entities[-1].chapter, group.text()) for group in waiting.duplicates
            ]
            others["estates"] = [(one.death.chapter, one.text(ledger)) for one in waiting.estates]
        for name, listed in others.items():
            data[name] = [{"chapter": n, "text": text} for n, text in listed if n <= last(self.at)]
            rows += [
                (self.label(one["chapter"]), t(f"story.queue_{name}"), one["text"], "") for one in data[name]
            ]
        return data, rows


LOOKUPS: dict[str, Callable[[Lookup], Answer]] = {
    lookup.__name__: lookup
    for lookup in (
        Lookup.entity,
        Lookup.relationships,
        Lookup.loops,
        Lookup.promises,
        Lookup.pending,
        Lookup.entities,
        Lookup.appearances,
        Lookup.rules,
        Lookup.timeline,
        Lookup.signals,
        Lookup.debts,
        Lookup.accounts,
        Lookup.secrets,
    )
}
