"""Carrying out an adoption.

book.toml is the point of no return. Until it is written the other tool's stores are as they were, and an
adoption that was killed simply starts again from them.
"""

from typing import Any

from webnovel_tui.commits.rulings import Rulings
from webnovel_tui.commits.store import CommitStore
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.storage.lock import BookLock
from webnovel_tui.workflows.adopt import archive, unextracted
from webnovel_tui.workflows.adopt.plan import AdoptionPlan
from webnovel_tui.workflows.adopt.record import AdoptedRecord, make_ours
from webnovel_tui.workflows.ledger.commit_actions import commit_imported
from webnovel_tui.workflows.project import Project


def carry_out(plan: AdoptionPlan, job: Job, published: int = 0) -> str:
    """Returns the closing account. Its first line says what was carried over."""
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
            unextracted.save(book, plan.account.unextracted)
            files.move(archive.marker(paths), paths.config)
            archive.clear_stores(paths)
            done = t("adopt.done", title=book.title, found=plan.account.found(), archive=paths.relative(kept))
            left_out = [f"- {line}" for line in plan.left_out()]
            heading = t("adopt.left_out" if left_out else "adopt.nothing_left_out")
            told = "\n".join([done, heading, *left_out, *plan.account.advice()])
        else:
            files.update_toml(paths.config, settings)
    finally:
        lock.release()
    with Project.writing(book.root, job, sync=False) as project:
        project.replay(job)
        if finished := {*plan.imported, *(n for n in plan.account.unextracted if n <= published)}:
            commit_imported(project, job, finished)
    return told


def _write_record(plan: AdoptionPlan, record: AdoptedRecord, job: Job) -> None:
    book, store = plan.book, CommitStore(plan.book)
    book.identities.assign({*record.commits, *(number for number, _ in record.rulings.values() if number)})
    ids = book.identities.ids
    for done, (number, commit) in enumerate(record.commits.items()):
        job.status(t("adopt.writing"), done, len(record.commits))
        source = "stores" if number in record.from_stores else "commit"
        make_ours(commit, ids[number], store.keep_text(plan.texts[number]), source)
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
