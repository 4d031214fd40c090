"""Replacing across the book: ask for the words, preview every occurrence, and change them at once."""

from functools import partial

from webnovel_tui.i18n import t
from webnovel_tui.tui.features.revising.change_preview import ChangePreview
from webnovel_tui.tui.features.revising.restructure import apply_change, ready_to_change
from webnovel_tui.tui.shell.form import Field, Form
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.progress_dialog import wait_for
from webnovel_tui.tui.widgets.rows import LineInput
from webnovel_tui.workflows.revise import replace as replacing


async def _ask_words(ide: Ide, old: str, new: str, message: str) -> list[str] | None:
    fields = [
        Field("old", t("revise.find"), old),
        Field("new", t("revise.replace_with"), new, placeholder=t("revise.empty_removes")),
    ]

    def typed() -> list[str]:
        """From the fields themselves, since a form's answer drops the spaces at each end."""
        return [editor.value for editor in form.editors if isinstance(editor, LineInput)]

    form = Form(t("revise.replace"), fields, message, check=lambda _: replacing.require_words(*typed()))
    return typed() if await ide.dialog(form) else None


async def replace(ide: Ide) -> None:
    if not ready_to_change(ide):
        return
    project, title = ide.project, t("revise.replace")
    old, new, message = ide.editor.selected_text.partition("\n")[0], "", t("revise.replace_about")
    while words := await _ask_words(ide, old, new, message):
        old, new = words
        plan = await wait_for(ide, title, partial(replacing.plan, project, old, new))
        if plan.occurrences:
            if chosen := await ide.dialog(ChangePreview(t("revise.key_replace"), plan, project.book.label)):
                await apply_change(ide, title, partial(replacing.replace, project, plan, chosen))
            elif chosen is not None:
                ide.notify(t("revise.declined"))
            return
        message = t("revise.not_found", words=old)
