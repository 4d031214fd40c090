"""The brief's lines from the plans: this chapter's outline and beat, what comes next, and how to end."""

import re
from collections.abc import Iterator
from functools import partial

from webnovel_tui.book.book import Book
from webnovel_tui.book.outlines import Outline, unlabelled
from webnovel_tui.context import ranks
from webnovel_tui.context.lines import CLOSING, STORY, Authority, Line
from webnovel_tui.contracts.master import master_outline
from webnovel_tui.text import markdown
from webnovel_tui.text.numerals import NUMBER, number_in, parse_number
from webnovel_tui.text.prose import shorten

_CHAPTERS = re.compile(rf"第\s*({NUMBER})\s*章?\s*(?:[-–—~～至到、]\s*第?\s*({NUMBER})\s*)?章")
# The fields shown, and their greatest length, for the next chapter and for the one after it.
_AHEAD = (
    (("goal", "must_cover_nodes", "obstacles", "cost", "payoff"), 200),
    (("goal", "must_cover_nodes", "obstacles"), 110),
)
_GAINED = re.compile(r"(?:学会|习得|练成|领悟|觉醒|得到|获得)[ |了]*(\w{2,8})(?!\w)")
_LOOKED_AHEAD, _NEEDED_LENGTH = 30, 60
_BEAT_LENGTH, _MOST_BEATS = 150, 3
_NOT_YET = "只作铺垫，不能提前写出或点破"
_CLOSING_FIELDS = (
    ("写到这里就停", "cen"),
    ("章末钩子", "hook"),
    ("留着别回答", "chapter_end_open_question"),
    ("本章不能写", "forbidden_zones"),
)


def outline_words(outline: Outline) -> str:
    """Without its labels, which every outline shares."""
    return "\n".join(map(unlabelled, outline.text.splitlines()))


def outline_lines(number: int, outline: Outline | None) -> Iterator[Line]:
    line = partial(Line, part=STORY, authority=Authority.OUTLINE, source="outline")
    if outline is None:
        way = "顺着上一章的结尾往下写" if number > 1 else "这是全书的开篇"
        yield line(text=f"本章没有章纲：{way}。")
        return
    if outline.span and outline.shared:
        share = f"下面是{len(outline.span)}章合用的章纲，本章是其中的第{number - outline.span.start + 1}个"
        yield line(text=f"{share}：接着前文，只写属于本章的一段。")
    yield line(text="章纲原文：")
    for place, text in enumerate(outline.filled_lines()):
        yield line(text=text, rank=place, quote=text.strip())
    yield line(text="")


def planned_time(book: Book, number: int, outline: Outline | None) -> Iterator[Line]:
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


def ahead_lines(book: Book, number: int) -> Iterator[Line]:
    """What the next chapters are planned to do, so that this one leaves room for it."""
    for later, (fields, length) in enumerate(_AHEAD, number + 1):
        if not (outline := book.filled_outline(later)):
            return
        if outline.span and number in outline.span:
            continue
        planned = "；".join(filter(None, map(outline.value, fields)))
        if not planned:
            planned = " ".join(map(markdown.unbullet, outline.filled_lines()[1:])).strip()
        if outline.goal not in planned:
            planned = "；".join(filter(None, (outline.goal, planned)))
        if planned:
            needed = "、".join(outline.items("key_entities"))
            planned = shorten(planned, length) + (
                f"（要用到{shorten(needed, _NEEDED_LENGTH)}）" if needed else ""
            )
            yield Line(
                part=CLOSING,
                text=f"{book.identities.written(later)}：{planned}",
                authority=Authority.COMMITS,
                source="ahead",
                rank=ranks.NEXT_CHAPTER + (later - number),
                group=f"后面的安排（{_NOT_YET}）",
                key=f"ahead:{later - number}",
            )


