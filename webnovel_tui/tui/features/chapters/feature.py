"""Moving between chapters, starting one, and naming it."""

from collections.abc import Callable
from functools import partial

from webnovel_tui.book.labels import short_label, titled
from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.chapter_tree import MARKS
from webnovel_tui.tui.shell.feature import Action, Feature, has_chapter, writable, writable_chapter
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.workflows.project import ChapterStatus

_BELOW_HEADING = 3


async def _listed(ide: Ide) -> list[ChapterStatus]:
    """The chapters, read now if the first listing has not finished yet."""
    return list(ide.chapters.values()) or await ide.compute(ide.project.chapters)


async def choose_chapter(
    ide: Ide, title: str, at: int | None, offered: Callable[[ChapterStatus], bool] = bool
) -> int | None:
    rows = [
        Row(
            f"{MARKS[s.state]} {titled(s.label, s.title)}",
            s.number,
            words=short_label(s.label),
            id=str(s.number),
        )
        for s in filter(offered, await _listed(ide))
    ]
    chosen: int | None = await ide.choose(title, rows, at=at, filterable=True)
    return chosen


async def go_to_chapter(ide: Ide) -> None:
    if number := await choose_chapter(ide, t("shell.go_to_title"), ide.chapter):
        ide.open(number)


async def as_of(ide: Ide) -> None:
    if number := await choose_chapter(ide, t("shell.as_of_title"), ide.as_of):
        ide.travel(number)


async def open_adjacent(direction: int, ide: Ide) -> None:
    statuses, here = await _listed(ide), ide.chapter or 0
    beyond = [status.number for status in statuses if (status.number - here) * direction > 0]
    if beyond:
        ide.open(min(beyond, key=lambda number: abs(number - here)))
    elif direction > 0:
        ide.notify(t("shell.last_chapter", key=ide.key("new_chapter")))
    else:
        ide.notify(t("shell.first_chapter"))


def go_back(ide: Ide) -> None:
    if ide.session:
        *earlier, path = ide.session.trail
        number = ide.project.book.number_of(path)  # It may have been renamed since.
        if ide.open(number or path):
            ide.session.trail = earlier


async def new_chapter(ide: Ide) -> None:
    book = ide.project.book
    if not ide.editor.save():
        return
    number = max(await ide.compute(book.chapters), default=0) + 1
    heading = t("shell.new_chapter_title", label=book.label(number))
    title = await ide.ask(heading, book.chapter_title(number), placeholder=t("shell.title_later"))
    if title is not None:
        if not book.chapter(number):
            book.write_chapter(number, f"{book.heading(number, title)}\n\n", "new", title)
        ide.open(number, line=_BELOW_HEADING)
        ide.bench.room_to_write()
        ide.changed()


async def retitle(ide: Ide) -> None:
    from webnovel_tui.workflows.revise import retitle

    book, number = ide.project.book, ide.chapter or 0
    warning = t("shell.retitle_published") if book.published(number) else ""
    old = book.chapter_title(number)
    title = await ide.ask(t("shell.retitle_title", label=book.label(number)), old, warning)
    if title is not None and title != old and ide.editor.save():
        ide.open(retitle.retitle(book, number, title))
        ide.changed()


def open_outline(ide: Ide) -> None:
    book = ide.project.book
    if outline := book.outline(ide.chapter or 0):
        ide.open(outline.path, outline.line)
    else:
        ide.notify(t("shell.no_outline", label=book.label(ide.chapter or 0)))


async def new_setting(ide: Ide) -> None:
    from webnovel_tui.book.chapters import safe_stem

    book = ide.project.book
    name = await ide.ask(t("shell.new_setting"), placeholder=t("shell.setting_name"))
    if name and safe_stem(name):
        path = book.paths.settings / f"{safe_stem(name)}.md"
        if not path.exists():
            book.replace_text(path, f"# {name}\n\n", "new")
        ide.open(path, line=_BELOW_HEADING)
        ide.changed()


FEATURE = Feature(
    actions=[
        Action(
            "go_to_chapter",
            "shell.go_to_chapter",
            go_to_chapter,
            key="ctrl+g",
            group="chapter",
            hint="shell.go_to",
        ),
        Action("new_chapter", "shell.new_chapter", new_chapter, key="ctrl+n", group="chapter", when=writable),
        Action("retitle", "shell.retitle", retitle, group="chapter", when=writable_chapter),
        Action("open_outline", "shell.open_outline", open_outline, group="chapter", when=has_chapter),
        Action(
            "previous_chapter",
            "shell.previous_chapter",
            partial(open_adjacent, -1),
            key="ctrl+up",
            group="chapter",
        ),
        Action(
            "next_chapter", "shell.next_chapter", partial(open_adjacent, 1), key="ctrl+down", group="chapter"
        ),
        Action(
            "go_back",
            "shell.go_back",
            go_back,
            key="ctrl+b",
            group="chapter",
            when=lambda ide: bool(ide.session and ide.session.trail),
        ),
        Action("new_setting", "shell.new_setting", new_setting, group="story", when=writable),
        Action("as_of", "shell.as_of_title", as_of, group="story"),
    ]
)
