"""Running a step from the IDE, and knowing which one is next."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Total
from webnovel_tui.text.prose import count
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.workflows.write.estimates import estimate, estimate_finishing
from webnovel_tui.workflows.write.next_move import Move, Step, next_move
from webnovel_tui.workflows.write.task import Task, saved_mode

T = TypeVar("T")


class Upcoming(NamedTuple):
    move: Move
    # None if it is free.
    cost: Total | None
    # Whether to suggest finishing in one go, and what that would cost. A model's draft is stepped through.
    suggests_finish: bool = False
    finish_cost: Total | None = None


def task_for(ide: Ide, number: int, job: Job | None = None, *, by_hand: bool = False) -> Task:
    return Task(ide.project, number, job or Job(), saved_mode(ide.project.book), by_hand)


def upcoming(task: Task) -> Upcoming:
    move = next_move(task)
    if move.step < Step.DONE and count(task.text) and not task.drafted_by_model:
        return Upcoming(move, estimate(task, move), True, estimate_finishing(task, move))
    return Upcoming(move, estimate(task, move))


def price(cost: Total | None, *, short: bool = False) -> str:
    if cost is None:
        return ""
    return t("steps.about", total=cost.short if short else cost)


async def read_task(ide: Ide, number: int, work: Callable[[Task], T]) -> T:
    """A short read in a thread, with nothing shown."""
    return await ide.compute(lambda: work(task_for(ide, number)))


async def run_task(
    ide: Ide,
    number: int,
    work: Callable[[Task], T],
    *,
    by_hand: bool = False,
    streamed: Callable[[str], object] | None = None,
) -> T:
    """With progress and a stop key. The author is told what it cost, and the screen catches up."""
    tasks: list[Task] = []

    def start(job: Job) -> T:
        tasks.append(task_for(ide, number, job, by_hand=by_hand))
        return work(tasks[0])

    try:
        return await ide.job(ide.project.book.label(number), start, streamed)
    finally:
        if ide.session and not ide.session.closing:
            ide.changed()
            if tasks and "gateway" in vars(tasks[0]) and (spent := tasks[0].gateway.spent).calls:
                ide.notify(t("write.spent", total=spent))
