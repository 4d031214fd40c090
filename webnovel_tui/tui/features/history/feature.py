"""Earlier versions of the open file: compare one, and bring back all or part of it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.text import diff
from webnovel_tui.text.prose import count, shorten
from webnovel_tui.tui.editor.diffscreen import DiffScreen
from webnovel_tui.tui.editor.diffview import DiffView
from webnovel_tui.tui.features.editing.feature import confirm_edit
from webnovel_tui.tui.shell.feature import Action, Feature, can_edit, has_file
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import MUTED, line, pad

if TYPE_CHECKING:
    from webnovel_tui.workflows.recover.versions import ChapterVersion


def _timestamp(version: ChapterVersion) -> str:
    return f"{version.time.astimezone():%Y-%m-%d %H:%M}"


def _row(version: ChapterVersion, now: str) -> Row:
    text, here = version.text, set(now.split("\n"))
    length = count(text)
    difference = t("editor.same_as_now") if text == now else f"{length - count(now):+,}"
    words = line(
        _timestamp(version),
        pad(version.why, 22),
        t("editor.length", length=f"{length:,}"),
        (difference, MUTED),
        gap="  ",
    )
    # The filter reads what is no longer in the chapter, so a lost passage can be found by its words.
    lost = " ".join(paragraph for paragraph in text.split("\n") if paragraph not in here)
    detail = t("editor.only_then", words=shorten(lost, 90)) if lost.strip() else ""
    return Row(words, version, detail, id=version.id, words=lost)


async def browse(ide: Ide) -> None:
    editor, version = ide.editor, None
    if not (path := editor.path):
        return
    now = editor.text

    def listed(job: Job) -> list[Row]:
        from webnovel_tui.workflows.recover import versions

        found = versions.of_file(editor.book, path, job)
        return [_row(each, now) for each in found if each.text != now or each.reason != "latest"]

    rows = await ide.job(t("editor.history"), listed)
    if not rows:
        ide.notify(t("editor.no_history"))
        return
    number = editor.book.number_of(path)
    title = t("editor.history_title", name=editor.book.label(number) if number else path.stem)
    while version := await ide.choose(title, rows, at=version, filterable=True):
        if await _restore(ide, version):
            return


async def _restore(ide: Ide, version: ChapterVersion) -> bool:
    editor = ide.editor
    now, path = editor.text, editor.path
    view = DiffView(now, version.text, labels=(t("editor.keep_now"), t("editor.bring_back")))
    buttons = t("editor.keep_all_now"), t("editor.bring_all_back")
    title = t("editor.version_title", when=_timestamp(version))
    text = await ide.dialog(DiffScreen(title, view, t("editor.version_about"), buttons))
    if text is None or text == now:
        return False
    editor.book.require_writable()
    if not await confirm_edit(ide):
        return False
    if (now, path) != (editor.text, editor.path):
        raise UserError("editor.moved_on")
    if editor.take(text, "restore"):
        editor.go_to(diff.hunks(now, text)[0].line)
        ide.notify(t("editor.restored"))
    return True


def keep_now(ide: Ide) -> None:
    if buffer := ide.editor.buffer:
        buffer.keep(ide.editor.text, "manual")
        ide.notify(t("editor.kept_now"))


FEATURE = Feature(
    actions=[
        Action("history", "editor.history", browse, group="chapter", when=has_file),
        Action("keep_version", "editor.keep_version", keep_now, group="chapter", when=can_edit),
    ]
)
