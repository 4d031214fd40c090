"""The sitting, the sprint and the total over all books."""

import shutil

from tests.support.books import contents, new_book
from tests.support.ide import SMALL, running
from webnovel_tui.book import daily_tally
from webnovel_tui.tui.features.desk.other_books import OtherBooks, other_books
from webnovel_tui.tui.features.desk.sitting import Sitting, Sprint
from webnovel_tui.tui.features.desk.sprint import pace
from webnovel_tui.tui.shell.saved_state import RecentBook, SavedState


def second_book(folder):
    book = new_book(folder)
    book.give_id()
    book.write_chapter(1, "# 第1章\n\n" + "字" * 1000, "test")
    daily_tally.record_typed(book, 1, 300)
    return book


def test_a_sitting_leaves_out_breaks_and_outlines_and_ends_after_an_hour_away():
    sitting = Sitting(sprint=Sprint(start=0, end=200))
    sitting.note(2, 10, now=0)
    sitting.note(2, 100, now=120)
    sitting.note(None, 600, now=130)
    sitting.note(1, 550, now=1000)
    sitting.note(2, 600, now=1060)
    assert pace(sitting.characters, sitting.seconds) == "3 分钟 · 150 字 · 时速 3,000 字"
    assert sitting.sprint.characters == 100
    sitting.note(2, 607, now=9000)
    assert (sitting.characters, sitting.seconds) == (7, 0)


def test_each_other_book_counts_once_and_is_only_read(project, demo, tmp_path):
    other, broken = second_book(tmp_path / "other"), second_book(tmp_path / "broken")
    broken.paths.config.write_text("[[", encoding="utf-8")
    duplicate, before = shutil.copytree(other.root, tmp_path / "duplicate"), contents(other.root)
    roots = [project.book.root, other.root, duplicate, broken.root, demo, tmp_path / "gone"]
    assert other_books(project.book, roots) == OtherBooks(books=1, written=1000, today=300, unreadable=1)
    assert contents(other.root) == before


async def test_a_sprint_counts_down_and_the_desk_adds_up_all_books(project, tmp_path):
    SavedState().visit(RecentBook(path=second_book(tmp_path / "other").root))
    project.close()
    async with running(project.book.root, 1, SMALL) as ui:
        await ui.type("开头。")
        await ui.press("ctrl+l")
        await ui.see("不到 1 分钟 · 3 字", "今日 303 字 · 2 本共 1,003 字", "凌晨 4 点前")
        await ui.press("s")
        await ui.click("别的时长")
        await ui.see("拼几分钟")
        await ui.type("很久\n")
        await ui.see("不是分钟数")
        await ui.burst("ctrl+u", "2", "enter")
        await ui.see("拼字 剩 0")
        await ui.type("一二三四五")
        await ui.see("· 5 字")
        sprint = ui.ide.state(Sitting).sprint
        sprint.start, sprint.end = sprint.start - 120, sprint.end - 120
        await ui.told("拼字结束：2 分钟 · 5 字 · 时速 150 字")
        await ui.gone("拼字 剩 0")
