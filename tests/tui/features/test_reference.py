"""A reference beside the editor."""

import pytest

from tests.support.ide import SMALL, running
from tests.tui.shell.conftest import root as root
from webnovel_tui.book.book import Book
from webnovel_tui.tui.features.reference.source import Source
from webnovel_tui.workflows.project import Project

WIDE = (160, 45)


@pytest.fixture
def long_first(root):
    paragraphs = [f"　　第{n}盏灯亮了。" + "风从河上来，" * 9 for n in range(1, 81)]
    paragraphs[60] += "[/b]铜铃响了。"
    Book(root).write_chapter(1, "# 第1章 借火\n\n" + "\n".join(paragraphs), "test")
    return root


def beside(ui):
    return ui.within(ui.ide.bench.docks["right"])


async def test_it_scrolls_while_the_editor_keeps_the_cursor_and_closes_to_the_pane_before(long_first):
    async with running(long_first, 3, WIDE) as ui:
        await ui.see("还没有章纲")
        await ui.burst("ctrl+p", *"分屏", "enter", *"借火", "enter", *"接着")
        await ui.see("第1盏灯")
        caret = ui.app.cursor_position
        await ui.press("ctrl+pagedown")
        await ui.gone("第1盏灯")
        assert "第12盏灯" in beside(ui) and ui.app.cursor_position == caret
        await ui.type("写。")
        assert (ui.ide.editor.number, ui.ide.editor.text[-4:]) == (3, "接着写。")
        await ui.click("关闭")
        await ui.see("还没有章纲")
        assert "对照" not in ui.screen() and ui.ide.editor.area.has_focus


async def test_a_search_hit_takes_turns_with_the_editor_at_80_columns_and_keeps_its_place(long_first):
    async with running(long_first, 3, SMALL) as ui:
        await ui.burst("ctrl+t", *"铜铃")
        await ui.see("铜铃响了")
        await ui.press("ctrl+o")
        await ui.see("回去写", "[/b]铜铃响了")
        assert "走过了盐仓" not in ui.screen()
        await ui.press("pagedown")
        await ui.gone("铜铃")
        page = beside(ui)
        await ui.burst("字", "escape", "好")
        await ui.see("走过了盐仓", "1 借火")
        assert ui.ide.editor.text.endswith("盐仓。\n　　好")
        await ui.press("f3")
        await ui.until(lambda: beside(ui) == page, "the same page")
        await ui.press("enter")
        await ui.until(lambda: ui.ide.editor.number == 1)
        assert ui.ide.editor.area.cursor_location[0] > 62
    assert "字" not in Book(long_first).text(1)


async def test_the_trees_menu_puts_a_chapter_or_page_beside_the_file_being_written(root):
    async with running(root, 3, WIDE) as ui:
        await ui.type("写到这里")
        await ui.click("1 借火", button=3)
        await ui.click("放到旁边对照")
        await ui.until(lambda: "走过了借火" in beside(ui))
        (root / "正文" / "第0001章-借火.md").unlink()
        await ui.see("已经改名、删除")
        await ui.click("▸ 设定集")
        await ui.click("世界观", button=3)
        await ui.click("放到旁边对照")
        await ui.until(lambda: "点灯要交税" in beside(ui))
        await ui.type("。")
        assert (ui.ide.editor.number, ui.ide.editor.text[-5:]) == (3, "写到这里。")


async def test_an_outline_starts_at_its_chapter_is_worded_and_follows_its_file(root):
    path = root / "大纲" / "第1卷-详细大纲.md"
    outline = "### 第 2 章：下游\n- 目标：顺水\n### 第 3 章：盐仓\n- Strand: Quest\n- 钩子强度: strong\n"
    path.write_text(outline, encoding="utf-8")
    async with running(root, 3, SMALL) as ui:
        await ui.until(lambda: ui.ide.session.watching)
        await ui.run("reference")
        await ui.click("本章大纲")
        await ui.see("故事线: 主线", "钩子强度: 强")
        await ui.gone("顺水")
        path.write_text(outline + "- CBN: 推门\n", encoding="utf-8")
        await ui.see("开场: 推门")
        assert "顺水" not in ui.screen()


async def test_the_editor_comes_back_from_its_turn_as_it_was_left(long_first):
    async with running(long_first, 1, SMALL) as ui:
        await ui.press("pagedown", "pagedown", "up", "up")
        await ui.idle()
        page = ui.within(ui.ide.editor.area)
        await ui.run("reference_this")
        await ui.see("回去写")
        await ui.press("f3")
        await ui.until(lambda: ui.within(ui.ide.editor.area) == page, "the same page")


async def test_a_chapter_is_followed_when_it_is_retitled(root):
    async with running(root, 3, WIDE) as ui:
        await ui.run("reference_this")
        await ui.until(lambda: "走过了盐仓" in beside(ui))
        await ui.run("retitle")
        await ui.see("新标题")
        await ui.type("夜仓\n")
        await ui.until(lambda: "# 第3章 夜仓" in beside(ui))


def test_a_chapter_is_followed_by_its_id_when_its_number_changes(root):
    book = Book(root)
    book.chapter_id(3)
    source = Source.of(book, 3)
    with Project.writing(root) as project:
        project.sync()
        project.note_files()
    (root / "正文" / "第0003章-盐仓.md").rename(root / "正文" / "第0005章-盐仓.md")
    with Project.writing(root) as project:
        project.sync()
        assert source.current_path(project.book).name == "第0005章-盐仓.md"
