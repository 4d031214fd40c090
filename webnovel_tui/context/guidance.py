"""The brief's lines that come from the map, the writing assets and the contracts."""

from collections.abc import Callable, Iterator

from webnovel_tui.book.book import Book
from webnovel_tui.context import ranks
from webnovel_tui.context.lines import CRAFT, STORY, TASK, Authority, Line
from webnovel_tui.contracts.refresh import Contracts
from webnovel_tui.text.prose import shorten

SAMPLE_LENGTH = 200
_MAX_ANTI_PATTERNS = 8
_MAX_LESSONS, _MAX_SAMPLES = 4, 2


def world_lines(book: Book, focus: str, is_from_later: Callable[[str], bool]) -> Iterator[Line]:
    world = book.usable_world()
    here = [
        place
        for place in world.places
        if place.name and place.name in focus and not is_from_later(place.name)
    ]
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
    if goal := contracts.volume.volume_goal.summary:
        text = f"本卷的核心冲突：{shorten(goal, 120)}"
        yield Line(part=TASK, text=text, authority=Authority.MASTER, source="master")
    # What the author and this book's reviews have ruled out. The tables' pitfalls are craft advice.
    own = [item for item in contracts.anti_patterns if not item.from_tables]
    for place, item in enumerate(own[: 2 * _MAX_ANTI_PATTERNS]):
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
