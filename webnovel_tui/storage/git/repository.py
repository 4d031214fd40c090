"""A git repository's objects and refs, written so that a power cut leaves it whole.

It needs no git. Its configuration, hooks and alternates are never obeyed, since a book may come from anyone.
"""

import hashlib
import os
import stat
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from dulwich import errors
from dulwich.config import ConfigFile
from dulwich.file import FileLocked
from dulwich.object_store import DiskObjectStore
from dulwich.objects import Commit, ShaFile, Tag, Tree, object_class
from dulwich.pack import PackFileDisappeared, UnpackedObject
from dulwich.refs import DiskRefsContainer, check_ref_format

from webnovel_tui.errors import UserError
from webnovel_tui.storage import files, links
from webnovel_tui.storage.layout import STAGING

# An object's id in hexadecimal bytes, or a ref's name. dulwich gives each a type of its own.
Id = Any
HEAD: Id = b"HEAD"
# What dulwich raises for a damaged or busy repository.
FAULTS = (
    *(errors.FileFormatException, errors.ChecksumMismatch, errors.ApplyDeltaError, errors.RefFormatError),
    *(FileLocked, PackFileDisappeared),
    *(OSError, KeyError, ValueError, AssertionError, StopIteration, struct.error, zlib.error),
)
# More objects than this go into one pack, which takes one sync and not one each.
_LOOSE_AT_ONCE = 64
_BUFFER_BYTES = 32_000_000
_KEPT_REFS = (b"refs/heads/", b"refs/tags/")
_READ_ONLY = 0o444
_searched_for_links: set[Path] = set()


def id_of(kind: int, data: bytes) -> Id:
    return hashlib.sha1(_header(kind, data) + data, usedforsecurity=False).hexdigest().encode()


def _header(kind: int, data: bytes) -> bytes:
    return b"%s %d\0" % (getattr(object_class(kind), "type_name", b""), len(data))


class _OwnObjects(DiskObjectStore):
    @property
    def alternates(self) -> list[Any]:
        return []


