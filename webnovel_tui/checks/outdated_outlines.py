"""Outlines of unwritten chapters that the committed text has overtaken. No model is used."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.book.outlines import Outline
from webnovel_tui.checks.outlines import gone, settled
from webnovel_tui.checks.outlines.reading import Conflict, Reading, events_of
from webnovel_tui.commits.rulings import Rulings
from webnovel_tui.facts.kinds import Fact
from webnovel_tui.i18n import t
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.storage import files
from webnovel_tui.text import markdown

_RULES = (gone.dead, gone.items, settled.threads, settled.secrets, settled.skills)
# How many unwritten outlines before a chapter are searched for a planned return, such as an item found again.
_LOOK_BACK = 50
_FOR_MODEL = {
    "acts": "{name}{when}已经死了，不能再出场行动",
    "killed": "{name}{when}已经死了，不能再死一次",
    "spent": "{name}{when}已经用尽或毁掉，不能再用",
    "lost": "{name}{when}已经遗失，还没有找回，不能拿来用",
    "loop": "伏笔“{what}”{when}已经揭晓，不能再当作未解之谜来揭",
    "promise": "“{what}”{when}已经了结，不能再兑现一次",
    "known": "{name}{when}已经知道“{what}”，不能写成刚刚得知",
    "public": "“{what}”{when}已经公开，不能再当作秘密来揭",
    "skill": "{name}{when}已经会{what}，不能写成刚刚学会",
}


@dataclass(frozen=True)
class OutdatedOutline:
    chapter: int
    # One of the keys of `_FOR_MODEL`.
    cause: str
    # The outline's line that no longer holds: its file, its 1-based number there, and its words.
    path: Path
    line: int
    words: str
    # What overtook it. It has its own `chapter` and `quote`.
    fact: Fact
    message: str
    for_model: str

    @property
    def quote(self) -> str:
        return self.fact.quote

    def key(self, book: Book) -> str:
        """What a dismissal is filed under. It outlasts renumbering, and rewording the outline."""
        return f"outline:{book.identities.id_of(self.chapter)}:{self.fact.key}"


def outdated(book: Book, ledger: Ledger) -> list[OutdatedOutline]:
    """In every outline after the last accepted chapter, in order."""
    at = ledger.latest()
    later = [outline for number, outline in book.outlines().items() if number > at] if at else []
    events = [events_of(outline) for outline in later]
    found: list[OutdatedOutline] = []
    for index, outline in enumerate(later):
        planned = "\n".join(events[max(0, index - _LOOK_BACK) : index])
        found += _check(book, Reading(ledger, at, outline, planned))
    return _undismissed(book, found)


def outdated_at(book: Book, ledger: Ledger, number: int) -> list[OutdatedOutline]:
    """In one chapter's outline, as of the chapter before it."""
    outline, accepted = book.outline(number), ledger.recent(number - 1, 1)
    # What a range plans may have happened in its earlier chapters.
    if not (outline and accepted) or outline.shared:
        return []
    unwritten = range(max(accepted[0].number + 1, number - _LOOK_BACK), number)
    planned = "\n".join(events_of(one) for one in map(book.outline, unwritten) if one)
    return _undismissed(book, list(_check(book, Reading(ledger, number - 1, outline, planned))))


def first_line(outline: Outline) -> int:
    """Where the outline's text starts in its file. A file of its own may open with blank lines."""
    if outline.volume:
        return outline.line
    text = files.read_text(outline.path)
    return text.count("\n", 0, len(text) - len(text.lstrip())) + 1


def _check(book: Book, reading: Reading) -> Iterator[OutdatedOutline]:
    """One finding for each fact, at the first line that contradicts it."""
    conflicts = [conflict for rule in _RULES for conflict in rule(reading)]
    seen = set()
    for conflict in sorted(conflicts, key=lambda one: one.clause.index):
        if conflict.fact.key not in seen:
            seen.add(conflict.fact.key)
            yield _finding(book, reading.outline, conflict)


def _finding(book: Book, outline: Outline, conflict: Conflict) -> OutdatedOutline:
    fact, index = conflict.fact, conflict.clause.index
    words = markdown.unbullet(outline.text.split("\n")[index])
    # A fact from the story bible, or a ruling that always holds, has no chapter.
    when = (
        t("outdated.in_chapter", chapter=book.label(fact.chapter)) if fact.chapter else t("outdated.always")
    )
    when_chinese = f"在{book.identities.written(fact.chapter)}" if fact.chapter else "开篇前"
    reason = _FOR_MODEL[conflict.cause].format(name=conflict.name, what=conflict.what, when=when_chinese)
    return OutdatedOutline(
        chapter=outline.number,
        cause=conflict.cause,
        path=outline.path,
        line=first_line(outline) + index,
        words=words,
        fact=fact,
        message=t(f"outdated.cause_{conflict.cause}", name=conflict.name, what=conflict.what, when=when),
        for_model=f"章纲里的“{words}”已经过时：{reason}。",
    )


def _undismissed(book: Book, found: list[OutdatedOutline]) -> list[OutdatedOutline]:
    dismissed = Rulings(book).dismissed() if found else set()
    return [one for one in found if one.key(book) not in dismissed]
