"""What the writer and the reviewer are told."""

import pytest

from tests.support.books import change, commit, event, person
from webnovel_tui.context.craft import SHARE
from webnovel_tui.storage import files
from webnovel_tui.workflows.plan import prompt_material
from webnovel_tui.workflows.plan.volume import VolumeFiles
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import brief_step, model_review
from webnovel_tui.workflows.write.task import Task

MASTER = """## 故事一句话
孤儿林风要替师门讨债。
## 创意约束
- 硬约束：林风不会飞
## 最初的想法
> 写一本仙侠，共四章。林风的外号是三帚。韩照怕猫。
"""
OUTLINES = """### 第1章：起
- 目标：拜师
### 第2章：承
- 目标：林风向师父讨主意
### 第3章：转
- 目标：用攒下的十块灵石买船
### 第4章：合
- 目标：回家
- 章末未闭合问题：无
"""
FIRST = """# 第1章

　　葛长顺磕了磕烟袋：“路是人走的，急什么。”

　　林风对葛长顺说：“我记下了，明天就走。”

　　“先把难处说在前头，再说好处。”葛长顺道。

　　葛长顺没有答。“你倒是给句痛快话啊。”

　　雨停了。
"""


@pytest.fixture
def story(project):
    book = project.book
    book.update_config({"targets": {"chapters": 4}, "volumes": [{"number": 1, "first": 1, "last": 2}]})
    files.write_text(book.paths.master_outline, MASTER)
    files.write_text(book.volume_file(1, "详细大纲"), OUTLINES)
    files.write_text(
        book.volume_file(1, "节拍表"), "## 中段反转\n师父早知内情（第2章）。\n## 尾声\n远行（第4章）。\n"
    )
    skill = "## 敛息诀\n- 类别：功法\n- 限制：只撑一炷香\n## 物价\n- 货币：灵石，杂役月钱三块\n"
    files.write_text(book.paths.settings / "世界观.md", skill)
    commit(
        project,
        1,
        FIRST,
        people=[person("ge", "葛长顺")],
        changes=[change("linfeng", "ability", "敛息诀"), change("linfeng", "health", "左肩刀伤")],
        events=[
            event("world_rule_revealed", "渡", rule_content="林风过渡口" + "须先验牌，" * 40 + "违者沉河")
        ],
        relationships_new=[{"from": "linfeng", "to": "ge", "type": "师徒"}],
        entities_appeared=[{"id": "ge"}, {"id": "linfeng"}],
        summary_text="林风拜了师。",
        chapter_meta={"ending": {"time": "九月初四"}},
    )
    return project


def test_the_brief_holds_what_the_chapter_needs(story):
    brief = brief_step.build(Task(story, 2)).text
    for words in (
        "孤儿林风要替师门讨债",
        "林风不会飞",
        "林风的外号是三帚",
        "限制：只撑一炷香",
        "月钱三块",
        "违者沉河",
        "左肩刀伤（第1章时，九月初四）",
        "师父早知内情",
        "不能提前写出或点破）：第3章：用攒下的十块灵石买船",
        "这是第1卷的最后一章",
        "痛快话啊。”\n雨停了。\n",
    ):
        assert words in brief
    assert "怕猫" not in brief and "远行" not in brief
    master = next(line for line in brief.splitlines() if line.startswith("- 葛长顺："))
    assert "说过：“路是人走的，急什么。”" in master and "说过：“先把难处" in master
    assert "明天就走" not in master and "痛快话" not in master


def test_the_last_chapter_is_told_to_end_the_book(story):
    closing = brief_step.build(Task(story, 4)).text.partition("## 五、收尾")[2]
    assert "全书的最后一章" in closing and "悬着" not in closing and "留着别回答" not in closing


def test_the_reviewer_gets_the_constraints_and_the_rules_of_a_skill_that_is_not_named(story):
    facts = "\n".join(model_review.call(Task(story, 2), "林风屏住了呼吸。")[0].values["facts"])
    assert "林风不会飞" in facts and "只撑一炷香" in facts


def test_advice_is_a_tenth_at_most_and_no_passage_is_recalled_twice_running(demo):
    recalled = []
    with Project.writing(demo) as project:
        for number in (9, 10, 11):
            task = Task(project, number)
            brief = brief_step.build(task)
            brief_step.approve(task, brief)
            general = ("tables", "profile", "reasoning")
            advice = [
                one
                for one in brief.lines
                if one.source in general or one.text.startswith(("- 调性", "- 节奏"))
            ]
            assert 0 < sum(len(one.text) for one in advice) <= SHARE * len(brief.text)
            assert any(one.source == "profile" for one in brief.left_out)
            recalled.append({one.text for one in brief.lines if one.source == "recall"})
    assert all(recalled) and not recalled[0] & recalled[1] and not recalled[1] & recalled[2]


