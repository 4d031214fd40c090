"""Who is who as of a chapter: names, aliases and merges."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import NamedTuple

from webnovel_tui.book.identity import slug
from webnovel_tui.facts.attributes import HOLDER
from webnovel_tui.facts.common_nouns import ARC, is_common
from webnovel_tui.facts.kinds import Alias, Fact, Introduction, Merge
from webnovel_tui.facts.state import EntityState
from webnovel_tui.facts.vocabulary import ITEM, MAJOR_TIERS, PERSON, SKILL, TIERS, entity_type
from webnovel_tui.projections.chapter_rows import last
from webnovel_tui.projections.index import AMONG, SHIFT, Index, bound, listed
from webnovel_tui.projections.matcher import Matcher

_NAMING = "kind in ('entity', 'alias')"
_ABOUT = "kind in ('state', 'appearance', 'relation', 'account', 'knowledge')"
_LOWEST_TIER = TIERS[-1]


class Entity(NamedTuple):
    id: str
    name: str
    type: str = PERSON
    tier: str = _LOWEST_TIER
    desc: str = ""
    aliases: tuple[str, ...] = ()
    protagonist: bool = False
    # The chapter and sentence that introduced it. 0 when it has always been known.
    chapter: int = 0
    quote: str = ""
    # No chapter or ruling has given its name yet.
    only_in_bible: bool = False


class Mention(NamedTuple):
    start: int
    end: int
    text: str
    ids: tuple[str, ...]


class Roster:
    """`at` is a chapter, and includes it. None means the whole book."""

    def __init__(self, index: Index, state: Callable[[str, int | None], EntityState]) -> None:
        self._index, self._state = index, state
        self._matcher: Matcher | None = None
        self._described: dict[str, tuple[list[Fact], Entity]] = {}

    def merged(self, at: int | None = None) -> dict[str, str]:
        """Maps each merged id to the id that was kept."""
        return self._index.cached("merged", partial(self._merged, at), at)

    def _merged(self, at: int | None) -> dict[str, str]:
        merged: dict[str, str] = {}
        kept_ids: set[str] = set()
        for merge in self._index.cached("merges", self._merges):
            gone, kept = merged.get(merge.subject, merge.subject), merged.get(merge.into, merge.into)
            if merge.chapter <= last(at) and gone != kept:
                if gone in kept_ids:
                    merged = {old: kept if new == gone else new for old, new in merged.items()}
                merged[gone] = kept
                kept_ids.add(kept)
        return merged

    def _merges(self) -> list[Merge]:
        merges = self._index.of(Merge, "kind = 'merge'")
        # A commit may know someone from the settings under an id of its own.
        early = self._index.of(Introduction, f"at < {1 << SHIFT} and kind = 'entity'")
        from_settings = {fact.name: fact for fact in reversed(early) if fact.source == "settings"}
        where = f"at in (select at from facts indexed by facts_by_other where other {AMONG} and {_NAMING})"
        for fact in self._index.facts(where, (listed(from_settings),)) if from_settings else ():
            if fact.source == "settings" or not isinstance(fact, Introduction | Alias):
                continue
            first = from_settings.get(fact.name)
            if first and _is_same(first, fact):
                del from_settings[fact.name]
                merges.append(Merge(first.subject, fact.subject, chapter=fact.chapter))
        return sorted(merges, key=lambda merge: merge.chapter)

    def members(self, entity_id: str, at: int | None = None) -> list[str]:
        """The entity's main id, then every id merged into it."""
        main = self.merged(at).get(entity_id, entity_id)
        return [main, *self._index.cached("members", partial(self._members, at), at).get(main, ())]

    def _members(self, at: int | None) -> dict[str, list[str]]:
        members: dict[str, list[str]] = {}
        for old, new in self.merged(at).items():
            members.setdefault(new, []).append(old)
        return members

    def entity(self, entity_id: str, at: int | None = None) -> Entity | None:
        return self._index.cached(("entity", entity_id), partial(self._read, entity_id, at), at)

    def _read(self, entity_id: str, at: int | None) -> Entity | None:
        members = self.members(entity_id, at)
        values = (listed(members), bound(at))
        if facts := self._index.facts(f"{_NAMING} and subject {AMONG} and at < ?", values):
            return self._entity(members[0], facts)
        # Its introduction was withdrawn, but later facts still speak of it.
        sql = f"select min(at) from facts where {_ABOUT} and subject {AMONG} and at < ?"
        first = self._index.rows(sql, values)[0][0]
        return None if first is None else Entity(members[0], members[0], chapter=first >> SHIFT)

    def name(self, entity_id: str, at: int | None = None) -> str:
        """Anything that is not an id, such as a place given by name, is returned unchanged."""
        found = self.entity(entity_id, at)
        return found.name if found else entity_id

    def entities(self, at: int | None = None) -> list[Entity]:
        """In order of introduction."""
        merged = self.merged(at)
        grouped: dict[str, list[Fact]] = defaultdict(list)
        for fact in self._index.facts(f"{_NAMING} and at < ?", (bound(at),)):
            grouped[merged.get(fact.subject, fact.subject)].append(fact)
        return [self._entity(entity_id, facts) for entity_id, facts in grouped.items()]

    def _entity(self, entity_id: str, facts: list[Fact]) -> Entity:
        """Cached, since few entities' facts change from one chapter to the next."""
        kept = self._described.get(entity_id)
        if kept is None or kept[0] != facts:
            kept = self._described[entity_id] = facts, _describe(entity_id, facts)
        return kept[1]

    def names(self, ids: Collection[str], at: int | None = None) -> dict[str, str]:
        """`name` for many at once. One query answers for those that have only ever had one name."""
        merged = self.merged(at)
        sql = f"""select subject, min(other) from facts where kind = 'entity' and subject {AMONG} and at < ?
            group by subject having min(other) = max(other)"""
        plain = dict(self._index.rows(sql, (listed({*ids} - {*merged, *merged.values()}), bound(at))))
        return {one: plain.get(one) or self.name(one, at) for one in ids}

    def find(self, reference: str, at: int | None = None) -> list[Entity]:
        """By id, name or alias. One alias may name several."""
        reference = reference.strip()
        found = self._entities_named(reference, at)
        if own := self.entity(reference, at):
            return [own, *(other for other in found if other.id != own.id and own.name == reference)]
        if not found and reference in ("主角", "protagonist") and (hero := self.protagonist(at)):
            return [hero]
        return found

    def _entities_named(self, name: str, at: int | None) -> list[Entity]:
        sql = f"""select subject from facts indexed by facts_by_other
            where other = ? and {_NAMING} and at < ? group by subject order by min(at)"""
        found = (self.entity(subject, at) for (subject,) in self._index.rows(sql, (name, bound(at))))
        return list({e.id: e for e in found if e and name in (e.name, *e.aliases)}.values())

    def protagonist(self, at: int | None = None) -> Entity | None:
        sql = "select subject from facts where role = 'hero' and at < ? order by at limit 1"
        return next((self.entity(subject, at) for (subject,) in self._index.rows(sql, (bound(at),))), None)

    def last_seen(self, at: int | None = None, among: list[str] | None = None) -> dict[str, int]:
        """The last chapter in which each entity appeared."""
        where = "1" if among is None else f"subject {AMONG}"
        ids = () if among is None else (listed(m for one in among for m in self.members(one, at)),)
        rows = self._index.rows(
            f"""select subject, max(at) >> {SHIFT} from facts
            where kind = 'appearance' and at < ? and {where} group by 1
            union all select subject, max(chapter) from sightings
            where chapter <= ? and {where} group by 1 order by 2""",
            (bound(at), *ids, last(at), *ids),
        )
        merged = self.merged(at)
        return {merged.get(subject, subject): chapter for subject, chapter in rows}

    def meant(self, name: str, entity: Entity, text: str, at: int | None) -> bool:
        """Whether `name`, in `text` near chapter `at`, can mean this entity.

        A common noun, such as 尖刀, stops meaning it once the entity has been absent for an arc.
        """
        if at is None or name == entity.id != entity.name or not is_common(name, entity.type):
            return True
        if entity.protagonist and name == entity.name:
            return True
        state, major = self._state(entity.id, at), entity.tier in MAJOR_TIERS
        if name != entity.name:
            # A title can pass to someone else, so it counts only if its bearer is named or recently seen.
            if not is_common(entity.name, entity.type) and entity.name in text:
                return True
            major = False
        if state.gone and state.fate == "dead" and not major:
            return state.gone.chapter >= at
        if major and not state.gone:
            return True
        holder = None if state.gone else state.get(HOLDER)
        owner = self.entity(holder.value, at) if holder else None
        if owner and (owner.protagonist or any(called in text for called in (owner.name, *owner.aliases))):
            return True
        seen = self.last_seen(at, [entity.id]).get(entity.id, 0)
        last_mentioned = max((seen, entity.chapter, *(slot.last.chapter for slot in state.slots.values())))
        return not last_mentioned or at - last_mentioned < ARC

    def mentions(
        self, text: str, at: int | None = None, only: Collection[str] | None = None
    ) -> list[Mention]:
        """Every known name and alias in `text`, in order. `only` spares looking up the names not wanted."""
        bearers: dict[str, list[Entity]] = self._index.cached("called", dict, at)
        ids: dict[str, tuple[str, ...]] = {}

        def known(name: str) -> tuple[str, ...]:
            # An unwanted name matters only where it hides a wanted one.
            if only is not None and not any(wanted in name for wanted in only):
                return ()
            if name not in ids:
                if name not in bearers:
                    bearers[name] = self._entities_named(name, at)
                ids[name] = tuple(one.id for one in bearers[name] if self.meant(name, one, text, at))
            return ids[name]

        found = self._index.cached("matcher", self._current_matcher).find(text, known)
        return [Mention(start, start + len(name), name, ids[name]) for start, name in found]

    def spellings(self) -> frozenset[str]:
        """Every name and alias that the book uses, at any chapter."""
        return self._index.cached("matcher", self._current_matcher).names

    def _current_matcher(self) -> Matcher:
        sql = f"""select distinct other from facts indexed by facts_by_other
            where other is not null and {_NAMING}"""
        names = {name for (name,) in self._index.rows(sql)}
        if self._matcher is None or self._matcher.names != names:
            self._matcher = Matcher(names)
        return self._matcher

    def new_id(self, name: str, taken: Iterable[str] = (), replacing: int = -1) -> str:
        """An id unused in the book, except by an entity of this name from chapter `replacing` on."""
        sql = "select at >> ?, other from facts where kind = 'entity' and subject = ?"
        base, taken, count = slug(name), set(taken), 1
        while True:
            candidate = base if count == 1 else f"{base}_{count}"
            users = self._index.rows(sql, (SHIFT, candidate))
            # An entity of this name that is introduced later is the same one, now appearing earlier.
            same = replacing >= 0 and all(c >= replacing for c, _ in users) and name in (n for _, n in users)
            if candidate not in taken and (same or not users):
                return candidate
            count += 1


