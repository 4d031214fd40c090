"""Evaluating the configured models on the demo book."""

from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.progress_dialog import wait_for
from webnovel_tui.workflows.evaluate import summary
from webnovel_tui.workflows.evaluate.run import prepared


def _estimate(job: Job) -> str:
    with prepared(job) as evaluation:
        return t("llm.eval_estimate", count=len(evaluation.trials), cost=evaluation.estimate())


def _run(job: Job) -> str:
    with prepared(job) as evaluation:
        return summary.text(evaluation.run())


async def evaluate(ide: Ide) -> None:
    estimate = await wait_for(ide, t("llm.evaluating"), _estimate)
    if await ide.confirm(f"{estimate}\n{t('llm.eval_go')}", danger=True):
        await ide.view(t("llm.evaluate"), await ide.job(t("llm.evaluating"), _run))
