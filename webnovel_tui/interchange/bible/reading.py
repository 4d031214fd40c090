"""A whole story bible, read once for each state of its pages."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.interchange.bible.cards import BibleCard, BibleNote, PageReader
from webnovel_tui.storage import files

_PAGES_KEPT = 2048


@dataclass(frozen=True)
class StoryBible:
    cards: list[BibleCard]
    notes: list[BibleNote]


def read(book: Book) -> StoryBible:
    cards, notes = [], []
    for path in book.settings.paths():
        try:
            text = files.read_text(path)
        except UserError:
            continue  # One unreadable page must not hide the others. `doctor` names it.
        page = _read_page(
            path.relative_to(book.paths.settings).as_posix(), text, book.config.project.protagonist
        )
        cards += page.cards
        notes += page.notes
    return StoryBible(cards, notes)


@lru_cache(maxsize=_PAGES_KEPT)
def _read_page(path: str, text: str, protagonist: str) -> PageReader:
    return PageReader(path, text, protagonist)


def page_with(book: Book, words: str) -> Path | None:
    """The page, of the story bible or else 总纲, that holds these words."""
    for path in (*book.settings.paths(), book.paths.master_outline):
        with suppress(UserError):
            if words in files.text_if_any(path):
                return path
    return None
