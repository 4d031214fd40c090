"""The knowledge pane: browse and search the craft tables, and add or override rows for this book."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from webnovel_tui.contracts.master import route_of
from webnovel_tui.i18n import t, t_or
from webnovel_tui.knowledge import library as libraries
from webnovel_tui.knowledge.library import OWN, library
from webnovel_tui.knowledge.registry import (
    ANY_GENRE,
    CRAFT,
    GENRES,
    ID,
    SUMMARY,
    SWITCHED_OFF,
    TABLES,
    Table,
    values,
)
from webnovel_tui.knowledge.search import TableHit
from webnovel_tui.reasoning.collect import look_up
from webnovel_tui.tui.shell.form import Field, Values
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import GOOD, HEADING, MUTED, WARN, Words, line, lines, plain

_PROFILE = "profile"
_NOT_ASKED = (ID, "适用技能", "层级", "contract注入层")


def label(name: str) -> str:
    """The translated name of a table or a column."""
    return t_or(f"craft.{name}", name)


def _tables() -> dict[str, str]:
    return {name: label(name) for name in TABLES}


def describe(table: Table, row: Mapping[str, Any]) -> Words:
    genres = " ".join(values(row.get(GENRES, ""))).replace(ANY_GENRE, t("knowledge.all_genres"))
    head = line((table.title(row), HEADING), (f"{label(table.name)} {row[ID]} {genres}", MUTED))
    return lines([head, *(line((label(column), MUTED), cell) for column, cell in table.shown(row))])


async def edit_row(ide: Ide, table: Table, row: Mapping[str, str]) -> None:
    """Only the cells that change are stored, so the rest keep following the shipped row."""
    columns = dict.fromkeys((table.title_col, SUMMARY, "大模型指令", "关键词", GENRES, *table.columns))
    fields = [
        Field(column, label(column), row.get(column, ""), lines=2, required=column in table.required_cols)
        for column in columns
        if column not in _NOT_ASKED
    ]

    def save(typed: Values) -> None:
        if changed := {column: cell for column, cell in typed.items() if cell != row.get(column, "")}:
            cells = {column: cell or libraries.CLEARED for column, cell in changed.items()}
            libraries.save_row(ide.project.book, table, cells | {ID: row.get(ID, "")})

    if await ide.form(f"{label(table.name)} {row.get(ID, '')}", fields, t("knowledge.edit_about"), save):
        ide.changed()


class KnowledgePane(ListPane):
    EMPTY = "knowledge.no_hits"
    ENTER = "knowledge.read"

    def __init__(self, ide: Ide) -> None:
        super().__init__(ide)
        self.search_text, self.table_name, self.any_genre = "", "", False

    def load(self) -> Sequence[Row]:
        book = self.ide.project.book
        tables, route = library(book), route_of(book)
        if self.table_name == _PROFILE:
            return [
                Row(line((genre, MUTED), heading), detail=lines(bullets), words=" ".join(bullets))
                for genre in route.settings
                for heading, bullets in tables.profile(genre).sections.items()
            ]
        wanted = [TABLES[self.table_name]] if self.table_name else CRAFT
        return [
            Row(
                line(
                    ("●" if OWN in hit.row else "", GOOD), hit.table.title(hit.row), (hit.row[SUMMARY], MUTED)
                ),
                hit,
                id=hit.row[ID],
                words=" ".join(hit.row.values()),
            )
            for hit in look_up(tables, self.search_text, wanted, None if self.any_genre else route)
        ]

    def heading(self) -> Words:
        book = self.ide.project.book
        route = route_of(book)
        table = t("knowledge.profile") if self.table_name == _PROFILE else label(self.table_name)
        genre = t("knowledge.all_genres") if self.any_genre else route.primary
        scope = line(
            table or t("knowledge.all_tables"), genre, self.search_text and f"“{self.search_text}”", gap=" · "
        )
        return lines(
            [plain(scope, MUTED), *(plain(n, WARN) for n in (*route.notices(), *library(book).notices()))]
        )

    def detail(self, row: Row) -> Words:
        return describe(row.value.table, row.value.row) if row.value else row.detail

    def keys(self) -> Sequence[Key]:
        return [
            Key("s", "knowledge.search", self.search, row=False),
            Key("b", "knowledge.choose_table", self.choose_table, row=False),
            Key("a", "knowledge.add", self.add, row=False, writes=True),
            Key("e", "knowledge.edit", self.edit, writes=True),
            Key("x", "knowledge.switch_off", self.switch_off, writes=True),
            Key("u", "knowledge.restore", self.restore, row=False, writes=True),
            Key("g", "knowledge.any_genre", self.switch_genre, row=False),
        ]

    def offers(self, key: Key, row: Row) -> bool:
        return key.method == self.choose or isinstance(row.value, TableHit)

    async def choose(self, row: Row) -> None:
        await self.ide.view(t("knowledge.pane"), self.detail(row))

    async def search(self) -> None:
        text = await self.ide.ask(
            t("knowledge.search"), self.search_text, placeholder=t("knowledge.arg_text")
        )
        if text is not None:
            self.search_text = text
            self.table_name = "" if self.table_name == _PROFILE else self.table_name
            self._reload_from_top()

    async def choose_table(self) -> None:
        names = {"": t("knowledge.all_tables"), _PROFILE: t("knowledge.profile")} | _tables()
        name = await self.ide.choose(t("knowledge.choose_table"), names, at=self.table_name)
        if name is not None:
            self.table_name, self.search_text = name, ""
            self._reload_from_top()

    def switch_genre(self) -> None:
        self.any_genre = not self.any_genre
        self.reload()

    def _reload_from_top(self) -> None:
        self.rows.show([])
        self.reload()

    async def add(self) -> None:
        if name := await self.ide.choose(t("knowledge.add"), _tables(), at=self.table_name):
            await edit_row(self.ide, TABLES[name], {})

    async def edit(self, row: Row) -> None:
        await edit_row(self.ide, row.value.table, row.value.row)

    async def switch_off(self, row: Row) -> None:
        cells = {ID: row.id, GENRES: SWITCHED_OFF}
        await self.ide.compute(partial(libraries.save_row, self.ide.project.book, row.value.table, cells))
        self.ide.notify(t("knowledge.switched_off", id=row.id))
        self.ide.changed()

    async def restore(self) -> None:
        book = self.ide.project.book
        rows = [
            Row(
                line(
                    cells[ID], (" ".join(cell for name, cell in cells.items() if cell and name != ID), MUTED)
                ),
                (table, cells),
            )
            for table in TABLES.values()
            for cells in libraries.own_rows(book, table).values()
        ]
        if not rows:
            self.ide.notify(t("knowledge.nothing_changed"))
        elif chosen := await self.ide.choose(
            t("knowledge.restore"), rows, t("knowledge.restore_about"), filterable=True
        ):
            table, cells = chosen
            await self.ide.compute(partial(libraries.restore_row, book, table, cells[ID]))
            self.ide.changed()
