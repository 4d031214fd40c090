"""The facts that bear on a text: an outline to be written, or a chapter to be reviewed or read.

Each entity's facts are ranked apart, so a minor figure's one old secret comes before the hero's tenth sword.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TypeVar

from webnovel_tui.book.book import Book
from webnovel_tui.book.text import shorten
from webnovel_tui.commits.facts import THREADS, Fact
from webnovel_tui.commits.vocabulary import PERSON, aspect, condition
from webnovel_tui.commits.wording import field_label, value_label
from webnovel_tui.context.lines import Authority, Line
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity
from webnovel_tui.projections.threads import Thread
from webnovel_tui.projections.writers.resources import by_aspect, status_of

STORY, CAST = 2, 3
_MOST_CAST = 40
# How much of one list is offered. The hero touches everything, so less of theirs is.
_DEPTH, _HERO_DEPTH, _SPARES = 24, 8, 12
_UNTOUCHED = {"rule": 8, "loop": 4, "promise": 3}
_MOST_DUE, _MOST_ECHOES, _MOST_HELD = 6, 8, 150
_LONGEST = 160
_GROUPS = {"rule": "不能违背的规则", "loop": "未回收的伏笔", "promise": "未兑现的承诺"}
_CORE = ("status", "realm", "location", "holder", "health", "identity")
_LETTERS = re.compile(r"[^\W_]+")

T = TypeVar("T")


def pairs(text: str) -> set[tuple[str, str]]:
    return {pair for run in _LETTERS.findall(text) for pair in pairwise(run)}


def thread_key(thread: Thread) -> str:
    return f"{thread.kind}:{thread.content}"


class Relevant:
    """Nothing from chapter `number` or after it is seen. `also` are ids that belong in any case."""

    def __init__(
        self,
        book: Book,
        ledger: Ledger,
        number: int,
        text: str,
        also: Iterable[str] = (),
        pins: Collection[str] = (),
    ) -> None:
        self._ledger, self._number, self._at, self._pins = ledger, number, number - 1, pins
        roster, self._chapter = ledger.roster, book.identities.written
        mentions = roster.mentions(text, self._at)
        named = [one for one, _ in Counter(one for mention in mentions for one in mention.ids).most_common()]
        hero = roster.protagonist(self._at)
        pinned = [
            pin.split(":")[1] for pin in pins if pin.startswith(("entity:", "state:", "holds:", "relation:"))
        ]
        ids = list(dict.fromkeys([*([hero.id] if hero else []), *pinned, *also, *named]))[:_MOST_CAST]
        self.cast = {e.id: e for one in ids if (e := roster.entity(one, self._at))}
        self._said = {mention.text for mention in mentions}
        # Names are matched as names, so that sharing one does not count as sharing a subject.
        self._pairs = pairs(text) - pairs(" ".join(self._said))

    def _name(self, entity_id: str) -> str:
        return self._ledger.roster.name(entity_id, self._at)

    def _echo(self, text: str) -> int:
        return len(self._pairs.intersection(pairwise(text)))

    def _ranked(
        self, entity: Entity, items: Iterable[T], closeness: Callable[[T], tuple[float, int]]
    ) -> Iterator[tuple[int, bool, T]]:
        """Each item's place, and whether it is a spare. `closeness` is its bearing, then its chapter."""
        depth = _HERO_DEPTH if entity.protagonist else _DEPTH
        scored = sorted(((closeness(item), item) for item in items), key=lambda entry: entry[0], reverse=True)
        for place, ((near, _), item) in enumerate(scored[: _DEPTH + _SPARES]):
            yield place, place >= (_DEPTH if near else depth), item

    def people(self) -> Iterator[Line]:
        related: set[str] = set()
        for order, entity in enumerate(self.cast.values()):
            # Earlier in the cast breaks ties, and no more.
            for line in (
                *self._identity(entity),
                *self._state(entity),
                *self._holdings(entity),
                *self._ties(entity, related),
            ):
                yield replace(line, rank=line.rank + order / 100)

    def _line(
        self, entity: Entity, text: str, rank: float, fact: Fact, key: str, spare: bool = False
    ) -> Line:
        source = "ruling" if "ruling" in fact.extra else "commit"
        return Line(
            CAST,
            shorten(text, _LONGEST),
            Authority.COMMITS,
            source,
            rank,
            entity.name,
            fact.chapter,
            fact.quote,
            key,
            spare,
        )

    def _identity(self, entity: Entity) -> Iterator[Line]:
        aliases = sorted(entity.aliases, key=lambda alias: alias not in self._said)[:5]
        kind = "主角" if entity.protagonist else entity.type
        parts = [
            kind if kind != PERSON or not (entity.desc or aliases) else "",
            shorten(entity.desc, 60),
            f"又叫{'、'.join(aliases)}" * bool(aliases),
        ]
        fact = Fact("entity", entity.id, quote=entity.quote, chapter=entity.chapter)
        yield self._line(entity, "，".join(filter(None, parts)), 0, fact, f"entity:{entity.id}")

    def _state(self, entity: Entity) -> Iterator[Line]:
        def closeness(fact: Fact) -> tuple[float, int]:
            return (aspect(fact.field) in _CORE) * 100 + self._echo(
                f"{fact.field} {fact.value}"
            ), fact.chapter

        state = [fact for fact in self._ledger.state(entity.id, self._at).values() if fact.value]
        for place, spare, fact in self._ranked(entity, state, closeness):
            text = f"{field_label(fact.field, chinese=True)}：{value_label(fact, self._name, chinese=True)}"
            if aspect(fact.field) == "status" and condition(fact.value):
                text += f"（{self._chapter(fact.chapter)}起）"
            yield self._line(entity, text, place / 2, fact, f"state:{entity.id}:{fact.field}", spare)

    def _holdings(self, entity: Entity) -> Iterator[Line]:
        """Past the first few, only names: a treasure that the writer has forgotten costs four characters."""
        held = self._ledger.possessions(entity.id, self._at)
        held.sort(key=lambda fact: (fact.subject in self.cast, fact.chapter), reverse=True)
        depth, place = _HERO_DEPTH if entity.protagonist else _DEPTH, 0
        items = [fact.subject for fact in held]
        states, names = (
            by_aspect(self._ledger.states(self._at, items)),
            self._ledger.roster.names(items, self._at),
        )
        for fact in held:
            status = status_of(states[fact.subject])
            named, key = fact.subject in self.cast, f"holds:{entity.id}:{fact.subject}"
            if not (named or status in ("booked", "pending")):
                continue
            name, place = names[fact.subject], place + 1
            if named or place <= depth or status == "pending":
                text = {"booked": "持有{}", "spent": "{}已用掉"}.get(status, "{}还没到手").format(name)
                yield self._line(entity, text, place, fact, key, not named and place > depth)
            else:
                line = self._line(entity, name, 60 + place, fact, key, place > _MOST_HELD)
                yield replace(line, group=f"{entity.name}还持有")
            if place >= _MOST_HELD + _SPARES:
                return

    def _ties(self, entity: Entity, seen: set[str]) -> Iterator[Line]:
        def closeness(fact: Fact) -> tuple[float, int]:
            return fact.subject in self.cast and fact.field in self.cast, fact.chapter

        for place, spare, fact in self._ranked(
            entity, self._ledger.relationships(entity.id, self._at), closeness
        ):
            key, both = f"relation:{fact.subject}:{fact.field}", closeness(fact)[0]
            if key not in seen and (both or place < _HERO_DEPTH):
                seen.add(key)
                mine = fact.subject == entity.id
                text = (
                    f"对{self._name(fact.field)}：{fact.value}"
                    if mine
                    else f"{self._name(fact.subject)}对其：{fact.value}"
                )
                yield self._line(
                    entity,
                    text,
                    1 + place / 2 if both else 30 + place,
                    fact,
                    key,
                    spare or (not both and place >= 3),
                )

    def threads(self, kinds: Sequence[str] = THREADS) -> Iterator[tuple[Thread, Line]]:
        for kind in kinds:
            live = self._ledger.open_threads(kind, self._at)
            for place, (rank, spare) in sorted(self._choose(kind, live).items(), key=lambda entry: entry[1]):
                thread = live[place]
                fact, text = thread.steps[0], self._thread_text(thread)
                source = "ruling" if "ruling" in fact.extra else "commit"
                yield (
                    thread,
                    Line(
                        STORY,
                        text,
                        Authority.COMMITS,
                        source,
                        rank,
                        _GROUPS[kind],
                        fact.chapter,
                        fact.quote,
                        thread_key(thread),
                        spare,
                    ),
                )

    def _choose(self, kind: str, live: list[Thread]) -> dict[int, tuple[float, bool]]:
        """By place in `live`: its rank, and whether it is only a spare."""
        chosen: dict[int, tuple[float, bool]] = {}

        def offer(place: int, rank: float, spare: bool = False) -> None:
            rank += 100 * spare
            chosen[place] = min(chosen.get(place, (rank, spare)), (rank, spare))

        contents = [thread.content for thread in live]
        echoes = [self._echo(content) for content in contents]
        for entity_id, places in self._touching(live, contents).items():
            ranked = self._ranked(
                self.cast[entity_id], places, lambda place: (max(echoes[place] - 1, 0), live[place].planted)
            )
            for rank, spare, place in ranked:
                offer(place, rank + 0.5, spare)
        echoing = [place for place, echo in enumerate(echoes) if echo >= max(2, len(contents[place]) / 6)]
        for rank, place in enumerate(
            sorted(echoing, key=lambda p: -echoes[p] / len(contents[p]))[:_MOST_ECHOES]
        ):
            offer(place, rank + 1)
        urgency = [thread.urgency(self._number) for thread in live] if kind != "rule" else []
        rest = sorted(range(len(live)), key=lambda place: -urgency[place] if urgency else -echoes[place])
        due = [place for place in rest if 0 < live[place].due <= self._number + 2] if urgency else []
        # What falls due now matters more than what has been overdue for a year.
        for rank, place in enumerate(sorted(due, key=lambda p: abs(live[p].due - self._number))[:_MOST_DUE]):
            offer(place, rank + 2)
        for rank, place in enumerate(
            [place for place in rest if place not in chosen][: _UNTOUCHED[kind] + _SPARES]
        ):
            offer(place, 20 + rank, rank >= _UNTOUCHED[kind])
        for place, thread in enumerate(live if self._pins else ()):
            if thread_key(thread) in self._pins:
                offer(place, 0)
        return chosen

    def _touching(self, live: list[Thread], contents: list[str]) -> dict[str, list[int]]:
        """For each of the cast, the threads that are about it."""
        roster, found = self._ledger.roster, defaultdict(set)
        merged, starts = (
            roster.merged(self._at),
            list(accumulate((len(content) + 1 for content in contents), initial=0)),
        )
        wanted = {name for entity in self.cast.values() for name in (entity.name, *entity.aliases)}
        for mention in roster.mentions("\n".join(contents), self._at, only=wanted):
            for entity_id in mention.ids:
                found[entity_id].add(bisect_right(starts, mention.start) - 1)
        for place, thread in enumerate(live):
            for about in (thread.id, thread.steps[0].extra.get("target"), thread.steps[0].extra.get("scope")):
                if isinstance(about, str):
                    found[merged.get(about, about)].add(place)
        return {entity_id: sorted(found[entity_id]) for entity_id in self.cast if entity_id in found}

    def _thread_text(self, thread: Thread) -> str:
        notes = [] if thread.kind == "rule" else [self._chapter(thread.planted)] * bool(thread.planted)
        if notes and thread.due:
            notes.append(
                "已逾期"
                if thread.overdue(self._number)
                else "本章该回收"
                if thread.due == self._number
                else f"{self._chapter(thread.due)}前回收"
            )
        if len(thread.steps) > 1 and thread.steps[-1].note:
            notes.append(f"最近：{shorten(thread.steps[-1].note, 40)}")
        return shorten(thread.content, _LONGEST) + (f"（{'，'.join(notes)}）" if notes else "")
