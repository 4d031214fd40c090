"""`Host`: the part of the IDE that needs no book. Actions, notifications, dialogs and background work.

The shell's own widgets depend on this. Features are given `Ide`, its subclass.
"""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, TypeVar

from textual.app import App
from textual.dom import DOMNode
from textual.notifications import SeverityLevel
from textual.screen import Screen

from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import crashlog
from webnovel_tui.text.prose import printable
from webnovel_tui.tui.shell.jobs import Jobs
from webnovel_tui.tui.shell.registry import Registry
from webnovel_tui.tui.shell.saved_state import SavedState
from webnovel_tui.tui.widgets.dialogs import Choose, Viewer
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import Words, key_name

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.form import Field, Values

T = TypeVar("T")
_REPEAT_AFTER = timedelta(seconds=10)
# Textual's default screen, and the workbench or the welcome screen. Any above these are dialogs.
_BASE_SCREENS = 2


def _reading_seconds(text: str, severity: SeverityLevel) -> float:
    seconds = min(20, 3 + len(text) / 8)
    return seconds if severity == "information" else seconds * 1.5


class Host:
    def __init__(self, app: App[None]) -> None:
        self.app = app
        self.registry = Registry()
        self.memory = SavedState.load()
        self.jobs = Jobs(app, self.registry, warn=partial(self.notify, severity="warning"))
        self.messages: deque[tuple[datetime, str]] = deque(maxlen=100)
        # Short work that keys typed ahead must wait for.
        self.awaited: set[asyncio.Future[Any]] = set()
        self._author_tasks: set[object] = set()
        self._unanswered: set[asyncio.Future[Any]] = set()

    # Actions and notifications

    def run(self, action_id: str) -> None:
        action = self.registry.actions[action_id]
        if action.enabled():
            self.call(action.run, by_author=True)

    def key(self, action_id: str) -> str:
        """The action's key as it is shown to the author, after remapping."""
        return key_name(self.registry.shown_key(action_id))

    def notify(self, text: str, severity: SeverityLevel = "information") -> None:
        self.messages.append((datetime.now(), text))
        seconds = _reading_seconds(text, severity)
        self.app.notify(printable(text), severity=severity, timeout=seconds, markup=False)

    def report(self, error: BaseException) -> None:
        """Show an error, unless it was just shown: background work can fail at every pause in typing."""
        text, since = str(crashlog.explain(error)), datetime.now() - _REPEAT_AFTER
        if not any(said == text and time > since for time, said in self.messages):
            self.notify(text, "warning" if isinstance(error, NeedsAuthor) else "error")

    # Screens and dialogs. A dialog returns None (or False) if the author cancels it.

    @property
    def has_dialog(self) -> bool:
        return len(self.app.screen_stack) > _BASE_SCREENS

    async def show_screen(self, screen: Screen[None]) -> None:
        """Close any dialogs, and replace the workbench or the welcome screen."""
        await self.close_dialogs()
        if len(self.app.screen_stack) == _BASE_SCREENS:
            await self.app.switch_screen(screen)
        else:
            await self.app.push_screen(screen)

    async def dialog(self, screen: Screen[T]) -> T | None:
        answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()
        self.app.push_screen(screen, lambda value: None if answer.done() else answer.set_result(value))
        self._unanswered.add(answer)
        try:
            return await answer
        finally:
            self._unanswered.discard(answer)

    async def close_dialogs(self) -> None:
        """Anything that awaits one, such as a job that needs a pasted reply, gets None."""
        while self.has_dialog:
            await self.app.pop_screen()
        for answer in self._unanswered:
            if not answer.done():
                answer.set_result(None)

    async def choose(
        self,
        title: str,
        choices: Sequence[Row] | Mapping[Any, Words],
        message: Words = "",
        at: object = None,
        filterable: bool | None = None,
    ) -> Any:
        """`choices` is rows, or a mapping of value to label. The cursor starts on the value `at`."""
        if isinstance(choices, Mapping):
            choices = [Row(text, value) for value, text in choices.items()]
        return await self.dialog(Choose(title, choices, message, at=at, filterable=filterable))

    async def confirm(self, question: Words, yes: str = "", no: str = "", danger: bool = False) -> bool:
        """With `danger`, Enter alone says no."""
        choices = {True: yes or t("shell.ok"), False: no or t("shell.cancel")}
        return bool(await self.choose(t("shell.confirm"), choices, question, at=not danger))

    async def form(
        self,
        title: str,
        fields: Sequence[Field],
        message: Words = "",
        check: Callable[[Values], object] | None = None,
    ) -> Values | None:
        from webnovel_tui.tui.shell.form import Form

        return await self.dialog(Form(title, fields, message, check))

    async def ask(
        self,
        title: str,
        value: str = "",
        message: Words = "",
        placeholder: str = "",
        lines: int = 1,
        check: Callable[[str], object] = str,
    ) -> str | None:
        from webnovel_tui.tui.shell.form import Field

        field = Field("text", label="", value=value, placeholder=placeholder, lines=lines)
        values = await self.form(title, [field], message, lambda typed: check(typed["text"]))
        return values["text"] if values else None

    async def view(self, title: str, text: Words, keys: Mapping[str, str] | None = None) -> str | None:
        return await self.dialog(Viewer(title, text, keys))

    # Work. Whatever goes wrong in it is shown to the author, and the IDE carries on.

    def call(self, handler: Callable[[], object], by_author: bool = False) -> None:
        """Run a plain function now, or start an async one. `by_author` makes its `compute`s urgent."""
        try:
            result = handler()
        except Exception as error:  # noqa: BLE001  (one feature's fault must not close the editor)
            self.report(error)
        else:
            if isawaitable(result):
                self.spawn(partial(self._run_for_author, result) if by_author else lambda: result)

    async def _run_for_author(self, handler: Awaitable[object]) -> None:
        task = asyncio.current_task()
        self._author_tasks.add(task)
        try:
            await handler
        finally:
            self._author_tasks.discard(task)

    def spawn(
        self, work: Callable[[], Awaitable[object]], owner: DOMNode | None = None, slot: str = ""
    ) -> None:
        """Start async `work`. It ends with its `owner`, or when newer work takes the same `slot`."""

        async def guarded() -> None:
            try:
                await work()
            except Exception as error:  # noqa: BLE001  (as in `call`)
                self.report(error)

        start: Callable[[], Any] = guarded  # Not yet called, since newer work may cancel it before it begins.
        (owner or self.app).run_worker(start, group=slot or "default", exclusive=bool(slot))

    async def compute(self, work: Callable[[], T], urgent: bool = False) -> T:
        """A short read, in a thread, with nothing shown.

        Keys typed ahead wait for it if it is `urgent`, or part of an action that the author started.
        """
        reading = asyncio.ensure_future(self.jobs.thread(work))
        if urgent or asyncio.current_task() in self._author_tasks:
            self.hold_keys_until(reading)
        return await reading

    async def job(
        self,
        label: str,
        work: Callable[[Job], T],
        streamed: Callable[[str], object] | None = None,
        quiet: bool = False,
    ) -> T:
        """Long work in a thread, with progress and a stop key. `streamed` gets all the model's text so far.

        A `quiet` job is housekeeping: it shows only if it takes a while, and never holds up leaving.
        """
        return await self.jobs.run(label, work, streamed, quiet)

    def hold_keys_until(self, work: asyncio.Future[Any]) -> None:
        self.awaited.add(work)
        work.add_done_callback(self.awaited.discard)
