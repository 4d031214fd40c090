"""`mend`: answer repair questions about the book's files, and recover lost text."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from webnovel_tui.cli.number_arguments import chapter_number
from webnovel_tui.cli.output import Result, ask, interactive, say
from webnovel_tui.errors import NeedsAuthor, UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.text.numerals import parse_number
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.recover import repairs
from webnovel_tui.workflows.recover.repairs import RepairChoice, RepairQuestion


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--choose", type=chapter_number, action="append", metavar="K", help=t("mend.arg_choose")
    )
    parser.add_argument("--yes", action="store_true", help=t("mend.arg_yes"))


def run(args: Namespace, job: Job) -> Result:
    done: list[str] = []
    if question := repairs.lost_settings(args.book or Path.cwd()):
        if not (choice := _choose(question, args)):
            return _result(done, [question])
        choice.act(job)
        done.append(f"{question.text} → {choice.label}")
    with Project.writing(find_book(args.book), job, mending=True) as project:
        asked: set[str] = set()
        while question := next((q for q in repairs.questions(project) if q.text not in asked), None):
            asked.add(question.text)
            if choice := _choose(question, args):
                repairs.answer(project, choice, job)
                done.append(f"{question.text} → {choice.label}")
        return _result(done, repairs.questions(project))


def _shown(question: RepairQuestion) -> str:
    return "\n".join([question.text, *(f"  {n}. {one.label}" for n, one in enumerate(question.choices, 1))])


def _choose(question: RepairQuestion, args: Namespace) -> RepairChoice | None:
    """Returns None to leave the question for later."""
    if args.choose:
        number = args.choose.pop(0)
    elif args.yes:
        number = 1 if question.safe else 0
    elif interactive():
        say(_shown(question))
        number = parse_number(ask(t("mend.ask_choice"))) or 0
    else:
        return None
    if number > len(question.choices):
        raise UsageError("mend.no_such_choice", number=number, question=_shown(question))
    return question.choices[number - 1] if number else None


def _result(done: list[str], left: list[RepairQuestion]) -> Result:
    listed = [{"text": q.text, "choices": [one.label for one in q.choices], "blocks": q.blocks} for q in left]
    text = "\n".join([*done, *map(_shown, left), t("mend.how_to_choose" if left else "mend.nothing_left")])
    needs_author = any(question.blocks or question.safe for question in left)
    return Result({"done": done, "questions": listed}, text, NeedsAuthor.exit_code if needs_author else 0)
