"""The recaps pane, and the pane of outdated outlines."""

from tests.support.books import change, commit
from tests.support.ide import SMALL, running
from tests.support.outdated import DEATH, outline, overtake
from webnovel_tui.book import recaps


async def test_a_recap_is_edited_written_by_a_model_and_reset(demo, model):
    async with running(demo, size=SMALL) as ui:
        await ui.run("show_recaps")
        await ui.see("第1卷 起山 自动摘编")
        await ui.press("enter")
        await ui.see("第1卷的前情")
        await ui.press("ctrl+a")
        await ui.type("[b]师父死了。")
        await ui.press("ctrl+s")
        await ui.see("起山 你写的", "[b]师父死了。")
        await ui.press("m")
        await ui.see("预计", "要换掉吗")
        await ui.press("enter")
        await ui.gone("要换掉吗")
        assert not model.requests
        await ui.press("m")
        await ui.see("要换掉吗")
        await ui.press("up", "enter")
        await ui.see("起山 模型写的")
        await ui.press("r")
        await ui.see("不再用模型写的")
        await ui.press("enter")
        await ui.see("起山 自动摘编")
        assert [one.text for one in recaps.load(ui.ide.project.book).set_aside] == ["[b]师父死了。"]


async def test_the_tab_appears_after_a_commit_and_leads_to_the_line(project):
    overtake(project)
    path = outline(project, "- 目标: 进城", "- 目标: 出城\n- CBN: 韩照 | 拦住 | 林风")
    project.close()
    async with running(project.book.root, size=SMALL) as ui:
        await ui.idle()
        assert "过时章纲" not in ui.screen()
        await ui.ide.compute(lambda: commit(ui.ide.project, 3, changes=[change("han", "status", "死亡")]))
        ui.ide.changed()
        await ui.see("过时章纲 1")
        await ui.told("对不上了")
        await ui.run("show_outdated")
        await ui.see("韩照在第3章已经死了")
        await ui.press("r")
        await ui.told("还没有设置模型")
        assert (ui.ide.editor.path, ui.ide.editor.area.cursor_location[0]) == (path, 7)
        await ui.run("show_outdated")
        await ui.press("x")
        await ui.see("没有发现和正文冲突的章纲")


async def test_a_replan_is_taken_change_by_change(project, model):
    overtake(project)
    path = outline(project, "- CBN: 赵虎 | 拦住 | 林风", "- CEN: 林风 | 服下 | 回春丹")
    project.close()
    async with running(project.book.root, size=SMALL) as ui:
        await ui.run("show_outdated")
        await ui.see("过时章纲 2", DEATH)
        await ui.press("f")
        await ui.until(lambda: ui.ide.chapter == 2 and ui.ide.editor.area.cursor_location[0] == 2)
        await ui.run("show_outdated")
        await ui.press("r")
        await ui.see("只改第3章", "2 章都改")
        await ui.press("down", "enter")
        await ui.see("众人另想办法", "第4章")
        await ui.press("y", "n", "enter")
        await ui.see("过时章纲 1")
    text = path.read_text(encoding="utf-8")
    assert "- CBN: 众人另想办法" in text and "服下 | 回春丹" in text
