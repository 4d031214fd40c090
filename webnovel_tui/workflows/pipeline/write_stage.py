"""The `write` stage: plan what lies just ahead, and take each chapter through Steps 1-6."""

from collections.abc import Mapping, Sized
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.book.labels import listed
from webnovel_tui.checks.outdated_outlines import outdated
from webnovel_tui.errors import ChapterChanged, NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.llm.gateway import Gateway, Total
from webnovel_tui.storage import files
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.backup import backup
from webnovel_tui.workflows.pipeline import morning_queue, review_stage, rewrite_stage, unattended
from webnovel_tui.workflows.pipeline.options import Options, Scope
from webnovel_tui.workflows.pipeline.run_context import RunContext
from webnovel_tui.workflows.pipeline.state import Proof
from webnovel_tui.workflows.plan.planner import MAX_NOTE, Planner
from webnovel_tui.workflows.project import ChapterStatus, Project
from webnovel_tui.workflows.write.task import CALL_SIZES, Task


class Goal:
    """Where writing stops, and what is still to do before that."""

    def __init__(self, project: Project, scope: Scope) -> None:
        book = self._book = project.book
        self.chapters = {status.number: status for status in project.chapters()}
        self.end = book.config.final_chapter
        bounds = [scope.write_to, self.end, self._reserve(scope.days) if scope.days else 0]
        # A book with no stated end is written as far as it is planned, never to a default of hundreds.
        planned = [*self.chapters, *(volume.last for volume in book.config.volumes)]
        self.last = min(filter(None, bounds), default=max(planned, default=0))
        self.beyond = 0 < self.last == self.end < scope.write_to

    def _reserve(self, days: int) -> int:
        """The last chapter needed for the unpublished text to last that many days."""
        config = self._book.config
        number, wanted = config.published_through, days * config.targets.daily_characters
        while wanted > 0 and not 0 < self.end <= number:
            number += 1
            status = self.chapters.get(number)
            wanted -= (status.characters if status else 0) or config.targets.chapter_characters
        return number

    def due(self) -> list[int]:
        """Uncommitted chapters up to the goal, except those published elsewhere or before the first."""
        start = max(min(self.chapters, default=1), self._book.config.published_through + 1)
        begun = [n for n, status in self.chapters.items() if n < start and status.state != "planned"]
        wanted = (*(n for n in begun if n <= self.last), *range(start, self.last + 1))
        return [n for n in wanted if n not in self.chapters or self.chapters[n].state != "committed"]

    def done(self) -> list[ChapterStatus]:
        return [s for s in self.chapters.values() if s.state == "committed" and s.number <= self.last]


def prove(project: Project, scope: Scope) -> Proof:
    book, goal = project.book, Goal(project, scope)
    proof = Proof(book, scope=Scope(write_to=goal.last))
    for status in goal.done():
        if status.path:
            sha = book.lengths.of(str(book.root / status.path)).sha256
            proof.hashes[status.path] = sha
            proof.checkpoints.append(f"chapter:{status.number}:commit_chapter#{sha[:12]}")
    by_state: dict[str, list[int]] = {}
    for number in goal.due():
        known = goal.chapters.get(number)
        state: str = known.state if known else "planned"
        if known and known.state == "stale" and not known.path:
            state = "lost"
        by_state.setdefault(state, []).append(number)
    proof.missing = [
        t(f"pipeline.not_{state}", chapters=listed(book, some)) for state, some in by_state.items()
    ]
    if goal.beyond or not goal.last:
        proof.missing.append(t("pipeline.no_more_planned"))
    return proof


def pending_work(project: Project, options: Options) -> dict[str, list[int]]:
    """The chapters that a run is known to have work on, by the kind of work."""
    stages, scope, goal = options.stages, options.scope, Goal(project, options.scope)
    due = goal.due() if "write" in stages else []
    edited = [n for n in due if n in goal.chapters and goal.chapters[n].state == "stale"]
    to_review = set[int]()
    if "review" in stages:
        to_review.update(review_stage.unreviewed(project.book, review_stage.in_scope(project, scope)))
        to_review.update(filter(scope.includes, due))
    candidates = rewrite_stage.candidates(project, Scope(), sent_back_only=True) if due else []
    if "rewrite" in stages:
        candidates += rewrite_stage.candidates(project, scope)
    return {
        "write": [number for number in due if number not in edited],
        "update": edited,
        "review": sorted(to_review),
        "rewrite": sorted({one.number for one in candidates if not (one.spared or one.failed)}),
    }


