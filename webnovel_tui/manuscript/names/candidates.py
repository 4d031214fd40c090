"""Candidate names: repeated strings of two to six characters, with statistics of their neighbours."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from webnovel_tui.manuscript.names import lexicon

LONGEST = 6
_CODE_POINT_BITS = 21
_COMMON_WORD = 100


class Usage(NamedTuple):
    """After `count`, each figure is the share of the string's occurrences that…"""

    text: str
    count: int  # type: ignore[assignment]
    opens: float  # start a clause
    closes: float  # end one
    speaks: float  # come before a verb of speech
    acts: float  # come before any word that usually follows a subject
    called: float  # open a quotation and stand alone, as in “林远，…”
    met: float  # follow a word that takes a person
    visited: float  # follow a word that takes a place
    counted: float  # follow a number or measure word, as common nouns do
    modified: float  # follow an adverb, as verbs do
    cut_left: float  # start inside an ordinary word
    cut_right: float  # end inside one
    bound_left: float  # follow its commonest neighbour
    bound_right: float  # precede its commonest neighbour


@cache
def _common_pairs() -> NDArray[np.int64]:
    pairs = (w for w, (count, tag) in lexicon.words().items() if len(w) == 2 and count >= _COMMON_WORD)
    return np.array([ord(pair[0]) << _CODE_POINT_BITS | ord(pair[1]) for pair in pairs], dtype=np.int64)


def repeated(text: str, least: int) -> Iterator[Usage]:
    text = f"\n{text}" + "\n" * (LONGEST + 1)
    codes = np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32).astype(np.int64)
    han = ((codes >= 0x3400) & (codes <= 0x9FFF)) | ((codes >= 0x20000) & (codes <= 0x323AF))

    def among(characters: str | set[str]) -> NDArray[np.bool_]:
        return np.isin(codes, [ord(character) for character in characters])

    usable = han & ~among(lexicon.NEVER_INSIDE)
    speech, acts, quote = among(lexicon.SPEECH), among(lexicon.ACTS), among(lexicon.OPENING_QUOTES)
    before = (lexicon.BEFORE_PERSON, lexicon.BEFORE_PLACE, lexicon.BEFORE_THING, lexicon.BEFORE_VERB)
    leads = [among(characters) for characters in before]
    starts_word = np.isin(codes << _CODE_POINT_BITS | np.roll(codes, -1), _common_pairs())

    # A string can repeat only if the one a character shorter does, so each round looks at fewer places.
    places = np.flatnonzero(usable)
    groups = codes[places]
    for length in range(2, LONGEST + 1):
        longer = usable[places + length - 1]
        places, groups = places[longer], groups[longer]
        _, groups, counts = np.unique(
            groups << _CODE_POINT_BITS | codes[places + length - 1], return_inverse=True, return_counts=True
        )
        often = counts[groups] >= least
        places = places[often]
        _, firsts, groups, counts = np.unique(
            groups[often], return_index=True, return_inverse=True, return_counts=True
        )
        left, right = places - 1, places + length
        flags = [~han[left], ~han[right], speech[right], acts[right], quote[left] & ~han[right]]
        flags += [*(lead[left] for lead in leads), starts_word[left], starts_word[right - 1]]
        totals: list[NDArray[np.number]] = [np.bincount(groups, flag, len(counts)) for flag in flags]
        # A name that is always followed by 道 is still whole.
        for side, inside in ((left, usable[left] & ~leads[1][left]), (right, usable[right] & ~speech[right])):
            pairs, sizes = np.unique(
                groups[inside] << _CODE_POINT_BITS | codes[side[inside]], return_counts=True
            )
            totals.append(np.zeros(len(counts)))
            np.maximum.at(totals[-1], pairs >> _CODE_POINT_BITS, sizes)
        shares = np.array(totals) / counts
        # Most strings only ever occur inside a longer one.
        free = shares[-2:].max(axis=0, initial=0) < 1
        rows = zip(places[firsts[free]].tolist(), counts[free].tolist(), shares.T[free].tolist(), strict=True)
        for start, count, row in rows:
            yield Usage(text[start : start + length], count, *row)
