"""A new book's folder appears whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from webnovel_tui.book import files
from webnovel_tui.book.layout import Layout

STAGING = ".staging-"
# What file managers leave in a folder that the author sees as empty.
_LITTER = {".ds_store", "desktop.ini", "thumbs.db"}


def occupied(folder: Path) -> bool:
    with files.reporting("book.unreadable", folder):
        return folder.exists() and (not folder.is_dir() or any(map(_is_content, folder.iterdir())))


def _is_content(path: Path) -> bool:
    return path.name.lower() not in _LITTER and not path.name.startswith(STAGING)


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A hidden folder whose contents move up on success. It is inside, as `folder` may be the working one."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    moved: list[Path] = []
    try:
        with files.reporting("book.unwritable", folder):
            folder.mkdir(parents=True, exist_ok=True)
            for abandoned in folder.glob(f"{STAGING}*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            with tempfile.TemporaryDirectory("", STAGING, folder, ignore_cleanup_errors=True) as staging:
                yield Path(staging)
                marker = Layout(Path(staging)).config
                for path in sorted(Path(staging).iterdir(), key=lambda path: path == marker):
                    files.replace(path, folder / path.name)
                    moved.append(folder / path.name)
    except BaseException:
        with suppress(OSError):  # The first error is the one to report.
            for path in moved:
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink()
            for path in made:
                path.rmdir()
        raise
