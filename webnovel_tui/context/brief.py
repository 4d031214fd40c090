"""The five-part brief: all that the writer of a chapter is told, built by code within a budget."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from webnovel_tui.book.book import Book
from webnovel_tui.book.outlines import Outline, unlabelled
from webnovel_tui.context import guidance
from webnovel_tui.context.guidance import CRAFT, capped
from webnovel_tui.context.lines import STORY, Authority, Line, fit, paragraphs
from webnovel_tui.context.relevant_facts import Relevant
from webnovel_tui.contracts.refresh import Contracts
from webnovel_tui.errors import UserError
from webnovel_tui.facts.attributes import LOCATION
from webnovel_tui.facts.wording import term
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.search.store import Hit
from webnovel_tui.text import prose as prose
from webnovel_tui.text.numerals import stretches

PARTS = {1: "一、任务", 2: "二、故事", 3: "三、人物", 4: "四、写法", 5: "五、收尾"}
_STANDING_TITLE = "## 全书不变的设定和写法"
_ENDING, _LONG_ENDING = 260, 700
_RECAPS, _RECALLED, _RANGES = 3, 3, 8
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
        standing = [row for row in paragraphs(line for line in self.lines if line.standing) if row in rows]
        rest = (row for row in rows if row not in standing)
        return "\n".join([_STANDING_TITLE, *standing, "", *rest]) if standing else self.text


def build(book: Book, ledger: Ledger, contracts: Contracts, request: Request, room: int = 0) -> Brief:
    """`room` is kept free for the author's own additions."""
    number, budget = request.number, book.config.targets.brief_characters
    outline, before = book.filled_outline(number), StorySoFar(book, ledger, number)
    planned = _plan_words(outline) if outline else before.ending
    focus = f"{request.note}\n{planned}"
    also = [
        e.id
        for name in (outline.items("key_entities") if outline else ())
        for e in ledger.roster.find(name, number - 1)
    ]
    relevant = Relevant(book, ledger, number, focus, also, request.pins)
    places = [fact.value for one in relevant.cast if (fact := ledger.get(one, LOCATION, number - 1))][:1]
    lines = [
        *_commission(book, contracts, request),
        *before.lines(),
        *_plan(number, outline),
        *_planned_time(book, number, outline),
        *(line for _, line in relevant.threads()),
        *capped(
            guidance.world_lines(
                book, " ".join([focus, *(ledger.roster.name(p, number - 1) for p in places)])
            ),
            budget * 0.07,
        ),
        *_recalled(book, request, focus),
        *relevant.people(),
        *(line for _, line in relevant.secrets()),
        *capped(guidance.setting_lines(book, relevant.cast.values(), focus), budget * 0.15),
        *capped(guidance.style_lines(book, number), budget * 0.12),
        *guidance.contract_lines(contracts),
        *_pacing(ledger, number),
        *(list(guidance.sample_lines(book, number)) or _own_sample(ledger, request)),
        *_closing(outline),
    ]
    lines = [
        replace(line, authority=Authority.AUTHOR, spare=False)
        if line.key and line.key in request.pins
        else line
        for line in lines
    ]
    kept, left_out = fit(lines, budget - room - sum(len(title) + 6 for title in PARTS.values()) - len(PARTS))
    sections = [
        "\n".join([f"## {title}", *(list(paragraphs(line for line in kept if line.part == part)) or ["无"])])
        for part, title in PARTS.items()
    ]
    return Brief("\n\n".join(sections) + "\n", sorted(kept, key=lambda line: line.part), left_out, budget)


def _plan_words(outline: Outline) -> str:
    """Without its labels, which every outline shares."""
    return "\n".join(map(unlabelled, outline.text.splitlines()))


def _commission(book: Book, contracts: Contracts, request: Request) -> Iterator[Line]:
    info, chapter = book.config.project, contracts.chapter
    genre = info.genre_label or info.genre
    heading = book.heading(request.number).removeprefix("# ")
    genre, length = f"（{genre}）" if genre else "", book.config.targets.chapter_characters
    text = f"写《{book.title}》{genre}{heading}，正文约{length}字。"
    yield Line(1, prose.shorten(text, 200), Authority.AUTHOR, "book", -1)
    for place, note in enumerate(filter(str.strip, request.note.splitlines())):
        yield Line(
            1, f"作者的要求（最优先）：{note}" if not place else note, Authority.AUTHOR, "note", place / 1000
        )
    if (focus := chapter["override_allowed"].get("chapter_focus")) and focus != chapter["meta"].get(
        "outline_focus"
    ):
        yield Line(1, f"本章重点：{focus}", Authority.AUTHOR, "master", 1)
    for state, words in _UNSETTLED.items():
        if numbers := [number for number, found in request.unsettled.items() if found == state]:
            text = f"注意：{_ranges(book, numbers)}{words}，下面的事实未必包含其中的内容。"
            yield Line(1, text, Authority.OUTLINE, "unsettled", -1, chapter=numbers[-1])


def _ranges(book: Book, numbers: list[int]) -> str:
    runs, written = stretches(numbers), book.identities.written
    named = ["至".join(map(written, sorted({run[0], run[-1]}))) for run in runs[-_RANGES:]]
    return "、".join(named) + (f"等共{len(numbers)}章" if len(runs) > _RANGES else "")


