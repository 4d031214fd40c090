"""Candidate names: the strings that a text repeats, with how it uses each."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from webnovel_tui.manuscript.names import atlas, cues, lexicon
from webnovel_tui.manuscript.names.usage import Usage

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]

_LONGEST = 7
_LONGEST_DOTTED = 16
_CODE_POINT_BITS = 21
_COMMON_WORD = 30
# As far as a verb of speech may be from its speaker, as in 林远不耐烦地问：
_SPEECH_REACH = 6
_SPEECH_TAG = re.compile(r"[道曰说问喊答說問](?=[：:]|[，,]?[“「『])")
_LATIN_WORD = r"[A-Za-zÀ-ÖØ-öø-ɏＡ-Ｚａ-ｚ][A-Za-zÀ-ÖØ-öø-ɏＡ-Ｚａ-ｚ0-9]*+"
_LATIN = re.compile(rf"{_LATIN_WORD}(?:(?:[-'’·]|\.? ?(?=[A-Z])|-(?=\d)\d*+)(?:{_LATIN_WORD})?+(?<=\w))*+")
# Authors often put a space between Latin letters and Chinese.
_SPACE_BESIDE_CHINESE = re.compile(r"(?<=[A-Za-z0-9]) (?=[一-鿿，。！？])|(?<=[一-鿿“”]) (?=[A-Za-z])")


def _key(word: str) -> int:
    key = 0
    for character in word:
        key = key << _CODE_POINT_BITS | ord(character)
    return key


@cache
def _common_pairs() -> Numbers:
    pairs = (w for w, (count, _) in lexicon.words().items() if len(w) == 2 and count >= _COMMON_WORD)
    return np.array(sorted(map(_key, pairs)), dtype=np.int64)


def _among(keys: Numbers, ordered: Numbers) -> Flags:
    return np.asarray(ordered[np.searchsorted(ordered, keys) % len(ordered)] == keys)


class Passage:
    """A text with its cues marked, so that the usage of thousands of strings is counted at once."""

    def __init__(self, text: str) -> None:
        self.text = "\n" + _SPACE_BESIDE_CHINESE.sub("", text) + "\n" * (_LONGEST_DOTTED + 1)
        encoded = self.text.encode("utf-32-le", "surrogatepass")
        self.codes = codes = np.frombuffer(encoded, dtype=np.uint32).astype(np.int64)
        han = ((codes >= 0x3400) & (codes <= 0x9FFF)) | ((codes >= 0x20000) & (codes <= 0x323AF))
        self.dot = self._starts(lexicon.DOTS) & np.roll(han, 1) & np.roll(han, -1)
        self.usable = (han | self.dot) & ~self._starts(cues.BORDERS)
        self.pause = ~han & ~self.dot
        self.quote = self._starts(lexicon.OPENING_QUOTES)
        self.term_quote = self._starts("“‘「『【《") & ~np.roll(self.pause, 1)
        self.closing_quote = self._starts("”’」』】》")
        self.foreign = self._starts(lexicon.FOREIGN)
        self.conjunction = self._starts("和与、")
        self.speech = self._starts(cues.SPEECH) & ~self._starts(cues.NOT_SPEECH)
        self.before_speech = self._before_speech()
        self.after = {
            "acts": self._starts(cues.CONDUCT),
            "continues": self._starts(cues.PREDICATE),
            "inflected": self._starts(cues.VERB_ENDING),
            "plural": self._starts(cues.PLURAL),
            "located": self._starts(cues.POSITION),
            "has_members": self._starts(cues.MEMBERS),
            "qualifies": self._starts(cues.KIND_OF_PLACE),
            "owns": self._starts("的"),
        }
        self.before = {
            "met": self._ends(cues.TAKES_PERSON),
            "named": self._ends(cues.NAMING),
            "visited": self._ends(cues.TAKES_PLACE) & ~self._ends(cues.PERCEIVES),
            "hunted": self._ends(cues.TAKES_CREATURE),
            "joined": self._ends(cues.TAKES_FACTION),
        }
        # 整个 and 这座 end in a measure word, but come before names.
        self.before["counted"] = self._ends(cues.MEASURE) & ~self.before["visited"]
        self.before["modified"] = self._ends(cues.BEFORE_VERB)
        leads = self.before["met"] | self.before["named"] | self.before["visited"] | self.before["joined"]
        follows = self.speech | self.after["acts"] | self.after["continues"] | self.after["has_members"]
        # A name that is always followed by 道 is still whole.
        self.binds_left = self.usable & ~leads & ~np.roll(self._starts(atlas.WELL_KNOWN), -1)
        self.binds_right = self.usable & ~follows & ~self.after["located"]
        self.starts_word = _among(codes << _CODE_POINT_BITS | np.roll(codes, -1), _common_pairs())
        starts_plain_word = self.starts_word & ~np.roll(self.foreign, -1)
        self.goes_on_foreign = self.dot | (self.foreign & self.binds_right & ~starts_plain_word)

    def _matches(self, words: Collection[str]) -> Iterator[tuple[int, Numbers]]:
        """For each length, where the words of that length start."""
        for length in {len(word) for word in words}:
            chosen = [word for word in words if len(word) == length]
            places = np.flatnonzero(np.isin(self.codes, [ord(word[0]) for word in chosen], kind="table"))
            keys = self.codes[places]
            for offset in range(1, length):
                keys = keys << _CODE_POINT_BITS | self.codes[places + offset]
            yield length, places[_among(keys, np.array(sorted(map(_key, chosen))))]

    def _starts(self, words: Collection[str]) -> Flags:
        flags = np.zeros(len(self.codes), dtype=np.bool_)
        for _, places in self._matches(words):
            flags[places] = True
        return flags

    def _ends(self, words: Collection[str]) -> Flags:
        flags = np.zeros(len(self.codes), dtype=np.bool_)
        for length, places in self._matches(words):
            flags[places + length - 1] = True
        return flags

    def _before_speech(self) -> Flags:
        """The last few characters of each clause that introduces a quotation."""
        flags = np.zeros(len(self.codes), dtype=np.bool_)
        places = np.array([match.start() for match in _SPEECH_TAG.finditer(self.text)], dtype=np.int64)
        for _ in range(_SPEECH_REACH + 1):
            flags[places] = True
            places = places[~self.pause[places - 1]] - 1
        return flags

    def repeated(self, least: int) -> Iterator[Usage]:
        """The strings of Chinese characters that occur `least` times or more."""
        near_dot = np.convolve(self.dot, np.ones(_LONGEST, dtype=np.bool_))[_LONGEST - 1 :]
        # A string can repeat only if the one a character shorter does, so each round looks at fewer places.
        places = np.flatnonzero(self.usable & ~self.dot)
        groups = self.codes[places]
        for length in range(2, _LONGEST_DOTTED + 1):
            longer = self.usable[places + length - 1]
            if length > _LONGEST:
                longer &= near_dot[places]
            places, groups = places[longer], groups[longer]
            keys = groups << _CODE_POINT_BITS | self.codes[places + length - 1]
            _, groups, counts = np.unique(keys, return_inverse=True, return_counts=True)
            often = counts[groups] >= least
            places, groups = places[often], groups[often]
            whole = ~self.dot[places + length - 1]
            yield from self._usages(places[whole], length, groups[whole])

    def latin(self, least: int) -> Iterator[Usage]:
        """The words in Latin letters that occur `least` times or more. Mary Jane is one word."""
        found: dict[str, list[int]] = defaultdict(list)
        for match in _LATIN.finditer(self.text):
            if len(match[0]) <= 2 * _LONGEST_DOTTED and self._is_in_chinese(*match.span()):
                found[match[0]].append(match.start())
        by_length: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for group, (word, starts) in enumerate(found.items()):
            if len(starts) >= least:
                by_length[len(word)] += [(start, group) for start in starts]
        for length, rows in by_length.items():
            places, groups = np.array(rows).T
            yield from self._usages(places, length, groups)

    def _is_in_chinese(self, start: int, end: int) -> bool:
        return not self.pause[max(start - 2, 0) : start].all() or not self.pause[end : end + 2].all()

    def _usages(self, places: Numbers, length: int, groups: Numbers) -> Iterator[Usage]:
        """`groups` has the same number for each of the places at which one string starts."""
        _, firsts, groups, counts = np.unique(
            groups, return_index=True, return_inverse=True, return_counts=True
        )
        left, right = places - 1, places + length
        opens, closes = self.pause[left], self.pause[right]
        cut_left, cut_right = self.starts_word[left], self.starts_word[right - 1]
        flags = {
            "opens": opens,
            "closes": closes,
            "speaks": (self.speech[right] & ~cut_right) | (opens & self.before_speech[right]),
            "called": self.quote[left] & closes & ~self.term_quote[left],
            "paired": self.conjunction[left] | self.conjunction[right],
            "quoted": self.term_quote[left] & self.closing_quote[right],
            "runs_on": self.foreign[right - 2] & self.foreign[right - 1] & self.goes_on_foreign[right],
            "cut_left": cut_left,
            "cut_right": cut_right & ~self.after["located"][right],
        }
        flags |= {name: cue[right] for name, cue in self.after.items()}
        flags |= {name: cue[left] for name, cue in self.before.items()}
        totals = {name: np.bincount(groups[flag], minlength=len(counts)) for name, flag in flags.items()}
        totals["bound_left"] = self._commonest(groups, left, self.binds_left, len(counts))
        totals["bound_right"] = self._commonest(groups, right, self.binds_right, len(counts))
        shares = np.array([totals[name] for name in Usage._fields[3:]]) / counts
        # Most strings only ever occur inside a longer one. Two that end alike may be chance.
        free_left = totals["bound_left"] < counts
        # A single mention has no other neighbours to show where it starts, but a whole word before it does.
        free_left |= (counts == 1) & (self.starts_word[left - 1] & ~cut_left)[firsts]
        free = free_left & (totals["bound_right"] < np.maximum(counts, 3))
        rows = zip(places[firsts[free]].tolist(), counts[free].tolist(), shares.T[free].tolist(), strict=True)
        for start, count, row in rows:
            yield Usage(self.text[start : start + length], count, 1000 * count / len(self.text), *row)

    def _commonest(self, groups: Numbers, side: Numbers, binds: Flags, size: int) -> Numbers:
        """How often each string has its commonest neighbour on one side."""
        inside = binds[side]
        pairs, sizes = np.unique(
            groups[inside] << _CODE_POINT_BITS | self.codes[side[inside]], return_counts=True
        )
        most = np.zeros(size, dtype=np.int64)
        np.maximum.at(most, pairs >> _CODE_POINT_BITS, sizes)
        return most
