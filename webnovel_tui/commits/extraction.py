"""What was read from a chapter, in the v6.2 shape. Older shapes and synonyms are read into it."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, Field, field_validator, model_validator

from webnovel_tui.book.config import Lenient
from webnovel_tui.commits.vocabulary import EVENT_TYPES


def named(*names: str, default: Any = "", **options: Any) -> Any:
    return Field(default=default, validation_alias=AliasChoices(*names), **options)


def pick(data: dict[str, Any], *names: str, default: Any = "") -> Any:
    return next((data[name] for name in names if data.get(name) not in (None, "")), default)


class Item(Lenient):
    quote: str = ""
    # model, rule, author or supplied. Empty means the same as the whole extraction.
    source: str = ""


class EntityDelta(Item):
    """A new or changed entity; or, with `to_entity`, a relationship."""

    entity_id: str = named("entity_id", "id", "suggested_id")
    action: str = "upsert"
    entity_type: str = named("entity_type", "type")
    payload: dict[str, Any] = Field(default_factory=dict)
    tier: str = ""
    desc: str = named("desc", "description")
    aliases: list[str] = Field(default_factory=list)
    current: dict[str, Any] = Field(default_factory=dict)
    is_protagonist: bool = False
    from_entity: str = named("from_entity", "from")
    to_entity: str = named("to_entity", "to")
    relationship_type: str = named("relationship_type", "relation_type")

    @model_validator(mode="after")
    def _complete(self) -> "EntityDelta":
        if self.to_entity:
            self.relationship_type, self.entity_type = self.relationship_type or self.entity_type, ""
            self.from_entity = self.from_entity or self.entity_id
        elif name := pick(self.model_extra or {}, "canonical_name", "name"):
            self.payload.setdefault("name", name)
        if not (self.from_entity or self.entity_id or self.name):
            raise ValueError("entity_id")
        return self

    @property
    def name(self) -> str:
        return str(pick(self.payload, "name", "canonical_name"))


class StateDelta(Item):
    entity_id: str = Field(min_length=1)
    field: str = named("field", "field_path", default=..., min_length=1)
    old: Any = named("old", "old_value")
    new: Any = named("new", "new_value")
    reason: str = ""


class Event(Item):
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


class Appearance(Item):
    id: str = named("id", "entity_id", default=...)
    type: str = ""
    mentions: list[str] = Field(default_factory=list)
    confidence: float = 1.0


class Advance(Item):
    """A step in an open loop, which none of the ten events records."""

    subject: str = ""
    content: str = ""
    note: str = ""


class Scene(Lenient):
    index: int = named("index", "scene_index", default=0)
    start_line: int = 0
    end_line: int = 0
    location: str = ""
    summary: str = ""
    characters: list[str] = Field(default_factory=list)


class Candidate(Lenient):
    id: str = named("id", "entity_id", "name")
    type: str = ""

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, data: Any) -> Any:
        return {"id": data} if isinstance(data, str) else data


class Uncertain(Lenient):
    """A mention that may be any of its candidates. Facts about it use the mention as their id."""

    mention: str = named("mention", "name", "text", "entity", "id")
    candidates: list[Candidate] = Field(default_factory=list)
    suggested: str = named("suggested", "adopted", "suggested_id", "chosen_id")
    confidence: float = 0.0
    context: str = named("context", "quote")
    # The id that an outside extraction used for this mention.
    stand_in: str = ""


class Extraction(Lenient):
    source: str = "supplied"
    accepted_events: list[Event] = Field(default_factory=list)
    state_deltas: list[StateDelta] = Field(default_factory=list)
    entity_deltas: list[EntityDelta] = Field(default_factory=list)
    entities_appeared: list[Appearance] = Field(default_factory=list)
    loops_advanced: list[Advance] = Field(default_factory=list)
    uncertain: list[Uncertain] = Field(default_factory=list)
    scenes: list[Scene] = Field(default_factory=list)
    summary_text: str = named("summary_text", "summary")
    handoff: str = ""
    dominant_strand: str = ""
    chapter_meta: dict[str, Any] = Field(default_factory=dict)
    # What each entity was called at the time, so that a commit reads well on its own.
    names: dict[str, str] = Field(default_factory=dict)
    # What our model claimed without a quotation that is in the text. Shown to the author, never booked.
    held: "Extraction | None" = None

    @model_validator(mode="before")
    @classmethod
    def _from_v5(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = dict(data)
        for old, new in V5_SECTIONS.items():
            if isinstance(data.get(old), list) and isinstance(data.get(new, []), list):
                data[new] = [*data.get(new, []), *data.pop(old)]
        meta = data.get("chapter_meta")
        if isinstance(meta, dict) and len(meta) == 1 and (key := next(iter(meta))).isdecimal():
            data["chapter_meta"] = meta[key]
        return data

    def sections(self) -> Iterator[tuple[str, list[Any]]]:
        """The lists whose items state facts."""
        for name in (
            "entity_deltas",
            "entities_appeared",
            "state_deltas",
            "accepted_events",
            "loops_advanced",
        ):
            yield name, getattr(self, name)

    def meta(self, group: str, key: str) -> str:
        found = self.chapter_meta.get(group)
        return str(found.get(key) or "") if isinstance(found, dict) else ""

    def document(self) -> dict[str, Any]:
        data = self.model_dump(exclude_defaults=True)
        for delta in data.get("entity_deltas", []):
            if "to_entity" not in delta:
                delta.setdefault("action", "upsert")
            elif "desc" in delta:
                delta["description"] = delta.pop("desc")
        return {"accepted_events": [], "state_deltas": [], "entity_deltas": [], "summary_text": ""} | data


V5_SECTIONS = {
    "entities_new": "entity_deltas",
    "relationships_new": "entity_deltas",
    "state_changes": "state_deltas",
}
