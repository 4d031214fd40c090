"""Bring a chapter's contracts up to date with the genre, the tables and the outline."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from webnovel_tui.book.book import Book
from webnovel_tui.book.outlines import Outline
from webnovel_tui.contracts import anti_patterns, store
from webnovel_tui.contracts import master as masters
from webnovel_tui.contracts.anti_patterns import AntiPattern
from webnovel_tui.contracts.models import (
    AuthorOverrides,
    ChapterContract,
    ChapterFocus,
    ChapterReasoning,
    ContextRow,
    ContractMeta,
    MasterContract,
    OverridableContract,
    ReviewContract,
    ReviewThresholds,
    VolumeContract,
    VolumeGoal,
    VolumePacing,
)
from webnovel_tui.knowledge.library import Library, library
from webnovel_tui.knowledge.registry import CHAPTER_CONTEXT, INSTRUCTION, ROUTES, VERDICTS, Row
from webnovel_tui.reasoning import adjudicate
from webnovel_tui.reasoning.collect import collect, recommended
from webnovel_tui.reasoning.route import GenreRoute, verdict
from webnovel_tui.storage import files
from webnovel_tui.text import markdown
from webnovel_tui.text.numerals import number_in

Overridable = TypeVar("Overridable", bound=OverridableContract)
# Outline fields that say nothing about which advice the chapter needs.
_NOT_SEARCHED = {"forbidden_zones", "time_anchor", "chapter_span", "time_gap", "strand", "antagonist_tier"}


@dataclass(frozen=True)
class Contracts:
    master: MasterContract
    volume: VolumeContract
    chapter: ChapterContract
    review: ReviewContract
    # Those in force for this chapter, the most binding first.
    anti_patterns: list[AntiPattern]
    # Fallbacks that the author should know of, in the interface's language.
    notices: list[str]


def _query(outline: Outline | None) -> str:
    if outline is None:
        return ""
    if not outline.directive:
        return outline.text
    prose = [
        line for line in outline.text.splitlines()[1:] if line[:1].isalpha() and not markdown.labelled(line)
    ]
    fields = [outline.value(key) for key in outline.directive if key not in _NOT_SEARCHED]
    return "\n".join([outline.title, *fields, *prose])


def _chapter(
    book: Book, number: int, outline: Outline | None, tables: Library, route: GenreRoute, verdict_row: Row
) -> ChapterContract:
    inputs = masters.inputs_hash(
        tables.fingerprint, route.typed, route.primary, number, outline and outline.text
    )
    old = store.load(ChapterContract, store.chapter_path(book, number))
    if old.meta.inputs == inputs and old.model_fields_set >= {"dynamic_context", "reasoning"}:
        return old
    wanted = {table: n for table, n in recommended(route).items() if table.contract_inject == CHAPTER_CONTEXT}
    picks = adjudicate.rank(collect(tables, route, _query(outline), wanted, "write"), verdict_row)
    rows = [ContextRow.of(pick) for pick in picks]
    focus = (outline.goal or outline.title) if outline else ""
    kept = old.override_allowed.chapter_focus
    edited_by_hand = kept and old.meta.outline_focus not in (None, kept)
    new = ChapterContract(
        meta=ContractMeta.new("CHAPTER_BRIEF", phase=1, chapter=number, inputs=inputs, outline_focus=focus),
        override_allowed=ChapterFocus(chapter_focus=kept if edited_by_hand else focus),
        chapter_directive=outline.directive | {"source": "chapter_outline"} if outline else {},
        dynamic_context=rows,
        source_trace=[row.trace() for row in rows],
        reasoning=ChapterReasoning(
            genre=verdict_row["题材"],
            inject_target=verdict_row["contract注入层"] or VERDICTS.contract_inject,
            style_priority=verdict_row["风格优先级"],
            pacing_strategy=verdict_row["节奏默认策略"],
            payoff_priority=verdict_row["爽点优先级"],
            conflict_rule=verdict_row[INSTRUCTION],
        ),
    )
    return ChapterContract.model_validate(store.merged(old.model_dump(), new.model_dump()))


def _with_overrides(path: Path, new: Overridable) -> Overridable:
    """Merge `new` into the stored contract, then apply the author's `overrides` from it."""
    old = store.load(type(new), path)
    blank = AuthorOverrides(locked={}, append_only={}, override_allowed={})
    result = store.merged(old.model_dump(), new.model_dump() | {"overrides": blank.model_dump()})
    for dotted, value in old.overrides.override_allowed.items():
        store.put(result, dotted, value)
    for dotted, items in old.overrides.append_only.items():
        store.append(result, dotted, items)
    for dotted, value in old.overrides.locked.items():
        store.put(result, dotted, value)
    return files.validate(type(new), result, path)


