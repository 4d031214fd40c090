"""The five-part brief: all that the writer of a chapter is told, built by code within a budget."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from webnovel_tui.book.book import Book
from webnovel_tui.book.outlines import Outline, unlabelled
from webnovel_tui.context import guidance, ranks
from webnovel_tui.context.guidance import capped
from webnovel_tui.context.lines import CAST, CLOSING, CRAFT, STORY, TASK, Authority, Line, fit, paragraphs
from webnovel_tui.context.relevant_facts import RelevantFacts
from webnovel_tui.contracts.refresh import Contracts
from webnovel_tui.errors import UserError
from webnovel_tui.facts.attributes import LOCATION
from webnovel_tui.facts.wording import term
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.search.store import Hit
from webnovel_tui.text import prose as prose
from webnovel_tui.text.numerals import stretches

PARTS = {TASK: "一、任务", STORY: "二、故事", CAST: "三、人物", CRAFT: "四、写法", CLOSING: "五、收尾"}
_BOOK_WIDE_TITLE = "## 全书不变的设定和写法"
_ENDING_LENGTH, _LONG_ENDING_LENGTH = 260, 700
_MAX_SUMMARIES, _MAX_RECALLED, _MAX_RANGES = 3, 3, 8
# The largest share of the budget for each of these kinds of line.
_WORLD_SHARE, _BIBLE_SHARE, _STYLE_SHARE = 0.07, 0.15, 0.12
_UNSETTLED = {"stale": "提交后改过", "rejected": "提交被退回", "draft": "还没提交", "planned": "还没写"}
_SIGNALS = {
    "strand_long": "主线已连写{count}章，给人物和世界留些篇幅",
    "strand_absent": "{what}已有{count}章没出现，能带一笔就带一笔",
    "hook_repeated": "最近{count}章都用{what}收尾，换一种",
    "hook_weak": "最近{count}章的章末都偏软，本章要钩住人",
}


@dataclass(frozen=True)
class Request:
    number: int
    note: str = ""
    pins: Collection[str] = ()
    # Earlier chapters whose facts may be wrong or missing, with their states.
    unsettled: Mapping[int, str] = field(default_factory=dict)
    recall: Callable[[str], Sequence[Hit]] = lambda query: ()
    # The committed text of an earlier chapter.
    text_of: Callable[[int], str] = lambda number: ""


@dataclass(frozen=True)
class Brief:
    text: str
    lines: list[Line]
    left_out: list[Line]
    budget: int

    @property
    def for_model(self) -> str:
        """With the rows that hold for the whole book in front, since a provider's cache matches a prefix."""
        rows = self.text.split("\n")
        book_wide = [row for row in paragraphs(line for line in self.lines if line.book_wide) if row in rows]
        rest = (row for row in rows if row not in book_wide)
        return "\n".join([_BOOK_WIDE_TITLE, *book_wide, "", *rest]) if book_wide else self.text


def build(book: Book, ledger: Ledger, contracts: Contracts, request: Request, room: int = 0) -> Brief:
    """`room` is kept free for the author's own additions."""
    number, budget = request.number, book.config.targets.brief_characters
    outline, before = book.filled_outline(number), StorySoFar(book, ledger, number)
    planned = _outline_words(outline) if outline else before.ending
    focus = f"{request.note}\n{planned}"
    key_names = outline.items("key_entities") if outline else []
    key_ids = [entity.id for name in key_names for entity in ledger.roster.find(name, number - 1)]
    relevant = RelevantFacts(book, ledger, number, focus, also=key_ids, pins=request.pins)
    locations = [ledger.get(one, LOCATION, number - 1) for one in relevant.cast]
    place_names = [ledger.roster.name(fact.value, number - 1) for fact in locations if fact][:1]
    lines = [
        *_task_lines(book, contracts, request),
        *before.lines(),
        *_outline_lines(number, outline),
        *_planned_time(book, number, outline),
        *(line for _, line in relevant.threads()),
        *capped(guidance.world_lines(book, " ".join([focus, *place_names])), budget * _WORLD_SHARE),
        *_recalled(book, request, focus),
        *relevant.people(),
        *(line for _, line in relevant.secrets()),
        *capped(guidance.setting_lines(book, relevant.cast.values(), focus), budget * _BIBLE_SHARE),
        *capped(guidance.style_lines(book, number), budget * _STYLE_SHARE),
        *guidance.contract_lines(contracts),
        *_pacing(ledger, number),
        *(list(guidance.sample_lines(book, number)) or _committed_sample(ledger, request)),
        *_closing(outline),
    ]
    lines = [
        replace(line, authority=Authority.AUTHOR, spare=False)
        if line.key and line.key in request.pins
        else line
        for line in lines
    ]
    headings = sum(len(f"## {title}\n无\n\n") for title in PARTS.values())
    kept, left_out = fit(lines, budget - room - headings)
    sections = [
        "\n".join([f"## {title}", *(list(paragraphs(line for line in kept if line.part == part)) or ["无"])])
        for part, title in PARTS.items()
    ]
    return Brief("\n\n".join(sections) + "\n", sorted(kept, key=lambda line: line.part), left_out, budget)


