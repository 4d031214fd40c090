"""The mirror: the last good copy of each record file, in case a sync client or a power cut damages it."""

import re
from collections.abc import Iterable
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout

COMMIT_NAME = re.compile(r"chapter_(\d+)\.commit\.json")


def of_file(paths: Layout, path: Path) -> Path:
    """For book.toml, the rulings and the chapters' ids."""
    return paths.mirror / path.name


def commits_folder(paths: Layout) -> Path:
    return paths.mirror / "commits"


def of_commit(paths: Layout, chapter_id: str) -> Path:
    return commits_folder(paths) / f"{chapter_id}.json"


def keep(copy: Path, data: bytes) -> None:
    files.write_if_changed(copy, data, durable=False)


def forget(book: Book, names: Iterable[str]) -> None:
    """Drop these files' copies before a transaction, or they would restore what it removes."""
    paths, ids = book.paths, book.identities.ids
    for path in {book.root / name for name in names}:
        if path in (paths.rulings, paths.chapter_ids):
            files.remove(of_file(paths, path))
        found = COMMIT_NAME.fullmatch(path.name) if path.parent == paths.commits else None
        if found and int(found[1]) in ids:
            files.remove(of_commit(paths, ids[int(found[1])]))
