"""The last good version of each record file: from the mirror, or else from the last backup."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from webnovel_tui.book import last_good_copies
from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout
from webnovel_tui.workflows.backup import backup, backup_reader


def committed(paths: Layout) -> set[int]:
    named = map(last_good_copies.COMMIT_NAME.fullmatch, files.names_in(paths.commits))
    return {int(found[1]) for found in named if found}


def meta_in(data: bytes) -> dict[str, Any]:
    """A commit's raw `meta`. Empty for a broken commit, which is reported when its facts are read."""
    with suppress(ValueError, RecursionError, KeyError, TypeError):
        return dict(json.loads(data)["meta"])
    return {}


def _reflog_size(paths: Layout) -> bytes:
    """git adds to this log whenever it moves HEAD, and Step 6 never does."""
    return files.stamp(paths.root / ".git" / "logs" / "HEAD").partition(":")[0].encode()


def git_has_moved(paths: Layout) -> bool:
    """Whether the author's git moved HEAD, as in a pull. Changes are then meant, and the mirror is old."""
    return _reflog_size(paths) != files.bytes_if_any(paths.mirror / "git-log")


def git_is_busy(paths: Layout) -> bool:
    git = paths.root / ".git"
    return (git / "index.lock").exists() and not (git / backup.BUSY_MARKER).exists()


def start_afresh(paths: Layout) -> None:
    for path in (paths.rulings, paths.chapter_ids):
        files.remove(last_good_copies.of_file(paths, path))
    shutil.rmtree(last_good_copies.commits_folder(paths), ignore_errors=True)
    last_good_copies.keep(paths.mirror / "git-log", _reflog_size(paths))


def _backed_up(paths: Layout, path: Path) -> dict[Path, bytes]:
    with suppress(UserError):  # Step 6 says what is wrong with the repository.
        found = backup_reader.last_files(paths.root, paths.relative(path))
        return {paths.root / name: data for name, data in found.items() if not files.is_blank(data)}
    return {}


def of_file(paths: Layout, path: Path) -> bytes:
    """The last good book.toml, rulings or chapter ids. Empty if there is none."""
    with suppress(UserError):
        if not files.is_blank(data := files.bytes_if_any(last_good_copies.of_file(paths, path))):
            return data
    return _backed_up(paths, path).get(path, b"")


def of_commit(book: Book, number: int) -> bytes:
    key = book.identities.id_of(number)
    if meta_in(data := files.bytes_if_any(last_good_copies.of_commit(book.paths, key))):
        return data
    return _backed_up_commits(book.paths).get(key, b"")


def _backed_up_commits(paths: Layout) -> dict[str, bytes]:
    found = _backed_up(paths, paths.commits).items()
    live = (data for path, data in found if last_good_copies.COMMIT_NAME.fullmatch(path.name))
    return {str(meta_in(data).get("chapter_id")): data for data in live}


def lost_files(book: Book, *, no_copies: bool) -> dict[Path, bytes]:
    """Missing or empty record files, with their last contents. `no_copies` uses only the backup."""
    paths, lost = book.paths, {}
    for path in (paths.rulings, paths.chapter_ids):
        # Most books never have rulings, and the backup is not asked about them at every opening.
        expected = no_copies or files.stamp(path) or files.stamp(last_good_copies.of_file(paths, path))
        if expected and files.is_blank(files.bytes_if_any(path)):
            lost[path] = _backed_up(paths, path).get(path, b"") if no_copies else of_file(paths, path)
    return {path: data for path, data in lost.items() if data}


def lost_commits(book: Book, *, no_copies: bool) -> dict[Path, bytes]:
    """Like `lost_files`, for commits and their missing snapshots."""
    paths, ids = book.paths, book.identities.ids
    absent, lost = sorted(ids.keys() - committed(paths)), {}
    kept = _backed_up_commits(paths) if no_copies and absent else {}
    for number in absent:
        copy = last_good_copies.of_commit(paths, ids[number])
        data = kept.get(ids[number]) if no_copies else files.stamp(copy) and files.read_bytes(copy)
        if data and not _withdrawn(paths, ids[number], data):
            lost[paths.commit(number)] = data
            sha = str(meta_in(data).get("text_sha256"))
            if sha.isalnum() and not paths.snapshot(sha).exists():
                lost |= _backed_up(paths, paths.snapshot(sha))
    return lost


def _withdrawn(paths: Layout, chapter_id: str, commit: bytes) -> bool:
    """Whether the author withdrew this commit, here or on another computer."""
    last = meta_in(files.bytes_if_any(paths.commits / "history" / chapter_id / "withdrawn.json"))
    return bool(last) and last.get("revision", 0) >= meta_in(commit).get("revision", 0)


def newer_commit(book: Book, number: int) -> bytes:
    """Our copy, if an older commit was put in its place and the chapter's text was not put back with it."""
    paths, file = book.paths, book.chapter(number)
    data = files.bytes_if_any(last_good_copies.of_commit(paths, book.identities.id_of(number)))
    ours, live = meta_in(data), meta_in(files.bytes_if_any(paths.commit(number)))
    if not (file and ours and live) or ours.get("chapter_id") != live.get("chapter_id"):
        return b""
    if ours.get("revision", 0) <= live.get("revision", 0):
        return b""
    # Undoing a commit, on any computer, first puts it among the earlier versions.
    if (paths.commits / "history" / ours["chapter_id"] / f"{ours['revision']:04d}.json").exists():
        return b""
    return data if ours.get("text_sha256") == book.lengths.of(file.location).sha256 else b""
