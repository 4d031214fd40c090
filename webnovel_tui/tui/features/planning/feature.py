"""New books, volume plans, the craft tables and the contracts."""

from __future__ import annotations

from webnovel_tui.tui.shell.feature import Action, Feature, Pane, always, lazy, writable

FEATURE = Feature(
    actions=[
        Action(
            "quick_start",
            "init.action_quick",
            lazy("features.planning.wizard:quick_start"),
            "",
            "book",
            always,
            welcome=10,
        ),
        Action(
            "new_book",
            "init.action",
            lazy("features.planning.wizard:new_book"),
            "",
            "book",
            always,
            welcome=11,
        ),
        Action("plan_volume", "plan.action", lazy("features.planning.volume:plan"), "", "story", writable),
        Action("check_plan", "plan.action_check", lazy("features.planning.volume:check"), "", "story"),
    ],
    panes=[
        Pane(
            "knowledge",
            "knowledge.pane",
            lazy("features.planning.knowledge:KnowledgePane"),
            order=62,
            reload_on=("changed",),
        ),
        Pane(
            "contracts",
            "knowledge.contracts",
            lazy("features.planning.contracts:ContractsPane"),
            "bottom",
            55,
            occasional=True,
        ),
    ],
)
