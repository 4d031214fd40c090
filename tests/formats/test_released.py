"""Each numbered folder is a book as that format version stored it. None is ever edited."""

import shutil
from pathlib import Path

import pytest

from tests.support.books import command
from webnovel_tui.book.config import FORMAT
from webnovel_tui.workflows import committing
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import run
from webnovel_tui.workflows.write.task import Task


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_book_opens_whole(version, tmp_path, capsys):
    root = Path(shutil.copytree(Path(__file__).with_name(str(version)), tmp_path / "book"))

    def ask(*words):
        return command(capsys, root, *words)

    def entity(name, at):
        [found] = ask("query", "entity", name, "--at", at)["matches"]
        return found

    chapters = ask("status")["chapters"]
    assert [one["state"] for one in chapters] == ["committed", "committed", "stale", "draft", "planned"]
    assert [one["number"] for one in chapters if one["published"]] == [1]
    assert entity("林风", 1)["evidence"]["realm"]["quote"] == "林风还是斗者。"
    assert entity("林风", 2)["state"] == {"location": "船上", "realm": "斗师"}
    assert entity("林风", 2)["possessions"] == ["lamp"]
    assert [entity("面具人", at)["name"] for at in (2, 3)] == ["面具人", "苏晴"]
    assert entity("苏姑娘", 3)["state"] == {"mood": "欢喜"}
    assert ask("query", "relationships", "林风")["relationships"][0]["type"] == "同门"
    assert ask("query", "loops")["loops"][0]["content"] == "灯是谁点的"
    assert "结尾要下雨" in ask("brief", 4)["text"]

    with Project.writing(root) as project:
        book = project.book
        assert "沉了下去" in book.history.versions(book.path_for(2))[0].text()
        assert run.position(Task(project, 4)) == run.POLISH
        committing.undo(project, 2)
        assert project.ledger.get("linfeng", "location").value == "河底"
    assert ask("write", 4, "--yes")["status"] == "committed"
