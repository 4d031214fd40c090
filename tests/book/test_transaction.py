"""All or nothing, whatever stops it, and one undo."""

import itertools
import shutil
import subprocess
import sys
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.support.books import commit, state_of
from tests.support.crashes import Killed, dying_at, edited_during_write
from tests.support.revising import OPERATIONS, assert_sound, edit, renamed, sources, split_at, stores
from tests.workflows.revise.conftest import _original as _original
from tests.workflows.revise.conftest import story as story
from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.job import Job, Notice, Status
from webnovel_tui.storage import files
from webnovel_tui.workflows.doctor.health_report import examine
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import book_change, restructure

each = pytest.mark.parametrize("name", OPERATIONS)


def undo(project):
    return book_change.undo(project, Job())


@each
def test_incremental_equals_replay_and_undo_restores_every_byte(story, name):
    before = sources(story), stores(story)
    OPERATIONS[name](story)
    assert sources(story) != before[0]
    assert_sound(story)
    undo(story)
    assert (sources(story), stores(story)) == before
    assert_sound(story)


def comparable(project):
    """A new chapter's id is random, and a death outside the transaction leaves a temporary file."""
    found = sources(project)
    ids = found.pop("ids")
    new = ids.get(3, "?").encode()
    return {
        name: data.replace(new, b"")
        for name, data in found.items()
        if name.startswith("正文") or not name.endswith(files.TEMP_SUFFIX)
    }, len(ids)


@pytest.mark.parametrize(
    ("name", "undoing"), [*((name, False) for name in OPERATIONS), ("merge", True), ("rename", True)]
)
def test_a_death_at_any_write_leaves_all_or_nothing(story, tmp_path, name, undoing):
    ends = [comparable(story)]
    shutil.copytree(story.book.root, tmp_path / "False")
    OPERATIONS[name](story)
    ends.append(comparable(story))
    shutil.copytree(story.book.root, tmp_path / "True")
    reached = set()
    # Every write of one operation; the others differ only in which files they touch.
    for write in itertools.count(0, 1 if name == "split" and not undoing else 17):
        root, finished = shutil.copytree(tmp_path / str(undoing), tmp_path / f"at{write}"), False
        with closing(Project.open(root)) as project:
            project.sync()
            with suppress(Killed), dying_at(write):
                (undo if undoing else OPERATIONS[name])(project)
                finished = True
        with Project.writing(root) as project:
            found = comparable(project)
            assert found in ends, write
            reached.add(ends.index(found))
            assert "stale" not in project.states().values()
        if finished:
            break
    assert reached == {0, 1}


_KILLED = """
import os, sys
from webnovel_tui.storage import files
from webnovel_tui.cli.main import main
real = files.replace
def replace(temp, target, over=None):
    if target.name.startswith("第0004章"):
        os._exit(9)
    real(temp, target, over)
files.replace = replace
main(["chapter", "insert", "2", "--book", sys.argv[1]])
"""


def test_a_killed_process_is_rolled_back_and_a_later_edit_is_kept(story):
    root, before = story.book.root, sources(story)
    story.close()
    assert subprocess.run([sys.executable, "-c", _KILLED, str(root)], capture_output=True).returncode == 9
    assert "cut_short" in [finding.code for finding in examine(root, Job())]
    (root / "正文" / "第0003章-乙.md").write_text("停电之后写的", encoding="utf-8")
    told = []
    with Project.writing(root, Job(told.append)) as project:
        (rescued,) = (root / "找回的文字").iterdir()
        assert rescued.read_text("utf-8") == "停电之后写的"
        assert [rescued.name in event.text for event in told if isinstance(event, Notice)] == [False, True]
        rescued.unlink()
        assert sources(project) == before
        assert_sound(project)


