"""What the reference shows, and how it is found again after the book has changed."""

from dataclasses import dataclass
from pathlib import Path

from webnovel_tui.book.book import Book


@dataclass(frozen=True, eq=False)
class Source:
    """Compared by identity, so that asking for the same place again scrolls back to it."""

    path: Path
    line: int = 0
    quote: str = ""
    # Empty for a page, and for a chapter that has no id yet.
    chapter_id: str = ""

    @classmethod
    def of(cls, book: Book, target: int | Path, line: int = 0, quote: str = "") -> "Source":
        path = book.path_for(target) if isinstance(target, int) else book.root / target
        return cls(path, line, quote, book.identities.ids.get(book.number_of(path), ""))

    def current_path(self, book: Book) -> Path:
        """A chapter is followed when it is retitled or renumbered."""
        if self.chapter_id:
            number = next((n for n, one in book.identities.ids.items() if one == self.chapter_id), 0)
        else:
            number = 0 if self.path.exists() else book.number_of(self.path)
        return book.path_for(number) if number else self.path


class ReferenceState:
    source: Source | None = None
