"""Continuity rule: a journey is faster than the routes in `book_world.json` allow."""

import re
from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush

from webnovel_tui.book.assets import World
from webnovel_tui.checks.continuity import times
from webnovel_tui.checks.continuity.chapter_context import LOOK_BACK, ChapterContext, Span
from webnovel_tui.checks.continuity.narration import Clause
from webnovel_tui.checks.finding import Finding
from webnovel_tui.facts.attributes import LOCATION, topic_of
from webnovel_tui.facts.kinds import Fact
from webnovel_tui.text import story_time
from webnovel_tui.text.numerals import NUMBER

_SHORTCUT = re.compile(
    "传送|瞬移|挪移|御[剑空风器]|飞[行舟船机剑艇往抵]|[灵仙]舟|遁|缩地|直升机|高铁|腾云|坐骑|空间|神行|加急"
)
_ARRIVES = re.compile("(?:抵达|到达|[赶来回走]到|赶回|[到进]了|进入|踏[入进]|已在|站在|出现在)了?$")
_LENGTH = rf"(?:{NUMBER}|半)个?(?:[天日]|时辰|小时)半?"
_TAKES = re.compile(
    rf"(?:[用花走]了|[只仅不][用过到需消]|过了)({_LENGTH})|({_LENGTH})(?:[之以]?[后内]|[就便]|的?[工功]夫)"
    "|(次日|翌日|第二天|当[天日夜晚]|片刻)"
)
_TIME_PASSES = re.compile(rf"(?:{NUMBER}|[半数几多])个?多?[天日月年]|一路|连日|跋涉|次日|翌日")
_EVENING = 18
# How many characters before and after an arrival are searched for a shortcut.
_SHORTCUT_BEFORE, _SHORTCUT_AFTER = 400, 60


class Roads:
    """The map's routes as a graph of place names."""

    def __init__(self, world: World) -> None:
        self._next: dict[str, list[tuple[float, str]]] = defaultdict(list)
        self._ids = {place.id: place.name for place in world.places if place.name}
        given = {(self._name(route.start), self._name(route.end)): route for route in world.routes}
        for (start, end), route in given.items():
            # A road of unknown length may be short.
            days = max(route.travel_days or 0, 0)
            self._next[start].append((days, end))
            if (end, start) not in given:
                self._next[end].append((days, start))
        names = sorted(filter(None, self._next), key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, names)) or "(?!)")

    def _name(self, reference: str) -> str:
        return self._ids.get(reference, reference)

    def place(self, words: str) -> str:
        """The map place that the words name: 青岚宗后山 is at 青岚宗, but the road to it is not."""
        found = None if re.search("途|路上|前往|去往", words) else self.pattern.search(self._name(words))
        return found[0] if found else ""

    def days(self, start: str, end: str) -> float:
        """Travel time by the quickest route, or 0 if the map has none."""
        queue, seen = [(0.0, start)], set()
        while queue:
            days, place = heappop(queue)
            if place == end:
                return days
            if place not in seen:
                seen.add(place)
                for more, further in self._next.get(place, ()):
                    heappush(queue, (days + more, further))
        return 0


def _departure(context: ChapterContext, roads: Roads, held: Fact, origin: str) -> times.Dated | None:
    """The last time at which the subject of `held` is known to have been at `origin`."""
    seen = context.ledger.last_seen(context.number - 1, [held.subject]).get(held.subject, 0)
    entity = context.ledger.roster.entity(held.subject, context.number)
    hero = entity and entity.protagonist
    for row in reversed(context.ledger.recent(context.number - 1, LOOK_BACK)):
        there = roads.place(row.location) == origin or not row.location
        present = row.number > held.chapter and there and (hero or row.number == seen or not seen)
        if present and (time := times.end_time(context, row.number)):
            return time
    return times.end_time(context, held.chapter) if held.chapter else None


