"""Working out an adoption in memory, so that the author can be asked before anything is written."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from webnovel_tui.book import config
from webnovel_tui.book.book import Book
from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.commits.rulings import stored
from webnovel_tui.commits.store import CommitStore
from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import DebtStep, Fact, Introduction, ThreadStep
from webnovel_tui.i18n import t
from webnovel_tui.interchange.legacy_stores import LegacyStores, Row
from webnovel_tui.job import Job
from webnovel_tui.projections.legacy_tables import UnreadableTables, read_tables
from webnovel_tui.storage import files
from webnovel_tui.workflows.adopt import archive, chapters, debts, entities, loops
from webnovel_tui.workflows.adopt.record import AdoptedRecord

ADOPTED = "adopted_from"  # In a commit's provenance.
_CHAPTERS_LISTED = 20


@dataclass
class AdoptionPlan:
    book: Book
    settings: dict[str, Any]
    stamps: dict[Path, str]
    # None for a book of our own that has only lost its book.toml.
    record: AdoptedRecord | None = None
    texts: dict[int, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def counts(self) -> dict[str, int]:
        if not (record := self.record):
            return {}
        facts = record.everything()

        def distinct(kind: type[Fact]) -> int:
            return len({fact.subject for fact in facts if isinstance(fact, kind)})

        loops = [fact for fact in facts if isinstance(fact, ThreadStep) and fact.kind == "loop"]
        return {
            "chapters": len(record.accepted),
            "rejected": len(record.commits) - len(record.accepted),
            "drafts": len(
                self.book.chapters().keys() - CommitStore(self.book).stamps().keys() - record.from_stores
            ),
            "entities": distinct(Introduction),
            "aliases": sum(fact.kind == "alias" for fact in facts),
            "loops": len({fact.content for fact in loops if fact.opens}),
            "debts": distinct(DebtStep),
            "pending": sum(len(commit.disambiguation_result.pending) for commit in record.commits.values()),
        }

    def found(self) -> str:
        counted = [t(f"adopt.count_{name}", count=count) for name, count in self.counts().items() if count]
        return t("adopt.comma").join(counted) or t("adopt.count_nothing")

    def question(self) -> str:
        if not self.record:
            return t("adopt.ask_restore", title=self.book.title)
        parts = (t("adopt.found", title=self.book.title, found=self.found()), *self.warnings, t("adopt.ask"))
        return "\n\n".join(parts)


def prepare(root: Path, job: Job) -> AdoptionPlan:
    book = Book(root)
    paths = book.paths
    plan = AdoptionPlan(book, config.from_state(files.read_json(paths.state)), archive.stamps(paths))
    if paths.chapter_ids.exists() and not archive.marker(paths).exists():
        return plan
    job.status(t("adopt.reading"))
    commits, broken = _commits(plan)
    old = LegacyStores(paths, {})
    written = book.chapters()

    def without_commit() -> set[int]:
        return (old.finished() | set(filter(old.passed, written))) - commits.keys() - broken

    old.tables |= _tables(plan, paths.index, irreplaceable=bool(without_commit()))
    old.tables |= _tables(plan, paths.stores / "style_samples.db", irreplaceable=False)
    plan.record = record = AdoptedRecord(book, commits, without_commit())
    if record.from_stores and not paths.index.exists():
        plan.warnings.append(t("adopt.no_index", count=len(record.from_stores)))
    if missing := [str(number) for number in record.accepted if number not in written]:
        more = "…" if len(missing) > _CHAPTERS_LISTED else ""
        plan.warnings.append(t("adopt.no_text", chapters=", ".join(missing[:_CHAPTERS_LISTED]) + more))
    for done, number in enumerate(record.commits):
        job.status(t("adopt.reading"), done, len(record.commits))
        plan.texts[number] = files.read_text(written[number].path) if number in written else ""

    chapters.convert(old, record)
    name, hero = entities.convert(old, record, plan.texts)
    job.check()
    loops.convert(old, record)
    debts.convert(old, record)
    plan.settings["project"] |= {"protagonist": name, "protagonist_id": hero}
    _name_entities(record)
    return plan


def _commits(plan: AdoptionPlan) -> tuple[dict[int, Commit], set[int]]:
    """The tool's own commits, and the chapters whose commit cannot be read."""
    paths, store = plan.book.paths, CommitStore(plan.book)
    commits, broken = {}, set()
    for number in sorted(store.stamps().keys() - {0}):
        live = paths.commit(number)
        # An adoption that was cut short has replaced some. Their originals are in its archive.
        copies = [live, *(folder / archive.place(paths, live) for folder in reversed(archive.earlier(paths)))]
        try:
            read = (files.read_model(Commit, path) for path in copies if path.exists())
            if commit := next((commit for commit in read if ADOPTED not in commit.provenance), None):
                commit.meta.chapter = number
                commits[number] = commit
        except UserError as error:
            broken.add(number)
            plan.warnings.append(t("adopt.bad_commit", number=number, cause=error))
    return commits, broken


def _tables(plan: AdoptionPlan, path: Path, *, irreplaceable: bool) -> dict[str, list[Row]]:
    try:
        return read_tables(path)
    except UnreadableTables as error:
        if irreplaceable:
            raise UserError("adopt.only_record_damaged", path=path, cause=error) from error
        plan.warnings.append(t("adopt.store_damaged", name=path.name))
        return {}


def _name_entities(record: AdoptedRecord) -> None:
    """A chapter is projected on its own, so its commit carries the names of the ids that it uses."""
    names = {
        f.subject: f.name
        for f in record.everything()
        if isinstance(f, Introduction) and f.name and not f.chapter
    }
    for commit in record.commits.values():
        facts = facts_of(commit)
        names |= {
            f.subject: f.name for f in facts if isinstance(f, Introduction) and f.name and commit.accepted
        }
        used = (entity for fact in facts for entity in fact.entities())
        commit.extraction_result.names |= {entity: names[entity] for entity in used if entity in names}
    for number, ruling in record.rulings.values():
        for fact in ruling.added(number):
            ruling.fact = stored(
                replace(fact, names={one: names[one] for one in fact.entities() if one in names})
            )
