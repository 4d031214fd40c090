"""Working out an adoption in memory, so that the author can be asked before anything is written."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from webnovel_tui.book import config, label_style
from webnovel_tui.book.book import Book
from webnovel_tui.book.chapters import PRE_REWRITE
from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.commits.rulings import stored
from webnovel_tui.commits.store import CommitStore
from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import Introduction, as_text
from webnovel_tui.i18n import t
from webnovel_tui.interchange import older_state
from webnovel_tui.interchange.legacy_stores import LegacyStores, Row, mapping
from webnovel_tui.interchange.summary import summary_in_notes
from webnovel_tui.job import Job
from webnovel_tui.manuscript import headings
from webnovel_tui.projections.legacy_tables import UnreadableTables, read_tables
from webnovel_tui.storage import files, links
from webnovel_tui.text import chapter_notes
from webnovel_tui.text.numerals import runs
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.adopt import archive, chapters, debts, entities, loops
from webnovel_tui.workflows.adopt.account import Account, count_facts
from webnovel_tui.workflows.adopt.entity_ids import EntityIds
from webnovel_tui.workflows.adopt.record import AdoptedRecord
from webnovel_tui.workflows.adopt.their_commits import read_commit

_ID_COLUMNS = ("entity_id", "from_entity", "to_entity")
_HEADING_LINES = 5


@dataclass
class AdoptionPlan:
    book: Book
    settings: dict[str, Any]
    stamps: dict[Path, str]
    # None for a book of our own that has only lost its book.toml.
    record: AdoptedRecord | None = None
    texts: dict[int, str] = field(default_factory=dict)
    # The chapters past the record that are taken as finished, like imported ones.
    imported: list[int] = field(default_factory=list)
    account: Account = field(default_factory=Account)
    # What is damaged or missing.
    warnings: list[str] = field(default_factory=list)

    def left_out(self) -> list[str]:
        return [*self.warnings, *self.account.left_out()]

    def question(self) -> str:
        if not self.record:
            return t("adopt.ask_restore", title=self.book.title)
        found = t("adopt.found", title=self.book.title, found=self.account.found())
        return "\n\n".join((found, *self.left_out(), t("adopt.ask")))


def prepare(root: Path, job: Job) -> AdoptionPlan:
    book = Book(root)
    paths = book.paths
    settings = config.from_state(files.read_json(paths.state, hand_edited=True))
    plan = AdoptionPlan(book, settings, archive.stamps(paths))
    if paths.chapter_ids.exists() and not archive.marker(paths).exists():
        return plan
    job.status(t("adopt.reading"))
    commits, broken = _commits(plan)
    old = LegacyStores(paths, {})
    written = book.chapters()
    plan.texts = dict(book.texts(job))
    notes = {n: found for n, text in plan.texts.items() if (found := chapter_notes.notes_in(text))}

    def without_commit() -> set[int]:
        return (old.finished() | set(filter(old.passed, written))) - commits.keys() - broken

    old.tables |= _tables(plan, paths.index, irreplaceable=bool(without_commit()))
    old.tables |= _tables(plan, paths.stores / "style_samples.db", irreplaceable=False)
    older_state.add_to_tables(old)
    for number, text in notes.items():
        if summary := summary_in_notes(text):
            old.summaries.setdefault(number, summary)
    linker = _unify_ids(old, commits, settings["project"]["protagonist"])
    loops.follow_event_ids(commits.values())
    plan.record = record = AdoptedRecord(book, commits, without_commit(), old.indexed())
    if record.unindexed and not (paths.index.exists() or old.tables["entities"]):
        plan.warnings.append(t("adopt.no_index", count=len(record.unindexed)))
    if missing := [number for number in record.accepted if number not in written]:
        plan.warnings.append(t("adopt.no_text", chapters=runs(missing)))
    for number in record.commits.keys() - plan.texts.keys():
        plan.texts[number] = book.text(number)  # Raises for a file that cannot be read.

    chapters.convert(old, record)
    name, hero = entities.convert(old, record, plan.texts, linker, settings["project"]["protagonist"])
    job.check()
    loops.convert(old, record)
    debts.convert(old, record)
    plan.settings["project"] |= {"protagonist": name, "protagonist_id": hero}
    if style := _chapter_style(plan.texts):
        plan.settings["project"]["chapter_style"] = style
    _name_entities(record)
    plan.account.with_notes = list(notes)
    _take_stock(plan, record, old, broken, hero)
    return plan


def _chapter_style(texts: dict[int, str]) -> str:
    """How the chapters' own headings are numbered, so that new ones follow them."""
    labels = []
    for _, text in sorted(texts.items()):
        # The heading may stand under the book's or the volume's.
        top = filter(None, map(headings.parse, text.lstrip().split("\n", _HEADING_LINES)[:_HEADING_LINES]))
        labels += [one.label for one in top if one.family == "章" and one.weight == headings.CERTAIN][:1]
    return label_style.usual(labels)


