"""An entity's attributes: reading a new value, and folding its values into what holds now."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from webnovel_tui.facts import attributes
from webnovel_tui.facts.accounts import entry_of
from webnovel_tui.facts.amounts import parse_amount
from webnovel_tui.facts.attributes import Attribute, Declared, attribute_of, fold_of, topic_of
from webnovel_tui.facts.kinds import State, as_text
from webnovel_tui.facts.life_and_condition import GONE, Fate, plain_fate
from webnovel_tui.facts.names import bare, member_named

JOINER = "；"
_YES, _NO = ("true", "yes", "是"), ("false", "no", "否")
_FULLY_HEALED = re.compile(
    "(?:伤势?|伤病|身体|全部|全身)?(?:都|均|尽)?(?:已经?)?(?:完全|彻底)?(?:痊愈|康复|[伤治]?愈|恢复(?:如初|健康|正常)?|好了)了?"
    "|健康|无伤|无恙|正常|良好|完好|无|healed|healthy|recovered|cured|fine|none"
)
_HEALED = re.compile(
    "(?P<wound>.{2,}?)[，,]?(?:已经?)?(?:完全|彻底)?(?<![未没渐半本乎能可待难将在会年天月日后])(?:痊愈|康复|治[愈好]|愈合|已愈|已解)了?"
)
_GENERIC_AILMENT_CHARACTERS = frozenset("身受了的重轻旧伤势病负有")
_UNKNOWN_PLACE = re.compile("未知|不明|不详|unknown")
_CLAIMED: dict[str, Fate] = {"spent": "spent", "lost": "lost", "booked": "whole"}


def with_fate(fact: State) -> State:
    """With the life or condition that it states, if any. This is the only place that reads them from text."""
    return replace(fact, fate=None if fact.op == "remove" else _fate(fact.field, fact.value.strip().lower()))


def _fate(field_name: str, value: str) -> Fate | None:
    attribute = attribute_of(field_name)
    if attribute is attributes.LIFE and value in _YES + _NO:
        asks_if_dead = bool(re.search("dead|deceased|死亡", field_name.lower()))
        return "dead" if (value in _YES) == asks_if_dead else "alive"
    if attribute in (attributes.LIFE, attributes.CONDITION, attributes.STATUS):
        return plain_fate(value)
    if attribute is attributes.CLAIM:
        return _CLAIMED.get(value)
    if attribute is attributes.QUANTITY and (amount := parse_amount(value)) and not amount.signed:
        return "whole" if amount.number else "spent"
    if attribute is attributes.HEALTH and plain_fate(value) == "dead":
        return "dead"
    if attribute is attributes.LOCATION and plain_fate(value) == "missing":
        return "missing"
    return None


def states_from_value(blank: State, new: Any, old: Any = "") -> Iterator[State]:
    """The facts in a value of any JSON shape: one for each key of an object, or each member of a list."""
    if isinstance(new, dict) and new:
        for key, value in new.items():
            inner = replace(blank, field=f"{blank.field}.{key}")
            yield from states_from_value(inner, value, old.get(key) if isinstance(old, dict) else "")
    elif attribute_of(blank.field).fold == "several" and (members := _members(blank.field, new)):
        before = _members(blank.field, old)
        dropped = [member for member in before if member not in members]
        for place, member in enumerate(members):
            # Only the first member of a list that is set may clear the earlier ones.
            op = "add" if blank.op == "set" and place else blank.op
            replaces = dropped.pop(0) if dropped and member not in before else ""
            yield with_fate(replace(blank, value=member, old=replaces, op=op))
        if attribute_of(blank.field) is not attributes.ABILITY:
            yield from (replace(blank, value=member, op="remove") for member in dropped)
    else:
        is_json = not isinstance(new, str) and new is not None
        yield with_fate(replace(blank, value=as_text(new), old=as_text(old), is_json=is_json))


def _members(field_name: str, value: Any) -> list[str]:
    if isinstance(value, list):
        named = (member.get("name", member) if isinstance(member, dict) else member for member in value)
        return [as_text(member) for member in named if member not in ("", None)]
    if attribute_of(field_name) is attributes.HEALTH and isinstance(value, str):
        # 左臂已痊愈，右腿中箭 ends one wound and begins another.
        value = re.sub("(?<=已痊愈|已康复|已愈合)[，,](?=[左右])", JOINER, value)
    # Elsewhere 、 is as often inside one value: 峨眉、青城两派掌门.
    joiners = {attributes.ABILITY: "；、", attributes.KNOWS: "\n"}.get(attribute_of(field_name), "；")
    parts = re.split(rf"[{joiners}](?![^（(]*[）)])", value) if isinstance(value, str) else []
    return [part.strip() for part in parts if part.strip()]


def accumulates(fact: State) -> bool:
    """Whether it still matters after a later value of the same field."""
    return bool(fact.fate) or fact.op in ("add", "remove") or fact.attribute.fold == "several"


def heals_all(fact: State) -> bool:
    return fact.attribute is attributes.HEALTH and bool(
        _FULLY_HEALED.fullmatch(fact.value.strip("。 ").lower())
    )


def faded(fact: State, at: int) -> bool:
    """Whether nothing has confirmed this passing state for so long that it is only "last known"."""
    limit = fact.attribute.fades_after
    return bool(limit and fact.chapter and at - fact.chapter > limit)


def is_trait(fact: State) -> bool:
    """A skill, a look or a note in the story bible, which a card lists after what changes by chapter."""
    if fact.source == "settings" and fact.attribute not in attributes.ATTRIBUTES:
        return True
    return fact.attribute.fold == "several" and not fact.attribute.fades_after


def _restates_death(fact: State, fated: State | None) -> bool:
    """A burial or a later mention must not move the chapter in which someone died."""
    if fated is None or fact.ruling:
        return False
    return fact.fate == fated.fate == "dead" and fact.chapter > fated.chapter > 0


def in_order(values: Iterable[State]) -> list[State]:
    """As the registry lists their attributes, and within one the newest first."""
    places = {attribute: place for place, attribute in enumerate(attributes.ATTRIBUTES)}
    return sorted(values, key=lambda fact: (places.get(fact.attribute, len(places)), -fact.chapter))


class Slot(NamedTuple):
    """One attribute of one entity."""

    # The spelling under which scripts find it.
    key: str
    values: tuple[State, ...]
    # The newest fact on it, which may be the one that emptied it.
    last: State


@dataclass(frozen=True)
class EntityState:
    """What holds for one entity. Its numbers are in its accounts."""

    # By attribute name, the most recently changed last.
    slots: Mapping[str, Slot] = field(default_factory=dict)
    # The newest fact that stated its life or condition.
    fated: State | None = None

    def after(self, facts: Iterable[State], declared: Declared) -> "EntityState":
        slots, fated = dict(self.slots), self.fated
        for fact in facts:
            if _restates_death(fact, fated):
                continue
            if fact.fate:
                fated = fact
            elif fated and fact.op == "remove" and (fact.field, fact.value) == (fated.field, fated.value):
                fated = None
            if fact.fate == "dead":
                slots = {name: slot for name, slot in slots.items() if not slot.last.attribute.ends_at_death}
            note = slots.get(attributes.STATUS.name)
            if fact.fate and fact.old and note and member_named(fact.old, [note.last.value]) is not None:
                # A fate (获救) replaces the free-text status (被抓走) that its `old` names.
                del slots[attributes.STATUS.name]
            if entry_of(fact, declared):
                continue
            before = slots.pop(fact.attribute.name, None)
            # An English spelling is a script's own key, so a later label such as 伤病 does not displace it.
            key = before.key if before and before.key.isascii() and not fact.field.isascii() else fact.field
            values = _fold_value(before.values if before else (), fact, declared)
            slots[fact.attribute.name] = Slot(key, values, fact)
        return EntityState(slots, fated)

    def mapped(self, ids: Mapping[str, str]) -> "EntityState":
        """With its holder under the id that they now go by."""
        slot = self.slots.get(attributes.HOLDER.name)
        if not slot or slot.last.value not in ids:
            return self
        held = Slot(slot.key, tuple(fact.mapped(ids) for fact in slot.values), slot.last.mapped(ids))
        return EntityState({**self.slots, attributes.HOLDER.name: held}, self.fated)

    @cached_property
    def gone(self) -> State | None:
        """The fact by which it is dead, missing, spent or lost, unless it has turned up since."""
        fact = self.fated
        if not fact or fact.fate not in GONE:
            return None
        place, holder = self.get(attributes.LOCATION), self.get(attributes.HOLDER)
        placed = place and place.chapter > fact.chapter and not _UNKNOWN_PLACE.search(place.value)
        found = holder and holder.chapter > fact.chapter
        if (fact.fate == "missing" and placed) or (fact.fate in ("missing", "lost") and found):
            return None
        return fact

    @property
    def fate(self) -> Fate | None:
        """Dead, missing, spent or lost, if it is."""
        return self.gone.fate if self.gone else None

    def _outdated(self, fact: State) -> bool:
        if fact.attribute is attributes.LOCATION:
            # A thing is no longer where its last holder kept it.
            holder = self.get(attributes.HOLDER)
            return bool(holder and holder.chapter > fact.chapter)
        closed = fact.attribute in (attributes.LIFE, attributes.CONDITION)
        return closed and (fact != self.fated or (fact.fate in GONE and not self.gone))

    @cached_property
    def current(self) -> list[State]:
        """Every value that holds, for a card or a prompt. What it knows is listed with the secrets."""
        values = (fact for slot in self.slots.values() for fact in slot.values)
        # Nobody holds what is spent or lost, and it is nowhere.
        whereabouts = (attributes.HOLDER, attributes.LOCATION) if self.fate in ("spent", "lost") else ()
        hidden = (attributes.KNOWS, *whereabouts)
        return [fact for fact in values if fact.attribute not in hidden and not self._outdated(fact)]

    def all(self, attribute: Attribute) -> tuple[State, ...]:
        slot = self.slots.get(attribute.name)
        return slot.values if slot else ()

    def get(self, attribute: Attribute) -> State | None:
        values = self.all(attribute)
        return values[-1] if values else None

    def on(self, topic: Attribute) -> list[State]:
        """Its values of this attribute and of the fields related to it, oldest first."""
        return [fact for fact in self.current if topic_of(fact.field).name == topic.name]

    def newest_on(self, topic: Attribute) -> State | None:
        return next(reversed(self.on(topic)), None)

    def fields(self) -> dict[str, tuple[Any, State]]:
        """For scripts: by key, the value, with several members joined, and its newest fact."""
        found: dict[str, tuple[Any, State]] = {}
        # Life and condition go last, since they keep the key `status` if a note shares it.
        for name, slot in sorted(self.slots.items(), key=lambda entry: bool(entry[1].last.fate)):
            if self._outdated(slot.last):
                continue
            if slot.key in found:
                found["status_note"] = found[slot.key]
            if len(slot.values) > 1:
                found[slot.key] = JOINER.join(fact.value for fact in slot.values), slot.values[-1]
            elif slot.values:
                found[slot.key] = slot.values[0].json_value, slot.values[0]
            elif name == attributes.HEALTH.name and slot.last.op != "remove":
                found[slot.key] = slot.last.value if heals_all(slot.last) else "痊愈", slot.last
            elif slot.last.op != "remove":
                found[slot.key] = slot.last.json_value, slot.last
        return found


def ended_by(fact: State) -> str | None:
    """The member that it ends, empty for all of them, or None if it ends nothing."""
    if fact.op == "remove" or not fact.value:
        return fact.old if heals_all(fact) else fact.value or fact.old
    if heals_all(fact):
        return fact.old
    healed = _HEALED.fullmatch(fact.value) if fact.attribute is attributes.HEALTH else None
    return healed["wound"] if healed else None


def member_ended(fact: State, members: list[str]) -> int | None:
    """The index of the one member that it ends."""
    ended = ended_by(fact) or ""
    if fact.attribute is attributes.ABILITY:
        # 剑气 and 剑气化形 are two skills.
        return next((place for place, member in enumerate(members) if bare(member) == bare(ended)), None)
    for words in (ended, fact.old):
        if (place := member_named(words, members)) is not None:
            return place
    if fact.attribute is not attributes.HEALTH or not ended:
        return None
    # 左臂受伤 is the wound on the left arm, and someone with one wound who is healed is well.
    place = member_named(ended[:2], members) if ended[0] in "左右" else None
    if place is not None or not heals_all(fact) or len(members) != 1:
        return place
    # Curing a poison does not mend a broken arm, so the two must have something in common.
    cured, held = set(ended) - _GENERIC_AILMENT_CHARACTERS, set(members[0]) - _GENERIC_AILMENT_CHARACTERS
    return 0 if not cured or not held or cured & held else None


def _fold_value(values: tuple[State, ...], fact: State, declared: Declared) -> tuple[State, ...]:
    """The attribute's values after `fact`."""
    several = fold_of(fact.field, declared) == "several"
    # A place or a holder is one value, whatever `op` says.
    several = several or (fact.op in ("add", "remove") and fact.attribute not in attributes.ATTRIBUTES)
    if not several:
        return (fact,) if fact.value and fact.op != "remove" else ()
    members = [one.value for one in values]
    if (ended := ended_by(fact)) is not None:
        if (place := member_ended(fact, members)) is not None:
            return values[:place] + values[place + 1 :]
        # An empty value that a reply merely left blank must not erase a list of skills.
        everything = not ended and (heals_all(fact) or fact.op in ("remove", "set"))
        return () if everything else values
    if fact.op == "set":
        return (fact,)
    if fact.old and fact.attribute not in (attributes.ABILITY, attributes.KNOWS):
        place = member_named(fact.old, members)
        values = values if place is None else values[:place] + values[place + 1 :]
    same = next((one for one in values if bare(one.value) == bare(fact.value)), None)
    says_more = same and (fact.detail not in ("", same.detail) or fact.secret not in (None, same.secret))
    if same and not (says_more or fact.attribute.fades_after or len(fact.value) > len(same.value)):
        return values  # It keeps the chapter and the sentence that first told it.
    if same and same.detail and not fact.detail:
        fact = replace(fact, detail=same.detail)
    if same and fact.secret is None:
        fact = replace(fact, secret=same.secret)
    return (*(one for one in values if one is not same), fact)
