import os
import random
import subprocess
import sys
import zipfile

import docx
import pytest

from tests.support.books import contents
from tests.support.manuscripts import manuscript, saved, split_of, squeezed
from webnovel_tui.book.book import Book
from webnovel_tui.cli import output
from webnovel_tui.cli.commands import import_
from webnovel_tui.errors import Cancelled
from webnovel_tui.job import Job, Status
from webnovel_tui.manuscript import reading
from webnovel_tui.workflows.manuscript import importer

TWO = "第1章 甲|~|第2章 乙|~"
VOLUMES = (
    "《灯税》|作者：闻一|楔子|~|第一卷 风|题记。|第一章 甲|~|第二章 乙|~|第二卷 雨|第一章 丙|~|番外 丁|~"
)


def headings(result):
    return [chapter["heading"] for chapter in result["chapters"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_give_the_same_chapters(tmp_path, encoding, newline):
    text = manuscript("楔子|𠮷\u200b野家。|第一二零回 甲|~|第四回中已经说过了。")
    (path := tmp_path / "书.txt").write_bytes(text.replace("\n", newline).encode(encoding))
    assert importer.prepare(path, None, Job()).source.lines == text.split("\n")


def test_big5(tmp_path):
    path = saved(tmp_path, "第一章 歸鄉|他們從遠處回來，說這裡的風景還是跟從前一樣。" * 3, encoding="big5")
    assert importer.prepare(path, None, Job()).source.lines[0] == "第一章 歸鄉"


def test_the_book_is_finished_work_and_can_go_on(imported, run, root):
    result = imported(VOLUMES, "--published", "4", "--genre", "修仙", "--protagonist", "闻小满")
    status, book = run("status"), Book(root)
    assert (status["title"], result["kept"]) == ("灯税", ["原稿/卷首.md", "原稿/第1卷-卷首.md"])
    assert [(c["state"], c["published"]) for c in status["chapters"]] == [("committed", True)] * 4 + [
        ("committed", False)
    ]
    assert [book.label(n) for n in range(1, 7)] == ["楔子", "第一章", "第二章", "第一章", "番外", "第二章"]
    assert [(v.number, v.title, v.first, v.last) for v in book.config.volumes] == [
        (1, "风", 2, 3),
        (2, "雨", 4, 5),
    ]
    assert book.config.project.genre == "仙侠"
    assert sorted(path.name for path in root.iterdir() if "staging" in path.name) == []


def test_numbers_go_on_from_the_manuscripts_own(imported, root):
    assert imported("序章|~|第501章 甲|~|第503章 乙|~", "--published", "501")["published_through"] == 2
    assert Book(root).heading(4, "丙") == "# 第504章 丙"


def test_titles_never_become_paths(imported, root, tmp_path):
    imported('第1章 ../../逃|~|第2章 a/b\\c:*?"<>|~')
    assert [path.name for path in sorted((root / "正文").iterdir())] == [
        "第0001章-逃.md",
        "第0002章-a_b_c.md",
    ]


def test_a_preview_writes_nothing_and_its_lines_mend_the_split(imported, run, root, tmp_path):
    path = saved(tmp_path, "第1章 甲|~|夜里|~|第7章 误|~|第3章 丙|~")
    seen = run("import", path, root, "--preview")
    assert seen["problems"][0]["line"] == 5 and not root.exists()
    assert run("import", path, root, code=3)["error_code"] == "cli.no_terminal" and not root.exists()
    assert imported(path, "--join", "4", code=2)["error_code"] == "import.no_such_line"
    assert headings(imported(path, "--join", "5", "--cut", "3")) == ["第1章 甲", "夜里", "第3章 丙"]


def test_copies_are_set_aside_not_dropped(imported, root):
    text = "同样的一段话，长得足以算作一章的正文，不会是巧合。"
    result = imported(f"第2章 乙|{text}|第1章 甲|~|第2章 乙|{text}", "--drop-copies", "--sort")
    assert headings(result) == ["第1章 甲", "第2章 乙"]
    assert text in (root / "原稿" / "第2章_乙.md").read_text(encoding="utf-8")


def test_a_terminal_is_asked(run, root, tmp_path, monkeypatch):
    answers = iter(["很多", "60", "y", "99", "all"])
    for module in (output, import_):
        monkeypatch.setattr(module, "interactive", lambda: True)
    monkeypatch.setattr(output, "_read_line", lambda: next(answers))
    result = run("import", saved(tmp_path, "~|~|~|~"), root)
    assert (len(result["chapters"]), result["published_through"]) == (2, 2)


@pytest.mark.parametrize(
    ("flags", "count"), [(["--single"], 1), (["--every", "60"], 2), (["--heading", "夜#"], 2)]
)
def test_no_headings_is_a_choice(imported, root, flags, count):
    shape = "夜一|~|~|夜二|~|~"
    assert "--every" in imported(shape, code=3)["error"] and not root.exists()
    assert len(imported(shape, *flags)["chapters"]) == count


@pytest.mark.parametrize(
    ("name", "data", "code"),
    [
        ("空.txt", b"", "import.empty"),
        ("白.txt", "\ufeff \r\n\u3000\n".encode(), "import.empty"),
        ("零.txt", bytes(5000), "import.binary"),
        ("图.txt", b"\x89PNG\r\n\x1a\n" + random.Random(1).randbytes(5000), "import.undecodable"),
        ("坏.txt", manuscript(TWO).encode("gb18030") + b"\xff", "import.undecodable"),
        ("假.docx", manuscript(TWO).encode(), "import.broken_docx"),
        ("旧.doc", b"\xd0\xcf\x11\xe0", "import.other_format"),
        ("无.txt", None, "book.unreadable"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_leave_no_book(imported, root, tmp_path, name, data, code):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    assert imported(tmp_path / name, code=1)["error_code"] == code
    assert not root.exists()


def test_a_named_encoding_reads_past_damage(imported, root, tmp_path):
    (path := tmp_path / "坏.txt").write_bytes(manuscript(TWO).encode("gb18030") + b"\xff")
    assert imported(path, "--encoding", "utf-8", code=1)["error_code"] == "import.wrong_encoding"
    assert imported(path, "--encoding", "hex", code=2)["error_code"] == "import.unknown_encoding"
    assert "第 5 行" in imported(path, "--encoding", "GBK")["warnings"][0]


def test_a_stray_byte_is_refused_by_its_line_and_can_be_read_past(imported, root, tmp_path):
    before, after = manuscript("第1章 甲|~|票价五|第2章 乙|~").encode("gbk").split("五".encode("gbk"))
    (path := tmp_path / "票.txt").write_bytes(before + b"\x80" + after)  # Windows' GBK has € there.
    error = imported(path, code=1)["error"]
    assert "第 3 行" in error and "--encoding gb18030" in error
    assert headings(imported(path, "--encoding", "gb18030")) == ["第1章 甲", "第2章 乙"]
    assert "票价\ufffd" in Book(root).text(1)


def test_a_line_in_another_encoding_is_flagged(imported, tmp_path):
    (path := tmp_path / "混.txt").write_bytes(manuscript(TWO, 5).encode("gbk") + "天亮前上船了".encode())
    assert "第 13 行" in imported(path)["warnings"][0]


@pytest.mark.parametrize(
    ("labels", "following"),
    [
        ("第一百回|第一百零一回", "第一百零二回"),
        ("第一一九回|第一二零回", "第一二一回"),
        ("第一〇八章|第一〇九章", "第一一〇章"),
        ("第008章|第009章", "第010章"),
        ("第８话|第９话", "第１０话"),
        ("第壹章|第贰章", "第叁章"),
        ("第八节|第九节", "第十节"),
        ("章一|章二", "章三"),
        ("Chapter One|Chapter Two", "Chapter 3"),
        ("01|02", "03"),
        ("第1章|第2章", "第3章"),
    ],
)
def test_a_new_chapter_follows_the_books_numerals(imported, run, root, tmp_path, labels, following):
    imported("|".join(f"{label} 甲|~" for label in labels.split("|")))
    book = Book(root)
    assert book.heading(3, "丙") == f"# {following} 丙"
    book.write_chapter(3, "船开了。", "test", "丙")
    assert f"{following} 丙" in str(run("brief", "3"))
    run("export", out := tmp_path / "出.txt")
    assert out.read_text(encoding="utf-8").endswith(f"{following} 丙\n\n船开了。\n")


def test_limits(imported, root, tmp_path, monkeypatch):
    with (huge := tmp_path / "大.txt").open("wb") as file:
        file.truncate(reading.MAX_BYTES + 1)
    assert "300 MB" in imported(huge, code=1)["error"]
    monkeypatch.setattr(reading, "MAX_BYTES", 10_000)
    with zipfile.ZipFile(packed := tmp_path / "胀.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(20_000))
    assert imported(packed, code=1)["error_code"] == "import.too_large"
    with monkeypatch.context() as patch:
        patch.setattr("webnovel_tui.manuscript.file_plan.MAX_CHAPTERS", 1)
        assert imported(TWO, code=1)["error_code"] == "import.too_many_chapters"
    monkeypatch.setattr("webnovel_tui.storage.files.MAX_TEXT_BYTES", 50)
    assert imported(TWO, code=3)["error_code"] == "import.chapter_too_large"
    assert not root.exists()


def test_an_occupied_target_is_untouched(imported, root):
    saved(root, "~", "日记.txt")
    before = contents(root)
    assert imported(TWO, code=1)["error_code"] == "import.occupied" and contents(root) == before
    (root / "日记.txt").rename(root / "desktop.ini")
    imported(TWO)
    assert imported(TWO, code=1)["error_code"] == "import.already_a_book"


@pytest.mark.parametrize("after", [1, 3])
def test_stopping_leaves_nothing(tmp_path, after):
    split, events = split_of(tmp_path, TWO), []

    def stop(event):
        events.append(event)
        if isinstance(event, Status) and len(events) == after:
            job.cancel()

    job = Job(stop)
    with pytest.raises(Cancelled):
        importer.make_book(split, tmp_path / "新" / "书", importer.Details("书"), job)
    assert not (tmp_path / "新").exists()


def test_word_headings_tables_and_line_breaks(imported, root, tmp_path):
    document = docx.Document()
    document.add_heading("上山", 1)
    for title in ("雨", "雪"):
        document.add_heading(title, 2)
        document.add_paragraph(f"{title}下了一夜。\n天亮了。")
    document.add_table(1, 1).cell(0, 0).text = "表里的字"
    document.save(path := tmp_path / "书.docx")
    assert headings(imported(path)) == ["雨", "雪"]
    assert Book(root).text(2) == "# 雪\n\n雪下了一夜。\n天亮了。\n表里的字\n"


def test_a_folders_notes_become_settings(imported, root, tmp_path):
    for name in ("第1章 甲.txt", "第2章 乙.txt", "人物.txt"):
        saved(tmp_path / "稿", "~", name)
    assert imported(tmp_path / "稿")["kept"] == ["设定集/人物.md"]


@pytest.mark.parametrize(("name", "count"), [("红楼梦", 120), ("三国演义", 120), ("西游记", 101)])
def test_the_sample_novels(shared, imported, run, tmp_path, name, count):
    text = (shared / "novels" / f"{name}.txt").read_text(encoding="utf-8-sig")
    for encoding in ("utf-16", "gb18030"):
        (path := tmp_path / f"{name}.txt").write_bytes(text.encode(encoding))
        assert importer.prepare(path, None, Job()).source.lines == text.split("\n")
    result = imported(shared / "novels" / f"{name}.txt")
    assert (len(result["chapters"]), result["problems"]) == (count, [])
    run("export", out := tmp_path / "回来.txt")
    assert squeezed(out.read_text(encoding="utf-8")) == squeezed(text)


def test_a_locale_that_cannot_spell_chinese(root, tmp_path):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    words = ["import", saved(tmp_path, TWO), root, "--yes"]
    subprocess.run([sys.executable, "-m", "webnovel_tui", *words], env=ascii_only, check=True)
    assert Book(root).chapter_title(2) == "乙"


@pytest.mark.parametrize(("sentences", "target"), [(840, 4200), (10, 2500)])
def test_the_next_chapter_aims_at_the_length_of_the_last_ones(imported, root, sentences, target):
    imported("|".join(f"第{number}章 甲|{'雨下大了。' * sentences}" for number in (1, 2, 3)))
    assert Book(root).config.targets.chapter_characters == target
