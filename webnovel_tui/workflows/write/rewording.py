"""Whether an edit changed only the wording, so that a review or a commit can stand without another call."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from webnovel_tui.commits.commit import Commit
from webnovel_tui.projections.roster import Roster
from webnovel_tui.text import diff, inline_notes
from webnovel_tui.text.prose import body, count, locate

_NUMBER = r"\d+(?:\.\d+)?|(?!一[下眼声样边直起定些点阵切般旁会向])[零〇一二两三四五六七八九十百千万亿半]+"
_NEGATION = r"[不没未无非别莫勿否]|\b(?:not|no|never)\b|n't"
_FATE = r"[死亡杀毙活]|失踪|突破|背叛"
_KEY_WORD = re.compile(f"{_NUMBER}|{_NEGATION}|{_FATE}", re.IGNORECASE)
# More than this is new matter, whatever words it is in.
_MOST_CHARACTERS = 200
_REWRITTEN = 0.5


@dataclass(frozen=True)
class Rewording:
    hunks: list[diff.Hunk]
    # Quotations that are no longer in the text.
    lost: list[str]
    # Names, numbers and negations that came or went.
    key_words: list[str]
    characters: int
    rewritten: bool

    @property
    def wording_only(self) -> bool:
        return not (self.lost or self.key_words) and self.characters <= _MOST_CHARACTERS


def changed_key_words(roster: Roster, number: int, old: str, new: str) -> list[str]:
    """The names, numbers and negations that differ, in number or in order."""

    def words(text: str) -> list[tuple[object, str]]:
        names = roster.mentions(text, number)
        for name in names:
            text = text[: name.start] + " " * len(name.text) + text[name.end :]
        found: list[tuple[object, str]] = [(name.ids, name.text) for name in names]
        return found + [(match[0], match[0]) for match in _KEY_WORD.finditer(text)]

    before, after = words(body(old)), words(body(new))
    head, tail = diff.shared_ends([repr(key) for key, _ in before], [repr(key) for key, _ in after])
    differing = [word for side in (before, after) for _, word in side[head : len(side) - tail]]
    uneven = [
        word for word in differing if [w for _, w in before].count(word) != [w for _, w in after].count(word)
    ]
    return list(dict.fromkeys(uneven or differing))


def assess(
    roster: Roster, number: int, old: str, new: str, quotes: Iterable[str] = (), excused: Iterable[str] = ()
) -> Rewording:
    """A paragraph that held one of the `excused` passages may change freely."""
    old, new = inline_notes.removed(old), inline_notes.removed(new)
    hunks, excused = diff.hunks(old, new), [passage for passage in excused if passage]
    counted = [
        hunk
        for hunk in hunks
        if not any(passage in hunk.old or passage.split("\n")[0] in hunk.old for passage in excused)
    ]
    before, after = "\n".join(hunk.old for hunk in counted), "\n".join(hunk.new for hunk in counted)
    lost = [quote for quote in dict.fromkeys(quotes) if quote in old and not locate(new, quote)]
    size = abs(count(before) - count(after)) + diff.amount(before, after, "added") // 2
    # What survives must be most of the new text and of the old, or the old scenes describe another chapter.
    rewritten = count(new) - diff.amount(old, new, "added") < _REWRITTEN * max(count(old), count(new))
    return Rewording(hunks, lost, changed_key_words(roster, number, before, after), size, rewritten)


def quotes_of(commit: Commit) -> list[str]:
    """An appearance rests on the name alone, whichever sentence was quoted for it."""
    sections = commit.extraction_result.sections()
    return [
        item.quote for name, items in sections if name != "entities_appeared" for item in items if item.quote
    ]
