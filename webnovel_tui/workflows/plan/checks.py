"""Check a volume's beat sheet, timeline and outlines for faults, whoever wrote them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from webnovel_tui.book.outlines import Outline
from webnovel_tui.book.timeline import PlannedTime
from webnovel_tui.i18n import t
from webnovel_tui.text import markdown, story_time
from webnovel_tui.text.numerals import NUMBER, parse_number, runs
from webnovel_tui.workflows.plan import forms

NEEDED = {"goal": "目标", "cbn": "CBN", "cpns": "CPNs", "cen": "CEN"}
_ALSO_EXPECTED = {"must_cover_nodes": "必须覆盖节点"}
# After a gap this long, a date without a year may be in the next year.
_LONG_GAP_DAYS = 150
# By field: its label, and the fewest and most items.
_LIMITS = {
    "cpns": ("CPNs", 2, 4),
    "must_cover_nodes": ("必须覆盖节点", 1, 4),
    "forbidden_zones": ("本章禁区", 1, 5),
}


@dataclass(frozen=True)
class PlanFault:
    rule: str
    # Which of the volume's files it is in.
    file: str
    message: str
    chapter: int = 0


def _fault(rule: str, file: str, chapter: int = 0, **values: object) -> PlanFault:
    return PlanFault(rule, file, t(f"plan.fault_{rule}", chapter=chapter, **values), chapter)


def _for_chapters(rule: str, file: str, numbers: Collection[int]) -> Iterator[PlanFault]:
    if numbers:
        yield _fault(rule, file, min(numbers), chapters=runs(numbers))


def empty_beats(text: str) -> list[str]:
    sections = forms.beat_sections(text)
    return [name for name in forms.BEAT_SECTIONS if not forms.said(sections.get(name, ""))]


def beats(text: str) -> Iterator[PlanFault]:
    if empty := empty_beats(text):
        yield _fault("beats_empty", forms.BEATS, names="、".join(empty))
    rows = markdown.tables(forms.beat_sections(text).get(forms.CRISES, ""))
    crises = [row for row in rows if any(list(row.values())[1:])]
    if 0 < len(crises) < forms.MIN_CRISES:
        yield _fault("few_crises", forms.BEATS, count=len(crises), least=forms.MIN_CRISES)


def timeline(
    times: Mapping[int, PlannedTime], wanted: Iterable[int], before: PlannedTime | None
) -> Iterator[PlanFault]:
    """`before` is the last chapter of the volume before."""
    timed = [times[number] for number in sorted(times) if times[number].anchor or times[number].countdown]
    yield from _for_chapters("untimed", forms.TIMELINE, set(wanted) - {time.chapter for time in timed})
    yield from sequence([before, *timed] if before else timed, forms.TIMELINE)


def sequence(times: Sequence[PlannedTime], file: str) -> Iterator[PlanFault]:
    """Time runs forward and countdowns keep step, outside marked flashbacks."""
    ordered = [
        time for time in times if not story_time.OUT_OF_ORDER.search(time.anchor + time.gap + time.note)
    ]
    dated: PlannedTime | None = None
    for time in ordered:
        now = story_time.moment(time.anchor)
        leap = (
            now.year is None and now.month and (story_time.duration(time.gap) or (0, 0))[1] > _LONG_GAP_DAYS
        )
        if dated and not leap and story_time.backwards(story_time.moment(dated.anchor), now):
            yield _fault(
                "backwards", file, time.chapter, now=time.anchor, earlier=dated.chapter, then=dated.anchor
            )
        if now.counter is not None or now.month or now.year is not None:
            dated = time
    for before, time in pairwise(time for time in ordered if story_time.countdowns(time.countdown)):
        if not story_time.RESET.search(time.countdown + time.note):
            yield from _countdown(before, time, file)


def _elapsed(before: PlannedTime, time: PlannedTime) -> story_time.Days | None:
    if days := story_time.days_between(story_time.moment(before.anchor), story_time.moment(time.anchor)):
        return days
    gap = story_time.duration(time.gap) if time.chapter == before.chapter + 1 else None
    # The gap may be counted from the start of the chapter before or from its end.
    return gap and (gap[0], gap[1] + (story_time.duration(before.span) or (0, 1))[1])


def _countdown(before: PlannedTime, time: PlannedTime, file: str) -> Iterator[PlanFault]:
    was, now = story_time.countdowns(before.countdown), story_time.countdowns(time.countdown)
    days = _elapsed(before, time)
    # With one countdown on each side, an unnamed one is the same countdown.
    if len(was) == len(now) == 1 and "" in (*was, *now):
        was = dict(zip(now, was.values(), strict=True))
    for name in (name for name in now if name in was):
        drop = was[name] - now[name]
        values = {"now": time.countdown, "earlier": before.chapter, "then": before.countdown}
        # A countdown may rise once it has run out, since that starts a new one.
        if drop < 0 and was[name] > (days[1] if days else 0):
            yield _fault("countdown_rises", file, time.chapter, **values)
        elif drop >= 0 and days and days[1] >= 0 and was[name] > 0 and not days[0] <= drop <= days[1]:
            passed = str(days[0]) if days[0] == days[1] else f"{days[0]}-{days[1]}"
            yield _fault("countdown_slips", file, time.chapter, days=passed, **values)


def blank(outline: Outline) -> bool:
    return not (outline.title or outline.goal or forms.said(outline.text.partition("\n")[2]))


def time_of(outline: Outline, planned: PlannedTime | None) -> PlannedTime:
    cells = map(outline.value, ("time_anchor", "chapter_span", "time_gap", "countdown"))
    anchor, span, gap, countdown = cells
    return PlannedTime(outline.number, anchor, span, gap, countdown, planned.note if planned else "")


def outlines(
    found: Mapping[int, Outline], wanted: Collection[int], times: Mapping[int, PlannedTime]
) -> Iterator[PlanFault]:
    file = forms.OUTLINES
    filled = [found[number] for number in sorted(found) if not blank(found[number])]
    yield from _for_chapters("missing", file, [n for n in wanted if n not in found])
    yield from _for_chapters("blank", file, [n for n in wanted if n in found and blank(found[n])])
    lacking: dict[str, list[int]] = {}
    for outline in (outline for outline in filled if outline.number in wanted):
        labels = [label for key, label in (NEEDED | _ALSO_EXPECTED).items() if not outline.items(key)]
        # One sentence is a whole outline. Only one that has begun on the nodes can lack the rest.
        if labels and any(map(outline.items, ("cbn", "cpns", "cen"))):
            lacking.setdefault("、".join(labels), []).append(outline.number)
        for key, (label, least, most) in _LIMITS.items():
            if (count := len(outline.items(key))) and not least <= count <= most:
                yield _fault(
                    "node_count", file, outline.number, label=label, count=count, least=least, most=most
                )
    for names, numbers in lacking.items():
        yield _fault("incomplete", file, numbers[0], chapters=runs(numbers), names=names)
    own = [time_of(outline, times.get(outline.number)) for outline in filled]
    for time in own:
        if (planned := times.get(time.chapter)) and _disagree(time, planned):
            here, there = (f"{each.anchor} {each.countdown}".strip() for each in (time, planned))
            yield _fault("disagrees", file, time.chapter, here=here, there=there)
    yield from sequence(own, file)


def _disagree(time: PlannedTime, planned: PlannedTime) -> bool:
    days = story_time.days_between(story_time.moment(planned.anchor), story_time.moment(time.anchor))
    here, there = (set(story_time.countdowns(each.countdown).values()) for each in (time, planned))
    return bool(days and days != (0, 0)) or bool(here and there and not here & there)


def numbering(text: str, span: range) -> Iterator[PlanFault]:
    heads = re.findall(rf"^#{{1,6}}[\s*]*第\s*({NUMBER})\s*章", text, re.M)
    counts = Counter(parse_number(head) or 0 for head in heads)
    yield from _for_chapters("twice", forms.OUTLINES, [n for n, count in counts.items() if count > 1])
    yield from _for_chapters("outside", forms.OUTLINES, [n for n in counts if n not in span])
