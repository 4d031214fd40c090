"""Each entity of a cast as lines for a model: who it is, its attributes, money, possessions and ties.

Each entity's facts are ranked separately, so a minor character's only fact outranks the hero's tenth.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from webnovel_tui.context import ranks
from webnovel_tui.context.cast import DEPTH, HERO_DEPTH, SPARES, Cast
from webnovel_tui.context.lines import CAST, Authority, Line
from webnovel_tui.facts.amounts import written
from webnovel_tui.facts.attributes import (
    ATTRIBUTES,
    HEALTH,
    HOLDER,
    IDENTITY,
    LOCATION,
    LOOKS,
    SPEECH,
    Attribute,
)
from webnovel_tui.facts.kinds import Fact, Introduction, Relation, State
from webnovel_tui.facts.life_and_condition import GONE
from webnovel_tui.facts.state import faded
from webnovel_tui.facts.vocabulary import MAJOR_TIERS, PERSON, entity_type
from webnovel_tui.facts.wording import balance_label, unit_label, value_label
from webnovel_tui.projections.bible_departures import Departure, departures
from webnovel_tui.projections.roster import Entity
from webnovel_tui.projections.writers.resource_ledger import status_of
from webnovel_tui.text.prose import shorten
from webnovel_tui.text.similarity import share

# Fields of the story bible that say what is yet to happen, and those that are only for the author.
_PLANNED_FIELD = re.compile("成长|弧光|结局|下场|后期|最终|命运|走向")
_AUTHORS_FIELDS = ("登场", "出场", "层级")
_LASTING_FIELD = re.compile("欲望|想要|动机|性[格情]|缺陷|来[历由]|经历|代价|限制|表现|效果")
_HIGH_BIRTH = re.compile("少[爷主]|殿下|陛下|[公郡]主|世子|王爷|大小姐")
_MAX_HOLDINGS, _NEWEST_HOLDINGS = 150, 20
# How many pairs of characters a line shares with a chapter that is about it.
_TAKEN_UP = 2
# A description with this share of its words on the entity's page only repeats the page.
_REPEATS_PAGE = 0.6
_LINE_LENGTH = 400
_MAX_ALIASES, _MAX_OTHER_RELATIONS = 5, 3
# An entity's latest movements of money, shown beside its balance.
_POSTINGS = 2
_HOLDING_TEXT = {"booked": "持有{}", "spent": "{}已用掉", "lost": "{}已遗失"}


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


class EntityLines:
    def __init__(self, cast: Cast) -> None:
        self._cast, self._ledger, self._at, self._label = cast, cast.ledger, cast.at, cast.label
        self._departures = {
            (one.entity.id, one.in_bible.field): one for one in departures(cast.ledger, cast.at)
        }

    def _name(self, entity_id: str) -> str:
        return self._ledger.roster.name(entity_id, self._at)

    def lines(self) -> Iterator[Line]:
        related: set[str] = set()
        for order, entity in enumerate(self._cast.entities.values()):
            for line in (
                *self._identity(entity),
                *self._state(entity),
                *self._accounts(entity),
                *self._holdings(entity),
                *self._relations(entity, related),
            ):
                rank = line.rank + order / 100  # The order of the cast only breaks ties.
                if entity.id in self._cast.guessed and line.rank > ranks.IDENTITY:
                    rank = rank * ranks.IMPLIED_ENTITY_FACTOR + ranks.IMPLIED_ENTITY_PENALTY
                if self._is_background(entity, line):
                    rank += ranks.BACKGROUND_PENALTY
                yield replace(line, rank=rank)

    def _is_background(self, entity: Entity, line: Line) -> bool:
        """The story bible's words on the dead, or on what is only near, unless the chapter takes them up."""
        if line.source != "settings" or self._cast.overlap(line.text) >= _TAKEN_UP:
            return False
        is_only_near = entity.id in self._cast.guessed and entity_type(entity.type) != PERSON
        return is_only_near or self._ledger.state(entity.id, self._at).fate == "dead"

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
        aliases = sorted(entity.aliases, key=lambda alias: alias not in self._cast.names_used)[:_MAX_ALIASES]
        aliases = self._marked_if_secret(entity, aliases)
        kind = "主角" if entity.protagonist else entity.type
        parts = [
            kind if kind != PERSON or not (entity.desc or aliases) else "",
            "" if self._is_on_page(entity) else shorten(entity.desc, 60),
            f"又叫{'、'.join(aliases)}" if aliases else "",
        ]
        word = self._cast.implied.get(entity.id, "") if entity.id in self._cast.guessed else ""
        # A single character, such as 水, is more often only itself.
        if len(word) > 1 or (word and entity.tier in MAJOR_TIERS):
            parts.append(f"文中的“{word}”或指此")
        if self._is_yet_to_appear(entity):
            parts.append("前文还没出场")
        text = "，".join(filter(None, parts))
        fact = Introduction(entity.id, quote=entity.quote, chapter=entity.chapter)
        yield self._line(entity, text, fact, rank=ranks.IDENTITY, key=f"entity:{entity.id}")

    def _is_on_page(self, entity: Entity) -> bool:
        current = self._ledger.state(entity.id, self._at).current
        page = "".join(fact.value for fact in current if fact.source == "settings")
        is_named = entity.id not in self._cast.guessed
        return is_named and share(entity.desc, page) >= _REPEATS_PAGE

    def _marked_if_secret(self, entity: Entity, aliases: list[str]) -> list[str]:
        """A hidden name, and the titles that go with it, such as 沈少主 and 少爷."""
        hidden = [alias for alias in entity.aliases if self._is_secret_name(entity, alias)]
        surnames = tuple({name[0] for name in hidden} - {entity.name[0]})
        marked = []
        for alias in aliases:
            if alias in hidden:
                marked.append(f"{alias}（是秘密）")
            elif hidden and (alias.startswith(surnames) or _HIGH_BIRTH.search(alias)):
                marked.append(f"{alias}（知情人才这样叫）")
            else:
                marked.append(alias)
        return marked

    def _is_secret_name(self, entity: Entity, alias: str) -> bool:
        """陈砚就是沈青崖 makes 沈青崖 a name that must not be used freely."""
        says_so = f"{re.escape(entity.name)}.{{0,6}}(?:是|真名|本名).{{0,12}}{re.escape(alias)}"
        hidden = (one.content for one in self._ledger.secrets(self._at) if not one.public)
        return any(alias in content and re.search(says_so, content) for content in hidden)

    def _is_yet_to_appear(self, entity: Entity) -> bool:
        if not (entity.only_in_bible and self._at and entity_type(entity.type) == PERSON):
            return False
        return not self._ledger.last_seen(self._at, [entity.id])

    def _state(self, entity: Entity) -> Iterator[Line]:
        """Each attribute is ranked separately, so that a fortieth skill does not push out the only wound."""

        def closeness(fact: State) -> tuple[float, int]:
            return self._cast.overlap(f"{fact.field} {fact.value}"), fact.chapter

        groups: dict[Attribute | None, list[State]] = {attribute: [] for attribute in (*ATTRIBUTES, None)}
        from_bible = []
        current = self._ledger.state(entity.id, self._at).current
        for fact in current:
            if _is_said_elsewhere(fact, current):
                continue
            if entity.id in self._cast.outdated and fact.attribute in (HOLDER, LOCATION):
                continue
            if fact.source == "settings" and fact.attribute not in groups:
                from_bible.append(fact)
            else:
                groups[fact.attribute if fact.attribute in groups else None].append(fact)
        for attribute, facts in groups.items():
            for place, spare, fact in self._cast.ranked(entity, facts, closeness):
                rank = ranks.STATE + place / 2
                if not attribute:
                    rank += ranks.CUSTOM_ATTRIBUTE_PENALTY
                text, key = self._state_text(fact), f"state:{entity.id}:{fact.field}"
                yield self._line(entity, text, fact, rank=rank, key=key, spare=spare and not attribute)
        for place, fact in enumerate(one for one in from_bible if one.field not in _AUTHORS_FIELDS):
            text, key = self._bible_text(fact), f"state:{entity.id}:{fact.field}"
            yield self._line(entity, text, fact, rank=ranks.STATE + place / 2, key=key, spare=place >= DEPTH)

    def _bible_text(self, fact: State) -> str:
        text = f"{fact.field}：{fact.value}"
        if self._at and self._may_have_changed(fact):
            text = f"原先的{text}"
        if departure := self._departures.get((fact.subject, fact.field)):
            return text + self._departure_text(departure)
        return f"{text}（后话，章纲没写到的不写）" if _PLANNED_FIELD.search(fact.field) else text

    def _departure_text(self, departure: Departure) -> str:
        return f"（{self._label(departure.in_text.chapter)}写的是“{departure.words}”，以正文为准）"

    def caveats(self) -> dict[str, str]:
        """By their words, the story bible's statements that may no longer hold, each with a warning."""
        found = {one.in_bible.value: self._departure_text(one) for one in self._departures.values()}
        for entity_id in self._cast.entities if self._at else ():
            for fact in self._ledger.state(entity_id, self._at).current:
                if fact.source == "settings" and self._may_have_changed(fact):
                    found.setdefault(fact.value, "（开篇时如此，现在未必，看人物现状）")
        return found

    def _may_have_changed(self, fact: State) -> bool:
        """A note that names someone else, as in 只有周伯知道, tells of how things stood."""
        mentions = self._ledger.roster.mentions(fact.value, self._at)
        others = {one for mention in mentions for one in mention.ids} - {fact.subject}
        return bool(others) and not (_PLANNED_FIELD.search(fact.field) or _LASTING_FIELD.search(fact.field))

    def _wound_text(self, fact: State) -> str:
        """It gives when this was last so, since the wound itself may be older, and what it was before."""
        when = self._when(fact.chapter)
        for earlier in reversed(self._ledger.history(fact.subject, self._at) if fact.old else ()):
            is_same_wound = earlier.attribute is HEALTH and earlier.value[:2] == fact.value[:2]
            if is_same_wound and earlier.op != "remove" and 0 < earlier.chapter < fact.chapter:
                return f"{when}；此前{self._when(earlier.chapter)}：{earlier.value}"
        return when

    def _when(self, chapter: int) -> str:
        row = self._ledger.chapter(chapter)
        return f"{self._label(chapter)}时，{row.time}" if row and row.time else f"{self._label(chapter)}时"

    def _state_text(self, fact: State) -> str:
        label = (
            "说话" if fact.attribute is SPEECH and not fact.chapter else fact.attribute.label(chinese=True)
        )
        text = f"{label}：{value_label(fact, self._name, chinese=True)}"
        if faded(fact, self._cast.number):
            return f"{text}（最后所知，{self._label(fact.chapter)}）"
        if fact.chapter and fact.attribute is HEALTH:
            return f"{text}（{self._wound_text(fact)}）"
        if fact.chapter and fact.fate == "dead":
            # A chapter may tell of a death that was years before it.
            return f"{text}（见{self._label(fact.chapter)}）"
        if fact.chapter and fact.fate in GONE:
            return f"{text}（{self._label(fact.chapter)}起）"
        if fact.attribute is HOLDER and self._ledger.state(fact.value, self._at).fate == "dead":
            return f"{text}（已死，此后的下落没写过）"
        return text

    def _accounts(self, entity: Entity) -> Iterator[Line]:
        accounts = self._ledger.accounts(entity.id, self._at)
        ranked = self._cast.ranked(
            entity, accounts, lambda one: (self._cast.overlap(one.unit), one.last.chapter)
        )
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
            one
            for one in self._ledger.holdings(entity.id, self._at)
            if one[0].subject not in self._cast.outdated
        ]
        held.sort(key=lambda entry: (entry[0].subject in self._cast.entities, entry[0].chapter), reverse=True)
        depth, place = HERO_DEPTH if entity.protagonist else DEPTH, 0
        names = self._ledger.roster.names([fact.subject for fact, _ in held], self._at)
        dead = self._ledger.state(entity.id, self._at).fate == "dead"
        for fact, state in held:
            status = status_of(state)
            named, key = fact.subject in self._cast.entities, f"holds:{entity.id}:{fact.subject}"
            if not (named or status in ("booked", "pending")):
                continue
            name, place = names[fact.subject], place + 1
            if named or place <= depth or status == "pending":
                text = _HOLDING_TEXT.get(status, "{}还没到手").format(name)
                text = f"生前{text}" if dead and status == "booked" else text
                spare = not named and place > depth
                yield self._line(entity, text, state.gone or fact, rank=place, key=key, spare=spare)
            else:
                base = ranks.NEWEST_OTHER_HOLDING if place <= _NEWEST_HOLDINGS else ranks.OTHER_HOLDING
                rank = base + place / 50
                line = self._line(entity, name, fact, rank=rank, key=key, spare=place > _MAX_HOLDINGS)
                yield replace(line, group=f"{entity.name}还持有")
            if place >= _MAX_HOLDINGS + SPARES:
                return

    def _relations(self, entity: Entity, seen: set[str]) -> Iterator[Line]:
        def closeness(fact: Relation) -> tuple[float, int]:
            return fact.subject in self._cast.entities and fact.other in self._cast.entities, fact.chapter

        relations = self._ledger.relationships(entity.id, self._at)
        for place, spare, fact in self._cast.ranked(entity, relations, closeness):
            both_in_cast = closeness(fact)[0]
            if fact.key in seen or (not both_in_cast and place >= HERO_DEPTH):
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
