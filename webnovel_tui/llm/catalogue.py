"""litellm's bundled list of models and prices, read as a file because importing litellm takes seconds."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from webnovel_tui.llm.money import Price
from webnovel_tui.storage import files


@cache
def _entries() -> dict[str, dict[str, Any]]:
    package = find_spec("litellm")
    if package is None or package.origin is None:
        return {}
    listed = files.read_json(Path(package.origin).with_name("model_prices_and_context_window_backup.json"))
    return {name: entry for name, entry in listed.items() if entry.get("mode") == "chat"}


def entry(model: str) -> dict[str, Any]:
    prefix, _, name = model.partition("/")
    bare = _entries().get(name, {})
    return _entries().get(model) or (bare if bare.get("litellm_provider") == prefix else {})


def price(model: str, prompt_tokens: int = 0) -> Price | None:
    found = entry(model)
    if tiers := found.get("tiered_pricing"):
        found = next((tier for tier in tiers if prompt_tokens <= tier["range"][1]), tiers[-1])
    if "input_cost_per_token" not in found or "output_cost_per_token" not in found:
        return None
    fresh = found["input_cost_per_token"]
    cached = found.get("cache_read_input_token_cost") or fresh
    return Price(fresh * 1e6, found["output_cost_per_token"] * 1e6, cached * 1e6)
