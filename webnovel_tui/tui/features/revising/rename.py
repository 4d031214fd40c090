"""Renaming across the book: choose a name, preview every occurrence, and change them at once."""

from functools import partial

from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.revising.change_preview import ChangePreview
from webnovel_tui.tui.features.revising.restructure import apply_change, ready_to_change
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.progress_dialog import wait_for
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import MUTED, line
from webnovel_tui.workflows.revise import rename as renaming

# How far on each side of the cursor to look for a name.
_NAME_REACH = 20


async def _choose_name(ide: Ide) -> str | None:
    """The list starts on the name at the cursor."""
    project, text, cursor = ide.project, ide.editor.text, ide.editor.cursor
    start = max(0, cursor - _NAME_REACH)

    def listed() -> tuple[list[Row], str | None]:
        roster = project.ledger.roster
        near = roster.mentions(text[start : cursor + _NAME_REACH])
        rows = [
            Row(
                line(name, (term(e.type) if name == e.name else f"= {e.name}", MUTED)),
                name,
                id=f"{e.id} {name}",
            )
            for e in roster.entities()
            for name in (e.name, *e.aliases)
        ]
        return rows, next((one.text for one in near if one.start <= cursor - start <= one.end), None)

    rows, at = await ide.compute(listed)
    chosen: str | None = await ide.choose(
        t("revise.rename_who"), rows, t("revise.rename_about"), at=at, filterable=True
    )
    return chosen


async def rename(ide: Ide) -> None:
    project = ide.project
    if not (ready_to_change(ide) and (old := await _choose_name(ide))):
        return
    if not (new := await ide.ask(t("revise.rename_title", name=old), old)):
        return
    plan = await wait_for(ide, t("revise.rename"), partial(renaming.plan, project, old, new))
    chosen = await ide.dialog(ChangePreview(t("revise.key_rename"), plan, project.book.label))
    if chosen is not None:
        await apply_change(ide, t("revise.rename"), partial(renaming.rename, project, plan, chosen))
