"""The system clipboard, falling back on the terminal's and the app's own where there is none (SSH)."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from textual.app import App

# One thread, so that a paste cannot overtake the copy before it.
_thread = ThreadPoolExecutor(1, "clipboard")
_TIMEOUT_SECONDS = 3


def copy(app: App[Any], text: str) -> None:
    app.copy_to_clipboard(text)
    _thread.submit(_system, text)


async def paste(app: App[Any]) -> str:
    try:
        text = await asyncio.wait_for(asyncio.wrap_future(_thread.submit(_system, None)), _TIMEOUT_SECONDS)
    except TimeoutError:
        text = ""
    return text or app.clipboard


def _system(text: str | None) -> str:
    """Write `text` to the system clipboard, or read it if `text` is None."""
    import pyperclip

    try:
        if text is None:
            return str(pyperclip.paste())
        pyperclip.copy(text)
    except (pyperclip.PyperclipException, OSError, UnicodeError):
        return ""
    return text
