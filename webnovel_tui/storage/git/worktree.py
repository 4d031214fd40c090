"""The book's files as a git tree. Only a file that changed is read, and only its folders are stored again."""

import os
import stat
import struct
from collections.abc import Collection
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
    Stage,
    index_entry_from_stat,
    write_cache_entry,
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
_OURS = IgnoreFilter([line.encode() for line in IGNORED.splitlines()])
# Too busy for the book's own repository, but they hold words and paid replies that are nowhere else.
_SECOND_COPY_ONLY = (".story-system/work/", ".story-system/history/", ".story-system/events/")
# Named by their content and never rewritten, so a folder whose own time is unchanged need not be listed.
_UNCHANGING = ".story-system/snapshots/"
_LARGEST = 20_000_000
_FILE = stat.S_IFREG | 0o644
_INDEX_VERSION = 2
_REMEMBERED = 4


class Ignored:
    """Ours hold whatever the book's .gitignore says, since `.env` may hold a key."""

    def __init__(self, root: Path) -> None:
        exclude = root / ".git" / "info" / "exclude"
        lines = files.bytes_if_any(exclude).splitlines() if fence.admits(exclude) else []
        own = IgnoreFilter([line for line in lines if line.strip() and not line.startswith(b"#")])
        self._theirs = IgnoreFilterManager(str(root), [own], False)

    def __call__(self, name: str) -> bool:
        return _ours(name) or bool(self._theirs.is_ignored(name))


@lru_cache(maxsize=1000)
def _ours(name: str) -> bool:
    return bool(_OURS.is_ignored(name))


class _Entry(NamedTuple):
    """A file, or a folder with all that is below it."""

    # A folder's ends in a slash, which is how git sorts it.
    name: bytes
    id: Id
    # Its line in its folder's tree.
    line: bytes = b""
    # Its part of the index file, and how many files that lists.
    record: bytes = b""
    files: int = 1
    # A file's size and time, or a folder's time.
    source: object = None
    # A folder's entries, by their names on disk.
    children: dict[str, "_Entry"] | None = None


# What this process last staged, with the index's stamp, by the index's path. Parsing a long book's index
# takes longer than all the rest of a backup.
_last: dict[Path, tuple[str, _Entry]] = {}


def stage(root: Path, repository: Repository, damaged: Collection[str] = (), *, whole: bool = False) -> Id:
    """Update the index from the files, and return its tree.

    A `damaged` file stays as it was last staged. With `whole`, history and work in progress go in too.
    """
    path = repository.path / "index"
    stamp, known = _last.pop(path, ("", None))
    if not known or stamp != files.stamp(path):
        known = _indexed(path)
    walk = _Walk(root, repository, damaged, whole, path.stat().st_mtime_ns if known.children else 0)
    top = walk.folder(str(root), "", b"", known)
    repository.flush()  # Or a kill would leave an index that names objects which were never written.
    if top is not known:
        with GitFile(path, "wb", fsync=False) as file:
            index = IndexChecksumWriter(file)
            index.write(struct.pack(">4sLL", b"DIRC", _INDEX_VERSION, top.files) + top.record)
            index.write_checksum()
    for old in list(_last)[:-_REMEMBERED]:
        _last.pop(old, None)
    _last[path] = files.stamp(path), top
    return top.id


def forget(repository: Repository) -> None:
    """Have the next `stage` read every file, since objects that the index names may be gone."""
    _last.pop(repository.path / "index", None)
    with suppress(FileNotFoundError):
        os.utime(repository.path / "index", (0, 0))


def _indexed(path: Path) -> _Entry:
    top = _Entry(b"", None, children={})
    try:
        entries = list(Index(path).items())
    except FAULTS:
        return top  # It only says which files need not be read.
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
        children[last] = _Entry(b"", entry.sha, source=(entry.size, seconds * 10**9 + nanoseconds))
    return top


