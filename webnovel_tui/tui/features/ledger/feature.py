"""The ledger's panes, and the rulings that can be made from anywhere."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from webnovel_tui.errors import UserError
from webnovel_tui.tui.shell.feature import (
    Action,
    Feature,
    Pane,
    chapter_that,
    lazy,
    writable,
    writable_chapter,
)

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide


@dataclass
class QueueCount:
    count: int = 0


async def count_waiting(ide: Ide) -> None:
    project, waiting = ide.project, ide.state(QueueCount)

    def count() -> int:
        from webnovel_tui.workflows.ledger import author_queue

        try:
            return len(author_queue.waiting(project))
        except UserError:  # The sync has reported it, and the pane will again.
            return 0

    waiting.count = await ide.compute(count)
    ide.redraw()


async def entity_here(ide: Ide) -> None:
    """The known name nearest the cursor in its paragraph; with none, the list as it was."""
    from webnovel_tui.tui.features.ledger.entities import EntitiesPane

    text, cursor, at = ide.editor.text, ide.editor.cursor, ide.as_of
    start = text.rfind("\n", 0, cursor) + 1
    paragraph, place = text[start:].partition("\n")[0], cursor - start
    mentions = await ide.compute(lambda: ide.project.ledger.roster.mentions(paragraph, at))
    nearest = min(mentions, key=lambda one: max(one.start - place, place - one.end), default=None)
    pane = await ide.show_pane("entities")
    if nearest and isinstance(pane, EntitiesPane):
        pane.show_overview(nearest.ids[0])


FEATURE = Feature(
    actions=[
        Action("entity_here", "story.entity_here", entity_here, "ctrl+o", "story"),
        Action(
            "add_fact",
            "story.add_fact",
            lazy("features.ledger.ruling_dialogs:add"),
            group="story",
            when=writable,
        ),
        Action(
            "merge",
            "story.merge_two",
            lazy("features.ledger.ruling_dialogs:merge"),
            group="story",
            when=writable,
        ),
        Action(
            "waive",
            "story.waive_rule",
            lazy("features.ledger.ruling_dialogs:waive"),
            group="story",
            when=writable,
        ),
        Action(
            "withdraw",
            "story.withdraw_chapter",
            lambda ide: lazy("features.ledger.ruling_dialogs:withdraw")(ide, ide.chapter),
            group="steps",
            when=chapter_that(lambda status: status.state not in ("planned", "draft")),
        ),
        Action(
            "undo_commit",
            "story.undo_chapter",
            lambda ide: lazy("features.ledger.ruling_dialogs:undo")(ide, ide.chapter),
            group="steps",
            when=writable_chapter,
        ),
    ],
    panes=[
        Pane("entities", "story.entities", lazy("features.ledger.entities:EntitiesPane"), order=20),
        Pane("timeline", "story.timeline", lazy("features.ledger.timeline:TimelinePane"), order=30),
        Pane("threads", "story.threads", lazy("features.ledger.threads:ThreadsPane"), order=40),
        Pane("secrets", "story.secrets", lazy("features.ledger.secrets:SecretsPane"), order=43),
        Pane("accounts", "story.accounts", lazy("features.ledger.accounts:AccountsPane"), order=46),
        Pane("pacing", "story.pacing", lazy("features.ledger.pacing:PacingPane"), order=50),
        Pane("inspector", "story.inspector", lazy("features.ledger.inspector:InspectorPane"), "bottom", 20),
        Pane(
            "queue",
            "story.queue",
            lazy("features.ledger.queue:QueuePane"),
            "bottom",
            30,
            reload_on=("changed",),
            badge=lambda ide: ide.state(QueueCount).count,
        ),
        Pane(
            "rulings",
            "story.rulings",
            lazy("features.ledger.rulings:RulingsPane"),
            "bottom",
            40,
            reload_on=("changed",),
            occasional=True,
        ),
    ],
    hooks={"changed": count_waiting},
)
