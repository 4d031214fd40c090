"""A line above the text that stays until its cause is gone, and takes no keys away from typing."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widgets import Button, Static

from webnovel_tui.book.text import printable


class Banner(Horizontal):
    DEFAULT_CSS = """
    Banner {
        display: none; height: auto; padding: 0 1;
        background: $warning-muted; color: $text-warning;
        &.-alarm { background: $error; color: $text; text-style: bold; }
        Static { width: 1fr; }
        Button { min-width: 6; margin-left: 1; }
    }
    """

    class Pressed(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self._shown = "", ""
        self._label = Static(markup=False)
        self._button = Button(compact=True)
        self._button.can_focus = False

    def compose(self) -> ComposeResult:
        yield self._label
        yield self._button

    def show(self, words: str = "", button: str = "", alarm: bool = False) -> None:
        """With no words, it goes away."""
        if (words, button) != self._shown:
            self._shown = words, button
            self.display, self._button.display = bool(words), bool(button)
            self._label.update(f"! {printable(words)}")
            self._button.label = Content(button)
            self.set_class(alarm, "-alarm")
            if alarm:
                self.app.bell()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        self.post_message(self.Pressed())
