"""`write N`: take a chapter through Steps 1-6, carrying on from where it stands."""

import argparse
from typing import Any

from webnovel_tui.cli.commands.commit import verdict
from webnovel_tui.cli.number_arguments import chapter_number
from webnovel_tui.cli.output import Result, confirm, interactive, say, stopped
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.backup import backup
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import brief_step
from webnovel_tui.workflows.write.driver import Run
from webnovel_tui.workflows.write.next_move import Step
from webnovel_tui.workflows.write.task import Task, saved_mode

# By the last step that is done.
_STATUSES = ("", "briefed", "drafted", "reviewed", "polished", "committed", "committed")


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("number", type=chapter_number, metavar="N", help=t("query.arg_chapter"))
    modes = parser.add_mutually_exclusive_group()
    for flag, mode in (("--full", "default"), ("--fast", "fast"), ("--minimal", "minimal")):
        modes.add_argument(flag, dest="mode", action="store_const", const=mode, help=t(f"write.about_{mode}"))
    parser.add_argument(
        "--until", type=int, choices=range(1, Step.DONE), default=Step.BACKUP, help=t("write.arg_until")
    )
    parser.add_argument("--note", metavar="TEXT", help=t("write.arg_note"))
    parser.add_argument("--no-model", action="store_true", help=t("write.arg_no_model"))
    parser.add_argument("--finish", action="store_true", help=t("finish.arg_finish"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))


def run(args: argparse.Namespace, job: Job) -> Result:
    def approve(question: str, subject: str) -> bool:
        if args.finish:
            return True
        if not args.yes and interactive():
            say(f"\n{subject}\n")
        return confirm(question, args.yes)

    with Project.writing(find_book(args.book), job) as project:
        task = Task(project, args.number, job, args.mode or saved_mode(project.book), args.no_model)
        task.stops_for_warnings = not args.yes
        if args.note is not None:
            brief_step.set_note(task, args.note)
        steps = Run(task, approve, finishing=args.finish)
        try:
            reached = steps.until(Step(args.until))
        except UserError as error:
            data: dict[str, Any] = stopped(error)
            if steps.commit and not steps.commit.accepted:
                data["status"] = "rejected"
            return _result(steps, data, [], error.exit_code)
        lines = [
            t("write.all_done", chapter=task.label)
            if reached == Step.DONE
            else t("write.stopped_before", step=t(f"write.step_{reached.value}"), number=reached.value)
        ]
        data = {"status": _STATUSES[reached - 1], "next_step": reached.value if reached < Step.DONE else None}
        if reached == Step.DONE and (version := backup.version(task.book, task.number)):
            data["backup"] = {"tag": version.tag, "id": version.id}
        return _result(steps, data, lines, 0)


def _result(steps: Run, data: dict[str, Any], lines: list[str], code: int) -> Result:
    task = steps.task
    made = verdict(task.project, steps.commit) if steps.commit else Result()
    spent = task.gateway.spent
    lines = ["" if code else made.text, *lines, t("write.spent", total=spent) if spent.calls else ""]
    commit = {"commit_status": made.data["status"]} if made.data else {}
    everything = {"chapter": task.number, **made.data, **commit, "spent": spent, **data}
    return Result(everything, "\n".join(filter(None, lines)), code or made.code)
