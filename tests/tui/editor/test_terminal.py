"""The whole program, through a pseudo-terminal."""

import shlex
import sys

import pytest
from rich.cells import cell_len

from tests.support.pty import KEYS, pasted, terminal
from webnovel_tui.tui.editor.autosave import SAVE_SECONDS


def test_ime_bursts_land_once_and_in_order_then_a_paste_is_undone(book):
    before = book.text(1)
    with terminal(book.root, LC_ALL="C") as term:
        term.see("风停了。", "今日")
        assert b"\x1b[>25u" not in term.output  # The kitty protocol, which garbles long commits.
        for commit in ("他", "笑了", "一笑置之不再多言"):
            term.send(commit)
            term.see(commit)
        term.send(KEYS["enter"], "甲乙", KEYS["backspace"], "丙丁“”", KEYS["left"], "你好\u3000𠮷")
        expected = before + "他笑了一笑置之不再多言\n　　甲丙丁“你好　𠮷”"
        term.until(lambda: book.text(1) == expected)

        # An input method draws its candidates at the terminal's cursor.
        y, row = next((y, row) for y, row in enumerate(term.screen().split("\n")) if "甲丙丁" in row)
        term.until(lambda: (term.display.cursor.y, term.display.cursor.x) == (y, cell_len(row.split("”")[0])))

        term.send(pasted("长夜里一盏灯。\r\n" * 700))
        term.until(lambda: book.text(1).count("长夜里一盏灯。\n") == 700)
        term.send(KEYS["ctrl+z"], "完", KEYS["ctrl+q"])
        assert term.wait() == 0
    assert book.text(1) == expected[:-1] + "完”"


def test_typing_that_never_pauses_survives_a_kill(book):
    assert SAVE_SECONDS < 2
    with terminal(book.root) as term:
        term.see("风停了。", "今日")
        term.send("杀不死的字")

        def saved_while_typing():
            term.send("啊")
            return "杀不死的字啊" in book.text(1)

        term.until(saved_while_typing)
        term.process.kill()
        term.wait()
    with terminal(book.root) as term:
        term.see("杀不死的字", "今日")
        term.send("又写", KEYS["ctrl+q"])
        assert term.wait() == 0
    assert book.text(1).endswith("啊又写")


def test_an_outside_edit_under_unsaved_typing_keeps_both(book):
    path, before = book.path_for(1), book.text(1)
    theirs = before.replace("推开门", "踹开门")
    with terminal(book.root) as term:
        term.see("风停了。", "今日")
        # Tried again until the other program gets in before the autosave.
        for _ in range(20):
            term.send("我")
            term.see("风停了。我")
            path.write_text(theirs, encoding="utf-8")
            term.until(lambda: "别的程序" in term.screen() or "踹开门" in term.screen())
            if "别的程序" in term.screen():
                break
            path.write_text(before, encoding="utf-8")
            term.see("推开门", "已保存")
        assert book.text(1) == theirs
        term.send("还在写", KEYS["ctrl+s"])
        term.see("两个版本", "[-踹][+推]", "[+我还在写]")
        term.send(KEYS["enter"])
        term.until(lambda: book.text(1) == theirs + "我还在写")
    kept = [version.text() for version in book.history.versions(book.history_key(path))]
    assert theirs in kept
    assert before + "我还在写" in kept


@pytest.mark.skipif(sys.platform != "linux", reason="limits the file size of a running process")
def test_a_full_disk_is_said_loudly_and_saving_resumes(book):
    import resource

    before = book.text(1)
    with terminal(book.root) as term:
        term.see("风停了。", "今日")
        _, hard = limits = resource.prlimit(term.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(term.process.pid, resource.RLIMIT_FSIZE, (1, hard))
        term.send("磁盘满了")
        term.see("没存上", "复制全文", "未保存")
        assert b"\a" in term.output
        assert book.text(1) == before
        resource.prlimit(term.process.pid, resource.RLIMIT_FSIZE, limits)
        term.send("也不丢")
        term.until(lambda: book.text(1) == before + "磁盘满了也不丢")
        term.gone("没存上")


def test_escapes_stay_text_and_another_editor_can_take_over(book):
    book.write_chapter(1, "# 第1章 [/b]\n\n　　前\x1b]0;劫持\x07\x1b[2J[/b]后,完。", "test")
    script = "import sys; open(sys.argv[1], 'a', encoding='utf-8').write('外面加的')"
    with terminal(book.root, VISUAL=shlex.join([sys.executable, "-c", script]), size=(120, 40)) as term:
        term.see("前␛]0;劫持␇␛[2J[/b]后", "半角标点")
        assert "劫持" not in term.display.title
        term.send(KEYS["ctrl+p"])
        term.see("筛选")
        term.send("别的编辑器", KEYS["enter"])
        term.see("完。外面加的")
        term.send(KEYS["ctrl+z"])
        term.gone("外面加的")
