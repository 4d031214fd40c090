"""The HTTP under litellm, which drops what matters most here: keep-alives, error bodies and the bill."""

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
class Wire:
    """What passed for one request."""

    alive: Callable[[], None]
    used: bool = False
    proxy: str | None = None
    # Why no connection was made. Nothing was then sent, and nothing billed.
    unconnected: str = ""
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


current = ContextVar[Wire]("wire")


class _Watched(httpx.AsyncByteStream):
    def __init__(self, stream: Any, wire: Wire) -> None:
        self._stream, self._wire = stream, wire

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._wire.tail += chunk
            del self._wire.tail[:-_TAIL_BYTES]
            self._wire.alive()
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


@cache
def _connections(proxy: str | None) -> httpx.AsyncHTTPTransport:
    return httpx.AsyncHTTPTransport(proxy=proxy)


class _Tap(httpx.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        wire = current.get()
        wire.used, wire.proxy = True, proxies.proxy_for(str(request.url))
        request.headers["Accept-Encoding"] = "identity"
        # The exchange decides how long a silence may last.
        request.extensions["timeout"] = httpx.Timeout(None, connect=_CONNECT_SECONDS).as_dict()
        try:
            response = await _connections(wire.proxy).handle_async_request(request)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, ValueError) as error:
            wire.unconnected = str(error) or type(error).__name__
            raise
        wire.status, wire.retry_after = response.status_code, response.headers.get("retry-after")
        wire.tail.clear()
        response.stream = _Watched(response.stream, wire)
        return response


@cache
def client() -> httpx.AsyncClient:
    return httpx.AsyncClient(transport=_Tap(), follow_redirects=True)
