"""The HTTP client given to litellm. It captures what litellm drops: keep-alives, error bodies and usage."""

import json
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import httpx

from webnovel_tui.storage import proxies

_TAIL_BYTES = 64_000
_CONNECT_SECONDS = 20


@dataclass
class HttpTrace:
    """What was seen of one HTTP request and its response."""

    on_bytes: Callable[[], None]
    used: bool = False
    proxy: str | None = None
    # Why no connection was made. Nothing was then sent, and nothing billed.
    connect_error: str = ""
    status: int = 0
    retry_after: str | None = None
    tail: bytearray = field(default_factory=bytearray)

    def _objects(self) -> Iterator[Any]:
        """The whole body, or else its last events, newest first."""
        for part in (self.tail, *reversed(self.tail.splitlines()[-8:])):
            with suppress(ValueError, RecursionError):
                yield json.loads(part.removeprefix(b"data:"))

    def error(self) -> Any:
        """None if the provider reported none."""
        if self.status >= 400:
            return next(self._objects(), self.tail.decode(errors="replace"))
        return next((one for one in self._objects() if isinstance(one, dict) and one.get("error")), None)

    def usage(self) -> dict[str, Any]:
        found = (one.get("usage") for one in self._objects() if isinstance(one, dict))
        return next((usage for usage in found if isinstance(usage, dict)), {})


current = ContextVar[HttpTrace]("trace")


class _TracedStream(httpx.AsyncByteStream):
    def __init__(self, stream: Any, trace: HttpTrace) -> None:
        self._stream, self._trace = stream, trace

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._trace.tail += chunk
            del self._trace.tail[:-_TAIL_BYTES]
            self._trace.on_bytes()
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


@cache
def _connections(proxy: str | None) -> httpx.AsyncHTTPTransport:
    return httpx.AsyncHTTPTransport(proxy=proxy)


class _TracingTransport(httpx.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        trace = current.get()
        trace.used, trace.proxy = True, proxies.proxy_for(str(request.url))
        request.headers["Accept-Encoding"] = "identity"
        # No read timeout: `Listener` decides when a request has stalled.
        request.extensions["timeout"] = httpx.Timeout(None, connect=_CONNECT_SECONDS).as_dict()
        try:
            response = await _connections(trace.proxy).handle_async_request(request)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, ValueError) as error:
            trace.connect_error = str(error) or type(error).__name__
            raise
        trace.status, trace.retry_after = response.status_code, response.headers.get("retry-after")
        trace.tail.clear()
        response.stream = _TracedStream(response.stream, trace)
        return response


@cache
def client() -> httpx.AsyncClient:
    return httpx.AsyncClient(transport=_TracingTransport(), follow_redirects=True)
