"""Fold relation facts into current relationships. A pair can have several, each lasting until it is ended."""

import re
from collections.abc import Iterable

from webnovel_tui.facts.kinds import Relation
from webnovel_tui.facts.names import member_named

_MUTUAL = re.compile(
    "师徒|主仆|同[门谋窗伴事盟]|[盟朋好战]友|结[盟义拜]|敌|夫妻|道侣|恋人|婚|定情|[父母][子女]|兄[弟妹]|姐[弟妹]|相|互|搭档|合[作伙]"
)


def live_relations(facts: Iterable[Relation]) -> list[Relation]:
    """Those that hold after `facts`, which are in the order of the story."""
    pairs: dict[frozenset[str], list[Relation]] = {}
    for fact in facts:
        if fact.subject == fact.other:
            continue  # The two were merged.
        live = pairs.setdefault(frozenset(fact.entities()), [])
        if fact.op == "set" or not fact.type:
            live.clear()
        elif ended := named_relation(fact, fact.type if fact.op == "remove" else fact.old, live):
            live.remove(ended)
        if fact.type and fact.op != "remove":
            live[:] = [one for one in live if (one.subject, one.type) != (fact.subject, fact.type)]
            live.append(fact)
    return [fact for live in pairs.values() for fact in live]


def named_relation(fact: Relation, words: str, live: list[Relation]) -> Relation | None:
    """The one in `live` that `words` name. Only a mutual one can be removed from the other side."""
    if not words:
        return None
    own = [one for one in live if one.subject == fact.subject]
    either = live if fact.op != "remove" else [one for one in live if _MUTUAL.search(one.type)]
    for among in (own, either):
        if (place := member_named(words, [one.type for one in among])) is not None:
            return among[place]
    return None
