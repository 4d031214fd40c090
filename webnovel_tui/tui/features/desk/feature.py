"""The day's count, the goal, and how much is written but not yet published."""

import time
from contextlib import suppress

from webnovel_tui.book import daily_tally
from webnovel_tui.book.labels import short_label, titled
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.text.numerals import parse_number
from webnovel_tui.tui.features.desk import sprint
from webnovel_tui.tui.features.desk.figures import Figures
from webnovel_tui.tui.features.desk.sitting import Sitting
from webnovel_tui.tui.shell.feature import Action, Feature, Segment, writable
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row

_LARGEST_GOAL = 1_000_000


def recount(ide: Ide) -> None:
    figures, editor = ide.state(Figures), ide.editor
    lengths = {number: status.characters for number, status in ide.chapters.items()}
    if editor.number:
        lengths[editor.number] = editor.area.characters
    with suppress(UserError):  # The desk dialog reports the error when it is opened.
        through = editor.book.config.published_through
        unpublished = [length for number, length in lengths.items() if length and number > through]
        figures.written, figures.in_hand = sum(lengths.values()), sum(unpublished)
        figures.chapters_in_hand = len(unpublished)
        figures.days = daily_tally.days_in_hand(editor.book, figures.in_hand)
        before, figures.today = figures.today, daily_tally.tally(editor.book, daily_tally.today())
        goal = editor.book.config.targets.daily_characters
        if figures.goal == goal and before.total < goal <= figures.today.total:
            ide.notify(t("editor.goal_met", goal=goal))
        figures.goal = goal


def _note_edit(ide: Ide) -> None:
    editor = ide.editor
    ide.state(Sitting).note(editor.number, editor.area.typed_in_all, time.time())


def _today(ide: Ide) -> str:
    figures = ide.state(Figures)
    if not figures.goal:
        return ""
    day = figures.today
    words = t("editor.today_both" if day.generated else "editor.today", **day.figures, goal=figures.goal)
    return f"{words} ✓" if day.total >= figures.goal else words


def _days_in_hand(ide: Ide) -> str:
    figures = ide.state(Figures)
    return t("editor.in_hand", count=figures.days) if figures.goal else ""


def _whole_book(ide: Ide) -> str:
    figures = ide.state(Figures)
    return t("editor.whole_book", count=figures.written) if figures.goal else ""


async def show_desk(ide: Ide) -> None:
    from webnovel_tui.tui.features.desk.screen import DeskScreen

    ide.editor.save()
    while True:
        recount(ide)
        wanted = await ide.dialog(DeskScreen(ide))
        if not wanted:
            return
        if wanted in ("second_copy", "sprint"):
            ide.run(wanted)
            return
        if wanted == "goals":
            await set_goals(ide)
        else:
            await set_published(ide)


def _amount(text: str) -> int:
    amount = parse_number(text.replace(",", "").replace("，", "").removesuffix("字").strip())
    if not amount or amount > _LARGEST_GOAL:
        raise UserError("editor.not_an_amount", text=text, most=_LARGEST_GOAL)
    return amount


async def set_goals(ide: Ide) -> None:
    from webnovel_tui.tui.shell.form import Field

    book = ide.project.book
    targets = book.config.targets
    fields = [
        Field("daily_characters", t("editor.daily_characters"), str(targets.daily_characters)),
        Field("chapter_characters", t("editor.chapter_characters"), str(targets.chapter_characters)),
    ]
    values = await ide.form(t("editor.goals"), fields, check=lambda given: [*map(_amount, given.values())])
    if values:
        book.update_config({"targets": {name: _amount(text) for name, text in values.items()}})
        ide.changed()


async def choose_published(ide: Ide) -> int | None:
    written = [status for status in ide.chapters.values() if status.path]
    rows = [
        Row(t("editor.none_published"), 0),
        *(
            Row(titled(each.label, each.title), each.number, words=short_label(each.label))
            for each in written
        ),
    ]
    through = ide.project.book.config.published_through
    number: int | None = await ide.choose(
        t("editor.set_published"), rows, t("editor.published_about"), at=through, filterable=True
    )
    return number


async def set_published(ide: Ide) -> None:
    book, number = ide.project.book, await choose_published(ide)
    if number not in (None, book.config.published_through) and ide.editor.save():
        book.update_config({"published_through": number})
        ide.editor.show_state()
        ide.changed()


FEATURE = Feature(
    actions=[
        Action("desk", "editor.desk", show_desk, key="ctrl+l", group="chapter"),
        Action("sprint", "desk.sprint", sprint.start_or_stop, group="chapter", when=writable),
        Action("goals", "editor.goals", set_goals, group="book", when=writable),
        Action("published_through", "editor.set_published", set_published, group="chapter", when=writable),
    ],
    segments=[
        Segment(sprint.countdown, action="sprint", order=5),
        Segment(_today, action="desk", order=10),
        Segment(_days_in_hand, action="desk", order=20),
        Segment(_whole_book, action="desk", order=70),
    ],
    hooks={"changed": recount, "saved": recount, "edited": _note_edit},
)
