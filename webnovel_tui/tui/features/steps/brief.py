"""Step 1 in the IDE: reading, editing and approving the brief."""

from collections.abc import Iterable, Sequence
from functools import partial

from textual.widget import Widget

from webnovel_tui.book import assets
from webnovel_tui.context.brief import UNSETTLED_ENDING, Brief
from webnovel_tui.facts.wording import outline_line
from webnovel_tui.i18n import t
from webnovel_tui.llm import transport
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.editor.area import ProseArea
from webnovel_tui.tui.features.steps.approval import Approval
from webnovel_tui.tui.features.steps.step_jobs import read_task, run_task
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.text import HEADING, WARN, lines, paragraphs, plain
from webnovel_tui.workflows.write import brief_step
from webnovel_tui.workflows.write.estimates import estimate
from webnovel_tui.workflows.write.next_move import Move


def size_of(brief: Brief) -> str:
    return t("brief.size", count=len(brief.text), budget=brief.budget)


def readable(row: str) -> str:
    """A line of the brief in an author's words. The model is still sent the exact terms."""
    if row.endswith(UNSETTLED_ENDING):
        return row.replace("提交被退回", "定稿没通过").replace("提交", "定稿")
    return outline_line(row)


async def show(ide: Ide, number: int) -> None:
    choices = {
        "enter": t("brief.approve"),
        "e": t("brief.edit"),
        "n": t("brief.note"),
        "s": t("brief.sources"),
    }
    if await read_task(ide, number, lambda task: estimate(task, Move.DRAFT)):
        transport.prepare()  # The writer is called next, and the author is about to read.
    while True:
        brief, missing = await run_task(
            ide, number, lambda task: (brief_step.build(task), brief_step.missing_outline(task))
        )
        rows = (
            plain(row[3:], HEADING) if row.startswith("## ") else readable(row)
            for row in brief.text.splitlines()
        )
        title = f"{ide.project.book.label(number)} · {t('steps.brief')} · {size_of(brief)}"
        answer = await ide.dialog(
            Approval(ide, title, choices, paragraphs(plain(missing, WARN), lines(rows)))
        )
        if answer == "e":
            await edit(ide, number)
        elif answer == "n":
            await note(ide, number)
        else:
            if answer == "enter":
                await run_task(ide, number, partial(brief_step.approve, brief=brief))
            elif answer == "s":
                await ide.show_pane("brief")
            return


class _Editing(Dialog[str]):
    """Leaving it keeps the edits too, since they are the author's words."""

    CLOSE = "shell.close"
    DEFAULT_CSS = "_Editing ProseArea { height: 1fr; }"

    def __init__(self, text: str) -> None:
        super().__init__(f"{t('steps.brief')} · {t('brief.edit')}", "large")
        self.original, self.area = text, ProseArea(text)

    def body(self) -> Iterable[Widget]:
        yield self.area

    def keys(self) -> Sequence[DialogKey]:
        return [("ctrl+s", t("shell.ok"), self.back_out)]

    def unsaved_text(self) -> str:
        return "" if self.area.text == self.original else self.area.text

    def back_out(self) -> None:
        self.answer(self.area.text)


async def edit(ide: Ide, number: int) -> None:
    brief = await run_task(ide, number, brief_step.build)
    if (text := await ide.dialog(_Editing(brief.text))) not in (None, brief.text):
        await run_task(ide, number, lambda task: brief_step.edit(task, text or ""))


async def note(ide: Ide, number: int | None = None) -> None:
    number = number or ide.chapter or 1
    old = await read_task(ide, number, lambda task: task.work.note)
    check = partial(brief_step.check_note, ide.project.book)
    text = await ide.ask(t("steps.set_note"), old, t("brief.note_about"), lines=4, check=check)
    if text is not None:
        await run_task(ide, number, lambda task: brief_step.set_note(task, text))


async def keep_style(ide: Ide) -> None:
    """The selection as a sample of the author's voice; with nothing selected, a lesson in their own words."""
    text, kind, number = ide.editor.selected_text.strip(), "samples", ide.editor.number
    if not text:
        text, kind = (
            await ide.ask(t("brief.lesson"), message=t("brief.lesson_about"), lines=3) or "",
            "feedback",
        )
    if text:
        await ide.compute(
            lambda: assets.keep_passage(ide.project.book.paths.assets, kind, text, number, "author")
        )
        ide.notify(t(f"brief.kept_{kind}", text=shorten(text, 20)))
        ide.changed()
