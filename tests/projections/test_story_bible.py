"""The story bible in the ledger: entities from the start, which the text may change or depart from."""

import pytest

from tests.support.books import answers, change, command, commit, event, person
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.workflows.ledger import author_queue, bible_edits
from webnovel_tui.workflows.write import brief_step
from webnovel_tui.workflows.write.task import Task

PAGE = """# 人物与法宝
## 柳三娘
- 年龄：四十岁
- 境界：炼气
- 外号：柳算盘
## 听涛印
- 类别：物品
- 代价：每催动一次耗十块灵石
"""


def write_page(project, text=PAGE):
    files.write_text(project.book.paths.settings / "设定.md", text)
    project.sync()


def state(project, name, at=None):
    [entity] = project.ledger.roster.find(name, at)
    return entity.id, {
        key: value for key, (value, _) in project.ledger.fields(at, entity.id)[entity.id].items()
    }


def test_the_wizards_people_and_golden_finger_are_entities(tmp_path, capsys):
    from webnovel_tui.workflows.init.create import create

    given = {"title": "灯", "genre": "仙侠", "protagonist": "陈砚", "protagonist_flaw": "不肯信人"}
    given |= {"major_antagonist": "韩照", "heroine_names": "柳青、苏棠", "factions": "赤霞宗、万宝当"}
    given |= {"golden_finger_name": "听涛玉印", "gf_irreversible_cost": "每次十块灵石"}
    root = create(tmp_path / "书", given, Job()).root
    found = {one["name"]: one["type"] for one in command(capsys, root, "query", "entities")["entities"]}
    people = dict.fromkeys(["陈砚", "韩照", "柳青", "苏棠"], "角色")
    assert found == people | {"赤霞宗": "势力", "万宝当": "势力", "听涛玉印": "物品"}
    assert command(capsys, root, "query", "entity", "陈砚")["matches"][0]["state"] == {"主角缺陷": "不肯信人"}
    assert "每次十块灵石" in command(capsys, root, "brief", 1)["text"]


@pytest.mark.parametrize("page_first", [True, False])
def test_a_supplied_id_is_kept_and_the_text_wins_from_its_chapter(project, page_first):
    if page_first:
        write_page(project)
    commit(project, 1, people=[person("liu", "柳三娘")])
    commit(project, 2, changes=[change("liu", "realm", "筑基", "炼气")])
    write_page(project)
    assert state(project, "柳算盘", 1) == ("liu", {"年龄": "四十岁", "境界": "炼气"})
    assert state(project, "柳三娘", 2) == ("liu", {"年龄": "四十岁", "realm": "筑基"})
    assert not author_queue.waiting(project)
    before = [answers(project, at) for at in (0, 1, None)]
    project.replay()
    assert [answers(project, at) for at in (0, 1, None)] == before


def test_a_chapters_facts_outlive_the_page(project):
    write_page(project)
    commit(project, 1, "　　林风收起了听涛印。\n", changes=[change("听涛印", "holder", "林风")])
    write_page(project, "# 空了\n")
    [seal] = project.ledger.roster.find("听涛印")
    assert (seal.type, state(project, "听涛印")[1]) == ("物品", {"holder": "linfeng"})
    assert not project.ledger.roster.find("柳三娘")


def test_a_name_on_a_page_is_seen_in_imported_chapters(tmp_path, capsys):
    from webnovel_tui.cli.main import main

    source, root = tmp_path / "稿.txt", tmp_path / "书"
    source.write_text("第一章 雨\n\n下雨了。\n\n第二章 晴\n\n柳算盘来了。\n", encoding="utf-8")
    assert main(["import", str(source), str(root), "--yes"]) == 0
    files.write_text(root / "设定集" / "设定.md", PAGE)
    seen = command(capsys, root, "query", "appearances", "柳三娘")["appearances"]
    assert [one["chapter"] for one in seen] == [2]


def test_an_unreadable_page_hides_no_other(project):
    (project.book.paths.settings / "坏.md").write_bytes(b"\0" * (files.MAX_TEXT_BYTES + 1))
    write_page(project)
    assert project.ledger.roster.find("柳三娘")


@pytest.fixture
def departed(project):
    write_page(project)
    rule = event(
        "world_rule_revealed", "印", "催动听涛印要二十块灵石。", rule_content="催动听涛印要二十块灵石"
    )
    commit(
        project,
        1,
        "　　催动听涛印要二十块灵石。\n",
        changes=[change("柳三娘", "age", "三十岁")],
        people=[person("seal", "听涛印", "物品")],
        events=[rule],
    )
    (project.book.paths.outlines / "第2章.md").write_text("# 第2章\n- 目标：催动听涛印\n", encoding="utf-8")
    return author_queue.waiting(project).departures


def test_both_sides_of_a_departure_are_shown_to_the_author_and_the_writer(project, departed):
    assert [(one.in_bible.value, one.words) for one in departed] == [
        ("四十岁", "三十岁"),
        ("每催动一次耗十块灵石", "催动听涛印要二十块灵石"),
    ]
    assert (
        "十块灵石（第1章写的是“催动听涛印要二十块灵石”，以正文为准）"
        in brief_step.build(Task(project, 2)).text
    )


def test_departures_are_listed_on_the_command_line(project, departed, capsys):
    listed = command(capsys, project.book.root, "query", "pending")["departures"]
    assert len(listed) == 2 and "四十岁" in str(listed[0])


def test_either_choice_settles_a_departure(project, departed):
    age, price = departed
    form, field = bible_edits.field_of(project.book, age)
    bible_edits.save(project, form, {field: age.words}, {}, Job())
    assert files.read_text(form.path) == PAGE.replace("四十岁", "三十岁")
    bible_edits.keep_bible(project, price, Job())
    assert not author_queue.waiting(project).departures
    assert "耗十块灵石\n" in brief_step.build(Task(project, 2)).text


def test_a_form_never_overwrites_a_page_that_changed(project):
    write_page(project)
    form = bible_edits.form_for(project.book, project.ledger.roster.find("柳三娘")[0])
    write_page(project, PAGE + "- 来历：祖传\n")
    with pytest.raises(NeedsAuthor):
        bible_edits.save(project, form, {}, {"外貌": "圆脸"}, Job())
    assert files.read_text(form.path).endswith("祖传\n")


def test_a_price_that_only_the_prose_gives_is_a_departure_until_it_is_mended(project):
    write_page(project)
    rule = event("world_rule_revealed", "印", "印里的灵气空了。", rule_content="听涛印再用须耗灵石")
    commit(project, 1, "　　印里的灵气空了。\n\n　　“要二十块。”他说。\n", events=[rule])
    assert [one.quote for one in author_queue.waiting(project).departures] == ["要二十块"]
    commit(project, 1, "　　印里的灵气空了。\n\n　　“要十块。”他说。\n", events=[rule])
    assert not author_queue.waiting(project).departures
