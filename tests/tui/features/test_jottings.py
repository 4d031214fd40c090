from tests.support.books import new_book
from tests.support.ide import SMALL, running
from webnovel_tui.book import ideas
from webnovel_tui.text.prose import count


def book_in(folder):
    book = new_book(folder / "book")
    book.write_chapter(1, "# 第1章\n\n　　船开了。%%[b]旧便签%%\n", "test")
    book.write_chapter(2, "# 第2章\n\n　　天亮了。", "test")
    return book


async def test_a_note_is_typed_dimmed_listed_and_not_copied(tmp_path):
    async with running(book_in(tmp_path).root, chapter=2, size=SMALL) as ui:
        area = ui.ide.editor.area
        await ui.burst("alt+j", *"TODO补雨", "enter", *"起风。")
        assert area.text.endswith("天亮了。%%TODO补雨%%起风。") and area.characters == 7
        colours = {part.text.strip(): part.style.color for part in area.render_line(2)}
        assert colours["%%TODO补雨%%"] != colours["天亮了。"]
        await ui.press("ctrl+k")
        await ui.told("待办的便签")
        assert ui.app.clipboard == "　　天亮了。起风。"
        for key in (*"%%甲", "enter", *"乙%%", "backspace", "ctrl+z"):
            await ui.press(key)
            assert area.characters == count(area.text)
        await ui.run("list_notes")
        await ui.see("第1章 [b]旧便签", "第2章 TODO补雨")
        await ui.press("enter")
        await ui.until(lambda: ui.ide.chapter == 1 and area.cursor_location == (2, 8))


async def test_an_idea_is_taken_over_a_dialog_and_sent(tmp_path):
    book = book_in(tmp_path)
    async with running(book.root, chapter=2, size=SMALL) as ui:
        await ui.burst("ctrl+g", "alt+i", *"下一场雨", "escape", "enter", "escape")
        await ui.run("list_ideas")
        await ui.see("收件箱 1", "下一场雨")
        await ui.press("enter")
        await ui.click("这一章（第2章）")
        await ui.see("已安排 1")
        await ui.run("show_brief")
        await ui.see("作者的灵感：下一场雨")
    assert [(idea.text, idea.chapter(book)) for idea in ideas.load(book)] == [("下一场雨", 2)]


async def test_a_suggested_name_is_typed_at_the_cursor(tmp_path):
    async with running(book_in(tmp_path).root, chapter=2, size=SMALL) as ui:
        await ui.burst("ctrl+p", *"起名", "enter")
        await ui.see("仙侠玄幻风格")
        rows = ui.app.screen.rows
        first = rows.rows
        await ui.click("势力")
        await ui.until(lambda: rows.rows != first)
        await ui.press("3")
        await ui.until(lambda: ui.ide.editor.text.endswith(f"天亮了。{rows.rows[2].value}"))
