"""Run the real program on a real pseudo-terminal, and read its screen as a terminal would draw it.

with terminal(book_root, "--chapter", "1") as term:
    term.see("第1章")
    term.send("你好", KEYS["ctrl+q"])
    assert term.wait() == 0
"""

import os
import select
import signal
import struct
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pyte
import pytest
from rich.cells import cell_len

from webnovel_tui.storage import userdirs
from webnovel_tui.tui.shell.saved_state import SavedState

PATIENCE = 60
KEYS = {
    "enter": "\r",
    "backspace": "\x7f",
    "left": "\x1b[D",
    "right": "\x1b[C",
    "up": "\x1b[A",
    "down": "\x1b[B",
    "end": "\x1b[F",
    "f5": "\x1b[15~",
    "f7": "\x1b[18~",
    "f8": "\x1b[19~",
    **{f"ctrl+{letter}": chr(ord(letter) - 96) for letter in "abcefgklnopqrstvwxyz"},
}


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


class Terminal:
    def __init__(self, arguments, size, environment):
        reason = "Windows has no pseudo-terminals of this kind"
        fcntl, termios = (pytest.importorskip(name, reason=reason) for name in ("fcntl", "termios"))
        self.display = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.display)
        self.output = b""
        self._master, slave = os.openpty()
        os.set_blocking(self._master, False)
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "webnovel_tui", *map(str, arguments)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=Path(__file__).parents[2],
            env=inherited | {"TERM": "xterm-256color"} | environment,
            start_new_session=True,
        )
        os.close(slave)

    def _read(self, seconds):
        if select.select([self._master], [], [], seconds)[0]:
            try:
                data = os.read(self._master, 1 << 16)
            except OSError:  # The program has closed its end.
                return
            self.output += data
            self._stream.feed(data)

    def send(self, *parts):
        """In one write, as an input method commits."""
        data = "".join(parts).encode()
        while data:
            self._read(0)
            if select.select([], [self._master], [], 0.05)[1]:
                data = data[os.write(self._master, data) :]

    def screen(self):
        columns = range(self.display.columns)
        rows = (self.display.buffer[y] for y in range(self.display.lines))
        # A wide character covers the next cell, whatever was there before.
        return "\n".join(
            "".join(row[x].data for x in columns if not x or cell_len(row[x - 1].data) < 2) for row in rows
        )

    def until(self, condition, what="the condition"):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, f"Waited in vain for {what}:\n{self.screen()}"
            self._read(0.05)
        return result

    def see(self, *texts):
        self.until(lambda: all(text in self.screen() for text in texts), texts)

    def gone(self, text):
        self.until(lambda: text not in self.screen(), f"{text!r} to go")

    def hang_up(self):
        """As closing the window does: the terminal goes, and then the signal comes."""
        closed, self._master = self._master, os.open(os.devnull, os.O_RDWR)
        os.close(closed)
        time.sleep(0.05)
        self.process.send_signal(signal.SIGHUP)

    def wait(self):
        self.until(lambda: self.process.poll() is not None, "the program to end")
        return self.process.returncode

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._master)


@contextmanager
def terminal(*arguments, size=(80, 24), **environment):
    """The program is killed on the way out, and a fault that it logged fails the test."""
    SavedState.load().model_copy(update={"taught": True}).save()
    term = Terminal(arguments, size, environment)
    try:
        yield term
    finally:
        term.close()
    log = userdirs.config_dir() / "errors.log"
    assert not log.exists(), log.read_text(encoding="utf-8")
