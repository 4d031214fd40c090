"""Repository maintenance: finding corrupt objects and refs, repairing them from a copy, and packing."""

import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dulwich.pack import Pack

from webnovel_tui.errors import UserError
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.storage.git.repository import FAULTS, HEAD, Id, Repository, id_of

# Every loose object is read at each check, so they are packed before there are many.
MOST_LOOSE = 400
MOST_PACKS = 24
_KINDS = {b"commit": 1, b"tree": 2, b"blob": 3, b"tag": 4}
_WEEK = 7 * 24 * 3600
_CHECKED = "webnovel-checked"


def check_due(repository: Repository) -> bool:
    marker = repository.path / _CHECKED
    return not files.stamp(marker) or abs(time.time() - files.modified(marker).timestamp()) > _WEEK


def _loose_is_intact(repository: Repository, name: Id) -> bool:
    try:
        header, _, data = zlib.decompress(repository.loose_path(name).read_bytes()).partition(b"\0")
    except FileNotFoundError:
        return True  # It has just been packed.
    except zlib.error:
        return False
    return bool(id_of(_KINDS.get(header.partition(b" ")[0], 0), data) == name)


def _delete(path: Path) -> None:
    with suppress(FileNotFoundError):
        path.chmod(0o600)  # git makes them read-only, which Windows will not delete.
    files.remove(path)


def _pack_files(repository: Repository) -> list[Path]:
    folder = repository.path / "objects" / "pack"
    return [path for path in sorted(folder.glob("*.pack")) if path.with_suffix(".idx").exists()]


def _drop_pack(repository: Repository, path: Path) -> None:
    repository.close()
    for part in (path.with_suffix(".idx"), *path.parent.glob(f"{path.stem}.*")):
        _delete(part)
    _delete(path.with_name("multi-pack-index"))


def _open_pack(repository: Repository, path: Path) -> Pack:
    return Pack(str(path.with_suffix("")), object_format=repository.store.object_format)


def remove_damage(repository: Repository, job: Job, *, thorough: bool) -> tuple[bool, set[Id]]:
    """Remove corrupt objects and packs. Returns whether there were any, and the ids known to be lost."""
    lost = {name for name in repository.loose() if not _loose_is_intact(repository, name)}
    for name in lost:
        _delete(repository.loose_path(name))
    damaged = bool(lost)
    for path in _pack_files(repository):
        job.check()
        if not _pack_is_intact(repository, path, thorough):
            damaged = True
            lost |= _salvage(repository, path)
    if thorough:
        files.write_text(repository.path / _CHECKED, files.now(), durable=False)
    return damaged, lost


def _pack_is_intact(repository: Repository, path: Path, thorough: bool) -> bool:
    try:
        with _open_pack(repository, path) as pack:
            pack.check_length_and_checksum()
            if thorough:
                pack.index.check()
                pack.data.check()
    except PermissionError:
        raise  # Another program holds it, which is no damage.
    except FAULTS:
        return False
    return True


def _salvage(repository: Repository, path: Path) -> set[Id]:
    """Set a corrupt pack aside and store its readable objects again. Returns the ids of the others."""
    names: list[Id] = []
    with suppress(*FAULTS), _open_pack(repository, path) as pack:  # Its index may be the damaged part.
        names = list(pack.index)
    found = {name: repository.raw(name) for name in names}
    repository.close()
    for part in (path.with_suffix(".idx"), path):
        files.set_aside(part, repository.path / "damaged")
    _drop_pack(repository, path)
    for raw in filter(None, found.values()):
        repository.put(*raw)
    repository.flush()
    return {name for name, raw in found.items() if raw is None}


def mend_refs(own: Repository, copy: Repository | None, refs: Iterable[Id]) -> bool:
    """Restore from `copy` each ref that a power cut emptied. Returns whether there were any."""
    blank = [ref for ref in {HEAD, *refs} if own.is_blank(ref)]
    known = copy.branches_and_tags() if copy and blank else {}
    for ref in blank:
        path = Path(os.fsdecode(own.refs.refpath(ref)))
        if ref == HEAD:
            files.write_bytes(path, (copy.refs.read_ref(HEAD) if copy else None) or b"ref: refs/heads/main")
        elif found := known.get(ref) or (ref.startswith(b"refs/heads/") and _newest_tagged(own)):
            files.write_bytes(path, found + b"\n")
        else:
            files.remove(path)
    return bool(blank)


def _newest_tagged(repository: Repository) -> Id | None:
    named = sorted(repository.branches_and_tags().items(), reverse=True)
    commits = [commit for _, found in named if (commit := repository.commit(found))]
    return max(commits, key=lambda commit: commit.commit_time).id if commits else None


def copy(source: Repository, target: Repository, names: Iterable[Id], job: Job) -> set[Id]:
    """Copy these objects. Returns the ids that `source` could not read."""
    missing = set()
    for name in names:
        job.check()
        if raw := source.raw(name):
            target.put(*raw)
        else:
            missing.add(name)
    target.flush()
    return missing


def lacking(repository: Repository, tree: Id) -> set[str]:
    """The paths in `tree` whose objects are missing."""
    return {name for name, found in repository.files_in(tree) if not (found and repository.has(found))}


def pack(repository: Repository, job: Job) -> None:
    """Nothing is pruned: every object that was readable is in the new pack before its old place goes."""
    loose, packs = repository.loose(), _pack_files(repository)
    small = []
    if len(packs) > MOST_PACKS:
        smallest = sorted(packs, key=lambda path: path.stat().st_size)[: MOST_PACKS // 2]
        small = [path for path in smallest if not path.with_suffix(".keep").exists()]
    if len(loose) <= MOST_LOOSE and not small:
        return
    names = set(loose)
    for path in small:
        with _open_pack(repository, path) as old:
            names.update(old.index)

    def read(name: Id) -> tuple[Id, tuple[int, bytes]]:
        job.check()
        if not (raw := repository.raw(name)):
            raise KeyError(name)
        return name, raw

    repository.write_pack(len(names), map(read, sorted(names)))
    # With the same objects as one of the old packs, it has that pack's name and was not written again.
    if len(_pack_files(repository)) <= len(packs):
        small = []
    with suppress(UserError):  # Another program holds a file. It only takes up room until the next time.
        for name in loose:
            _delete(repository.loose_path(name))
        for path in small:
            _drop_pack(repository, path)
