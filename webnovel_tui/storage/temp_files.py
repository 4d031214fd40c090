"""Cleaning up the temporary files of writes that a kill or a power cut ended."""

import os
import time
from contextlib import suppress
from pathlib import Path

from webnovel_tui.errors import UserError
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout

# A younger one may belong to a write in progress, or be named in a message that the author is reading.
_DAY = 24 * 3600
_swept: dict[Path, float] = {}


def sweep(paths: Layout) -> None:
    """At most once a day in a process, since it lists every folder."""
    if time.time() - _swept.get(paths.root, 0) < _DAY:
        return
    _swept[paths.root] = time.time()
    for parent, folders, names in os.walk(paths.root):
        folders[:] = [name for name in folders if name != ".git"]
        for name in names:
            if name.endswith(files.TEMP_SUFFIX):
                with suppress(OSError, UserError):  # It has just gone, or it waits for the next sweep.
                    _clear(Path(parent, name), paths)


def _clear(temp: Path, paths: Layout) -> None:
    """One among the author's own files may hold words that are nowhere else, so it is kept."""
    found = temp.stat()
    if time.time() - found.st_mtime < _DAY:
        return
    if not found.st_size or any(map(temp.is_relative_to, (paths.record, paths.stores, paths.reports))):
        files.remove(temp)
    else:
        written = time.strftime("%Y%m%d-%H%M%S", time.localtime(found.st_mtime))
        files.move(temp, paths.rescued / f"{written}-{temp.stem.lstrip('.')}.txt")
