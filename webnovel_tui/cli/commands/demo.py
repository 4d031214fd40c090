"""`demo [DIR]`: copy the demo book and open it."""

import argparse
from pathlib import Path

from webnovel_tui.cli.output import Result, interactive
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.workflows.init import demo


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=t("query.arg_folder"))
    parser.add_argument("--no-open", action="store_true", help=t("query.arg_no_open"))


def run(args: argparse.Namespace, job: Job) -> Result:
    root = demo.create(args.folder or args.book or Path(demo.FOLDER), job)
    if not (args.no_open or args.json) and interactive():
        from webnovel_tui.tui.launch import launch

        launch(root, demo.CHAPTER)
    return Result({"path": root, "chapter": demo.CHAPTER}, t("write.demo_ready", path=root))
