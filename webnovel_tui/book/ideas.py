"""`meta/ideas.json`: the author's idea inbox."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from pydantic import Field

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.errors import UserError
from webnovel_tui.storage import files

_LOCK = threading.Lock()


class Idea(OpenModel):
    number: int
    text: str
    day: str = ""
    # Where it was sent, if anywhere: a chapter's stable id, or an entity.
    chapter_id: str = ""
    entity_id: str = ""
    # An entity that only the story bible knows gets a new id when it is renamed, so its name is kept too.
    name: str = ""
    # It has been used, and no brief shows it any more.
    done: bool = False

    def chapter(self, book: Book) -> int | None:
        """None also if its chapter was deleted, which puts the idea back in the inbox."""
        return book.identities.numbers.get(self.chapter_id)


class IdeaFile(OpenModel):
    ideas: list[Idea] = Field(default_factory=list)

    def numbered(self, number: int) -> Idea:
        for idea in self.ideas:
            if idea.number == number:
                return idea
        raise UserError("ideas.unknown", number=number)


def _read(book: Book) -> IdeaFile:
    return files.model_if_any(IdeaFile, book.paths.ideas, hand_edited=True)


def load(book: Book) -> list[Idea]:
    """Oldest first."""
    return _read(book).ideas


@contextmanager
def _updating(book: Book) -> Iterator[IdeaFile]:
    book.require_writable()
    with _LOCK:
        stored = _read(book)
        yield stored
        data = files.json_bytes(stored.model_dump(exclude_defaults=True))
        book.replace_text(book.paths.ideas, data.decode(), "edit")


def _checked(text: str) -> str:
    if not text.strip():
        raise UserError("ideas.blank")
    return text.strip()


def add(book: Book, text: str) -> Idea:
    with _updating(book) as stored:
        number = max((idea.number for idea in stored.ideas), default=0) + 1
        stored.ideas.append(Idea(number=number, text=_checked(text), day=date.today().isoformat()))
    return stored.ideas[-1]


def reword(book: Book, number: int, text: str) -> None:
    with _updating(book) as stored:
        stored.numbered(number).text = _checked(text)


def send(book: Book, number: int, *, chapter: int | None = None, entity_id: str = "", name: str = "") -> None:
    """To a chapter, which need not be written yet, or to an entity. With neither, back to the inbox."""
    with _updating(book) as stored:
        idea = stored.numbered(number)
        idea.chapter_id = book.chapter_id(chapter) if chapter else ""
        idea.entity_id, idea.name, idea.done = entity_id, name, False


def set_done(book: Book, number: int, done: bool) -> None:
    with _updating(book) as stored:
        stored.numbered(number).done = done


def delete(book: Book, number: int) -> None:
    with _updating(book) as stored:
        stored.ideas.remove(stored.numbered(number))
