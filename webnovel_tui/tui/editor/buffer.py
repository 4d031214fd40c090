"""One open file and the disk: what was saved, who else changed it, and where text goes if saving fails."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from webnovel_tui.book import diff, files, userconfig
from webnovel_tui.book.book import Book
from webnovel_tui.book.text import INDENT, MAX_CHARACTERS, body, count
from webnovel_tui.errors import UserError

_SNAPSHOT_SECONDS = 600
_SNAPSHOT_LOSS = 200

Trouble = Literal["", "conflict", "recovered", "missing", "failed"]


def read_limited(path: Path) -> str | None:
    """None for a missing file. One that is far too long is refused by its size, unread."""
    with files.reporting("book.unreadable", path):
        if not path.exists():
            return None
        size = path.stat().st_size
    text = files.read_text(path) if size <= 4 * MAX_CHARACTERS else None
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
        disk = self.read()
        self._existed = disk is not None
        # A planned chapter starts with its heading, and gets a file only once something is typed.
        self.saved = disk if disk is not None else f"{book.heading(self.number)}\n\n" * bool(self.number)

    def read(self) -> str | None:
        return read_limited(self.path)

    @property
    def undecided(self) -> bool:
        """There are two versions, and neither may replace the other until the author chooses."""
        return self.trouble in {"conflict", "recovered"}

    def recover(self) -> str:
        """The text to show: what never reached the file last time, or else the file's."""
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
                with files.reporting("book.unwritable", self.path):
                    if self._write(text):
                        self._drop_rescues()
                        return True
            except UserError as error:
                self.trouble = self.trouble if self.undecided else "failed"
                self.cause = str(error.values.get("cause", error))
                files.discard_temp(error)  # Each retry would leave another; the rescue copy stands in.
            self._rescue(text)
            return False

    def insist(self) -> None:
        """Have the next save write a file that is not there, even if nothing was typed."""
        with self._lock:
            if self.trouble in {"", "missing"} and not self.book.read_only and not files.stamp(self.path):
                self.trouble = "failed"

    def _write(self, text: str) -> bool:
        self.book.require_writable()
        self._follow_rename()
        held = files.bytes_if_any(self.path)
        disk = self.read()
        if disk not in {None, text} and (self.undecided or disk != self.saved):
            if not self.undecided:
                self.trouble = "conflict"
                self.keep(text, "unsaved")
            self.keep(disk or "", "outside")
            return False
        if disk != text:
            self._snapshot_before(text)
            try:
                files.write_bytes(self.path, text.encode(), over=held)
            except files.ChangedMeanwhile:
                return self._write(text)
        self.saved, self.trouble, self._existed = text, "", True
        return True

    def _snapshot_before(self, text: str) -> None:
        """Keep the text as it was opened, then every ten minutes, and before a passage is lost."""
        if self.number:
            self._id = self.book.chapter_id(self.number)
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

    def look(self, text: str, revision: int) -> str | None:
        """After a change on disk: the text to show in place of `text`, if that loses nothing."""
        with self._lock:
            self._follow_rename()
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
            self._drop_rescues()

    def keep(self, text: str, reason: str) -> None:
        if not self.book.read_only:
            self.book.history.keep(self.path, text, reason)

    def _follow_rename(self) -> None:
        """To a new title, or to a new number when a chapter was put in before this one."""
        if self.number and not files.stamp(self.path):
            number = self.book.identities.numbers.get(self._id, self.number)
            if moved := self.book.chapter(number):
                self.path, self.number = moved.path, number

    def _rescues(self) -> list[Path]:
        """In the book, and failing that beside the author's settings, which may be on another disk."""
        elsewhere = userconfig.config_dir() / "unsaved" / files.digest(str(self.book.root))[:12]
        # By id where there is one, so that the copy is still found after a new title or number.
        keys = filter(None, (self._id, self._path_key()))
        return [
            folder / f"{key}.md" for key in keys for folder in (self.book.paths.work / "unsaved", elsewhere)
        ]

    def _path_key(self) -> str:
        return f"{self.path.stem}-{files.digest(os.path.relpath(self.path, self.book.root))[:8]}"

    def _rescue(self, text: str) -> None:
        self.rescue = None
        for copy in self._rescues():
            with suppress(UserError):  # With no place left, the pane says so and will not let go of the text.
                files.write_text(copy, text)
                self.rescue = copy
                return

    def _drop_rescues(self) -> None:
        self.rescue = None
        for copy in self._rescues():
            with suppress(OSError):  # Usually absent. One that stays is only offered again.
                copy.unlink()
