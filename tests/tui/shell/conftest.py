import pytest

from webnovel_tui import i18n
from webnovel_tui.book.book import Book

TITLES = ["借火", "下游", "盐仓"]


@pytest.fixture
def root(tmp_path):
    """Three written chapters, a fourth that is only outlined, and one page of settings."""
    settings = {"project": {"title": "灯税", "genre": "玄幻", "protagonist": "闻小满"}}
    book = Book.create(tmp_path / "斗破 苍穹", settings)
    for number, title in enumerate(TITLES, 1):
        text = f"# 第{number}章 {title}\n\n　　闻小满走过了{title}。\n"
        book.write_chapter(number, text, "new", title)
    outline = "# 第1卷\n\n### 第 4 章：夜渡\n- 目标：过河\n"
    (book.paths.outlines / "第1卷-详细大纲.md").write_text(outline, encoding="utf-8")
    (book.paths.settings / "世界观.md").write_text("# 世界观\n\n点灯要交税。\n", encoding="utf-8")
    return book.root


@pytest.fixture(autouse=True)
def forget_language():
    yield
    i18n.prefer(None)
