"""Finding things, and making the IDE one's own."""

import re
from collections import Counter
from pathlib import Path

import pytest
from textual import events
from textual.color import Color

from tests.support.ide import SMALL, running
from tests.tui.shell.conftest import forget_language as forget_language
from tests.tui.shell.conftest import root as root
from webnovel_tui import data_dir
from webnovel_tui.book.book import Book
from webnovel_tui.storage import files, userconfig, userdirs
from webnovel_tui.tui.app import FEATURES, NovelApp
from webnovel_tui.tui.widgets.text import key_name


def test_no_key_has_two_meanings_and_no_id_two_actions():
    registry = NovelApp().ide.registry
    ids = Counter(action.id for feature in FEATURES for action in feature.actions)
    keys = Counter(action.key for action in registry.actions.values() if action.key)
    assert [name for name, count in (ids + keys).items() if count > 1] == []


async def test_the_first_run_teaches_the_keys_without_stopping_the_typing(root):
    async with running(root, size=SMALL, first_run=True) as ui:
        await ui.see("记住三个键", "找任何功能")
        await ui.type("开写。")
        await ui.click("知道了")
        await ui.gone("记住三个键")
    assert Book(root).text(3).endswith("开写。")
    async with running(root, first_run=True, size=SMALL) as ui:
        assert "记住三个键" not in ui.screen()


async def test_palette_menu_and_help_share_one_table_with_the_authors_keys(root):
    keys = {"go_to_chapter": "Ctrl + O", "nonsense": "f2", "help": "a"}
    userconfig.update("interface", {"keys": keys})
    async with running(root, chapter=3, size=SMALL) as ui:
        await ui.told("nonsense")
        await ui.told("不能用作“帮助”")
        await ui.press("f1")
        await ui.see("Ctrl+O")
        await ui.burst("escape", "ctrl+o", "2", "enter")
        assert ui.ide.chapter == 2
        await ui.burst("ctrl+p", *"previous", "space", *"chapter", "enter")
        assert ui.ide.chapter == 1
        await ui.click("菜单")
        await ui.click("视图")
        await ui.see("换配色")
        await ui.press("escape")
        await ui.see("2 章节")
        await ui.click("章节")
        await ui.click("下一章")
        await ui.until(lambda: ui.ide.chapter == 2)


async def test_a_key_is_changed_by_pressing_it_and_is_remembered(root):
    async with running(root, chapter=3, size=SMALL) as ui:
        await ui.run("change_key")
        await ui.see("改哪个")
        await ui.burst(*"previous_chapter", "enter", "ctrl+g")
        await ui.see("现在用于“跳到某一章…”")
        await ui.press("enter")
    async with running(root, chapter=3, size=SMALL) as ui:
        await ui.press("ctrl+g")
        assert (ui.ide.chapter, ui.ide.key("go_to_chapter")) == (2, "")


async def test_the_language_switches_at_once_and_is_remembered(root):
    async with running(root, chapter=2, size=SMALL) as ui:
        await ui.run("language")
        await ui.see("Contents", "Chapter 2", "闻小满走过了下游")
    assert userconfig.load("interface")["language"] == "en"


async def test_themes_preview_and_a_broken_one_of_the_authors_is_named():
    folder = userdirs.config_dir() / "themes"
    files.write_text(folder / "mine.toml", 'background = "#102030"')
    files.write_text(folder / "wrong.toml", 'primary = "朱红"')
    async with running() as ui:
        await ui.run("theme")
        await ui.see("护眼绿")
        await ui.press("down")
        assert ui.app.theme == "paper"
        await ui.press("end")
        await ui.told("朱红")
        await ui.press("escape")
        assert ui.app.theme == "ink"
        await ui.run("theme")
        await ui.click("mine")
        await ui.until(lambda: userconfig.load("interface").get("theme") == "mine")
        assert ui.app.current_theme.background == "#102030"


def luminance(colour):
    linear = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in Color.parse(colour).normalized
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("name", ["ink", "paper", "green", "contrast"])
def test_every_text_colour_meets_wcag_aa(name):
    theme = files.read_toml(data_dir("themes") / f"{name}.toml")
    for ink in ("foreground", "muted", "primary", "accent", "success", "warning", "error"):
        for ground in ("background", "surface", "panel"):
            dark, light = sorted((luminance(theme[ink]), luminance(theme[ground])))
            assert (light + 0.05) / (dark + 0.05) >= 4.5, (ink, ground)


