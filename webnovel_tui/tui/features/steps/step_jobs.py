"""Running a step from the IDE, and knowing which one is next."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.write import commit_step, draft_step, driver, polish_step, review_step
from webnovel_tui.workflows.write.task import CALL_SIZES, MODES, Task

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide

T = TypeVar("T")


class Standing(NamedTuple):
    step: int
    # The name of a `next_` string in locales/steps.toml.
    next: str
    price: str = ""
    short_price: str = ""


def task_for(ide: Ide, number: int, job: Job | None = None, *, by_hand: bool = False) -> Task:
    mode = (ide.project.book.config.model_extra or {}).get("step_mode")
    return Task(ide.project, number, job or Job(), mode if mode in MODES else MODES[0], by_hand)


def standing(task: Task) -> Standing:
    step = driver.position(task)
    name = _next(task, step)
    return Standing(step, name, *_step_prices(task, name))


def _step_prices(task: Task, name: str) -> tuple[str, str]:
    targets = task.book.config.targets
    if name == "draft":
        return _prices(task, "writer", targets.brief_characters, targets.chapter_characters)
    return price_of(task, name, count(task.text)) if name in CALL_SIZES else ("", "")


def repeat_prices(task: Task) -> dict[str, str]:
    """What it would cost to take a step again, for those that call a model."""
    paid = {
        "new_take": "draft" * task.can_ask("writer"),
        "review_again": "review" * (review_step.wanted_mode(task) in review_step.JUDGED),
        "polish_again": "polish" * polish_step.uses_model(task),
        "read_again": "read",
    }
    return {action: _step_prices(task, name)[0] for action, name in paid.items()}


def price_of(task: Task, name: str, characters: int) -> tuple[str, str]:
    """In full and in short, for a step that reads so many characters. Empty if it is free."""
    role, prompt, reply = CALL_SIZES[name]
    return _prices(task, role, prompt + characters, reply) if task.can_ask(role) else ("", "")


def _prices(task: Task, role: str, prompt: int, reply: int) -> tuple[str, str]:
    cost = task.gateway.forecast(role, prompt, reply)
    if not cost.calls:  # Copy and paste.
        return "", ""
    return t("steps.about", total=cost), t("steps.about", total=cost.short)


def _next(task: Task, step: int) -> str:
    if step == driver.DRAFT:
        return "take" if draft_step.waiting(task) else "draft" if task.can_ask("writer") else "by_hand"
    if step == driver.REVIEW:
        if not (record := review_step.current_review(task, task.text)):
            return "review" if review_step.wanted_mode(task) in review_step.JUDGED else "check"
        return "blockers" if review_step.verdict(task, record, task.text).reasons() else "approve"
    if step == driver.POLISH:
        return "polish" if polish_step.uses_model(task) else "typeset"
    if step == driver.COMMIT:
        if commit_step.only_names_pending(last := commit_step.rejected(task)):
            return "names" if last and last.disambiguation_result.pending else "commit"
        return "update" if commit_step.edited(task) else "read"
    return {driver.BRIEF: "brief", driver.BACKUP: "backup"}.get(step, "chapter")


async def look(ide: Ide, number: int, work: Callable[[Task], T]) -> T:
    return await ide.compute(lambda: work(task_for(ide, number)))


async def do(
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
