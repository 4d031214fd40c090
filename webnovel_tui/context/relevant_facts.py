"""Choose and rank the facts that are relevant to a text: an outline, or a chapter to review or extract.

Each entity's facts are ranked separately, so a minor character's only fact outranks the hero's tenth.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TypeVar

from webnovel_tui.book.book import Book
from webnovel_tui.context import ranks
from webnovel_tui.context.implied_entities import probably_meant
from webnovel_tui.context.lines import CAST, STORY, Authority, Line
from webnovel_tui.context.secrets import secret_lines
from webnovel_tui.facts.amounts import written
from webnovel_tui.facts.attributes import (
    ABILITY,
    AFFILIATION,
    ATTRIBUTES,
    HEALTH,
    HOLDER,
    IDENTITY,
    LOCATION,
    LOOKS,
    SPEECH,
    Attribute,
)
from webnovel_tui.facts.kinds import THREAD_KINDS, Fact, Introduction, Relation, State, ThreadKind
from webnovel_tui.facts.life_and_condition import GONE
from webnovel_tui.facts.secrets import KnownSecret
from webnovel_tui.facts.state import faded
from webnovel_tui.facts.threads import Thread
from webnovel_tui.facts.vocabulary import ITEM, MAJOR_TIERS, PERSON, entity_type
from webnovel_tui.facts.wording import balance_label, unit_label, value_label
from webnovel_tui.projections.bible_departures import departures
from webnovel_tui.projections.duplicates import are_duplicates
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity
from webnovel_tui.projections.writers.resource_ledger import status_of
from webnovel_tui.text.prose import shorten
from webnovel_tui.text.similarity import pairs

_MAX_CAST = 40
_MAX_OWNERS, _MAX_SKILLS = 6, 5
# Fields of the story bible that say what is yet to happen, and those that are only for the author.
_PLANNED_FIELD = re.compile("成长|弧光|结局|下场|后期|最终|命运|走向")
_AUTHORS_FIELDS = ("登场", "出场", "层级")
# How many items of one entity's list may enter the brief, and how many more are listed as spares.
# The hero's limit is lower, because most facts involve the hero.
_DEPTH, _HERO_DEPTH, _SPARES = 24, 8, 12
# How many threads of each kind may enter the brief with no link to this chapter.
_MAX_OTHER_THREADS = {"rule": 8, "loop": 4, "promise": 3}
_MAX_DUE, _MAX_SIMILAR, _MAX_HOLDINGS = 6, 8, 150
_LINE_LENGTH = 400
_MAX_NOTES, _NOTE_LENGTH = 4, 80
_MAX_ALIASES, _MAX_OTHER_RELATIONS = 5, 3
_GROUPS = {"rule": "不能违背的规则", "loop": "未回收的伏笔", "promise": "未兑现的承诺"}
# An entity's latest movements of money, shown beside its balance.
_POSTINGS = 2
_HOLDING_TEXT = {"booked": "持有{}", "spent": "{}已用掉", "lost": "{}已遗失"}

T = TypeVar("T")


def thread_progress(thread: Thread) -> str:
    """What has come out since it was planted, which its payoff will need."""
    notes = [shorten(step.note, _NOTE_LENGTH).rstrip("。") for step in thread.progress[-_MAX_NOTES:]]
    return f"后来：{'；'.join(notes)}" if notes else ""


def thread_key(thread: Thread) -> str:
    return f"{thread.kind}:{thread.content}"


def _source_of(fact: Fact) -> str:
    if fact.ruling:
        return "ruling"
    return "settings" if fact.source == "settings" else "commit"


def _is_said_elsewhere(fact: State, current: list[State]) -> bool:
    """The story bible and a chapter often give one identity, the one in more words than the other."""
    if fact.attribute not in (IDENTITY, LOOKS) or fact.detail or fact.secret:
        return False
    others = (one.value for one in current if one.attribute is fact.attribute and one.value != fact.value)
    return any(fact.value in other for other in others)


class RelevantFacts:
    """Uses only facts from before chapter `number`.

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
        self._ledger, self._at, self._pins = ledger, number - 1, pins
        roster, self._label = ledger.roster, book.identities.written
        mentions = roster.mentions(text, self._at)
        named = [one for one, _ in Counter(one for mention in mentions for one in mention.ids).most_common()]
        hero = roster.protagonist(self._at)
        pinned = [
            pin.split(":")[1] for pin in pins if pin.startswith(("entity:", "state:", "holds:", "relation:"))
        ]
        ids = list(dict.fromkeys([*([hero.id] if hero else []), *pinned, *also, *named]))
        self._implied = probably_meant(ledger, self._at, text, ids)
        self._names_used = {mention.text for mention in mentions}
        # Names are matched as names, so that sharing one does not count as sharing a subject.
        self._pairs = pairs(text) - pairs(" ".join(self._names_used))
        near = dict.fromkeys([*self._implied, *nearby, *self._in_play(book, ids)])
        self._guessed = [one for one in near if one not in ids]
        self.cast = {
            e.id: e for one in [*ids, *self._guessed][:_MAX_CAST] if (e := roster.entity(one, self._at))
        }
        self._outdated = self._older_duplicates()
        self._departures = {one.in_bible.key: one for one in departures(ledger, self._at)}

    def _in_play(self, book: Book, ids: list[str]) -> Iterator[str]:
        """The golden finger, and the skills and factions of those named, whose rules hold though unnamed."""
        roster = self._ledger.roster
        names = [str(book.config.project.model_dump().get("golden_finger_name") or "")]
        for entity_id in ids[:_MAX_OWNERS]:
            state = self._ledger.state(entity_id, self._at)
            skills = sorted(state.all(ABILITY), key=lambda fact: (self.overlap(fact.value), fact.chapter))
            names += [fact.value for fact in (*skills[-_MAX_SKILLS:], *state.all(AFFILIATION)[-1:])]
        for name in filter(None, names):
            yield from (entity.id for entity in roster.find(name, self._at)[:1])

    def _older_duplicates(self) -> set[str]:
        """Of an item that was entered several times and is not merged yet, all but the last to move."""
        by_name: dict[str, list[Entity]] = defaultdict(list)
        for entity in self.cast.values():
            if entity_type(entity.type) == ITEM:
                by_name[entity.name].append(entity)
        older: set[str] = set()
        for name, same in by_name.items():
            if len(same) > 1 and are_duplicates(self._ledger, same, name):
                holders = {one.id: self._ledger.get(one.id, HOLDER, self._at) for one in same}
                newest = max(holders, key=lambda one: fact.chapter if (fact := holders[one]) else 0)
                older |= holders.keys() - {newest}
        return older

    def on_stage(self) -> list[Entity]:
        """The living people of the cast, those whom the text names first."""
        people = (entity for entity in self.cast.values() if entity_type(entity.type) == PERSON)
        return [entity for entity in people if self._ledger.state(entity.id, self._at).fate != "dead"]

    def _name(self, entity_id: str) -> str:
        return self._ledger.roster.name(entity_id, self._at)

    def overlap(self, text: str) -> int:
        """How many of its character pairs are also in the chapter's text."""
        return len(self._pairs.intersection(pairwise(text)))

    def _ranked(
        self, entity: Entity, items: Iterable[T], closeness: Callable[[T], tuple[float, int]]
    ) -> Iterator[tuple[int, bool, T]]:
        """(position, is a spare, item), best first. `closeness` gives an item's relevance and chapter."""
        depth = _HERO_DEPTH if entity.protagonist else _DEPTH
        scored = sorted(((closeness(item), item) for item in items), key=lambda entry: entry[0], reverse=True)
        for place, ((near, _), item) in enumerate(scored[: _DEPTH + _SPARES]):
            yield place, place >= (_DEPTH if near else depth), item

    def people(self) -> Iterator[Line]:
        related: set[str] = set()
        for order, entity in enumerate(self.cast.values()):
            for line in (
                *self._identity(entity),
                *self._state(entity),
                *self._accounts(entity),
                *self._holdings(entity),
                *self._relations(entity, related),
            ):
                rank = line.rank + order / 100  # The order of the cast only breaks ties.
                if entity.id in self._guessed and line.rank > ranks.IDENTITY:
                    rank = rank * ranks.IMPLIED_ENTITY_FACTOR + ranks.IMPLIED_ENTITY_PENALTY
                yield replace(line, rank=rank)

    def secrets(self) -> Iterator[tuple[KnownSecret, Line]]:
        return secret_lines(self._ledger, self._at, self.cast, self.overlap)

    def _line(
        self, entity: Entity, text: str, fact: Fact, *, rank: float, key: str, spare: bool = False
    ) -> Line:
        return Line(
            part=CAST,
            text=shorten(text, _LINE_LENGTH),
            authority=Authority.COMMITS,
            source=_source_of(fact),
            rank=rank,
            group=entity.name,
            chapter=fact.chapter,
            quote=fact.quote,
            key=key,
            spare=spare,
        )

    def _identity(self, entity: Entity) -> Iterator[Line]:
        aliases = sorted(entity.aliases, key=lambda alias: alias not in self._names_used)[:_MAX_ALIASES]
        kind = "主角" if entity.protagonist else entity.type
        parts = [
            kind if kind != PERSON or not (entity.desc or aliases) else "",
            shorten(entity.desc, 60),
            f"又叫{'、'.join(aliases)}" if aliases else "",
        ]
        word = self._implied.get(entity.id, "") if entity.id in self._guessed else ""
        # A single character, such as 水, is more often only itself.
        if len(word) > 1 or (word and entity.tier in MAJOR_TIERS):
            parts.append(f"文中的“{word}”或指此")
        if (
            entity.only_in_bible
            and self._at
            and entity_type(entity.type) == PERSON
            and not self._ledger.last_seen(self._at, [entity.id])
        ):
            parts.append("前文还没出场")
        text = "，".join(filter(None, parts))
        fact = Introduction(entity.id, quote=entity.quote, chapter=entity.chapter)
        yield self._line(entity, text, fact, rank=ranks.IDENTITY, key=f"entity:{entity.id}")

    def _state(self, entity: Entity) -> Iterator[Line]:
        """Each attribute is ranked separately, so that a fortieth skill does not push out the only wound."""

        def closeness(fact: State) -> tuple[float, int]:
            return self.overlap(f"{fact.field} {fact.value}"), fact.chapter

        groups: dict[Attribute | None, list[State]] = {attribute: [] for attribute in (*ATTRIBUTES, None)}
        from_bible = []
        current = self._ledger.state(entity.id, self._at).current
        for fact in current:
            if _is_said_elsewhere(fact, current):
                continue
            if entity.id in self._outdated and fact.attribute in (HOLDER, LOCATION):
                continue
            if fact.source == "settings" and fact.attribute not in groups:
                from_bible.append(fact)
            else:
                groups[fact.attribute if fact.attribute in groups else None].append(fact)
        for attribute, facts in groups.items():
            for place, spare, fact in self._ranked(entity, facts, closeness):
                rank = ranks.STATE + place / 2
                if not attribute:
                    rank += ranks.CUSTOM_ATTRIBUTE_PENALTY
                text, key = self._state_text(fact), f"state:{entity.id}:{fact.field}"
                yield self._line(entity, text, fact, rank=rank, key=key, spare=spare and not attribute)
        for place, fact in enumerate(one for one in from_bible if one.field not in _AUTHORS_FIELDS):
            text, key = self._bible_text(fact), f"state:{entity.id}:{fact.field}"
            yield self._line(entity, text, fact, rank=ranks.STATE + place / 2, key=key, spare=place >= _DEPTH)

    def _bible_text(self, fact: State) -> str:
        text = f"{fact.field}：{fact.value}"
        if departure := self._departures.get(fact.key):
            return f"{text}（{self._label(departure.in_text.chapter)}写的是“{departure.words}”，以正文为准）"
        return f"{text}（后话，章纲没写到的不写）" if _PLANNED_FIELD.search(fact.field) else text

    def _state_text(self, fact: State) -> str:
        label = (
            "说话" if fact.attribute is SPEECH and not fact.chapter else fact.attribute.label(chinese=True)
        )
        text = f"{label}：{value_label(fact, self._name, chinese=True)}"
        if faded(fact, self.number):
            return f"{text}（最后所知，{self._label(fact.chapter)}）"
        if fact.chapter and fact.attribute is HEALTH:
            # It gives when this was last so, since the wound itself may be older.
            row = self._ledger.chapter(fact.chapter)
            return f"{text}（{self._label(fact.chapter)}时{'，' + row.time if row and row.time else ''}）"
        if fact.chapter and fact.fate in GONE:
            return f"{text}（{self._label(fact.chapter)}起）"
        if fact.attribute is HOLDER and self._ledger.state(fact.value, self._at).fate == "dead":
            return f"{text}（已死，此后的下落没写过）"
        return text

    def _accounts(self, entity: Entity) -> Iterator[Line]:
        accounts = self._ledger.accounts(entity.id, self._at)
        ranked = self._ranked(entity, accounts, lambda one: (self.overlap(one.unit), one.last.chapter))
        for place, spare, account in ranked:
            moved = [posting for posting in account.postings[1:] if posting.change][-_POSTINGS:]
            lately = "，".join(f"{one.fact.note}{written(one.change, signed=True)}" for one in moved)
            text = f"{unit_label(account.unit, chinese=True)}：{balance_label(account, chinese=True)}"
            text += f"（最近：{lately}）" if lately else ""
            key = f"state:{entity.id}:{account.unit}"
            yield self._line(entity, text, account.last, rank=ranks.STATE + place / 2, key=key, spare=spare)

    def _holdings(self, entity: Entity) -> Iterator[Line]:
        """What the entity holds. Items past the first few are listed by name only, to save room."""
        held = [
            one for one in self._ledger.holdings(entity.id, self._at) if one[0].subject not in self._outdated
        ]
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
                text = _HOLDING_TEXT.get(status, "{}还没到手").format(name)
                text = f"生前{text}" if dead and status == "booked" else text
                spare = not named and place > depth
                yield self._line(entity, text, state.gone or fact, rank=place, key=key, spare=spare)
            else:
                rank = ranks.OTHER_HOLDING + place / 50
                line = self._line(entity, name, fact, rank=rank, key=key, spare=place > _MAX_HOLDINGS)
                yield replace(line, group=f"{entity.name}还持有")
            if place >= _MAX_HOLDINGS + _SPARES:
                return

    def _relations(self, entity: Entity, seen: set[str]) -> Iterator[Line]:
        def closeness(fact: Relation) -> tuple[float, int]:
            return fact.subject in self.cast and fact.other in self.cast, fact.chapter

        relations = self._ledger.relationships(entity.id, self._at)
        for place, spare, fact in self._ranked(entity, relations, closeness):
            both_in_cast = closeness(fact)[0]
            if fact.key in seen or (not both_in_cast and place >= _HERO_DEPTH):
                continue
            seen.add(fact.key)
            if fact.subject == entity.id:
                other, text = fact.other, f"对{self._name(fact.other)}：{fact.type}"
            else:
                other, text = fact.subject, f"{self._name(fact.subject)}对其：{fact.type}"
            if self._ledger.state(other, self._at).fate == "dead":
                text += "（已死）"
            if both_in_cast:
                rank = ranks.CAST_RELATION + place / 2
            else:
                rank, spare = ranks.OTHER_RELATION + place, spare or place >= _MAX_OTHER_RELATIONS
            key = f"relation:{fact.subject}:{fact.other}"
            yield self._line(entity, text, fact, rank=rank, key=key, spare=spare)

    def threads(self, kinds: Sequence[ThreadKind] = THREAD_KINDS) -> Iterator[tuple[Thread, Line]]:
        for kind in kinds:
            live = self._ledger.open_threads(kind, self._at)
            for place, (rank, spare) in sorted(self._choose(kind, live).items(), key=lambda entry: entry[1]):
                thread = live[place]
                first = thread.steps[0]
                line = Line(
                    part=STORY,
                    text=self._thread_text(thread),
                    authority=Authority.COMMITS,
                    source="ruling" if first.ruling else "commit",
                    rank=rank,
                    group=_GROUPS[kind],
                    chapter=first.chapter,
                    quote=first.quote,
                    key=thread_key(thread),
                    spare=spare,
                )
                yield thread, line

    def _choose(self, kind: str, live: list[Thread]) -> dict[int, tuple[float, bool]]:
        """By place in `live`: its rank, and whether it is only a spare."""
        chosen: dict[int, tuple[float, bool]] = {}

        def offer(place: int, rank: float, spare: bool = False) -> None:
            if spare:
                rank += ranks.SPARE_THREAD_PENALTY
            chosen[place] = min(chosen.get(place, (rank, spare)), (rank, spare))

        contents = [thread.content for thread in live]
        overlaps = [self.overlap(content) for content in contents]
        for entity_id, places in self._threads_by_entity(live, contents).items():
            ranked = self._ranked(
                self.cast[entity_id], places, lambda place: (max(overlaps[place] - 1, 0), live[place].planted)
            )
            for rank, spare, place in ranked:
                offer(place, ranks.CAST_THREAD + rank, spare)
        similar = [place for place, count in enumerate(overlaps) if count >= max(2, len(contents[place]) / 6)]
        similar.sort(key=lambda place: -overlaps[place] / len(contents[place]))
        for rank, place in enumerate(similar[:_MAX_SIMILAR]):
            offer(place, ranks.SIMILAR_THREAD + rank)
        if kind == "rule":
            rest = sorted(range(len(live)), key=lambda place: -overlaps[place])
        else:
            rest = sorted(range(len(live)), key=lambda place: -live[place].urgency(self.number))
            due = [place for place in rest if 0 < live[place].due <= self.number + 2]
            # What falls due now matters more than what has been overdue for a year.
            due.sort(key=lambda place: abs(live[place].due - self.number))
            for rank, place in enumerate(due[:_MAX_DUE]):
                offer(place, ranks.DUE_THREAD + rank)
        others, limit = [place for place in rest if place not in chosen], _MAX_OTHER_THREADS[kind]
        for rank, place in enumerate(others[: limit + _SPARES]):
            offer(place, ranks.OTHER_THREAD + rank, spare=rank >= limit)
        if self._pins:
            for place, thread in enumerate(live):
                if thread_key(thread) in self._pins:
                    offer(place, ranks.PINNED_THREAD)
        return chosen

    def _threads_by_entity(self, live: list[Thread], contents: list[str]) -> dict[str, list[int]]:
        """For each of the cast, the threads that are about it."""
        roster, found = self._ledger.roster, defaultdict(set)
        merged = roster.merged(self._at)
        # All contents are scanned as one text. These are their offsets in it.
        starts = list(accumulate((len(content) + 1 for content in contents), initial=0))
        wanted = {name for entity in self.cast.values() for name in (entity.name, *entity.aliases)}
        for mention in roster.mentions("\n".join(contents), self._at, only=wanted):
            for entity_id in mention.ids:
                found[entity_id].add(bisect_right(starts, mention.start) - 1)
        for place, thread in enumerate(live):
            for about in (thread.id, thread.steps[0].target, thread.steps[0].maker):
                found[merged.get(about, about)].add(place)
        return {entity_id: sorted(found[entity_id]) for entity_id in self.cast if entity_id in found}

    def _thread_text(self, thread: Thread) -> str:
        notes = []
        if thread.kind != "rule" and thread.planted:
            notes.append(self._label(thread.planted))
            if thread.overdue(self.number):
                notes.append("已逾期")
            elif thread.due == self.number:
                notes.append("本章该回收")
            elif thread.due:
                notes.append(f"{self._label(thread.due)}前回收")
        if progress := thread_progress(thread):
            notes.append(progress)
        return shorten(thread.content, _LINE_LENGTH) + (f"（{'，'.join(notes)}）" if notes else "")
