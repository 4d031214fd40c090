"""The editor inside the IDE."""

import asyncio
from datetime import timedelta

import pyperclip
from textual.color import Color

from tests.support.ide import running
from tests.support.prose import underlined
from webnovel_tui.book import daily_tally
from webnovel_tui.checks import preferences
from webnovel_tui.storage import files
from webnovel_tui.tui.editor.highlights import Span
from webnovel_tui.tui.shell import themes
from webnovel_tui.tui.shell.feature import Feature
from webnovel_tui.tui.shell.form import Field


def kept(book, number=1):
    return [version.text() for version in book.history.versions(book.history_key(book.path_for(number)))]


async def test_leaving_saves_and_undo_is_there_on_coming_back(book):
    before, outline = book.text(1), book.paths.master_outline
    files.write_text(outline, "# 总纲\n")
    async with running(book.root) as ui:
        await ui.type("还有")
        ui.ide.open(outline)
        assert book.text(1) == before + "还有"
        await ui.press("ctrl+end")
        await ui.type("主线,待定")
        ui.ide.open(1)
        await ui.press("ctrl+z")
    assert book.text(1) == before
    assert files.read_text(outline) == "# 总纲\n主线,待定"
    assert daily_tally.tally(book, daily_tally.today()).typed == 0


async def test_an_outside_change_reloads_a_clean_buffer_as_one_undo_step(book):
    before = book.text(1)
    async with running(book.root) as ui:

        def seen():
            files.write_text(book.path_for(1), before.replace("推开", "踹开"))
            return "踹开" in ui.screen()

        await ui.until(seen)
        assert before in kept(book)
        await ui.press("ctrl+z")
        assert ui.ide.editor.text == before


async def test_autosave_and_its_tally_do_not_pass_for_outside_changes(book):
    heard, note = set(), book.paths.settings / "灯.md"
    daily_tally.record_typed(book, 1, 1)
    files.write_text(note, "")
    listener = Feature(hooks={"outside": lambda ide: heard.update(ide.outside_paths)})
    async with running(book.root, extra=[listener]) as ui:
        await ui.until(lambda: ui.ide.session.watching)
        await ui.type("还有")
        ui.ide.editor.save()
        files.write_text(note, "青瓷")
        await ui.until(lambda: note in heard)
    assert daily_tally.tally(book, daily_tally.today()).typed == 3
    assert not any(path.is_relative_to(book.paths.desk) for path in heard)


async def test_the_count_is_painted_with_text_that_a_step_wrote(book, monkeypatch):
    async with running(book.root) as ui:
        await ui.see("16 / ")
        monkeypatch.setattr(ui.ide.editor.status, "redraw_soon", lambda: None)
        book.write_chapter(1, book.text(1) + "雨也停了。", "polish")
        await ui.see("雨也停了。", "21 / ")


async def test_a_conflict_starts_from_each_sides_own_changes(book):
    base = "".join(f"{words}\n\n" for words in ("甲段", "一", "乙段", "二", "丙段", "三", "丁段"))
    path = book.write_chapter(1, base, "test")
    async with running(book.root) as ui:
        editor = ui.ide.editor
        editor.area.rewrite(base.replace("甲段\n\n", "").replace("丙段", "丙段我改"))
        files.write_text(path, base.replace("乙段\n\n", "").replace("丁段", "丁段他改"))
        assert not editor.save()
        await ui.click("对比")
        await ui.see("两个版本 ·")
        await ui.press("enter")
        await ui.gone("别的程序")
    assert book.text(1).split() == ["一", "二", "丙段我改", "三", "丁段他改"]


async def test_a_second_file_for_the_chapter_is_merged_and_kept_in_history(book):
    before, copy = book.text(1), book.paths.prose / "第0001章 (1).md"
    theirs = before.replace("　　灯还", "　　网盘里多写的一段。\n　　灯还").replace("风停", "风起")
    files.write_text(copy, theirs)
    async with running(book.root) as ui:
        await ui.see("还有另一个文件", "(1).md")
        await ui.press("ctrl+s")
        await ui.see("两个版本 ·")
        await ui.press("enter")
        await ui.gone("还有另一个文件")
        await ui.until(lambda: not copy.exists())
    assert book.text(1) == theirs.replace("风起", "风停")
    assert {before, theirs} <= set(kept(book))


async def test_a_published_chapter_asks_first(book):
    before = book.text(1)
    async with running(book.root) as ui:
        await ui.run("published_through")
        await ui.see("还没有发布")
        await ui.burst("1", "enter")
        await ui.until(lambda: ui.ide.editor.published)
        assert not ui.ide.editor.take("模型写的", "draft")
        await ui.burst("误", "backspace", "ctrl+z")
        await ui.see("已经发布，确定要改吗")
        await ui.press("escape")
        assert ui.ide.editor.text == before
        await ui.burst("补", "ctrl+e", "上")
    assert book.text(1) == before + "补上"


