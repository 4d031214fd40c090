import pytest

from tests.support.books import command, commit, person
from webnovel_tui.checks.all_rules import check_chapter, fix_chapter
from webnovel_tui.errors import UserError
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Gateway
from webnovel_tui.workflows.manuscript import leftovers
from webnovel_tui.workflows.pipeline import rewrite_rounds
from webnovel_tui.workflows.revise import restructure
from webnovel_tui.workflows.write import (
    brief_step,
    draft_step,
    extract,
    model_review,
    polish_step,
    small_edits,
)
from webnovel_tui.workflows.write.task import Task

TEXT = "# 第1章\n\n　　林风想不通1号渡口%%暗记甲%%的灯是谁点的。\n\n　　%%暗记乙%%\n\n　　夜很拖沓。\n"


def test_checks_skip_notes_and_fix_around_them(project):
    text = '他说%%a,b TODO%%:"走%%快,点%%吧"。\n天亮%%了。'
    found = [one for one in check_chapter(project.book, project.ledger, 1, text) if one.line]
    assert [one.rule for one in found] == ["ascii-punctuation", "straight-quote", "unclosed-note"]
    assert all(text.split("\n")[one.line - 1].startswith(one.quote, one.column) for one in found)
    assert fix_chapter(project.book, 1, text) == "他说%%a,b TODO%%：“走%%快,点%%吧”。\n天亮%%了。"


def test_a_model_neither_sees_nor_loses_notes(project, model):
    project.book.write_chapter(1, TEXT, "test")
    task = Task(project, 1)
    assert polish_step.polish(task).new == TEXT.replace("想不通", "始终想不通")
    assert "利落" in (new := rewrite_rounds.revise(task, [], "快一点", "writer", 1).text)
    assert "渡口%%暗记甲%%的灯" in new and "\n　　%%暗记乙%%\n" in new
    edit = small_edits.SmallEdit.at("rewrite", TEXT, (TEXT.index("林风"), TEXT.index("记甲")), 1)
    taken = small_edits.take(project, edit, Gateway(project.book.root, Job()), 0).text
    assert "想不通1号渡口" not in taken and taken.count("%%暗记甲%%") == 1
    model_review.ask_reviewer(task, TEXT)
    extract.read(task, TEXT)
    assert model.requests and not any("暗记" in request.user for request in model.requests)


def test_a_draft_keeps_the_notes_of_an_empty_chapter(project, model):
    project.book.write_chapter(1, old := "# 第1章\n\n%%从雨写起%%\n", "test")
    task = Task(project, 1)
    brief_step.set_note(task, "过河")
    draft_step.accept(task, draft_step.draft(task), old)
    assert len(task.text) > 500 and "%%从雨写起%%" in task.text


def test_notes_are_listed_and_are_not_facts_or_exports(project, capsys, tmp_path):
    commit(project, 1, "# 第1章\n\n　　苏晚上了船。\n", people=[person("suwan", "苏晚")])
    commit(project, 2, "# 第2章\n\n　　林风过了河。%%苏晚在对岸%%\n")
    task = Task(project, 2)
    assert [one.id for one in extract.read(task, task.text).entities_appeared] == ["linfeng"]
    brief_step.set_note(Task(project, 3), "林风过河，苏晚在哪")
    assert "在对岸" not in brief_step.build(Task(project, 3)).text
    project.close()
    root, out = project.book.root, tmp_path / "out.txt"
    assert command(capsys, root, "notes")["notes"] == [{"chapter": 2, "line": 3, "text": "苏晚在对岸"}]
    assert "便签没有导出" in command(capsys, root, "export", out)["stderr"]
    assert out.read_text(encoding="utf-8").endswith("林风过了河。\n")


def test_a_chapter_is_not_split_inside_a_note():
    with pytest.raises(UserError, match="便签"):
        restructure.require_cut(TEXT, TEXT.index("记甲"))


def test_copying_tells_of_leftovers(project):
    text = "船开了。TODO\n%%待补打斗%%\n天%%亮了。\n\n---\n\n## 本章摘要\n\n- 过河\n"
    in_text, unclosed, in_note = leftovers.warnings(project.book, 1, text)
    assert "第 1 行的“TODO”" in in_text and "第 3 行" in unclosed and "待补打斗" in in_note
    assert ["1 条便签" in said or "摘要" in said for said in leftovers.left_out(text)] == [True, True]
    assert leftovers.warnings(project.book, 1, "船开了。%%等待补给的一段不错%%") == []
