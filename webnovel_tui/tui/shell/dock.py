"""A group of tabs that folds away. A body is built when first shown, and reloaded only while it shows."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget

from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.host import Host
from webnovel_tui.tui.shell.registry import BoundPane, Event, MayBeEmpty, Reloadable, Side
from webnovel_tui.tui.widgets.links import Link
from webnovel_tui.tui.widgets.tabs import Tabs
from webnovel_tui.tui.widgets.text import HEADING, MUTED, WARN, line, plain


class Dock(Vertical):
    def __init__(
        self, host: Host, side: Side, on_fold: Callable[[Dock], None], neighbour: Dock | None = None
    ) -> None:
        """`on_fold` is called for a click on the open tab."""
        super().__init__(id=side, classes="box folded")
        self.host = host
        self._fold_clicked = on_fold
        self._neighbour = neighbour
        self.panes = [pane for pane in host.registry.panes.values() if pane.side == side]
        self.active = self.panes[0] if self.panes else None
        self.bodies: dict[str, Widget] = {}
        self._outdated: set[str] = set()
        self._tabs = Tabs()
        # The pane that `active` replaced, and whether that one was showing.
        self._before = self.active, False

    def compose(self) -> ComposeResult:
        yield self._tabs

    @property
    def folded(self) -> bool:
        return self.has_class("folded")

    @property
    def body(self) -> Widget | None:
        """The body that is showing."""
        return self.bodies.get(self.active.id) if self.active and not self.folded else None

    @property
    def shows_nothing(self) -> bool:
        if self.active and self.active.opens_itself:
            return not self.active.badge()
        return isinstance(self.body, MayBeEmpty) and self.body.shows_nothing

    def fold(self) -> None:
        self.add_class("folded")
        for body in self.bodies.values():
            body.display = False
        self.draw_tabs()

    async def show(self, pane: BoundPane, focus: bool) -> Widget:
        if pane is not self.active:
            self._before = self.active, not self.folded
        self.active = pane
        self.set_class(pane.reading, "reading").remove_class("folded")
        if pane.id not in self.bodies:
            self.bodies[pane.id] = pane.build().add_class("pane")
            self._outdated.add(pane.id)
            await self.mount(self.bodies[pane.id])
        body = self.bodies[pane.id]
        # Shown and focused before the others hide, or Textual would move the focus elsewhere.
        body.display = True
        if focus:
            focusable = (w for w in body.walk_children(Widget, with_self=True) if w.focusable and w.display)
            self.screen.set_focus(next(focusable, None))
        for name, other in self.bodies.items():
            other.display = name == self.active.id
        self._reload_if_outdated()
        self.draw_tabs()
        return body

    async def close_active(self) -> None:
        """Drop the open pane's body, and with it an occasional tab. The dock is left as it was before."""
        if body := self.body:
            self.bodies = {name: other for name, other in self.bodies.items() if other is not body}
            self.active, was_showing = self._before
            if self.active and was_showing:
                await self.show(self.active, focus=False)
            else:
                self.fold()
            await body.remove()

    def handle(self, event: Event) -> None:
        self._outdated.update(pane.id for pane in self.panes if event in pane.reload_on)
        self._reload_if_outdated()

    def _reload_if_outdated(self) -> None:
        """Reload the visible pane if it is out of date."""
        if self.folded or not self.active or self.active.id not in self._outdated:
            return
        body = self.bodies.get(self.active.id)
        if body and body.is_mounted:
            self._outdated.remove(self.active.id)
            if isinstance(body, Reloadable):
                self.host.call(body.reload)

    def draw_tabs(self) -> None:
        """Folded, the bottom dock is one row, which also lists its neighbour's tabs if those are hidden."""
        self._tabs.active = self._listed().index(self.active) if self.active and not self.folded else None
        links = self.links()
        if self.folded and self._neighbour and self._neighbour.folded:
            links += self._neighbour.links()
        self._tabs.show(links)

    def links(self) -> list[Link]:
        toggle = f"toggle_{self.id}"
        key = Link(plain(self.host.key(toggle), HEADING).pad_left(1), partial(self.host.run, toggle))
        tabs = [Link(self._tab(pane), partial(self._click, pane)) for pane in self._listed()]
        return [key, *tabs] if self.folded else tabs

    def _listed(self) -> list[BoundPane]:
        def wanted(pane: BoundPane) -> bool:
            return pane is self.active or pane.id in self.bodies or pane.badge() > 0 or pane.relevant()

        return [pane for pane in self.panes if not pane.occasional or wanted(pane)]

    def _tab(self, pane: BoundPane) -> Content:
        count = pane.badge()
        if pane is self.active and not self.folded:
            return line(t(pane.label), str(count or "")).pad(1, 1).stylize("bold reverse $text-primary")
        return line((t(pane.label), MUTED), (str(count or ""), f"bold {WARN}")).pad(1, 1)

    def _click(self, pane: BoundPane) -> None:
        if pane is self.active and not self.folded:
            self._fold_clicked(self)
        else:
            self.host.run(f"show_{pane.id}")

    def on_key(self, event: events.Key) -> None:
        typing = self.app.focused is not None and self.app.focused.check_consume_key("a", "a")
        if event.key in ("left", "right") and self.active and not typing:
            event.stop()
            step = 1 if event.key == "right" else -1
            panes = self._listed()
            self.host.run(f"show_{panes[(panes.index(self.active) + step) % len(panes)].id}")
