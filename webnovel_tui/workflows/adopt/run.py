"""Carrying out an adoption.

book.toml is the point of no return. Until it is written the other tool's stores are as they were, and an
adoption that was killed simply starts again from them.
"""

from typing import Any

from webnovel_tui.commits.commit import WRITERS
from webnovel_tui.commits.rulings import Rulings
from webnovel_tui.commits.store import CommitStore
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.storage.lock import BookLock
from webnovel_tui.workflows.adopt import archive
from webnovel_tui.workflows.adopt.plan import ADOPTED, AdoptionPlan
from webnovel_tui.workflows.adopt.record import AdoptedRecord
from webnovel_tui.workflows.project import Project


def carry_out(plan: AdoptionPlan, job: Job, published: int = 0) -> str:
    """Returns what to tell the author."""
    book, paths, lock = plan.book, plan.book.paths, BookLock(plan.book.paths.lock)
    lock.acquire(wait=0.3)
    try:
        if not book.foreign or plan.stamps != archive.stamps(paths):
            raise NeedsAuthor("adopt.changed")
        book.read_only, told = "", t("adopt.restored")
        settings = _for_toml(plan.settings) | {"published_through": published}
        if plan.record:
            kept = archive.keep(paths, job)
            files.update_toml(archive.marker(paths), settings)
            _write_record(plan, plan.record, job)
            files.move(archive.marker(paths), paths.config)
            archive.clear_stores(paths)
            told = t("adopt.done", title=book.title, found=plan.found(), archive=paths.relative(kept))
        else:
            files.update_toml(paths.config, settings)
    finally:
        lock.release()
    with Project.writing(book.root, job, sync=False) as project:
        project.replay(job)
    return told


def _write_record(plan: AdoptionPlan, record: AdoptedRecord, job: Job) -> None:
    book, store = plan.book, CommitStore(plan.book)
    book.identities.assign({*record.commits, *(number for number, _ in record.rulings.values() if number)})
    ids = book.identities.ids
    for done, (number, commit) in enumerate(record.commits.items()):
        job.status(t("adopt.writing"), done, len(record.commits))
        commit.meta.chapter_id, commit.meta.revision, commit.meta.origin = ids[number], 1, "import"
        commit.meta.text_sha256 = store.keep_text(plan.texts[number])
        commit.provenance[ADOPTED] = "stores" if number in record.from_stores else "commit"
        commit.projection_status = dict.fromkeys(WRITERS, "pending")
        if number in record.from_stores:
            commit.extraction_result.number_events(number, afresh=True)
            files.write_json(book.paths.events(number), commit.extraction_result.events_document())
        store.rewrite(commit)
    for number, ruling in record.rulings.values():
        ruling.chapter_id = ids.get(number, "")
    Rulings(book).change([ruling for _, ruling in record.rulings.values()], remove=record.rulings)


def _for_toml(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, dict):
        return {key: _for_toml(item) for key, item in value.items() if item is not None}
    return [_for_toml(item) for item in value if item is not None] if isinstance(value, list) else value
