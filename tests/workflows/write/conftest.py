import pytest

from tests.support.books import command


@pytest.fixture
def write(project, capsys):
    """`write` on a small book with two outlined chapters."""
    book = project.book
    book.update_config({"targets": {"chapter_characters": 600}})
    outline = "### 第1章：渡口\n- 目标：过河\n- 必须覆盖节点：林风上船\n\n### 第2章：对岸\n- 目标：上岸\n"
    (book.paths.outlines / "第1卷-详细大纲.md").write_text(outline, encoding="utf-8")
    project.close()

    def run(number, *flags, code=0):
        return command(capsys, book.root, "write", number, "--yes", *flags, code=code)

    run.book, run.ask = book, lambda *words, code=0: command(capsys, book.root, *words, code=code)
    book.read_only = ""
    return run
