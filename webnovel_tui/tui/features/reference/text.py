"""Prose to read but not to edit. It has no cursor, and keeps its place when its width changes."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.geometry import Offset
from textual.scrollbar import ScrollBar
from textual.widgets.text_area import Location

from webnovel_tui.text.prose import locate
from webnovel_tui.tui.editor.highlights import Span, line_starts
from webnovel_tui.tui.editor.view import ProseView
from webnovel_tui.tui.widgets import clipboard

# How much of a long paragraph is shown before a hit inside it.
_CHARACTERS_BEFORE = 60


class ReferenceText(ProseView, inherit_bindings=False):
    DEFAULT_CSS = "ReferenceText { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "scroll_up", show=False),
        Binding("down", "scroll_down", show=False),
        Binding("pageup", "page_up", show=False),
        Binding("pagedown", "page_down", show=False),
        Binding("home,ctrl+home", "scroll_home", show=False),
        Binding("end,ctrl+end", "last_page", show=False),
        Binding("ctrl+a", "select_all", show=False),
        Binding("ctrl+c", "copy", show=False),
    ]

    def __init__(self) -> None:
        # The place to put on the first row, once the text has been wrapped to the widget's width.
        self._wanted: Location | None = None
        super().__init__()
        self.read_only = True
        self.show_cursor = False

    @property
    def top(self) -> Location:
        """The place on the first row."""
        return self._wanted or self.wrapped_document.offset_to_location(Offset(0, self.scroll_offset.y))

    def show(self, text: str, line: int, quote: str) -> None:
        """Start at `quote`, sought from the 1-based `line` on and then anywhere; or else at the line."""
        self.load_text(text)
        starts = line_starts(self.document.lines)
        row = min(max(0, line - 1), len(starts) - 1)
        place, spans = (row, 0), []
        if passage := locate(text[starts[row] :], quote) or locate(text, quote):
            start = text.find(passage, starts[row]) if passage in text[starts[row] :] else text.find(passage)
            row = text.count("\n", 0, start)
            place = row, max(0, start - starts[row] - _CHARACTERS_BEFORE)
            spans.append(Span(start, start + len(passage), "match"))
        self.set_highlights("pointed", spans)
        self._go_to(place)

    def update_text(self, text: str) -> None:
        """A newer version of the same text."""
        if text != self.text:
            place = self.top
            self.load_text(text)
            self.set_highlights("pointed", [])
            self._go_to(place)

    def _go_to(self, place: Location) -> None:
        self._wanted = place
        self.call_after_refresh(self.show_caret)

    def on_resize(self) -> None:
        self._wanted = self.top  # This handler runs before Textual's own wraps the text again.

    def show_caret(self, center: bool = False) -> None:
        """There is no caret, so after a resize the reader's place is shown instead."""
        if self._wanted and self.size.width:
            place, self._wanted = self.clamp_visitable(self._wanted), None
            self.scroll_to_top(place)

    def scroll_cursor_visible(self, center: bool = False, animate: bool = False) -> Offset:
        return super().scroll_cursor_visible() if self.mouse_selecting else Offset()

    @property
    def cursor_screen_offset(self) -> Offset:
        """Textual moves the terminal's cursor here on a scroll, away from an input method's window."""
        return self.app.cursor_position

    def focus_on_click(self) -> bool:
        return not isinstance(self.app.mouse_over, ScrollBar)

    def scroll_half_page(self, direction: int) -> None:
        """Only half, so that the eye keeps its place."""
        self.show_caret()  # A jump that is still pending would undo this scroll.
        self.scroll_relative(y=direction * max(1, self.size.height // 2), animate=False, immediate=True)

    def action_last_page(self) -> None:
        self.scroll_to(y=max(0, self.row_count - self.size.height), animate=False)

    def action_copy(self) -> None:
        if self.selected_text:
            clipboard.copy(self.app, self.selected_text)
