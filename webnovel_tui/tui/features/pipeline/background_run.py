"""Running the pipeline in a thread while the author goes on writing; pausing it, and leaving it a note."""

from collections.abc import Callable
from functools import partial
from typing import Any

from webnovel_tui.errors import Cancelled
from webnovel_tui.i18n import t
from webnovel_tui.job import Event, Job, Notice
from webnovel_tui.storage import crashlog
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.features.pipeline.run_state import PipelineRunState
from webnovel_tui.tui.features.steps.flow import Busy
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.text import HEADING, MUTED, lines, plain
from webnovel_tui.workflows.pipeline import approvals, outcome
from webnovel_tui.workflows.pipeline.cocreate_stage import Ask, CocreateQuestion
from webnovel_tui.workflows.pipeline.options import Options
from webnovel_tui.workflows.pipeline.run import Pipeline
from webnovel_tui.workflows.pipeline.run_context import RunProgress
from webnovel_tui.workflows.write import brief_step
from webnovel_tui.workflows.write.task import Task

_OWN_WORDS, _ENOUGH = object(), object()


async def _ask_author(ide: Ide, asked: CocreateQuestion) -> str | None:
    """Empty if the author has said enough, and None if they cancel."""
    title = t("pipeline.stage_cocreate")
    if not asked.instruction:
        return await ide.ask(title, message=asked.question, lines=4) or None
    choices = {option: option for option in asked.options} | {
        _OWN_WORDS: t("pipeline.own_words"),
        _ENOUGH: t("pipeline.enough"),
    }
    message = lines(
        [asked.question, "", plain(t("pipeline.instruction"), HEADING), plain(asked.instruction, MUTED)]
    )
    while (chosen := await ide.choose(title, choices, message, filterable=False)) is _OWN_WORDS:
        if words := await ide.ask(title, message=message, lines=4):
            return words
    if chosen is None:
        return None
    return "" if chosen is _ENOUGH else str(chosen)


def asker(ide: Ide) -> Ask:
    """For the run's thread, which waits while the dialog is open."""

    def ask(asked: CocreateQuestion) -> str:
        dialog: Callable[..., Any] = _ask_author
        answer: str | None = ide.app.call_from_thread(dialog, ide, asked)
        if answer is None:
            raise Cancelled
        return answer

    return ask


async def run_pipeline(ide: Ide, options: Options) -> None:
    run, busy = ide.state(PipelineRunState), ide.state(Busy)
    session, project = ide.session, ide.project
    if run.running or not ide.editor.save():
        return
    progress = run.progress = RunProgress()
    run.running, run.text, run.notices, run.ending = True, "", [], ""
    claimed: set[int] = set()

    def work(job: Job) -> None:
        def report(event: Event) -> None:
            # F5 must not take a step on the chapter that the run is at.
            if progress.chapter not in claimed:
                busy.difference_update(claimed)
                claimed.clear()
                claimed.add(progress.chapter)
                busy.update(claimed)
            # A long run has too many notices for toasts, so they go to the pane.
            if isinstance(event, Notice):
                run.notices.append(event.text)
            else:
                job.report(event)

        Pipeline(
            project.book.root,
            options,
            job.with_reporter(report),
            project=project,
            ask=asker(ide),
            progress=progress,
        ).run()

    def show_text(text: str) -> None:
        run.text = text

    ide.show_pane("pipeline", focus=False)
    try:
        await ide.job(t("pipeline.pane"), work, streamed=show_text)
        run.ending = "\n".join([outcome.ended(progress), *outcome.lines(project.book, progress)])
        ide.notify(run.ending)
    except Exception as fault:  # noqa: BLE001  (the pane must still say why in the morning)
        error = crashlog.explain(fault)
        run.ending = "\n".join([str(error), *outcome.lines(project.book, progress)])
        if session and not session.closing:
            ide.report(error)
    finally:
        run.running = False
        busy.difference_update(claimed)
        if session and not session.closing:
            ide.changed()


def pause(ide: Ide) -> None:
    if progress := ide.state(PipelineRunState).progress:
        progress.pause.set()
        ide.notify(t("pipeline.pausing", key=ide.key("stop_job")))


async def leave_note(ide: Ide) -> None:
    project, run = ide.project, ide.state(PipelineRunState)

    def drafting() -> int:
        progress = run.progress
        return progress.chapter if run.running and progress and progress.stage == "write" else 0

    old = await ide.compute(lambda: Task(project, approvals.next_unwritten(project, drafting())).work.note)
    check = partial(brief_step.check_note, project.book)
    note = await ide.ask(t("pipeline.note_next"), old, t("pipeline.note_about"), lines=4, check=check)
    if note is not None:
        # The run may have moved on while the author typed.
        number = await ide.compute(lambda: approvals.leave_note(project, note, drafting()))
        key = "pipeline.note_left" if note else "pipeline.note_removed"
        ide.notify(t(key, chapter=project.book.label(number), note=shorten(note, 40)))
