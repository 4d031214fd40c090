"""webnovel-writer's state, summaries and table rows. Models wrote much of them, so no shape is trusted."""

import json
import math
import re
from collections import defaultdict
from typing import Any

from webnovel_tui.book.config import PROJECT_SECTIONS
from webnovel_tui.facts.kinds import as_text
from webnovel_tui.interchange.extraction import Unused
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout
from webnovel_tui.text.numerals import NUMBER, parse_number

Row = dict[str, Any]

TABLES = (
    "chapters scenes appearances entities aliases state_changes relationships relationship_events"
    " override_contracts chase_debt debt_events chapter_reading_power review_metrics invalid_facts samples"
)
_SUMMARY = re.compile(r"(?:ch(?:apter)?[-_]?|第)?(\d{1,9})章?(?:[-_]?(?:summary|摘要))?\.md", re.IGNORECASE)
_LOOP_LISTS = ("foreshadowing", "active_threads", "open_loops", "resolved_threads")
# The keys of state.json that adoption reads, or that hold nothing of the story.
_KNOWN_KEYS = (
    "progress protagonist_state protagonist entity_state strand_tracker chapter_meta disambiguation_warnings"
    " disambiguation_pending relationships structured_relationships review_checkpoints title genre author"
    " version schema_version created_at updated_at last_updated current_chapter"
    " world_settings.factions world_settings.locations"
)
# Files in .webnovel/ that hold something of the story, and are not read.
_UNREAD_FILES = ("project_memory.json", "archive/characters.json")


def whole(value: Any) -> int:
    """The number in 12, "0012" or "第十二章"; 0 if there is none."""
    found = re.search(NUMBER, as_text(value))
    return (parse_number(found[0]) or 0) if found else 0


def real(value: Any, default: float = 0.0) -> float:
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else default


def mapping(value: Any, *path: str) -> Row:
    for key in path:
        value = mapping(value).get(key)
    return value if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def records(value: Any) -> list[Row]:
    return [item for item in listed(value) if isinstance(item, dict)]


def unpacked(column: Any) -> Any:
    """A column of JSON text. Anything else in it stays as it is."""
    try:
        return json.loads(column)
    except (TypeError, ValueError):
        return column


class LegacyStores:
    def __init__(self, paths: Layout, tables: dict[str, list[Row]]) -> None:
        self.tables = defaultdict(list, tables)
        self.state = mapping(files.read_json(paths.state, hand_edited=True))
        self.read_keys = {*_KNOWN_KEYS.split(), *PROJECT_SECTIONS}
        # The rows of state.json that could not be understood.
        self.unused: list[Unused] = []
        self._unread_files = [
            name for name in _UNREAD_FILES if files.bytes_if_any(paths.stores / name).strip(b"[]{} \r\n")
        ]
        self.summaries = {
            int(found[1]): files.read_text(path)
            for path in sorted(paths.summaries.glob("*.md"))
            if (found := _SUMMARY.fullmatch(path.name))
        }
        retired = paths.stores / "archive" / "plot_threads.json"
        self.foreshadowing = [
            _unwrapped(item) for item in records(files.read_json(retired) if retired.exists() else [])
        ]
        for name in _LOOP_LISTS:
            self._add_loops(name, self.state.get(name))
            self._add_loops(f"plot_threads.{name}", mapping(self.state, "plot_threads").get(name))
        self._add_loops("plot_threads", self.state.get("plot_threads"))

    def _add_loops(self, key: str, given: Any) -> None:
        if isinstance(given, list):
            self.read_keys.add(key)
            status = {"status": "resolved"} if "resolved" in key else {}
            self.foreshadowing += [
                status | (one if isinstance(one, dict) else {"content": one}) for one in given
            ]

    def set_aside(self, where: str, row: Any) -> None:
        if row:
            self.unused.append(Unused(section=f"state.json: {where}", row=row))

    def unread(self) -> list[str]:
        """The names of the parts that hold something, and that nothing has read."""
        keys = []
        for key, value in self.state.items():
            if key in ("world_settings", "plot_threads") and isinstance(value, dict):
                keys += [f"{key}.{inner}" for inner, part in value.items() if part]
            elif value and not key.startswith("_"):
                keys.append(key)
        return [f"state.json: {key}" for key in keys if key not in self.read_keys] + self._unread_files

    def status(self, number: int) -> str:
        return as_text(mapping(self.state, "progress", "chapter_status").get(str(number)))

    def indexed(self) -> set[int]:
        """The chapters whose facts the tables hold."""
        tables = ("chapters", "scenes", "appearances", "state_changes")
        return {whole(row["chapter"]) for table in tables for row in self.tables[table]}

    def finished(self) -> set[int]:
        """The chapters that the tool has read, by any sign that it left."""
        statuses = {whole(n): s for n, s in mapping(self.state, "progress", "chapter_status").items()}
        committed = {number for number, status in statuses.items() if status == "chapter_committed"}
        return (self.indexed() | committed | self.summaries.keys()) - {0}

    def passed(self, number: int) -> bool:
        """v5 keeps no status for a chapter: it is done once the book has moved past it."""
        progress = mapping(self.state, "progress")
        sections = (progress, self.state, *(mapping(self.state, name) for name in PROJECT_SECTIONS))
        given = (section.get("current_chapter") for section in sections)
        return not self.status(number) and number <= whole(next(filter(None, given), 0))


def _unwrapped(item: Row) -> Row:
    """A retired record, bare or inside a note of when it was retired."""
    return next((inner for inner in (item, *item.values()) if "content" in mapping(inner)), {})
