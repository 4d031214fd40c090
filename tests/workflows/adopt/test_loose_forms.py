"""Each test is one fault, in the forms that agents and authors give it."""

import pytest

from tests.support.legacy import PROSE, bare_book, commit_file, their_commit
from webnovel_tui.book.book import Book
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.catch_up.bulk_extract import unextracted
from webnovel_tui.workflows.project import Project


def names(ask):
    return {entity["name"] for entity in ask("query", "entities")["entities"]}


def ties(ask):
    return [tie["type"] for tie in ask("query", "relationships", "阿禾")["relationships"]]


BOATMAN = {"name": "老艄公", "aliases": ["船老大"]}
OLDER_STATES = [
    {
        "entities_v3": {
            "角色": {"sg": {"canonical_name": "老艄公", "aliases": ["船老大"], "current": {"age": 60}}}
        }
    },
    {"entities": {"characters": [BOATMAN | {"age": 60}], "locations": []}},
    {"characters": {"老艄公": {"alias": "船老大", "state": {"age": 60}}}},
    {
        "entities": [{"id": "sg", "name": "老艄公", "type": "character"}],
        "alias_index": {"船老大": "sg"},
        "state_changes": [{"entity": "sg", "attribute": "age", "to": 60, "chapter": "第2章"}],
    },
    {"entities_v2": {"sg": BOATMAN | {"type": "角色", "attributes": {"age": 60}}}},
    {"人物": [{"姓名": "老艄公", "别名": "船老大", "age": 60}]},
]


@pytest.mark.parametrize("older", OLDER_STATES)
def test_an_older_state_file_gives_its_title_and_people(root, ask, older):
    head = {"project_info": None, "progress": None, "metadata": {"title": "旧渡", "current_chapter": 2}}
    done = ask("adopt", "--yes", bare_book(root, head | older | {"weather_notes": {"春": "多雾"}}))
    assert (done["title"], done["chapters"], done["unread"]) == ("旧渡", 2, ["state.json: weather_notes"])
    [found] = ask("query", "entity", "船老大")["matches"]
    assert (found["name"], found["type"], found["state"]) == ("老艄公", "角色", {"age": 60})


RELATIONSHIPS = [
    {"阿禾-老艄公": {"type": "主顾", "description": "雇过他的船"}},
    {"阿禾与老艄公": "主顾"},
    {"阿禾": {"老艄公": {"relation": "主顾"}}},
    [{"source": "阿禾", "target": "老艄公", "relation": "主顾", "chapter": 1}],
    {"老艄公 <-> 阿禾": {"关系": "主顾"}},
    [{"between": ["阿禾", "老艄公"], "type": "主顾"}],
]


@pytest.mark.parametrize("given", RELATIONSHIPS)
def test_a_pair_of_names_is_a_relationship_and_no_person(root, ask, given):
    ask("adopt", "--yes", bare_book(root, {"relationships": given}))
    assert (ties(ask), names(ask)) == (["主顾"], {"阿禾", "老艄公"})


NOTES = [
    "---\n\n## 本章摘要\n\n**剧情**：当簪。\n\n**伏笔**：\n- [埋设] 艄公是内应\n",
    "### 本章统计\n| 项目 | 值 |\n|---|---|\n| 伏笔 | 艄公是内应 |\n",
    "***\n【本章小结】\n阿禾当簪。\n\n艄公是内应。\n",
    "<!--\n伏笔：艄公是内应\n-->\n",
    "---\n## 📝 章节总结（供下一章参考）\n1. 艄公是内应\n\n## 状态变化\n- 阿禾：没了发簪\n",
    "---\n\n**字数**：2300\n**爽点**：无\n**伏笔**：艄公是内应\n",
]


@pytest.mark.parametrize("notes", NOTES)
def test_appended_notes_are_kept_but_not_counted_or_exported(root, ask, tmp_path, notes):
    text = f"# 第1章\n\n{PROSE}\n\n{notes}"
    ask("adopt", "--yes", bare_book(root, chapters=1, files={"正文/第0001章.md": text}))
    assert ask("status")["characters"] == count(PROSE)
    assert "笔记" in ask("export", tmp_path / "out.txt")["stderr"]
    assert (tmp_path / "out.txt").read_text(encoding="utf-8").rstrip().endswith(PROSE)
    assert Book(root).text(1) == text


