"""Start the IDE in this terminal."""

import gc
import sys
from pathlib import Path

from webnovel_tui.book.config import settings_lost
from webnovel_tui.errors import UsageError
from webnovel_tui.i18n import t
from webnovel_tui.storage.layout import find_book, nearest_book
from webnovel_tui.text.prose import printable

_NOTICEABLE_SECONDS = 1.0


def launch(folder: Path | None, chapter: int | None) -> None:
    root = find_book(folder) if folder else nearest_book(Path.cwd())
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise UsageError("cli.ide_needs_terminal")
    tune()
    from webnovel_tui.tui.app import NovelApp
    from webnovel_tui.tui.shell import exit_backup
    from webnovel_tui.workflows.project import Project

    project: Project | Path | None = root
    if root and not settings_lost(root):
        project = Project.open(root)
    app = NovelApp(project, chapter)
    app.run()
    if exit_backup.busy(_NOTICEABLE_SECONDS):
        print(t("backup.copying"), file=sys.stderr)
    for notice in exit_backup.wait():
        print(printable(notice), file=sys.stderr)
    if app.fault:
        raise app.fault


def tune() -> None:
    """Set the interpreter up for a quick start and a responsive screen."""
    # Start-up makes many objects and little garbage. The app turns collection back on.
    gc.disable()
    # The screen waits for the interpreter after every write, so busy threads must hand it over quickly.
    sys.setswitchinterval(0.001)