def _commits(plan: AdoptionPlan) -> tuple[dict[int, Commit], set[int]]:
    """The tool's own commits, and the chapters whose commit cannot be read."""
    paths, store = plan.book.paths, CommitStore(plan.book)
    commits, broken = {}, {}
    for number in sorted(store.stamps().keys() - {0}):
        live = paths.commit(number)
        # An adoption that was cut short has replaced some. Their originals are in its archive.
        copies = [live, *(folder / archive.place(paths, live) for folder in reversed(archive.earlier(paths)))]
        try:
            if commit := next(
                filter(None, (read_commit(path, number) for path in copies if path.exists())), None
            ):
                commits[number] = commit
        except UserError as error:
            broken[number] = error
    if broken:
        plan.warnings.append(t("adopt.bad_commit", chapters=runs(broken), cause=broken[min(broken)]))
    return commits, set(broken)


def _unify_ids(old: LegacyStores, commits: dict[int, Commit], hero: str) -> EntityIds:
    declared = {as_text(row["id"]): as_text(row["canonical_name"]) for row in old.tables["entities"]}
    if hero_id := as_text(mapping(old.state, "protagonist_state").get("entity_id")):
        declared[hero_id] = hero
    linker = EntityIds(commits.values(), declared, hero)
    for commit in commits.values():
        linker.apply(commit)
    for row in old.tables["entities"]:
        if not as_text(row["id"]).isascii():
            row["canonical_name"] = row["canonical_name"] or row["id"]
        row["id"] = linker.known(as_text(row["id"]))
    for rows in old.tables.values():
        for row in rows:
            row.update({key: linker.known(as_text(row[key])) for key in _ID_COLUMNS if key in row})
    return linker


def _take_stock(
    plan: AdoptionPlan, record: AdoptedRecord, old: LegacyStores, broken: set[int], hero: str
) -> None:
    book, account = plan.book, plan.account
    with_prose = {number for number, text in plan.texts.items() if count(text)}
    past = with_prose - record.commits.keys() - broken
    # The last chapter may be half written, and one with a status was still being worked on.
    plan.imported = sorted(n for n in past - {max(with_prose, default=0)} if not old.status(n))
    empty = {number for number, commit in record.accepted.items() if not facts_of(commit)}
    account.unextracted = sorted(past | ((empty | record.unindexed) & with_prose))
    account.unread = old.unread()
    if record.last:
        record.commits[record.last].extraction_result.unused += old.unused
    else:  # The queue lists rows by chapter, so with no chapter they can only be named.
        account.unread += dict.fromkeys(row.section for row in old.unused)
    account.queued = sum(len(commit.extraction_result.unused) for commit in record.commits.values())
    pages = links.texts_in(book.paths.prose)
    account.stray = [
        path.name for path in pages if not (book.number_of(path) or path.name.endswith(PRE_REWRITE))
    ]
    drafts = book.chapters().keys() - record.commits.keys() - broken - set(plan.imported)
    account.counts = count_facts(record, hero, imported=len(plan.imported), drafts=len(drafts))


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
    ruled = [f for f in record.everything() if isinstance(f, Introduction) and f.name and f.ruling]
    waiting = sorted(ruled, key=lambda fact: fact.chapter, reverse=True)
    names: dict[str, str] = {}
    for number, commit in record.commits.items():
        while waiting and waiting[-1].chapter <= number:
            first = waiting.pop()
            names.setdefault(first.subject, first.name)
        facts = facts_of(commit)
        names |= {
            f.subject: f.name for f in facts if isinstance(f, Introduction) and f.name and commit.accepted
        }
        used = (entity for fact in facts for entity in fact.entities())
        commit.extraction_result.names |= {entity: names[entity] for entity in used if entity in names}
    names = {fact.subject: fact.name for fact in waiting} | names
    for number, ruling in record.rulings.values():
        for fact in ruling.added(number):
            ruling.fact = stored(
                replace(fact, names={one: names[one] for one in fact.entities() if one in names})
            )
