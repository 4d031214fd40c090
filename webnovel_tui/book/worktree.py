"""The book's files as a git tree. Only a file that changed is read, and only its folders are stored again."""

import os
import stat
import struct
from functools import lru_cache
from io import BytesIO
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from dulwich.file import GitFile
from dulwich.ignore import IgnoreFilter, IgnoreFilterManager
from dulwich.index import IndexChecksumWriter, IndexEntry, Stage, index_entry_from_stat, write_cache_entry
from dulwich.objects import Blob, Tree
from dulwich.repo import Repo

from webnovel_tui.book import files
from webnovel_tui.book.staging import STAGING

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
_LARGEST = 20_000_000
_FILE = stat.S_IFREG | 0o644
_INDEX_VERSION = 2


class Ignored:
    """Ours hold whatever the book's .gitignore says, since `.env` may hold a key."""

    def __init__(self, repo: Repo) -> None:
        self._theirs = IgnoreFilterManager(repo.path, [], False)

    def __call__(self, name: str) -> bool:
        return _ours(name) or bool(self._theirs.is_ignored(name))


@lru_cache(maxsize=1000)
def _ours(name: str) -> bool:
    return bool(_OURS.is_ignored(name))


class _Entry(NamedTuple):
    """A file, or a folder with all that is below it."""

    # A folder's ends in a slash, which is how git sorts it.
    name: bytes
    id: Any
    # Its part of the index file, and how many files that lists.
    record: bytes = b""
    files: int = 1
    # A file's size and time, or a folder's entries.
    source: object = None


# What this process last staged, under the index's path and stamp. Parsing a long book's index takes longer
# than all the rest of a backup.
_last: dict[tuple[str, str], dict[str, _Entry]] = {}


def stage(repo: Repo) -> Any:
    """Update the index from the files, and return its tree."""
    path = repo.index_path()
    known = _last.pop((path, files.stamp(path)), None) or _indexed(repo)
    walk = _Walk(repo, known, Path(path).stat().st_mtime_ns if known else 0)
    root = walk.folder(repo.path, "", b"")
    with GitFile(path, "wb") as file:
        index = IndexChecksumWriter(file)
        index.write(struct.pack(">4sLL", b"DIRC", _INDEX_VERSION, root.files) + root.record)
        index.write_checksum()
    _last.clear()
    _last[path, files.stamp(path)] = walk.found
    return root.id


def _indexed(repo: Repo) -> dict[str, _Entry]:
    return {
        os.fsdecode(name): _Entry(
            b"", entry.sha, source=(entry.size, entry.mtime[0] * 10**9 + entry.mtime[1])
        )
        for name, entry in repo.open_index().items()
        if isinstance(entry, IndexEntry) and isinstance(entry.mtime, tuple)
    }


class _Walk:
    def __init__(self, repo: Repo, known: dict[str, _Entry], written: int) -> None:
        self._store, self._ignored, self._known = repo.object_store, Ignored(repo), known
        # Most of what is stored is lists of hashes, which no effort makes smaller.
        self._store.loose_compression_level = 1
        # A file changed in the instant that the index was written may have changed again unseen.
        self._written = written
        self.found: dict[str, _Entry] = {}

    def folder(self, path: str, prefix: str, name: bytes) -> _Entry:
        with os.scandir(path) as listing:
            found = (self._child(child, prefix) for child in listing)
            entries = sorted((entry for entry in found if entry and entry.files), key=attrgetter("name"))
        known = self._known.get(prefix)
        if not known or known.source != entries:
            tree = Tree()
            for entry in entries:
                tree.add(
                    entry.name.rstrip(b"/"), stat.S_IFDIR if entry.name[-1:] == b"/" else _FILE, entry.id
                )
            self._store.add_object(tree)
            record = b"".join(entry.record for entry in entries)
            known = _Entry(name, tree.id, record, sum(entry.files for entry in entries), entries)
        self.found[prefix] = known
        return known

    def _child(self, child: os.DirEntry[str], prefix: str) -> _Entry | None:
        name = prefix + child.name
        if child.is_dir(follow_symlinks=False):
            if child.name == ".git" or child.name.startswith(STAGING):
                return None
            # dulwich takes `/.webnovel/*` to match the folder itself, which holds the idea bank.
            if name != ".webnovel" and _ours(f"{name}/"):
                return None
            return self.folder(child.path, f"{name}/", os.fsencode(f"{child.name}/"))
        known = self._known.get(name)
        # The rest are asked about only when new, which keeps a long book quick.
        doubtful = child.name[0] == "." or prefix in (".webnovel/", "meta/")
        if child.name == ".git" or (self._ignored(name) if known is None else doubtful and _ours(name)):
            return None
        info = child.stat(follow_symlinks=False)
        if not stat.S_ISREG(info.st_mode) or info.st_size > _LARGEST:
            return None
        if not known or known.source != (info.st_size, info.st_mtime_ns) or info.st_mtime_ns >= self._written:
            blob = Blob.from_string(Path(child.path).read_bytes())
            self._store.add_object(blob)
            known = _file(name, info, blob.id)
        elif not known.record:
            known = _file(name, info, known.id)
        self.found[name] = known
        return known


def _file(name: str, info: os.stat_result, blob: Any) -> _Entry:
    path, record = os.fsencode(name), BytesIO()
    entry = index_entry_from_stat(info, blob, _FILE).serialize(path, Stage.NORMAL)
    write_cache_entry(record, entry, _INDEX_VERSION)
    return _Entry(path.rpartition(b"/")[2], blob, record.getvalue(), 1, (info.st_size, info.st_mtime_ns))
