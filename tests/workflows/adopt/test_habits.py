"""Habits of agents and authors that the other tool's own formats do not describe."""

import json

import pytest

from tests.support.legacy import PROSE, bare_book
from webnovel_tui.book.book import Book
from webnovel_tui.job import Job
from webnovel_tui.workflows.doctor.health_report import examine


def write(root, name, content):
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def write_commit(root, number, **facts):
    commit = {"meta": {"chapter": number, "status": "accepted"}, "extraction_result": facts}
    write(root, f".story-system/commits/chapter_{number:03d}.commit.json", commit)


def test_a_closing_that_cites_an_event_closes_that_loop(root, ask):
    bare_book(root, {})
    opened = [
        {"event_id": key, "event_type": "open_loop_created", "subject": "阿禾", "content": content}
        for key, content in (("e1", "发簪去了哪里"), ("e2", "谁在敲钟"))
    ]
    payload = {"content": "当铺掌柜交了出来", "closes_event_id": "e1"}
    write_commit(root, 1, accepted_events=opened)
    write_commit(
        root, 2, accepted_events=[{"type": "open_loop_closed", "subject": "当铺", "payload": payload}]
    )
    ask("adopt", "--yes", root)
    assert [loop["content"] for loop in ask("query", "loops")["loops"]] == ["谁在敲钟"]
    assert len(ask("query", "loops", "--at", "1")["loops"]) == 2


def test_a_status_with_a_remark_still_closes_its_loop(root, ask):
    statuses = {"发簪去了哪里": "已回收（第2章）", "谁在敲钟": "回收中", "船是谁的": "未回收"}
    rows = [{"content": key, "status": status, "planted_in": "第1章"} for key, status in statuses.items()]
    ask("adopt", "--yes", bare_book(root, {"plot_threads": {"foreshadowing": rows}}))
    loops = ask("query", "loops")["loops"]
    assert {loop["content"]: loop["planted"] for loop in loops} == {"谁在敲钟": 1, "船是谁的": 1}


def test_someone_who_only_appears_goes_by_their_mention(root, ask):
    bare_book(root, {})
    write_commit(
        root, 1, entities_appeared=[{"id": "trader_a", "type": "角色", "mentions": ["他", "盐贩子"]}]
    )
    ask("adopt", "--yes", root)
    assert [found["id"] for found in ask("query", "entity", "盐贩子")["matches"]] == ["trader_a"]


def test_names_under_the_protagonist_are_relationships(root, ask):
    ask("adopt", "--yes", bare_book(root, {"relationships": {"阿禾": {"老艄公": "主顾"}}}))
    assert [tie["type"] for tie in ask("query", "relationships", "老艄公")["relationships"]] == ["主顾"]


def test_new_chapters_follow_the_numerals_of_the_headings(root, ask):
    bare_book(root, {})
    for number, label in ((99, "第九十九章"), (100, "第一百章"), (101, "第一百零一章")):
        write(root, f"正文/第{number:04d}章.md", f"# {label} 夜渡\n\n{PROSE}")
    ask("adopt", "--yes", root)
    assert Book(root).label(102) == "第一百零二章"


def test_front_matter_gives_the_title(root, ask):
    write(bare_book(root, {}), "正文/第0003章.md", f'---\ntitle: "第3章 夜钟"\n---\n{PROSE}')
    ask("adopt", "--yes", root)
    assert ask("status")["chapters"][2]["title"] == "夜钟"


OUTLINE_FILES = ["第1卷-详细大纲-上半部分.md", "第一卷.md", "卷一-南渡-章纲.md", "第1卷/第1-10章大纲.md"]


@pytest.mark.parametrize("name", [*OUTLINE_FILES, "第二卷.md", "第1卷-章纲 - 副本.md", "第1卷-规划总结.md"])
def test_which_files_give_a_chapter_its_outline(root, ask, name):
    write(bare_book(root, {}), f"大纲/{name}", "### 第1章 起雾\n上船\n\n### 第3章 收渡\n盐商来收渡口\n")
    ask("adopt", "--yes", root)
    assert ("盐商来收渡口" in ask("brief", "3")["text"]) == (name in OUTLINE_FILES)


def test_doctor_lists_commits_with_one_fault_once(root, ask):
    bare_book(root, {})
    for number in (1, 2):
        write(root, f".story-system/commits/chapter_00{number}.commit.json", '{"meta":')
    ask("adopt", "--yes", root)
    [finding] = [one for one in examine(root, Job()) if "commit.json" in one.message]
    assert (finding.severity, finding.chapter) == ("fault", 1)
    assert Book(root).label(2) in finding.message


def test_volume_ranges_may_be_written_with_ch(root, ask):
    write(
        bare_book(root, {"progress": {}}),
        "大纲/总纲.md",
        "**卷一 南渡**（Ch1-2）\n\n**卷二 北归**（Ch3-Ch9）\n",
    )
    ask("adopt", "--yes", root)
    assert [Book(root).volume_of(number) for number in (2, 3, 9)] == [1, 2, 2]
