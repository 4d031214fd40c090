"""Choosing between likely names of which one contains another."""

from collections.abc import Mapping

from webnovel_tui.manuscript.names import lexicon
from webnovel_tui.manuscript.names.classifier import Guess
from webnovel_tui.manuscript.names.people import is_role
from webnovel_tui.manuscript.names.spelling import name_odds

# Odds of a name at which its last character is unlikely to be a word that merely follows it.
_CLEAR_NAME = 9


def without_accidents(likely: Mapping[str, Guess]) -> dict[str, Guess]:
    """Drops a name with whatever happened to stand beside it, such as 林远皱 or 见林远."""
    return {text: guess for text, guess in likely.items() if not _is_accident(text, likely)}


def _is_accident(text: str, likely: Mapping[str, Guess]) -> bool:
    if lexicon.is_latin(text):
        return False
    guess = likely[text]
    for cut in range(1, len(text)):
        head, tail = text[:cut], text[cut:]
        if head[-1] in lexicon.DOTS or tail[0] in lexicon.DOTS:
            continue
        if tail in likely and _is_stray_head(head, tail, guess, likely[tail]):
            return True
        if head in likely and _is_stray_tail(head, tail, guess, likely[head]):
            return True
    return False


def _is_stray_head(head: str, tail: str, whole: Guess, part: Guess) -> bool:
    ratio = part.occurrences / whole.occurrences
    if whole.kind == "person" and head == lexicon.surname(head + tail):
        if is_role(tail):
            return head in lexicon.BEFORE_PERSON
        # A full name may be much rarer than its given name, unless that has a surname already.
        if head not in lexicon.BEFORE_PERSON and (head not in lexicon.DOUBTFUL_SURNAMES or whole.score > 1.5):
            return bool(lexicon.surname(tail)) and ratio > (20 if len(head) == 1 else 3)
    if whole.kind == "person" and len(head) > 1 and lexicon.FOREIGN.issuperset(head + tail):
        return False  # A first name and a family name, written without a dot.
    if whole.kind != "person" and tail in lexicon.INSTITUTIONS:
        return False
    return ratio > 2 or part.score > whole.score + 2


def _is_stray_tail(head: str, tail: str, whole: Guess, part: Guess) -> bool:
    ratio = part.occurrences / whole.occurrences
    if whole.kind != "person":
        return part.kind == "person" and ratio > 4
    if head in lexicon.LONG_SURNAMES:
        return False
    if lexicon.is_title(tail) or is_role(tail):
        # A title is no part of a name that is also used without it.
        return len(tail) > 1 and part.kind == "person" and ratio > 1 and not is_role(head)
    if ratio <= 2:
        return part.score > whole.score + 2
    # 王平安 may be somebody other than 王平.
    is_clear = len(head + tail) == 3 and name_odds(head + tail) > _CLEAR_NAME and whole.score > 4
    return not is_clear or tail in lexicon.ACTS or tail in lexicon.RARELY_LAST