class Repository:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Most of what is stored is lists of hashes, which do not compress.
        self.store = _OwnObjects(path / "objects", fsync_object_files=True, pack_compression_level=1)
        self.refs = DiskRefsContainer(path)
        self._waiting: dict[Id, tuple[int, bytes]] = {}
        self._waiting_bytes = 0

    def close(self) -> None:
        self.store.close()

    def loose_path(self, name: Id) -> Path:
        return Path(self.path, "objects", name[:2].decode(), name[2:].decode())

    def loose(self) -> list[Id]:
        objects = self.path / "objects"
        folders = (name for name in files.names_in(objects) if len(name) == 2)
        names = (folder + rest for folder in folders for rest in files.names_in(objects / folder))
        return [name.encode() for name in names if len(name) == 40 and name.isalnum()]

    def has(self, name: Id) -> bool:
        if name in self._waiting:
            return True
        return self.store.contains_packed(name) or self.loose_path(name).is_file()

    def raw(self, name: Id) -> tuple[int, bytes] | None:
        """None for an object that is missing or damaged."""
        try:
            found = self._waiting.get(name) or self.store.get_raw(name)
        except FAULTS:
            return None
        return found if id_of(*found) == name else None

    def data(self, name: Id) -> bytes | None:
        return found[1] if (found := self.raw(name)) else None

    def _parsed(self, name: Id | None) -> ShaFile | None:
        return ShaFile.from_raw_string(*found) if name and (found := self.raw(name)) else None

    def commit(self, name: Id | None) -> Commit | None:
        found = self._parsed(name)
        while isinstance(found, Tag):
            found = self._parsed(found.object[1])
        return found if isinstance(found, Commit) else None

    def tree(self, name: Id | None) -> Tree | None:
        return found if isinstance(found := self._parsed(name), Tree) else None

    def look_up(self, tree: Id, name: str) -> Id | None:
        """The id of the file or folder with that path."""
        found = tree
        for part in map(os.fsencode, name.split("/")):
            if not (folder := self.tree(found)) or part not in folder:
                return None
            found = folder[part][1]
        return found

    def files_in(self, tree: Id, prefix: str = "") -> Iterator[tuple[str, Id | None]]:
        """Every file's path and id. A folder whose listing is lost is given with None."""
        if (folder := self.tree(tree)) is None:
            yield prefix, None
            return
        for name, mode, found in folder.iteritems():
            if mode == stat.S_IFDIR:
                yield from self.files_in(found, f"{prefix}{os.fsdecode(name)}/")
            elif stat.S_ISREG(mode):
                yield prefix + os.fsdecode(name), found

    def tip(self, ref: Id) -> Commit | None:
        names, found = self.refs.follow(ref)
        if not all(name == HEAD or check_ref_format(name) for name in names):
            raise ValueError(names[-1])
        return self.commit(found)

    def branches_and_tags(self) -> dict[Id, Id]:
        """The valid ones, with the id that each names. A power cut can leave one empty."""
        named = {
            name: self.refs.read_ref(name) for name in self.refs.allkeys() if name.startswith(_KEPT_REFS)
        }
        return {
            name: found for name, found in named.items() if found and len(found) == 40 and found.isalnum()
        }

    def is_blank(self, ref: Id) -> bool:
        path = Path(os.fsdecode(self.refs.refpath(ref)))
        return path.is_file() and files.is_blank(path.read_bytes())

    def log(self, ref: Id) -> Iterator[Commit]:
        """Newest first, as far back as can be read."""
        commit = self.tip(ref)
        while commit:
            yield commit
            commit = self.commit(commit.parents[0]) if commit.parents else None

    def put(self, kind: int, data: bytes) -> Id:
        """Store an object and return its id. It is buffered until `flush`, which precedes any ref move."""
        if not self.has(name := id_of(kind, data)):
            self._waiting[name] = kind, data
            self._waiting_bytes += len(data)
            if self._waiting_bytes > _BUFFER_BYTES:
                self.flush()
        return name

    def flush(self) -> None:
        waiting, self._waiting, self._waiting_bytes = self._waiting, {}, 0
        if len(waiting) > _LOOSE_AT_ONCE:
            self.write_pack(len(waiting), waiting.items())
            return
        for name, (kind, data) in waiting.items():
            packed = zlib.compress(_header(kind, data) + data, 1)
            # Windows cannot replace or remove a read-only file.
            files.write_bytes(self.loose_path(name), packed, mode=None if os.name == "nt" else _READ_ONLY)
        for folder in {self.loose_path(name).parent for name in waiting}:
            files.sync_folder(folder)

    def write_pack(self, count: int, objects: Iterable[tuple[Id, tuple[int, bytes]]]) -> None:
        folder = self.path / "objects" / "pack"
        folder.mkdir(exist_ok=True)
        unpacked = (
            UnpackedObject(kind, decomp_chunks=[data], sha=bytes.fromhex(name.decode()))
            for name, (kind, data) in objects
        )
        self.store.add_pack_data(count, unpacked)
        files.sync_folder(folder)

    def point(self, ref: Id, name: Id) -> None:
        self.flush()
        self.refs[ref] = name


def create(path: Path, *, bare: bool) -> None:
    """Build it in a staging folder and move it in, so that a kill leaves no half-made repository."""
    aside = path.with_name(f"{STAGING}{path.name}")
    files.write_text(aside / "HEAD", "ref: refs/heads/main\n")
    settings = f"[core]\n\trepositoryformatversion = 0\n\tfilemode = false\n\tbare = {str(bare).lower()}\n"
    files.write_text(aside / "config", settings)
    with files.writing(path):
        for folder in ("objects/pack", "objects/info", "refs/heads", "refs/tags", "info"):
            (aside / folder).mkdir(parents=True, exist_ok=True)
    files.replace(aside, path)


@contextmanager
def opened(path: Path) -> Iterator[Repository]:
    try:
        _require_plain(path)
        with closing(Repository(path)) as repository:
            yield repository
    except FAULTS as error:
        raise UserError("book.backup_failed", path=path, cause=repr(error)) from error


def _require_plain(path: Path) -> None:
    """Refuse a repository that holds links, or uses a hash or ref format that we do not write."""
    if path.is_file() or os.path.realpath(path) != os.path.join(os.path.realpath(path.parent), path.name):  # noqa: PTH118
        raise UserError("book.linked_repository", path=path)
    if path not in _searched_for_links:
        # Hooks are often links, and are never run here.
        for entry in links.walk(path, hidden=True):
            if links.is_link(entry) and not Path(entry).is_relative_to(path / "hooks"):
                raise UserError("book.linked_repository", path=path)
        _searched_for_links.add(path)
    if (path / "config").is_file():
        config = ConfigFile.from_path(path / "config", expand_includes=False)
        for key, value in config.items((b"extensions",)):
            if key.lower() in (b"objectformat", b"refstorage") and value not in (b"sha1", b"files"):
                raise UserError("book.foreign_repository", path=path)
