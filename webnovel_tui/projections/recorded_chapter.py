"""One chapter of the record, read once for all five writers.

It depends on no other chapter, which is why a rewrite costs the same in a book of any length.
"""

from dataclasses import dataclass, field
from functools import cached_property

from webnovel_tui.book.book import Book
from webnovel_tui.commits import rulings as ruled
from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.commits.rulings import Ruling
from webnovel_tui.commits.store import CommitStore
from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import Appearance, Fact, Introduction
from webnovel_tui.facts.vocabulary import PERSON
from webnovel_tui.interchange.summary import Digest, digest_of

ALWAYS = 0


@dataclass
class Folded:
    number: int
    id: str = ""
    path: str = ""
    commit: Commit | None = None
    attempt: Commit | None = None
    text: str = ""
    facts: list[Fact] = field(default_factory=list)
    # Rulings on a fact that the chapter no longer states.
    orphans: list[str] = field(default_factory=list)
    # The keys of the facts that the author struck or corrected.
    ruled: set[str] = field(default_factory=set)
    problem: str = ""

    @property
    def accepted(self) -> Commit | None:
        return self.commit if self.commit and self.commit.accepted else None

    @cached_property
    def digest(self) -> Digest:
        return digest_of(self.accepted.extraction_result) if self.accepted else Digest(*[""] * 8)

    @cached_property
    def _names(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for fact in reversed(self.facts):
            if isinstance(fact, Appearance) and fact.mentions:
                names[fact.subject] = fact.mentions[0]
        names |= self.commit.extraction_result.names if self.commit else {}
        for fact in self.facts:
            names |= fact.names
            if isinstance(fact, Introduction) and fact.name:
                names[fact.subject] = fact.name
        return names

    def name(self, entity_id: str) -> str:
        return self._names.get(entity_id, entity_id)


def seed(book: Book) -> list[Fact]:
    """The protagonist is known before the first chapter."""
    info = book.config.project
    if not info.protagonist:
        return []
    hero = info.protagonist_id or info.protagonist
    return [
        Introduction(hero, PERSON, info.protagonist, "核心", protagonist=True, weak=True, source="settings")
    ]


def fold(book: Book, commits: CommitStore, number: int, path: str, rulings: list[Ruling]) -> Folded:
    if number == ALWAYS:
        return Folded(number, "always", facts=ruled.apply(seed(book), rulings, number, committed=True))
    chapter = Folded(number, book.identities.id_of(number), path)
    try:
        chapter.commit = commits.get(number)
        chapter.attempt = commits.attempt(number)
        chapter.text = commits.text_of(chapter.accepted) if chapter.accepted else ""
    except UserError as error:
        chapter.problem = str(error)
    stated = facts_of(chapter.accepted) if chapter.accepted else []
    chapter.facts = ruled.apply(stated, rulings, number, committed=bool(chapter.accepted))
    if chapter.accepted and rulings:
        said = [*stated, *facts_of(chapter.accepted, held=True)]
        for ruling in rulings:
            places = ruling.targets(said)
            chapter.ruled |= {said[place].key for place in places}
            if ruling.target and not (places or ruling.confirmed):
                chapter.orphans.append(ruling.id)
    return chapter
