"""What the book knows about the name under the cursor, and where else that name is."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from webnovel_tui.book import files, settings
from webnovel_tui.book.text import sentence_with, sentences
from webnovel_tui.book.words import readings
from webnovel_tui.checks.continuity import standing
from webnovel_tui.commits.facts import Fact
from webnovel_tui.job import Job
from webnovel_tui.projections.roster import Entity, Mention
from webnovel_tui.workflows.project import Project

# Of each list. The entities pane has the rest.
SHOWN = 6
_FIRST = ("status", "realm", "location", "holder", "health")
_LONGEST_NAME = 12


class Card(NamedTuple):
    """Every fact on it carries the sentence that it came from, if there is one."""

    entity: Entity
    state: list[Fact]
    possessions: list[Fact]
    relationships: list[Fact]
    last_seen: Fact | None
    more: bool


class Occurrence(NamedTuple):
    chapter: int
    line: int
    column: int
    name: str
    sentence: str


class Completion(NamedTuple):
    name: str
    entity: Entity
    # How many characters before the cursor it replaces.
    typed: int


def mention_at(project: Project, paragraph: str, column: int, at: int | None) -> Mention | None:
    """The name that the cursor is on, or else the one that it has just passed."""
    touching = (m for m in project.ledger.roster.mentions(paragraph, at) if m.start <= column <= m.end)
    return max(touching, key=lambda mention: mention.start, default=None)


def card(project: Project, entity_id: str, at: int) -> Card | None:
    """As of chapter `at`. Its last appearance is the last before that chapter."""
    book, ledger = project.book, project.ledger
    if not (entity := ledger.roster.entity(entity_id, at)):
        return None

    def quoted(fact: Fact) -> Fact:
        return fact._replace(quote=standing.quotation(book, ledger, fact, at))

    def place(fact: Fact) -> tuple[int, int]:
        kind = standing.kind_of(fact.field)
        return _FIRST.index(kind) if kind in _FIRST else len(_FIRST), -fact.chapter

    def newest(facts: list[Fact]) -> list[Fact]:
        return sorted(facts, key=lambda fact: -fact.chapter)

    state = sorted((fact for fact in ledger.state(entity.id, at).values() if fact.value), key=place)
    ties, owned = newest(ledger.relationships(entity.id, at)), newest(ledger.possessions(entity.id, at))
    unspent = (fact for fact in owned if not standing.gone(ledger.state(fact.subject, at).values()))
    held = list(islice(unspent, SHOWN + 1))
    seen = ledger.last_seen(at - 1, [entity.id]).get(entity.id)
    lists = (state, held, ties)
    state, held, ties = ([quoted(fact) for fact in facts[:SHOWN]] for facts in lists)
    last = quoted(Fact("appearance", entity.id, chapter=seen)) if seen else None
    return Card(entity, state, held, ties, last, any(len(facts) > SHOWN for facts in lists))


def _texts(project: Project, names: Collection[str], job: Job) -> Iterator[tuple[int, str]]:
    """The chapters that hold any of these, drafts too, in order."""
    return (each for each in project.book.texts(job) if any(name in each[1] for name in names))


def occurrences(project: Project, entity_id: str, job: Job) -> Iterator[Occurrence]:
    """Under every name that it ever has. A longer name that holds one of them is someone else."""
    roster = project.ledger.roster
    if not (entity := roster.entity(entity_id)):
        return
    names = {entity.name, *entity.aliases}
    for number, text in _texts(project, names, job):
        for mention in roster.mentions(text, None, only=names):
            if entity.id in mention.ids:
                start = text.rfind("\n", 0, mention.start) + 1
                lead = max(start, *(text.rfind(stop, start, mention.start) + 1 for stop in "。！？"))
                sentence = next(sentences(text[lead : mention.end + 80].lstrip("#”」")), mention.text)
                yield Occurrence(
                    number, text.count("\n", 0, start) + 1, mention.start - start, mention.text, sentence
                )


def first_use(project: Project, words: str, job: Job) -> tuple[int, str]:
    """The first chapter and sentence that have them, or chapter 0 if only the settings do."""
    uses = ((number, sentence_with(text, words)) for number, text in _texts(project, [words], job))
    return next(uses, (0, ""))


def settings_entry(project: Project, entity: Entity) -> tuple[Path, int, str] | None:
    """The file, line and name of the entry about it, or else of one that names it."""
    entries, names = project.book.settings.entries(), (entity.name, *entity.aliases)
    own = ((entry, name) for name in names for entry in settings.about(entries, name))
    naming = ((entry, name) for name in names for entry in entries if name in entry.heading + entry.text)
    if not (found := next(own, None) or next(naming, None)):
        return None
    entry, name = found
    text = files.read_text(entry.path)
    start = max(0, text.find(entry.text))
    at = text.rfind(name, 0, start) if name in entry.heading else text.find(name, start)
    return entry.path, text.count("\n", 0, max(at, 0)) + 1, name


def _spells(letters: str, name: str) -> bool:
    """gcs, gechang and gechangs all spell 葛长顺."""
    if not letters or not name:
        return not letters
    parts = {
        part for reading in readings(name[0]) for part in (reading, reading[:1], reading[: len(letters)])
    }
    return any(letters.startswith(part) and _spells(letters[len(part) :], name[1:]) for part in parts)


def completions(project: Project, before: str, text: str, at: int | None) -> list[Completion]:
    """The names that begin with the end of `before`, or that it spells in pinyin. Likeliest first."""
    roster = project.ledger.roster
    names = [name for name in roster.spellings() if name]

    def known(matches: list[str], typed: int) -> list[Completion]:
        return [Completion(name, one, typed) for name in matches for one in roster.find(name, at)[:1]]

    found: list[Completion] = []
    if letters := re.search("[A-Za-z]+$", before[-4 * _LONGEST_NAME :]):
        found = known([name for name in names if _spells(letters[0].lower(), name)], len(letters[0]))
    for size in range(min(len(before), _LONGEST_NAME), 0, -1):
        typed = before[-size:]
        found = found or known([name for name in names if name.startswith(typed) and name != typed], size)
    if not found and not before[-1:].isalnum():
        found = [Completion(entity.name, entity, 0) for entity in roster.entities(at)]
    seen = project.ledger.last_seen(at, [each.entity.id for each in found])
    return sorted(
        found, key=lambda c: (c.name not in text, -seen.get(c.entity.id, 0), c.name != c.entity.name, c.name)
    )
