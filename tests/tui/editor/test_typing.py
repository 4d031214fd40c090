"""The text area by itself."""

import random
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pyperclip
from textual import events
from textual.app import App
from textual.widgets.text_area import Selection

from tests.support.prose import underlined
from webnovel_tui.text import words
from webnovel_tui.text.prose import MAX_CHARACTERS, count
from webnovel_tui.tui.editor.area import ProseArea
from webnovel_tui.tui.editor.highlights import Span
from webnovel_tui.tui.patches import line_breaking


@asynccontextmanager
async def typing(text="", size=(30, 8)):
    app = App()
    async with app.run_test(size=size) as pilot:
        area = ProseArea(text)
        await app.mount(area)
        app.set_focus(area)
        area.move_cursor(area.document.end)

        async def keys(*names):
            for name in names:
                app.post_message(events.Key(name, None) if isinstance(name, str) else name)
            await pilot.pause(
                0
            )  # The app hands them on, and only then is the area's queue worth waiting for.
            await pilot.pause(0.01)

        await keys()
        yield SimpleNamespace(area=area, keys=keys, app=app, pilot=pilot)


async def test_a_burst_keeps_its_order_and_each_key_acts_once():
    async with typing() as ui:
        await ui.keys(*"甲乙", "backspace", *"丙丁“”", "left", *"你\u3000好", "delete", "ctrl+z", "end", "。")
        assert ui.area.text == "甲丙丁“你　好”。"


async def test_enter_indents_and_leaves_no_indent_on_an_empty_line():
    async with typing() as ui:
        ui.area.load_text("# 第1章\n\n")
        ui.area.indents = True
        await ui.keys("ctrl+end", "一", "enter", "enter", "二", "enter", "backspace", "三", "enter")
        await ui.keys(events.Paste("　　四\n"), "tab", "五")
        assert ui.area.text == "# 第1章\n\n　　一\n\n　　二\n三\n　　四\n　　五"
        ui.area.load_text("# 第1章\n\n　　昨天写的。\n")
        await ui.keys("ctrl+end", "今", "天")
        assert ui.area.text.endswith("昨天写的。\n　　今天")
        ui.area.load_text("Plain English.")
        ui.area.indents = False
        await ui.keys("ctrl+end", "enter", *"Next")
        assert ui.area.text == "Plain English.\nNext"


async def test_words_are_words_not_clauses():
    words.load()
    async with typing("我们明天去北京，said the keeper") as ui:
        await ui.keys("ctrl+w", "ctrl+left", "ctrl+left", "ctrl+left", "ctrl+left", "|")
        assert ui.area.text == "我们明天去|北京，said the "
        await ui.keys("home", "ctrl+right", "ctrl+delete")
        assert ui.area.text == "我们去|北京，said the "
        await ui.pilot.click(ui.area, (9, 0), times=2)
        await ui.keys()
        assert ui.area.selected_text == "北京"


async def test_undo_is_deep_and_survives_a_long_paste_and_a_rewrite():
    async with typing("起") as ui:
        for _ in range(120):
            ui.area.insert("一段\n")
        await ui.keys(events.Paste("长" * 5000))
        ui.area.rewrite("全换了")
        for _ in range(122):
            ui.area.undo()
        await ui.keys()
        assert ui.area.text == "起"
        assert ui.area.characters == 1


async def test_random_edits_keep_rows_and_counts_true():
    chance = random.Random(4)
    pieces = ["灯", "。", "\n", "# ", "\t", "a b", "\x1b", "\r\n", "长句，" * 30, "", "\u2028", "\ud800"]
    async with typing("　　起") as ui:
        area = ui.area
        for step in range(600):
            start, end = (area.location_of(chance.randint(0, len(area.text))) for _ in range(2))
            area.selection = Selection(start, end if step % 4 == 0 else start)
            chance.choice(
                [
                    area.undo,
                    area.redo,
                    area.action_delete_left,
                    area.action_cursor_down,
                    lambda: area.rewrite(area.text.replace("灯", "火\n")),
                    *[lambda: area.replace(chance.choice(pieces), *area.selection)] * 4,
                ]
            )()
            assert area.characters == count(area.text.encode().decode())
            for row, line in enumerate(area.document.lines):
                assert area.wrapped_document.get_offsets(row) == line_breaking.breaks(line, area.wrap_width)
            assert "\x1b" not in area.render_line(step % 8).text


async def test_a_new_last_row_comes_into_sight_at_once():
    async with typing("行\n" * 20) as ui:
        area = ui.area
        for key in ("enter", *"长" * 14, "enter", events.Paste("贴\n" * 20)):
            await ui.keys(key)
            assert area.content_region.contains_point(ui.app.cursor_position)
            assert ui.app.cursor_position == area.cursor_screen_offset


async def test_highlights_are_drawn_and_follow_the_text():
    async with typing("　　灯还亮着\n　　风停了") as ui:
        ui.area.set_highlights("test", [Span(9, 11, "hint")])
        assert underlined(ui.area) == "风停"
        await ui.keys("ctrl+home", "enter", "down", "right", "right", "夜")
        assert underlined(ui.area) == "风停"
        ui.area.set_highlights("test", [Span(3, 4, "problem")])
        assert underlined(ui.area) == "灯"


async def test_the_cursor_stays_on_its_words_through_a_rewrite():
    async with typing("一...二\n三...四") as ui:
        await ui.keys("left")
        ui.area.rewrite("零\n一……二\n三……四")
        await ui.keys("|")
        assert ui.area.text.endswith("三……|四")


async def test_the_system_clipboard_works_both_ways(monkeypatch):
    system = ["别处\r\n复制的"]
    monkeypatch.setattr(pyperclip, "copy", system.append)
    monkeypatch.setattr(pyperclip, "paste", lambda: system[-1])
    async with typing("灯") as ui:
        await ui.keys("ctrl+v", "。", "ctrl+a", "ctrl+x", "ctrl+v", "ctrl+v")
        assert system[-1] == "灯别处\n复制的。"
        assert ui.area.text == system[-1] * 2


async def test_without_a_system_clipboard_our_own_stands_in(monkeypatch):
    def absent(*text):
        raise pyperclip.PyperclipException

    monkeypatch.setattr(pyperclip, "copy", absent)
    monkeypatch.setattr(pyperclip, "paste", absent)
    async with typing("灯") as ui:
        await ui.keys("ctrl+a", "ctrl+c", "end", "ctrl+v")
        assert ui.area.text == "灯灯"


async def test_a_paste_past_the_limit_is_refused():
    async with typing("灯") as ui:
        await ui.keys(events.Paste("长" * MAX_CHARACTERS))
        assert ui.area.text == "灯"
        assert "import" in next(iter(ui.app._notifications)).message