def later_use_lines(book: Book, number: int, outline: Outline | None) -> Iterator[Line]:
    """What later outlines do with a skill or thing that is gained here, so that it is made fit for that."""
    gained = dict.fromkeys(_GAINED.findall(outline.text)) if outline else {}
    forbidden = outline.value("forbidden_zones") if outline else ""
    for name in (name for name in gained if name not in forbidden):
        for later in range(number + 1, number + 1 + _LOOKED_AHEAD):
            if not (planned := book.filled_outline(later)):
                break
            steps = (planned.value(key) for key in ("goal", "payoff", "cbn", "cpns", "cen"))
            if uses := [step for step in steps if name in step]:
                use = shorten("；".join(uses), _BEAT_LENGTH)
                yield Line(
                    part=CLOSING,
                    text=f"{name}到{book.identities.written(later)}要用：{use}",
                    authority=Authority.COMMITS,
                    source="ahead",
                    rank=ranks.NEXT_CHAPTER,
                    group=f"后面的安排（{_NOT_YET}）",
                    key=f"use:{name}",
                )
                break


def beat_lines(book: Book, number: int) -> Iterator[Line]:
    """The lines of the volume's beat sheet, and of 总纲's table of loops, that name this chapter."""
    shown = book.identities.ordinal(number)
    found: list[tuple[int, str]] = []
    for heading, text in markdown.sections(book.volume_text(book.volume_of(number), "节拍表")):
        for said in text.splitlines():
            spans = [span for span in _spans(said) or _spans(heading) if shown in span]
            if spans and not said.startswith(">") and said.strip("|-: "):
                cells = [cell.strip() for cell in markdown.unbullet(said).split("|")]
                words = "；".join(cell for cell in cells if cell and not cell.isdigit())
                title = re.sub(r"^[\d).、\s]+", "", heading)
                found.append((min(map(len, spans)), f"{title}：{shorten(words, _BEAT_LENGTH)}"))
    own = book.outline(number)
    for wider in book.outlines_covering(number):
        if wider.span and wider.shared and wider != own:
            words = "；".join(
                filter(None, (markdown.unbullet(one.lstrip("# ")) for one in wider.filled_lines()))
            )
            found.append((len(wider.span), shorten(words.replace("**", ""), _BEAT_LENGTH)))
    texts = [text for _, text in sorted(found, key=lambda entry: entry[0])]
    line = partial(Line, part=STORY, authority=Authority.COMMITS, source="beat")
    for place, text in enumerate(texts):
        group = "本章所在的节拍（章纲之外的部分，只作铺垫）"
        yield line(
            text=text,
            rank=ranks.BEAT + place,
            group=group,
            key=f"beat:{text[:20]}",
            spare=place >= _MOST_BEATS,
        )
    for row in markdown.tables(master_outline(book)):
        content, due = row.get("伏笔内容", ""), row.get("回收章", "")
        if content and "卷" not in row.get("埋设章", "") and number_in(row.get("埋设章", "")) == shown:
            text = f"- 本章要埋下，以后才回收：{shorten(content, _BEAT_LENGTH)}"
            yield line(text=text, rank=ranks.BEAT, key=f"plant:{content[:20]}")
        elif content and "卷" not in due and number_in(due) == shown:
            text = f"- 总纲定在本章回收：{shorten(content, _BEAT_LENGTH)}"
            yield line(text=text, rank=ranks.BEAT, key=f"plant:{content[:20]}")


def _spans(text: str) -> list[range]:
    pairs = (
        (parse_number(first) or 0, parse_number(last or first) or 0)
        for first, last in _CHAPTERS.findall(text)
    )
    return [range(first, last + 1) for first, last in pairs]


def closing_lines(book: Book, number: int, outline: Outline | None) -> Iterator[Line]:
    for label, key in _CLOSING_FIELDS:
        value = outline.value(key) if outline else ""
        if value and not re.match("无(?:$|[，,。（( -])", value):
            yield Line(
                part=CLOSING,
                text=f"- {label}：{value}",
                authority=Authority.OUTLINE,
                source="outline",
                rank=ranks.CLOSING_FIELD,
                quote=value,
            )
    volume = book.outlined_config.planned_volume(number)
    if number == book.config.final_chapter:
        text = "这是全书的最后一章：收住主线，交代主要人物的去向，不留新的悬念。"
    elif volume and number == volume.last and not volume.ongoing:
        text = (
            f"这是第{volume.number}卷的最后一章：了结本卷的冲突，再留一个通向下一卷的口子。不总结，不预告。"
        )
    else:
        text = "停在事情还悬着的地方，不总结，不预告。"
    yield Line(part=CLOSING, text=f"- {text}", authority=Authority.MASTER, source="book")
