"""The second way to each key, for terminals that keep the first."""

import pytest

from tests.support.pty import terminal
from webnovel_tui.i18n import t
from webnovel_tui.tui.app import NovelApp
from webnovel_tui.tui.shell import second_keys


def test_every_key_has_a_second_way_of_its_own():
    actions = NovelApp().ide.registry.actions.values()
    keys = [one.key for one in actions if one.key and one.key != second_keys.PREFIX]
    letters = [second_keys.after_prefix(key) for key in keys]
    assert all(letters) and len(set(letters)) == len(keys)


@pytest.mark.parametrize(
    ("program", "kept", "delivered"),
    [("vscode", "f5", "f4"), ("Apple_Terminal", "alt+g", "f5"), ("iTerm.app", "ctrl+up", "ctrl+p")],
)
def test_what_each_terminal_keeps(monkeypatch, program, kept, delivered):
    monkeypatch.setenv("TERM_PROGRAM", program)
    assert second_keys.is_intercepted(kept) and not second_keys.is_intercepted(delivered)


def test_in_vs_code_the_second_ways_are_shown_and_work(root):
    with terminal(root, "--chapter", 3, size=(100, 30), TERM_PROGRAM="vscode") as term:
        term.see("走过了盐仓", "Ctrl+\\ 看任务书")
        assert "F5" not in term.screen() and "F1" not in term.screen()
        term.send("\x1d")
        term.see(t("shell.second_key"))
        term.send("【")
        term.see("走过了下游")
        term.send("\x1c")
        term.see("就这样")