DETAILED = "大纲/第1卷-详细大纲.md"
RANGES = [
    {DETAILED: "## 第3-6章 概要\n\n**第3-5章**：漕帮封渡\n**第6章**：艄公失踪\n"},
    {DETAILED: "### 第2章：上船\n- 目标：上船\n\n### 第三章至第五章\n- 目标：漕帮封渡\n\n### 第6章：失踪\n"},
    {DETAILED: "| 章节 | 内容 |\n|---|---|\n| 3～5 | 漕帮封渡 |\n| 6 | 艄公失踪 |\n"},
    {"大纲/第3-5章-大纲.md": "漕帮封渡，阿禾不走。\n"},
    {DETAILED: "## 第二幕：风起（第003—005章）\n\n漕帮封渡。\n"},
    {DETAILED: "- Ch3-5: 漕帮封渡\n- Ch6: 艄公失踪\n"},
]


@pytest.mark.parametrize("files", RANGES)
def test_an_outline_for_a_range_reaches_the_brief_of_each_chapter(root, ask, files):
    ask("adopt", "--yes", bare_book(root, files=files))
    for number in (3, 4, 5):
        brief = ask("brief", number)["text"]
        assert brief.count("漕帮封渡") == 1 and "没有章纲" not in brief
    assert "漕帮封渡" not in ask("brief", 6)["text"]


FIRST_LINES = [
    "# 第1章 夜渡",
    "第一章：夜渡",
    "\ufeff\n## 夜渡",
    "**第 1 章　夜渡**",
    "# Chapter 1 - 夜渡",
    "【第1章】夜渡",
]


@pytest.mark.parametrize("line", FIRST_LINES)
def test_a_title_in_the_first_line_alone_is_shown(root, ask, line):
    bare_book(root, chapters=1, files={"正文/第0001章.md": f"{line}\n\n{PROSE}\n"})
    assert ask("status")["chapters"][0]["title"] == "夜渡"


MOOD = {"entity_id": "ahe", "field": "心情", "new": "起疑"}
COMMITS = [
    their_commit(
        1, {"state_deltas": [{"entity_id": "ahe", "attribute": "心情", "from": "平静", "to": "起疑"}]}
    ),
    their_commit(
        1,
        {"state_deltas": [MOOD]},
        review_result={"issues": ["节奏偏慢"], "overall_score": "良"},
        fulfillment_result={"covered_nodes": 3},
        disambiguation_result=[],
    ),
    their_commit(
        1,
        {"state_changes": [{"character": "阿禾", "changes": {"心情": {"before": "平静", "after": "起疑"}}}]},
    ),
    {
        "chapter": "第1章",
        "status": "committed",
        "events": [{"type": "state_change", "entity": "a_he", "field": "心情", "new_value": "起疑"}],
    },
    their_commit(1, {"state_deltas": {"阿禾": {"心情": "起疑"}}}, review_result={"blocking_count": "0"}),
    their_commit(
        1, {"state_deltas": [{"角色": "阿禾", "属性": "心情", "变化": "平静→起疑"}]}, projection_status=None
    ),
]


@pytest.mark.parametrize("commit", COMMITS)
def test_a_commit_that_the_old_tool_accepted_is_adopted(root, ask, commit):
    done = ask("adopt", "--yes", bare_book(root, chapters=1, files={commit_file(1): commit}))
    assert (done["chapters"], done["queued"], done["warnings"]) == (1, 0, [])
    assert ask("status")["chapters"][0]["state"] == "committed"
    [found] = ask("query", "entity", "阿禾")["matches"]
    assert list(found["state"].values()) == ["起疑"]


