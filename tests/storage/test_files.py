"""Chapters and outlines as people really name and save them."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.books import command, new_book
from tests.support.crashes import edited_during_write
from webnovel_tui.book import assets, chapters, outlines
from webnovel_tui.book.book import Book
from webnovel_tui.cli.main import main
from webnovel_tui.errors import UserError
from webnovel_tui.storage import decoding, files, history

TEXT = "# 第1章\n\n　　𠮷先生说：“走吧。”\n"


@pytest.mark.parametrize(
    ("name", "parsed"),
    [
        ("第0012章-夜渡.md", (12, "夜渡")),
        ("第012章.md", (12, "")),
        ("第9章.md", (9, "")),
        ("第一百零二章 夜渡.txt", (102, "夜渡")),
        ("第 １２ 章：夜渡.MD", (12, "夜渡")),
        ("第10000章.md", (10_000, "")),
        ("Chapter 7 - Ferry.md", (7, "Ferry")),
        ("第0012章.pre-rewrite.md", None),
        ("第0章.md", None),
        ("人物.md", None),
    ],
)
def test_chapter_names(name, parsed):
    assert chapters.parse_name(name) == parsed


def test_a_sync_clients_copy_never_stands_in_for_the_chapter(tmp_path):
    book = new_book(tmp_path)
    (book.paths.prose / "第1卷").mkdir()
    for name in ("第0001章 (1).md", "第1卷/第001章-夜渡.md"):
        (book.paths.prose / name).write_text(name, encoding="utf-8")
    assert book.text(1) == "第1卷/第001章-夜渡.md"
    assert len(book.duplicates()[1]) == 2


def test_a_title_cannot_leave_the_folder(tmp_path):
    book = new_book(tmp_path)
    assert book.write_chapter(1, TEXT, "test", title="../..\\C:*?").parent == book.paths.prose


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_any_editors_file_reads_the_same(tmp_path, encoding, newline):
    path = tmp_path / "第1章.md"
    path.write_text(TEXT, encoding=encoding, newline=newline)
    assert files.read_text(path) == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "gb18030", "big5"])
@pytest.mark.parametrize("text", ["", "好！", "！！！", "他走了。", "林風說：「走吧。」", "A"])
def test_a_few_characters_read_right_alone_or_after_much_ascii(encoding, text):
    for whole in (text, f"{'format = 1' * 300}\n{text}"):
        assert files.decode(whole.encode(encoding), Path()) == whole


@pytest.mark.parametrize("text", ["don’t", "It’s late, and she won’t come.", "“Fine,” he said—twice.\n" * 9])
def test_western_text_is_not_taken_for_chinese(text):
    assert files.decode(text.encode("cp1252"), Path()) == text


@pytest.mark.parametrize("text", ["MZ是他的代号", "GIF89a", "<meta charset=gbk>渡口"])
def test_utf8_is_read_whatever_it_starts_with(text):
    assert files.decode(text.encode(), Path()) == text


@given(st.text(max_size=4))
def test_whatever_we_write_reads_back(text):
    assert decoding.characters(text.encode(), Path()) == text.removeprefix("\ufeff")


@pytest.mark.parametrize(
    "text",
    [
        "### 第12章：夜渡\n- 目标: 过河\n- 必须覆盖节点: 上船、落水\n\n### 第13章：上岸\n- 目标: 别的",
        "## 第十二章 夜渡\n**目标**：过河\n**必须覆盖节点：** 上船，落水\n---\n## 第十三章 上岸",
        "**第 12 章：夜渡**\n* 本章目标：过河\n* 必须覆盖节点：\n  1. 上船\n  2. 落水\n\n**第 13 章**",
        "第12章 夜渡\n目标：过河\n必须覆盖节点：上船；落水\n\n第13章 上岸",
    ],
)
def test_outline_forms(text):
    found = outlines.split(text, Path("第1卷-详细大纲.md"))
    assert list(found) == [12, 13]
    assert (found[12].title, found[12].value("goal")) == ("夜渡", "过河")
    assert found[12].items("must_cover_nodes") == ["上船", "落水"]


def test_a_chapters_own_outline_wins_over_its_volumes(tmp_path):
    book = new_book(tmp_path)
    (book.paths.outlines / "第1卷 - 详细大纲.md").write_text(
        "### 第2章：卷里的\n### 第3章：三", encoding="utf-8"
    )
    (book.paths.outlines / "第2章-单独的.md").write_text("- 目标：过河", encoding="utf-8")
    assert [outline.title for outline in book.outlines().values()] == ["单独的", "三"]


@pytest.mark.parametrize("refusals", [2, 99])
def test_a_file_that_windows_holds_loses_neither_text(tmp_path, monkeypatch, refusals):
    path, real, tries = tmp_path / "第1章.md", Path.replace, iter(range(99))
    path.write_text("旧", encoding="utf-8")

    def held(self, target):
        if next(tries) < refusals:
            raise PermissionError(13, "in use")
        return real(self, target)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)
    if refusals == 2:
        files.write_text(path, "新")
    else:
        with pytest.raises(UserError, match=files.TEMP_SUFFIX):
            files.write_text(path, "新")
    kept = {one.read_text(encoding="utf-8") for one in tmp_path.iterdir()}
    assert kept == ({"新"} if refusals == 2 else {"旧", "新"})


@pytest.mark.parametrize("name", ["chapter", "settings", "assets"])
def test_an_outside_edit_during_a_write_is_not_overwritten(tmp_path, name):
    book = new_book(tmp_path)
    path, write = {
        "chapter": (book.write_chapter(1, "旧", "new"), lambda: book.write_chapter(1, "新", "draft")),
        "settings": (book.paths.config, lambda: book.update_config({"published_through": 1})),
        "assets": (book.paths.assets, lambda: assets.keep_passage(path, "samples", "一句", 1, "author")),
    }[name]
    with edited_during_write(path, "别处写的"), pytest.raises(UserError, match="没有覆盖"):
        write()
    assert path.read_text(encoding="utf-8") == "别处写的"
    assert not list(book.root.rglob(f"*{files.TEMP_SUFFIX}"))


def test_removing_waits_for_a_file_that_windows_holds(tmp_path, monkeypatch):
    path, real, refusals = tmp_path / "第1章.md", Path.unlink, [PermissionError(13, "in use")]
    path.touch()

    def held(self, **options):
        if refusals:
            raise refusals.pop()
        real(self, **options)

    monkeypatch.setattr(Path, "unlink", held)
    files.remove(path)
    assert not path.exists()


def test_history_keeps_its_order_when_the_clock_stands_still(tmp_path, monkeypatch):
    class Stopped(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(2026, 1, 1, tzinfo=zone)

    monkeypatch.setattr(history, "datetime", Stopped)
    book = new_book(tmp_path)
    for text in "一二三":
        book.keep_text(book.path_for(1), text, "deletion")
    assert [version.text() for version in book.history.versions(book.history_key(book.path_for(1)))] == list(
        "三二一"
    )


def test_threads_do_not_undo_each_others_ids_and_settings(tmp_path):
    book = new_book(tmp_path)

    def change(number):
        book.update_config({f"key{number}": number})
        return book.chapter_id(number)

    with ThreadPoolExecutor(8) as pool:
        ids = list(pool.map(change, range(1, 17)))
    assert list(Book(tmp_path).identities.ids.values()) == ids
    assert len(Book(tmp_path).config.model_extra) == 16


def test_a_folder_that_is_no_book_is_named_and_left_empty(tmp_path, capsys):
    assert tmp_path.name in command(capsys, tmp_path, "status", code=1)["stderr"]
    assert not list(tmp_path.iterdir())


def test_the_nearest_book_above_is_the_default(demo, monkeypatch, capsys):
    monkeypatch.chdir(demo / "正文")
    assert main(["query", "entity", "葛长顺"]) == 0
    assert "葛长顺" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["book.toml", ".story-system/chapter_ids.json", "meta/writing_assets.json"])
def test_a_broken_file_is_named_and_kept(demo, capsys, name):
    (demo / name).write_bytes(b'{"broken')
    said = command(capsys, demo, "write", 11, "--yes", code=1)["stderr"]
    assert Path(name).name in said and "Traceback" not in said
    assert (demo / name).read_bytes() == b'{"broken'


@pytest.mark.skipif(sys.platform != "linux", reason="sets a POSIX locale")
def test_a_locale_that_is_not_utf_8(demo):
    words = [sys.executable, "-m", "webnovel_tui", "write", "11", "--yes", "--json"]
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "gbk"}
    done = subprocess.run(words, cwd=demo, env=environment, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode("gbk", "replace")
    assert b'"committed"' in done.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_json_that_the_author_typed(tmp_path, encoding):
    book = new_book(tmp_path)
    book.paths.world.write_text('{"name": "九州", "summary": null}', encoding=encoding)
    assert (book.world().name, book.world().summary) == ("九州", "")
    book.paths.world.write_text('{"routes": [{"travel_days": "三天"}]}', encoding=encoding)
    with pytest.raises(UserError, match=r"routes.0.travel_days 不对：要写成数字"):
        book.world()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("brief_characters = 500", "targets.brief_characters 不对：不能小于 1000"),
        ("chapters = 0", "要大于 0"),
        ("published_through = 9", "published_through 写在了方括号标题的下面"),
        ("[[volumes]]\ncost_cap = '¥5'", "cost_cap 写在了方括号标题的下面"),
    ],
)
def test_a_setting_that_cannot_apply_is_named(tmp_path, line, said):
    (tmp_path / "book.toml").write_text(f"format = 1\n[targets]\n{line}", encoding="utf-8")
    with pytest.raises(UserError, match=said):
        Book(tmp_path)


def test_a_page_of_settings_from_notepad_counts(tmp_path):
    book = new_book(tmp_path)
    (book.paths.settings / "境界.TXT").write_text("境界：听土 → 叩石", encoding="gbk")
    assert book.settings.ladder() == ["听土", "叩石"]


def test_no_file_is_named_for_a_windows_device():
    assert list(map(chapters.safe_stem, ("Con", "com1", "Conan"))) == ["Con_", "com1_", "Conan"]
