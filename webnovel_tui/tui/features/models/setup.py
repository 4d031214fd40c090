"""The model set-up dialogs: providers, keys, roles, prices and caps."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import TypeVar, get_args

from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.book.config import BOOK_CAP
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm import configure, costs, model_list, transport
from webnovel_tui.llm.money import Cap, parse_typed_number
from webnovel_tui.llm.providers import PASTE, PROVIDERS, Provider, provider_of
from webnovel_tui.llm.settings import (
    DEFAULT,
    TOPIC,
    Connection,
    Role,
    Settings,
    Thinking,
    overrides,
    role_label,
)
from webnovel_tui.storage import userconfig
from webnovel_tui.tui.shell.feature import writable
from webnovel_tui.tui.shell.form import Field, Values
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Dialog
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import MUTED, line, pad

T = TypeVar("T")
MenuAction = Callable[[], Awaitable[object]]
_OWN_ADDRESS = ("compatible", "ollama")


async def set_up(ide: Ide) -> None:
    if not Settings.load().models and "model" not in overrides() and not await add_model(ide):
        return
    at = ""
    while True:
        entries = await ide.compute(partial(_menu, ide))
        rows = [row for row, _ in entries.values()]
        note = t("llm.overridden", model=overrides()["model"]) if "model" in overrides() else ""
        at = await ide.choose(t("llm.setup"), rows, note, at, filterable=False)
        if not at:
            return
        _, action = entries[at]
        await action()
        ide.changed()


def _menu(ide: Ide) -> dict[str, tuple[Row, MenuAction]]:
    settings, entries = Settings.load(), {}

    def offer(key: str, action: MenuAction, label: str, value: str = "", detail: str = "") -> None:
        entries[key] = (Row(line(pad(label, 16), (value, MUTED), gap="  "), key, detail, id=key), action)

    for name, connection in settings.models.items():
        price = configure.price_label(settings, connection.model, connection.host)
        detail = "  ".join(filter(None, (connection.address, price)))
        offer(
            f"model {name}",
            partial(manage, ide, name),
            _display_name(name),
            configure.key_label(connection),
            detail,
        )
    offer("add", partial(add_model, ide), t("llm.add"), detail=t("llm.kept_at", path=userconfig.path(TOPIC)))
    if len(settings.models) > 1:
        for role in (DEFAULT, *settings.role_names):
            own = settings.roles.get(role, Role())
            first = own.model or (settings.default_name if role == DEFAULT else "")
            chosen = (_display_name(first) or t("llm.as_default"), _display_name(own.fallback))
            label, value = t("llm.role_row", role=role_label(role)), " → ".join(filter(None, chosen))
            offer(f"role {role}", partial(assign_role, ide, role), label, value, t("llm.roles_about"))
        offer("new role", partial(assign_role, ide, ""), t("llm.new_role"), detail=t("llm.new_role_about"))
    off = [role_label(role) for role in settings.role_names if settings.thinking(role) == "off"]
    summary = f"{t('llm.thinking_off')}: {t('story.comma').join(off)}" if off else ""
    offer("thinking", partial(set_thinking, ide), t("llm.thinking_title"), summary, t("llm.thinking_about"))
    offer("caps", partial(set_caps, ide), t("llm.caps"), settings.run_cap, t("llm.caps_about"))
    return entries


def _display_name(name: str) -> str:
    return t("llm.provider_paste") if name == PASTE else name


async def add_model(ide: Ide) -> bool:
    rows = [Row(t(f"llm.provider_{each.id}"), each, _about(each)) for each in PROVIDERS.values()]
    provider: Provider | None = await ide.choose(t("llm.choose_provider"), rows, filterable=False)
    if provider is None:
        return False
    if provider.id == PASTE:
        configure.save(Connection(model=PASTE))
        ide.notify(t("llm.paste_ready"))
        return True
    return await _connect(ide, provider, {"model": "", "api_base": provider.api_base})


def _about(provider: Provider) -> str:
    if provider.key_page:
        return t("llm.get_key", page=provider.key_page, variable=provider.key_variable)
    return t(f"llm.about_{provider.id}")


async def _choose_model(ide: Ide, connection: Connection, prefix: str) -> str | None:
    """Empty if the name must be typed, and None if the author backs out."""

    def rows(job: Job) -> tuple[list[Row], str]:
        settings, offer = Settings.load(), model_list.offered(connection)
        labels = {
            name: configure.price_label(settings, prefix + name, connection.host) for name in offer.models
        }
        found = [Row(line(pad(name, 28), (price, MUTED)), name) for name, price in labels.items()]
        return found, offer.error

    answer = await ide.dialog(ConnectionWaitDialog(ide, t("llm.asking_for_models"), connection, rows))
    if answer is None:
        return None
    found, error = answer
    if not found:
        return ""
    choices = [found[0], Row(t("llm.other_model"), ""), *found[1:]]
    about = error or t("llm.choose_model_about")
    chosen: str | None = await ide.choose(t("llm.choose_model"), choices, about, filterable=True)
    return chosen


async def _connect(ide: Ide, provider: Provider | None, values: Values, name: str = "") -> bool:
    """Ask for, save and test a connection until it works or the author cancels. True if one is saved."""
    prefix = f"{provider.prefix}/" if provider else ""
    own_address = provider is not None and provider.id in _OWN_ADDRESS

    def connection(given: Values) -> Connection:
        typed = given["model"]
        # OpenRouter's own names begin with a vendor, and a relay's may too.
        if not own_address and prefix != "openrouter/":
            typed = typed.removeprefix(prefix)
        return Connection(model=(prefix + typed) or "?", api_base=given["api_base"], api_key=given["api_key"])

    transport.prepare()
    message, must_name = _about(provider) if provider else "", provider is None
    while True:
        fields = [
            Field("api_key", t("llm.key"), values.get("api_key", ""), t("llm.key_hint"), secret=True),
            Field("model", t("llm.model"), values["model"], t("llm.model_hint"), required=must_name),
            Field(
                "api_base",
                t("llm.address"),
                values["api_base"],
                "" if own_address else t("llm.address_hint"),
                required=own_address,
            ),
        ]
        title = t(f"llm.provider_{provider.id}") if provider else name
        typed = await ide.form(title, fields, message, lambda given: connection(given).check())
        if typed is None:
            return bool(name)
        values = typed
        if not typed["model"]:
            chosen = await _choose_model(ide, connection(typed), prefix)
            values, must_name = typed | {"model": chosen or ""}, chosen == ""
            if not chosen:
                message = t("llm.type_model") if must_name else message
                continue
        name = configure.save(connection(values), name)
        if not (message := await _test(ide, name)):
            return True


class ConnectionWaitDialog(Dialog[T]):
    """Open while a request runs. Without it the author could be typing when the next dialog opens."""

    def __init__(self, ide: Ide, title: str, connection: Connection, work: Callable[[Job], T]) -> None:
        super().__init__(title)
        self.ide, self.connection, self.work = ide, connection, work

    def body(self) -> Iterable[Widget]:
        yield Static(line(self.connection.label.rstrip("/"), (self.connection.address, MUTED)))

    def on_mount(self) -> None:
        self.ide.spawn(self._run_job, self)

    async def _run_job(self) -> None:
        try:
            self.answer(await self.ide.job(self.heading, self.work))
        except UserError:
            self.answer(None)
            raise


async def _test(ide: Ide, name: str) -> str:
    """Test a connection, and return the error message if it fails."""
    connection = Settings.load().models[name]
    trial = await ide.dialog(
        ConnectionWaitDialog(
            ide, t("llm.testing"), connection, partial(configure.check_connection, connection)
        )
    )
    if trial and trial.ok:
        ide.notify(str(trial))
    return trial.error if trial else ""


async def manage(ide: Ide, name: str) -> None:
    connection = Settings.load().models[name]
    offered = ("default", "remove") if connection.pasted else ("test", "change", "price", "default", "remove")
    wanted = await ide.choose(_display_name(name), {each: t(f"llm.manage_{each}") for each in offered})
    if wanted == "test" and (error := await _test(ide, name)):
        await ide.view(name, error)
    elif wanted == "change":
        provider = provider_of(connection.model, connection.api_base)
        model = connection.model.removeprefix(f"{provider.prefix}/" if provider else "")
        values = {"model": model, "api_base": connection.api_base, "api_key": connection.api_key}
        await _connect(ide, provider, values, name)
    elif wanted == "price":
        await set_price(ide, connection.model)
    elif wanted == "default":
        configure.change(roles={DEFAULT: {"model": name}})
    elif wanted == "remove" and await ide.confirm(
        t("llm.remove_question", name=_display_name(name)), danger=True
    ):
        configure.remove(name)


async def assign_role(ide: Ide, role: str) -> None:
    settings = Settings.load()
    own, names = settings.roles.get(role, Role()), {name: _display_name(name) for name in settings.models}
    if role == DEFAULT:
        models, fallbacks = names, {"": t("llm.no_fallback")} | names
    else:
        models = fallbacks = {"": t("llm.as_default")} | names
    fields = [
        Field("model", t("llm.model"), own.model, choices=models),
        Field("fallback", t("llm.fallback"), own.fallback, choices=fallbacks),
    ]
    if not role:
        fields.insert(0, Field("role", t("llm.role"), required=True))
    if values := await ide.form(role_label(role) or t("llm.new_role"), fields, t("llm.roles_about")):
        configure.assign(role or values["role"], values["model"], values["fallback"])


async def set_thinking(ide: Ide) -> None:
    settings = Settings.load()
    choices = {one: t(f"llm.thinking_{one}") for one in get_args(Thinking)}
    fields = [
        Field(role, role_label(role), settings.thinking(role), choices=choices)
        for role in settings.role_names
    ]
    if values := await ide.form(t("llm.thinking_title"), fields, t("llm.thinking_about")):
        configure.set_thinking(values)


def _currency_field(value: str) -> Field:
    return Field(
        "currency", t("llm.currency"), value, choices={"CNY": t("llm.yuan"), "USD": t("llm.dollars")}
    )


async def set_price(ide: Ide, model: str) -> None:
    settings = Settings.load()
    own = settings.prices.get(model)
    known = {name: f"{value:g}" for name, value in own or () if isinstance(value, float)}
    fields = [
        Field(name, t(f"llm.price_{name}"), known.get(name, "")) for name in ("input", "output", "cached")
    ]
    about = t("llm.price_about", price=configure.price_label(settings, model))
    currency = _currency_field(own.currency if own else settings.currency)
    if values := await ide.form(model, [*fields, currency], about, configure.parse_price):
        configure.set_price(model, configure.parse_price(values))
        ide.changed()


def _parse_caps(values: Values) -> dict[str, Cap | None]:
    if not parse_typed_number(values["rate"]):
        raise UserError("llm.bad_rate")
    return {name: Cap.parse(values[name]) if values.get(name) else None for name in ("run", "book")}


async def set_caps(ide: Ide) -> None:
    settings, root = Settings.load(), ide.project.book.root if writable(ide) else None
    fields = [Field("run", t("llm.cap_run"), settings.run_cap, t("llm.cap_hint"))]
    if root:
        fields.append(Field("book", t("llm.cap_book"), costs.book_cap_text(root), t("llm.cap_hint")))
    fields += [
        _currency_field(settings.currency),
        Field("rate", t("llm.rate"), f"{settings.yuan_per_dollar:g}"),
    ]
    if values := await ide.form(t("llm.caps"), fields, t("llm.caps_about"), _parse_caps):
        caps = _parse_caps(values)
        run_cap = str(caps["run"]) if caps["run"] else None
        configure.change(
            run_cap=run_cap, currency=values["currency"], yuan_per_dollar=parse_typed_number(values["rate"])
        )
        if root and values["book"] != costs.book_cap_text(root):
            ide.project.book.update_config({BOOK_CAP: str(caps["book"]) if caps["book"] else None})
        ide.changed()
