"""The names of a whole book, likeliest first, with their counts and sample sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.manuscript.names import lexicon
from webnovel_tui.manuscript.names.classifier import Kind, classify, is_title, surname
from webnovel_tui.text.name_finder import NameFinder
from webnovel_tui.text.prose import body

# Classifying a block at a time keeps memory flat, and lets a name from a single arc stand out there.
_BLOCK = 1_000_000
_SHORT_TEXT = 60_000
_POSSIBLE = 0.3
_LIKELY = 0.45
_SAMPLES = 3
_BEFORE, _AFTER = 30, 40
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


class _Guess(NamedTuple):
    kind: Kind
    likelihood: float
    occurrences: int


def discover(chapters: Mapping[int, str], known: Collection[str], job: Job) -> list[Name]:
    """`known` names are not proposed, and neither is a piece of one."""
    prose = {number: body(text) for number, text in chapters.items()}
    least = 2 if sum(map(len, prose.values())) < _SHORT_TEXT else 3
    votes: dict[str, Counter[Kind]] = defaultdict(Counter)
    seen: Counter[str] = Counter()
    for done, block in _blocks(prose):
        job.status(t("names.judging"), done, len(prose))
        for text, (kind, likelihood, count) in _classify_block(block, least, known).items():
            votes[text][kind] += round(1000 * likelihood * count)
            seen[text] += count
    names = {
        text: Name(text, kinds.most_common(1)[0][0], kinds.total() / 1000 / seen[text])
        for text, kinds in votes.items()
        if text not in known
    }
    tally(prose, names, known, job)
    found = [name for name in names.values() if name.count >= least]
    found.sort(
        key=lambda name: (-min(name.count, seen[name.name]) * min(name.likelihood / 0.8, 1) ** 4, name.name)
    )
    _link_short_forms(found, known)
    return found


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


def _classify_block(block: str, least: int, known: Collection[str]) -> dict[str, _Guess]:
    from webnovel_tui.manuscript.names.candidates import repeated

    likely: dict[str, _Guess] = {}
    counts = {}
    for usage in repeated(block, least):
        counts[usage.text] = usage.count
        kind, likelihood = classify(usage)
        if likelihood >= _POSSIBLE or usage.text in known:
            likely[usage.text] = _Guess(kind, likelihood, usage.count)

    def is_accident(text: str) -> bool:
        """A name and whatever happened to stand beside it, such as 林远皱 or 见林远."""
        kind, likelihood, count = likely[text]
        if kind != "person" and counts.get(text[1:], 0) > 3 * count and text[1:] not in lexicon.words():
            return True
        for cut in range(1, len(text)):
            head, tail = text[:cut], text[cut:]
            if tail in likely and likely[tail].occurrences > 2 * count:
                is_full_name = head == surname(text) and head not in lexicon.BEFORE_PERSON
                ratio = 20 if cut == 1 else 3
                if not is_full_name or (surname(tail) and likely[tail].occurrences > ratio * count):
                    return True
            if head in likely and likely[head].occurrences > 2 * count and not is_title(tail):
                if kind != "person":
                    return likely[head].kind == "person" and likely[head].occurrences > 10 * count
                return tail[0] in lexicon.ACTS or tail[0] in lexicon.RARELY_LAST or likelihood < 0.85
        return False

    return {text: guess for text, guess in likely.items() if not is_accident(text)}


def tally(prose: Mapping[int, str], names: dict[str, Name], known: Collection[str], job: Job) -> None:
    """Each place in the text counts for the longest name that covers it."""
    finder = NameFinder([*names, *known])
    for number, text in prose.items():
        job.check()
        here = set()
        for start, found in finder.longest(text):
            if name := names.get(found):
                name.count += 1
                if found not in here:
                    here.add(found)
                    name.chapters += 1
                    name.first_chapter = name.first_chapter or number
                    if len(name.samples) < _SAMPLES:
                        name.samples.append((number, _sentence(text, start, start + len(found))))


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
    for name in names:
        if name.kind != "person":
            continue
        # An entered name outweighs any proposed one.
        first, *rivals = sorted(owners.get(name.name, [""]), key=lambda full: -people.get(full, inf))
        if all(3 * people.get(rival, inf) < people.get(first, inf) for rival in rivals):
            name.same_as = first
        if name.name.endswith("儿") and (name.name[:-1] in people or name.name[:-1] in known):
            name.same_as = name.name[:-1]
