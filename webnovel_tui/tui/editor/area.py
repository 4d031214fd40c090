"""How prose is typed: keys in order, indents, words, the clipboard, and one door for every edit."""

import asyncio
import re
from bisect import bisect_right
from collections.abc import Callable, Container, Coroutine, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, ClassVar

from textual import events
from textual.actions import SkipAction
from textual.binding import Binding, BindingType
from textual.document._document import EditResult, Location, Selection
from textual.document._edit import Edit
from textual.message import Message
from textual.widgets import TextArea

from webnovel_tui.book import diff, words
from webnovel_tui.book.text import INDENT, MAX_CHARACTERS, count, normalise
from webnovel_tui.i18n import t
from webnovel_tui.tui.editor import clipboard
from webnovel_tui.tui.editor.highlights import line_starts
from webnovel_tui.tui.editor.view import ProseView

# ctrl+a selects everything, as in Word.
_REKEYED = {"home,ctrl+a": "home", "end,ctrl+e": "end", "f7": "ctrl+a"}
_WORD_REACH = 60
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class _Edit(Edit):
    """Keeps the highlights and the count in step, whether it is done, undone or redone."""

    typed: bool = True
    gained: int = 0

    def do(self, text_area: TextArea, record_selection: bool = True) -> EditResult:
        assert isinstance(text_area, ProseArea)
        before = text_area.count_rows(self.top[0], self.bottom[0])
        result = super().do(text_area, record_selection)
        self.gained = text_area.count_rows(self.top[0], result.end_location[0]) - before
        text_area.highlights.follow(self.top, self.bottom, result.end_location)
        text_area.tally(self.gained, self.typed)
        return result

    def undo(self, text_area: TextArea) -> EditResult:
        assert isinstance(text_area, ProseArea)
        assert self._edit_result
        text_area.highlights.follow(self.top, self._edit_result.end_location, self.bottom)
        text_area.tally(-self.gained, self.typed)
        return super().undo(text_area)


