"""What a provider's error means, whichever of its many spellings it came in."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

from webnovel_tui.book.text import shorten
from webnovel_tui.errors import UserError

Kind = Literal[
    "filter",
    "balance",
    "key",
    "missing",
    "context",
    "refused",
    "busy",
    "server",
    "unreachable",
    "silent",
    "empty",
]
TRANSIENT = ("busy", "server", "unreachable", "silent")
# Wording outranks the status: providers send filters and empty accounts as 400, 403, 429 and 500 alike.
_WORDING: dict[Kind, str] = {
    "filter": r"content.?(?:filter|policy|exists risk|management)|data.?inspection.?failed"
    r"|inappropriate content|(?<!case.)\bsensitive|high risk|\bflagged|敏感|不安全|违规|内容审核",
    "balance": r"insufficient.?(?:user.?)?(?:quota|balance|credit)|credit balance|arrearage"
    r"|余额|欠费|额度不足",
    "context": r"context.?(?:window|length|size)|prompt is too long|input length|model token limit",
    "key": r"(?:invalid|incorrect).{0,3}api.?key|api.?key.{0,12}(?:invalid|not valid)|无效的令牌",
    "busy": r"rate.?limit|too many requests|负载已饱和|限流",
    "unreachable": r"connection error|connecterror|cannot connect|connection attempts failed|getaddrinfo",
}
_STATUSES: dict[int, Kind] = {
    401: "key",
    402: "balance",
    403: "key",
    404: "missing",
    408: "silent",
    429: "busy",
}
_WRAPPING = re.compile(r"litellm\.\w+: |\w+(?:Error|Exception)(?::| -) |Original exception:.*", re.DOTALL)


class ModelError(UserError):
    """The model gave nothing usable. What it did give is in the journal."""


@dataclass(frozen=True)
class Fault:
    kind: Kind
    detail: str = ""
    retry_after: float | None = None


def redact(text: str, key: str) -> str:
    # Placeholders such as "none" are ordinary words.
    return text.replace(key, "***") if len(key) >= 8 else text


def classify(error: BaseException, key: str) -> Fault:
    cause = getattr(error, "original_exception", None) or error
    message = redact(str(cause), key)
    status = getattr(cause, "status_code", None)
    status = status if isinstance(status, int) else 500
    kind = next((kind for kind, words in _WORDING.items() if re.search(words, message, re.IGNORECASE)), None)
    kind = kind or _STATUSES.get(status) or ("refused" if 400 <= status < 500 else "server")
    headers = getattr(cause, "litellm_response_headers", None) or {}
    return Fault(kind, shorten(_WRAPPING.sub("", message), 300), _seconds(headers.get("retry-after")))


def _seconds(value: str | None) -> float | None:
    if not value:
        return None
    if re.fullmatch(r"\d+(?:\.\d+)?", value):
        return float(value)
    try:
        return max(0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return None
