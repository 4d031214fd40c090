"""`Rows`, a list of any length, with the one-line input and the filter box that narrows it."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from textual import events
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from webnovel_tui.i18n import t
from webnovel_tui.text.prose import printable
from webnovel_tui.tui.patches.option_list import SteadyOptionList
from webnovel_tui.tui.widgets import clipboard
from webnovel_tui.tui.widgets.text import HEADING, MUTED, DeferredText, Words, line, plain

PAGE = 150
# Pass this as `at` to put the cursor on the first row.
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


def _match_rank(word: str, text: str) -> tuple[bool, bool]:
    """Sort key, so that "12" finds chapter 12 before 120, and "model" Models before "Ask the model"."""
    inexact, later = word not in text.split(), not text.startswith(word)
    return (inexact, later) if word.isdigit() else (later, inexact)


def _more_option(count: int) -> Option:
    return Option(plain(t("shell.more_rows", count=count), MUTED))


class Rows(SteadyOptionList):
    """Holds one page of options, since Textual measures every option that it is given."""

    def __init__(self, wrap: bool = False) -> None:
        super().__init__(markup=False, compact=True, classes="" if wrap else "nowrap")
        self.rows: Sequence[Row] = ()
        self.matches: Sequence[Row] = ()
        self.wanted = ""
        self._shown: list[Row | int] = []  # An int is a "more" row, and the index that it leads to.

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
        self.show_page_at(next((i for i, row in enumerate(self.matches) if row.identity == at), place))

    def narrow(self, wanted: str) -> None:
        self.wanted = wanted
        self._match()
        self.show_page_at(0)

    def _match(self) -> None:
        words = _folded(self.wanted).split()
        self.matches = self.rows
        if words:
            texts = ((row, _folded(f"{row.text} {row.words}")) for row in self.rows if not row.heading)
            found = [(row, text) for row, text in texts if all(word in text for word in words)]
            found.sort(key=lambda each: _match_rank(words[0], each[1]))
            self.matches = [row for row, _ in found]

    def show_page_at(self, index: int) -> None:
        """Show the page around this match, with the cursor on it."""
        total = len(self.matches)
        start = max(0, min(index - PAGE // 2, total - PAGE))
        end = min(total, start + PAGE)
        self._shown = list(self.matches[start:end])
        options = [
            Option(plain(row.text, HEADING if row.heading else ""), disabled=row.heading)
            for row in self.matches[start:end]
        ]
        if start:
            self._shown.insert(0, start - 1)
            options.insert(0, _more_option(start))
        if end < total:
            self._shown.append(end)
            options.append(_more_option(total - end))
        self.set_options(options)
        usable = [i for i in range(start, end) if not self.matches[i].heading]
        if usable:
            chosen = next((i for i in usable if i >= index), usable[-1])
            self.highlighted = chosen - start + (1 if start else 0)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if self.highlighted is not None and isinstance(more := self._shown[self.highlighted], int):
            self.show_page_at(more)

    def action_first(self) -> None:
        self.show_page_at(0)

    def action_last(self) -> None:
        self.show_page_at(len(self.matches) - 1)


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
