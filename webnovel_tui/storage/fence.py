"""A book stays inside its folder. Every read and write of a book's file is checked here first.

Books come from other people, and a link in one can point at any file on this computer.
"""

import os
from collections.abc import Callable, Collection
from pathlib import Path, PurePath
from typing import Literal

from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.storage import userdirs

# A path may be followed, may be once the author allows it, or never may.
Verdict = Literal["follow", "ask", "never"]
_PROGRAM_WRITES = ("book.toml", "meta", "审查报告")
_AUTHOR_WRITES = (PurePath("meta/writing_assets.json"), PurePath("meta/checks.toml"))

# By the folder of each book that this process has opened, the outside places that the author allows it.
_books: dict[str, Callable[[], Collection[Path]]] = {}
# By the folder of each book that is open for writing, what the system knows that folder by.
_held: dict[str, os.stat_result] = {}


def enclose(root: Path, allowed: Callable[[], Collection[Path]]) -> None:
    _books[str(root)] = allowed


def hold(root: Path) -> None:
    """From now on a write fails if the folder has moved, and does not make it again."""
    _held[str(root)] = root.stat()


def release(root: Path) -> None:
    _held.pop(str(root), None)


def _root_of(location: str) -> str:
    while location and location not in _books:
        location = location.rpartition(os.sep)[0]
    return location


def verdict(path: Path) -> Verdict:
    location = os.path.abspath(path)  # noqa: PTH100  (`..` is to go, and links are to stay)
    if not (root := _root_of(location)):
        return "follow"
    target = os.path.realpath(location)
    if os.path.normcase(target) == os.path.normcase(location):
        return "follow"
    return _through_link(Path(root), Path(location), Path(target))


def _through_link(root: Path, path: Path, target: Path) -> Verdict:
    name = path.relative_to(root)
    if not name.parts or _is_programs(name):
        return "never"
    # The evaluation's own book lives in the configuration folder.
    private = [folder for folder in userdirs.private_folders() if not root.is_relative_to(folder)]
    if target.is_relative_to(root):
        hidden = any(part.startswith(".") for part in target.relative_to(root).parts)
        return "never" if hidden or any(map(target.is_relative_to, private)) else "follow"
    if root.is_relative_to(target) or any(map(target.is_relative_to, userdirs.private_folders())):
        return "never"
    return "follow" if any(map(target.is_relative_to, _books[str(root)]())) else "ask"


def _is_programs(name: PurePath) -> bool:
    return name not in _AUTHOR_WRITES and (name.parts[0].startswith(".") or name.parts[0] in _PROGRAM_WRITES)


def admits(path: Path) -> bool:
    return verdict(path) == "follow"


def check(path: Path) -> None:
    found = verdict(path)
    if found == "ask":
        raise NeedsAuthor("book.link_not_allowed", path=path, target=os.path.realpath(path))
    if found == "never":
        raise UserError("book.link_refused", path=path, target=os.path.realpath(path))


def check_write(path: Path) -> None:
    root = _root_of(os.path.abspath(path))  # noqa: PTH100  (as above)
    if root in _held and has_moved(Path(root)):
        raise UserError("book.folder_gone", path=Path(root))
    check(path)


def has_moved(root: Path) -> bool:
    if not (held := _held.get(str(root))):
        return False
    try:
        if os.path.samestat(root.stat(), held):
            return False
    except OSError:
        return True
    # Some memory sticks and network drives number a folder afresh, though it is the same one.
    return not os.path.isfile(root / "book.toml") or new_place(root) is not None  # noqa: PTH113  (never raises)


def new_place(root: Path) -> Path | None:
    """Where a held folder is now, if it was renamed, or moved up or down one level."""
    held = _held.get(str(root))
    beside = _folders_in(root.parent)
    below = (inner for folder in beside for inner in _folders_in(folder))
    for group in (beside, below, _folders_in(root.parent.parent)):
        for folder in group:
            # A deleted folder's number is soon given to another, which then holds no book.
            if held and os.path.isfile(folder / "book.toml") and os.path.samestat(folder.stat(), held):  # noqa: PTH113
                return folder
    return None


def _folders_in(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return [Path(entry) for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []  # A folder that we may not list is not where the author put the book.
