"""Reading what is sound in JSON that a person or an agent wrote, and naming what is not."""

import copy
import math
from typing import Any

from pydantic import ValidationError

from webnovel_tui.storage.files import Model

_DROPPED = object()


def salvaged(model: type[Model], data: Any) -> tuple[Model | None, list[str]]:
    """The model without its invalid values, and their paths. None if nothing valid is left."""
    dropped: list[str] = []
    data = _swept(copy.deepcopy(data), dropped)
    while True:
        try:
            return model.model_validate(data), dropped
        except ValidationError as error:
            paths = [_mark(data, problem["loc"]) for problem in error.errors()]
        if not all(paths):
            return None, dropped
        dropped += dict.fromkeys(paths)
        data = _swept(data, dropped)


def _mark(data: Any, location: tuple[int | str, ...]) -> str:
    """Mark the deepest value on this path for removal. So a row that lacks a needed key goes whole."""
    parent, steps = None, []
    for step in location:
        in_dict = isinstance(data, dict) and step in data
        if not (in_dict or (isinstance(data, list) and isinstance(step, int) and step < len(data))):
            break
        parent, data = data, data[step]
        steps.append(step)
    if parent is not None:
        parent[steps[-1]] = _DROPPED
    return ".".join(map(str, steps))


def _swept(data: Any, dropped: list[str], path: str = "") -> Any:
    """Without marked values, NaN and infinity. A field for text would otherwise take NaN as "nan"."""
    if not isinstance(data, dict | list):
        return data
    kept = {}
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        if isinstance(value, float) and not math.isfinite(value):
            dropped.append(f"{path}{key}")
        elif value is not _DROPPED:
            kept[key] = _swept(value, dropped, f"{path}{key}.")
    return kept if isinstance(data, dict) else list(kept.values())
