"""Symlinks in a book: walking folders safely, and the targets that the author allowed on this computer."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from webnovel_tui.storage import fence, files, userconfig, userdirs
from webnovel_tui.storage.layout import Layout

_TOPIC = "links"


class FileLink(NamedTuple):
    path: Path
    target: Path
    verdict: fence.LinkAccess


def allowed(root: Path) -> list[Path]:
    return [Path(target) for target in userconfig.load(_TOPIC).get(str(root), [])]


def allow(root: Path, link: FileLink) -> None:
    """Allow only its present target, so a link that is later pointed elsewhere is asked about again."""
    userconfig.update(_TOPIC, {str(root): [*map(str, allowed(root)), str(link.target)]})


def is_link(entry: os.DirEntry[str]) -> bool:
    """A Windows junction counts. There, the listing already holds what `stat` returns."""
    if os.name == "nt":
        tag = getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0)
        return entry.is_symlink() or tag == getattr(stat, "IO_REPARSE_TAG_MOUNT_POINT", -1)
    return entry.is_symlink()


def walk(folder: Path, *, hidden: bool = False) -> Iterator[os.DirEntry[str]]:
    """Everything below it, and behind each link that may be followed. Hidden names only when asked for."""
    if not fence.admits(folder):
        return
    waiting, seen = [str(folder)], set[str]()
    while waiting:
        try:
            with os.scandir(waiting.pop()) as listing:
                entries = [entry for entry in listing if hidden or entry.name[0] != "."]
        except OSError:
            continue  # Whoever needs that folder's files says why they cannot be read.
        for entry in entries:
            yield entry
            if not is_link(entry):
                if entry.is_dir():
                    waiting.append(entry.path)
            elif (target := os.path.realpath(entry)) not in seen and fence.admits(Path(entry)):
                seen.add(target)
                waiting.append(entry.path)


def texts_in(folder: Path) -> list[Path]:
    """The text files below it that may be read."""
    found = (
        entry for entry in walk(folder) if entry.name.lower().endswith((".md", ".txt")) and entry.is_file()
    )
    readable = (entry for entry in found if not is_link(entry) or fence.admits(Path(entry)))
    private = tuple(f"{one}{os.sep}" for one in userdirs.private_folders() if one.is_relative_to(folder))
    return sorted(Path(e) for e in readable if not (files.is_misnamed(e.path) or e.path.startswith(private)))


def unfollowed(entries: Iterable[os.DirEntry[str]]) -> list[FileLink]:
    """The links that may not be followed, and those whose target is missing."""
    paths = sorted(Path(entry) for entry in entries if is_link(entry))
    found = (FileLink(path, Path(os.path.realpath(path)), fence.access(path)) for path in paths)
    return [link for link in found if link.verdict != "follow" or not link.target.exists()]


def clear_stores(paths: Layout) -> list[Path]:
    """The stores can be rebuilt, so a link among them is removed. What it points to is not touched."""
    if fence.admits(paths.stores):
        found = [link.path for link in unfollowed(walk(paths.stores, hidden=True))]
    else:
        found = [paths.stores]
    found = [path for path in found if path != paths.idea_bank]
    for path in found:
        files.remove(path)
    return found
