"""After a 楔子, an outline belongs to the chapter that readers call by its number."""

import pytest

from tests.support.books import command, contents
from tests.workflows.recover.conftest import prose
from webnovel_tui.book.book import Book
from webnovel_tui.cli.main import main
from webnovel_tui.storage import files


@pytest.fixture
def imported(tmp_path):
    def make(*headings):
        source = tmp_path / "稿.txt"
        source.write_text(
            "".join(f"{one}\n{prose(n, 30)}" for n, one in enumerate(headings)), encoding="utf-8"
        )
        assert main(["import", str(source), str(tmp_path / "书"), "--yes"]) == 0
        return Book(tmp_path / "书")

    return make


def outline(book, volume, *headings):
    sections = (f"### {heading}\n- 目标: {heading.split('：')[-1]}的事\n" for heading in headings)
    files.write_text(book.volume_file(volume, "详细大纲"), "\n".join(sections))


def goals(book):
    return {book.label(place): found.value("goal") for place, found in Book(book.root).outlines().items()}


def test_an_outline_goes_by_the_number_that_readers_see_and_stays_with_its_chapter(imported, capsys):
    book = imported("楔子", "第1章 甲", "第2章 乙", "番外 旧事", "第3章 丙")
    outline(book, 1, "楔子：灯", "第1章：甲", "第2章：乙", "番外：旧事", "第3章：丙", "第4章：丁")
    files.write_text(
        book.volume_file(1, "时间线"),
        "| 章节 | 时间锚点 |\n|-|-|\n| 楔子 | 十年前 |\n| 第4章 | 第9天 |\n",
    )
    expected = {
        "楔子": "灯的事",
        "第1章": "甲的事",
        "第2章": "乙的事",
        "番外": "旧事的事",
        "第3章": "丙的事",
        "第4章": "丁的事",
    }
    assert goals(book) == expected
    assert {n: time.anchor for n, time in book.planned_times(1).items()} == {1: "十年前", 6: "第9天"}
    assert "丁的事" in command(capsys, book.root, "brief", 6)["text"]
    command(capsys, book.root, "chapter", "move", 2, "--to", 5)
    assert goals(book) == expected | {"第1章": "乙的事", "第2章": "丙的事", "第3章": "甲的事"}
    command(capsys, book.root, "chapter", "delete", 1, "--yes")
    assert "楔子" not in goals(book) and goals(book)["第4章"] == "丁的事"


def test_numbers_that_start_again_belong_to_their_volume(imported):
    book = imported("第一卷 上", "第1章 甲", "第2章 乙", "第二卷 下", "第1章 丙", "第2章 丁")
    outline(book, 1, "第2章：乙")
    outline(book, 2, "第2章：丁", "第3章：戊")
    assert {place: found.title for place, found in book.outlines().items()} == {2: "乙", 4: "丁", 5: "戊"}


def test_a_plan_is_written_in_the_numbers_that_readers_see(imported, capsys, model):
    book = imported("楔子", "第1章 甲", "第2章 乙")
    planned = command(capsys, book.root, "plan", 1, "--chapters", 5, "--yes")
    assert (planned["outlined"], planned["findings"]) == ([4, 5, 6], [])
    assert [book.outline(n).text[:9] for n in (4, 6)] == ["### 第 3 章", "### 第 5 章"]
    assert list(book.planned_times(1)) == [4, 5, 6] and book.config.volumes[0].last == 6


@pytest.mark.parametrize("by_place", [True, False])
def test_outlines_that_format_1_numbered_by_place_are_migrated(imported, capsys, by_place):
    book = imported("楔子", "第1章 甲", "第2章 乙")
    book.update_config({"format": 1})
    headings = ("第1章：灯", "第2章：甲", "第3章：乙") if by_place else ("楔子：灯", "第1章：甲", "第2章：乙")
    outline(book, 1, *headings)
    files.write_text(book.paths.outlines / f"第{3 + by_place}章.md", "- 目标: 丙的事\n")
    command(capsys, book.root, "status")
    assert goals(book) == {"楔子": "灯的事", "第1章": "甲的事", "第2章": "乙的事", "第3章": "丙的事"}
    migrated = contents(book.paths.outlines)
    command(capsys, book.root, "status")
    assert contents(book.paths.outlines) == migrated and book.config.format == 2
