"""A run's options, validated before any model call."""

import re
import unicodedata
from dataclasses import dataclass, replace

from webnovel_tui.errors import UsageError
from webnovel_tui.llm.money import Cap

STAGES = ("cocreate", "write", "review", "rewrite", "deliver")
DEFAULT_STAGES = STAGES[1:]
MAX_PROMPT = 20_000
MAX_ROUNDS = 10
RECENT = 20
_UNITS = {"ms": 0.001, "小时": 3600, "h": 3600, "分钟": 60, "分": 60, "min": 60, "m": 60, "秒": 1, "s": 1}
_PART = rf"(\d{{1,9}}(?:\.\d+)?)({'|'.join(_UNITS)})"


@dataclass(frozen=True)
class Scope:
    """Which chapters the stages are about. 0 leaves a bound open."""

    write_to: int = 0
    days: int = 0
    first: int = 0
    last: int = 0
    # Of the chapters that no run wrote, only the latest so many are reviewed.
    recent: int = 0

    @property
    def named(self) -> bool:
        """Whether the author gave a range of chapters."""
        return bool(self.first or self.last)

    def includes(self, number: int) -> bool:
        return self.first <= number <= (self.last or number)


@dataclass(frozen=True)
class Options:
    stages: tuple[str, ...] = DEFAULT_STAGES
    scope: Scope = Scope()
    prompt: str = ""
    # Seconds to wait for the model, per chapter, in review and rewrite. 0 uses the stage's default.
    budget: float = 0
    role: str = "writer"
    cap: str = ""
    # How often a blocker may be mended, or a chapter rewritten, before it is left to the author.
    rounds: int = 3
    restart: bool = False
    # For the next chapter that is drafted.
    note: str | None = None

    def __post_init__(self) -> None:
        parse_stages(",".join(self.stages))
        if self.scope.last and self.scope.first > self.scope.last:
            raise UsageError("pipeline.backwards", first=self.scope.first, last=self.scope.last)
        if len(self.prompt) > MAX_PROMPT:
            raise UsageError("pipeline.prompt_too_long", limit=MAX_PROMPT)
        if not 1 <= self.rounds <= MAX_ROUNDS:
            raise UsageError("pipeline.bad_rounds", limit=MAX_ROUNDS)
        if self.cap:
            Cap.parse(self.cap)
        # A run that writes a few chapters should not pay to review the whole book before them.
        recent = RECENT if "write" in self.stages else 0
        object.__setattr__(self, "scope", replace(self.scope, recent=recent))


def parse_stages(text: str) -> tuple[str, ...]:
    names = tuple(re.findall(r"[^\s,、;]+", unicodedata.normalize("NFKC", text).lower()))
    wrong = [name for name in names if name not in STAGES]
    if wrong or not names:
        raise UsageError("pipeline.unknown_stage", name=",".join(wrong), known=",".join(STAGES))
    if twice := [name for name in names if names.count(name) > 1]:
        raise UsageError("pipeline.stage_twice", name=twice[0])
    return names


def parse_duration(text: str) -> float:
    """`90s`, `5m`, `1h30m` or `5分钟`, in seconds. A bare number is seconds."""
    plain = "".join(unicodedata.normalize("NFKC", text).lower().split())
    if re.fullmatch(r"[\d.]+", plain):
        plain += "s"
    if not re.fullmatch(f"(?:{_PART})+", plain):
        raise UsageError("pipeline.bad_duration", text=text)
    return sum(float(amount) * _UNITS[unit] for amount, unit in re.findall(_PART, plain))
