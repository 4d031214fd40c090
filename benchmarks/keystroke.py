"""Keystroke to paint in the whole IDE, against a stock TextArea of the same size. Needs Linux.

Both run at once, each on its own pseudo-terminal, and take keystrokes in turn, so that they meet the same
load. The clock stops when the typed character comes back. Typing comes in phrases with pauses between, so
autosave, the checks and the name highlights run as they would for an author. CPU time includes them all.

    python benchmarks/keystroke.py
"""

import fcntl
import os
import re
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.text.prose import body

SIZES = (3_000, 30_000)
PHRASES, PHRASE = 25, 8
KEY_GAP, PAUSE = 0.06, 0.3
END = "此处落笔"
STOCK = """
import sys
from textual.app import App
from textual.widgets import TextArea

class Stock(App):
    CSS = "TextArea { width: 80; height: 32; }"
    def compose(self):
        yield TextArea(open(sys.argv[1], encoding="utf-8").read())
    def on_ready(self):
        area = self.query_one(TextArea)
        end = area.document.end
        area.insert("\\n" * 8, end)  # Or a new last row stays out of sight, and is never painted.
        area.scroll_end(animate=False, immediate=True)
        area.move_cursor(end)

Stock().run()
"""


class Program:
    def __init__(self, arguments: list[str], environment: dict[str, str]) -> None:
        self.terminal, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 45, 160, 0, 0))
        self.process = subprocess.Popen(
            [sys.executable, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
        )
        os.close(theirs)
        self.delays: list[float] = []

    def wait_for(self, text: str) -> None:
        seen, end = b"", time.monotonic() + 30
        while text.encode() not in seen:
            if not select.select([self.terminal], [], [], max(0, end - time.monotonic()))[0]:
                raise TimeoutError(f"{self.process.args[1]}: {text} after {len(self.delays)} keys")
            seen += os.read(self.terminal, 1 << 16)

    def press(self, character: str) -> None:
        start = time.perf_counter()
        os.write(self.terminal, character.encode())
        self.wait_for(character)
        self.delays.append(1000 * (time.perf_counter() - start))

    def cpu(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text(encoding="utf-8").rsplit(")", 1)[1].split()
        return 1000 * (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def drain(programs: list[Program], seconds: float) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        for terminal in select.select([each.terminal for each in programs], [], [], left)[0]:
            os.read(terminal, 1 << 16)


def chapter(book: Book, size: int) -> str:
    """The demo book's prose, so that its names are known, with a slip in every third sentence."""
    prose = "".join(body(book.text(number)) for number in book.chapters())
    flawed = re.sub("(。[^。]*。[^。]*)。", r"\1.", prose * 2)
    return f"{flawed[:size]}\n　　{END}"


def measure(folder: Path, size: int) -> None:
    environment = os.environ | {"WEBNOVEL_CONFIG_DIR": str(folder / "config"), "TERM": "xterm-256color"}
    demo = [sys.executable, "-m", "webnovel_tui", "demo", str(folder / "book"), "--no-open"]
    subprocess.run(demo, env=environment, check=True, capture_output=True)
    book = Book(folder / "book")
    number = max(book.chapters())
    path = book.write_chapter(number, chapter(book, size), "benchmark")
    programs = [
        Program(["-m", "webnovel_tui", str(book.root), "--chapter", str(number)], environment),
        Program(["-c", STOCK, str(path)], environment),
    ]
    try:
        for program in programs:
            program.wait_for(END)
        drain(programs, 10)
        before = [program.cpu() for program in programs]
        for key in range(PHRASES * PHRASE):
            for program in programs:
                program.press(chr(0x3400 + key))  # Rare characters, which are nowhere else on the screen.
                drain(programs, KEY_GAP)
            # Pauses of varied length, so that some keys land while the checks are running.
            drain(programs, 0 if (key + 1) % PHRASE else PAUSE + key // PHRASE % 5 * 0.1)
        spent = [program.cpu() - start for program, start in zip(programs, before, strict=True)]
    finally:
        for program in programs:
            program.process.kill()
            program.process.wait()
    rows = {
        "median": [statistics.median(each.delays) for each in programs],
        "mean": [statistics.mean(each.delays) for each in programs],
        "95th percentile": [statistics.quantiles(each.delays, n=20)[-1] for each in programs],
        "CPU a keystroke": [cpu / (PHRASES * PHRASE) for cpu in spent],
    }
    for name, (ours, stock) in rows.items():
        print(f"{size:>6,}  {name:<16} ours {ours:5.1f} ms  stock {stock:5.1f} ms  {ours / stock:.2f}x")


if __name__ == "__main__":
    for characters in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), characters)
