"""What a rewrite may touch, what it keeps, and what the author can say in the morning."""

import pytest

from tests.support.books import contents
from tests.support.night import with_slip
from tests.workflows.pipeline.chapters import STEPS, append, plant, states, text
from webnovel_tui.book.book import Book
from webnovel_tui.facts.attributes import LIFE
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import draft_step
from webnovel_tui.workflows.write.task import Task

SLIP = "这里有个穿帮。"


def mend(run, *words, code=0):
    return run("--stages", "review,rewrite", *words, code=code)


def last_take(root, number):
    with Project.reading(root) as project:
        task = Task(project, number)
        return draft_step.text_of(task, task.work.takes[-1])


@pytest.mark.parametrize(("slip", "how"), [(SLIP, "fix"), ("这一段很拖沓。", "rewrite")])
def test_a_serious_finding_is_rewritten_reviewed_recommitted_and_learnt_from(run, root, model, slip, how):
    plant(root, 2, slip)
    before = [text(root, number) for number in (1, 2, 3)]
    result = run("--write-to", 3)
    assert result["calls"] == ["second_look", how, "second_look", "extract"]
    assert slip not in text(root, 2) and [text(root, 1), text(root, 3)] == before[::2]
    (kept,) = root.glob("正文/*.pre-rewrite.md")
    assert kept.read_bytes().decode() == before[1] and set(states(root).values()) == {"committed"}
    assert run("--diag")["findings"] == []
    kept.unlink()
    run("--diag", code=1)
    assert run("--write-to", 4)["calls"] == [*STEPS, "second_look"]
    assert kept.read_bytes().decode() == before[1]
    assert "动笔前先看上一章的结尾" in model.requests[-5].user


def test_published_chapters_are_never_rewritten_and_the_authors_only_when_named(run, root):
    plant(root, 1, SLIP)
    plant(root, 2, SLIP, origin="author")
    Book(root).update_config({"published_through": 1})
    before = contents(root / "正文")
    assert "--from" in mend(run)["stderr"]
    assert contents(root / "正文") == before
    assert mend(run, "--from", 1, "--to", 3)["chapters"]["rewrite"] == [2]
    assert [SLIP in text(root, number) for number in (1, 2)] == [True, False]


def test_rewrite_alone_says_what_has_had_no_second_look(run, root):
    plant(root, 2, SLIP)
    result = run("--stages", "rewrite")
    assert "第 2 章现在的正文还没复审" in result["stderr"] and not result["calls"]


def test_a_hand_edit_makes_a_chapter_the_authors(run, root):
    append(root, 2, SLIP)
    assert "rewrite" not in run("--write-to", 3)["chapters"]
    assert SLIP in text(root, 2)


def test_a_rewrite_that_fails_stays_a_take_and_is_not_bought_again(run, root, model):
    plant(root, 2, "这里有个顽疾。")
    plant(root, 3, SLIP)
    before = text(root, 2)
    model.script(*(with_slip(f"试了第{n}回。") for n in "一二"), template="rewrite")
    stopped = mend(run, "--rounds", 2, code=3)
    assert (stopped["error_code"], stopped["calls"].count("rewrite")) == ("pipeline.rewrite_stuck", 2)
    assert text(root, 2) == before and "试了第二回" in last_take(root, 2)
    assert stopped["chapters"]["rewrite"] == [3]
    assert mend(run, code=3)["calls"] == []
    assert "rewrite" in mend(run, "--restart", "--rounds", 1, code=3)["calls"]
    run("--accept", 2)
    assert run("--write-to", 3)["chapters"]["deliver"] == [2, 3]


@pytest.mark.parametrize(
    "reply", ["他走了。", with_slip("他说——" * 60 + "完了。")], ids=["short", "degenerate"]
)
def test_a_broken_rewrite_is_not_even_reviewed(run, root, model, reply):
    plant(root, 2, "这一段很拖沓。")
    before = text(root, 2)
    model.script(reply, reply, template="rewrite")
    result = mend(run, "--rounds", 1)
    assert (result["chapters"]["failed"], result["calls"].count("second_look"), text(root, 2)) == (
        [2],
        1,
        before,
    )


def test_a_rewrite_books_its_new_facts_and_reports_the_later_text_that_it_affects(run, root):
    run("--send-back", 2, "--note", "陈望死了")
    assert "第3章" in mend(run)["stderr"].split("重写后")[1]
    with Project.reading(root) as project:
        assert project.ledger.get("chenwang", LIFE, 2).value == "死亡"
    assert "第3章" in (root / "审查报告/第2章复审报告.md").read_text(encoding="utf-8")


def test_an_edit_made_during_a_rewrite_wins(run, root, model):
    plant(root, 2, "这一段很拖沓。")
    model.script(lambda request: append(root, 2, "作者刚添的一句。"), template="rewrite")
    mend(run)
    assert "作者刚添的一句" in text(root, 2) and "利落" in last_take(root, 2)


def test_sending_back_rewrites_first_and_writes_the_withdrawn_chapters_anew(run, root, model):
    old = text(root, 3)
    assert run("--send-back", 1, "--note", "结尾再紧一些")["built_on"] == [2, 3]
    assert run("--send-back", 2, "--note", "让船家露面", "--withdraw")["withdrawn"] == [3]
    book = Book(root)
    assert (
        states(root)[3] == "planned"
        and book.history.versions(book.history_key(book.path_for(3)))[0].text() == old
    )
    model.script(with_slip("船家也跟来了。"), template="draft")
    result = run("--stages", "write", "--write-to", 3)
    assert result["calls"] == ["rewrite", "second_look", "extract"] * 2 + STEPS
    assert "让船家露面" in text(root, 2) and result["unread"] == [1, 2, 3]


def test_what_the_author_accepted_or_published_is_not_withdrawn(run, root):
    run("--accept", 3)
    assert run("--send-back", 1, "--note", "重来", "--withdraw")["withdrawn"] == [2]
    assert run("--send-back", 3, code=2)["error_code"] == "pipeline.need_a_reason"
    Book(root).update_config({"published_through": 1})
    assert run("--send-back", 1, "--note", "重来", code=3)["error_code"] == "write.published"
    assert "rewrite" not in run("--stages", "rewrite")["calls"]
