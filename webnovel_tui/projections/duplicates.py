"""Finding duplicate entities: one person or thing that was entered several times."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from webnovel_tui.facts.common_nouns import ARC, is_common
from webnovel_tui.facts.vocabulary import PERSON, entity_type
from webnovel_tui.i18n import t
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity
from webnovel_tui.storage import files


class Duplicates(NamedTuple):
    # The first is the one to keep.
    entities: tuple[Entity, ...]

    @property
    def key(self) -> str:
        return files.digest("\0".join(sorted(entity.id for entity in self.entities)))[:16]

    def text(self) -> str:
        return t("doctor.duplicates", name=self.entities[0].name, count=len(self.entities))


def probable_duplicates(ledger: Ledger) -> list[Duplicates]:
    """Groups of one type, where the name of one is the name or an alias of another."""
    entities = ledger.roster.entities()
    bearers: dict[tuple[str, str], list[Entity]] = defaultdict(list)
    for entity in entities:
        for name in (entity.name, *entity.aliases):
            bearers[name, entity_type(entity.type)].append(entity)
    found, grouped = [], set[str]()
    for entity in entities:
        same = [one for one in bearers[entity.name, entity_type(entity.type)] if one.id not in grouped]
        if len(same) > 1 and are_duplicates(ledger, same, entity.name):
            found.append(Duplicates(tuple(same)))
            grouped |= {one.id for one in same}
    return found


def are_duplicates(ledger: Ledger, same: Sequence[Entity], name: str) -> bool:
    """Two guards called 差拨 are two people. Two knives called 尖刀 are one only within one arc."""
    types = {entity_type(one.type) for one in same}
    if len(types) > 1:
        return False
    if is_common(name, same[0].type):
        chapters = [one.chapter for one in same]
        if PERSON in types or max(chapters) - min(chapters) >= ARC:
            return False
    ids = {one.id for one in same}
    # Nobody has a relationship with themselves.
    return not any(ids >= {*tie.entities()} for tie in ledger.relationships(same[0].id))
