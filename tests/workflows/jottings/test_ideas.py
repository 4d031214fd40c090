from functools import partial

import pytest

from tests.support.books import command, commit, person
from webnovel_tui.book import ideas
from webnovel_tui.job import Job
from webnovel_tui.workflows.revise import restructure
from webnovel_tui.workflows.write import brief_step
from webnovel_tui.workflows.write.task import Task


@pytest.fixture
def three(project):
    commit(project, 1, "# 第1章\n\n　　苏晚上了船。\n", people=[person("suwan", "苏晚")])
    for number in (2, 3):
        commit(project, number)
    return project


def test_an_idea_shows_only_in_its_briefs(three, capsys):
    brief_step.set_note(Task(three, 5), "苏晚回来")
    three.close()
    run = partial(command, capsys, three.book.root)
    run("ideas", "--add", "下一场雨", "--chapter", 4)
    run("ideas", "--add", "苏晚怕水")
    assert "怕水" not in run("brief", 5)["text"]
    run("ideas", "--send", 2, "--name", "苏晚")
    fourth, fifth = run("brief", 4)["text"], run("brief", 5)["text"]
    assert "下一场雨" in fourth and "怕水" not in fourth
    assert "怕水" in fifth and "下一场雨" not in fifth
    run("rename", "苏晚", "柳青", "--yes")
    newest = run("ideas")["ideas"][0]
    assert (newest["name"], newest["text"]) == ("柳青", "柳青怕水")
    run("ideas", "--done", 1)
    assert "下一场雨" not in run("brief", 4)["text"]
    assert run("ideas", "--delete", 9, code=1)["error_code"] == "ideas.unknown"


def test_an_idea_follows_its_chapter_into_a_merge(three):
    book = three.book
    for chapter in (2, 3):
        ideas.send(book, ideas.add(book, "下雨").number, chapter=chapter)
    restructure.merge(three, 1, Job())
    assert [idea.chapter(book) for idea in ideas.load(book)] == [1, 2]


def test_a_broken_inbox_is_left_alone_and_stops_no_brief(three, capsys):
    path = three.book.paths.ideas
    path.write_text("{", encoding="utf-8")
    three.close()
    command(capsys, three.book.root, "ideas", "--add", "下雨", code=1)
    assert "ideas.json" in command(capsys, three.book.root, "brief", 4)["stderr"]
    assert path.read_text(encoding="utf-8") == "{"
