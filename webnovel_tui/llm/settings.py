"""Each role's model. Keys and addresses come only from the author's own settings or environment."""

import os
from datetime import datetime
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import language, t, t_or
from webnovel_tui.llm import prices
from webnovel_tui.llm.money import Currency, Price
from webnovel_tui.llm.providers import PASTE, provider_of, service_of
from webnovel_tui.storage import files, userconfig

TOPIC = "models"
DEFAULT = "default"
ROLES = ("planner", "writer", "reviewer", "polisher", "extractor")
ALIASES = {"coordinator": "planner", "editor": "reviewer"}
# "auto" leaves it to the provider.
Thinking = Literal["auto", "on", "off"]
_WITHOUT_THINKING = ("polisher", "extractor", "test")
_VARIABLES = {"model": "WEBNOVEL_MODEL", "api_base": "WEBNOVEL_API_BASE", "api_key": "WEBNOVEL_API_KEY"}


def _host_and_port(url: str) -> str:
    """Unlike `urlsplit`, it accepts a malformed address."""
    return url.split("//")[-1].split("/")[0].split("?")[0].rpartition("@")[2]


class SettingsSection(BaseModel):
    model_config = ConfigDict(
        str_strip_whitespace=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )


class Connection(SettingsSection):
    model: str = Field(min_length=1)
    api_base: str = ""
    api_key: str = Field(default="", repr=False)
    temperature: float | None = None
    max_tokens: int | None = Field(default=None, gt=0)
    # Passed to the provider unchanged, such as `enable_thinking = false`.
    extra: dict[str, Any] = Field(default_factory=dict)

    @property
    def pasted(self) -> bool:
        return self.model == PASTE

    @property
    def label(self) -> str:
        return t("llm.provider_paste") if self.pasted else self.model

    @property
    def address(self) -> str:
        """Host and port only, since the rest of an address may hold a secret."""
        return _host_and_port(self.api_base)

    @property
    def base(self) -> str:
        """The base URL. Empty for a provider whose address only litellm knows."""
        base, provider = self.api_base, provider_of(self.model, self.api_base)
        if provider and not base:
            prefix = self.model.partition("/")[0].upper()
            from_environment = os.environ.get(f"{prefix}_BASE_URL") or os.environ.get(f"{prefix}_API_BASE")
            base = from_environment or provider.usual_base
        return base.rstrip("/").removesuffix("/chat/completions")

    @property
    def host(self) -> str:
        return _host_and_port(self.base).partition(":")[0]

    @property
    def service(self) -> str:
        return service_of(self.model, self.api_base, self.host)

    @property
    def speaks_openai(self) -> bool:
        provider = provider_of(self.model, self.api_base)
        return provider.openai if provider else bool(self.api_base)

    @property
    def identity(self) -> str:
        """Tells one model at two addresses apart."""
        return f"{self.model} {self.address}".strip()

    @property
    def key(self) -> str:
        """A provider's own variable, such as OPENAI_API_KEY, goes to that provider and never to a relay."""
        provider = provider_of(self.model, self.api_base)
        if self.api_key or provider is None or self.api_base not in ("", provider.api_base):
            return self.api_key
        return os.environ.get(provider.key_variable, "").strip() if provider.key_variable else ""

    def check(self) -> None:
        """Raise a clear error for a bad key or address, before a request fails with an obscure one."""
        if not (self.key.isascii() and self.key.isprintable()) or " " in self.key:
            raise UserError("llm.key_characters", model=self.label)
        try:
            url = urlsplit(self.api_base)
            valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            valid = False
        if self.api_base and not valid:
            raise UserError("llm.bad_address", model=self.label)
        provider = provider_of(self.model, self.api_base)
        if provider and provider.key_variable and self.api_base in ("", provider.api_base) and not self.key:
            raise UserError("llm.no_key", model=self.label, variable=provider.key_variable)


class Role(SettingsSection):
    model: str = ""
    fallback: str = ""
    thinking: Thinking | None = None

    @field_validator("thinking", mode="before")
    @classmethod
    def _true_is_on(cls, given: Any) -> Any:
        if isinstance(given, bool):
            return "on" if given else "off"
        return given


