"""Making a book again from its second copy."""

from datetime import datetime
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import files, staging
from webnovel_tui.storage.git import maintenance, worktree
from webnovel_tui.storage.git import repository as repositories
from webnovel_tui.storage.git.repository import HEAD, Repository
from webnovel_tui.workflows.backup import backup, copy_locations
from webnovel_tui.workflows.backup.second_copy import SNAPSHOTS, set_refs

_MAX_SNAPSHOTS_LISTED = 100


class Snapshot(NamedTuple):
    time: datetime
    title: str
    chapters: str


def is_copy(path: Path) -> bool:
    return Path(path, SNAPSHOTS.decode()).is_file()


def find(path: Path) -> Path:
    """The copy itself, or the one copy in a folder that the author chose for it."""
    path = path.expanduser().resolve()
    found = (
        [path] if is_copy(path) else [path / name for name in files.names_in(path) if is_copy(path / name)]
    )
    if len(found) > 1:
        raise UserError("backup.which_copy", path=path, names=", ".join(sorted(one.name for one in found)))
    if not found:
        raise UserError("backup.not_a_copy", path=path)
    return found[0]


def snapshots(path: Path) -> list[Snapshot]:
    """Newest first."""
    with repositories.opened(find(path)) as copy:
        commits = list(islice(copy.log(SNAPSHOTS), _MAX_SNAPSHOTS_LISTED))
    messages = ((one, one.message.decode(errors="replace").strip().rpartition("\n\n")) for one in commits)
    return [Snapshot(backup.time_of(commit), title, count) for commit, (title, _, count) in messages]


def restore(path: Path, folder: Path, job: Job, back: int = 0) -> Path:
    """`back` counts snapshots back from the latest."""
    path, folder = find(path), folder.expanduser().resolve()
    if staging.occupied(folder):
        raise UserError("import.occupied", path=folder)
    with repositories.opened(path) as copy, staging.staged(folder) as draft:
        if not (snapshot := next(islice(copy.log(SNAPSHOTS), back, None), None)):
            raise UserError("backup.no_such_time", path=path, count=len(list(copy.log(SNAPSHOTS))))
        listed, lost = list(copy.files_in(snapshot.tree)), []
        for done, (name, blob) in enumerate(listed):
            job.status(t("backup.restoring"), done, len(listed))
            if (data := copy.data(blob) if blob else None) is None or not _is_safe_path(name):
                lost.append(name)
            else:
                files.write_bytes(draft / name, data, durable=False)  # The copy still holds it.
        if lost:
            job.warn(t("backup.not_restored", count=len(lost), names=", ".join(lost[:5])))
        if not (draft / "book.toml").exists():
            raise UserError("backup.no_snapshot", path=path)
        _restore_backups(copy, draft, job)
    _adopt_copy(Book(folder), path)
    return folder


def _is_safe_path(name: str) -> bool:
    """Whether the path stays inside the book and outside .git. A copy may come from anyone."""
    parts = PureWindowsPath(name)
    # Windows drops trailing dots and spaces, so a part made only of them is treated like "..".
    trimmed = {part.lower().rstrip(" .") for part in parts.parts}
    return not (parts.anchor or trimmed & {"", ".git"})


def _restore_backups(copy: Repository, root: Path, job: Job) -> None:
    if not (refs := copy.branches_and_tags()):
        return
    repositories.create(root / ".git", bare=False)
    with repositories.opened(root / ".git") as own:
        maintenance.copy(copy, own, set(copy.store), job)
        set_refs(own, refs, copy.refs.read_ref(HEAD))
        worktree.stage(root, own)


def _adopt_copy(book: Book, path: Path) -> None:
    """The restored book goes on with the copy that it came from, if its original has gone."""
    copy = copy_locations.of(book)
    if copy.time and path in (copy.home, copy.chosen):
        copy_locations.save(copy)
