"""A list of any length, narrowed by typed words."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from textual import events
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from webnovel_tui.i18n import t
from webnovel_tui.text.prose import printable
from webnovel_tui.tui.patches.layout import SteadyLayout
from webnovel_tui.tui.widgets import clipboard
from webnovel_tui.tui.widgets.text import HEADING, MUTED, DeferredText, Words, line, plain

PAGE = 150
# As the identity to show, it means the first row.
TOP = "\0"
# Run at once, as in the editor: Textual's bindings act after the rest of a burst from an input method.
_LINE_KEYS = {
    "left": "cursor_left",
    "right": "cursor_right",
    "backspace": "delete_left",
    "ctrl+a": "select_all",
    "ctrl+c": "copy",
    "ctrl+v": "paste",
}


@dataclass(frozen=True)
class Row:
    text: Words | DeferredText
    value: Any = None
    detail: Words = ""
    # Where Enter jumps to.
    chapter: int | None = None
    line: int = 0
    quote: str = ""
    # Keeps the cursor on this row across reloads. By default the text does.
    id: str = ""
    # More words that the filter matches, such as aliases.
    words: str = ""
    heading: bool = False

    @property
    def identity(self) -> str:
        return self.id or str(self.text)


def section(key: str, rows: Iterable[Row]) -> list[Row]:
    found = list(rows)
    return [Row(line(t(key), (str(len(found)), MUTED)), heading=True), *found] if found else []


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _distance(word: str, text: str) -> tuple[bool, bool]:
    """So that "12" finds chapter 12 before 120, and "model" finds Models before "Ask the model"."""
    inexact, later = word not in text.split(), not text.startswith(word)
    return (inexact, later) if word.isdigit() else (later, inexact)


class Rows(OptionList, SteadyLayout):
    """Holds one page of options, since Textual measures every option that it is given."""

    _measured_at = 0

    def __init__(self, wrap: bool = False) -> None:
        super().__init__(markup=False, compact=True, classes="" if wrap else "nowrap")
        self.rows: Sequence[Row] = ()
        self.matches: Sequence[Row] = ()
        self.wanted = ""
        self._shown: list[Row | int] = []  # A number stands for "more", and is the match to turn to.

    def on_resize(self, event: events.Resize) -> None:
        event.prevent_default()  # Textual would measure and draw every row again, whatever the width.

    def _update_lines(self) -> None:
        if (width := self.scrollable_content_region.width) and width != self._measured_at:
            self._measured_at = width
            self._option_render_cache.clear()
            self._line_cache.clear()
        super()._update_lines()

    @property
    def current(self) -> Row | None:
        shown = None if self.highlighted is None else self._shown[self.highlighted]
        return shown if isinstance(shown, Row) else None

    def show(self, rows: Sequence[Row], at: str | None = None) -> None:
        """Replace the rows, with the cursor on the identity `at`, or else where it was."""
        place = self.matches.index(self.current) if self.current and at != TOP else 0
        at = self.current.identity if at is None and self.current else at
        self.rows = rows
        self._match()
        self._turn_to(next((i for i, row in enumerate(self.matches) if row.identity == at), place))

    def narrow(self, wanted: str) -> None:
        self.wanted = wanted
        self._match()
        self._turn_to(0)

    def _match(self) -> None:
        words = _folded(self.wanted).split()
        self.matches = self.rows
        if words:
            texts = ((row, _folded(f"{row.text} {row.words}")) for row in self.rows if not row.heading)
            found = [(row, text) for row, text in texts if all(word in text for word in words)]
            found.sort(key=lambda each: _distance(words[0], each[1]))
            self.matches = [row for row, _ in found]

    def _turn_to(self, index: int) -> None:
        total = len(self.matches)
        start = max(0, min(index - PAGE // 2, total - PAGE))
        end = min(total, start + PAGE)
        self._shown = [
            *([start - 1] if start else []),
            *self.matches[start:end],
            *([end] if end < total else []),
        ]
        self.set_options(
            Option(plain(t("shell.more_rows", count=start if shown < start else total - end), MUTED))
            if isinstance(shown, int)
            else Option(plain(shown.text, HEADING if shown.heading else ""), disabled=shown.heading)
            for shown in self._shown
        )
        usable = [i for i in range(start, end) if not self.matches[i].heading]
        if usable:
            self.highlighted = next((i for i in usable if i >= index), usable[-1]) - start + bool(start)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if self.highlighted is not None and isinstance(more := self._shown[self.highlighted], int):
            self._turn_to(more)

    def action_first(self) -> None:
        self._turn_to(0)

    def action_last(self) -> None:
        self._turn_to(len(self.matches) - 1)


class LineInput(Input):
    """One line of input. It may start with the author's text, and takes the full-width space."""

    def __init__(self, value: str = "", placeholder: str = "", password: bool = False) -> None:
        super().__init__(printable(value), printable(placeholder), password=password, compact=True)
        self.cursor_blink = False

    async def on_key(self, event: events.Key) -> None:
        if event.character == "\u3000":
            self.insert_text_at_cursor(event.character)
        elif event.key in _LINE_KEYS:
            event.stop()
            await self.run_action(_LINE_KEYS[event.key])

    def action_copy(self) -> None:
        if self.selected_text and not self.password:
            clipboard.copy(self.app, self.selected_text)

    def action_cut(self) -> None:
        self.action_copy()
        self.delete_selection()

    async def action_paste(self) -> None:  # type: ignore[override]
        """A key copied from a web page often comes with a line break or two."""
        if words := (await clipboard.paste(self.app)).strip():
            self.replace(printable(words.splitlines()[0]), *self.selection)


class Filter(LineInput):
    """Narrows `rows` as the author types, and passes the arrow keys on to them."""

    def __init__(self, rows: Rows, placeholder: str = "") -> None:
        super().__init__(placeholder=placeholder or t("shell.type_to_filter"))
        self.target = rows

    def on_input_changed(self) -> None:
        if self.value != self.target.wanted:
            self.target.narrow(self.value)

    async def on_key(self, event: events.Key) -> None:
        moves = {"up": "cursor_up", "down": "cursor_down", "pageup": "page_up", "pagedown": "page_down"}
        if event.key in moves:
            event.stop()
            await self.target.run_action(moves[event.key])
