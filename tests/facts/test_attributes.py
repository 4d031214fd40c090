"""How each kind of attribute folds, as a script that supplies facts sees it."""

import json

import pytest

from tests.support.books import change, event


@pytest.mark.parametrize(
    "field", ["ability", "identity", "appearance", "health", "speech", "faction", "knows"]
)
def test_a_second_value_joins_the_first_until_it_is_removed(story, field):
    story.commit(2, state_deltas=[change("林风", field, "甲乙丙")])
    story.commit(3, state_deltas=[change("林风", field, "丁戊己")])
    story.commit(4, state_deltas=[change("林风", field, "甲乙丙", op="remove")])
    assert [story.state(at=at)[field] for at in (2, 3, 4)] == ["甲乙丙", "甲乙丙；丁戊己", "丁戊己"]


def test_an_old_value_replaces_its_member_but_never_a_skill(story):
    first = [("identity", "外门弟子"), ("identity", "沈家少主"), ("ability", "敛息诀")]
    story.commit(2, state_deltas=[change("林风", field, value) for field, value in first])
    later = [
        change("林风", "identity", "内门弟子", "外门弟子"),
        change("林风", "ability", "换血术", "敛息诀"),
    ]
    story.commit(3, state_deltas=later)
    assert story.state() == {"identity": "沈家少主；内门弟子", "ability": "敛息诀；换血术"}


@pytest.mark.parametrize(
    ("healing", "left"),
    [
        (change("林风", "health", "痊愈"), "痊愈"),
        (change("林风", "health", "痊愈", "左臂骨折"), "风寒"),
        (change("林风", "health", "痊愈", "左臂受伤"), "风寒"),
        (change("林风", "health", "痊愈", "内伤"), "左臂骨折；风寒"),
        (change("林风", "伤病", "左臂骨折已愈"), "风寒"),
        (change("林风", "伤病", "左臂已痊愈，右腿中箭"), "风寒；右腿中箭"),
        (change("林风", "health", "左臂骨折尚未痊愈", "左臂骨折"), "风寒；左臂骨折尚未痊愈"),
        (change("林风", "health", "右臂骨折", op="remove"), "左臂骨折；风寒"),
        (change("林风", "health", "中毒", op="set"), "中毒"),
    ],
)
def test_healing_ends_the_wounds_that_it_names(story, healing, left):
    story.commit(2, state_deltas=[change("林风", "health", "左臂骨折"), change("林风", "伤病", "风寒")])
    story.commit(3, state_deltas=[healing])
    assert story.state() == {"health": left}


def test_a_skill_keeps_its_limit_and_its_first_chapter_when_it_is_listed_again(story):
    story.commit(2, state_deltas=[change("林风", "ability", "敛息诀", detail="只能撑一炷香")])
    story.commit(3, state_deltas=[change("林风", "能力", "敛息诀、换血术")])
    values = {one["value"]: (one["detail"], one["chapter"]) for one in story.entity("林风")["values"]}
    assert values == {"敛息诀": ("只能撑一炷香", 2), "换血术": ("", 3)}
    assert "敛息诀（只能撑一炷香）" in story.run("brief", 4)["text"]


def test_a_label_is_the_same_field_and_keeps_the_item_check_on(story):
    story.commit(2, state_deltas=[change("玉印", "holder", "林风")])
    story.commit(3, state_deltas=[change("玉印", "在谁手里", "苏晴")])
    assert story.state("玉印") == {"holder": "su"}
    assert story.warnings(4, "林风掏出玉印。") == ["item-held"]


def test_changes_in_one_chapter_apply_in_order_with_their_repeats(story):
    story.commit(2, state_deltas=[change("林风", "location", place) for place in ("山门", "后山", "山门")])
    hands = ("林风", "苏晴", "林风", "苏晴")
    story.commit(
        3, accepted_events=[event("artifact_obtained", "易手", name="玉印", owner=one) for one in hands]
    )
    assert (story.state()["location"], story.state("玉印")["holder"]) == ("山门", "su")


@pytest.mark.parametrize("spent", [change("回春丹", "状态", "已服下"), change("回春丹", "quantity", 0)])
def test_the_brief_the_checker_and_the_resource_ledger_agree_on_a_spent_pill(story, spent):
    story.commit(2, state_deltas=[change("回春丹", "holder", "林风")])
    assert "持有回春丹" in story.run("brief", 3)["text"]
    story.commit(3, state_deltas=[spent])
    assert "持有回春丹" not in story.run("brief", 4)["text"]
    assert story.entity("林风")["possessions"] == []
    assert story.warnings(4, "林风取出回春丹。") == ["item-spent"]
    assert [one["status"] for one in json.loads(story.book.paths.resources.read_bytes())["claims"]] == [
        "spent"
    ]


def test_a_mourner_lives_and_a_note_does_not_raise_the_dead(story):
    notes = [change("林风", "status", "因师父之死而悲痛"), change("赵虎", "status", "被苏晴所杀")]
    story.commit(2, state_deltas=[change("赵虎", "health", "断臂"), *notes])
    story.commit(3, state_deltas=[change("赵虎", "status", "无人祭扫")])
    assert [story.entity(name)["fate"] for name in ("林风", "赵虎")] == [None, "dead"]
    assert story.state("赵虎") == {"status": "被苏晴所杀", "status_note": "无人祭扫"}
    assert story.warnings(4, "林风推门进来。赵虎笑了笑。") == ["dead-acts"]


