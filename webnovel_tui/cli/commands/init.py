"""`init DIR`: a new book, from three answers, from one instruction, or by the seven-step wizard."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.cli.output import YES, Result, ask, interactive, say
from webnovel_tui.contracts.master import route_of
from webnovel_tui.errors import NeedsAuthor, UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.workflows.init import ideas, questions
from webnovel_tui.workflows.init.create import create, require_free
from webnovel_tui.workflows.init.draft import Draft
from webnovel_tui.workflows.init.questions import BY_KEY, WizardQuestion
from webnovel_tui.workflows.project import Project

_FLAGS = ("title", "genre", "protagonist", "chapters", "chapter_characters")
# What the author types in the wizard to go back a step, and to ask for ideas.
_BACK, _IDEAS = ("<", "《", "＜"), ("?", "？")
_IDEAS_SHOWN = 6


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help=t("init.arg_folder"))
    for key in _FLAGS:
        metavar = "N" if key in questions.COUNTS else key[0].upper()
        parser.add_argument(f"--{key.replace('_', '-')}", metavar=metavar, help=BY_KEY[key].wording)
    parser.add_argument("--prompt", metavar="TEXT", help=t("init.arg_prompt"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))


def run(args: Namespace, job: Job) -> Result:
    root = args.folder.expanduser()
    require_free(root)
    answers = {key: value for key, value in vars(args).items() if key in _FLAGS and value is not None}
    if args.yes and args.prompt is not None:
        from webnovel_tui.llm.gateway import Gateway
        from webnovel_tui.workflows.init.from_prompt import create_from_prompt

        book = create_from_prompt(root, args.prompt, job, Gateway(root, job), **answers)
    elif args.yes:
        if any(question.required and question.key not in answers for question in questions.QUESTIONS):
            raise UsageError("init.flags_needed")
        book = create(root, answers, job)
    else:
        book = _wizard(root, answers | ({"inspiration": args.prompt} if args.prompt else {}), job)
    with Project.writing(root, job):
        info = book.config.project
    data = {"path": book.root, **info.model_dump(), "notices": route_of(book).notices()}
    return Result(data, t("init.made", title=book.title, path=book.root))


def _wizard(root: Path, answers: dict[str, str], job: Job) -> Book:
    if not interactive():
        raise NeedsAuthor("cli.no_terminal", question=questions.step_title("start"))
    draft = Draft.load(root)
    draft.answers |= answers
    say(f"{ideas.source()}\n{t('init.keys')}")
    while True:
        say(f"\n━━ {questions.step_title(draft.step)} ━━")
        if draft.step != "confirm":
            say(t(f"init.about_{draft.step}"))
            answered = all(_ask_question(draft, question, job) for question in questions.asked_in(draft.step))
            draft.move(1 if answered else -1)
            continue
        say(draft.summary(root))
        answer = ask(t("init.go_ahead")).lower()
        if answer in YES:
            book = create(root, draft.answers, job)
            draft.forget()
            return book
        if answer in ("q", "n"):
            raise NeedsAuthor("init.paused")
        draft.move(-1 if answer in _BACK else 0)


def _ask_question(draft: Draft, question: WizardQuestion, job: Job) -> bool:
    """Ask until the answer is valid, and save it. Returns False if the author wants the previous step."""
    while True:
        example = f"（{question.example}）" if question.example else ""
        typed = ask(f"{question.wording}{example}:", draft.answers.get(question.key, ""))
        if typed in _BACK:
            return False
        if typed in _IDEAS:
            _offer_ideas(draft, job)
            continue
        typed = "" if typed == "-" else typed
        try:
            questions.check(question, typed)
        except UsageError as error:
            say(str(error))
        else:
            draft.answers[question.key] = typed
            draft.save()
            return True


def _offer_ideas(draft: Draft, job: Job) -> None:
    offered = dict(enumerate(ideas.suggest(draft, job)[:_IDEAS_SHOWN], 1))
    say("\n".join(f"\n{place}. {idea.name}\n{idea}" for place, idea in offered.items()) or t("init.no_ideas"))
    if offered:
        picked = questions.parse_count(ask(t("init.which_idea")))
        if picked in offered:
            draft.take(offered[picked].answers)
