"""Step 6: a git commit and tag in the book's own repository. It needs no git, and runs no hook or filter."""

import os
import re
import shutil
import stat
import struct
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webnovel_tui.book import files
from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError

if TYPE_CHECKING:
    from dulwich.index import Index
    from dulwich.repo import Repo

IGNORED = """\
.env
.env.*
*.webnovel-tmp
/.webnovel/*
!/.webnovel/idea_bank.json
/meta/resource_ledger.json
/.story-system/.lock
/.story-system/work/
/.story-system/history/
/.story-system/events/
/.story-system/adopted*/**/vectors.db
"""
_HEAD: Any = b"HEAD"
_LARGEST = 20_000_000
_AUTHOR = b"webnovel-tui <webnovel-tui@localhost>"
_FOLDER = re.compile(r"\.git|\.staging-.*")


@dataclass(frozen=True)
class Version:
    tag: str
    id: str
    time: datetime
    # It holds the chapter's text and commit as they are now.
    current: bool


def _tag(number: int) -> Any:
    return f"refs/tags/ch{number:04d}".encode()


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

    with _repository(book) as repo:
        commit = repo[repo.get_peeled(_tag(number))] if _tag(number) in repo.refs else None
        if not isinstance(commit, Commit):
            return None

        def holds(path: Path) -> bool:
            try:
                _, kept = tree_lookup_path(repo.__getitem__, commit.tree, book.paths.relative(path).encode())
            except KeyError:
                return not path.exists() or path.is_symlink() or _Ignored(repo)(book.paths.relative(path))
            return path.exists() and kept == Blob.from_string(path.read_bytes()).id

        current = holds(book.paths.commit(number)) and holds(book.path_for(number))
        return Version(
            f"ch{number:04d}", commit.id.decode(), datetime.fromtimestamp(commit.commit_time, UTC), current
        )


def back_up(book: Book, number: int) -> Version:
    """Everything that changed goes in. A chapter's tag moves to its latest version."""
    from dulwich.objects import Commit

    book.require_writable()
    _initialise(book.root)
    with _repository(book) as repo, _claimed(book.root / ".git"):
        _, head = repo.refs.follow(_HEAD)
        parents = [head] if head else []
        tree, last = _stage(book, repo), repo[parents[0]] if parents else None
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
        repo.refs[_tag(number)] = commit.id
        return Version(
            f"ch{number:04d}", commit.id.decode(), datetime.fromtimestamp(commit.commit_time, UTC), True
        )


def _initialise(root: Path) -> None:
    from dulwich.repo import Repo

    if not (root / ".gitignore").exists():
        files.write_text(root / ".gitignore", IGNORED)
    if (root / ".git").is_symlink() or (root / ".git").is_file():
        raise UserError("book.linked_repository", path=root / ".git")
    if not (root / ".git").exists():
        # Made aside and moved in, so that a kill leaves no half of one.
        aside = root / ".staging-git"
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


class _Ignored:
    """Ours hold whatever the book's .gitignore says, since `.env` may hold a key."""

    def __init__(self, repo: "Repo") -> None:
        from dulwich.ignore import IgnoreFilter, IgnoreFilterManager

        self.ours = IgnoreFilter([line.encode() for line in IGNORED.splitlines()])
        self._theirs = IgnoreFilterManager(repo.path, [], False)

    def __call__(self, name: str) -> bool:
        return bool(self.ours.is_ignored(name) or self._theirs.is_ignored(name))


def _walk(folder: str, prefix: str, ignored: _Ignored) -> Iterator[tuple[str, os.DirEntry[str]]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            name = prefix + entry.name
            if not entry.is_dir(follow_symlinks=False):
                # The rest are asked about only when new, which keeps a long book quick.
                doubtful = entry.name[0] == "." or prefix in (".webnovel/", "meta/")
                if entry.name != ".git" and not (doubtful and ignored.ours.is_ignored(name)):
                    yield name, entry
            # dulwich takes `/.webnovel/*` to match the folder itself, which holds the idea bank.
            elif name == ".webnovel" or not (
                _FOLDER.fullmatch(entry.name) or ignored.ours.is_ignored(f"{name}/")
            ):
                yield from _walk(entry.path, f"{name}/", ignored)


def _stage(book: Book, repo: "Repo") -> Any:
    """Update the index from the files, and return its tree."""
    from dulwich.index import IndexEntry, index_entry_from_stat
    from dulwich.objects import Blob

    index: Index = repo.open_index()
    gone, ignored = set(index), _Ignored(repo)
    # A file changed in the instant that the index was written may have changed again unseen.
    written = Path(repo.index_path()).stat().st_mtime_ns if gone else 0
    for name, entry in _walk(str(book.root), "", ignored):
        key = os.fsencode(name)
        known = index[key] if key in gone else None
        if known is None and ignored(name):
            continue
        info = entry.stat(follow_symlinks=False)
        if not stat.S_ISREG(info.st_mode) or info.st_size > _LARGEST:
            continue
        gone.discard(key)
        same = isinstance(known, IndexEntry) and (known.size, known.mtime) == (
            info.st_size,
            divmod(info.st_mtime_ns, 10**9),
        )
        if not same or info.st_mtime_ns >= written:
            blob = Blob.from_string(Path(entry.path).read_bytes())
            repo.object_store.add_object(blob)
            index[key] = index_entry_from_stat(info, blob.id, stat.S_IFREG | 0o644)
    for key in gone:
        del index[key]
    tree = index.commit(repo.object_store)
    index.write()
    return tree
