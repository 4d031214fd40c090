"""The board's table. It draws only the rows in view, since a volume may have thousands."""

from collections.abc import Sequence

from rich.cells import cell_len
from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.widget import Widget

from webnovel_tui.book.labels import short_label
from webnovel_tui.i18n import t
from webnovel_tui.tui.widgets.links import RIGHT_BUTTON
from webnovel_tui.tui.widgets.text import ACCENT, BAD, GOOD, HEADING, MUTED, WARN, line, lines, plain
from webnovel_tui.workflows.outline_board.rows import BoardRow

EDITABLE = ("title", "goal", "hook", "strand")
_STATE_STYLES = {"planned": MUTED, "draft": ACCENT, "committed": GOOD, "stale": WARN, "rejected": BAD}
# From this width, loops are named instead of counted.
_WIDE = 120
_WHEEL_ROWS = 3


def _loops(row: BoardRow, named: bool) -> Content:
    parts = []
    for key, loops, style in (("planted", row.loops.planted, ACCENT), ("paid", row.loops.paid, GOOD)):
        if loops:
            parts.append((f"{t(f'board.{key}_short')}{len(loops)}", style))
    counts = line(*parts, gap="")
    return line(counts, ("、".join(row.loops.planted + row.loops.paid), MUTED)) if named else counts


def _cell(row: BoardRow, column: str, wide: bool) -> Content:
    if column == "chapter":
        return plain(short_label(row.label), MUTED)
    if column == "length":
        return plain(f"{row.characters or '':>5}", MUTED)
    if column == "state":
        state = "published" if row.published and row.state == "committed" else row.state
        return plain(t(f"board.state_{state}"), _STATE_STYLES[row.state])
    if column == "loops":
        return _loops(row, wide)
    if column == "strand":
        return plain(row.strand)
    if column == "goal" and row.outline and row.outline.span and row.outline.shared:
        span = row.outline.span
        bracket = {span[0]: "┌", span[-1]: "└"}.get(row.number, "│")
        return line((bracket, ACCENT), (row.value("goal"), "" if row.number == span[0] else MUTED))
    return plain(row.value(column))


def _fitted(content: Content, width: int) -> Content:
    content = content.truncate(width, ellipsis=True)
    return content.pad_right(width - content.cell_length)


class BoardTable(Widget, can_focus=True):
    ALLOW_SELECT = False
    DEFAULT_CSS = "BoardTable { height: 1fr; text-wrap: nowrap; text-overflow: clip; }"

    class Moved(Message):
        """The cursor is on another row."""

    class Chosen(Message):
        """The cell under the cursor was clicked."""

    class MenuWanted(Message):
        """A row was clicked with the right button."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[BoardRow] = ()
        self.index = self._top = self._height = 0
        self.column = "goal"
        # While a cell is edited, the cursor stays on it.
        self.locked = False
        self._label_width = 0
        # By chapter number and table width. Each key draws the table again.
        self._cells: dict[tuple[int, int], dict[str, Content]] = {}

    @property
    def current(self) -> BoardRow:
        return self.rows[self.index]

    @property
    def _rows_in_view(self) -> int:
        return max(1, self.size.height - 1)

    def show(self, rows: Sequence[BoardRow], number: int) -> None:
        self.rows = rows
        self._cells.clear()
        self._label_width = min(8, max(4, *(cell_len(short_label(one.label)) for one in (rows[0], rows[-1]))))
        self.go_to(number - rows[0].number)

    def go_to(self, index: int) -> None:
        self.index = max(0, min(index, len(self.rows) - 1))
        if self.size.height:
            top = min(self._top, self.index, len(self.rows) - self._rows_in_view)
            self._top = max(top, self.index - self._rows_in_view + 1, 0)
        self.refresh()
        self.post_message(self.Moved())

    def _centre_if_resized(self) -> None:
        """Done while drawing, since waiting for the resize event would draw the table a second time."""
        if self._height != self.size.height:
            self._height = self.size.height
            last_top = len(self.rows) - self._rows_in_view
            self._top = max(0, min(self.index - self._rows_in_view // 2, last_top))

    def _widths(self) -> dict[str, int]:
        total, wide = self.size.width, self.size.width >= _WIDE
        widths = {
            "chapter": self._label_width,
            "title": 16 if wide else 8,
            "goal": 0,
            "hook": 0,
            "strand": 9 if wide else 6,
            "length": 5,
            "state": cell_len(t("board.state_published")),
            "loops": total // 5 if wide else 6,
        }
        spare = max(8, total - sum(widths.values()) - len(widths) + 1)
        return widths | {"goal": spare - spare * 2 // 5, "hook": spare * 2 // 5}

    def _starts(self) -> dict[str, int]:
        starts, left = {}, 0
        for column, width in self._widths().items():
            starts[column] = left
            left += width + 1
        return starts

    def editing_region(self) -> Region:
        """From the cursor's cell to the right edge, since a sentence is wider than its column."""
        left = self._starts()[self.column]
        return Region(left, self.index - self._top + 1, self.size.width - left, 1)

    def render(self) -> Content:
        self._centre_if_resized()
        widths, wide, gap = self._widths(), self.size.width >= _WIDE, Content(" ")
        drawn = [gap.join(_fitted(plain(t(f"board.{name}"), HEADING), size) for name, size in widths.items())]
        for row in self.rows[self._top : self._top + self._rows_in_view]:
            key = row.number, self.size.width
            if key not in self._cells:
                self._cells[key] = {
                    name: _fitted(_cell(row, name, wide), size) for name, size in widths.items()
                }
            cells = dict(self._cells[key])
            if row is self.current:
                cursor = "$background on $primary"
                cells[self.column] = cells[self.column].stylize(cursor)
                drawn.append(gap.join(cells.values()).stylize_before("on $primary 20%"))
            else:
                drawn.append(gap.join(cells.values()))
        return lines(drawn)

    def on_key(self, event: events.Key) -> None:
        page, count = self._rows_in_view, len(self.rows)
        steps = {"up": -1, "down": 1, "pageup": -page, "pagedown": page, "home": -count, "end": count}
        sideways = {"left": -1, "shift+tab": -1, "right": 1, "tab": 1}
        if event.key in steps:
            event.stop()
            self.go_to(self.index + steps[event.key])
        elif event.key in sideways:
            event.stop()
            self.column = EDITABLE[(EDITABLE.index(self.column) + sideways[event.key]) % len(EDITABLE)]
            self.refresh()

    def on_mouse_scroll_down(self) -> None:
        if not self.locked:
            self.go_to(self.index + _WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        if not self.locked:
            self.go_to(self.index - _WHEEL_ROWS)

    def on_click(self, event: events.Click) -> None:
        index = self._top + event.y - 1
        if self.locked:
            self.post_message(self.Chosen())
        elif event.y and index < len(self.rows):
            column = [name for name, left in self._starts().items() if left <= event.x][-1]
            was_here = (index, column) == (self.index, self.column)
            if column in EDITABLE:
                self.column = column
            self.go_to(index)
            if event.button == RIGHT_BUTTON:
                self.post_message(self.MenuWanted())
            elif was_here:
                self.post_message(self.Chosen())
