import os

import pytest

from tests.support.model_server import KEY, MODEL, ModelServer, Reply
from webnovel_tui.errors import Cancelled, NeedsAuthor, UserError
from webnovel_tui.job import Job
from webnovel_tui.llm import catalogue, configure, costs, templates
from webnovel_tui.llm.gateway import ModelError, Prose
from webnovel_tui.llm.money import tokens_in
from webnovel_tui.llm.providers import PROVIDERS
from webnovel_tui.llm.settings import Connection, Settings
from webnovel_tui.storage import files, userconfig, userdirs


@pytest.fixture
def two(model, monkeypatch):
    """Two saved models on two servers, and nothing in the environment."""
    for name in model.env:
        monkeypatch.delenv(name)
    with ModelServer() as other:
        configure.save(Connection(model="openai/good", api_base=model.url, api_key=KEY))
        configure.save(Connection(model="openai/cheap", api_base=other.url, api_key="sk-other-key"))
        yield model, other


def test_with_no_model_the_author_is_told_how_to_get_one(desk):
    assert not desk.gateway().available("writer")
    with pytest.raises(NeedsAuthor, match="模型设置"):
        desk.prose()


def test_each_role_has_its_own_model_and_key(desk, two):
    good, cheap = two
    configure.assign("planner", "openai/cheap", "")
    configure.assign("打斗", "openai/cheap", "")
    for attempt, role in enumerate(("writer", "unheard of", "coordinator", "打斗")):
        desk.prose(role=role, attempt=attempt)
    assert [r.headers["authorization"] for r in good.requests] == [f"Bearer {KEY}"] * 2
    assert [r.headers["authorization"] for r in cheap.requests] == ["Bearer sk-other-key"] * 2


def test_the_fallback_steps_in_visibly_but_not_for_a_filter(desk, two):
    good, cheap = two
    configure.assign("default", "openai/good", "openai/cheap")
    good.script(Reply(status=402), Reply(status=400, error="Content Exists Risk"))
    cheap.script("备用写的。")
    assert desk.prose().text == "备用写的。"
    assert "改用备用模型 openai/cheap" in desk.told
    with pytest.raises(ModelError, match="内容审核"):
        desk.prose(attempt=1)
    assert len(cheap.requests) == 1


def test_removing_a_model_takes_its_key_and_frees_its_roles(two):
    configure.assign("writer", "openai/good", "openai/cheap")
    configure.remove("openai/good")
    assert [each.model for each in Settings.load().connections("writer")] == ["openai/cheap"]
    assert KEY not in files.read_text(userconfig.path("models"))


@pytest.mark.skipif(os.name == "nt", reason="Windows protects the whole profile folder instead")
def test_only_the_author_can_read_the_keys(two):
    assert userconfig.path("models").stat().st_mode & 0o077 == 0


def test_a_key_goes_only_to_the_address_that_it_is_for(desk, two, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-meant-for-openai")
    with ModelServer() as relay:
        monkeypatch.setenv("WEBNOVEL_MODEL", "openai/good")
        monkeypatch.setenv("WEBNOVEL_API_BASE", relay.url)
        desk.prose()
    assert relay.requests[0].headers["authorization"] == "Bearer none"


def test_a_book_cannot_redirect_a_key(desk, model, monkeypatch):
    with ModelServer() as elsewhere:
        files.write_text(
            desk.root / ".env", f"WEBNOVEL_API_BASE={elsewhere.url}\nOPENAI_BASE_URL={elsewhere.url}\n"
        )
        for name in ("book.toml", "models.toml"):
            files.write_text(
                desk.root / name, f'[models.x]\nmodel = "openai/x"\napi_base = "{elsewhere.url}"\n'
            )
        monkeypatch.chdir(desk.root)
        desk.prose()
    assert (len(model.requests), len(elsewhere.requests)) == (1, 0)


@pytest.mark.parametrize(
    ("name", "ending", "sent"),
    [
        ("qwen3", "", "qwen3"),
        ("Qwen/Qwen3-8B", "/", "Qwen/Qwen3-8B"),
        (MODEL, "/chat/completions", "novelist"),
    ],
)
def test_names_and_addresses_work_as_people_copy_them(desk, model, monkeypatch, name, ending, sent):
    monkeypatch.setenv("WEBNOVEL_MODEL", name)
    monkeypatch.setenv("WEBNOVEL_API_BASE", f" {model.url}{ending} ")
    desk.prose()
    assert (model.requests[0].path, model.requests[0].body["model"]) == ("/v1/chat/completions", sent)


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [("WEBNOVEL_API_KEY", "密钥：sk-1", "全角"), ("WEBNOVEL_API_BASE", "127.0.0.1:1/v1", "https://")],
)
def test_a_mistyped_key_or_address_is_not_sent(desk, model, monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value)
    with pytest.raises(ModelError, match=cause):
        desk.prose()
    assert not model.requests


