"""The state writer: `state.json`, the book as it stands after its last accepted chapter."""

from functools import lru_cache
from typing import Any

from pydantic_core import from_json

from webnovel_tui.book.book import Book
from webnovel_tui.contracts.store import put
from webnovel_tui.errors import UnreadableFile, UserError
from webnovel_tui.facts.attributes import LOCATION, REALM, attribute_of
from webnovel_tui.facts.threads import USUAL_SPAN, Thread
from webnovel_tui.projections.ledger import Ledger, NameQuestion
from webnovel_tui.storage import files

_parsed = lru_cache(maxsize=20_000)(from_json)


class StateFile:
    def __init__(self) -> None:
        # What was last written, with the file's stamp, to spare reading it back.
        self._written: tuple[str, dict[str, Any]] = "", {}

    def write(self, book: Book, ledger: Ledger) -> bool:
        """Returns whether the old file was damaged."""
        path, (stamp, written) = book.paths.state, self._written
        old = written if stamp and stamp == files.stamp(path) else _read_old(book)
        state = dict(old or {})
        for key, value in _document(book, ledger).items():
            kept = state.get(key)
            shared = key in ("project_info", "progress", "plot_threads") and isinstance(kept, dict)
            state[key] = {**kept, **value} if shared and kept else value
        files.write_json(path, state, durable=False)
        self._written = files.stamp(path), state
        return old is None


def _read_old(book: Book) -> dict[str, Any] | None:
    """The file on disk, for the keys that other tools and later releases keep there. None if damaged."""
    path = book.paths.state
    if not path.is_file():
        return {}
    try:
        old = files.read_json(path)
    except UnreadableFile:
        raise
    except UserError:
        old = None
    if isinstance(old, dict):
        return old
    files.set_aside(path, book.paths.damaged)
    return None


def _document(book: Book, ledger: Ledger) -> dict[str, Any]:
    config, latest = book.config, ledger.latest()
    rows = [row for row in ledger.chapters() if row.status]
    metas = ledger.index.rows(
        "select printf('%04d', number), meta from chapters where meta != '' order by number"
    )
    entities: dict[str, dict[str, Any]] = {}
    for entity_id, fields in ledger.fields().items():
        for field, (value, _) in fields.items():
            put(entities.setdefault(entity_id, {}), field, value)
    questions, volume = ledger.questions(), config.planned_volume(latest)
    return {
        "project_info": config.project.model_dump() | {"target_chapters": config.targets.chapters},
        "progress": {
            "current_chapter": latest,
            "total_words": sum(row.characters for row in rows),
            "last_updated": max((row.committed_at for row in rows), default="")[:19].replace("T", " "),
            "current_volume": volume.number if volume else config.default_volume(latest),
            "volumes_completed": [v.number for v in config.volumes if v.last <= latest and not v.ongoing],
            "volumes_planned": [
                {"volume": v.number, "chapters_range": f"{v.first}-{v.last}"} for v in config.volumes
            ],
            "chapter_status": {
                str(row.number): "chapter_committed" if row.status == "accepted" else "chapter_rejected"
                for row in rows
            },
        },
        "protagonist_state": _protagonist(ledger),
        "entity_state": entities,
        "plot_threads": {"foreshadowing": [_loop(thread) for thread in ledger.threads("loop")]},
        "strand_tracker": ledger.pacing().tracker(),
        "chapter_meta": {number: _parsed(meta) for number, meta in metas},
        "disambiguation_warnings": [_question(one) for one in questions if not one.pending],
        "disambiguation_pending": [_question(one) for one in questions if one.pending],
    }


def _question(question: NameQuestion) -> dict[str, Any]:
    details = question.item.model_dump(include={"mention", "candidates", "confidence", "context"})
    return {"chapter": question.chapter, "suggested_id": question.item.suggested} | details


def _protagonist(ledger: Ledger) -> dict[str, Any]:
    state: dict[str, Any] = {"name": "", "power": {}, "location": {}, "golden_finger": {}, "attributes": {}}
    if hero := ledger.roster.protagonist():
        for field, (value, fact) in ledger.fields(None, hero.id).get(hero.id, {}).items():
            usual = {REALM: "power.realm", LOCATION: "location.current"}.get(attribute_of(field), field)
            known = "." in usual and isinstance(state.get(usual.split(".")[0]), dict)
            put(state, usual if known else f"attributes.{usual}", value)
            if usual == "location.current":
                state["location"]["last_chapter"] = fact.chapter
        state |= {"name": hero.name, "entity_id": hero.id}
    return state


def _loop(thread: Thread) -> dict[str, Any]:
    closing = thread.closing
    return {
        "content": thread.content,
        "status": "已回收" if closing else "未回收",
        "tier": thread.tier,
        "planted_chapter": thread.planted,
        "target_chapter": thread.due or thread.planted + USUAL_SPAN,
        "resolved_chapter": closing.chapter if closing else None,
    }
