"""How many tokens a call will take, going by this book's own past calls to the same model."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from statistics import median

from webnovel_tui.llm import costs, thinking
from webnovel_tui.llm.costs import Charge
from webnovel_tui.llm.parameters import refusals
from webnovel_tui.llm.settings import Connection, Settings

_SAMPLES = 12
# Until there are calls to go by: thinking, as a multiple of the reply, and the least room for it.
_USUAL_THINKING = 1.5
_LEAST_THINKING = 4000
# The most tokens that a tokenizer makes of what we count as one. Claude's also covers writing to its cache.
_THRIFTY, _USUAL, _CLAUDE = 1.0, 1.25, 2.0
_FRAMING_TOKENS = 32


@dataclass(frozen=True)
class Forecast:
    """`likely` is for the author. The rest is what a cap must have room for."""

    likely: Charge
    most_prompt: int
    most_answer: int
    most_thinking: int

    @property
    def most_reply(self) -> int:
        return self.most_answer + self.most_thinking


def _most_a_token(connection: Connection) -> float:
    if "claude" in connection.model:
        return _CLAUDE
    return _THRIFTY if connection.service in ("deepseek", "qwen", "kimi", "glm") else _USUAL


def _middle(ratios: Sequence[float], otherwise: float) -> float:
    return median(ratios) if ratios else otherwise


def forecast(
    settings: Settings,
    root: Path | None,
    connection: Connection,
    role: str,
    prompt: int,
    reply: int,
    thinks: bool | None = None,
) -> Forecast:
    """`prompt` and `reply` are by our own count, of about a token a character."""
    wanted = settings.thinking(role)
    past = [
        one
        for one in costs.recent(root)
        if one.model == connection.model and one.our_prompt and not one.guessed
    ]
    alike = [one for one in past if (one.role, one.thinking) == (role, wanted) and one.our_reply][-_SAMPLES:]
    read = [one.prompt_tokens / one.our_prompt for one in past[-_SAMPLES:]]
    answers = [(one.reply_tokens - one.thinking_tokens) / one.our_reply for one in alike]
    thoughts = [one.thinking_tokens / one.our_reply for one in alike]
    if thinks is None:
        thinks = thinking.is_expected(connection, wanted, refusals(connection))
    likely = Charge(
        model=connection.model, host=connection.host, prompt_tokens=round(prompt * _middle(read, 1))
    )
    cached = _middle([one.cached_tokens / (one.prompt_tokens or 1) for one in alike], 0)
    likely.cached_tokens = round(likely.prompt_tokens * cached)
    likely.thinking_tokens = round(reply * _middle(thoughts, _USUAL_THINKING * thinks))
    likely.reply_tokens = round(reply * _middle(answers, 1)) + likely.thinking_tokens
    dearest = max([_most_a_token(connection), *(1.1 * ratio for ratio in read)])
    unmeasured = max(_LEAST_THINKING, likely.thinking_tokens) * thinks
    return Forecast(
        likely,
        most_prompt=ceil(prompt * dearest) + _FRAMING_TOKENS,
        most_answer=ceil(reply * max([1.0, *answers])),
        most_thinking=ceil(1.2 * max(one.thinking_tokens for one in alike)) if alike else unmeasured,
    )
