"""Insert, split, merge, move and delete from the tree's menu, and undo any of them or a rename."""

from collections.abc import Callable
from functools import partial

from webnovel_tui.book import transaction
from webnovel_tui.book.labels import named
from webnovel_tui.errors import Cancelled, NeedsAuthor, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.features.chapters.feature import choose_chapter
from webnovel_tui.tui.features.revising.worklist import Worklist
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.progress_dialog import wait_for
from webnovel_tui.workflows.revise import book_change, restructure
from webnovel_tui.workflows.revise.book_change import ChangeOutcome


def ready_to_change(ide: Ide) -> bool:
    """Save the editor, and refuse while a job runs: it relies on its chapter's number and text."""
    if busy := ide.jobs.foreground:
        raise NeedsAuthor("revise.busy", job=busy[-1].label, key=ide.key("stop_job"))
    if not (saved := ide.editor.save()):
        ide.notify(t("editor.cannot_leave", key=ide.key("save")), "error")
    return saved


async def apply_change(
    ide: Ide, title: str, work: Callable[[Job], ChangeOutcome], undoable: bool = True
) -> None:
    """Run `work` with the editor's file closed, since its path may then belong to another chapter."""
    editor, project = ide.editor, ide.project
    path, cursor = editor.path, editor.area.cursor_location
    chapter, in_chapter = ide.chapter or 1, ide.in_chapter
    if not (ready_to_change(ide) and editor.close_file()):
        return
    outcomes: list[ChangeOutcome] = []

    def work_under_lock(job: Job) -> None:
        with project.router.lock:
            job.check()
            outcomes.append(work(job))

    def wait_for_lock() -> None:
        with project.router.lock:
            pass

    try:
        await wait_for(ide, title, work_under_lock)
    except Cancelled:
        # The dialog has gone, and the thread is either rolling back or past the point of stopping.
        await ide.compute(wait_for_lock, urgent=True)
        if not outcomes:
            ide.notify(t("revise.stopped"))
    finally:
        if ide.session and not ide.session.closing:
            ide.state(Worklist).forget()
            if outcomes and outcomes[0].chapter:
                ide.open(outcomes[0].chapter)
            elif ide.open(chapter if in_chapter or not (path and path.exists()) else path):
                editor.area.move_cursor(editor.area.clamp_visitable(cursor))
            ide.session.refresh(sync=True)
    for outcome in outcomes:
        hint = t("revise.undo_hint", key=ide.key("palette")) if undoable else ""
        ide.notify("\n".join(filter(None, (outcome.message, *outcome.notes, hint))))


async def _ask_title(ide: Ide, message: str = "") -> str | None:
    return await ide.ask(t("revise.new_title"), message=message, placeholder=t("shell.title_later"))


async def _insert(ide: Ide, after: bool) -> None:
    number = ide.chapter or 0
    if ready_to_change(ide) and (title := await _ask_title(ide)) is not None:
        work = partial(restructure.insert, ide.project, number, title=title, after=after)
        await apply_change(ide, t("revise.insert_after" if after else "revise.insert_before"), work)


insert_before, insert_after = partial(_insert, after=False), partial(_insert, after=True)


async def split(ide: Ide) -> None:
    number, text, cursor = ide.chapter or 0, ide.editor.text, ide.editor.cursor
    restructure.require_cut(text, cursor)
    about = t("revise.split_about", words=shorten(text[cursor:], 60))
    if ready_to_change(ide) and (title := await _ask_title(ide, about)) is not None:
        if ide.editor.text != text:
            raise UserError("editor.moved_on")
        await apply_change(
            ide, t("revise.split"), partial(restructure.split, ide.project, number, cursor, title=title)
        )


async def merge(ide: Ide) -> None:
    number, book = ide.chapter or 0, ide.project.book
    question = t("revise.merge_ask", chapter=named(book, number), other=named(book, number + 1))
    if ready_to_change(ide) and await ide.confirm(question, t("revise.merge_yes")):
        await apply_change(ide, t("revise.merge"), partial(restructure.merge, ide.project, number))


async def move(ide: Ide) -> None:
    number = ide.chapter or 0
    title = t("revise.move_title", chapter=named(ide.project.book, number))
    if ready_to_change(ide) and (
        to := await choose_chapter(ide, title, number, lambda status: not status.published)
    ):
        await apply_change(ide, t("revise.move"), partial(restructure.move, ide.project, number, to))


async def delete(ide: Ide) -> None:
    number, project = ide.chapter or 0, ide.project
    if ready_to_change(ide):
        question = await ide.compute(partial(restructure.delete_question, project, number, Job()))
        if await ide.confirm(question, t("revise.delete_yes"), danger=True):
            await apply_change(ide, t("revise.delete"), partial(restructure.delete, project, number))


async def explain_locked(ide: Ide) -> None:
    """Offered on a published chapter instead of the other actions, to explain why they are missing."""
    if await ide.confirm(
        t("revise.locked_why", chapter=ide.project.book.label(ide.chapter or 0)), t("revise.locked_change")
    ):
        ide.run("published_through")


async def undo(ide: Ide) -> None:
    if not (last := await ide.compute(partial(transaction.last, ide.project.book))):
        ide.notify(t("revise.nothing_to_undo"))
    elif ready_to_change(ide) and await ide.confirm(t("revise.undo_ask", what=last), t("revise.undo_yes")):
        await apply_change(ide, t("revise.undo"), partial(book_change.undo, ide.project), undoable=False)
