"""Where each book's second copy is, and how old. Only this computer knows, so no book can redirect it."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import BaseModel

from webnovel_tui.book import chapters
from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import files, userdirs
from webnovel_tui.storage.layout import Layout, is_book

_DAY = timedelta(days=1)


class Copy(BaseModel):
    book_id: str
    root: Path
    title: str
    # The repository in the user's data folder. It takes over while a chosen one cannot be reached.
    home: Path
    # The repository on the disk or in the cloud folder that the author chose.
    chosen: Path | None = None
    # Where and when the book was last copied.
    last: Path | None = None
    time: datetime | None = None
    # The author has been told that `chosen` cannot be reached.
    away: bool = False

    @property
    def path(self) -> Path:
        return self.chosen or self.home

    def age(self) -> str:
        minutes = int((datetime.now(UTC) - self.time).total_seconds() // 60) if self.time else 0
        for unit, length in (("days", 24 * 60), ("hours", 60), ("minutes", 1)):
            if minutes >= length:
                return t(f"backup.{unit}_ago", count=minutes // length)
        return t("backup.just_now")

    @property
    def due(self) -> bool:
        return self.away or self.time is None or abs(datetime.now(UTC) - self.time) > _DAY


def folder() -> Path:
    """Holds one JSON file for each book, so that two processes never write the same file."""
    return userdirs.data_dir() / "backups"


def _note_path(copy: Copy) -> Path:
    return folder() / f"{copy.home.name}.json"


def known() -> list[Copy]:
    found = []
    for name in sorted(files.names_in(folder())):
        try:
            if name.endswith(".json"):
                found.append(files.read_model(Copy, folder() / name))
        except UserError:
            continue  # Its book gets a new one. The copy itself can still be restored by its path.
    return found


def _book_exists(copy: Copy) -> bool:
    if not is_book(copy.root):
        return False
    try:
        return files.text_if_any(Layout(copy.root).book_id).strip() in ("", copy.book_id)
    except UserError:
        return True


def of(book: Book) -> Copy:
    """A book that was moved keeps its copy. A duplicate of its folder gets one of its own."""
    listed = [copy for copy in known() if copy.book_id == book.id]
    found = [copy for copy in listed if copy.root == book.root] or [c for c in listed if not _book_exists(c)]
    if found:
        return found[0].model_copy(update={"root": book.root, "title": book.title})
    name = f"{chapters.safe_name(book.title)[:20] or 'book'}-{files.digest(f'{book.id}{book.root}')[:8]}"
    return Copy(book_id=book.id, root=book.root, title=book.title, home=folder() / name)


def save(copy: Copy) -> None:
    files.write_json(_note_path(copy), copy)


def lost() -> list[Copy]:
    """The copies of books whose folders have gone, newest first."""
    listed = known()
    present = {copy.book_id for copy in listed if _book_exists(copy)}
    found = [copy for copy in listed if copy.time and copy.book_id not in present]
    return sorted(found, key=lambda copy: copy.time or datetime.now(UTC), reverse=True)
