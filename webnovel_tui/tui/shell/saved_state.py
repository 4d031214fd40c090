"""What the IDE remembers between runs: recent books, folded panes, and whether the keys were taught."""

from contextlib import suppress
from pathlib import Path

from pydantic import Field

from webnovel_tui.book.config import OpenModel
from webnovel_tui.errors import UserError
from webnovel_tui.storage import files, userdirs

_RECENT_BOOKS = 8


class RecentBook(OpenModel):
    path: Path
    title: str = ""
    chapter: int | None = None


class SavedState(OpenModel):
    """Only a convenience, so errors in reading or writing it are ignored."""

    recent: list[RecentBook] = Field(default_factory=list)
    folded: list[str] = Field(default_factory=list)
    taught: bool = False

    @classmethod
    def load(cls) -> "SavedState":
        with suppress(UserError):
            return files.read_model(cls, userdirs.config_dir() / "recent.json")
        return cls()

    def save(self) -> None:
        with suppress(UserError):
            files.write_json(userdirs.config_dir() / "recent.json", self, durable=False)

    def chapter_in(self, root: Path) -> int | None:
        return next((book.chapter for book in self.recent if book.path == root), None)

    def visit(self, book: RecentBook) -> None:
        self.recent = [book, *(other for other in self.recent if other.path != book.path)][:_RECENT_BOOKS]
        self.save()
