"""What renaming, replacing and restructuring share: one transaction over the book, and its undo."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from webnovel_tui.book import transaction
from webnovel_tui.book.transaction import Transaction
from webnovel_tui.errors import Cancelled, ChapterChanged
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.journal import Manifest
from webnovel_tui.workflows.project import Project


class ChangeOutcome(NamedTuple):
    message: str
    # The chapter to show afterwards, or 0 for the one that was open.
    chapter: int = 0
    # What the author should look over.
    notes: tuple[str, ...] = ()


@contextmanager
def _exclusive(project: Project, job: Job) -> Iterator[None]:
    """Hold the router's lock, and sync before and after, which takes in edits to the resources file."""
    project.book.require_writable()
    with project.router.lock:
        project.sync(job)
        project.require_settled()
        if number := next(filter(project.unsaved, project.book.chapters()), None):
            raise ChapterChanged("write.changed_meanwhile", chapter=project.book.label(number))
        project.book.raise_format()
        yield
        with suppress(Cancelled):  # The change is made, and the stores catch up at the next sync.
            project.sync(job)


@contextmanager
def revising(project: Project, job: Job, manifest: Manifest) -> Iterator[Transaction]:
    with _exclusive(project, job):
        book = project.book
        # Assign all ids now, so that opening a chapter later changes no file that undo restores.
        book.identities.assign({*book.chapters(), *book.outlines(), *project.commits.stamps()})
        edits = Transaction(book)
        yield edits
        edits.commit(manifest, job)


def undo(project: Project, job: Job) -> ChangeOutcome:
    with _exclusive(project, job):
        manifest = transaction.undo(project.book, job)
    return ChangeOutcome(t("revise.undone", what=manifest), manifest.chapter)


def update_reviewed_texts(old: Any, new: Any, change: Callable[[str], str]) -> None:
    """Set the reviewed texts in `new` to `change` of those in `old`. Both are a chapter's steps.json."""
    for key in ("text", "carried_to"):
        if old and (text := (old.get("review") or {}).get(key)):
            new["review"][key] = change(text)
