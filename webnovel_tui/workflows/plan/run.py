"""Plan a volume unattended."""

from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Gateway
from webnovel_tui.workflows.plan.planner import Planner
from webnovel_tui.workflows.plan.volume import VolumeFiles
from webnovel_tui.workflows.project import Project


def plan_volume(
    project: Project, volume: int, job: Job, gateway: Gateway, *, through: int = 0
) -> VolumeFiles:
    """Approve each proposal. With `through`, stop after the batch of outlines that holds that chapter."""
    planner = Planner(project, volume, through=through)
    planner.approve_all(job, gateway)
    return planner.volume
