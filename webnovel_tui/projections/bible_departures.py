"""Where a chapter states something other than the story bible does. A change that the story tells is none."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from webnovel_tui.errors import UserError
from webnovel_tui.facts import attributes
from webnovel_tui.facts.amounts import parse_amount
from webnovel_tui.facts.kinds import State, ThreadStep
from webnovel_tui.facts.names import bare
from webnovel_tui.facts.vocabulary import PERSON, entity_type
from webnovel_tui.i18n import t
from webnovel_tui.projections.index import bound
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text.similarity import likeness

_MEASURED = re.compile(
    r"(?<![第初每])([\d一二两三四五六七八九十百千万]+)个?(时辰|小时|分钟|[块枚颗两文点年天日次炷息里丈斤滴岁])"
)
_TERMS = re.compile("代价|限制|消耗|价格|售价|冷却|条件|时限|效果|规则|设定")
_PRICE = re.compile(f"(?:需要|要|须|耗|耗费|消耗){_MEASURED.pattern}")
_NEAR = 200
_ALIKE = 0.5


class Departure(NamedTuple):
    entity: Entity
    in_bible: State
    in_text: State | ThreadStep
    # What the chapter says, in words that could replace the story bible's.
    words: str
    # The words are a sentence beside `in_text`, which is itself right.
    is_in_prose: bool = False

    @property
    def quote(self) -> str:
        return self.words if self.is_in_prose else self.in_text.quote

    @property
    def key(self) -> str:
        return f"{self.in_bible.key}{self.in_text.key}"

    def text(self) -> str:
        label = self.in_bible.attribute.label()
        return t(
            "bible.departure", name=self.entity.name, label=label, bible=self.in_bible.value, text=self.words
        )


def departures(ledger: Ledger, at: int | None = None) -> list[Departure]:
    return ledger.cached("departures", lambda: list(_departures(ledger, at)), at)


def _departures(ledger: Ledger, at: int | None) -> Iterator[Departure]:
    stated: dict[str, list[State]] = defaultdict(list)
    for fact in ledger.index.of(State, f"at < {bound(0)} and +kind = 'state'"):
        if fact.source == "settings":
            stated[fact.subject].append(fact)
    for entity_id, facts in stated.items():
        if entity := ledger.roster.entity(entity_id, at):
            yield from _first_values(ledger, entity, facts, at)
            yield from _terms(ledger, entity, facts, at)


def _first_values(ledger: Ledger, entity: Entity, facts: list[State], at: int | None) -> Iterator[Departure]:
    """Only the first value in the text is compared, since later ones follow from it."""
    slots, name = ledger.state(entity.id, at).slots, partial(ledger.roster.name, at=at)
    for fact in facts:
        attribute = fact.attribute
        is_fixed = attribute in (attributes.AGE, attributes.REALM) or attribute not in attributes.ATTRIBUTES
        slot = slots.get(attribute.name)
        if not (slot and slot.last.chapter and attribute.fold == "one"):
            continue
        if not (is_fixed or attribute is attributes.HOLDER):
            continue
        history = ledger.history(entity.id, at)
        first = next(one for one in history if one.chapter and one.attribute.name == attribute.name)
        # With an old value, the story tells of a change, and it is the starting point that must agree.
        words = name(first.old or (first.value if is_fixed else ""))
        if words and not first.ruling and not _agree(name(fact.value), words):
            yield Departure(entity, fact, first, words)


def _agree(first: str, second: str) -> bool:
    numbers = [
        parse_amount(found[0])
        for one in (first, second)
        if (found := re.search(r"[\d一二两三四五六七八九十百千]+", one))
    ]
    if len(numbers) == 2:
        return numbers[0] == numbers[1]
    return bare(first) in bare(second) or bare(second) in bare(first) or likeness(first, second) >= _ALIKE


def _terms(ledger: Ledger, entity: Entity, facts: list[State], at: int | None) -> Iterator[Departure]:
    """A price or a limit that a rule of the story, or a skill's detail, gives another number for."""
    terms = [fact for fact in facts if _TERMS.search(fact.field) and _MEASURED.search(fact.value)]
    if not terms or entity_type(entity.type) == PERSON:
        return
    names = (entity.name, *entity.aliases, entity.name[-2:])
    told: list[tuple[State | ThreadStep, str]] = [
        (rule.steps[0], rule.content)
        for rule in ledger.open_threads("rule", at)
        if any(name in rule.content for name in names)
    ]
    if hero := ledger.roster.protagonist(at):
        skills = ledger.state(hero.id, at).all(attributes.ABILITY)
        told += [(skill, skill.detail) for skill in skills if skill.value in names and skill.chapter]
    for fact in terms:
        for said, words in told:
            if said.ruling:
                continue
            if _differ(fact.value, words):
                yield Departure(entity, fact, said, words)
            elif not _numbers(words) and (price := _price_near(ledger, said)) and _differ(fact.value, price):
                yield Departure(entity, fact, said, price, is_in_prose=True)


def _differ(first: str, second: str) -> bool:
    if not _MEASURED.search(second):
        return False
    ours, theirs = _numbers(first), _numbers(second)
    return any(ours[unit].isdisjoint(theirs[unit]) for unit in ours.keys() & theirs.keys())


def _price_near(ledger: Ledger, fact: State | ThreadStep) -> str:
    """A rule may be recorded as only "it costs stones", with the number in the sentences that follow."""
    try:
        text = ledger.book.text(fact.chapter) if fact.quote else ""
    except UserError:
        return ""  # Doctor reports a chapter that cannot be read.
    start = text.find(fact.quote) if text else -1
    found = _PRICE.search(text, start, start + _NEAR) if start >= 0 else None
    return found[0] if found else ""


def _numbers(text: str) -> dict[str, set[object]]:
    """By unit. 一次 only means "each time"."""
    found: dict[str, set[object]] = defaultdict(set)
    for number, unit in _MEASURED.findall(text.replace("一次", "")):
        if amount := parse_amount(number):
            found[unit].add(amount.number)
    return dict(found)
