"""Terminal input and output for commands: results on stdout, progress and questions on stderr."""

import json
import shutil
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from pydantic_core import to_jsonable_python

from webnovel_tui.cli.long_lines import apply_backspaces, whole_lines
from webnovel_tui.errors import Cancelled, NeedsAuthor, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Event, Job, Notice, Streamed
from webnovel_tui.text.prose import printable, shorten

YES = {"y", "yes", "ｙ", "是", "好"}
_LOG_WAIT_EVERY_SECONDS = 60
# `json` escapes only the C0 controls, but some terminals also obey DEL and the C1 controls.
_JSON_CONTROLS = {code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}


@dataclass(frozen=True)
class Result:
    """`data` is for `--json`, and may hold dataclasses, pydantic models and paths. `text` is for people."""

    data: Mapping[str, Any] = field(default_factory=dict)
    text: str = ""
    code: int = 0

    def json(self) -> str:
        return json.dumps(to_jsonable_python(self.data), ensure_ascii=False).translate(_JSON_CONTROLS)


def stopped(error: UserError) -> dict[str, str]:
    """Say why a run ended early, and return the same for `--json`."""
    say(str(error))
    status = "needs_author" if isinstance(error, NeedsAuthor) else "failed"
    return {"status": status, "error": str(error), "error_code": error.code}


def table(rows: Iterable[Sequence[object]]) -> str:
    """Columns that line up, with Chinese characters two cells wide."""
    from rich.cells import cell_len

    cells = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        lines.append("  ".join(padded).rstrip())
    return "\n".join(lines)


class _Progress:
    """One line that rewrites itself on a terminal, and a plain line for each change elsewhere."""

    def __init__(self) -> None:
        self.status = ""
        self.streamed = 0
        self.width = 0

    def report(self, event: Event) -> None:
        if isinstance(event, Notice):
            say(event.text)
        elif isinstance(event, Streamed):
            self.streamed = len(event.text) + (0 if event.restart else self.streamed)
            self.draw(t("cli.streamed", count=self.streamed))
        else:
            long_wait = event.seconds and event.seconds % _LOG_WAIT_EVERY_SECONDS == 0
            if (event.text != self.status or long_wait) and not sys.stderr.isatty():
                say(f"{event.text} {event.waited}".strip())
            self.status, self.streamed = event.text, 0
            self.draw(f"{event.done}/{event.total}" if event.total else event.waited)

    def draw(self, figure: str) -> None:
        if sys.stderr.isatty():
            from rich.cells import cell_len, set_cell_size

            self.width = shutil.get_terminal_size().columns - 1
            # Shorten a long status, so that the changing figure stays visible.
            room = max(0, self.width - cell_len(figure) - 1)
            line = f"{set_cell_size(printable(shorten(self.status, self.width)), room).rstrip()} {figure}"
            print("\r" + set_cell_size(line, self.width), end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.width:
            print("\r" + " " * self.width, end="\r", file=sys.stderr, flush=True)
            self.width = 0


_progress = _Progress()


def say(text: str, end: str = "\n") -> None:
    """Tell the author something on stderr, which leaves stdout to the result."""
    _progress.clear()
    print(printable(text), end=end, file=sys.stderr, flush=True)


def interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str, default: str = "") -> str:
    if not interactive():
        raise NeedsAuthor("cli.no_terminal", question=question)
    say(f"{question} [{default}] " if default else f"{question} ", end="")
    return _read_line().strip() or default


def confirm(question: str, yes: bool = False) -> bool:
    """Pass `args.yes`. With nobody at a terminal, the command stops with exit code 3."""
    return yes or ask(f"{question} {t('cli.yes_or_no')}").lower() in YES


def _read_line() -> str:
    with _on_interrupt(signal.default_int_handler):
        line = sys.stdin.readline()
    if not line:
        raise Cancelled
    return line


def _paste(prompt: str, why: str) -> str:
    with whole_lines():
        say("\n\n".join(filter(None, (prompt, why, t("cli.paste"), t("cli.paste_cancel") if why else ""))))
        lines = []
        while (line := apply_backspaces(_read_line())).strip() != "END":
            lines.append(line)
    if why and not "".join(lines).strip():
        raise Cancelled
    return "".join(lines)


@contextmanager
def _on_interrupt(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def terminal_job() -> Iterator[Job]:
    """The first Ctrl+C stops the work at its next safe point, and the second stops it at once."""
    job = Job(_progress.report, _paste if interactive() else None)

    def interrupt(number: int, frame: FrameType | None) -> None:
        if job.cancelled.is_set():
            raise KeyboardInterrupt
        job.cancel()

    _progress.status = ""
    try:
        with _on_interrupt(interrupt):
            yield job
    finally:
        _progress.clear()
