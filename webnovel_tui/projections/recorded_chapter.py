"""One chapter's commit, text and rulings, read once for all five writers.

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
from webnovel_tui.text import inline_notes

# The chapter number of facts that hold from before the first chapter.
ALWAYS = 0


@dataclass
class RecordedChapter:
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
    # Why the commit or its text could not be read.
    problem: str = ""

    @property
    def accepted(self) -> Commit | None:
        return self.commit if self.commit and self.commit.accepted else None

    @cached_property
    def digest(self) -> Digest:
        if not self.accepted:
            return Digest._make("" for _ in Digest._fields)
        return digest_of(self.accepted.extraction_result)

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


def facts_from_settings(book: Book) -> list[Fact]:
    """The protagonist, and whatever the story bible states, are known before the first chapter."""
    info = book.config.project
    facts: list[Fact] = []
    ids = {}
    if info.protagonist:
        hero = ids[info.protagonist] = info.protagonist_id or info.protagonist
        facts.append(
            Introduction(
                hero, PERSON, info.protagonist, tier="核心", protagonist=True, weak=True, source="settings"
            )
        )
    if book.settings.paths():
        # Its word lists take a moment to load, and most syncs find the story bible unchanged.
        from webnovel_tui.interchange.bible import facts as bible_facts
        from webnovel_tui.interchange.bible import reading

        facts += bible_facts.facts_from(reading.read(book).cards, ids)
    return facts


def read_chapter(
    book: Book, commits: CommitStore, number: int, path: str, rulings: list[Ruling]
) -> RecordedChapter:
    if number == ALWAYS:
        return RecordedChapter(
            number, "always", facts=ruled.apply(facts_from_settings(book), rulings, number, committed=True)
        )
    chapter = RecordedChapter(number, book.identities.id_of(number), path)
    try:
        chapter.commit = commits.get(number)
        chapter.attempt = commits.attempt(number)
        chapter.text = inline_notes.removed(commits.text_of(chapter.accepted)) if chapter.accepted else ""
    except UserError as error:
        chapter.problem = str(error)
    stated = facts_of(chapter.accepted) if chapter.accepted else []
    chapter.facts = ruled.apply(stated, rulings, number, committed=bool(chapter.accepted))
    if chapter.accepted and rulings:
        candidates = [*stated, *facts_of(chapter.accepted, held=True)]
        for ruling in rulings:
            places = ruling.targets(candidates)
            chapter.ruled |= {candidates[place].key for place in places}
            if ruling.target and not (places or ruling.confirmed):
                chapter.orphans.append(ruling.id)
    return chapter
