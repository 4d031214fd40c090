"""The next step, any other step, or all of them until one needs the author."""

from collections.abc import Awaitable, Callable
from functools import partial

from webnovel_tui.errors import ContinuityWarned, NamesPending, ReviewBlocked
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.steps import brief, draft, facts, finish, high_warnings, review
from webnovel_tui.tui.features.steps.actions import StepAction
from webnovel_tui.tui.features.steps.approval import StepChoices
from webnovel_tui.tui.features.steps.step_jobs import price, read_task, run_task, upcoming
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.text import MUTED, Words, line, pad
from webnovel_tui.workflows.backup import backup
from webnovel_tui.workflows.write import review_step
from webnovel_tui.workflows.write.driver import Run
from webnovel_tui.workflows.write.estimates import estimate
from webnovel_tui.workflows.write.next_move import Move, Step, next_move
from webnovel_tui.workflows.write.task import MODES, Task

Handler = Callable[[Ide, int], Awaitable[object]]


class Busy(set[int]):
    """The chapters that a step is at work on."""


async def _back_up(ide: Ide, number: int) -> None:
    try:
        await run_task(ide, number, lambda task: backup.back_up(task.book, number))
    finally:
        ide.emit("backed_up")
    ide.notify(t("steps.backed_up"))
    ide.show_pane("inspector", focus=False)


async def _next_chapter(ide: Ide, number: int) -> None:
    """The first that still has steps to take, or else a new one."""
    waiting = (n for n, status in ide.chapters.items() if n > number and status.state != "committed")
    ide.open(next(waiting, max(number, *ide.chapters) + 1))
    ide.bench.room_to_write()


async def _settle_names(ide: Ide, number: int) -> None:
    await ide.show_pane("queue")


async def _keep_review(ide: Ide, number: int) -> None:
    await run_task(ide, number, lambda task: review_step.carry(task, task.text))
    ide.show_pane("review", focus=False)


def _handler(move: Move) -> Handler:
    """How the IDE makes each move. mypy reports one that is missing."""
    match move:
        case Move.APPROVE_BRIEF:
            return brief.show
        case Move.WRITE_BY_HAND:
            return draft.by_hand
        case Move.DRAFT:
            return draft.draft
        case Move.DECIDE_TAKE:
            return draft.waiting
        case Move.MODEL_REVIEW | Move.RULE_REVIEW:
            return review.review
        case Move.FIX_BLOCKERS:
            return review.blockers
        case Move.SEE_WARNINGS:
            return high_warnings.decide
        case Move.APPROVE_REVIEW:
            return review.approve
        case Move.MODEL_POLISH | Move.TYPESET:
            return review.polish
        case Move.EXTRACT | Move.COMMIT:
            return facts.read
        case Move.UPDATE_FACTS:
            return facts.update
        case Move.SETTLE_NAMES:
            return _settle_names
        case Move.BACK_UP:
            return _back_up
        case Move.NEXT_CHAPTER:
            return _next_chapter


async def _next_step(ide: Ide, number: int) -> None:
    await _handler(await read_task(ide, number, next_move))(ide, number)


async def _run_steps(ide: Ide, number: int) -> None:
    try:
        await run_task(ide, number, lambda task: Run(task).until())
    except ContinuityWarned:
        if await high_warnings.decide(ide, number):
            await _run_steps(ide, number)
        return
    except (ReviewBlocked, NamesPending) as error:
        if ide.chapter == number:
            await ide.show_pane("review" if isinstance(error, ReviewBlocked) else "queue")
        raise
    ide.notify(t("write.all_done", chapter=ide.project.book.label(number)))
    ide.show_pane("inspector", focus=False)


async def _finish(ide: Ide, number: int) -> None:
    chosen = await finish.finish(ide, number)
    if chosen == "next_chapter":
        await _next_chapter(ide, number)
    elif chosen:
        ide.run(chosen)


