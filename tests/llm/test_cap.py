"""The cap, against a server that bills as each provider documents and keeps its own account."""

import random
from contextlib import suppress
from dataclasses import dataclass

import pytest

from tests.llm.conftest import Facts
from tests.support.model_server import KEY, ModelServer, Reply
from tests.support.novelist import filler
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.llm import configure
from webnovel_tui.llm.gateway import ModelError
from webnovel_tui.llm.settings import OwnPrice
from webnovel_tui.storage import files, userconfig


@dataclass(frozen=True)
class Tariff:
    model: str
    # Yuan for a million tokens.
    input: float
    output: float
    thinking_output: float
    tokens_a_character: float
    thinks_unasked: bool = True
    # Whether `max_tokens` bounds the thinking too, and whether the thinking is sent.
    bounds_thinking: bool = True
    shows_thinking: bool = True
    states_cost: bool = False


TARIFFS = [
    Tariff("deepseek/deepseek-flash", 2, 8, 8, 0.6),
    Tariff("dashscope/qwen-plus", 0.8, 2, 8, 0.7, thinks_unasked=False, bounds_thinking=False),
    Tariff("dashscope/qwen3.8-flash", 1, 3, 3, 0.7, bounds_thinking=False),
    Tariff("moonshot/kimi-k2.6", 6, 27, 27, 0.6),
    Tariff("zai/glm-4.7", 4, 16, 16, 0.65),
    Tariff("openrouter/openai/gpt-5.4-mini", 5, 32, 32, 1.2, shows_thinking=False, states_cost=True),
]


class BillingServer(ModelServer):
    """Whatever it makes is billed, whether or not it arrives."""

    def __init__(self, tariff, chance):
        super().__init__()
        self.tariff, self.chance, self.billed = tariff, chance, 0.0

    def thinks(self, body):
        said = (
            body.get("enable_thinking"),
            body.get("reasoning", {}).get("enabled"),
            {"enabled": True, "disabled": False}.get(body.get("thinking", {}).get("type")),
        )
        return next((one for one in said if one is not None), self.tariff.thinks_unasked)

    def next_reply(self, request):
        self.requests.append(request)
        tariff, body, each = self.tariff, request.body, self.tariff.tokens_a_character
        mishap = self.chance.choice(["limited", "silent", "cut", "blank", *[""] * 6])
        if mishap == "limited":
            return Reply(status=429)
        room = body.get("max_tokens") or body.get("max_completion_tokens", 65_536)
        thought = self.chance.choice([300, 3000, 9000, 40_000]) * self.thinks(body)
        thought = min(thought, room if tariff.bounds_thinking else body.get("thinking_budget", 81_920))
        room -= thought * tariff.bounds_thinking
        whole = filler(self.chance.choice([300, 2000, 5000]))
        whole = (
            f'{{"summary": "{whole[:900]}"}}'.replace("\n", "") if "json" in request.text.lower() else whole
        )
        text = whole[: int(room / each)][: 150 if mishap == "cut" else None]
        read, written = round(len(request.text) * each) + 12, thought + int(len(text) * each)
        cost = (read * tariff.input + written * (tariff.thinking_output if thought else tariff.output)) / 1e6
        self.billed += cost
        if mishap == "silent":
            return Reply("", stall_at=0)
        usage = {"completion_tokens": written, "completion_tokens_details": {"reasoning_tokens": thought}}
        return Reply(
            " " * len(text) if mishap == "blank" else text,
            finish="stop" if text == whole else "length",
            reasoning="想" * int(thought / each) * tariff.shows_thinking,
            cut_at=150 if mishap == "cut" else None,
            chunk=2000,
            prompt_tokens=read,
            usage=usage | ({"cost": cost / 7.1} if tariff.states_cost else {}),
        )


@pytest.mark.parametrize("seed", range(48))
def test_the_bill_never_passes_the_cap(desk, monkeypatch, seed):
    chance, tariff = random.Random(seed), TARIFFS[seed % len(TARIFFS)]
    cap = round(tariff.thinking_output * chance.uniform(7000, 50_000) / 1e6, 3)
    userconfig.update("models", {"retry_seconds": 0, "idle_seconds": 0.1})
    if tariff.model != "dashscope/qwen-plus":
        configure.set_price(tariff.model, OwnPrice(input=tariff.input, output=tariff.output))
    configure.set_thinking({role: chance.choice(["auto", "on", "off"]) for role in ("writer", "extractor")})
    for_the_book = chance.random() < 0.5
    if for_the_book:
        files.write_text(desk.root / "book.toml", f'format = 1\ncost_cap = "¥{cap}"\n')
    with BillingServer(tariff, chance) as server:
        for name, value in {"MODEL": tariff.model, "API_BASE": server.url, "API_KEY": KEY}.items():
            monkeypatch.setenv(f"WEBNOVEL_{name}", value)
        run = desk.gateway(run_cap=f"¥{cap}")
        with pytest.raises(NeedsAuthor, match="上限"):
            for attempt in range(200):
                gateway, brief = desk.gateway() if for_the_book else run, filler(chance.choice([200, 4000]))
                with suppress(ModelError):
                    if attempt % 2:
                        gateway.structured(desk.call(brief, "extractor", attempt=attempt), Facts)
                    else:
                        gateway.prose(desk.call(brief, attempt=attempt), 2000)
    assert 0 < server.billed <= cap


def test_the_remainder_is_not_spent_on_a_reply_that_cannot_finish(desk, model, monkeypatch):
    monkeypatch.setenv("WEBNOVEL_MODEL", "deepseek/deepseek-flash")
    with pytest.raises(NeedsAuthor, match="上限"):
        desk.gateway(run_cap="3000 tokens").prose(desk.call(), 2000)
    assert not model.requests
    configure.set_thinking({"writer": "off"})
    model.script(filler(2000))
    assert desk.gateway(run_cap="3000 tokens").prose(desk.call(), 2000).finished
