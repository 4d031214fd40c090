"""Edit the author's model settings, and test a connection."""

from dataclasses import dataclass
from typing import Any

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm import templates
from webnovel_tui.llm.budget import Budget
from webnovel_tui.llm.exchange import Call, Exchange
from webnovel_tui.llm.faults import ModelError
from webnovel_tui.llm.journal import Journal, Turn
from webnovel_tui.llm.listener import Clock
from webnovel_tui.llm.money import SIGNS, parse_typed_number
from webnovel_tui.llm.parameters import Parameters
from webnovel_tui.llm.settings import DEFAULT, TOPIC, Connection, OwnPrice, Settings
from webnovel_tui.storage import userconfig


@dataclass(frozen=True)
class ConnectionTest:
    model: str
    ok: bool
    seconds: float
    error: str = ""

    def __str__(self) -> str:
        return self.error or t("llm.works", model=self.model, seconds=self.seconds)


def check_connection(connection: Connection, job: Job) -> ConnectionTest:
    """One small call, with no retries. It first forgets which parameters the model has refused."""
    if connection.pasted:
        return ConnectionTest(connection.label, ok=True, seconds=0)
    Parameters(connection).forget()
    call, clock = Call("test", "ping", {}, None, size=20), Clock(None)
    journal = Journal(None, call.template, templates.render(None, call.template, {}), attempt=0)
    budget = Budget(None, Settings.load().model_copy(update={"retries": 0}), None)
    try:
        Exchange(call, [connection], journal, job, budget, clock).ask(Turn(), call.size)
    except ModelError as error:
        return ConnectionTest(connection.model, ok=False, seconds=clock.used, error=str(error))
    return ConnectionTest(connection.model, ok=True, seconds=clock.used)


def change(**changes: Any) -> None:
    userconfig.update(TOPIC, changes)


def save(connection: Connection, name: str = "") -> str:
    """Replace the connection `name`, or add one. The first becomes every role's default."""
    connection.check()
    settings = Settings.load()
    if not name:
        other = settings.models.get(connection.model)
        other_address = other is not None and other.api_base != connection.api_base
        name = connection.identity if other_address else connection.model
    fields = {field: getattr(connection, field) or None for field in ("model", "api_base", "api_key")}
    change(models={name: fields}, roles={DEFAULT: {"model": settings.default_name or name}})
    return name


def remove(name: str) -> None:
    roles = {
        role: {field: None for field, used in chosen if used == name and field != "thinking"}
        for role, chosen in Settings.load().roles.items()
    }
    change(models={name: None}, roles=roles)


def assign(role: str, model: str, fallback: str) -> None:
    change(roles={role: {"model": model or None, "fallback": fallback or None}})


def set_thinking(chosen: dict[str, str]) -> None:
    """`chosen` is by role. Only changes are saved, so the other roles keep following the defaults."""
    settings = Settings.load()
    change(roles={role: {"thinking": one} for role, one in chosen.items() if one != settings.thinking(role)})


def parse_price(values: dict[str, str]) -> OwnPrice | None:
    """Parse the price form. Returns None if every field is blank."""
    typed = {name: values[name] for name in ("input", "output", "cached")}
    if not any(typed.values()):
        return None
    numbers = {name: parse_typed_number(text) for name, text in typed.items() if text or name != "cached"}
    if None in numbers.values():
        raise UserError("llm.bad_price")
    return OwnPrice.model_validate(numbers | {"currency": values["currency"]})


def set_price(model: str, price: OwnPrice | None) -> None:
    change(prices={model: price.model_dump() if price else None})


def price_label(settings: Settings, model: str, host: str = "") -> str:
    price = settings.price(model, host=host)
    if price is None:
        return t("llm.unpriced")
    if not (price.input or price.output):
        return t("llm.free")
    both = (settings.convert(each, price.currency, settings.currency) for each in (price.input, price.output))
    amounts = " / ".join(f"{SIGNS[settings.currency]}{round(n, 2):g}" for n in both)
    return t("llm.about_per_million" if price.estimated else "llm.per_million", price=amounts)


def key_label(connection: Connection) -> str:
    """Where the key comes from, and never the key."""
    if connection.key:
        return t("llm.key_set" if connection.api_key else "llm.key_from_environment")
    return "" if connection.pasted else t("llm.key_none")
