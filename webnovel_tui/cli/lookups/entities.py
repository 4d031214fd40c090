"""Look-ups about entities: their state, relationships, appearances, accounts and secrets."""

from itertools import chain
from typing import Any

from webnovel_tui.cli.lookups.base import Lookup, LookupAnswer, TableRow, evidence
from webnovel_tui.facts.amounts import written
from webnovel_tui.facts.kinds import State
from webnovel_tui.facts.state import faded, in_order
from webnovel_tui.facts.wording import balance_label, term, unit_label, value_label
from webnovel_tui.i18n import t

# How many of an entity's latest changes `--json` lists.
_HISTORY = 100


def entity(lookup: Lookup) -> LookupAnswer:
    ledger, at = lookup.ledger, lookup.at
    found, rows = [], list[TableRow]()
    for match in lookup.matches():
        state, items = ledger.state(match.id, at), ledger.possessions(match.id, at)
        fields = ledger.fields(at, match.id).get(match.id, {})
        values = in_order(state.current)
        history = ledger.history(match.id, at)[-_HISTORY:]
        details = {
            "state": {field: value for field, (value, _) in fields.items()},
            "evidence": {field: evidence(fact) for field, (_, fact) in fields.items()},
            "values": [_value(lookup, fact) for fact in values],
            "history": [{"text": ledger.describe(fact, at), **evidence(fact)} for fact in history],
            "fate": state.fate,
            "possessions": [fact.subject for fact in items],
            "last_seen": ledger.last_seen(at, [match.id]).get(match.id),
        }
        found.append(match._asdict() | details)
        aliases = t("query.also_called", aliases="、".join(match.aliases)) if match.aliases else ""
        kind = f"{term(match.type)} · {term(match.tier)}"
        rows.append((match.name, kind, lookup.label(match.chapter), f"{aliases} {match.desc}"))
        for fact in values:
            value = value_label(fact, lookup.name)
            rows.append((f"· {fact.attribute.label()}", value, _since(lookup, fact), fact.quote))
        for account in ledger.accounts(match.id, at):
            when = lookup.label(account.last.chapter)
            rows.append((f"· {unit_label(account.unit)}", balance_label(account), when, account.last.quote))
        for item in items:
            when = lookup.label(item.chapter)
            rows.append((f"· {t('query.holds')}", lookup.name(item.subject), when, item.quote))
    return {"matches": found}, rows


def _value(lookup: Lookup, fact: State) -> dict[str, Any]:
    said = {"attribute": fact.attribute.name, "value": fact.value, "detail": fact.detail}
    return said | {"secret": bool(fact.secret), "last_known": faded(fact, lookup.now), **evidence(fact)}


def _since(lookup: Lookup, fact: State) -> str:
    when = lookup.label(fact.chapter)
    return t("story.last_known", chapter=when) if faded(fact, lookup.now) else when


def entities(lookup: Lookup) -> LookupAnswer:
    found, seen = lookup.matches(), lookup.ledger.last_seen(lookup.at)
    rows = [
        (e.name, term(e.type), term(e.tier), lookup.label(seen.get(e.id, 0)), "、".join(e.aliases))
        for e in found
    ]
    return {"entities": [entity._asdict() | {"last_seen": seen.get(entity.id)} for entity in found]}, rows


def relationships(lookup: Lookup) -> LookupAnswer:
    by_key = {f.key: f for one in lookup.matching_ids() for f in lookup.ledger.relationships(one, lookup.at)}
    facts = by_key.values()
    found = [
        {"from": f.subject, "to": f.other, "type": f.type, "description": f.note, **evidence(f)}
        for f in facts
    ]
    return {"relationships": found}, [
        (lookup.ledger.describe(f, lookup.at), lookup.label(f.chapter), f.quote) for f in facts
    ]


def appearances(lookup: Lookup) -> LookupAnswer:
    chapters = {entity: lookup.ledger.appearances(entity.id, lookup.at) for entity in lookup.matches()}
    found = [
        {
            "id": entity.id,
            "name": entity.name,
            "mentions": list(fact.mentions),
            **evidence(fact),
        }
        for entity, facts in chapters.items()
        for fact in facts
    ]
    rows = [(e.name, " ".join(str(fact.chapter) for fact in facts)) for e, facts in chapters.items() if facts]
    return {"appearances": found}, rows


def accounts(lookup: Lookup) -> LookupAnswer:
    found, rows = [], list[TableRow]()
    for account in chain.from_iterable(
        lookup.ledger.accounts(one, lookup.at) for one in lookup.matching_ids()
    ):
        moves = [one for one in account.postings if one.change]
        entries = [
            {
                "change": one.change,
                "balance": one.balance,
                "expected": one.expected,
                "note": one.fact.note,
            }
            | evidence(one.fact)
            for one in moves
        ]
        known = {"unit": account.unit, "balance": account.balance, "opening_known": account.known}
        found.append({"entity": account.entity, **known, "entries": entries})
        rows.append((lookup.name(account.entity), unit_label(account.unit), balance_label(account), ""))
        rows += [
            (
                f"· {lookup.label(one.fact.chapter)}",
                written(one.change, signed=True),
                written(one.balance),
                one.fact.note or one.fact.quote,
            )
            for one in moves
        ]
    return {"accounts": found}, rows


def secrets(lookup: Lookup) -> LookupAnswer:
    people = {entity.id for entity in lookup.matches()} if lookup.wanted else set()
    found, rows = [], list[TableRow]()
    for secret in lookup.ledger.secrets(lookup.at):
        common_knowledge = secret.public and secret.true
        known = any(common_knowledge or person in secret.known_by for person in people)
        if lookup.wanted and not known:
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
                "known_by": [{"entity": one, **evidence(f)} for one, f in secret.known_by.items()],
                "dropped_by": [{"entity": one, **evidence(f)} for one, f in secret.dropped_by.items()],
                **evidence(secret.steps[0]),
            }
        )
        words = t("facts.secret" if secret.true else "facts.lie", value=secret.content)
        knowers = (
            f"{lookup.name(one)} {lookup.label(f.chapter)}".strip() for one, f in secret.known_by.items()
        )
        label = t("query.known_by" if secret.true else "query.believed_by")
        if secret.dropped_by and not secret.true:
            words += t("query.seen_through", names="、".join(map(lookup.name, secret.dropped_by)))
        rows.append(
            (
                lookup.label(secret.chapter),
                words,
                label,
                t("story.public") if secret.public else t("story.comma").join(knowers) or "-",
            )
        )
    return {"secrets": found}, rows
