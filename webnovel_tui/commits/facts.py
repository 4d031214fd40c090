"""One shape for everything the book knows.

kind        subject   field                  value
entity      id        type                   name          (an empty part leaves the earlier one)
alias       id        empty, or removed      the alias
appearance  id
state       id        field, dotted          new value
relation    from      to                     type          (empty when it has ended)
merge       id                               the id that it turned out to be
loop        slug      open, advance, close   content
promise     slug      open, advance, close   content
rule        slug      reveal, break          content
debt        id        create, pay, balance   debt type
"""

import json
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from webnovel_tui.book import files
from webnovel_tui.commits.artifacts import Decision
from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.extraction import EntityDelta, Event, Extraction, pick
from webnovel_tui.commits.summary import advanced_loops
from webnovel_tui.commits.vocabulary import ITEM, PERSON, aspect

NO_EXTRA: Mapping[str, Any] = MappingProxyType({})
THREADS = ("loop", "promise", "rule")
# The steps that start one.
OPENS = ("open", "reveal")
ABOUT_ENTITIES = ("entity", "alias", "appearance", "state", "relation", "merge")
_OLD = ("old", "from", "old_value", "previous_state")
_NEW = ("new", "to", "new_value", "new_state")
THREAD_EVENTS = {
    "open_loop_created": ("loop", "open"),
    "open_loop_closed": ("loop", "close"),
    "promise_created": ("promise", "open"),
    "promise_paid_off": ("promise", "close"),
}


class Fact(NamedTuple):
    kind: str
    subject: str
    field: str = ""
    value: str = ""
    old: str = ""
    note: str = ""
    quote: str = ""
    source: str = "author"
    chapter: int = 0
    extra: Mapping[str, Any] = NO_EXTRA

    @property
    def key(self) -> str:
        """The same whenever a chapter states the same thing, however it is quoted or explained."""
        subject = "" if self.kind in THREADS and self.value else self.subject
        return files.digest("\0".join((self.kind, subject, self.field, self.value)))[:16]

    @property
    def json_value(self) -> Any:
        return self.extra.get("json", self.value)

    def entities(self) -> list[str]:
        if self.kind not in ABOUT_ENTITIES:
            return []
        held = self.kind == "state" and aspect(self.field) == "holder"
        other = self.field if self.kind == "relation" else self.value if held or self.kind == "merge" else ""
        return [self.subject, other] if other else [self.subject]

    def mapped(self, ids: Mapping[str, str]) -> "Fact":
        """With each entity that it names replaced through `ids`."""
        named = self.entities()
        if not any(name in ids for name in named):
            return self
        changed = self._replace(subject=ids.get(self.subject, self.subject))
        other = ids.get(named[-1], named[-1])
        if len(named) == 1:
            return changed
        return changed._replace(field=other) if self.kind == "relation" else changed._replace(value=other)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def facts_of(commit: Commit, *, held: bool = False) -> list[Fact]:
    """What the commit states, in order, whatever its verdict. Facts on an unsettled name are left out."""
    extraction = commit.extraction_result.held if held else commit.extraction_result
    if extraction is None:
        return []
    decisions = commit.disambiguation_result.decisions
    ids: dict[str, str] = {}
    facts = list(_stated(extraction))
    for item in commit.extraction_result.uncertain:
        decision = decisions.get(item.mention, Decision())
        ids |= dict.fromkeys(filter(None, (item.mention, item.stand_in)), decision.id)
        if decision.id and not held:
            facts += _decided(item.mention, item.context, decision)
    unique: dict[tuple[str, ...], Fact] = {}
    for fact in facts:
        if all(ids.get(name, name) for name in fact.entities()):
            fact = fact.mapped(ids)._replace(chapter=commit.number, source=fact.source or extraction.source)
            # A state may leave a value and return to it within one chapter.
            unique.setdefault((*fact[:4], fact.old if fact.kind == "state" else ""), fact)
    return list(unique.values())


def _decided(mention: str, quote: str, decision: Decision) -> Iterator[Fact]:
    said = Fact("appearance", decision.id, quote=quote, source=decision.by)
    if decision.new_name:
        yield said._replace(kind="entity", field=decision.new_type or PERSON, value=decision.new_name)
    if decision.alias and mention != decision.new_name:
        yield said._replace(kind="alias", value=mention)
    yield said._replace(extra={"mentions": [mention]})


