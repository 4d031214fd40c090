"""Writing unattended, and reading it over in the morning."""

from __future__ import annotations

from typing import TYPE_CHECKING

from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.feature import (
    Action,
    Feature,
    Pane,
    Segment,
    always,
    chapter_that,
    lazy,
    writable,
)

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide
    from webnovel_tui.workflows.pipeline.run_context import RunProgress


class PipelineRunState:
    """The run that is going on in this window, or the last one."""

    def __init__(self) -> None:
        self.progress: RunProgress | None = None
        self.running = False
        self.text = ""
        self.notices: list[str] = []
        self.ending = ""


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

FEATURE = Feature(
    actions=[
        Action(
            "write_book",
            "pipeline.new_book",
            lazy("features.pipeline.start_dialog:new_book"),
            "",
            "book",
            always,
            welcome=12,
        ),
        Action(
            "start_run", "pipeline.start", lazy("features.pipeline.start_dialog:start"), "", "steps", _idle
        ),
        Action(
            "pause_run",
            "pipeline.pause",
            lazy("features.pipeline.background_run:pause"),
            "",
            "steps",
            _running,
        ),
        Action(
            "resume_run", "pipeline.resume", lazy("features.pipeline.start_dialog:resume"), "", "steps", _idle
        ),
        Action(
            "note_next",
            "pipeline.note_next",
            lazy("features.pipeline.background_run:leave_note"),
            "",
            "steps",
            writable,
        ),
        Action(
            "accept_chapter",
            "pipeline.accept_this",
            lazy("features.pipeline.morning:accept"),
            "",
            "chapter",
            _on_unread,
        ),
        Action(
            "send_back",
            "pipeline.send_back_this",
            lazy("features.pipeline.morning:send_back"),
            "",
            "chapter",
            _on_unpublished,
        ),
        Action("assets", "pipeline.assets", lazy("features.pipeline.assets:browse"), "", "story"),
    ],
    panes=[
        Pane(
            "pipeline",
            "pipeline.pane",
            lazy("features.pipeline.watch:WatchPane"),
            "bottom",
            60,
            "alt+p",
            ("changed",),
        ),
        Pane(
            "morning",
            "pipeline.morning",
            lazy("features.pipeline.morning:MorningPane"),
            "bottom",
            61,
            reload_on=("changed",),
            badge=_unread,
            occasional=True,
        ),
    ],
    segments=[Segment(_to_read, "show_morning", 5)],
)
