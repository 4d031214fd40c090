"""Outlines that the text has overtaken are found, and those that still hold are left alone."""

import shutil

import pytest

from tests.support.books import new_book
from tests.support.outdated import DEATH, outline, overtake
from webnovel_tui.checks.outdated_outlines import outdated, outdated_at
from webnovel_tui.job import Job
from webnovel_tui.workflows.plan import replan
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import restructure

OUTDATED = {
    "acts": [
        "- CBN: 赵虎 | 勒索 | 林风",
        "- CPNs:\n  - 林风 | 进城 | 青石坊\n  - 苏晴、赵虎 | 拦住 | 林风",
        "- CPNs: 林风 | 进城 | 青石坊；林风 | 质问 | 赵虎",
        "- 阻力: 赵虎不肯放人",
        "- 视角/主角: 赵虎",
        "林风刚进坊市，赵虎带人堵住巷口。两人不欢而散。",
        "夜里赵虎突然找上门来，说要谈一笔买卖。",
        "赵虎说：“东西交出来。”",
        "紧要关头赵虎出手相救。",
        "林风请赵虎出面说情。",
        "林风与赵虎在桥头对峙。",
        "- 本章禁区: 韩照现身\n赵虎向韩照告密。",
    ],
    "killed": [
        "- 目标: 斩赵虎，还清债",
        "- CEN: 林风 | 杀死 | 赵虎",
        "- 必须覆盖节点: 林风出城、赵虎身死",
        "混战之中，赵虎被韩照一掌打死。",
        "林风设下圈套，终于将赵虎斩杀。",
    ],
    "spent": ["- CBN: 林风 | 服下 | 回春丹", "林风伤重，吞下最后一颗回春丹。", "他把回春丹喂给苏晴。"],
    "lost": ["- CEN: 林风 | 催动 | 听涛玉印", "林风用听涛玉印打开石门。"],
    "loop": [
        "- 目标: 查明是谁放火烧了藏经阁",
        "藏经阁放火的真相终于揭晓。",
        "- CEN: 林风 | 查出 | 火烧藏经阁的人",
    ],
    "promise": ["- CEN: 林风 | 治好 | 苏晴的腿伤", "林风兑现治腿伤的许诺。"],
    "known": [
        "- CEN: 苏晴 | 得知 | 林风是沈家少主",
        "- CEN: 苏晴 | 识破 | 林风的真实身份",
        "林风向苏晴坦白自己就是沈家少主。",
        "苏晴从韩照口中得知，林风就是沈家少主。",
    ],
    "public": ["- 目标: 当众揭穿韩照私吞矿税", "苏晴发现韩照私吞了矿税。"],
    "skill": [
        "- CEN: 林风 | 学会 | 敛息诀",
        "- 目标: 学会敛息诀",
        "林风闭关三日，终于习得《敛息诀》。",
        "苏晴传授林风敛息诀。",
    ],
}
STILL_HOLD = [
    "- 关键实体: 林风、赵虎、回春丹",
    "- 本章禁区: 赵虎现身、服下回春丹",
    "- 本章禁区:\n  - 赵虎出手\n  - 林风学会敛息诀",
    "**禁区**：\n- 赵虎出手",
    "#### 禁区\n\n赵虎出手",
    "出场人物：林风、赵虎等人",
    "- CEN: 林风 | 祭拜 | 赵虎",
    "- CBN: 赵虎 | 下葬 | 乱石岗",
    "- CBN: 赵虎的弟弟 | 寻仇 | 林风",
    "- CBN: 赵虎 | 托梦 | 林风",
    "- 目标: 替赵虎报仇，找出杀死赵虎的凶手",
    "- 阻力: 赵虎身死，无人作证",
    "- 章末未闭合问题: 赵虎说了什么",
    "- 时间锚点: 三年前（闪回）\n- CBN: 赵虎 | 勒索 | 林风",
    "林风想起那个雪夜，赵虎挡在他身前。",
    "赵虎死后，坊市乱成一团。赵虎留下的账本落到韩照手里。",
    "赵虎坟前，苏晴烧了一叠纸。赵虎手下作鸟兽散。",
    "赵虎看了一辈子门，最后埋在门外。",
    "赵虎答应送信，林风替他办到。",
    "韩照承认，是他杀了赵虎。",
    "苏晴得知赵虎身死，连夜出城。",
    "林风查明真相：赵虎偷走了账本。",
    "赵虎其实是假死。赵虎推门而入。",
    "韩照因杀死赵虎被执法堂追查。",
    "林风后悔早早服下回春丹，如今无药可用。",
    "没有回春丹，林风只能硬扛。",
    "林风又买了一颗回春丹。夜里他服下回春丹。",
    "林风找回听涛玉印，用听涛玉印打开石门。",
    "- 目标: 查明韩照的来历",
    "- 目标: 查明藏经阁重建的银子去了哪里",
    "林风没能查明是谁放火烧了藏经阁。",
    "苏晴的腿伤治好之后，两人启程。",
    "韩照得知林风就是沈家少主。",
    "苏晴早已得知林风是沈家少主。",
    "苏晴发现林风受了伤。",
    "苏晴学会敛息诀。",
    "林风让苏晴学会敛息诀。",
    "林风学会敛息诀第二层。",
    "林风用敛息诀瞒过韩照。",
]


