"""What a model costs at an address and an hour. `prices.toml` comes first, and then litellm's list."""

import re
import tomllib
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path
from typing import Any

from webnovel_tui.llm import catalogue
from webnovel_tui.llm.money import Currency, Price

_BEIJING = timezone(timedelta(hours=8))
_SATURDAY = 5


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("prices.toml").read_text(encoding="utf-8"))


def listed(
    service: str, host: str, model: str, prompt_tokens: int, currency: Currency, time: datetime | None
) -> Price | None:
    """With no `time`, it is the peak price."""
    entry, name = _table().get(service, {}), model.partition("/")[2] or model
    rows = entry.get("models", {}).get(entry.get("aliases", {}).get(name, name), [])
    rows = [row for row in rows if prompt_tokens <= row.get("up_to", prompt_tokens)]
    if not rows or ("abroad" in entry and re.search(entry["abroad"], host)):
        found = catalogue.price(model, prompt_tokens)
        return found and replace(found, estimated=True)
    row = next((row for row in rows if row["currency"] == currency), rows[0])
    share = 0.5 if time and _is_off_peak(entry, time) else 1
    fresh, output, cached = (row[part] * share for part in ("input", "output", "cached"))
    return Price(fresh, output, cached, currency=row["currency"], thinking=row.get("thinking", 0) * share)


def _is_off_peak(entry: dict[str, Any], time: datetime) -> bool:
    beijing_time = time.astimezone(_BEIJING)
    return "peak_hours" in entry and (
        beijing_time.weekday() >= _SATURDAY or beijing_time.hour not in entry["peak_hours"]
    )
