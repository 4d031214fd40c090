"""The state of an unattended run, which the pipeline's actions and panes share."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webnovel_tui.workflows.pipeline.run_context import RunProgress


class PipelineRunState:
    """The run that is going on in this window, or the last one."""

    def __init__(self) -> None:
        self.progress: RunProgress | None = None
        self.running = False
        self.text = ""
        self.notices: list[str] = []
        self.ending = ""
