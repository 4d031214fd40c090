"""What an unpublished chapter is held to as a whole: an outline and a length."""

from collections.abc import Callable, Iterator, Mapping
from statistics import median

from webnovel_tui.book.config import Targets
from webnovel_tui.book.outlines import Outline
from webnovel_tui.checks.finding import Finding
from webnovel_tui.i18n import t
from webnovel_tui.text.prose import count

# A chapter's length is reported outside these multiples of the target.
_SHORT, _LONG = 0.6, 1.6
# This many chapters in a row show how the author works.
_HABIT = 3


def _just_before(recent: Mapping[int, str]) -> list[int]:
    """The last few chapters that have text, or none if they are too few to show a habit."""
    written = sorted(number for number, text in recent.items() if text.strip())
    return written[-_HABIT:] if len(written) >= _HABIT else []


def missing_outline(
    outline_of: Callable[[int], Outline | None], number: int, recent: Mapping[int, str]
) -> Iterator[Finding]:
    """An author who writes without outlines is not asked for one."""
    if outline_of(number) is not None:
        return
    before = _just_before(recent)
    if not before or any(outline_of(each) is not None for each in before):
        yield Finding("no-outline", "outline", "low", 0, "", t("checks.no-outline"))


def length(targets: Targets, text: str, recent: Mapping[int, str]) -> Iterator[Finding]:
    """Where the book sets no target, a length like that of the last chapters is right too."""
    characters, target = count(text), targets.chapter_characters
    if not characters or _is_near(characters, target):
        return
    before = [] if "chapter_characters" in targets.model_fields_set else _just_before(recent)
    if before and _is_near(characters, median(count(recent[each]) for each in before)):
        return
    rule = "too-short" if characters < target else "too-long"
    yield Finding(rule, "outline", "low", 0, "", t(f"checks.{rule}", length=characters, target=target))


def _is_near(characters: int, target: float) -> bool:
    return target * _SHORT <= characters <= target * _LONG
