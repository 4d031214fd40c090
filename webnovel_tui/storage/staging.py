"""Creating a book's folder atomically, by building it in a staging folder."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from webnovel_tui.storage import files
from webnovel_tui.storage.layout import STAGING, Layout

_MOVING = ".moving"
# What file managers leave in a folder that the author sees as empty.
_LITTER = {".ds_store", "desktop.ini", "thumbs.db"}


def occupied(folder: Path) -> bool:
    with files.reading(folder):
        if not folder.is_dir():
            return folder.exists()
        return bool(set(filter(_is_content, folder.iterdir())) - _half_moved(folder))


def _is_content(path: Path) -> bool:
    return path.name.lower() not in _LITTER and not path.name.startswith(STAGING)


def _half_moved(folder: Path) -> set[Path]:
    """What a killed run had moved up before it could make the book whole, unless it was changed since."""
    found: set[Path] = set()
    if Layout(folder).config.exists():
        return found
    for listing in folder.glob(f"{STAGING}*/{_MOVING}"):
        names, begun = files.read_text(listing).splitlines(), listing.stat().st_mtime_ns
        for path in folder.iterdir():
            inside = (path, *path.rglob("*"))
            if path.name in names and all(one.is_dir() or one.lstat().st_mtime_ns <= begun for one in inside):
                found.add(path)
    return found


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A hidden folder whose contents move up on success. It is inside, as `folder` may be the working one."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    moved: list[Path] = []
    try:
        with files.writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            for path in _half_moved(folder):
                _delete(path)
            for abandoned in folder.glob(f"{STAGING}*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            with tempfile.TemporaryDirectory("", STAGING, folder, ignore_cleanup_errors=True) as staging:
                yield Path(staging)
                paths = Layout(Path(staging))
                # book.toml moves last, because it marks the folder as a book.
                listed = sorted(paths.root.iterdir(), key=lambda path: path == paths.config)
                files.write_text(paths.root / _MOVING, "\n".join(path.name for path in listed))
                for path in listed:
                    files.replace(path, folder / path.name)
                    moved.append(folder / path.name)
    except BaseException:
        with suppress(OSError):  # The first error is the one to report.
            for path in moved:
                _delete(path)
            for path in made:
                path.rmdir()
        raise
