"""The line under the text: what is wrong at the cursor, the counts, and whether all is saved."""

from collections.abc import Callable

from textual.content import Content
from textual.widget import Widget

from webnovel_tui.checks.style.marks import is_chinese
from webnovel_tui.i18n import t
from webnovel_tui.text.prose import body
from webnovel_tui.tui.editor.area import ProseArea
from webnovel_tui.tui.widgets.text import MUTED, line, pad, plain

_REDRAW_SECONDS = 0.15
_REMARK_ROOM = 12
_SAMPLE = 600


class StatusLine(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "StatusLine { height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }"

    def __init__(self, area: ProseArea) -> None:
        super().__init__()
        self.area = area
        self.target = 0
        self.remark: Callable[[], Content] = Content
        self._unsaved = self._due = False

    def show_state(self, unsaved: bool) -> None:
        self._unsaved = unsaved
        self.redraw_soon()

    def redraw_soon(self) -> None:
        """Delayed, so that a keystroke's own paint has only the text to draw."""
        if not self._due:
            self._due = True
            self.set_timer(_REDRAW_SECONDS, self._redraw)

    def _redraw(self) -> None:
        self._due = False
        self.refresh()

    def _words(self) -> str:
        """English is measured in words as well."""
        text = self.area.text
        if not self.area.characters or is_chinese(body(text[:_SAMPLE])):
            return ""
        return t("editor.words", count=sum(any(map(str.isalnum, word)) for word in body(text).split()))

    def render(self) -> Content:
        area, remark = self.area, self.remark()
        length = f"{area.characters:,}" + (f" / {self.target:,}" if self.target else "")
        selected = area.selected_characters
        selection = t("editor.selected", count=selected) if selected else ""
        total = t("editor.length", length=length)
        saved = t("editor.unsaved" if self._unsaved else "editor.all_saved")
        figures = plain(" · ".join(filter(None, (selection, total, self._words(), saved))), MUTED)
        if figures.cell_length > self.size.width:  # Whether it is saved matters more than the length.
            figures = plain(f"{selection or total} · {saved}", MUTED)
        room = self.size.width - figures.cell_length - 1
        if remark.cell_length > max(room, _REMARK_ROOM) and not selected:
            return remark
        return line(pad(remark.truncate(max(0, room), ellipsis=True), room), figures)
