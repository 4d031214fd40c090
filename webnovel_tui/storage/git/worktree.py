"""Staging: the book's files as a git tree and index. Only files and folders that changed are stored again."""

import os
import stat
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from dulwich.file import GitFile
from dulwich.ignore import IgnoreFilter, IgnoreFilterManager
from dulwich.index import (
    Index,
    IndexChecksumWriter,
    IndexEntry,
    SerializedIndexEntry,
    Stage,
    index_entry_from_stat,
    write_index,
)
from dulwich.objects import Blob, Tree

from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.storage import fence, files, links, userdirs
from webnovel_tui.storage.git.repository import FAULTS, Id, Repository
from webnovel_tui.storage.layout import STAGING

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
_BUILT_IN_RULES = IgnoreFilter([line.encode() for line in IGNORED.splitlines()])
# They change too often for the book's own repository, but hold text and paid replies found nowhere else.
_SECOND_COPY_ONLY = (".story-system/work/", ".story-system/history/", ".story-system/events/")
# Named by their content and never rewritten, so a folder whose own time is unchanged need not be listed.
_UNCHANGING = ".story-system/snapshots/"
_MAX_FILE_BYTES = 20_000_000
_FILE_MODE = stat.S_IFREG | 0o644
_CACHED_INDEXES = 4


class Ignored:
    """Whether a path is left out. `IGNORED` applies whatever .gitignore says, since `.env` may hold a key."""

    def __init__(self, root: Path) -> None:
        exclude = root / ".git" / "info" / "exclude"
        lines = files.bytes_if_any(exclude).splitlines() if fence.admits(exclude) else []
        own = IgnoreFilter([line for line in lines if line.strip() and not line.startswith(b"#")])
        self._authors_rules = IgnoreFilterManager(str(root), [own], False)

    def __call__(self, name: str) -> bool:
        return _always_ignored(name) or bool(self._authors_rules.is_ignored(name))


@lru_cache(maxsize=1000)
def _always_ignored(name: str) -> bool:
    return bool(_BUILT_IN_RULES.is_ignored(name))


class _Entry(NamedTuple):
    """A file, or a folder with all that is below it."""

    # A folder's name ends in a slash, which is how git sorts it.
    name: bytes
    id: Id
    # Its line in its parent's tree object.
    line: bytes = b""
    # For this file, or every file below this folder, in git's order. Empty until this process has staged it.
    index_entries: Sequence[SerializedIndexEntry] = ()
    # A file's size and modification time, or a folder's time.
    stamp: object = None
    # A folder's entries, by their names on disk.
    children: dict[str, "_Entry"] | None = None


# What this process last staged, with the index's stamp, by the index's path. Parsing a long book's index
# takes longer than all the rest of a backup.
_last_staged: dict[Path, tuple[str, _Entry]] = {}


def stage(root: Path, repository: Repository, damaged: Collection[str] = (), *, whole: bool = False) -> Id:
    """Update the index from the files, and return its tree.

    A `damaged` file stays as it was last staged. With `whole`, history and work in progress go in too.
    """
    path = repository.path / "index"
    stamp, known = _last_staged.pop(path, ("", None))
    if not known or stamp != files.stamp(path):
        known = _read_index(path)
    index_time = path.stat().st_mtime_ns if known.children else 0
    walk = _Walk(root, repository, damaged, whole=whole, index_time=index_time)
    top = walk.folder(str(root), "", b"", known)
    repository.flush()  # Or a kill would leave an index that names objects which were never written.
    if top is not known:
        _write_index(path, top.index_entries)
    for old in list(_last_staged)[:-_CACHED_INDEXES]:
        _last_staged.pop(old, None)
    _last_staged[path] = files.stamp(path), top
    return top.id


def forget(repository: Repository) -> None:
    """Have the next `stage` read every file, since objects that the index names may be gone."""
    _last_staged.pop(repository.path / "index", None)
    with suppress(FileNotFoundError):
        os.utime(repository.path / "index", (0, 0))


def _write_index(path: Path, entries: Sequence[SerializedIndexEntry]) -> None:
    body, signed = BytesIO(), BytesIO()
    write_index(body, entries)
    writer = IndexChecksumWriter(signed)
    writer.write(body.getvalue())  # Quicker than hashing each field as it is written.
    writer.write_checksum()
    lock = GitFile(path, "wb")  # Takes index.lock, so that a running git is not overwritten.
    try:
        files.write_bytes(path, signed.getvalue(), durable=False)
    finally:
        lock.abort()


def _read_index(path: Path) -> _Entry:
    top = _Entry(b"", None, children={})
    try:
        entries = list(Index(path).items())
    except FAULTS:
        return top  # Without an index, every file is read again.
    for name, entry in entries:
        if not isinstance(entry, IndexEntry):
            raise NeedsAuthor("book.merge_in_progress", path=path.parent)
        *folders, last = os.fsdecode(name).split("/")
        children = top.children or {}
        top = top._replace(children=children)
        for folder in folders:
            found = children.get(folder)
            if found is None or found.children is None:
                found = children[folder] = _Entry(b"", None, children={})
            assert found.children is not None
            children = found.children
        seconds, nanoseconds = entry.mtime if isinstance(entry.mtime, tuple) else (0, 0)
        children[last] = _Entry(b"", entry.sha, stamp=(entry.size, seconds * 10**9 + nanoseconds))
    return top


