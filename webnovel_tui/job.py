"""Job: progress events and cancellation for long work, run from a terminal, the IDE or a test."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from webnovel_tui.errors import Cancelled


@dataclass(frozen=True)
class Status:
    """What is happening now. Each one replaces the last."""

    text: str
    done: int = 0
    total: int = 0
    # Time spent waiting so far.
    seconds: int = 0

    @property
    def waited(self) -> str:
        return f"{self.seconds // 60}:{self.seconds % 60:02d}" if self.seconds else ""


@dataclass(frozen=True)
class Notice:
    """Something the author should know, which does not stop the work."""

    text: str


@dataclass(frozen=True)
class Streamed:
    """More model text. With `restart`, it replaces what came before."""

    text: str
    restart: bool = False


Event = Status | Notice | Streamed
# Takes a prompt and the reason for asking again, if any, and returns the pasted reply.
Paste = Callable[[str, str], str]


class Job:
    def __init__(
        self, report: Callable[[Event], None] = lambda event: None, paste: Paste | None = None
    ) -> None:
        self.report = report
        self.paste = paste  # None in an unattended run.
        self.cancelled = threading.Event()

    def with_reporter(self, report: Callable[[Event], None]) -> "Job":
        """A job that shares this one's cancellation, but sends its events to `report`."""
        job = Job(report, self.paste)
        job.cancelled = self.cancelled
        return job

    def cancel(self) -> None:
        self.cancelled.set()

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        self.cancelled.wait(seconds)
        self.check()

    def status(self, text: str, done: int = 0, total: int = 0, seconds: int = 0) -> None:
        self.check()
        self.report(Status(text, done, total, seconds))

    def warn(self, text: str) -> None:
        self.report(Notice(text))
