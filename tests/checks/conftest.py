import json

import pytest

from tests.support.books import change, commit, event, new_book, person
from webnovel_tui.checks.all_rules import check_chapter
from webnovel_tui.workflows.project import Project

FIRST = "林风已是筑基中期。苏瑶把赤焰刀交给了林风。王铁山还在炼气三层。\n叶青璃和周子墨都在青云宗。"
SECOND = "王铁山倒在血泊里，咽了气。\n叶青璃从此下落不明。\n林风服下了聚灵丹。\n离宗门大比还有九天。"


def _fill(project):
    (project.book.paths.settings / "力量.md").write_text(
        "- 境界：炼气期→筑基期→金丹期→元婴期", encoding="utf-8"
    )
    places = [
        {"id": "zong", "name": "青云宗"},
        {"id": "du", "name": "风陵渡"},
        {"id": "cheng", "name": "天水城"},
    ]
    routes = [{"from": "zong", "to": "du", "travel_days": 2}, {"from": "cheng", "to": "du", "travel_days": 8}]
    project.book.paths.world.write_text(json.dumps({"places": places, "routes": routes}), encoding="utf-8")
    commit(
        project,
        1,
        FIRST,
        people=[
            person("suyao", "苏瑶"),
            person("wang", "王铁山", aliases=["王师兄", "师父"]),
            person("ye", "叶青璃"),
            person("zhou", "周子墨"),
            person("dao", "赤焰刀", "物品"),
            person("dan", "聚灵丹", "物品"),
        ],
        changes=[
            change("linfeng", "power.realm", "筑基中期"),
            change("linfeng", "location.current", "青云宗"),
            change("zhou", "境界", "炼气三层"),
            change("dao", "holder", "linfeng"),
        ],
        events=[event("open_loop_created", "map", content="残图的另一半", expected_payoff="第5章")],
    )
    commit(
        project,
        2,
        SECOND,
        changes=[
            change("wang", "status", "战死"),
            change("ye", "状态", "失踪"),
            change("dan", "status", "已服用"),
        ],
        chapter_meta={"ending": {"time": "四月初十"}},
    )


@pytest.fixture
def story(project):
    """Two committed chapters, whose facts came from outside with no quotations."""
    _fill(project)
    return project


@pytest.fixture(scope="module")
def settled(tmp_path_factory):
    """The same, shared by tests that only read."""
    with Project.writing(new_book(tmp_path_factory.mktemp("story") / "book").root) as project:
        _fill(project)
        yield project


@pytest.fixture
def warned():
    def warned(project, text=None, number=3):
        text = project.book.text(number) if text is None else text
        found = check_chapter(project.book, project.ledger, number, text)
        return [finding for finding in found if finding.kind == "continuity"]

    return warned
