"""Every edit passes through here, which enforces the lock and the size limit and counts characters."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from textual.message import Message
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult, Location, Selection

from webnovel_tui.i18n import t
from webnovel_tui.text import chapter_notes, diff, inline_notes
from webnovel_tui.text.prose import MAX_CHARACTERS, count, normalise
from webnovel_tui.tui.editor.highlights import Span, line_starts
from webnovel_tui.tui.editor.view import ProseView
from webnovel_tui.tui.patches.text_area import end_of_edit

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class _Edit(Edit):
    """Keeps the highlights and the count in step, whether it is done, undone or redone."""

    typed: bool = True
    gained: int = 0

    def do(self, text_area: TextArea, record_selection: bool = True) -> EditResult:
        assert isinstance(text_area, EditedProse)
        before = text_area.rows_text(self.top[0], self.bottom[0])
        result = super().do(text_area, record_selection)
        after = text_area.rows_text(self.top[0], result.end_location[0])
        text_area.highlights.follow(self.top, self.bottom, result.end_location)
        if text_area.notice_notes(before, after):
            self.gained = count(text_area.text) - text_area.characters
        else:
            self.gained = count(after) - count(before)
        text_area.count_edit(self.gained, self.typed)
        return result

    def undo(self, text_area: TextArea) -> EditResult:
        assert isinstance(text_area, EditedProse)
        text_area.highlights.follow(self.top, end_of_edit(self), self.bottom)
        text_area.count_edit(-self.gained, self.typed)
        result = super().undo(text_area)
        text_area.notice_notes("", text_area.text)
        return result


class EditedProse(ProseView):
    class Blocked(Message):
        """An edit was tried while `locked`."""

    def __init__(self, text: str = "", *, id: str | None = None) -> None:
        self.locked = False
        self.held = ""  # What was typed while locked, to be put in if the author goes ahead.
        self.revision = 0
        self.characters = count(text)
        self._may_hold_notes = chapter_notes.may_hold_notes(text)
        self._has_long_notes = False
        self.typed = 0  # The net characters that the author's own edits have added.
        self.typed_in_all = 0  # The same over every file, which saving does not reset.
        super().__init__(normalise(text), id=id)

    def load_text(self, text: str) -> None:
        self.highlights.clear()
        self.revision += 1
        self.characters, self.held = count(text), ""
        self._may_hold_notes = chapter_notes.may_hold_notes(text)
        super().load_text(normalise(text))
        self._mark_long_notes()

    def rows_text(self, first: int, last: int) -> str:
        return "\n".join(self.document[first : last + 1])

    def notice_notes(self, before: str, after: str) -> bool:
        """Given the edited rows, whether a note may span rows, or did. Then no row can be counted alone."""
        had_long_notes = self._has_long_notes
        if had_long_notes or _may_pair_anew(before, after):
            self._mark_long_notes()
        self._may_hold_notes = self._may_hold_notes or chapter_notes.may_hold_notes(after)
        return self._may_hold_notes or had_long_notes or self._has_long_notes

    def _mark_long_notes(self) -> None:
        """Dim the notes of several lines. One within a line is found as that line is drawn."""
        notes = inline_notes.multiline(self.text)
        if self.shows_notes and (notes or self._has_long_notes):
            self.set_highlights("notes", [Span(start, end, "dim") for start, end in notes])
        self._has_long_notes = bool(notes)

    def count_edit(self, gained: int, typed: bool) -> None:
        self.revision += 1
        self.characters += gained
        if typed:
            self.typed += gained
            self.typed_in_all += gained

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
        """Headings are not counted, even when only part of one is selected."""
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

    def rewrite(self, text: str, typed: bool = True) -> None:
        """Set `text` in one undo step, even while locked. `typed=False` keeps it out of today's count."""
        old, new = self.text, _clean(text)
        if old == new:
            return
        head, tail = diff.shared_ends(old, new)
        cursor, scrolled = diff.follow(old, new, self.offset_of(self.cursor_location)), self.scroll_y
        start, end = self.location_of(head), self.location_of(len(old) - tail)
        self.history.checkpoint()
        super().edit(
            _Edit(new[head : len(new) - tail], start, end, maintain_selection_offset=False, typed=typed)
        )
        self.scroll_to(y=scrolled, animate=False, immediate=True)
        self.move_cursor(self.location_of(cursor))

    def try_rewrite(self, text: str) -> bool:
        """`rewrite` as one of the author's own edits, which a lock or the size limit refuses."""
        allowed = self.may_edit() and self._fits(len(text) - len(self.text))
        if allowed:
            self.rewrite(text)
        return allowed


def _may_pair_anew(before: str, after: str) -> bool:
    """False for ordinary typing, in or beside a closed note too, which then reads only its own row."""
    marked = inline_notes.has_mark(before), inline_notes.has_mark(after)
    if not all(marked):
        return any(marked)
    return any("\n" in rows or inline_notes.unclosed(rows) for rows in (before, after))


def _clean(text: str) -> str:
    """Replace lone surrogates, which a Windows console can send and UTF-8 cannot encode."""
    return _SURROGATE.sub("\ufffd", normalise(text))
