"""Launch to an editable chapter, against a bare three-pane Textual app. Needs a POSIX terminal.

Each run starts a new process in a pseudo-terminal, types a character as soon as the chapter's text is
painted, and stops the clock when that character is painted too.

    python benchmarks/startup.py [CHAPTERS]
"""

import fcntl
import os
import pty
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

RUNS = 21
TEXT = "　　闻小满推开盐仓的门，青瓷灯在她手里晃了一下。\n\n" * 100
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
        if not select.select([terminal], [], [], 120)[0]:
            raise TimeoutError(text)
        seen += os.read(terminal, 1 << 16)


def launch(arguments: list[str], config: Path) -> float:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 45, 160, 0, 0))
    environment = os.environ | {"WEBNOVEL_CONFIG_DIR": str(config), "TERM": "xterm-256color"}
    # Both run from cached bytecode, as an installed program does.
    environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(config / "bytecode")}
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as process:
        try:
            wait_for(ours, "青瓷灯")
            os.write(ours, "鑫".encode())
            wait_for(ours, "鑫")
            return time.perf_counter() - start
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def main() -> None:
    chapters = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    with tempfile.TemporaryDirectory() as folder:
        book, config = (
            Book.create(Path(folder, "book"), {"project": {"title": "灯税"}}),
            Path(folder, "config"),
        )
        for number in range(1, chapters + 1):
            (book.paths.prose / f"第{number:04d}章-路.md").write_text(TEXT, encoding="utf-8")
        commands = {"bare": ["-c", BARE], "ide": ["-m", "webnovel_tui", str(book.root)]}
        rounds = [{name: launch(words, config) for name, words in commands.items()} for _ in range(RUNS + 1)]
    bare, ide = (statistics.median(times[name] for times in rounds[1:]) for name in commands)
    print(f"{chapters} chapters, median of {RUNS}: bare {bare:.2f} s, IDE {ide:.2f} s, {ide / bare:.2f}x")


if __name__ == "__main__":
    main()
