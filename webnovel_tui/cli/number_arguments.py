"""argparse types for chapter and volume numbers."""

from argparse import ArgumentTypeError

from webnovel_tui.i18n import t
from webnovel_tui.text.numerals import parse_number

_LAST_CHAPTER = 999_999


def number(text: str) -> int:
    """Zero or more, written as 12, １２ or 十二."""
    value = parse_number(text)
    if value is None or value < 0:
        raise ArgumentTypeError(t("cli.not_a_number", text=text))
    return value


def chapter_number(text: str) -> int:
    """A number that a chapter can have."""
    value = number(text)
    if not 1 <= value <= _LAST_CHAPTER:
        raise ArgumentTypeError(t("cli.not_a_number", text=text))
    return value
