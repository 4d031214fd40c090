"""The action that opens the outline board."""

from webnovel_tui.tui.shell.feature import Action, Feature
from webnovel_tui.tui.shell.ide import Ide


async def _open(ide: Ide) -> None:
    from webnovel_tui.tui.features.outline_board import screen

    await screen.show(ide)


FEATURE = Feature(actions=[Action("outline_board", "board.action", _open, group="chapter")])
