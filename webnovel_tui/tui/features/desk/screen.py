"""The desk: today, this sitting, the book, the chapters in hand, all books, and a calendar of past days."""

import calendar
import time
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import partial

from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.book import daily_tally
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.desk import sprint
from webnovel_tui.tui.features.desk.figures import Figures
from webnovel_tui.tui.features.desk.other_books import OtherBooks, other_books
from webnovel_tui.tui.features.desk.sitting import Sitting
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.text import ACCENT, BAD, GOOD, HEADING, MUTED, line, lines, pad, plain
from webnovel_tui.workflows.backup import copy_locations

_DAY_WIDTH = 10
_BAR_WIDTH = 16
_PAGE_ROWS = 18


class DeskScreen(Dialog[str]):
    """Answers "goals", "published", "second_copy" or "sprint", for what the author wants to do."""

    DEFAULT_CSS = """
    DeskScreen .dialog { min-width: 78; }
    """
    CLOSE = "shell.close"
    AUTO_FOCUS = ""

    def __init__(self, ide: Ide) -> None:
        super().__init__(t("editor.desk_title"))
        self.ide, self.book = ide, ide.project.book
        self.figures, self.sitting = ide.state(Figures), ide.state(Sitting)
        self.others: OtherBooks | None = None
        self.first = daily_tally.today().replace(day=1)
        self.page = Static(self._page())

    def body(self) -> Iterable[Widget]:
        scroll = VerticalScroll(self.page, classes="dialog-text")
        # Set here to outrank the stylesheet, whose limit would hide the end of the month at 24 rows.
        scroll.styles.min_height = scroll.styles.max_height = _PAGE_ROWS
        yield scroll

    def on_mount(self) -> None:
        self.ide.spawn(self._count_other_books, self)

    async def _count_other_books(self) -> None:
        """After the desk is shown, since they may be many, or on a slow disk."""
        recent = [book.path for book in self.ide.memory.recent]
        self.others = await self.ide.compute(partial(other_books, self.book, recent))
        self.page.update(self._page())

    def keys(self) -> Sequence[DialogKey]:
        keys: list[DialogKey] = [
            ("left", t("editor.earlier_month"), partial(self._change_month, -1)),
            ("right", t("editor.later_month"), partial(self._change_month, 31)),
        ]
        changes: list[DialogKey] = [
            ("s", t("desk.sprint_short"), partial(self.answer, "sprint")),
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
            "editor.desk_today": line(f"{day.total:,} / {goal:,}", bar, t("editor.apart", **day.figures)),
            "desk.sitting": self._sitting(),
            "desk.sprint_short": line(sprint.summary(self.sitting.sprint) if self.sitting.sprint else ""),
            "editor.desk_streak": line(t("editor.days", count=daily_tally.streak(book))),
            "editor.desk_book": line(t("editor.length", length=f"{figures.written:,}"), published, gap=" · "),
            "editor.desk_in_hand": line(
                t(
                    "editor.in_hand_long",
                    days=figures.days,
                    chapters=figures.chapters_in_hand,
                    count=figures.in_hand,
                )
            ),
            "desk.all_books": self._all_books(),
            "editor.desk_copy": self._second_copy(),
        }
        return [line(pad(plain(t(label), HEADING), 9), row) for label, row in rows.items() if row.plain]

    def _sitting(self) -> Content:
        sitting = self.sitting
        if sitting.is_over(time.time()):
            return plain(t("desk.not_begun"), MUTED)
        return plain(sprint.pace(sitting.characters, sitting.seconds))

    def _all_books(self) -> Content:
        others, figures = self.others, self.figures
        if others is None:
            return plain("…", MUTED)
        totals = t(
            "desk.totals",
            today=figures.today.total + others.today,
            books=others.books + 1,
            count=figures.written + others.written,
        )
        unread = t("desk.unreadable", count=others.unreadable) if others.unreadable else ""
        return line(totals, (unread, BAD))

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
