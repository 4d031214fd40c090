"""One chapter through Steps 1-6 with nobody to ask."""

from dataclasses import replace

from webnovel_tui.errors import ChapterChanged, NeedsAuthor, UserError
from webnovel_tui.i18n import t
from webnovel_tui.text.prose import count, sentences
from webnovel_tui.workflows.pipeline import morning_queue
from webnovel_tui.workflows.write import brief_step, draft_step, polish_step
from webnovel_tui.workflows.write.driver import Run
from webnovel_tui.workflows.write.next_move import Step
from webnovel_tui.workflows.write.task import Task, saved_mode

# A draft that takes this share of its text from one of the last few chapters has moved nothing on.
_COPIED, _LOOKED_BACK = 0.6, 3


def require_free(task: Task) -> None:
    if task.project.unsaved(task.number):
        raise ChapterChanged("pipeline.being_edited", chapter=task.label)


def finish(task: Task, rounds: int) -> None:
    """From whichever step it has reached. Text that the author wrote is reviewed, but never changed."""
    task = replace(task, mode=saved_mode(task.book), stops_for_warnings=False)
    require_free(task)
    _restore(task)
    if not count(task.text):
        morning_queue.mark(task.book, task.number, unread=True)
        brief_step.approve_unseen(task)
    steps = Run(task, lambda question, subject: _require_progress(task, subject), rounds)
    try:
        if steps.until(Step.REVIEW) == Step.POLISH and task.origin != "model":
            text = task.text
            polish_step.apply(task, polish_step.Polish(text, text, text), text)
        steps.until()
    except UserError:
        if not count(task.text):
            morning_queue.mark(task.book, task.number, unread=False)
        raise


def _restore(task: Task) -> None:
    """A committed chapter whose file has gone is not bought again: its commit holds the text."""
    live = None if task.book.chapter(task.number) else task.project.commits.get(task.number)
    if live and live.meta.text_sha256:
        task.book.write_chapter(task.number, task.project.commits.text_of(live), "restore")
        task.job.warn(t("pipeline.restored", chapter=task.label))


def _require_progress(task: Task, subject: str) -> bool:
    take = draft_step.waiting(task)
    if take and subject == draft_step.text_of(task, take):
        for earlier in range(max(1, task.number - _LOOKED_BACK), task.number):
            told = set(sentences(task.book.text(earlier)))
            if sum(count(one) for one in sentences(subject) if one in told) > _COPIED * count(subject):
                draft_step.reject(task, take)
                raise NeedsAuthor(
                    "pipeline.repeats_chapter",
                    chapter=task.label,
                    earlier=task.book.label(earlier),
                    path=draft_step.path_of(task, take),
                )
    return True
