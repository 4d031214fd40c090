import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.model_server import Reply
from webnovel_tui.llm import replies
from webnovel_tui.llm.gateway import ModelError

GOOD = '{"summary": "她进了盐仓", "events": [{"kind": "移动", "chapter": 8}]}'


@pytest.mark.parametrize(
    "wrapped",
    [
        "{}",
        "好的，结果如下：\n```json\n{}\n```\n希望有帮助！",
        "见[1]：{}",
        '<think>也许是 {"summary": "' + "错" * 80 + '"}</think>{}',
        '格式是 {"summary": ""}，结果是 {} 。',
        "[{}]",
    ],
)
def test_wrapped_json_parses(wrapped):
    assert replies.data(GOOD.join(wrapped.rsplit("{}", 1))) == (json.loads(GOOD), False)


@pytest.mark.parametrize(
    ("broken", "meant"),
    [
        ('{"s":"他说"走"了"}', {"s": '他说"走"了'}),
        ('{"s":"甲","n":[1,2,],}', {"s": "甲", "n": [1, 2]}),
        ("```json\n{'s': '甲', n: 1}\n```\n完毕。", {"s": "甲", "n": 1}),
        ('{"s"："甲"，"n"：1}', {"s": "甲", "n": 1}),
    ],
)
def test_malformed_json_is_repaired_without_loss(broken, meant):
    assert replies.data(broken) == (meant, True)


@pytest.mark.parametrize(
    "hopeless",
    [
        '{"events":[{"a":1},{"b"',
        '{"events":[{"a":1}',
        '{"events":[{"a":1}}',
        '{"new":"死',
        '{"s":"所谓"筑基","金丹"皆是虚妄","n":1}',
        '{"a":{"b":1}},"events":[1]}',
        '{"events":[{"a":1}, ...]}',
        "抱歉，我不能回答。",
        '{"a":' * 5000,
    ],
    ids=lambda text: text[:30],
)
def test_what_cannot_be_repaired_whole_is_refused(hopeless):
    with pytest.raises(replies.UnusableReply):
        replies.data(hopeless)


_TEXT = st.lists(st.sampled_from([*'他说"“”{}[],:\\\n ', "<think>", "</think>", "```"]), max_size=6).map(
    "".join
)
_VALUES = st.recursive(
    _TEXT | st.integers() | st.none(),
    lambda inner: st.lists(inner) | st.dictionaries(_TEXT, inner),
    max_leaves=6,
)


@settings(max_examples=60)
@given(st.dictionaries(_TEXT, _VALUES, min_size=1, max_size=3))
def test_valid_json_is_never_altered(value):
    assert replies.data(json.dumps(value, ensure_ascii=False)) == (value, False)


def test_no_prefix_of_an_object_is_accepted():
    whole = '{"summary": "她说“走}”", "events": [{"kind": "移动", "at": {"n": 8}}, {"kind": "死"}], "n": 12}'
    for end in range(len(whole)):
        with pytest.raises(replies.UnusableReply):
            replies.data(whole[:end])


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [('{"events": [{"kind": "移动"}]}', "events.0.chapter"), ('{"result": {"summary": "甲"}}', "summary")],
)
def test_a_wrong_shape_gets_one_repair_that_names_the_fault(desk, model, wrong, complaint):
    model.script(wrong, GOOD)
    assert desk.facts() == desk.facts()
    assert desk.facts().events[0].chapter == 8
    [_, repair] = model.requests
    assert repair.earlier == wrong
    assert complaint in repair.body["messages"][-1]["content"]


def test_the_callers_own_check_is_a_complaint_too(desk, model):
    def check(facts):
        if not facts.summary:
            raise ValueError("缺少摘要")

    model.script({"events": []}, GOOD)
    assert desk.facts(check).summary == "她进了盐仓"
    assert "缺少摘要" in model.requests[1].text


def test_a_repair_is_recorded(desk, model):
    model.script('{"summary":"他说"走"了"}')
    assert desk.facts().summary == '他说"走"了'
    assert "已自动修复" in desk.kept


def test_three_bad_replies_stop_keep_the_raw_text_and_resume(desk, model):
    model.script("不行一", "不行二", "不行三", GOOD)
    with pytest.raises(ModelError, match=r"连续 3 次(.|\n)*story-\w+\.txt"):
        desk.facts()
    assert all(f"不行{n}" in desk.kept for n in "一二三")
    assert desk.facts().summary == "她进了盐仓"
    assert len(model.requests) == 4


@pytest.mark.parametrize(
    "cut", [Reply(GOOD[:-2]), Reply('{"summary": "半"}', finish="length"), Reply(GOOD, cut_at=len(GOOD) - 2)]
)
def test_truncated_json_is_never_closed_up(desk, model, cut):
    model.script(cut, {"summary": "完整的"})
    assert desk.facts().summary == "完整的"


def test_a_filtered_reply_is_not_asked_for_again(desk, model):
    model.script(Reply(GOOD[:20], finish="content_filter"))
    with pytest.raises(ModelError, match="内容审核"):
        desk.facts()
    assert len(model.requests) == 1
