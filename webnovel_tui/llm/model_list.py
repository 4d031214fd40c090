"""The models that a provider offers now."""

import re
from dataclasses import dataclass
from typing import Any

from webnovel_tui.i18n import t
from webnovel_tui.llm import faults
from webnovel_tui.llm.providers import PRESETS_DATE, provider_of
from webnovel_tui.llm.settings import Connection
from webnovel_tui.storage import proxies

_TIMEOUT_SECONDS = 8
_NOT_FOR_PROSE = re.compile(
    r"embed|rerank|whisper|tts|\basr|audio|speech|realtime|transcri|image|imagen|dall-e|video|sora|veo|moderation|ocr",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ModelList:
    """Names without the provider's prefix, the likeliest first."""

    models: list[str]
    # Why the provider could not be asked, in which case `models` holds our presets.
    error: str = ""


def _request(connection: Connection) -> tuple[str, dict[str, str]]:
    base, key = connection.base, connection.key
    if connection.service == "anthropic":
        address = f"{base.removesuffix('/v1')}/v1/models?limit=1000"
        return address, {"x-api-key": key, "anthropic-version": "2023-06-01"}
    if connection.service == "gemini":
        return f"{base}/models?pageSize=1000", {"x-goog-api-key": key}
    if connection.service == "ollama":
        return f"{base}/api/tags", {}
    return f"{base}/models", {"Authorization": f"Bearer {key}"} if key else {}


def _names(body: Any) -> list[str]:
    entries = body.get("data") or body.get("models") or []
    generative = (
        one
        for one in entries
        if "generateContent" in one.get("supportedGenerationMethods", ["generateContent"])
    )
    names = (str(one.get("id") or one["name"]).removeprefix("models/") for one in generative)
    return sorted({name for name in names if not _NOT_FOR_PROSE.search(name)})


def offered(connection: Connection) -> ModelList:
    """Ask the provider. Redirects are not followed, so the key goes only to its own address."""
    import httpx

    provider = provider_of(connection.model, connection.api_base)
    presets = list(provider.presets) if provider else []
    address, headers = _request(connection)
    try:
        transport = httpx.HTTPTransport(proxy=proxies.proxy_for(address))
        with httpx.Client(transport=transport, timeout=_TIMEOUT_SECONDS) as client:
            reply = client.get(address, headers=headers)
        if reply.is_success and (names := _names(reply.json())):
            return ModelList(list(dict.fromkeys([*(name for name in presets if name in names), *names])))
        cause = f"HTTP {reply.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, TypeError, KeyError, AttributeError) as error:
        cause = faults.redact(str(error), connection.key) or type(error).__name__
    return ModelList(presets, t("llm.presets_instead", cause=cause, date=PRESETS_DATE))
