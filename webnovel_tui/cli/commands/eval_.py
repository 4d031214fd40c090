"""`eval`: measure the configured extractor and reviewer on the demo book."""

import argparse

from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result, confirm, say
from webnovel_tui.errors import Cancelled, UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.workflows.evaluate import summary
from webnovel_tui.workflows.evaluate.run import PARTS, prepared
from webnovel_tui.workflows.init import demo

_LAST = demo.CHAPTER - 1


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", choices=PARTS, action="append", help=t("llm.only_help"))
    parser.add_argument("--from", dest="first", type=number, default=1, metavar="A", help=t("llm.from_help"))
    parser.add_argument("--to", dest="last", type=number, default=_LAST, metavar="B", help=t("llm.to_help"))
    parser.add_argument("--cap", metavar="AMOUNT", help=t("llm.cap_help"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))


def run(args: argparse.Namespace, job: Job) -> Result:
    if not 1 <= args.first <= args.last <= _LAST:
        raise UsageError("llm.eval_range", last=_LAST)
    with prepared(job, args.only or list(PARTS), range(args.first, args.last + 1), args.cap) as evaluation:
        say(t("llm.eval_estimate", count=len(evaluation.trials), cost=evaluation.estimate()))
        if not confirm(t("llm.eval_go"), args.yes):
            raise Cancelled
        report, folder = evaluation.run(), evaluation.project.book.root
    return Result(
        summary.data(report) | {"folder": folder},
        f"{summary.text(report)}\n{t('llm.eval_kept', path=folder)}",
    )
