"""Step 6: a git commit and tag in the book's own repository."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from webnovel_tui.book.book import Book
from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.storage import fence, files, temp_files
from webnovel_tui.workflows.backup import copy_locations

if TYPE_CHECKING:
    from dulwich.objects import Commit

    from webnovel_tui.storage.git.repository import Id, Repository

_AUTHOR = b"webnovel-tui <webnovel-tui@localhost>"
# What git leaves while the files may hold conflict markers.
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
# A file in the repository while we are writing to it.
BUSY_MARKER = "webnovel-backup"


@dataclass(frozen=True)
class BackupVersion:
    tag: str
    id: str
    time: datetime
    # It holds the chapter's text and commit as they are now.
    current: bool


def _tag(number: int) -> str:
    return f"ch{number:04d}"


def tag_ref(number: int) -> Id:
    return f"refs/tags/{_tag(number)}".encode()


def time_of(commit: Commit) -> datetime:
    return datetime.fromtimestamp(commit.commit_time, UTC)


@contextmanager
def own_repository(root: Path) -> Iterator[Repository | None]:
    """None for a book that has never been backed up, which then does not wait for dulwich to load."""
    if not (root / ".git").exists():
        yield None
        return
    from webnovel_tui.storage.git.repository import opened

    with opened(root / ".git") as repository:
        yield repository


def version(book: Book, number: int) -> BackupVersion | None:
    if not (book.root / ".git").is_dir():
        return None
    with own_repository(book.root) as repository:
        if not (repository and (commit := repository.tip(tag_ref(number)))):
            return None
        paths = book.paths.commit(number), book.path_for(number)
        current = all(_holds(book, repository, commit, path) for path in paths)
        return BackupVersion(_tag(number), commit.id.decode(), time_of(commit), current)


def _holds(book: Book, repository: Repository, commit: Commit, path: Path) -> bool:
    from webnovel_tui.storage.git.worktree import Ignored

    name = book.paths.relative(path)
    if kept := repository.look_up(commit.tree, name):
        return path.exists() and repository.data(kept) == files.read_bytes(path)
    return not path.exists() or not fence.admits(path) or Ignored(book.root)(name)


def back_up(book: Book, number: int = 0) -> BackupVersion:
    """Everything that changed goes in. With a chapter, its tag moves to its latest version."""
    from webnovel_tui.storage.git import repository as repositories
    from webnovel_tui.storage.git.worktree import IGNORED, stage

    book.require_writable()
    git, damaged = book.root / ".git", book.damaged()
    if number in damaged:
        raise book.damage_error(number)
    if any((git / name).exists() for name in _UNFINISHED):
        raise NeedsAuthor("book.merge_in_progress", path=git)
    temp_files.sweep(book.paths)
    if not (book.root / ".gitignore").exists():
        files.write_text(book.root / ".gitignore", IGNORED)
    if not (git.exists() or git.is_symlink()):
        repositories.create(git, bare=False)
    if fence.has_moved(book.root):
        raise UserError("book.folder_gone", path=book.root)
    message = f"Chapter {number}: {book.chapter_title(number)}".rstrip(": ") if number else "Backup"
    with repositories.opened(git) as repository, clearing_stale_locks(git):
        _repair_head(book, repository)
        tree = stage(book.root, repository, set(map(book.name_of, damaged.values())))
        commit = commit_tree(repository, repositories.HEAD, tree, message)
        if number:
            repository.point(tag_ref(number), commit.id)
        tag = _tag(number) if number else ""
        return BackupVersion(tag, commit.id.decode(), time_of(commit), current=True)


def _repair_head(book: Book, repository: Repository) -> None:
    """Restore refs that a power cut emptied. Otherwise the next commit would have no parent."""
    from webnovel_tui.storage.git import maintenance
    from webnovel_tui.storage.git.repository import HEAD, opened

    branches = [f"refs/heads/{name}".encode() for name in files.names_in(repository.path / "refs" / "heads")]
    if any(map(repository.is_blank, (HEAD, *branches))):
        last = copy_locations.of(book).last
        with opened(last) if last and last.is_dir() else nullcontext() as copy:
            maintenance.mend_refs(repository, copy, branches)


def commit_tree(repository: Repository, ref: Id, tree: Id, message: str) -> Commit:
    """Commit `tree` on `ref` if it differs from the last. Returns the commit that `ref` then names."""
    from dulwich.objects import Commit

    last = repository.tip(ref)
    if last and last.tree == tree:
        return last
    # A commit that is lost may yet be mended from the other copy, so it stays the parent.
    _, parent = repository.refs.follow(ref)
    commit = Commit()
    commit.tree = tree
    commit.parents = [parent] if parent and len(parent) == len(tree) and parent.isalnum() else []
    commit.author = commit.committer = _AUTHOR
    commit.author_time = commit.commit_time = int(time.time())
    commit.author_timezone = commit.commit_timezone = time.localtime().tm_gmtoff // 60 * 60
    commit.message = message.encode() + b"\n"
    repository.point(ref, repository.put(Commit.type_num, commit.as_raw_string()))
    return commit


@contextmanager
def clearing_stale_locks(git: Path) -> Iterator[None]:
    """Remove the git lock files of a backup that was killed. The marker tells them from a running git's."""
    marker = git / BUSY_MARKER
    if marker.exists():
        for lock in git.rglob("*.lock"):
            lock.unlink()
    marker.touch()
    try:
        yield
    finally:
        marker.unlink()
