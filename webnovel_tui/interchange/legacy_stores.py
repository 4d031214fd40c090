"""webnovel-writer's state, summaries and table rows. Models wrote much of them, so no shape is trusted."""

import json
import re
from collections import defaultdict
from typing import Any

from webnovel_tui.facts.kinds import as_text
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout
from webnovel_tui.text.numerals import NUMBER, parse_number

Row = dict[str, Any]

TABLES = (
    "chapters scenes appearances entities aliases state_changes relationships relationship_events"
    " override_contracts chase_debt debt_events chapter_reading_power review_metrics invalid_facts samples"
)
_SUMMARY = re.compile(r"ch(\d{1,9})\.md")


def whole(value: Any) -> int:
    """The number in 12, "0012" or "第十二章"; 0 if there is none."""
    found = re.search(NUMBER, as_text(value))
    return (parse_number(found[0]) or 0) if found else 0


def real(value: Any, default: float = 0.0) -> float:
    return float(value) if isinstance(value, int | float) else default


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
        self.state = mapping(files.read_json(paths.state))
        self.summaries = {
            int(found[1]): files.read_text(path)
            for path in sorted(paths.summaries.glob("*.md"))
            if (found := _SUMMARY.fullmatch(path.name))
        }
        retired = paths.stores / "archive" / "plot_threads.json"
        self.foreshadowing = [
            *(_unwrapped(item) for item in records(files.read_json(retired) if retired.exists() else [])),
            *records(mapping(self.state, "plot_threads").get("foreshadowing")),
        ]

    def finished(self) -> set[int]:
        """The chapters that the tool has read, by any sign that it left."""
        statuses = {whole(n): s for n, s in mapping(self.state, "progress", "chapter_status").items()}
        tables = ("chapters", "scenes", "appearances", "state_changes")
        read = {whole(row["chapter"]) for table in tables for row in self.tables[table]}
        committed = {number for number, status in statuses.items() if status == "chapter_committed"}
        return (read | committed | self.summaries.keys()) - {0}

    def passed(self, number: int) -> bool:
        """v5 keeps no status for a chapter: it is done once the book has moved past it."""
        progress = mapping(self.state, "progress")
        unmarked = str(number) not in mapping(progress, "chapter_status")
        return unmarked and number <= whole(progress.get("current_chapter"))


def _unwrapped(item: Row) -> Row:
    """A retired record, bare or inside a note of when it was retired."""
    return next((inner for inner in (item, *item.values()) if "content" in mapping(inner)), {})
