"""Closing the window saves, as leaving does: SIGHUP, SIGTERM, and Windows' close, log-off and shut-down."""

from __future__ import annotations

import asyncio
import os
import signal
import sys
import threading
import time
from typing import TYPE_CHECKING

from webnovel_tui.tui.shell import exit_backup

if TYPE_CHECKING:
    from webnovel_tui.tui.app import NovelApp

# For the last keys to come in from the terminal.
_LAST_KEYS_SECONDS = 0.15
# Windows ends the process five seconds after the event.
_PATIENCE_SECONDS = 2.0
_WINDOWS_EVENTS = (2, 5, 6)


class Hangup:
    def __init__(self, app: NovelApp) -> None:
        self._app, self._loop = app, asyncio.get_running_loop()
        self._begun, self._saved = threading.Event(), threading.Event()

    def install(self) -> None:
        signal.signal(signal.SIGTERM, lambda number, frame: self._begin())
        if sys.platform == "win32":
            import ctypes

            # Kept, since Windows holds only its address.
            self._handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(self._on_windows_event)
            ctypes.windll.kernel32.SetConsoleCtrlHandler(self._handler, True)
        else:
            signal.signal(signal.SIGHUP, lambda number, frame: self._on_hangup())

    def _on_hangup(self) -> None:
        # Writing to a terminal that has gone fails, and Textual then waits for ever on its writer.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for stream in (1, 2):
            os.dup2(nowhere, stream)
        self._begin()

    def _on_windows_event(self, event: int) -> bool:
        """It runs in a thread of its own, and the process ends when it returns."""
        if event in _WINDOWS_EVENTS:
            self._begin().join()
        return False

    def _begin(self) -> threading.Thread:
        watching = threading.Thread(target=self._see_it_through, daemon=True)
        if not self._begun.is_set() and not self._loop.is_closed():
            self._begun.set()
            self._loop.call_soon_threadsafe(self._app.ide.spawn, self._leave)
        watching.start()
        return watching

    async def _leave(self) -> None:
        await asyncio.sleep(_LAST_KEYS_SECONDS)
        await self._app.typeahead.drained()
        self._app.release()
        self._saved.set()
        self._app.exit()

    def _see_it_through(self) -> None:
        """Also when the screen has stopped answering."""
        session = self._app.ide.session
        if not self._saved.wait(_PATIENCE_SECONDS) and session and not session.closing:
            editor = session.bench.editor
            if editor.buffer:
                editor.buffer.save(editor.text, editor.area.revision)
        exit_backup.wait()
        time.sleep(_PATIENCE_SECONDS)
        os._exit(0)