def test_the_writer_is_warned_of_an_outline_that_the_text_has_overtaken(story):
    commit(story, 2, changes=[change("ge", "life", "死亡")])
    files.write_text(story.book.paths.outlines / "第3章.md", "# 第3章\n- CBN: 葛长顺 | 赶到 | 渡口\n")
    warnings = [one.text for one in brief_step.build(Task(story, 3)).lines if one.text.startswith("注意")]
    assert len(warnings) == 1 and "葛长顺" in warnings[0]


def test_a_hidden_name_is_marked_and_a_new_skill_is_told_its_later_use(story):
    secret = {"id": "s", "content": "林风就是沈青崖", "known_by": ["ge"]}
    commit(
        story,
        1,
        people=[person("ge", "葛长顺"), {"entity_id": "linfeng", "aliases": ["沈青崖", "少爷", "阿风"]}],
        secrets=[secret],
    )
    planned = OUTLINES.replace("向师父讨主意", "学会换血术").replace("回家", "用换血术过验血")
    files.write_text(story.book.volume_file(1, "详细大纲"), planned)
    brief = brief_step.build(Task(story, 2)).text
    assert "沈青崖（是秘密）、少爷（知情人才这样叫）、阿风" in brief
    assert "换血术到第4章要用：用换血术过验血" in brief


def kill_the_master(story):
    text = (
        "# 第2章\n\n　　葛长顺把烟袋推过来：“藏在井里。”\n\n　　说完他咽了气。\n\n"
        + "　　雪一直下。\n\n" * 200
    )
    commit(story, 2, text, changes=[change("ge", "status", "死亡") | {"quote": "说完他咽了气。"}])


def test_a_burial_does_not_move_the_death(story):
    kill_the_master(story)
    commit(story, 3, changes=[change("ge", "status", "已下葬")])
    assert story.ledger.state("ge", 3).gone.chapter == 2
    task = Task(story, 4)
    brief_step.set_note(task, "林风给葛长顺上坟")
    assert "死亡（见第2章）" in brief_step.build(task).text


def test_a_chapter_about_a_recent_death_is_given_the_last_words(story):
    kill_the_master(story)
    task = Task(story, 3)
    assert "藏在井里" not in brief_step.build(task).text
    brief_step.set_note(task, "林风想起葛长顺")
    assert "藏在井里。” 说完他咽了气" in brief_step.build(task).text
    assert "藏在井里" in "".join(model_review.call(task, "林风想起葛长顺。")[0].values["facts"])


def test_prices_come_before_other_notes(story):
    notes = "".join(
        f"- 旧闻{number}：林风向师父讨主意的第{number}种传闻，众说纷纭。\n" for number in range(40)
    )
    files.write_text(story.book.paths.settings / "常识.md", f"## 常识\n{notes}- 物价：船一条十块\n")
    story.book.update_config({"targets": {"brief_characters": 1200}})
    task = Task(story, 2)
    brief_step.set_note(task, "问问价钱")
    brief = brief_step.build(task)
    assert "船一条十块" in brief.text
    assert any("旧闻" in line.text for line in brief.left_out)


def test_the_place_where_the_hero_stands_has_its_card(story):
    files.write_text(story.book.paths.settings / "地点.md", "## 寒山寺\n- 类别：地点\n- 设定：钟楼下有暗门\n")
    commit(story, 2, changes=[change("linfeng", "location", "寒山寺后院")])
    assert "钟楼下有暗门" in brief_step.build(Task(story, 3)).text


@pytest.mark.parametrize(("card", "is_unaware"), [("知道林风的身世", False), ("不知道林风的身世", True)])
def test_whoever_knows_by_the_story_bible_is_not_called_unaware(story, card, is_unaware):
    files.write_text(story.book.paths.settings / "配角.md", f"## 葛长顺\n- 身份：老镖师，{card}\n")
    commit(story, 2, secrets=[{"content": "林风是前朝太子", "known_by": ["linfeng"]}])
    task = Task(story, 3)
    brief_step.set_note(task, "葛长顺说起前朝太子")
    brief = brief_step.build(task).text
    assert "林风是前朝太子" in brief
    assert ("不知情：葛长顺" in brief) is is_unaware


def test_the_planner_is_warned_of_settings_that_the_text_has_left_behind(story):
    page = "## 葛长顺\n- 年龄：六十岁\n- 设定：只有林风知道他的来路\n"
    files.write_text(story.book.paths.settings / "配角.md", page)
    commit(story, 2, changes=[change("ge", "age", "五十岁")], entities_appeared=[{"id": "ge"}])
    settings = prompt_material.background(VolumeFiles(story.book, 2, 0), story.ledger, 3)["settings"]
    assert "年龄：六十岁（第2章写的是“五十岁”，以正文为准）" in settings
    assert "只有林风知道他的来路（开篇时如此" in settings
