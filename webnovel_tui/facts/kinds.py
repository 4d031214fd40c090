"""Everything that a book can know, as one class for each kind of fact.

Code that treats every kind matches on `Fact` and ends in `assert_never`, so mypy finds a forgotten one.
"""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from dataclasses import field as default
from typing import Any, Literal, Self

from webnovel_tui.facts.amounts import Number
from webnovel_tui.facts.attributes import CONDITION, HOLDER, LIFE, STATUS, Attribute, attribute_of
from webnovel_tui.facts.life_and_condition import LIVES, Fate
from webnovel_tui.storage import files

# "" is the default for the attribute's fold: replace a single value, or add to several.
Op = Literal["", "add", "remove", "set"]
ThreadKind = Literal["loop", "promise", "rule"]
Step = Literal["open", "advance", "close", "reveal", "break"]
THREAD_KINDS: tuple[ThreadKind, ...] = ("loop", "promise", "rule")


@dataclass(frozen=True, slots=True)
class BaseFact(ABC):
    """What every fact has. `subject` is an entity's id, or else the id of a secret, thread or debt."""

    subject: str
    note: str = default(default="", kw_only=True)
    quote: str = default(default="", kw_only=True)
    # model, rule, author, supplied, settings, or text for a name that was only seen there.
    source: str = default(default="author", kw_only=True)
    chapter: int = default(default=0, kw_only=True)
    # The id of the ruling that added it, if one did.
    ruling: str = default(default="", kw_only=True)
    # How many times its chapter has already stated the same thing.
    repeat: int = default(default=0, kw_only=True)
    # What its entities were called when the author ruled, since a chapter is projected on its own.
    names: Mapping[str, str] = default(default_factory=dict, kw_only=True, compare=False)

    @abstractmethod
    def identity(self) -> tuple[str, ...]:
        """What it states, apart from how that is quoted or explained."""

    @property
    def key(self) -> str:
        """A hash of `identity`, so stable across extractions. Rulings find their fact by it."""
        repeated = (str(self.repeat),) if self.repeat else ()
        return files.digest("\0".join((*self.identity(), *repeated)))[:16]

    def entities(self) -> list[str]:
        """The ids that it names."""
        return [self.subject]

    def mapped(self, ids: Mapping[str, str]) -> Self:
        """With each entity that it names replaced through `ids`."""
        return self._mapped(ids) if any(one in ids for one in self.entities()) else self

    def _mapped(self, ids: Mapping[str, str]) -> Self:
        return replace(self, subject=ids[self.subject])


@dataclass(frozen=True, slots=True)
class Introduction(BaseFact):
    """A new entity, or more about a known one. An empty part leaves the earlier one. `note` describes it."""

    type: str = ""
    name: str = ""
    tier: str = ""
    protagonist: bool = False
    # It only fills in what no other introduction says.
    weak: bool = False
    # The author's change to an entity that a commit introduced.
    edit: bool = False
    kind: Literal["entity"] = "entity"

    def identity(self) -> tuple[str, ...]:
        return self.kind, self.subject, self.type, self.name


@dataclass(frozen=True, slots=True)
class Alias(BaseFact):
    name: str = ""
    removed: bool = False
    kind: Literal["alias"] = "alias"

    def identity(self) -> tuple[str, ...]:
        return self.kind, self.subject, "removed" if self.removed else "", self.name


@dataclass(frozen=True, slots=True)
class Appearance(BaseFact):
    mentions: tuple[str, ...] = ()
    kind: Literal["appearance"] = "appearance"

    def identity(self) -> tuple[str, ...]:
        return self.kind, self.subject, "", ""


@dataclass(frozen=True, slots=True)
class Merge(BaseFact):
    """`subject` turned out to be `into`."""

    into: str = ""
    kind: Literal["merge"] = "merge"

    def identity(self) -> tuple[str, ...]:
        return self.kind, self.subject, "", self.into

    def entities(self) -> list[str]:
        return [self.subject, self.into]

    def _mapped(self, ids: Mapping[str, str]) -> Self:
        return replace(self, subject=ids.get(self.subject, self.subject), into=ids.get(self.into, self.into))


@dataclass(frozen=True, slots=True)
class State(BaseFact):
    """A value of an attribute. Pass a new one through `state.decided`, which sets its `fate`."""

    # As it was supplied, since scripts look for it by that spelling.
    field: str = ""
    value: str = ""
    old: str = ""
    op: Op = ""
    # A skill's limit or price.
    detail: str = ""
    # Whether an identity is hidden. None leaves the earlier answer.
    secret: bool | None = None
    fate: Fate | None = None
    # `value` is the JSON of something that was not supplied as text.
    is_json: bool = False
    kind: Literal["state"] = "state"

    @property
    def attribute(self) -> Attribute:
        own = attribute_of(self.field)
        if own not in (LIFE, CONDITION, STATUS):
            return own
        if self.fate is None:
            return STATUS
        return LIFE if self.fate in LIVES else CONDITION

    @property
    def json_value(self) -> Any:
        return json.loads(self.value) if self.is_json else self.value

    def identity(self) -> tuple[str, ...]:
        closed = self.attribute in (LIFE, CONDITION)
        field = STATUS.name if closed else self.attribute.name
        removal = ("remove",) if self.op == "remove" else ()
        return self.kind, self.subject, field, self.value, *removal

    def entities(self) -> list[str]:
        held = self.value and attribute_of(self.field) is HOLDER
        return [self.subject, self.value] if held else [self.subject]

    def _mapped(self, ids: Mapping[str, str]) -> Self:
        value = ids.get(self.value, self.value) if attribute_of(self.field) is HOLDER else self.value
        return replace(self, subject=ids.get(self.subject, self.subject), value=value)


