"""What the extractor is asked, and what becomes of its reply."""

import json
import re

import pytest

from tests.support.books import event
from webnovel_tui.interchange.reply import ExtractorReply
from webnovel_tui.llm import templates
from webnovel_tui.llm.money import tokens_in

QUOTE = "林风跟着师父下了山。"


@pytest.fixture
def read(story, model):
    """Chapter 2 has a loop, a promise and a secret. The model then reads chapter 3."""
    threads = [
        event("open_loop_created", "灯", content="灯是谁点的"),
        event("promise_created", "酒钱", content="开春还酒钱"),
    ]
    ties = [{"from": "赵虎", "to": "林风", "type": "师徒"}]
    story.commit(
        2,
        accepted_events=threads,
        secrets=[{"content": "林风是孤儿", "known_by": ["su"]}],
        relationships_new=ties,
    )

    def run(text=QUOTE, **reply):
        story.write(3, text)
        model.script({"summary_text": "下山。"} | reply, template="extract")
        return story.run("write", 3, "--minimal", "--yes")

    return run


def test_the_prompts_example_is_the_schema_that_is_read_in_the_schemas_order():
    example = json.loads(
        re.search(r'^\{"entities_appeared.*', templates.source(None, "extract").read_text("utf-8"), re.M)[0]
    )
    schema = ExtractorReply.model_json_schema()
    assert list(example) == [key for key in schema["properties"] if key != "retracted"]
    for section, rows in example.items():
        if isinstance(rows, list) and isinstance(rows[0], dict):
            shape = schema["$defs"][schema["properties"][section]["items"]["$ref"].split("/")[-1]]
            assert list(rows[0]) == [key for key in shape["properties"] if key in rows[0]], section


def test_the_fixed_instructions_stay_within_their_budget_and_the_model_is_shown_who_is_meant(read, model):
    read()
    [request] = model.requests
    assert tokens_in(request.system) < 1200
    assert "赵虎：角色，文中的“师父”或指此" in request.user and "林风是孤儿（知情：苏晴）" in request.user


@pytest.mark.parametrize(
    "label",
    ["伏笔1", "1", 1, "#1", "伏笔 １", "伏笔一", "【伏笔1】", "伏笔1：灯是谁点的", "灯", "灯是谁点的"],
)
def test_a_loop_is_closed_by_its_label_in_any_spelling(story, read, label):
    read(threads=[{"op": "了结", "id": label, "note": "是师父", "quote": QUOTE}])
    assert (story.query("loops"), len(story.query("promises"))) == ([], 1)


def test_the_shape_of_an_authors_older_template_is_read_too(story, read):
    read(
        accepted_events=[event("open_loop_closed", "1", QUOTE, content="是师父")],
        loops_advanced=[{"subject": "2", "quote": QUOTE}],
    )
    assert (story.query("loops"), story.query("promises")[0]["advanced"]) == ([], [3])


def test_a_label_that_was_not_shown_is_queued(story, read):
    read(
        threads=[{"op": "了结", "id": "伏笔9", "quote": QUOTE}],
        secrets=[{"id": "秘密1", "known_by": ["赵虎"], "quote": QUOTE}],
    )
    assert len(story.query("loops")) == 1 and len(story.query("secrets", "赵虎")) == 0
    assert len(story.run("query", "pending")["references"]) == 2


def test_a_new_loop_under_an_old_label_is_a_new_loop(story, read):
    read(threads=[{"kind": "伏笔", "op": "新", "id": "伏笔1", "content": "山下为何有火光", "quote": QUOTE}])
    assert [one["content"] for one in story.query("loops")] == ["灯是谁点的", "山下为何有火光"]


def test_nothing_in_a_reply_vanishes(story, read):
    changes = [
        {"entity_id": "林风", "field": "生死", "new": "存活", "quote": QUOTE},
        {"entity_id": "林风", "field": "境界", "new": "金丹", "quote": "正文里没有这句"},
        {"entity_id": "林风", "field": "能力", "new": "", "quote": QUOTE},
    ]
    read(
        state_changes=changes,
        debts=[{"who": "林风"}],
        secrets=[{"id": "3", "known_by": "赵虎", "quote": QUOTE}],
    )
    waiting = story.run("query", "pending")
    assert (story.state(), len(waiting["held"]), len(waiting["unused"])) == ({"status": "存活"}, 1, 2)
    assert story.query("secrets", "赵虎")[0]["content"] == "林风是孤儿"


def test_reading_a_changed_paragraph_again_does_not_pay_twice(story, read, model):
    paid = {"entity_id": "林风", "unit": "灵石", "change": -5, "quote": "林风付了五块灵石。"}
    rest = "\n".join(f"这是第{n}段，写的是山路上的风景和天气。" for n in range(9))
    read(f"林风付了五块灵石。他没有回头。\n{rest}", accounts=[paid])
    read(f"林风付了五块灵石。苏晴死了。\n{rest}", accounts=[paid])
    assert len(model.requests) == 2 and story.query("accounts")[0]["balance"] == -5


def test_a_warning_that_the_reviewer_does_not_confirm_stops_counting(story, model):
    story.commit(2, state_deltas=[{"entity_id": "赵虎", "field": "status", "new": "死亡"}])
    story.write(3, "赵虎推门进来，笑了笑。")
    model.script({"issues": []}, template="review")
    story.run("write", 3, "--yes")
    issues = json.loads(story.book.paths.commit(3).read_bytes())["review_result"]["issues"]
    assert [one["rejected"] for one in issues if one["rule"] == "dead-acts"] == [True]
    assert story.run("query", "signals")["chapters"][-1]["score"] > 90


def test_every_step_of_a_loop_reaches_the_brief_and_a_breach_does_not_end_a_rule(story, read):
    rules = [
        event("world_rule_revealed", name, rule_content=name) for name in ("夜里不得下山", "三日内须回山")
    ]
    story.commit(2, accepted_events=[event("open_loop_created", "灯", content="灯是谁点的"), *rules])
    steps = [
        ("灯", "推进", "灯油是松脂"),
        ("夜里不得下山", "打破", "师父破了例"),
        ("三日内须回山", "了结", "按期回山"),
    ]
    read(threads=[{"id": title, "op": op, "note": note, "quote": QUOTE} for title, op, note in steps])
    story.commit(4, loops_advanced=[{"subject": "灯", "note": "灯芯是红的"}])
    brief = story.run("brief", 5)["text"]
    assert "灯油是松脂；灯芯是红的" in brief and "夜里不得下山（后来：师父破了例）" in brief
    assert [(one["broken"], one["ended"]) for one in story.query("rules")] == [(None, None), (None, 3)]
