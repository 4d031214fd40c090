"""What renaming and restructuring share: one transaction over the book and its record, and its undo."""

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
    said: str
    # The chapter to show afterwards, or 0 for the one that was open.
    chapter: int = 0
    # What the author should look over.
    notes: tuple[str, ...] = ()


@contextmanager
def _alone(project: Project, job: Job) -> Iterator[None]:
    """The stores are level first, which also takes in any edit to the resource ledger."""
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
    with _alone(project, job):
        book = project.book
        # Every place has an id from now on, so merely opening a chapter changes nothing that undo restores.
        book.identities.assign({*book.chapters(), *book.outlines(), *project.commits.stamps()})
        edits = Transaction(book)
        yield edits
        edits.commit(manifest, job)


def undo(project: Project, job: Job) -> ChangeOutcome:
    with _alone(project, job):
        manifest = transaction.undo(project.book, job)
    return ChangeOutcome(t("revise.undone", what=manifest), manifest.chapter)


def reviewed_as(old: Any, new: Any, change: Callable[[str], str]) -> None:
    """In a chapter's steps.json, `new` gets the texts that `old` has under review, as they become."""
    for key in ("text", "carried_to"):
        if old and (text := (old.get("review") or {}).get(key)):
            new["review"][key] = change(text)
