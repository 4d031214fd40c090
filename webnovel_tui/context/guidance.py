"""The brief's lines that come from the author's settings and assets, and from the contracts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from webnovel_tui.book import bible
from webnovel_tui.book.book import Book
from webnovel_tui.context.lines import CAST, STORY, Authority, Line
from webnovel_tui.contracts.refresh import Contracts
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text import markdown
from webnovel_tui.text.prose import shorten

CRAFT = 4
SAMPLE_LENGTH = 200
_SETTING_LENGTH = 200
_PITFALLS, _PROFILE, _HITS, _LESSONS, _SAMPLES = 8, 4, 6, 4, 2


def capped(lines: Iterable[Line], room: float) -> Iterator[Line]:
    """High authority must not let one kind of line crowd out every fact."""
    for line in lines:
        room -= len(line.text)
        yield line if room >= 0 else replace(line, spare=True)


def setting_lines(book: Book, cast: Iterable[Entity], focus: str) -> Iterator[Line]:
    """Also for those whom only the settings know yet."""
    entries = book.settings.entries()
    names = {entity.name: [entity.name, *entity.aliases[:3]] for entity in cast}
    taken = {name for listed in names.values() for name in listed}
    for entry in entries:
        for name in (entry.heading, *(value for label, value in entry.fields() if label == "姓名")):
            if len(name) > 1 and name in focus and name not in taken:
                names.setdefault(name, [name])
    for rank, (name, known) in enumerate(names.items()):
        found = next(filter(None, (bible.about(entries, one) for one in known)), [])
        if found:
            parts = [f"{k}：{v.rstrip('。')}" for entry in found for k, v in entry.fields() if v != name]
            rest = [
                line for entry in found for line in entry.text.splitlines() if not markdown.labelled(line)
            ]
            if not (
                text := shorten("；".join(filter(None, (*parts, " ".join(rest).strip()))), _SETTING_LENGTH)
            ):
                continue
            yield Line(
                CAST,
                f"- {name}的初始设定：{text}",
                Authority.MASTER,
                "settings",
                10 + rank,
                quote=book.paths.relative(found[0].path),
                key=f"setting:{name}",
            )


def world_lines(book: Book, focus: str) -> Iterator[Line]:
    world = book.world()
    here = [place for place in world.places if place.name and place.name in focus]
    named = {place.name for place in here}
    texts = [
        f"{place.name}，{'，'.join(part.rstrip('。') for part in (place.description, *place.rules) if part)}"
        for place in here
        if place.description or place.rules
    ]
    for route in world.routes:
        start, end = world.place_name(route.start), world.place_name(route.end)
        if route.travel_days and (start in named or end in named):
            texts.append(f"{start}到{end}要走{route.travel_days:g}天")
    texts += [
        f"{faction.name}想要{faction.goal}"
        for faction in world.factions
        if faction.name in focus and faction.goal and faction.name
    ]
    for rank, text in enumerate(texts):
        yield Line(
            STORY,
            shorten(text, 120),
            Authority.MASTER,
            "world",
            20 + rank,
            "地方与势力",
            key=f"world:{text[:20]}",
        )
    if ladder := book.settings.ladder():
        yield Line(
            STORY, f"- 境界由低到高：{' → '.join(ladder)}", Authority.MASTER, "settings", 5, standing=True
        )


def style_lines(book: Book, number: int) -> Iterator[Line]:
    assets = book.writing_assets()
    for rank, feature in enumerate(assets.in_force(number, book.volume_of(number))):
        for rule in feature.rules or filter(None, [feature.description]):
            yield Line(
                CRAFT,
                rule,
                Authority.AUTHOR,
                "assets",
                10 + rank,
                "作者的写法",
                key=f"style:{rule[:20]}",
                standing=True,
            )
    for lesson in [lesson for lesson in assets.feedback if lesson.chapter <= number][-_LESSONS:][::-1]:
        yield Line(
            CRAFT,
            shorten(lesson.text, 100),
            Authority.MASTER,
            "assets",
            30,
            "从前的教训",
            key=f"lesson:{lesson.id}",
        )


def sample_lines(book: Book, number: int) -> Iterator[Line]:
    # A passage from this chapter or a later one would tell what happens in it.
    for sample in [sample for sample in book.writing_assets().samples if sample.chapter < number][-_SAMPLES:]:
        text = f"- 文风样例（学语气，不照抄）：{shorten(sample.text, SAMPLE_LENGTH)}"
        yield Line(
            CRAFT, text, Authority.MASTER, "assets", 40, chapter=sample.chapter, key=f"sample:{sample.id}"
        )


def contract_lines(contracts: Contracts) -> Iterator[Line]:
    master, chapter = contracts.master, contracts.chapter
    limits, reasoning = master["master_constraints"], chapter["reasoning"]
    if goal := contracts.volume["volume_goal"].get("summary"):
        yield Line(1, f"本卷的核心冲突：{shorten(str(goal), 120)}", Authority.MASTER, "master")
    for label, value in (("调性", limits.get("core_tone")), ("节奏", limits.get("pacing_strategy"))):
        if value:
            yield Line(CRAFT, f"- {label}：{value}", Authority.MASTER, "master", standing=True)
    for rule in limits.get("hard_constraints", []):
        yield Line(CRAFT, str(rule), Authority.MASTER, "master", 1, "全书的硬约束", standing=True)
    for rank, advice in enumerate(master.get("genre_profile", [])):
        yield Line(
            CRAFT,
            advice,
            Authority.MASTER,
            "profile",
            50 + rank,
            "这个题材",
            key=f"profile:{rank}",
            spare=rank >= _PROFILE,
            standing=True,
        )
    for label, key in (
        ("文风先后", "style_priority"),
        ("爽点先后", "payoff_priority"),
        ("快慢", "pacing_strategy"),
        ("两难时", "conflict_rule"),
    ):
        if value := reasoning.get(key):
            yield Line(CRAFT, f"- {label}：{value}", Authority.REASONING, "reasoning", standing=True)
    for rank, item in enumerate(contracts.anti_patterns[: 2 * _PITFALLS]):
        yield Line(
            CRAFT,
            item["text"],
            Authority.REASONING,
            "avoid",
            1 + rank,
            "不要出现",
            key=f"avoid:{item['text']}",
            spare=rank >= _PITFALLS,
        )
    rows = sorted(
        [*chapter["dynamic_context"], *master["base_context"]], key=lambda row: not row.get("_written_for")
    )
    for rank, row in enumerate(rows):
        text = f"- 可参考：{shorten(row.get('大模型指令') or row.get('核心摘要', ''), 140)}"
        where = f"{row.get('_table', '')} {row.get('编号', '')}"
        yield Line(
            CRAFT,
            text,
            Authority.TABLES,
            "tables",
            rank,
            quote=where,
            key=f"row:{where}",
            spare=rank >= _HITS,
        )
