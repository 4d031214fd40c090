"""The index writer: a chapter's rows in `index.db`."""

from collections.abc import Iterable
from typing import Any

import apsw
from pydantic_core import to_json

from webnovel_tui.book.text import count
from webnovel_tui.commits.artifacts import as_uncertain
from webnovel_tui.commits.facts import Fact, facts_of
from webnovel_tui.commits.rulings import stored
from webnovel_tui.projections.fold import ALWAYS, Folded
from webnovel_tui.projections.index import SHIFT, bound

SAMPLE_SCORE, SAMPLE_LENGTH = 80, 200


def _json(data: object) -> str | None:
    return to_json(data).decode() if data else None


def write(db: apsw.Connection, chapter: Folded) -> str:
    number = chapter.number
    db.execute(
        """delete from facts where at >= :first and at < :end;
        delete from chapters where number = :number; delete from scenes where chapter = :number""",
        {"number": number, "first": number << SHIFT, "end": bound(number)},
    )
    db.executemany(
        "insert into facts values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (at, *fact[:8], _json(dict(fact.extra)), _other(fact))
            for at, fact in enumerate(chapter.facts, number << SHIFT)
        ],
    )
    if number != ALWAYS and (chapter.commit or chapter.problem):
        row = _row(chapter)
        db.execute(f"insert into chapters values ({', '.join('?' * len(row))})", row)
        db.executemany("insert into scenes values (?, ?, ?, ?, ?, ?, ?, ?)", _scenes(chapter))
    return "done" if chapter.accepted else "skipped"


def _other(fact: Fact) -> str | None:
    """The name or second entity by which the fact is also looked up."""
    if fact.kind in ("entity", "alias"):
        return fact.value or None
    named = fact.entities()
    return named[1] if len(named) > 1 else None


def _row(chapter: Folded) -> tuple[Any, ...]:
    commit, accepted = chapter.commit, chapter.accepted
    meta = commit.meta if commit else None
    return (
        chapter.number,
        chapter.id,
        *((meta.status, meta.text_sha256, meta.imported, meta.origin) if meta else ("", "", False, "")),
        bool(chapter.attempt),
        chapter.problem,
        meta.committed_at if meta else "",
        count(chapter.text),
        accepted.review_result.score if accepted else None,
        bool(accepted and accepted.meta.accrues_interest),
        *chapter.digest,
        _json(accepted.extraction_result.chapter_meta if accepted else None),
        _json({key: items for key, items in _notes(chapter).items() if items}),
    )


def _notes(chapter: Folded) -> dict[str, list[Any]]:
    notes: dict[str, list[Any]] = {"orphans": chapter.orphans}
    if latest := chapter.attempt or chapter.commit:
        for key in ("pending", "warnings"):
            items = map(as_uncertain, getattr(latest.disambiguation_result, key))
            notes[key] = [item.model_dump(exclude_defaults=True) for item in items]
    if accepted := chapter.accepted:
        held = facts_of(accepted, held=True)
        judged = chapter.ruled | {fact.key for fact in chapter.facts} if held else set()
        notes["held"] = [stored(fact) for fact in held if fact.key not in judged]
        issues = accepted.review_result.issues
        notes["waivers"] = [
            {"what": issue.description, "reason": issue.waived} for issue in issues if issue.waived
        ]
    return notes


def _scenes(chapter: Folded) -> Iterable[tuple[Any, ...]]:
    if accepted := chapter.accepted:
        good = (accepted.review_result.score or 0) >= SAMPLE_SCORE
        lines = chapter.text.split("\n")
        for place, scene in enumerate(accepted.extraction_result.scenes, 1):
            start, end = (max(0, min(line, len(lines))) for line in (scene.start_line, scene.end_line))
            sample = good and count("\n".join(lines[max(start - 1, 0) : end])) >= SAMPLE_LENGTH
            cast = to_json(scene.characters).decode()
            yield chapter.number, place, start, end, scene.location, scene.summary, cast, sample
