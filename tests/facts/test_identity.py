"""One thing stays one entity, and a reference is never attached by guess."""

import pytest

from tests.support.books import change, event, person


def names(story):
    return [one["name"] for one in story.query("entities")]


@pytest.mark.parametrize(
    "obtained",
    [
        event("artifact_obtained", "夺回玉印", name="听涛玉印", owner="林风"),
        event("artifact_obtained", "林风", name="玉印"),
        event("artifact_obtained", "linfeng", name="玉印", owner="林风"),
        event("artifact_obtained", "玉印", owner="林风"),
        event("artifact_obtained", "yuyin", artifact_id="yuyin", name="听涛玉印", owner="linfeng"),
    ],
)
def test_an_obtained_item_is_the_one_that_the_book_knows(story, obtained):
    before = names(story)
    story.commit(2, accepted_events=[obtained])
    assert (names(story), story.entity("林风")["possessions"]) == (before, ["seal"])


def test_duplicates_are_reported_do_not_stop_a_commit_and_merge_in_one_go(story):
    story.commit(
        2, entity_deltas=[person("seal2", "听涛玉印", "物品")], state_deltas=[change("seal2", "holder", "su")]
    )
    assert story.commit(3, state_deltas=[change("听涛玉印", "holder", "赵虎")])["status"] == "accepted"
    assert "duplicates" in [one["code"] for one in story.run("doctor")["findings"]]
    assert story.run("merge", "--duplicates")["merged"] == [
        {"into": "seal", "name": "听涛玉印", "ids": ["seal2"]}
    ]
    assert [story.state("听涛玉印", at)["holder"] for at in (2, 3)] == ["su", "zhao"]
    assert "duplicates" not in [one["code"] for one in story.run("doctor")["findings"]]


def test_a_chapter_can_say_that_two_are_one_from_then_on(story):
    story.commit(
        2, entity_deltas=[person("mask", "鬼面郎君")], state_deltas=[change("mask", "ability", "摄魂术")]
    )
    story.commit(3, merges=[{"entity_id": "鬼面郎君", "is": "苏晴"}, {"entity_id": "夜来香", "is": "苏晴"}])
    assert (story.state("苏晴", 2), story.state("夜来香")) == ({}, {"ability": "摄魂术"})


def test_one_guards_death_does_not_kill_every_guard(story):
    story.commit(
        2,
        "差拨死了。",
        entities_new=[{"name": "差拨", "type": "角色"}],
        state_deltas=[change("差拨", "status", "死亡")],
    )
    assert story.warnings(3, "差拨走过来，骂了一句。") == []
    story.commit(3, state_deltas=[change("差拨", "location", "江州")])
    found = story.run("query", "entity", "差拨")["matches"]
    assert [(one["fate"], one["state"].get("location")) for one in found] == [("dead", None), (None, "江州")]
    assert "duplicates" not in [one["code"] for one in story.run("doctor")["findings"]]


def test_a_common_noun_lasts_for_its_arc_or_while_its_holder_is_about(story):
    things = [{"name": name, "type": "物品"} for name in ("尖刀", "玉佩")]
    holders = [change("尖刀", "holder", "赵虎"), change("玉佩", "holder", "林风")]
    story.commit(2, entities_new=[{"name": "掌柜"}, *things], state_deltas=holders)
    story.commit(4, state_deltas=[change("掌柜", "mood", "得意")])
    later = [
        change("掌柜", "mood", "慌张"),
        change("尖刀", "holder", "苏晴"),
        change("玉佩", "holder", "苏晴"),
    ]
    story.commit(60, state_deltas=later)
    assert [names(story).count(name) for name in ("掌柜", "尖刀", "玉佩")] == [2, 2, 1]


def test_a_rule_keeps_its_words(story):
    story.commit(
        2, accepted_events=[event("world_rule_revealed", "敛息诀的时限", content="敛息诀只能撑一炷香")]
    )
    assert [rule["content"] for rule in story.query("rules")] == ["敛息诀只能撑一炷香"]


@pytest.mark.parametrize("kind", ["open_loop_closed", "promise_paid_off"])
def test_an_unrelated_payoff_about_the_same_person_closes_nothing(story, kind):
    story.commit(2, accepted_events=[event("open_loop_created", "linfeng", content="林风的身世之谜")])
    made = story.commit(3, accepted_events=[event(kind, "linfeng", content="林风还清了酒钱")])
    assert len(story.query("loops")) == 1 and "酒钱" in made["warnings"][0]
    story.commit(4, accepted_events=[event(kind, "linfeng", content="林风的身世揭晓")])
    assert story.query("loops") == []


def test_a_loop_is_not_closed_by_its_near_twin_but_is_by_its_title(story):
    story.commit(
        2, accepted_events=[event("open_loop_created", "linfeng", content="第一枚玉简的下落", title="玉简")]
    )
    story.commit(3, accepted_events=[event("open_loop_closed", "linfeng", content="第二枚玉简的下落")])
    assert len(story.query("loops")) == 1
    story.commit(4, accepted_events=[event("open_loop_closed", "linfeng", content="玉简")])
    assert story.query("loops") == []


def test_merging_namesakes_settles_the_commit_that_asked_which_was_meant(story):
    story.commit(2, entity_deltas=[person("suqing", "苏晴")])
    story.commit(3, state_deltas=[change("苏晴", "realm", "筑基")], code=3)
    story.run("merge", "--duplicates")
    assert (story.state("苏晴"), story.query("pending")) == ({"realm": "筑基"}, [])
