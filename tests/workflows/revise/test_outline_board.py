"""The board's rows, and edits that leave the rest of an outline's file alone."""

import pytest

from tests.support.books import command, commit
from tests.support.revising import sources
from webnovel_tui.book.volumes import own_volumes
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.workflows.outline_board import editing, rows
from webnovel_tui.workflows.plan.volume import VolumeFiles
from webnovel_tui.workflows.revise import book_change

TABLE = "| 章节 | 概要 |\n|---|---|\n"


def board(project, number=1):
    return rows.load(project, {status.number: status for status in project.chapters()}, number)


def test_rows_show_state_length_and_loops(story):
    table = "| 伏笔内容 | 埋设章 | 回收章 |\n|---|---|---|\n| 老人是谁 | 6 | 第7章 |\n"
    files.write_text(story.book.paths.master_outline, table)
    found = board(story, 5).rows
    assert [(row.number, row.state, row.loops.planted, row.loops.paid) for row in found] == [
        (4, "committed", [], ["血书写了什么"]),
        (5, "committed", [], ["戒指里是谁"]),
        (6, "draft", ["老人是谁"], []),
        (7, "planned", [], ["老人是谁"]),
    ]
    assert (found[3].title, found[3].value("goal"), found[3].characters) == ("庚", "林风的庚事", 0)


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        (
            "前言\n### 第1章：甲\n**目标**：过河\n- 心情: 冷\n随手记\n\n## 杂记\n伞\n",
            {"goal": "上山", "hook": "谁在敲门", "title": "乙"},
            "前言\n### 第1章：乙\n**目标**：上山\n- 心情: 冷\n随手记\n- 钩子: 谁在敲门\n\n## 杂记\n伞\n",
        ),
        (
            "### 第1章\n林风过河。\n还有一句。\n",
            {"goal": "林风上山。"},
            "### 第1章\n林风上山。\n还有一句。\n",
        ),
        ("### 第1章\n林风过河。\n", {"goal": "# 第2章"}, "### 第1章\n目标：# 第2章\n"),
        ("### 第1章：\n- 目标: \n- 阻力: \n", {"goal": "上山"}, "### 第1章：\n- 目标: 上山\n- 阻力: \n"),
        (
            "### 第1章\n- 本章禁区:\n  - 甲\n  - 乙\n- 心情: 冷\n",
            {"forbidden_zones": "甲、丙"},
            "### 第1章\n- 本章禁区: 甲、丙\n- 心情: 冷\n",
        ),
        ("第1章 甲\n", {"goal": "上山"}, "第1章 甲\n- 目标: 上山\n"),
        ("第2章 乙\n过河\n", {"goal": "上山"}, "第1章\n- 目标: 上山\n\n第2章 乙\n过河\n"),
        (
            "- 第1章：过河\n- 第2章：进城\n",
            {"goal": "上山", "hook": "有鬼"},
            "- 第1章：上山\n  - 钩子: 有鬼\n- 第2章：进城\n",
        ),
        (f"{TABLE}| 1 | 过河 |\n", {"goal": "上山"}, f"{TABLE}| 1 | 上山 |\n"),
        (
            f"{TABLE}| 1 | 过河 |\n",
            {"hook": "有鬼"},
            f"{TABLE}| 1 | 过河 |\n\n### 第1章\n\n- 概要：过河\n- 钩子: 有鬼\n",
        ),
    ],
)
def test_an_edit_changes_only_its_own_lines(project, before, changes, after):
    book = project.book
    book.update_config({"volumes": [{"number": 1, "first": 1, "last": 9}]})
    files.write_text(path := book.volume_file(1, "详细大纲"), before)
    editing.edit(book, 1, changes)
    assert files.read_text(path) == after
    assert {key: board(project).rows[0].value(key) for key in changes} == changes
    assert before in [version.text() for version in book.history.versions(book.history_key(path))]


def test_a_shared_outline_is_changed_for_all_or_left_for_the_others(project):
    book = project.book
    files.write_text(path := book.paths.outlines / "第1卷-章纲.md", "### 第1-3章：进京赶考\n")
    editing.edit(book, 2, {"goal": "进京告状"}, whole_range=True)
    editing.edit(book, 2, {"goal": "半路遇劫"})
    assert files.read_text(path) == "### 第1-3章：进京告状\n"
    assert [row.value("goal") for row in board(project).rows] == ["进京告状", "半路遇劫", "进京告状"]


def test_outlining_a_book_with_no_volumes_makes_none(project):
    for number in (1, 2):
        commit(project, number)
        editing.edit(project.book, number, {"goal": f"事{number}"})
    editing.add_after(project, 1, {"goal": "插曲"}, Job())
    editing.add_after(project, 3, {"goal": "结局"}, Job())
    found = board(project)
    assert [row.value("goal") for row in found.rows] == ["事1", "插曲", "事2", "结局"]
    assert (found.name, own_volumes(project.book)) == ("第1-4章", [])


def test_adding_a_planned_chapter_grows_the_volume_and_is_undone_whole(story):
    before = sources(story)
    editing.add_after(story, 6, {"goal": "林风磨剑"}, Job())
    assert [row.value("goal") for row in board(story, 7).rows[2:]] == ["林风的己事", "林风磨剑", "林风的庚事"]
    assert max(story.book.chapters()) == 6
    book_change.undo(story, Job())
    assert sources(story) == before


def test_one_sentence_passes_the_checks(project):
    book = project.book
    book.update_config({"volumes": [{"number": 1, "first": 1, "last": 5}]})
    files.write_text(book.volume_file(1, "详细大纲"), "### 第1章\n林风过河。\n\n### 第4-5章：进京\n")
    files.write_text(book.paths.outlines / "第2章.md", "本章林风上山。\n")
    editing.edit(book, 3, {"goal": "林风下山。"})
    assert VolumeFiles(book, 1).faults() == []
    assert [book.filled_outline(n).goal for n in (1, 2, 3, 4)] == [
        "林风过河。",
        "本章林风上山。",
        "林风下山。",
        "进京",
    ]


def test_the_command(story, capsys):
    story.close()
    root = story.book.root
    row = command(capsys, root, "outline", 7, "--hook", "门开了", "--strand", "感情线")["chapters"][-1]
    assert (row["goal"], row["hook"], row["strand"]) == ("林风的庚事", "门开了", "fire")
    added = command(capsys, root, "outline", 7, "--add", "--goal", "收场")
    assert (added["volume"], [row["number"] for row in added["chapters"]]) == (2, [4, 5, 6, 7, 8])
    assert "没有加" in command(capsys, root, "outline", 7, "--add", code=2)["stderr"]
