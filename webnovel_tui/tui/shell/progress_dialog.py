"""A dialog shown while a job prepares another dialog, so that no typing lands in that one by mistake."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.errors import Cancelled
from webnovel_tui.job import Job
from webnovel_tui.tui.shell.bars import JobBar
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Dialog
from webnovel_tui.tui.widgets.text import plain

T = TypeVar("T")


class ProgressDialog(Dialog[bool], Generic[T]):
    CLOSE = "plan.stop"

    def __init__(self, ide: Ide, title: str, work: Callable[[Job], T], classes: str) -> None:
        super().__init__(title, classes)
        self.ide, self.work = ide, work
        self.words = Static()
        self.scroll = VerticalScroll(self.words, classes="dialog-text")
        self.outcome: list[T | Exception] = []

    def body(self) -> Iterable[Widget]:
        yield self.scroll

    def compose(self) -> Iterable[Widget]:
        yield from super().compose()
        bar = JobBar(self.ide)
        bar.set_styles(dock="bottom", offset=(0, -1))  # Over the dimmed one behind.
        yield bar

    def on_mount(self) -> None:
        self.ide.spawn(self._work, self)

    async def _work(self) -> None:
        try:
            self.outcome.append(await self.ide.job(self.heading, self.work, self._show))
        except Exception as error:  # noqa: BLE001  (raised again in whoever waits)
            self.outcome.append(error)
        self.answer(True)

    def _show(self, text: str) -> None:
        self.words.update(plain(text))
        self.scroll.scroll_end(animate=False)

    def on_screen_resume(self) -> None:
        if self.outcome:  # It ended behind another dialog.
            self.answer(True)


async def wait_for(ide: Ide, title: str, work: Callable[[Job], T], classes: str = "") -> T:
    """Raises what the work raised, or Cancelled."""
    dialog = ProgressDialog(ide, title, work, classes)
    await ide.dialog(dialog)
    result = dialog.outcome[0] if dialog.outcome else Cancelled()
    if isinstance(result, Exception):
        raise result
    return result