PAST_THE_RECORD = [
    ({"progress": {"current_chapter": 0}}, {}, [1, 2, 3, 4]),
    ({"progress": {"current_chapter": 4}}, {}, [1, 2, 3, 4]),
    ({"progress": {}}, {commit_file(2): their_commit(2, {"state_deltas": [MOOD]})}, [1, 3, 4]),
    (
        {"progress": {"current_chapter": 1}},
        {".webnovel/summaries/ch0001.md": "## 剧情摘要\n当簪"},
        [1, 2, 3, 4],
    ),
    ({"progress": {"chapter_status": {"1": "chapter_drafted", "2": "chapter_reviewed"}}}, {}, [1, 2, 3, 4]),
    ({"progress": {"current_chapter": 9}}, {commit_file(1): their_commit(1)}, [1, 2, 3, 4]),
]


@pytest.mark.parametrize(("state", "files", "wanted"), PAST_THE_RECORD)
def test_chapters_without_facts_wait_for_extract(root, ask, state, files, wanted):
    assert ask("adopt", "--yes", bare_book(root, state, 4, files))["unextracted"] == len(wanted)
    with Project.reading(root) as project:
        assert unextracted(project) == wanted


FERRY = '{"id": "f", "name": "渡口", "description": "水很急"}'
WORLDS = [
    ("", False),
    (f'{{"places": [{FERRY},]}}', False),
    (f'{{"places": [{FERRY}], "routes": [{{"from": "f", "to": "城", "travel_days": NaN}}]}}', True),
    (f'{{"places": [7, {FERRY}], "factions": "漕帮"}}', True),
    (f'{{"places": [{FERRY}], "routes": [{{"from": "f", "to": "城", "travel_days": "inf"}}]}}', True),
    (f'{{"places": [{FERRY}], "factions": [{{"name": "渡口", "goal": -Infinity}}]}}', True),
]


@pytest.mark.parametrize(("world", "partly"), WORLDS)
def test_a_bad_world_file_is_a_warning(root, ask, world, partly):
    files = {"book_world.json": world, DETAILED: "### 第3章：回头\n- 目标：阿禾回到渡口\n"}
    ask("adopt", "--yes", bare_book(root, files=files))
    brief = ask("brief", 3)
    assert brief["stderr"].count("book_world.json") == 1
    assert ("水很急" in brief["text"]) == partly
    assert "nan" not in brief["text"].lower() and "inf" not in brief["text"].lower()
    assert (root / "book_world.json").read_text(encoding="utf-8") == world


VOLUMES = [
    "| 卷号 | 卷名 | 章节范围 |\n|---|---|---|\n| 1 | | |\n| 1 | 南渡 | 第1-2章 |\n| 2 | 北归 | 第3-90章 |\n",
    "### 第一卷：南渡（第1-2章）\n1. 第1-1章：开头\n\n### 第二卷：北归（第3-90章）\n",
    "## 卷一 南渡\n- 章节范围：1～2\n\n## 卷二 北归\n- **章节范围**：3～90\n",
    "- 第1卷《南渡》：第1章至第2章，约1-2万字\n- 第2卷《北归》：第3章至第90章\n",
    "| 卷 | 章节 | 主题 |\n|:-:|:-:|:-:|\n| 第一卷·南渡 | 001-002 | 逃 |\n| 第二卷·北归 | 003-090 | 归 |\n",
    "| 卷次 | 名称 | 起始章 | 结束章 |\n|---|---|---|---|\n| 一 | 南渡 | 1 | 2 |\n| 二 | 北归 | 3 | 90 |\n",
]


@pytest.mark.parametrize("page", VOLUMES)
def test_the_volumes_of_the_master_outline_are_the_books(root, ask, tmp_path, page):
    ask("adopt", "--yes", bare_book(root, chapters=3, files={"大纲/总纲.md": page}))
    assert [chapter["volume"] for chapter in ask("status")["chapters"]] == [1, 1, 2]
    assert Book(root).volume_of(90) == 2
    ask("export", tmp_path / "out.txt")
    assert "第2卷 北归\n" in (tmp_path / "out.txt").read_text(encoding="utf-8")
