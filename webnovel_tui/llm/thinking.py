"""Translate the thinking setting (auto, on or off) into each service's request parameters."""

import re
from collections.abc import Container
from typing import Any

from webnovel_tui.llm import catalogue
from webnovel_tui.llm.settings import Connection, Thinking

# These take `thinking: {type: ...}`.
_BY_TYPE = ("deepseek", "kimi", "glm", "ark")
# These take `enable_thinking`. Their `max_tokens` leaves thinking out, and `thinking_budget` bounds it.
_BY_FLAG = ("qwen", "siliconflow")
# They bill for thinking that they do not send, or send only in summary.
_HIDDEN_THINKING = ("openai", "anthropic", "gemini", "openrouter")
_OFF_BY_DEFAULT = re.compile(r"qwen3?-(?:plus|flash|turbo|max|coder|long)|deepseek-chat|moonshot-v1|glm-4-")


def _dialect(connection: Connection) -> str:
    """A relay passes parameters on, so there the model's name decides."""
    if connection.service != "compatible":
        return connection.service
    name = connection.model.lower()
    return next((one for one in ("deepseek", "qwen", "kimi", "glm") if one in name), "")


def switch(connection: Connection, wanted: Thinking, refused: Container[str]) -> tuple[str, dict[str, Any]]:
    """The parameters, and the name under which a refusal of them is remembered."""
    dialect, on = _dialect(connection), wanted == "on"
    if wanted == "auto" or not dialect:
        return "", {}
    if (name := f"thinking_{wanted}") in refused:
        # Some models cannot stop thinking, only think less.
        less = not on and "low_effort" not in refused and dialect not in _BY_FLAG
        return ("low_effort", {"reasoning_effort": "low"}) if less else ("", {})
    if dialect in _BY_TYPE or (dialect == "anthropic" and not on):
        return name, {"thinking": {"type": "enabled" if on else "disabled"}}
    if dialect in _BY_FLAG:
        return name, {"enable_thinking": on}
    if dialect == "openrouter":
        return name, {"reasoning": {"enabled": on}}
    return name, {"reasoning_effort": "medium" if on else "none"}


def is_expected(connection: Connection, wanted: Thinking, refused: Container[str]) -> bool:
    dialect, own = _dialect(connection), connection.extra
    if "enable_thinking" in own or "thinking" in own:
        return own.get("enable_thinking") is not False and own.get("thinking") != {"type": "disabled"}
    if dialect and wanted != "auto" and f"thinking_{wanted}" not in refused:
        return wanted == "on"
    if dialect in (*_BY_TYPE, *_BY_FLAG):
        return wanted == "off" or not _OFF_BY_DEFAULT.search(connection.model)
    return bool(dialect and catalogue.entry(connection.model).get("supports_reasoning"))


def is_outside_limit(connection: Connection) -> bool:
    return _dialect(connection) in _BY_FLAG


def is_hidden(connection: Connection) -> bool:
    return connection.service in _HIDDEN_THINKING
