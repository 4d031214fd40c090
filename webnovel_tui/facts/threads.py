"""Loops, promises and world rules: following each from the chapter that opened it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from webnovel_tui.facts.kinds import ThreadKind, ThreadStep
from webnovel_tui.facts.vocabulary import LOOP_WEIGHTS
from webnovel_tui.text.numerals import number_in
from webnovel_tui.text.similarity import differ_in_one, letters, likeness

USUAL_SPAN = 100
_CHAPTER = re.compile(
    r"\s*(?:第|ch(?:apter)?\s*)?\s*(?:\d+|[零一二两三四五六七八九十百千]+)\s*(?:章.*|-\d+章?)?\s*", re.I
)
# 三章之内 counts from the chapter that says so.
_SPAN = re.compile(r"\s*(\d+|[一二两三四五六七八九十百]+)\s*章[之以]?[内后].*")
_SHORTEST_PART = 4
# The share of wording that a step must have with a thread, when their only other link is a person.
_MIN_LIKENESS = 0.25
# The kinds of thread that a step may belong to. Models confuse loops with promises.
_MATCHING_KINDS = {"rule": ("rule",), "loop": ("loop", "promise"), "promise": ("promise", "loop")}


@dataclass(frozen=True)
class Thread:
    """`steps` is the fact that opened it, then each that advanced, closed or broke it."""

    steps: list[ThreadStep]

    @property
    def kind(self) -> ThreadKind:
        return self.steps[0].kind

    @property
    def id(self) -> str:
        return self.steps[0].subject

    @property
    def content(self) -> str:
        return self.steps[0].content or self.id

    @property
    def planted(self) -> int:
        return self.steps[0].chapter

    @cached_property
    def closing(self) -> ThreadStep | None:
        for step in self.steps:
            if step.ends:
                return step
        return None

    @cached_property
    def due(self) -> int:
        """The chapter by which it should pay off, or 0 when none was named."""
        for step in reversed(self.steps):
            if given := step.due:
                span = _SPAN.fullmatch(str(given))
                return step.chapter + number_in(f"第{span[1]}章") if span else _chapter_named(str(given))
        return 0

    @cached_property
    def tier(self) -> str:
        for step in reversed(self.steps):
            if step.tier in LOOP_WEIGHTS:
                return step.tier
        return "支线"

    @property
    def progress(self) -> list[ThreadStep]:
        """The steps that added something to it."""
        return [step for step in self.steps[1:] if step.note and not step.ends]

    def overdue(self, at: int) -> bool:
        return 0 < self.due < at and not self.closing

    def urgency(self, at: int) -> float:
        """Reaches the weight of its tier when it falls due."""
        span = (self.due or self.planted + USUAL_SPAN) - self.planted
        return LOOP_WEIGHTS[self.tier] * (max(at - self.planted, 0) / span if span > 0 else 2)

    def until(self, at: int) -> "Thread":
        return self if self.steps[-1].chapter <= at else Thread([s for s in self.steps if s.chapter <= at])


@dataclass
class Threads:
    """All threads. A fact is matched only against earlier ones, so `Thread.until` is exact."""

    # The names of a step's subject if that is an entity. Empty if it is the thread's own title.
    subject_names: Callable[[ThreadStep], Sequence[str]]
    all: list[Thread] = field(default_factory=list)
    # Advances and closings that cannot be placed.
    dangling: list[ThreadStep] = field(default_factory=list)
    # Places in `all`, by a thread's kind and its content or label.
    _by_content: dict[tuple[str, str], int] = field(default_factory=dict)
    _by_label: dict[tuple[str, str], tuple[int, ...]] = field(default_factory=dict)

    def follow(self, facts: Iterable[ThreadStep]) -> "Threads":
        """A copy with later facts added. This object is not changed, since others may be reading it."""
        new = Threads(
            self.subject_names, [*self.all], [*self.dangling], {**self._by_content}, {**self._by_label}
        )
        # A commit lists its steps by section, so within a chapter their own order is restored here.
        for fact in sorted(facts, key=lambda step: (step.chapter, not step.opens, step.ends)):
            new._add_fact(fact, letters(fact.content or fact.subject))
        return new

    def _add_fact(self, fact: ThreadStep, content: str) -> None:
        if fact.opens:
            self._open(fact, content)
        elif (place := self._match(fact, content)) is not None:
            self._add_step(place, fact)
        elif fact.step == "break" and fact.content:
            self.all.append(Thread([fact]))
        else:
            self.dangling.append(fact)

    def _add_step(self, place: int, fact: ThreadStep) -> None:
        self.all[place] = Thread([*self.all[place].steps, fact])

    def _open(self, fact: ThreadStep, content: str) -> None:
        place = self._by_content.get((fact.kind, content))
        if place is not None and not self.all[place].closing:
            self._add_step(place, fact)
        else:
            place = self._by_content[fact.kind, content] = len(self.all)
            self.all.append(Thread([fact]))
        if fact.was:
            self._by_content[fact.kind, letters(fact.was)] = place
        for label in {fact.subject, fact.label} - {""}:
            places = self._by_label.get((fact.kind, label), ())
            self._by_label[fact.kind, label] = places if place in places else (*places, place)

    def _match(self, fact: ThreadStep, content: str) -> int | None:
        kinds = _MATCHING_KINDS[fact.kind]
        for kind in kinds:
            if (kind, content) in self._by_content:
                return self._by_content[kind, content]
        for kind in kinds:
            titled = self._by_label.get((kind, fact.label)) or self._by_label.get((kind, fact.content))
            if titled and len(titled) == 1 and fact.content != fact.subject:
                return titled[0]
            labelled = titled or self._by_label.get((kind, fact.subject))
            if labelled and (found := self._best_candidate(fact, labelled)) is not None:
                return found
        if len(content) < _SHORTEST_PART:
            return None
        holding = {
            place
            for (kind, known), place in self._by_content.items()
            if kind in kinds
            and (content in known or (known in content and len(known) >= _SHORTEST_PART))
            and not self.all[place].closing
        }
        return holding.pop() if len(holding) == 1 else None

    def _best_candidate(self, fact: ThreadStep, labelled: Sequence[int]) -> int | None:
        """A subject may be a thread's own title, or only the person whom several threads concern."""
        candidates = [place for place in labelled if not self.all[place].closing] or list(labelled)
        names = self.subject_names(fact)
        if len(candidates) == 1:
            thread, says_nothing = self.all[candidates[0]], not (fact.content or fact.note)
            if not names or (says_nothing and thread.kind == fact.kind and not thread.closing):
                return candidates[0]

        def shared(place: int) -> float:
            ours, theirs = fact.content or fact.note, self.all[place].content
            for name in names:
                ours, theirs = ours.replace(name, ""), theirs.replace(name, "")
            return 0 if names and differ_in_one(ours, theirs) else likeness(ours, theirs)

        scores = sorted(((shared(place), place) for place in candidates), reverse=True)
        tied = len(scores) > 1 and scores[0][0] == scores[1][0]
        return scores[0][1] if scores[0][0] >= _MIN_LIKENESS and not tied else None


@lru_cache(maxsize=10_000)
def _chapter_named(words: str) -> int:
    return number_in(words) if _CHAPTER.fullmatch(words) else 0
