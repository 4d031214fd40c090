"""Interface strings. The key `area.name` is `name = ["中文", "English"]` in `locales/area.toml`."""

import locale
import os
import tomllib
from functools import cache

from webnovel_tui import PACKAGE_DIR

LANGUAGES = ("zh", "en")
_preferred: str | None = None


def prefer(language: str | None) -> None:
    """Set the author's saved choice, which only WEBNOVEL_LANG overrides."""
    global _preferred
    _preferred = language


def language() -> str:
    wanted = os.environ.get("WEBNOVEL_LANG") or _preferred or _system_locale()
    # Windows spells its locale "Chinese (Simplified)_China".
    return "zh" if wanted.lower().startswith(("zh", "chinese")) else "en"


@cache
def _system_locale() -> str:
    names = ("LC_ALL", "LC_MESSAGES", "LANG")
    return next(filter(None, map(os.environ.get, names)), None) or locale.getlocale()[0] or ""


@cache
def catalogue(area: str) -> dict[str, list[str]]:
    return tomllib.loads((PACKAGE_DIR / "locales" / f"{area}.toml").read_text(encoding="utf-8"))


def t(key: str, /, **values: object) -> str:
    area, name = key.split(".", 1)
    return catalogue(area)[name][LANGUAGES.index(language())].format(**values)


def t_or(key: str, default: str) -> str:
    """For open vocabularies, such as state fields, where the author's own words pass through."""
    area, name = key.split(".", 1)
    return t(key) if name in catalogue(area) else default