@dataclass(frozen=True, slots=True)
class Relation(BaseFact):
    """`subject` is `type` to `other`. Removing with no type ends all that the two have, as `set` does."""

    other: str = ""
    type: str = ""
    # A relationship that this one takes the place of.
    old: str = ""
    op: Op = ""
    kind: Literal["relation"] = "relation"

    def identity(self) -> tuple[str, ...]:
        removal = ("remove",) if self.op == "remove" else ()
        return self.kind, self.subject, self.other, self.type, *removal

    def entities(self) -> list[str]:
        return [self.subject, self.other]

    def _mapped(self, ids: Mapping[str, str]) -> Self:
        subject, other = (ids.get(one, one) for one in self.entities())
        return replace(self, subject=subject, other=other)


@dataclass(frozen=True, slots=True)
class AccountEntry(BaseFact):
    """Money, points or counted things: a change, the balance that the text states, or both in that order."""

    unit: str = ""
    change: Number | None = None
    balance: Number | None = None
    kind: Literal["account"] = "account"

    def identity(self) -> tuple[str, ...]:
        return self.kind, self.subject, self.unit, str(self.change), str(self.balance)


@dataclass(frozen=True, slots=True)
class Secret(BaseFact):
    """A statement that not everyone knows; a lie if it is not `true`. None leaves the earlier answer."""

    content: str = ""
    true: bool | None = None
    reader_knows: bool | None = None
    # The words that would give it away.
    keywords: tuple[str, ...] = ()
    # The id of whoever told the lie.
    told_by: str = ""
    # It has come out, and everyone may know.
    public: bool = False
    # The wording that a correction replaced, by which later chapters still refer to it.
    was: str = ""
    kind: Literal["secret"] = "secret"

    def identity(self) -> tuple[str, ...]:
        return self.kind, self.content or self.subject, *(["public"] if self.public else [])

    def entities(self) -> list[str]:
        return [self.told_by] if self.told_by else []

    def _mapped(self, ids: Mapping[str, str]) -> Self:
        return replace(self, told_by=ids[self.told_by])


@dataclass(frozen=True, slots=True)
class Knowledge(BaseFact):
    """`subject` comes to know a secret or believe a lie. With `ended`, they forget it or see through it."""

    secret: str = ""
    content: str = ""
    ended: bool = False
    kind: Literal["knowledge"] = "knowledge"

    def identity(self) -> tuple[str, ...]:
        return self.kind, self.subject, self.content or self.secret, "ended" if self.ended else ""


@dataclass(frozen=True, slots=True)
class ThreadStep(BaseFact):
    """A step of a loop, a promise or a rule of the world. `subject` is its title, or whom it concerns."""

    kind: ThreadKind = "loop"
    step: Step = "open"
    content: str = ""
    # A chapter, as a number or in words.
    due: int | str = ""
    tier: str = ""
    urgency: Number | str = ""
    category: str = ""
    # Who made the promise, and to whom or over what it holds.
    maker: str = ""
    target: str = ""
    # A second title, by which another tool refers to a rule.
    label: str = ""
    # The wording that a correction replaced, by which later chapters still refer to it.
    was: str = ""

    @property
    def opens(self) -> bool:
        return self.step in ("open", "reveal")

    @property
    def ends(self) -> bool:
        return self.step in ("close", "break")

    def identity(self) -> tuple[str, ...]:
        return self.kind, "" if self.content else self.subject, self.step, self.content

    def entities(self) -> list[str]:
        """None, so that a promise is recorded even while its maker's name waits in the queue."""
        return []


@dataclass(frozen=True, slots=True)
class DebtStep(BaseFact):
    """A step in what the author owes the reader for a waived rule. `note` is the reason."""

    step: Literal["create", "pay", "balance"] = "create"
    type: str = ""
    amount: float = 1.0
    due: int = 0
    rate: float = 0.1
    interest: float | None = None
    status: str = ""
    constraint: str = ""
    rationale_type: str = ""
    payback_plan: str = ""
    kind: Literal["debt"] = "debt"

    def identity(self) -> tuple[str, ...]:
        return self.kind, self.subject, self.step, self.type

    def entities(self) -> list[str]:
        return []


Fact = (
    Introduction
    | Alias
    | Appearance
    | Merge
    | State
    | Relation
    | AccountEntry
    | Secret
    | Knowledge
    | ThreadStep
    | DebtStep
)


def fitting_step(kind: ThreadKind, step: Step) -> Step:
    """A rule is revealed where a loop or a promise is opened, and only a rule is broken."""
    of_rules: dict[Step, Step] = {"open": "reveal"}
    of_others: dict[Step, Step] = {"reveal": "open", "break": "close"}
    return (of_rules if kind == "rule" else of_others).get(step, step)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)
