"""The contracts pane: the rules for this chapter, and why each row of the craft tables was chosen."""

from collections.abc import Sequence
from functools import partial

from webnovel_tui.contracts import anti_patterns, master
from webnovel_tui.contracts.anti_patterns import AntiPattern
from webnovel_tui.contracts.models import ContextRow
from webnovel_tui.contracts.refresh import Contracts, refresh
from webnovel_tui.i18n import t
from webnovel_tui.knowledge.registry import ROUTES, TABLES
from webnovel_tui.storage import files
from webnovel_tui.tui.features.planning.knowledge import describe, edit_row, label
from webnovel_tui.tui.shell.form import Field
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import ACCENT, MUTED, WARN, Words, line, lines, plain


def _reasons(row: ContextRow) -> list[str]:
    lists = {"matched": row.matched, "written_for": row.written_for, "genre_words": row.genre_words}
    found = [t(f"knowledge.why_{name}", words="、".join(words)) for name, words in lists.items() if words]
    if row.own:
        found.append(t("knowledge.why_own"))
    rank = t("knowledge.why_rank", genre=row.reasoning_rule, table=label(row.table), place=row.priority_rank)
    return [*found, rank]


def _field(name: str, value: object, why: str, dotted: str = "") -> Row:
    text = line((t(f"knowledge.{name}"), MUTED), str(value or ""))
    return Row(text, dotted, lines([text, plain(why, ACCENT)]), id=dotted)


def _section(name: str, rows: Sequence[Row]) -> list[Row]:
    return [Row(t(f"knowledge.{name}"), heading=True), *rows] if rows else []


def _book_rows(contracts: Contracts) -> list[Row]:
    contract, reasoning = contracts.master, contracts.chapter.reasoning
    route, limits = contract.route, contract.master_constraints
    why_route = "；".join(
        t("knowledge.why_route", typed=step.typed, genre=step.genre, id=step.id)
        for step in contract.source_trace
        if step.table == ROUTES.name
    )

    def why(dotted: str) -> str:
        proposed = contract.meta.held.get(dotted)
        return t("knowledge.why_held", text=proposed) if proposed else t("knowledge.why_genre")

    why_verdict = t("knowledge.why_verdict", genre=reasoning.genre)
    from_verdict = {"style_priority": reasoning.style_priority, "conflict_rule": reasoning.conflict_rule}
    return [
        _field("genre", " + ".join([route.primary_genre, *route.secondary_genres]), why_route, master.GENRE),
        _field("tone", limits.core_tone, why(master.TONE), master.TONE),
        _field("pacing", limits.pacing_strategy, why(master.PACING), master.PACING),
        *(_field("rule", rule, t("knowledge.why_rule")) for rule in limits.hard_constraints),
        *(_field(name, value, why_verdict) for name, value in from_verdict.items() if value),
    ]


def _chapter_rows(contracts: Contracts) -> list[Row]:
    goal, why_outline = contracts.volume.volume_goal.summary, t("knowledge.why_outline")
    rows = [_field("volume_goal", goal, t("knowledge.why_volume"))] if goal else []
    rows += [_field("must_check", node, why_outline) for node in contracts.review.must_check]
    rows += [_field("blocking_rules", rule, why_outline) for rule in contracts.review.blocking_rules]
    return rows


def _craft_row(row: ContextRow) -> Row:
    table = TABLES[row.table]
    detail = lines([*(plain(reason, ACCENT) for reason in _reasons(row)), describe(table, row.cells)])
    return Row(line(table.title(row.cells), (row.summary, MUTED)), row, detail, id=row.id)


def _anti_pattern_row(item: AntiPattern) -> Row:
    why = t("knowledge.why_author")
    if item.learned_in:
        why = t("knowledge.why_learned", chapter=item.learned_in)
    elif item.source_table != anti_patterns.AUTHOR:
        why = t("knowledge.why_pitfall", table=label(item.source_table), id=item.source_id)
    return Row(item.text, item, lines([item.text, plain(why, ACCENT)]))


class ContractsPane(ListPane):
    ENTER = "knowledge.read"
    TIMED = True
    contracts: Contracts

    def load(self) -> Sequence[Row]:
        contracts = self.contracts = refresh(self.ide.project.book, self.ide.as_of, persist=False)
        return [
            *_section("for_book", _book_rows(contracts)),
            *_section("for_chapter", _chapter_rows(contracts)),
            *_section("chapter_rows", [_craft_row(row) for row in contracts.chapter.dynamic_context]),
            *_section("book_rows", [_craft_row(row) for row in contracts.master.base_context]),
            *_section("avoid", [_anti_pattern_row(item) for item in contracts.anti_patterns]),
        ]

    def heading(self) -> Words:
        return lines(plain(notice, WARN) for notice in self.contracts.notices)

    def keys(self) -> Sequence[Key]:
        return [
            Key("e", "knowledge.edit", self.edit, writes=True),
            Key("a", "knowledge.add_avoid", self.add, row=False, writes=True),
            Key("x", "knowledge.switch_off", self.retire, writes=True),
            Key("j", "knowledge.json", self.json, row=False),
        ]

    def offers(self, key: Key, row: Row) -> bool:
        avoided = isinstance(row.value, AntiPattern)
        if key.method == self.edit:
            return bool(row.value) and not avoided
        return avoided or key.method != self.retire

    async def choose(self, row: Row) -> None:
        await self.ide.view(t("knowledge.contracts"), row.detail)

    async def edit(self, row: Row) -> None:
        ide, book = self.ide, self.ide.project.book
        if isinstance(row.value, ContextRow):
            await edit_row(ide, TABLES[row.value.table], row.value.cells)
            return
        if row.value == master.GENRE:
            value, about = master.route_of(book).typed, t("init.like_genre")
            change = partial(master.set_genre, book)
        else:
            limits = self.contracts.master.master_constraints
            current = limits.core_tone if row.value == master.TONE else limits.pacing_strategy
            value, about = str(current or ""), t("knowledge.lock_about")
            change = partial(master.set_field, book, row.value)
        field = Field("text", "", value, required=row.value == master.GENRE)
        if values := await ide.form(t("knowledge.edit"), [field], about):
            await ide.compute(partial(change, values["text"]))
            ide.changed()

    async def add(self) -> None:
        if text := await self.ide.ask(t("knowledge.add_avoid"), message=t("knowledge.avoid_about")):
            await self.ide.compute(partial(anti_patterns.add, self.ide.project.book, text))
            self.ide.changed()

    async def retire(self, row: Row) -> None:
        await self.ide.compute(partial(anti_patterns.retire, self.ide.project.book, row.value))
        self.ide.changed()

    async def json(self) -> None:
        contracts = await self.ide.compute(
            partial(refresh, self.ide.project.book, self.ide.as_of, persist=False)
        )
        by_name = {
            "master": contracts.master,
            "volume": contracts.volume,
            "chapter": contracts.chapter,
            "review": contracts.review,
        }
        names = {name: t(f"knowledge.contract_{name}") for name in by_name}
        if name := await self.ide.choose(t("knowledge.json"), names):
            await self.ide.view(names[name], files.json_bytes(by_name[name].model_dump()).decode())
