"""Dialogs in which the key that brought a result up also approves it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from textual import events
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.tui.editor.diffscreen import DiffScreen
from webnovel_tui.tui.editor.diffview import DiffView
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Choose, Dialog, DialogKey
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import Words, plain


def _is_next(ide: Ide, event: events.Key) -> bool:
    return event.key == ide.registry.actions["next_step"].key


class Approval(Dialog[str]):
    """Answers with the key that was pressed. `choices` maps each key to its label, and starts with Enter."""

    CLOSE = "steps.later"

    def __init__(self, ide: Ide, title: str, choices: Mapping[str, str], text: Words = "") -> None:
        super().__init__(title, "large")
        self.ide, self.choices, self.text = ide, choices, text

    def body(self) -> Iterable[Widget]:
        yield VerticalScroll(Static(plain(self.text)), classes="dialog-text")

    def keys(self) -> Sequence[DialogKey]:
        return [(key, label, partial(self.answer, key)) for key, label in self.choices.items()]

    def on_key(self, event: events.Key) -> None:
        if "enter" in self.choices and _is_next(self.ide, event):
            event.stop()
            self.answer("enter")


class StepChoices(Choose):
    """Ways to take a step. Its key takes the one under the cursor."""

    def __init__(
        self, ide: Ide, title: str, ways: Mapping[str, Words], why: Words = "", at: str = ""
    ) -> None:
        super().__init__(title, [Row(text, way) for way, text in ways.items()], why, at, filterable=False)
        self.ide = ide

    def on_key(self, event: events.Key) -> None:
        if _is_next(self.ide, event):
            event.stop()
            self.pick()


class Hunks(DiffScreen):
    def __init__(self, ide: Ide, title: str, view: DiffView, about: Words = "") -> None:
        super().__init__(title, view, about)
        self.ide = ide

    def on_key(self, event: events.Key) -> None:
        if _is_next(self.ide, event):
            event.stop()
            self.answer(self.view.result)
