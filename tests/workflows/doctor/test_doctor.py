import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.books import change, commit, contents, event, new_book
from tests.support.ide import running
from tests.support.legacy import old_book, write
from tests.workflows.adopt.conftest import ask as ask
from tests.workflows.adopt.conftest import root as root
from webnovel_tui.workflows.project import Project


@pytest.fixture
def book(root):
    new_book(root)
    with Project.writing(root) as project:
        planted = [event("open_loop_created", "key", content="钥匙在哪")]
        commit(project, 1, "# 第1章\n\n林风进城。\n", events=planted, summary_text="进城")
        commit(project, 2, "# 第2章\n\n林风出城。\n", changes=[change("林风", "location", "城外")])
    return root


def found(ask, root, code):
    before = contents(root)
    findings = ask("doctor", code=code)["findings"]
    assert contents(root) == before
    return {finding["code"]: finding for finding in findings if finding["severity"] != "note"}


def test_a_sound_book_has_nothing_to_report_even_while_it_is_open(book, ask):
    assert found(ask, book, 0) == {}
    with Project.writing(book):
        assert ask("doctor")["healthy"]


@pytest.mark.parametrize(
    ("path", "data", "code"),
    [
        ("book.toml", b"format = 99", "newer_format"),
        ("book.toml", b"format = ", "broken_toml"),
        (".story-system/commits/chapter_002.commit.json", b"{", "broken_json"),
        (".story-system/rulings.json", b'{"rulings": 3}', "wrong_shape"),
        (".story-system/chapter_ids.json", b"[", "broken_json"),
        (".story-system/chapter_ids.json", None, "record_lost"),
        (".webnovel/index.db", b"not a database" * 99, "store_damaged"),
        (".webnovel/vectors.db", None, "store_missing"),
        (".webnovel/state.json", b"", "store_damaged"),
        (".webnovel/summaries/ch0001.md", None, "store_no_summary"),
        ("meta/resource_ledger.json", b"{,}", "broken_json"),
        ("book_world.json", b"{", "broken_json"),
        ("正文/第0001章.md", None, "no_text"),
        ("正文/第0002章.md", b"\xff\x81\x00\xd8\xff", "undecodable"),
    ],
)
def test_a_fault_is_named_and_left_as_it_is(book, ask, path, data, code):
    (book / path).unlink() if data is None else (book / path).write_bytes(data)
    assert found(ask, book, 1)[code]["severity"] == "fault"


def test_damage_deep_in_a_store_or_a_snapshot(book, ask):
    index = book / ".webnovel" / "index.db"
    with closing(sqlite3.connect(index)) as db, db:
        db.execute("update facts set body = json_set(body, '$.value', '天上') where kind = 'state'")
    assert found(ask, book, 1)["store_differs"]["chapter"] == 2
    data = index.read_bytes()
    index.write_bytes(data[:4096] + b"\xff" * 4096 + data[8192:])
    assert "store_damaged" in found(ask, book, 1)
    ask("replay")
    assert found(ask, book, 0) == {}
    next((book / ".story-system" / "snapshots").rglob("*.md")).write_bytes(b"other")
    assert "damaged_snapshot" in found(ask, book, 1)


def test_what_waits_for_the_author_is_no_fault(book, ask):
    with Project.writing(book) as project:
        commit(project, 3, events=[event("open_loop_closed", "door", content="门后是谁")])
        commit(project, 5, blockers=1)
    write(book / "正文" / "第0001章.md", "林风没有进城。")
    write(book / "正文" / "第0002章 (1).md", "另一份")
    write(book / "正文" / "新建文本.txt", "也许是一章")
    write(book / ".env", "EMBED_API_KEY=made-up-value\n")
    findings = found(ask, book, 0)
    assert findings.keys() == {"dangling", "rejected", "stale", "duplicate", "gap", "stray", "key_in_book"}
    assert "made-up-value" not in json.dumps(findings)


async def test_the_ide_reports_and_rebuilds(book):
    async with running(book, size=(80, 24)) as ui:
        await ui.idle()
        (book / ".webnovel" / "summaries" / "ch0001.md").unlink()
        await ui.run("doctor")
        await ui.see("摘要文件不见了")
        await ui.press("enter")
        await ui.told("已按定稿记录重建")
        await ui.idle()
        await ui.run("doctor")
        await ui.see("只按关键词搜索")
        await ui.press("end", "enter")
        await ui.see("推荐的中文模型")
    assert (book / ".webnovel" / "summaries" / "ch0001.md").exists()


async def test_the_ide_offers_to_adopt_and_reopens_for_writing(root):
    before = contents(old_book(root))
    async with running(root, size=(80, 24)) as ui:
        await ui.see("已完成 3 章", "先只看看")
        await ui.press("enter")
        await ui.gone("先只看看")
        await ui.idle()
        assert contents(root) == before
        await ui.click("接管这本书")
        await ui.see("先只看看")
        await ui.press("1")
        await ui.see("选已发布的最后一章", "第2章")
        await ui.type("2\n")
        await ui.told("已接管")
        await ui.until(lambda: ui.ide.session and not ui.ide.project.read_only and ui.ide.chapters)
        assert {chapter.state for chapter in ui.ide.chapters.values()} == {"committed"}
        assert ui.ide.project.book.config.published_through == 2
