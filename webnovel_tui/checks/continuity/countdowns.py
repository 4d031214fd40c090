"""Continuity rules: a countdown to a deadline goes up, in the text, the plan or the facts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from webnovel_tui.checks.continuity.chapter_context import LOOK_BACK, ChapterContext, Span, passage_as_fact
from webnovel_tui.checks.continuity.times import chapter_time, in_sequence, planned_value, previous_time
from webnovel_tui.checks.finding import Finding
from webnovel_tui.facts.attributes import COUNTDOWN, topic_of
from webnovel_tui.facts.kinds import Fact, State
from webnovel_tui.text import story_time
from webnovel_tui.text.numerals import NUMBER, parse_number
from webnovel_tui.text.prose import sentences
from webnovel_tui.text.similarity import pairs

_N = f"(?:{NUMBER})"
_LEFT = (
    rf"(?:还有|还剩下?|只剩下?|仅剩|只有|尚有|剩余|剩下)了?"
    rf"(?:最后|整整)?(?P<days>{_N}\s*(?:[天日]|个?小时|个?时辰)|(?:{_N}|半)个月)"
)
_COUNTDOWN = re.compile(
    rf"(?:距离?|离)(?P<event>\w{{2,12}}?)[，,]?[也就已经]*{_LEFT}"
    rf"|(?P<named>\w{{2,8}}?)[也就]?{_LEFT.replace('days', 'left')}"
    rf"|(?P<timed>\w{{0,8}})倒计时[：:\s]*(?:还[有剩])?(?P<count>{_N})\s*[天日]"
)
_COUNTING = re.compile(rf"{_LEFT}|倒计时")
_NOT_A_DEADLINE = re.compile(
    "[那当][时天日年初]|记得|想起|以为|要是|如果|[天日月年]前|昨|原本|本来|路程|脚程"
)
_RESET = re.compile(story_time.RESET.pattern + "|改期|顺延|宽限|延后|推后|续命|增加|改到|下一[次届轮场]")
_FILLER = re.compile("到来|来临|开始|开启|举行|结束|爆发|期限|之[日期]|时间|日子|现在|如今|[的距离]")
_THEN = re.compile("上个?(?:月|星期)|上周|当[时初]|那时|[天日月年]前|记得|[回想]起")


class CountdownReading(NamedTuple):
    event: str
    days: float
    source: Fact
    span: Span | None = None


def _to_days(words: str) -> float | None:
    if hours := re.fullmatch(rf"({_N})\s*个?(小时|时辰)", words):
        return (parse_number(hours[1]) or 0) / (24 if hours[2] == "小时" else 12)
    days = story_time.duration(words)
    return days[0] if days else None


def _in_prose(text: str, chapter: int) -> Iterator[CountdownReading]:
    """The countdowns in a text, including speech, where most deadlines are mentioned."""
    if not _COUNTING.search(text):
        return
    for hint in re.finditer("[^\n。！？]{1,200}", text):
        if not _COUNTING.search(hint[0]) or _NOT_A_DEADLINE.search(hint[0]):
            continue
        for found in _COUNTDOWN.finditer(text, *hint.span()):
            event = _FILLER.sub("", found["event"] or found["named"] or found["timed"] or "")
            days = _to_days(found["days"] or found["left"] or found["count"] + "天")
            if days is not None and (len(event) > 1 or found["count"]):
                yield CountdownReading(event, days, passage_as_fact(chapter, hint[0].strip()), found.span())


def _in_plan(context: ChapterContext, number: int) -> Iterator[CountdownReading]:
    cell = planned_value(context, number, "countdown")
    return (
        CountdownReading(event, days, passage_as_fact(number, cell))
        for event, days in story_time.countdowns(cell).items()
    )


def _same_event(a: str, b: str) -> bool:
    shared = pairs(a) & pairs(b)
    return a == b or bool(a and b and (a in b or b in a)) or len(shared) > 2


def _days(fact: State) -> int | None:
    bare = re.fullmatch(rf"\s*({_N})\s*[天日]?\s*", fact.value)
    return parse_number(bare[1]) if bare else next(iter(story_time.countdowns(fact.value).values()), None)


def _deadline_moved(context: ChapterContext, left: CountdownReading) -> bool:
    """Whether the text says, near the count or the event's name, that the deadline was changed."""
    near = context.text[max(0, left.span[0] - 150) : left.span[1] + 50] if left.span else ""
    naming = (each for each in sentences(context.text) if left.event and left.event[-2:] in each)
    return any(map(_RESET.search, (near, *naming)))


def in_text(context: ChapterContext) -> Iterator[Finding]:
    def recalled(left: CountdownReading) -> bool:
        clause = left.span and context.story.clause_at(left.span[0])
        return bool(clause and _THEN.search(context.story.told, clause.sentence[0], clause.start))

    here = [left for left in _in_prose(context.text, context.number) if not recalled(left)]
    planned = list(_in_plan(context, context.number))
    timeline_row = context.planned_times(context.number)
    note = planned_value(context, context.number, "countdown") + (timeline_row.note if timeline_row else "")
    if not (here or planned) or _RESET.search(note) or not in_sequence(context, context.number):
        return
    known: list[CountdownReading] = []
    for number in range(max(1, context.number - LOOK_BACK), context.number):
        text = context.recent.get(number, "")
        if in_sequence(context, number):
            known += [*_in_plan(context, number), *_in_prose(text, number)]
    last_time, time = previous_time(context), chapter_time(context)
    passed = last_time and time and story_time.days_between(last_time.moment, time.moment)
    warned = False
    for now in (*here, *planned):
        if not now.span and warned:
            break
        # A plan is compared with earlier chapters only: the text may be days past its start.
        earlier = (each for each in reversed(known) if now.span or each.source.chapter < context.number)
        was = next((each for each in earlier if _same_event(each.event, now.event)), None)
        # A countdown that has run out, or would have by now, may be followed by a new one.
        run_out = 0.0 if now.event else 1.0
        if passed:
            run_out = passed[1]
        # Prose rounds hours to days, so the count must grow by a whole day.
        if was and now.days - 1 >= was.days > run_out and not _deadline_moved(context, now):
            warned = True
            left, then = (f"{round(each.days, 1):g}" for each in (now, was))
            values = {"event": now.event or was.event, "now": left, "then": then}
            yield context.warn(
                "countdown-backwards", now.span, was.source, "medium", now.source.quote, **values
            )
        else:
            known.append(now)


def in_facts(context: ChapterContext) -> Iterator[Finding]:
    for fact in context.changes:
        if topic_of(fact.field) is COUNTDOWN and not _RESET.search(fact.note + fact.quote):
            held = context.before(fact.subject).get(fact.attribute)
            if not held:
                continue
            now, then = _days(fact), _days(held)
            if now and then and now > then > 0:
                name, span = context.name(fact.subject), context.source(fact)
                yield context.warn(
                    "countdown-backwards", span, held, about=name, event=name, now=now, then=then
                )
