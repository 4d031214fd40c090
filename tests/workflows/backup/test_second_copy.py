"""Backups that outlive the book's folder, a power cut and the author's own git."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from dulwich.object_store import DiskObjectStore

from tests.support.books import command, commit, contents
from tests.workflows.recover.conftest import chapter
from tests.workflows.recover.conftest import shelf as shelf
from webnovel_tui.book.book import Book
from webnovel_tui.storage import files
from webnovel_tui.storage.git import maintenance
from webnovel_tui.workflows.backup import backup, copy_locations
from webnovel_tui.workflows.project import Project

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def stored(repository):
    store = DiskObjectStore(Path(repository, "objects"))
    try:
        return [store.get_raw(name)[1] for name in store]
    finally:
        store.close()


def git(root, *words, check=True):
    who = ["-c", "user.name=a", "-c", "user.email=a@b", "-c", "core.quotepath=off"]
    return subprocess.run(["git", *who, "-C", root, *words], capture_output=True, check=check).stdout.decode()


def own_files(root):
    """All but what is rebuilt, and the repository."""
    rebuilt = (".git/", ".webnovel/", "meta/resource_ledger.json", ".story-system/.lock")
    return {name: data for name, data in contents(root).items() if not name.startswith(rebuilt)}


def damage(path, data):
    path.chmod(0o600)
    path.write_bytes(data)


def test_step_6_makes_a_second_copy_that_gives_the_whole_book_back(shelf, tmp_path, capsys):
    files.write_bytes(shelf.root / "设定集/旧.txt", "旧笔记\r\n".encode("gbk"))
    Book(shelf.root).write_chapter(6, chapter(6), "test")
    shelf.run("write", 6, "--yes", "--no-model", "--minimal")
    [copy] = copy_locations.known()
    before = own_files(shelf.root)
    assert copy_locations.lost() == []
    shutil.rmtree(shelf.root)
    assert copy_locations.lost() == [copy]
    assert shelf.run("restore", copy.last, shelf.root)["path"] == str(shelf.root)
    assert own_files(shelf.root) == before
    assert (shelf.states(), shelf.realm_since(), shelf.codes()) == (["committed"] * 6, 4, [])
    assert backup.version(Book(shelf.root), 6).current
    assert shelf.run("backup")["path"] == str(copy.last)


def test_an_earlier_copy_can_be_restored_and_an_occupied_folder_is_refused(shelf, tmp_path):
    shelf.run("backup")
    before = contents(shelf.root / "正文")
    shutil.rmtree(shelf.folder)
    path = shelf.run("backup")["path"]
    shelf.run("restore", path, shelf.root, code=1)
    shelf.run("restore", tmp_path, tmp_path / "新", code=1)
    shelf.run("restore", path, tmp_path / "新", "--back", 1)
    assert contents(tmp_path / "新/正文") == before


def test_a_moved_book_keeps_its_copy_and_a_duplicate_gets_its_own(shelf, tmp_path, capsys):
    first = shelf.run("backup")["path"]
    twin = shutil.copytree(shelf.root, tmp_path / "副本")
    assert command(capsys, twin, "backup")["path"] != first
    assert command(capsys, shelf.root.rename(tmp_path / "改名"), "backup")["path"] == first


def test_an_unplugged_disk_is_said_once_and_caught_up(shelf, tmp_path):
    disk = tmp_path / "U盘"
    shelf.run("backup", "--to", shelf.root / "备份", code=2)
    path = Path(shelf.run("backup", "--to", disk)["path"])
    assert path.parent == disk
    disk.rename(tmp_path / "拔下")
    disk.mkdir()
    Book(shelf.root).write_chapter(6, chapter(6), "test")
    first, second = shelf.run("backup"), shelf.run("backup")
    assert ("U盘" in first["stderr"], "U盘" in second["stderr"], contents(disk)) == (True, False, {})
    assert chapter(6).encode() in stored(second["path"])
    disk.rmdir()
    (tmp_path / "拔下").rename(disk)
    assert shelf.run("backup")["path"] == str(path)
    shelf.run("restore", disk, tmp_path / "新")
    assert own_files(tmp_path / "新") == own_files(shelf.root)


def test_objects_are_synced_before_a_ref_moves(shelf, monkeypatch):
    head, synced, real = shelf.root / ".git/refs/heads/main", set(), os.fsync
    before, known = head.read_bytes(), set((shelf.root / ".git/objects").rglob("*"))

    def fsync(handle):
        if head.read_bytes() == before:
            synced.add(os.fstat(handle).st_ino)
        real(handle)

    monkeypatch.setattr(os, "fsync", fsync)
    with Project.writing(shelf.root) as project:
        commit(project, 6)
        backup.back_up(project.book, 6)
    new = {path for path in (shelf.root / ".git/objects").rglob("*") if path.is_file()} - known
    assert len(new) > 5 and {path.stat().st_ino for path in new} <= synced and head.read_bytes() != before


@needs_git
@pytest.mark.parametrize("side", ["own", "copy"])
@pytest.mark.parametrize("fault", [b"", bytes(60), "packed"], ids=["emptied", "zeroed", "packed"])
def test_damage_to_either_copy_is_mended_from_the_other(shelf, tmp_path, monkeypatch, side, fault):
    if fault == "packed":
        monkeypatch.setattr(maintenance, "MOST_LOOSE", 0)
    copy = Path(shelf.run("backup")["path"])
    repository = shelf.root / ".git" if side == "own" else copy
    found = sorted(repository.glob("objects/pack/*.pack" if fault == "packed" else "objects/??/*"))
    assert found
    for path in found[::3]:
        data = path.read_bytes()
        damage(path, data[:200] + bytes(300) + data[500:] if fault == "packed" else fault)
    assert "修好" in shelf.run("backup")["stderr"]
    git(shelf.root, "fsck", "--full")
    assert git(shelf.root, "show", "ch0002:正文/第1卷/第0002章-题2.md") == chapter(2)
    shelf.run("restore", copy, tmp_path / "新")
    assert own_files(tmp_path / "新") == own_files(shelf.root)
    git(tmp_path / "新", "fsck", "--full")
    assert git(tmp_path / "新", "status", "--short") == ""


@needs_git
def test_with_no_second_copy_yet_damage_is_mended_from_the_files(shelf):
    name = git(shelf.root, "rev-parse", "HEAD:正文/第1卷/第0002章-题2.md").strip()
    damage(shelf.root / ".git/objects" / name[:2] / name[2:], b"")
    shelf.run("backup")
    git(shelf.root, "fsck", "--full")


@needs_git
@pytest.mark.parametrize("name", ["refs/heads/main", "refs/tags/ch0002", "index", "HEAD"])
@pytest.mark.parametrize("fault", [b"", bytes(41)], ids=["emptied", "zeroed"])
def test_a_ref_that_a_power_cut_emptied_is_mended(shelf, name, fault):
    shelf.run("backup")
    log = git(shelf.root, "log", "--oneline", "--decorate")
    damage(shelf.root / ".git" / name, fault)
    shelf.run("backup")
    git(shelf.root, "fsck", "--full")
    assert git(shelf.root, "log", "--oneline", "--decorate") == log


@needs_git
def test_packing_keeps_every_version(shelf, monkeypatch):
    monkeypatch.setattr(maintenance, "MOST_LOOSE", 0)
    monkeypatch.setattr(maintenance, "MOST_PACKS", 4)
    for number in range(8):
        Book(shelf.root).write_chapter(5, chapter(5, f"第{number}稿"), "test")
        shelf.run("backup")
    assert len(list(shelf.root.glob(".git/objects/pack/*.pack"))) <= 5
    assert not list(shelf.root.glob(".git/objects/??/*"))
    git(shelf.root, "fsck", "--full")
    assert git(shelf.root, "show", "HEAD~7:正文/第1卷/第0005章-题5.md") == chapter(5, "第0稿")


def test_a_zeroed_chapter_is_not_tagged_and_does_not_replace_its_backup(shelf, tmp_path):
    shelf.run("backup")
    shelf.file(3).write_bytes(bytes(300))
    with Project.writing(shelf.root) as project, pytest.raises(files.UserError, match="第3章"):
        backup.back_up(project.book, 3)
    shelf.run("restore", shelf.run("backup")["path"], tmp_path / "新")
    assert bytes(300) not in stored(shelf.root / ".git")
    assert (tmp_path / "新/正文/第1卷/第0003章-题3.md").read_text(encoding="utf-8") == chapter(3)


@needs_git
def test_the_authors_merge_and_excluded_files_are_left_alone(shelf):
    root, page = shelf.root, shelf.root / "设定集/世界观.md"
    files.write_text(root / ".git/info/exclude", "# mine\n私人*\n")
    files.write_text(root / "私人笔记.md", "不给别人看")
    assert "不给别人看".encode() not in [*stored(shelf.run("backup")["path"]), *stored(root / ".git")]
    for branch, words in (("other", "甲"), ("main", "乙")):
        git(root, "checkout", *(["-b"] if branch == "other" else []), branch)
        files.write_text(page, words)
        git(root, "commit", "-am", words)
    git(root, "merge", "other", check=False)
    head, status = git(root, "rev-parse", "HEAD"), git(root, "status", "--short", "设定集")
    Book(root).write_chapter(6, chapter(6), "test")
    assert (
        shelf.run("write", 6, "--yes", "--no-model", "--minimal", code=3)["error_code"]
        == "book.merge_in_progress"
    )
    assert (git(root, "rev-parse", "HEAD"), git(root, "status", "--short", "设定集")) == (head, status)
    assert chapter(6).encode() in stored(copy_locations.known()[0].last)
    git(root, "merge", "--abort")
    assert shelf.run("write", 6, "--yes", "--no-model", "--minimal")["backup"]


@needs_git
def test_looking_at_an_old_tag_with_git_changes_nothing(shelf):
    shelf.run("backup")
    for version, count in (("ch0003", 3), ("main", 5)):
        git(shelf.root, "checkout", version)
        status = shelf.run("status")
        assert (status["committed"], status["stderr"], git(shelf.root, "status", "--short")) == (
            count,
            "",
            "",
        )
    assert (shelf.realm_since(), shelf.codes()) == (4, [])


def test_conflict_markers_are_not_exported(shelf, tmp_path):
    files.write_text(shelf.file(3), f"{chapter(3)}<<<<<<< HEAD\n甲\n=======\n乙\n>>>>>>> other\n")
    assert shelf.run("export", tmp_path / "书.txt", code=1)["error_code"] == "export.conflict_markers"
