"""The search command and the brief's recall, on a real book."""

from tests.support.books import command, commit, contents
from webnovel_tui.cli.main import main
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.search.book_search import recall


def found(capsys, book, *words):
    return [(hit["chapter"], hit["kind"]) for hit in command(capsys, book, "search", *words)["hits"]]


def test_one_search_covers_prose_summaries_facts_settings_and_drafts(book, capsys):
    assert found(capsys, book, "黄狗") == [(1, "scene")]
    assert found(capsys, book, "青州") == [(1, "summary")]
    assert found(capsys, book, "筑基") == [(2, "fact")]
    assert sorted(found(capsys, book, "断剑")) == [(0, "setting"), (4, "draft")]
    assert found(capsys, book, "断剑", "--in", "prose") == [(4, "draft")]
    assert found(capsys, book, "断剑", "--before", 4) == [(0, "setting")]
    assert len(found(capsys, book, "林风", "--limit", 1)) == 1
    (hit,) = command(capsys, book, "search", "黄狗")["hits"]
    assert (hit["path"], hit["line"], hit["text"][slice(*hit["spans"][0])]) == ("正文/第0001章.md", 5, "黄狗")


def test_an_alias_is_expanded_only_once_it_is_known(book, capsys):
    assert sorted(found(capsys, book, "老周", "--in", "prose")) == [(2, "scene"), (3, "scene")]
    assert found(capsys, book, "老周", "--before", 3) == []
    assert found(capsys, book, '"老周"', "--in", "prose") == [(3, "scene")]


def test_an_edited_chapter_is_found_as_it_reads_now(book, capsys):
    path = book / "正文" / "第0001章.md"
    path.write_text("林风进了城。\n一只黑猫跟着他。\n", encoding="utf-8")
    assert found(capsys, book, "黄狗") == []
    assert found(capsys, book, "黑猫") == found(capsys, book, "进了城") == [(1, "draft")]
    with Project.writing(book) as project:
        commit(project, 1)
    assert found(capsys, book, "黑猫") == [(1, "scene")]
    (book / "正文" / "第0004章.md").unlink()
    (book / "设定集" / "兵器.md").unlink()
    assert found(capsys, book, "断剑") == []


def test_a_locked_book_is_searched_and_not_written(book, capsys):
    with Project.writing(book):
        before = contents(book / ".webnovel")
        assert (4, "draft") in found(capsys, book, "断剑")
        assert contents(book / ".webnovel") == before


def test_a_damaged_store_and_an_unreadable_file_do_not_stop_it(book, capsys):
    found(capsys, book, "断剑")
    store = book / ".webnovel" / "vectors.db"
    data = store.read_bytes()
    store.write_bytes(data[:12288] + b"\xff" * (len(data) - 12288))
    (book / "设定集" / "坏.md").write_bytes(b"\xff\x81\x00\xd8\xff")
    result = command(capsys, book, "search", "断剑")
    assert len(result["hits"]) == 2
    assert "坏.md" in result["stderr"]


def test_wrong_usage_and_odd_text(book, capsys):
    command(capsys, book, "search", " ", code=2)
    command(capsys, book, "search", "狗", "--mirror", "x", code=2)
    assert command(capsys, book, "search", "狗" * 2001, code=1)["error_code"] == "search.too_long"
    assert found(capsys, book, "'); drop table chunks; NEAR(") == []
    assert main(["search", "黄狗", "--book", str(book)]) == 0
    assert "一条【黄狗】跟着他" in capsys.readouterr().out


def test_recall_sees_only_earlier_chapters(book):
    with Project.writing(book) as project:
        assert {hit.chapter for hit in recall(project, "林风 断剑 夜鹰", 2)} == {1}
        assert [hit.kind for hit in recall(project, "断剑", 5)] == ["draft"]
        assert recall(project, "林风" * 5000, 1) == []
