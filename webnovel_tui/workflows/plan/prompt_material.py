"""What a model is told when it plans. Each part has a limit, so volume 30 costs what volume 2 does."""

from collections.abc import Iterable

from webnovel_tui.book.book import Book
from webnovel_tui.context.cast import Cast
from webnovel_tui.context.entity_lines import EntityLines
from webnovel_tui.context.lines import fit, paragraphs
from webnovel_tui.context.recaps import recap_lines
from webnovel_tui.context.secrets import secret_lines
from webnovel_tui.context.story_so_far import ending_of
from webnovel_tui.contracts import anti_patterns, master
from webnovel_tui.knowledge.library import Library, library
from webnovel_tui.knowledge.registry import INSTRUCTION, SUMMARY
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.reasoning import adjudicate
from webnovel_tui.reasoning.collect import collect, recommended
from webnovel_tui.reasoning.route import GenreRoute, verdict
from webnovel_tui.text import markdown
from webnovel_tui.text.numerals import number_in
from webnovel_tui.text.prose import body, shorten
from webnovel_tui.workflows.plan import forms
from webnovel_tui.workflows.plan.volume import VolumeFiles

ROLE = "planner"
_SUMMARIES = 10
_STATES_BUDGET = 3000
_CAST = 12
_ANTI_PATTERNS = 8
_ENDING = 500


def within(lines: Iterable[str], limit: int) -> str:
    """The first lines that fit."""
    kept: list[str] = []
    for line in filter(None, lines):
        if len(line) >= limit:
            return "\n".join(kept or [line[:limit]])
        limit -= len(line) + 1
        kept.append(line)
    return "\n".join(kept)


def genre_notes(tables: Library, found: GenreRoute) -> str:
    profile = tables.profile(found.canonical)
    tropes = (f"{name}：{how}" for name, how in profile.tropes.items())
    return "\n".join(
        [
            f"题材：{found.typed}",
            f"爽点先后：{verdict(tables, found)['爽点优先级']}",
            *(row["详细展开"] for row in found.rows),
            f"常见套路（合用才用）：{' '.join(tropes)}",
        ]
    )


def _craft(book: Book, about: str, chapter: int) -> str:
    tables, found = library(book), master.route_of(book)
    verdict_row, limits = (
        verdict(tables, found),
        master.refresh_master(book, persist=False).master_constraints,
    )
    dynamic = {table: count for table, count in recommended(found).items() if table.role == "dynamic"}
    picks = [one.pick for one in adjudicate.rank(collect(tables, found, about, dynamic, "plan"), verdict_row)]
    pitfalls = adjudicate.pitfalls(found, verdict_row, [(pick.table.name, pick.row) for pick in picks])
    in_force = anti_patterns.in_force(anti_patterns.load(book), pitfalls, chapter)
    avoid = [item.text for item in in_force if item.source_table != anti_patterns.LEARNED]
    return "\n".join(
        [
            genre_notes(tables, found),
            f"调性：{limits.core_tone}",
            f"节奏：{limits.pacing_strategy}",
            *(f"参考：{pick.row[SUMMARY]}{pick.row.get(INSTRUCTION, '')}" for pick in picks),
            *(f"硬约束：{rule}" for rule in limits.hard_constraints),
            "避免：" + "；".join(avoid[:_ANTI_PATTERNS]),
        ]
    )


def _filled(text: str) -> list[str]:
    """Without blank lines and labels that have no value."""
    lines = ((line, markdown.labelled(line)) for line in text.splitlines() if line.strip())
    return [line for line, pair in lines if not pair or pair[1]]


def _master_outline(volume: VolumeFiles) -> str:
    """Of its two tables, only the neighbouring volumes and the threads not yet paid off."""
    parts = []
    for heading, text in markdown.sections(master.master_outline(volume.book)):
        rows = list(markdown.tables(text))
        if rows and ("卷号" in rows[0] or "回收章" in rows[0]):
            lines = [
                "；".join(f"{k}：{v}" for k, v in row.items() if v)
                for row in rows
                if _is_relevant(row, volume)
            ]
        else:
            lines = _filled(text) if forms.said(text) else []
        if lines:
            limit = 4000 if heading == forms.FIRST_IDEA else 1500
            parts.append(f"【{heading}】\n{within(lines, limit)}")
    return within(parts, 9000)


