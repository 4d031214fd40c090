"""Story time or a countdown runs backwards."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from webnovel_tui.checks.continuity.chapter_context import LOOK_BACK, ChapterContext, Span, passage
from webnovel_tui.checks.continuity.grammar import WHO
from webnovel_tui.checks.continuity.narration import Narration
from webnovel_tui.checks.finding import Finding
from webnovel_tui.facts.attributes import COUNTDOWN, topic_of
from webnovel_tui.facts.kinds import Fact, State
from webnovel_tui.text import story_time
from webnovel_tui.text.numerals import NUMBER, parse_number
from webnovel_tui.text.prose import sentence_with, sentences
from webnovel_tui.text.similarity import pairs

_N = f"(?:{NUMBER})"
_DAY = rf"(?:{_N}|[正冬腊])月(?:初{_N}|{_N}[日号]?)"
_DATE = rf"(?:\w{{0,4}}?(?:{_N}|元)年)?[春夏秋冬]?{_DAY}|\d{{4}}[-/.]\d\d?[-/.]\d\d?|\w{{2,5}}?第{_N}[天日]"
_TODAY = "(?:[这今]一?[天日]|此时|眼下|现在|如今|转眼|时间)?(?:已经?|正|便|就)?(?:是|到了)"
_HOUR = (
    "(?:这[天日])?的?(?:[清早凌]晨|[上中下正晌]午|午后|黄昏|傍晚|[深入]?夜里?|晚上?|一早|早上|黎明"
    "|.时|天.{0,3}亮)?了?"
)
_DATED = re.compile(f"(?:{_TODAY})?(?P<date>(?:{_DATE}){_HOUR})")
_WRITTEN = re.compile("[账簿册碑页]|[写记刻]着|落款|日期|记录|档案")
_LEAP = re.compile(
    f"[次来翌隔]年|转过年|第二年|开春|过了年|新年|(?:{_N}|[半数几])个?多?[年月][之以]?(?:后|过去)|重生|穿越|回到了|倒流"
)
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
_RESET = re.compile(story_time.RESET.pattern + "|改期|顺延|宽限|延后|推后|续命|增加|改到|下一[次届轮场]")
_FILLER = re.compile("到来|来临|开始|开启|举行|结束|爆发|期限|之[日期]|时间|日子|现在|如今|[的距离]")
_THEN = re.compile("上个?(?:月|星期)|上周|当[时初]|那时|[天日月年]前|记得|[回想]起")


class Dated(NamedTuple):
    words: str
    chapter: int
    span: Span | None = None

    @property
    def moment(self) -> story_time.Moment:
        return story_time.moment(re.sub("的?(?=第)", "", self.words))

    @property
    def readable(self) -> bool:
        moment = self.moment
        return moment.counter is not None or bool(moment.month) or moment.year is not None


def stated(story: Narration, chapter: int) -> Iterator[Dated]:
    """Dates that the narration gives as its present."""
    for clause in story.clauses:
        if clause.actual and clause.start == clause.sentence[0]:
            words = story.text[clause.start : clause.end]
            found = _DATED.match(words)
            rest = words[found.end() :] if found else ""
            paragraph = story.told[story.told.rfind("\n", 0, clause.start) + 1 : clause.start]
            if (
                found
                and not _WRITTEN.search(paragraph)
                and (not rest or clause.words[found.end()] in WHO + "他她")
            ):
                yield Dated(
                    found["date"], chapter, (clause.start + found.start("date"), clause.start + found.end())
                )


def _planned(case: ChapterContext, number: int, key: str) -> str:
    outline = case.outline_of(number)
    if outline and (value := outline.value(key)):
        return value
    if not (planned := case.planned_times(number)):
        return ""
    return planned.anchor if key == "time_anchor" else planned.countdown


def _in_sequence(case: ChapterContext, number: int) -> bool:
    planned, row = case.planned_times(number), case.ledger.chapter(number)
    said = (
        _planned(case, number, "time_anchor") + (planned.note if planned else "") + (row.time if row else "")
    )
    return not story_time.OUT_OF_ORDER.search(said) and "番外" not in case.book.label(number)


@lru_cache(32)
def _last_stated(text: str, number: int) -> Dated | None:
    if not re.search(rf"月[初\d一二三四五六七八九十廿]|第{_N}[天日]|\d{{4}}[-/.]", text):
        return None
    readable = [each for each in stated(Narration(text, [], {}), number) if each.readable]
    return readable[-1] if readable else None


def ended(case: ChapterContext, number: int) -> Dated | None:
    """When an earlier chapter ends: by its commit, or else its text, or else its outline."""
    row, text = case.ledger.chapter(number), case.recent.get(number, "")
    if row and (recorded := Dated(row.time, number)).readable:
        return recorded
    if told := _last_stated(text, number):
        return told
    planned = Dated(_planned(case, number, "time_anchor"), number)
    return planned if planned.readable else None


def previous(case: ChapterContext) -> Dated | None:
    numbers = range(case.number - 1, max(0, case.number - 1 - LOOK_BACK), -1)
    return next((time for n in numbers if (time := ended(case, n)) and _in_sequence(case, n)), None)


def own(case: ChapterContext) -> Dated | None:
    """The chapter's time by its commit, or else by its outline."""
    given = (Dated(words, case.number) for words in (case.time, _planned(case, case.number, "time_anchor")))
    return next((each for each in given if each.readable), None)


def cite(case: ChapterContext, time: Dated) -> Fact:
    text = case.text if time.chapter == case.number else case.recent.get(time.chapter, "")
    date = re.search(_DATE, time.words)
    return passage(time.chapter, sentence_with(text, date[0] if date else time.words) or time.words)


