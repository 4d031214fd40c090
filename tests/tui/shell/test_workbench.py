"""Moving around a book, and keeping up with its files."""

import ast
import asyncio
import threading

import watchfiles

from tests.support.ide import SMALL, running
from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.storage.lock import BookLock
from webnovel_tui.tui.shell.dock import Dock
from webnovel_tui.tui.shell.feature import Action, Feature


def chapter_files(root):
    return sorted(path.name for path in (root / "正文").iterdir())


async def test_it_opens_at_the_last_chapter_and_comes_back_to_where_it_was_left(root):
    async with running(root, size=SMALL) as ui:
        await ui.see("灯税", "闻小满走过了盐仓", "✎ 1 借火", "○ 4 夜渡", "设定集")
        await ui.press("ctrl+up")
        await ui.see("闻小满走过了下游")
    async with running(root, size=SMALL) as ui:
        assert ui.ide.chapter == 2


async def test_keys_typed_ahead_reach_the_dialog_and_not_the_chapter(root):
    async with running(root, chapter=3, size=SMALL) as ui:
        await ui.burst("ctrl+g", "1", "enter", "ctrl+end", "好", "ctrl+n", "渡", "enter", "水", "ctrl+s")
    book = Book(root)
    assert book.text(3).endswith("盐仓。\n")
    assert book.text(1).endswith("借火。\n　　好")
    assert book.text(4).split() == ["#", "第4章", "渡", "水"]


async def test_the_tree_opens_chapters_and_settings_by_key_and_by_mouse(root):
    async with running(root, chapter=3, size=SMALL) as ui:
        await ui.see("1 借火")
        await ui.burst("f2", "up", "up", "enter")
        await ui.see("闻小满走过了借火")
        await ui.click("设定集")
        await ui.click("世界观")
        await ui.see("点灯要交税")
        assert (ui.ide.chapter, ui.ide.in_chapter) == (1, False)
        await ui.press("ctrl+b")
        await ui.see("闻小满走过了借火")
        await ui.press("f2", "f2")
        await ui.gone("2 下游")


async def test_retitling_renames_the_file_and_keeps_unsaved_words(root):
    async with running(root, chapter=3, size=SMALL) as ui:
        await ui.type("新句。")
        await ui.run("retitle")
        await ui.see("新标题")
        await ui.type("盐/仓：夜\n")
        await ui.see("# 第3章 盐/仓：夜")
        await ui.type("又一句。")
    assert chapter_files(root)[2:] == ["第0003章-盐_仓_夜.md"]
    assert "新句。又一句。" in Book(root).text(3)


async def test_outside_changes_show_in_the_tree_and_the_editor(root):
    async with running(root, chapter=2, size=SMALL) as ui:
        await ui.until(lambda: ui.ide.session.watching)
        (root / "正文" / "第九章 远山.md").write_text("远山。", encoding="gb18030")
        (root / "正文" / "第0002章-下游.md").write_text("别处改的。", encoding="utf-8")
        (root / "正文" / "第0001章-借火.md").unlink()
        await ui.see("9 远山", "别处改的")
        await ui.gone("1 借火")


async def test_a_second_window_is_read_only_and_says_why_until_the_first_closes(root):
    lock = BookLock(Book(root).paths.lock)
    lock.acquire(0)
    before = Book(root).text(3)
    async with running(root, size=SMALL) as ui:
        await ui.see("只读", "另一个窗口")
        await ui.type("字")
        assert not ui.ide.registry.actions["new_chapter"].enabled()
        assert Book(root).text(3) == before
        lock.release()
        await ui.click("重新打开这本书")
        await ui.until(lambda: ui.ide.has_book and not ui.ide.project.read_only and ui.ide.session.listed)
        assert "只读" not in ui.screen()


async def test_a_long_book_makes_nodes_only_for_what_is_open(root):
    for number in range(5, 1201):
        (root / "正文" / f"第{number:04d}章-路{number}.md").write_text("路。", encoding="utf-8")
    async with running(root, chapter=777, size=SMALL) as ui:
        await ui.see("777 路777")
        assert ui.ide.bench.outline.last_line < 100
        await ui.burst("ctrl+g", *"112", "enter")
        await ui.see("112 路112")
        assert ui.ide.chapter == 112


async def test_a_job_can_be_stopped_and_a_failing_action_leaves_the_editor_open(root):
    def refuse(ide):
        raise UserError("shell.no_book")

    slow = Action("slow", "shell.help", lambda ide: ide.job("慢活", lambda job: job.sleep(600)))
    async with running(
        root, extra=[Feature([slow, Action("refuse", "shell.help", refuse)])], size=SMALL
    ) as ui:
        await ui.run("slow")
        await ui.see("慢活")
        await ui.press("ctrl+q")
        await ui.see("还没做完")
        await ui.press("enter", "f9")
        await ui.told("已停止")
        await ui.run("refuse")
        await ui.told("没有打开的书")
        await ui.type("还在。")
        await ui.press("ctrl+q")
    assert Book(root).text(3).endswith("还在。")


