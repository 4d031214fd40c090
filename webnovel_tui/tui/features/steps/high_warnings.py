"""The stop at a high continuity warning: mend the sentence, or say that it is meant."""

from functools import partial

from webnovel_tui.commits.artifacts import Issue
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.steps.approval import StepChoices
from webnovel_tui.tui.features.steps.step_jobs import read_task, run_task
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.text import MUTED, WARN, paragraphs, plain
from webnovel_tui.workflows.write import review_report, waivers
from webnovel_tui.workflows.write.next_move import high_warnings
from webnovel_tui.workflows.write.task import Task


async def decide(ide: Ide, number: int) -> bool:
    """Whether the author let them all stand. The first choice never does, so repeating a key passes none."""
    label = ide.project.book.label(number)
    if ide.chapter != number or ide.has_dialog:
        ide.notify(t("finish.warned_elsewhere", chapter=label), "warning")
        return False
    while issues := await read_task(ide, number, high_warnings):
        issue = issues[0]
        ways = {"mend": t("finish.mend"), "waive": t("finish.waive")}
        if len(issues) > 1:
            ways["waive_all"] = t("finish.waive_all", count=len(issues))
        if issue.conflict_chapter:
            ways["earlier"] = t("finish.see_earlier", chapter=ide.project.book.label(issue.conflict_chapter))
        why = paragraphs(
            plain(issue.description, WARN),
            *review_report.details(issue),
            plain(t("finish.unconfirmed") if issue.rejected else "", MUTED),
        )
        title = t("finish.warnings_title", chapter=label, count=len(issues))
        way = await ide.dialog(StepChoices(ide, title, ways, why))
        if way in ("waive", "waive_all"):
            await run_task(ide, number, partial(_waive, issues=issues if way == "waive_all" else [issue]))
            continue
        if way == "mend":
            ide.open(number, int(issue.location) if issue.location.isdecimal() else 0, issue.evidence)
        elif way == "earlier":
            ide.open(issue.conflict_chapter, quote=issue.conflict_quote or issue.conflicts_with)
        return False
    return True


def _waive(task: Task, issues: list[Issue]) -> None:
    for issue in issues:
        waivers.waive(task, issue, t("finish.meant"))
