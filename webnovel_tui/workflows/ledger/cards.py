"""The entity card for the name under the cursor, the name's other uses, and name completion."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from webnovel_tui.book import bible
from webnovel_tui.checks.continuity.quotation import quotation
from webnovel_tui.facts.accounts import Account
from webnovel_tui.facts.kinds import Appearance, Fact, Relation, State
from webnovel_tui.facts.secrets import KnownSecret
from webnovel_tui.facts.state import in_order
from webnovel_tui.job import Job
from webnovel_tui.projections.roster import Entity, Mention
from webnovel_tui.storage import files
from webnovel_tui.text import inline_notes
from webnovel_tui.text.prose import sentence_with, sentences
from webnovel_tui.text.words import readings
from webnovel_tui.workflows.project import Project

# Of each list. The entities pane has the rest.
SHOWN = 6
_STATES_SHOWN = 24
_LONGEST_NAME = 12
_LETTERS_PER_CHARACTER = 4  # In pinyin, roughly.
_SENTENCE_TAIL = 80  # Characters read after a name to find the end of its sentence.

F = TypeVar("F", bound=Fact)


class Card(NamedTuple):
    """Every fact on it carries the sentence that it came from, if there is one."""

    entity: Entity
    state: list[State]
    accounts: list[Account]
    possessions: list[State]
    relationships: list[Relation]
    # Those that it knows or believes.
    secrets: list[KnownSecret]
    last_seen: Appearance | None
    more: bool


class NameUse(NamedTuple):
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

    def quoted(facts: list[F], most: int = SHOWN) -> list[F]:
        return [replace(fact, quote=quotation(book, ledger, fact, at)) for fact in facts[:most]]

    state = in_order(ledger.state(entity.id, at).current)
    ties = sorted(ledger.relationships(entity.id, at), key=lambda fact: -fact.chapter)
    held, accounts = ledger.possessions(entity.id, at)[::-1], ledger.accounts(entity.id, at)
    secrets = [secret for secret in reversed(ledger.secrets(at)) if entity.id in secret.known_by]
    seen = ledger.last_seen(at - 1, [entity.id]).get(entity.id)
    return Card(
        entity,
        state=quoted(state, _STATES_SHOWN),
        accounts=accounts[:SHOWN],
        possessions=quoted(held),
        relationships=quoted(ties),
        secrets=secrets[:SHOWN],
        last_seen=quoted([Appearance(entity.id, chapter=seen)])[0] if seen else None,
        more=len(state) > _STATES_SHOWN or any(len(one) > SHOWN for one in (accounts, held, ties, secrets)),
    )


def _texts(project: Project, names: Collection[str], job: Job) -> Iterator[tuple[int, str]]:
    """The chapters that hold any of these, drafts too, in order."""
    return (each for each in project.book.texts(job) if any(name in each[1] for name in names))


def occurrences(project: Project, entity_id: str, job: Job) -> Iterator[NameUse]:
    """Under every name that it ever has. A longer name that holds one of them is someone else."""
    roster = project.ledger.roster
    if not (entity := roster.entity(entity_id)):
        return
    names = {entity.name, *entity.aliases}
    for number, text in _texts(project, names, job):
        notes = inline_notes.find(text)
        for mention in roster.mentions(text, None, only=names):
            if entity.id in mention.ids and not any(start <= mention.start < end for start, end in notes):
                start = text.rfind("\n", 0, mention.start) + 1
                lead = max(start, *(text.rfind(stop, start, mention.start) + 1 for stop in "。！？"))
                sentence = next(
                    sentences(text[lead : mention.end + _SENTENCE_TAIL].lstrip("#”」")), mention.text
                )
                line, column = text.count("\n", 0, start) + 1, mention.start - start
                yield NameUse(number, line, column, mention.text, sentence)


def first_use(project: Project, words: str, job: Job) -> tuple[int, str]:
    """The first chapter and sentence that have them, or chapter 0 if only the settings do."""
    texts = _texts(project, [words], job)
    uses = ((n, sentence_with(text, words)) for n, text in texts if words in inline_notes.removed(text))
    return next(uses, (0, ""))


def settings_entry(project: Project, entity: Entity) -> tuple[Path, int, str] | None:
    """The file, line and name of the entry about it, or else of one that names it."""
    entries, names = project.book.settings.entries(), (entity.name, *entity.aliases)
    own = ((entry, name) for name in names for entry in bible.about(entries, name))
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
    if letters := re.search("[A-Za-z]+$", before[-_LETTERS_PER_CHARACTER * _LONGEST_NAME :]):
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
