"""One request through litellm, as a queue of events that the caller may abandon at any moment."""

import asyncio
import logging
import os
import threading
import warnings
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from webnovel_tui.llm import faults, tokenizers
from webnovel_tui.llm.faults import Fault
from webnovel_tui.llm.providers import provider_of
from webnovel_tui.llm.settings import Connection
from webnovel_tui.storage import proxies

if TYPE_CHECKING:
    from webnovel_tui.llm.http_client import HttpTrace

_starting = threading.Lock()


@dataclass(frozen=True)
class Piece:
    """The first is empty, and says that the request is going out. A later empty one is a sign of life."""

    text: str = ""
    reasoning: str = ""


@dataclass
class End:
    # The provider's own finish reason. litellm turns any that it does not know into "stop".
    reason: str = ""
    prompt_tokens: int = 0
    cached_tokens: int = 0
    reply_tokens: int = 0
    thinking_tokens: int = 0
    stored_tokens: int = 0
    # In dollars, where the provider says what it charged.
    cost: float | None = None
    # The provider accepted the request, so it may bill for it even if it failed.
    accepted: bool = True
    fault: Fault | None = None


@cache
def _litellm() -> Any:
    # Otherwise the import fetches a price list and tokenizers, and reads a .env file from the book's folder.
    os.environ.update(
        LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_OFFLINE_MODE="true", LITELLM_MODE="PRODUCTION"
    )
    proxies.tidy_environment()
    tokenizers.install()
    import litellm

    litellm.suppress_debug_info = True
    litellm.disable_aiohttp_transport = True  # aiohttp complains on stderr at exit, and ignores proxies.
    # Its logs quote requests, and would be drawn over the IDE. Errors reach the author as faults.
    for name in ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [logging.NullHandler()], False
    warnings.filterwarnings("ignore", module="litellm")
    warnings.filterwarnings("ignore", message="Pydantic serializer warnings")
    return litellm


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One for the whole process, since litellm keeps its connections and workers on the loop."""
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda loop, context: None)  # Abandoned streams, which nobody awaits.
    threading.Thread(target=loop.run_forever, name="models", daemon=True).start()
    return loop


def prepare() -> None:
    """Start litellm's import, which takes seconds, while the author is busy with something else."""
    with _starting:
        _loop().call_soon_threadsafe(_litellm)


@contextmanager
def request(connection: Connection, parameters: dict[str, Any]) -> Iterator[SimpleQueue[Piece | End]]:
    """Leaving the block closes the connection, so that the provider stops generating and billing."""
    events: SimpleQueue[Piece | End] = SimpleQueue()
    with _starting:
        loop = _loop()
    running = asyncio.run_coroutine_threadsafe(_run(connection, parameters, events.put), loop)
    try:
        yield events
    finally:
        running.cancel()


async def _run(
    connection: Connection, parameters: dict[str, Any], put: Callable[[Piece | End], None]
) -> None:
    from webnovel_tui.llm import http_client

    end, trace = End(), http_client.HttpTrace(lambda: put(Piece()))
    http_client.current.set(trace)
    try:
        litellm = _litellm()
        model, base = _route(connection, litellm.provider_list)
        own = _client(connection, model, base)
        put(Piece())
        if model.startswith("ollama"):
            # Register the model, or litellm asks localhost about it whatever address was chosen.
            local = {"litellm_provider": "ollama_chat", "mode": "chat"}
            litellm.model_cost.setdefault(
                model, local | {"input_cost_per_token": 0, "output_cost_per_token": 0}
            )
        response = await litellm.acompletion(
            model=model,
            api_base=base or None,
            # With no key given, litellm would send the provider's own variable to this address.
            api_key=connection.key or ("none" if base else None),
            max_retries=0,
            timeout=3600,
            drop_params=True,
            **own,
            **parameters,
        )
        if parameters["stream"]:
            await _read_stream(response, end, put)
        else:
            _read_usage(response, end)
            for choice in response.choices[:1]:
                native = getattr(choice, "provider_specific_fields", None) or {}
                end.reason = native.get("native_finish_reason") or choice.finish_reason
                put(_piece(choice.message))
    except Exception as error:  # noqa: BLE001  (litellm lets through the errors of every library under it)
        end.fault = faults.of_exception(error, connection.key)
    _apply_trace(trace, connection, end)
    put(end)


def _apply_trace(trace: "HttpTrace", connection: Connection, end: End) -> None:
    """Correct `end` from the raw HTTP response, which is more reliable than litellm's reading of it."""
    if trace.connect_error:
        detail = faults.redact(trace.connect_error, connection.key)
        end.fault, end.accepted = Fault("proxy" if trace.proxy else "unreachable", detail), False
    elif (error := trace.error()) is not None:
        end.fault = faults.of_reply(
            connection.service, trace.status, error, connection.key, trace.retry_after
        )
        end.accepted = False
    elif end.fault and not trace.used:
        end.accepted = False
    elif end.fault and end.fault.kind in ("filter", "context"):
        end.fault = replace(end.fault, kind="server")
    usage = trace.usage()
    if isinstance(cost := usage.get("cost"), int | float) and cost >= 0:
        end.cost = cost
    if trace.status and connection.speaks_openai and not usage:
        end.prompt_tokens = end.reply_tokens = 0  # litellm counted them itself.


def _route(connection: Connection, known: Container[str]) -> tuple[str, str]:
    """The model name and base URL for litellm. OpenAI-compatible services go through its OpenAI client.

    Its clients for those services retry on their own, and report a broken reply as complete.
    """
    prefix, _, name = connection.model.partition("/")
    if provider_of(connection.model, connection.api_base) and connection.speaks_openai:
        return f"openai/{name}", connection.base
    base = connection.api_base and connection.base
    if base and not (name and prefix in known):
        return f"openai/{connection.model}", base
    return connection.model, base


def _client(connection: Connection, model: str, base: str) -> dict[str, Any]:
    """The `client` argument that makes litellm use our HTTP client, for protocols that allow it."""
    from webnovel_tui.llm import http_client

    if model.startswith("openai/"):
        from openai import AsyncOpenAI

        http: Any = http_client.client()
        return {
            "client": AsyncOpenAI(
                api_key=connection.key or "none", base_url=base, max_retries=0, http_client=http
            )
        }
    if provider_of(connection.model, connection.api_base):
        from litellm.llms.custom_httpx.http_handler import AsyncHTTPHandler

        return {"client": AsyncHTTPHandler(client=http_client.client())}
    return {}


async def _read_stream(stream: Any, end: End, put: Callable[[Piece], None]) -> None:
    try:
        async for chunk in stream:
            _read_usage(chunk, end)
            for choice in chunk.choices[:1]:
                put(_piece(choice.delta))
    finally:
        end.reason = stream.received_finish_reason or stream.intermittent_finish_reason or ""
        await stream.aclose()


def _piece(message: Any) -> Piece:
    return Piece(message.content or "", getattr(message, "reasoning_content", None) or "")


def _read_usage(response: Any, end: End) -> None:
    if usage := getattr(response, "usage", None):
        end.prompt_tokens, end.reply_tokens = usage.prompt_tokens or 0, usage.completion_tokens or 0
        thought = getattr(getattr(usage, "completion_tokens_details", None), "reasoning_tokens", 0)
        end.thinking_tokens = min(end.reply_tokens, thought or 0)
        end.stored_tokens = getattr(usage, "cache_creation_input_tokens", 0) or 0
        end.cached_tokens = min(
            end.prompt_tokens, getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0
        )
