"""The memory writer: `memory_scratchpad.json`, everything that still holds. Nothing is dropped for age."""

from hashlib import blake2b
from typing import Any

from webnovel_tui.book import files
from webnovel_tui.book.layout import Layout
from webnovel_tui.commits.facts import Fact
from webnovel_tui.projections.ledger import Ledger


def _item(
    category: str, subject: str, field: str, value: str, chapter: int, quote: str, payload: dict[str, Any]
) -> dict[str, Any]:
    identity = blake2b(f"{subject}|{field}|{chapter}|{value}".encode(), digest_size=8)
    return {
        "id": f"mem-{category}-{identity.hexdigest()}",
        "layer": "episodic" if category in ("timeline", "story_fact") else "semantic",
        "category": category,
        "subject": subject,
        "field": field,
        "value": value,
        "payload": payload,
        "status": "active",
        "source_chapter": chapter,
        "evidence": (quote,) if quote else (),
    }


def _stated(category: str, fact: Fact, payload: dict[str, Any]) -> dict[str, Any]:
    return _item(category, fact.subject, fact.field, fact.value, fact.chapter, fact.quote, payload)


def write(paths: Layout, ledger: Ledger) -> None:
    chapters = ledger.chapters()

    def opened(kind: str) -> list[Fact]:
        return [thread.steps[0] for thread in ledger.open_threads(kind)]

    arrays = {
        "character_state": [_stated("character_state", f, {"old_value": f.old}) for f in ledger.states()],
        "relationships": [
            _stated("relationship", f, {"description": f.note, "to_entity": f.field})
            for f in ledger.relationships()
        ],
        "world_rules": [
            _item(
                "world_rule",
                f.subject,
                f.extra.get("field", ""),
                f.value,
                f.chapter,
                f.quote,
                {"scope": f.extra.get("scope", ""), "rule_text": f.value},
            )
            for f in opened("rule")
        ],
        "story_facts": [
            _item(
                "story_fact",
                "chapter_hook",
                str(c.number),
                c.hook,
                c.number,
                "",
                {"hook_type": c.hook_type, "strength": c.hook_strength},
            )
            for c in chapters
            if c.hook
        ],
        "timeline": [
            _item("timeline", c.location, "time", c.time, c.number, "", {"time_hint": c.time})
            for c in chapters
            if c.time
        ],
        "open_loops": [
            _item(
                "open_loop",
                f.value,
                "status",
                f.value,
                f.chapter,
                f.quote,
                {
                    "urgency": f.extra.get("urgency"),
                    "planted_chapter": f.chapter,
                    "expected_payoff": f.extra.get("due"),
                    "status": "active",
                },
            )
            for f in opened("loop")
        ],
        "reader_promises": [
            _item(
                "reader_promise",
                f.value,
                "promise",
                f.value,
                f.chapter,
                f.quote,
                {"promise_type": f.extra.get("type", ""), "target": f.extra.get("target", "")},
            )
            for f in opened("promise")
        ],
    }
    updated = max((row.committed_at for row in chapters), default="")
    meta = {"version": 1, "last_updated": updated, "total_items": sum(map(len, arrays.values()))}
    files.write_json(paths.memory, {**arrays, "meta": meta}, durable=False)
