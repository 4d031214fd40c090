"""The second copy: a git repository outside the book, with its backups and a snapshot of its whole folder."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from webnovel_tui.book.book import Book
from webnovel_tui.errors import Cancelled, UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import fence, files, journal
from webnovel_tui.storage.git import maintenance, worktree
from webnovel_tui.storage.git import repository as repositories
from webnovel_tui.storage.git.repository import HEAD, Id, Repository
from webnovel_tui.workflows.backup import backup, copy_locations
from webnovel_tui.workflows.backup.copy_locations import Copy

SNAPSHOTS: Id = b"refs/second-copy/latest"
_LOCK_SECONDS = 120


def choose(book: Book, folder: Path) -> None:
    """The copy gets a folder of its own in `folder`, which may serve many books."""
    folder, copy = folder.expanduser().resolve(), copy_locations.of(book)
    if folder.is_relative_to(book.root):
        raise UsageError("backup.inside_book", path=folder)
    with files.writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    copy.chosen = folder if folder.name == copy.home.name else folder / copy.home.name
    copy.away = False
    if not copy.chosen.exists():
        repositories.create(copy.chosen, bare=True)
    copy_locations.save(copy)


def update(book: Book, job: Job, *, thorough: bool = False) -> Copy:
    """Bring the second copy up to date. The author's files are only read, so writing can go on meanwhile."""
    with _copy_lock(book):
        copy = copy_locations.of(book)
        place = copy.home
        if copy.chosen:
            try:
                _update_chosen(book, copy.chosen, job, thorough)
                place, copy.away = copy.chosen, False
            except Cancelled:
                raise
            except UserError as error:
                if not copy.away:
                    cause = error.values.get("cause", "")
                    job.warn(t("backup.away", path=copy.chosen, home=copy.home, cause=cause))
                copy.away = True
        if place == copy.home:
            _update(book, place, job, thorough)
        copy.last, copy.time = place, datetime.now(UTC)
        copy_locations.save(copy)
        return copy


def back_up_now(book: Book, job: Job) -> Copy:
    """Check both repositories fully, and back up. The second copy is made even if the backup fails."""
    copy = update(book, job, thorough=True)  # It mends what the backup is about to build on.
    try:
        backup.back_up(book)
    except UserError as error:
        job.warn(str(error))
        return copy
    return update(book, job)


def try_update(book: Book, job: Job) -> None:
    """An automatic update: a failure is only a warning."""
    try:
        update(book, job)
    except Cancelled:
        raise
    except UserError as error:
        job.warn(t("backup.failed", cause=error))


@contextmanager
def _copy_lock(book: Book) -> Iterator[None]:
    path = copy_locations.of(book).home.with_suffix(".lock")
    with ExitStack() as stack:
        with files.writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path, timeout=_LOCK_SECONDS))
        yield


def _update_chosen(book: Book, path: Path, job: Job, thorough: bool) -> None:
    # An unplugged disk can leave its empty mount point, so not even the copy's own folder is made again.
    with files.reading(path):
        path.stat()
    _update(book, path, job, thorough)


def _update(book: Book, path: Path, job: Job, thorough: bool) -> None:
    job.status(t("backup.copying"))
    if fence.has_moved(book.root) or not book.paths.config.exists():
        raise UserError("book.folder_gone", path=book.root)
    if os.path.lexists(book.paths.prose) and not (
        fence.admits(book.paths.prose) and book.paths.prose.exists()
    ):
        raise UserError("backup.no_prose", path=book.paths.prose)
    if not path.exists():
        repositories.create(path, bare=True)
    with repositories.opened(path) as copy, backup.clearing_stale_locks(path), ExitStack() as stack:
        own = None
        with suppress(UserError):  # Step 6 says what is wrong with it. The files are copied all the same.
            own = stack.enter_context(backup.own_repository(book.root))
        thorough = thorough or maintenance.check_due(copy)
        damaged, _ = maintenance.remove_damage(copy, job, thorough=thorough)
        last = copy.tip(SNAPSHOTS)
        if damaged or not last or (thorough and maintenance.lacking(copy, last.tree)):
            worktree.forget(copy)
        _snapshot(book, copy)
        if own:
            mended = _repair_own(book, own, copy, job, thorough)
            _mirror(own, copy, job)
            maintenance.pack(own, job)
            damaged = damaged or mended
        if damaged:
            job.warn(t("backup.mended"))
        maintenance.pack(copy, job)


def _snapshot(book: Book, copy: Repository) -> None:
    """Commit the whole folder to the copy. Refused during a transaction, which would be copied half made."""
    changes = journal.completed(book.paths), book.paths.unfinished.exists()
    damaged = set(map(book.name_of, book.damaged().values()))
    tree = worktree.stage(book.root, copy, damaged, whole=True)
    if changes != (journal.completed(book.paths), False) or book.paths.unfinished.exists():
        raise UserError("backup.busy")
    backup.commit_tree(copy, SNAPSHOTS, tree, f"{book.title}\n\n{len(book.chapters())}")


def _repair_own(book: Book, own: Repository, copy: Repository, job: Job, thorough: bool) -> bool:
    """Repair the book's repository from the up-to-date copy. Returns whether anything was wrong."""
    damaged, lost = maintenance.remove_damage(own, job, thorough=thorough)
    damaged = maintenance.mend_refs(own, copy, own.refs.allkeys()) or damaged
    head = own.tip(HEAD)
    unborn = own.refs.follow(HEAD)[1] is None
    if not (damaged or (not head and not unborn) or (thorough and _incomplete(own))):
        return False
    # A lost tree hides which objects it listed, so everything that the copy has is taken.
    maintenance.copy(copy, own, set(copy.store) - set(own.store), job)
    worktree.forget(own)
    if gone := [name for name in lost if not own.has(name)]:
        job.warn(t("backup.beyond_mending", count=len(gone)))
    return True


def _incomplete(own: Repository) -> bool:
    commits = list(own.log(HEAD))
    return bool(commits and (commits[-1].parents or maintenance.lacking(own, commits[0].tree)))


def _mirror(own: Repository, copy: Repository, job: Job) -> None:
    # The refs are read first, so that each names objects which the listing then has.
    refs = own.branches_and_tags()
    maintenance.copy(own, copy, set(own.store) - set(copy.store), job)
    set_refs(copy, refs, own.refs.read_ref(HEAD))


def set_refs(target: Repository, refs: dict[Id, Id], head: bytes | None) -> None:
    """Write them to packed-refs, since a long book has a tag for each chapter."""
    present = target.branches_and_tags()
    if changed := {
        name: found for name, found in refs.items() if present.get(name) != found and target.has(found)
    }:
        target.refs.add_packed_refs(changed)
    if head and head.startswith(b"ref: refs/heads/"):
        files.write_if_changed(target.path / "HEAD", head + b"\n")
