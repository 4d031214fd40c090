"""`meta/recaps.json`: the recaps of volumes that a model or the author wrote."""

import threading
from typing import Literal

from pydantic import Field

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.storage import files

Writer = Literal["model", "author"]
_LOCK = threading.Lock()


class StoredRecap(OpenModel):
    volume: int
    text: str
    # One sentence, for when the volume is long past. Without it, `text` is cut down.
    short: str = ""
    source: Writer = "author"
    # The chapters that it covers, in order: each one's stable id, and the hash of its committed text.
    chapters: dict[str, str] = Field(default_factory=dict)
    summaries_sha256: str = ""


class RecapFile(OpenModel):
    recaps: list[StoredRecap] = Field(default_factory=list)
    # The author's own recaps that gave way to a model's or to the automatic one, oldest first.
    set_aside: list[StoredRecap] = Field(default_factory=list)

    def of(self, volume: int) -> StoredRecap | None:
        return next((recap for recap in self.recaps if recap.volume == volume), None)


def load(book: Book) -> RecapFile:
    return files.model_if_any(RecapFile, book.paths.recaps, hand_edited=True)


def replace(book: Book, volume: int, name: str, old: StoredRecap | None, new: StoredRecap | None) -> None:
    """`old` is the recap that the author saw and agreed to replace. With no `new`, it is only removed.

    `name` is what the interface calls the volume.
    """
    book.require_writable()
    with _LOCK:
        stored = load(book)
        if stored.of(volume) != old:
            raise NeedsAuthor("recap.changed_meanwhile", name=name)
        if old:
            stored.recaps.remove(old)
        if new:
            stored.recaps = sorted([*stored.recaps, new], key=lambda recap: recap.volume)
        is_edit = new is not None and new.source == "author"
        if old and old.source == "author" and not is_edit:
            stored.set_aside.append(old)
        book.replace_text(book.paths.recaps, files.json_bytes(stored).decode(), "edit")
