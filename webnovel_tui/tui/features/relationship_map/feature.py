"""The action that opens the relationship map."""

from webnovel_tui.tui.shell.feature import Action, Feature
from webnovel_tui.tui.shell.ide import Ide


async def _show(ide: Ide) -> None:
    from webnovel_tui.tui.features.relationship_map import screen

    await screen.show(ide)


FEATURE = Feature(actions=[Action("relationship_map", "map.open", _show, group="chapter")])
