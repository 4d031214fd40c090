"""A journey is faster than the routes of `book_world.json` allow."""

import re
from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush

from webnovel_tui.book.assets import World
from webnovel_tui.checks.continuity import times
from webnovel_tui.checks.continuity.chapter_context import ChapterContext, Span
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


class Roads:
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
        """青岚宗后山 is at 青岚宗. The road to it is not."""
        found = None if re.search("途|路上|前往|去往", words) else self.pattern.search(self._name(words))
        return found[0] if found else ""

    def days(self, start: str, end: str) -> float:
        """By the quickest way. 0 when the map knows none."""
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


def _departure(case: ChapterContext, roads: Roads, held: Fact, origin: str) -> times.Dated | None:
    """The last time that they are known to have been there."""
    seen = case.ledger.last_seen(case.number - 1, [held.subject]).get(held.subject, 0)
    hero = (entity := case.ledger.roster.entity(held.subject, case.number)) and entity.protagonist
    for row in reversed(case.ledger.recent(case.number - 1, 10)):
        there = roads.place(row.location) == origin or not row.location
        present = row.number > held.chapter and there and (hero or row.number == seen or not seen)
        if present and (time := times.ended(case, row.number)):
            return time
    return times.ended(case, held.chapter) if held.chapter else None


def _elapsed(left: times.Dated | None, arrived: times.Dated | None) -> float | None:
    """The most days that they can have had, counting both the first and the last."""
    days = left and arrived and story_time.days_between(left.moment, arrived.moment)
    if not (left and days) or days[1] < 0:
        return None
    return days[1] + (0.5 if (left.moment.hour or 0) >= _EVENING else 1)


def _stated_length(sentence: str) -> float | None:
    found = _TAKES.search(sentence)
    days = found and story_time.duration(found[1] or found[2] or found[3])
    return days[1] + (1 if found and found[3] else 0.5) if days else None


def _warn(
    case: ChapterContext, span: Span | None, held: Fact | None, start: str, end: str, need: float
) -> Finding:
    return case.warn(
        "journey-too-fast", span, held, about=f"{start} → {end}", start=start, end=end, days=f"{need:g}"
    )


def _told(case: ChapterContext, roads: Roads, clause: Clause, found: re.Match[str]) -> Finding | None:
    """One arrival, or one whole journey, in the narration."""
    story, end, span = case.story, found[0], (clause.start, clause.end)
    sentence = case.text[slice(*clause.sentence)]
    lead = case.text[clause.sentence[0] : found.start()]
    arrives = _ARRIVES.search(story.told[clause.start : found.start()])
    if re.search("[要想能得须需该会没未不]|明[天日]", re.sub("不[过到消]", "", story.sentence(clause))):
        return None
    who = story.actor(clause.start + arrives.start()) if arrives else ""
    held = case.before(who).newest_on(LOCATION) if who else None
    had = _stated_length(sentence)
    origin = re.search(f"(?:[从自由]|离开)({roads.pattern.pattern})", lead)
    if origin and had is not None and (arrives or lead.endswith(("到", "至"))):
        need = roads.days(origin[1], end)
        return _warn(case, span, held, origin[1], end, need) if need > had else None
    if not held or not (start := roads.place(case.name(held.value))):
        return None
    dated = [time for time in times.stated(story, case.number) if time.span and time.span[0] < found.start()]
    left = _departure(case, roads, held, start)
    passes = _TIME_PASSES.search(
        story.told, dated[-1].span[1] if dated and dated[-1].span else 0, clause.sentence[0]
    )
    if passes:
        return None
    if dated and had is None:
        had = _elapsed(left, dated[-1])
    elif had is None:
        had = None if _TIME_PASSES.search(sentence) else _elapsed(left, times.own(case))
    elif (left.chapter if left else held.chapter) != case.number - 1:
        return None  # 次日 counts from the last chapter, where they may already have been on the road.
    need = roads.days(start, end)
    return _warn(case, span, held, start, end, need) if had is not None and need > had else None


def check(case: ChapterContext, *, in_text: bool = True) -> Iterator[Finding]:
    roads, warned = Roads(case.book.world()), set()

    def by_shortcut(offset: int) -> bool:
        return bool(_SHORTCUT.search(case.text, max(0, offset - 400), offset + 60))

    for found in roads.pattern.finditer(case.text) if in_text else ():
        clause = case.story.clause_at(found.start())
        fresh = found[0] not in warned and not by_shortcut(found.start())
        if clause and clause.actual and fresh and (finding := _told(case, roads, clause, found)):
            warned.add(found[0])
            yield finding
    for fact in case.changes:
        end = roads.place(case.name(fact.value)) if topic_of(fact.field) is LOCATION else ""
        held = case.before(fact.subject).newest_on(LOCATION) if end and end not in warned else None
        if held and (start := roads.place(case.name(held.value))) and (need := roads.days(start, end)):
            had = _elapsed(_departure(case, roads, held, start), times.own(case))
            if had is not None and need > had and not _SHORTCUT.search(fact.note):
                span = case.source(fact)
                if not by_shortcut(span[0] if span else 0):
                    warned.add(end)
                    yield _warn(case, span, held, start, end, need)
