import re
from itertools import combinations

import pytest

from webnovel_tui.knowledge.library import library
from webnovel_tui.knowledge.registry import CRAFT, ID, ROUTES, TABLES, VERDICTS, values
from webnovel_tui.reasoning.adjudicate import tiers
from webnovel_tui.reasoning.route import canonical_of, route, verdict

CANONICAL = "都市 玄幻 仙侠 奇幻 科幻 历史 悬疑 游戏 古言 现言 幻言 年代 种田 快穿 衍生"
LABELS = """
修仙 克苏鲁 历史古代 历史脑洞 古言 多子多福 女频悬疑 宫斗宅斗 年代 幻想言情
悬疑灵异 悬疑脑洞 抗战谍战 无限流 替身文 末世 民国言情 游戏体育 狗血言情 现实题材
现言脑洞 电竞 直播文 知乎短篇 种田 科幻 系统流 职场婚恋 西幻 规则怪谈
豪门总裁 都市异能 都市日常 都市脑洞 青春甜宠 高武 黑暗题材
"""


def test_every_label_has_a_route_and_a_verdict_of_its_own_family():
    assert len(LABELS.split()) == 37
    for label in LABELS.split():
        found = route(library(), label)
        assert found.source == "keyword_or_alias_match" and not found.notices(), label
        assert verdict(library(), found)["题材"] in (found.primary, found.canonical), label


def test_every_alias_in_the_format_notes_reaches_its_canonical_genre(shared):
    table = (
        (shared / "formats.md").read_text(encoding="utf-8").split("| Canonical | Labels |")[1].split("##")[0]
    )
    rows = re.findall(r"^\| (\w+) \| (.+) \|$", table, re.M)
    assert len(rows) == 15
    for canonical, cell in rows:
        for name in re.findall(r"[^\s;,\[\]]+", cell):
            assert route(library(), name).canonical == canonical, name


@pytest.mark.parametrize("genre", CANONICAL.split())
def test_a_canonical_genre_has_a_verdict_a_profile_and_ideas(genre):
    assert verdict(library(), route(library(), genre))["题材"] == genre
    profile = library().profile(genre)
    assert len(profile.guidance) >= 4 and len(profile.tropes) >= 6
    assert all(profile.ideas(kind) for kind in ("开书灵感", "世界", "创意方向"))


def test_no_two_profiles_share_a_line():
    lines = {
        genre: {
            line
            for section in library().profile(genre).sections.values()
            for line in section
            if len(line) > 12
        }
        for genre in CANONICAL.split()
    }
    assert not [a & b for a, b in combinations(lines.values(), 2) if a & b]


def test_routes_and_verdicts_name_real_tables_and_genres():
    for row in library().rows(ROUTES):
        assert canonical_of(row) in (*CANONICAL.split(), "通用")
        assert {*values(row["推荐基础检索表"]), *values(row["推荐动态检索表"])} <= TABLES.keys(), row[ID]
    for row in library().rows(VERDICTS):
        assert sorted(tiers(row["冲突裁决"])) == sorted(table.name for table in CRAFT), row[ID]


@pytest.mark.parametrize("join", ["+", "＋", "/", "、", "与", "，", "|", " ", ""])
def test_a_mixed_genre_is_set_in_its_setting_and_keeps_its_overlay(join):
    found = route(library(), f"系统流{join}都市")
    assert found.canonical == "都市"
    assert [ROUTES.title(row) for row in found.rows] == ["都市", "系统流"]
    assert "玄幻" not in found.genres


def test_an_unknown_genre_falls_back_and_says_so():
    found = route(library(), "美食")
    assert (found.canonical, verdict(library(), found)["题材"]) == ("通用", "通用")
    assert "美食" in found.notices()[0]
    mixed = route(library(), "仙侠+美食")
    assert mixed.canonical == "仙侠" and "美食" in mixed.notices()[0]


@pytest.mark.parametrize(
    ("typed", "primary"), [("都市", "都市"), ("悬疑", "悬疑"), ("反系统", "通用"), ("不要赘婿的爽文", "都市")]
)
def test_no_story_gets_a_sub_genre_that_it_did_not_ask_for(typed, primary):
    assert [ROUTES.title(row) for row in route(library(), typed).rows] == [primary]
