"""Copy and paste as the model, on the command line of a real terminal."""

from tests.support.pty import terminal
from webnovel_tui.book.book import Book


def drafting(root):
    words = ("write", 12, "--until", 2, "--yes", "--note", "写山", "--book", root)
    return terminal(*words, WEBNOVEL_MODEL="paste")


def test_cancelling_a_second_prompt_keeps_the_short_draft(demo):
    with drafting(demo) as term:
        term.see("输入 END")
        term.send("霜降这天，山走了。\nEND\n")
        term.see("只输入 END")
        term.send("END\n")
        assert term.wait() == 0
    assert "霜降这天，山走了。" in Book(demo).text(12)


def test_a_line_longer_than_the_terminals_own_limit_arrives_whole(demo):
    lines = ["".join(f"第{n}盏灯亮了。" for n in range(start, start + 250)) for start in (100, 400)]
    with drafting(demo) as term:
        term.see("输入 END")
        term.send("\r".join([*lines, "山走了。", "ENX\x7fD\r"]))
        assert term.wait() == 0
    assert Book(demo).text(12).split()[-3:] == [*lines, "山走了。"]
