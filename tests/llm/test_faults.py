import pytest

from tests.support.model_server import KEY, ModelServer, Reply
from tests.support.novelist import filler
from webnovel_tui.errors import Cancelled
from webnovel_tui.job import Job, Notice
from webnovel_tui.llm.gateway import ModelError
from webnovel_tui.storage import userconfig


@pytest.mark.parametrize(
    ("status", "error", "explained"),
    [
        (400, "Content Exists Risk", "内容审核"),
        (400, "系统检测到输入或生成内容可能包含不安全或敏感内容", "内容审核"),
        (401, f"Incorrect API key provided: {KEY}", "密钥"),
        (402, "Insufficient Balance", "余额"),
        (429, "You exceeded your quota: insufficient_quota", "余额"),
        (404, "no such model", "找不到"),
        (400, "This model's maximum context length is 4096 tokens", "上下文长度"),
        (400, "something else", "something else"),
    ],
)
def test_a_lasting_fault_is_one_call_and_a_plain_explanation(desk, model, capfd, status, error, explained):
    model.script(Reply(status=status, error=error))
    with pytest.raises(ModelError, match=explained) as caught:
        desk.prose()
    assert len(model.requests) == 1
    assert KEY not in str(caught.value) + desk.kept
    assert "litellm" not in str(caught.value)
    assert "写盐仓一章" in desk.kept
    assert capfd.readouterr() == ("", "")


def test_retry_after_is_obeyed_visibly_and_the_wait_can_be_cancelled(desk, model):
    def hear(event):
        desk.events.append(event)
        if isinstance(event, Notice):
            desk.job.cancel()

    desk.job = Job(hear)
    model.script(Reply(status=429, headers={"Retry-After": "90"}))
    with pytest.raises(Cancelled):
        desk.prose()
    assert "限流了，90 秒后重试" in desk.told
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "fault",
    [
        Reply(status=429, headers={"Retry-After": "0"}),
        Reply(status=503),
        Reply(error="当前分组上游负载已饱和"),
        Reply("", cut_at=0, error="rate limit reached"),
        Reply("", cut_at=0),
    ],
)
def test_a_passing_fault_is_retried(desk, model, fault):
    model.script(fault, fault, "好了。")
    assert desk.prose().text == "好了。"
    assert "第 2/3 次" in desk.told


def test_retries_are_bounded_and_a_relays_error_is_quoted(desk, model):
    model.script(*[Reply(error="当前分组上游负载已饱和")] * 9)
    with pytest.raises(ModelError, match="负载已饱和"):
        desk.prose()
    assert len(model.requests) == 4


def test_a_server_that_is_not_running_is_named_as_the_cause(desk, model, monkeypatch):
    with ModelServer() as stopped:
        monkeypatch.setenv("WEBNOVEL_API_BASE", stopped.url)
    with pytest.raises(ModelError, match="连不上"):
        desk.prose()


def test_silence_before_the_first_word_is_tried_twice(desk, model):
    userconfig.update("models", {"idle_seconds": 0.1})
    model.script(*[Reply("迟", stall_at=0)] * 3)
    with pytest.raises(ModelError, match="没有回应"):
        desk.prose()
    assert desk.told.count("重试") == 1


def test_an_unsupported_temperature_is_dropped_and_remembered(desk, model):
    model.script(Reply(status=400, error="invalid temperature: only 1 is allowed"), "一。", "二。")
    assert [desk.prose(attempt=n).text for n in (0, 1)] == ["一。", "二。"]
    assert ["temperature" in request.body for request in model.requests] == [True, False, False]


def test_json_schema_falls_back_a_step_at_a_time_and_is_remembered(desk, model):
    refusal = Reply(status=400, error="This response_format type is unavailable now")
    model.script(refusal, {"summary": "一"}, refusal, {"summary": "二"}, {"summary": "三"})
    assert [desk.facts(attempt=n).summary for n in range(3)] == ["一", "二", "三"]
    forms = [request.body.get("response_format", {}).get("type") for request in model.requests]
    assert forms == ["json_schema", "json_object", "json_object", None, None]
    assert "JSON" in model.requests[1].text


def test_a_relay_that_cannot_stream_is_understood(desk, model):
    model.script(*[Reply("整段来的。", unstreamed=True)] * 5)
    assert [desk.prose(attempt=n).text for n in range(3)] == ["整段来的。"] * 3
    assert [bool(request.body.get("stream")) for request in model.requests] == [True, False] * 2 + [False]


@pytest.mark.parametrize(("read", "warned"), [(2048, True), (4096, True), (4600, False)])
def test_silently_cut_input_names_the_context_size(desk, model, read, warned):
    model.script(Reply("好。", prompt_tokens=read))
    desk.prose(brief=filler(7500))
    assert (f"一次能读的可能只有 {read:,}" in desk.told) == warned
