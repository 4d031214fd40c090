"""The engine's own time in a whole pipeline run, early and late in a book.

    python benchmarks/pipeline_speed.py

Ten chapters of 3,000 characters go through every stage, after a run that has delivered all before them.
The loopback model's time is left out. CPU time is given too, since a busy machine stretches it far less.
"""

import os
import statistics
import sys
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any

from generated import AHEAD, Story, build
from steps import EARLY, LATE
from timing import load, scratch

from webnovel_tui.job import Job
from webnovel_tui.workflows.pipeline.options import Options, Scope
from webnovel_tui.workflows.pipeline.run import Pipeline

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.model_server import ModelServer

Clocks = tuple[float, float]


class TimedServer(ModelServer):
    wall = cpu = 0.0

    def finish_request(self, *request: Any) -> None:
        wall, cpu = time.perf_counter(), time.thread_time()
        super().finish_request(*request)
        self.wall += time.perf_counter() - wall
        self.cpu += time.thread_time() - cpu

    def ours(self) -> Clocks:
        return time.perf_counter() - self.wall, time.process_time() - self.cpu


def run(root: Path, last: int, server: TimedServer) -> dict[tuple[str, int], Clocks]:
    """By stage and chapter. Chapter 0 holds a stage's opening checks, and its last the closing."""
    marks = [(("start", 0), server.ours())]

    def mark(event: object) -> None:
        if (place := (pipeline.progress.stage, pipeline.progress.chapter)) != marks[-1][0]:
            marks.append((place, server.ours()))

    pipeline = Pipeline(root, Options(scope=Scope(write_to=last)), Job(mark))
    pipeline.run()
    marks.append((("end", 0), server.ours()))
    return {place: (end[0] - start[0], end[1] - start[1]) for (place, start), (_, end) in pairwise(marks)}


def measure(root: Path, written: int, server: TimedServer) -> dict[str, Clocks]:
    run(root, written, server)
    times, by_stage = run(root, written + AHEAD, server), defaultdict(list)
    for (stage, chapter), clocks in times.items():
        by_stage[stage] += [clocks] * bool(chapter)

    def over(how: Any, each: Any) -> Clocks:
        wall, cpu = map(how, zip(*each, strict=True))
        return wall, cpu

    return {
        "Steps 1-6, median chapter": over(statistics.median, by_stage["write"]),
        "second look, median chapter": over(statistics.median, by_stage["review"]),
        f"the whole run of {AHEAD} chapters": over(sum, times.values()),
        "the same again, with nothing to do": over(sum, run(root, written + AHEAD, server).values()),
    }


if __name__ == "__main__":
    with scratch() as folder, TimedServer() as server:
        os.environ |= server.env
        early, late = (
            measure(build(folder / str(n), Story(n), backed_up=True, stepped=True), n, server)
            for n in (EARLY, LATE)
        )
    print(f"{'seconds, wall (CPU)':36}{f'after {EARLY}':16}{f'after {LATE:,}':16}ratio")
    for name in early:
        (wall, cpu), (later_wall, later_cpu) = early[name], late[name]
        cells = (f"{wall:.2f} ({cpu:.2f})", f"{later_wall:.2f} ({later_cpu:.2f})")
        print(f"{name:36}{cells[0]:16}{cells[1]:16}{later_wall / wall:.2f} ({later_cpu / cpu:.2f})")
    print(load())
