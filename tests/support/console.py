"""Type into the real program through a Windows console. Run this in a console of its own:

python -m tests.support.console BOOK RECORDS.json
"""

import ctypes
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from webnovel_tui.tui.shell.saved_state import SavedState


class Key(NamedTuple):
    """One KEY_EVENT_RECORD. `unit` is a UTF-16 code unit, and `state` the modifiers and locks."""

    unit: str
    code: int = 0
    state: int = 0
    down: bool = True
    repeat: int = 1


def send(key):
    from textual.drivers import win32

    record, written = win32.INPUT_RECORD(EventType=1), ctypes.c_ulong()
    event = record.Event.KeyEvent
    event.uChar.UnicodeChar, event.wVirtualKeyCode, event.dwControlKeyState = key[:3]
    event.bKeyDown, event.wRepeatCount = key[3:]
    console, waiting = win32.HANDLE(win32.GetStdHandle(win32.STD_INPUT_HANDLE)), ctypes.c_ulong(1)
    assert win32.KERNEL32.WriteConsoleInputW(console, ctypes.byref(record), 1, ctypes.byref(written))
    deadline = time.monotonic() + 30
    while waiting.value:  # So that each record is read alone.
        assert time.monotonic() < deadline, "The program no longer reads the keyboard"
        assert win32.KERNEL32.GetNumberOfConsoleInputEvents(console, ctypes.byref(waiting))


def main(root, records):
    program = subprocess.Popen([sys.executable, "-m", "webnovel_tui", root, "--chapter", "1"])
    try:
        deadline = time.monotonic() + 60
        while not SavedState.load().recent:
            assert time.monotonic() < deadline and program.poll() is None, "The chapter did not open"
            time.sleep(0.05)
        for key in json.loads(Path(records).read_bytes()):
            send(Key(*key))
        return program.wait(60)
    finally:
        program.kill()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
