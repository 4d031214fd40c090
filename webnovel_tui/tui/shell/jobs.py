"""Runs engine work in threads, and collects its progress for the job bar."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from textual.app import App

from webnovel_tui.errors import Cancelled
from webnovel_tui.job import Event, Job, Notice, Paste, Status
from webnovel_tui.tui.shell.registry import Registry

T = TypeVar("T")
_FLUSH_SECONDS = 0.1
_QUIET_TICKS = 10
_STOP_SECONDS = 10
_STOP_POLL_SECONDS = 0.02


class RunningJob:
    """One job. Its thread queues events, and the UI takes them in ten times a second."""

    def __init__(self, label: str, streamed: Callable[[str], object] | None, quiet: bool) -> None:
        self.label = label
        self.streamed = streamed
        self.quiet = quiet
        self._events: SimpleQueue[Event] = SimpleQueue()
        self.job = Job(self._events.put)
        self.status = Status("")
        self.text = ""
        self.ticks = 0

    def flush(self, warn: Callable[[str], None]) -> None:
        before = self.text
        self.ticks += 1
        while not self._events.empty():
            event = self._events.get()
            if isinstance(event, Status):
                self.status = event
            elif isinstance(event, Notice):
                warn(event.text)
            else:
                self.text = event.text if event.restart else self.text + event.text
        if self.streamed and self.text != before:
            self.streamed(self.text)


class Jobs:
    def __init__(self, app: App[None], registry: Registry, warn: Callable[[str], None]) -> None:
        self._app = app
        self._registry = registry
        self._warn = warn
        # Each job bar's `draw`, called whenever there may be progress to show.
        self.listeners: list[Callable[[RunningJob | None], None]] = []
        self.running: list[RunningJob] = []
        self.threads: set[Future[Any]] = set()

    @property
    def foreground(self) -> list[RunningJob]:
        return [running for running in self.running if not running.quiet]

    @property
    def shown(self) -> RunningJob | None:
        """The newest foreground job, or else the newest quiet one that is taking a while."""
        slow = [running for running in self.running if running.ticks > _QUIET_TICKS]
        return next(reversed(self.foreground or slow), None)

    async def thread(self, work: Callable[[], T]) -> T:
        """In a daemon thread, so that a stuck network call cannot keep the program from ending."""
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()

        def main() -> None:
            try:
                future.set_result(work())
            except BaseException as error:  # noqa: BLE001  (raised again in whoever awaits it)
                future.set_exception(error)

        self.threads.add(future)
        future.add_done_callback(self.threads.discard)
        threading.Thread(target=main, daemon=True).start()
        return await asyncio.wrap_future(future)

    async def run(
        self, label: str, work: Callable[[Job], T], streamed: Callable[[str], object] | None, quiet: bool
    ) -> T:
        running = RunningJob(label, streamed, quiet)
        running.job.paste = self._paste_bridge()
        self.running.append(running)
        task = asyncio.ensure_future(self.thread(lambda: work(running.job)))
        try:
            while not task.done():
                self._draw()
                await asyncio.wait([task], timeout=_FLUSH_SECONDS)
                running.flush(self._warn)
            if quiet and isinstance(task.exception(), Cancelled):
                raise asyncio.CancelledError  # Not reported, since the author did not start it.
            return task.result()
        finally:
            if task.cancel():
                running.job.cancel()
            self.running.remove(running)
            self._draw()

    def _paste_bridge(self) -> Paste | None:
        """Lets a job's thread open the paste dialog and wait for the reply."""
        dialog = self._registry.paste
        if dialog is None:
            return None

        def paste(prompt: str, why: str) -> str:
            ask: Callable[..., Any] = dialog  # mypy cannot match it to `call_from_thread`'s signature.
            reply: str | None = self._app.call_from_thread(ask, prompt, why)
            if reply is None:
                raise Cancelled
            return reply

        return paste

    def _draw(self) -> None:
        for listener in self.listeners:
            listener(self.shown)

    def cancel_all(self) -> None:
        for running in self.running:
            running.job.cancel()

    async def stop_all(self) -> None:
        """Cancel every job, and give each time to reach a safe point."""
        for _ in range(round(_STOP_SECONDS / _STOP_POLL_SECONDS)):
            if not self.threads and not self.running:
                return
            self.cancel_all()
            await asyncio.sleep(_STOP_POLL_SECONDS)
