"""The part of the index writer that reads appearances straight from committed text."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import apsw
from pydantic_core import from_json

from webnovel_tui.commits.facts import Fact
from webnovel_tui.projections.matcher import Matcher


class Sightings:
    """Where the names that the author entered occur, since no extraction has reported on them."""

    def __init__(self, ruled: Iterable[Fact]) -> None:
        facts = sorted(ruled, key=lambda fact: fact.chapter)
        entered = {
            f.subject: f.chapter
            for f in reversed(facts)
            if f.kind == "entity" and f.value and "edit" not in f.extra
        }
        self._names: dict[str, list[Fact]] = defaultdict(list)
        for fact in facts:
            if fact.kind in ("entity", "alias") and fact.value and fact.subject in entered:
                self._names[fact.value].append(
                    fact._replace(chapter=max(fact.chapter, entered[fact.subject]))
                )
        self.listing = sorted(
            (fact.chapter, name, place, fact.subject, fact.field)
            for name, said in self._names.items()
            for place, fact in enumerate(said)
        )
        self._matcher: Matcher | None = None

    def first_affected(self, old_listing: str) -> int | None:
        """The first chapter that must be read again, since the names were last `old_listing`."""
        changed = set(self.listing) ^ set(map(tuple, from_json(old_listing or "[]")))
        return min(changed)[0] if changed else None

    def write(self, db: apsw.Connection, number: int, text: str) -> None:
        db.execute("delete from sightings where chapter = ?", (number,))
        if not (self._names and text):
            return
        self._matcher = self._matcher or Matcher(self._names)
        owners: dict[str, list[str]] = {}

        def known(name: str) -> list[str]:
            if name not in owners:
                used = {f.subject: f.field != "removed" for f in self._names[name] if f.chapter <= number}
                owners[name] = [subject for subject in used if used[subject]]
            return owners[name]

        rows: dict[str, tuple[str, int]] = {}
        for name, times in Counter(name for _, name in self._matcher.find(text, known)).items():
            if len(owners[name]) == 1:  # A shared alias places nobody.
                first, before = rows.get(owners[name][0], (name, 0))
                rows[owners[name][0]] = first, before + times
        db.executemany(
            "insert into sightings values (?, ?, ?, ?)", [(who, number, *row) for who, row in rows.items()]
        )
