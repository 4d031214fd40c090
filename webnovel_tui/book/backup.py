"""Step 6: a git commit and tag in the book's own repository. It needs no git, and runs no hook or filter."""

import shutil
import struct
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webnovel_tui.book import files, leftovers
from webnovel_tui.book.book import Book
from webnovel_tui.book.staging import STAGING
from webnovel_tui.errors import UserError

if TYPE_CHECKING:
    from dulwich.objects import Commit
    from dulwich.repo import Repo

_HEAD: Any = b"HEAD"
_AUTHOR = b"webnovel-tui <webnovel-tui@localhost>"


@dataclass(frozen=True)
class Version:
    tag: str
    id: str
    time: datetime
    # It holds the chapter's text and commit as they are now.
    current: bool


def _tag(number: int) -> str:
    return f"ch{number:04d}"


def _ref(number: int) -> Any:
    return f"refs/tags/{_tag(number)}".encode()


def _version(number: int, commit: "Commit", *, current: bool) -> Version:
    return Version(_tag(number), commit.id.decode(), datetime.fromtimestamp(commit.commit_time, UTC), current)


@contextmanager
def _repository(book: Book) -> Iterator["Repo"]:
    from dulwich import errors
    from dulwich.file import FileLocked
    from dulwich.repo import Repo

    faults = (errors.NotGitRepository, errors.FileFormatException, errors.ChecksumMismatch, FileLocked)
    try:
        with Repo(book.root) as repo:
            yield repo
    except (*faults, OSError, KeyError, ValueError, AssertionError, struct.error, zlib.error) as error:
        raise UserError("book.backup_failed", path=book.root / ".git", cause=repr(error)) from error


def version(book: Book, number: int) -> Version | None:
    if not (book.root / ".git").is_dir():
        return None
    from dulwich.object_store import tree_lookup_path
    from dulwich.objects import Blob, Commit

    from webnovel_tui.book.worktree import Ignored

    with _repository(book) as repo:
        commit = repo[repo.get_peeled(_ref(number))] if _ref(number) in repo.refs else None
        if not isinstance(commit, Commit):
            return None

        def holds(path: Path) -> bool:
            try:
                _, kept = tree_lookup_path(repo.__getitem__, commit.tree, book.paths.relative(path).encode())
            except KeyError:
                return not path.exists() or path.is_symlink() or Ignored(repo)(book.paths.relative(path))
            return path.exists() and kept == Blob.from_string(path.read_bytes()).id

        current = holds(book.paths.commit(number)) and holds(book.path_for(number))
        return _version(number, commit, current=current)


def back_up(book: Book, number: int) -> Version:
    """Everything that changed goes in. A chapter's tag moves to its latest version."""
    from dulwich.objects import Commit

    from webnovel_tui.book.worktree import stage

    book.require_writable()
    leftovers.sweep(book.paths)
    _initialise(book.root)
    with _repository(book) as repo, _claimed(book.root / ".git"):
        _, head = repo.refs.follow(_HEAD)
        parents = [head] if head else []
        tree, last = stage(repo), repo[parents[0]] if parents else None
        if isinstance(last, Commit) and last.tree == tree:
            commit = last
        else:
            commit = Commit()
            commit.tree, commit.parents = tree, parents
            commit.author = commit.committer = _AUTHOR
            commit.author_time = commit.commit_time = int(time.time())
            commit.author_timezone = commit.commit_timezone = time.localtime().tm_gmtoff // 60 * 60
            commit.message = f"Chapter {number}: {book.chapter_title(number)}".rstrip(": ").encode() + b"\n"
            repo.object_store.add_object(commit)
            repo.refs[_HEAD] = commit.id
        repo.refs[_ref(number)] = commit.id
        return _version(number, commit, current=True)


def _initialise(root: Path) -> None:
    from dulwich.repo import Repo

    from webnovel_tui.book.worktree import IGNORED

    if not (root / ".gitignore").exists():
        files.write_text(root / ".gitignore", IGNORED)
    if (root / ".git").is_symlink() or (root / ".git").is_file():
        raise UserError("book.linked_repository", path=root / ".git")
    if not (root / ".git").exists():
        # Made aside and moved in, so that a kill leaves no half of one.
        aside = root / f"{STAGING}git"
        with files.reporting("book.unwritable", root):
            shutil.rmtree(aside, ignore_errors=True)
            Repo.init(aside, mkdir=True, default_branch=b"main").close()
            files.replace(aside / ".git", root / ".git")
            aside.rmdir()


@contextmanager
def _claimed(git: Path) -> Iterator[None]:
    """Git's lock files outlive a kill. The marker tells ours from those of a git that is still running."""
    marker = git / "webnovel-backup"
    if marker.exists():
        for lock in git.rglob("*.lock"):
            lock.unlink()
    marker.touch()
    try:
        yield
    finally:
        marker.unlink()