def _outline_words(outline: Outline) -> str:
    """Without its labels, which every outline shares."""
    return "\n".join(map(unlabelled, outline.text.splitlines()))


def _task_lines(book: Book, contracts: Contracts, request: Request) -> Iterator[Line]:
    info, chapter = book.config.project, contracts.chapter
    genre = info.genre_label or info.genre
    heading = book.heading(request.number).removeprefix("# ")
    genre, length = f"（{genre}）" if genre else "", book.config.targets.chapter_characters
    from_author = partial(Line, part=TASK, authority=Authority.AUTHOR)
    text = f"写《{book.title}》{genre}{heading}，正文约{length}字。"
    yield from_author(text=prose.shorten(text, 200), source="book", rank=ranks.BOOK_TITLE)
    for place, note in enumerate(filter(str.strip, request.note.splitlines())):
        text = f"作者的要求（最优先）：{note}" if place == 0 else note
        yield from_author(text=text, source="note", rank=place * ranks.PER_NOTE_LINE)
    focus = chapter.override_allowed.chapter_focus
    if focus and focus != chapter.meta.outline_focus:
        yield from_author(text=f"本章重点：{focus}", source="master", rank=ranks.CHAPTER_FOCUS)
    for state, words in _UNSETTLED.items():
        if numbers := [number for number, found in request.unsettled.items() if found == state]:
            yield Line(
                part=TASK,
                text=f"注意：{_ranges(book, numbers)}{words}，下面的事实未必包含其中的内容。",
                authority=Authority.OUTLINE,
                source="unsettled",
                rank=ranks.UNSETTLED_WARNING,
                chapter=numbers[-1],
            )


def _ranges(book: Book, numbers: list[int]) -> str:
    runs, written = stretches(numbers), book.identities.written
    named = ["至".join(map(written, sorted({run[0], run[-1]}))) for run in runs[-_MAX_RANGES:]]
    return "、".join(named) + (f"等共{len(numbers)}章" if len(runs) > _MAX_RANGES else "")


def _outline_lines(number: int, outline: Outline | None) -> Iterator[Line]:
    line = partial(Line, part=STORY, authority=Authority.OUTLINE, source="outline")
    if outline is None:
        way = "顺着上一章的结尾往下写" if number > 1 else "这是全书的开篇"
        yield line(text=f"本章没有章纲：{way}。")
        return
    yield line(text="章纲原文：")
    for place, text in enumerate(outline.filled_lines()):
        yield line(text=text, rank=place, quote=text.strip())
    yield line(text="")


def _planned_time(book: Book, number: int, outline: Outline | None) -> Iterator[Line]:
    """The chapter's row of the volume's timeline, unless the outline gives the time itself."""
    if not outline or outline.value("time_anchor"):
        return
    time = book.planned_times(book.volume_of(number)).get(number)
    if not time:
        return
    cells = {"时间": time.anchor, "章内跨度": time.span, "距上章": time.gap, "倒计时": time.countdown}
    for label, value in cells.items():
        if value:
            yield Line(
                part=STORY,
                text=f"{label}：{value}",
                authority=Authority.MASTER,
                source="timeline",
                rank=ranks.PLANNED_TIME,
                group="时间线",
            )