def _is_same(from_settings: Introduction, fact: Introduction | Alias) -> bool:
    """Whether a chapter's use of the same name means the same entity."""
    if from_settings.protagonist:
        return isinstance(fact, Introduction) and fact.subject != from_settings.subject
    if isinstance(fact, Alias):
        return not (fact.removed or is_common(fact.name, from_settings.type))
    # The sword 青霜 is not the girl 青霜. A page's type is often a guess, so only that difference counts.
    types = {entity_type(fact.type), from_settings.type}
    return types not in ({PERSON, ITEM}, {PERSON, SKILL})


def in_use(fact: Introduction | Alias) -> bool:
    return not (isinstance(fact, Alias) and fact.removed)


def _describe(entity_id: str, facts: list[Fact]) -> Entity:
    """Later facts override earlier ones. The main id's, non-weak ones and the author's take priority."""
    name, kind, tier, desc, hero = entity_id, PERSON, _LOWEST_TIER, "", False
    introductions = (fact for fact in facts if isinstance(fact, Introduction))
    for fact in sorted(
        introductions,
        key=lambda f: (
            f.source != "settings" or f.protagonist,
            f.subject == entity_id,
            not f.weak,
            bool(f.ruling),
        ),
    ):
        name, kind, desc = fact.name or name, fact.type or kind, fact.note or desc
        tier, hero = fact.tier or tier, hero or fact.protagonist
    naming = [fact for fact in facts if isinstance(fact, Introduction | Alias) and fact.name]
    names = {fact.name: in_use(fact) for fact in sorted(naming, key=lambda fact: bool(fact.ruling))}
    first = next((fact for fact in facts if fact.source != "settings"), facts[0])
    aliases = tuple(alias for alias, used in names.items() if used and alias not in (name, entity_id))
    own_names = (fact for fact in naming if isinstance(fact, Introduction) and fact.source != "settings")
    return Entity(
        entity_id,
        name,
        kind,
        tier,
        desc,
        aliases,
        protagonist=hero,
        chapter=first.chapter,
        quote=first.quote,
        only_in_bible=not (hero or any(own_names)) and facts[0].source == "settings",
    )
