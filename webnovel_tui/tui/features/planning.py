"""New books, volume plans, the craft tables and the contracts."""

from __future__ import annotations

from webnovel_tui.tui.feature import Action, Feature, Handler, Pane, always, lazy, writable


def _later(target: str) -> Handler:
    return lazy(f"planning.{target}")


FEATURE = Feature(
    actions=[
        Action(
            "quick_start", "init.action_quick", _later("wizard:quick_start"), "", "book", always, welcome=10
        ),
        Action("new_book", "init.action", _later("wizard:new_book"), "", "book", always, welcome=11),
        Action("plan_volume", "plan.action", _later("volume:plan"), "", "story", writable),
        Action("check_plan", "plan.action_check", _later("volume:check"), "", "story"),
    ],
    panes=[
        Pane(
            "knowledge",
            "knowledge.pane",
            lazy("planning.knowledge:KnowledgePane"),
            order=62,
            reload_on=("changed",),
        ),
        Pane(
            "contracts",
            "knowledge.contracts",
            lazy("planning.contracts:ContractsPane"),
            "bottom",
            55,
            occasional=True,
        ),
    ],
)
