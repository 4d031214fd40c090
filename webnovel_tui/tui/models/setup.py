"""Choosing providers, keys, roles, prices and caps."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial

from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.book import userconfig
from webnovel_tui.book.config import BOOK_CAP
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.llm import catalogue, configure, costs, transport
from webnovel_tui.llm.money import Cap, written_number
from webnovel_tui.llm.providers import PASTE, PROVIDERS, Provider, provider_of
from webnovel_tui.llm.settings import DEFAULT, TOPIC, Connection, Role, Settings, overrides, role_label
from webnovel_tui.tui.feature import writable
from webnovel_tui.tui.ide import Ide
from webnovel_tui.tui.screens.dialogs import Dialog
from webnovel_tui.tui.screens.form import Field, Values
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import MUTED, line, pad

Step = Callable[[], Awaitable[object]]
_OWN_ADDRESS = ("compatible", "ollama")


async def set_up(ide: Ide) -> None:
    if not Settings.load().models and "model" not in overrides() and not await add(ide):
        return
    at = ""
    while True:
        steps = await ide.compute(partial(_menu, ide))
        rows = [row for row, _ in steps.values()]
        note = t("llm.overridden", model=overrides()["model"]) if "model" in overrides() else ""
        at = await ide.choose(t("llm.setup"), rows, note, at, filterable=False)
        if not at:
            return
        await steps[at][1]()
        ide.changed()


def _menu(ide: Ide) -> dict[str, tuple[Row, Step]]:
    settings, steps = Settings.load(), {}

    def offer(key: str, step: Step, label: str, value: str = "", detail: str = "") -> None:
        steps[key] = (Row(line(pad(label, 16), (value, MUTED), gap="  "), key, detail, id=key), step)

    for name, connection in settings.models.items():
        detail = "  ".join(
            filter(None, (connection.address, configure.price_label(settings, connection.model)))
        )
        offer(
            f"model {name}", partial(manage, ide, name), _name(name), configure.key_label(connection), detail
        )
    offer("add", partial(add, ide), t("llm.add"), detail=t("llm.kept_at", path=userconfig.path(TOPIC)))
    for role in (DEFAULT, *settings.role_names) if len(settings.models) > 1 else ():
        own = settings.roles.get(role, Role())
        first = own.model or (settings.default_name if role == DEFAULT else "")
        chosen = (_name(first) or t("llm.as_default"), _name(own.fallback))
        label = t("llm.role_row", role=role_label(role))
        offer(
            f"role {role}",
            partial(assign, ide, role),
            label,
            " → ".join(filter(None, chosen)),
            t("llm.roles_about"),
        )
    if len(settings.models) > 1:
        offer("new role", partial(assign, ide, ""), t("llm.new_role"), detail=t("llm.new_role_about"))
    offer("caps", partial(set_caps, ide), t("llm.caps"), settings.run_cap, t("llm.caps_about"))
    return steps


def _name(name: str) -> str:
    return t("llm.provider_paste") if name == PASTE else name


async def add(ide: Ide) -> bool:
    rows = [Row(t(f"llm.provider_{each.id}"), each, _about(each)) for each in PROVIDERS.values()]
    provider: Provider | None = await ide.choose(t("llm.choose_provider"), rows, filterable=False)
    if provider is None:
        return False
    if provider.id == PASTE:
        configure.save(Connection(model=PASTE))
        ide.notify(t("llm.paste_ready"))
        return True
    model = provider.suggested
    if provider.id not in _OWN_ADDRESS:
        rows = await ide.compute(partial(_known_models, provider))
        model = await ide.choose(t("llm.choose_model"), rows, t("llm.choose_model_about"), filterable=True)
    return model is not None and await _connect(
        ide, provider, {"model": model, "api_base": provider.api_base}
    )


def _about(provider: Provider) -> str:
    if provider.key_page:
        return t("llm.get_key", page=provider.key_page, variable=provider.key_variable)
    return t(f"llm.about_{provider.id}")


def _known_models(provider: Provider) -> list[Row]:
    settings = Settings.load()
    rows = [
        Row(line(pad(name, 28), (configure.price_label(settings, f"{provider.prefix}/{name}"), MUTED)), name)
        for name in dict.fromkeys([provider.suggested, *catalogue.models_of(provider.prefix)])
    ]
    return [rows[0], Row(t("llm.other_model"), ""), *rows[1:]]


async def _connect(ide: Ide, provider: Provider | None, values: Values, name: str = "") -> bool:
    """Ask, save and test, until it works or the author lets it be."""
    prefix = f"{provider.prefix}/" if provider else ""
    own_address = provider is not None and provider.id in _OWN_ADDRESS

    def connection(given: Values) -> Connection:
        # OpenRouter's own names begin with a vendor, and a relay's may too.
        typed = (
            given["model"] if own_address or prefix == "openrouter/" else given["model"].removeprefix(prefix)
        )
        return Connection(model=prefix + typed, api_base=given["api_base"], api_key=given["api_key"])

    transport.prepare()
    message = _about(provider) if provider else ""
    while True:
        fields = [
            Field("api_key", t("llm.key"), values.get("api_key", ""), t("llm.key_hint"), secret=True),
            Field("model", t("llm.model"), values["model"], required=True),
            Field(
                "api_base",
                t("llm.address"),
                values["api_base"],
                t("llm.address_hint") * (not own_address),
                required=own_address,
            ),
        ]
        title = t(f"llm.provider_{provider.id}") if provider else name
        typed = await ide.form(title, fields, message, lambda given: connection(given).check())
        if typed is None:
            return bool(name)
        values, name = typed, configure.save(connection(typed), name)
        if not (message := await _test(ide, name)):
            return True


class Testing(Dialog[configure.Trial]):
    """Up for as long as the test takes, or the next dialog would open under the author's typing."""

    def __init__(self, ide: Ide, connection: Connection) -> None:
        super().__init__(t("llm.testing"))
        self.ide, self.connection = ide, connection

    def body(self) -> Iterable[Widget]:
        yield Static(line(self.connection.label, (self.connection.address, MUTED)))

    def on_mount(self) -> None:
        self.ide.spawn(self._try, self)

    async def _try(self) -> None:
        try:
            self.answer(await self.ide.job(self.heading, partial(configure.try_out, self.connection)))
        except UserError:
            self.answer(None)
            raise


