"""What a feature's handlers are given: the open book, the editor, dialogs, and a way to do slow work."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from inspect import isawaitable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from textual.app import App
from textual.dom import DOMNode
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.widget import Widget

from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import crashlog
from webnovel_tui.text.prose import printable
from webnovel_tui.tui.shell.feature import Event
from webnovel_tui.tui.shell.jobs import Jobs
from webnovel_tui.tui.shell.registry import Registry
from webnovel_tui.tui.shell.saved_state import SavedState
from webnovel_tui.tui.shell.session import Session, switch_book
from webnovel_tui.tui.widgets.dialogs import Choose, Viewer
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import Words, key_name

if TYPE_CHECKING:
    from webnovel_tui.tui.editor.pane import EditorPane
    from webnovel_tui.tui.shell.form import Field, Values
    from webnovel_tui.tui.shell.workbench import Workbench
    from webnovel_tui.workflows.project import ChapterStatus, Project

T = TypeVar("T")
_REPEAT_AFTER = timedelta(seconds=10)


class Ide:
    def __init__(self, app: App[None], registry: Registry) -> None:
        self.app = app
        self.registry = registry
        self.memory = SavedState.load()
        self.jobs = Jobs(self)
        self.session: Session | None = None
        self.outside_paths: frozenset[Path] = frozenset()
        # Short work that keys typed ahead must wait for.
        self.awaited: set[asyncio.Future[Any]] = set()
        self.holding_keys: Callable[[Awaitable[object]], Awaitable[object]] = lambda work: work
        self._acting: set[object] = set()
        self._unanswered: set[asyncio.Future[Any]] = set()
        self.messages: deque[tuple[datetime, str]] = deque(maxlen=100)

    # The open book

    @property
    def has_book(self) -> bool:
        return self.session is not None

    @property
    def _session(self) -> Session:
        if self.session is None:
            raise UserError("shell.no_book")
        return self.session

    @property
    def project(self) -> Project:
        return self._session.project

    @property
    def bench(self) -> Workbench:
        return self._session.bench

    @property
    def editor(self) -> EditorPane:
        return self.bench.editor

    @property
    def chapters(self) -> Mapping[int, ChapterStatus]:
        """As of the last "changed" event, and empty before the first."""
        return self._session.chapters

    @property
    def chapter(self) -> int | None:
        """The chapter being worked on. It stays while an outline or a setting is in the editor."""
        return self.session.chapter if self.session else None

    @property
    def in_chapter(self) -> bool:
        """Whether the editor holds `chapter` itself."""
        path = self.editor.path if self.session else None
        return path is not None and self.project.book.number_of(path) > 0

    @property
    def as_of(self) -> int:
        """The chapter that panes answer for: the open one, unless the author moved through time."""
        return self._session.as_of or self.chapter or 1

    @property
    def travelling(self) -> bool:
        return self.as_of != (self.chapter or 1)

    def travel(self, chapter: int | None) -> None:
        self._session.as_of = None if chapter is None else max(1, min(chapter, max(self.chapters, default=1)))
        self.emit("as_of")

    def state(self, kind: Callable[[], T]) -> T:
        """A feature's own object for this book, made on first use."""
        states = self._session.states
        if kind not in states:
            states[kind] = kind()
        found: T = states[kind]
        return found

    def open(self, target: int | Path, line: int = 0, quote: str = "", focus: bool = True) -> bool:
        """Put a chapter or file in the editor, at `quote` if it is there, else at the 1-based `line`."""
        return self._session.open(target, line, quote, focus)

    async def open_book(self, folder: Path | None, chapter: int | None = None) -> None:
        """Close this book and open another. The same folder reopens it; None goes to the welcome screen."""
        await switch_book(self, folder, chapter)

    def changed(self) -> None:
        """Say that chapters, outlines or facts were changed, so that the tree and panes catch up."""
        if self.session:
            self.editor.disk_changed()
            self.session.refresh()

    def emit(self, event: Event) -> None:
        for feature in self.registry.features:
            if hook := feature.hooks.get(event):
                self.call(partial(hook, self))
        if self.session:
            self.bench.hear(event)

    # The screen

    def run(self, action_id: str) -> None:
        action = self.registry.actions[action_id]
        if action.when(self):
            self.call(partial(action.run, self), by_author=True)

    def key(self, action_id: str) -> str:
        """The action's key as the author knows it, after remapping."""
        return key_name(self.registry.shown_key(action_id))

    def show_pane(self, pane_id: str, focus: bool = True) -> Awaitable[Widget]:
        """Await it only if you need the pane's body."""
        showing = asyncio.ensure_future(self.bench.show_pane(pane_id, focus))
        if focus:
            self._hold_keys(showing)
        return showing

    def _hold_keys(self, until: asyncio.Future[Any]) -> None:
        self.awaited.add(until)
        until.add_done_callback(self.awaited.discard)

    def focus_mode(self, on: bool) -> None:
        self.bench.focus_mode(on)

    def redraw(self) -> None:
        """Ask again for header segments, hints and tab badges. Every event does this too."""
        if self.session:
            self.bench.redraw_soon()

    def notify(self, text: str, severity: SeverityLevel = "information") -> None:
        self.messages.append((datetime.now(), text))
        seconds = min(20, 3 + len(text) / 8) * (1 if severity == "information" else 1.5)
        self.app.notify(printable(text), severity=severity, timeout=seconds, markup=False)

    def report(self, error: BaseException) -> None:
        """Background work fails the same way at every pause in typing, so a repeat waits its turn."""
        text, since = str(crashlog.explain(error)), datetime.now() - _REPEAT_AFTER
        if not any(said == text and time > since for time, said in self.messages):
            self.notify(text, "warning" if isinstance(error, NeedsAuthor) else "error")

    # Dialogs. Each answers None (or False) if the author backs out.

    async def dialog(self, screen: Screen[T]) -> T | None:
        answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()
        self.app.push_screen(screen, lambda value: None if answer.done() else answer.set_result(value))
        self._unanswered.add(answer)
        try:
            return await answer
        finally:
            self._unanswered.discard(answer)

    async def close_dialogs(self) -> None:
        """Whoever waits on one, such as a job that needs a pasted reply, hears that the author backed out."""
        while len(self.app.screen_stack) > 2:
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
        rows = (
            [Row(text, value) for value, text in choices.items()] if isinstance(choices, Mapping) else choices
        )
        return await self.dialog(Choose(title, rows, message, at, filterable))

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

        field = Field("text", "", value, placeholder, lines=lines)
        values = await self.form(title, [field], message, lambda typed: check(typed["text"]))
        return values["text"] if values else None

    async def view(self, title: str, text: Words, keys: Mapping[str, str] | None = None) -> str | None:
        return await self.dialog(Viewer(title, text, keys))

    # Work. Whatever goes wrong in it is shown to the author, and the IDE carries on.

    def call(self, handler: Callable[[], object], by_author: bool = False) -> None:
        """Run a plain function now, or start an async one."""
        try:
            result = handler()
        except Exception as error:  # noqa: BLE001  (one feature's fault must not close the editor)
            self.report(error)
        else:
            if isawaitable(result):
                self.spawn(partial(self._act, result) if by_author else lambda: result)

    async def _act(self, handler: Awaitable[object]) -> None:
        self._acting.add(task := asyncio.current_task())
        try:
            await handler
        finally:
            self._acting.discard(task)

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

        Keys typed ahead wait for an `urgent` one, and for any that an action of the author's is waiting on.
        """
        reading = asyncio.ensure_future(self.jobs.thread(work))
        if urgent or asyncio.current_task() in self._acting:
            self._hold_keys(reading)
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