class OwnPrice(SettingsSection):
    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached: float | None = Field(default=None, ge=0)
    currency: Currency = "CNY"


class Settings(SettingsSection):
    models: dict[str, Connection] = Field(default_factory=dict)
    roles: dict[str, Role] = Field(default_factory=dict)
    prices: dict[str, OwnPrice] = Field(default_factory=dict)
    currency: Currency = Field(default_factory=lambda: "CNY" if language() == "zh" else "USD")
    yuan_per_dollar: float = Field(default=7.1, gt=0)
    run_cap: str = ""
    takes: int = Field(default=2, ge=1, le=4)
    idle_seconds: float = Field(default=60, gt=0)
    retries: int = Field(default=3, ge=0, le=10)
    retry_seconds: float = Field(default=2, ge=0)

    @classmethod
    def load(cls) -> "Settings":
        data, path = userconfig.load(TOPIC), userconfig.path(TOPIC)
        files.require_on_top(data, ("run_cap",), path)
        return files.validate(cls, data, path)

    @property
    def role_names(self) -> list[str]:
        return [*ROLES, *(name for name in self.roles if name not in (*ROLES, DEFAULT))]

    @property
    def default_name(self) -> str:
        return self.roles.get(DEFAULT, Role()).model or next(iter(self.models), "")

    def connections(self, role: str) -> list[Connection]:
        """The role's model, then its fallback. Empty when none is set up."""
        given = overrides()
        if "model" in given:
            # Reuse a saved key only for the provider and address that it was saved for.
            wanted = Connection(**given)
            for saved in sorted(self.models.values(), key=lambda each: each.model != wanted.model):
                same_provider = saved.model.partition("/")[0] == wanted.model.partition("/")[0]
                if same_provider and wanted.api_base in ("", saved.api_base):
                    return [saved.model_copy(update=given)]
            return [wanted]
        own = self.roles.get(role) or self.roles.get(ALIASES.get(role, role), Role())
        if role == "polisher" and not (own.model or own.fallback):
            return self.connections("writer")
        names = (own.model or self.default_name, own.fallback or self.roles.get(DEFAULT, Role()).fallback)
        found = []
        for name in dict.fromkeys(filter(None, names)):
            if name not in self.models:
                raise UserError("llm.unknown_connection", name=name, path=userconfig.path(TOPIC))
            found.append(self.models[name].model_copy(update=given if name == self.default_name else {}))
        return found

    def thinking(self, role: str) -> Thinking:
        own = self.roles.get(role) or self.roles.get(ALIASES.get(role, role), Role())
        usual = "off" if role in _WITHOUT_THINKING else self.roles.get(DEFAULT, Role()).thinking
        return own.thinking or usual or "auto"

    def price(
        self, model: str, prompt_tokens: int = 0, host: str = "", time: datetime | None = None
    ) -> Price | None:
        """With no `host`, at the model's own address. With no `time`, at the peak price."""
        if own := self.prices.get(model):
            return Price(own.input, own.output, own.input if own.cached is None else own.cached, own.currency)
        if model.partition("/")[0] in (PASTE, "ollama", "ollama_chat"):
            return Price(0, 0, 0)
        saved = next((one for one in self.models.values() if one.model == model), None)
        host = host or (saved or Connection(model=model or "?")).host
        return prices.listed(service_of(model, host, host), host, model, prompt_tokens, self.currency, time)

    def convert(self, value: float, source: Currency, target: Currency) -> float:
        if source == target:
            return value
        return value * self.yuan_per_dollar if target == "CNY" else value / self.yuan_per_dollar


def overrides() -> dict[str, Any]:
    given = {field: os.environ.get(variable, "").strip() for field, variable in _VARIABLES.items()}
    return {field: value for field, value in given.items() if value}


def role_label(role: str) -> str:
    return t_or(f"llm.role_{ALIASES.get(role, role)}", role)
