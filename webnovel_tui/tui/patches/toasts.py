"""Repairs to how Textual shows notifications."""

from collections.abc import Callable, Iterable
from typing import Any

from textual._compositor import Compositor
from textual.geometry import Region
from textual.notifications import Notifications
from textual.screen import Screen
from textual.strip import Strip
from textual.widgets._toast import Toast, ToastRack

_chop, _show = Compositor._render_chops, ToastRack.show


def _chop_round_toasts(self: Compositor, crop: Region, is_painted: Callable[[int], bool]) -> Any:
    """Textual cuts a row at every edge, even a hidden one, and blanks a wide character that is cut."""
    chops: Any = _chop(self, crop, is_painted)
    for widget, (region, clip) in self.visible_widgets.items():
        if isinstance(widget, Toast) and (shown := region.intersection(clip)) and shown.overlaps(crop):
            rows = widget.render_lines(shown.translate(-region.offset))
            for y, row in zip(shown.line_range, rows, strict=True):
                if not is_painted(y):
                    continue
                for x in chops[y].keys() & shown.column_range:
                    chops[y][x] = row.adjust_cell_length(shown.width) if x == shown.x else Strip([], 0)
    return chops


def _show_without_gaps(self: ToastRack, notifications: Notifications) -> None:
    """Textual leaves the holder of a cleared toast behind, and each one pushes the next a row down."""
    wanted = set(map(self._toast_id, notifications))
    self.remove_children([holder for holder in self.children if holder.id not in wanted])
    _show(self, notifications)


def install() -> None:
    ToastRack.show = _show_without_gaps  # type: ignore[method-assign]
    Compositor._render_chops = _chop_round_toasts  # type: ignore[method-assign, assignment]


def hide_on(screens: Iterable[Screen[Any]]) -> None:
    """A screen behind a dialog would go on showing its own copy of each. It shows them again on resuming."""
    for screen in screens:
        screen.query_children(ToastRack).set(display=False)
