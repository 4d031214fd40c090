"""What the book knows, as of any chapter."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from pydantic_core import from_json

from webnovel_tui.book.book import Book
from webnovel_tui.commits import wording
from webnovel_tui.commits.extraction import Uncertain
from webnovel_tui.commits.facts import Fact
from webnovel_tui.commits.vocabulary import aspect
from webnovel_tui.errors import UserError
from webnovel_tui.projections import debts, pacing
from webnovel_tui.projections.database import Damaged, Database
from webnovel_tui.projections.index import AMONG, SHIFT, ChapterRow, Index, bound, last, listed
from webnovel_tui.projections.roster import Roster
from webnovel_tui.projections.search.store import SearchStore
from webnovel_tui.projections.threads import Thread, Threads

_SEARCH_VERSION = 1
# Two spellings of one field, of which only the later counts.
_SAME_FIELD = {"power.realm": "realm", "location.current": "location"}


class StoreRebuilt(UserError):
    """The search store was damaged and is whole again, so the same call will now work."""


class SceneRow(NamedTuple):
    chapter: int
    scene: int
    start_line: int
    end_line: int
    location: str
    summary: str
    characters: list[str]


class Question(NamedTuple):
    """A name awaiting the author. Unless `pending`, it was adopted with a warning."""

    chapter: int
    pending: bool
    item: Uncertain


class Ledger:
    """`at` is a chapter, and includes it. None means the whole book. Ids follow the merges known by then."""

    def __init__(self, book: Book, heal: Callable[[Database], None]) -> None:
        self.index = Index(book, heal)
        self.vectors = Database(book, book.paths.vectors, _SEARCH_VERSION, SearchStore)
        self.roster = Roster(self.index)
        self._heal = heal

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
        """What one chapter booked, as the author has ruled, under the ids that it used."""
        return self.index.facts("at >= ? and at < ?", (chapter << SHIFT, bound(chapter)))

    def _about(self, kind: str, entity_id: str, at: int | None) -> list[Fact]:
        values = (kind, listed(self.roster.members(entity_id, at)), bound(at))
        return self.index.facts(f"kind = ? and subject {AMONG} and at < ?", values)

    def _newest(self, kind: str, at: int | None, where: str = "", *values: Any) -> list[Fact]:
        """The last fact on each subject and field."""
        newest = "at in (select max(at) from facts where {} group by subject, field)".format
        if at is None and not where:
            # The plus keeps SQLite to the range of rows, which is one chapter's after a commit.
            fresh = newest(f"+kind = '{kind}' and at >= :start")
            found = list(self.index.folded(kind, fresh, dict[tuple[str, str], Fact](), _overlaid).values())
        else:
            found = self.index.facts(
                newest(f"kind = ? and at < ? and {where or 1}"), (kind, bound(at), *values)
            )
        merged = self.roster.merged(at)
        return [fact.mapped(merged) for fact in found] if merged else found

    def state(self, entity_id: str, at: int | None = None) -> dict[str, Fact]:
        """By dotted field, the fact that last set it."""
        read = partial(self.states, at, [entity_id])
        return {fact.field: fact for fact in self.index.cached(("state", entity_id), read, at)}

    def states(self, at: int | None = None, among: Iterable[str] | None = None) -> list[Fact]:
        """The same for every entity at once, or for those `among`."""
        if among is not None:
            members = listed(member for one in among for member in self.roster.members(one, at))
            return _current(self._newest("state", at, f"subject {AMONG}", members))
        return self.index.cached("states", lambda: _current(self._newest("state", at)), at)

    def get(self, entity_id: str, wanted: str, at: int | None = None) -> Fact | None:
        """The latest fact on realm, location, holder, status, health or identity, however it was spelled."""
        return next(
            (f for f in reversed(self.state(entity_id, at).values()) if aspect(f.field) == wanted), None
        )

    def history(self, entity_id: str, at: int | None = None) -> list[Fact]:
        """Every change of state, oldest first."""
        return self._about("state", entity_id, at)

    def possessions(self, entity_id: str, at: int | None = None) -> list[Fact]:
        """The holder fact of each item that is in its hands, spent ones too."""
        return list(self.index.cached(("holds", entity_id), partial(self._possessions, entity_id, at), at))

    def _possessions(self, entity_id: str, at: int | None) -> list[Fact]:
        members = self.roster.members(entity_id, at)
        sql = f"""select distinct subject from facts indexed by facts_by_other
            where other {AMONG} and kind = 'state' and at < ?"""
        once = [item for (item,) in self.index.rows(sql, (listed(members), bound(at)))]
        items = listed(member for item in once for member in self.roster.members(item, at))
        facts = self._newest("state", at, f"subject {AMONG}", items)
        holders = {fact.subject: fact for fact in facts if aspect(fact.field) == "holder"}
        return [fact for fact in holders.values() if fact.value == members[0]]

    def relationships(self, entity_id: str | None = None, at: int | None = None) -> list[Fact]:
        """The last word on each pair: `subject` is `value` to `field`. With no id, every pair."""
        if entity_id is None:
            facts = self._newest("relation", at)
        else:
            members = listed(self.roster.members(entity_id, at))
            mine = f"select at from facts where kind = 'relation' and subject {AMONG}"
            theirs = (
                f"select at from facts indexed by facts_by_other where other {AMONG} and kind = 'relation'"
            )
            merged = self.roster.merged(at)
            found = self.index.facts(
                f"at in ({mine} union {theirs}) and at < ?", (members, members, bound(at))
            )
            facts = [fact.mapped(merged) for fact in found]
        pairs = {frozenset((fact.subject, fact.field)): fact for fact in facts if fact.subject != fact.field}
        return [fact for fact in pairs.values() if fact.value]

    def appearances(self, entity_id: str, at: int | None = None) -> list[Fact]:
        """One for each chapter, oldest first."""
        sql = f"select chapter, name, count from sightings where subject {AMONG} and chapter <= ?"
        found = {
            chapter: Fact(
                "appearance",
                entity_id,
                quote=name,
                source="text",
                chapter=chapter,
                extra={"mentions": [name], "count": count},
            )
            for chapter, name, count in self.index.rows(
                sql, (listed(self.roster.members(entity_id, at)), last(at))
            )
        }
        found |= {fact.chapter: fact for fact in reversed(self._about("appearance", entity_id, at))}
        return [found[chapter] for chapter in sorted(found)]

    def last_seen(self, at: int | None = None, among: list[str] | None = None) -> dict[str, int]:
        """The last chapter in which each entity appeared."""
        where = "1" if among is None else f"subject {AMONG}"
        ids = () if among is None else (listed(m for one in among for m in self.roster.members(one, at)),)
        rows = self.index.rows(
            f"""select subject, max(at) >> {SHIFT} from facts
            where kind = 'appearance' and at < ? and {where} group by 1
            union all select subject, max(chapter) from sightings
            where chapter <= ? and {where} group by 1 order by 2""",
            (bound(at), *ids, last(at), *ids),
        )
        merged = self.roster.merged(at)
        return {merged.get(subject, subject): chapter for subject, chapter in rows}

    def _threads(self) -> Threads:
        where = "+kind in ('loop', 'promise', 'rule') and at >= :start"
        return self.index.folded("threads", where, self.no_threads(), Threads.follow)

    def no_threads(self) -> Threads:
        """To follow facts that are not the book's, or not yet."""
        return Threads(lambda fact: self.roster.entity(fact.subject, fact.chapter) is not None)

    def threads(self, kind: str, at: int | None = None) -> list[Thread]:
        """Every loop, promise or rule, closed ones too, oldest first."""

        def cut() -> list[Thread]:
            end, every = last(at), [t for t in self._threads().all if t.steps[0].kind == kind]
            return every if at is None else [t.until(end) for t in every if t.steps[0].chapter <= end]

        return list(self.index.cached(("threads", kind), cut, at))

    def open_threads(self, kind: str, at: int | None = None) -> list[Thread]:
        def cut() -> list[Thread]:
            end = last(at)
            # Most are closed, and are passed over before they are cut.
            live = (t for t in self._threads().all if not t.closing or t.closing.chapter > end)
            return [t.until(end) for t in live if t.kind == kind and t.planted <= end]

        return list(self.index.cached(("open threads", kind), cut, at))

    def dangling(self, at: int | None = None) -> list[Fact]:
        """Advances and closings of a loop that no earlier chapter opened."""
        return [fact for fact in self._threads().dangling if fact.chapter <= last(at)]

    def strangers(self) -> list[Fact]:
        """The first fact on each entity that nothing introduces."""
        first = "select min(at) from facts where kind in ('state', 'appearance', 'relation') group by subject"
        known = "select subject from facts where kind in ('entity', 'merge')"
        return self.index.facts(f"at in ({first}) and subject not in ({known})")

    def debts(self, at: int | None = None) -> list[debts.Debt]:
        facts = self.index.facts("kind = 'debt' and at < ?", (bound(at),))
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
        """By chapter: pending, warnings, held, waivers or orphans (ids of rulings whose fact is gone)."""
        rows = self.index.rows("select number, notes from chapters where notes is not null order by number")
        return [(number, item) for number, notes in rows for item in from_json(notes).get(key, [])]

    def questions(self) -> list[Question]:
        """Pending names first."""
        return [
            Question(number, key == "pending", Uncertain.model_validate(item))
            for key in ("pending", "warnings")
            for number, item in self.notes(key)
        ]

    def results(self, chapter: int) -> dict[str, str]:
        """What each writer last did for the chapter: done, skipped, pending or `failed:CAUSE`."""
        rows = self.index.rows("select results from progress where number = ?", (chapter,))
        return dict(from_json(rows[0][0])) if rows else {}


def _overlaid(before: dict[tuple[str, str], Fact], facts: list[Fact]) -> dict[tuple[str, str], Fact]:
    """By subject and field, oldest first."""
    after = before.copy()
    for fact in facts:
        after.pop((fact.subject, fact.field), None)
        after[fact.subject, fact.field] = fact
    return after


def _current(facts: list[Fact]) -> list[Fact]:
    """Oldest first."""
    newest = {(fact.subject, _SAME_FIELD.get(fact.field, fact.field)): fact for fact in facts}
    return (
        facts
        if len(newest) == len(facts)
        else [fact for fact in facts if newest[fact.subject, _SAME_FIELD.get(fact.field, fact.field)] is fact]
    )