def backwards(case: ChapterContext) -> Iterator[Finding]:
    if not _in_sequence(case, case.number):
        return
    last, warned = previous(case), False
    gap = story_time.duration(case.outline.value("time_gap")) if case.outline else None

    def earlier(before: Dated, now: Dated, upto: int) -> bool:
        leap = now.moment.year is None and (_LEAP.search(case.text, 0, upto) or (gap and gap[1] > 150))
        # Hours are too loosely told for a sentence to be held to them.
        same_day = now.span and story_time.days_between(before.moment, now.moment) == (0, 0)
        return not leap and not same_day and story_time.backwards(before.moment, now.moment)

    first = last
    for now in stated(case.story, case.number):
        if now.readable and now.span:
            if last and earlier(last, now, now.span[1]):
                warned = True
                yield case.warn("time-backwards", now.span, cite(case, last), now=now.words, then=last.words)
            elif now.moment.month or not last or now.moment.era == last.moment.era:
                last = now
    if first and not warned and (time := own(case)) and earlier(first, time, len(case.text)):
        values = {"now": time.words, "then": first.words}
        yield case.warn(
            "time-backwards", case.find(time.words), cite(case, first), "medium", time.words, **values
        )


class CountdownReading(NamedTuple):
    event: str
    days: float
    source: Fact
    span: Span | None = None


def _length(words: str) -> float | None:
    if hours := re.fullmatch(rf"({_N})\s*个?(小时|时辰)", words):
        return (parse_number(hours[1]) or 0) / (24 if hours[2] == "小时" else 12)
    days = story_time.duration(words)
    return days[0] if days else None


def _counted(text: str, chapter: int) -> Iterator[CountdownReading]:
    """In speech too, where most deadlines are mentioned."""
    for hint in re.finditer("[^\n。！？]{1,200}", text if _COUNTING.search(text) else ""):
        if not _COUNTING.search(hint[0]) or re.search(
            "[那当][时天日年初]|记得|想起|以为|要是|如果|[天日月年]前|昨|原本|本来|路程|脚程", hint[0]
        ):
            continue
        for found in _COUNTDOWN.finditer(text, *hint.span()):
            event = _FILLER.sub("", found["event"] or found["named"] or found["timed"] or "")
            days = _length(found["days"] or found["left"] or found["count"] + "天")
            if days is not None and (len(event) > 1 or found["count"]):
                yield CountdownReading(event, days, passage(chapter, hint[0].strip()), found.span())


def _scheduled(case: ChapterContext, number: int) -> Iterator[CountdownReading]:
    cell = _planned(case, number, "countdown")
    return (
        CountdownReading(event, days, passage(number, cell))
        for event, days in story_time.countdowns(cell).items()
    )


def _same_event(a: str, b: str) -> bool:
    shared = pairs(a) & pairs(b)
    return a == b or bool(a and b and (a in b or b in a)) or len(shared) > 2


def _days(fact: State) -> int | None:
    bare = re.fullmatch(rf"\s*({_N})\s*[天日]?\s*", fact.value)
    return parse_number(bare[1]) if bare else next(iter(story_time.countdowns(fact.value).values()), None)


def _moved(case: ChapterContext, left: CountdownReading) -> bool:
    """The text says, near the count or beside the event's name, that the deadline was changed."""
    near = case.text[max(0, left.span[0] - 150) : left.span[1] + 50] if left.span else ""
    naming = (each for each in sentences(case.text) if left.event and left.event[-2:] in each)
    return any(map(_RESET.search, (near, *naming)))


def countdowns(case: ChapterContext) -> Iterator[Finding]:
    def recalled(left: CountdownReading) -> bool:
        clause = left.span and case.story.clause_at(left.span[0])
        return bool(clause and _THEN.search(case.story.told, clause.sentence[0], clause.start))

    here = [left for left in _counted(case.text, case.number) if not recalled(left)]
    planned = list(_scheduled(case, case.number))
    note = _planned(case, case.number, "countdown") + getattr(case.planned_times(case.number), "note", "")
    if not (here or planned) or _RESET.search(note) or not _in_sequence(case, case.number):
        return
    known: list[CountdownReading] = []
    for number in range(max(1, case.number - LOOK_BACK), case.number):
        text = case.recent.get(number, "")
        if _in_sequence(case, number):
            known += [*_scheduled(case, number), *_counted(text, number)]
    last_time, time = previous(case), own(case)
    passed = last_time and time and story_time.days_between(last_time.moment, time.moment)
    warned = False
    for now in (*here, *planned):
        if not now.span and warned:
            break
        # A plan is compared with earlier chapters only: the text may be days past its start.
        earlier = (each for each in reversed(known) if now.span or each.source.chapter < case.number)
        was = next((each for each in earlier if _same_event(each.event, now.event)), None)
        # One that has run out, or would have by now, makes way for the next.
        run_out = passed[1] if passed else 0 if now.event else 1
        # Hours are rounded to days in the telling, so it takes a whole day more.
        if was and now.days - 1 >= was.days > run_out and not _moved(case, now):
            warned = True
            left, then = (f"{round(each.days, 1):g}" for each in (now, was))
            values = {"event": now.event or was.event, "now": left, "then": then}
            yield case.warn("countdown-backwards", now.span, was.source, "medium", now.source.quote, **values)
        else:
            known.append(now)


def booked_countdowns(case: ChapterContext) -> Iterator[Finding]:
    for fact in case.changes:
        if topic_of(fact.field) is COUNTDOWN and not _RESET.search(fact.note + fact.quote):
            held = case.before(fact.subject).get(fact.attribute)
            if held and (now := _days(fact)) and (then := _days(held)) and now > then > 0:
                name = case.name(fact.subject)
                yield case.warn(
                    "countdown-backwards", case.source(fact), held, about=name, event=name, now=now, then=then
                )
