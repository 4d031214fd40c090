"""The memory writer: `memory_scratchpad.json`, everything that still holds. Nothing is dropped for age."""

from hashlib import blake2b
from operator import attrgetter
from typing import Any

from pydantic_core import to_json

from webnovel_tui.book import files
from webnovel_tui.book.layout import Layout
from webnovel_tui.commits.facts import Fact
from webnovel_tui.projections.ledger import Ledger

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


class Scratchpad:
    """An item is one line of the file. A chapter changes a dozen of thousands, so the lines are kept."""

    def __init__(self) -> None:
        # By the identity of the fact, which is held so that no other can take it.
        self._facts: dict[int, tuple[Fact, bytes]] = {}
        self._chapters: dict[tuple[Any, ...], tuple[bytes, bytes]] = {}

    def write(self, paths: Layout, ledger: Ledger) -> None:
        stated = {"character_state": ledger.states(), "relationship": ledger.relationships()} | {
            category: [thread.steps[0] for thread in ledger.open_threads(kind)]
            for category, kind in (
                ("world_rule", "rule"),
                ("open_loop", "loop"),
                ("reader_promise", "promise"),
            )
        }
        self._facts = known = {
            id(fact): self._facts.get(id(fact)) or (fact, _stated(category, fact))
            for category, facts in stated.items()
            for fact in facts
        }
        lines = {category: [known[id(fact)][1] for fact in facts] for category, facts in stated.items()}
        rows = ledger.chapters()
        self._chapters = {key: self._chapters.get(key) or _ending(*key) for key in map(_ENDING, rows)}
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


def _item(category: str, fact: Fact, **payload: Any) -> bytes:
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


def _stated(category: str, fact: Fact) -> bytes:
    extra = fact.extra.get
    if category == "character_state":
        return _item(category, fact, old_value=fact.old)
    if category == "relationship":
        return _item(category, fact, description=fact.note, to_entity=fact.field)
    if category == "world_rule":
        rule = fact._replace(field=extra("field", ""))
        return _item(category, rule, scope=extra("scope", ""), rule_text=fact.value)
    if category == "open_loop":
        loop = fact._replace(subject=fact.value, field="status")
        due = {"planted_chapter": fact.chapter, "expected_payoff": extra("due")}
        return _item(category, loop, urgency=extra("urgency"), **due, status="active")
    promise = fact._replace(subject=fact.value, field="promise")
    return _item(category, promise, promise_type=extra("type", ""), target=extra("target", ""))


def _ending(number: int, hook: str, kind: str, strength: str, time: str, place: str) -> tuple[bytes, bytes]:
    """A chapter's hook and its time, where it has them."""
    hooked = Fact("", "chapter_hook", str(number), hook, chapter=number)
    return (
        _item("story_fact", hooked, hook_type=kind, strength=strength) if hook else b"",
        _item("timeline", Fact("", place, "time", time, chapter=number), time_hint=time) if time else b"",
    )
