"""Repairs to Textual on Windows."""

import sys


def install() -> None:
    if sys.platform == "win32":
        from textual import timer
        from textual.drivers import win32

        from webnovel_tui.tui.patches.windows import keyboard, timers

        win32.EventMonitor.run = keyboard.read_console  # type: ignore[method-assign, assignment]
        vars(timer)["sleep"] = timers.sleep