async def test_a_key_pressed_while_a_pane_is_opening_stays_out_of_the_chapter(demo, monkeypatch):
    show, opening = Dock.show, asyncio.Event()

    async def slowly(self, pane, focus):
        await opening.wait()
        return await show(self, pane, focus)

    async with running(demo, 11) as ui:
        await ui.idle()
        before = ui.ide.editor.text
        monkeypatch.setattr(Dock, "show", slowly)
        for key in ("alt+p", "z"):
            ui._send(key)
            await asyncio.sleep(0.2)
        opening.set()
        await ui.until(lambda: not ui.app.typeahead.busy, "the keys to be taken")
        assert ui.ide.editor.text == before


async def test_the_book_shows_behind_a_dialog_even_before_the_next_paint(root):
    async with running(root, 3, size=(160, 45)) as ui:
        await ui.press("ctrl+g")
        await ui.until(lambda: ui.app.screen.is_modal and ui.app.focused)
        ui.app.screen.refresh()
        assert "≡ 菜单" in ui.screen()


async def test_waiting_for_a_key_parses_no_source(root, monkeypatch):
    """It is slow, and before Python 3.11.8 it breaks a parse in another thread."""
    parse, parsed = ast.parse, []
    async with running(root, 3) as ui:
        monkeypatch.setattr(ast, "parse", lambda text, *a, **k: parsed.append(text) or parse(text, *a, **k))
        await ui.press("escape")
    assert not [text for text in parsed if "(self, result" in str(text)]


async def test_words_typed_while_a_dialog_reads_its_data_reach_the_dialog(root):
    ready, answers = threading.Event(), []

    async def ask(ide):
        await ide.compute(lambda: ready.wait(30))
        answers.append(await ide.ask("问"))

    async with running(root, 3, extra=[Feature([Action("ask", "shell.ok", ask, "alt+9")])]) as ui:
        before = ui.ide.editor.text
        ui._send("alt+9")
        await ui.until(lambda: ui.ide.awaited)
        await asyncio.sleep(0.1)
        for key in ("答", "enter"):
            ui._send(key)
        await asyncio.sleep(0.1)
        ready.set()
        await ui.until(lambda: answers)
        assert (answers, ui.ide.editor.text) == (["答"], before)


async def test_a_pane_hears_of_its_size_though_its_place_was_asked_before_the_layout(root):
    async with running(root, 3) as ui:
        await ui.idle()
        pane = await ui.ide.show_pane("queue", focus=False)
        compositor = ui.app.screen._compositor
        compositor._full_map_invalidated = True
        assert pane in compositor.full_map
        await ui.until(lambda: pane.columns > 100, "its Resize")


async def test_an_outside_edit_is_seen_while_the_watch_starts_again_for_a_new_folder(root, monkeypatch):
    awatch = watchfiles.awatch

    def late(*folders, **options):
        if root / "knowledge" in folders:
            (root / "正文" / "第0002章-下游.md").write_text("别处改的。", encoding="utf-8")
        return awatch(*folders, **options)

    monkeypatch.setattr(watchfiles, "awatch", late)
    async with running(root, chapter=2) as ui:
        await ui.until(lambda: ui.ide.session.watching)
        (root / "knowledge").mkdir()
        await ui.until(lambda: (ui.ide.editor.text, ui.ide.chapters[2].characters) == ("别处改的。", 5))


async def test_the_title_follows_the_editors_width(demo):
    path = Book(demo).path_for(3)
    path.rename(path.with_name("第0003章-一个长得放不下的章名.md"))
    async with running(demo, 3) as ui:
        await ui.until(lambda: "章名 · ✓ 已定稿 · 已发布 " in ui.within(ui.ide.editor))
        await ui.idle()
        await ui.until(lambda: not ui.ide.bench._redraw_due)
        ui.ide.editor.styles.max_width = 42
        await ui.until(lambda: "… · ✓ 已定稿 · 已发布 " in ui.within(ui.ide.editor))


async def test_a_long_title_gives_way_to_the_state_and_a_panes_menu_takes_the_keys_that_it_lists(demo):
    path = Book(demo).path_for(3)
    path.rename(path.with_name("第0003章-一个长得放不下的章名.md"))
    async with running(demo, 3, size=SMALL) as ui:
        await ui.run("show_entities")
        await ui.until(lambda: ui.ide.bench.docks["right"].bodies["entities"].rows.current)
        await ui.until(lambda: "… · ✓ 已定稿 · 已发布 " in ui.within(ui.ide.editor))
        await ui.press("space")
        await ui.see("筛选")
        await ui.press("[")
        await ui.until(lambda: ui.ide.as_of == 2)
