"""The part of the index writer that reads appearances straight from committed text."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import apsw
from pydantic_core import from_json

from webnovel_tui.facts.kinds import Alias, Fact, Introduction
from webnovel_tui.projections.matcher import Matcher
from webnovel_tui.projections.roster import in_use


class Sightings:
    """Where the names that the author entered occur, since no extraction has reported on them.

    Names from the story bible are looked for only in imported chapters. An extractor is shown them.
    """

    def __init__(self, entered_facts: Iterable[Fact]) -> None:
        naming = (fact for fact in entered_facts if isinstance(fact, Introduction | Alias) and fact.name)
        facts = sorted(naming, key=lambda fact: fact.chapter)
        introductions = [fact for fact in facts if isinstance(fact, Introduction) and not fact.edit]
        # A name that a ruling enters too is left to the ruling, since one with two owners counts for none.
        ruled_names = {fact.name for fact in introductions if fact.ruling}
        entered = {
            f.subject: f.chapter for f in reversed(introductions) if f.ruling or f.name not in ruled_names
        }
        self._names: dict[str, list[Introduction | Alias]] = defaultdict(list)
        for fact in facts:
            if fact.subject in entered:
                self._names[fact.name].append(replace(fact, chapter=max(fact.chapter, entered[fact.subject])))
        self.listing = sorted(
            (fact.chapter, name, place, fact.subject, in_use(fact))
            for name, said in self._names.items()
            for place, fact in enumerate(said)
        )
        self._has_ruled = any(fact.ruling for fact in facts)
        self._matcher: Matcher | None = None

    def first_affected(self, old_listing: str) -> int | None:
        """The first chapter to scan again, given the `listing` (as JSON) of the last scan."""
        changed = set(self.listing) ^ set(map(tuple, from_json(old_listing or "[]")))
        return min(changed)[0] if changed else None

    def looks_in(self, *, imported: bool) -> bool:
        return bool(self._names) and (imported or self._has_ruled)

    def write(self, db: apsw.Connection, number: int, text: str, *, imported: bool) -> None:
        db.execute("delete from sightings where chapter = ?", (number,))
        if not (text and self.looks_in(imported=imported)):
            return
        self._matcher = self._matcher or Matcher(self._names)
        owners: dict[str, list[str]] = {}

        def known(name: str) -> list[str]:
            if name not in owners:
                said = (f for f in self._names[name] if f.chapter <= number and (imported or f.ruling))
                used = {f.subject: in_use(f) for f in said}
                owners[name] = [subject for subject in used if used[subject]]
            return owners[name]

        rows: dict[str, str] = {}
        for _, name in self._matcher.find(text, known):
            if len(owners[name]) == 1:  # An alias that several entities share counts for none.
                rows.setdefault(owners[name][0], name)
        db.executemany(
            "insert into sightings values (?, ?, ?)", [(who, number, name) for who, name in rows.items()]
        )
