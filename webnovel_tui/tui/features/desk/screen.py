"""The desk: today, the book, the chapters in hand, and a calendar of past days."""

import calendar
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import partial

from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.book import daily_tally
from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.desk.figures import Figures
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.text import ACCENT, BAD, GOOD, HEADING, MUTED, line, lines, pad, plain
from webnovel_tui.workflows.backup import copy_locations

_DAY_WIDTH = 10
_BAR_WIDTH = 16


class DeskScreen(Dialog[str]):
    """Answers "goals", "published" or "second_copy" when the author wants to change one."""

    DEFAULT_CSS = """
    DeskScreen .dialog { min-width: 78; }
    DeskScreen .dialog-text { min-height: 15; }
    """
    CLOSE = "shell.close"
    AUTO_FOCUS = ""

    def __init__(self, book: Book, figures: Figures) -> None:
        super().__init__(t("editor.desk_title"))
        self.book, self.figures = book, figures
        self.first = daily_tally.today().replace(day=1)
        self.page = Static(self._page())

    def body(self) -> Iterable[Widget]:
        yield VerticalScroll(self.page, classes="dialog-text")

    def keys(self) -> Sequence[DialogKey]:
        keys: list[DialogKey] = [
            ("left", t("editor.earlier_month"), partial(self._change_month, -1)),
            ("right", t("editor.later_month"), partial(self._change_month, 31)),
        ]
        changes: list[DialogKey] = [
            ("g", t("editor.goals_short"), partial(self.answer, "goals")),
            ("p", t("editor.published_short"), partial(self.answer, "published")),
            ("b", t("backup.choose_short"), partial(self.answer, "second_copy")),
        ]
        return keys if self.book.read_only else keys + changes

    def _change_month(self, days: int) -> None:
        """Show the month that is `days` from the first of this one, but no future month."""
        self.first = min(self.first + timedelta(days), daily_tally.today()).replace(day=1)
        self.page.update(self._page())

    def _page(self) -> Content:
        try:
            return lines([*self._summary(), "", *self._calendar()])
        except UserError as error:
            return plain(str(error), BAD)

    def _summary(self) -> list[Content]:
        book, figures = self.book, self.figures
        day, config = figures.today, book.config
        goal, through = config.targets.daily_characters, config.published_through
        filled = min(_BAR_WIDTH, _BAR_WIDTH * day.total // goal)
        bar = line(
            ("━" * filled, GOOD if filled == _BAR_WIDTH else ACCENT),
            ("─" * (_BAR_WIDTH - filled), MUTED),
            gap="",
        )
        published = t("editor.through", label=book.label(through)) if through else t("editor.none_published")
        rows = {
            "today": line(f"{day.total:,} / {goal:,}", bar, t("editor.apart", **day.figures)),
            "streak": line(t("editor.days", count=daily_tally.streak(book))),
            "book": line(t("editor.length", length=f"{figures.written:,}"), published, gap=" · "),
            "in_hand": line(
                t(
                    "editor.in_hand_long",
                    days=figures.days,
                    chapters=figures.chapters_in_hand,
                    count=figures.in_hand,
                )
            ),
            "copy": self._second_copy(),
        }
        return [line(pad(plain(t(f"editor.desk_{name}"), HEADING), 9), row) for name, row in rows.items()]

    def _second_copy(self) -> Content:
        copy = copy_locations.of(self.book)
        if not copy.time:
            return plain(t("backup.never"), MUTED)
        waiting = (t("backup.waiting_for", path=copy.chosen), BAD) if copy.away else ""
        return line(copy.age(), (str(copy.last), MUTED), waiting)

    def _calendar(self) -> list[Content]:
        days = daily_tally.month(self.book, self.first).days
        typed = sum(day.typed for day in days.values())
        generated = sum(day.generated for day in days.values())
        weeks = calendar.Calendar().monthdatescalendar(self.first.year, self.first.month)
        return [
            line(
                (f"{self.first:%Y-%m}", HEADING),
                t("editor.apart", typed=typed, generated=generated),
                gap="  ",
            ),
            line(*(pad(plain(name, MUTED), _DAY_WIDTH) for name in t("editor.weekdays").split()), gap=""),
            *(
                line(*(pad(self._cell(day, days.get(day)), _DAY_WIDTH) for day in week), gap="")
                for week in weeks
            ),
            plain(t("editor.calendar_marks"), MUTED),
        ]

    def _cell(self, day: date, tally: daily_tally.Day | None) -> Content:
        if day.month != self.first.month:
            return Content()
        number = (f"{day.day:>2}", "bold reverse" if day == daily_tally.today() else MUTED)
        if not tally or not tally.total:
            return line(number)
        met = tally.total >= self.book.config.targets.daily_characters
        amount = str(tally.total) if tally.total < 100_000 else f"{tally.total // 1000}k"
        if tally.generated:
            amount += "*"
        return line(number, (f"{amount}✓", GOOD) if met else amount)
