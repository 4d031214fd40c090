"""The record's own files after a sync client, and files that cannot be read."""

import itertools
import os
import shutil
import stat
import sys

import pytest

from tests.support.books import change, command, commit, contents
from tests.support.crashes import Killed, dying_at
from tests.workflows.recover.conftest import chapter
from tests.workflows.recover.conftest import shelf as shelf
from webnovel_tui.book.book import Book
from webnovel_tui.checks.all_rules import check_chapter
from webnovel_tui.cli.main import main
from webnovel_tui.facts.kinds import State
from webnovel_tui.storage import files
from webnovel_tui.workflows.ledger import commit_actions, ruling_actions
from webnovel_tui.workflows.project import Project

STATIONS = [f"第{n}站" for n in range(1, 6)]
RULINGS, COMMIT = ".story-system/rulings.json", ".story-system/commits/chapter_003.commit.json"
posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")


def state(shelf):
    return shelf.run("query", "entity", "林风")["matches"][0]["state"]


@pytest.mark.parametrize(
    "name", ["rulings (conflicted copy).json", "rulings.sync-conflict-20270102.json", ""]
)
def test_an_older_list_of_rulings_is_merged_with_the_newer(shelf, name):
    path = shelf.root / RULINGS
    older = path.read_bytes()
    with Project.writing(shelf.root) as project:
        project.rulings.change(remove=[project.rulings.all()[0].id])
        ruling_actions.add(project, [State("linfeng", "age", "十六", chapter=2)])
    if name:
        path.rename(path.with_name(name))
        shutil.rmtree(shelf.root / ".story-system/history")
    path.write_bytes(older)
    assert "rulings" in shelf.run("status")["stderr"]
    assert state(shelf) == {"location": "第5站", "age": "十六"}
    assert shelf.codes() == []


@pytest.mark.parametrize("how", ["deleted", "emptied"])
@pytest.mark.parametrize("name", [RULINGS, COMMIT, ".story-system/chapter_ids.json"])
def test_a_file_of_the_record_that_is_lost_is_named_and_put_back(shelf, name, how):
    path = shelf.root / name
    before = path.read_bytes()
    path.unlink() if how == "deleted" else path.write_bytes(b"")
    assert any(path.name in one["message"] for one in shelf.run("doctor", code=1)["findings"])
    assert path.name in shelf.run("status")["stderr"]
    shelf.run("mend", "--yes")
    assert (path.read_bytes(), shelf.places(), shelf.realm_since()) == (before, STATIONS, 4)


def test_the_whole_record_comes_back_from_the_backup(shelf):
    shelf.run("backup")
    shutil.rmtree(shelf.root / ".story-system")
    assert (shelf.places(), shelf.realm_since(), shelf.codes()) == (STATIONS, 4, [])


def test_a_withdrawn_commit_does_not_come_back(shelf):
    with Project.writing(shelf.root) as project:
        commit_actions.withdraw(project, 3)
    for _ in range(2):
        assert shelf.states()[2] == "draft"
        shutil.rmtree(shelf.root / ".story-system/history")


@pytest.mark.parametrize("newer_is_the_copy", [True, False])
def test_of_two_commits_the_one_that_read_this_text_is_live(shelf, newer_is_the_copy):
    path = shelf.root / COMMIT
    older, copy = path.read_bytes(), path.with_name("chapter_003.commit-DESKTOP-X.json")
    with Project.writing(shelf.root) as project:
        commit(project, 3, chapter(3) + "改道。\n", changes=[change("linfeng", "location", "别处")])
    if newer_is_the_copy:
        path.rename(copy)
    (path if newer_is_the_copy else copy).write_bytes(older)
    assert copy.name in shelf.run("status")["stderr"]
    assert (shelf.places()[2], shelf.states(), shelf.codes()) == ("别处", ["committed"] * 5, [])


