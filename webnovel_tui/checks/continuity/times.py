"""The story date of each chapter, and the continuity rule that it must not run backwards."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from webnovel_tui.checks.continuity.chapter_context import LOOK_BACK, ChapterContext, Span, passage_as_fact
from webnovel_tui.checks.continuity.grammar import WHO
from webnovel_tui.checks.continuity.narration import Narration
from webnovel_tui.checks.finding import Finding
from webnovel_tui.checks.passages import sentence_at
from webnovel_tui.facts.kinds import Fact
from webnovel_tui.text import story_time
from webnovel_tui.text.numerals import NUMBER
from webnovel_tui.text.prose import sentence_with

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
# What follows a date that is looked back on: 三月初五，那是收据上的日子.
_THAT_DAY = re.compile("[，,。—]+(?:那[正就还]?是|[^，。\\n]{1,12}[上里]写?的日[子期])")
_LEAP = re.compile(
    f"[次来翌隔]年|转过年|第二年|开春|过了年|新年|(?:{_N}|[半数几])个?多?[年月][之以]?(?:后|过去)|重生|穿越|回到了|倒流"
)
# After a planned gap of more days than this, a date without a year may be in the next year.
_LEAP_DAYS = 150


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


def narrated_dates(story: Narration, chapter: int) -> Iterator[Dated]:
    """Dates that the narration gives as its present."""
    for clause in story.clauses:
        if clause.actual and not clause.written and clause.start == clause.sentence[0]:
            words = story.text[clause.start : clause.end]
            found = _DATED.match(words)
            rest = words[found.end() :] if found else ""
            paragraph = story.told[story.told.rfind("\n", 0, clause.start) + 1 : clause.start]
            if (
                found
                and not _WRITTEN.search(paragraph)
                and not _THAT_DAY.match(story.told, clause.end)
                and (not rest or clause.words[found.end()] in WHO + "他她")
            ):
                yield Dated(
                    found["date"], chapter, (clause.start + found.start("date"), clause.start + found.end())
                )


def planned_value(context: ChapterContext, number: int, key: str) -> str:
    """The chapter's `time_anchor` or `countdown`, from its outline or else the volume's timeline."""
    outline = context.outline_of(number)
    if outline and (value := outline.value(key)):
        return value
    if not (planned := context.planned_times(number)):
        return ""
    return planned.anchor if key == "time_anchor" else planned.countdown


def in_sequence(context: ChapterContext, number: int) -> bool:
    """False for a flashback or side story."""
    planned, row = context.planned_times(number), context.ledger.chapter(number)
    said = (
        planned_value(context, number, "time_anchor")
        + (planned.note if planned else "")
        + (row.time if row else "")
    )
    return not story_time.OUT_OF_ORDER.search(said) and "番外" not in context.book.label(number)


@lru_cache(32)
def _last_stated(text: str, number: int) -> Dated | None:
    if not re.search(rf"月[初\d一二三四五六七八九十廿]|第{_N}[天日]|\d{{4}}[-/.]", text):
        return None
    readable = [each for each in narrated_dates(Narration(text, [], {}), number) if each.readable]
    return readable[-1] if readable else None


def end_time(context: ChapterContext, number: int) -> Dated | None:
    """When an earlier chapter ends: by its commit, or else its text, or else its outline."""
    row, text = context.ledger.chapter(number), context.recent.get(number, "")
    if row and (recorded := Dated(row.time, number)).readable:
        return recorded
    if told := _last_stated(text, number):
        return told
    planned = Dated(planned_value(context, number, "time_anchor"), number)
    return planned if planned.readable else None


def previous_time(context: ChapterContext) -> Dated | None:
    """When the last dated chapter before this one ends, ignoring flashbacks."""
    for number in range(context.number - 1, max(0, context.number - 1 - LOOK_BACK), -1):
        time = end_time(context, number)
        if time and in_sequence(context, number):
            return time
    return None


def chapter_time(context: ChapterContext) -> Dated | None:
    """The chapter's time by its commit, or else by its outline."""
    planned = planned_value(context, context.number, "time_anchor")
    given = (Dated(words, context.number) for words in (context.time, planned))
    return next((each for each in given if each.readable), None)


def _only_quoted(context: ChapterContext, time: Dated) -> bool:
    """Whether the text gives this date only in documents or in talk of the past, and never as today.

    A model that reads the facts may take such a date for the chapter's own.
    """
    day = re.search(_DAY, time.words)
    if not day or day[0] not in context.text:
        return False
    for found in re.finditer(re.escape(day[0]), context.text):
        clause = context.story.clause_at(found.start())
        sentence = context.text[slice(*sentence_at(context.text, *found.span()))]
        if clause:
            quoted = clause.written or not clause.actual or bool(_WRITTEN.search(sentence))
        else:
            quoted = not re.search("今[天日儿夜晚]|现在|眼下|已经?[是到]", sentence)
        if not quoted:
            return False
    return True


def _as_fact(context: ChapterContext, time: Dated) -> Fact:
    text = context.text if time.chapter == context.number else context.recent.get(time.chapter, "")
    date = re.search(_DATE, time.words)
    return passage_as_fact(time.chapter, sentence_with(text, date[0] if date else time.words) or time.words)


def backwards(context: ChapterContext) -> Iterator[Finding]:
    if not in_sequence(context, context.number):
        return
    last, warned = previous_time(context), False
    gap = story_time.duration(context.outline.value("time_gap")) if context.outline else None

    def earlier(before: Dated, now: Dated, upto: int) -> bool:
        leap = now.moment.year is None and (
            _LEAP.search(context.text, 0, upto) or (gap and gap[1] > _LEAP_DAYS)
        )
        # Hours in prose are too vague to compare within one day.
        same_day = now.span and story_time.days_between(before.moment, now.moment) == (0, 0)
        return not leap and not same_day and story_time.backwards(before.moment, now.moment)

    first = last
    for now in narrated_dates(context.story, context.number):
        if now.readable and now.span:
            if last and earlier(last, now, now.span[1]):
                warned = True
                yield context.warn(
                    "time-backwards", now.span, _as_fact(context, last), now=now.words, then=last.words
                )
            elif now.moment.month or not last or now.moment.era == last.moment.era:
                last = now
    if first and not warned and (time := chapter_time(context)) and earlier(first, time, len(context.text)):
        if time.words == context.time and _only_quoted(context, time):
            return
        span, cited = context.find(time.words), _as_fact(context, first)
        yield context.warn("time-backwards", span, cited, about=time.words, now=time.words, then=first.words)
