"""`restore PATH DIR`: make a book again from its second copy."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.workflows.backup import restore


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help=t("backup.arg_path"))
    parser.add_argument("folder", type=Path, metavar="DIR", help=t("backup.arg_folder"))
    parser.add_argument("--back", type=number, default=0, metavar="N", help=t("backup.arg_back"))


def run(args: Namespace, job: Job) -> Result:
    folder = restore.restore(args.path, args.folder, job, args.back)
    return Result({"path": folder}, t("backup.restored", path=folder))
