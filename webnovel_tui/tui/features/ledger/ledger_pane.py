"""The base class of the ledger's panes: facts as rows, a row's own page, and the keys for rulings."""

from collections.abc import Awaitable, Sequence
from dataclasses import replace
from datetime import datetime

from webnovel_tui.facts.kinds import Fact, Introduction, Knowledge
from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.tui.features.ledger import fact_forms, ruling_dialogs
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import TOP, Row
from webnovel_tui.tui.widgets.text import ACCENT, MUTED, Words, line, paragraphs, plain, quoted


def local_time(stamp: str) -> str:
    try:
        return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}"
    except ValueError:
        return stamp


class LedgerPane(ListPane):
    """Subclasses give `overview`, and `page` if a row opens into a list of its own."""

    TIMED = True

    def __init__(self, ide: Ide) -> None:
        super().__init__(ide)
        self.project = ide.project
        # The row whose page is shown in place of the overview.
        self.opened_row: Row | None = None
        self._return_to: str | None = None
        self.correct_key = Key("c", "story.correct", self.correct, writes=True)
        self.strike_key = Key("x", "story.strike", self.strike, writes=True)
        self.add_key = Key("a", "story.add", self.add, row=False, writes=True)

    @property
    def open_or_back_key(self) -> Key:
        if self.opened_row:
            return Key("backspace", "story.back", self.leave, row=False)
        return Key("o", "story.open", self.enter)

    @property
    def ledger(self) -> Ledger:
        return self.project.ledger

    def overview(self, at: int) -> Sequence[Row]:
        raise NotImplementedError

    def page(self, row: Row, at: int) -> Sequence[Row]:
        return ()

    def load(self) -> Sequence[Row]:
        at, opened = self.ide.as_of, self.opened_row
        return self.page(opened, at) if opened else self.overview(at)

    def chapter_label(self, chapter: int) -> str:
        return self.project.book.label(chapter) if chapter else t("story.always")

    def describe(self, fact: Fact) -> str:
        if isinstance(fact, Knowledge) and not fact.content:  # It names its secret only by an id.
            known = (one.content for one in self.ledger.secrets(self.ide.as_of) if one.id == fact.secret)
            fact = replace(fact, content=next(known, ""))
        return self.ledger.describe(fact, self.ide.as_of)

    def fact_row(self, fact: Fact, text: Words = "", dated: bool = True, group: str = "") -> Row:
        """`group` keeps row ids distinct when a page lists the same fact twice."""
        chapter = self.chapter_label(fact.chapter) if dated else ""
        by_author = t("story.mine") if fact.ruling else ""
        return Row(
            line(text or self.describe(fact), (chapter, MUTED), (by_author, ACCENT)),
            fact,
            chapter=fact.chapter or None,
            quote=fact.quote,
            id=f"{group}{fact.chapter}{fact.key}",
            words=fact.quote,
        )

    def detail(self, row: Row) -> Words:
        fact = row.value
        if not isinstance(fact, Fact) or str(row.detail):
            return row.detail
        source = t("story.stated_by", chapter=self.chapter_label(fact.chapter), source=term(fact.source))
        note = "" if isinstance(fact, Introduction) else fact.note
        return paragraphs(self.describe(fact), note, quoted(fact.quote), plain(source, MUTED))

    def fact_in(self, row: Row) -> Fact | None:
        """The fact to rule on. None for a name that was only matched in the text or the story bible."""
        fact = row.value
        return fact if isinstance(fact, Fact) and fact.source not in ("text", "settings") else None

    def offers(self, key: Key, row: Row) -> bool:
        if key.method == self.correct:
            return (fact := self.fact_in(row)) is not None and fact.kind in fact_forms.KINDS
        if key.method == self.strike:
            return self.fact_in(row) is not None
        return key.method != self.choose or row.chapter is not None

    def choose(self, row: Row) -> object:
        """Open the row's chapter but keep `as_of`, so that the list stays the same."""
        at = self.ide.as_of
        if super().choose(row) and self.TIMED and at != self.ide.as_of:
            self.ide.travel(at)
        return None

    def start_at(self) -> str | None:
        wanted, self._return_to = self._return_to, None
        return wanted

    def enter(self, row: Row) -> None:
        self.opened_row, self._return_to = row, TOP
        self.clear_filter()
        self.reload()

    def leave(self) -> None:
        self.show_overview(self.opened_row.identity if self.opened_row else None)

    def show_overview(self, at: str | None) -> None:
        self.opened_row, self._return_to = None, at
        self.clear_filter()
        self.reload()

    async def correct(self, row: Row) -> None:
        if fact := self.fact_in(row):
            await ruling_dialogs.correct(self.ide, fact)

    async def strike(self, row: Row) -> None:
        if fact := self.fact_in(row):
            await ruling_dialogs.strike(self.ide, fact)

    def add(self) -> Awaitable[None]:
        return ruling_dialogs.add_fact(self.ide)
