"""The rows of an extraction. Each says which facts it states, and which of its values name entities.

A model is offered these same classes as its schema, without the fields that are marked `Unasked`.
"""

import re
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, NamedTuple, Protocol

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema as Unasked

from webnovel_tui.book.config import LenientModel
from webnovel_tui.facts import attributes
from webnovel_tui.facts.amounts import Number, parse_amount
from webnovel_tui.facts.kinds import (
    AccountEntry,
    Alias,
    Appearance,
    Fact,
    Introduction,
    Knowledge,
    Merge,
    Op,
    Relation,
    Secret,
    State,
    ThreadKind,
    ThreadStep,
    as_text,
)
from webnovel_tui.facts.secrets import secret_id
from webnovel_tui.facts.state import states_from_value
from webnovel_tui.facts.vocabulary import by_synonym

_OPS = by_synonym(
    {
        "add": "append gain learn 新增 增加 添加 获得",
        "remove": "delete end ended lose heal 移除 删除 去掉 结束 解除 失去 痊愈",
        "set": "设为 设置",
        "": "upsert update change replace default create new 更新 变更 替换",
    }
)
_NOBODY = re.compile("无|无人|无主|没有|没人|未知|不明|不详|none|nobody|null|unknown|[-—]+", re.IGNORECASE)


def named(*names: str, default: Any = "", **options: Any) -> Any:
    """A field with synonyms. The first is the one that a model is asked for."""
    return Field(default=default, validation_alias=AliasChoices(*names), **options)


def pick(data: dict[str, Any], *names: str, default: Any = "") -> Any:
    return next((data[name] for name in names if data.get(name) not in (None, "")), default)


def split_names(text: str) -> list[str]:
    return [one.strip() for one in re.split("[、,，]", text) if one.strip()]


def _as_list(given: Any) -> Any:
    """Models give "甲、乙" or "" for a list of names."""
    return split_names(given) if isinstance(given, str) else given


def _as_amount(given: Any) -> Number | None:
    if given == "":
        return None
    if not (amount := parse_amount(given)):
        raise ValueError("not a number")
    return amount.number


Names = Annotated[list[str], BeforeValidator(_as_list)]
# A plain string in the schema, since some providers refuse an empty choice in a list of them.
Operation = Annotated[
    Op,
    BeforeValidator(lambda given: _OPS.get(str(given).strip().lower(), given)),
    WithJsonSchema({"type": "string"}),
]
Amount = Annotated[Number | None, BeforeValidator(_as_amount)]
Flag = Annotated[
    bool | None, BeforeValidator(lambda given: {"": None, "是": True, "否": False}.get(str(given), given))
]


class Newcomer(NamedTuple):
    """An entity that a row introduces, and that the book may know already. `id` is empty if none is given."""

    id: str
    name: str
    type: str
    aliases: list[str]
    # It is introduced only in passing, so a known entity of that name is meant whatever the id.
    weak: bool = False


class LinkedEntity(NamedTuple):
    id: str
    # Whether the book knew the entity already, and whether by this name.
    known: bool
    by_name: bool


class Linker(Protocol):
    """Turns the names in a row into ids."""

    def introduce(self, newcomer: Newcomer) -> LinkedEntity: ...

    def entity(self, reference: str, type_: str = "", name: str = "") -> str:
        """A shared name becomes a question for the author, and an unknown one a new entity."""

    def known(self, reference: str) -> str:
        """For a value that may be no entity at all. An unknown one comes back as it is."""


def quote_last(schema: dict[str, Any]) -> None:
    """A provider's grammar may allow keys only in the schema's order, which must be the prompt's."""
    schema["properties"]["quote"] = schema["properties"].pop("quote")


class ExtractionRow(LenientModel):
    model_config = ConfigDict(json_schema_extra=quote_last)

    quote: str = ""
    # model, rule, author or supplied. Empty means the same as the whole extraction.
    source: Unasked[str] = ""

    @abstractmethod
    def stated(self) -> Iterator[Fact]: ...

    @abstractmethod
    def link(self, linker: Linker) -> None: ...

    def introduce(self, linker: Linker) -> None:
        """Called on every row before any is linked, since a row may name someone from a later one."""

    def facts(self) -> list[Fact]:
        return [replace(fact, quote=self.quote, source=self.source) for fact in self.stated()]

    def is_empty(self) -> bool:
        """Whether it was meant to state a fact, but lacks a needed value."""
        return not self.facts()

    def proving_names(self, names: dict[str, str]) -> list[str]:
        """The names whose presence in the text is proof enough of it. `names` is by id."""
        return []


