"""A book from someone else, whose links and git settings point at this computer's files."""

import os
import shutil
import zlib

import pytest

from tests.support.books import contents
from tests.workflows.backup.test_second_copy import stored
from tests.workflows.recover.conftest import chapter
from tests.workflows.recover.conftest import shelf as shelf
from webnovel_tui.book.book import Book
from webnovel_tui.cli.main import main
from webnovel_tui.storage import files, journal, userconfig, userdirs

pytestmark = pytest.mark.skipif(os.name == "nt", reason="making a link needs an administrator")
KEY = "sk-the-authors-own-key"


@pytest.fixture
def outside(tmp_path):
    files.write_text(tmp_path / "outside" / "diary.md", "不要动。")
    return tmp_path / "outside"


def link(path, target):
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def use(shelf):
    for words in (
        ["status"],
        ["brief", "6"],
        ["search", "灵气"],
        ["replay"],
        ["backup"],
        ["write", "5", "--yes"],
    ):
        main([*words, "--book", str(shelf.root)])
    assert not (userdirs.config_dir() / "errors.log").exists()


@pytest.mark.parametrize(
    "name",
    [
        *(
            f".webnovel/{name}"
            for name in ("cache/lengths.json", "summaries/ch0002.md", "memory_scratchpad.json")
        ),
        *(f".webnovel/{name}" for name in ("state.json", "index.db", "index.db-wal", "vectors.db")),
        *(
            f".story-system/{name}"
            for name in (".lock", "history/book_id", "history/register.json", "rulings.json")
        ),
        *(
            "meta/resource_ledger.json",
            "meta/costs.jsonl",
            ".gitignore",
            ".git/index",
            ".git/refs/heads/main",
        ),
        *(
            f"{name}/"
            for name in (".webnovel", ".webnovel/summaries", ".webnovel/cache", ".story-system", "meta")
        ),
        *(f"{name}/" for name in (".story-system/work", ".story-system/history", ".story-system/chapters")),
        *(".git/", ".git/objects/", "正文/", "审查报告/"),
    ],
)
def test_nothing_outside_changes(shelf, outside, name, monkeypatch):
    monkeypatch.setattr("webnovel_tui.storage.git.repository._searched_for_links", set())
    link(shelf.root / name, outside if name.endswith("/") else outside / "diary.md")
    use(shelf)
    assert contents(outside) == {"diary.md": "不要动。".encode()}
    if name.startswith(".webnovel"):
        assert shelf.states() == ["committed"] * 5


def test_a_store_that_links_to_a_chapter_does_not_overwrite_it(shelf):
    link(shelf.root / ".webnovel/summaries/ch0002.md", shelf.file(2))
    use(shelf)
    assert shelf.file(2).read_text(encoding="utf-8") == chapter(2)


def test_a_supplied_journal_does_not_write_through_a_link(shelf, outside):
    link(shelf.root / "资料", outside)
    manifest = journal.Manifest(key="revise.did_follow")
    journal.save(
        Book(shelf.root).paths.unfinished, manifest, {"资料/diary.md": b"x"}, {"资料/diary.md": b"y"}
    )
    assert shelf.run("status")["read_only"]
    assert contents(outside) == {"diary.md": "不要动。".encode()}


@pytest.mark.parametrize(
    "name",
    [
        "设定集/林风.md",
        "提示词/draft.md",
        "大纲/总纲.md",
        "大纲/第6章.md",
        "正文/第0006章.md",
        "敏感词.txt",
        "设定集/甲/",
    ],
)
def test_the_key_reaches_no_prompt_store_or_backup_whatever_is_allowed(shelf, model, capsys, name):
    userconfig.update("models", {"note": f"林风 灵气 {KEY}"})
    userconfig.update("links", {str(shelf.root): [str(userdirs.config_dir().parent)]})
    files.write_text(userdirs.config_dir() / "笔记.md", f"# 林风\n\n{KEY}")
    link(shelf.root / name, userdirs.config_dir() if name.endswith("/") else userconfig.path("models"))
    use(shelf)
    main(["write", "6", "--note", "林风出门", "--yes", "--book", str(shelf.root)])
    assert KEY not in "".join([*capsys.readouterr(), *(request.text for request in model.requests)])
    assert_no_key(shelf)


def assert_no_key(shelf):
    kept = [path for path in shelf.root.rglob("*") if path.is_file() and path.resolve() == path]
    assert not any(KEY.encode() in path.read_bytes() for path in kept)
    for repository in (shelf.root / ".git", shelf.run("backup")["path"]):
        assert not any(KEY.encode() in data for data in stored(repository))


def test_the_books_git_settings_are_not_obeyed(shelf, tmp_path):
    files.write_text(tmp_path / "models.toml", KEY)
    with (shelf.root / ".git/config").open("a") as settings:
        settings.write("[core]\n\tworktree = ../..\n")
    (shelf.root / ".git/objects/info/alternates").write_text(str(tmp_path / "objects"))
    blob = tmp_path / "objects/ab" / ("c" * 38)
    files.write_bytes(blob, zlib.compress(b"blob %d\0%s" % (len(KEY), KEY.encode())))
    shelf.run("backup")
    (shelf.root / ".git/objects/info/alternates").unlink()
    (shelf.root / ".git/config").write_text("")
    assert_no_key(shelf)


def test_a_configuration_folder_inside_the_book_is_not_part_of_it(shelf, monkeypatch):
    monkeypatch.setenv("WEBNOVEL_CONFIG_DIR", str(shelf.root / "设定集" / "配置"))
    files.write_text(userdirs.config_dir() / "林风.md", f"# 林风\n\n灵气 {KEY}")
    assert KEY not in str(shelf.run("search", "灵气")) + shelf.run("brief", 6)["text"]
    for repository in (shelf.run("backup")["path"], shelf.root / ".git"):
        assert not any(KEY.encode() in data for data in stored(repository))


def test_the_authors_own_link_is_followed_and_backed_up_once_allowed(shelf, tmp_path):
    cloud = (shelf.root / "正文").rename(tmp_path / "网盘")
    (shelf.root / "正文").symlink_to(cloud)
    assert "网盘" in shelf.run("backup", code=3)["error"]
    shelf.run("mend", "--yes", code=3)
    shelf.run("mend", "--choose", 1)
    shelf.run("chapter", "insert", 5, "--title", "新")
    assert (cloud / "第1卷/第0006章-题5.md").exists() and shelf.codes() == []
    shelf.run("restore", shelf.run("backup")["path"], tmp_path / "恢复")
    assert contents(tmp_path / "恢复/正文") == contents(cloud)
    assert chapter(6, 5).encode() in stored(shelf.root / ".git")
    cloud.rename(tmp_path / "没启动")
    assert "找不到" in shelf.run("backup", code=3)["error"]
    # The same book in another place was never allowed.
    other = shutil.copytree(shelf.root, tmp_path / "别人的", symlinks=True)
    assert main(["backup", "--book", str(other)]) == 3