def _elapsed(left: times.Dated | None, arrived: times.Dated | None) -> float | None:
    """The most days that the journey can have taken, counting both the first and the last."""
    days = left and arrived and story_time.days_between(left.moment, arrived.moment)
    if not (left and days) or days[1] < 0:
        return None
    return days[1] + (0.5 if (left.moment.hour or 0) >= _EVENING else 1)


def _stated_length(sentence: str) -> float | None:
    found = _TAKES.search(sentence)
    if not found:
        return None
    days = story_time.duration(found[1] or found[2] or found[3])
    margin = 1 if found[3] else 0.5  # 次日 and 当天 are vaguer than a stated length.
    return days[1] + margin if days else None


def _warn(
    context: ChapterContext, span: Span | None, held: Fact | None, start: str, end: str, need: float
) -> Finding:
    return context.warn(
        "journey-too-fast", span, held, about=f"{start} → {end}", start=start, end=end, days=f"{need:g}"
    )


def _check_arrival(
    context: ChapterContext, roads: Roads, clause: Clause, found: re.Match[str]
) -> Finding | None:
    """Check one arrival, or one whole journey, in the narration."""
    story, end, span = context.story, found[0], (clause.start, clause.end)
    sentence = context.text[slice(*clause.sentence)]
    lead = context.text[clause.sentence[0] : found.start()]
    arrives = _ARRIVES.search(story.told[clause.start : found.start()])
    if re.search("[要想能得须需该会没未不]|明[天日]", re.sub("不[过到消]", "", story.sentence(clause))):
        return None
    who = story.actor(clause.start + arrives.start()) if arrives else ""
    held = context.before(who).newest_on(LOCATION) if who else None
    had = _stated_length(sentence)
    origin = re.search(f"(?:[从自由]|离开)({roads.pattern.pattern})", lead)
    if origin and had is not None and (arrives or lead.endswith(("到", "至"))):
        need = roads.days(origin[1], end)
        return _warn(context, span, held, origin[1], end, need) if need > had else None
    if not held or not (start := roads.place(context.name(held.value))):
        return None
    dates = times.narrated_dates(story, context.number)
    dated = [time for time in dates if time.span and time.span[0] < found.start()]
    left = _departure(context, roads, held, start)
    passes = _TIME_PASSES.search(
        story.told, dated[-1].span[1] if dated and dated[-1].span else 0, clause.sentence[0]
    )
    if passes:
        return None
    if dated and had is None:
        had = _elapsed(left, dated[-1])
    elif had is None:
        had = None if _TIME_PASSES.search(sentence) else _elapsed(left, times.chapter_time(context))
    elif (left.chapter if left else held.chapter) != context.number - 1:
        return None  # 次日 counts from the last chapter, where they may already have been on the road.
    need = roads.days(start, end)
    return _warn(context, span, held, start, end, need) if had is not None and need > had else None


def _has_shortcut(context: ChapterContext, offset: int) -> bool:
    return bool(_SHORTCUT.search(context.text, max(0, offset - _SHORTCUT_BEFORE), offset + _SHORTCUT_AFTER))


def check(context: ChapterContext, *, in_text: bool = True) -> Iterator[Finding]:
    roads, warned = Roads(context.book.world()), set()
    for found in roads.pattern.finditer(context.text) if in_text else ():
        clause = context.story.clause_at(found.start())
        fresh = found[0] not in warned and not _has_shortcut(context, found.start())
        if clause and clause.actual and fresh and (finding := _check_arrival(context, roads, clause, found)):
            warned.add(found[0])
            yield finding
    for fact in context.changes:
        end = roads.place(context.name(fact.value)) if topic_of(fact.field) is LOCATION else ""
        held = context.before(fact.subject).newest_on(LOCATION) if end and end not in warned else None
        if not held:
            continue
        start = roads.place(context.name(held.value))
        if start and (need := roads.days(start, end)):
            had = _elapsed(_departure(context, roads, held, start), times.chapter_time(context))
            if had is not None and need > had and not _SHORTCUT.search(fact.note):
                span = context.source(fact)
                if not _has_shortcut(context, span[0] if span else 0):
                    warned.add(end)
                    yield _warn(context, span, held, start, end, need)
