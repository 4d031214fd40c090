"""A whole run of the real program against the loopback server, left alone or killed at seeded points."""

import os
import random
import re
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple

from tests.support import novelist
from tests.support.books import answers
from tests.support.model_server import ModelServer, Reply
from webnovel_tui.workflows.project import Project

# Step 3 objects to the first, and the second look to the others.
SLIPS = ("这里有个硬伤。", "这里有个穿帮。", "这一段很拖沓。")
MOMENTS = ("asked", "streaming", "working", "working", "working")


def with_slip(words):
    """A reply to `draft` or `rewrite` that ends with these words."""
    return lambda request: f"{novelist.answer(request)}\n\n{words}"


class Point(NamedTuple):
    """At the n-th call of the run: as it arrives, while its reply streams, or in the work that follows."""

    call: int
    moment: str
    seconds: float


class Night(ModelServer):
    """Of every `period` chapters, the first three are drafted with one slip each."""

    def __init__(self, folder, prompt, period, points=()):
        super().__init__()
        self.folder, self.prompt, self.period, self.points = Path(folder), prompt, period, list(points)
        self.root = self.folder / "output" / "novel"
        # When each call first came, and for each start of the program the calls that it made.
        self.first_asked, self.lives, self.killed_in = {}, [], []
        self.process = self.timer = None

    def next_reply(self, request):
        key, reply = (request.system, request.user), Reply()
        self.lives[-1].append(key)
        self.requests.append(request)
        self.first_asked.setdefault(key, time.monotonic())
        if request.template == "draft":
            slip = (int(re.search(r"第(\d+)章", request.user)[1]) - 1) % self.period
            reply.text = with_slip(SLIPS[slip]) if slip < len(SLIPS) else None
        if self.points and not self.timer and len(self.first_asked) > self.points[0].call:
            point = self.points.pop(0)
            reply.stall_at = {"asked": 0, "streaming": 40}.get(point.moment)
            self.timer = threading.Timer(point.seconds, self._kill, (self.process, point.moment))
            self.timer.start()
        return reply

    def _kill(self, process, moment):
        while moment == "delivering" and not any(self.root.glob("meta/delivery_snapshots/ch0002*")):
            if process.poll() is not None:
                return
            time.sleep(0.002)
        process.kill()

    def run(self):
        """Start the same command until it ends by itself."""
        self.folder.mkdir(parents=True)
        source = {"PYTHONPATH": str(Path(__file__).parents[2])}
        settings = {"WEBNOVEL_CONFIG_DIR": str(self.folder / "config"), "WEBNOVEL_LANG": "zh"}
        command = [sys.executable, "-m", "webnovel_tui", "--pipeline", "--prompt", self.prompt]
        with self, (self.folder / "log.txt").open("ab") as log:
            while True:
                self.lives.append([])
                self.timer = None
                environment = os.environ | self.env | source | settings
                self.process = subprocess.Popen(
                    command, cwd=self.folder, env=environment, stdout=log, stderr=log
                )
                try:
                    code = self.process.wait()
                finally:
                    self.process.kill()
                self.ended = time.monotonic()
                said = (self.folder / "log.txt").read_text(encoding="utf-8", errors="replace")
                if code == 0:
                    return self
                assert self.timer and self.timer.finished.wait(1), said[-2000:]
                self.killed_in.append(re.findall(r"^\[(\w+)", said, re.M)[-1])

    def choose_points(self, count, seed):
        """From a run that was left alone. The last falls in delivery, which makes no call."""
        chance, times = random.Random(seed), [*self.first_asked.values(), self.ended]
        calls = sorted(chance.sample(range(len(times) - 2), count - 1))
        points = []
        for call in calls:
            moment, gap = chance.choice(MOMENTS), times[call + 1] - times[call]
            points.append(
                Point(call, moment, {"asked": 0, "streaming": 0.3}.get(moment, chance.random() * gap))
            )
        return [*points, Point(len(times) - 2, "delivering", 0)]

    def repeats(self):
        """For each restart, the calls made a second time: those that were in flight, and any others."""
        seen, in_flight, others, last = set(), 0, 0, None
        for calls in self.lives:
            for place, key in enumerate(calls):
                in_flight += key in seen and (place, key) == (0, last)
                others += key in seen and (place, key) != (0, last)
                seen.add(key)
            last = calls[-1] if calls else last
        return in_flight, others

    def book(self):
        """Prose, plans, reports and every answer that the ledger gives."""
        folders = ("正文", "大纲", "设定集", "审查报告")
        found = {
            path.relative_to(self.root).as_posix(): path.read_bytes()
            for folder in folders
            for path in (self.root / folder).rglob("[!.]*")
            if path.is_file()
        }
        with Project.reading(self.root) as project:
            facts = {row.number: project.ledger.facts(row.number) for row in project.ledger.chapters()}
            listed = {"chapters": project.chapters(), "facts": facts}
            return found | answers(project, word="渡口") | listed
