"""Who is tied to a person or a faction as of a chapter: by a relationship, or by belonging."""

from typing import NamedTuple

from webnovel_tui.facts.attributes import AFFILIATION
from webnovel_tui.facts.kinds import Relation, State
from webnovel_tui.facts.vocabulary import FACTION, PERSON
from webnovel_tui.i18n import t
from webnovel_tui.projections.ledger import Ledger


class Tie(NamedTuple):
    # The id and the name of whoever is at the far end.
    other: str
    name: str
    label: str
    # Whether it runs from the centre to the other.
    outward: bool
    fact: Relation | State


def _faction_in(ledger: Ledger, fact: State, at: int) -> tuple[str, str]:
    """The faction's id, and the tie's label. A faction that nobody has entered goes by its name."""
    roster = ledger.roster
    if found := roster.find(fact.value, at):
        return next((one for one in found if one.type == FACTION), found[0]).id, t("map.belongs")
    for mention in roster.mentions(fact.value, at):
        for one in roster.find(mention.text, at):
            if one.type == FACTION:
                return one.id, fact.value  # It says more than the name: 青云宗外门.
    return fact.value, t("map.belongs")


def ties(ledger: Ledger, centre: str, at: int) -> list[Tie]:
    """The centre's own factions come first, then the newest. Ties to the same entity stay together."""
    roster = ledger.roster
    found: list[tuple[str, str, bool, Relation | State]] = []
    for relation in ledger.relationships(centre, at):
        outward = relation.subject == centre
        found.append((relation.other if outward else relation.subject, relation.type, outward, relation))
    factions = set()
    for fact in ledger.state(centre, at).all(AFFILIATION):
        faction, label = _faction_in(ledger, fact, at)
        factions.add(faction)
        found.append((faction, label, True, fact))
    entity = roster.entity(centre, at)
    if not entity or entity.type != PERSON:
        called = [*roster.members(centre, at), *((entity.name, *entity.aliases) if entity else ())]
        for fact in ledger.affiliated(called, at):
            faction, label = _faction_in(ledger, fact, at)
            if faction == centre:
                found.append((fact.subject, label, False, fact))
    newest: dict[str, int] = {}
    for other, _, _, stated in found:
        newest[other] = max(newest.get(other, 0), stated.chapter)
    names = roster.names(newest, at)
    listed = [
        Tie(other, names[other], label, outward, fact)
        for other, label, outward, fact in found
        if other != centre
    ]
    return sorted(listed, key=lambda tie: (tie.other not in factions, -newest[tie.other], tie.other))