def forecast(project: Project, gateway: Gateway, work: Mapping[str, Sized]) -> Total:
    """The rough cost of the work that `ahead` lists, if no chapter needs fixing."""
    chapters, updates, reviews, rewrites = (
        len(work[kind]) for kind in ("write", "update", "review", "rewrite")
    )
    targets = project.book.config.targets
    text = targets.chapter_characters
    reader, asked, answered = CALL_SIZES["read"]
    # Role, prompt size, reply size, number of calls.
    calls = [
        ("planner", 1000, 600, chapters),
        ("writer", targets.brief_characters, text, chapters),
        *((role, text + prompt, reply, chapters) for role, prompt, reply in CALL_SIZES.values()),
        ("reviewer", text + 5500, 900, reviews + rewrites),
        ("writer", text + targets.brief_characters, text, rewrites),
        (reader, text + asked, answered, updates + rewrites),
    ]
    costs = (gateway.forecast(role, prompt * times, reply * times) for role, prompt, reply, times in calls)
    return sum(costs, Total(gateway.settings.currency))


def run_stage(run: RunContext) -> None:
    project, scope = run.project, run.options.scope
    goal = Goal(project, scope)
    if not goal.last:
        raise NeedsAuthor("pipeline.no_goal")
    _finish_interrupted(run, goal)
    # Rewrite chapters that were sent back before writing any that depend on them.
    if goal.due():
        rewrite_stage.run_stage(run, sent_back_only=True)
    reached, warned = 0, bool(goal.due()) and _warn_of_outdated(run)
    # With `days`, the goal moves, because chapters come out longer or shorter than planned.
    while due := [number for number in goal.due() if number > reached]:
        for task in run.tasks(due):
            _write(run, task)
            reached = task.number
            warned = warned or _warn_of_outdated(run)
            if scope.days and Goal(project, scope).last <= reached:
                break
        goal = Goal(project, scope)
    if goal.beyond:
        raise NeedsAuthor("pipeline.past_the_end", end=goal.end, wanted=scope.write_to)


def _warn_of_outdated(run: RunContext) -> bool:
    """Whether there was anything to warn of. Only the author changes an outline, so the run goes on."""
    book = run.project.book
    found = outdated(book, run.project.ledger)
    if found:
        chapters = listed(book, (one.chapter for one in found))
        run.job.warn(t("outdated.pipeline_warning", chapters=chapters, example=found[0].message))
    return bool(found)


def _write(run: RunContext, task: Task) -> None:
    row = task.project.ledger.chapter(task.number)
    committed = bool(row and row.status == "accepted")
    if not (committed or count(task.text) or task.book.filled_outline(task.number)):
        _plan(run, task.number)
    try:
        unattended.finish(task, run.options.rounds)
    except NeedsAuthor as error:
        # Later chapters can use its committed facts, so the author's edit need not stop the run.
        if not (committed and isinstance(error, ChapterChanged)):
            raise
    else:
        run.finished("update" if committed else "write", task.number)


def _planning_marker(book: Book) -> Path:
    """A file with the number of the chapter being planned, so that an interrupted plan is finished."""
    return book.paths.work / "pipeline-planning.txt"


def _finish_interrupted(run: RunContext, goal: Goal) -> None:
    book = run.project.book
    marker = _planning_marker(book)
    if marker.exists() and (number := files.read_text(marker).strip()).isdecimal():
        _plan(run, int(number))
    unread = morning_queue.unread(book)
    if latest := max((status.number for status in goal.done() if status.number in unread), default=0):
        version = backup.version(book, latest)
        if not (version and version.current):
            backup.back_up(book, latest)


def _plan(run: RunContext, number: int) -> None:
    """Outlines come a batch at a time, so that each batch knows the facts so far."""
    book = run.project.book
    files.write_text(_planning_marker(book), str(number))
    volume = book.volume_of(number)
    note = Planner(run.project, volume).note or run.prompt[:MAX_NOTE]
    Planner(run.project, volume, note=note, through=number).approve_all(run.job, run.gateway)
    files.remove(_planning_marker(book))
    if not (book.filled_outline(number) or run.task(number).work.note):
        raise NeedsAuthor("pipeline.not_outlined", chapter=book.label(number), volume=volume)
