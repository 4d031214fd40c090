"""What the stages of one run share: the book, the gateway, and the run's progress."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Event, Job, Status
from webnovel_tui.llm import costs
from webnovel_tui.llm.gateway import Gateway, Total
from webnovel_tui.workflows.pipeline.options import Options
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write.task import Task


@dataclass
class RunProgress:
    """Any thread may read it, and ask for a pause."""

    stage: str = ""
    chapter: int = 0
    doing: str = ""
    done: int = 0
    total: int = 0
    spent: Total | None = None
    # In this stage, at the pace of its chapters so far.
    seconds_left: float | None = None
    # By stage, the chapters that it finished in this run.
    finished: dict[str, list[int]] = field(default_factory=dict)
    # After the run, the stages that are not complete because the book changed meanwhile.
    left_open: list[str] = field(default_factory=list)
    # Stop before the next chapter, so that no call is cut short.
    pause: threading.Event = field(default_factory=threading.Event)
    _counted: int = 0

    def add_costs(self, gateway: Gateway) -> None:
        """Add only the calls made since last time, because a long run makes thousands."""
        new = gateway.budget.charges[self._counted :]
        self._counted += len(new)
        more = costs.total(gateway.settings, new)
        self.spent = self.spent + more if self.spent else more

    @property
    def time_left(self) -> str:
        if self.seconds_left is None:
            return ""
        hours, minutes = divmod(max(1, round(self.seconds_left / 60)), 60)
        key = "pipeline.hours_left" if hours else "pipeline.minutes_left"
        return t(key, hours=hours, minutes=minutes)

    def headline(self) -> str:
        """写作 3/120 · ¥0.42 · 约剩 2 小时 5 分"""
        name = t(f"pipeline.stage_{self.stage}") if self.stage else ""
        count = f" {min(self.done + 1, self.total)}/{self.total}" if self.total else ""
        cost = self.spent.short if self.spent and self.spent.calls else ""
        return " · ".join(filter(None, (name + count, cost, self.time_left)))

    def with_headline(self, outer: Job, gateway: Callable[[], Gateway]) -> Job:
        """Wrap `outer` in a job that puts the headline before each status."""

        def report(event: Event) -> None:
            if isinstance(event, Status):
                self.doing = event.text
                self.add_costs(gateway())
                event = Status(f"[{self.headline()}] {event.text}".removeprefix("[] "), seconds=event.seconds)
            outer.report(event)

        return outer.with_reporter(report)


@dataclass
class RunContext:
    project: Project
    options: Options
    job: Job
    gateway: Gateway
    progress: RunProgress
    prompt: str = ""

    def task(self, number: int) -> Task:
        return Task(self.project, number, self.job, shared_gateway=self.gateway, findings={})

    def tasks(self, numbers: Sequence[int], seconds: float | None = None) -> Iterator[Task]:
        """Yield a task for each chapter, updating the progress. `seconds` is the default limit for each."""
        progress, started = self.progress, time.monotonic()
        for done, number in enumerate(numbers):
            self.job.check()
            if progress.pause.is_set():
                raise NeedsAuthor("pipeline.paused")
            progress.chapter, progress.done, progress.total, progress.doing = number, done, len(numbers), ""
            if done:
                progress.seconds_left = (time.monotonic() - started) / done * (len(numbers) - done)
            self.gateway.limit_time(seconds and (self.options.budget or seconds))
            yield self.task(number)

    def finished(self, stage: str, number: int) -> None:
        self.progress.finished.setdefault(stage, []).append(number)