async def test_history_restores_chosen_paragraphs(book):
    before = book.text(1)
    book.write_chapter(1, before.replace("推开", "踹开").replace("风停", "风起"), "polish")
    async with running(book.root, size=(80, 24)) as ui:
        await ui.run("history")
        await ui.see("润色之前", "那时有，现在没有")
        await ui.press("enter")
        await ui.see("[-踹][+推]", "已勾 2/2")
        await ui.press("space", "enter")
        await ui.told("已恢复")
    assert book.text(1) == before.replace("推开", "踹开")
    assert "风起" in kept(book)[0]


async def test_a_proposal_is_taken_in_part_and_counted_as_generated(book):
    before = book.text(1)
    async with running(book.root) as ui:
        editor = ui.ide.editor
        await ui.type("手写")
        offer = editor.text.replace("推开门", "推开盐仓的门").replace("亮着", "灭着")
        ui.ide.spawn(lambda: editor.propose("润色", offer, "polish", note=lambda hunk: "更具体"))
        await ui.see("更具体")
        await ui.press("y", "n", "enter")
        await ui.see("今日 2+生成3 / 4,000")
        assert book.text(1) == before.replace("推开门", "推开盐仓的门") + "手写"
        await ui.press("ctrl+z")
        assert editor.text == before + "手写"


async def test_the_character_under_the_cursor_can_be_read_in_every_theme(book):
    async with running(book.root) as ui:
        area = ui.ide.editor.area
        await ui.press("left", "left")
        for name in themes.paths():
            themes.use(ui.app, name, ui.ide.report)
            await ui.pilot.pause()
            style = next(each.style for each in area.render_line(4) if each.text == "了")
            ink, ground = (Color.from_rich_color(each).brightness for each in (style.color, style.bgcolor))
            assert abs(ink - ground) > 0.6, name


async def test_a_title_keeps_the_punctuation_that_its_file_name_cannot(book):
    async with running(book.root) as ui:
        await ui.run("retitle")
        await ui.burst("end", "ctrl+a", *"走，去还山！", "enter")
        await ui.until(lambda: "走，去还山！" in ui.within(ui.ide.bench.outline))
    assert book.path_for(1).name == "第0001章-走_去还山.md"
    assert book.chapter_title(1) == "走，去还山！"


async def test_the_fields_of_a_form_take_keys_and_the_clipboard_as_the_editor_does(book, monkeypatch):
    monkeypatch.setattr(pyperclip, "paste", lambda: "\r\nsk-别处\r\n")
    fields = [Field("one", "一行", "旧的"), Field("many", "多行", placeholder="随便写", lines=3)]
    async with running(book.root) as ui:
        answer = asyncio.ensure_future(ui.ide.form("表", fields))
        await ui.see("旧的", "随便写")
        keys = (*"甲乙", "backspace", *"\u3000“”", "left", "丙", "right", "ctrl+v")
        await ui.burst("ctrl+a", *keys)
        await ui.see("sk-别处")
        await ui.press("tab")
        await ui.burst(*keys, "ctrl+s")
        assert await answer == {"one": "甲\u3000“丙”sk-别处", "many": "甲\u3000“丙”\nsk-别处"}


async def test_find_and_replace(book):
    book.write_chapter(1, "灯(一)，灯(二)，灯(三)。", "test")
    async with running(book.root) as ui:
        await ui.burst("ctrl+home", "ctrl+f", "灯", "(")
        await ui.see("1/3")
        await ui.press("enter")
        await ui.see("2/3")
        await ui.burst("ctrl+r", "\\", "1", "enter")
        await ui.see("灯(一)，\\1二)，灯(三)。")
        await ui.press("ctrl+r")
        await ui.see("\\1一)，\\1二)，\\1三)。")
        await ui.press("ctrl+z")
        assert ui.ide.editor.text == "灯(一)，\\1二)，灯(三)。"


