"""Each numbered folder is a book as that format version stored it. None is ever edited."""

import shutil
from pathlib import Path

import pytest

from tests.support.books import command
from webnovel_tui.book.config import FORMAT
from webnovel_tui.facts.attributes import ABILITY, LOCATION
from webnovel_tui.workflows.ledger import commit_actions, ruling_actions
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import next_move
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
    assert entity("林风", 2)["state"] == {"设定": "怕水", "location": "船上", "realm": "斗师"}
    assert entity("林风", 2)["possessions"] == ["lamp"]
    assert [entity("面具人", at)["name"] for at in (2, 3)] == ["面具人", "苏晴"]
    assert entity("苏姑娘", 3)["state"] == {"mood": "欢喜"}
    assert ask("query", "relationships", "林风")["relationships"][0]["type"] == "同门"
    assert ask("query", "loops")["loops"][0]["content"] == "灯是谁点的"
    if version > 1:
        assert ask("query", "accounts")["accounts"][0]["balance"] == 30
        assert ask("query", "secrets", "林风")["secrets"][0]["content"] == "灯是苏晴点的"
    assert "结尾要下雨" in ask("brief", 4)["text"]

    with Project.writing(root) as project:
        book = project.book
        assert "沉了下去" in book.history.versions(book.history_key(book.path_for(2)))[0].text()
        assert next_move.next_move(Task(project, 4)).step == next_move.Step.POLISH
        commit_actions.undo(project, 2)
        assert project.ledger.get("linfeng", LOCATION).value == "河底"
    assert ask("write", 4, "--yes")["status"] == "committed"


def test_format_1_gives_back_what_it_overwrote_with_its_rulings_attached(tmp_path, capsys):
    root = Path(shutil.copytree(Path(__file__).with_name("1-rulings"), tmp_path / "book"))

    def ask(*words):
        return command(capsys, root, "query", *words)

    [hero], [su] = (ask("entity", name)["matches"] for name in ("林风", "苏姑娘"))
    assert hero["state"] == {"ability": "敛息诀；换血术；听涛剑", "灵石": "70"}
    assert (su["fate"], su["state"]["age"]) == (None, 19)
    assert [one["content"] for one in ask("secrets", "苏晴")["secrets"]] == ["林风是孤儿", "玉印是假的"]
    assert [one["content"] for one in ask("rules")["rules"]] == ["敛息诀只能撑一炷香"]
    assert [(one["content"], one["due"], one["tier"]) for one in ask("loops")["loops"]] == [
        ("河灯是谁点的", 9, "核心")
    ]
    assert [one["type"] for one in ask("relationships")["relationships"]] == ["同门", "债主"]
    assert [(one["due"], one["reason"]) for one in ask("debts")["debts"]] == [(5, "过渡")]
    assert len(ask("pending")["duplicates"]) == 1
    assert "format = 1" in (root / "book.toml").read_text(encoding="utf-8")

    with Project.writing(root) as project:
        assert ruling_actions.orphans(project) == []
        ruling_actions.strike(project, project.ledger.get("linfeng", ABILITY))
        assert project.book.config.format == FORMAT
    assert ask("entity", "林风")["matches"][0]["state"]["ability"] == "敛息诀；换血术"


def test_a_format_1_book_that_a_model_wrote_opens_whole(shared, tmp_path, capsys):
    shutil.unpack_archive(shared / "books" / "format-1" / "pipeline-book.tar.gz", tmp_path)
    [root] = tmp_path.iterdir()

    def ask(*words):
        return command(capsys, root, *words)

    assert ask("doctor")["healthy"] and "损坏" not in ask("status")["stderr"]
    [hero] = ask("query", "entity", "陈砚")["matches"]
    assert hero["state"]["ability"] == "敛息诀；换血术；听涛剑第一式退潮"
    assert [one["balance"] for one in ask("query", "accounts", "--at", 3)["accounts"]] == [5]
    assert len(ask("merge", "--duplicates")["merged"][0]["ids"]) == 4
    holders = [
        ask("query", "entity", "玉印", "--at", n)["matches"][0]["state"]["holder"] for n in (1, 2, 4, 7, 8)
    ]
    assert holders == ["wanbaodang", "chenyan", "zhoudehai", "hanzhao", "chenyan"]
