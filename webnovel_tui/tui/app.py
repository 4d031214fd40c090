"""Wiring: settings in, keys to the action table, and a safe way out."""

import gc
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from textual import events
from textual.app import App

from webnovel_tui.errors import UserError
from webnovel_tui.storage import userconfig
from webnovel_tui.tui.patches import layout, line_breaking, toasts, windows
from webnovel_tui.tui.shell import themes
from webnovel_tui.tui.shell.feature import Feature
from webnovel_tui.tui.shell.hangup import Hangup
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.registry import Registry
from webnovel_tui.tui.shell.session import Session, show_welcome
from webnovel_tui.tui.shell.typeahead import Typeahead
from webnovel_tui.workflows.project import Project


class NovelApp(App[None], inherit_bindings=False):
    TITLE = "webnovel-tui"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self, project: Project | Path | None = None, chapter: int | None = None, extra: Iterable[Feature] = ()
    ) -> None:
        """A `project` that is only a folder did not open, and the author is asked about it."""
        super().__init__()
        line_breaking.install()
        toasts.install()
        layout.install()
        windows.install()
        self.animation_level = "none"
        self.ide = Ide(self, Registry(extra))
        self.typeahead = Typeahead(self.ide, super().on_event)
        self.ide.holding_keys = self.typeahead.during
        self.fault: Exception | None = None
        self._first = project, chapter
        self._complaints: list[object] = []
        settings: dict[str, Any] = {}
        try:
            settings = userconfig.load("interface")
        except UserError as error:
            self._complaints.append(error)
        if isinstance(keys := settings.get("keys"), dict):
            self._complaints += self.ide.registry.remap(keys)
        themes.use(self, str(settings.get("theme", themes.DEFAULT)), self._complaints.append)
        self._palette = self.get_css_variables()
        self.stylesheet.set_variables(self._palette)

    def refresh_css(self, animate: bool = True) -> None:
        """Textual asks for this several times as it starts, and each would parse every style again."""
        if (palette := self.get_css_variables()) != self._palette:
            self._palette = palette
            super().refresh_css(animate)

    async def on_mount(self) -> None:
        project, chapter = self._first
        if not self.is_headless:
            Hangup(self).install()
        if isinstance(project, Project):
            await Session(self.ide, project).start(chapter)
        else:
            await show_welcome(self.ide)
            if project:
                self.ide.spawn(partial(self.ide.open_book, project, chapter))
        if not gc.isenabled():
            gc.freeze()
            gc.enable()
        for complaint in self._complaints:
            self.ide.notify(str(complaint), "warning")

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            if isinstance(event, events.Key) and event.key.startswith("alt+") and event.key.isascii():
                event.character = None  # Textual leaves the letter on, and the editor would type it.
            if isinstance(event, events.Key) and event.key == "escape":
                self.clear_notifications()  # They lie over the text, and stay under "Recent messages".
            await self.typeahead.take(event)
        else:
            await super().on_event(event)

    def on_key(self, event: events.Key) -> None:
        """Keys arrive here after the focused widget has seen them, so they keep their order in a burst."""
        covered = len(self.screen_stack) > 2
        for action in self.ide.registry.bound(event.key):
            if (action.anywhere or not covered) and action.when(self.ide):
                event.prevent_default()
                self.ide.run(action.id)
                return

    def on_unmount(self) -> None:
        self.release()

    def release(self) -> None:
        session = self.ide.session
        if session and not session.closing:
            session.closing = True
            for running in self.ide.jobs.running:
                running.job.cancel()
            session.release()

    def _handle_exception(self, error: Exception) -> None:
        """Textual ends the app when a widget fails. The text is saved first."""
        self.fault = self.fault or error
        self.release()
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        """`launch` reports the fault in a sentence instead."""
