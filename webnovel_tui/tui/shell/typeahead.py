"""Keys typed ahead wait until the key before them has had its effect.

Textual hands each key to whatever has the focus as it arrives. Without this, a quick Ctrl+G, 12, Enter
would type "12" into the chapter before the dialog had opened.
"""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from textual import events
from textual.dom import DOMNode
from textual.widgets import Input, TextArea

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide

Typed = events.Key | events.Paste
_LONGEST_WAIT = 5.0
_POLL = 0.005
_MOVES = {"up", "down", "pageup", "pagedown", "home", "end", "backspace"}


class Typeahead:
    def __init__(self, ide: Ide, deliver: Callable[[Typed], Awaitable[None]]) -> None:
        self._ide = ide
        self._deliver = deliver
        self._held: deque[Typed] = deque()
        self.busy = False

    async def take(self, event: Typed) -> None:
        if not self.busy and self._just_typing(event):
            await self._deliver(event)
            return
        self._held.append(event)
        if not self.busy:
            self.busy = True
            self._ide.spawn(self._release)

    async def during(self, work: Awaitable[object]) -> None:
        """Keys wait for `work`, which takes away the screen that they were meant for and brings it back."""
        await self.drained()
        self.busy = True
        try:
            await work
        finally:
            await self._release()

    async def drained(self) -> None:
        """Until the keys typed so far have had their effect."""
        deadline = time.monotonic() + _LONGEST_WAIT
        while self.busy and time.monotonic() < deadline:
            await asyncio.sleep(_POLL)
        await self._settle(thorough=False)

    def _just_typing(self, event: Typed) -> bool:
        focused = self._ide.app.focused
        if isinstance(event, events.Paste):
            return isinstance(focused, TextArea)
        if isinstance(focused, Input):
            return event.is_printable
        ours = event.key in ("escape", "tab", "shift+tab") or self._ide.registry.bound(event.key)
        return isinstance(focused, TextArea) and not ours

    async def _release(self) -> None:
        try:
            while self._held:
                event = self._held.popleft()
                typing = self._just_typing(event)
                await self._deliver(event)
                if not typing:
                    await self._settle(isinstance(event, events.Key) and event.key not in _MOVES)
        finally:
            self.busy = False

    async def _settle(self, thorough: bool) -> None:
        """Until the focus stays put and the short reads that the key began are done. Jobs hold nothing up."""
        app = self._ide.app
        deadline, calm = time.monotonic() + _LONGEST_WAIT, 0
        while calm <= thorough and time.monotonic() < deadline:
            before = app.focused or app.screen
            for node in before.ancestors_with_self:
                await _caught_up(node, deadline)
            reading = thorough and self._ide.awaited
            await asyncio.sleep(_POLL if reading else 0)
            calm = calm + 1 if before is (app.focused or app.screen) and not reading else 0


async def _caught_up(node: DOMNode, deadline: float) -> None:
    """A widget that is itself waiting on a dialog will not answer, so a new screen ends the wait."""
    screens = node.app.screen_stack
    reached: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    # Not the bare method: Textual would parse a built-in's signature anew at every call.
    if node.call_later(lambda: reached.set_result(None)):
        while not reached.done() and node.is_attached and time.monotonic() < deadline:
            await asyncio.wait([reached], timeout=_POLL)
            if node.app.screen_stack != screens:
                return
