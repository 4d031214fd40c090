"""What this chapter is held to, and why each row of the tables was chosen."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple

from webnovel_tui.contracts import anti_patterns, master, store
from webnovel_tui.contracts.refresh import Contracts, refresh
from webnovel_tui.i18n import t
from webnovel_tui.knowledge.library import OWN
from webnovel_tui.knowledge.registry import ID, ROUTES, SUMMARY, TABLES
from webnovel_tui.storage import files
from webnovel_tui.tui.features.planning.knowledge import describe, edit_row, label
from webnovel_tui.tui.shell.form import Field
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import ACCENT, MUTED, WARN, Words, line, lines, plain

_GENRE = "route.primary_genre"


class Chosen(NamedTuple):
    row: Mapping[str, Any]


class Avoided(NamedTuple):
    item: dict[str, Any]


def reasons(row: Mapping[str, Any]) -> list[str]:
    lists = {name: "、".join(row.get(f"_{name}", ())) for name in ("matched", "written_for", "genre_words")}
    found = [t(f"knowledge.why_{name}", words=words) for name, words in lists.items() if words]
    found += [t("knowledge.why_own")] * (OWN in row)
    place = {
        "genre": row.get("_reasoning_rule"),
        "table": label(row["_table"]),
        "place": row.get("_priority_rank"),
    }
    return [*found, t("knowledge.why_rank", **place)]


def _field(name: str, value: object, why: str, dotted: str = "") -> Row:
    text = line((t(f"knowledge.{name}"), MUTED), str(value or ""))
    return Row(text, dotted, lines([text, plain(why, ACCENT)]), id=dotted)


def _section(name: str, rows: Sequence[Row]) -> list[Row]:
    return [Row(t(f"knowledge.{name}"), heading=True), *rows] if rows else []


def _book(contracts: Contracts) -> list[Row]:
    contract, judged = contracts.master, contracts.chapter["reasoning"]
    routes = [step for step in contract.get("source_trace", []) if step.get("table") == ROUTES.name]
    routed = "；".join(t("knowledge.why_route", **{"typed": "", "genre": ""} | step) for step in routes)

    def why(dotted: str) -> str:
        held = (store.get(contract, "meta.held") or {}).get(dotted)
        return t("knowledge.why_held", text=held) if held else t("knowledge.why_genre")

    genres = [store.get(contract, _GENRE), *(store.get(contract, "route.secondary_genres") or [])]
    verdict = t("knowledge.why_verdict", genre=judged.get("genre"))
    return [
        _field("genre", " + ".join(genres), routed, _GENRE),
        _field("tone", store.get(contract, master.TONE), why(master.TONE), master.TONE),
        _field("pacing", store.get(contract, master.PACING), why(master.PACING), master.PACING),
        *(
            _field("rule", rule, t("knowledge.why_rule"))
            for rule in contract["master_constraints"].get("hard_constraints", [])
        ),
        *(
            _field(key, judged[key], verdict)
            for key in ("style_priority", "conflict_rule")
            if judged.get(key)
        ),
    ]


def _chosen(row: Mapping[str, Any]) -> Row:
    table = TABLES[row["_table"]]
    detail = lines([*(plain(reason, ACCENT) for reason in reasons(row)), describe(table, row)])
    return Row(line(table.title(row), (row[SUMMARY], MUTED)), Chosen(row), detail, id=row[ID])


def _avoided(item: dict[str, Any]) -> Row:
    why = t("knowledge.why_author")
    if chapter := anti_patterns.learned_in(item):
        why = t("knowledge.why_learned", chapter=chapter)
    elif item["source_table"] != anti_patterns.AUTHOR:
        why = t("knowledge.why_pitfall", table=label(item["source_table"]), id=item["source_id"])
    return Row(item["text"], Avoided(item), lines([item["text"], plain(why, ACCENT)]))


class ContractsPane(ListPane):
    ENTER = "knowledge.read"
    TIMED = True
    KEYS: ClassVar[Sequence[Key]] = (
        Key("e", "knowledge.edit", "edit", writes=True),
        Key("a", "knowledge.add_avoid", "add", row=False, writes=True),
        Key("x", "knowledge.switch_off", "retire", writes=True),
        Key("j", "knowledge.json", "json", row=False),
    )
    contracts: Contracts

    def load(self) -> Sequence[Row]:
        contracts = self.contracts = refresh(self.ide.project.book, self.ide.as_of, persist=False)
        outline, goal = t("knowledge.why_outline"), store.get(contracts.volume, "volume_goal.summary")
        duties = [
            *([_field("volume_goal", goal, t("knowledge.why_volume"))] if goal else []),
            *(
                _field(key, node, outline)
                for key in ("must_check", "blocking_rules")
                for node in contracts.review[key]
            ),
        ]
        return [
            *_section("for_book", _book(contracts)),
            *_section("for_chapter", duties),
            *_section("chapter_rows", [_chosen(row) for row in contracts.chapter["dynamic_context"]]),
            *_section("book_rows", [_chosen(row) for row in contracts.master["base_context"]]),
            *_section("avoid", [_avoided(item) for item in contracts.anti_patterns]),
        ]

    def heading(self) -> Words:
        return lines(plain(notice, WARN) for notice in self.contracts.notices)

    def offers(self, key: Key, row: Row) -> bool:
        avoided = isinstance(row.value, Avoided)
        return {"e": bool(row.value) and not avoided, "x": avoided}.get(key.key, True)

    async def choose(self, row: Row) -> None:
        await self.ide.view(t("knowledge.contracts"), row.detail)

    async def edit(self, row: Row) -> None:
        ide, book = self.ide, self.ide.project.book
        if isinstance(row.value, Chosen):
            await edit_row(ide, TABLES[row.value.row["_table"]], row.value.row)
            return
        if row.value == _GENRE:
            value, about = master.route_of(book).typed, t("init.like_genre")
            change = partial(master.set_genre, book)
        else:
            value, about = store.get(self.contracts.master, row.value) or "", t("knowledge.lock_about")
            change = partial(master.set_field, book, row.value)
        field = Field("text", "", value, required=row.value == _GENRE)
        if values := await ide.form(t("knowledge.edit"), [field], about):
            await ide.compute(partial(change, values["text"]))
            ide.changed()

    async def add(self) -> None:
        if text := await self.ide.ask(t("knowledge.add_avoid"), message=t("knowledge.avoid_about")):
            await self.ide.compute(partial(anti_patterns.add, self.ide.project.book, text))
            self.ide.changed()

    async def retire(self, row: Row) -> None:
        await self.ide.compute(partial(anti_patterns.retire, self.ide.project.book, row.value.item))
        self.ide.changed()

    async def json(self) -> None:
        contracts = await self.ide.compute(
            partial(refresh, self.ide.project.book, self.ide.as_of, persist=False)
        )
        names = {name: t(f"knowledge.contract_{name}") for name in ("master", "volume", "chapter", "review")}
        if name := await self.ide.choose(t("knowledge.json"), names):
            await self.ide.view(names[name], files.json_bytes(getattr(contracts, name)).decode())
