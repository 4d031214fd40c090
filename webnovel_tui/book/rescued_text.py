"""Typed text that could not be saved to its file, and waits in a rescue copy."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.storage import files, links, userdirs


class RescuedText(NamedTuple):
    copy: Path
    # The file that it was typed in, or None if that cannot be told.
    path: Path | None


def _folders(book: Book) -> list[Path]:
    """In the book, and failing that beside the author's settings, which may be on another disk."""
    elsewhere = userdirs.config_dir() / "unsaved"
    # By the book's id, so that it is found after the folder was renamed or restored.
    names = filter(None, (book.id, files.digest(str(book.root))[:12]))
    return [book.paths.work / "unsaved", *(elsewhere / name for name in names)]


def _path_key(book: Book, path: Path) -> str:
    return f"{path.stem}-{files.digest(os.path.relpath(path, book.root))[:8]}"


def places(book: Book, chapter_id: str, path: Path) -> list[Path]:
    """Where a rescue copy may be: by id first, so that it is still found after a new title or number."""
    keys = filter(None, (chapter_id, _path_key(book, path)))
    return [folder / f"{key}.md" for key in keys for folder in _folders(book)]


def find(book: Book) -> list[RescuedText]:
    """The rescue copies whose text differs from their file's."""
    copies = [
        folder / name for folder in _folders(book) for name in files.names_in(folder) if name.endswith(".md")
    ]
    if not copies:
        return []
    paths = [Path(entry) for entry in links.walk(book.root) if not files.is_misnamed(entry.path)]
    paths += [book.path_for(number) for number in book.outlines()]
    owners = {_path_key(book, path): path for path in paths}
    numbers = book.identities.numbers
    found = []
    for copy in sorted(copies):
        path = book.path_for(numbers[copy.stem]) if copy.stem in numbers else owners.get(copy.stem)
        with suppress(UserError):  # One that cannot be compared is listed.
            if path and files.read_text(copy) == files.read_text(path):
                continue
        found.append(RescuedText(copy, path))
    return found
