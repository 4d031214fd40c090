"""Symlink checks that keep reads and writes inside a book's folder, and detection of a moved folder.

Books come from other people, and a link in one can point at any file on this computer.
"""

import os
from collections.abc import Callable, Collection
from pathlib import Path, PurePath
from typing import Literal

from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.storage import userdirs

# A path may be followed, may be once the author allows it, or never may.
LinkAccess = Literal["follow", "ask", "never"]
_PROGRAM_WRITES = ("book.toml", "meta", "审查报告")
_AUTHOR_WRITES = (PurePath("meta/writing_assets.json"), PurePath("meta/checks.toml"))

# By the folder of each book that this process has opened, the outside places that the author allows it.
_allowed_targets: dict[str, Callable[[], Collection[Path]]] = {}
# By the folder of each book that is open for writing, its `stat` when it was opened.
_open_folders: dict[str, os.stat_result] = {}


def enclose(root: Path, allowed: Callable[[], Collection[Path]]) -> None:
    """Check every path under `root` from now on. `allowed` gives the outside targets that links may have."""
    _allowed_targets[str(root)] = allowed


def hold(root: Path) -> None:
    """From now on a write fails if the folder has moved, and does not make it again."""
    _open_folders[str(root)] = root.stat()


def release(root: Path) -> None:
    _open_folders.pop(str(root), None)


def _root_of(location: str) -> str:
    while location and location not in _allowed_targets:
        location = location.rpartition(os.sep)[0]
    return location


def access(path: Path) -> LinkAccess:
    location = os.path.abspath(path)  # noqa: PTH100  (removes `..` without resolving links)
    if not (root := _root_of(location)):
        return "follow"
    target = os.path.realpath(location)
    if os.path.normcase(target) == os.path.normcase(location):
        return "follow"
    return _through_link(Path(root), Path(location), Path(target))


def _through_link(root: Path, path: Path, target: Path) -> LinkAccess:
    name = path.relative_to(root)
    if not name.parts or _is_program_file(name):
        return "never"
    # The evaluation's own book lives in the configuration folder.
    private = [folder for folder in userdirs.private_folders() if not root.is_relative_to(folder)]
    if target.is_relative_to(root):
        hidden = any(part.startswith(".") for part in target.relative_to(root).parts)
        return "never" if hidden or any(map(target.is_relative_to, private)) else "follow"
    if root.is_relative_to(target) or any(map(target.is_relative_to, userdirs.private_folders())):
        return "never"
    return "follow" if any(map(target.is_relative_to, _allowed_targets[str(root)]())) else "ask"


def _is_program_file(name: PurePath) -> bool:
    return name not in _AUTHOR_WRITES and (name.parts[0].startswith(".") or name.parts[0] in _PROGRAM_WRITES)


def admits(path: Path) -> bool:
    return access(path) == "follow"


def check(path: Path) -> None:
    found = access(path)
    if found == "ask":
        raise NeedsAuthor("book.link_not_allowed", path=path, target=os.path.realpath(path))
    if found == "never":
        raise UserError("book.link_refused", path=path, target=os.path.realpath(path))


def check_write(path: Path) -> None:
    root = _root_of(os.path.abspath(path))  # noqa: PTH100  (as above)
    if root in _open_folders and has_moved(Path(root)):
        raise UserError("book.folder_gone", path=Path(root))
    check(path)


def has_moved(root: Path) -> bool:
    if not (opened := _open_folders.get(str(root))):
        return False
    try:
        if os.path.samestat(root.stat(), opened):
            return False
    except OSError:
        return True
    # Some memory sticks and network drives give the same folder a new inode number.
    return not os.path.isfile(root / "book.toml") or new_place(root) is not None  # noqa: PTH113  (never raises)


def new_place(root: Path) -> Path | None:
    """Where an open book's folder is now, if it was renamed, or moved up or down one level."""
    opened = _open_folders.get(str(root))
    beside = _folders_in(root.parent)
    below = (inner for folder in beside for inner in _folders_in(folder))
    for group in (beside, below, _folders_in(root.parent.parent)):
        for folder in group:
            # A deleted folder's inode number is soon reused, so the folder must also hold a book.
            if opened and os.path.isfile(folder / "book.toml") and os.path.samestat(folder.stat(), opened):  # noqa: PTH113
                return folder
    return None


def _folders_in(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return [Path(entry) for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []  # A folder that we may not list is not where the author put the book.
