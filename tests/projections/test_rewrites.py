"""Rewriting, withdrawing and ruling, with questions asked as of a chapter."""

from dataclasses import replace

import pytest

from tests.support.books import answers, change, commit, event, person, state_of
from webnovel_tui.facts.kinds import State
from webnovel_tui.job import Job
from webnovel_tui.workflows.doctor import health_report
from webnovel_tui.workflows.ledger import commit_actions, ruling_actions
from webnovel_tui.workflows.write import brief_step
from webnovel_tui.workflows.write.task import Task


def state(project, who, at=None):
    return {field: fact.value for field, fact in state_of(project.ledger, who, at).items()}


def store_text(project):
    paths = project.book.paths
    stores = (paths.state, paths.memory, paths.resources, *paths.summaries.glob("*"))
    return "".join(path.read_text(encoding="utf-8") for path in stores)


def test_rewriting_an_old_chapter_neither_sees_nor_undoes_the_future(project):
    commit(project, 1, changes=[change("linfeng", "realm", "斗者")])
    commit(project, 2, changes=[change("linfeng", "location", "乌坦城"), change("linfeng", "wound", "断臂")])
    later = [change("linfeng", "realm", "斗师"), change("linfeng", "location", "帝都")]
    commit(project, 3, changes=later, people=[person("pan", "潘叛徒")], summary_text="潘叛徒反水。")

    brief = brief_step.build(Task(project, 2)).text
    assert "斗者" in brief
    assert not any(word in brief for word in ("斗师", "帝都", "潘叛徒"))

    commit(project, 2, "他去了魔兽山脉。", changes=[change("linfeng", "location", "魔兽山脉")])
    assert state(project, "linfeng") == {"realm": "斗师", "location": "帝都"}
    assert state(project, "linfeng", 2) == {"realm": "斗者", "location": "魔兽山脉"}
    assert "断臂" not in store_text(project)


def test_chapter_numbers_are_compared_as_numbers(project):
    for number in (999, 10_000, 1000):
        commit(project, number, changes=[change("linfeng", "location", f"{number}号")])
    found = [state(project, "linfeng", at)["location"] for at in (999, 9999, None)]
    assert found == ["999号", "1000号", "10000号"]


def test_a_rewrite_that_orphans_a_later_step_names_the_later_chapter(project):
    commit(project, 1, events=[event("open_loop_created", "lamp", content="灯是谁点的")])
    commit(project, 2, loops_advanced=[{"subject": "lamp", "content": "灯是谁点的"}])
    assert not project.ledger.dangling()
    commit(project, 1, "什么也没埋下。")
    project.replay()
    assert [fact.chapter for fact in project.ledger.dangling()] == [2]
    found = map(str, health_report.examine(project.book.root, Job()))
    assert any("第2章" in one and "灯是谁点的" in one for one in found)


def test_an_entity_that_lost_its_introduction_is_reported_by_name(project):
    commit(project, 1, people=[person("yi", "乙丑")])
    commit(project, 2, changes=[change("yi", "realm", "斗者")])
    commit_actions.withdraw(project, 1)
    assert "乙丑" in str(health_report.examine(project.book.root, Job()))


def test_withdrawing_leaves_no_ghost_and_undo_brings_all_back(project):
    commit(project, 1)
    facts = {"people": [person("yi", "乙丑")], "changes": [change("yi", "holder", "linfeng")]}
    commit(project, 2, "乙丑来了。", summary_text="乙丑登场。", **facts)
    before = answers(project, word="乙丑"), store_text(project)
    assert "乙丑" in str(before[0]["search"]) and "乙丑" in before[1]

    commit_actions.withdraw(project, 2)
    assert "乙丑" not in str(answers(project, word="乙丑")) + store_text(project)
    assert (project.state(2), project.book.text(2)) == ("draft", "乙丑来了。")

    commit_actions.undo(project, 2)
    assert (answers(project, word="乙丑"), store_text(project)) == before


def test_a_rejected_attempt_leaves_the_accepted_facts_live(project):
    commit(project, 1, changes=[change("linfeng", "realm", "斗者")])
    made = commit(project, 1, changes=[change("linfeng", "realm", "斗帝")], blockers=1)
    assert not made.accepted
    assert (project.state(1), state(project, "linfeng")) == ("stale", {"realm": "斗者"})
    commit_actions.undo(project, 1)
    assert project.state(1) == "committed"


def test_undo_walks_back_through_the_versions(project):
    for realm in ("斗者", "斗师", "斗王"):
        commit(project, 1, changes=[change("linfeng", "realm", realm)])
    seen = []
    for _ in range(3):
        commit_actions.undo(project, 1)
        seen.append(state(project, "linfeng").get("realm"))
    assert seen == ["斗师", "斗者", None]


def test_a_correction_outlives_replay_and_a_second_reading(project):
    wrong = [change("linfeng", "realm", "斗帝")]
    commit(project, 1, changes=wrong)
    fact = state_of(project.ledger, "linfeng")["realm"]
    ruling_actions.correct(project, fact, replace(fact, value="斗者"))
    commit(project, 1, "改过的正文。", changes=wrong)
    project.replay()
    assert state(project, "linfeng") == {"realm": "斗者"}
    assert not ruling_actions.orphans(project)

    commit(project, 1, "又改了，不提境界。")
    assert [one.chapter for one in ruling_actions.orphans(project)] == [1]


@pytest.mark.parametrize(("since", "early"), [(0, ["linfeng"]), (3, ["mask"])])
def test_a_merge_holds_always_or_from_its_reveal(project, since, early):
    commit(project, 1, people=[person("mask", "面具人")], changes=[change("mask", "weapon", "断刀")])
    commit(project, 3)
    ruling_actions.merge(project, "面具人", "林风", since)
    assert [entity.id for entity in project.ledger.roster.find("面具人", 2)] == early
    assert ("weapon" in state(project, "linfeng", 2)) == (since == 0)
    assert state(project, "linfeng") == {"weapon": "断刀"}


def test_an_added_fact_holds_from_its_chapter(project):
    commit(project, 1)
    commit(project, 2)
    ruling_actions.add(project, [State("linfeng", "realm", "斗者", chapter=2)])
    assert (state(project, "linfeng", 1), state(project, "linfeng", 2)) == ({}, {"realm": "斗者"})


@pytest.mark.parametrize(("tracking", "owed"), [(False, 1.0), (True, 1.21)])
def test_a_debt_gains_interest_only_while_tracking_is_on(project, tracking, owed):
    project.book.update_config({"tracking": {"debts": tracking}})
    commit(project, 1)
    ruling_actions.waive(project, 1, "SOFT_HOOK_STRENGTH", "过渡章")
    commit(project, 2)
    commit(project, 3)
    assert [debt.amount for debt in project.ledger.debts()] == [pytest.approx(owed)]
