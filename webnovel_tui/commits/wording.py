"""A fact as one line, for the author in their language and for a model in Chinese."""

from collections.abc import Callable

from webnovel_tui.commits.facts import Fact
from webnovel_tui.commits.vocabulary import aspect
from webnovel_tui.i18n import catalogue, language

Namer = Callable[[str], str]


def _words(key: str, chinese: bool) -> str:
    found = catalogue("facts").get(key)
    return found[0 if chinese or language() == "zh" else 1] if found else ""


def field_label(field: str, *, chinese: bool = False) -> str:
    return _words(f"field_{aspect(field)}", chinese) or field


def term(word: str, *, chinese: bool = False) -> str:
    """An entity type, tier, strand, source or hook strength. The author's own words pass through."""
    return _words(f"term_{word}", chinese) or word


def value_label(fact: Fact, name: Namer, *, chinese: bool = False) -> str:
    if not fact.value:
        return _words("nothing", chinese)
    return name(fact.value) if aspect(fact.field) in ("holder", "location") else fact.value


def describe(fact: Fact, name: Namer, *, chinese: bool = False) -> str:
    """`name` turns an entity's id into what it is called."""
    who, field, value, key = name(fact.subject), fact.field, fact.value, fact.kind
    if fact.kind == "state":
        field, value = field_label(field, chinese=chinese), value_label(fact, name, chinese=chinese)
        key = "state_change" if fact.old and fact.old != fact.value else "state"
    elif fact.kind == "entity":
        who, field = value or who, term(field, chinese=chinese)
        value = " ".join(filter(None, (field, term(fact.extra.get("tier", ""), chinese=chinese), fact.note)))
    elif fact.kind == "relation":
        field, key = name(field), "relation" if value else "relation_ended"
    elif fact.kind == "merge":
        value = name(value)
    elif field:
        key, value = f"{fact.kind}_{field}", value or fact.note or fact.subject
    old = value_label(fact._replace(value=fact.old), name, chinese=chinese)
    return (_words(key, chinese) or "{value}").format(who=who, field=field, value=value, old=old)
