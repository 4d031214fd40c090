"""The names of a whole book, likeliest first, with their counts and sample sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from math import inf

from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.manuscript.names.classifier import Guess, Kind, classify
from webnovel_tui.manuscript.names.lexicon import DOTS, is_latin, is_title, surname
from webnovel_tui.manuscript.names.overlaps import without_accidents
from webnovel_tui.manuscript.names.people import may_be_several
from webnovel_tui.text.name_finder import NameFinder
from webnovel_tui.text.prose import body

# Classifying a block at a time keeps memory flat, and lets a name from a single arc stand out there.
_BLOCK = 1_000_000
_FEW_CHAPTERS = 20_000
_SHORT_TEXT = 60_000
# A long text has more strings that pass for names by chance.
_POSSIBLE, _POSSIBLE_IF_LONG = 0.5, 0.65
_LIKELY = 0.65
_FEW_MENTIONS, _LIKELY_IF_FEW = 3, 0.7
_AT_MOST_IF_SEVERAL = 0.52
_SAMPLES = 3
_BEFORE, _AFTER = 30, 40
_NAME_BREAK = re.compile(f"[{DOTS} ]")
_SENTENCE_END = re.compile('[\n。．！？!?][”’」』"]?')


@dataclass
class Name:
    name: str
    kind: Kind
    likelihood: float
    count: int = 0
    first_chapter: int = 0
    chapters: int = 0
    samples: list[tuple[int, str]] = field(default_factory=list)
    # The name that this may be a familiar form of, as 小满 is of 闻小满.
    same_as: str = ""

    @property
    def doubtful(self) -> bool:
        return self.likelihood < _LIKELY


def discover(chapters: Mapping[int, str], known: Collection[str], job: Job) -> list[Name]:
    """`known` names are not proposed, and neither is a piece of one."""
    prose = {number: body(text) for number, text in chapters.items()}
    least = _fewest_mentions(sum(map(len, prose.values())))
    votes: dict[str, Counter[Kind]] = defaultdict(Counter)
    seen: Counter[str] = Counter()
    for done, block in _blocks(prose):
        job.status(t("names.judging"), done, len(prose))
        for text, guess in _classify_block(block, least, known).items():
            votes[text][guess.kind] += round(1000 * guess.likelihood * guess.occurrences)
            seen[text] += guess.occurrences
    names = {
        text: Name(text, kinds.most_common(1)[0][0], kinds.total() / 1000 / seen[text])
        for text, kinds in votes.items()
        if text not in known
    }
    for name in names.values():
        if may_be_several(name.name):
            name.likelihood = min(name.likelihood, _AT_MOST_IF_SEVERAL)
    tally(prose, names, known, job)
    found = [name for name in names.values() if name.count >= least and _has_enough_evidence(name)]
    found.sort(
        key=lambda name: (-min(name.count, seen[name.name]) * min(name.likelihood / 0.8, 1) ** 4, name.name)
    )
    _link_short_forms(found, known)
    return found


def _has_enough_evidence(name: Name) -> bool:
    """A weak guess at a person from two or three mentions is wrong as often as it is right."""
    if name.kind != "person" or name.count > _FEW_MENTIONS:
        return True
    return name.count > 1 and (name.likelihood >= _LIKELY_IF_FEW or may_be_several(name.name))


def _fewest_mentions(characters: int) -> int:
    """The longer the text, the more strings repeat by chance."""
    if characters < _FEW_CHAPTERS:
        return 1
    return 2 if characters < _SHORT_TEXT else 3


def _blocks(prose: Mapping[int, str]) -> Iterator[tuple[int, str]]:
    total = sum(map(len, prose.values()))
    share = total / (total // _BLOCK + 1)
    texts, size = [], 0
    for done, text in enumerate(prose.values(), 1):
        texts.append(text)
        size += len(text)
        if size >= share or done == len(prose):
            yield done - len(texts), "\n".join(texts)
            texts, size = [], 0


def _classify_block(block: str, least: int, known: Collection[str]) -> dict[str, Guess]:
    from webnovel_tui.manuscript.names.candidates import Passage  # It imports numpy, which is slow to load.

    passage = Passage(block)
    possible = _POSSIBLE if len(block) < _SHORT_TEXT else _POSSIBLE_IF_LONG
    likely = {}
    for usage in chain(passage.repeated(least), passage.latin(least)):
        guess = classify(usage)
        if guess.likelihood >= possible or usage.text in known:
            likely[usage.text] = guess
    return without_accidents(likely)


def tally(prose: Mapping[int, str], names: dict[str, Name], known: Collection[str], job: Job) -> None:
    """Each place in the text counts for the longest name that covers it."""
    finder = NameFinder([*names, *known])
    for number, text in prose.items():
        job.check()
        here = set()
        for start, found in finder.longest(text):
            if (name := names.get(found)) and not _is_inside_latin_word(text, start, found):
                name.count += 1
                if found not in here:
                    here.add(found)
                    name.chapters += 1
                    name.first_chapter = name.first_chapter or number
                    if len(name.samples) < _SAMPLES:
                        name.samples.append((number, _sentence(text, start, start + len(found))))


def _is_inside_latin_word(text: str, start: int, name: str) -> bool:
    """Ann is not mentioned by Anna."""
    end = start + len(name)
    return is_latin(name) and is_latin(text[max(start - 1, 0) : start] + text[end : end + 1])


def _sentence(text: str, start: int, end: int) -> str:
    *earlier, before = _SENTENCE_END.split(text[max(start - _BEFORE, 0) : start])
    stop = _SENTENCE_END.search(text, end, end + _AFTER)
    if not earlier and start > _BEFORE:
        before = before.split("，", 1)[-1]
    return (before + text[start : stop.end() if stop else end + _AFTER]).strip()


def _link_short_forms(names: list[Name], known: Collection[str]) -> None:
    people = {name.name: name.count for name in names if name.kind == "person"}
    owners: dict[str, list[str]] = defaultdict(list)
    for full in (*known, *people):
        family = surname(full) if len(full) > 2 else ""
        if family and not is_title(given := full[len(family) :]):
            owners[given].append(full)
        if len(parts := _NAME_BREAK.split(full)) > 1:
            owners[parts[0]].append(full)
    for name in names:
        if name.kind != "person":
            continue
        # An entered name outweighs any proposed one.
        first, *rivals = sorted(owners.get(name.name, [""]), key=lambda full: -people.get(full, inf))
        if all(3 * people.get(rival, inf) < people.get(first, inf) for rival in rivals):
            name.same_as = first
        if name.name.endswith("儿") and (name.name[:-1] in people or name.name[:-1] in known):
            name.same_as = name.name[:-1]