def test_an_older_list_of_ids_does_not_move_the_facts(shelf):
    path = shelf.root / ".story-system/chapter_ids.json"
    older = path.read_bytes()
    shelf.run("chapter", "insert", 2)
    path.write_bytes(older)
    assert shelf.places(6) == ["第1站", *STATIONS] and shelf.realm_since() == 5


@pytest.mark.parametrize("lost", [b"", bytes(200), b"\xef\xbb\xbf\r\n"])
def test_an_emptied_book_toml_is_a_fault_and_published_chapters_stay_locked(shelf, lost):
    Book(shelf.root).update_config({"published_through": 3})
    shelf.run("status")
    (shelf.root / "book.toml").write_bytes(lost)
    assert "book.toml" in shelf.run("chapter", "delete", 2, "--yes", code=1)["error"]
    assert shelf.codes(1) == ["empty_config"]
    shelf.run("mend", "--yes")
    assert shelf.run("chapter", "delete", 2, "--yes", code=3)["error_code"] == "revise.published"


def test_a_commit_nested_too_deeply_is_named_and_the_rest_works(shelf):
    (shelf.root / COMMIT).write_text('{"meta":' + "[" * 100_000 + "]" * 100_000 + "}")
    assert "chapter_003.commit.json" in shelf.run("status")["stderr"]
    assert shelf.places() == ["第1站", "第2站", "第2站", "第4站", "第5站"] and "too_deep" in shelf.codes(1)
    shelf.run("mend", "--yes")
    assert shelf.places() == STATIONS


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
@pytest.mark.parametrize(
    "name", ["设定集/{}.md", "设定集/{}/甲.md", "大纲/{}.md", "正文/{}.md", "knowledge/{}.csv"]
)
def test_a_file_with_a_gbk_name_is_named_and_the_rest_works(shelf, name):
    files.write_text(shelf.root / name.format(os.fsdecode("主角卡".encode("gbk"))), "林风怕水。\n")
    for words in (("status",), ("brief", 6), ("search", "灵气"), ("backup",), ("chapter", "insert", 2)):
        assert "主角卡" in shelf.run(*words)["stderr"]
    assert any("主角卡" in one["message"] for one in shelf.run("doctor")["findings"])
    shelf.run("mend", "--yes")
    assert (shelf.root / name.format("主角卡")).exists()


@posix
def test_a_rewritten_chapter_keeps_its_mode(shelf):
    shelf.file(3).chmod(0o600)
    shelf.file(4).chmod(0o664)
    Book(shelf.root).write_chapter(3, chapter(3) + "改。", "test")
    shelf.run("chapter", "insert", 2)
    assert [stat.S_IMODE(shelf.file(n).stat().st_mode) for n in (4, 5)] == [0o600, 0o664]


def test_an_import_killed_at_any_of_its_last_moves_can_be_run_again(tmp_path, capsys, monkeypatch):
    source = tmp_path / "稿.txt"
    source.write_text("".join(chapter(n).removeprefix("# ") for n in (1, 2)), encoding="utf-8")
    real, killed = files.replace, 0
    for moves in range(9):
        folder, left = tmp_path / f"书{moves}", [moves]

        def replace(temp, target, *rest, folder=folder, left=left):
            if target.parent == folder and (left.append(left.pop() - 1) or left[0] < 0):
                shutil.copytree(
                    folder, folder.with_suffix(".killed")
                )  # As a kill leaves it, with no clearing up.
                raise Killed
            real(temp, target, *rest)

        with monkeypatch.context() as patch, pytest.raises((Killed, SystemExit)):
            patch.setattr(files, "replace", replace)
            raise SystemExit(main(["import", str(source), str(folder), "--yes"]))
        if (remains := folder.with_suffix(".killed")).exists():
            killed += 1
            assert main(["import", str(source), str(remains), "--yes"]) == 0
            assert [one["state"] for one in command(capsys, remains, "status")["chapters"]] == [
                "committed"
            ] * 2
    assert killed > 3


