"""The keyboard on Windows, where Textual's own reader loses Chinese.

It drops what an input method sends with Shift or a lock on, such as ？ (Textual issue 6667), and what the
console sends on releasing Alt. It stops reading for good at a character whose two halves arrive apart.
"""

import codecs
from collections.abc import Iterable
from typing import Any

_KEY, _RESIZE = 1, 4
_ALT = 0x12
# With Ctrl these send a real NUL. From any other key, it means that there is no character.
_SEND_NUL = (ord(" "), ord("2"))


class Keyboard:
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-16-le")("replace")

    def text(self, keys: Iterable[Any]) -> str:
        """From the console's KEY_EVENT_RECORDs."""
        units = "".join(key.uChar.UnicodeChar * max(1, key.wRepeatCount) for key in keys if _types(key))
        return self._decoder.decode(units.encode("utf-16-le", "surrogatepass"))


def _types(key: Any) -> bool:
    if key.uChar.UnicodeChar == "\0":
        return bool(key.bKeyDown and key.wVirtualKeyCode in _SEND_NUL)
    # The console spells a character that is on no key as Alt and digits, and gives it as Alt comes up.
    return bool(key.bKeyDown or key.wVirtualKeyCode == _ALT)


def read_console(monitor: Any) -> None:
    """The body of Textual's input thread."""
    from ctypes import byref, wintypes

    from textual._xterm_parser import XTermParser
    from textual.drivers import win32

    console = wintypes.HANDLE(win32.GetStdHandle(win32.STD_INPUT_HANDLE))
    buffer, count = (win32.INPUT_RECORD * 1024)(), wintypes.DWORD()
    keyboard, parser = Keyboard(), XTermParser()
    while not monitor.exit_event.is_set():
        events = list(parser.tick())
        if not events and win32.wait_for_handles([console], 100):
            if not win32.KERNEL32.ReadConsoleInputW(console, buffer, len(buffer), byref(count)):
                monitor.loop.call_soon_threadsafe(monitor.app.exit)  # The console has gone. This saves.
                return
            records = buffer[: count.value]
            if text := keyboard.text(one.Event.KeyEvent for one in records if one.EventType == _KEY):
                events += parser.feed(text)
            sizes = [one.Event.WindowBufferSizeEvent.dwSize for one in records if one.EventType == _RESIZE]
            if sizes:
                monitor.on_size_change(sizes[-1].X, sizes[-1].Y)
        for event in events:
            monitor.process_event(event)
