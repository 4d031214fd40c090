"""The welcome screen, shown while no book is open."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.screen import Screen
from textual.widgets import Static

from webnovel_tui.i18n import t
from webnovel_tui.storage.layout import is_book
from webnovel_tui.tui.features.backups.feature import restore
from webnovel_tui.tui.shell.bars import BottomBar, JobBar
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row, Rows
from webnovel_tui.tui.widgets.text import HEADING, MUTED, line, lines, plain
from webnovel_tui.workflows.backup import copy_locations

_LOST_BOOKS = 3


class Welcome(Screen[None]):
    def __init__(self, ide: Ide) -> None:
        super().__init__()
        self.ide = ide
        self.rows = Rows()
        self.bottom = BottomBar(ide, with_book=False)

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
        rows = []
        for heading, books in (("shell.recent", recent), ("backup.lost", lost)):
            if books:
                rows += [Row(t(heading), heading=True), *books, Row("", heading=True)]
        rows.append(Row(t("shell.start"), heading=True))
        rows += [Row(f"  {t(action.label)}", partial(ide.run, action.id)) for action in actions]
        self.rows.show(rows)
        self.call_after_refresh(self.bottom.draw)

    def on_option_list_option_selected(self) -> None:
        if self.rows.current:
            self.ide.call(self.rows.current.value)
