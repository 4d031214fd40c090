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
# Defaults with no past calls: thinking as a multiple of the reply, and the fewest tokens reserved for it.
_USUAL_THINKING = 1.5
_LEAST_THINKING = 4000
# The most provider tokens for each token that we count. Claude's figure also covers cache writes.
_CHINESE_RATIO, _USUAL_RATIO, _CLAUDE_RATIO = 1.0, 1.25, 2.0
_FRAMING_TOKENS = 32
# Safety margins over the largest sizes seen.
_PROMPT_MARGIN, _THINKING_MARGIN = 1.1, 1.2


@dataclass(frozen=True)
class Forecast:
    """`likely` is the estimate shown to the author. The `most_` fields are the worst case, for caps."""

    likely: Charge
    most_prompt: int
    most_answer: int
    most_thinking: int

    @property
    def most_reply(self) -> int:
        return self.most_answer + self.most_thinking


def _worst_token_ratio(connection: Connection) -> float:
    if "claude" in connection.model:
        return _CLAUDE_RATIO
    return _CHINESE_RATIO if connection.service in ("deepseek", "qwen", "kimi", "glm") else _USUAL_RATIO


def _median_or(ratios: Sequence[float], otherwise: float) -> float:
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
    prompts = [one.prompt_tokens / one.our_prompt for one in past[-_SAMPLES:]]
    answers = [(one.reply_tokens - one.thinking_tokens) / one.our_reply for one in alike]
    thoughts = [one.thinking_tokens / one.our_reply for one in alike]
    if thinks is None:
        thinks = thinking.is_expected(connection, wanted, refusals(connection))
    likely = Charge(
        model=connection.model, host=connection.host, prompt_tokens=round(prompt * _median_or(prompts, 1))
    )
    cached = _median_or([one.cached_tokens / (one.prompt_tokens or 1) for one in alike], 0)
    likely.cached_tokens = round(likely.prompt_tokens * cached)
    likely.thinking_tokens = round(reply * _median_or(thoughts, _USUAL_THINKING if thinks else 0))
    likely.reply_tokens = round(reply * _median_or(answers, 1)) + likely.thinking_tokens
    worst_ratio = max([_worst_token_ratio(connection), *(_PROMPT_MARGIN * ratio for ratio in prompts)])
    unmeasured = max(_LEAST_THINKING, likely.thinking_tokens) if thinks else 0
    return Forecast(
        likely,
        most_prompt=ceil(prompt * worst_ratio) + _FRAMING_TOKENS,
        most_answer=ceil(reply * max([1.0, *answers])),
        most_thinking=ceil(_THINKING_MARGIN * max(one.thinking_tokens for one in alike))
        if alike
        else unmeasured,
    )
