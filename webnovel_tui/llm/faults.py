"""Classify a provider's error by its HTTP status, code and message. The rules are in `fault_codes.toml`."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from pathlib import Path
from typing import Any, Literal

from webnovel_tui.errors import UserError
from webnovel_tui.text.prose import shorten

Kind = Literal[
    "filter",
    "balance",
    "free_tier",
    "quota",
    "region",
    "key",
    "missing",
    "context",
    "refused",
    "busy",
    "server",
    "unreachable",
    "proxy",
    "silent",
    "blank",
    "empty",
]
TRANSIENT = ("busy", "server", "unreachable", "proxy", "silent", "blank")
_STATUSES: dict[int, Kind] = {
    401: "key",
    402: "balance",
    403: "key",
    404: "missing",
    407: "proxy",
    408: "silent",
    413: "context",
    429: "busy",
}
_CODE_KEYS = ("code", "type", "status", "reason", "error_code", "quotaId")
_WRAPPING = re.compile(r"litellm\.\w+: |\w+(?:Error|Exception)(?::| -) |Original exception:.*", re.DOTALL)
_LONGEST_DETAIL = 400


class ModelError(UserError):
    """The model gave nothing usable. What it did give is in the journal."""


class UnusableAnswer(ModelError):
    """The provider was reached, and this model could not answer this prompt."""


class ContentFiltered(UnusableAnswer):
    """The provider's content filter stopped it."""


def error_for(kind: Kind, **values: object) -> ModelError:
    kinds = {"filter": ContentFiltered, "empty": UnusableAnswer, "context": UnusableAnswer}
    return kinds.get(kind, ModelError)(f"llm.fault_{kind}", **values)


@dataclass(frozen=True)
class Fault:
    kind: Kind
    detail: str = ""
    retry_after: float | None = None


@dataclass(frozen=True)
class _Rule:
    kind: Kind
    status: int = 0
    code: str = ""
    message: str = ""

    def matches(self, status: int, codes: list[str], message: str) -> bool:
        if self.status not in (0, status) or not re.search(self.message, message, re.IGNORECASE):
            return False
        return not self.code or any(re.fullmatch(self.code, code) for code in codes)


@cache
def _rules() -> dict[str, list[_Rule]]:
    table = tomllib.loads(Path(__file__).with_name("fault_codes.toml").read_text(encoding="utf-8"))
    return {service: [_Rule(**rule) for rule in entry["rules"]] for service, entry in table.items()}


def redact(text: str, key: str) -> str:
    # Placeholders such as "none" are ordinary words.
    return text.replace(key, "***") if len(key) >= 8 else text


def _codes(error: Any) -> Iterator[str]:
    """Error codes at any depth, since some providers nest the specific one in the details."""
    if isinstance(error, list):
        yield from (code for item in error for code in _codes(item))
    elif isinstance(error, dict):
        for key, value in error.items():
            if key in _CODE_KEYS and isinstance(value, str | int):
                yield str(value)
            else:
                yield from _codes(value)


def of_reply(service: str, status: int, body: Any, key: str, retry_after: str | None = None) -> Fault:
    """`body` is the provider's error as parsed JSON, or as text if it is not JSON."""
    body = body[0] if isinstance(body, list) and body else body
    error = body.get("error", body) if isinstance(body, dict) else body
    said = error
    if isinstance(error, dict):
        said = error.get("message") or error.get("msg") or error.get("detail")
    message, codes = redact(str(said or ""), key), list(_codes(error))
    if status < 400:  # An error inside a stream may give its status as its code.
        status = next((int(code) for code in codes if re.fullmatch(r"[45]\d\d", code)), 500)
    rules = _rules()
    coded = (rule for listed in rules.values() for rule in listed if rule.code)
    tried = (*rules.get(service, ()), *(rule for rule in rules["any"] if rule.code), *coded, *rules["any"])
    kind = next((rule.kind for rule in tried if rule.matches(status, codes, message)), None)
    return Fault(kind or _by_status(status), shorten(message, _LONGEST_DETAIL), _retry_seconds(retry_after))


def of_exception(error: BaseException, key: str) -> Fault:
    """For when the HTTP response was not captured. The library's message is shown, but not matched."""
    cause = getattr(error, "original_exception", None) or error
    status = getattr(cause, "status_code", None)
    by_class: dict[str, Kind] = {
        "ContextWindowExceededError": "context",
        "ContentPolicyViolationError": "filter",
    }
    kind = by_class.get(type(cause).__name__) or _by_status(status if isinstance(status, int) else 500)
    headers = getattr(cause, "litellm_response_headers", None) or {}
    detail = shorten(_WRAPPING.sub("", redact(str(cause), key)), _LONGEST_DETAIL)
    return Fault(kind, detail, _retry_seconds(headers.get("retry-after")))


def _by_status(status: int) -> Kind:
    return _STATUSES.get(status) or ("refused" if 400 <= status < 500 else "server")


def _retry_seconds(value: str | None) -> float | None:
    if not value:
        return None
    if re.fullmatch(r"\d+(?:\.\d+)?", value):
        return float(value)
    try:
        return max(0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return None
