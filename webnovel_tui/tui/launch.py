"""Start the IDE in this terminal."""

import gc
import sys
from pathlib import Path

from webnovel_tui.book.layout import find_book, nearest_book
from webnovel_tui.errors import UsageError


def launch(folder: Path | None, chapter: int | None) -> None:
    root = find_book(folder) if folder else nearest_book(Path.cwd())
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise UsageError("cli.ide_needs_terminal")
    tune()
    from webnovel_tui.tui.app import NovelApp
    from webnovel_tui.workflows.project import Project

    app = NovelApp(Project.open(root) if root else None, chapter)
    app.run()
    if app.fault:
        raise app.fault


def tune() -> None:
    # Start-up makes many objects and little garbage. The app turns collection back on.
    gc.disable()
    # The screen waits for the interpreter after every write, so busy threads must hand it over quickly.
    sys.setswitchinterval(0.001)
