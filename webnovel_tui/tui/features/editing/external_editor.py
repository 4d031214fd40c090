"""Hand a file to the author's other editor, and wait for it."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from textual.app import App, SuspendNotSupported

from webnovel_tui.errors import UserError

_USUAL = {"win32": "notepad", "darwin": "open -t -W"}


def command() -> list[str]:
    chosen = (os.environ.get("VISUAL") or os.environ.get("EDITOR") or "").strip()
    chosen = chosen or _USUAL.get(sys.platform) or ("nano" if shutil.which("nano") else "vi")
    try:
        # A path with spaces is often given without quotes.
        words = [chosen] if shutil.which(chosen) else shlex.split(chosen, posix=os.name != "nt")
    except ValueError as error:
        raise UserError("editor.no_editor", command=chosen) from error
    if not (program := shutil.which(words[0].strip('"'))):
        raise UserError("editor.no_editor", command=chosen)
    return [program, *words[1:]]


def edit(app: App[None], path: Path) -> None:
    words, failure = command(), ""
    try:
        with app.suspend():
            # Textual would not take the terminal back after an exception.
            try:
                failure = str(subprocess.run([*words, str(path)], check=False).returncode or "")
            except (OSError, KeyboardInterrupt) as error:
                failure = str(error)
    except SuspendNotSupported as error:
        raise UserError("editor.cannot_suspend", path=path) from error
    app.refresh(layout=True)
    if failure:
        raise UserError("editor.editor_failed", command=words[0], cause=failure)
