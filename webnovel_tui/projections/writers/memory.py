"""The memory writer: `memory_scratchpad.json`, everything that still holds. Nothing is dropped for age."""

from collections.abc import Sequence
from hashlib import blake2b
from operator import attrgetter
from typing import Any, NamedTuple

from pydantic_core import to_json

from webnovel_tui.facts.kinds import Relation, State, ThreadStep
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout

_ARRAYS = {
    "character_state": "character_state",
    "relationship": "relationships",
    "world_rule": "world_rules",
    "story_fact": "story_facts",
    "timeline": "timeline",
    "open_loop": "open_loops",
    "reader_promise": "reader_promises",
}
_ENDING = attrgetter("number", "hook", "hook_type", "hook_strength", "time", "location")

_Remembered = State | Relation | ThreadStep


class _Item(NamedTuple):
    subject: str
    field: str
    value: str
    chapter: int
    quote: str = ""


class Scratchpad:
    """An item is one line of the file. A chapter changes few of thousands, so encoded lines are cached."""

    def __init__(self) -> None:
        # By `id(fact)`. The fact is stored too, so that its id cannot be reused.
        self._facts: dict[int, tuple[_Remembered, bytes]] = {}
        self._chapters: dict[tuple[Any, ...], tuple[bytes, bytes]] = {}

    def write(self, paths: Layout, ledger: Ledger) -> None:
        values = (fact for state in ledger.states().values() for fact in state.current)
        stated: dict[str, Sequence[_Remembered]] = {
            "character_state": sorted(values, key=attrgetter("chapter", "subject")),
            "relationship": ledger.relationships(),
            "world_rule": [thread.steps[0] for thread in ledger.open_threads("rule")],
            "open_loop": [thread.steps[0] for thread in ledger.open_threads("loop")],
            "reader_promise": [thread.steps[0] for thread in ledger.open_threads("promise")],
        }
        self._facts = known = {
            id(fact): self._facts.get(id(fact)) or (fact, _fact_line(category, fact))
            for category, facts in stated.items()
            for fact in facts
        }
        lines = {category: [known[id(fact)][1] for fact in facts] for category, facts in stated.items()}
        lines["character_state"] += _balances_and_secrets(ledger)
        rows = ledger.chapters()
        self._chapters = {key: self._chapters.get(key) or _ending_lines(*key) for key in map(_ENDING, rows)}
        lines["story_fact"] = [hook for hook, _ in self._chapters.values() if hook]
        lines["timeline"] = [time for _, time in self._chapters.values() if time]
        updated = max((row.committed_at for row in rows), default="")
        meta = {"version": 1, "last_updated": updated, "total_items": sum(map(len, lines.values()))}
        parts = [b"{\n"]
        for category, name in _ARRAYS.items():
            parts += (b'  "%b": [' % name.encode(), b",".join(lines[category]), b"\n  ],\n")
        files.write_bytes(
            paths.memory, b"".join([*parts, b'  "meta": %b\n}\n' % to_json(meta)]), durable=False
        )


def _line(category: str, fact: _Item, **payload: Any) -> bytes:
    identity = blake2b(f"{fact.subject}|{fact.field}|{fact.chapter}|{fact.value}".encode(), digest_size=8)
    return b"\n    " + to_json(
        {
            "id": f"mem-{category}-{identity.hexdigest()}",
            "layer": "episodic" if category in ("timeline", "story_fact") else "semantic",
            "category": category,
            "subject": fact.subject,
            "field": fact.field,
            "value": fact.value,
            "payload": payload,
            "status": "active",
            "source_chapter": fact.chapter,
            "evidence": [fact.quote] if fact.quote else [],
        }
    )


def _fact_line(category: str, fact: _Remembered) -> bytes:
    def item(subject: str, field: str, value: str, **payload: Any) -> bytes:
        return _line(category, _Item(subject, field, value, fact.chapter, fact.quote), **payload)

    if isinstance(fact, State):
        return item(fact.subject, fact.field, fact.value, old_value=fact.old)
    if isinstance(fact, Relation):
        return item(fact.subject, fact.other, fact.type, description=fact.note, to_entity=fact.other)
    if fact.kind == "rule":
        return item(fact.subject, fact.label, fact.content, scope=fact.target, rule_text=fact.content)
    if fact.kind == "loop":
        due = {"planted_chapter": fact.chapter, "expected_payoff": fact.due or None}
        return item(
            fact.content, "status", fact.content, urgency=fact.urgency or None, **due, status="active"
        )
    return item(fact.content, "promise", fact.content, promise_type=fact.category, target=fact.target)


def _balances_and_secrets(ledger: Ledger) -> list[bytes]:
    items = [
        _Item(account.entity, account.unit, str(account.balance), account.last.chapter, account.last.quote)
        for account in ledger.accounts()
    ]
    items += [
        _Item(knower, "knows", secret.content, fact.chapter, fact.quote)
        for secret in ledger.secrets()
        for knower, fact in secret.known_by.items()
        if secret.true
    ]
    return [_line("character_state", item, old_value="") for item in items]


def _ending_lines(
    number: int, hook: str, kind: str, strength: str, time: str, place: str
) -> tuple[bytes, bytes]:
    """A chapter's hook and its time, where it has them."""
    hooked = _Item("chapter_hook", str(number), hook, number)
    return (
        _line("story_fact", hooked, hook_type=kind, strength=strength) if hook else b"",
        _line("timeline", _Item(place, "time", time, number), time_hint=time) if time else b"",
    )
