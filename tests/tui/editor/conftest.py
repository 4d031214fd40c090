import pytest

from webnovel_tui.book.book import Book


@pytest.fixture
def book(tmp_path):
    book = Book.create(tmp_path / "斗破 苍穹", {"project": {"title": "灯税"}})
    book.write_chapter(1, "# 第1章 借火\n\n　　闻小满推开门。\n　　灯还亮着。\n　　风停了。", "new", "借火")
    return book