async def test_focus_mode_centres_the_column_and_the_line(book):
    book.write_chapter(1, "一行\n" * 80, "test")
    async with running(book.root, size=(160, 30)) as ui:
        area = ui.ide.editor.area
        await ui.press("f12")
        await ui.gone("设定集")
        await ui.type("末\n尾")
        await ui.until(lambda: area.cursor_screen_offset.y - area.region.y == area.size.height // 2)
        assert (area.region.x, area.region.width) == (40, 80)
        await ui.press("f12")
        await ui.see("设定集")


async def test_tics_are_underlined_listed_and_fixed_with_one_key(book):
    before = book.text(1).replace("门。", "门.")
    book.write_chapter(1, before, "test")
    async with running(book.root) as ui:
        editor = ui.ide.editor
        editor.add_layer("hero", lambda text, number: [Span(at := text.index("闻小满"), at + 3, "hint")])
        await ui.type('\n"走吧",他说.')
        await ui.until(lambda: underlined(editor.area) == '闻小满."走吧",.')
        await ui.see("半角引号", "应为 。 F7 修正")
        await ui.press("f7")
        await ui.told("修正了 3 处")
        await ui.type("好")
        assert editor.text == before + "\n　　“走吧”，他说。好"
        await ui.press("f8")
        await ui.until(lambda: editor.text[editor.cursor :].startswith("."))


async def test_the_problems_pane_fixes_silences_and_jumps_to_the_earlier_chapter(book):
    phrase = "她把灯芯往上挑了半寸又放下"
    book.write_chapter(1, f"起头。\n{phrase}。", "test")
    book.write_chapter(2, f"他来了,嘴角微微上扬。\n{phrase}。", "test")
    async with running(book.root) as ui:
        await ui.see("半角标点", "套话")
        await ui.run("show_problems")
        await ui.press("f")
        await ui.gone("半角标点")
        await ui.press("i")
        await ui.see("整条规则：套话")
        await ui.press("3")
        await ui.gone("套话")
        await ui.press("e")
        await ui.until(lambda: ui.ide.chapter == 1)
        assert ui.ide.editor.cursor == 4
        await ui.run("unsilence")
        await ui.see("套话：整条规则")
        await ui.press("enter")
        await ui.until(lambda: not preferences.load(book).silenced)
    assert book.text(2).startswith("他来了，")


async def test_the_problems_pane_catches_up_with_what_was_found_while_it_was_folded(book):
    book.write_chapter(1, "起头。\n他来了,她走了。", "test")
    async with running(book.root) as ui:
        dock = ui.ide.bench.docks["bottom"]
        await ui.see("半角标点")
        ui.ide.bench.fold(dock)
        await ui.press("ctrl+home")
        await ui.type("他嘴角微微上扬。")
        await ui.ide.editor.analyses.settle()
        await ui.run("show_problems")
        await ui.until(lambda: "套话" in ui.within(dock), "the new finding")
        assert dock.bodies["problems"].rows.current.value.line == 1


async def test_broken_settings_never_stop_the_text_being_saved(book):
    files.write_text(preferences.path(book), "silenced = [")
    files.write_text(book.paths.meta / "desk" / f"{daily_tally.today():%Y-%m}.json", "{")
    async with running(book.root, size=(200, 40)) as ui:
        await ui.see("checks.toml")
        settings = files.read_text(book.paths.config)
        files.write_text(book.paths.config, "[[")
        await ui.type("照写")
        await ui.until(lambda: book.text(1).endswith("照写"))
        files.write_text(book.paths.config, settings)


async def test_english_prose_in_the_english_interface(book, monkeypatch):
    monkeypatch.setenv("WEBNOVEL_LANG", "en")
    book.write_chapter(1, '# Chapter 1\n\n"Don\'t go," she said - twice.', "test")
    async with running(book.root) as ui:
        await ui.type("\nHe went.")
        await ui.see("│ He went.", "31 / 2,500 chars · 7 words · saved")
        await ui.press("f8")
        await ui.told("Nothing is flagged")


async def test_the_desk(book, monkeypatch):
    book.update_config({"published_through": 1, "targets": {"daily_characters": 10}})
    book.write_chapter(2, "# 第2章\n\n" + "存" * 25, "test")
    today = daily_tally.today()
    for days_ago, characters in ((1, 12), (2, 345), (4, 50)):
        monkeypatch.setattr(daily_tally, "today", lambda days_ago=days_ago: today - timedelta(days_ago))
        daily_tally.record_typed(book, 1, characters)
    monkeypatch.setattr(daily_tally, "today", lambda: today)
    daily_tally.record_typed(book, 1, -300)  # Cutting an old chapter takes nothing from today's.
    async with running(book.root, size=(80, 24)) as ui:
        await ui.see("今日 0 / 10", "存稿 2 天")
        await ui.type("一二三四五六七八九十。")
        await ui.press("shift+left", "shift+left")
        await ui.see("选中 2 · 36 / 2,500 字", "今日 11 / 10 ✓", "存稿 3 天")
        await ui.press("ctrl+l")
        await ui.see("手写 11 · 生成 0", "连续达标  3 天", "52 字 · 已发布到第1章", f"{today.day} 11✓")
        await ui.burst("g", "ctrl+u", *"很多", "enter", "enter")
        await ui.see("不是字数")
        await ui.burst("shift+tab", "ctrl+u", *"６，０００", "ctrl+s")
        await ui.see("11 / 6,000")
        await ui.press("left")
        await ui.see(f"{today.replace(day=1) - timedelta(1):%Y-%m}")


async def test_markup_and_escapes_are_text_in_every_editor_pane(book):
    odd = "[/b]\x1b[31m"
    shown = "[/b]␛[31m"
    book.write_chapter(1, f"# 第1章 {odd}\n\n他说(甲{odd})。", "test")
    book.write_chapter(1, f"# 第1章 {odd}\n\n他说(乙{odd})。", "test")
    async with running(book.root, toasts=True) as ui:
        await ui.see(f"# 第1章 {shown}", f"→ （乙{shown}）")
        await ui.run("history")
        await ui.see(f"他说(甲{shown})")
        await ui.press("enter")
        await ui.see(f"[+甲]{shown}")
        assert "\x1b" not in ui.screen()
