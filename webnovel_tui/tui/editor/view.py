"""How prose is drawn: highlights, a row cache that survives typing, and typewriter scrolling."""

from collections.abc import Iterable
from typing import ClassVar

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual.cache import LRUCache
from textual.expand_tabs import expand_tabs_inline
from textual.geometry import Offset
from textual.reactive import reactive
from textual.strip import Strip
from textual.widgets.text_area import Location

from webnovel_tui.text import inline_notes
from webnovel_tui.text.prose import printable
from webnovel_tui.tui.editor.highlights import Highlights, Span
from webnovel_tui.tui.patches import line_breaking
from webnovel_tui.tui.patches.text_area import PatchedTextArea


class ProseView(PatchedTextArea):
    # Later ones are drawn over earlier ones.
    STYLES = ("heading", "name", "dim", "hint", "warning", "problem", "match")
    COMPONENT_CLASSES: ClassVar[set[str]] = {f"prose--{style}" for style in STYLES}
    DEFAULT_CSS = """
    ProseView, ProseView:focus {
        border: none;
        background: $background;
        /* A scrollbar that vanishes during an undo crashes Textual. */
        overflow-y: scroll;
        scrollbar-size-vertical: 1;
        scrollbar-background: $background;
    }
    ProseView > .prose--problem { color: $text-error; text-style: bold underline; }
    ProseView > .prose--warning { color: $text-warning; text-style: underline; }
    ProseView > .prose--hint { text-style: underline; }
    ProseView > .prose--name { color: $text-accent; }
    ProseView > .prose--match { background: $warning 35%; text-style: bold; }
    ProseView > .prose--heading { text-style: bold; }
    /* Textual's own hides the character under it in a light theme. */
    ProseView:light > .text-area--cursor { color: $background; background: $foreground; }
    ProseView > .prose--dim { color: $foreground 60%; }
    """

    # Keeps the cursor's row in the middle, and dims the other paragraphs.
    typewriter = reactive(False, init=False)

    def __init__(self, text: str = "", *, id: str | None = None) -> None:
        line_breaking.install()
        self.highlights = Highlights()
        self.shows_notes = False  # Whether `%%…%%` is a note, as it is in a chapter.
        self._rows: LRUCache[tuple[str, tuple[Span, ...], int], Strip] = LRUCache(512)
        self._scrolls_past_end = False
        super().__init__(text, id=id, max_checkpoints=10_000, highlight_cursor_line=False)
        self.cursor_blink = False

    def load_text(self, text: str) -> None:
        self._scrolls_past_end = False
        super().load_text(text)

    def set_highlights(self, layer: str, spans: Iterable[Span]) -> None:
        """Replace one layer. Offsets count characters in `text` as it is now."""
        if self.highlights.set(layer, spans, self.document.lines):
            self.refresh()

    def notify_style_update(self) -> None:
        self._rows.clear()
        super().notify_style_update()

    def find_matching_bracket(self, bracket: str, search_from: tuple[int, int]) -> None:
        return None  # Textual would walk the whole chapter from each ASCII bracket.

    def render_line(self, y: int) -> Strip:
        """Rows are cached by what they show, so a keystroke draws only those that it changed."""
        y += self.scroll_offset.y
        width = self.size.width
        if not y and self.placeholder and self.document.lines == [""]:
            words = str(self.placeholder)
            cursor = [Span(0, 1, "cursor")] if self.has_focus else []
            return self._draw(words, (Span(0, len(words), "dim"), *cursor), width)
        if y >= self.row_count:
            return Strip.blank(width, self.rich_style)
        row, section = self.line_and_section(y)
        # The space is where the cursor stands at the end of a paragraph.
        line = self.document[row] + " "
        start, end = [0, *self.wrapped_document.get_offsets(row), len(line)][section : section + 2]
        key = (line[start:end], tuple(self._spans(row, line, start, end)), width)
        strip = self._rows.get(key)
        if strip is None:
            strip = self._rows[key] = self._draw(*key)
        return strip

    def _spans(self, row: int, line: str, start: int, end: int) -> Iterable[Span]:
        cursor_row, cursor_column = self.selection.end
        spans = list(self.highlights.within(row, start, end))
        if line.startswith("#"):
            spans.append(Span(0, end - start, "heading"))
        if self.shows_notes:
            # Found as the row is drawn, so that a note is dim from its first character.
            for note in inline_notes.find(line):
                if note.start < end and note.end > start:
                    spans.append(Span(max(note.start, start) - start, min(note.end, end) - start, "dim"))
        if self.typewriter and row != cursor_row:
            spans.append(Span(0, end - start, "dim"))
        yield from sorted(spans, key=lambda span: self.STYLES.index(span.style))
        top, bottom = sorted(self.selection)
        first, last = max(top, (row, start)), min(bottom, (row, end))
        if first < last:
            yield Span(first[1] - start, last[1] - start, "selection")
        if row == cursor_row and start <= cursor_column < end and self.has_focus and self.show_cursor:
            yield Span(cursor_column - start, cursor_column - start + 1, "cursor")

    def _draw(self, words: str, spans: tuple[Span, ...], width: int) -> Strip:
        words = printable(words)
        text = Text(expand_tabs_inline(words, line_breaking.TAB_CELLS), end="")
        for start, end, style in spans:
            if "\t" in words:
                start, end = (
                    len(expand_tabs_inline(words[:at], line_breaking.TAB_CELLS)) for at in (start, end)
                )
            text.stylize(self._style(style), start, end)
        strip = Strip(text.render(self.app.console), cell_len(text.plain))
        return strip.adjust_cell_length(width).apply_style(self.rich_style)

    def _style(self, name: str) -> Style:
        if name in self.STYLES:
            style = self.get_component_rich_style(f"prose--{name}")
            # A layer that sets no colour of its own lets the one beneath show.
            plain = self.rich_style
            return style.without_color + Style(
                color=None if style.color == plain.color else style.color,
                bgcolor=None if style.bgcolor == plain.bgcolor else style.bgcolor,
            )
        return self.get_component_rich_style(f"text-area--{name}")

    @property
    def _margin(self) -> int:
        """Rows kept free under the cursor, where an input method shows its candidates."""
        return min(3, self.size.height // 6)

    @property
    def spare_rows(self) -> int:
        if self._scrolls_past_end:
            return max(0, self.size.height - 1)
        return self.size.height // 2 if self.typewriter else self._margin

    def scroll_cursor_visible(self, center: bool = False, animate: bool = False) -> Offset:
        """Textual scrolls before the text has grown, which leaves a new last row out of sight."""
        row = self.measure()
        height, top = self.size.height, self.scroll_offset.y
        if self.mouse_selecting:  # The text must not move from under the mouse.
            top = min(row, max(top, row - height + 1))
        elif self.typewriter or (center and not top <= row < top + height):
            top = row - height // 2
        else:
            top = min(row, max(top, row - height + 1 + self._margin))
        if height and top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, immediate=True)
        return Offset()

    def scroll_to_top(self, location: Location) -> None:
        """Put this place on the first row, even if the text ends just below it."""
        self._scrolls_past_end = True
        self.measure()
        self.scroll_to(y=self.wrapped_document.location_to_offset(location).y, animate=False, immediate=True)

    def shows(self, row: int) -> bool:
        """Whether the start of this paragraph is on the screen."""
        return 0 <= self.wrapped_document.location_to_offset((row, 0)).y - self.scroll_y < self.size.height

    def watch_typewriter(self) -> None:
        self.scroll_cursor_visible()

    def on_resize(self) -> None:
        self.call_after_refresh(self.show_caret)

    def show_caret(self, center: bool = False) -> None:
        """Scroll to the cursor, and move the terminal's own there, where an IME shows its candidates."""
        self.scroll_cursor_visible(center)
        if self.has_focus:
            self.app.cursor_position = self.cursor_screen_offset