def test_a_death_asks_about_what_they_held_and_promised_until_the_story_answers(story):
    promise = event("promise_created", "还钱", content="赵虎答应开春还钱")
    story.commit(2, state_deltas=[change("玉印", "holder", "赵虎")], accepted_events=[promise])
    story.commit(3, state_deltas=[change("赵虎", "status", "死亡")])
    assert len(story.run("query", "pending")["estates"]) == 2
    story.commit(4, state_deltas=[change("玉印", "holder", "苏晴")])
    [left] = story.run("query", "pending")["estates"]
    assert "开春还钱" in left["text"]


def test_a_passing_state_is_last_known_after_a_while_and_a_skill_never_is(story):
    story.commit(2, state_deltas=[change("林风", "health", "左臂骨折"), change("林风", "ability", "敛息诀")])
    assert "左臂骨折（第2章时）" in story.run("brief", 5)["text"]
    late = story.run("brief", 200)["text"]
    assert "左臂骨折（最后所知，第2章）" in late and "敛息诀（最后" not in late


def test_an_unknown_field_keeps_its_latest_value_unless_the_book_declares_a_fold(story):
    for number, values in ((2, ("10", "阿黄")), (3, ("+5", "小白"))):
        story.commit(
            number,
            state_deltas=[change("林风", *pair) for pair in zip(("力量", "灵宠"), values, strict=True)],
        )
    assert story.state() == {"力量": "+5", "灵宠": "小白"}
    story.book.update_config({"attributes": {"力量": "数值", "灵宠": "several"}})
    assert story.state() == {"力量": "15", "灵宠": "阿黄；小白"}
    assert [one["balance"] for one in story.query("accounts")] == [15]


def test_two_people_have_several_relationships_in_both_directions(story):
    def ties(*words):
        return {(one["from"], one["type"]) for one in story.query("relationships", "林风", *words)}

    said = [("林风", "苏晴", "同门"), ("林风", "苏晴", "爱慕"), ("苏晴", "林风", "债主")]
    story.commit(2, relationships_new=[{"from": a, "to": b, "type": kind} for a, b, kind in said])
    story.commit(3, relationships_new=[{"from": "su", "to": "linfeng", "type": "债主", "op": "remove"}])
    assert ties("--at", 2) == {("linfeng", "同门"), ("linfeng", "爱慕"), ("su", "债主")}
    assert ties() == {("linfeng", "同门"), ("linfeng", "爱慕")}


@pytest.mark.parametrize(
    "bad",
    [
        {"state_deltas": [{"field": "realm"}]},
        {"state_deltas": ["林风突破了"]},
        {"state_deltas": [{"entity_id": "林风", "field": "realm", "perhaps": "金丹"}]},
        {"state_deltas": [{"entity_id": "林风", "field": "ability", "op": "remove"}]},
        {"items": [{"name": "玉佩", "holder": "林风"}]},
        {"state_deltas": [change("林风", "ability", "飞", op="翻倍")]},
        {"accounts": [{"entity_id": "林风", "unit": "灵石", "change": "很多"}]},
        {"accounts": [{"entity_id": "林风", "unit": "灵石", "change": float("inf")}]},
        {"secrets": [{"known_by": ["林风"]}]},
        {"accepted_events": [event("invented", "林风")]},
        {"accepted_events": [event("relationship_changed", "林风")]},
        {"scenes": [{"start_line": "开头"}]},
        {"chapter_meta": "无"},
    ],
)
def test_one_unusable_row_is_named_and_the_rest_is_booked(story, bad):
    good = change("苏晴", "realm", "筑基")
    made = story.commit(2, **bad | {"state_deltas": [*bad.get("state_deltas", []), good]})
    assert (made["status"], story.state("苏晴")) == ("accepted", {"realm": "筑基"})
    [warning] = made["warnings"]
    assert next(iter(bad)) in warning
    assert [one["text"] for one in story.run("query", "pending")["unused"]] == [warning]


def test_removing_what_is_not_on_record_ends_nothing_like_it_and_says_so(story):
    owed = {"from": "苏晴", "to": "林风", "type": "债主"}
    story.commit(2, state_deltas=[change("林风", "ability", "剑气化形")], relationships_new=[owed])
    backwards = {"from": "林风", "to": "苏晴", "type": "债主", "op": "remove"}
    story.commit(
        3, state_deltas=[change("林风", "ability", "剑气", op="remove")], relationships_new=[backwards]
    )
    assert (story.state(), len(story.query("relationships"))) == ({"ability": "剑气化形"}, 1)
    assert story.warnings(3) == ["state-unknown"] * 2


@pytest.mark.parametrize(
    ("cured", "left"), [("手臂的伤", "痊愈"), ("身受重伤", "痊愈"), ("身中蛇毒", "左臂骨折")]
)
def test_the_only_wound_is_not_healed_by_the_cure_of_something_else(story, cured, left):
    story.commit(2, state_deltas=[change("林风", "health", "左臂骨折")])
    story.commit(3, state_deltas=[change("林风", "health", "痊愈", cured)])
    assert story.state() == {"health": left}
