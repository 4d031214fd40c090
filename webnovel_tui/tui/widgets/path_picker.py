"""Choosing a file or folder, by walking to it or by pasting its path."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.i18n import t
from webnovel_tui.storage import files
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.rows import Filter, Row, Rows
from webnovel_tui.tui.widgets.text import BAD, GOOD, MUTED, plain


def typed_path(text: str) -> Path:
    """File managers put quotes around a path that is copied or dragged."""
    return Path(os.path.expanduser(text.strip().strip("\"'“”")))  # noqa: PTH111  (keeps an unknown ~name)


def _drives() -> list[Path]:
    if sys.platform == "win32" and sys.version_info >= (3, 12):
        return [Path(drive) for drive in os.listdrives()]
    return []


class PathPicker(Dialog[Path]):
    """Answers with the first path chosen for which `wanted` holds; any other folder is entered."""

    AUTO_FOCUS = "Filter"

    def __init__(self, title: str, start: Path, wanted: Callable[[Path], bool]) -> None:
        super().__init__(title, "steady")
        self.folder = start
        self.wanted = wanted
        self.rows = Rows()
        self.typed = Filter(self.rows, t("shell.path_placeholder"))
        self.note = Static()

    def body(self) -> Iterable[Widget]:
        yield from (self.note, self.typed, self.rows)

    def keys(self) -> Sequence[DialogKey]:
        return [("enter", t("shell.choose"), self.pick)]

    def on_mount(self) -> None:
        self.enter(self.folder)

    def enter(self, folder: Path) -> None:
        """A path that cannot be entered stays in the box, to be corrected."""
        try:
            paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        except OSError as error:
            self.note.update(plain(t("book.unreadable", path=folder, cause=files.cause(error)), BAD))
            return
        self.rows.narrow("")
        self.folder, self.typed.value = folder, ""
        self.note.update(plain(str(folder), MUTED))
        found = [path for path in paths if self._wanted(path)]
        folders = [path for path in paths if os.path.isdir(path) and path not in found]  # noqa: PTH112
        drives = _drives() if folder == folder.parent else []
        self.rows.show(
            [
                *(Row(plain(f"● {path.name}", GOOD), path) for path in found),
                Row(t("shell.parent_folder"), folder.parent),
                *(Row(f"▸ {drive}", drive) for drive in drives if drive != folder),
                *(Row(f"▸ {path.name}", path) for path in folders),
            ]
        )
        self.rows.action_first()

    def _wanted(self, path: Path) -> bool:
        try:
            return self.wanted(path)
        except OSError:  # Usually a folder that we may not read.
            return False

    def pick(self) -> None:
        self.typed.on_input_changed()
        path = self.rows.current.value if self.rows.current else self.folder / typed_path(self.typed.value)
        if self._wanted(path):
            self.answer(path)
        else:
            self.enter(Path(os.path.normpath(path)))

    def on_option_list_option_selected(self) -> None:
        self.pick()
