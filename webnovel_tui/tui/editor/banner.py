"""The warning line above the text. It stays until its cause is gone, and never takes the focus."""

from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets import Static

from webnovel_tui.text.prose import printable
from webnovel_tui.tui.widgets import links


class BannerOffer(NamedTuple):
    """What a feature has to say about the open chapter, and the action that deals with it."""

    words: str
    button: str
    action: str
    locks: bool = False


class Banner(Horizontal):
    DEFAULT_CSS = """
    Banner {
        display: none; height: auto; padding: 0 1;
        background: $warning-muted; color: $text-warning;
        &.-alarm { background: $error; color: $text; text-style: bold; }
        Static { width: 1fr; }
        Links { width: auto; margin-left: 1; }
    }
    """

    class Pressed(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self._shown = "", ""
        self._label = Static(markup=False)
        self._button = links.Links()

    def compose(self) -> ComposeResult:
        yield self._label
        yield self._button

    def show(self, words: str = "", button: str = "", alarm: bool = False) -> None:
        """With no words, it goes away."""
        if (words, button) != self._shown:
            self._shown = words, button
            self.display, self._button.display = bool(words), bool(button)
            self._label.update(f"! {printable(words)}")
            self._button.show([links.button(button, lambda: self.post_message(self.Pressed()))])
            self.set_class(alarm, "-alarm")
            if alarm:
                self.app.bell()
