"""The ledger's panes, and the rulings that can be made from anywhere."""

from dataclasses import dataclass

from textual.widget import Widget

from webnovel_tui.errors import UserError
from webnovel_tui.tui.shell.feature import Action, Feature, Pane, chapter_that, writable, writable_chapter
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
    """Open the entities pane, at the known name nearest the cursor if its paragraph has one."""
    from webnovel_tui.tui.features.ledger.entities import EntitiesPane

    text, cursor, at = ide.editor.text, ide.editor.cursor, ide.as_of
    start = text.rfind("\n", 0, cursor) + 1
    paragraph, place = text[start:].partition("\n")[0], cursor - start
    mentions = await ide.compute(lambda: ide.project.ledger.roster.mentions(paragraph, at))
    nearest = min(mentions, key=lambda one: max(one.start - place, place - one.end), default=None)
    pane = await ide.show_pane("entities")
    if nearest and isinstance(pane, EntitiesPane):
        pane.show_overview(nearest.ids[0])


async def _withdraw(ide: Ide) -> None:
    from webnovel_tui.tui.features.ledger import ruling_dialogs

    await ruling_dialogs.withdraw(ide, ide.chapter or 0)


async def _undo_commit(ide: Ide) -> None:
    from webnovel_tui.tui.features.ledger import ruling_dialogs

    await ruling_dialogs.undo(ide, ide.chapter or 0)


async def _add_fact(ide: Ide) -> None:
    from webnovel_tui.tui.features.ledger import ruling_dialogs

    await ruling_dialogs.add_fact(ide)


async def _merge(ide: Ide) -> None:
    from webnovel_tui.tui.features.ledger import ruling_dialogs

    await ruling_dialogs.merge(ide)


async def _waive(ide: Ide) -> None:
    from webnovel_tui.tui.features.ledger import ruling_dialogs

    await ruling_dialogs.waive(ide)


def _entities_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.ledger.entities import EntitiesPane

    return EntitiesPane(ide)


def _timeline_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.ledger.timeline import TimelinePane

    return TimelinePane(ide)


def _threads_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.ledger.threads import ThreadsPane

    return ThreadsPane(ide)


def _secrets_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.ledger.secrets import SecretsPane

    return SecretsPane(ide)


def _accounts_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.ledger.accounts import AccountsPane

    return AccountsPane(ide)


def _pacing_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.ledger.pacing import PacingPane

    return PacingPane(ide)


def _inspector_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.ledger.inspector import InspectorPane

    return InspectorPane(ide)


def _queue_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.ledger.queue import QueuePane

    return QueuePane(ide)


def _rulings_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.ledger.rulings import RulingsPane

    return RulingsPane(ide)


FEATURE = Feature(
    actions=[
        Action("entity_here", "story.entity_here", entity_here, key="ctrl+o", group="story"),
        Action("add_fact", "story.add_fact", _add_fact, group="story", when=writable),
        Action("merge", "story.merge_two", _merge, group="story", when=writable),
        Action("waive", "story.waive_rule", _waive, group="story", when=writable),
        Action(
            "withdraw",
            "story.withdraw_chapter",
            _withdraw,
            group="steps",
            when=chapter_that(lambda status: status.state not in ("planned", "draft")),
        ),
        Action("undo_commit", "story.undo_chapter", _undo_commit, group="steps", when=writable_chapter),
    ],
    panes=[
        Pane("entities", "story.entities", _entities_pane, order=20),
        Pane("timeline", "story.timeline", _timeline_pane, order=30),
        Pane("threads", "story.threads", _threads_pane, order=40),
        Pane("secrets", "story.secrets", _secrets_pane, order=43),
        Pane("accounts", "story.accounts", _accounts_pane, order=46),
        Pane("pacing", "story.pacing", _pacing_pane, order=50),
        Pane("inspector", "story.inspector", _inspector_pane, side="bottom", order=20),
        Pane(
            "queue",
            "story.queue",
            _queue_pane,
            side="bottom",
            order=30,
            reload_on=("changed",),
            badge=lambda ide: ide.state(QueueCount).count,
        ),
        Pane(
            "rulings",
            "story.rulings",
            _rulings_pane,
            side="bottom",
            order=40,
            reload_on=("changed",),
            occasional=True,
        ),
    ],
    hooks={"changed": count_waiting},
)
