"""One open file on disk: saving, conflicts with other programs, history snapshots and rescue copies."""

import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from webnovel_tui.book import rescued_text
from webnovel_tui.book.book import Book
from webnovel_tui.book.last_seen_files import SeenFile
from webnovel_tui.errors import UserError
from webnovel_tui.storage import files
from webnovel_tui.text import diff
from webnovel_tui.text.prose import INDENT, MAX_CHARACTERS, body, count
from webnovel_tui.workflows.reconcile.renamed_files import Survey, survey

_SNAPSHOT_SECONDS = 600
# A save that removes this many characters puts the text before it in history.
_SNAPSHOT_LOSS = 200
_MAX_BYTES = 4 * MAX_CHARACTERS

Trouble = Literal["", "conflict", "recovered", "missing", "failed"]


def read_limited(path: Path) -> str | None:
    """None for a missing file. One that is far too long is refused by its size, unread."""
    with files.reading(path):
        if not path.exists():
            return None
        size = path.stat().st_size
    text = files.read_text(path) if size <= _MAX_BYTES else None
    if text is None or len(text) > MAX_CHARACTERS:
        raise UserError("editor.too_large", name=path.name, limit=MAX_CHARACTERS)
    return text


class Buffer:
    """`save` may be called from any thread."""

    def __init__(self, book: Book, path: Path) -> None:
        self.book = book
        self.path = path
        self.number = book.number_of(path)
        self._id = book.identities.ids.get(self.number, "")
        self.trouble: Trouble = ""
        self.cause = ""
        self.rescue: Path | None = None  # Where the text is, while it cannot be in its own file.
        self._lock = threading.RLock()
        self._revision = 0
        self._snapshot: tuple[float, str] | None = None
        self.saved = ""
        disk = self.read()
        self._existed = disk is not None
        if disk is not None:
            self.saved = disk
        elif self.number:  # A planned chapter starts with its heading, and gets a file once it is typed in.
            self.saved = f"{book.heading(self.number)}\n\n"

    def read(self) -> str | None:
        """None if the file has gone, or has lost all of its text to another program."""
        if files.stamp(self.path) and self.path.stat().st_size <= _MAX_BYTES:
            data = files.bytes_if_any(self.path)
            if files.is_zeroed(data) or (files.is_blank(data) and self.saved.strip()):
                return None
        return read_limited(self.path)

    @property
    def undecided(self) -> bool:
        """There are two versions, and neither may replace the other until the author chooses."""
        return self.trouble in {"conflict", "recovered"}

    def recover(self) -> str:
        """The text to show: the newest rescue copy if there is one, or else the file's."""
        found = [] if self.book.read_only else [copy for copy in self._rescues() if files.stamp(copy)]
        if not found:
            return self.saved
        self.rescue = max(found, key=lambda copy: copy.stat().st_mtime_ns)
        text = files.read_text(self.rescue)
        if text != self.saved:
            self.trouble = "recovered"
        else:
            self._drop_rescues()
        return text

    def indents(self, text: str) -> bool:
        """Whether this author indents a chapter: as in this one or the last, and by default in Chinese."""
        with suppress(UserError):  # Whichever file is broken says so when it is opened.
            if self.number:
                sample = (
                    body(text) if count(text) or self.number == 1 else body(self.book.text(self.number - 1))
                )
                return INDENT in sample if sample.strip() else not self.book.title.isascii()
        return bool(self.number)

    def save(self, text: str, revision: int) -> bool:
        """Whether the file now holds `text`. If not, `trouble` says why and `rescue` where it is."""
        with self._lock:
            if revision < self._revision:
                return False  # A slow thread, overtaken by a later save.
            self._revision = revision
            if text == self.saved and self.trouble in {"", "missing"}:
                return True
            try:
                with files.writing(self.path):
                    if self._write(text):
                        self._drop_rescues()
                        return True
            except UserError as error:
                if not self.undecided:
                    self.trouble = "failed"
                self.cause = str(error.values.get("cause", error))
                files.discard_temp(error)  # Each retry would leave one. The rescue copy has the text.
            self._rescue(text)
            return False

    def insist(self) -> None:
        """Have the next save write a file that is not there, even if nothing was typed."""
        with self._lock:
            if self.trouble in {"", "missing"} and not self.book.read_only and self.read() is None:
                self.trouble = "failed"

    def _write(self, text: str) -> bool:
        self.book.require_writable()
        self._follow_rename(typed=True)
        old_bytes = files.bytes_if_any(self.path)
        disk = self.read()
        if disk not in {None, text} and (self.undecided or disk != self.saved):
            if not self.undecided:
                self.trouble = "conflict"
                self.keep(text, "unsaved")
            self.keep(disk or "", "outside")
            return False
        if disk != text:
            self._snapshot_before(text)
            if disk is None:
                self.keep(files.salvage(old_bytes, self.path), "outside")
            key = self._history_key()
            try:
                with self.book.history.lock:
                    files.write_bytes(self.path, text.encode(), over=old_bytes)
                    # The file is saved. If history fails, the next sync retries and reports it.
                    with suppress(UserError):
                        if key:
                            self.book.history.save(key, text, over=self.saved)
            except files.ChangedMeanwhile:
                return self._write(text)
        self.saved, self.trouble, self._existed = text, "", True
        return True

    def _snapshot_before(self, text: str) -> None:
        """Keep the text as it was opened, then every ten minutes, and before a passage is lost."""
        when, fullest = self._snapshot or (-_SNAPSHOT_SECONDS, self.saved)
        fullest = max(self.saved, fullest, key=len)
        if max(len(fullest) - len(text), diff.amount(self.saved, text, "removed")) >= _SNAPSHOT_LOSS:
            self.keep(fullest, "deletion")
            self.keep(self.saved, "deletion")
        elif self._snapshot and time.monotonic() - when < _SNAPSHOT_SECONDS:
            self._snapshot = when, fullest
            return
        elif self._existed:
            self.keep(self.saved, "edit")
        self._snapshot = time.monotonic(), text

    def checkpoint(self) -> None:
        """The text as it is saved now stays in history, whatever is typed next."""
        self._snapshot = None

    def check_disk(self, text: str, revision: int) -> str | None:
        """After a change on disk: the text to show in place of `text`, if that loses nothing."""
        with self._lock:
            self._follow_rename(typed=text != self.saved)
            disk = self.read()
            if disk is None:
                if self._existed and not self.trouble:
                    self.trouble = "missing"
                    self.keep(text, "missing")
                return None
            if self.trouble == "missing":
                self.trouble = ""
            if disk == self.saved:
                return None
            if text != self.saved or self.undecided:
                self.save(text, revision)
                return None
            self.keep(text, "reload")
            self.saved, self._existed, self._revision, self._snapshot = disk, True, revision + 1, None
            return disk

    def settle(self, mine: str, disk: str) -> None:
        """The author has compared `mine` with `disk`, so the next save may replace the file."""
        with self._lock:
            self.keep(disk, "outside")
            self.keep(mine, "unsaved")
            self.saved, self.trouble = disk, ""
            if seen := self.book.register.chapters.get(self._id):
                self.book.register.change({self._id: seen._replace(overwritten="")})
            self._drop_rescues()

    def carry_over(self, root: Path, text: str) -> None:
        """Save `text` to the same file of the book's folder in its new place, unless that has changed too."""
        there = Buffer(Book(root), root / self.path.relative_to(self.book.root))
        if there.saved == self.saved:
            there.save(text, 0)

    def keep(self, text: str, reason: str) -> None:
        """Add `text` to the file's history."""
        if not self.book.read_only and text.strip() and (key := self._history_key()):
            self.book.history.keep(key, text, reason)

    def _history_key(self) -> str:
        """Empty for a new chapter at a number that the record still gives to another."""
        book = self.book
        if not self.number:
            return book.history_key(self.path)
        if not self._id or book.identities.ids.get(self.number) != self._id or not self._registered():
            found = self._survey()
            owner = next((key for key, file in found.files.items() if file.path == self.path), "")
            gone = self._id and self._id not in found.files and not files.stamp(self.path)
            if owner:
                self._id = owner
            elif not gone:
                self._id = "" if found.moves else book.chapter_id(self.number)
        return self._id

    def _registered(self) -> bool:
        seen = self.book.register.chapters.get(self._id)
        return seen is None or seen.file == self.book.paths.relative(self.path)

    def _survey(self) -> Survey:
        """Survey the book's files, including this one even if it is too new to be in the register."""
        new = SeenFile(self.number, self.book.paths.relative(self.path), files.digest(self.saved))
        return survey(self.book, {self._id: new} if self._id and self._existed else {})

    def _follow_rename(self, *, typed: bool) -> None:
        """Update `path` and `number` if the chapter's file was renamed, moved or renumbered."""
        book = self.book
        if not self.number or self.read() == self.saved:
            return
        if not (self._existed and self._id):
            number = book.identities.numbers.get(self._id, self.number)
            if not files.stamp(self.path) and (made := book.chapter(number)):
                self.path, self.number = made.path, number
            return
        found = self._survey()
        if file := found.files.get(self._id):
            self.path, self.number = file.path, file.number
        elif not typed and self._id not in book.identities.numbers and (file := book.chapter(self.number)):
            self.path, self._id = file.path, book.identities.id_of(self.number)
        elif any(file.path == self.path for file in found.files.values()):
            # It was deleted, and another chapter has its name.
            self.path = self.path.with_stem(f"{self.path.stem}-找回")

    def _rescues(self) -> list[Path]:
        return rescued_text.places(self.book, self._id, self.path)

    def _rescue(self, text: str) -> None:
        self.rescue = None
        for copy in self._rescues():
            with suppress(UserError):  # If every place fails, the pane says so and keeps the file open.
                files.write_text(copy, text)
                self.rescue = copy
                return

    def _drop_rescues(self) -> None:
        self.rescue = None
        for copy in self._rescues():
            with suppress(UserError):  # Usually absent. One that stays is only offered again.
                if files.stamp(copy):
                    files.remove(copy)
