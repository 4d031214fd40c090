"""Dialogs that show a list or a text. Each answers None when the author backs out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.i18n import t
from webnovel_tui.tui.patches import toasts
from webnovel_tui.tui.widgets.links import Link, Links
from webnovel_tui.tui.widgets.rows import Filter, Row, Rows
from webnovel_tui.tui.widgets.text import MUTED, Words, hint, line, plain

Answer = TypeVar("Answer")
# A key, its label, and what it does.
DialogKey = tuple[str, str, Callable[[], object]]
# Rows that the keys 1 to 9 can pick.
_DIGITS = 9
_LONG_TEXT_CELLS = 900


class Dialog(ModalScreen[Answer | None]):
    """A titled box with clickable keys. Subclasses give `body` and `keys`; `large` fills the screen."""

    CLOSE = "shell.cancel"

    def __init__(self, title: str, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.heading = title.removesuffix("…")  # Often the label of the action that opened it.
        self._warned_of = ""

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def keys(self) -> Sequence[DialogKey]:
        return ()

    def unsaved_text(self) -> str:
        """Typed text that closing the dialog would lose."""
        return ""

    def may_drop(self) -> bool:
        """False, with a warning, the first time that text would be lost: Esc also cancels an IME."""
        words, warned = self.unsaved_text(), self._warned_of
        self._warned_of = words
        if words and words != warned:
            self.notify(t("shell.unkept"), severity="warning", markup=False)
        return words in ("", warned)

    def back_out(self) -> None:
        if self.may_drop():
            self.answer(None)

    def _all_keys(self) -> list[DialogKey]:
        return [*self.keys(), ("escape", t(self.CLOSE), self.back_out)]

    def compose(self) -> ComposeResult:
        links = [Link(hint(key, label), run) for key, label, run in self._all_keys()]
        box = Vertical(*self.body(), Links(links, rows=3, classes="dialog-keys"), classes="dialog")
        box.border_title = plain(self.heading)
        yield box

    def on_screen_resume(self) -> None:
        toasts.hide_on(self.app.screen_stack[:-1])

    def _long_message(self) -> Widget | None:
        return next((one for one in self.query(".dialog-message") if one.max_scroll_y), None)

    def on_resize(self) -> None:
        self.call_after_refresh(self._offer_paging)

    def _offer_paging(self) -> None:
        for box in self.query(".dialog"):
            box.border_subtitle = plain(t("shell.more_text")) if self._long_message() else None

    def answer(self, value: Answer | None) -> None:
        if self.is_active:  # A second Enter may already be on its way.
            self.dismiss(value)

    def on_key(self, event: events.Key) -> None:
        for key, _, run in self._all_keys():
            if key in (event.key, event.character):
                event.stop()
                run()
                return
        if event.key in ("pageup", "pagedown") and (message := self._long_message()):
            event.stop()
            if event.key == "pageup":
                message.scroll_page_up(animate=False)
            else:
                message.scroll_page_down(animate=False)


class Choose(Dialog[Any]):
    """Answers with the chosen row's value. A short list is picked by digit, and a long one is filtered."""

    AUTO_FOCUS = "Filter, Rows"

    def __init__(
        self,
        title: str,
        rows: Sequence[Row],
        message: Words = "",
        at: object = None,
        filterable: bool | None = None,
        preview: Callable[[Any], object] = lambda value: None,
    ) -> None:
        super().__init__(title)
        self.preview = preview
        self.message = message
        self.filterable = len(rows) > _DIGITS if filterable is None else filterable
        self.at = next((row.identity for row in rows if at is not None and row.value == at), "")
        self.numbered = [] if self.filterable else [row for row in rows if not row.heading][:_DIGITS]
        self.choices = [self._numbered(row) for row in rows]
        self.rows = Rows(wrap=not self.filterable)
        self.note = Static(classes="dialog-note")
        self.note.display = any(str(row.detail) for row in rows)
        self.nothing = Static(plain(t("shell.no_match"), MUTED))
        self.nothing.display = False
        self.set_class(self.filterable, "steady")

    def _numbered(self, row: Row) -> Row:
        if row.heading or not self.numbered:
            return row
        text = line((str(self.numbered.index(row) + 1) if row in self.numbered else "·", MUTED), row.text)
        return Row(text, row.value, row.detail, id=row.identity)

    def body(self) -> Iterable[Widget]:
        if str(self.message):
            yield VerticalScroll(Static(plain(self.message)), classes="dialog-message", can_focus=False)
        if self.filterable:
            yield from (Filter(self.rows), self.nothing)
        yield from (self.rows, self.note)

    def keys(self) -> Sequence[DialogKey]:
        return [("enter", t("shell.choose"), self.pick)]

    def on_mount(self) -> None:
        self.rows.show(self.choices, self.at)

    def pick(self) -> None:
        for typed in self.query(Filter):
            typed.on_input_changed()  # Enter may arrive in the same burst as the words.
        if self.rows.current:
            self.answer(self.rows.current.value)

    def on_input_changed(self) -> None:
        self.nothing.display = not self.rows.matches
        self.note.visible = bool(self.rows.matches)

    def on_option_list_option_selected(self) -> None:
        self.pick()

    def on_option_list_option_highlighted(self) -> None:
        self.note.update(plain(self.rows.current.detail if self.rows.current else ""))
        if self.rows.current:
            self.preview(self.rows.current.value)

    def on_key(self, event: events.Key) -> None:
        digit = event.character or ""
        if digit.isdecimal() and 0 < int(digit) <= len(self.numbered):
            self.answer(self.numbered[int(digit) - 1].value)


class KeyCatcher(Dialog[str]):
    """Answers with the next key pressed."""

    def __init__(self, title: str, message: str) -> None:
        super().__init__(title)
        self.message = message

    def body(self) -> Iterable[Widget]:
        yield Static(plain(self.message))

    def on_key(self, event: events.Key) -> None:
        if event.key != "escape":
            event.stop()
            self.answer(event.key)


class Viewer(Dialog[str]):
    """A text to read. `keys` maps a key to its label, and the key pressed is the answer."""

    CLOSE = "shell.close"

    def __init__(self, title: str, text: Words, keys: Mapping[str, str] | None = None) -> None:
        self.text = plain(text)
        super().__init__(title, "large" if self.text.cell_length > _LONG_TEXT_CELLS else "")
        self.answers = keys or {}

    def body(self) -> Iterable[Widget]:
        yield VerticalScroll(Static(self.text), classes="dialog-text")

    def keys(self) -> Sequence[DialogKey]:
        return [(key, label, partial(self.answer, key)) for key, label in self.answers.items()]
