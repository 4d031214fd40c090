"""What the author laid down for the whole book: its premise, its hard constraints and the world's rules."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial

from webnovel_tui.book.book import Book
from webnovel_tui.context import ranks
from webnovel_tui.context.lines import CAST, STORY, TASK, Authority, Line
from webnovel_tui.contracts import master
from webnovel_tui.interchange.bible import reading
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text import markdown
from webnovel_tui.text.prose import shorten

_PREMISE_HEADING = re.compile("一句话|故事简介|故事梗概|内容简介")
_INSTRUCTION_HEADING = "最初的想法"
_WORLD_PAGE = re.compile("世界|体系|规则|设定|背景|常识|物价|经济")
_MONEY = re.compile("货币|月[钱例俸]|物价|工钱|俸禄|汇率|[一二两三四五六七八九十百千\\d][块两文]|价")
_PRICES = re.compile("^[^：]*(?:价|货币|行情)")
_LENGTH, _MOST_NOTES = 200, 40
_NAME_WEIGHT, _MONEY_WEIGHT, _PRICES_WEIGHT, _RELEVANT = 3, 3, 20, 2


def _master_lines(book: Book) -> Iterator[tuple[str, str]]:
    """Each filled line of 总纲 outside its tables, under its own label or else its heading."""
    for heading, text in markdown.sections(master.master_outline(book)):
        for line in text.splitlines():
            pair = None if heading == _INSTRUCTION_HEADING else markdown.labelled(line)
            label, value = pair or (heading, markdown.unbullet(line))
            if value and not value.startswith(("|", "{")):
                yield label, value


def premise_lines(book: Book, constraints: Collection[str]) -> Iterator[Line]:
    line = partial(Line, part=TASK, authority=Authority.MASTER, source="premise", book_wide=True)
    shown = {
        "premise": "全书讲的是",
        "conflict": "全书的核心冲突",
        "hidden": "暗线（前文和章纲都没揭开的，不能点破）",
    }
    room = dict.fromkeys(shown, _LENGTH)
    for label, value in _master_lines(book):
        if _PREMISE_HEADING.search(label):
            kind = "premise"
        elif label == "核心冲突":
            kind = "conflict"
        elif "暗线" in label:
            kind = "hidden"
        else:
            continue
        if room[kind] > 0:
            room[kind] -= len(value)
            yield line(text=shorten(value, _LENGTH), group=shown[kind], rank=ranks.PREMISE, quote=value)
    for rule in constraints:
        yield line(text=rule, source="master", rank=ranks.HARD_CONSTRAINT, group="全书的硬约束")


def instruction_lines(book: Book, cast: Collection[Entity]) -> Iterator[Line]:
    """The sentences of the author's first instruction that are about these people and things."""
    names = ["主角", *(name for entity in cast for name in (entity.name, *entity.aliases))]
    for label, value in _master_lines(book):
        if label == _INSTRUCTION_HEADING:
            about = [one for one in re.split("[。；;！]", value) if any(name in one for name in names)]
            for sentence in about:
                yield Line(
                    part=CAST,
                    text=shorten(sentence.strip(), _LENGTH),
                    authority=Authority.MASTER,
                    source="premise",
                    rank=ranks.INSTRUCTION,
                    group="作者开书时交代",
                    quote=sentence.strip(),
                    key=f"instruction:{sentence[:20]}",
                )


def note_lines(
    book: Book, names: Collection[str], overlap: Callable[[str], int], *, has_money: bool
) -> Iterator[Line]:
    """The story bible's lines that are on nobody's card, the most relevant first.

    `overlap` counts the character pairs that a text shares with the chapter.
    """
    scored = []
    for note in reading.read(book).notes:
        score = overlap(note.text) + _NAME_WEIGHT * sum(name in note.text for name in names)
        if has_money and _MONEY.search(note.text):
            score += _PRICES_WEIGHT if _PRICES.search(note.text) else _MONEY_WEIGHT
        is_about_world = _WORLD_PAGE.search(note.page)
        # A ladder of ranks has its own line.
        if "→" not in note.text and (is_about_world or score >= _NAME_WEIGHT):
            scored.append((score, note))
    scored.sort(key=lambda entry: -entry[0])
    for place, (score, note) in enumerate(scored[:_MOST_NOTES]):
        yield Line(
            part=STORY,
            text=shorten(note.text, _LENGTH),
            authority=Authority.COMMITS,
            source="settings",
            rank=(ranks.RELEVANT_NOTE if score >= _RELEVANT else ranks.OTHER_NOTE) + place / 3,
            group=f"设定·{note.heading}",
            quote=note.text.rpartition("：")[2],
            key=f"note:{note.text[:20]}",
        )
