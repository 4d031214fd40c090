"""The five-part brief: all that the writer of a chapter is told, built by code within a budget."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from webnovel_tui.book.book import Book
from webnovel_tui.book.ideas import Idea
from webnovel_tui.context import craft, guidance, plans, ranks, selection
from webnovel_tui.context.cast import Cast
from webnovel_tui.context.entity_lines import EntityLines
from webnovel_tui.context.idea_lines import idea_lines
from webnovel_tui.context.lines import (
    CAST,
    CLOSING,
    CRAFT,
    STORY,
    TASK,
    Authority,
    Line,
    capped,
    fit,
    paragraphs,
)
from webnovel_tui.context.secrets import secret_lines
from webnovel_tui.context.story_so_far import (
    StorySoFar,
    death_scene,
    earlier_lines,
    recalled_lines,
    source_lines,
)
from webnovel_tui.context.thread_lines import ThreadLines
from webnovel_tui.contracts.refresh import Contracts
from webnovel_tui.errors import UserError
from webnovel_tui.facts.wording import term
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity
from webnovel_tui.projections.search.store import Hit
from webnovel_tui.text import prose
from webnovel_tui.text.numerals import stretches

PARTS = {TASK: "一、任务", STORY: "二、故事", CAST: "三、人物", CRAFT: "四、写法", CLOSING: "五、收尾"}
_BOOK_WIDE_TITLE = "## 全书不变的设定和写法"
_MAX_RANGES = 8
_STYLE_SHARE = 0.12
_MAX_VOICES, _MAX_SOURCES = 8, 3
# How many names and pairs of characters a fact shares with an outline that is about it.
_IN_PLAY = 2
_UNSETTLED = {"stale": "提交后改过", "rejected": "提交被退回", "draft": "还没提交", "planned": "还没写"}
UNSETTLED_ENDING = "，下面的事实未必包含其中的内容。"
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
    # Lines that someone has said, with their chapters.
    spoken: Callable[[Entity], Sequence[tuple[int, str]]] = lambda entity: ()
    last_brief: str = ""
    # More text to choose facts for, such as the issues that a rewrite must answer.
    focus: str = ""
    # Where the outline no longer fits what has been written.
    warnings: Sequence[str] = ()
    # All of the author's ideas, wherever they were sent.
    ideas: Sequence[Idea] = ()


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
    planned = plans.outline_words(outline) if outline else before.ending
    focus = f"{request.note}\n{planned}\n{request.focus}"
    # Whoever the last chapter ended on is still there when this one opens.
    ended_on = [
        one
        for mention in ledger.roster.mentions(before.handoff + before.ending, number - 1)
        for one in mention.ids
    ]
    cast = Cast(
        book,
        ledger,
        number,
        focus,
        also=selection.key_entity_ids(book, ledger, number),
        pins=request.pins,
        nearby=ended_on,
    )
    constraints = list(map(str, contracts.master.master_constraints.hard_constraints))
    past = [*earlier_lines(book, ledger, number, budget), *before.lines()]
    tone = list(craft.tone_lines(contracts))
    samples = list(guidance.sample_lines(book, number)) or list(_committed_sample(ledger, request))
    threads, secrets = (
        [line for _, line in ThreadLines(cast).lines()],
        [line for _, line in secret_lines(cast)],
    )
    in_play = _most_in_play([*threads, *secrets], cast)
    sources = [
        *death_scene(book, cast, request.text_of, before.ending),
        *source_lines(book, in_play, request.text_of, request.last_brief + before.ending.replace("\n", " ")),
    ]
    told = "\n".join(line.text for line in (*past, *samples, *sources) if not line.spare)
    hits = request.recall(focus) if focus.strip() else ()
    lines = [
        *_task_lines(book, contracts, request),
        *past,
        *plans.outline_lines(number, outline),
        *plans.planned_time(book, number, outline),
        *plans.beat_lines(book, number),
        *threads,
        *EntityLines(cast).lines(),
        *_voices(cast, request),
        *idea_lines(book, cast, request.ideas, budget),
        *secrets,
        *selection.setting_lines(book, ledger, cast, constraints, budget),
        *sources,
        *recalled_lines(book, hits, told, request.last_brief),
        *capped(guidance.style_lines(book, number), budget * _STYLE_SHARE),
        *tone,
        *guidance.contract_lines(contracts),
        *_pacing(ledger, number),
        *samples,
        *plans.closing_lines(book, number, outline),
        *plans.ahead_lines(book, number),
        *plans.later_use_lines(book, number, outline),
    ]
    advice = _with_pins(craft.craft_lines(contracts, cast.overlap), request.pins)
    lines = [
        *_with_pins(lines, request.pins),
        *(line for line in advice if line.authority is Authority.AUTHOR),
    ]
    room = budget - room - sum(len(f"## {title}\n无\n\n") for title in PARTS.values())
    kept, left_out = fit(lines, room)
    # Advice comes last, so that it is a share of what there is to tell and never displaces a fact.
    used = _length(kept)
    for_advice = int(used * craft.SHARE) - _length(tone)
    given, unused = fit(
        [line for line in advice if line.authority is not Authority.AUTHOR], min(room - used, for_advice)
    )
    kept, left_out = kept + given, left_out + unused
    sections = [
        "\n".join([f"## {title}", *(list(paragraphs(line for line in kept if line.part == part)) or ["无"])])
        for part, title in PARTS.items()
    ]
    return Brief("\n\n".join(sections) + "\n", sorted(kept, key=lambda line: line.part), left_out, budget)


def _with_pins(lines: Iterable[Line], pins: Collection[str]) -> list[Line]:
    return [
        replace(line, authority=Authority.AUTHOR, spare=False) if line.key and line.key in pins else line
        for line in lines
    ]


def _length(lines: Iterable[Line]) -> int:
    return sum(len(text) + 1 for text in paragraphs(lines))


def _most_in_play(lines: list[Line], cast: Cast) -> list[Line]:
    """The loops, promises, rules and secrets that the outline is about, one for each quotation."""
    quoted = {line.quote: line for line in lines if line.chapter and line.quote and not line.spare}
    others = [
        entity.name for entity in cast.on_stage() if not entity.protagonist and entity.id not in cast.guessed
    ]
    scores = {
        line: cast.overlap(line.text) + sum(name in line.text for name in others) for line in quoted.values()
    }
    return sorted((line for line in scores if scores[line] >= _IN_PLAY), key=lambda line: -scores[line])[
        :_MAX_SOURCES
    ]


def _voices(cast: Cast, request: Request) -> Iterator[Line]:
    for order, entity in enumerate(cast.on_stage()[:_MAX_VOICES]):
        for place, (chapter, words) in enumerate(request.spoken(entity)):
            yield Line(
                part=CAST,
                text=f"说过：“{words}”",
                authority=Authority.COMMITS,
                source="voice",
                rank=ranks.SPOKEN_LINE + 2 * place + order / 10,
                group=entity.name,
                chapter=chapter,
                quote=words,
                key=f"voice:{entity.id}:{place}",
            )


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
    for warning in request.warnings:
        yield Line(TASK, f"注意：{warning}", Authority.OUTLINE, "unsettled", rank=ranks.UNSETTLED_WARNING)
    for state, words in _UNSETTLED.items():
        if numbers := [number for number, found in request.unsettled.items() if found == state]:
            yield Line(
                part=TASK,
                text=f"注意：{_ranges(book, numbers)}{words}{UNSETTLED_ENDING}",
                authority=Authority.OUTLINE,
                source="unsettled",
                rank=ranks.UNSETTLED_WARNING,
                chapter=numbers[-1],
            )


def _ranges(book: Book, numbers: list[int]) -> str:
    runs, written = stretches(numbers), book.identities.written
    named = ["至".join(map(written, sorted({run[0], run[-1]}))) for run in runs[-_MAX_RANGES:]]
    return "、".join(named) + (f"等共{len(numbers)}章" if len(runs) > _MAX_RANGES else "")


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
