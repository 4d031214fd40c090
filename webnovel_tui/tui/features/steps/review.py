"""Steps 3 and 4 in the IDE: asking for a review, and edits taken hunk by hunk."""

from functools import partial

from webnovel_tui.i18n import t
from webnovel_tui.text.diff import Hunk
from webnovel_tui.tui.editor.diffview import DiffView
from webnovel_tui.tui.features.models import setup
from webnovel_tui.tui.features.steps.approval import Hunks
from webnovel_tui.tui.features.steps.step_jobs import read_task, run_task
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.workflows.write import polish_step, review_step
from webnovel_tui.workflows.write.polish_step import Polish


async def review(ide: Ide, number: int, again: bool = False, by_hand: bool = False) -> None:
    before = ide.editor.text
    await run_task(ide, number, partial(review_step.review, again=again), by_hand=by_hand)
    if ide.chapter == number:
        # Someone who went on typing while the model read must not lose their cursor.
        # Not awaited: the bar already offers the next step, which this one must not hold up.
        ide.show_pane("review", focus=ide.editor.text == before)
    else:
        ide.notify(t("steps.review_ready", chapter=ide.project.book.label(number)))


async def blockers(ide: Ide, number: int) -> None:
    await ide.show_pane("review")
    ide.notify(t("steps.mend_first"), "warning")


async def approve(ide: Ide, number: int) -> None:
    await run_task(ide, number, review_step.approve)
    ide.editor.focus_text()


async def polish(ide: Ide, number: int, again: bool = False, by_hand: bool = False) -> None:
    proposal = await run_task(ide, number, partial(polish_step.polish, again=again), by_hand=by_hand)
    if proposal.new == proposal.old:
        ide.notify(t("steps.nothing_to_polish"))
    await _offer(ide, number, t("write.step_4"), proposal, polished=True)


async def have_fixed(ide: Ide, number: int, issues: list[str], step: str = "review") -> None:
    if ide.editor.save() and (
        await read_task(ide, number, lambda task: task.can_ask("writer")) or await setup.add_model(ide)
    ):
        proposal = await run_task(ide, number, partial(polish_step.fix, issues=issues, step=step))
        if proposal.new == proposal.old:
            ide.notify(t("steps.no_fix"), "warning")
            await run_task(ide, number, lambda task: task.try_again("fix"))
        await _offer(ide, number, t("steps.have_fixed"), proposal, polished=False)


async def _offer(ide: Ide, number: int, title: str, proposal: Polish, polished: bool) -> None:
    def why(hunk: Hunk) -> str:
        reasons = (
            (change.reason.strip() or t("steps.no_reason")) + (t("steps.risky") if change.risky else "")
            for change in proposal.within(hunk)
        )
        return "；".join(reasons) or t("steps.typesetting")

    def safe(hunk: Hunk) -> bool:
        return not any(change.risky for change in proposal.within(hunk))

    text: str | None = proposal.new
    if proposal.new != proposal.old:
        view = DiffView(proposal.old, proposal.new, accept=safe, note=why)
        text = await ide.dialog(Hunks(ide, f"{ide.project.book.label(number)} · {title}", view))
    if text is not None:
        await run_task(
            ide, number, partial(polish_step.apply, proposal=proposal, text=text, polished=polished)
        )
