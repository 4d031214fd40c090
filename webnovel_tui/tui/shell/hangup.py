"""Saves when the window is closed: on SIGHUP, SIGTERM, and Windows' close, log-off and shut-down."""

import asyncio
import os
import signal
import sys
import threading
import time

from webnovel_tui.tui.shell import exit_backup
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.typeahead import Typeahead

# For the last keys to come in from the terminal.
_LAST_KEYS_SECONDS = 0.15
# Windows ends the process five seconds after the event.
_PATIENCE_SECONDS = 2.0
# CTRL_CLOSE_EVENT, CTRL_LOGOFF_EVENT and CTRL_SHUTDOWN_EVENT.
_WINDOWS_EVENTS = (2, 5, 6)


class Hangup:
    def __init__(self, ide: Ide, typeahead: Typeahead) -> None:
        self._ide, self._typeahead = ide, typeahead
        self._loop = asyncio.get_running_loop()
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
        watchdog = threading.Thread(target=self._watchdog, daemon=True)
        if not self._begun.is_set() and not self._loop.is_closed():
            self._begun.set()
            self._loop.call_soon_threadsafe(self._ide.spawn, self._leave)
        watchdog.start()
        return watchdog

    async def _leave(self) -> None:
        await asyncio.sleep(_LAST_KEYS_SECONDS)
        await self._typeahead.drained()
        self._ide.release_book()
        self._saved.set()
        self._ide.app.exit()

    def _watchdog(self) -> None:
        """Save from this thread if the UI thread has not done so in time, and then end the process."""
        session = self._ide.session
        if not self._saved.wait(_PATIENCE_SECONDS) and session and not session.closing:
            editor = session.bench.editor
            if editor.buffer:
                editor.buffer.save(editor.text, editor.area.revision)
        exit_backup.wait()
        time.sleep(_PATIENCE_SECONDS)
        os._exit(0)
