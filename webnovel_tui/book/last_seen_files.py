"""The file register: each chapter's last known file and text hash, to detect outside renames and edits."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from webnovel_tui.book.identity import SAFE_ID
from webnovel_tui.errors import UserError
from webnovel_tui.storage import files

_CHANGE_LOCK = threading.Lock()


class SeenFile(NamedTuple):
    number: int
    # Its path in the book. Kept after the file is deleted, as the place to put the text back.
    file: str
    # Empty when our own change has just written the file, so that whatever it holds is right.
    sha256: str = ""
    # The history id of a text that another program's change took words from.
    overwritten: str = ""
    # Who deleted the chapter, "hand" or "command". Empty if it is not deleted.
    deleted: str = ""
    # It had an accepted commit when it was deleted.
    had_facts: bool = False
    # What readers called it when it was deleted, if not by a number.
    label: str = ""
    # The hashes of texts that the author has said are other chapters.
    others: tuple[str, ...] = ()


class Register:
    """It can be rebuilt from the commits and the files' names, so a damaged register is read as empty."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.stamp = files.stamp(path)
        # By id. A deleted chapter stays.
        self.chapters: dict[str, SeenFile] = {}
        # The files that were seen beside a chapter's own, and their hashes.
        self.spares: dict[str, str] = {}
        self.new = True
        try:
            shape = TypeAdapter(tuple[dict[str, SeenFile], dict[str, str]])
            chapters, spares = shape.validate_json(files.read_bytes(path))
        except (UserError, ValidationError):
            return
        if all(map(SAFE_ID.fullmatch, chapters)):
            self.chapters, self.spares, self.new = chapters, spares, False

    def change(
        self, chapters: Mapping[str, SeenFile | None], spares: Mapping[str, str] | None = None
    ) -> None:
        """None forgets a chapter."""
        with _CHANGE_LOCK:
            merged = {key: seen for key, seen in (self.chapters | dict(chapters)).items() if seen}
            spares = dict(self.spares if spares is None else spares)
            if self.new or (merged, spares) != (self.chapters, self.spares):
                files.write_bytes(self._path, to_json([merged, spares]))
                self.chapters, self.spares, self.new = merged, spares, False
                self.stamp = files.stamp(self._path)
