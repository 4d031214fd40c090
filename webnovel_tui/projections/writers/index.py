"""The index writer: a chapter's rows in `index.db`."""

from collections.abc import Iterable
from typing import Any

import apsw
from pydantic_core import to_json

from webnovel_tui.commits.artifacts import as_uncertain
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.commits.rulings import stored
from webnovel_tui.facts import attributes, storage
from webnovel_tui.facts.accounts import entry_of
from webnovel_tui.facts.kinds import AccountEntry, Alias, Fact, Introduction, Knowledge, Secret, State
from webnovel_tui.facts.state import accumulates
from webnovel_tui.projections.index import SHIFT, bound
from webnovel_tui.projections.recorded_chapter import ALWAYS, RecordedChapter
from webnovel_tui.text.prose import count

SAMPLE_SCORE, SAMPLE_LENGTH = 80, 200


def _json(data: object) -> str | None:
    return to_json(data).decode() if data else None


def write(db: apsw.Connection, chapter: RecordedChapter) -> str:
    number = chapter.number
    db.execute(
        """delete from facts where at >= :first and at < :end;
        delete from chapters where number = :number; delete from scenes where chapter = :number""",
        {"number": number, "first": number << SHIFT, "end": bound(number)},
    )
    bodies = zip(chapter.facts, storage.documents(chapter.facts), strict=True)
    db.executemany(
        "insert into facts values (?, ?, ?, ?, ?, ?, ?)",
        [
            (at, fact.kind, fact.subject, _field(fact), _other(fact), _role(fact), _json(body))
            for at, (fact, body) in enumerate(bodies, number << SHIFT)
        ],
    )
    if number != ALWAYS and (chapter.commit or chapter.problem):
        row = _row(chapter)
        db.execute(f"insert into chapters values ({', '.join('?' * len(row))})", row)
        db.executemany("insert into scenes values (?, ?, ?, ?, ?, ?, ?, ?)", _scenes(chapter))
    return "done" if chapter.accepted else "skipped"


def _field(fact: Fact) -> str:
    return fact.field if isinstance(fact, State) else ""


def _role(fact: Fact) -> str | None:
    """Marks a fact that a query needs however old it is. Of states with no role, only the newest is read."""
    if isinstance(fact, Introduction):
        return "hero" if fact.protagonist else None
    if isinstance(fact, Secret | Knowledge):
        return "secret"
    if isinstance(fact, AccountEntry):
        return "amount"
    if not isinstance(fact, State):
        return None
    if fact.attribute is attributes.KNOWS:
        return "secret"
    if entry_of(fact, {}):
        return "counted" if fact.fate else "amount"
    return "member" if accumulates(fact) else None


def _other(fact: Fact) -> str | None:
    """The name or second entity by which the fact is also looked up."""
    if isinstance(fact, Introduction | Alias):
        return fact.name or None
    named = fact.entities()
    return named[1] if len(named) > 1 else None


def _row(chapter: RecordedChapter) -> tuple[Any, ...]:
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


def _notes(chapter: RecordedChapter) -> dict[str, list[Any]]:
    notes: dict[str, list[Any]] = {"orphans": chapter.orphans}
    if latest := chapter.attempt or chapter.commit:
        names = latest.disambiguation_result
        for key, items in (("pending", names.pending), ("warnings", names.warnings)):
            notes[key] = [as_uncertain(item).model_dump(exclude_defaults=True) for item in items]
        notes["unused"] = [row.model_dump() for row in latest.extraction_result.unused]
    if accepted := chapter.accepted:
        held = facts_of(accepted, held=True)
        decided = chapter.ruled | {fact.key for fact in chapter.facts} if held else set()
        notes["held"] = [stored(fact) for fact in held if fact.key not in decided]
        issues = accepted.review_result.issues
        notes["waivers"] = [
            {"what": issue.description, "reason": issue.waived} for issue in issues if issue.waived
        ]
    return notes


def _scenes(chapter: RecordedChapter) -> Iterable[tuple[Any, ...]]:
    if accepted := chapter.accepted:
        good = (accepted.review_result.score or 0) >= SAMPLE_SCORE
        lines = chapter.text.split("\n")
        for place, scene in enumerate(accepted.extraction_result.scenes, 1):
            start, end = (max(0, min(line, len(lines))) for line in (scene.start_line, scene.end_line))
            sample = good and count("\n".join(lines[max(start - 1, 0) : end])) >= SAMPLE_LENGTH
            characters = to_json(scene.characters).decode()
            yield chapter.number, place, start, end, scene.location, scene.summary, characters, sample
