"""Loops, promises and world rules: following each from the chapter that opened it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise

from webnovel_tui.book.timeline import chapter_in
from webnovel_tui.commits.facts import OPENS, Fact
from webnovel_tui.commits.vocabulary import LOOP_WEIGHTS

USUAL_SPAN = 100
_NOT_LETTERS = re.compile(r"[\W_]+")
_CHAPTER = re.compile(
    r"\s*(?:第|ch(?:apter)?\s*)?\s*(?:\d+|[零一二两三四五六七八九十百千]+)\s*(?:章.*|-\d+章?)?\s*", re.I
)
# 三章之内 counts from the chapter that says so.
_SPAN = re.compile(r"\s*(\d+|[一二两三四五六七八九十百]+)\s*章[之以]?[内后].*")
_SHORTEST_PART = 4
# The kinds of thread that a step may belong to. Models confuse loops with promises.
_ANSWERS = {"rule": ("rule",), "loop": ("loop", "promise"), "promise": ("promise", "loop")}


@dataclass(frozen=True)
class Thread:
    """`steps` is the fact that opened it, then each that advanced, closed or broke it."""

    steps: list[Fact]

    @property
    def kind(self) -> str:
        return self.steps[0].kind

    @property
    def id(self) -> str:
        return self.steps[0].subject

    @property
    def content(self) -> str:
        return self.steps[0].value or self.id

    @property
    def planted(self) -> int:
        return self.steps[0].chapter

    @cached_property
    def closing(self) -> Fact | None:
        for step in self.steps:
            if step.field in ("close", "break"):
                return step
        return None

    @cached_property
    def due(self) -> int:
        """The chapter by which it should pay off, or 0 when none was named."""
        for step in reversed(self.steps):
            if given := step.extra.get("due"):
                span = _SPAN.fullmatch(str(given))
                return step.chapter + chapter_in(f"第{span[1]}章") if span else _chapter_named(str(given))
        return 0

    @cached_property
    def tier(self) -> str:
        for step in reversed(self.steps):
            if "tier" in step.extra and (tier := str(step.extra["tier"])) in LOOP_WEIGHTS:
                return tier
        return "支线"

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
    """Each fact is matched with what came before it alone, so cutting a thread at a chapter is exact."""

    is_entity: Callable[[Fact], bool]
    all: list[Thread] = field(default_factory=list)
    # Advances and closings of something that was never opened.
    dangling: list[Fact] = field(default_factory=list)
    # Places in `all`, by a thread's kind and its content or label.
    _by_content: dict[tuple[str, str], int] = field(default_factory=dict)
    _by_label: dict[tuple[str, str], tuple[int, ...]] = field(default_factory=dict)

    def follow(self, facts: Iterable[Fact]) -> "Threads":
        """With later facts taken in. This one stays as it is, for whoever is reading it."""
        new = Threads(self.is_entity, [*self.all], [*self.dangling], {**self._by_content}, {**self._by_label})
        # Within a chapter, the author's correction of an opening is listed after the steps that follow it.
        for fact in sorted(facts, key=lambda f: (f.chapter, f.field not in OPENS)):
            new._take(fact, _plain(fact.value or fact.subject))
        return new

    def _take(self, fact: Fact, content: str) -> None:
        if fact.field in OPENS:
            self._open(fact, content)
        elif (place := self._match(fact, content)) is not None:
            self._step(place, fact)
        elif fact.kind == "rule":
            self.all.append(Thread([fact]))
        else:
            self.dangling.append(fact)

    def _step(self, place: int, fact: Fact) -> None:
        self.all[place] = Thread([*self.all[place].steps, fact])

    def _open(self, fact: Fact, content: str) -> None:
        place = self._by_content.get((fact.kind, content))
        if place is not None and not self.all[place].closing:
            self._step(place, fact)
        else:
            place = self._by_content[fact.kind, content] = len(self.all)
            self.all.append(Thread([fact]))
        # A correction keeps answering to the words that later chapters use for it.
        if "was" in fact.extra:
            self._by_content[fact.kind, _plain(fact.extra["was"])] = place
        for label in {fact.subject, fact.extra.get("field", "")} - {""}:
            self._by_label[fact.kind, label] = (*self._by_label.get((fact.kind, label), ()), place)

    def _match(self, fact: Fact, content: str) -> int | None:
        kinds = _ANSWERS[fact.kind]
        for kind in kinds:
            if (kind, content) in self._by_content:
                return self._by_content[kind, content]
        for kind in kinds:
            labels = (fact.extra.get("field", ""), fact.subject)
            labelled = next(filter(None, (self._by_label.get((kind, label)) for label in labels)), ())
            found = self._likeliest(fact, content, labelled, strict=kind != fact.kind) if labelled else None
            if found is not None:
                return found
        if len(content) < _SHORTEST_PART:
            return None
        return next(
            (
                place
                for wanted in kinds
                for (kind, known), place in self._by_content.items()
                if kind == wanted
                and (content in known or (known in content and len(known) >= _SHORTEST_PART))
                and not self.all[place].closing
            ),
            None,
        )

    def _likeliest(self, fact: Fact, content: str, labelled: Sequence[int], strict: bool) -> int | None:
        """A subject may be a loop's own label, or only the person whom several loops concern."""
        candidates = [place for place in labelled if not self.all[place].closing]
        if len(candidates) == 1 and not strict:
            return candidates[0]
        pairs = set(pairwise(content))

        def shared(place: int) -> int:
            return len(pairs.intersection(pairwise(_plain(self.all[place].content))))

        best = max(candidates or labelled, key=shared)
        return best if shared(best) >= 2 or not self.is_entity(fact) else None


@lru_cache(maxsize=10_000)
def _chapter_named(words: str) -> int:
    return chapter_in(words) if _CHAPTER.fullmatch(words) else 0


def _plain(text: str) -> str:
    return text if text.isalnum() else _NOT_LETTERS.sub("", text) or text
