"""webnovel-writer's ten events, each a type and a payload of loosely named keys."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field, field_validator

from webnovel_tui.facts.kinds import (
    Fact,
    Introduction,
    Op,
    Relation,
    State,
    Step,
    ThreadKind,
    ThreadStep,
    as_text,
)
from webnovel_tui.facts.state import states_from_value
from webnovel_tui.facts.vocabulary import ITEM, by_synonym
from webnovel_tui.interchange.rows import ExtractionRow, Linker, Newcomer, linked_value, pick, subject_type

EVENT_TYPES = by_synonym(
    {
        "character_state_changed": "character_state character_state_change state_changed",
        "power_breakthrough": "breakthrough power_up",
        "relationship_changed": "relationship_change relation_changed",
        "world_rule_revealed": "world_rule rule_revealed",
        "world_rule_broken": "rule_broken",
        "artifact_obtained": "artifact item_obtained",
        "open_loop_created": "open_loop mystery_introduction mystery_introduced unresolved_thread scene_open",
        "open_loop_closed": "loop_closed",
        "promise_created": "promise",
        "promise_paid_off": "promise_resolved promise_fulfilled",
    }
)
THREAD_EVENTS: dict[str, tuple[ThreadKind, Step]] = {
    "open_loop_created": ("loop", "open"),
    "open_loop_closed": ("loop", "close"),
    "promise_created": ("promise", "open"),
    "promise_paid_off": ("promise", "close"),
    "world_rule_revealed": ("rule", "reveal"),
    "world_rule_broken": ("rule", "break"),
}
_STATE_EVENTS = ("character_state_changed", "power_breakthrough")
_OLD = ("old", "from", "old_value", "previous_state")
_NEW = ("new", "to", "new_value", "new_state")
_DUE = ("expected_payoff", "loop_deadline", "target_chapter", "due_chapter")


class Event(ExtractionRow):
    event_id: str = ""
    chapter: int = 0
    event_type: str
    subject: str = Field(min_length=1)
    payload: dict[str, Any] = Field(default_factory=dict)

    @field_validator("event_type")
    @classmethod
    def _known(cls, given: str) -> str:
        if given not in EVENT_TYPES:
            raise ValueError(f"{given} ∉ {', '.join(dict.fromkeys(EVENT_TYPES.values()))}")
        return EVENT_TYPES[given]

    @classmethod
    def of(cls, step: ThreadStep) -> "Event":
        """For a step that opens or ends a thread."""
        # The only event that ends a rule is `world_rule_broken`, so an expired rule is marked `lapsed`.
        lapsed = (step.kind, step.step) == ("rule", "close")
        wanted = step.kind, "break" if lapsed else step.step
        [event_type] = (name for name, meaning in THREAD_EVENTS.items() if meaning == wanted)
        payload = {
            "rule_content" if step.kind == "rule" else "content": step.content,
            "description" if step.kind == "rule" else "note": step.note,
            "expected_payoff": step.due,
            "lapsed": lapsed,
            "tier": step.tier,
            "maker": step.maker,
            "target": step.target,
        }
        return cls(
            event_type=event_type,
            subject=step.subject or step.content,
            payload={key: value for key, value in payload.items() if value},
            quote=step.quote,
        )

    def _text(self, *names: str, default: str = "") -> str:
        return as_text(pick(self.payload, *names, default=default))

    def stated(self) -> Iterator[Fact]:
        text = self._text
        if self.event_type in THREAD_EVENTS:
            kind, step = THREAD_EVENTS[self.event_type]
            yield self._rule(step) if kind == "rule" else self._thread(kind, step)
        elif self.event_type == "artifact_obtained":
            yield from self._artifact()
        elif self.event_type == "relationship_changed":
            if other := text("to_entity", "to"):
                op: Op = "set" if text("op") == "set" else ""
                if text("op", "action") == "remove":
                    op = "remove"
                yield Relation(
                    text("from_entity", "from", default=self.subject),
                    other,
                    text("relationship_type", "relation_type", "type", "new"),
                    old=text("old", "old_type"),
                    op=op,
                    note=text("description"),
                )
        elif (new := pick(self.payload, *_NEW, default=text("description", "content"))) != "":
            blank = State(text("entity_id", default=self.subject), self._field, note=text("reason"))
            yield from states_from_value(blank, new, pick(self.payload, *_OLD))

    @property
    def _field(self) -> str:
        usual = "realm" if self.event_type == "power_breakthrough" else "status"
        return self._text("field", "field_path", default=usual)

    def _thread(self, kind: ThreadKind, step: Step) -> ThreadStep:
        text, due, urgency = self._text, pick(self.payload, *_DUE), pick(self.payload, "urgency")
        return ThreadStep(
            self.subject,
            kind,
            step,
            text("content", "unanswered_question", "description"),
            due=due if type(due) is int else as_text(due),
            tier=text("tier", "level"),
            urgency=urgency if type(urgency) in (int, float) else as_text(urgency),
            category=text("loop_type", "type"),
            label=text("title", "loop_id"),
            maker=text("maker", "by"),
            target=text("target"),
            note=text("note", "resolution", "answer"),
        )

    def _rule(self, step: Step) -> ThreadStep:
        text, broken = self._text, step == "break"
        return ThreadStep(
            self.subject,
            "rule",
            "close" if broken and self.payload.get("lapsed") else step,
            text("rule_content", "rule", "base_value" if broken else "", "content", "description", "field"),
            category=text("rule_category", "domain"),
            target=text("scope"),
            label=text("field"),
            note=text("proposed_value", "note", "description") if broken else "",
        )

    def _item_and_owner(self) -> tuple[str, str]:
        """The subject may be the item, its new owner, or only a title for the event."""
        item = self._text("artifact_id", "name", "item", default=self.subject)
        is_owner = self.subject not in (item, self._text("name", "item"))
        return item, self._text("owner", "holder", default=self.subject if is_owner else "")

    def _artifact(self) -> Iterator[Fact]:
        (item, owner), note = self._item_and_owner(), self._text("description")
        if not self._text("artifact_id") and self.subject.isascii() and self._text("owner", "holder"):
            item = self.subject  # webnovel-writer's commits give the id there.
        yield Introduction(item, ITEM, self._text("name", "item"), weak=True, note=note)
        if owner:
            yield State(item, "holder", owner, note=note)
        if place := self._text("location"):
            yield State(item, "location", place)

    def introduce(self, linker: Linker) -> None:
        if self.event_type != "artifact_obtained":
            return
        reference, owner = self._item_and_owner()
        given = self._text("artifact_id")
        if not given and self.subject.isascii() and linker.known(owner) != linker.known(self.subject):
            given = self.subject
        name = self._text("name", "item", default=reference)
        item, known, _ = linker.introduce(Newcomer(given, name, ITEM, [], weak=True))
        if not known:
            self.payload.setdefault("name", name)
        if owner:
            self.payload["holder" if "holder" in self.payload else "owner"] = owner
        self.payload["artifact_id"] = item
        self.subject = linker.known(owner) if self.subject == owner else item

    def link(self, linker: Linker) -> None:
        payload = self.payload
        if self.event_type in THREAD_EVENTS:
            for key in ("maker", "target"):
                if isinstance(payload.get(key), str):
                    payload[key] = linker.known(payload[key])
            return
        if self.event_type == "artifact_obtained":
            keys = ["owner", "holder"]
        elif self.event_type in _STATE_EVENTS:
            keys = ["entity_id"]
            for key in {*_OLD, *_NEW} & payload.keys():
                payload[key] = linked_value(self._field, payload[key], linker)
        else:
            keys = ["from_entity", "from", "to_entity", "to"]
        for key in keys:
            if payload.get(key) and isinstance(payload[key], str):
                payload[key] = linker.entity(payload[key])
        if self.event_type == "artifact_obtained" or pick(payload, *keys[:2]):
            self.subject = linker.known(self.subject)
        else:
            self.subject = linker.entity(self.subject, subject_type(self._field))
