"""Typing on Windows: what its console delivers for Chinese, and its timers."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.books import new_book
from tests.support.console import Key
from tests.support.ide import PATIENCE, running
from webnovel_tui.tui.patches.windows.keyboard import Keyboard
from webnovel_tui.tui.shell.saved_state import SavedState

SHIFT, ALT, SPACE, NUMPAD_6 = 0x10, 0x12, 0x20, 0x66
ALT_HELD, CTRL_HELD, SHIFT_HELD, NUM_LOCK = 0x02, 0x08, 0x10, 0x20
CASES = {
    "plain": ([Key("a", 0x41), Key("a", 0x41, down=False), Key("你")], "a你"),
    "shifted-punctuation": ([Key("\0", SHIFT, SHIFT_HELD), Key("？", 0, SHIFT_HELD)], "？"),
    "num-lock": ([Key("灯", 0, NUM_LOCK), Key("灯", 0, NUM_LOCK, down=False)], "灯"),
    "as-alt-and-digits": (
        [Key("\0", ALT, ALT_HELD), Key("\0", NUMPAD_6, ALT_HELD), Key("“", ALT, down=False)],
        "“",
    ),
    "counted-twice": ([Key("…", repeat=2)], "……"),
    "two-units": ([Key("\ud842"), Key("\ud842", down=False), Key("\udfb7"), Key("。")], "𠮷。"),
    "half-a-character": ([Key("\ud842"), Key("好")], "\ufffd好"),
}


def record(key):
    return SimpleNamespace(
        uChar=SimpleNamespace(UnicodeChar=key.unit),
        wVirtualKeyCode=key.code,
        dwControlKeyState=key.state,
        bKeyDown=key.down,
        wRepeatCount=key.repeat,
    )


@pytest.mark.parametrize("case", CASES)
def test_records_become_the_text_that_was_typed_however_they_are_batched(case):
    keys, text = CASES[case]
    assert Keyboard().text(map(record, keys)) == text
    keyboard = Keyboard()
    assert "".join(keyboard.text([record(key)]) for key in keys) == text


def test_ctrl_space_is_a_key_and_shift_alone_is_not():
    assert Keyboard().text(map(record, [Key("\0", SHIFT, SHIFT_HELD), Key("\0", SPACE, CTRL_HELD)])) == "\0"


@pytest.mark.skipif(sys.platform != "win32", reason="needs a Windows console")
@pytest.mark.parametrize("case", CASES)
def test_typing_in_a_windows_console_reaches_the_chapter(tmp_path, case):
    keys, text = CASES[case]
    book = new_book(tmp_path / "书")
    book.write_chapter(1, "开头", "test")
    SavedState(taught=True).save()
    (records := tmp_path / "keys.json").write_text(json.dumps([*keys, Key("\x11", 0x51)]), encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.console", book.root, records],
        cwd=Path(__file__).parents[3],
        creationflags=subprocess.CREATE_NO_WINDOW,
        check=False,
    )
    assert (done.returncode, book.text(1).strip()) == (0, f"开头{text}")


@pytest.mark.skipif(sys.platform != "win32", reason="timers take threads only there")
async def test_typing_is_saved_while_more_timers_wait_than_there_are_threads(tmp_path):
    book = new_book(tmp_path / "书")
    book.write_chapter(1, "开头", "test")
    async with running(book.root, 1) as ui:
        timers = [ui.app.set_timer(2 * PATIENCE) for _ in range(40)]
        await ui.type("好")
        await ui.until(lambda: "好" in book.text(1), "the save")
        for timer in timers:
            timer.stop()
