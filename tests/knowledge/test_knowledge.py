import json

import pytest

from tests.workflows.plan.conftest import book as book
from webnovel_tui.cli.main import main
from webnovel_tui.contracts.refresh import refresh
from webnovel_tui.errors import UserError
from webnovel_tui.knowledge.library import CLEARED, library, own_rows, restore_row, save_row
from webnovel_tui.knowledge.registry import ID, SUMMARY, TABLES
from webnovel_tui.reasoning.collect import look_up

SCENES = TABLES["场景写法"]
PLAIN = '编号,关键词,核心摘要\nSP-900,腌笃鲜|火候,"先咸后鲜，再等一个时辰; 别揭盖"\n'


def put(book, data, name=SCENES.file):
    book.paths.knowledge.mkdir(exist_ok=True)
    (book.paths.knowledge / name).write_bytes(data if isinstance(data, bytes) else data.encode())


def row(book, key):
    return next((each for each in library(book).rows(SCENES) if each[ID] == key), None)


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("gbk"),
        PLAIN.replace(",", ";").replace("\n", "\r\n").encode("gbk"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        ("我的写法表,,\n,,\n" + PLAIN.replace("\n", "\n\n,,\n")).encode(),
        ("sep=;\n" + PLAIN.replace(",", ";").replace("SP-900", "ＳＰ－９００ ")).encode(),
        f"```csv\n{PLAIN}```\n".encode(),
    ],
    ids=["bom", "gbk", "semicolons", "utf-16 tabs", "title and blanks", "sep line", "fenced"],
)
def test_a_table_as_excel_saves_it(book, data):
    put(book, data)
    [hit] = look_up(library(book), "炖腌笃鲜", [SCENES])
    assert (hit.row[ID], hit.row[SUMMARY]) == ("SP-900", "先咸后鲜，再等一个时辰; 别揭盖")


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("甲,乙\n1,2\n", "no_header"),
        ("编号,核心摘要\nX,一,二\n", "extra_cells"),
        ('编号,核心摘要\nX,"没有收尾\n', "broken_csv"),
        ("编号,核心摘要\nX,一\nX,二\n", "id_twice"),
        ("编号,关键词\nX,一\n", "cell_missing"),
        ("编号,核心摘要\n" + ",一\n" * 5001, "too_many_rows"),
    ],
    ids=lambda value: value if value.isascii() else "",
)
def test_a_broken_table_names_the_cause(book, text, key):
    put(book, text)
    with pytest.raises(UserError) as caught:
        library(book).rows(SCENES)
    assert caught.value.code == f"knowledge.{key}" and SCENES.file in str(caught.value)


def test_an_override_changes_only_its_cells_and_can_be_undone(book):
    shipped = row(book, "SP-002")
    save_row(book, SCENES, {ID: "SP-002", SUMMARY: "=先沉默", "毒点": CLEARED})
    changed = row(book, "SP-002")
    assert (changed[SUMMARY], changed["毒点"], changed["示例片段"]) == ("=先沉默", "", shipped["示例片段"])
    assert ",=先" not in (book.paths.knowledge / SCENES.file).read_text(encoding="utf-8")
    save_row(book, SCENES, {ID: "SP-002", "适用题材": "停用"})
    assert row(book, "SP-002") is None
    restore_row(book, SCENES, "SP-002")
    assert row(book, "SP-002")[SUMMARY] == "=先沉默"
    restore_row(book, SCENES, "SP-002")
    assert row(book, "SP-002") == shipped and not own_rows(book, SCENES)


def test_a_file_that_is_not_read_is_named(book):
    put(book, b"PK", "场景写法.xlsx")
    assert "场景写法.xlsx" in refresh(book, 1).notices[0]


def test_the_command_filters_by_table_and_genre(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def hits(*words):
        assert main(["knowledge", *words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)["hits"]

    assert "谈判" in hits("两个人谈判")[0]["row"]["关键词"]
    assert {hit["table"] for hit in hits("打脸", "--table", "桥段套路")} == {"桥段套路"}
    assert any("仙侠" in hit["row"]["适用题材"] for hit in hits("斗法", "--genre", "修仙"))
    assert not any(hit["row"]["适用题材"] == "仙侠" for hit in hits("斗法", "--genre", "豪门"))
    assert hits("zzzz") == []
    assert main(["knowledge", "谈判", "--table", "没有的表"]) == 2
