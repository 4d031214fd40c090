"""Impact, renaming and restructuring by keys alone."""

from tests.support.ide import SMALL, running
from tests.support.revising import edit, sources
from tests.workflows.revise.conftest import _original as _original
from tests.workflows.revise.conftest import story as story


async def test_working_through_what_an_edit_broke(story, model):
    edit(story, 6, "他拔出青锋剑。", "他拔出青锋剑，露出硬伤。")
    story.book.update_config({"published_through": 5})
    edit(story, 1, "药老把青锋剑交给林风。\n\n　　戒指里传来一声叹息。", "药老看了看青锋剑。")
    story.close()
    async with running(story.book.root, 1) as ui:
        await ui.told("牵连后面 2 章")
        await ui.see("牵连 2")
        await ui.idle()
        await ui.click("牵连 2")
        await ui.see("未发布 1", "▏他拔出青锋剑", "▏药老把青锋剑交给林风。", "f 让模型改")
        await ui.press("enter")
        await ui.until(lambda: ui.ide.chapter == 6)
        await ui.run("show_impact")
        await ui.press("f")
        await ui.see("小事", "没说原因")
        await ui.press("enter")
        await ui.until(lambda: "露出小事" in ui.ide.editor.text)
        await ui.idle()
        await ui.run("show_impact")
        await ui.press("down")
        await ui.see("▏戒指里走出一个老人。")
        assert "让模型改" not in ui.screen()
        await ui.press("x")
        await ui.see("牵连 1", "u 恢复")
        await ui.press("u")
        await ui.see("牵连 2")


async def test_rename_with_a_preview_and_one_undo(story):
    before = sources(story)
    story.close()
    async with running(story.book.root, 3, size=SMALL) as ui:
        ui.ide.editor.go_to(quote="林风吃")
        await ui.run("revise_rename")
        await ui.see("给谁改名")
        await ui.press("enter")
        await ui.see("把“林风”改名为")
        await ui.type("林峰\n")
        await ui.see("? 第3章:5", "林风眠", "✓ 第1章:3", "17 处里要改 16 处")
        await ui.press("down", "space")
        await ui.see("要改 15 处")
        await ui.click("一举结成金丹")
        await ui.see("要改 14 处")
        await ui.press("enter")
        await ui.told("改名为“林峰”")
        await ui.see("林峰吃了一碗面", "林风眠的画", "✓ 已定稿")
        assert "林风还停在炼气" in story.book.text(1)
        await ui.run("revise_undo")
        await ui.see("撤销这一步吗", "▏把“林风”改名为“林峰”")
        await ui.press("enter")
        await ui.see("林风吃了一碗面")
        assert sources(story) == before


async def test_replace_with_a_preview_and_one_undo(story):
    before = sources(story)
    story.close()
    async with running(story.book.root, 4, size=SMALL) as ui:
        await ui.run("revise_replace")
        await ui.see("留空就是删掉")
        await ui.type("血书\n[b]信 \n")
        await ui.see("2 处里要改 2 处", "[b]信 上只有", "定稿的章仍是定稿")
        await ui.press("enter")
        await ui.told("换了 2 个文件里的 2 处")
        assert "[b]信 上只有一个逃字" in story.book.text(4)
        await ui.run("revise_undo")
        await ui.see("▏把全书的“血书”")
        await ui.press("enter")
        await ui.see("血书上只有")
        assert sources(story) == before


async def test_each_change_from_the_tree(story):
    story.book.update_config({"published_through": 1})
    story.close()
    book = story.book
    async with running(book.root, 2) as ui:

        async def from_the_tree(words, shown, answer, done):
            await ui.idle()
            await ui.press("f2", "space")
            await ui.type(f"{words}\n")
            await ui.see(shown)
            await ui.type(answer)
            await ui.told(done)
            await ui.idle()

        ui.ide.editor.go_to(quote="苏瑶去了")
        await ui.type("天亮了。")
        await from_the_tree("拆成两章", "▏苏瑶去了青云城。", "下\n", "拆成两章")
        assert book.text(2).endswith("　　天亮了。\n") and ui.ide.editor.text.startswith("# 第3章 下\n")
        await ui.see("! 2 乙", "✓ 3 下")
        await from_the_tree("之前插入", "新一章的标题", "新\n", "之前插入一章")
        await ui.type("新写的。")
        await from_the_tree("移动本章", "移到哪一章", "5\n", "移到第5章")
        assert ui.ide.chapter == 5 and "新写的。" in book.text(5)
        await from_the_tree("并入本章", "接到“第5章 新”的末尾", "1", "并入“第5章")
        assert "金丹" in ui.ide.editor.text
        await from_the_tree("删除本章", "删除“第5章", "1", "已删除")
        assert "老人" in ui.ide.editor.text and len(book.chapters()) == 6
        ui.ide.open(1)
        offered = {action.id for action in ui.ide.registry.available() if action.id.startswith("revise_")}
        assert offered == {
            "revise_insert_after",
            "revise_locked",
            "revise_undo",
            "revise_rename",
            "revise_replace",
        }
