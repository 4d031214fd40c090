"""What happened to the book's files outside the IDE: questions about them, and the recycle bin."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.content import Content

from webnovel_tui.book import config
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.text.prose import body, count, shorten
from webnovel_tui.tui.editor.banner import BannerOffer
from webnovel_tui.tui.shell.feature import Action, Feature, Segment, writable
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import MUTED, WARN, line

if TYPE_CHECKING:
    from webnovel_tui.workflows.recover.recycle_bin import BinItem
    from webnovel_tui.workflows.recover.repairs import RepairChoice, RepairQuestion


class OpenRepairs:
    def __init__(self) -> None:
        self.questions: list[RepairQuestion] = []
        # By chapter, the lost text that the "bring_back" action restores.
        self.lost: dict[int, BinItem] = {}
        self.checked_once = False


def _set_banner_offers(ide: Ide) -> None:
    findings, editor = ide.project.findings, ide.editor
    doubted = findings.undecided(editor.book)
    asked = BannerOffer(t("mend.undecided"), t("mend.undecided_button"), "mend", locks=True)
    offers = {
        n: BannerOffer(item.words, t("mend.bring_back_button"), "bring_back")
        for n, item in ide.state(OpenRepairs).lost.items()
    }
    clashing = BannerOffer(t("mend.clashing"), t("mend.undecided_button"), "mend")
    offers |= {clash.file.number: clashing for clash in findings.survey.clashes}
    editor.offer_for = lambda number: asked if doubted(number) else offers.get(number)
    editor.show_state()


async def find_repairs(ide: Ide) -> None:
    project, waiting = ide.project, ide.state(OpenRepairs)

    def find() -> tuple[list[RepairQuestion], list[BinItem]]:
        from webnovel_tui.workflows.recover import recycle_bin, repairs

        return repairs.questions(project), recycle_bin.of_chapters(project)

    if project.read_only:
        return
    waiting.questions, items = await ide.compute(find)
    if not (ide.session and ide.project is project):
        return
    waiting.lost = {item.number: item for item in reversed(items)}
    _set_banner_offers(ide)
    ide.redraw()
    # Ask only on opening. Later the author may be typing or renaming files, so the header shows a count.
    first = not waiting.checked_once
    waiting.checked_once = True
    if first and any(question.blocks for question in waiting.questions):
        await mend(ide, only_blocking=True)


async def _ask(ide: Ide, question: RepairQuestion) -> RepairChoice | None:
    """The cursor starts on "later", unless the first choice is safe: it only restores what was lost."""
    rows = [*(Row(choice.label, choice) for choice in question.choices), Row(t("mend.later"), False)]
    at = question.choices[0] if question.safe else False
    return await ide.choose(t("mend.action"), rows, question.text, at, filterable=False) or None


async def mend(ide: Ide, only_blocking: bool = False) -> None:
    from webnovel_tui.workflows.recover import repairs

    project, asked = ide.project, False
    ide.editor.save()
    await ide.job(t("shell.syncing"), project.sync, quiet=True)
    while questions := await ide.compute(partial(repairs.questions, project)):
        asked = True
        if (only_blocking and not questions[0].blocks) or not (choice := await _ask(ide, questions[0])):
            break
        await ide.job(t("mend.action"), partial(repairs.answer, project, choice))
        _reopen_chapter(ide)
    if not asked:
        ide.notify(t("mend.nothing_left"))


def _reopen_chapter(ide: Ide) -> None:
    """Reopen the chapter after a repair, since it may now be another file."""
    ide.editor.disk_changed()
    if ide.session:
        if ide.in_chapter and not ide.editor.dirty:
            ide.open(ide.chapter or 1, focus=False)
        ide.session.refresh(sync=True)


async def _restore(ide: Ide, item: BinItem) -> None:
    from webnovel_tui.workflows.recover import recycle_bin

    if item.kind == "stranded" and item.path == ide.editor.path:
        ide.editor.save_now()  # It is in the editor already, beside the file's version.
    elif ide.editor.save():
        target = await ide.job(t("mend.bin"), partial(recycle_bin.restore, ide.project, item))
        _reopen_chapter(ide)
        ide.open(target)
        ide.notify(t("mend.brought_back"))


async def bring_back(ide: Ide) -> None:
    await _restore(ide, ide.state(OpenRepairs).lost[ide.editor.number])


def _row(ide: Ide, item: BinItem, job: Job) -> Row:
    from webnovel_tui.workflows.recover import recycle_bin

    try:
        text = recycle_bin.text_of(ide.project.book, item, job)
    except UserError as error:
        return Row(item.words, item, str(error))
    length = t("editor.length", length=f"{count(text):,}")
    return Row(line(item.words, (length, MUTED)), item, shorten(body(text), 90), words=text)


async def recycle_bin(ide: Ide) -> None:
    from webnovel_tui.workflows.recover import recycle_bin

    project = ide.project

    def rows(job: Job) -> list[Row]:
        project.sync(job)
        return [_row(ide, item, job) for item in recycle_bin.items(project)]

    ide.editor.save()
    if not (listed := await ide.job(t("mend.bin"), rows)):
        ide.notify(t("mend.bin_empty"))
    elif item := await ide.choose(t("mend.bin"), listed, t("mend.bin_about"), filterable=True):
        await _restore(ide, item)


async def put_back_settings(ide: Ide, folder: Path) -> bool:
    """Offer to restore a lost book.toml before the book opens. False if the author declines."""
    if not config.settings_lost(folder):
        return True
    from webnovel_tui.workflows.recover import repairs

    if question := await ide.compute(partial(repairs.lost_settings, folder)):
        if not (choice := await _ask(ide, question)):
            return False
        await ide.job(t("mend.action"), choice.act)
    return True


def _waiting_count(ide: Ide) -> Content | str:
    waiting = len(ide.state(OpenRepairs).questions)
    return line((t("mend.waiting", count=waiting), WARN)) if waiting else ""


def _has_lost_text(ide: Ide) -> bool:
    return writable(ide) and ide.editor.number in ide.state(OpenRepairs).lost


FEATURE = Feature(
    actions=[
        Action(
            "bring_back", "mend.bring_back", bring_back, key="alt+r", group="chapter", when=_has_lost_text
        ),
        Action("recycle_bin", "mend.bin", recycle_bin, group="book", when=writable),
        Action("mend", "mend.action", mend, group="book", when=writable),
    ],
    segments=[Segment(_waiting_count, action="mend", order=5)],
    hooks={"book_opened": _set_banner_offers, "synced": find_repairs},
    before_open=put_back_settings,
)
