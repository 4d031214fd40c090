"""A group of tabs that folds away. A body is built when first shown, and reloaded only while it shows."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget

from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.feature import Event, Pane, Side
from webnovel_tui.tui.widgets.links import Link
from webnovel_tui.tui.widgets.tabs import Tabs
from webnovel_tui.tui.widgets.text import HEADING, MUTED, WARN, line, plain

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide


def reload(widget: Widget) -> None:
    if method := getattr(widget, "reload", None):
        method()


class Dock(Vertical):
    def __init__(self, ide: Ide, side: Side) -> None:
        super().__init__(id=side, classes="box folded")
        self.ide = ide
        self.panes = [pane for pane in ide.registry.panes.values() if pane.side == side]
        self.active = self.panes[0] if self.panes else None
        self.bodies: dict[str, Widget] = {}
        self._stale: set[str] = set()
        self._tabs = Tabs()

    def compose(self) -> ComposeResult:
        yield self._tabs

    @property
    def folded(self) -> bool:
        return self.has_class("folded")

    def fold(self) -> None:
        self.add_class("folded")
        for body in self.bodies.values():
            body.display = False
        self.draw_tabs()

    async def show(self, pane: Pane, focus: bool) -> Widget:
        self.active = pane
        self.remove_class("folded")
        if pane.id not in self.bodies:
            self.bodies[pane.id] = pane.build(self.ide).add_class("pane")
            self._stale.add(pane.id)
            await self.mount(self.bodies[pane.id])
        body = self.bodies[pane.id]
        # Shown and focused before the others hide, or Textual would move the focus elsewhere.
        body.display = True
        if focus:
            focusable = (w for w in body.walk_children(Widget, with_self=True) if w.focusable and w.display)
            self.screen.set_focus(next(focusable, None))
        for name, other in self.bodies.items():
            other.display = name == self.active.id
        self._catch_up()
        self.draw_tabs()
        return body

    def hear(self, event: Event) -> None:
        self._stale.update(pane.id for pane in self.panes if event in pane.reload_on)
        self._catch_up()

    def _catch_up(self) -> None:
        body = self.bodies.get(self.active.id) if self.active else None
        if self.active and body and body.is_mounted and not self.folded and self.active.id in self._stale:
            self._stale.remove(self.active.id)
            self.ide.call(partial(reload, body))

    def draw_tabs(self) -> None:
        """Folded, the bottom dock is one row, which also lists the side dock's tabs if those are hidden."""
        side = self.ide.bench.docks["right"]
        self._tabs.active = self._listed().index(self.active) if self.active and not self.folded else None
        self._tabs.show([*self.links(), *(side.links() if self.folded and side.folded else ())])

    def links(self) -> list[Link]:
        toggle = f"toggle_{self.id}"
        key = Link(plain(self.ide.key(toggle), HEADING).pad_left(1), partial(self.ide.run, toggle))
        tabs = [Link(self._tab(pane), partial(self._click, pane)) for pane in self._listed()]
        return [key] * self.folded + tabs

    def _listed(self) -> list[Pane]:
        def wanted(pane: Pane) -> bool:
            return pane is self.active or pane.id in self.bodies or bool(pane.badge and pane.badge(self.ide))

        return [pane for pane in self.panes if not pane.occasional or wanted(pane)]

    def _tab(self, pane: Pane) -> Content:
        count = pane.badge(self.ide) if pane.badge else 0
        if pane is self.active and not self.folded:
            return line(t(pane.label), str(count or "")).pad(1, 1).stylize("bold reverse $text-primary")
        return line((t(pane.label), MUTED), (str(count or ""), f"bold {WARN}")).pad(1, 1)

    def _click(self, pane: Pane) -> None:
        if pane is self.active and not self.folded:
            self.ide.bench.fold(self)
        else:
            self.ide.run(f"show_{pane.id}")

    def on_key(self, event: events.Key) -> None:
        typing = self.app.focused is not None and self.app.focused.check_consume_key("a", "a")
        if event.key in ("left", "right") and self.active and not typing:
            event.stop()
            step = 1 if event.key == "right" else -1
            panes = self._listed()
            self.ide.run(f"show_{panes[(panes.index(self.active) + step) % len(panes)].id}")
