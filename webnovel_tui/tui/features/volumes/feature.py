"""The actions on volumes, for the open chapter."""

from webnovel_tui.tui.shell.feature import Action, Feature, writable_chapter
from webnovel_tui.tui.shell.ide import Ide


async def _start(ide: Ide) -> None:
    from webnovel_tui.tui.features.volumes import dialogs

    await dialogs.start(ide, ide.chapter or 1)


async def _rename(ide: Ide) -> None:
    from webnovel_tui.tui.features.volumes import dialogs

    await dialogs.rename(ide, ide.chapter or 1)


async def _merge(ide: Ide) -> None:
    from webnovel_tui.tui.features.volumes import dialogs

    await dialogs.merge(ide, ide.chapter or 1)


FEATURE = Feature(
    actions=[
        Action("volume_start", "volumes.start", _start, group="chapter", when=writable_chapter),
        Action("volume_rename", "volumes.rename", _rename, group="chapter", when=writable_chapter),
        Action("volume_merge", "volumes.merge", _merge, group="chapter", when=writable_chapter),
    ]
)
