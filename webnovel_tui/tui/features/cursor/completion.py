"""Completing an entity's name from its first characters or its pinyin."""

from webnovel_tui.i18n import t
from webnovel_tui.tui.features.cursor.navigation import entity_row
from webnovel_tui.tui.features.editing.feature import confirm_edit
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.workflows.ledger import cards


async def complete(ide: Ide) -> None:
    project, area, at = ide.project, ide.editor.area, ide.as_of
    (row, column), text, revision = area.cursor_location, area.text, area.revision
    before = area.document[row][:column]
    found = await ide.compute(lambda: cards.completions(project, before, text, at))
    if not found:
        ide.notify(t("cursor.no_completion"))
        return
    chosen: cards.Completion | None = found[0]
    if len(found) > 1 or not found[0].typed:
        chosen = await ide.choose(t("cursor.complete_name"), [entity_row(c.entity, c.name, c) for c in found])
    if chosen and await confirm_edit(ide) and area.revision == revision:
        area.history.checkpoint()
        area.replace(
            chosen.name, (row, column - chosen.typed), (row, column), maintain_selection_offset=False
        )
        ide.bench.to_editor()
