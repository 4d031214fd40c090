import os
import random

import pytest
from dulwich import porcelain
from dulwich.object_store import iter_tree_contents
from dulwich.repo import Repo

from tests.support.books import commit, contents
from webnovel_tui.errors import UserError
from webnovel_tui.storage import files
from webnovel_tui.workflows.backup import backup


def backed_up(root, tag):
    with Repo(root) as repo:
        entries = iter_tree_contents(repo.object_store, repo[f"refs/tags/{tag}".encode()].tree)
        return {entry.path.decode(): repo[entry.sha].data for entry in entries}


def test_the_record_goes_in_and_projections_and_keys_stay_out(project):
    book = project.book
    commit(project, 1, "第一章的正文。", summary_text="摘要")
    book.paths.idea_bank.write_text("{}", encoding="utf-8")
    (book.root / ".env").write_text("KEY=secret", encoding="utf-8")
    (book.root / ".gitignore").write_text("# the author's own\n", encoding="utf-8")
    kept = backed_up(book.root, backup.back_up(book, 1).tag)
    assert kept["正文/第0001章.md"].decode() == "第一章的正文。"
    assert {"book.toml", ".story-system/commits/chapter_001.commit.json"} <= kept.keys()
    assert [name for name in kept if name.startswith((".webnovel", ".env"))] == [".webnovel/idea_bank.json"]


def test_a_rewrite_moves_the_tag_and_keeps_the_old_version(project):
    book = project.book
    commit(project, 1, "旧稿。")
    first = backup.back_up(book, 1)
    commit(project, 1, "新稿。")
    assert not backup.version(book, 1).current
    second = backup.back_up(book, 1)
    assert backup.back_up(book, 1).id == second.id
    assert backed_up(book.root, "ch0001")["正文/第0001章.md"].decode() == "新稿。"
    with Repo(book.root) as repo:
        assert repo[second.id.encode()].parents == [first.id.encode()]


def test_a_deleted_file_leaves_the_next_version(project):
    book = project.book
    commit(project, 1)
    (note := book.paths.settings / "便条.md").write_text("记", encoding="utf-8")
    assert "设定集/便条.md" in backed_up(book.root, backup.back_up(book, 1).tag)
    note.unlink()
    commit(project, 2)
    assert "设定集/便条.md" not in backed_up(book.root, backup.back_up(book, 2).tag)


def test_a_killed_writes_files_are_cleared_after_a_day_and_their_words_kept(project):
    book = project.book
    commit(project, 1)
    prose, record, fresh = (
        folder / f".0{files.TEMP_SUFFIX}" for folder in (book.paths.prose, book.paths.commits, book.root)
    )
    for temp in (prose, record, fresh):
        temp.write_text(f"没存完：{temp.parent.name}", encoding="utf-8")
    for temp in (prose, record):
        os.utime(temp, (1e9, 1e9))
    backup.back_up(book, 1)
    assert list(book.root.rglob(f"*{files.TEMP_SUFFIX}")) == [fresh]
    assert list(contents(book.paths.rescued).values()) == ["没存完：正文".encode()]


def test_a_repository_around_the_book_is_not_touched(project):
    outer = project.book.root.parent
    porcelain.init(outer).close()
    before = contents(outer / ".git")
    commit(project, 1)
    backup.back_up(project.book, 1)
    assert contents(outer / ".git") == before
    assert "book.toml" in backed_up(project.book.root, "ch0001")


def test_each_version_is_the_files_as_they_are_and_git_finds_nothing_left_over(project):
    book, chance = project.book, random.Random(1)
    # Names on either side of "/", which decides their order in a tree and in the index.
    names = ["甲.md", "甲/乙.md", "甲/丙/丁.md", "甲0.md", "甲-乙/戊.md"]
    for turn in range(40):
        path = book.paths.settings / chance.choice(names)
        path.parent.mkdir(parents=True, exist_ok=True)
        if chance.random() < 0.3:
            path.unlink(missing_ok=True)
        else:
            path.write_text(f"{turn:03d}", encoding="utf-8")
        if turn % 7 == 6:  # The author's own git writes the index in between.
            porcelain.add(book.root, [str(book.paths.config)])
        kept = backed_up(book.root, backup.back_up(book, 1).tag)
        notes = {name.removeprefix("设定集/"): kept[name] for name in kept if name.startswith("设定集/")}
        assert notes == contents(book.paths.settings)
        with Repo(book.root) as repo:
            index = repo.open_index()
            assert list(index) == sorted(index)
            assert index.commit(repo.object_store) == repo[b"HEAD"].tree


def test_the_index_is_left_to_a_git_that_is_writing_it(project):
    book, git = project.book, project.book.root / ".git"
    commit(project, 1, "旧稿。")
    backup.back_up(book, 1)
    assert not (git / "index.lock").exists()
    before = (git / "index").read_bytes()
    commit(project, 1, "新稿。")
    (git / "index.lock").touch()
    with pytest.raises(UserError):
        backup.back_up(book, 1)
    assert (git / "index").read_bytes() == before and (git / "index.lock").exists()
