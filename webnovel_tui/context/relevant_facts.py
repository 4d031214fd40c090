"""The facts that bear on a text: an outline to be written, or a chapter to be reviewed or read.

Each entity's facts are ranked apart, so a minor figure's one old secret comes before the hero's tenth sword.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TypeVar

from webnovel_tui.book.book import Book
from webnovel_tui.context.implied_entities import probably_meant
from webnovel_tui.context.lines import CAST, STORY, Authority, Line
from webnovel_tui.context.secrets import secret_lines
from webnovel_tui.facts.amounts import written
from webnovel_tui.facts.attributes import ATTRIBUTES, HEALTH, HOLDER, Attribute
from webnovel_tui.facts.fate import GONE
from webnovel_tui.facts.kinds import THREAD_KINDS, Fact, Introduction, Relation, State, ThreadKind
from webnovel_tui.facts.secrets import KnownSecret
from webnovel_tui.facts.state import faded
from webnovel_tui.facts.threads import Thread
from webnovel_tui.facts.vocabulary import PERSON
from webnovel_tui.facts.wording import balance_label, unit_label, value_label
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity
from webnovel_tui.projections.writers.resources import status_of
from webnovel_tui.text.prose import shorten
from webnovel_tui.text.similarity import pairs

_MOST_CAST = 40
# How much of one list is offered. The hero touches everything, so less of theirs is.
_DEPTH, _HERO_DEPTH, _SPARES = 24, 8, 12
_UNTOUCHED = {"rule": 8, "loop": 4, "promise": 3}
_MOST_DUE, _MOST_ECHOES, _MOST_HELD = 6, 8, 150
_LONGEST = 160
_NOTES, _LONGEST_NOTE = 4, 80
_GUESSED = 2
_GROUPS = {"rule": "不能违背的规则", "loop": "未回收的伏笔", "promise": "未兑现的承诺"}
# An entity's latest movements of money, shown beside its balance.
_POSTINGS = 2
_HELD = {"booked": "持有{}", "spent": "{}已用掉", "lost": "{}已遗失"}

T = TypeVar("T")


def thread_progress(thread: Thread) -> str:
    """What has come out since it was planted, which its payoff will need."""
    notes = [shorten(step.note, _LONGEST_NOTE).rstrip("。") for step in thread.progress[-_NOTES:]]
    return f"后来：{'；'.join(notes)}" if notes else ""


def thread_key(thread: Thread) -> str:
    return f"{thread.kind}:{thread.content}"


class Relevant:
    """Nothing from chapter `number` or after it is seen.

    `also` are ids that belong in any case, and `nearby` those that may if there is room.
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
        self._ledger, self._number, self._at, self._pins = ledger, number, number - 1, pins
        roster, self._chapter = ledger.roster, book.identities.written
        mentions = roster.mentions(text, self._at)
        named = [one for one, _ in Counter(one for mention in mentions for one in mention.ids).most_common()]
        hero = roster.protagonist(self._at)
        pinned = [
            pin.split(":")[1] for pin in pins if pin.startswith(("entity:", "state:", "holds:", "relation:"))
        ]
        ids = list(dict.fromkeys([*([hero.id] if hero else []), *pinned, *also, *named]))
        self._implied = probably_meant(ledger, self._at, text, ids)
        self._guessed = [one for one in dict.fromkeys([*self._implied, *nearby]) if one not in ids]
        ids = [*ids, *self._guessed][:_MOST_CAST]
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
                *self._accounts(entity),
                *self._holdings(entity),
                *self._ties(entity, related),
            ):
                # Someone who is only guessed at is introduced, and the rest of them yields to those named.
                guessed = entity.id in self._guessed and line.rank > 0
                yield replace(line, rank=line.rank + order / 100 + (_GUESSED if guessed else 0))

    def secrets(self) -> Iterator[tuple[KnownSecret, Line]]:
        return secret_lines(self._ledger, self._at, self.cast, self._echo)

    def _line(
        self, entity: Entity, text: str, rank: float, fact: Fact, key: str, spare: bool = False
    ) -> Line:
        source = "ruling" if fact.ruling else "commit"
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
            f"又叫{'、'.join(aliases)}" if aliases else "",
            f"文中的“{self._implied[entity.id]}”或指此"
            if entity.id in self._implied and entity.id in self._guessed
            else "",
        ]
        fact = Introduction(entity.id, quote=entity.quote, chapter=entity.chapter)
        yield self._line(entity, "，".join(filter(None, parts)), 0, fact, f"entity:{entity.id}")

    def _state(self, entity: Entity) -> Iterator[Line]:
        """Each attribute is ranked apart, so that a fortieth skill does not push out the only wound."""

        def closeness(fact: State) -> tuple[float, int]:
            return self._echo(f"{fact.field} {fact.value}"), fact.chapter

        groups: dict[Attribute | None, list[State]] = {attribute: [] for attribute in (*ATTRIBUTES, None)}
        for fact in self._ledger.state(entity.id, self._at).current:
            groups[fact.attribute if fact.attribute in groups else None].append(fact)
        for attribute, facts in groups.items():
            for place, spare, fact in self._ranked(entity, facts, closeness):
                # The book's own fields come after those that every reader keeps track of.
                rank = 0.25 + place / 2 + (0 if attribute else 2)
                key = f"state:{entity.id}:{fact.field}"
                yield self._line(entity, self._state_text(fact), rank, fact, key, spare and not attribute)

    def _state_text(self, fact: State) -> str:
        text = f"{fact.attribute.label(chinese=True)}：{value_label(fact, self._name, chinese=True)}"
        if faded(fact, self._number):
            return f"{text}（最后所知，{self._chapter(fact.chapter)}）"
        if fact.chapter and fact.attribute is HEALTH:
            return f"{text}（{self._chapter(fact.chapter)}时）"  # The wound itself may be older.
        if fact.chapter and fact.fate in GONE:
            return f"{text}（{self._chapter(fact.chapter)}起）"
        if fact.attribute is HOLDER and self._ledger.state(fact.value, self._at).fate == "dead":
            return f"{text}（已死，此后的下落没写过）"
        return text

    def _accounts(self, entity: Entity) -> Iterator[Line]:
        accounts = self._ledger.accounts(entity.id, self._at)
        ranked = self._ranked(entity, accounts, lambda one: (self._echo(one.unit), one.last.chapter))
        for place, spare, account in ranked:
            moved = [posting for posting in account.postings[1:] if posting.change][-_POSTINGS:]
            lately = "，".join(f"{one.fact.note}{written(one.change, signed=True)}" for one in moved)
            text = f"{unit_label(account.unit, chinese=True)}：{balance_label(account, chinese=True)}"
            text += f"（最近：{lately}）" if lately else ""
            key = f"state:{entity.id}:{account.unit}"
            yield self._line(entity, text, 0.25 + place / 2, account.last, key, spare)

    def _holdings(self, entity: Entity) -> Iterator[Line]:
        """Past the first few, only names: a treasure that the writer has forgotten costs four characters."""
        held = self._ledger.holdings(entity.id, self._at)
        held.sort(key=lambda entry: (entry[0].subject in self.cast, entry[0].chapter), reverse=True)
        depth, place = _HERO_DEPTH if entity.protagonist else _DEPTH, 0
        names = self._ledger.roster.names([fact.subject for fact, _ in held], self._at)
        dead = self._ledger.state(entity.id, self._at).fate == "dead"
        for fact, state in held:
            status = status_of(state)
            named, key = fact.subject in self.cast, f"holds:{entity.id}:{fact.subject}"
            if not (named or status in ("booked", "pending")):
                continue
            name, place = names[fact.subject], place + 1
            if named or place <= depth or status == "pending":
                text = _HELD.get(status, "{}还没到手").format(name)
                text = f"生前{text}" if dead and status == "booked" else text
                yield self._line(entity, text, place, state.gone or fact, key, not named and place > depth)
            else:
                line = self._line(entity, name, 60 + place, fact, key, place > _MOST_HELD)
                yield replace(line, group=f"{entity.name}还持有")
            if place >= _MOST_HELD + _SPARES:
                return

    def _ties(self, entity: Entity, seen: set[str]) -> Iterator[Line]:
        def closeness(fact: Relation) -> tuple[float, int]:
            return fact.subject in self.cast and fact.other in self.cast, fact.chapter

        for place, spare, fact in self._ranked(
            entity, self._ledger.relationships(entity.id, self._at), closeness
        ):
            key, both = f"relation:{fact.subject}:{fact.other}", closeness(fact)[0]
            if fact.key not in seen and (both or place < _HERO_DEPTH):
                seen.add(fact.key)
                mine = fact.subject == entity.id
                text = (
                    f"对{self._name(fact.other)}：{fact.type}"
                    if mine
                    else f"{self._name(fact.subject)}对其：{fact.type}"
                )
                if self._ledger.state(fact.other if mine else fact.subject, self._at).fate == "dead":
                    text += "（已死）"
                yield self._line(
                    entity,
                    text,
                    1 + place / 2 if both else 30 + place,
                    fact,
                    key,
                    spare or (not both and place >= 3),
                )

    def threads(self, kinds: Sequence[ThreadKind] = THREAD_KINDS) -> Iterator[tuple[Thread, Line]]:
        for kind in kinds:
            live = self._ledger.open_threads(kind, self._at)
            for place, (rank, spare) in sorted(self._choose(kind, live).items(), key=lambda entry: entry[1]):
                thread = live[place]
                fact, text = thread.steps[0], self._thread_text(thread)
                source = "ruling" if fact.ruling else "commit"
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
            for about in (thread.id, thread.steps[0].target, thread.steps[0].maker):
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
        if progress := thread_progress(thread):
            notes.append(progress)
        return shorten(thread.content, _LONGEST) + (f"（{'，'.join(notes)}）" if notes else "")
