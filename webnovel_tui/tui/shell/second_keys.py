"""A second key for each action, for terminals and systems that intercept the first.

It is Ctrl+] and then the key's own letter or digit. Neither VS Code, Windows Terminal, macOS nor an input
method takes Ctrl+], and the letter of an Alt key is a capital, which input methods pass straight on.
"""

import os
import sys
import unicodedata

PREFIX = "ctrl+right_square_bracket"
# F5 is pressed too often for two strokes.
DIRECT = {"next_step": "ctrl+backslash"}
_AFTER_PREFIX = {"f10": "0", "f11": "-", "f12": "=", "ctrl+up": "[", "ctrl+down": "]"}
# VS Code's default `terminal.integrated.commandsToSkipShell`. On macOS most of these use Cmd instead.
_VS_CODE = {"f1", "f3", "f5", "f6", "f10", "f11"}
_VS_CODE_OFF_MACOS = {"ctrl+up", "ctrl+down", *(f"ctrl+{letter}" for letter in "efgkpq")}
# Mission Control and the desktop.
_MACOS = {"ctrl+up", "ctrl+down", "f11"}


def after_prefix(key: str) -> str:
    """The character to type after the prefix, or "" if `key` has no second key."""
    modifier, _, name = key.rpartition("+")
    if len(name) == 1:
        return {"ctrl": name, "alt": name.upper()}.get(modifier, "")
    if len(key) == 2 and key.startswith("f"):  # F1 to F9
        return key[1]
    return _AFTER_PREFIX.get(key, "")


def as_typed(character: str) -> str:
    """An input method turns [ into 【, and may give letters and digits at full width."""
    return unicodedata.normalize("NFKC", character).translate(str.maketrans("【】「」", "[][]"))


def second(action_id: str, key: str) -> str:
    """The action's second key, in the form that `key_name` takes, or "" if it has none."""
    letter = after_prefix(key)
    return DIRECT.get(action_id) or (f"{PREFIX} {letter}" if letter else "")


def is_intercepted(key: str) -> bool:
    """Whether this terminal is known never to deliver the key."""
    program = os.environ.get("TERM_PROGRAM", "")
    macos = sys.platform == "darwin" or program in ("Apple_Terminal", "iTerm.app")
    if macos and (key.startswith("alt+") or key in _MACOS):  # Option types a symbol.
        return True
    if program == "vscode":
        return key in _VS_CODE or (not macos and key in _VS_CODE_OFF_MACOS)
    return key == "f11" and "WT_SESSION" in os.environ
