"""The outline board and volumes, by keys and by mouse."""

from tests.support.ide import SMALL, running
from tests.workflows.revise.conftest import _original as _original
from tests.workflows.revise.conftest import story as story


async def test_editing_adding_and_moving_on_the_board(story):
    story.close()
    async with running(story.book.root, 6, size=SMALL) as ui:
        book = ui.ide.project.book
        await ui.run("outline_board")
        await ui.see("大纲板 · 第2卷", "林风的丁事", "收1", "草稿", "待写")
        await ui.press("down", "right", "enter")
        await ui.type("[b]a门开了\n")
        await ui.until(lambda: book.outline(7).value("hook") == "[b]a门开了")
        await ui.see("钩子 [b]a门开了")
        await ui.press("e")
        await ui.see("第7章的章纲")
        await ui.type("终局")
        await ui.press("ctrl+s")
        await ui.see("第7章 终局")
        await ui.press("a")
        await ui.see("之后加一章")
        await ui.type("林风收剑\n")
        await ui.see("第4-8章", "第8章 林风收剑")
        await ui.idle()
        await ui.press("m")
        await ui.see("移到哪一章")
        await ui.press("up", "enter")
        await ui.see("第7章 林风收剑")
        assert (book.outline(8).title, ui.ide.chapter) == ("终局", 6)
        await ui.click("林风的戊事", button=3)
        await ui.click("从本章起新开一卷")
        await ui.see("新一卷的卷名")
        await ui.type("戒中人\n")
        await ui.see("大纲板 · 第3卷 戒中人 · 第5-8章")
        await ui.press("escape")
        await ui.idle()
        await ui.see("6 己")
        await ui.click("第3卷 戒中人", button=3)
        await ui.type("并入上一卷")
        await ui.press("enter")
        await ui.see("并入“第2卷”吗")
        await ui.press("enter")
        await ui.until(lambda: [(one.first, one.last) for one in book.config.volumes] == [(1, 3), (4, 8)])
