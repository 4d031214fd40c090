"""The author's settings for the checks: muted findings (`checks.toml`) and sensitive words (`敏感词.txt`)."""

import re
from functools import lru_cache
from pathlib import Path

from pydantic import Field

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.checks.finding import Finding
from webnovel_tui.i18n import t, t_or
from webnovel_tui.storage import files

_COMMENT = re.compile(r"^\s*[#＃].*$", re.MULTILINE)
_BETWEEN_WORDS = re.compile(r"[\n\t,，、;；|]")
_INSTEAD = re.compile("=>|->|[=＝→]")
_SENTENCE_END = re.compile("(?<=[。！？])")


class MutedFinding(OpenModel):
    """Mutes a whole rule; with `quote`, those words anywhere; with `within` too, only in that sentence."""

    rule: str
    quote: str = ""
    within: str = ""
    chapter: int = 0


class Preferences(OpenModel):
    paragraph_characters: int = Field(default=300, gt=0)
    recent_chapters: int = Field(default=5, ge=0, le=50)
    silenced: list[MutedFinding] = Field(default_factory=list)

    def unmuted(self, findings: list[Finding], number: int, text: str) -> list[Finding]:
        lines = text.split("\n")
        muted_keys = {(each.rule, each.quote, each.within, each.chapter) for each in self.silenced}
        rules = {each.rule for each in self.silenced}
        return [
            finding
            for finding in findings
            if finding.rule not in rules
            or muted_keys.isdisjoint(
                [
                    (finding.rule, "", "", 0),
                    (finding.rule, finding.quote, "", 0),
                    _mute_key(finding, number, lines),
                ]
            )
        ]


def _mute_key(finding: Finding, number: int, lines: list[str]) -> tuple[str, str, str, int]:
    """Identifies a finding by its sentence, so it stays muted when lines move, but not once reworded."""
    if not finding.quote or not 0 < finding.line <= len(lines):
        return finding.rule, finding.quote, "", number
    line = lines[finding.line - 1]
    start = max(0, line.find(finding.quote, finding.column))
    end = start + len(finding.quote)
    before = _SENTENCE_END.split(line[max(0, start - 60) : start])[-1]
    after = _SENTENCE_END.split(line[end - 1 : end + 60])[0][1:]
    return finding.rule, finding.quote, (before + finding.quote + after).strip(), 0


def only_here(finding: Finding, number: int, text: str) -> MutedFinding:
    rule, quote, within, chapter = _mute_key(finding, number, text.split("\n"))
    return MutedFinding(rule=rule, quote=quote, within=within, chapter=chapter)


def label(rule: str) -> str:
    return t_or(f"checks.rule-{rule}", rule)


def describe(book: Book, muted: MutedFinding) -> str:
    rule = label(muted.rule)
    if muted.within or muted.chapter:
        return t("checks.silenced_here", rule=rule, within=muted.within or book.label(muted.chapter))
    return t("checks.silenced_words" if muted.quote else "checks.silenced_rule", rule=rule, quote=muted.quote)


def path(book: Book) -> Path:
    return book.paths.meta / "checks.toml"


def load(book: Book) -> Preferences:
    return files.validate(Preferences, files.toml_if_any(path(book)), path(book))


def set_muted(book: Book, muted: MutedFinding, silenced: bool = True) -> None:
    book.require_writable()
    kept = [each for each in load(book).silenced if each != muted]
    if silenced:
        kept.append(muted)
    files.update_toml(
        path(book), {"silenced": [each.model_dump(exclude_defaults=True) for each in kept] or None}
    )


def word_list_path(book: Book) -> Path:
    return book.root / "敏感词.txt"


def word_list(book: Book) -> dict[str, str | None]:
    """Each sensitive word in lower case, and its replacement if the author gave one."""
    file = word_list_path(book)
    stamp = files.stamp(file)
    return _read_words(file, stamp) if stamp else {}


@lru_cache(1)
def _read_words(file: Path, stamp: str) -> dict[str, str | None]:
    words: dict[str, str | None] = {}
    for entry in _BETWEEN_WORDS.split(_COMMENT.sub("", files.read_text(file))):
        word, *instead = (part.strip().strip('"') for part in _INSTEAD.split(entry, 1))
        # Spaces separate Chinese words, but belong inside an English phrase.
        for each in [word] if word.isascii() else word.split():
            if each:
                words[each.lower()] = "".join(instead) or None
    return words
