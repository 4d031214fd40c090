"""The ledger: queries on states, accounts, secrets, relationships, threads and chapters, as of a chapter."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar, cast

from pydantic_core import from_json

from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.facts import debts, wording
from webnovel_tui.facts.accounts import Account, accounts
from webnovel_tui.facts.amounts import parse_amount, written
from webnovel_tui.facts.attributes import AFFILIATION, HOLDER, Attribute, Declared, attribute_of, topic_of
from webnovel_tui.facts.kinds import (
    AccountEntry,
    Appearance,
    DebtStep,
    Fact,
    Knowledge,
    Relation,
    Secret,
    State,
    ThreadKind,
    ThreadStep,
)
from webnovel_tui.facts.relations import live_relations
from webnovel_tui.facts.secrets import KnownSecret, SecretFact, Secrets
from webnovel_tui.facts.state import EntityState
from webnovel_tui.facts.threads import Thread, Threads
from webnovel_tui.interchange.extraction import Uncertain
from webnovel_tui.projections import pacing
from webnovel_tui.projections.chapter_rows import ChapterRow, last
from webnovel_tui.projections.database import Damaged, Database
from webnovel_tui.projections.index import AMONG, SHIFT, Index, bound, listed
from webnovel_tui.projections.roster import Roster
from webnovel_tui.projections.search.store import SearchStore

_SEARCH_VERSION = 1
F = TypeVar("F", bound=Fact)


class StoreRebuilt(UserError):
    """The search store was damaged and has been rebuilt, so the same call will now work."""


class SceneRow(NamedTuple):
    chapter: int
    scene: int
    start_line: int
    end_line: int
    location: str
    summary: str
    characters: list[str]


class NameQuestion(NamedTuple):
    """A name awaiting the author. Unless `pending`, it was adopted with a warning."""

    chapter: int
    pending: bool
    item: Uncertain


class Ledger:
    """`at` is a chapter, and includes it. None means the whole book. Ids follow the merges known by then."""

    def __init__(self, book: Book, heal: Callable[[Database], None]) -> None:
        self.index = Index(book, heal)
        self.vectors = Database(book, book.paths.vectors, _SEARCH_VERSION, SearchStore)
        self.roster = Roster(self.index, self.state)
        self.book, self._heal = book, heal
        # Lets other layers cache what they compute from the ledger, until it next changes.
        self.cached = self.index.cached

    def close(self) -> None:
        self.index.db.close()
        self.vectors.close()

    @contextmanager
    def searching(self, *, write: bool = True) -> Iterator[SearchStore]:
        try:
            with self.vectors.writing() if write else self.vectors.reading() as db:
                yield SearchStore(db)
        except Damaged as error:
            self._heal(error.database)
            raise StoreRebuilt("ledger.store_retry", name=error.database.path.name) from error

    def describe(self, fact: Fact, at: int | None = None, *, chinese: bool = False) -> str:
        return wording.describe(fact, partial(self.roster.name, at=at), chinese=chinese)

    def facts(self, chapter: int) -> list[Fact]:
        """One chapter's facts after the author's rulings, under the ids that the chapter used."""
        return self.index.facts("at >= ? and at < ?", (chapter << SHIFT, bound(chapter)))

    @property
    def declared(self) -> Declared:
        return self.book.config.attributes

    def _members(self, ids: Iterable[str], at: int | None) -> str:
        return listed(member for one in ids for member in self.roster.members(one, at))

    def _with_merges(self, facts: list[F], at: int | None) -> list[F]:
        merged = self.roster.merged(at)
        return [cast(F, fact.mapped(merged)) for fact in facts] if merged else facts

    def _about(self, kind: type[F], name: str, entity_id: str, at: int | None) -> list[F]:
        values = (name, self._members([entity_id], at), bound(at))
        return self.index.of(kind, f"kind = ? and subject {AMONG} and at < ?", values)

    def _current_states(self, among: str) -> str:
        """A `where` clause for the state facts, within `among`, that no later value has replaced."""
        rows = f"select max(at) from facts where {among} and role is null group by subject, field"
        rows += f" union all select at from facts where {among} and role in ('member', 'counted', 'secret')"
        if self.declared:
            rows += f" union all select at from facts where {among} and field {_among('fields')}"
        return f"at in ({rows})"

    def _declared_fields(self) -> str:
        """Every spelling in use of the attributes that the book declares, as a value for `AMONG`."""

        def find() -> list[str]:
            used = self.index.rows("select distinct field from facts where kind = 'state'")
            return [field for (field,) in used if {field, attribute_of(field).name} & declared.keys()]

        declared = self.declared
        return listed(self.index.cached(("declared", *declared), find) if declared else [])

    def _cache_key(self, *key: object) -> tuple[object, ...]:
        """A cache key for an answer that also depends on the attributes that the book declares."""
        return *key, *self.declared.items()

    def state(self, entity_id: str, at: int | None = None) -> EntityState:
        def read() -> EntityState:
            return next(iter(self.states(at, [entity_id]).values()), EntityState())

        return self.index.cached(self._cache_key("state", entity_id), read, at)

    def states(self, at: int | None = None, among: Iterable[str] | None = None) -> dict[str, EntityState]:
        """By id: every entity's, or those `among`."""
        if among is None:
            return self.index.cached(self._cache_key("states"), partial(self._all_states, at), at)
        where = self._current_states(f"kind = 'state' and subject {_among('ids')} and at < :end")
        facts = self.index.facts(
            where, {"ids": self._members(among, at), "end": bound(at), "fields": self._declared_fields()}
        )
        return self._apply_states({}, self._with_merges(facts, at))

    def _all_states(self, at: int | None) -> dict[str, EntityState]:
        if at is not None:
            facts = self.index.facts(
                self._current_states("kind = 'state' and at < :end"),
                {"end": bound(at), "fields": self._declared_fields()},
            )
            return self._apply_states({}, self._with_merges(facts, at))
        # The plus stops SQLite using the index on `kind`. After a commit, the row range is one chapter.
        where = self._current_states("+kind = 'state' and at >= :start")
        states = self.index.folded(
            repr(self._cache_key("states")),
            where,
            dict[str, EntityState](),
            self._apply_states,
            fields=self._declared_fields(),
        )
        if not (merged := self.roster.merged()):
            return states
        single = {one: state.mapped(merged) for one, state in states.items() if one not in merged}
        return single | self.states(None, set(merged.values()))

    def _apply_states(self, before: dict[str, EntityState], facts: list[Fact]) -> dict[str, EntityState]:
        by_entity: dict[str, list[State]] = defaultdict(list)
        for fact in facts:
            if isinstance(fact, State):
                by_entity[fact.subject].append(fact)
        declared, nothing = self.declared, EntityState()
        return before | {one: before.get(one, nothing).after(own, declared) for one, own in by_entity.items()}

    def get(self, entity_id: str, attribute: Attribute, at: int | None = None) -> State | None:
        return self.state(entity_id, at).get(attribute)

    def fields(
        self, at: int | None = None, entity_id: str | None = None
    ) -> dict[str, dict[str, tuple[Any, Fact]]]:
        """For scripts: by entity and dotted field, the value and the fact that last changed it."""
        states = self.states(at, None if entity_id is None else [entity_id])
        found: dict[str, dict[str, tuple[Any, Fact]]] = {
            one: {**state.fields()} for one, state in states.items()
        }
        for account in self.accounts(entity_id, at):
            last = account.last
            is_number = isinstance(last, State) and last.is_json
            value: Any = account.balance if is_number else written(account.balance)
            if (
                isinstance(last, State)
                and not last.op
                and parse_amount(last.value) == (account.balance, False)
            ):
                value = last.json_value  # As it was supplied, with its measure word.
            own = found.setdefault(account.entity, {})
            if account.unit not in own or own[account.unit][1].chapter <= last.chapter:
                own[account.unit] = value, last
        return found

    def values_on(self, topic: Attribute) -> list[str]:
        """Every value that anyone ever has of this attribute, or of a field related to it."""
        fields = self.index.rows("select distinct field from facts where kind = 'state'")
        wanted = listed(field for (field,) in fields if topic_of(field) is topic)
        sql = f"select distinct body ->> 'value' from facts where kind = 'state' and field {AMONG}"
        return [value for (value,) in self.index.rows(sql, (wanted,)) if value]

    def history(self, entity_id: str, at: int | None = None) -> list[State]:
        """Every change of state, oldest first."""
        return self._about(State, "state", entity_id, at)

    def possessions(self, entity_id: str, at: int | None = None) -> list[State]:
        """The holder fact of each item that the entity holds, and that is neither spent nor lost."""
        held = self.holdings(entity_id, at)
        return [fact for fact, state in held if not state.gone]

    def holdings(self, entity_id: str, at: int | None = None) -> list[tuple[State, EntityState]]:
        """Like `possessions`, with each item's state, and including spent and lost items."""
        return list(
            self.index.cached(self._cache_key("holds", entity_id), partial(self._holdings, entity_id, at), at)
        )

    def _holdings(self, entity_id: str, at: int | None) -> list[tuple[State, EntityState]]:
        members = self.roster.members(entity_id, at)
        sql = f"""select distinct subject from facts indexed by facts_by_other
            where other {AMONG} and kind = 'state' and at < ?"""
        ever_held = [item for (item,) in self.index.rows(sql, (listed(members), bound(at)))]
        held = ((state.get(HOLDER), state) for state in self.states(at, ever_held).values())
        found = [(fact, state) for fact, state in held if fact and fact.value == members[0]]
        return sorted(found, key=lambda entry: entry[0].chapter)

    def accounts(self, entity_id: str | None = None, at: int | None = None) -> list[Account]:
        """With no id, everyone's."""

        def read() -> list[Account]:
            whose = "1" if entity_id is None else f"subject {_among('ids')}"
            rows = f"select at from facts where role in ('amount', 'counted') and {whose}"
            values = {"end": bound(at), "ids": self._members([entity_id] if entity_id else [], at)}
            if self.declared:
                rows += f" union select at from facts where kind = 'state' and {whose}"
                rows += f" and field {_among('fields')}"
                values["fields"] = self._declared_fields()
            facts = self._with_merges(self.index.facts(f"at in ({rows}) and at < :end", values), at)
            return accounts((fact for fact in facts if isinstance(fact, AccountEntry | State)), self.declared)

        return list(self.index.cached(self._cache_key("accounts", entity_id), read, at))

    def secret_facts(self, at: int | None = None) -> list[SecretFact]:
        """Every fact on a secret."""
        facts = self._with_merges(self.index.facts("role = 'secret' and at < ?", (bound(at),)), at)
        return [fact for fact in facts if isinstance(fact, Secret | Knowledge | State)]

    def _secrets(self, at: int | None) -> Secrets:
        return self.index.cached("secrets", lambda: Secrets(self.secret_facts(at)), at)

    def secrets(self, at: int | None = None) -> list[KnownSecret]:
        """Secrets and lies, oldest first."""
        return list(self._secrets(at).all)

    def relationships(self, entity_id: str | None = None, at: int | None = None) -> list[Relation]:
        """The relationships in force. With no id, every pair's."""
        if entity_id is None:
            facts = self.index.of(Relation, "kind = 'relation' and at < ?", (bound(at),))
        else:
            members = self._members([entity_id], at)
            mine = f"select at from facts where kind = 'relation' and subject {AMONG}"
            theirs = (
                f"select at from facts indexed by facts_by_other where other {AMONG} and kind = 'relation'"
            )
            where = f"at in ({mine} union {theirs}) and at < ?"
            facts = self.index.of(Relation, where, (members, members, bound(at)))
        return live_relations(self._with_merges(facts, at))

    def affiliated(self, words: Iterable[str], at: int | None = None) -> list[State]:
        """The affiliations in force whose value holds any of these words."""

        def spellings() -> str:
            fields = self.index.rows("select distinct field from facts where kind = 'state'")
            return listed(field for (field,) in fields if attribute_of(field) is AFFILIATION)

        sql = f"""select distinct subject from facts where kind = 'state' and field {AMONG} and +at < ?
            and exists (select 1 from json_each(?) as word where instr(body ->> 'value', word.value))"""
        words = list(words)
        rows = self.index.rows(sql, (self.index.cached("affiliations", spellings), bound(at), listed(words)))
        states = self.states(at, [subject for (subject,) in rows]).values()
        facts = (fact for state in states for fact in state.all(AFFILIATION))
        return [fact for fact in facts if any(word in fact.value for word in words)]

    def appearances(self, entity_id: str, at: int | None = None) -> list[Appearance]:
        """One for each chapter, oldest first."""
        sql = f"select chapter, name from sightings where subject {AMONG} and chapter <= ?"
        found = {
            chapter: Appearance(entity_id, (name,), quote=name, source="text", chapter=chapter)
            for chapter, name in self.index.rows(sql, (self._members([entity_id], at), last(at)))
        }
        found |= {f.chapter: f for f in reversed(self._about(Appearance, "appearance", entity_id, at))}
        return [found[chapter] for chapter in sorted(found)]

    def last_seen(self, at: int | None = None, among: list[str] | None = None) -> dict[str, int]:
        return self.roster.last_seen(at, among)

    def _threads(self) -> Threads:
        def follow(before: Threads, facts: list[Fact]) -> Threads:
            return before.follow(fact for fact in facts if isinstance(fact, ThreadStep))

        where = "+kind in ('loop', 'promise', 'rule') and at >= :start"
        return self.index.folded("threads", where, self.no_threads(), follow)

    def no_threads(self) -> Threads:
        """An empty `Threads` that knows the book's names, for following steps that are not in the ledger."""

        def subject_names(step: ThreadStep) -> list[str]:
            found = self.roster.find(step.subject, step.chapter) if step.subject else []
            return [name for entity in found for name in (entity.name, *entity.aliases)]

        return Threads(subject_names)

    def threads(self, kind: ThreadKind, at: int | None = None) -> list[Thread]:
        """Every loop, promise or rule, closed ones too, oldest first."""

        def cut() -> list[Thread]:
            end, every = last(at), [t for t in self._threads().all if t.steps[0].kind == kind]
            return every if at is None else [t.until(end) for t in every if t.steps[0].chapter <= end]

        return list(self.index.cached(("threads", kind), cut, at))

    def open_threads(self, kind: ThreadKind, at: int | None = None) -> list[Thread]:
        def cut() -> list[Thread]:
            end = last(at)
            # Most threads are closed, so skip those before paying for `until`.
            live = (t for t in self._threads().all if not t.closing or t.closing.chapter > end)
            return [t.until(end) for t in live if t.kind == kind and t.planted <= end]

        return list(self.index.cached(("open threads", kind), cut, at))

    def dangling(self, at: int | None = None) -> list[ThreadStep | Secret | Knowledge]:
        """Facts that refer to a loop, promise, rule or secret that cannot be identified."""
        steps = [fact for fact in self._threads().dangling if fact.chapter <= last(at)]
        return [*steps, *self._secrets(at).dangling]

    def unintroduced(self) -> list[Fact]:
        """The first fact on each entity that nothing introduces."""
        first = "select min(at) from facts where kind in ('state', 'appearance', 'relation') group by subject"
        known = "select subject from facts where kind in ('entity', 'merge')"
        return self.index.facts(f"at in ({first}) and subject not in ({known})")

    def debts(self, at: int | None = None) -> list[debts.Debt]:
        facts = self.index.of(DebtStep, "kind = 'debt' and at < ?", (bound(at),))
        sql = "select number from chapters where accrues and number <= ?"
        accruing = [number for (number,) in self.index.rows(sql, (last(at),))] if facts else []
        return debts.debts(facts, accruing, self.latest() if at is None else at)

    def latest(self) -> int:
        """The last accepted chapter, or 0."""
        return next((row.number for row in self.recent(None, 1)), 0)

    def chapter(self, number: int) -> ChapterRow | None:
        return next(iter(self.index.chapters("number = ?", (last(number),))), None)

    def chapters(self, at: int | None = None) -> list[ChapterRow]:
        """Every chapter that has a commit, accepted or not."""
        rows = self.index.cached("chapters", partial(self.index.chapters, "1 order by number"))
        return rows[: bisect_right(rows, last(at), key=attrgetter("number"))]

    def recent(self, at: int | None, count: int) -> list[ChapterRow]:
        """The last accepted chapters, oldest first."""
        where = "number <= ? and status = 'accepted' order by number desc limit ?"
        return self.index.chapters(where, (last(at), count))[::-1]

    def pacing(self, at: int | None = None) -> pacing.Pacing:
        sql = "select strand, max(number) from chapters where number <= ? and strand != '' group by strand"
        return pacing.Pacing(self.recent(at, pacing.WINDOW), dict(self.index.rows(sql, (last(at),))))

    def scenes(self, chapter: int) -> list[SceneRow]:
        return self._scenes("chapter = ?", (chapter,))

    def samples(self, at: int | None, count: int) -> list[SceneRow]:
        """Scenes of well-reviewed chapters, newest first."""
        return self._scenes("sample and chapter <= ? order by chapter desc, scene limit ?", (last(at), count))

    def _scenes(self, where: str, values: Any) -> list[SceneRow]:
        rows = self.index.rows(f"select {', '.join(SceneRow._fields)} from scenes where {where}", values)
        return [SceneRow._make((*row[:-1], from_json(row[-1]))) for row in rows]

    def notes(self, key: str) -> list[tuple[int, Any]]:
        """By chapter: pending, warnings, held, unused, waivers or orphans (rulings whose fact is gone)."""
        rows = self.index.rows("select number, notes from chapters where notes is not null order by number")
        return [(number, item) for number, notes in rows for item in from_json(notes).get(key, [])]

    def questions(self) -> list[NameQuestion]:
        """Pending names first."""
        return [
            NameQuestion(number, key == "pending", Uncertain.model_validate(item))
            for key in ("pending", "warnings")
            for number, item in self.notes(key)
        ]

    def results(self, chapter: int) -> dict[str, str]:
        """What each writer last did for the chapter: done, skipped, pending or `failed:CAUSE`."""
        rows = self.index.rows("select results from progress where number = ?", (chapter,))
        return dict(from_json(rows[0][0])) if rows else {}


def _among(name: str) -> str:
    return AMONG.replace("?", f":{name}")
