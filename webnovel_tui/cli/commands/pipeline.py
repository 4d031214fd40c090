"""`pipeline`: write, review, rewrite and deliver in one run; diagnose it; accept or send back chapters."""

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from webnovel_tui.book.labels import listed
from webnovel_tui.cli.number_arguments import chapter_number, number
from webnovel_tui.cli.output import Result, ask, interactive, say, stopped
from webnovel_tui.errors import UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import find_book, nearest_book
from webnovel_tui.text.numerals import parse_number
from webnovel_tui.workflows.pipeline import approvals, morning_queue, outcome
from webnovel_tui.workflows.pipeline.cocreate_stage import CocreateQuestion
from webnovel_tui.workflows.pipeline.diagnosis import diagnose
from webnovel_tui.workflows.pipeline.options import (
    DEFAULT_STAGES,
    Options,
    Scope,
    parse_duration,
    parse_stages,
)
from webnovel_tui.workflows.pipeline.run import Pipeline
from webnovel_tui.workflows.project import Project

DEFAULT_FOLDER = Path("output", "novel")


def arguments(parser: ArgumentParser) -> None:
    def add(flag: str, to: Any = parser, **how: Any) -> None:
        to.add_argument(f"--{flag}", help=t(f"pipeline.arg_{flag.replace('-', '_')}"), **how)

    prompts, exclusive = parser.add_mutually_exclusive_group(), parser.add_mutually_exclusive_group()
    add("prompt", prompts, metavar="TEXT")
    add("prompt-file", prompts, metavar="PATH")
    add("stages", metavar="A,B")
    for flag, name in (("write-to", "write_to"), ("days", "days"), ("from", "first"), ("to", "last")):
        add(flag, dest=name, type=number, default=0, metavar="N")
    add("budget", metavar="TIME", default="0")
    add("role", metavar="NAME", default=Options.role)
    add("cap", metavar="AMOUNT", default="")
    add("rounds", type=number, default=Options.rounds, metavar="N")
    add("restart", exclusive, action="store_true")
    add("diag", exclusive, action="store_true")
    add("accept", exclusive, type=chapter_number, nargs="+", metavar="N")
    add("send-back", exclusive, type=chapter_number, metavar="N")
    add("withdraw", action="store_true")
    add("note", metavar="TEXT")
    for flag in ("headless", "review-existing", "rewrite-existing"):
        add(flag, action="store_true")
    for flag in ("--pipeline", "--yes"):
        parser.add_argument(flag, action="store_true", help=SUPPRESS)


def run(args: Namespace, job: Job) -> Result:
    root = (args.book or nearest_book(Path.cwd()) or DEFAULT_FOLDER).resolve()
    if args.withdraw and not args.send_back:
        raise UsageError("pipeline.withdraw_alone")
    if args.diag:
        return _diagnose(root, job)
    if args.accept or args.send_back:
        return _accept_or_send_back(root, args, job)
    options = Options(
        stages=_stages(args),
        scope=Scope(write_to=args.write_to, days=args.days, first=args.first, last=args.last),
        prompt=_prompt(args),
        budget=parse_duration(args.budget),
        role=args.role,
        cap=args.cap,
        rounds=args.rounds,
        restart=args.restart,
        note=args.note,
    )
    pipeline = Pipeline(root, options, job, ask=_ask if interactive() and not args.headless else None)
    try:
        pipeline.run()
    except UserError as error:
        if not pipeline.progress.stage:
            raise
        place = {"stage": pipeline.progress.stage, "chapter": pipeline.progress.chapter}
        return _result(pipeline, stopped(error) | place, error.exit_code)
    return _result(pipeline, {"status": "done"}, 0)


def _stages(args: Namespace) -> tuple[str, ...]:
    flags = {"review": args.review_existing, "rewrite": args.rewrite_existing}
    implied = tuple(stage for stage, given in flags.items() if given)
    if args.stages is None:
        return implied or DEFAULT_STAGES
    stages = parse_stages(args.stages)
    if implied and stages != implied:
        raise UsageError("pipeline.alias_and_stages")
    return stages


def _prompt(args: Namespace) -> str:
    given: str | None = args.prompt
    if "-" in (args.prompt, args.prompt_file):
        given = files.decode(sys.stdin.buffer.read(files.MAX_TEXT_BYTES), Path("-")) if sys.stdin else ""
    elif args.prompt_file is not None:
        given = files.read_text(Path(args.prompt_file))
    if given is not None and not given.strip():
        raise UsageError("pipeline.empty_prompt")
    return given or ""


def _ask(asked: CocreateQuestion) -> str:
    if asked.instruction:
        say(f"\n━━ {t('pipeline.instruction')} ━━\n{asked.instruction}\n")
    say("\n".join([asked.question, *(f"  {n}. {option}" for n, option in enumerate(asked.options, 1))]))
    answer = ask(t("pipeline.answer_or_go") if asked.instruction else ">")
    picked = parse_number(answer) or 0
    return asked.options[picked - 1] if 0 < picked <= len(asked.options) else answer


def _result(pipeline: Pipeline, data: dict[str, Any], code: int) -> Result:
    progress, state = pipeline.progress, pipeline.state
    book = pipeline.project.book if pipeline.project else None
    unread = sorted(morning_queue.unread(book)) if book else []
    lines = [
        "" if code else outcome.ended(progress),
        *outcome.lines(book, progress, pipeline.skipped, unread),
    ]
    if state.stages == ["cocreate"] and not code:
        lines += [state.prompt, t("pipeline.instruction_kept")]
    known = {"book": pipeline.root, "stages": state.stages, "completed": state.completed}
    known |= {"skipped": pipeline.skipped, "chapters": progress.finished, "unread": unread}
    return Result(data | known | {"spent": progress.spent}, "\n".join(filter(None, lines)), code)


def _diagnose(root: Path, job: Job) -> Result:
    found = diagnose(root, job)
    drift = any(one.status == "drifted" for one in found)
    findings = [
        {
            "stage": one.stage,
            "severity": "critical" if one.status == "drifted" else "warning",
            "message": text,
        }
        for one in found
        for text in one.details
    ]
    data = {"drift": drift, "stages": [one._asdict() for one in found], "findings": findings}
    return Result(data, "\n".join(outcome.diagnosis(found)), int(drift))


def _accept_or_send_back(root: Path, args: Namespace, job: Job) -> Result:
    with Project.writing(find_book(root), job) as project:
        book = project.book
        if args.accept:
            for one in args.accept:
                approvals.accept(project, one)
            return Result(
                {"accepted": args.accept}, t("pipeline.accepted", chapters=listed(book, args.accept))
            )
        withdrawn = approvals.send_back(project, args.send_back, args.note or "", job, withdraw=args.withdraw)
        lines = [approvals.sent_back_message(book, args.send_back, withdrawn)]
        later = approvals.built_on(project, args.send_back)
        if later:
            lines.append(t("pipeline.could_withdraw", chapters=listed(book, later)))
        data = {"sent_back": args.send_back, "withdrawn": withdrawn, "built_on": later}
        return Result(data, "\n".join(lines))