class StorySoFar:
    """The latest summaries before chapter `number`, and how the previous chapter ended."""

    def __init__(self, book: Book, ledger: Ledger, number: int) -> None:
        self._number, self._written = number - 1, book.identities.written
        self._rows = [row for row in ledger.recent(self._number, _MAX_SUMMARIES) if row.summary or row.hook]
        self._last = self._rows[-1] if self._rows and self._rows[-1].number == self._number else None
        written = prose.body(book.text(self._number)) if self._number else ""
        # With no summary, as after an import, a longer stretch of the text is shown.
        self.ending = _tail(
            written, _ENDING_LENGTH if self._last and self._last.summary else _LONG_ENDING_LENGTH
        )

    def lines(self) -> Iterator[Line]:
        line = partial(Line, part=STORY, authority=Authority.COMMITS, source="summary")
        for row in self._rows:
            if row.summary:
                by_age = min(ranks.OLDER_SUMMARY + self._number - row.number, ranks.OLDEST_SUMMARY)
                yield line(
                    text=f"- {self._written(row.number)}：{prose.shorten(row.summary, 220)}",
                    rank=ranks.PREVIOUS_SUMMARY if row is self._last else by_age,
                    chapter=row.number,
                    key=f"summary:{row.number}",
                )
        if last := self._last:
            where = "，".join(filter(None, (last.time, last.location)))
            for label, value in (("结束于", where), ("留下的钩子", last.hook), ("要接上", last.handoff)):
                if value:
                    text = f"{label}：{prose.shorten(value, 100)}"
                    yield line(text=text, rank=ranks.PREVIOUS_HANDOFF, group="上一章", chapter=last.number)
        if self.ending:
            yield line(
                text=f"- 上一章的结尾：{self.ending}",
                source="ending",
                rank=ranks.PREVIOUS_ENDING,
                chapter=self._number,
                quote=next(prose.sentences(self.ending), ""),
            )


def _tail(text: str, length: int) -> str:
    """The last whole sentences that fit."""
    flat = " ".join(text[-4 * length :].split())
    first = next(prose.sentences(flat[-length:]), "") if len(flat) > length else ""
    return flat[-length:].strip().removeprefix(first).strip() or flat[-length:]


def _recalled(book: Book, request: Request, focus: str) -> Iterator[Line]:
    """Earlier passages that a search for `focus` finds, at most one from each chapter."""
    if not focus.strip():
        return
    seen = {request.number - 1}
    for hit in request.recall(focus):
        if hit.kind != "fact" and hit.chapter not in seen and len(seen) <= _MAX_RECALLED:
            seen.add(hit.chapter)
            start = hit.text.rfind("\n", 0, hit.best_span[0]) + 1
            text = prose.shorten(hit.text[max(start, hit.best_span[0] - 80) :], 150)
            yield Line(
                part=STORY,
                text=f"- {book.identities.written(hit.chapter)}写过：{text}",
                authority=Authority.COMMITS,
                source="recall",
                rank=ranks.RECALLED_PASSAGE + len(seen),
                chapter=hit.chapter,
                quote=next(prose.sentences(hit.text[start:]), ""),
                key=f"recall:{hit.id}",
            )


def _pacing(ledger: Ledger, number: int) -> Iterator[Line]:
    texts = [
        _SIGNALS[s.kind].format(count=s.chapters, what=term(s.subject, chinese=True))
        for s in ledger.pacing(number - 1).signals()
    ]
    owed = [debt for debt in ledger.debts(number - 1) if debt.owed and debt.due <= number + 2][-2:]
    texts += [
        f"还欠读者{term(debt.type, chinese=True)}：{debt.waiver['payback_plan'] or debt.reason}"
        for debt in owed
    ]
    for text in texts:
        yield Line(
            part=CRAFT,
            text=prose.shorten(text, 100),
            authority=Authority.COMMITS,
            source="pacing",
            rank=ranks.PACING,
            group="节奏提醒",
        )


def _committed_sample(ledger: Ledger, request: Request) -> Iterator[Line]:
    """A scene from an earlier chapter, as a style sample."""
    for scene in ledger.samples(request.number - 2, 1):
        try:
            lines = prose.body(request.text_of(scene.chapter)).split("\n")
        except UserError:
            continue  # The ledger already reports the lost snapshot.
        passage = " ".join(lines[max(scene.start_line - 1, 0) : scene.end_line])
        yield Line(
            part=CRAFT,
            text=f"- 文风样例（学语气，不照抄）：{prose.shorten(passage, guidance.SAMPLE_LENGTH)}",
            authority=Authority.COMMITS,
            source="sample",
            rank=ranks.COMMITTED_SAMPLE,
            chapter=scene.chapter,
        )


def _closing(outline: Outline | None) -> Iterator[Line]:
    fields = (
        ("写到这里就停", "cen"),
        ("章末钩子", "hook"),
        ("留着别回答", "chapter_end_open_question"),
        ("本章不能写", "forbidden_zones"),
    )
    for label, key in fields:
        if outline and (value := outline.value(key)):
            yield Line(
                part=CLOSING,
                text=f"- {label}：{value}",
                authority=Authority.OUTLINE,
                source="outline",
                rank=ranks.CLOSING_FIELD,
                quote=value,
            )
    text = "- 停在事情还悬着的地方，不总结，不预告。"
    yield Line(part=CLOSING, text=text, authority=Authority.REASONING, source="reasoning")
