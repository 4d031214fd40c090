"""Read long pasted lines. A Unix terminal's canonical mode silently cuts them, at 4,096 bytes on Linux."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_BACKSPACES = "\x7f\b"


@contextmanager
def whole_lines() -> Iterator[None]:
    """Turn canonical mode off. Backspace then stops working, so pass each line to `apply_backspaces`."""
    if sys.platform == "win32":
        yield
        return
    import termios
    import tty

    before, mode = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
    mode[tty.LFLAG] &= ~termios.ICANON
    mode[tty.CC][termios.VMIN], mode[tty.CC][termios.VTIME] = 1, 0
    termios.tcsetattr(sys.stdin, termios.TCSANOW, mode)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)


def apply_backspaces(line: str) -> str:
    kept: list[str] = []
    for character in line:
        if character in _BACKSPACES:
            del kept[-1:]
        else:
            kept.append(character)
    return "".join(kept)
