"""`brief N`: build and print a chapter's brief (Step 1)."""

import argparse

from webnovel_tui.cli.number_arguments import chapter_number
from webnovel_tui.cli.output import Result
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import brief_step
from webnovel_tui.workflows.write.task import Task


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("number", type=chapter_number, metavar="N", help=t("query.arg_chapter"))


def run(args: argparse.Namespace, job: Job) -> Result:
    with Project.reading(find_book(args.book), job, hold=True) as project:
        task = Task(project, args.number, job)
        brief, missing = brief_step.build(task), brief_step.missing_outline(task)
    if missing:
        job.warn(missing)
    if over_budget := sum(not line.spare for line in brief.left_out):
        job.warn(t("brief.left_out", count=over_budget, budget=brief.budget))
    sources = [
        {"text": line.whole, "source": line.source, "chapter": line.chapter}
        for line in brief.lines
        if line.text
    ]
    data = {
        "text": brief.text,
        "budget": brief.budget,
        "lines": sources,
        "left_out": [line.whole for line in brief.left_out],
    }
    return Result(data, brief.text.rstrip())
