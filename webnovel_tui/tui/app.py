"""The Textual app: the list of features, the interface settings, and the routing of keys to actions."""

import gc
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from textual import events

from webnovel_tui.errors import UserError
from webnovel_tui.storage import userconfig
from webnovel_tui.tui.features.backups import feature as backups
from webnovel_tui.tui.features.books import feature as books
from webnovel_tui.tui.features.chapters import feature as chapters
from webnovel_tui.tui.features.cursor import feature as cursor
from webnovel_tui.tui.features.desk import feature as desk
from webnovel_tui.tui.features.editing import feature as editing
from webnovel_tui.tui.features.guide import feature as guide
from webnovel_tui.tui.features.health import feature as health
from webnovel_tui.tui.features.history import feature as history
from webnovel_tui.tui.features.jottings import feature as jottings
from webnovel_tui.tui.features.ledger import feature as ledger
from webnovel_tui.tui.features.manuscript import feature as manuscript
from webnovel_tui.tui.features.models import feature as models
from webnovel_tui.tui.features.names import feature as names
from webnovel_tui.tui.features.naming import feature as naming
from webnovel_tui.tui.features.outline_board import feature as outline_board
from webnovel_tui.tui.features.pipeline import feature as pipeline
from webnovel_tui.tui.features.planning import feature as planning
from webnovel_tui.tui.features.preview import feature as preview
from webnovel_tui.tui.features.problems import feature as problems
from webnovel_tui.tui.features.recovery import feature as recovery
from webnovel_tui.tui.features.reference import feature as reference
from webnovel_tui.tui.features.relationship_map import feature as relationship_map
from webnovel_tui.tui.features.revising import feature as revising
from webnovel_tui.tui.features.search import feature as search
from webnovel_tui.tui.features.steps import feature as steps
from webnovel_tui.tui.features.view import feature as view
from webnovel_tui.tui.features.volumes import feature as volumes
from webnovel_tui.tui.patches import layout, line_breaking, toasts, windows
from webnovel_tui.tui.patches.crashes import QuietCrashApp
from webnovel_tui.tui.shell import themes
from webnovel_tui.tui.shell.feature import Feature, register
from webnovel_tui.tui.shell.hangup import Hangup
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.typeahead import Typeahead
from webnovel_tui.workflows.project import Project

# Within a menu group, actions are listed in this order.
FEATURES = (
    books.FEATURE,
    chapters.FEATURE,
    reference.FEATURE,
    outline_board.FEATURE,
    revising.FEATURE,
    volumes.FEATURE,
    steps.FEATURE,
    editing.FEATURE,
    problems.FEATURE,
    history.FEATURE,
    recovery.FEATURE,
    backups.FEATURE,
    desk.FEATURE,
    manuscript.FEATURE,
    preview.FEATURE,
    names.FEATURE,
    jottings.FEATURE,
    naming.FEATURE,
    search.FEATURE,
    health.FEATURE,
    ledger.FEATURE,
    cursor.FEATURE,
    relationship_map.FEATURE,
    planning.FEATURE,
    pipeline.FEATURE,
    models.FEATURE,
    view.FEATURE,
    guide.FEATURE,
)


class NovelApp(QuietCrashApp, inherit_bindings=False):
    TITLE = "webnovel-tui"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self, project: Project | Path | None = None, chapter: int | None = None, extra: Iterable[Feature] = ()
    ) -> None:
        """`project` is a folder if the book's settings are lost. The author is then asked about that."""
        super().__init__()
        line_breaking.install()
        toasts.install()
        layout.install()
        windows.install()
        self.animation_level = "none"
        self.ide = Ide(self)
        register(self.ide, [*FEATURES, *extra])
        self.typeahead = Typeahead(self.ide, super().on_event)
        self.ide.holding_keys = self.typeahead.during
        self._start_with = project, chapter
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
        """Only if the colours changed: Textual calls this often at start-up, and it parses every style."""
        if (palette := self.get_css_variables()) != self._palette:
            self._palette = palette
            super().refresh_css(animate)

    async def on_mount(self) -> None:
        project, chapter = self._start_with
        if not self.is_headless:
            Hangup(self.ide, self.typeahead).install()
        if isinstance(project, Project):
            await self.ide.start_session(project, chapter)
        else:
            await self.ide.show_welcome()
            if project:
                self.ide.spawn(partial(self.ide.open_book, project, chapter))
        if not gc.isenabled():  # `launch.tune` turned it off for the start-up.
            gc.freeze()
            gc.enable()
        for complaint in self._complaints:
            self.ide.notify(str(complaint), "warning")

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            if isinstance(event, events.Key):
                if event.key.startswith("alt+") and event.key.isascii():
                    event.character = None  # Textual leaves the letter on, and the editor would type it.
                elif event.key == "escape":
                    self.clear_notifications()  # They cover the text. "Recent messages" still has them.
            await self.typeahead.take(event)
        else:
            await super().on_event(event)

    def on_key(self, event: events.Key) -> None:
        """Keys arrive here after the focused widget has seen them, so they keep their order in a burst."""
        for action in self.ide.registry.for_key(event.key):
            if (action.anywhere or not self.ide.has_dialog) and action.enabled():
                event.prevent_default()
                self.ide.run(action.id)
                return

    def on_unmount(self) -> None:
        self.ide.release_book()

    def before_crash(self) -> None:
        self.ide.release_book()
