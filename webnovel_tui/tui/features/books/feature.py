"""Opening and closing books, and leaving."""

from pathlib import Path

from textual.screen import Screen

from webnovel_tui.i18n import t
from webnovel_tui.storage.layout import is_book
from webnovel_tui.tui.shell.feature import Action, Feature, always
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Dialog


async def open_book(ide: Ide) -> None:
    from webnovel_tui.tui.widgets.path_picker import PathPicker

    start = ide.project.book.root.parent if ide.has_book else Path.cwd()
    if folder := await ide.dialog(PathPicker(t("shell.open_book"), start, is_book)):
        await ide.open_book(folder)


async def open_demo(ide: Ide) -> None:
    from webnovel_tui.workflows.init import demo

    folder = await ide.job(t("shell.demo_copying"), lambda job: demo.create(Path(demo.FOLDER), job))
    await ide.open_book(folder, ide.memory.chapter_in(folder) or demo.CHAPTER)


def stop_job(ide: Ide) -> None:
    if running := ide.jobs.shown:
        running.job.cancel()


async def leave(ide: Ide) -> None:
    if isinstance(dialog := ide.app.screen, Dialog) and not dialog.may_drop():
        return
    if ide.session:
        if not await ide.session.may_close():
            return
        await ide.session.close()
    await ide.close_dialogs()
    await ide.jobs.stop_all()
    ide.app.exit()


def _welcome_screen(ide: Ide) -> Screen[None]:
    from webnovel_tui.tui.features.books.welcome import Welcome

    return Welcome(ide)


FEATURE = Feature(
    actions=[
        Action("demo", "shell.demo", open_demo, group="book", when=always, welcome=30),
        Action("open_book", "shell.open_book", open_book, group="book", when=always, welcome=50),
        Action(
            "reopen_book",
            "shell.reopen_book",
            lambda ide: ide.open_book(ide.project.book.root, ide.chapter),
            group="book",
            when=lambda ide: ide.has_book and bool(ide.project.read_only),
        ),
        Action("close_book", "shell.close_book", lambda ide: ide.open_book(None), group="book"),
        Action(
            "stop_job",
            "shell.stop_job",
            stop_job,
            key="f9",
            when=lambda ide: bool(ide.jobs.shown),
            anywhere=True,
        ),
        Action(
            "quit", "shell.quit", leave, key="ctrl+q", group="book", when=always, welcome=99, anywhere=True
        ),
    ],
    welcome_screen=_welcome_screen,
)
