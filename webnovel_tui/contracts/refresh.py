"""Bring a chapter's contracts up to date with the genre, the tables and the outline."""

from dataclasses import dataclass
from typing import Any

from webnovel_tui.book.book import Book
from webnovel_tui.book.outlines import Outline
from webnovel_tui.contracts import anti_patterns, store
from webnovel_tui.contracts import master as masters
from webnovel_tui.contracts.store import Contract
from webnovel_tui.knowledge.library import Library, library
from webnovel_tui.knowledge.registry import CHAPTER_CONTEXT, ROUTES, SUMMARY, VERDICTS, Row
from webnovel_tui.reasoning import adjudicate
from webnovel_tui.reasoning.collect import collect, recommended
from webnovel_tui.reasoning.route import GenreRoute, verdict
from webnovel_tui.text import markdown
from webnovel_tui.text.numerals import number_in

# What must not happen, and bookkeeping, say nothing about which advice the chapter needs.
_NOT_SEARCHED = {"forbidden_zones", "time_anchor", "chapter_span", "time_gap", "strand", "antagonist_tier"}


@dataclass(frozen=True)
class Contracts:
    master: Contract
    volume: Contract
    chapter: Contract
    review: Contract
    # Those in force for this chapter, the most binding first.
    anti_patterns: list[dict[str, Any]]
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
    book: Book, number: int, outline: Outline | None, tables: Library, route: GenreRoute, ruling: Row
) -> Contract:
    key = masters.inputs_hash(
        tables.fingerprint, route.typed, route.primary, number, outline and outline.text
    )
    old = store.load(store.chapter_path(book, number))
    if store.get(old, "meta.inputs") == key and old.keys() >= {"dynamic_context", "reasoning"}:
        return old
    wanted = {table: n for table, n in recommended(route).items() if table.contract_inject == CHAPTER_CONTEXT}
    rows = adjudicate.rank(collect(tables, route, _query(outline), wanted, "write"), ruling)
    focus = (outline.value("goal") or outline.title) if outline else ""
    kept = store.get(old, "override_allowed.chapter_focus")
    by_hand = kept and store.get(old, "meta.outline_focus") not in (None, kept)
    new = {
        "meta": store.meta("CHAPTER_BRIEF", 1, chapter=number, inputs=key, outline_focus=focus),
        "override_allowed": {"chapter_focus": kept if by_hand else focus},
        "chapter_directive": outline.directive | {"source": "chapter_outline"} if outline else {},
        "dynamic_context": rows,
        "source_trace": [adjudicate.trace(row) for row in rows],
        "reasoning": {
            "genre": ruling["题材"],
            "inject_target": ruling["contract注入层"] or VERDICTS.contract_inject,
            "style_priority": ruling["风格优先级"],
            "pacing_strategy": ruling["节奏默认策略"],
            "payoff_priority": ruling["爽点优先级"],
            "conflict_rule": ruling["大模型指令"],
        },
    }
    return store.merged(old, new)


def volume_row(book: Book, volume: int) -> dict[str, str]:
    """The volume's line in the table of volumes in 总纲."""
    rows = markdown.tables(masters.master_outline(book))
    found = [row for row in rows if number_in(row.get("卷号", "")) == volume]
    return max(found, key=lambda row: sum(map(bool, row.values())), default={})


def _volume_goal(book: Book, volume: int) -> str:
    lines = map(markdown.labelled, book.volume_text(volume, "节拍表").splitlines())
    stated = next((pair[1] for pair in lines if pair and pair[0] == "核心冲突"), "")
    return stated or volume_row(book, volume).get("核心冲突", "")


@store.amending
def refresh(book: Book, number: int, *, persist: bool = True) -> Contracts:
    """Searches the tables only when a contract's inputs have changed. A read-only book is never written."""
    tables, route = library(book), masters.route_of(book)
    ruling = verdict(tables, route)
    outline, volume_number = book.outline(number), book.volume_of(number)
    master = masters.current(book, tables, route, ruling)
    chapter = _chapter(book, number, outline, tables, route, ruling)

    standing = adjudicate.pitfalls(route, ruling, master["base_context"])
    recorded = anti_patterns.with_genre(anti_patterns.load(book), standing)
    pitfalls = adjudicate.pitfalls(route, ruling, [*chapter["dynamic_context"], *master["base_context"]])
    avoid = anti_patterns.in_force(recorded, pitfalls, number)
    limits = master["master_constraints"]
    rules = [rule for rule in (limits.get("core_tone"), *limits.get("hard_constraints", [])) if rule]

    def items(key: str) -> list[str]:
        return outline.items(key) if outline else []

    volume_path, review_path = store.volume_path(book, volume_number), store.review_path(book, number)
    volume = store.with_overrides(
        store.load(volume_path),
        {
            "meta": store.meta("VOLUME_BRIEF", 2, volume=volume_number),
            "volume_goal": {"summary": _volume_goal(book, volume_number)},
            "selected_tropes": [ROUTES.title(row) for row in route.rows],
            "selected_pacing": {"wave": limits.get("pacing_strategy", "")},
            "selected_scenes": items("cpns"),
            "anti_patterns": [item["text"] for item in anti_patterns.in_force(recorded, standing, number)],
            "system_constraints": rules,
        },
    )
    review = store.with_overrides(
        store.load(review_path),
        {
            "meta": store.meta("REVIEW_CONTRACT", 2, chapter=number),
            "must_check": items("must_cover_nodes"),
            "blocking_rules": items("forbidden_zones"),
            "genre_specific_risks": [item["text"] for item in avoid if item["source_table"] == ROUTES.name],
            "anti_patterns": [item["text"] for item in avoid],
            "system_constraints": rules,
            "review_thresholds": {"blocking_count": 0, "missed_nodes": 0},
        },
    )
    if persist and not book.read_only:
        masters.save(book, master)
        anti_patterns.save(book, recorded)
        store.save(volume_path, volume)
        store.save(review_path, review)
        twin = [
            f"# CHAPTER_BRIEF {number}",
            f"- 焦点：{store.get(chapter, 'override_allowed.chapter_focus')}",
        ]
        twin += [f"- {row.get('_table')}：{row.get(SUMMARY)}" for row in chapter["dynamic_context"]]
        store.save(store.chapter_path(book, number), chapter, twin)
    return Contracts(master, volume, chapter, review, avoid, [*route.notices(), *tables.notices()])