@pytest.mark.parametrize("undoing", [False, True])
def test_a_file_that_another_program_holds_calls_it_off(story, monkeypatch, undoing):
    if undoing:
        renamed(story)
    before, real = sources(story), Path.replace

    def replace(self, target):
        if target.name.startswith("第0004章"):
            raise PermissionError(13, "in use")
        return real(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        patch.setattr(files, "_LOCK_WAITS", ())
        with pytest.raises(UserError, match=r"第0004章.*书还是原样"):
            (undo if undoing else renamed)(story)
    assert sources(story) == before
    (undo if undoing else renamed)(story)


def test_stopping_midway_puts_everything_back(story):
    before = sources(story)
    job = Job(
        lambda event: (
            isinstance(event, Status) and event.text == "正在写入" and event.done == 9 and job.cancel()
        )
    )
    with pytest.raises(NeedsAuthor, match="书还是原样"):
        restructure.insert(story, 2, job)
    assert sources(story) == before


def test_an_edit_to_a_file_that_was_already_changed_outlives_the_rollback(story):
    before, told, path = sources(story), [], story.book.path_for(3)
    old = path.read_bytes()

    def watch(event):
        told.append(event)
        if not job.cancelled.is_set() and path.read_bytes() != old:
            path.write_text("别处写的", encoding="utf-8")
            job.cancel()

    job = Job(watch)
    with pytest.raises(NeedsAuthor, match="书还是原样"):
        renamed(story, job=job)
    (rescued,) = story.book.paths.rescued.iterdir()
    assert rescued.read_text("utf-8") == "别处写的"
    assert [rescued.name in event.text for event in told if isinstance(event, Notice)] == [True]
    rescued.unlink()
    assert sources(story) == before


def test_an_edit_during_a_files_own_write_calls_it_off(story):
    path = story.book.path_for(3)
    with edited_during_write(path, "别处写的"), pytest.raises(NeedsAuthor, match="第0003章"):
        renamed(story)
    assert story.book.text(3) == "别处写的"


def test_stopping_once_it_is_written_leaves_it_done(story, monkeypatch):
    monkeypatch.setattr("webnovel_tui.projections.router._BATCH", 2)
    job = Job(
        lambda event: story.book.chapter(7) and not story.book.paths.unfinished.exists() and job.cancel()
    )
    assert restructure.insert(story, 2, job).chapter == 2 and job.cancelled.is_set()
    story.sync()
    assert state_of(story.ledger, "linfeng")["realm"].chapter == 5
    assert_sound(story)


@pytest.mark.parametrize("name", ["insert", "move", "rename"])
def test_undo_keeps_what_was_typed_since(story, name):
    expected = story.book.text(6).replace("青锋剑。", "青锋剑，走了。")
    OPERATIONS[name](story)
    edit(story, 7 if name == "insert" else 6, "青锋剑。", "青锋剑，走了。")
    undo(story)
    assert story.book.text(6) == expected


@pytest.mark.parametrize(
    ("since", "error"),
    [
        (lambda project: edit(project, 3, "青云城", "白帝城"), "undo_edited"),
        (lambda project: commit(project, 4), "undo_edited"),
        (lambda project: commit(project, 7), "undo_outgrown"),
        (lambda project: project.book.write_chapter(8, "新的一章", "new"), "undo_outgrown"),
        (lambda project: project.book.update_config({"published_through": 2}), "undo_published"),
    ],
)
def test_undo_refuses_rather_than_lose_later_work(story, since, error):
    split_at(story, 2, "苏瑶去了")
    since(story)
    before = sources(story)
    with pytest.raises(NeedsAuthor) as refused:
        undo(story)
    assert (refused.value.code, sources(story)) == (f"revise.{error}", before)


def test_a_journal_cannot_name_a_file_outside_the_book(story):
    path = story.book.paths.unfinished
    story.close()
    path.parent.mkdir(parents=True)
    with zipfile.ZipFile(path, "w") as journal:
        journal.writestr("manifest.json", '{"key": "revise.did_rename"}')
        journal.writestr("before/../outside.md", "x")
    with closing(Project.open(story.book.root)) as project:
        assert "pending.zip" in project.read_only
    assert not (story.book.root.parent / "outside.md").exists()