@pytest.fixture(scope="module")
def _original(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WEBNOVEL_CONFIG_DIR", str(tmp_path_factory.mktemp("config")))
        with Project.writing(new_book(tmp_path_factory.mktemp("overtaken") / "书").root) as project:
            overtake(project)
    return project.book.root


@pytest.fixture
def project(_original, tmp_path):
    with Project.writing(shutil.copytree(_original, tmp_path / "书")) as opened:
        yield opened


def found(project):
    return outdated(project.book, project.ledger)


@pytest.mark.parametrize(("cause", "body"), [(cause, body) for cause in OUTDATED for body in OUTDATED[cause]])
def test_an_overtaken_outline_is_found(project, cause, body):
    outline(project, body)
    assert [one.cause for one in found(project)] == [cause]


@pytest.mark.parametrize("body", STILL_HOLD)
def test_an_outline_that_still_holds_is_left_alone(project, body):
    outline(project, body)
    assert found(project) == []


def test_a_finding_has_its_line_and_its_evidence(project, monkeypatch):
    path = outline(
        project, "- 目标: 进城", "- 目标: 出城\n- CBN: 赵虎 | 拦住 | 林风\n- CEN: 赵虎 | 放走 | 林风"
    )
    monkeypatch.setenv("WEBNOVEL_LANG", "en")
    [one] = found(project)
    assert (one.chapter, one.fact.chapter, one.quote) == (4, 2, DEATH)
    assert path.read_text(encoding="utf-8").split("\n")[one.line - 1] == f"- {one.words}"
    assert one.message == "赵虎 died in Chapter 2, but still takes part"
    assert "赵虎在第2章已经死了" in one.for_model
    assert outdated_at(project.book, project.ledger, 4) == [one]


def test_a_chapter_is_judged_only_by_what_came_before_it(project):
    outline(project, "赵虎勒索林风。", "林风杀死赵虎。", first=1)
    assert outdated_at(project.book, project.ledger, 2) == found(project) == []


def test_a_return_planned_in_an_earlier_outline_is_respected(project):
    outline(project, "林风催动听涛玉印。", "林风从河里捞起听涛玉印。", "林风催动听涛玉印。")
    assert [one.chapter for one in found(project)] == [3]
    assert outdated_at(project.book, project.ledger, 5) == []


def test_a_dismissal_outlasts_renumbering(project):
    outline(project, "赵虎拦住林风。", "赵虎放走林风。")
    replan.dismiss(project, found(project)[0])
    assert outdated_at(project.book, project.ledger, 3) == []
    restructure.insert(project, 1, Job())
    assert [one.chapter for one in found(project)] == [5]


def test_the_demo_has_no_finding_as_of_any_chapter(demo):
    with Project.reading(demo) as project:
        assert [one for n in range(1, 14) for one in outdated_at(project.book, project.ledger, n)] == []
        assert found(project) == []