@pytest.mark.parametrize("name", ["deepseek", "qwen", "kimi", "glm", "openai", "openrouter"])
def test_each_preset_speaks_to_an_address_like_its_providers(
    desk, model, monkeypatch, only_the_endpoint, name
):
    provider = PROVIDERS[name]
    monkeypatch.setenv("WEBNOVEL_MODEL", f"{provider.prefix}/{provider.suggested}")
    model.script("写好了。", {"summary": "好"})
    assert desk.prose() == Prose("写好了。", True)
    assert desk.facts().summary == "好"
    assert {request.body["model"] for request in model.requests} == {provider.suggested}
    assert all(charge.money for charge in costs.charges(desk.root))


def test_every_suggested_model_has_a_price():
    paid = [provider for provider in PROVIDERS.values() if provider.key_variable]
    assert all(catalogue.price(f"{provider.prefix}/{provider.suggested}") for provider in paid)


def test_settings_saved_by_notepad_work_and_extras_are_sent(desk, model, monkeypatch):
    monkeypatch.delenv("WEBNOVEL_MODEL")
    text = '[models."千问"]\r\nmodel = "openai/qwen"\r\nextra = { enable_thinking = false }\r\n'
    userconfig.path("models").write_bytes(text.encode("utf-8-sig"))
    desk.prose()
    assert model.requests[0].body["enable_thinking"] is False


def test_pasted_replies_get_the_same_validation(desk, monkeypatch):
    monkeypatch.setenv("WEBNOVEL_MODEL", "paste")
    with pytest.raises(NeedsAuthor, match="要你在场"):
        desk.facts()
    shown, answers = [], iter(['{"events":[{"kind"', '好的：\r\n```json\r\n{"summary": "好"}\r\n```'])
    desk.job = Job(paste=lambda *asked: shown.append(asked) or next(answers))
    assert desk.facts().summary == desk.facts().summary == "好"
    (first, no_reason), (second, reason) = shown
    assert first.startswith("你是小说家。\n\n写盐仓一章。") and not no_reason
    assert "没有写完" in second and "不合格式" in reason
    assert costs.total(Settings.load(), costs.charges(desk.root)).calls == 0


@pytest.mark.parametrize(
    ("pasted", "reason", "finished"), [("她推开门。", "短很多", True), ("她推开门，看见", "半句话", False)]
)
def test_declining_to_paste_again_keeps_what_was_pasted(desk, monkeypatch, pasted, reason, finished):
    monkeypatch.setenv("WEBNOVEL_MODEL", "paste")

    def paste(prompt, why):
        if why:
            assert reason in why
            raise Cancelled
        return pasted

    desk.job.paste = paste
    assert desk.prose(2000) == Prose(pasted, finished)
    assert "没有再问" in desk.told and "扩写过" not in desk.told


def test_the_books_template_wins_over_the_authors_which_wins_over_ours(desk):
    files.write_text(userdirs.config_dir() / "prompts" / "ping.md", "作者的")
    assert templates.render(desk.root, "ping", {}).material == "作者的"
    own = desk.root / templates.BOOK_FOLDER / "ping.md"
    own.write_bytes("这本书的固定说明\r\n＝＝＝ 材料 ＝＝＝\r\n{{ x }}".encode("gb18030"))
    prompt = templates.render(desk.root, "ping", {"x": "{{ 1 }}\n=== 材料 ==="})
    assert prompt == templates.Prompt("这本书的固定说明", "{{ 1 }}\n=== 材料 ===")


@pytest.mark.parametrize(
    "mistake", ["{{ breif }}", "{% if %}", "{{ brief.__class__.__mro__ }}", '{% include "../x" %}']
)
def test_a_mistake_in_a_template_is_explained_before_any_call(desk, model, mistake):
    files.write_text(desk.root / templates.BOOK_FOLDER / "story.md", mistake)
    with pytest.raises(UserError, match=r"story\.md 有误.*可用的变量有：brief"):
        desk.prose()
    assert not model.requests


@pytest.mark.parametrize(("name", "limit"), [("draft", 1800), ("extract", 1200)])
def test_fixed_instructions_stay_short(name, limit):
    stable = files.read_text(templates.source(None, name)).partition("=== 材料 ===")[0]
    assert 100 < tokens_in(stable) < limit
