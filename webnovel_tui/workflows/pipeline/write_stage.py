"""The `write` stage: plan what lies just ahead, and take each chapter through Steps 1-6."""

from collections.abc import Mapping, Sized
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.book.labels import listed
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
from webnovel_tui.workflows.plan.volume import last_chapter
from webnovel_tui.workflows.project import ChapterStatus, Project
from webnovel_tui.workflows.write.task import CALL_SIZES, Task


class Goal:
    """Where writing stops, and what is still to do before that."""

    def __init__(self, project: Project, scope: Scope) -> None:
        book = self._book = project.book
        self.chapters = {status.number: status for status in project.chapters()}
        self.end = last_chapter(book)
        bounds = [scope.write_to, self.end, self._reserve(scope.days) if scope.days else 0]
        # A book with no stated end is written as far as it is planned, never to a default of hundreds.
        planned = [*self.chapters, *(volume.last for volume in book.config.volumes)]
        self.last = min(filter(None, bounds), default=max(planned, default=0))
        self.beyond = 0 < self.last == self.end < scope.write_to

    def _reserve(self, days: int) -> int:
        """The chapter with which the unpublished text should last that many days."""
        config = self._book.config
        number, wanted = config.published_through, days * config.targets.daily_characters
        while wanted > 0 and not 0 < self.end <= number:
            number += 1
            status = self.chapters.get(number)
            wanted -= (status.characters if status else 0) or config.targets.chapter_characters
        return number

    def due(self) -> list[int]:
        """Not chapters that were published elsewhere, or that come before the book's first."""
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
        state = (
            "planned" if not known else "lost" if known.state == "stale" and not known.path else known.state
        )
        by_state.setdefault(state, []).append(number)
    proof.missing = [
        t(f"pipeline.not_{state}", chapters=listed(book, some)) for state, some in by_state.items()
    ]
    if goal.beyond or not goal.last:
        proof.missing.append(t("pipeline.no_more_planned"))
    return proof


def ahead(project: Project, options: Options) -> dict[str, list[int]]:
    """The chapters that a run is known to have work on, by the kind of work."""
    stages, scope, goal = options.stages, options.scope, Goal(project, options.scope)
    due = goal.due() if "write" in stages else []
    edited = [n for n in due if n in goal.chapters and goal.chapters[n].state == "stale"]
    unseen = (
        review_stage.unseen(project.book, review_stage.in_scope(project, scope)) if "review" in stages else []
    )
    cases = rewrite_stage.cases(project, Scope(), sent_back_only=True) if due else []
    cases += rewrite_stage.cases(project, scope) if "rewrite" in stages else []
    return {
        "write": [number for number in due if number not in edited],
        "update": edited,
        "review": sorted({*unseen, *filter(scope.holds, due)}) if "review" in stages else [],
        "rewrite": sorted({case.number for case in cases if not (case.spared or case.failed)}),
    }


def forecast(project: Project, gateway: Gateway, work: Mapping[str, Sized]) -> Total:
    """Roughly, for the chapters that `ahead` lists, if none needs mending."""
    chapters, updates, reviews, rewrites = (
        len(work[kind]) for kind in ("write", "update", "review", "rewrite")
    )
    targets = project.book.config.targets
    text, (reader, asked, answered) = targets.chapter_characters, CALL_SIZES["read"]
    calls = [
        ("planner", 1000, 600, chapters),
        ("writer", targets.brief_characters, text, chapters),
        *((role, text + prompt, reply, chapters) for role, prompt, reply in CALL_SIZES.values()),
        ("reviewer", text + 5500, 900, reviews + rewrites),
        ("writer", text + targets.brief_characters, text, rewrites),
        (reader, text + asked, answered, updates + rewrites),
    ]
    each = (gateway.forecast(role, prompt * times, reply * times) for role, prompt, reply, times in calls)
    return sum(each, Total(gateway.settings.currency))


def run(shift: RunContext) -> None:
    project, scope = shift.project, shift.options.scope
    goal = Goal(project, scope)
    if not goal.last:
        raise NeedsAuthor("pipeline.no_goal")
    _finish_interrupted(shift, goal)
    # Nothing new is built on a chapter that the author has refused.
    if goal.due():
        rewrite_stage.run(shift, sent_back_only=True)
    reached = 0
    # A reserve of so many days is a moving target, since chapters come out longer or shorter than planned.
    while due := [number for number in goal.due() if number > reached]:
        for task in shift.each(due):
            _write(shift, task)
            reached = task.number
            if scope.days and Goal(project, scope).last <= reached:
                break
        goal = Goal(project, scope)
    if goal.beyond:
        raise NeedsAuthor("pipeline.past_the_end", end=goal.end, wanted=scope.write_to)


def _write(shift: RunContext, task: Task) -> None:
    row = task.project.ledger.chapter(task.number)
    booked = bool(row and row.status == "accepted")
    if not (booked or count(task.text) or task.book.filled_outline(task.number)):
        _plan(shift, task.number)
    try:
        unattended.finish(task, shift.options.rounds)
    except NeedsAuthor as error:
        # Later chapters can rest on its accepted facts, so the author's work here holds nothing up.
        if not (booked and isinstance(error, ChapterChanged)):
            raise
    else:
        shift.finished("update" if booked else "write", task.number)


def _marker(book: Book) -> Path:
    """Names the chapter being planned for. Its outline may be there while the rest of the plan is not."""
    return book.paths.work / "pipeline-planning.txt"


def _finish_interrupted(shift: RunContext, goal: Goal) -> None:
    book = shift.project.book
    if _marker(book).exists() and (number := files.read_text(_marker(book)).strip()).isdecimal():
        _plan(shift, int(number))
    unread = morning_queue.unread(book)
    if latest := max((status.number for status in goal.done() if status.number in unread), default=0):
        version = backup.version(book, latest)
        if not (version and version.current):
            backup.back_up(book, latest)


def _plan(shift: RunContext, number: int) -> None:
    """Outlines come a batch at a time, so that each batch knows the facts so far."""
    book = shift.project.book
    files.write_text(_marker(book), str(number))
    volume = book.volume_of(number)
    note = Planner(shift.project, volume).note or shift.prompt[:MAX_NOTE]
    Planner(shift.project, volume, note=note, through=number).approve_all(shift.job, shift.gateway)
    files.remove(_marker(book))
    if not (book.filled_outline(number) or shift.task(number).work.note):
        raise NeedsAuthor("pipeline.not_outlined", chapter=book.label(number), volume=volume)
