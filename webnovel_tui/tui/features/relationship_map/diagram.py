"""Draws the map as two fans: the centre's ties, and those of the one under the cursor.

A tie takes one row, so lines never cross and any number of ties scroll. Widths are in terminal cells.
"""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.cells import cell_len
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget

from webnovel_tui.i18n import t
from webnovel_tui.tui.widgets.text import ACCENT, HEADING, MUTED, line, lines, plain
from webnovel_tui.workflows.ledger.ties import Tie

# The most of the width that a name and a label may take, as divisors.
_NAME_SHARE, _LABEL_SHARE = 6, 6
_WHEEL_ROWS = 3
# By whether a fan's spine goes on upwards, goes on downwards, and meets the line from its root.
_JOINTS = {
    (False, False, True): "─",
    (False, True, True): "┬",
    (True, False, True): "┴",
    (True, True, True): "┼",
    (False, True, False): "╭",
    (True, False, False): "╰",
    (True, True, False): "├",
}


def _fit(text: str, width: int, style: str = "") -> Content:
    content = plain(" ".join(text.split()), style)
    return content.truncate(width, ellipsis=True) if content.cell_length > width else content


def _width(texts: Sequence[str], most: int) -> int:
    return min(most, max(map(cell_len, texts), default=0))


def _edge(tie: Tie, width: int, style: str) -> Content:
    """The label on its arrow, `width` + 6 cells in all."""
    label = _fit(tie.label, width, style)
    shaft = "─" * (width - label.cell_length)
    tail, head = ("─ ", f" {shaft}─→ ") if tie.outward else ("← ", f" {shaft}── ")
    return line((tail, MUTED), label, (head, MUTED), gap="")


class Diagram(Widget, can_focus=True):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Diagram { height: 1fr; text-wrap: nowrap; text-overflow: ellipsis; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup", "page(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("home", "first"),
        Binding("end", "last"),
    ]

    def __init__(
        self, on_select: Callable[[], object], on_walk: Callable[..., object], on_back: Callable[[], object]
    ) -> None:
        """`on_walk` is given the ids to go through, in order."""
        super().__init__()
        self._selected, self._walk, self._back = on_select, on_walk, on_back
        self.centre = ""
        self.ties: Sequence[Tie] = ()
        # The ties of the one under the cursor, apart from those with the centre.
        self.further: Sequence[Tie] = ()
        self.cursor = self._top = 0
        # As last drawn, for the mouse: the columns at which the fans start, and their ties by row.
        self._fan_columns = (0, 0)
        self._near_rows: dict[int, int] = {}
        self._far_rows: dict[int, Tie] = {}

    @property
    def current(self) -> Tie | None:
        return self.ties[self.cursor] if self.ties else None

    @property
    def _room(self) -> int:
        """The first and last rows are kept for the counts of what is out of sight."""
        return max(1, self.size.height - 2)

    def show(self, centre: str, ties: Sequence[Tie], cursor: int) -> None:
        self.centre, self.ties, self._top = centre, ties, 0
        self.select(cursor)

    def select(self, index: int) -> None:
        self.cursor, self.further = max(0, min(index, len(self.ties) - 1)), ()
        self.refresh()
        self._selected()

    def action_move(self, rows: int) -> None:
        self.select(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self._room)

    def action_first(self) -> None:
        self.select(0)

    def action_last(self) -> None:
        self.select(len(self.ties))

    def on_mouse_scroll_down(self) -> None:
        self.action_move(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-_WHEEL_ROWS)

    def on_click(self, event: events.Click) -> None:
        near, far = self._fan_columns
        index = self._near_rows.get(event.y)
        if event.x < near:
            self._back()
        elif event.x >= far and self.current and event.y in self._far_rows:
            self._walk(self.current.other, self._far_rows[event.y].other)
        elif index == self.cursor:
            self._walk(self.ties[self.cursor].other)
        elif index is not None:
            self.select(index)
        elif len(self.ties) > self._room:
            self.action_page(1 if event.y else -1)

    def render(self) -> Content:
        width, height, room = self.size.width, self.size.height, self._room
        centre = _fit(self.centre, width // _NAME_SHARE, HEADING)
        self._near_rows, self._far_rows = {}, {}
        if not self.ties:
            self._fan_columns = (centre.cell_length, width)
            return lines([*[""] * (height // 2), centre])
        shown = min(room, len(self.ties))
        self._top = min(max(self._top, self.cursor - shown + 1), self.cursor, len(self.ties) - shown)
        first = (height - shown) // 2
        self._near_rows = {first + place: self._top + place for place in range(shown)}
        root, cursor_row = first + (shown - 1) // 2, first + self.cursor - self._top
        names = _width([tie.name for tie in self.ties], width // _NAME_SHARE)
        labels = _width([tie.label for tie in self.ties], width // _LABEL_SHARE)
        near = centre.cell_length + 3
        far = near + 1 + labels + 6 + names + 3
        self._fan_columns = (near, far)

        rows = [Content() for _ in range(max(height, first + shown + 1))]
        for y, index in self._near_rows.items():
            tie, here = self.ties[index], index == self.cursor
            joint = _JOINTS[index > 0, index < len(self.ties) - 1, y == root]
            left = line(centre, (" ──", MUTED), gap="") if y == root else plain(" " * near)
            name = _fit(tie.name, names, f"reverse {HEADING}" if here else "")
            rows[y] = line(left, (joint, MUTED), _edge(tie, labels, ACCENT if here else ""), name, gap="")
        for y, arrow, count in (
            (first - 1, "↑", self._top),
            (first + shown, "↓", len(self.ties) - self._top - shown),
        ):
            if count:
                rows[y] = plain(f"{' ' * near}{arrow} {t('map.more', count=count)}", MUTED)
        if self.further:
            self._add_further(rows, cursor_row, far)
        return lines(rows)

    def _add_further(self, rows: list[Content], root: int, column: int) -> None:
        count = min(len(self.further), self._room)
        first = max(1, min(root - (count - 1) // 2, self._room + 1 - count))
        shown = self.further[: count - 1] if count < len(self.further) else self.further
        spare = self.size.width - column - 7
        labels = _width([tie.label for tie in shown], max(2, spare // 2))
        for place in range(count):
            y = first + place
            gap = column - rows[y].cell_length
            lead = " " + "─" * (gap - 1) if y == root else " " * gap
            joint = _JOINTS[place > 0, place < count - 1, y == root]
            if place < len(shown):
                tie = self._far_rows[y] = shown[place]
                end = _edge(tie, labels, MUTED) + _fit(tie.name, max(2, spare - labels))
            else:
                end = plain(f"─ {t('map.more', count=len(self.further) - len(shown))}", MUTED)
            rows[y] = line(rows[y], (lead + joint, MUTED), end, gap="")
