"""Each provider's own errors, switches and habits. The sources are named in `llm/fault_codes.toml`."""

import threading
from datetime import datetime

import pytest

from tests.support.model_server import KEY, Reply
from webnovel_tui.job import Job, Status
from webnovel_tui.llm import configure, costs, model_list
from webnovel_tui.llm.gateway import ModelError
from webnovel_tui.llm.providers import PRESETS_DATE, PROVIDERS
from webnovel_tui.llm.settings import Connection, Settings
from webnovel_tui.storage import userconfig

DEEPSEEK, QWEN, KIMI, GLM = (
    "deepseek/deepseek-flash",
    "dashscope/qwen-plus",
    "moonshot/kimi-k2.6",
    "zai/glm-4.7",
)
CLAUDE, GEMINI, ROUTER = "anthropic/claude-sonnet-5", "gemini/gemini-flash-latest", "openrouter/some/model"
RELAY = "openai/novelist"
OVER_QUOTA = "You exceeded your current quota, please check your plan and billing details."


def error(message, **codes):
    return {"error": {"message": message, **codes}}


@pytest.fixture
def use(model, monkeypatch, only_the_endpoint):
    return lambda name: monkeypatch.setenv("WEBNOVEL_MODEL", name)


@pytest.mark.parametrize(
    ("name", "status", "body", "cause"),
    [
        (DEEPSEEK, 402, error("Insufficient Balance", code="invalid_request_error"), "balance"),
        (DEEPSEEK, 400, error("Content Exists Risk", code="invalid_request_error"), "filter"),
        (DEEPSEEK, 400, error("The supported API model names are deepseek-flash"), "missing"),
        (QWEN, 400, error("Access denied, please make sure…", code="Arrearage"), "balance"),
        (QWEN, 403, error("…", code="AllocationQuota.FreeTierOnly"), "free_tier"),
        (QWEN, 429, error("Free allocated quota exceeded.", code="insufficient_quota"), "free_tier"),
        (QWEN, 400, error("Range of input length should be [1, 204800]"), "context"),
        (QWEN, 400, error("…", code="data_inspection_failed"), "filter"),
        (KIMI, 429, error("Your account is suspended", type="exceeded_current_quota_error"), "balance"),
        (KIMI, 403, error("Your account is suspended", type="exceeded_current_quota_error"), "balance"),
        (KIMI, 429, error("reached organization TPD rate limit", type="rate_limit_reached_error"), "quota"),
        (GLM, 429, error("请充值。", code="1113"), "balance"),
        (GLM, 400, error("Prompt 超长", code="1261"), "context"),
        (GLM, 429, error("已达到使用上限", code="1308"), "quota"),
        (GLM, 200, error("请您避免输入此类提示语", code="1301"), "filter"),
        (RELAY, 429, error(OVER_QUOTA, type="insufficient_quota", code="insufficient_quota"), "balance"),
        (RELAY, 403, error("…", code="unsupported_country_region_territory"), "region"),
        (RELAY, 400, error("Access denied", code="Arrearage"), "balance"),
        (RELAY, 403, {"code": 30001, "message": "Sorry", "data": None}, "balance"),
        (RELAY, 418, error("I am a teapot"), "refused"),
        (RELAY, 405, "<html>Method Not Allowed</html>", "refused"),
        (CLAUDE, 400, error("Your credit balance is too low", type="invalid_request_error"), "balance"),
        (CLAUDE, 400, error("prompt is too long: 210000 tokens > 200000 maximum"), "context"),
        (CLAUDE, 429, error("…", details={"error_code": "enforced_spend_limit_reached"}), "quota"),
        (GEMINI, 400, error("…", code=400, details=[{"reason": "API_KEY_INVALID"}]), "key"),
        (GEMINI, 400, error("User location is not supported for the API use.", code=400), "region"),
        (ROUTER, 429, error("Rate limit exceeded: free-models-per-day.", code=429), "free_tier"),
        (ROUTER, 200, error("Add more credits", code=402), "balance"),
    ],
)
def test_a_lasting_fault_gets_its_true_cause_after_one_call(desk, model, use, name, status, body, cause):
    use(name)
    model.script(Reply(status=status, body=body))
    with pytest.raises(ModelError) as caught:
        desk.prose()
    assert (caught.value.code, len(model.requests)) == (f"llm.fault_{cause}", 1)
    assert costs.total(Settings.load(), costs.charges(desk.root)).tokens == 0


