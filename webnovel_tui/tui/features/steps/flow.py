"""The next step, any other step, or all of them until one needs the author."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.steps import brief, draft, facts, review
from webnovel_tui.tui.features.steps.approval import StepChoices
from webnovel_tui.tui.features.steps.step_jobs import do, look, repeat_prices, standing
from webnovel_tui.tui.widgets.text import MUTED, Words, line, pad
from webnovel_tui.workflows.backup import backup
from webnovel_tui.workflows.write import driver, review_step
from webnovel_tui.workflows.write.task import MODES, Task

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide


class Busy(set[int]):
    """The chapters that a step is at work on."""


async def _back_up(ide: Ide, number: int) -> None:
    try:
        version = await do(ide, number, lambda task: backup.back_up(task.book, number))
    finally:
        ide.emit("backed_up")
    ide.notify(t("steps.backed_up", tag=version.tag))
    ide.show_pane("inspector", focus=False)


async def _next_chapter(ide: Ide, number: int) -> None:
    """The first that still has steps to take, or else a new one."""
    waiting = (n for n, status in ide.chapters.items() if n > number and status.state != "committed")
    ide.open(next(waiting, max(number, *ide.chapters) + 1))
    ide.bench.room_to_write()


async def _names(ide: Ide, number: int) -> None:
    await ide.show_pane("queue")


async def _keep_review(ide: Ide, number: int) -> None:
    await do(ide, number, lambda task: review_step.carry(task, task.text))
    ide.show_pane("review", focus=False)


_STEPS: dict[str, Callable[[Ide, int], Awaitable[object]]] = {
    "brief": brief.show,
    "by_hand": draft.by_hand,
    "draft": draft.draft,
    "take": draft.waiting,
    "new_take": partial(draft.draft, again=True),
    "old_takes": draft.browse,
    "review": review.review,
    "check": review.review,
    "review_again": partial(review.review, again=True),
    "review_by_hand": partial(review.review, again=True, by_hand=True),
    "keep_review": _keep_review,
    "blockers": review.blockers,
    "approve": review.approve,
    "polish": review.polish,
    "typeset": review.polish,
    "polish_again": partial(review.polish, again=True),
    "polish_by_hand": partial(review.polish, by_hand=True),
    "read": facts.read,
    "commit": facts.read,
    "update": facts.update,
    "read_again": partial(facts.read, way="whole", again=True),
    "read_by_hand": partial(facts.read, by_hand=True),
    "edit_summary": partial(facts.read, way="changes", by_hand=True),
    "names": _names,
    "backup": _back_up,
    "back_up": _back_up,
    "chapter": _next_chapter,
}
# By what is next, the ways round it that cost nothing.
_FREE = {"review": ["review_by_hand"], "polish": ["polish_by_hand"], "read": ["read_by_hand"]}


async def _alone(ide: Ide, step: Callable[[Ide, int], Awaitable[object]]) -> None:
    number, busy = ide.chapter, ide.state(Busy)
    if number is None or not ide.editor.save():
        return
    if number in busy:
        ide.notify(t("steps.busy", key=ide.key("stop_job")))
        return
    busy.add(number)
    try:
        await step(ide, number)
    finally:
        busy.discard(number)


async def take_step(ide: Ide, name: str) -> None:
    await _alone(ide, _STEPS[name])


async def next_step(ide: Ide) -> None:
    async def step(ide: Ide, number: int) -> None:
        await _STEPS[(await look(ide, number, standing)).next](ide, number)

    await _alone(ide, step)


async def run_through(ide: Ide) -> None:
    async def step(ide: Ide, number: int) -> None:
        try:
            await do(ide, number, lambda task: driver.Run(task).until())
        except NeedsAuthor as error:
            pane = {"write.blocked": "review", "write.names_pending": "queue"}.get(error.code)
            if pane and ide.chapter == number:
                await ide.show_pane(pane)
            raise
        ide.notify(t("write.all_done", chapter=ide.project.book.label(number)))
        ide.show_pane("inspector", focus=False)

    await _alone(ide, step)


def _offered(task: Task, key: str) -> dict[str, Words]:
    now, work = standing(task), task.work
    names = ["run_steps"] * (now.step < driver.DONE) + _FREE.get(now.next, []) * bool(now.price)
    names += ["keep_review"] * (now.next == "review" and work.review is not None)
    names += ["brief", "set_note"]
    names += ["new_take"] * (task.can_ask("writer") and not task.book.published(task.number))
    names += ["old_takes"] * bool(work.takes)
    # Only what has been done: a step further on would also pay for those before it.
    names += ["review_again"] * (now.step > driver.REVIEW or now.next in ("approve", "blockers"))
    names += ["polish_again"] * (now.step > driver.POLISH) + ["read_again"] * (now.step >= driver.COMMIT)
    names += ["edit_summary"] * (now.step > driver.COMMIT) + ["back_up", "step_mode"]
    names += ["models"] * (not task.can_ask("writer"))
    prices = repeat_prices(task)
    rest = {name: line(t(f"steps.{name}"), (prices.get(name, ""), MUTED), gap="  ") for name in names}
    return {"next_step": line(t(f"steps.next_{now.next}"), (now.price, MUTED), key, gap="  "), **rest}


async def choices(ide: Ide) -> None:
    if ide.chapter is None or not ide.editor.save():
        return
    options = await look(ide, ide.chapter, partial(_offered, key=ide.key("next_step")))
    title = t("steps.choices_title", chapter=ide.project.book.label(ide.chapter))
    if (chosen := await ide.dialog(StepChoices(ide, title, options))) in _STEPS:
        await take_step(ide, chosen)
    elif chosen:
        ide.run(chosen)


async def choose_mode(ide: Ide) -> None:
    options = {
        mode: line(pad(t(f"steps.mode_{mode}"), 8), (t(f"write.about_{mode}"), MUTED)) for mode in MODES
    }
    now = await look(ide, ide.chapter or 1, lambda task: task.mode)
    if mode := await ide.choose(t("steps.step_mode"), options, at=now):
        await ide.compute(lambda: ide.project.book.update_config({"step_mode": mode}))
        ide.changed()
