"""After a 楔子, the model is told the chapter numbers that readers see."""

import re

from tests.support.books import change, commit, event
from webnovel_tui.workflows.write import brief_step, model_review
from webnovel_tui.workflows.write.task import Task


def test_the_brief_and_the_reviewers_facts_use_readers_numbers(project):
    project.book.identities.assign([], {1: "楔子"})
    loop = event("open_loop_created", "灯", content="林风的灯是谁点的", expected_payoff=9)
    commit(
        project,
        1,
        "# 楔子\n\n　　林风守着灯，一夜没有合眼，天亮才把灯芯剪短。\n",
        events=[loop],
        summary_text="灯亮了",
    )
    commit(project, 2, changes=[change("linfeng", "status", "失踪")], summary_text="人不见了")
    project.book.write_chapter(3, "# 第2章\n\n　　林风守着灯。\n", "test")
    task = Task(project, 4)
    brief_step.set_note(task, "写林风剪灯芯")
    brief = brief_step.build(task).text
    for words in (
        "楔子：灯亮了",
        "第1章：人不见了",
        "（第1章起）",
        "（楔子，第8章前回收）",
        "第2章还没提交",
        "楔子写过",
    ):
        assert words in brief
    facts = "\n".join(model_review.call(task, "林风回来了。")[0].values["facts"])
    assert "楔子：灯亮了\n" in facts
    assert set(re.findall(r"第(\d+)章", facts)) == {"1", "8"}
