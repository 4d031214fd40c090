"""Dialogs that start or resume a pipeline run or write a new book, with the run's expected cost."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.book.labels import listed
from webnovel_tui.errors import UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Gateway
from webnovel_tui.storage.layout import is_book
from webnovel_tui.text.numerals import parse_number
from webnovel_tui.tui.features.models import setup
from webnovel_tui.tui.features.pipeline import background_run
from webnovel_tui.tui.shell.form import Field, Values
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.progress_dialog import wait_for
from webnovel_tui.tui.widgets.path_picker import typed_path
from webnovel_tui.workflows.init.create import require_free
from webnovel_tui.workflows.pipeline import approvals, morning_queue, write_stage
from webnovel_tui.workflows.pipeline import state as states
from webnovel_tui.workflows.pipeline.asset_forms import parse_span
from webnovel_tui.workflows.pipeline.options import DEFAULT_STAGES, STAGES, Options, Scope
from webnovel_tui.workflows.pipeline.run import Pipeline
from webnovel_tui.workflows.project import Project

_PLANS = {
    "all": DEFAULT_STAGES,
    "write": ("write",),
    "review": ("review",),
    "mend": ("review", "rewrite", "deliver"),
    "deliver": ("deliver",),
    "cocreate": STAGES,
}
_GOALS = ("more", "chapter", "days", "end")
_MAX_COUNT = 100_000


async def _has_model(ide: Ide) -> bool:
    return await ide.compute(lambda: Gateway(None, Job()).available("writer")) or await setup.add_model(ide)


def _require_within(number: int, end: int) -> None:
    """`end` is the book's last chapter, or 0 if it has no planned end."""
    if 0 < end < number:
        raise UsageError("pipeline.ends_sooner", end=end)


def _options(book: Book, values: Values, upcoming: int, restart: bool) -> Options:
    end = book.config.final_chapter
    stages, goal, count = _PLANS[values["plan"]], values["goal"], parse_number(values["count"] or "0") or 0
    if "write" not in stages:
        goal = "end"
    if goal != "end" and not 0 < count < _MAX_COUNT:
        raise UsageError("pipeline.bad_count", text=values["count"])
    write_to = 0
    if goal == "more":
        _require_within(upcoming, end)
        write_to = min(upcoming + count - 1, end or _MAX_COUNT)
    elif goal == "chapter":
        write_to = book.identities.place(count)
        _require_within(write_to, end)
    first, last = (book.identities.place(label) for label in parse_span(values["range"]))
    scope = Scope(write_to=write_to, days=count if goal == "days" else 0, first=first, last=last)
    return Options(stages, scope, cap=values["cap"], restart=restart)


async def _last_request(ide: Ide) -> tuple[Options | None, bool]:
    """The last run's options, and whether the author chose to discard unreadable progress."""
    try:
        return (await ide.compute(lambda: states.load(ide.project.book.root))).request, False
    except UserError as error:
        if not await ide.confirm(str(error), t("pipeline.forget")):
            raise
        return None, True


async def start(ide: Ide) -> None:
    last, restart = await _last_request(ide)
    await _ask_options(ide, last, restart)


async def resume(ide: Ide) -> None:
    last, restart = await _last_request(ide)
    if not last:
        await _ask_options(ide, None, restart)
        return
    queue = await ide.compute(lambda: morning_queue.load(ide.project.book))
    if queue.sent_back and "rewrite" not in last.stages:
        # The author was told that the next run rewrites the chapters that were sent back.
        last = replace(last, stages=(*last.stages, "rewrite"))
    await _confirm_and_run(ide, last)


async def _ask_options(ide: Ide, last: Options | None, restart: bool) -> None:
    project = ide.project
    upcoming = await ide.compute(lambda: approvals.next_unwritten(project))
    goals = {name: t(f"pipeline.goal_{name}") for name in _GOALS}
    fields = [
        Field(
            "plan", t("pipeline.field_plan"), choices={name: t(f"pipeline.plan_{name}") for name in _PLANS}
        ),
        Field("goal", t("pipeline.field_goal"), choices=goals),
        Field("count", t("pipeline.field_count"), "3"),
        Field("cap", t("pipeline.field_cap"), last.cap if last else "", t("pipeline.cap_example")),
        Field("range", t("pipeline.field_range"), "", t("pipeline.range_example")),
    ]
    about = t("pipeline.start_about", chapter=project.book.label(upcoming))
    if values := await ide.form(
        t("pipeline.start"), fields, about, lambda given: _options(project.book, given, upcoming, restart)
    ):
        await _confirm_and_run(ide, _options(project.book, values, upcoming, restart))


def _forecast(project: Project, options: Options) -> str:
    book, work = project.book, write_stage.pending_work(project, options)
    forecast = [
        t(f"pipeline.will_{kind}", chapters=listed(book, some)) for kind, some in work.items() if some
    ]
    if forecast:
        forecast.append(
            t("pipeline.will_cost", total=write_stage.forecast(project, Gateway(book.root, Job()), work))
        )
        forecast.append(t("pipeline.will_cap", cap=options.cap) if options.cap else t("pipeline.no_own_cap"))
    return "\n".join(forecast)


async def _confirm_and_run(ide: Ide, options: Options) -> None:
    if options.stages != ("deliver",) and not await _has_model(ide):
        return
    project = ide.project
    forecast = await ide.compute(lambda: _forecast(project, options))
    if not forecast or await ide.confirm(forecast, t("pipeline.go")):
        # Spawned, not awaited: inside this action, typed keys would be held during each of the run's reads.
        ide.spawn(lambda: background_run.run_pipeline(ide, options))


def _unfinished_idea(root: Path) -> str:
    """The idea of an unfinished new book here. Its dialogue resumes only if the idea is unchanged."""
    with suppress(UserError):  # The run says what is wrong with its progress.
        return states.load(root).idea
    return ""


async def new_book(ide: Ide) -> None:
    """Make a book from one sentence. An unfinished dialogue in the same folder is resumed."""
    parent = ide.project.book.root.parent if ide.has_book else Path.cwd()
    names = (f"{t('pipeline.new_folder')}{n if n > 1 else ''}" for n in range(1, _MAX_COUNT))
    folder = next(name for name in names if not is_book(parent / name))
    idea = await ide.compute(lambda: _unfinished_idea(parent / folder))
    talk = {"cocreate": t("pipeline.talk_first"), "write": t("pipeline.no_talk")}
    fields = [
        Field(
            "prompt", t("pipeline.field_prompt"), idea, t("pipeline.prompt_example"), lines=4, required=True
        ),
        Field("first", t("pipeline.field_talk"), choices=talk),
        Field("folder", t("pipeline.field_folder"), folder, required=True),
    ]

    def request(values: Values) -> tuple[Path, Options]:
        root = parent / typed_path(values["folder"])
        require_free(root)
        stages = STAGES if values["first"] == "cocreate" else DEFAULT_STAGES
        return root, Options(stages, prompt=values["prompt"])

    values = await ide.form(
        t("pipeline.new_book"), fields, t("pipeline.new_book_about", path=parent), request
    )
    if values and await _has_model(ide):
        root, options = request(values)
        await wait_for(
            ide,
            t("pipeline.making_book"),
            lambda job: Pipeline(root, options, job, ask=background_run.asker(ide)).make_book(),
        )
        await ide.open_book(root)
        if ide.has_book and ide.project.book.root == root.resolve():
            await _ask_options(ide, last=None, restart=False)
