"""The cost log: one JSON line for each model call, stored in the book, and totals over it."""

from collections.abc import Callable, Iterable
from datetime import date, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import BOOK_CAP
from webnovel_tui.i18n import t, t_or
from webnovel_tui.llm.money import Cap, Currency, Total
from webnovel_tui.llm.settings import Settings
from webnovel_tui.storage import fence, files, userdirs
from webnovel_tui.storage.layout import Layout

_RECENT_BYTES = 50_000
GROUPINGS = ("chapter", "step", "model", "day")


class Charge(BaseModel):
    time: datetime = Field(default_factory=lambda: datetime.now().replace(microsecond=0))
    step: str = ""
    chapter: int | None = None
    role: str = ""
    model: str
    prompt_tokens: int = 0
    cached_tokens: int = 0
    reply_tokens: int = 0
    # Included in `reply_tokens`.
    thinking_tokens: int = 0
    # Included in `prompt_tokens`: those written to the provider's cache, which cost a quarter more.
    stored_tokens: int = 0
    # The counts are our estimate: the provider reported no usage, as when a reply is cut short.
    guessed: bool = False
    # The most extra tokens that the provider may have billed. Caps count them.
    unseen_prompt: int = 0
    unseen_reply: int = 0
    money: float | None = None
    currency: Currency = "USD"
    # `money` is the provider's own figure.
    billed: bool = False
    host: str = ""
    # For later forecasts: the role's thinking setting, and the sizes that we expected.
    thinking: str = ""
    our_prompt: int = 0
    our_reply: int = 0
    # The path of the prompt and reply, relative to the book.
    journal: str = ""

    @property
    def day(self) -> date:
        return self.time.date()

    def priced(self, settings: Settings) -> "Charge":
        """Fill in a missing `money` at current prices, so a price entered later covers earlier calls."""
        if self.money is not None:
            return self
        if not (price := settings.price(self.model, self.prompt_tokens, self.host, self.time)):
            return self
        prompt = self.prompt_tokens + self.stored_tokens // 4
        money = price.of(prompt, self.reply_tokens, self.cached_tokens, thought=self.thinking_tokens > 0)
        return self.model_copy(update={"money": money, "currency": price.currency})

    def at_worst(self) -> "Charge":
        if not (self.unseen_prompt or self.unseen_reply):
            return self
        tokens = {
            "prompt_tokens": self.prompt_tokens + self.unseen_prompt,
            "reply_tokens": self.reply_tokens + self.unseen_reply,
            "thinking_tokens": self.thinking_tokens + self.unseen_reply,
        }
        return self.model_copy(update=tokens | {"money": None})


def path(root: Path | None) -> Path:
    return Layout(root).costs if root else userdirs.config_dir() / "costs.jsonl"


def record(root: Path | None, charge: Charge) -> None:
    files.append_line(path(root), charge)


def charges(root: Path | None) -> list[Charge]:
    return _parsed(files.bytes_if_any(path(root)))


def recent(root: Path | None) -> list[Charge]:
    """The last hundred or so charges. Only the end of the log is read."""
    return _recent(path(root), files.stamp(path(root)))


@lru_cache(maxsize=2)
def _recent(log: Path, stamp: str) -> list[Charge]:
    if not stamp or not fence.admits(log):
        return []
    with files.reading(log), log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _RECENT_BYTES))
        return _parsed(file.read())


def _parsed(lines: bytes) -> list[Charge]:
    found = []
    for line in lines.splitlines():
        try:
            # A power cut can leave half a line, with the next charge appended to it.
            found.append(Charge.model_validate_json(line[max(0, line.rfind(b'{"time"')) :]))
        except ValidationError:
            continue
    return found


def charges_by_current_chapter(book: Book) -> list[Charge]:
    """Charges with current chapter numbers, found by the chapter id in the journal's path. 0 if deleted."""
    found, numbers, work = charges(book.root), book.identities.numbers, book.paths.relative(book.paths.work)
    for charge in found:
        folder, inside, _ = charge.journal.removeprefix(f"{work}/").partition("/")
        if charge.chapter and inside and charge.journal.startswith(work):
            charge.chapter = numbers.get(folder, 0)
    return found


def total(settings: Settings, items: Iterable[Charge]) -> Total:
    paid = [item.priced(settings) for item in items if item.prompt_tokens or item.reply_tokens]
    return Total(
        currency=settings.currency,
        calls=len(paid),
        prompt_tokens=sum(item.prompt_tokens for item in paid),
        reply_tokens=sum(item.reply_tokens for item in paid),
        money=sum(settings.convert(item.money or 0, item.currency, settings.currency) for item in paid),
        unpriced=sum(item.money is None for item in paid),
    )


_GROUP_KEYS: dict[str, Callable[[Charge], object]] = {
    "chapter": lambda charge: charge.chapter,
    "step": lambda charge: charge.step,
    "model": lambda charge: charge.model,
    "day": lambda charge: charge.day,
    "journal": lambda charge: charge.journal,
}


def grouped(items: Iterable[Charge], by: str) -> dict[Any, list[Charge]]:
    groups: dict[Any, list[Charge]] = {}
    for item in items:
        groups.setdefault(_GROUP_KEYS[by](item), []).append(item)
    return groups


def label(book: Book, by: str, value: Any) -> str:
    if by == "chapter":
        if value is None:
            return t("llm.no_chapter")
        return book.label(value) if value else t("llm.gone_chapter")
    return t_or(f"llm.step_{value}", value) if by == "step" else str(value)


def book_cap_text(root: Path | None) -> str:
    return str(files.toml_if_any(Layout(root).config).get(BOOK_CAP, "")).strip() if root else ""


def book_cap(root: Path | None) -> Cap | None:
    return Cap.parse(text) if (text := book_cap_text(root)) else None
