"""Saves typing on a timer, retries after a failure, and adds it to the day's character count."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from textual.timer import Timer

from webnovel_tui.book import daily_tally
from webnovel_tui.errors import UserError
from webnovel_tui.tui.editor.area import ProseArea
from webnovel_tui.tui.editor.buffer import Buffer

# Typing reaches the disk this long after its first unsaved character, whether or not it has paused.
SAVE_SECONDS = 1.0
RETRY_SECONDS = 5.0


class _Outcome(NamedTuple):
    saved: bool
    changed: bool


class Autosave:
    """`done` is told after each attempt whether the file changed."""

    def __init__(self, area: ProseArea, buffer: Buffer, done: Callable[[bool], None]) -> None:
        self._area = area
        self._buffer = buffer
        self._done = done
        self._timer: Timer | None = None
        self._due = 0.0
        self._stopped = False
        self.tally_error = ""

    def soon(self, seconds: float = SAVE_SECONDS) -> None:
        due = time.monotonic() + seconds
        if not self._stopped and (self._timer is None or due < self._due):
            self._cancel()
            self._timer, self._due = self._area.set_timer(seconds, self._start), due

    def now(self) -> bool:
        """Save at once. Returns whether the file holds the text."""
        write = self._prepare_write()
        outcome = write()
        self._finish(outcome.changed)
        return outcome.saved

    def stop(self) -> None:
        self._stopped = True
        self._cancel()

    def _cancel(self) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = None

    def _start(self) -> None:
        self._timer = None
        if not self._stopped:  # Or the area may by now hold another file's text.
            self._area.in_background(partial(self._in_thread, self._prepare_write()))

    async def _in_thread(self, write: Callable[[], _Outcome]) -> None:
        outcome = await asyncio.to_thread(write)
        self._finish(outcome.changed)

    def _prepare_write(self) -> Callable[[], _Outcome]:
        """Capture the text on the UI thread. The result may be called in any thread."""
        typed, self._area.typed = self._area.typed, 0
        return partial(self._write, self._area.text, self._area.revision, typed)

    def _write(self, text: str, revision: int, typed: int) -> _Outcome:
        buffer = self._buffer
        before = buffer.saved
        saved = buffer.save(text, revision)
        if typed and buffer.number:
            try:
                daily_tally.record_typed(buffer.book, buffer.number, typed)
            except UserError as error:
                self.tally_error = "" if buffer.trouble else str(error)
        return _Outcome(saved, changed=buffer.saved != before)

    def _finish(self, changed: bool) -> None:
        if self._buffer.trouble == "failed" or (self._buffer.undecided and not self._buffer.rescue):
            self.soon(RETRY_SECONDS)
        self._done(changed)
