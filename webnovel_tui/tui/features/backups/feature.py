"""The second copy: updating it on a timer, choosing its folder, and restoring a book from one."""

from functools import partial
from pathlib import Path

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.tui.shell.feature import Action, Feature, always, writable
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.workflows.backup import copy_locations

# The first update is delayed, so that it does not slow down opening the book.
_FIRST_SECONDS = 10
_EVERY_SECONDS = 600


async def update(ide: Ide, *, when_due: bool = False) -> None:
    book = ide.project.book

    def work(job: Job) -> None:
        from webnovel_tui.workflows.backup import second_copy

        if not when_due or copy_locations.of(book).due:
            second_copy.try_update(book, job)

    if writable(ide):
        await ide.job(t("backup.copying"), work, quiet=True)


def schedule_updates(ide: Ide) -> None:
    when_due = partial(ide.spawn, partial(update, ide, when_due=True), ide.bench)
    ide.bench.set_timer(_FIRST_SECONDS, when_due)
    ide.bench.set_interval(_EVERY_SECONDS, when_due)


async def back_up_now(ide: Ide) -> None:
    from webnovel_tui.workflows.backup import second_copy

    ide.editor.save()
    copy = await ide.job(t("backup.now"), partial(second_copy.back_up_now, ide.project.book))
    ide.notify(t("backup.done", path=copy.last))


async def choose_place(ide: Ide) -> None:
    from webnovel_tui.tui.widgets.path_picker import typed_path
    from webnovel_tui.workflows.backup import second_copy

    book = ide.project.book
    now = await ide.compute(partial(copy_locations.of, book))
    about = t("backup.choose_about", path=now.path)
    if typed := await ide.ask(t("backup.choose"), str(now.chosen.parent) if now.chosen else "", about):
        await ide.compute(partial(second_copy.choose, book, typed_path(typed)))
        await back_up_now(ide)


async def restore(ide: Ide, path: Path | None = None, folder: Path | None = None) -> None:
    from webnovel_tui.book.chapters import safe_stem
    from webnovel_tui.storage import staging
    from webnovel_tui.tui.widgets.path_picker import PathPicker, typed_path
    from webnovel_tui.workflows.backup import restore

    def require_empty(typed: str) -> None:
        if not typed.strip() or staging.occupied(typed_path(typed)):
            raise UserError("import.occupied", path=typed)

    start = copy_locations.folder() if copy_locations.folder().is_dir() else Path.cwd()
    path = path or await ide.dialog(PathPicker(t("backup.restore"), start, restore.is_copy))
    if not path:
        return
    if not (found := await ide.compute(partial(restore.snapshots, path))):
        raise UserError("backup.no_snapshot", path=path)
    choices = {
        back: t("backup.snapshot", when=f"{one.time.astimezone():%Y-%m-%d %H:%M}", count=one.chapters)
        for back, one in enumerate(found)
    }
    back = await ide.choose(t("backup.which_time", title=found[0].title), choices) if len(found) > 1 else 0
    usual = folder or Path.cwd() / safe_stem(found[0].title)
    if back is not None and (typed := await ide.ask(t("backup.where_to"), str(usual), check=require_empty)):
        made = await ide.job(
            t("backup.restoring"), lambda job: restore.restore(path, typed_path(typed), job, back)
        )
        await ide.open_book(made)


FEATURE = Feature(
    actions=[
        Action("back_up_book", "backup.now", back_up_now, group="book", when=writable),
        Action("second_copy", "backup.choose", choose_place, group="book", when=writable),
        Action("restore_book", "backup.restore", restore, group="book", when=always, welcome=60),
    ],
    hooks={"book_opened": schedule_updates, "backed_up": update},
)
