"""Broken stores, a broken record, a second writer, and the one store that the author may edit."""

import json
import shutil

import pytest

from tests.support.books import answers, change, command, commit, contents, person
from tests.support.crashes import edited_during_write
from webnovel_tui.book.config import FORMAT
from webnovel_tui.errors import UserError
from webnovel_tui.facts.attributes import HOLDER
from webnovel_tui.job import Job
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project

STORES = ("index.db", "vectors.db", "state.json", "memory_scratchpad.json", "summaries")


@pytest.fixture
def filled(project):
    lamp = {"people": [person("lamp", "青灯", "物品"), person("su", "苏晴")]}
    commit(project, 1, "林风得了青灯。", changes=[change("lamp", "holder", "linfeng")], **lamp)
    commit(
        project, 2, "林风突破了。", changes=[change("linfeng", "realm", "斗师")], summary_text="林风突破。"
    )
    return project


@pytest.mark.parametrize("name", STORES)
@pytest.mark.parametrize("harm", ["deleted", "garbled"])
def test_a_lost_store_is_rebuilt_and_the_author_is_told(filled, capsys, name, harm):
    root, before = filled.book.root, answers(filled)
    filled.close()
    path = filled.book.paths.stores / name
    if path.is_dir():
        shutil.rmtree(path) if harm == "deleted" else (path / "ch0002.md").unlink()
    else:
        path.unlink() if harm == "deleted" else path.write_bytes(b"not a store" * 500)
    said = command(capsys, root, "query", "entity", "林风")["stderr"]
    assert name in said or "ch0002" in said
    with Project.writing(root) as project:
        assert answers(project) == before
        assert "林风突破。" in project.book.paths.summary(2).read_text(encoding="utf-8")
        assert json.loads(project.book.paths.state.read_bytes())["progress"]["current_chapter"] == 2


def test_a_corrupt_commit_is_named_and_never_overwritten(filled, capsys):
    root, path = filled.book.root, filled.book.paths.commit(2)
    path.write_bytes(broken := path.read_bytes()[:200])
    filled.close()
    found = command(capsys, root, "query", "entity", "青灯")
    assert path.name in found["stderr"] and found["matches"][0]["state"] == {"holder": "linfeng"}
    assert path.name in str(command(capsys, root, "doctor", code=1)["findings"])
    with Project.writing(root) as project:
        project.replay()
        for action in (commit, commit_actions.withdraw, commit_actions.undo):
            with pytest.raises(UserError, match=path.name):
                action(project, 2)
    assert path.read_bytes() == broken


def test_a_newer_format_is_refused_by_name(filled, capsys):
    filled.close()
    path = filled.book.paths.config
    path.write_text(
        path.read_text(encoding="utf-8").replace(f"format = {FORMAT}", "format = 77"), encoding="utf-8"
    )
    before = contents(filled.book.root)
    assert "77" in command(capsys, filled.book.root, "status", code=1)["stderr"]
    assert contents(filled.book.root) == before


def test_a_failed_writer_is_shown_and_retried_alone(filled):
    blocked = filled.book.paths.summary(3)
    blocked.mkdir()
    made = commit(filled, 3, summary_text="第三章。")
    failed = [name for name, result in made.projection_status.items() if result.startswith("failed")]
    assert (made.accepted, failed) == (True, ["summary"])
    blocked.rmdir()
    assert set(commit_actions.retry(filled, 3, "summary", Job()).values()) == {"done"}
    assert "第三章。" in blocked.read_text(encoding="utf-8")


def test_a_locked_book_answers_and_is_not_written(filled, capsys, tmp_path):
    root = filled.book.root
    filled.book.write_chapter(3, "林风还没提交的草稿。", "test")
    before = contents(root)
    for words in (
        "status",
        "query entity 林风",
        "search 草稿",
        "brief 3",
        "check 3",
        "names",
        "doctor",
    ):
        assert command(capsys, root, *words.split())
    command(capsys, root, "export", tmp_path / "out.txt")
    for words in ("write 3 --yes", "replay", "resolve 1 他 --ignore"):
        command(capsys, root, *words.split(), code=3)
    shared_memory = {
        name for name in before if name.endswith("-shm")
    }  # SQLite's readers mark their place there.
    after = contents(root)
    assert {name for name in before | after if before.get(name) != after.get(name)} <= shared_memory


def test_an_edit_to_the_resource_ledger_becomes_a_ruling(filled):
    path = filled.book.paths.resources
    data = json.loads(path.read_bytes())
    data["claims"][0]["owner"] = "苏晴"
    path.write_text(json.dumps(data), encoding="utf-8")
    commit(filled, 3)
    path.unlink()
    filled.replay()
    assert [claim["owner"] for claim in json.loads(path.read_bytes())["claims"]] == ["苏晴"]
    assert filled.ledger.get("lamp", HOLDER, 1).value == "linfeng"


def test_an_edit_to_the_resource_ledger_during_its_rewrite_is_taken_in(filled):
    path = filled.book.paths.resources
    data = json.loads(path.read_bytes())
    data["claims"][0]["owner"] = "苏晴"
    with edited_during_write(path, json.dumps(data)):
        commit(filled, 3)
    assert filled.ledger.get("lamp", HOLDER, 3).value == "su"
    assert json.loads(path.read_bytes())["as_of"] == 3


def test_a_resource_ledger_that_does_not_parse_is_left_alone(filled, capsys):
    path = filled.book.paths.resources
    path.write_bytes(b'{"claims": [')
    assert commit(filled, 3).accepted
    filled.close()
    assert path.name in command(capsys, filled.book.root, "replay")["stderr"]
    assert path.read_bytes() == b'{"claims": ['


def test_a_snapshot_reads_with_windows_line_endings_and_mends_when_its_text_comes_again(project):
    store, text = project.commits, "林风推门。\n灯亮着。\n"
    path = project.book.paths.snapshot(sha := store.keep_text(text))
    path.write_bytes(text.replace("\n", "\r\n").encode())
    assert store.snapshot(sha) == text
    path.write_bytes(b"")
    with pytest.raises(UserError, match=path.name):
        store.snapshot(sha)
    assert store.snapshot(store.keep_text(text)) == text