async def test_the_welcome_screen_opens_a_book_by_path_and_then_remembers_it(root, monkeypatch):
    monkeypatch.chdir(root.parent.parent)
    async with running(size=SMALL) as ui:
        await ui.click("打开一本书")
        await ui.see("粘贴完整路径")
        await ui.type(f'"{root}"\n')
        await ui.see("闻小满走过了盐仓")
        await ui.run("close_book")
        await ui.see("接着写", "灯税", "F1 帮助")
        assert "Ctrl+G" not in ui.screen()
        await ui.press("enter")
        await ui.see("闻小满走过了盐仓")


async def test_alt_with_a_letter_is_a_key_and_never_text(root):
    userconfig.update("interface", {"keys": {"previous_chapter": "alt+k"}})
    async with running(root, chapter=3, size=SMALL) as ui:
        # As a terminal sends them. The second is Esc, with an input method's text close behind.
        for letter in "q雪k":
            ui.app.post_message(events.Key(f"alt+{letter}", letter))
        await ui.until(lambda: ui.ide.chapter == 2)
    assert set(Book(root).text(3)) & set("qk雪") == {"雪"}


@pytest.mark.parametrize(
    ("language", "typed", "shown"),
    [("zh", "模型", "用哪家的模型"), ("zh", "下一章", "闻小满走过了下游"), ("en", "model", "Whose model?")],
)
async def test_the_palette_prefers_a_command_that_begins_with_the_words(
    root, monkeypatch, language, typed, shown
):
    monkeypatch.setenv("WEBNOVEL_LANG", language)
    async with running(root, chapter=1, size=SMALL) as ui:
        await ui.burst("ctrl+p", *typed, "enter")
        await ui.see(shown)


async def test_an_occasional_pane_takes_a_tab_once_it_is_opened(root):
    async with running(root, size=SMALL) as ui:
        await ui.see("待确认")
        assert "更正记录" not in ui.screen()
        await ui.run("show_rulings")
        await ui.press("left")
        assert ui.ide.bench.docks["bottom"].active.id == "queue"
        await ui.see("更正记录")


def test_the_manual_lists_every_key_beside_its_action():
    manual = (Path(__file__).parents[3] / "docs" / "keys.md").read_text(encoding="utf-8")
    rows = manual.partition("## When a key never arrives")[0].splitlines()
    cells = [row.split(" | ") for row in rows if re.match(r"\| (F\d|Ctrl|Alt)", row)]
    listed = {
        name.strip("`"): key
        for keys, names, _ in cells
        for key, name in zip(keys[2:].split(", "), names.split(", "), strict=True)
    }
    assert listed == {
        one.id: key_name(one.key) for one in NovelApp().ide.registry.actions.values() if one.key
    }


async def test_narrow_tabs_keep_to_one_row_and_follow_the_open_one(root, monkeypatch):
    monkeypatch.setenv("WEBNOVEL_LANG", "en")
    async with running(root, size=SMALL) as ui:
        await ui.run("show_entities")
        await ui.see("│ Brief Cast Timeline Loops Secrets ›")
        await ui.click("›")
        await ui.see("Secrets Money")
        assert ui.ide.bench.docks["right"].active.id == "accounts"


@pytest.mark.parametrize("key", ["enter", "ctrl+s"])
async def test_a_one_line_question_takes_either_key(root, key):
    async with running(root, size=SMALL) as ui:
        await ui.burst("ctrl+n", *"过河", key)
        await ui.see("# 第4章 过河")


async def test_a_message_is_shown_whole_and_in_one_place_until_escape(root):
    async with running(root, size=SMALL, toasts=True) as ui:
        await ui.run("show_entities")
        # Each border beneath falls inside a character of one of the first two.
        for words in ("字" * 20, "a" + "字" * 20, "The advice is general."):
            ui.ide.notify(words)
            await ui.until(lambda words=words: words in ui.screen().split("\n")[1], words)
            await ui.press("escape")
            await ui.gone(words)
        assert ui.ide.messages
