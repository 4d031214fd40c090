import json

import pytest

from tests.support.model_server import KEY, MODEL, Reply
from tests.support.novelist import filler
from webnovel_tui.cli.main import main
from webnovel_tui.errors import NeedsAuthor, UsageError, UserError
from webnovel_tui.llm import configure, costs
from webnovel_tui.llm.money import Cap
from webnovel_tui.llm.settings import OwnPrice, Settings
from webnovel_tui.storage import files, userconfig

PRICE = OwnPrice(input=100, output=1000, cached=10)


def book_total(desk):
    return costs.total(Settings.load(), costs.charges(desk.root))


@pytest.mark.parametrize(
    ("text", "cap"),
    [
        ("￥５", Cap(5, "CNY")),
        ("5 元", Cap(5, "CNY")),
        ("$0.505", Cap(0.505, "USD")),
        ("¥0", Cap(0, "CNY")),
        ("200K Tokens", Cap(200_000, None)),
        ("50万token", Cap(500_000, None)),
        ("1,000 tokens", Cap(1000, None)),
    ],
)
def test_caps_are_read_as_people_write_them(text, cap):
    assert Cap.parse(text) == cap == Cap.parse(str(cap))


@pytest.mark.parametrize("text", ["5", "-5元", "$5 tokens", "nan元", "很多"])
def test_a_cap_without_one_clear_unit_is_refused(text):
    with pytest.raises(UsageError):
        Cap.parse(text)


def test_cost_follows_the_providers_count_with_cache_hits_cheaper(desk, model):
    configure.set_price(MODEL, PRICE)
    model.script(Reply("字" * 1000, prompt_tokens=2000, cached_tokens=1000))
    gateway = desk.gateway()
    assert gateway.estimate(desk.call(), 1000).money == pytest.approx(1.0012)
    gateway.prose(desk.call())
    assert str(gateway.spent) == str(book_total(desk)) == "2,700 tokens，¥0.81"
    userconfig.update("models", {"currency": "USD", "yuan_per_dollar": 8.1})
    assert book_total(desk).price == "$0.10"


def test_an_unknown_price_is_unknown_until_it_is_entered(desk, model):
    model.script(Reply("字" * 1000, prompt_tokens=1000))
    desk.prose()
    assert book_total(desk).price == "单价未知"
    with pytest.raises(NeedsAuthor, match="单价"):
        desk.gateway(run_cap="¥5").prose(desk.call(attempt=1))
    configure.set_price(MODEL, PRICE)
    assert book_total(desk).price == "¥0.80"


@pytest.mark.parametrize("cap", ["¥2", "2000 tokens", "¥0"])
def test_a_run_stops_before_the_call_that_would_pass_its_cap_and_resumes(desk, model, cap):
    configure.set_price(MODEL, PRICE)
    with pytest.raises(NeedsAuthor, match="停在调用之前"):
        desk.gateway(run_cap=cap).prose(desk.call(), 3000)
    assert not model.requests
    model.script(filler(3000))
    assert desk.gateway(run_cap="¥4").prose(desk.call(), 3000).finished
    assert 3900 < model.requests[0].body["max_tokens"] < 4000
    assert desk.gateway(run_cap=cap).prose(desk.call(), 3000).finished, "what is paid for is free to read"


def test_the_books_cap_counts_earlier_runs(desk, model):
    files.update_toml(desk.root / "book.toml", {"cost_cap": "4000 tokens"})
    model.script(filler(3000))
    desk.prose(3000)
    with pytest.raises(NeedsAuthor, match="这本书的上限"):
        desk.prose(3000, attempt=1)
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [("[roles.writer]\nrun_cap = '¥2'", "run_cap 写在了"), ("currency = 'RMB'", "只能是 'CNY', 'USD' 之一")],
)
def test_a_money_setting_that_cannot_apply_stops_the_run(desk, text, said):
    files.write_text(userconfig.path("models"), text)
    with pytest.raises(UserError, match=said):
        desk.gateway()


def test_a_server_that_ignores_the_limit_is_hung_up_on(desk, model):
    model.script(Reply(filler(9000), stall_at=8000))
    assert not desk.gateway(run_cap="2000 tokens").prose(desk.call()).finished
    assert model.requests[0].hung_up.wait(30)


def test_a_torn_line_in_the_ledger_costs_no_other(desk, model):
    desk.prose()
    with costs.path(desk.root).open("ab") as ledger:
        ledger.write('{"time":"2026-01-01T00:00:00","step":"起'.encode()[:-1])
    desk.prose(attempt=1)
    assert book_total(desk).calls == 2


def run(capsys, *words):
    code = main([*words, "--json"])
    return code, json.loads(capsys.readouterr().out)


def test_the_costs_command_groups_the_ledger(desk, model, capsys):
    desk.prose()
    code, report = run(capsys, "costs", "--book", str(desk.root), "--chapter", "８")
    assert (code, [group["step"] for group in report["groups"]], report["total"]["calls"]) == (
        0,
        ["draft"],
        1,
    )
    main(["costs", "--book", str(desk.root)])
    assert "第8章" in capsys.readouterr().out


def test_the_models_command_checks_each_model_once_and_shows_no_key(model, capsys):
    code, report = run(capsys, "models")
    assert (code, {role["model"] for role in report["roles"]}, model.requests) == (0, {MODEL}, [])
    code, report = run(capsys, "models", "--check")
    assert (code, report["checks"][0]["ok"], model.templates) == (0, True, ["ping"])
    model.script(Reply(status=401, error=f"bad key {KEY}"))
    assert main(["models", "--check"]) == 1
    said = "".join(capsys.readouterr())
    assert "不认这个密钥" in said
    assert KEY not in said


def test_the_models_command_lists_what_the_provider_offers(model, only_the_endpoint, capsys):
    model.listing = Reply(body={"data": [{"id": "novelist"}]})
    code, report = run(capsys, "models", "--list")
    assert (code, list(report["offered"].values())) == (0, [{"models": ["novelist"], "trouble": ""}])


def test_checking_with_no_model_fails_with_advice(capsys):
    assert (main(["models"]), main(["models", "--check"])) == (0, 1)
    assert "WEBNOVEL_MODEL" in capsys.readouterr().out