class EntityRow(ExtractionRow):
    entity_id: Unasked[str] = named("entity_id", "id", "suggested_id")
    given_name: str = named("name", "canonical_name", exclude=True)
    action: Unasked[str] = "upsert"
    entity_type: str = named("type", "entity_type")
    payload: Unasked[dict[str, Any]] = Field(default_factory=dict)
    tier: str = ""
    desc: str = named("desc", "description")
    aliases: Names = Field(default_factory=list)
    current: Unasked[dict[str, Any]] = Field(default_factory=dict)
    is_protagonist: Unasked[bool] = False

    @model_validator(mode="after")
    def _complete(self) -> "EntityRow":
        if self.given_name.strip():
            self.payload.setdefault("name", self.given_name.strip())
        if not (self.entity_id or self.name):
            raise ValueError("name")
        return self

    @property
    def name(self) -> str:
        return str(pick(self.payload, "name", "canonical_name"))

    def stated(self) -> Iterator[Fact]:
        subject, tier = self.entity_id or self.name, self.tier or as_text(self.payload.get("tier"))
        hero = self.is_protagonist or tier == "主角"
        note = self.desc or as_text(pick(self.payload, "desc", "description"))
        if self.name or self.entity_type or tier or note or hero:
            tier = "核心" if tier == "主角" else tier
            yield Introduction(subject, self.entity_type, self.name, tier, protagonist=hero, note=note)
        listed = self.payload.get("aliases")
        for alias in (*self.aliases, *(listed if isinstance(listed, list) else ())):
            yield Alias(subject, as_text(alias))
        for field, value in self.current.items():
            yield from states_from_value(State(subject, field), value)

    def introduce(self, linker: Linker) -> None:
        newcomer = Newcomer(self.entity_id, self.name, self.entity_type, self.aliases)
        match = linker.introduce(newcomer)
        self.entity_id = match.id
        if match.known and match.id != newcomer.id and self.name:
            if not match.by_name:
                self.aliases = [*self.aliases, self.name]
            # It may be only an alias, which must not become the name.
            self.payload = {k: v for k, v in self.payload.items() if k not in ("name", "canonical_name")}

    def link(self, linker: Linker) -> None:
        for field, value in self.current.items():
            self.current[field] = linked_value(field, value, linker)

    def is_empty(self) -> bool:
        return False

    def proving_names(self, names: dict[str, str]) -> list[str]:
        return [*self.aliases, self.name]


class AppearanceRow(ExtractionRow):
    id: str = named("id", "entity_id", "name", default=..., min_length=1)
    type: Unasked[str] = ""
    mentions: Names = Field(default_factory=list)
    confidence: Unasked[float] = 1.0

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, data: Any) -> Any:
        return {"id": data} if isinstance(data, str) else data

    def stated(self) -> Iterator[Fact]:
        if self.id != "NEW":
            yield Appearance(self.id, tuple(self.mentions))

    def link(self, linker: Linker) -> None:
        if self.id != "NEW":
            self.id = linker.entity(self.id, self.type, next(iter(self.mentions), ""))

    def is_empty(self) -> bool:
        return False

    def proving_names(self, names: dict[str, str]) -> list[str]:
        return [*self.mentions, names.get(self.id, self.id)]


class MergeRow(ExtractionRow):
    entity_id: str = named("entity_id", "from", "name", default=..., min_length=1)
    into: str = named("is", "into", "to", default=..., min_length=1)

    def stated(self) -> Iterator[Fact]:
        yield Merge(self.entity_id, self.into)

    def link(self, linker: Linker) -> None:
        self.entity_id, self.into = linker.entity(self.entity_id), linker.entity(self.into)


def linked_value(field: str, value: Any, linker: Linker) -> Any:
    if attributes.attribute_of(field) is not attributes.HOLDER or not isinstance(value, str):
        return value
    return "" if _NOBODY.fullmatch(value.strip()) else linker.known(value)


def subject_type(field: str) -> str:
    """The type of entity that must be meant, if only one has this attribute."""
    types = attributes.attribute_of(field).types
    return types[0] if len(types) == 1 else ""


class StateRow(ExtractionRow):
    entity_id: str = named("entity_id", "entity", "name", default=..., min_length=1)
    field: str = named("field", "field_path", "attribute", default=..., min_length=1)
    old: Any = named("old", "old_value", "from", "before")
    new: Any = named("new", "new_value", "value", "to", "after", default=None)
    op: Operation = ""
    detail: str = ""
    secret: Flag = None
    reason: Unasked[str] = ""

    def stated(self) -> Iterator[Fact]:
        blank = State(self.entity_id, self.field, op=self.op, detail=self.detail, secret=self.secret)
        return states_from_value(replace(blank, note=self.reason), self.new, self.old)

    def is_empty(self) -> bool:
        """A value that was left out must not erase the one on record. A thing may have no holder, though."""
        attribute = attributes.attribute_of(self.field)
        if self.new not in (None, "") or self.old or attribute is attributes.HOLDER:
            return False
        if attribute.fold == "several":
            return not (attribute is attributes.HEALTH and self.op == "remove")
        return self.new is None and self.op != "remove"

    def link(self, linker: Linker) -> None:
        self.entity_id = linker.entity(self.entity_id, subject_type(self.field))
        self.new, self.old = (linked_value(self.field, value, linker) for value in (self.new, self.old))