def _plan(number: int, outline: Outline | None) -> Iterator[Line]:
    if outline is None:
        way = "顺着上一章的结尾往下写" if number > 1 else "这是全书的开篇"
        yield Line(STORY, f"本章没有章纲：{way}。", Authority.OUTLINE, "outline")
        return
    yield Line(STORY, "章纲原文：", Authority.OUTLINE, "outline")
    for place, line in enumerate(outline.filled_lines()):
        yield Line(STORY, line, Authority.OUTLINE, "outline", place, quote=line.strip())
    yield Line(STORY, "", Authority.OUTLINE, "outline")


def _planned_time(book: Book, number: int, outline: Outline | None) -> Iterator[Line]:
    if (
        outline
        and not outline.value("time_anchor")
        and (time := book.planned_times(book.volume_of(number)).get(number))
    ):
        parts = (
            ("时间", time.anchor),
            ("章内跨度", time.span),
            ("距上章", time.gap),
            ("倒计时", time.countdown),
        )
        yield from (
            Line(STORY, f"{label}：{value}", Authority.MASTER, "timeline", 2, "时间线")
            for label, value in parts
            if value
        )


class StorySoFar:
    def __init__(self, book: Book, ledger: Ledger, number: int) -> None:
        self._number, self._written = number - 1, book.identities.written
        self._rows = [row for row in ledger.recent(self._number, _RECAPS) if row.summary or row.hook]
        self._last = self._rows[-1] if self._rows and self._rows[-1].number == self._number else None
        written = prose.body(book.text(self._number)) if self._number else ""
        # With no summary, as after an import, more of the text must do its work.
        self.ending = _tail(written, _ENDING if self._last and self._last.summary else _LONG_ENDING)

    def lines(self) -> Iterator[Line]:
        for row in self._rows:
            if row.summary:
                rank = -1 if row is self._last else 6 + self._number - row.number
                text = f"- {self._written(row.number)}：{prose.shorten(row.summary, 220)}"
                yield Line(
                    STORY,
                    text,
                    Authority.COMMITS,
                    "summary",
                    min(rank, 20),
                    chapter=row.number,
                    key=f"summary:{row.number}",
                )
        if last := self._last:
            where = "，".join(filter(None, (last.time, last.location)))
            for label, value in (("结束于", where), ("留下的钩子", last.hook), ("要接上", last.handoff)):
                if value:
                    yield Line(
                        STORY,
                        f"{label}：{prose.shorten(value, 100)}",
                        Authority.COMMITS,
                        "summary",
                        -2,
                        "上一章",
                        last.number,
                    )
        if self.ending:
            quote = next(prose.sentences(self.ending), "")
            yield Line(
                STORY,
                f"- 上一章的结尾：{self.ending}",
                Authority.COMMITS,
                "ending",
                -3,
                "",
                self._number,
                quote,
            )


def _tail(text: str, length: int) -> str:
    """The last whole sentences that fit."""
    flat = " ".join(text[-4 * length :].split())
    first = next(prose.sentences(flat[-length:]), "") if len(flat) > length else ""
    return flat[-length:].strip().removeprefix(first).strip() or flat[-length:]


def _recalled(book: Book, request: Request, focus: str) -> Iterator[Line]:
    seen = {request.number - 1}
    for hit in request.recall(focus) if focus.strip() else ():
        if hit.kind != "fact" and hit.chapter not in seen and len(seen) <= _RECALLED:
            seen.add(hit.chapter)
            start = hit.text.rfind("\n", 0, hit.best_span[0]) + 1
            text = prose.shorten(hit.text[max(start, hit.best_span[0] - 80) :], 150)
            quote = next(prose.sentences(hit.text[start:]), "")
            yield Line(
                STORY,
                f"- {book.identities.written(hit.chapter)}写过：{text}",
                Authority.COMMITS,
                "recall",
                24 + len(seen),
                "",
                hit.chapter,
                quote,
                f"recall:{hit.id}",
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
    return (
        Line(CRAFT, prose.shorten(text, 100), Authority.COMMITS, "pacing", 4, "节奏提醒") for text in texts
    )


def _own_sample(ledger: Ledger, request: Request) -> Iterator[Line]:
    for scene in ledger.samples(request.number - 2, 1):
        try:
            lines = prose.body(request.text_of(scene.chapter)).split("\n")[
                max(scene.start_line - 1, 0) : scene.end_line
            ]
        except UserError:
            continue  # The ledger already reports the lost snapshot.
        text = f"- 文风样例（学语气，不照抄）：{prose.shorten(' '.join(lines), guidance.SAMPLE_LENGTH)}"
        yield Line(CRAFT, text, Authority.COMMITS, "sample", 50, chapter=scene.chapter)


def _closing(outline: Outline | None) -> Iterator[Line]:
    fields = (
        ("写到这里就停", "cen"),
        ("章末钩子", "hook"),
        ("留着别回答", "chapter_end_open_question"),
        ("本章不能写", "forbidden_zones"),
    )
    for label, key in fields:
        if outline and (value := outline.value(key)):
            yield Line(5, f"- {label}：{value}", Authority.OUTLINE, "outline", 1000, quote=value)
    yield Line(5, "- 停在事情还悬着的地方，不总结，不预告。", Authority.REASONING, "reasoning")
