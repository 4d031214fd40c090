"""Keys typed ahead wait until the key before them has had its effect.

Textual hands each key to whatever has the focus as it arrives. Without this, a quick Ctrl+G, 12, Enter
would type "12" into the chapter before the dialog had opened.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

from textual import events
from textual.dom import DOMNode
from textual.widgets import Input, TextArea

from webnovel_tui.tui.shell.host import Host

Typed = events.Key | events.Paste
_LONGEST_WAIT = 5.0
_POLL = 0.005
_MOVES = {"up", "down", "pageup", "pagedown", "home", "end", "backspace"}


class Typeahead:
    def __init__(self, host: Host, deliver: Callable[[Typed], Awaitable[None]]) -> None:
        self._host = host
        self._deliver = deliver
        self._held: deque[Typed] = deque()
        self.busy = False

    async def take(self, event: Typed) -> None:
        if not self.busy and self._is_typing(event):
            await self._deliver(event)
            return
        self._held.append(event)
        if not self.busy:
            self.busy = True
            self._host.spawn(self._deliver_held)

    async def during(self, work: Awaitable[object]) -> None:
        """Queue typed keys until `work` is done. For work that replaces the screen that they are for."""
        await self.drained()
        self.busy = True
        try:
            await work
        finally:
            await self._deliver_held()

    async def drained(self) -> None:
        """Wait until the keys typed so far have had their effect."""
        deadline = time.monotonic() + _LONGEST_WAIT
        while self.busy and time.monotonic() < deadline:
            await asyncio.sleep(_POLL)
        await self._settle(thorough=False)

    def _is_typing(self, event: Typed) -> bool:
        """Whether the event only edits text, and so cannot move the focus."""
        focused = self._host.app.focused
        if isinstance(event, events.Paste):
            return isinstance(focused, TextArea)
        if isinstance(focused, Input):
            return event.is_printable
        is_command = event.key in ("escape", "tab", "shift+tab") or self._host.registry.for_key(event.key)
        return isinstance(focused, TextArea) and not focused.read_only and not is_command

    async def _deliver_held(self) -> None:
        try:
            while self._held:
                event = self._held.popleft()
                typing = self._is_typing(event)
                await self._deliver(event)
                if not typing:
                    await self._settle(thorough=isinstance(event, events.Key) and event.key not in _MOVES)
        finally:
            self.busy = False

    async def _settle(self, thorough: bool) -> None:
        """Wait until the focus stops moving and, if `thorough`, until `host.awaited` is empty."""
        app = self._host.app
        deadline = time.monotonic() + _LONGEST_WAIT
        calm_rounds, needed = 0, 2 if thorough else 1
        while calm_rounds < needed and time.monotonic() < deadline:
            before = app.focused or app.screen
            for node in before.ancestors_with_self:
                await _caught_up(node, deadline)
            reading = thorough and self._host.awaited
            await asyncio.sleep(_POLL if reading else 0)
            calm_rounds = calm_rounds + 1 if before is (app.focused or app.screen) and not reading else 0


async def _caught_up(node: DOMNode, deadline: float) -> None:
    """Wait for the node's message queue. A new screen ends the wait, as the node may be awaiting it."""
    screens = node.app.screen_stack
    reached: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    # Not the bare method: Textual would parse a built-in's signature anew at every call.
    if node.call_later(lambda: reached.set_result(None)):
        while not reached.done() and node.is_attached and time.monotonic() < deadline:
            await asyncio.wait([reached], timeout=_POLL)
            if node.app.screen_stack != screens:
                return
