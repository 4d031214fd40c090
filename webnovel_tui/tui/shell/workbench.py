"""The writing screen: the editor in the middle, and panes that fold away around it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from rich.cells import cell_len
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.book.labels import titled
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.tui.editor.pane import EditorPane
from webnovel_tui.tui.shell.bars import BottomBar, JobBar, TopBar
from webnovel_tui.tui.shell.chapter_tree import MARKS, OutlineTree
from webnovel_tui.tui.shell.dock import Dock, reload
from webnovel_tui.tui.shell.feature import Event, lazy
from webnovel_tui.tui.widgets.links import Link, Links
from webnovel_tui.tui.widgets.text import plain

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide
    from webnovel_tui.tui.shell.session import Session

# Narrower than this there is room for one side pane, and shorter than this for one dock.
_WIDE, _TALL = 120, 36
_TITLE_MARGIN = 4


class Workbench(Screen[None]):
    AUTO_FOCUS = ""
    # Textual's own paints the whole screen again. The widgets that gain and lose the focus paint themselves.
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)

    def __init__(self, ide: Ide) -> None:
        super().__init__()
        self.ide = ide
        self.book_title = ide.project.book.title
        self.editor = EditorPane(ide.project.book).add_class("box", "editor-box")
        self.outline = OutlineTree(ide).set_class("outline" in ide.memory.folded, "folded")
        self.docks = {"right": Dock(ide, "right"), "bottom": Dock(ide, "bottom")}
        self.top, self.bottom = TopBar(ide), BottomBar(ide)
        self._redraw_due = True  # `unfold` draws the bars for the first time, once the chapter is up.

    def compose(self) -> ComposeResult:
        yield self.top
        if reason := self.ide.project.read_only:
            way = "adopt" if self.ide.project.book.foreign else "reopen_book"
            action = self.ide.registry.actions.get(way)
            links = (
                [Link(plain(t(action.label), "bold underline"), partial(self.ide.run, way))] if action else []
            )
            yield Horizontal(Static(plain(t("shell.read_only", reason=reason))), Links(links), id="banner")
        yield Horizontal(self.outline, self.editor, self.docks["right"], id="middle")
        yield from (self.docks["bottom"], JobBar(self.ide), self.bottom)

    @property
    def wide(self) -> bool:
        return self.app.size.width >= _WIDE

    @property
    def tall(self) -> bool:
        return self.app.size.height >= _TALL

    async def unfold(self) -> None:
        """Open what there is room for, but not what the author folded last time."""
        self._redraw()
        for name, room in (("right", self.wide), ("bottom", self.tall)):
            dock = self.docks[name]
            if room and dock.active and isinstance(dock.active.build, lazy):
                # It imports most of the engine, and the author is already typing.
                await self.ide.compute(dock.active.build.load)
            if room and dock.active and dock.folded and name not in self.ide.memory.folded:
                await dock.show(dock.active, focus=False)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # A closing dialog changes none of them.

    def _compositor_refresh(self) -> None:
        """As the app starts, Textual would draw the screen without its chapter and throw the picture away."""
        if self.app._batch_count:
            self.refresh()
        else:
            super()._compositor_refresh()

    def watch_focused(self, focused: Widget | None) -> None:
        """In place of `:focus-within`, which styles every pane in the box again to colour one border."""
        for box in (self.editor, *self.docks.values()):
            holds = focused is not None and box in focused.ancestors_with_self
            if holds != box.has_class("holds-focus"):
                self.app.stylesheet.apply(box.set_class(holds, "holds-focus", update=False))

    def on_resize(self) -> None:
        if not self.wide and not self.outline.has_class("folded"):
            self.docks["right"].fold()
        self.redraw_soon()
        self.on_editor_pane_cursor_moved()  # On the screen it has, and a card beside it must follow.

    async def show_pane(self, pane_id: str, focus: bool = True) -> Widget:
        pane = self.ide.registry.panes[pane_id]
        self._make_room(self.docks[pane.side])
        return await self.docks[pane.side].show(pane, focus)

    def _make_room(self, box: Widget) -> None:
        self.focus_mode(False)
        self.remove_class(*(f"zoom-{name}" for name in self.docks if name != box.id))
        self.ide.memory.folded = [name for name in self.ide.memory.folded if name != box.id]
        if not self.wide and box is self.outline:
            self.docks["right"].fold()
        elif not self.wide and box.id == "right":
            self.outline.add_class("folded")
        if not self.tall and box is not self.outline:
            self._put_away(self.docks["bottom" if box.id == "right" else "right"])
        self.redraw_soon()

    def _put_away(self, dock: Dock) -> None:
        """The tree comes back if it had only made room."""
        dock.fold()
        if dock.id == "right" and "outline" not in self.ide.memory.folded:
            self.outline.remove_class("folded")
        self.redraw_soon()

    def room_to_write(self) -> None:
        """On a short screen, the panes that the last steps opened would leave seven rows of text."""
        if not self.tall:
            self._put_away(self.docks["bottom"])

    def focus_mode(self, on: bool) -> None:
        if on != self.has_class("focus-mode"):
            self.set_class(on, "focus-mode")
            self.editor.set_focus_mode(on)

    def fold(self, box: Widget) -> None:
        self.to_editor()
        self.ide.memory.folded = sorted({*self.ide.memory.folded, str(box.id)})
        if isinstance(box, Dock):
            self._put_away(box)
        else:
            box.add_class("folded")

    def toggle(self, name: str) -> None:
        """One key goes to a pane, and the same key folds it away again."""
        box = self.docks.get(name, self.outline)
        if box.has_focus_within or self.focused is box:
            self.fold(box)
        elif not isinstance(box, Dock):
            self._make_room(box)
            box.remove_class("folded").focus()
        elif box.active:
            self.ide.run(f"show_{box.active.id}")

    @property
    def focused_dock(self) -> Dock | None:
        return next((dock for dock in self.docks.values() if dock.has_focus_within), None)

    def zoom(self) -> None:
        if self.focused_dock:
            self.toggle_class(f"zoom-{self.focused_dock.id}")

    def to_editor(self) -> None:
        self.remove_class("zoom-right", "zoom-bottom")
        self.editor.focus_text()

    def on_key(self, event: events.Key) -> None:
        if event.key == "escape" and not self.editor.has_focus_within:
            self.to_editor()

    def on_editor_pane_opened(self) -> None:
        self._tell(lambda session: session.opened())

    def on_editor_pane_saved(self, event: EditorPane.Saved) -> None:
        self._tell(lambda session: session.saved(event.path))

    def on_editor_pane_edited(self) -> None:
        self._tell(lambda session: session.edited())

    def on_editor_pane_resized(self) -> None:
        self.redraw_soon()  # Its title is cut to its width.

    def on_editor_pane_cursor_moved(self) -> None:
        self._tell(lambda session: self.ide.emit("cursor"))

    def _tell(self, tell: Callable[[Session], object]) -> None:
        """The editor's last messages can arrive after its book has closed."""
        if (session := self.ide.session) and session.bench is self and not session.closing:
            self.ide.call(partial(tell, session))

    def hear(self, event: Event) -> None:
        if event == "opened":
            self.outline.follow_editor()
            # The text is painted before the panes' threads compete with it.
            self.call_after_refresh(self._tell, lambda session: self._pass_on(event))
        else:
            self._pass_on(event)

    def _pass_on(self, event: Event) -> None:
        if event in ("opened", "changed"):
            self.ide.call(partial(reload, self.bottom.slot))
        for dock in self.docks.values():
            dock.hear(event)
        self.redraw_soon()

    def redraw_soon(self) -> None:
        if not self._redraw_due:
            self._redraw_due = True
            self.set_timer(0.1, partial(self.ide.call, self._redraw))

    def _redraw(self) -> None:
        self._redraw_due = False
        if not self.ide.session or self.ide.session.closing:
            return
        ide, book, path = self.ide, self.ide.project.book, self.editor.path
        where = title = path.stem if path else ""
        with suppress(UserError):  # Broken settings are reported when the chapters are listed.
            self.book_title = book.title
        if ide.in_chapter and (status := ide.chapters.get(ide.chapter or 0)):
            where = titled(status.label, status.title)
            state = f" · {MARKS[status.state]} {t(f'shell.state_{status.state}')}"
            state += f" · {t('shell.published')}" * status.published
            # The top bar has the whole name, and nothing else has the state.
            room = self.editor.size.width - _TITLE_MARGIN - cell_len(state)
            title = plain(where).truncate(max(room, 1), ellipsis=True).plain + state
        elif ide.in_chapter:  # Neither written nor outlined yet.
            where = title = book.label(ide.chapter or 0)
        if title != self.editor.border_title:
            self.editor.border_title = plain(title)
        self.top.draw(f"{self.book_title} · {where}")
        self.bottom.draw()
        for dock in self.docks.values():
            dock.draw_tabs()
