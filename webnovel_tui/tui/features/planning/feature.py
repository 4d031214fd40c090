"""New books, volume plans, recaps, outdated outlines, the craft tables and the contracts."""

from textual.widget import Widget

from webnovel_tui.tui.features.planning.outdated_state import OutdatedState, recount
from webnovel_tui.tui.shell.feature import Action, Feature, Pane, always, writable
from webnovel_tui.tui.shell.ide import Ide


async def _quick_start(ide: Ide) -> None:
    from webnovel_tui.tui.features.planning import wizard

    await wizard.quick_start(ide)


async def _new_book(ide: Ide) -> None:
    from webnovel_tui.tui.features.planning import wizard

    await wizard.new_book(ide)


async def _plan_volume(ide: Ide) -> None:
    from webnovel_tui.tui.features.planning import volume

    await volume.plan(ide)


async def _check_plan(ide: Ide) -> None:
    from webnovel_tui.tui.features.planning import volume

    await volume.check_plan(ide)


def _knowledge_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.planning.knowledge import KnowledgePane

    return KnowledgePane(ide)


def _contracts_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.planning.contracts import ContractsPane

    return ContractsPane(ide)


def _recaps_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.planning.recaps import RecapsPane

    return RecapsPane(ide)


def _outdated_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.planning.outdated import OutdatedPane

    return OutdatedPane(ide)


FEATURE = Feature(
    actions=[
        Action("quick_start", "init.action_quick", _quick_start, group="book", when=always, welcome=10),
        Action("new_book", "init.action", _new_book, group="book", when=always, welcome=11),
        Action("plan_volume", "plan.action", _plan_volume, group="story", when=writable),
        Action("check_plan", "plan.action_check", _check_plan, group="story"),
    ],
    panes=[
        Pane("knowledge", "knowledge.pane", _knowledge_pane, order=62, reload_on=("changed",)),
        Pane("contracts", "knowledge.contracts", _contracts_pane, side="bottom", order=55, occasional=True),
        Pane(
            "recaps",
            "recap.pane",
            _recaps_pane,
            side="bottom",
            order=56,
            reload_on=("changed",),
            occasional=True,
        ),
        Pane(
            "outdated",
            "outdated.pane",
            _outdated_pane,
            side="bottom",
            order=46,
            reload_on=("changed",),
            badge=lambda ide: ide.state(OutdatedState).count,
            occasional=True,
        ),
    ],
    hooks={"changed": recount},
)
