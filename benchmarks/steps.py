"""Steps 1-6 of one chapter, early and late in a book, with a model on loopback that answers at once.

    python benchmarks/steps.py

A run's first chapter loads the libraries and reads git's index, and is left out.
"""

import os
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from generated import AHEAD, Story, build
from timing import load, scratch, timed

from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import driver
from webnovel_tui.workflows.write.next_move import Step, next_move
from webnovel_tui.workflows.write.task import Task

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.model_server import ModelServer

EARLY, LATE = 50, 1000


def chapter_times(root: Path, written: int) -> tuple[float, float]:
    """Median seconds for all six steps, and for the last alone."""
    times = []
    with Project.writing(root) as project:
        for number in range(written + 1, written + AHEAD + 1):
            steps = driver.Run(Task(project, number))
            first, last = timed(steps.until, Step.COMMIT), timed(steps.until)
            assert next_move(steps.task).step == Step.DONE
            times.append((first + last, last))
    whole, backup = map(statistics.median, zip(*times[1:], strict=True))
    return whole, backup


def early_and_late(folder: Path) -> dict[int, tuple[float, float]]:
    roots = {n: build(folder / f"steps-{n}", Story(n), backed_up=True, stepped=True) for n in (EARLY, LATE)}
    with ModelServer() as server:
        os.environ |= server.env
        times = {n: chapter_times(root, n) for n, root in roots.items()}
        for name in server.env:
            del os.environ[name]
    return times


def report(times: dict[int, tuple[float, float]]) -> Iterator[str]:
    for chapter, (whole, backup) in times.items():
        yield f"Steps 1-6 after chapter {chapter:,}: {whole * 1000:.0f} ms (Step 6: {backup * 1000:.0f} ms)"
    yield f"Late against early: {times[LATE][0] / times[EARLY][0]:.2f}×"


if __name__ == "__main__":
    with scratch() as folder:
        print(*report(early_and_late(folder)), load(), sep="\n")