def _stated(extraction: Extraction) -> Iterator[Fact]:
    for delta in extraction.entity_deltas:
        yield from (f._replace(quote=delta.quote, source=delta.source) for f in _from_delta(delta))
    for seen in extraction.entities_appeared:
        if seen.id != "NEW":
            extra = {"mentions": seen.mentions, "confidence": seen.confidence}
            yield Fact("appearance", seen.id, quote=seen.quote, source=seen.source, extra=extra)
    changed = {(delta.entity_id, aspect(delta.field)) for delta in extraction.state_deltas}
    for event in extraction.accepted_events:
        for fact in _from_event(event):
            if fact.kind != "state" or (fact.subject, aspect(fact.field)) not in changed:
                yield fact._replace(quote=event.quote, source=event.source)
    for change in extraction.state_deltas:
        for fact in _states(change.entity_id, change.field, change.new, change.old, change.reason):
            yield fact._replace(quote=change.quote, source=change.source)
    for step in extraction.loops_advanced:
        yield Fact("loop", step.subject, "advance", step.content, "", step.note, step.quote, step.source)
    for content in advanced_loops(extraction):
        yield Fact("loop", "", "advance", content, source="")


def _states(subject: str, field: str, new: Any, old: Any = "", note: Any = "") -> Iterator[Fact]:
    if isinstance(new, dict) and new:
        for key, value in new.items():
            yield from _states(
                subject, f"{field}.{key}", value, old.get(key) if isinstance(old, dict) else "", note
            )
    else:
        extra = NO_EXTRA if isinstance(new, str) else {"json": new}
        yield Fact("state", subject, field, as_text(new), as_text(old), as_text(note), extra=extra)


def _from_delta(delta: EntityDelta) -> Iterator[Fact]:
    if delta.to_entity:
        kind = "" if delta.action == "remove" else delta.relationship_type
        yield Fact("relation", delta.from_entity, delta.to_entity, kind, note=delta.desc)
        return
    subject, tier = delta.entity_id or delta.name, delta.tier or as_text(delta.payload.get("tier"))
    hero = delta.is_protagonist or tier == "主角"
    extra = {"tier": "核心" if tier == "主角" else tier, "protagonist": hero}
    note = delta.desc or as_text(pick(delta.payload, "desc", "description"))
    if delta.name or delta.entity_type or tier or note or hero:
        given = {key: value for key, value in extra.items() if value}
        yield Fact("entity", subject, delta.entity_type, delta.name, note=note, extra=given)
    listed = delta.payload.get("aliases")
    for alias in (*delta.aliases, *(listed if isinstance(listed, list) else ())):
        yield Fact("alias", subject, value=as_text(alias))
    for field, value in delta.current.items():
        yield from _states(subject, field, value)


def _from_event(event: Event) -> Iterator[Fact]:
    kind, subject, payload = event.event_type, event.subject, event.payload

    def text(*names: str, default: str = "") -> str:
        return as_text(pick(payload, *names, default=default))

    if kind in THREAD_EVENTS:
        content = text("content", "unanswered_question", "description")
        extra = {
            "due": pick(payload, "expected_payoff", "loop_deadline", "target_chapter", "due_chapter"),
            "tier": pick(payload, "tier", "level"),
            "urgency": pick(payload, "urgency"),
            "type": pick(payload, "loop_type", "type"),
            "target": pick(payload, "target"),
        }
        thread, step = THREAD_EVENTS[kind]
        note = text("note", "resolution", "answer")
        yield Fact(thread, subject, step, content, note=note, extra={k: v for k, v in extra.items() if v})
    elif kind == "relationship_changed":
        ends = text("from_entity", "from", default=subject), text("to_entity", "to")
        if ends[1]:
            yield Fact(
                "relation",
                *ends,
                text("relationship_type", "relation_type", "type"),
                note=text("description"),
            )
    elif kind == "artifact_obtained":
        item = text(
            "artifact_id", default=subject if text("owner", "holder") else text("name", default=subject)
        )
        # Weak, because it only fills what no entity delta has said.
        yield Fact("entity", item, ITEM, text("name"), note=text("description"), extra={"weak": True})
        if owner := text("owner", "holder", default="" if subject == item else subject):
            yield Fact("state", item, "holder", owner, note=text("description"))
        if text("location"):
            yield Fact("state", item, "location", text("location"))
    elif kind.startswith("world_rule"):
        broken = kind == "world_rule_broken"
        content = text("rule_content", "rule", *(("base_value",) if broken else ()), "description", "field")
        extra = {"category": text("rule_category", "domain"), "scope": text("scope"), "field": text("field")}
        note = text("proposed_value", "description") if broken else ""
        step = "break" if broken else "reveal"
        yield Fact("rule", subject, step, content, note=note, extra={k: v for k, v in extra.items() if v})
    else:
        field = text("field", "field_path", default="realm" if kind == "power_breakthrough" else "status")
        new = pick(payload, *_NEW, default=text("description"))
        if new != "":
            who = text("entity_id", default=subject)
            yield from _states(who, field, new, pick(payload, *_OLD), text("reason"))