class RelationRow(ExtractionRow):
    from_entity: str = named("from", "from_entity", "entity_id", "id", default=..., min_length=1)
    to_entity: str = named("to", "to_entity", default=..., min_length=1)
    relationship_type: str = named("type", "relationship_type", "relation_type", "entity_type")
    old: str = named("old", "old_type")
    op: Operation = ""
    description: Unasked[str] = named("description", "desc")
    action: Unasked[str] = ""

    @model_validator(mode="before")
    @classmethod
    def _own_type_first(cls, data: Any) -> Any:
        """As an entity delta, its `type` may be an entity's."""
        if isinstance(data, dict) and pick(data, "relationship_type", "relation_type"):
            return {key: value for key, value in data.items() if key != "type"}
        return data

    def stated(self) -> Iterator[Fact]:
        op = "remove" if self.action == "remove" else self.op
        # Where a pair has one relationship, a removal ends it whatever type it names.
        type_ = "" if (self.action, self.op) == ("remove", "set") else self.relationship_type
        yield Relation(self.from_entity, self.to_entity, type_, self.old, op, note=self.description)

    def link(self, linker: Linker) -> None:
        self.from_entity, self.to_entity = linker.entity(self.from_entity), linker.entity(self.to_entity)


class AccountRow(ExtractionRow):
    entity_id: str = named("entity_id", "entity", "owner", "name", default=..., min_length=1)
    unit: str = named("unit", "currency", "field", default=..., min_length=1)
    change: Amount = named("change", "delta", default=None)
    balance: Amount = None
    note: str = named("note", "reason")
    op: Unasked[Operation] = ""

    @model_validator(mode="after")
    def _has_a_number(self) -> "AccountRow":
        if self.change is None and self.balance is None:
            raise ValueError("change, balance")
        return self

    def stated(self) -> Iterator[Fact]:
        # Models fill in a change of 0 beside a balance.
        change = None if self.change == 0 and self.balance is not None else self.change
        if change and self.op == "remove":
            change = -abs(change)
        yield AccountEntry(self.entity_id, self.unit.strip(), change, self.balance, note=self.note)

    def link(self, linker: Linker) -> None:
        self.entity_id = linker.entity(self.entity_id)


class SecretRow(ExtractionRow):
    id: str = ""
    content: str = ""
    true: Flag = named("true", "is_true", default=None)
    reader_knows: Flag = None
    keywords: Names = Field(default_factory=list)
    told_by: str = ""
    known_by: Names = named("known_by", "believed_by", default=[])
    dropped_by: Names = Field(default_factory=list)
    public: Flag = None
    op: Unasked[Operation] = ""
    # The wording of the known secret that `id` refers to, in case the chapter that stated it is rewritten.
    about: Unasked[str] = ""

    @model_validator(mode="after")
    def _is_identified(self) -> "SecretRow":
        if not (self.id.strip() or self.content.strip()):
            raise ValueError("id, content")
        return self

    def stated(self) -> Iterator[Fact]:
        secret, content = self.id or secret_id(self.content), self.content or self.about
        says_more = (
            self.keywords or self.told_by or self.public or (self.true, self.reader_knows) != (None, None)
        )
        if self.content or says_more or not (self.known_by or self.dropped_by):
            yield Secret(
                secret,
                content,
                true=self.true,
                reader_knows=self.reader_knows,
                keywords=tuple(self.keywords),
                told_by=self.told_by,
                public=bool(self.public),
            )
        yield from (Knowledge(one, secret, content, ended=self.op == "remove") for one in self.known_by)
        yield from (Knowledge(one, secret, content, ended=True) for one in self.dropped_by)

    def link(self, linker: Linker) -> None:
        self.known_by = [linker.entity(one) for one in self.known_by]
        self.dropped_by = [linker.entity(one) for one in self.dropped_by]
        self.told_by = self.told_by and linker.entity(self.told_by)


class AdvanceRow(ExtractionRow):
    """A step in an open thread, which none of the ten events records."""

    kind: ThreadKind = "loop"
    subject: str = named("subject", "id")
    content: str = ""
    note: str = ""

    def stated(self) -> Iterator[Fact]:
        yield ThreadStep(self.subject, self.kind, "advance", self.content, note=self.note)

    def link(self, linker: Linker) -> None:
        pass
