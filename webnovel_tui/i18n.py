"""Interface strings. The key `area.name` is `name = ["中文", "English"]` in `locales/area.toml`.

English words agree with a value by naming both forms: `{count} {count:chapter is|chapters are} saved`.
After `#` the value is a list of numbers: `{list:#chapter|chapters} {list}` is "chapter 7" or "chapters 7-9".
"""

import locale
import os
import tomllib
from functools import cache
from string import Formatter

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


class _PluralFormatter(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        one, plural, many = format_spec.partition("|")
        if not plural:
            return format(value, format_spec)
        single = str(value).isdigit() if one.startswith("#") else str(value) == "1"
        return one.removeprefix("#") if single else many


def t(key: str, /, **values: object) -> str:
    area, name = key.split(".", 1)
    words = catalogue(area)[name][LANGUAGES.index(language())]
    # `format_map` is several times faster, which matters in a list of 5,000 chapters.
    return _PluralFormatter().vformat(words, (), values) if "|" in words else words.format_map(values)


def t_or(key: str, default: str) -> str:
    """`t(key)`, or `default` if there is no such key. For open vocabularies, such as state fields."""
    area, name = key.split(".", 1)
    return t(key) if name in catalogue(area) else default
