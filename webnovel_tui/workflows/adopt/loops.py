"""Converting loops (伏笔) from state.json and from the summaries, which word the same loop differently."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from webnovel_tui.commits.commit import Commit
from webnovel_tui.facts.kinds import ThreadStep, as_text
from webnovel_tui.interchange.legacy_stores import LegacyStores, Row, whole
from webnovel_tui.interchange.rows import pick
from webnovel_tui.projections.search.query import letters, pairs
from webnovel_tui.storage import files
from webnovel_tui.workflows.adopt.record import AdoptedRecord

_BULLET = re.compile(r"^\s*[-*•]?\s*[\[【](埋设|回收)[\]】][ \t:：]*(\S.*?)\s*$", re.MULTILINE)
# A remark may follow the word: 已回收（第2章）. 回收中 is not paid yet.
_PAID = re.compile(
    r"\W*(?:(?:已经?)?(?:回收|完成|解决)|已(?:揭[晓示开]|兑现|关闭|了结)|resolved|done|completed?|closed|paid(?:.off)?)"
    r"(?!\w)",
    re.IGNORECASE,
)
_REFERENCE_KEY = re.compile("clos|resolv|ref|event|loop|promise")
_PLANTED = (
    "planted_chapter",
    "planted_in",
    "planted",
    "埋设章节",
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


def follow_event_ids(commits: Iterable[Commit]) -> None:
    """A closing may cite the event that opened its loop or promise, and give the outcome as its content.

    Threads are matched by their words, so it takes the opening's, and its own become its note.
    """
    openings: dict[str, list[ThreadStep]] = defaultdict(list)
    closings = []
    for commit in commits:
        for event in commit.extraction_result.accepted_events if commit.accepted else ():
            for step in event.facts():
                if isinstance(step, ThreadStep) and step.opens and event.event_id:
                    openings[event.event_id].append(step)
                elif isinstance(step, ThreadStep) and step.step == "close":
                    closings.append((event, step))
    for event, step in closings:
        ids = {as_text(value) for key, value in event.payload.items() if _REFERENCE_KEY.search(key)}
        cited = [opening for one in ids for opening in openings.get(one, ())]
        # Some agents count events from 1 in every chapter, and such an id says nothing.
        if len(cited) == 1 and (content := cited[0].content or cited[0].subject) != step.content:
            note = "；".join(filter(None, (step.content, step.note)))
            event.payload |= {"content": content, "note": note}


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
            status = as_text(pick(row, "status", "状态"))
            if _PAID.match(status) or row.get("resolved") is True:
                in_status = whole(status) if "章" in status else 0
                if number := whole(pick(row, "resolved_chapter", "resolved_in")) or in_status:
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