@pytest.mark.parametrize(
    ("name", "status", "body"),
    [
        (QWEN, 429, error(OVER_QUOTA, type="insufficient_quota", code="insufficient_quota")),
        (RELAY, 429, error(f"{OVER_QUOTA} See https://help.aliyun.com/", code="insufficient_quota")),
        (GEMINI, 429, error(OVER_QUOTA, code=429, status="RESOURCE_EXHAUSTED")),
        (KIMI, 429, error("The engine is currently overloaded", type="engine_overloaded_error")),
        (GLM, 429, error("该模型当前访问量过大", code="1305")),
        (CLAUDE, 529, error("Overloaded", type="overloaded_error")),
    ],
)
def test_a_passing_limit_takes_the_four_requests_that_are_announced(desk, model, use, name, status, body):
    use(name)
    model.script(*[Reply(status=status, body=body)] * 20)
    with pytest.raises(ModelError) as caught:
        desk.prose()
    assert (caught.value.code, len(model.requests)) == ("llm.fault_busy", 4)


def test_keep_alives_outlast_the_idle_limit_and_the_author_sees_the_wait(desk, model, use):
    def hear(event):
        if isinstance(event, Status) and "在排队" in event.text and event.seconds >= 3:
            started.set()

    use(DEEPSEEK)
    userconfig.update("models", {"idle_seconds": 0.6})
    started, desk.job = threading.Event(), Job(hear)
    model.script(Reply("好了。", queued_until=started))
    assert (desk.prose().text, len(model.requests)) == ("好了。", 1)


def test_thinking_is_shown_as_thinking(desk, model):
    model.script(Reply("好了。", reasoning="先想一想。"))
    desk.prose()
    assert any(isinstance(event, Status) and "正在思考" in event.text for event in desk.events)


def test_an_abandoned_call_is_booked_as_possibly_billed(desk, model, use):
    use(DEEPSEEK)
    userconfig.update("models", {"idle_seconds": 0.2, "retries": 0})
    model.script(Reply(stall_at=0))
    with pytest.raises(ModelError):
        desk.prose()
    (charge,) = costs.charges(desk.root)
    assert charge.guessed and charge.money > 0
    assert charge.at_worst().reply_tokens == model.requests[0].body["max_tokens"]


@pytest.mark.parametrize(
    "complaint",
    [
        "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]",
        "<400> InternalError.Algo.InvalidParameter: Range of max_tokens should be [1, 4096]",
        "max_tokens too large",
    ],
)
def test_a_limit_that_is_too_large_is_lowered_and_still_sent(desk, model, complaint):
    model.script(Reply(status=400, body=error(complaint)), "好了。", "又好了。")
    desk.prose(), desk.prose(attempt=1)
    assert [request.body["max_tokens"] for request in model.requests] == [8192, 4096, 4096]


def test_the_providers_own_bill_is_what_is_booked(desk, model, use):
    use("openrouter/deepseek/deepseek-v4-flash")
    model.script(Reply("好了。", usage={"cost": 0.1234}))
    desk.prose()
    assert [(one.money, one.currency) for one in costs.charges(desk.root)] == [(0.1234, "USD")]


@pytest.mark.parametrize(
    ("name", "key", "off", "on"),
    [
        (DEEPSEEK, "thinking", {"type": "disabled"}, {"type": "enabled"}),
        (KIMI, "thinking", {"type": "disabled"}, {"type": "enabled"}),
        (GLM, "thinking", {"type": "disabled"}, {"type": "enabled"}),
        (QWEN, "enable_thinking", False, True),
        ("openai/qwen3-235b", "enable_thinking", False, True),
        (ROUTER, "reasoning", {"enabled": False}, {"enabled": True}),
        ("ollama_chat/qwen3", "think", False, True),
    ],
)
def test_one_thinking_setting_is_said_in_each_providers_words(desk, model, use, name, key, off, on):
    use(name)
    configure.set_thinking({"reviewer": "on"})
    for attempt, role in enumerate(("polisher", "extractor", "reviewer", "writer")):
        model.script(Reply(status=402))
        with pytest.raises(ModelError):
            desk.prose(role=role, attempt=attempt)
    assert [request.body.get(key) for request in model.requests] == [off, off, on, None]


