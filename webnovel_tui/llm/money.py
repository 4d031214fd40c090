"""Prices, sums and caps."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from webnovel_tui.errors import UsageError
from webnovel_tui.i18n import t

Currency = Literal["CNY", "USD"]
SIGNS: dict[Currency, str] = {"CNY": "¥", "USD": "$"}
_CAP = re.compile(r"([¥$]?)(\d{1,12}(?:\.\d+)?)([km万]?)(元|块|rmb|cny|美元|usd|tokens?|)")
_SCALES = {"": 1, "k": 1e3, "万": 1e4, "m": 1e6}


def tokens_in(text: str) -> int:
    """A guess before the provider has counted: a token a Chinese character, and one for three ASCII."""
    plain = len(text.encode("ascii", "ignore"))
    return len(text) - plain + (plain + 2) // 3


def parse_typed_number(text: str) -> float | None:
    """An amount as an input method types it: ２．５, 2。5 or ¥2.5."""
    plain = unicodedata.normalize("NFKC", text).replace("。", ".").strip(" ¥$元")
    return float(plain) if re.fullmatch(r"\d{1,9}(?:\.\d*)?|\.\d+", plain) else None


def amount(value: float, currency: Currency) -> str:
    decimals = 4 if 0 < value < 0.01 else 2
    return f"{SIGNS[currency]}{value:,.{decimals}f}"


@dataclass(frozen=True)
class Price:
    """For a million tokens."""

    input: float
    output: float
    cached: float
    currency: Currency = "USD"
    # The output price of a whole reply that includes thinking, where that is higher.
    thinking: float = 0
    # From a general list, which may not hold for this address.
    estimated: bool = False

    def of(self, prompt: int, reply: int, cached: int = 0, *, thought: bool = False) -> float:
        output = max(self.output, self.thinking) if thought else self.output
        return ((prompt - cached) * self.input + cached * self.cached + reply * output) / 1e6


@dataclass(frozen=True)
class Total:
    """What some calls cost, or will. `money` leaves out the `unpriced` ones."""

    currency: Currency
    calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    money: float = 0
    unpriced: int = 0

    def __add__(self, other: "Total") -> "Total":
        return Total(
            self.currency,
            calls=self.calls + other.calls,
            prompt_tokens=self.prompt_tokens + other.prompt_tokens,
            reply_tokens=self.reply_tokens + other.reply_tokens,
            money=self.money + other.money,
            unpriced=self.unpriced + other.unpriced,
        )

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens

    @property
    def price(self) -> str:
        known = amount(self.money, self.currency)
        if not self.unpriced:
            return known
        return t("llm.partly_priced", money=known) if self.money else t("llm.unpriced")

    @property
    def short(self) -> str:
        """Money, or tokens while a price is unknown."""
        return f"{self.tokens:,} tokens" if self.unpriced else self.price

    def __str__(self) -> str:
        return t("llm.total", tokens=self.tokens, price=self.price)


@dataclass(frozen=True)
class Cap:
    limit: float
    # None for a cap in tokens.
    currency: Currency | None

    @classmethod
    def parse(cls, text: str) -> "Cap":
        """`¥5`, `5元`, `$0.50`, `200k tokens` or `50万token`. A bare number could mean any of them."""
        found = _CAP.fullmatch(re.sub(r"[\s,]", "", unicodedata.normalize("NFKC", text)).lower())
        if not found or bool(found[1]) == bool(found[4]):
            raise UsageError("llm.bad_cap", text=text)
        unit, limit = found[1] or found[4], float(found[2]) * _SCALES[found[3]]
        if unit.startswith("token"):
            return cls(limit, None)
        return cls(limit, "USD" if unit in ("$", "美元", "usd") else "CNY")

    def show(self, value: float) -> str:
        return amount(value, self.currency) if self.currency else f"{value:,.0f} tokens"

    def __str__(self) -> str:
        """As `parse` reads it, with nothing rounded away."""
        if self.currency and self.limit != round(self.limit, 2):
            return f"{SIGNS[self.currency]}{self.limit:f}".rstrip("0")
        return self.show(self.limit)
