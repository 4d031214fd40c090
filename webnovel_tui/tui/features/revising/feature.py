"""Changing what is already written: its impact, renaming, replacing, and restructuring."""

from textual.widget import Widget

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.revising.worklist import Worklist
from webnovel_tui.tui.shell.feature import Action, Feature, Pane, chapter_that, writable
from webnovel_tui.tui.shell.ide import Ide


async def _count(ide: Ide) -> None:
    worklist = ide.state(Worklist)
    number = worklist.follow(ide.chapter)
    status = ide.chapters.get(number)
    if not status or status.state == "planned" or number == max(ide.chapters):
        return

    def find_affected() -> tuple[int, list[int]]:
        try:
            found = worklist.impact(ide, number)
        except UserError:  # The pane says why.
            return 0, []
        return len(found.affected), found.chapters

    count, chapters = await ide.compute(find_affected)
    if number == worklist.source:
        worklist.count = count
        if count and status.state == "stale" and number not in worklist.told:
            worklist.told.add(number)
            ide.notify(t("impact.notice", chapter=status.label, count=len(chapters)), "warning")
        ide.redraw()


def recount(ide: Ide) -> None:
    ide.spawn(lambda: _count(ide), ide.bench, "impact")


_movable = chapter_that(lambda status: not status.published)
_published = chapter_that(lambda status: status.published)


def _can_follow(ide: Ide) -> bool:
    """A chapter can also go directly after the last published one."""
    here = ide.chapter or 0
    return _movable(ide) or (writable(ide) and here in ide.chapters and _unpublished(ide, here + 1))


def _unpublished(ide: Ide, number: int) -> bool:
    return number in ide.chapters and not ide.chapters[number].published


async def _insert_before(ide: Ide) -> None:
    from webnovel_tui.tui.features.revising import restructure

    await restructure.insert_before(ide)


async def _insert_after(ide: Ide) -> None:
    from webnovel_tui.tui.features.revising import restructure

    await restructure.insert_after(ide)


async def _split(ide: Ide) -> None:
    from webnovel_tui.tui.features.revising import restructure

    await restructure.split(ide)


async def _merge(ide: Ide) -> None:
    from webnovel_tui.tui.features.revising import restructure

    await restructure.merge(ide)


async def _move(ide: Ide) -> None:
    from webnovel_tui.tui.features.revising import restructure

    await restructure.move(ide)


async def _delete(ide: Ide) -> None:
    from webnovel_tui.tui.features.revising import restructure

    await restructure.delete(ide)


async def _locked(ide: Ide) -> None:
    from webnovel_tui.tui.features.revising import restructure

    await restructure.explain_locked(ide)


async def _undo(ide: Ide) -> None:
    from webnovel_tui.tui.features.revising import restructure

    await restructure.undo(ide)


async def _rename(ide: Ide) -> None:
    from webnovel_tui.tui.features.revising import rename

    await rename.rename(ide)


async def _replace(ide: Ide) -> None:
    from webnovel_tui.tui.features.revising import replace

    await replace.replace(ide)


def _can_split(ide: Ide) -> bool:
    return _movable(ide) and ide.in_chapter


def _can_merge(ide: Ide) -> bool:
    return _movable(ide) and (ide.chapter or 0) + 1 in ide.chapters


def _impact_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.revising.impact import ImpactPane

    return ImpactPane(ide)


FEATURE = Feature(
    actions=[
        Action(
            "revise_insert_before", "revise.insert_before", _insert_before, group="chapter", when=_movable
        ),
        Action(
            "revise_insert_after", "revise.insert_after", _insert_after, group="chapter", when=_can_follow
        ),
        Action("revise_split", "revise.split", _split, group="chapter", when=_can_split),
        Action("revise_merge", "revise.merge", _merge, group="chapter", when=_can_merge),
        Action("revise_move", "revise.move", _move, group="chapter", when=_movable),
        Action("revise_delete", "revise.delete", _delete, group="chapter", when=_movable),
        Action("revise_locked", "revise.locked", _locked, group="chapter", when=_published),
        Action("revise_undo", "revise.undo", _undo, group="chapter", when=writable),
        Action("revise_rename", "revise.rename", _rename, group="story", when=writable),
        Action("revise_replace", "revise.replace", _replace, group="chapter", when=writable),
    ],
    panes=[
        Pane(
            "impact",
            "impact.pane",
            _impact_pane,
            side="bottom",
            order=45,
            reload_on=("changed", "opened"),
            badge=lambda ide: ide.state(Worklist).count,
            occasional=True,
        )
    ],
    hooks={"changed": recount, "opened": recount},
)
