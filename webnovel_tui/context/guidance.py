"""The brief's lines that come from the story bible, the writing assets, and from the contracts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from webnovel_tui.book import bible
from webnovel_tui.book.book import Book
from webnovel_tui.context import ranks
from webnovel_tui.context.lines import CAST, CRAFT, STORY, TASK, Authority, Line
from webnovel_tui.contracts.refresh import Contracts
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text import markdown
from webnovel_tui.text.prose import shorten

SAMPLE_LENGTH = 200
_SETTING_LENGTH = 200
_MAX_ANTI_PATTERNS, _MAX_PROFILE_LINES, _MAX_TABLE_ROWS = 8, 4, 6
_MAX_LESSONS, _MAX_SAMPLES = 4, 2


def capped(lines: Iterable[Line], room: float) -> Iterator[Line]:
    """Mark the lines past `room` characters as spare, so that one kind cannot crowd out every fact."""
    for line in lines:
        room -= len(line.text)
        yield line if room >= 0 else replace(line, spare=True)


def setting_lines(book: Book, cast: Iterable[Entity], focus: str) -> Iterator[Line]:
    """The story bible's entry for each of `cast`, and for names in `focus` that no chapter has used yet."""
    entries = book.settings.entries()
    names = {entity.name: [entity.name, *entity.aliases[:3]] for entity in cast}
    taken = {name for listed in names.values() for name in listed}
    for entry in entries:
        for name in (entry.heading, *(value for label, value in entry.fields() if label == "姓名")):
            if len(name) > 1 and name in focus and name not in taken:
                names.setdefault(name, [name])
    for place, (name, known) in enumerate(names.items()):
        found = next(filter(None, (bible.about(entries, one) for one in known)), [])
        fields = [f"{k}：{v.rstrip('。')}" for entry in found for k, v in entry.fields() if v != name]
        rest = [line for entry in found for line in entry.text.splitlines() if not markdown.labelled(line)]
        text = shorten("；".join(filter(None, (*fields, " ".join(rest).strip()))), _SETTING_LENGTH)
        if text:
            yield Line(
                part=CAST,
                text=f"- {name}的初始设定：{text}",
                authority=Authority.MASTER,
                source="settings",
                rank=ranks.STORY_BIBLE + place,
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
    for position, text in enumerate(texts):
        yield Line(
            part=STORY,
            text=shorten(text, 120),
            authority=Authority.MASTER,
            source="world",
            rank=ranks.WORLD + position,
            group="地方与势力",
            key=f"world:{text[:20]}",
        )
    if ladder := book.settings.ladder():
        yield Line(
            part=STORY,
            text=f"- 境界由低到高：{' → '.join(ladder)}",
            authority=Authority.MASTER,
            source="settings",
            rank=ranks.REALM_LADDER,
            book_wide=True,
        )


def style_lines(book: Book, number: int) -> Iterator[Line]:
    assets = book.writing_assets()
    for place, feature in enumerate(assets.in_force(number, book.volume_of(number))):
        for rule in feature.rules or filter(None, [feature.description]):
            yield Line(
                part=CRAFT,
                text=rule,
                authority=Authority.AUTHOR,
                source="assets",
                rank=ranks.STYLE_RULE + place,
                group="作者的写法",
                key=f"style:{rule[:20]}",
                book_wide=True,
            )
    lessons = [lesson for lesson in assets.feedback if lesson.chapter <= number]
    for lesson in reversed(lessons[-_MAX_LESSONS:]):
        yield Line(
            part=CRAFT,
            text=shorten(lesson.text, 100),
            authority=Authority.MASTER,
            source="assets",
            rank=ranks.LESSON,
            group="从前的教训",
            key=f"lesson:{lesson.id}",
        )


def sample_lines(book: Book, number: int) -> Iterator[Line]:
    # A passage from this chapter or a later one would tell what happens in it.
    earlier = [sample for sample in book.writing_assets().samples if sample.chapter < number]
    for sample in earlier[-_MAX_SAMPLES:]:
        yield Line(
            part=CRAFT,
            text=f"- 文风样例（学语气，不照抄）：{shorten(sample.text, SAMPLE_LENGTH)}",
            authority=Authority.MASTER,
            source="assets",
            rank=ranks.AUTHOR_SAMPLE,
            chapter=sample.chapter,
            key=f"sample:{sample.id}",
        )


def contract_lines(contracts: Contracts) -> Iterator[Line]:
    master, chapter = contracts.master, contracts.chapter
    limits, reasoning = master.master_constraints, chapter.reasoning
    if goal := contracts.volume.volume_goal.summary:
        text = f"本卷的核心冲突：{shorten(goal, 120)}"
        yield Line(part=TASK, text=text, authority=Authority.MASTER, source="master")
    book_wide = partial(Line, part=CRAFT, authority=Authority.MASTER, book_wide=True)
    for label, value in (("调性", limits.core_tone), ("节奏", limits.pacing_strategy)):
        if value:
            yield book_wide(text=f"- {label}：{value}", source="master")
    for rule in limits.hard_constraints:
        yield book_wide(text=str(rule), source="master", rank=ranks.HARD_CONSTRAINT, group="全书的硬约束")
    for place, advice in enumerate(master.genre_profile):
        yield book_wide(
            text=advice,
            source="profile",
            rank=ranks.GENRE_PROFILE + place,
            group="这个题材",
            key=f"profile:{place}",
            spare=place >= _MAX_PROFILE_LINES,
        )
    for label, value in (
        ("文风先后", reasoning.style_priority),
        ("爽点先后", reasoning.payoff_priority),
        ("快慢", reasoning.pacing_strategy),
        ("两难时", reasoning.conflict_rule),
    ):
        if value:
            yield book_wide(text=f"- {label}：{value}", authority=Authority.REASONING, source="reasoning")
    for place, item in enumerate(contracts.anti_patterns[: 2 * _MAX_ANTI_PATTERNS]):
        yield Line(
            part=CRAFT,
            text=item.text,
            authority=Authority.REASONING,
            source="avoid",
            rank=ranks.ANTI_PATTERN + place,
            group="不要出现",
            key=f"avoid:{item.text}",
            spare=place >= _MAX_ANTI_PATTERNS,
        )
    rows = sorted([*chapter.dynamic_context, *master.base_context], key=lambda row: not row.written_for)
    for place, row in enumerate(rows):
        where = f"{row.table} {row.id}"
        yield Line(
            part=CRAFT,
            text=f"- 可参考：{shorten(row.instruction or row.summary, 140)}",
            authority=Authority.TABLES,
            source="tables",
            rank=place,
            quote=where,
            key=f"row:{where}",
            spare=place >= _MAX_TABLE_ROWS,
        )
