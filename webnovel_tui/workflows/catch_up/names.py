"""Turning the names found in imported text into entities, as rulings. It calls no model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from webnovel_tui.book.book import Book
from webnovel_tui.commits.rulings import Ruling
from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import Alias, Fact, Introduction
from webnovel_tui.facts.vocabulary import PERSON, PLACE
from webnovel_tui.job import Job
from webnovel_tui.manuscript.names.discover import Name, discover, tally
from webnovel_tui.projections.roster import Entity
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.ledger.entity_lookup import identify
from webnovel_tui.workflows.project import Project

TYPES = {"person": PERSON, "place": PLACE, "faction": "势力"}
_IGNORED = "ignored_names"


def known(project: Project) -> set[str]:
    return {name for entity in project.ledger.roster.entities() for name in (entity.name, *entity.aliases)}


def ignored(book: Book) -> list[str]:
    listed = getattr(book.config, _IGNORED, [])
    return [str(name) for name in listed] if isinstance(listed, list) else [str(listed)]


def ignore(book: Book, names: Iterable[str], again: Iterable[str] = ()) -> None:
    """Stop proposing `names`, and propose those in `again` once more."""
    book.update_config({_IGNORED: sorted({*ignored(book), *names} - set(again)) or None})


def propose(project: Project, job: Job) -> list[Name]:
    unwanted = set(ignored(project.book))
    found = discover(dict(project.book.texts(job)), known(project), job)
    return [name for name in found if name.name not in unwanted]


def look_up(project: Project, text: str, job: Job) -> Name:
    """A name of the author's own, which need not have been proposed."""
    name, taken = Name(text.strip(), "person", 1), known(project)
    if name.name in taken:
        raise UserError("names.already_known", name=text)
    if name.name:
        tally(dict(project.book.texts(job)), {name.name: name}, taken, job)
    if not name.count:
        raise UserError("names.not_in_text", name=text)
    return name


def accept(project: Project, names: Sequence[Name], job: Job) -> list[Ruling]:
    """Each becomes an entity. A short form joins its full name, if that is an entity or among `names`."""
    with project.changing(job):  # Or a key pressed twice would enter one name as two people.
        return ruling_actions.add(project, _accepted(project, names), job)


def _accepted(project: Project, names: Sequence[Name]) -> list[Fact]:
    taken = known(project)
    names = [name for name in names if name.name not in taken]
    chosen = {name.name: name for name in names}
    groups: dict[str, list[Name]] = {}
    for name in names:
        main = name.name
        while main in chosen and (chosen[main].same_as in chosen or chosen[main].same_as in taken):
            main = chosen[main].same_as
        groups.setdefault(main, []).append(name)
    facts: list[Fact] = []
    for main, group in groups.items():
        owner = chosen.get(main) or identify(project, main)
        facts += _facts(project, owner, group, {fact.subject for fact in facts})
    return facts


def merge(project: Project, names: Sequence[Name], into: Entity | Name, job: Job) -> list[Ruling]:
    """`names` have always been other names of `into`, which is entered too if it is only proposed."""
    return ruling_actions.add(project, _facts(project, into, names, set()), job)


def take_back(project: Project, rulings: Iterable[Ruling], job: Job) -> None:
    with project.changing(job):
        project.rulings.change(remove=[one.id for one in rulings])


def _facts(project: Project, owner: Entity | Name, names: Sequence[Name], taken: set[str]) -> list[Fact]:
    """Each holds from the chapter that first uses it, so that queries on earlier chapters omit it."""
    if isinstance(owner, Name):
        entity_id, kind, since = project.ledger.roster.new_id(owner.name, taken), TYPES[owner.kind], None
        names = [owner, *(name for name in names if name.name != owner.name)]
    else:
        entity_id, kind, since = owner.id, owner.type, owner.chapter

    def at_first_use(name: Name, fact: Fact) -> Fact:
        return replace(fact, chapter=name.first_chapter, quote=name.samples[0][1])

    earliest = min(names, key=lambda name: name.first_chapter)
    is_earlier = since is None or earliest.first_chapter < since
    facts = [at_first_use(earliest, Introduction(entity_id, kind, owner.name))] if is_earlier else []
    return facts + [at_first_use(n, Alias(entity_id, n.name)) for n in names if n.name != owner.name]
