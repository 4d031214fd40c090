"""Runs checks on the open text in a thread whenever typing pauses, for underlines and the like."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from textual.timer import Timer

from webnovel_tui.storage import crashlog
from webnovel_tui.text.prose import printable
from webnovel_tui.tui.editor.area import ProseArea

T = TypeVar("T")
PAUSE_SECONDS = 0.35


class Analyses:
    def __init__(self, area: ProseArea, number: Callable[[], int]) -> None:
        self.in_thread: Callable[[Callable[[], Any]], Awaitable[Any]] = asyncio.to_thread
        self._area = area
        self._number = number
        self._steps: dict[str, tuple[Callable[[str, int], Any], Callable[[Any], object]]] = {}
        self._timer: Timer | None = None
        self._lock = asyncio.Lock()
        self._asked = self._answered = 0
        self._revision = -1
        self._complaints: set[str] = set()

    def add(self, name: str, read: Callable[[str, int], T], show: Callable[[T], object]) -> None:
        """`read` gets the text and its chapter, in a thread. `show` never gets an outdated result."""
        self._steps[name] = read, show
        self.again()

    def stop(self) -> None:
        self._steps.clear()

    def again(self, after: float = 0.01) -> None:
        """Run every analysis again after this many seconds, because its input has changed."""
        self._asked += 1
        if self._timer:
            self._timer.stop()
        self._timer = self._area.set_timer(after, partial(self._area.in_background, self._run))

    async def settle(self) -> None:
        """Wait until the results shown are for the current text."""
        while self._outdated:
            await self._run()

    @property
    def _outdated(self) -> bool:
        return (self._answered, self._revision) != (self._asked, self._area.revision)

    async def _run(self) -> None:
        async with self._lock:
            if not self._outdated:
                return
            asked, revision, text, number = self._asked, self._area.revision, self._area.text, self._number()
            for read, show in list(self._steps.values()):
                try:
                    answer = await self.in_thread(partial(read, text, number))
                    if revision != self._area.revision:
                        return
                    show(answer)
                except Exception as error:  # noqa: BLE001  (a faulty rule must not close the editor)
                    self._complain(error)
            self._answered, self._revision = asked, revision

    def _complain(self, error: Exception) -> None:
        """Report each error once, since it would recur at every pause."""
        if repr(error) not in self._complaints:
            self._complaints.add(repr(error))
            self._area.notify(printable(str(crashlog.explain(error))), severity="error", markup=False)
