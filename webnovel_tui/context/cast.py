"""Who and what a text is about: an outline to be written, or a chapter to review or extract."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

from webnovel_tui.book.book import Book
from webnovel_tui.context.implied_entities import probably_meant
from webnovel_tui.facts.attributes import (
    ABILITY,
    AFFILIATION,
    HOLDER,
    LOCATION,
)
from webnovel_tui.facts.common_nouns import is_common
from webnovel_tui.facts.vocabulary import ITEM, PERSON, PLACE, entity_type
from webnovel_tui.projections.duplicates import are_duplicates
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text.similarity import pairs

_MAX_CAST = 40
_MAX_OWNERS, _MAX_SKILLS, _MAX_ASSOCIATES = 6, 5, 2
# How many items of one entity's list may enter the brief, and how many more are listed as spares.
# The hero's limit is lower, because most facts involve the hero.
DEPTH, HERO_DEPTH, SPARES = 24, 8, 12

T = TypeVar("T")


class Cast:
    """The entities that a text is about. It uses only facts from before chapter `number`.

    `also` are entity ids that always join the cast, and `nearby` those that join it if there is room.
    """

    def __init__(
        self,
        book: Book,
        ledger: Ledger,
        number: int,
        text: str,
        also: Iterable[str] = (),
        pins: Collection[str] = (),
        nearby: Iterable[str] = (),
    ) -> None:
        self.number, self.text = number, text
        self.ledger, self.at, self.pins = ledger, number - 1, pins
        roster, self.label = ledger.roster, book.identities.written
        mentions = roster.mentions(text, self.at)
        named = [one for one, _ in Counter(one for mention in mentions for one in mention.ids).most_common()]
        hero = roster.protagonist(self.at)
        pinned = [
            pin.split(":")[1] for pin in pins if pin.startswith(("entity:", "state:", "holds:", "relation:"))
        ]
        ids = list(dict.fromkeys([*([hero.id] if hero else []), *pinned, *also, *named]))
        ids += [one for one in self._place_of(hero) if one not in ids]
        self.implied = probably_meant(ledger, self.at, text, ids)
        self.names_used = {mention.text for mention in mentions}
        # Names are matched as names, so that sharing one does not count as sharing a subject.
        self._pairs = pairs(text) - pairs(" ".join(self.names_used))
        near = dict.fromkeys([*self.implied, *nearby, *self._in_play(book, ids), *self._tied_to(ids[1:])])
        near |= dict.fromkeys(self._namesakes([*ids, *near]))
        self.guessed = [one for one in near if one not in ids]
        self.entities = {
            e.id: e for one in [*ids, *self.guessed][:_MAX_CAST] if (e := roster.entity(one, self.at))
        }
        self.outdated = self._older_duplicates()

    def _place_of(self, hero: Entity | None) -> list[str]:
        """Where the hero is, which an outline seldom repeats. 聚变站主控室 is in 聚变站."""
        roster = self.ledger.roster
        where = self.ledger.get(hero.id, LOCATION, self.at) if hero else None
        if where is None:
            return []
        mentions = roster.mentions(roster.name(where.value, self.at), self.at)
        named = (roster.entity(one, self.at) for mention in mentions for one in mention.ids)
        return [one.id for one in named if one and entity_type(one.type) == PLACE][:1]

    def _in_play(self, book: Book, ids: list[str]) -> Iterator[str]:
        """The golden finger, and the skills and factions of those named, whose rules hold though unnamed."""
        roster = self.ledger.roster
        names = [str(book.config.project.model_dump().get("golden_finger_name") or "")]
        for entity_id in ids[:_MAX_OWNERS]:
            state = self.ledger.state(entity_id, self.at)
            skills = sorted(state.all(ABILITY), key=lambda fact: (self.overlap(fact.value), fact.chapter))
            names += [fact.value for fact in (*skills[-_MAX_SKILLS:], *state.all(AFFILIATION)[-1:])]
        for name in filter(None, names):
            yield from (entity.id for entity in roster.find(name, self.at)[:1])

    def _tied_to(self, ids: list[str]) -> Iterator[str]:
        """The latest associates of those named, such as a shopkeeper's clerk, who may well be about."""
        for entity_id in ids[:_MAX_OWNERS]:
            ties = sorted(self.ledger.relationships(entity_id, self.at), key=lambda tie: -tie.chapter)
            others = (one for tie in ties for one in tie.entities() if one not in ids)
            yield from list(dict.fromkeys(others))[:_MAX_ASSOCIATES]

    def _namesakes(self, ids: list[str]) -> Iterator[str]:
        """The other entries of an item that was entered several times."""
        for entity in filter(None, (self.ledger.roster.entity(one, self.at) for one in ids[:_MAX_CAST])):
            if entity_type(entity.type) == ITEM and not is_common(entity.name, ITEM):
                yield from (one.id for one in self.ledger.roster.find(entity.name, self.at))

    def _older_duplicates(self) -> set[str]:
        """Of an item that was entered several times and is not merged yet, all but the last to move."""
        by_name: dict[str, list[Entity]] = defaultdict(list)
        for entity in self.entities.values():
            if entity_type(entity.type) == ITEM:
                by_name[entity.name].append(entity)
        older: set[str] = set()
        for name, same in by_name.items():
            if len(same) > 1 and are_duplicates(self.ledger, same, name):
                holders = {one.id: self.ledger.get(one.id, HOLDER, self.at) for one in same}
                newest = max(holders, key=lambda one: fact.chapter if (fact := holders[one]) else 0)
                older |= holders.keys() - {newest}
        return older

    def on_stage(self) -> list[Entity]:
        """The living people of the cast, those whom the text names first."""
        people = (entity for entity in self.entities.values() if entity_type(entity.type) == PERSON)
        return [entity for entity in people if self.ledger.state(entity.id, self.at).fate != "dead"]

    def overlap(self, text: str) -> int:
        """How many of its character pairs are also in the chapter's text."""
        return len(self._pairs.intersection(pairwise(text)))

    def ranked(
        self, entity: Entity, items: Iterable[T], closeness: Callable[[T], tuple[float, int]]
    ) -> Iterator[tuple[int, bool, T]]:
        """(position, is a spare, item), best first. `closeness` gives an item's relevance and chapter."""
        depth = HERO_DEPTH if entity.protagonist else DEPTH
        scored = sorted(((closeness(item), item) for item in items), key=lambda entry: entry[0], reverse=True)
        for place, ((near, _), item) in enumerate(scored[: DEPTH + SPARES]):
            yield place, place >= (DEPTH if near else depth), item
