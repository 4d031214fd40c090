"""Engine work in threads, and what the author sees of it meanwhile."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar

from webnovel_tui.errors import Cancelled
from webnovel_tui.job import Event, Job, Notice, Paste, Status
from webnovel_tui.tui.shell.bars import JobBar

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide

T = TypeVar("T")
_FLUSH_SECONDS = 0.1
_QUIET_TICKS = 10
_STOP_SECONDS = 10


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

    def flush(self, ide: Ide) -> None:
        before = self.text
        self.ticks += 1
        while not self._events.empty():
            event = self._events.get()
            if isinstance(event, Status):
                self.status = event
            elif isinstance(event, Notice):
                ide.notify(event.text, "warning")
            else:
                self.text = event.text if event.restart else self.text + event.text
        if self.streamed and self.text != before:
            self.streamed(self.text)


class Jobs:
    def __init__(self, ide: Ide) -> None:
        self.ide = ide
        self.running: list[RunningJob] = []
        self.threads: set[Future[Any]] = set()

    @property
    def foreground(self) -> list[RunningJob]:
        return [running for running in self.running if not running.quiet]

    @property
    def shown(self) -> RunningJob | None:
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
                running.flush(self.ide)
            if quiet and isinstance(task.exception(), Cancelled):
                raise asyncio.CancelledError  # Nobody asked for it, so nobody is told that it stopped.
            return task.result()
        finally:
            if task.cancel():
                running.job.cancel()
            self.running.remove(running)
            self._draw()

    def _paste_bridge(self) -> Paste | None:
        dialog = next((feature.paste for feature in self.ide.registry.features if feature.paste), None)
        if dialog is None:
            return None

        def paste(prompt: str, why: str) -> str:
            ask: Callable[..., Any] = dialog
            reply: str | None = self.ide.app.call_from_thread(ask, self.ide, prompt, why)
            if reply is None:
                raise Cancelled
            return reply

        return paste

    def _draw(self) -> None:
        for screen in self.ide.app.screen_stack:
            for bar in screen.query_children(JobBar):
                bar.draw(self.shown)

    async def stop_all(self) -> None:
        """Cancel every job, and give each time to reach a safe point."""
        for _ in range(_STOP_SECONDS * 50):
            if not self.threads and not self.running:
                return
            for running in self.running:
                running.job.cancel()
            await asyncio.sleep(0.02)