class _Walk:
    def __init__(
        self, root: Path, repository: Repository, damaged: Collection[str], *, whole: bool, index_time: int
    ) -> None:
        self._repository = repository
        self._ignored = Ignored(root)
        self._damaged = damaged
        self._whole = whole
        # A file changed in the instant that the index was written may have changed again unseen.
        self._index_time = index_time
        self._excluded_folders = {str(folder) for folder in userdirs.private_folders()}

    def folder(self, path: str, prefix: str, name: bytes, known: _Entry | None) -> _Entry:
        time = os.stat(path).st_mtime_ns  # noqa: PTH116  (a Path for each of thousands of folders costs more)
        settled = known and known.stamp == time < self._index_time
        if known and settled and prefix.startswith(_UNCHANGING) and prefix != _UNCHANGING:
            return known
        before, children = (known and known.children) or {}, {}
        with os.scandir(path) as listing:
            for child in listing:
                old = before.get(child.name)
                entry = old if old and self._unchanged(child, old) else self._child(child, prefix, old)
                if entry and entry.index_entries:
                    children[child.name] = entry
        if known and known.id and children == before:
            return known if known.stamp == time else known._replace(stamp=time)
        entries = sorted(children.values(), key=attrgetter("name"))
        tree = self._repository.put(Tree.type_num, b"".join([entry.line for entry in entries]))
        below = [one for entry in entries for one in entry.index_entries]
        line = _tree_line(b"40000", name[:-1], tree)
        return _Entry(name, tree, line, index_entries=below, stamp=time, children=children)

    def _unchanged(self, child: os.DirEntry[str], known: _Entry) -> bool:
        if known.children is not None or not known.index_entries:
            return False
        try:
            info = child.stat(follow_symlinks=False)
        except FileNotFoundError:
            return False
        return known.stamp == (info.st_size, info.st_mtime_ns) and info.st_mtime_ns < self._index_time

    def _child(self, child: os.DirEntry[str], prefix: str, known: _Entry | None) -> _Entry | None:
        name = prefix + child.name
        if child.name.lower() == ".git" or child.name.startswith(STAGING):
            return None
        if links.is_link(child) and not self._follows(child):
            return None
        try:
            if not child.is_dir():
                return self._file(child, name, known if known and known.children is None else None)
            if self._skips(child, f"{name}/"):
                return None
            return self.folder(child.path, f"{name}/", os.fsencode(f"{child.name}/"), known)
        except FileNotFoundError:
            return None  # It went while the folder was being listed.

    def _follows(self, link: os.DirEntry[str]) -> bool:
        """Whether to follow a link. Each folder is entered once, so that a loop of links ends."""
        target = os.path.realpath(link)
        if not fence.admits(Path(link)) or Path(link).parent.resolve().is_relative_to(target):
            return False
        first = target not in self._excluded_folders
        if link.is_dir():
            self._excluded_folders.add(target)
        return first

    def _skips(self, folder: os.DirEntry[str], name: str) -> bool:
        if self._whole and name.startswith(_SECOND_COPY_ONLY):
            return False
        # The configuration folder may be inside the book, as when the book is the home folder.
        plain = not name.startswith(".story-system/") and not links.is_link(folder)
        if plain and os.path.realpath(folder) in self._excluded_folders:
            return True
        # dulwich takes `/.webnovel/*` to match the folder itself, which holds the idea bank.
        return name != ".webnovel/" and _always_ignored(name)

    def _left_out(self, name: str, known: _Entry | None) -> bool:
        if self._whole and name.startswith(_SECOND_COPY_ONLY):
            return name.endswith(files.TEMP_SUFFIX)
        # As in git, what the author ignores stays in once it is tracked.
        if known is None:
            return self._ignored(name)
        # Our own rules still apply. They are slow to match, and name only hidden paths and meta/.
        hidden = "/." in f"/{name}".removeprefix("/.story-system")
        return (hidden or name.startswith("meta/")) and _always_ignored(name)

    def _file(self, child: os.DirEntry[str], name: str, known: _Entry | None) -> _Entry | None:
        if self._left_out(name, known):
            return None
        info = child.stat()
        if not stat.S_ISREG(info.st_mode) or info.st_size > _MAX_FILE_BYTES:
            return None
        stamp: object = info.st_size, info.st_mtime_ns
        if name in self._damaged:
            if not (known and self._repository.has(known.id)):
                return None
            # With a time that no file has, so that neither git nor we take the file for that text.
            blob, stamp, info = known.id, None, os.stat_result((*info[:7], 0, 0, 0))
        elif known and known.stamp == stamp and info.st_mtime_ns < self._index_time:
            blob = known.id
        else:
            blob = self._repository.put(Blob.type_num, Path(child.path).read_bytes())
        path = os.fsencode(name)
        entry = index_entry_from_stat(info, blob, _FILE_MODE).serialize(path, Stage.NORMAL)
        last = path.rpartition(b"/")[2]
        return _Entry(last, blob, _tree_line(b"100644", last, blob), index_entries=(entry,), stamp=stamp)


def _tree_line(mode: bytes, name: bytes, found: Id) -> bytes:
    return b"%s %s\0%s" % (mode, name, bytes.fromhex(found.decode()))
