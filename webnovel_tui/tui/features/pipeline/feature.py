"""Unattended runs, and the morning queue of the chapters that they wrote."""

from textual.widget import Widget

from webnovel_tui.i18n import t
from webnovel_tui.tui.features.models.feature import has_model
from webnovel_tui.tui.features.pipeline.run_state import PipelineRunState
from webnovel_tui.tui.shell.feature import Action, Feature, Pane, Segment, always, chapter_that, writable
from webnovel_tui.tui.shell.ide import Ide


def _running(ide: Ide) -> bool:
    return ide.has_book and ide.state(PipelineRunState).running


def _idle(ide: Ide) -> bool:
    return writable(ide) and not _running(ide)


def _unread(ide: Ide) -> int:
    return sum(status.unread for status in ide.chapters.values())


def _to_read(ide: Ide) -> str:
    return t("pipeline.to_read_count", count=count) if (count := _unread(ide)) else ""


_on_unread = chapter_that(lambda status: status.unread)
_on_unpublished = chapter_that(lambda status: status.characters and not status.published)


async def _write_book(ide: Ide) -> None:
    from webnovel_tui.tui.features.pipeline import start_dialog

    await start_dialog.new_book(ide)


async def _start_run(ide: Ide) -> None:
    from webnovel_tui.tui.features.pipeline import start_dialog

    await start_dialog.start(ide)


def _pause_run(ide: Ide) -> None:
    from webnovel_tui.tui.features.pipeline import background_run

    background_run.pause(ide)


async def _resume_run(ide: Ide) -> None:
    from webnovel_tui.tui.features.pipeline import start_dialog

    await start_dialog.resume(ide)


async def _note_next(ide: Ide) -> None:
    from webnovel_tui.tui.features.pipeline import background_run

    await background_run.leave_note(ide)


async def _accept_chapter(ide: Ide) -> None:
    from webnovel_tui.tui.features.pipeline import morning

    await morning.accept(ide)


async def _send_back(ide: Ide) -> None:
    from webnovel_tui.tui.features.pipeline import morning

    await morning.send_back(ide)


async def _assets(ide: Ide) -> None:
    from webnovel_tui.tui.features.pipeline import assets

    await assets.browse(ide)


def _pipeline_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.pipeline.watch import WatchPane

    return WatchPane(ide)


def _morning_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.pipeline.morning import MorningPane

    return MorningPane(ide)


FEATURE = Feature(
    actions=[
        Action("write_book", "pipeline.new_book", _write_book, group="book", when=always, welcome=12),
        Action("start_run", "pipeline.start", _start_run, group="steps", when=_idle),
        Action("pause_run", "pipeline.pause", _pause_run, group="steps", when=_running),
        Action("resume_run", "pipeline.resume", _resume_run, group="steps", when=_idle),
        Action("note_next", "pipeline.note_next", _note_next, group="steps", when=writable),
        Action("accept_chapter", "pipeline.accept_this", _accept_chapter, group="chapter", when=_on_unread),
        Action("send_back", "pipeline.send_back_this", _send_back, group="chapter", when=_on_unpublished),
        Action("assets", "pipeline.assets", _assets, group="story"),
    ],
    panes=[
        Pane(
            "pipeline",
            "pipeline.pane",
            _pipeline_pane,
            side="bottom",
            order=60,
            key="alt+p",
            reload_on=("changed",),
            occasional=True,
            relevant=has_model,
        ),
        Pane(
            "morning",
            "pipeline.morning",
            _morning_pane,
            side="bottom",
            order=61,
            reload_on=("changed",),
            badge=_unread,
            occasional=True,
        ),
    ],
    segments=[Segment(_to_read, action="show_morning", order=5)],
)
