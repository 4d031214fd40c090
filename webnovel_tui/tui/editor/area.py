"""Keys, paste and clicks in the editor: typing order, paragraph indents, word moves and the clipboard."""

import asyncio
from collections.abc import Callable, Container, Coroutine
from dataclasses import replace
from itertools import accumulate
from typing import Any, ClassVar

from textual import events
from textual.actions import SkipAction
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import TextArea
from textual.widgets.text_area import Location, Selection

from webnovel_tui.i18n import t
from webnovel_tui.text import inline_notes, words
from webnovel_tui.text.prose import INDENT
from webnovel_tui.tui.editor.edits import EditedProse
from webnovel_tui.tui.widgets import clipboard
from webnovel_tui.tui.widgets.links import RIGHT_BUTTON

# ctrl+a selects everything, as in Word.
_REKEYED = {"home,ctrl+a": "home", "end,ctrl+e": "end", "f7": "ctrl+a"}
# Characters on each side of the cursor that are segmented into words.
_WORD_REACH = 60


class ProseArea(EditedProse, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            replace(each, key=_REKEYED.get(each.key, each.key))
            for each in TextArea.BINDINGS
            if isinstance(each, Binding) and each.key != "f6"
        ),
        Binding("ctrl+delete", "delete_word_right", show=False),
        Binding("ctrl+home", "cursor_edge(False)", show=False),
        Binding("ctrl+end", "cursor_edge(True)", show=False),
        Binding("ctrl+shift+home", "cursor_edge(False, True)", show=False),
        Binding("ctrl+shift+end", "cursor_edge(True, True)", show=False),
    ]

    class MenuWanted(Message):
        """The text was clicked with the right button."""

    def __init__(self, text: str = "", *, id: str | None = None) -> None:
        self.indents = False  # Whether a new paragraph is indented, as in a Chinese chapter.
        self.action_keys: Container[str] = ()  # Keys that belong to the IDE's actions.
        self.complete: Callable[[], object] | None = None  # Called for Tab after part of a word.
        self._just_opened = False
        super().__init__(text, id=id)

    def load_text(self, text: str) -> None:
        super().load_text(text)
        self._just_opened = True

    def in_background(self, work: Callable[[], Coroutine[Any, Any, Any]]) -> None:
        """Run `work` in a worker. As a timer's own callback it would delay keys."""
        self.run_worker(work)

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return _is_text(character)

    async def on_key(self, event: events.Key) -> None:
        """Textual applies characters at once and bound keys later, which reorders a burst from an IME."""
        event.prevent_default()
        if event.key in self.action_keys:
            return
        if action := self.bound_action(event.key):
            if "_word_" in action and not words.ready():
                await asyncio.to_thread(words.load)  # Later keys wait their turn; the screen does not.
            if await self.app.run_action(action, self):
                event.stop()
        elif event.key == "enter":
            event.stop()
            if not self._leave_note():
                self._new_paragraph()
        elif event.key == "tab" and self.indents and self.selection.is_empty and not self.cursor_location[1]:
            event.stop()
            self._insert_typed(INDENT)
        elif event.key == "tab" and self.complete and self.selection.is_empty and self._after_word:
            event.stop()
            self.complete()
        elif event.character and _is_text(event.character):
            event.stop()
            self._insert_typed(event.character)

    @property
    def _after_word(self) -> bool:
        row, column = self.cursor_location
        return self.document[row][:column][-1:].isalnum()

    async def on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.prevent_default()
        self._insert_typed(event.text)

    def _type_over(self, text: str, start: Location, end: Location) -> None:
        self.replace(text, start, end, maintain_selection_offset=False)

    def _erase(self, start: Location, end: Location) -> None:
        self.delete(start, end, maintain_selection_offset=False)

    def _insert_typed(self, text: str) -> None:
        """First words on a chapter's empty last line get an indent, and a pasted one is not doubled."""
        (row, column), bottom = sorted(self.selection)
        line = self.document[row]
        begins = self._just_opened and not line and (not self.characters or bottom == self.document.end)
        if begins and self.indents and not text[:1].isascii() and not text[0].isspace():
            text = self._usual_indent(row) + text
        elif text.startswith(INDENT) and line[:column] == INDENT:
            column = 0
        self._just_opened = False
        self._type_over(text, (row, column), bottom)

    def _leave_note(self) -> bool:
        """Enter ends a one-line note. A line break in it would make a note of the next paragraph too."""
        row, column = self.cursor_location
        note = inline_notes.around(self.document[row], column)
        if not (note and self.shows_notes and self.selection.is_empty):
            return False
        self.move_cursor((row, note.end))
        return True

    def _new_paragraph(self) -> None:
        """Indented like the last one. Enter on a bare indent leaves a clean empty line behind."""
        (row, column), bottom = sorted(self.selection)
        line = self.document[row]
        indent = line[: len(line) - len(line.lstrip())][:column]
        if self.indents and (line.startswith("#") or not line) and bottom == (row, len(line)):
            indent = self._usual_indent(row)
        start = 0 if line[:column].isspace() else column
        self._just_opened = False
        self._type_over("\n" + indent, (row, start), bottom)

    def _usual_indent(self, row: int) -> str:
        above = (line for line in reversed(self.document[:row]) if line.strip() and line[0] != "#")
        line = next(above, INDENT)
        return line[: len(line) - len(line.lstrip())]

    def action_delete_left(self) -> None:
        row, column = self.cursor_location
        if self.selection.is_empty and self.document[row][:column] == INDENT:
            self._erase((row, 0), (row, column))
        else:
            super().action_delete_left()

    def action_cursor_edge(self, end: bool, select: bool = False) -> None:
        self.move_cursor(self.document.end if end else (0, 0), select=select)

    def _words_near(self, row: int, column: int) -> list[tuple[int, int]]:
        start = max(0, column - _WORD_REACH)
        pieces = words.cut(self.document[row][start : column + _WORD_REACH])
        ends = list(accumulate(map(len, pieces), initial=start))
        return [(ends[at], ends[at + 1]) for at, piece in enumerate(pieces) if piece.strip()]

    def get_cursor_word_left_location(self) -> Location:
        row, column = self.cursor_location
        if not column:
            return self.get_cursor_left_location()
        return row, max((start for start, _ in self._words_near(row, column) if start < column), default=0)

    def get_cursor_word_right_location(self) -> Location:
        row, column = self.cursor_location
        length = len(self.document[row])
        if column == length:
            return self.get_cursor_right_location()
        return row, min((end for _, end in self._words_near(row, column) if end > column), default=length)

    def action_delete_word_right(self) -> None:
        start, end = self.selection
        self._erase(start, self.get_cursor_word_right_location() if start == end else end)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == RIGHT_BUTTON:
            event.prevent_default()  # Textual would drop the selection that the menu is to act on.
            self.post_message(self.MenuWanted())

    async def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        row, column = self.cursor_location
        if event.chain == 2:
            await asyncio.to_thread(words.load)
            for start, end in self._words_near(row, column):
                if start <= column < end:
                    self.selection = Selection((row, start), (row, end))
        elif event.chain == 3:
            self.select_line(row)

    def action_copy(self) -> None:
        if not self.selected_text:
            raise SkipAction
        clipboard.copy(self.app, self.selected_text)

    def action_cut(self) -> None:
        if self.selected_text and self.may_edit():
            self.action_copy()
            self._erase(*self.selection)

    async def action_paste(self) -> None:  # type: ignore[override]
        if text := await clipboard.paste(self.app):
            self._insert_typed(text)
        else:
            self.notify(t("editor.empty_clipboard"), markup=False)


def _is_text(character: str | None) -> bool:
    """Python calls U+3000, joiners and the newest characters unprintable, so Textual drops them."""
    return character is not None and (character.isprintable() or character >= "\xa0")
