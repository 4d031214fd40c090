"""Converting loops (伏笔) from state.json and from the summaries, which word the same loop differently."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from webnovel_tui.facts.kinds import ThreadStep, as_text
from webnovel_tui.interchange.legacy_stores import LegacyStores, Row, whole
from webnovel_tui.interchange.rows import pick
from webnovel_tui.projections.search.query import letters, pairs
from webnovel_tui.storage import files
from webnovel_tui.workflows.adopt.record import AdoptedRecord

_BULLET = re.compile(r"^\s*[-*•]?\s*[\[【](埋设|回收)[\]】][ \t:：]*(\S.*?)\s*$", re.MULTILINE)
_PAID = {"已回收", "已完成", "已解决", "完成", "resolved", "done", "complete", "completed", "closed", "回收"}
_PLANTED = (
    "planted_chapter",
    "added_chapter",
    "source_chapter",
    "start_chapter",
    "chapter_created",
    "chapter",
)
_CONTENT = ("content", "description", "desc", "thread_name", "name", "title", "text", "内容")
_DUE = ("target_chapter", "due_chapter", "deadline_chapter", "resolve_by_chapter", "target")
_MIN_SIMILARITY = 0.6


def _wording(content: str) -> frozenset[str]:
    """Its single characters and its pairs.

    `similarity.likeness` counts only pairs, and would miss a reordering: 是谁点的火把 and 点火把的是谁.
    """
    plain = letters(content) or content
    return frozenset((*plain, *pairs(plain)))


@dataclass
class _Loop:
    subject: str
    content: str
    planted: int
    wording: frozenset[str]
    closed: bool = False


def _most_similar(content: str, loops: Iterable[_Loop]) -> _Loop | None:
    wording = _wording(content)
    scored = ((2 * len(wording & loop.wording) / (len(wording) + len(loop.wording)), loop) for loop in loops)
    score, loop = max(scored, key=lambda entry: entry[0], default=(0, None))
    return loop if score >= _MIN_SIMILARITY else None


def convert(old: LegacyStores, record: AdoptedRecord) -> None:
    steps = [fact for fact in record.stated if isinstance(fact, ThreadStep) and fact.kind == "loop"]
    closes = [fact for fact in steps if fact.step == "close"]
    closed_by_commit = {fact.subject for fact in closes if not fact.content} | {
        fact.content for fact in closes
    }
    loops = [
        _Loop(
            fact.subject,
            fact.content,
            planted=fact.chapter,
            wording=_wording(fact.content),
            closed=bool(closed_by_commit & {fact.subject, fact.content}),
        )
        for fact in steps
        if fact.step == "open"
    ]
    by_content = {loop.content: loop for loop in loops}
    by_piece: dict[str, list[int]] = defaultdict(list)

    def index_wording(at: int) -> None:
        for piece in loops[at].wording:
            by_piece[piece].append(at)

    for at in range(len(loops)):
        index_wording(at)

    def event(number: int, kind: str, loop: _Loop, details: Row) -> None:
        payload = {"content": loop.content} | {key: value for key, value in details.items() if value}
        record.add(
            number, accepted_events=[{"event_type": kind, "subject": loop.subject, "payload": payload}]
        )

    def plant(content: str, number: int, details: Row) -> _Loop:
        subject = f"loop_{files.digest(content)[:8]}"
        loop = _Loop(
            subject, content, planted=number, wording=_wording(content), closed=content in closed_by_commit
        )
        by_content[content] = loop
        loops.append(loop)
        index_wording(len(loops) - 1)
        event(number, "open_loop_created", loop, details)
        return loop

    def pay(loop: _Loop | None, number: int) -> None:
        if loop and not loop.closed:
            loop.closed = True
            event(max(number, loop.planted), "open_loop_closed", loop, {})

    bullets = [
        (number, step, content)
        for number, summary in sorted(old.summaries.items())
        if number in record.from_stores
        for step, content in _BULLET.findall(summary)
        if content.strip("。") != "无"
    ]
    first_planted = {content: number for number, step, content in reversed(bullets) if step == "埋设"}
    undated = []
    for row in old.foreshadowing:
        if content := as_text(pick(row, *_CONTENT)).strip():
            details = {"tier": as_text(row.get("tier")), "expected_payoff": whole(pick(row, *_DUE))}
            planted = whole(pick(row, *_PLANTED)) or first_planted.get(content) or record.last
            loop = by_content.get(content) or plant(content, planted, details)
            if as_text(row.get("status")).lower() in _PAID:
                if number := whole(row.get("resolved_chapter")):
                    pay(loop, number)
                else:
                    undated.append(loop)
        else:
            old.set_aside("plot_threads", {key: value for key, value in row.items() if value})
    by_chapter = defaultdict(list)
    for loop in loops:
        by_chapter[loop.planted].append(loop)
    for number, step, content in bullets:
        if step == "回收":
            # Only those with a pair in common, since a long book has thousands.
            near = sorted({at for pair in pairs(letters(content)) or [content] for at in by_piece[pair]})
            pay(_most_similar(content, (loops[at] for at in near if loops[at].planted <= number)), number)
        elif content not in by_content and not _most_similar(content, by_chapter[number]):
            plant(content, number, {})
    for loop in undated:
        pay(loop, record.last)