class _Walk:
    def __init__(
        self, root: Path, repository: Repository, damaged: Collection[str], whole: bool, written: int
    ) -> None:
        self._repository, self._ignored, self._damaged, self._whole = (
            repository,
            Ignored(root),
            damaged,
            whole,
        )
        # A file changed in the instant that the index was written may have changed again unseen.
        self._written = written
        self._closed = {str(folder) for folder in userdirs.private_folders()}

    def folder(self, path: str, prefix: str, name: bytes, known: _Entry | None) -> _Entry:
        time = os.stat(path).st_mtime_ns  # noqa: PTH116  (a Path for each of thousands of folders costs more)
        settled = known and known.source == time < self._written
        if known and settled and prefix.startswith(_UNCHANGING) and prefix != _UNCHANGING:
            return known
        before, children = (known and known.children) or {}, {}
        with os.scandir(path) as listing:
            for child in listing:
                old = before.get(child.name)
                entry = old if old and self._unchanged(child, old) else self._child(child, prefix, old)
                if entry and entry.files:
                    children[child.name] = entry
        if known and known.id and children == before:
            return known if known.source == time else known._replace(source=time)
        entries = sorted(children.values(), key=attrgetter("name"))
        tree = self._repository.put(Tree.type_num, b"".join([entry.line for entry in entries]))
        record, count = b"".join([entry.record for entry in entries]), sum(entry.files for entry in entries)
        return _Entry(name, tree, _line(b"40000", name[:-1], tree), record, count, time, children)

    def _unchanged(self, child: os.DirEntry[str], known: _Entry) -> bool:
        if known.children is not None or not known.record:
            return False
        try:
            info = child.stat(follow_symlinks=False)
        except FileNotFoundError:
            return False
        return known.source == (info.st_size, info.st_mtime_ns) and info.st_mtime_ns < self._written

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
        """Each folder once, so that a link to a folder above it does not go round for ever."""
        target = os.path.realpath(link)
        if not fence.admits(Path(link)) or Path(link).parent.resolve().is_relative_to(target):
            return False
        first = target not in self._closed
        if link.is_dir():
            self._closed.add(target)
        return first

    def _skips(self, folder: os.DirEntry[str], name: str) -> bool:
        if self._whole and name.startswith(_SECOND_COPY_ONLY):
            return False
        # The configuration folder may be inside the book, as when the book is the home folder.
        plain = not name.startswith(".story-system/") and not links.is_link(folder)
        if plain and os.path.realpath(folder) in self._closed:
            return True
        # dulwich takes `/.webnovel/*` to match the folder itself, which holds the idea bank.
        return name != ".webnovel/" and _ours(name)

    def _left_out(self, name: str, known: _Entry | None) -> bool:
        if self._whole and name.startswith(_SECOND_COPY_ONLY):
            return name.endswith(files.TEMP_SUFFIX)
        # As in git, what the author ignores stays in once it is tracked.
        if known is None:
            return self._ignored(name)
        return ("/." in f"/{name}".removeprefix("/.story-system") or name.startswith("meta/")) and _ours(name)

    def _file(self, child: os.DirEntry[str], name: str, known: _Entry | None) -> _Entry | None:
        if self._left_out(name, known):
            return None
        info = child.stat()
        if not stat.S_ISREG(info.st_mode) or info.st_size > _LARGEST:
            return None
        source: object = info.st_size, info.st_mtime_ns
        if name in self._damaged:
            if not (known and self._repository.has(known.id)):
                return None
            # With a time that no file has, so that neither git nor we take the file for that text.
            blob, source, info = known.id, None, os.stat_result((*info[:7], 0, 0, 0))
        elif known and known.source == source and info.st_mtime_ns < self._written:
            blob = known.id
        else:
            blob = self._repository.put(Blob.type_num, Path(child.path).read_bytes())
        path, record = os.fsencode(name), BytesIO()
        entry = index_entry_from_stat(info, blob, _FILE).serialize(path, Stage.NORMAL)
        write_cache_entry(record, entry, _INDEX_VERSION)
        last = path.rpartition(b"/")[2]
        return _Entry(last, blob, _line(b"100644", last, blob), record.getvalue(), 1, source)


def _line(mode: bytes, name: bytes, found: Id) -> bytes:
    return b"%s %s\0%s" % (mode, name, bytes.fromhex(found.decode()))
