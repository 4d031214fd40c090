"""The IDE as a process: launch against a bare three-pane Textual app, memory and idle CPU. Needs Linux.

Each run starts a new process in a pseudo-terminal, types a character as soon as the chapter's text is
painted, and stops the clock when that character is painted too.

    python benchmarks/startup.py [CHAPTERS]
"""

import fcntl
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from generated import Story, build
from timing import load, scratch

from webnovel_tui.book.book import Book
from webnovel_tui.contracts.refresh import refresh

RUNS = 21
IDLE_SECONDS = 10
MARK = "青瓷灯"
TEXT = f"　　闻小满推开盐仓的门，{MARK}在她手里晃了一下。\n\n" * 100
BARE = f"""
from textual.app import App
from textual.containers import Horizontal
from textual.widgets import Footer, Header, Static, TextArea, Tree

class Bare(App):
    AUTO_FOCUS = "TextArea"
    def compose(self):
        yield Header()
        yield Horizontal(Tree("book"), TextArea({TEXT!r}), Static("notes"))
        yield Footer()
    CSS = "Tree, Static {{ width: 1fr; }} TextArea {{ width: 3fr; }}"

Bare().run()
"""


def wait_for(terminal: int, text: str) -> None:
    seen = b""
    while text.encode() not in seen:
        if not select.select([terminal], [], [], 60)[0]:
            raise TimeoutError(f"{text} never came after {seen[-600:].decode(errors='replace')!r}")
        seen += os.read(terminal, 1 << 16)


@contextmanager
def editing(arguments: list[str]) -> Iterator[tuple[int, int]]:
    """The process's id and its terminal, once it has taken a key."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 45, 160, 0, 0))
    environment = os.environ | {"TERM": "xterm-256color"}
    with subprocess.Popen(
        [sys.executable, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as process:
        try:
            wait_for(ours, MARK)
            os.write(ours, "鑫".encode())
            wait_for(ours, "鑫")
            yield process.pid, ours
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


@contextmanager
def next_chapter(root: Path) -> Iterator[list[str]]:
    """The arguments that open a draft after the last chapter."""
    book = Book(root)
    number = max(book.chapters()) + 1
    path = book.write_chapter(number, TEXT, "benchmark")
    refresh(book, number)  # As after Step 1, so that the brief's pane has its work to do.
    try:
        yield ["-m", "webnovel_tui", str(root), "--chapter", str(number)]
    finally:
        path.unlink()


def launch(arguments: list[str]) -> float:
    start = time.perf_counter()
    with editing(arguments):
        return time.perf_counter() - start


def launches(root: Path) -> tuple[float, float]:
    """Seconds for the bare app and for the IDE, which take turns."""
    with next_chapter(root) as ide:
        rounds = [(launch(["-c", BARE]), launch(ide)) for _ in range(RUNS + 1)]
    bare, ours = map(statistics.median, zip(*rounds[1:], strict=True))
    return bare, ours


def busy_share(process: int, terminal: int, seconds: float) -> float:
    def used() -> int:
        return sum(map(int, Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].split()[11:13]))

    before, end = used(), time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        if select.select([terminal], [], [], left)[0]:
            os.read(terminal, 1 << 16)
    return (used() - before) / os.sysconf("SC_CLK_TCK") / seconds


def at_rest(root: Path) -> tuple[float, float]:
    """Resident megabytes and the share of one core, once the panes have filled and the key is saved."""
    with next_chapter(root) as ide, editing(ide) as (process, terminal):
        while busy_share(process, terminal, 6) > 0.05:
            pass
        share = busy_share(process, terminal, IDLE_SECONDS)
        resident = re.search(rb"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_bytes())
        return int(resident[1]) * 1024 / 1e6, share


def main() -> None:
    chapters = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    with scratch() as folder:
        root = build(folder / "book", Story(chapters))
        (bare, ide), (memory, share) = launches(root), at_rest(root)
    print(f"{chapters} chapters, median of {RUNS}: bare {bare:.2f} s, IDE {ide:.2f} s, {ide / bare:.2f}x")
    print(f"at rest: {memory:.0f} MB, {share:.1%} of a core ({load()})")


if __name__ == "__main__":
    main()
