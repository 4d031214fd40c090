"""Making a book from a manuscript. The book appears whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from webnovel_tui.book import files
from webnovel_tui.book.book import Book
from webnovel_tui.book.layout import Layout, is_book
from webnovel_tui.errors import NeedsAuthor, UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.manuscript import source
from webnovel_tui.manuscript.shelf import Shelf, arrange
from webnovel_tui.manuscript.split import Split
from webnovel_tui.workflows.project import Project

_STAGING = ".importing-"
# What file managers leave in a folder that the author sees as empty.
_LITTER = {".ds_store", "desktop.ini", "thumbs.db"}


@dataclass(frozen=True)
class Details:
    title: str
    author: str = ""
    genre: str = ""
    protagonist: str = ""
    published_through: int = 0


def prepare(path: Path, encoding: str | None, job: Job) -> Split:
    job.status(t("import.reading", name=path.name))
    found = source.read(path, encoding, job)
    job.status(t("import.splitting"))
    return Split(found, job)


def check_target(folder: Path) -> None:
    with files.reporting("book.unreadable", folder):
        if is_book(folder):
            raise UserError("import.already_a_book", path=folder)
        if folder.exists() and (not folder.is_dir() or any(map(_is_content, folder.iterdir()))):
            raise UserError("import.occupied", path=folder)


def _is_content(path: Path) -> bool:
    return path.name.lower() not in _LITTER and not path.name.startswith(_STAGING)


def place_of(split: Split, number: int) -> int:
    """Where the chapter that readers call 第`number`章 stands. If numbers restart, `number` is the place."""
    chapters = split.chapters()
    places = [place for place, part in enumerate(chapters, 1) if part.heading.number == number]
    if number and places and places[-1] - places[0] < len(places):
        return places[-1]
    if number > len(chapters):
        raise UsageError("import.published_beyond", number=number, count=len(chapters))
    return number


def make_book(split: Split, folder: Path, details: Details, job: Job) -> Shelf:
    check_target(folder)
    shelf = arrange(split)
    if not shelf.chapters:
        raise NeedsAuthor("import.no_headings", name=split.source.name)
    with _staged(folder) as root:
        book = Book.create(root, _settings(details, shelf))
        book.identities.assign(range(1, len(shelf.chapters) + 1), shelf.labels)
        everything = shelf.chapters | shelf.others
        for done, (path, written) in enumerate(everything.items()):
            job.status(t("import.writing"), done, len(everything))
            files.write_text(book.root / path, written, durable=False)  # The manuscript still holds it.
        with Project.writing(root, job) as project:
            project.sync(job)
        job.check()
    return shelf


def _settings(details: Details, shelf: Shelf) -> dict[str, object]:
    info = {"title": details.title, "author": details.author, "protagonist": details.protagonist}
    settings = {"published_through": details.published_through, "project": info}
    return settings | ({"volumes": shelf.volumes} if shelf.volumes else {})


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    """A hidden folder whose contents move up on success. It is inside, as `folder` may be the working one."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    moved: list[Path] = []
    try:
        with files.reporting("book.unwritable", folder):
            folder.mkdir(parents=True, exist_ok=True)
            for abandoned in folder.glob(f"{_STAGING}*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            with tempfile.TemporaryDirectory("", _STAGING, folder, ignore_cleanup_errors=True) as staging:
                yield Path(staging)
                marker = Layout(Path(staging)).config
                for path in sorted(Path(staging).iterdir(), key=lambda path: path == marker):
                    files.replace(path, folder / path.name)
                    moved.append(folder / path.name)
    except BaseException:
        with suppress(OSError):  # The first error is the one to report.
            for path in moved:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            for path in made:
                path.rmdir()
        raise
