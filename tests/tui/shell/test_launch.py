"""Getting into the IDE, and what is said when that cannot be done."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.books import contents
from tests.support.ide import PATIENCE, running
from tests.support.pty import KEYS, terminal
from webnovel_tui.book.book import Book
from webnovel_tui.cli.main import COMMANDS, main


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["stauts"], 2, "是不是想用 status"),
        (["--book", "书", "status"], 2, "命令 status 要写在最前面"),
        (["--chapter", "很多"], 2, "不是章号"),
        (["--colour"], 2, "不认识 --colour"),
        (["."], 1, "不是一本书"),
        ([], 2, "要在终端窗口里打开"),
    ],
)
def test_a_wrong_start_gets_a_sentence(words, code, said, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(words) == code
    printed = capsys.readouterr()
    assert said in printed.err
    assert not printed.out


def test_an_error_is_one_json_object_for_scripts(capsys, tmp_path):
    assert main(["status", "--book", str(tmp_path), "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["error_code"] == "book.not_a_book"


def test_help_names_every_command(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    assert set(COMMANDS) <= set(capsys.readouterr().out.split())


_STOPPED_MID_IMPORT = """
import _imp, atexit, runpy, threading
from webnovel_tui.cli import main

class Client:
    def __del__(self, load=__import__):
        load("colorsys")

def importing():
    _imp.acquire_lock()
    held.set()
    never.wait()

def dispatch(words):
    atexit.register(print, "tidied")
    threading.Thread(target=importing, daemon=True).start()
    held.wait()
    return main.Result({}, "done", code=3)

held, never, main.client, main._dispatch = threading.Event(), threading.Event(), Client(), dispatch
runpy.run_module("webnovel_tui", run_name="__main__")
"""


def test_the_program_ends_though_a_thread_was_importing():
    words = [sys.executable, "-c", _STOPPED_MID_IMPORT]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", timeout=PATIENCE, check=False)
    assert (done.returncode, done.stdout.split(), done.stderr) == (3, ["done", "tidied"], "")


def test_in_a_real_terminal_one_burst_changes_chapter_types_and_leaves(root):
    with terminal(root, "--chapter", "二") as term:
        term.see("闻小满走过了下游")
        term.send(KEYS["ctrl+g"], "盐仓", KEYS["enter"], "她回头。", KEYS["ctrl+q"])
        assert term.wait() == 0
    assert Book(root).text(3).endswith("她回头。")
    assert Book(root).text(2).endswith("下游。\n")


async def test_another_tools_book_is_shown_and_left_unchanged(shared, tmp_path):
    root = shutil.copytree(shared / "books" / "book-v6", tmp_path / "v6")
    before = contents(root)
    async with running(root, chapter=1, size=(160, 45)) as ui:
        await ui.click("先只看看")
        await ui.see("只读", "webnovel-writer", "✓ 1")
        await ui.type("字")
        await ui.see("现在只能看")
        assert "adopt" not in ui.screen()
        for pane in ui.ide.registry.panes:
            await ui.ide.show_pane(pane)
            await ui.idle()
        await ui.run("show_inspector")
        await ui.see("已接受", "记下的事实")
        assert "撤回" not in ui.screen()
    assert contents(root) == before


async def test_the_demo_opens_from_the_welcome_screen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with running(size=(80, 24)) as ui:
        await ui.click("打开示例书")
        await ui.see("✓ 10", "✎ 11")
        assert ui.ide.chapter == 11
