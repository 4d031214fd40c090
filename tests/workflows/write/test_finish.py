"""Finishing a written chapter: what it stops for, and what it leaves alone."""

import pytest

from tests.support.books import change, command, commit, person
from tests.support.novelist import filler
from webnovel_tui.errors import ContinuityWarned, NamesPending
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.write import waivers
from webnovel_tui.workflows.write.closing import closing
from webnovel_tui.workflows.write.driver import Run
from webnovel_tui.workflows.write.next_move import Move, high_warnings, next_move
from webnovel_tui.workflows.write.task import Task

DEAD_MAN_SPEAKS = "　　周远山说道：“过来。”\n"


@pytest.fixture
def story(project):
    """周远山 is dead, and two people are called 小石头."""
    people = [
        person("zhou", "周远山"),
        person("shi_lei", "石磊", payload={"name": "石磊", "aliases": ["小石头"]}),
        person("shi_yan", "石岩", payload={"name": "石岩", "aliases": ["小石头"]}),
    ]
    text = "# 第1章\n\n　　周远山死了。石磊和石岩都叫小石头。\n"
    commit(project, 1, text, people=people, changes=[change("zhou", "生死", "死亡", quote="周远山死了。")])
    return project


def written(project, words, **options):
    project.book.write_chapter(2, f"# 第2章\n\n{filler(400, seed=1)}\n\n{words}", "test")
    return Task(project, 2, **options)


def finish(task):
    Run(task, finishing=True).until()


@pytest.mark.parametrize("mode", ["default", "minimal"])
def test_a_dead_man_speaking_stops_it_until_he_is_waived(story, mode):
    task = written(story, DEAD_MAN_SPEAKS, mode=mode)
    for _ in range(2):
        with pytest.raises(ContinuityWarned, match="周远山"):
            finish(task)
    assert (story.state(2), next_move(task)) == ("draft", Move.SEE_WARNINGS)
    [warning] = high_warnings(task)
    waivers.waive(task, warning, "是梦")
    finish(task)
    assert next_move(task) is Move.NEXT_CHAPTER


def test_a_dead_man_added_to_a_finished_chapter_stops_it_too(story):
    finish(written(story, "　　天亮了。\n"))
    task = written(story, "　　天亮了。\n\n" + DEAD_MAN_SPEAKS)
    assert next_move(task) is Move.SEE_WARNINGS
    finish(written(story, "　　天亮了。\n\n　　风停了。\n"))
    assert story.state(2) == "committed"


def test_a_reviewer_that_overlooks_him_does_not_let_him_through(story, model):
    with pytest.raises(ContinuityWarned):
        finish(written(story, DEAD_MAN_SPEAKS))
    assert model.templates == ["review"]


def test_on_the_command_line_only_yes_goes_on_and_it_says_so(story, capsys):
    written(story, DEAD_MAN_SPEAKS)
    story.close()
    root = story.book.root
    assert command(capsys, root, "write", 2, "--finish", code=3)["error_code"] == "finish.warned"
    done = command(capsys, root, "write", 2, "--yes")
    assert done["status"] == "committed" and "周远山" in done["stderr"]
    assert command(capsys, root, "write", 3, "--finish", code=1)["error_code"] == "ledger.no_text"


def test_no_model_changes_the_authors_words_but_typesetting_is_fixed(story, model):
    task = written(story, "　　天亮了,风停了。\n")
    before = task.text
    finish(task)
    assert task.text == before.replace(",", "，")
    assert model.templates == ["review", "extract"]


@pytest.mark.parametrize("finished_before", [False, True])
def test_a_name_that_two_people_share_goes_to_the_queue(story, finished_before):
    if finished_before:
        finish(written(story, ""))
    task = written(story, "　　小石头推开了门。\n")
    with pytest.raises(NamesPending):
        finish(task)
    [question] = story.ledger.questions()
    assert question.item.context == "小石头推开了门。"
    assert {one.id for one in question.item.candidates} == {"shi_lei", "shi_yan"}
    commit_actions.resolve(story, 2, "小石头", to="石岩")
    finish(task)
    closed = closing(task)
    assert "石岩" in closed.appearing and "石磊" not in closed.appearing
    assert closed.backed_up and closed.copied
