"""Names on demand."""

from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.feature import Action, Feature
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets import clipboard


async def suggest_name(ide: Ide) -> None:
    """The chosen name is typed at the cursor, or copied if the text cannot be changed."""
    from webnovel_tui.tui.features.naming.dialog import NameDialog

    if not (name := await ide.dialog(NameDialog(ide))):
        return
    area = ide.editor.area
    if area.locked:
        clipboard.copy(ide.app, name)
        ide.notify(t("naming.copied", name=name))
    else:
        ide.bench.to_editor()
        area.history.checkpoint()
        area.move_cursor(area.insert(name, max(area.selection)).end_location)


FEATURE = Feature(actions=[Action("suggest_name", "naming.action", suggest_name, group="chapter")])
