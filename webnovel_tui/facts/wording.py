"""A fact as one line, for the author in their language and for a model in Chinese."""

import re
from collections.abc import Callable
from typing import assert_never

from webnovel_tui.facts.accounts import Account
from webnovel_tui.facts.amounts import written
from webnovel_tui.facts.attributes import CONDITION, LIFE, attribute_of
from webnovel_tui.facts.kinds import (
    AccountEntry,
    Alias,
    Appearance,
    DebtStep,
    Fact,
    Introduction,
    Knowledge,
    Merge,
    Relation,
    Secret,
    State,
    ThreadStep,
    fitting_step,
)
from webnovel_tui.i18n import catalogue, language

# Turns an entity's id into what it is called.
Namer = Callable[[str], str]
_CODES = {"cbn": "开场", "cpns": "中段", "cen": "收尾", "strand": "故事线", "钩子强度": "钩子强度"}
_CODED = re.compile(rf"([- ]*)({'|'.join(_CODES)})[:：] *(.*)", re.IGNORECASE)


def _words(key: str, chinese: bool, **values: object) -> str:
    in_chinese, in_english = catalogue("facts")[key]
    return (in_chinese if chinese or language() == "zh" else in_english).format_map(values)


def term(word: str, *, chinese: bool = False) -> str:
    """An entity type, tier, strand, source or hook strength. The author's own words pass through."""
    return _words(f"term_{word}", chinese) if f"term_{word}" in catalogue("facts") else word


def outline_line(row: str) -> str:
    """A line of an outline, with codes such as `CBN` and `Strand: quest` in an author's words."""
    found = _CODED.fullmatch(row)
    if not found:
        return row
    value = found[3].strip()
    if f"term_{value.lower()}" in catalogue("facts"):
        value = term(value.lower(), chinese=True)
    return f"{found[1]}{_CODES[found[2].lower()]}: {value}"


def value_label(fact: State, name: Namer, *, chinese: bool = False) -> str:
    """With its limit or price, and whether it is hidden."""
    if not fact.value:
        return _words("nothing", chinese)
    value = name(fact.value) if fact.attribute.names_entity else fact.value
    if fact.fate and fact.attribute in (LIFE, CONDITION):
        # The fate comes first, then any words that add to it, such as how they died.
        closed = term(fact.fate, chinese=chinese)
        says_more = not value.isascii() and len(value) > 3
        if not says_more:
            value = closed
        elif closed not in value:
            value = _glossed(closed, value, chinese)
    hidden = _words("hidden", chinese) if fact.secret else ""
    return _glossed(_glossed(value, hidden, chinese), fact.detail, chinese)


def _glossed(words: str, gloss: str, chinese: bool) -> str:
    return _words("glossed", chinese, words=words, gloss=gloss) if gloss else words


def unit_label(unit: str, *, chinese: bool = False) -> str:
    return attribute_of(unit).label(chinese=chinese) if unit.isascii() else unit


def balance_label(account: Account, *, chinese: bool = False) -> str:
    if account.known:
        return written(account.balance)
    return _words("balance_unknown", chinese, change=written(account.balance, signed=True))


def describe(fact: Fact, name: Namer, *, chinese: bool = False) -> str:
    def say(key: str, **values: object) -> str:
        return _words(key, chinese, **values)

    match fact:
        case Introduction():
            parts = (term(fact.type, chinese=chinese), term(fact.tier, chinese=chinese), fact.note)
            return say("entity", who=fact.name or name(fact.subject), value=" ".join(filter(None, parts)))
        case Alias():
            return say("alias_removed" if fact.removed else "alias", who=name(fact.subject), value=fact.name)
        case Appearance():
            return say("appearance", who=name(fact.subject))
        case Merge():
            return say("merge", who=name(fact.subject), value=name(fact.into))
        case State():
            old = name(fact.old) if fact.attribute.names_entity else fact.old
            key = "state_change" if old and fact.old != fact.value else "state"
            return say(
                "state_removed" if fact.op == "remove" else key,
                who=name(fact.subject),
                field=fact.attribute.label(chinese=chinese),
                value=value_label(fact, name, chinese=chinese),
                old=old,
            )
        case Relation():
            key = "relation_removed" if fact.op == "remove" else "relation"
            who, other = name(fact.subject), name(fact.other)
            return say(key if fact.type else "relation_ended", who=who, other=other, value=fact.type)
        case AccountEntry():
            change = "" if fact.change is None else written(fact.change, signed=True)
            balance = "" if fact.balance is None else say("balance", amount=written(fact.balance))
            value = _glossed(" ".join(filter(None, (change, balance))), fact.note, chinese)
            return say("state", who=name(fact.subject), field=unit_label(fact.unit), value=value)
        case Secret() if fact.public:
            return say("secret_public", value=fact.content or fact.subject)
        case Secret():
            return say("lie" if fact.true is False else "secret", value=fact.content or fact.subject)
        case Knowledge():
            key = "knowledge_ended" if fact.ended else "knowledge"
            return say(key, who=name(fact.subject), value=fact.content or fact.secret)
        case ThreadStep():
            return say(
                f"{fact.kind}_{fitting_step(fact.kind, fact.step)}",
                value=fact.content or fact.note or fact.subject,
            )
        case DebtStep():
            return say(f"debt_{fact.step}", value=term(fact.type, chinese=chinese))
        case _:
            assert_never(fact)


def gist(fact: Fact, name: Namer) -> str:
    """The words that a sentence stating it would hold, besides its subject's name."""
    match fact:
        case Introduction() | Alias():
            return fact.name
        case Appearance() | DebtStep():
            return ""
        case Merge():
            return name(fact.into)
        case State():
            return name(fact.value) if fact.attribute.names_entity else fact.value
        case Relation():
            return fact.type
        case AccountEntry():
            return fact.unit
        case Secret() | Knowledge() | ThreadStep():
            return fact.content
        case _:
            assert_never(fact)
