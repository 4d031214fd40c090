"""One request through litellm, as a queue of events that the caller may abandon at any moment."""

import asyncio
import logging
import os
import threading
import warnings
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from queue import SimpleQueue
from typing import Any

from webnovel_tui.llm import tokenizers
from webnovel_tui.llm.faults import Fault, classify
from webnovel_tui.llm.settings import Connection

# litellm's own clients for these report a reply that the provider broke off as a normal "stop".
_AS_OPENAI = {"deepseek": "https://api.deepseek.com", "openrouter": "https://openrouter.ai/api/v1"}
_starting = threading.Lock()


@dataclass(frozen=True)
class Piece:
    """The first is empty, and says that the request is going out."""

    text: str = ""
    reasoning: str = ""


@dataclass
class End:
    # The provider's own word. litellm turns any that it does not know into "stop".
    reason: str = ""
    prompt_tokens: int = 0
    cached_tokens: int = 0
    reply_tokens: int = 0
    fault: Fault | None = None


@cache
def _litellm() -> Any:
    # Otherwise the import fetches a price list and tokenizers, and reads a .env file from the book's folder.
    os.environ.update(
        LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_OFFLINE_MODE="true", LITELLM_MODE="PRODUCTION"
    )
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
    """Leaving the block hangs up, which stops the provider's meter."""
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
    end = End()
    try:
        litellm = _litellm()
        put(Piece())
        model, base = _route(connection, litellm.provider_list)
        if model.startswith("ollama"):
            # About a model that it has not listed, litellm asks localhost, whatever address was chosen.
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
            **parameters,
        )
        if parameters["stream"]:
            await _follow(response, end, put)
        else:
            _count(response, end)
            for choice in response.choices[:1]:
                native = getattr(choice, "provider_specific_fields", None) or {}
                end.reason = native.get("native_finish_reason") or choice.finish_reason
                put(_piece(choice.message))
    except Exception as error:  # noqa: BLE001  (litellm lets through the errors of every library under it)
        end.fault = classify(error, connection.key)
    put(end)


def _route(connection: Connection, known: Container[str]) -> tuple[str, str]:
    prefix, _, name = connection.model.partition("/")
    base = connection.api_base.rstrip("/").removesuffix("/chat/completions")
    if name and prefix in _AS_OPENAI:
        return f"openai/{name}", base or os.environ.get(f"{prefix.upper()}_API_BASE") or _AS_OPENAI[prefix]
    if base and not (name and prefix in known):
        return f"openai/{connection.model}", base
    return connection.model, base


async def _follow(stream: Any, end: End, put: Callable[[Piece], None]) -> None:
    try:
        async for chunk in stream:
            _count(chunk, end)
            for choice in chunk.choices[:1]:
                put(_piece(choice.delta))
    finally:
        end.reason = stream.received_finish_reason or stream.intermittent_finish_reason or ""
        await stream.aclose()


def _piece(message: Any) -> Piece:
    return Piece(message.content or "", getattr(message, "reasoning_content", None) or "")


def _count(response: Any, end: End) -> None:
    if usage := getattr(response, "usage", None):
        end.prompt_tokens, end.reply_tokens = usage.prompt_tokens or 0, usage.completion_tokens or 0
        end.cached_tokens = min(
            end.prompt_tokens, getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0
        )