def test_following_a_renumbering_survives_a_kill_at_any_write(shelf, tmp_path):
    for number in (5, 4):
        shelf.renumber(number, number + 1)
    for write in range(0, 60, 3):
        root = shutil.copytree(shelf.root, tmp_path / f"copy{write}")
        with dying_at(write), pytest.raises((Killed, SystemExit)):
            raise SystemExit(Project.open(root).close())
        root = shutil.copytree(
            root, tmp_path / f"again{write}"
        )  # The dead process holds the first one's lock.
        with Project.writing(root) as project:
            assert project.states() == dict.fromkeys((1, 2, 3, 5, 6), "committed")


@pytest.mark.parametrize("mark", "【‘“』")
def test_a_chapter_of_one_bracket_gives_a_list_that_can_be_read(shelf, mark):
    with Project.writing(shelf.root) as project:
        assert len(check_chapter(project.book, project.ledger, 5, mark * 199_000)) < 2100


def test_opening_an_unchanged_book_writes_nothing(shelf):
    shelf.run("status")
    before = {path: files.stamp(path) for path in shelf.root.rglob("*.*") if path.name != ".lock"}
    shelf.run("status")
    assert before == {path: files.stamp(path) for path in before}


def test_an_older_commit_put_in_the_place_of_a_newer_is_named_and_undone(shelf):
    path = shelf.root / COMMIT
    older = path.read_bytes()
    with Project.writing(shelf.root) as project:
        commit(project, 3, changes=[change("linfeng", "location", "别处")])
    path.write_bytes(older)
    assert "record_older" in shelf.codes(1)
    assert path.name in shelf.run("status")["stderr"] and shelf.places()[2] == "别处"


@pytest.mark.parametrize("zeroed", [False, True])
def test_a_commit_lost_before_the_first_opening_comes_from_the_backup(shelf, zeroed):
    shutil.rmtree(shelf.root / ".story-system/history")
    (shelf.root / COMMIT).write_bytes(bytes(99)) if zeroed else (shelf.root / COMMIT).unlink()
    assert shelf.codes(1)
    shelf.run("mend", "--yes")
    assert shelf.places() == STATIONS


def test_a_conflict_copy_of_book_toml_unlocks_nothing(shelf):
    files.write_text(shelf.root / "book (conflicted copy).toml", "format = 2\npublished_through = 4\n")
    assert shelf.run("chapter", "delete", 2, "--yes", code=3)["error_code"] == "mend.answer_first"
    shelf.run("mend", "--choose", 2)
    assert shelf.run("status")["published_through"] == 4


PARTS = ("正文", ".story-system/commits", ".story-system/chapter_ids.json")


@pytest.mark.parametrize("adds_first", [False, True])
@pytest.mark.parametrize("order", list(itertools.permutations(PARTS)), ids=range(6))
def test_a_change_made_on_another_computer_may_arrive_in_any_order(
    shelf, tmp_path, capsys, order, adds_first
):
    other = shutil.copytree(shelf.root, tmp_path / "另一台")
    command(capsys, other, "chapter", "insert", 3, "--title", "插")
    Book(other).write_chapter(3, chapter(3, "插"), "test")
    shutil.copytree(
        other / ".story-system/snapshots", shelf.root / ".story-system/snapshots", dirs_exist_ok=True
    )
    for part in order:
        if (other / part).is_file():
            shutil.copy(other / part, shelf.root / part)
        else:
            shutil.copytree(other / part, shelf.root / part, dirs_exist_ok=True)
            if adds_first:
                shelf.run("status")
            for name in contents(shelf.root / part).keys() - contents(other / part).keys():
                (shelf.root / part / name).unlink(missing_ok=True)
        shelf.run("status")
    assert contents(shelf.root / "正文") == contents(other / "正文")
    assert (shelf.places(6), shelf.realm_since()) == (["第1站", "第2站", *STATIONS[1:]], 5)
    assert (shelf.states(), shelf.codes()) == (["committed"] * 2 + ["draft"] + ["committed"] * 3, [])