class ProseArea(ProseView, inherit_bindings=False):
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

    class Blocked(Message):
        """An edit was tried while `locked`."""

    def __init__(self, text: str = "", *, id: str | None = None) -> None:
        self.locked = False
        self.held = ""  # What was typed while locked, to be put in if the author goes ahead.
        self.indents = False  # Whether a new paragraph is indented, as in a Chinese chapter.
        self.yields: Container[str] = ()  # Keys that belong to the IDE's actions.
        self.complete: Callable[[], object] | None = None  # Tab after part of a word.
        self.revision = 0
        self.characters = count(text)
        self.typed = 0  # The net characters that the author's own edits have added.
        self._blank = False
        super().__init__(normalise(text), id=id)

    def load_text(self, text: str) -> None:
        self.highlights.clear()
        self.revision += 1
        self.characters, self.held = count(text), ""
        self._blank = not self.characters
        super().load_text(normalise(text))

    def in_background(self, work: Callable[[], Coroutine[Any, Any, Any]]) -> None:
        """Beside the keys, which a timer's own callback would hold up."""
        self.run_worker(work)

    def count_rows(self, first: int, last: int) -> int:
        return count("\n".join(self.document[first : last + 1]))

    def tally(self, gained: int, typed: bool) -> None:
        self.revision += 1
        self.characters += gained
        self.typed += gained * typed

    def offset_of(self, location: Location) -> int:
        return sum(map(len, self.document[: location[0]])) + sum(location)

    def location_of(self, offset: int) -> Location:
        starts = line_starts(self.document.lines)
        row = max(0, bisect_right(starts, offset) - 1)
        return self.clamp_visitable((row, offset - starts[row]))

    @property
    def selected_range(self) -> tuple[int, int]:
        start, end = sorted(map(self.offset_of, self.selection))
        return start, end

    @property
    def selected_characters(self) -> int:
        """Part of a heading counts for nothing, as the whole of it does."""
        top, bottom = sorted(self.selection)
        if top[1] and not count(self.document[top[0]]):
            top = min(bottom, (top[0] + 1, 0))
        return count(self.get_text_range(top, bottom))

    def select(self, start: int, end: int) -> None:
        self.selection = Selection(self.location_of(start), self.location_of(end))
        self.history.checkpoint()
        self.call_after_refresh(self.show_caret, True)

    def may_edit(self) -> bool:
        if self.locked:
            self.post_message(self.Blocked())
        return not self.locked

    def edit(self, edit: Edit) -> EditResult:
        text = _clean(edit.text)
        if not self.may_edit():
            self.held += text
        elif self._fits(len(text) - len(self.get_text_range(edit.top, edit.bottom))):
            return super().edit(_Edit(text, edit.top, edit.bottom, edit.maintain_selection_offset))
        return EditResult(self.cursor_location, "")

    def _fits(self, growth: int) -> bool:
        fits = growth <= 0 or self.offset_of(self.document.end) + growth <= MAX_CHARACTERS
        if not fits:
            self.notify(t("editor.too_long_to_add", limit=MAX_CHARACTERS), severity="error", markup=False)
        return fits

    def undo(self) -> None:
        if self.may_edit():
            super().undo()
            self.history.checkpoint()

    def redo(self) -> None:
        if self.may_edit():
            super().redo()

    def _undo_batch(self, edits: Sequence[Edit]) -> None:
        # One at a time: Textual rewraps the wrong lines after a batch whose edits moved each other.
        for edit in reversed(edits):
            super()._undo_batch([edit])

    def _redo_batch(self, edits: Sequence[Edit]) -> None:
        for edit in edits:
            super()._redo_batch([edit])

    def rewrite(self, text: str, typed: bool = True) -> None:
        """Become `text` in one undo step, even while locked. `typed=False` keeps it out of today's count."""
        old, new = self.text, _clean(text)
        if old == new:
            return
        head, tail = diff.shared_ends(old, new)
        cursor, scrolled = diff.follow(old, new, self.offset_of(self.cursor_location)), self.scroll_y
        start, end = self.location_of(head), self.location_of(len(old) - tail)
        self.history.checkpoint()
        super().edit(_Edit(new[head : len(new) - tail], start, end, False, typed))
        self.scroll_to(y=scrolled, animate=False, immediate=True)
        self.move_cursor(self.location_of(cursor))

    def try_rewrite(self, text: str) -> bool:
        """`rewrite` as one of the author's own edits, which a lock or the size limit refuses."""
        allowed = self.may_edit() and self._fits(len(text) - len(self.text))
        if allowed:
            self.rewrite(text)
        return allowed

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return _is_text(character)

    async def _on_key(self, event: events.Key) -> None:
        """Textual applies characters at once and bound keys later, which reorders a burst from an IME."""
        event.prevent_default()
        if event.key in self.yields:
            return
        if bound := self._bindings.key_to_bindings.get(event.key):
            if "_word_" in bound[0].action and not words.ready():
                await asyncio.to_thread(words.load)  # Later keys wait their turn; the screen does not.
            if await self.app.run_action(bound[0].action, self):
                event.stop()
        elif event.key == "enter":
            event.stop()
            self._new_paragraph()
        elif event.key == "tab" and self.indents and self.selection.is_empty and not self.cursor_location[1]:
            event.stop()
            self._put(INDENT)
        elif event.key == "tab" and self.complete and self.selection.is_empty and self._after_word:
            event.stop()
            self.complete()
        elif event.character and _is_text(event.character):
            event.stop()
            self._put(event.character)

    @property
    def _after_word(self) -> bool:
        row, column = self.cursor_location
        return self.document[row][:column][-1:].isalnum()

    async def _on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.prevent_default()
        self._put(event.text)

    def _put(self, text: str) -> None:
        """A chapter's first words get their indent, and a pasted indent does not double ours."""
        (row, column), bottom = sorted(self.selection)
        line = self.document[row]
        if self._blank and self.indents and not line and not text[:1].isascii() and not text[0].isspace():
            text = INDENT + text
        elif text.startswith(INDENT) and line[:column] == INDENT:
            column = 0
        self._blank = False
        self._replace_via_keyboard(text, (row, column), bottom)

    def _new_paragraph(self) -> None:
        """Indented like the last one. Enter on a bare indent leaves a clean empty line behind."""
        (row, column), bottom = sorted(self.selection)
        line = self.document[row]
        indent = line[: len(line) - len(line.lstrip())][:column]
        if self.indents and (line.startswith("#") or not line) and bottom == (row, len(line)):
            indent = self._usual_indent(row)
        start = 0 if line[:column].isspace() else column
        self._replace_via_keyboard("\n" + indent, (row, start), bottom)

    def _usual_indent(self, row: int) -> str:
        above = (line for line in reversed(self.document[:row]) if line.strip() and line[0] != "#")
        line = next(above, INDENT)
        return line[: len(line) - len(line.lstrip())]

    def action_delete_left(self) -> None:
        row, column = self.cursor_location
        if self.selection.is_empty and self.document[row][:column] == INDENT:
            self._delete_via_keyboard((row, 0), (row, column))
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
        self._delete_via_keyboard(start, self.get_cursor_word_right_location() if start == end else end)

    async def _on_click(self, event: events.Click) -> None:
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
            self._delete_via_keyboard(*self.selection)

    async def action_paste(self) -> None:  # type: ignore[override]
        if text := await clipboard.paste(self.app):
            self._put(text)
        else:
            self.notify(t("editor.empty_clipboard"), markup=False)


def _clean(text: str) -> str:
    """Half a surrogate pair, which a Windows console can send, could never be saved."""
    return _SURROGATE.sub("\ufffd", normalise(text))


def _is_text(character: str | None) -> bool:
    """Python calls U+3000, joiners and the newest characters unprintable, so Textual drops them."""
    return character is not None and (character.isprintable() or character >= "\xa0")