async def _test(ide: Ide, name: str) -> str:
    """What went wrong, or nothing."""
    trial = await ide.dialog(Testing(ide, Settings.load().models[name]))
    if trial and trial.ok:
        ide.notify(str(trial))
    return trial.error if trial else ""


async def manage(ide: Ide, name: str) -> None:
    connection = Settings.load().models[name]
    offered = ("default", "remove") if connection.pasted else ("test", "change", "price", "default", "remove")
    wanted = await ide.choose(_name(name), {each: t(f"llm.manage_{each}") for each in offered})
    if wanted == "test" and (error := await _test(ide, name)):
        await ide.view(name, error)
    elif wanted == "change":
        provider = provider_of(connection.model, connection.api_base)
        model = connection.model.removeprefix(f"{provider.prefix}/" if provider else "")
        await _connect(
            ide,
            provider,
            {"model": model, "api_base": connection.api_base, "api_key": connection.api_key},
            name,
        )
    elif wanted == "price":
        await set_price(ide, connection.model)
    elif wanted == "default":
        configure.change(roles={DEFAULT: {"model": name}})
    elif wanted == "remove" and await ide.confirm(t("llm.remove_question", name=_name(name)), danger=True):
        configure.remove(name)


async def assign(ide: Ide, role: str) -> None:
    settings = Settings.load()
    own, names = settings.roles.get(role, Role()), {name: _name(name) for name in settings.models}
    inherit = {"": t("llm.as_default")}
    fields = [
        *([] if role else [Field("role", t("llm.role"), required=True)]),
        Field("model", t("llm.model"), own.model, choices=names if role == DEFAULT else inherit | names),
        Field(
            "fallback",
            t("llm.fallback"),
            own.fallback,
            choices=({"": t("llm.no_fallback")} if role == DEFAULT else inherit) | names,
        ),
    ]
    if values := await ide.form(role_label(role) or t("llm.new_role"), fields, t("llm.roles_about")):
        configure.assign(role or values["role"], values["model"], values["fallback"])


def _currency(value: str) -> Field:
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
    currency = _currency(own.currency if own else settings.currency)
    if values := await ide.form(model, [*fields, currency], about, configure.parse_price):
        configure.set_price(model, configure.parse_price(values))
        ide.changed()


def _caps(values: Values) -> dict[str, Cap | None]:
    if not written_number(values["rate"]):
        raise UserError("llm.bad_rate")
    return {name: Cap.parse(values[name]) if values.get(name) else None for name in ("run", "book")}


async def set_caps(ide: Ide) -> None:
    settings, root = Settings.load(), ide.project.book.root if writable(ide) else None
    fields = [
        Field("run", t("llm.cap_run"), settings.run_cap, t("llm.cap_hint")),
        *([Field("book", t("llm.cap_book"), costs.book_cap_text(root), t("llm.cap_hint"))] if root else []),
        _currency(settings.currency),
        Field("rate", t("llm.rate"), f"{settings.yuan_per_dollar:g}"),
    ]
    if values := await ide.form(t("llm.caps"), fields, t("llm.caps_about"), _caps):
        caps = _caps(values)
        run_cap = str(caps["run"]) if caps["run"] else None
        configure.change(
            run_cap=run_cap, currency=values["currency"], yuan_per_dollar=written_number(values["rate"])
        )
        if root and values["book"] != costs.book_cap_text(root):
            ide.project.book.update_config({BOOK_CAP: str(caps["book"]) if caps["book"] else None})
        ide.changed()
