"""Files that change under an open IDE, while the author types."""

import os
import shutil
import signal

import pytest

from tests.support.ide import SMALL, running
from tests.support.pty import terminal
from tests.workflows.backup.test_second_copy import own_files, stored
from tests.workflows.recover.conftest import chapter
from tests.workflows.recover.conftest import shelf as shelf
from webnovel_tui.book.book import Book
from webnovel_tui.storage import files
from webnovel_tui.workflows.backup import copy_locations


async def type_at_end(ui, words):
    await ui.until(lambda: ui.ide.session.watching)
    area = ui.ide.editor.area
    area.move_cursor(area.document.end)
    ui.ide.editor.focus_text()
    await ui.type(words)


async def saved(ui):
    await ui.until(lambda: not ui.ide.editor.dirty, "the text to be saved")


def text(path):
    return path.read_text(encoding="utf-8")


async def test_typing_goes_to_the_chapter_and_not_to_a_copy_of_its_volume(shelf):
    copy = shutil.copytree(shelf.folder, shelf.folder.with_name("第1卷 - 副本"))
    async with running(shelf.root, 3) as ui:
        await type_at_end(ui, "今天写的。")
        await saved(ui)
        shutil.rmtree(copy)
        await ui.gone("另一个文件")
    assert text(shelf.file(3)) == chapter(3) + "今天写的。"


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("fault", ["deleted", "older", "zeroed", "emptied"])
async def test_one_key_brings_back_the_last_saved_text(shelf, fault, closed):
    path = shelf.file(3)

    def spoil():
        data = {"older": chapter(3).encode(), "zeroed": bytes(500), "emptied": b""}.get(fault)
        path.unlink() if data is None else path.write_bytes(data)

    async def bring_back(ui):
        await ui.see("恢复 Alt+R")
        await ui.press("alt+r")
        await ui.see("今天写的。")
        await ui.gone("Alt+R")

    async with running(shelf.root, 3, size=SMALL) as ui:
        await type_at_end(ui, "今天写的。")
        await ui.press("ctrl+down")
        if not closed:
            spoil()
            await ui.see("待处理")
            await ui.press("ctrl+up")
            await bring_back(ui)
    if closed:
        spoil()
        async with running(shelf.root, 3) as ui:
            await bring_back(ui)
    assert text(path) == chapter(3) + "今天写的。"


async def test_the_open_chapter_keeps_its_text_when_its_file_is_emptied(shelf):
    async with running(shelf.root, 3) as ui:
        await ui.until(lambda: ui.ide.session.watching)
        shelf.file(3).write_bytes(b"")
        await ui.see("清空")
        await ui.press("ctrl+s")
        await ui.gone("清空")
    assert text(shelf.file(3)) == chapter(3)


async def test_a_chapter_that_the_author_empties_here_is_no_fault(shelf):
    async with running(shelf.root, 5) as ui:
        await ui.press("ctrl+a", "backspace")
    assert (text(shelf.file(5)), shelf.codes(), shelf.texts(5)) == ("", ["stale"], [chapter(5)])


@pytest.mark.parametrize("titled", [True, False])
async def test_typing_follows_the_open_chapter_while_it_is_renumbered(shelf, titled):
    for number in range(1, 6) if not titled else ():
        shelf.file(number).rename(shelf.folder / f"第{number:04d}章.md")
    async with running(shelf.root, 4) as ui:
        await type_at_end(ui, "改名前，")
        shelf.renumber(5, 6), shelf.renumber(4, 5)
        files.write_text(shelf.folder / "第0004章.md", chapter(4, "新"))
        await ui.type("改名后。")
        await ui.until(lambda: ui.ide.chapter == 5 and 6 in ui.ide.chapters)
        await saved(ui)
    assert (text(shelf.file(4)), text(shelf.file(5))) == (chapter(4, "新"), chapter(4) + "改名前，改名后。")
    assert shelf.states()[3:] == ["draft", "stale", "committed"] and shelf.realm_since() == 5
    assert shelf.texts(4) == [chapter(4, "新")]


async def test_the_author_chooses_the_file_before_anything_can_be_typed(shelf):
    shelf.file(3).unlink()
    for side in "甲乙":
        files.write_text(shelf.folder / f"第0003章-{side}.md", f"{chapter(3)}{side}写的结尾。\n")
    async with running(shelf.root, 3) as ui:
        await ui.see("看不出哪个文件是第3章")
        await ui.press("enter")
        await ui.see("先别动笔")
        await ui.type("字")
        assert not ui.ide.editor.dirty
        await ui.click("去选")
        await ui.click("是 正文/第1卷/第0003章-甲.md")
        await ui.until(lambda: ui.ide.editor.path.name == "第0003章-甲.md" and not ui.ide.editor.area.locked)


async def test_the_recycle_bin_restores_a_deleted_chapter_and_a_deleted_page(shelf):
    shelf.run("chapter", "delete", 4, "--yes")
    page = shelf.root / "设定集/世界观.md"
    async with running(shelf.root) as ui:
        ui.ide.open(page)
        await type_at_end(ui, "新设定。")
        ui.ide.open(1)
        page.unlink()
        for name in ("第4章 题4：已删除", "世界观.md：文件不见了"):
            await ui.run("recycle_bin")
            await ui.see(name)
            await ui.press("enter")
            await ui.gone("回车恢复")
            await ui.idle()
        await ui.see("新设定。")
    assert (
        text(page).endswith("新设定。") and shelf.states() == ["committed"] * 5 and shelf.realm_since() == 4
    )