def _is_relevant(row: dict[str, str], volume: VolumeFiles) -> bool:
    if "卷号" in row:
        return abs(number_in(row["卷号"]) - volume.number) <= 2
    due = row.get("回收章", "")
    return "卷" in due or not 0 < number_in(due) < volume.span.start


def _settings(book: Book, about: str, caveats: dict[str, str]) -> str:
    """Whole cards first, then the sections that this volume names."""

    def with_caveat(line: str) -> str:
        for words, caveat in caveats.items():
            if line.rstrip("。").endswith((f"：{words.rstrip('。')}", f"，{words.rstrip('。')}")):
                return line + caveat
        return line

    entries = [entry for entry in book.settings.entries() if _filled(entry.text)]
    entries.sort(
        key=lambda e: (e.path.stem not in ("主角卡", "力量体系", "金手指设计"), e.heading not in about)
    )
    cards = (
        f"【{entry.heading or entry.path.stem}】\n{within(map(with_caveat, _filled(entry.text)), 700)}"
        for entry in entries
    )
    world = book.usable_world()
    roads = [
        f"{world.place_name(road.start)}到{world.place_name(road.end)}要走 {road.travel_days:g} 天"
        for road in world.routes
        if road.travel_days
    ]
    factions = (f"{faction.name}：{faction.goal}" for faction in world.factions)
    return f"{within(cards, 4500)}\n{within([world.summary, *roads, *factions], 1000)}".strip()


def _cast(book: Book, ledger: Ledger, number: int, about: str) -> Cast:
    """Whoever the plan names, and whoever was seen last."""
    seen = ledger.last_seen(number - 1)
    lately = sorted(seen, key=lambda one: -seen[one])[:_CAST]
    return Cast(book, ledger, number, about, nearby=lately)


def _states(cast: Cast) -> str:
    # The story bible's pages are given whole, ahead of this.
    people = [line for line in EntityLines(cast).lines() if line.source != "settings"]
    lines = [*people, *(line for _, line in secret_lines(cast))]
    return "\n".join(paragraphs(fit(lines, _STATES_BUDGET)[0]))


def _so_far(book: Book, cast: Cast, until: int) -> dict[str, str]:
    ledger, at, about, named = cast.ledger, cast.at, cast.text, book.identities.written
    loops = [*ledger.open_threads("loop", at), *ledger.open_threads("promise", at)]
    loops.sort(key=lambda loop: (not 0 < loop.due <= until, -loop.urgency(until)))
    rules = sorted(ledger.open_threads("rule", at), key=lambda rule: -len(set(rule.content) & set(about)))
    return {
        "summaries": "\n".join(
            f"{named(row.number)}：{shorten(row.summary, 200)}"
            for row in ledger.recent(at, _SUMMARIES)
            if row.summary
        ),
        "recaps": within(
            (line.text for line in reversed(recap_lines(book, ledger, at + 1, _SUMMARIES))), 2000
        ),
        "states": _states(cast),
        "loops": within(
            (
                f"{shorten(loop.content, 80)}（{named(loop.planted)}埋下"
                + (f"，应在{named(loop.due)}前回收）" if loop.due else "）")
                for loop in loops
            ),
            1800,
        ),
        "rules": within((shorten(rule.content, 400) for rule in rules), 1200),
    }


def background(volume: VolumeFiles, ledger: Ledger, first: int) -> dict[str, object]:
    """For planning from chapter `first`, which sees only what came before it."""
    book, head, place = volume.book, volume.head(), volume.place(first)
    about = " ".join([*head.values(), volume.text(forms.BEATS)])
    ending = ending_of(body(book.text(place - 1)), _ENDING)
    cast = _cast(book, ledger, place, about)
    return {
        "title": book.title,
        "protagonist": book.config.project.protagonist,
        "volume": volume.number,
        "first": volume.span[0],
        "last": volume.span[-1],
        "final": volume.final,
        "written_to": first - 1 if ending else 0,
        "last_words": ending,
        "characters": book.config.targets.chapter_characters,
        "craft": _craft(book, about, place),
        "master": _master_outline(volume),
        "settings": _settings(book, about, EntityLines(cast).caveats()),
        **_so_far(book, cast, volume.places[-1]),
    }
