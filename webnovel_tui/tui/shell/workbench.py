"""The writing screen: the editor in the middle, and panes that fold away around it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from rich.cells import cell_len
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.book.labels import titled
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.tui.editor.pane import EditorPane
from webnovel_tui.tui.patches.screen import FewerRepaintsScreen
from webnovel_tui.tui.shell.bars import BottomBar, JobBar, TopBar
from webnovel_tui.tui.shell.chapter_tree import MARKS, OutlineTree
from webnovel_tui.tui.shell.dock import Dock
from webnovel_tui.tui.shell.host import Host
from webnovel_tui.tui.shell.registry import BoundPane, Event, Pageable, Reloadable
from webnovel_tui.tui.shell.session_view import SessionView
from webnovel_tui.tui.widgets.links import Link, Links
from webnovel_tui.tui.widgets.text import plain

# Narrower than this there is room for one side pane, and shorter than this for one dock.
_WIDE, _TALL = 120, 36
_TITLE_MARGIN = 4
_REDRAW_SECONDS = 0.1
# Not Alt with an arrow, which Textual reads as Esc and then the arrow.
_PAGE_KEYS = {"ctrl+pageup": -1, "ctrl+pagedown": 1}


class Workbench(FewerRepaintsScreen):
    AUTO_FOCUS = ""

    def __init__(self, host: Host, session: SessionView) -> None:
        super().__init__()
        self.host, self.session = host, session
        self.book_title = session.project.book.title
        self.editor = EditorPane(session.project.book).add_class("box", "editor-box")
        self.outline = OutlineTree(host, session).set_class("outline" in host.memory.folded, "folded")
        right = Dock(host, "right", on_fold=self.fold)
        self.docks = {"right": right, "bottom": Dock(host, "bottom", on_fold=self.fold, neighbour=right)}
        self.top, self.bottom = TopBar(host), BottomBar(host)
        self._redraw_due = True  # `unfold` draws the bars for the first time, once the chapter is up.
        # An empty bottom pane stays open only from being asked for until the author returns to the text.
        self._bottom_asked_for = False
        # Nothing opens by itself once the author has begun typing in a file.
        self._typing = False

    def compose(self) -> ComposeResult:
        yield self.top
        if reason := self.session.project.read_only:
            action = self.host.registry.actions[
                "adopt" if self.session.project.book.foreign else "reopen_book"
            ]
            link = Link(plain(t(action.label), "bold underline"), partial(self.host.run, action.id))
            yield Horizontal(Static(plain(t("shell.read_only", reason=reason))), Links([link]), id="banner")
        yield Horizontal(self.outline, self.editor, self.docks["right"], id="middle")
        yield from (self.docks["bottom"], JobBar(self.host), self.bottom)

    @property
    def wide(self) -> bool:
        return self.app.size.width >= _WIDE

    @property
    def tall(self) -> bool:
        return self.app.size.height >= _TALL

    async def unfold(self) -> None:
        """Open what there is room for, but not what the author folded last time."""
        self._redraw()
        right = self.docks["right"]
        if self.wide and right.active:
            await self._open_unasked(right, right.active)

    async def _open_unasked(self, dock: Dock, pane: BoundPane) -> None:
        if pane.preload:
            # In a thread: it imports most of the engine, and the author is already typing.
            await self.host.compute(pane.preload)
        if dock.folded and dock.id not in self.host.memory.folded:
            await dock.show(pane, focus=False)

    def _open_bottom_if_needed(self) -> None:
        bottom = self.docks["bottom"]
        pane = next((one for one in bottom.panes if one.opens_itself and one.badge()), None)
        if pane and self.tall and bottom.folded and not self._typing:
            self.host.spawn(partial(self._open_unasked, bottom, pane), self)

    def _fold_bottom_if_empty(self) -> None:
        bottom = self.docks["bottom"]
        in_use = self._bottom_asked_for or bottom.has_focus_within or self.has_class("zoom-bottom")
        if not bottom.folded and not in_use and bottom.shows_nothing:
            bottom.fold()

    def watch_focused(self, focused: Widget | None) -> None:
        """In place of `:focus-within`, which styles every pane in the box again to colour one border."""
        for box in (self.editor, *self.docks.values()):
            holds = focused is not None and box in focused.ancestors_with_self
            if holds != box.has_class("holds-focus"):
                self.app.stylesheet.apply(box.set_class(holds, "holds-focus", update=False))

    def on_resize(self) -> None:
        right = self.docks["right"]
        if not self.wide and not self.outline.has_class("folded"):
            right.fold()
        self._take_turns()
        if self.has_class("reading-turn") and not right.has_focus_within:
            self._fold_dock(right)  # The window was narrowed while the author wrote.
        self.redraw_soon()

    async def show_pane(self, pane_id: str, focus: bool = True) -> Widget:
        pane = self.host.registry.panes[pane_id]
        self._make_room(self.docks[pane.side])
        if pane.side == "bottom":
            self._bottom_asked_for = True
        hides_editor = pane.reading and not self.wide
        if hides_editor:
            self.add_class("reading-turn")  # Already now, so that the text is wrapped only once.
        body = await self.docks[pane.side].show(pane, focus or hides_editor)
        self._take_turns()
        return body

    async def close_pane(self, pane_id: str) -> None:
        """If this pane is showing, put back whatever its dock showed before."""
        pane = self.host.registry.panes[pane_id]
        dock = self.docks[pane.side]
        if dock.active is pane:
            self.remove_class("reading-turn")
            self.to_editor()
            await dock.close_active()
            if dock.folded:
                self._fold_dock(dock)

    def _take_turns(self) -> None:
        """A narrow screen has no room for two columns of prose, so a pane of it replaces the editor."""
        right = self.docks["right"]
        self.set_class(not self.wide and not right.folded and right.has_class("reading"), "reading-turn")

    def _make_room(self, box: Widget) -> None:
        """Before `box` is shown, fold whatever would not fit beside it."""
        self.focus_mode(False)
        if self.has_class("reading-turn") and box.id != "right":
            self.to_editor()
        self.remove_class(*(f"zoom-{name}" for name in self.docks if name != box.id))
        self.host.memory.folded = [name for name in self.host.memory.folded if name != box.id]
        if not self.wide and box is self.outline:
            self.docks["right"].fold()
        elif not self.wide and box.id == "right":
            self.outline.add_class("folded")
        if not self.tall and box is not self.outline:
            self._fold_dock(self.docks["bottom" if box.id == "right" else "right"])
        self.redraw_soon()

    def _fold_dock(self, dock: Dock) -> None:
        """Fold a dock, and show the tree again if it was hidden only to make room for that dock."""
        dock.fold()
        self._take_turns()
        if dock.id == "right" and "outline" not in self.host.memory.folded:
            self.outline.remove_class("folded")
        self.redraw_soon()

    def room_to_write(self) -> None:
        """Fold the bottom dock on a short screen, where it would leave only seven rows of text."""
        if not self.tall:
            self._fold_dock(self.docks["bottom"])

    def focus_mode(self, on: bool) -> None:
        if on != self.has_class("focus-mode"):
            self.set_class(on, "focus-mode")
            self.editor.set_focus_mode(on)

    def fold(self, box: Widget) -> None:
        self.to_editor()
        self.host.memory.folded = sorted({*self.host.memory.folded, str(box.id)})
        if isinstance(box, Dock):
            self._fold_dock(box)
        else:
            box.add_class("folded")

    def toggle(self, name: str) -> None:
        """Show and focus the tree or a dock, or fold it if it has the focus already."""
        box = self.docks.get(name, self.outline)
        if box.id == "right" and self.has_class("reading-turn"):
            self.to_editor()
        elif box.has_focus_within or self.focused is box:
            self.fold(box)
        elif not isinstance(box, Dock):
            self._make_room(box)
            box.remove_class("folded").focus()
        elif box.active:
            self.host.run(f"show_{box.active.id}")

    @property
    def focused_dock(self) -> Dock | None:
        return next((dock for dock in self.docks.values() if dock.has_focus_within), None)

    def zoom(self) -> None:
        if self.focused_dock:
            self.toggle_class(f"zoom-{self.focused_dock.id}")

    def show_editor(self) -> None:
        """Undo whatever hides the editor."""
        self.remove_class("zoom-right", "zoom-bottom")
        if self.has_class("reading-turn"):
            self._fold_dock(self.docks["right"])

    def to_editor(self) -> None:
        self.show_editor()
        self.editor.focus_text()

    def on_key(self, event: events.Key) -> None:
        if event.key == "escape" and not self.editor.has_focus_within:
            self.to_editor()
        if event.key == "escape":
            self._bottom_asked_for = False
            self.redraw_soon()
        elif event.key in _PAGE_KEYS and not self.host.registry.for_key(event.key):
            body = self.docks["right"].body
            if isinstance(body, Pageable):
                body.turn_page(_PAGE_KEYS[event.key])

    def on_editor_pane_opened(self) -> None:
        self._call_if_open(self.session.file_opened)

    def on_editor_pane_saved(self, event: EditorPane.Saved) -> None:
        self._call_if_open(partial(self.session.file_saved, event.path))

    def on_editor_pane_edited(self) -> None:
        self._call_if_open(self.session.text_edited)

    def on_prose_area_menu_wanted(self) -> None:
        self.host.run("text_menu")

    def on_editor_pane_resized(self) -> None:
        self.redraw_soon()  # Its title is cut to its width.
        self.on_editor_pane_cursor_moved()  # The name card sits on its border, and must follow.

    def on_editor_pane_cursor_moved(self) -> None:
        self._call_if_open(partial(self.session.emit, "cursor"))

    def _call_if_open(self, handler: Callable[[], object]) -> None:
        """The editor's last messages can arrive after its book has closed."""
        if not self.session.closing:
            self.host.call(handler)

    def handle(self, event: Event) -> None:
        if event in ("opened", "edited"):
            self._bottom_asked_for = False
            self._typing = event == "edited"
        elif event == "checked":
            self._open_bottom_if_needed()
        if event == "opened":
            self.outline.follow_editor()
            # The text is painted before the panes' threads compete with it.
            self.call_after_refresh(self._call_if_open, partial(self._update_panes, event))
        else:
            self._update_panes(event)

    def _update_panes(self, event: Event) -> None:
        if event in ("opened", "changed") and isinstance(self.bottom.step_bar, Reloadable):
            self.host.call(self.bottom.step_bar.reload)
        for dock in self.docks.values():
            dock.handle(event)
        self.redraw_soon()

    def redraw_soon(self) -> None:
        if not self._redraw_due:
            self._redraw_due = True
            self.set_timer(_REDRAW_SECONDS, partial(self.host.call, self._redraw))

    def _redraw(self) -> None:
        self._redraw_due = False
        if self.session.closing:
            return
        with suppress(UserError):  # Broken settings are reported when the chapters are listed.
            self.book_title = self.session.project.book.title
        name, border_title = self._titles()
        if border_title != self.editor.border_title:
            self.editor.border_title = plain(border_title)
        self.top.draw(f"{self.book_title} · {name}")
        self.bottom.draw()
        self._fold_bottom_if_empty()
        for dock in self.docks.values():
            dock.draw_tabs()

    def _titles(self) -> tuple[str, str]:
        """The open file's name for the header, and its name and state for the editor's border."""
        session, path = self.session, self.editor.path
        if not session.in_chapter:
            name = path.stem if path else ""
            return name, name
        status = session.chapters.get(session.chapter or 0)
        if not status:  # Neither written nor outlined yet.
            name = session.project.book.label(session.chapter or 0)
            return name, name
        name = titled(status.label, status.title)
        state = f" · {MARKS[status.state]} {t(f'shell.state_{status.state}')}"
        if status.published:
            state += f" · {t('shell.published')}"
        # The name is cut rather than the state, since the header shows the name in full.
        room = self.editor.size.width - _TITLE_MARGIN - cell_len(state)
        return name, plain(name).truncate(max(room, 1), ellipsis=True).plain + state
