"""Story-bible pages of every shape, read as entities, and written back to."""

from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webnovel_tui.facts.kinds import Alias, Introduction, State
from webnovel_tui.interchange.bible import editing
from webnovel_tui.interchange.bible.cards import PageReader
from webnovel_tui.interchange.bible.facts import facts_from

SHAPES = {
    "labelled lines": ("人物.md", "## 1. 沈鹤（配角）\n- **年龄**：四十岁\n- 身份: 回春堂掌柜\n"),
    "one line": ("人物.md", "### 配角：沈鹤\n身份：回春堂掌柜　年龄：四十岁\n"),
    "boxed labels": ("众人.txt", "【沈鹤】\n【年龄】四十岁【职业】回春堂掌柜\n"),
    "a table": ("表.md", "| 姓名 | 年龄 | 身份 |\n|---|---|---|\n| 沈鹤 | 四十岁 | 回春堂掌柜 |\n"),
    "a table of labels": ("卡.md", "|项目|内容|\n|-|-|\n|姓名|沈鹤|\n|年龄|四十岁|\n|身份|回春堂掌柜|\n"),
    "a page of their own": ("人物/沈鹤.txt", "四十岁，回春堂掌柜。\n"),
    "a paragraph": ("随手记.txt", "沈鹤，四十岁，回春堂掌柜。\n"),
    "a list": ("配角.md", "1、沈鹤——四十岁，回春堂掌柜\n"),
    "a block with no heading": ("名单.txt", "姓名：沈鹤\n年龄：四十岁\n职业：回春堂掌柜\n外貌：待定\n"),
    "subsections": ("角色.md", "## 沈鹤\n### 年龄\n四十岁\n### 身份\n回春堂掌柜\n"),
}


def read(path, text):
    return facts_from(PageReader(path, text).cards, {})


def stated(facts):
    return {(one.subject, one.attribute.name, one.value) for one in facts if isinstance(one, State)}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_person(shape):
    facts = read(*SHAPES[shape])
    assert [(one.name, one.type) for one in facts if isinstance(one, Introduction)] == [("沈鹤", "角色")]
    expected = {("沈鹤", "age", "四十岁"), ("沈鹤", "identity", "回春堂掌柜")}
    assert {one for one in stated(facts) if one[1] != "定位"} == expected


@pytest.mark.parametrize("shape", SHAPES)
def test_a_change_and_an_addition_are_read_back_and_nothing_else_moves(shape):
    path, text = SHAPES[shape]
    [card] = PageReader(path, text).cards
    field = next(one for one in card.fields if "四十岁" in one.value)
    new = editing.with_fields(
        text, card, {field: field.value.replace("四十", "五十")}, {"弱点": "怕|水\n怕黑"}
    )
    assert {("沈鹤", "age", "五十岁"), ("沈鹤", "弱点", "怕／水；怕黑")} <= stated(read(path, new))
    assert ("沈鹤", "identity", "回春堂掌柜") in stated(read(path, new))
    assert set(text.replace("四十", "五十").splitlines()) <= set(new.splitlines())


def test_rules_of_the_world_are_notes_and_a_noted_death_kills_nobody():
    page = PageReader(
        "世界观.md", "## 魔法\n- 复活：死者不能复生\n## 沈鹤\n- 绰号：老鹤、鹤叔\n- 状态：已死\n"
    )
    facts = facts_from(page.cards, {})
    assert [note.text for note in page.notes] == ["复活：死者不能复生"]
    assert [one.name for one in facts if isinstance(one, Alias)] == ["老鹤", "鹤叔"]
    assert not any(one.fate for one in facts if isinstance(one, State))


PIECES = [
    *"#-|：:，（）【】*　 \n\n\n/1、",
    "沈鹤",
    "姓名",
    "身份",
    "四十岁",
    "女主",
    "法宝",
    "待定",
    "——",
    "是",
    "==",
]


@settings(max_examples=500, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.sampled_from(["人物.md", "沈鹤.md", "a.txt"]),
)
def test_any_page_is_read_and_each_field_is_where_it_says(text, path):
    cards = PageReader(path, text, "林风").cards
    facts_from(cards, {"林风": "linfeng"})
    assert all(text[one.start : one.end] == one.value for card in cards for one in card.fields)


def test_the_pages_that_the_rules_were_tuned_on_stay_read(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    counts, _ = import_module("bible_quality").score("tuning")
    for kind in ("Entities read that are labelled", "Labelled entities that are read"):
        assert counts[f"{kind} right"] >= 0.9 * counts[kind] > 150


def test_notes_and_prose_after_a_list_are_not_attributes():
    text = "## 沈鹤\n- 身份：掌柜 %%其实是魔尊%%\n<!--\n- 境界：元婴\n-->\n- 能力：\n  - 闭气\n\n他怕水。\n"
    expected = {("identity", "掌柜"), ("ability", "闭气"), ("设定", "他怕水")}
    assert {one[1:] for one in stated(read("人物.md", text))} == expected


def test_a_person_and_a_thing_of_one_name_are_two():
    facts = read("设定.md", "## 青云\n- 类别：人物\n- 身份：道童\n## 青云\n- 类别：物品\n- 持有者：张三\n")
    assert [one.type for one in facts if isinstance(one, Introduction)] == ["角色", "物品"]
