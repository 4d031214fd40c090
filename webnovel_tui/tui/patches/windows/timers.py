"""A replacement for the sleep behind Textual's timers on Windows.

Each of Textual's timers waits in a thread of the small pool that autosave also needs.
A few messages on the screen would fill it, and nothing would be saved or painted until they had gone.
"""

import asyncio

from textual._time import sleep as in_a_thread

# The loop's own clock ticks only every 16 ms, which is too coarse for a frame.
_SHORT_SECONDS = 0.05


async def sleep(seconds: float) -> None:
    await (in_a_thread if seconds < _SHORT_SECONDS else asyncio.sleep)(seconds)