def volume_row(book: Book, volume: int) -> dict[str, str]:
    """The volume's line in the table of volumes in 总纲."""
    rows = markdown.tables(masters.master_outline(book))
    found = [row for row in rows if number_in(row.get("卷号", "")) == volume]
    return max(found, key=lambda row: sum(map(bool, row.values())), default={})


def _volume_goal(book: Book, volume: int) -> str:
    lines = map(markdown.labelled, book.volume_text(volume, "节拍表").splitlines())
    stated = next((pair[1] for pair in lines if pair and pair[0] == "核心冲突"), "")
    return stated or volume_row(book, volume).get("核心冲突", "")


@store.retry_on_conflict
def refresh(book: Book, number: int, *, persist: bool = True) -> Contracts:
    """Searches the tables only when a contract's inputs have changed. A read-only book is never written."""
    tables, route = library(book), masters.route_of(book)
    verdict_row = verdict(tables, route)
    outline, volume_number = book.outline(number), book.volume_of(number)
    master = masters.current(book, tables, route, verdict_row)
    chapter = _chapter(book, number, outline, tables, route, verdict_row)

    book_pitfalls = masters.pitfalls_of(route, verdict_row, master.base_context)
    recorded = anti_patterns.with_genre(anti_patterns.load(book), book_pitfalls)
    pitfalls = masters.pitfalls_of(route, verdict_row, [*chapter.dynamic_context, *master.base_context])
    avoid = anti_patterns.in_force(recorded, pitfalls, number)
    limits = master.master_constraints
    rules = [rule for rule in (limits.core_tone, *limits.hard_constraints) if rule]

    def items(key: str) -> list[str]:
        return outline.items(key) if outline else []

    volume_path, review_path = store.volume_path(book, volume_number), store.review_path(book, number)
    volume = VolumeContract(
        meta=ContractMeta.new("VOLUME_BRIEF", phase=2, volume=volume_number),
        volume_goal=VolumeGoal(summary=_volume_goal(book, volume_number)),
        selected_tropes=[ROUTES.title(row) for row in route.rows],
        selected_pacing=VolumePacing(wave=limits.pacing_strategy),
        selected_scenes=items("cpns"),
        anti_patterns=[item.text for item in anti_patterns.in_force(recorded, book_pitfalls, number)],
        system_constraints=rules,
    )
    review = ReviewContract(
        meta=ContractMeta.new("REVIEW_CONTRACT", phase=2, chapter=number),
        must_check=items("must_cover_nodes"),
        blocking_rules=items("forbidden_zones"),
        genre_specific_risks=[item.text for item in avoid if item.source_table == ROUTES.name],
        anti_patterns=[item.text for item in avoid],
        system_constraints=rules,
        review_thresholds=ReviewThresholds(blocking_count=0, missed_nodes=0),
    )
    volume, review = _with_overrides(volume_path, volume), _with_overrides(review_path, review)
    if persist and not book.read_only:
        masters.save(book, master)
        anti_patterns.save(book, recorded)
        store.save(volume_path, volume.model_dump())
        store.save(review_path, review.model_dump())
        twin = [f"# CHAPTER_BRIEF {number}", f"- 焦点：{chapter.override_allowed.chapter_focus}"]
        twin += [f"- {row.table}：{row.summary}" for row in chapter.dynamic_context]
        store.save(store.chapter_path(book, number), chapter.model_dump(), twin)
    return Contracts(master, volume, chapter, review, avoid, [*route.notices(), *tables.notices()])
