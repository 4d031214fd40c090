"""Run Steps 3 and 5 on a private copy of the demo book, committing nothing.

Each chapter is read against the demo's own facts for the chapters before it, so mistakes do not carry over.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

from webnovel_tui.commits.artifacts import Artifacts, Issue
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm import costs
from webnovel_tui.llm.faults import UnusableAnswer
from webnovel_tui.llm.gateway import Call, Gateway, Total
from webnovel_tui.llm.settings import role_label
from webnovel_tui.storage import files, userdirs
from webnovel_tui.workflows.evaluate import cases
from webnovel_tui.workflows.evaluate.cases import (
    KINDS,
    ChapterLabels,
    DisambiguationCase,
    Kind,
    PlantedContradiction,
)
from webnovel_tui.workflows.evaluate.scoring import ExtractedFacts, Mistake, Tally, compare
from webnovel_tui.workflows.init import demo
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import extract, model_review, review_step
from webnovel_tui.workflows.write.task import Task

T = TypeVar("T")
PARTS = {"extraction": "extractor", "disambiguation": "extractor", "review": "reviewer"}
_NOT_CONTRADICTIONS = ("ai_flavor", "pacing")


class PlantedResult(NamedTuple):
    kind: str
    caught: bool
    by_rules: bool
    # The fact that it contradicts was in the reviewer's prompt.
    shown: bool


@dataclass
class Report:
    models: dict[str, str]
    tallies: dict[Kind, Tally] = field(default_factory=lambda: {kind: Tally() for kind in KINDS})
    mistakes: list[Mistake] = field(default_factory=list)
    disambiguation: Tally = field(default_factory=Tally)
    planted: list[PlantedResult] = field(default_factory=list)
    clean_chapters: int = 0
    false_alarms: int = 0
    failures: list[str] = field(default_factory=list)
    # Everything this copy has been charged, including runs that were interrupted.
    cost: Total | None = None


class EvaluationCall(NamedTuple):
    """`call` builds the model call, for the estimate. `run` makes it and scores the reply."""

    call: Callable[[], tuple[Call, Any]]
    run: Callable[[], None]


class Evaluation:
    def __init__(self, project: Project, gateway: Gateway, parts: Sequence[str], chapters: range) -> None:
        self.project, self.gateway = project, gateway
        self.report = Report({PARTS[part]: gateway.model(PARTS[part]) for part in parts})
        known, labels = cases.load(), cases.labels()
        self.trials: list[EvaluationCall] = []
        for number in chapters:
            task, text = self._task(number), project.book.text(number)
            if "extraction" in parts:
                score = partial(self._score_extraction, task, text, labels[number])
                self.trials.append(EvaluationCall(partial(extract.call, task, text), score))
            if "review" in parts:
                score = partial(self._score_clean_review, task, text)
                self.trials.append(EvaluationCall(partial(model_review.call, task, text), score))
                for plant in (plant for plant in known.plants if plant.chapter == number):
                    ask = partial(model_review.call, task, plant.into(text))
                    self.trials.append(EvaluationCall(ask, partial(self._score_planted_review, task, plant)))
        if "disambiguation" in parts:
            for case in known.disambiguation:
                task = self._task(demo.CHAPTER)
                score = partial(self._score_disambiguation, task, case)
                self.trials.append(EvaluationCall(partial(extract.call, task, case.text), score))

    def _task(self, number: int) -> Task:
        return Task(self.project, number, self.gateway.job, shared_gateway=self.gateway)

    def estimate(self) -> Total:
        each = (self.gateway.estimate(trial.call()[0]) for trial in self.trials)
        return sum(each, Total(self.gateway.settings.currency))

    def run(self) -> Report:
        for done, trial in enumerate(self.trials):
            self.gateway.job.status(t("llm.evaluating"), done, len(self.trials))
            trial.run()
        self.report.cost = costs.total(self.gateway.settings, costs.charges(self.project.book.root))
        return self.report

    def _attempt(self, work: Callable[[], T]) -> T | None:
        """An unusable answer counts against the model. A bad key or an outage stops the run instead."""
        try:
            return work()
        except UnusableAnswer as error:
            self.report.failures.append(str(error))
            return None

    def _read(self, task: Task, text: str) -> ExtractedFacts:
        found = self._attempt(partial(extract.read, task, text))
        made = commit_actions.prepare(self.project, task.number, Artifacts(found), text) if found else None
        return ExtractedFacts(self.project.ledger, task.number, made)

    def _score_extraction(self, task: Task, text: str, labels: ChapterLabels) -> None:
        self.report.mistakes += compare(self._read(task, text), labels, self.report.tallies)

    def _score_disambiguation(self, task: Task, case: DisambiguationCase) -> None:
        read = self._read(task, case.text)
        who, rival = read.name(case.who), read.name(case.rival)
        named = read.appearing & {who, rival}
        self.report.disambiguation.add(right=named == {who}, given=bool(named), wanted=1)

    def _contradictions(self, task: Task, text: str) -> list[Issue] | None:
        review = self._attempt(partial(model_review.ask_reviewer, task, text))
        if review is None:
            return None
        return [one for one in review.issues if one.open and one.category not in _NOT_CONTRADICTIONS]

    def _score_clean_review(self, task: Task, text: str) -> None:
        if (issues := self._contradictions(task, text)) is not None:
            self.report.clean_chapters += 1
            self.report.false_alarms += sum(issue.severity in ("high", "critical") for issue in issues)

    def _score_planted_review(self, task: Task, plant: PlantedContradiction) -> None:
        text = plant.into(task.text)
        by_rules = [issue for issue in review_step.rule_issues(task, text) if issue.category == "continuity"]
        caught = any(plant.quoted_by(issue.evidence) for issue in self._contradictions(task, text) or [])
        ruled = any(plant.quoted_by(issue.evidence) for issue in by_rules)
        shown = any(plant.needs in fact.whole for fact in model_review.call(task, text)[1])
        self.report.planted.append(PlantedResult(plant.kind, caught=caught, by_rules=ruled, shown=shown))


@contextmanager
def prepared(
    job: Job,
    parts: Sequence[str] = tuple(PARTS),
    chapters: range = range(1, demo.CHAPTER),
    cap: str | None = None,
) -> Iterator[Evaluation]:
    """The copy is kept for these models, so a run that was stopped resumes without paying twice."""
    asking = Gateway(None, job)
    for part in parts:
        if not asking.available(PARTS[part]):
            raise NeedsAuthor("llm.no_model", role=role_label(PARTS[part]))
    used = [
        (each.model, each.address)
        for role in ("extractor", "reviewer")
        for each in asking.settings.connections(role)[:1]
    ]
    book = [files.digest(path.read_bytes()) for path in sorted(demo.SOURCE.rglob("*")) if path.is_file()]
    root = demo.create(userdirs.config_dir() / "eval" / files.digest(repr((used, book)))[:10], job)
    gateway = Gateway(root, job, run_cap=cap)
    # A fallback's answers would be credited to the model that is being measured.
    for role in gateway.settings.roles.values():
        role.fallback = ""
    with Project.writing(root, job) as project:
        yield Evaluation(project, gateway, parts, chapters)
