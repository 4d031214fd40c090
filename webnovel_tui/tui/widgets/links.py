"""A row of words to click: tabs, key hints and header figures."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from webnovel_tui.tui.widgets.text import lines, plain

RIGHT_BUTTON = 3


class Link(NamedTuple):
    text: Content
    click: Callable[[], object] | None = None


def button(label: str, click: Callable[[], object]) -> Link:
    """For a bar that is built at launch. Textual's own button has styles that take long to parse."""
    return Link(plain(label).pad(1, 1).stylize("bold $foreground on $surface"), click)


def _appearance(links: Sequence[Link]) -> list[object]:
    return [(link.text.plain, link.text.spans) for link in links]


class Links(Widget):
    """Wraps between links, up to `rows` rows. A link that does not fit is left out whole."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Links { height: auto; text-wrap: nowrap; text-overflow: ellipsis; }"

    def __init__(self, links: Sequence[Link] = (), rows: int = 1, gap: int = 2, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.links = links
        self.rows = rows
        self.gap = gap

    def show(self, links: Sequence[Link]) -> None:
        before, self.links = self.links, links
        if _appearance(before) != _appearance(links):
            # A new layout costs far more than a repaint, and counts change on every keystroke.
            resized = [old.text.cell_length for old in before] != [new.text.cell_length for new in links]
            self.refresh(layout=resized and not self.has_class("fill"))

    def _wrapped(self, width: int) -> list[list[Link]]:
        rows: list[list[Link]] = [[]]
        used = 0
        for link in self.links:
            if rows[-1] and used + link.text.cell_length > width:
                rows.append([])
                used = 0
            rows[-1].append(link)
            used += link.text.cell_length + self.gap
        return rows[: self.rows]

    def _joined(self, row: list[Link]) -> Content:
        return Content(" " * self.gap).join([link.text for link in row])

    def get_content_width(self, container: Size, viewport: Size) -> int:
        return self._joined(list(self.links)).cell_length

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._wrapped(width)) if self.links else 0

    def render(self) -> Content:
        return lines(map(self._joined, self._wrapped(self.size.width)))

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        rows = self._wrapped(self.size.width)
        if at is None or at.y >= len(rows):
            return
        left = 0
        for link in rows[at.y]:
            if left <= at.x < left + link.text.cell_length and link.click:
                event.stop()
                link.click()
            left += link.text.cell_length + self.gap