@pytest.mark.parametrize(
    ("name", "path"),
    [(CLAUDE, ["thinking"]), ("gemini/gemini-3.8-flash", ["generationConfig", "thinkingConfig"])],
)
def test_the_setting_reaches_the_providers_with_protocols_of_their_own(desk, model, use, name, path):
    use(name)
    said = []
    for wanted in ("off", "on"):
        configure.set_thinking({"writer": wanted})
        model.script(Reply(status=402))
        with pytest.raises(ModelError):
            desk.prose()
        said.append(model.requests[-1].body)
        for key in path:
            said[-1] = said[-1][key]
    assert said[0] != said[1]


def test_a_model_that_cannot_stop_thinking_thinks_little(desk, model, use):
    use("zai/glm-5.3")
    refusal = error("This model always engages in thinking and cannot be disabled", code="1210")
    model.script(Reply(status=400, body=refusal), {"summary": "好"})
    assert desk.facts(role="extractor").summary == "好"
    assert (model.requests[1].body["reasoning_effort"], "thinking" in model.requests[1].body) == (
        "low",
        False,
    )


def test_blank_json_is_asked_for_again_without_json_mode(desk, model, use):
    use(DEEPSEEK)
    model.script("    ", {"summary": "好"})
    assert desk.facts().summary == "好"
    assert ["response_format" in request.body for request in model.requests] == [True, False]


def test_blank_replies_are_bounded(desk, model, use):
    use(DEEPSEEK)
    model.script(*[""] * 9)
    with pytest.raises(ModelError):
        desk.facts()
    assert len(model.requests) <= 3


@pytest.mark.parametrize(
    ("name", "host", "time", "expected"),
    [
        (QWEN, "dashscope.aliyuncs.com", "2027-01-04T10:00+08:00", (0.8, 2)),
        (DEEPSEEK, "api.deepseek.com", "2027-01-04T10:00+08:00", (2, 8)),
        (DEEPSEEK, "api.deepseek.com", "2027-01-04T02:00+00:00", (2, 8)),
        (DEEPSEEK, "api.deepseek.com", "2027-01-04T12:30+08:00", (1, 4)),
        (DEEPSEEK, "api.deepseek.com", "2027-01-02T10:00+08:00", (1, 4)),
        ("deepseek/deepseek-v4-flash", "api.deepseek.com", "2027-01-04T22:00+08:00", (1, 4)),
    ],
)
def test_prices_follow_the_address_and_the_hour(name, host, time, expected):
    price = Settings.load().price(name, 5000, host, datetime.fromisoformat(time))
    assert (price.input, price.output, price.currency, price.estimated) == (*expected, "CNY", False)


def test_a_price_from_the_general_list_is_marked_as_an_estimate():
    assert Settings.load().price(QWEN, 5000, "dashscope-intl.aliyuncs.com").estimated


def test_estimates_learn_from_the_books_own_calls(desk, model, use):
    use(DEEPSEEK)
    usage = {"completion_tokens": 9000, "completion_tokens_details": {"reasoning_tokens": 8000}}
    before = desk.gateway().estimate(desk.call()).reply_tokens
    model.script(Reply("好了。", usage=usage))
    desk.prose()
    assert before < desk.gateway().estimate(desk.call()).reply_tokens == 9000


@pytest.mark.parametrize(
    ("name", "body", "offered"),
    [
        (
            DEEPSEEK,
            {"data": [{"id": "deepseek-a5"}, {"id": "text-embedding-9"}, {"id": "deepseek-flash"}]},
            ["deepseek-flash", "deepseek-a5"],
        ),
        (
            GEMINI,
            {
                "models": [
                    {"name": "models/gemini-9"},
                    {"name": "models/aqa", "supportedGenerationMethods": []},
                ]
            },
            ["gemini-9"],
        ),
        ("ollama_chat/qwen3", {"models": [{"name": "qwen3:8b"}]}, ["qwen3:8b"]),
    ],
)
def test_the_provider_is_asked_what_it_offers(model, only_the_endpoint, name, body, offered):
    model.listing = Reply(body=body)
    assert model_list.offered(
        Connection(model=name, api_base=model.url, api_key=KEY)
    ) == model_list.ModelList(offered)


@pytest.mark.parametrize("reply", [Reply(status=404), Reply(body="<html>"), Reply(body={"data": [7]})])
def test_dated_presets_stand_in_for_a_list_that_cannot_be_had(model, only_the_endpoint, reply):
    model.listing = reply
    offer = model_list.offered(Connection(model=QWEN, api_base=model.url, api_key=KEY))
    assert offer.models == list(PROVIDERS["qwen"].presets) and PRESETS_DATE in offer.error
