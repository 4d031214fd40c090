"""The phone preview."""

from tests.support.ide import SMALL, running
from webnovel_tui.manuscript.edition import EditionSection
from webnovel_tui.storage import userconfig
from webnovel_tui.tui.features.preview.pages import PageSize, pages


def test_quotation_marks_are_full_width_and_no_screen_starts_with_a_gap():
    chapter = EditionSection("渡口", "“走吧。”他说。\n\n\n一二三四，五\n好。")
    assert pages(chapter, PageSize(characters=6, rows=4)) == [
        ["渡口", "", "　　“走", "吧。”他说。"],
        ["　　一二三", "四，五", "", "　　好。"],
    ]


async def test_it_counts_screens_turns_them_and_leads_back_to_the_text(project):
    paragraphs = [f"　　第{number}段[/b]。" for number in range(1, 30)]
    project.book.write_chapter(1, "\n\n".join(["# 第1章 渡口", *paragraphs]), "test")
    project.close()
    async with running(project.book.root, 1, SMALL) as ui:
        await ui.type("没存的字")
        await ui.run("phone_preview")
        await ui.see("共 3 屏", "第1段[/b]。", "1 / 3")
        await ui.press("end")
        await ui.see("没存的字", "3 / 3")
        await ui.press("f", "home")
        await ui.see("共 4 屏", "大号字")
        await ui.click("下一屏")
        await ui.gone("1 / 4")
        await ui.press("enter")
        editor = ui.ide.editor
        await ui.until(lambda: "第9段" in editor.area.document[editor.area.cursor_location[0]], "the jump")
    assert userconfig.load("interface")["phone_font"] == "large"
