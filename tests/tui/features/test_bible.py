"""The story bible in the IDE."""

from tests.projections.test_story_bible import PAGE, write_page
from tests.support.books import change, commit
from tests.support.ide import running
from webnovel_tui.storage import files


async def test_a_card_is_edited_in_a_form_and_follows_its_page(project):
    write_page(project, "## 林风\n- 外貌：\n- 年龄：十九岁\n")
    commit(project, 1)
    project.close()
    page = project.book.paths.settings / "设定.md"
    async with running(project.book.root, 1) as ui:
        await ui.run("show_entities")
        await ui.see("年龄 十九岁")
        await ui.press("b")
        await ui.see("林风的设定", "设定集/设定.md")
        await ui.type("瘦高[b]")
        await ui.press("ctrl+s")
        await ui.see("外貌 瘦高[b]")
        assert files.read_text(page) == "## 林风\n- 外貌：瘦高[b]\n- 年龄：十九岁\n"
        files.write_text(page, PAGE)
        await ui.see("柳三娘", "听涛印")


async def test_the_queue_shows_a_departure_and_the_page_can_follow_the_text(project):
    write_page(project)
    commit(project, 1, changes=[change("柳三娘", "age", "三十岁")])
    project.close()
    async with running(project.book.root, 1) as ui:
        await ui.run("show_queue")
        await ui.see("设定集写“四十岁”，正文写“三十岁”")
        await ui.press("f")
        await ui.see("正文：三十岁")
        await ui.press("enter")
        await ui.gone("设定集写")
    assert "年龄：三十岁" in files.read_text(project.book.paths.settings / "设定.md")
