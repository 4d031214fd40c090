"""What the author sees with no book open."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.screen import Screen
from textual.widgets import Static

from webnovel_tui.i18n import t
from webnovel_tui.storage.layout import is_book
from webnovel_tui.tui.features.backups.feature import restore
from webnovel_tui.tui.shell.bars import BottomBar, JobBar
from webnovel_tui.tui.widgets.rows import Row, Rows
from webnovel_tui.tui.widgets.text import HEADING, MUTED, line, lines, plain
from webnovel_tui.workflows.backup import copy_locations

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide

_LOST_BOOKS = 3


class Welcome(Screen[None]):
    def __init__(self, ide: Ide) -> None:
        super().__init__()
        self.ide = ide
        self.rows = Rows()
        self.bottom = BottomBar(ide, steps=False)

    def compose(self) -> ComposeResult:
        title = lines([plain(t("shell.welcome_title"), HEADING), plain(t("shell.welcome_promise"), MUTED)])
        yield Container(Vertical(Static(title), self.rows, id="welcome"), id="welcome-ground")
        yield from (JobBar(self.ide), self.bottom)

    def on_mount(self) -> None:
        ide = self.ide
        recent = [
            Row(line(f"  {book.title}", (str(book.path), MUTED), gap="  "), partial(ide.open_book, book.path))
            for book in ide.memory.recent
            if is_book(book.path)
        ]
        lost = [
            Row(
                line(f"  {copy.title}", (t("backup.lost_row", age=copy.age()), MUTED), gap="  "),
                partial(restore, ide, copy.last, copy.root),
            )
            for copy in copy_locations.lost()[:_LOST_BOOKS]
        ]
        actions = sorted((a for a in ide.registry.actions.values() if a.welcome), key=lambda a: a.welcome)
        self.rows.show(
            [
                *([Row(t("shell.recent"), heading=True), *recent, Row("", heading=True)] if recent else []),
                *([Row(t("backup.lost"), heading=True), *lost, Row("", heading=True)] if lost else []),
                Row(t("shell.start"), heading=True),
                *(Row(f"  {t(action.label)}", partial(ide.run, action.id)) for action in actions),
            ]
        )
        self.call_after_refresh(self.bottom.draw)

    def on_option_list_option_selected(self) -> None:
        if self.rows.current:
            self.ide.call(self.rows.current.value)
