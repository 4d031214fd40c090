"""Rename an entity in the prose, outlines, story bible and record at once, so no chapter goes stale."""

from collections.abc import Collection
from dataclasses import dataclass, field

from webnovel_tui.book.book import Book
from webnovel_tui.checks import preferences
from webnovel_tui.commits.rulings import Ruling, stored
from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.facts.kinds import Alias
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections.roster import Entity
from webnovel_tui.storage.journal import Manifest
from webnovel_tui.storage.links import texts_in
from webnovel_tui.text.prose import printable
from webnovel_tui.workflows.catch_up import names
from webnovel_tui.workflows.ledger.entity_lookup import identify
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import book_change
from webnovel_tui.workflows.revise.book_change import ChangeOutcome
from webnovel_tui.workflows.revise.change_plan import (
    ChangePlan,
    Occurrence,
    list_occurrences,
    read_texts,
)
from webnovel_tui.workflows.revise.occurrences import OccurrenceFinder
from webnovel_tui.workflows.revise.text_change import TextChange

_LONGEST = 40


@dataclass
class RenamePlan(ChangePlan):
    entity: Entity = field(kw_only=True)

    @property
    def other_names(self) -> list[str]:
        return [
            name
            for name in (self.entity.name, *self.entity.aliases)
            if self.old not in name and name != self.new
        ]


def require_names(project: Project, old: str, new: str) -> tuple[Entity, str]:
    """Validate a rename. Returns the entity and the name to replace, since `old` may be an id."""
    entity = identify(project, old)
    old = old if old in entity.aliases else entity.name
    if not new or len(new) > _LONGEST or printable(new) != new or set(new) & set('\n\t"\\'):
        raise UserError("revise.bad_name", limit=_LONGEST)
    if new == old:
        raise UserError("revise.same_name", name=new)
    for name, key in ((new, "revise.name_in_use"), (old, "revise.name_shared")):
        if other := next((one for one in project.ledger.roster.find(name) if one.id != entity.id), None):
            raise NeedsAuthor(key, name=name, other=f"{other.name} ({other.id})")
    return entity, old


def plan(project: Project, old: str, new: str, job: Job) -> RenamePlan:
    """Every occurrence, for the author to look through. It writes nothing."""
    book, new = project.book, new.strip()
    entity, old = require_names(project, old.strip(), new)
    finder = OccurrenceFinder(old, [new, *names.known(project) - {entity.name, *entity.aliases}])
    found = RenamePlan(old, new, finder, entity=entity)
    texts = read_texts(book, found, job)
    finder.learn(texts.values())
    finder.longer -= {entity.name, *entity.aliases}
    list_occurrences(book, found, texts, job)
    return found


def _rename_files(book: Book, work: TextChange) -> None:
    titled = [
        f.path for n, f in book.chapters().items() if not book.published(n) or n in work.changed_chapters
    ]
    for path in (*titled, *texts_in(book.paths.outlines), *texts_in(book.paths.settings)):
        work.move_file(path, work.in_text(path.stem))


def _rename_in_instructions(book: Book, work: TextChange) -> None:
    """Contracts, style assets, the idea bank, the author's ideas and silenced findings."""
    paths, edits = book.paths, work.edits
    folders = (paths.record / name for name in ("volumes", "chapters", "reviews"))
    contracts = [paths.record / "MASTER_SETTING.json"]
    contracts += [path for folder in folders for path in folder.glob("*.json")]
    edits.derive(*contracts)
    work.json_files([paths.assets, paths.idea_bank, paths.ideas, *contracts])
    if (path := preferences.path(book)).exists():
        edits.write_text(path, work.in_text(edits.text(path)))


def _alias_ruling(book: Book, work: TextChange, entity: Entity, first_use: int) -> Ruling:
    """Keeps the old name as an alias from the first chapter that still has it."""
    alias = stored(Alias(work.in_text(entity.id), work.old))
    since = book.identities.ids.get(max(entity.chapter, first_use), "")
    return Ruling(action="add", chapter_id=since, fact=alias)


def rename(project: Project, found: RenamePlan, chosen: Collection[Occurrence], job: Job) -> ChangeOutcome:
    """The ledger always takes the new name. The old one stays as an alias if a chapter still uses it."""
    chosen = set(chosen)
    manifest = Manifest(key="revise.did_rename", values={"old": found.old, "new": found.new})
    left = [one for one in found.occurrences if one.chapter and one not in chosen and not one.within]
    with book_change.revising(project, job, manifest) as edits:
        book, work = project.book, TextChange(project, edits, found, chosen)
        work.texts()
        _rename_files(book, work)
        work.commits(job)
        first_use = min((one.chapter for one in left), default=0)
        work.rulings([_alias_ruling(book, work, found.entity, first_use)] if first_use else [])
        work.other_files()
        _rename_in_instructions(book, work)
    notes = [t("revise.renamed", count=len(chosen), files=len({one.path for one in chosen}))]
    if left:
        notes.append(t("revise.note_left", name=found.old, count=len(left)))
    if found.other_names:
        notes.append(t("revise.note_other_names", names="、".join(found.other_names)))
    return ChangeOutcome(t("revise.done", what=manifest), notes=tuple(notes))
