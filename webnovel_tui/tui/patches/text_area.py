"""The private parts of Textual's TextArea that the prose editor reads or replaces."""

from collections.abc import Sequence

from textual import events
from textual.geometry import Size
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, Location

from webnovel_tui.tui.patches.layout import SteadyLayout


def end_of_edit(edit: Edit) -> Location:
    """Where the inserted text ends, for an edit that has been done."""
    assert edit._edit_result
    return edit._edit_result.end_location


class PatchedTextArea(TextArea, SteadyLayout):
    @property
    def spare_rows(self) -> int:
        """How far the view may scroll past the last row."""
        return 0

    @property
    def row_count(self) -> int:
        """Rows after wrapping. The public `wrapped_document.height` adds up every line at each call."""
        return len(self.wrapped_document._offset_to_line_info)

    def line_and_section(self, y: int) -> tuple[int, int]:
        """The line that row `y` belongs to, and which of that line's rows it is."""
        return self.wrapped_document._offset_to_line_info[y]

    def bound_action(self, key: str) -> str:
        """The action that this widget binds to `key`, or ""."""
        bindings = self._bindings.key_to_bindings.get(key)
        return bindings[0].action if bindings else ""

    @property
    def mouse_selecting(self) -> bool:
        return self._selecting

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._selecting = True  # Textual sets it only after it has moved the cursor and scrolled.

    def measure(self) -> int:
        """Bring the cursor's offset and the scrollable size up to date. Returns the cursor's row."""
        self._cursor_offset = self.wrapped_document.location_to_offset(self.cursor_location)
        self._refresh_size()
        return self._cursor_offset[1]

    def _refresh_size(self) -> None:
        """Textual's own leaves no room below the last row."""
        self.virtual_size = Size(0, self.row_count + self.spare_rows)
        self._refresh_scrollbars()

    def _undo_batch(self, edits: Sequence[Edit]) -> None:
        """One at a time: Textual rewraps the wrong lines after a batch whose edits moved each other."""
        for edit in reversed(edits):
            super()._undo_batch([edit])

    def _redo_batch(self, edits: Sequence[Edit]) -> None:
        for edit in edits:
            super()._redo_batch([edit])
