"""Facts as format 1 stored them in `rulings.json`: one shape for every kind, with the rest in `extra`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from webnovel_tui.facts.kinds import Fact, State
from webnovel_tui.facts.state import states_from_value
from webnovel_tui.facts.storage import from_document

_THREAD = {"field": "step", "value": "content"}
# By kind, what each of the old keys is now called. Those in `extra` keep their names unless listed.
_KEYS = {
    "entity": {"field": "type", "value": "name"},
    "alias": {"value": "name"},
    "appearance": {},
    "merge": {"value": "into"},
    "state": {"field": "field", "value": "value"},
    "relation": {"field": "other", "value": "type"},
    "loop": _THREAD,
    "promise": _THREAD,
    "rule": _THREAD,
    "debt": {"field": "step", "value": "type"},
}
_THREAD_EXTRA = {"type": "category", "scope": "target", "field": "label"}


def facts_in(old: dict[str, Any]) -> Iterator[Fact]:
    """Several, where one value listed several skills. Raises a ValueError for what is no fact."""
    keys, extra = _KEYS.get(str(old.get("kind"))), old.get("extra", {})
    if keys is None or not isinstance(extra, dict):
        raise ValueError("kind, extra")
    renamed = _THREAD_EXTRA if keys is _THREAD else {}
    data: dict[str, Any] = {
        renamed.get(key) or key: value for key, value in extra.items() if value not in ("", None)
    }
    data |= {key: old[key] for key in ("kind", "subject", "note", "quote", "source") if key in old}
    data |= {new: old[key] for key, new in keys.items() if key in old}
    if old["kind"] == "alias":
        data["removed"] = old.get("field") == "removed"
    elif old["kind"] == "relation" and not old.get("value"):
        data["op"] = "remove"
    fact = from_document(data)
    if isinstance(fact, State):
        yield from states_from_value(
            replace(fact, value=""), extra.get("json", fact.value), old.get("old", "")
        )
    else:
        yield fact
