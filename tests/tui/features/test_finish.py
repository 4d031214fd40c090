"""Finishing a chapter with one key."""

from tests.support.books import commit, event
from tests.support.ide import SMALL, running
from tests.tui.features.test_steps import step
from tests.workflows.write.conftest import write as write
from tests.workflows.write.test_finish import DEAD_MAN_SPEAKS, written
from tests.workflows.write.test_finish import story as story


async def test_one_key_ends_on_the_card_which_copies_the_chapter(story):
    story.book.write_chapter(2, "# 第2章\n\n　　石磊过了河。", "test")
    story.close()
    async with running(story.book.root, 2, SMALL) as ui:
        await ui.see("Alt+D 一键定稿")
        await ui.type("天黑了,风很大。")
        await ui.press("alt+d")
        await ui.see("第2章已定稿", "14 字 · 修了 1 处", "出场      石磊", "书以外也存了一份")
        await ui.click("复制去发布")
        await ui.until(lambda: ui.app.clipboard == "　　石磊过了河。天黑了，风很大。", "the copy")
        await ui.press("alt+d")
        await ui.see("第2章已定稿")
        await ui.press("enter")
        await ui.until(lambda: ui.ide.chapter == 3, "the next chapter")
        await ui.press("alt+d")
        await ui.told("还没有正文")


async def test_neither_key_carries_a_dead_man_through(story):
    written(story, DEAD_MAN_SPEAKS)
    story.close()
    async with running(story.book.root, 2, SMALL) as ui:
        await ui.press("alt+d")
        await ui.see("有 1 处和前文对不上")
        await ui.press("escape")
        await step(ui, "看前后矛盾")
        await ui.see("去改这一句")
        await ui.press("f5")
        await ui.gone("去改这一句")
        await ui.see("F5 看前后矛盾")
        assert ui.ide.chapters[2].state == "draft"
        await ui.press("alt+d")
        await ui.click("是有意这么写的")
        await ui.see("第2章已定稿")


async def test_a_models_draft_is_offered_step_by_step(write, model):
    write(1, "--until", 2)
    async with running(write.book.root, 1, (160, 45)) as ui:
        await ui.see("F5 让模型审查")
        assert "一键定稿" not in ui.screen()


async def test_the_right_click_menu_finishes_and_the_card_tells_what_is_still_open(story):
    loop = event("open_loop_created", "灯", content="灯里有人", target_chapter=2)
    commit(story, 1, events=[loop])
    story.book.write_chapter(2, "# 第2章\n\n　　河水很凉。%%TODO 补一段%%", "test")
    story.close()
    async with running(story.book.root, 2, SMALL) as ui:
        await ui.click("河水很凉", button=3)
        await ui.see("正文的右键菜单")
        await ui.type("一键定稿")
        await ui.press("enter")
        await ui.see("第2章已定稿", "还没了结", "TODO", "还没记为回收：灯里有人")