@pytest.mark.skipif(os.name == "nt", reason="Windows does not rename a folder that is in use")
async def test_the_ide_follows_its_folder_when_it_is_renamed(shelf):
    async with running(shelf.root, 3) as ui:
        await type_at_end(ui, "改名前，")
        moved = shelf.root.rename(shelf.root.with_name("新名字"))
        await ui.type("改名时，")
        await ui.told("已经跟到")
        await ui.type("改名后。")
        await saved(ui)
        assert not ui.ide.editor.buffer.trouble and len(ui.ide.messages) == 1
    assert not shelf.root.exists()
    assert Book(moved).text(3) == chapter(3) + "改名前，改名时，改名后。"


@pytest.mark.skipif(os.name == "nt", reason="Windows does not move a folder that is in use")
async def test_a_folder_made_again_at_the_old_path_is_not_written_to(shelf, tmp_path):
    (far := tmp_path / "很" / "远").mkdir(parents=True)
    async with running(shelf.root, 3) as ui:
        await type_at_end(ui, "")
        moved = shelf.root.rename(far / "书")
        shelf.root.mkdir()
        await ui.type("没地方存。")
        await ui.see("没存上")
        await ui.until(lambda: "没地方存" in text(ui.ide.editor.buffer.rescue))
    assert list(shelf.root.iterdir()) == []
    async with running(moved, 3) as ui:
        await ui.see("找回了", "没地方存。")


@pytest.mark.parametrize("how", ["SIGHUP", "SIGTERM", "closed"])
def test_closing_the_window_saves_and_updates_the_second_copy(shelf, how):
    with terminal(shelf.root, "--chapter", 5) as term:
        term.see("第5章 题5")
        term.send("最后一句")
        term.see("最后一句")
        term.send("。")
        term.hang_up() if how == "closed" else term.process.send_signal(getattr(signal, how))
        assert term.wait() == 0
    assert text(shelf.file(5)).removesuffix("。") == chapter(5) + "最后一句"
    assert how == "closed" or text(shelf.file(5)).endswith("。")
    assert shelf.file(5).read_bytes() in stored(copy_locations.known()[0].last)


async def test_text_stranded_by_a_conflict_is_named_and_can_be_restored(shelf, tmp_path):
    async with running(shelf.root, 3) as ui:
        await type_at_end(ui, "我写的。")
        files.write_text(shelf.file(3), chapter(3) + "别处写的。")
        assert not ui.ide.editor.save()
    for words in (["status"], ["export", tmp_path / "书.txt"]):
        assert "第3章有一段没存进正文的文字" in shelf.run(*words)["stderr"]
    assert "没存进正文" in str(shelf.run("doctor")["findings"])
    shelf.run("mend", "--choose", 1)
    assert shelf.texts(3)[:2] == [chapter(3) + "我写的。", chapter(3) + "别处写的。"]
    assert shelf.run("status")["notices"] == []


async def test_the_desk_shows_the_copy_and_the_welcome_screen_restores_a_lost_book(shelf, tmp_path):
    async with running(shelf.root, 5, size=SMALL) as ui:
        await type_at_end(ui, "退出前写的。")
        await ui.press("ctrl+l")
        await ui.see("第二份", "还没有")
        await ui.press("b")
        await ui.type(str(tmp_path / "U盘"))
        await ui.press("enter")
        await ui.told("已备份")
        await ui.press("ctrl+l")
        await ui.see("刚才")
        await ui.press("escape")
        await ui.type("又一句。")
    before = own_files(shelf.root)
    shutil.rmtree(shelf.root)
    async with running(size=SMALL) as ui:
        await ui.see("文件夹不见了", "试笔")
        await ui.press("enter")
        await ui.see("恢复哪一次")
        await ui.press("enter")
        await ui.see("恢复到哪个文件夹")
        await ui.press("enter")
        await ui.see("又一句。")
        assert (
            own_files(shelf.root).items() >= {k: v for k, v in before.items() if k.startswith("正文")}.items()
        )


async def test_an_emptied_book_toml_is_put_back_from_the_ide(shelf):
    (shelf.root / "book.toml").write_bytes(b"")
    async with running() as ui:
        ui.ide.spawn(lambda: ui.ide.open_book(shelf.root))
        await ui.see("换回最后一份完好的")
        await ui.press("enter")
        await ui.see("试笔", "题5")


@pytest.mark.skipif(os.name == "nt", reason="making a link needs an administrator")
async def test_a_linked_folder_is_allowed_once_and_then_edited(shelf, tmp_path):
    cloud = (shelf.root / "正文").rename(tmp_path / "网盘")
    (shelf.root / "正文").symlink_to(cloud)
    async with running(shelf.root, 5) as ui:
        await ui.click("在这台电脑上允许")
        await ui.see(chapter(5).split()[-1])
        await type_at_end(ui, "写进网盘。")
    async with running(shelf.root, 5) as ui:
        await ui.see("写进网盘。")
    assert text(cloud / "第1卷/第0005章-题5.md").endswith("写进网盘。")
