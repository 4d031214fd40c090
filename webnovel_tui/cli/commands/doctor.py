"""`doctor`: a read-only health report. Exit 1 on a fault."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from webnovel_tui.cli.output import Result
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.doctor.health_report import examine, verdict


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=t("cli.book"))


def run(args: Namespace, job: Job) -> Result:
    findings = examine(find_book(args.folder or args.book), job)
    faulty = any(finding.severity == "fault" for finding in findings)
    lines = []
    for finding in findings:
        advice = t("doctor.command", command=finding.command) if finding.command else ""
        lines.append(f"[{t(f'doctor.{finding.severity}')}] {finding.message}{advice}")
    data = {"healthy": not faulty, "findings": [one._asdict() | {"command": one.command} for one in findings]}
    return Result(data, "\n".join((*lines, verdict(findings))), code=int(faulty))