_HANDLERS: dict[StepAction, Handler] = {
    "finish_chapter": _finish,
    "next_step": _next_step,
    "run_steps": _run_steps,
    "brief": brief.show,
    "new_take": partial(draft.draft, again=True),
    "old_takes": draft.browse,
    "review_again": partial(review.review, again=True),
    "review_by_hand": partial(review.review, again=True, by_hand=True),
    "keep_review": _keep_review,
    "polish_again": partial(review.polish, again=True),
    "polish_by_hand": partial(review.polish, by_hand=True),
    "read_again": partial(facts.read, way="whole", again=True),
    "read_by_hand": partial(facts.read, by_hand=True),
    "edit_summary": partial(facts.read, way="changes", by_hand=True),
    "back_up": _back_up,
}
_REVIEWED = (Move.APPROVE_REVIEW, Move.FIX_BLOCKERS, Move.SEE_WARNINGS)
# The way to make each paid move without a model.
_BY_HAND = {
    Move.MODEL_REVIEW: "review_by_hand",
    Move.MODEL_POLISH: "polish_by_hand",
    Move.EXTRACT: "read_by_hand",
}


async def take(ide: Ide, action: StepAction) -> None:
    """On the open chapter, after saving it, unless a step is already at work on it."""
    number, busy = ide.chapter, ide.state(Busy)
    if number is None or not ide.editor.save():
        return
    if number in busy:
        ide.notify(t("steps.busy", key=ide.key("stop_job")))
        return
    busy.add(number)
    try:
        await _HANDLERS[action](ide, number)
    finally:
        busy.discard(number)


def _menu(task: Task, key: str) -> dict[str, Words]:
    move, cost, suggests_finish, finish_cost = upcoming(task)
    has_writer = task.can_ask("writer")
    # Only a step that is done can be taken again. One further on would also pay for those before it.
    applies = {
        "run_steps": move.step < Step.DONE and not suggests_finish,
        **{name: move is paid and cost is not None for paid, name in _BY_HAND.items()},
        "keep_review": move is Move.MODEL_REVIEW and task.work.review is not None,
        "brief": True,
        "set_note": True,
        "new_take": has_writer and not task.book.published(task.number),
        "old_takes": bool(task.work.takes),
        "review_again": move.step > Step.REVIEW or move in _REVIEWED,
        "polish_again": move.step > Step.POLISH,
        "read_again": move.step >= Step.COMMIT,
        "edit_summary": move.step > Step.COMMIT,
        "back_up": True,
        "step_mode": True,
        "models": not has_writer,
    }
    costs = {
        "new_take": estimate(task, Move.DRAFT),
        "review_again": estimate(task, Move.MODEL_REVIEW) if review_step.uses_model(task) else None,
        "polish_again": estimate(task, Move.MODEL_POLISH),
        "read_again": estimate(task, Move.EXTRACT),
    }
    menu: dict[str, Words] = {"next_step": line(t(move.label), (price(cost), MUTED), key, gap="  ")}
    if suggests_finish:
        menu["finish_chapter"] = line(t("finish.action"), (price(finish_cost), MUTED), gap="  ")
    for name, offered in applies.items():
        if offered:
            menu[name] = line(t(f"steps.{name}"), (price(costs.get(name)), MUTED), gap="  ")
    return menu


async def choices(ide: Ide) -> None:
    if ide.chapter is None or not ide.editor.save():
        return
    options = await read_task(ide, ide.chapter, partial(_menu, key=ide.key("next_step")))
    title = t("steps.choices_title", chapter=ide.project.book.label(ide.chapter))
    chosen = await ide.dialog(StepChoices(ide, title, options))
    if step := next((action for action in _HANDLERS if action == chosen), None):
        await take(ide, step)
    elif chosen:
        ide.run(chosen)


async def choose_mode(ide: Ide) -> None:
    options = {
        mode: line(pad(t(f"steps.mode_{mode}"), 8), (t(f"write.about_{mode}"), MUTED)) for mode in MODES
    }
    now = await read_task(ide, ide.chapter or 1, lambda task: task.mode)
    if mode := await ide.choose(t("steps.step_mode"), options, at=now):
        await ide.compute(lambda: ide.project.book.update_config({"step_mode": mode}))
        ide.changed()
