"""`--diag`: whether the recorded evidence still holds. It writes nothing."""

from contextlib import nullcontext
from pathlib import Path
from typing import Literal, NamedTuple

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import is_book
from webnovel_tui.workflows.pipeline import state as states
from webnovel_tui.workflows.pipeline.options import STAGES
from webnovel_tui.workflows.pipeline.run import prove
from webnovel_tui.workflows.pipeline.state import PipelineState
from webnovel_tui.workflows.project import Project


class StageStatus(NamedTuple):
    stage: str
    # "drifted": marked as done, but its evidence no longer holds. The last three need a run.
    status: Literal["verified", "drifted", "stale", "invalid", "pending"]
    details: list[str]


def diagnose(root: Path, job: Job) -> list[StageStatus]:
    if not (is_book(root) or states.path(root).exists()):
        raise UserError("book.not_a_book", path=root)
    state = states.load(root)
    with Project.reading(root, job, repair=False) if is_book(root) else nullcontext() as project:
        return stage_statuses(project, state)


def stage_statuses(project: Project | None, state: PipelineState) -> list[StageStatus]:
    found = []
    for stage in (name for name in state.stages if name in STAGES):
        evidence = state.evidence.get(stage)
        if stage in state.completed:
            drift = [t("pipeline.no_evidence")]
            if evidence and evidence.status == "verified":
                drift = evidence.drift(prove(project, state, stage, evidence.scope))
            found.append(StageStatus(stage, "drifted" if drift else "verified", drift))
        elif evidence and evidence.status != "verified":
            found.append(
                StageStatus(stage, evidence.status, [*filter(None, [evidence.message]), *evidence.missing])
            )
        else:
            found.append(StageStatus(stage, "pending", []))
    return found
