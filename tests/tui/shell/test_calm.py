"""The screen shows what is needed, in an author's words."""

from tests.support.ide import SMALL, running
from webnovel_tui.book.book import Book
from webnovel_tui.i18n import catalogue
from webnovel_tui.storage import userconfig
from webnovel_tui.tui.features.steps.brief import readable

WIDE = (160, 45)


async def test_the_bottom_pane_opens_for_a_chapter_with_problems_but_not_while_typing_or_empty(root):
    Book(root).write_chapter(1, "　　他来了,她走了。", "test")
    async with running(root, 3, WIDE) as ui:
        bottom = ui.ide.bench.docks["bottom"]
        await ui.type("好,走。")
        await ui.see("问题 1")
        assert bottom.region.height == 1
        await ui.press("ctrl+up", "ctrl+up")
        await ui.until(lambda: "半角标点" in ui.within(bottom))
        await ui.press("ctrl+down")
        await ui.until(lambda: bottom.region.height == 1)
        await ui.run("show_queue")
        await ui.see("没有要你确认的事")
        await ui.press("escape")
        await ui.until(lambda: bottom.region.height == 1)


async def test_tabs_that_need_a_model_wait_for_one(root):
    async with running(root, size=SMALL) as ui:
        await ui.idle()
        await ui.see("待确认")
        assert "连写" not in ui.screen() and "花费" not in ui.screen()
        userconfig.update("models", {"models": {"web": {"model": "paste"}}})
        ui.ide.changed()
        await ui.see("连写", "花费")


async def test_the_palette_knows_the_words_of_other_tools(root):
    async with running(root, size=SMALL) as ui:
        await ui.burst("ctrl+p", *"回收站", "enter")
        await ui.told("回收站是空的")
        await ui.burst("ctrl+p", *"统计", "enter")
        await ui.until(lambda: type(ui.app.screen).__module__.endswith("desk.screen"), "the desk")


async def test_typesetting_indents_and_fixes_punctuation_in_one_undo_step(root):
    before = "# 第3章 盐仓\n\n他来了,她走了。\n"
    Book(root).write_chapter(3, before, "test")
    async with running(root, 3, SMALL) as ui:
        await ui.burst("ctrl+p", *"排版", "enter")
        await ui.told("排好了")
        assert Book(root).text(3) == "# 第3章 盐仓\n\n　　他来了，她走了。\n"
        await ui.press("ctrl+z")
        assert ui.ide.editor.text == before


async def test_this_chapters_outline_opens_on_the_first_row(root):
    outline = "### 第 2 章：下游\n" + "- 顺水\n" * 40 + "### 第 3 章：盐仓\n- 目标：进仓\n"
    (root / "大纲" / "第1卷-详细大纲.md").write_text(outline, encoding="utf-8")
    async with running(root, 3, SMALL) as ui:
        await ui.run("open_outline")
        await ui.until(lambda: "第 3 章：盐仓" in ui.within(ui.ide.editor.area).split("\n")[0])
        assert "进仓" in ui.screen()


async def test_the_tree_keeps_the_open_chapter_in_sight_when_it_loses_rows(root):
    for number in range(5, 91):
        (root / "正文" / f"第{number:04d}章-路{number}.md").write_text("路。", encoding="utf-8")
    async with running(root, size=WIDE) as ui:
        tree = ui.ide.bench.outline
        await ui.until(lambda: "90 路90" in ui.within(tree))
        await ui.run("show_queue")
        await ui.see("没有要你确认的事")
        await ui.until(lambda: "90 路90" in ui.within(tree))


def test_the_steps_and_states_are_in_an_authors_words():
    for area in ("shell", "steps", "write", "story", "brief"):
        chinese = "".join(pair[0] for pair in catalogue(area).values())
        assert [word for word in ("上下文", "提交", "裁定", "钉") if word in chinese] == []
    assert readable("注意：第2章还没提交，下面的事实未必包含其中的内容。").startswith("注意：第2章还没定稿")
    assert readable("- 目标：提交状纸") == "- 目标：提交状纸"
