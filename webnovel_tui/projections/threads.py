"""Loops, promises and world rules: following each from the chapter that opened it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from webnovel_tui.book.timeline import chapter_in
from webnovel_tui.commits.facts import Fact
from webnovel_tui.commits.vocabulary import LOOP_WEIGHTS

USUAL_SPAN = 100
_NOT_LETTERS = re.compile(r"[\W_]+")
_CHAPTER = re.compile(
    r"\s*(?:第|ch(?:apter)?\s*)?\s*(?:\d+|[零一二两三四五六七八九十百千]+)\s*(?:章.*|-\d+章?)?\s*", re.I
)
# 三章之内 counts from the chapter that says so.
_SPAN = re.compile(r"\s*(\d+|[一二两三四五六七八九十百]+)\s*章[之以]?[内后].*")
_SHORTEST_PART = 4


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

    @property
    def closing(self) -> Fact | None:
        for step in self.steps:
            if step.field in ("close", "break"):
                return step
        return None

    @property
    def due(self) -> int:
        """The chapter by which it should pay off, or 0 when none was named."""
        for step in reversed(self.steps):
            if given := step.extra.get("due"):
                span = _SPAN.fullmatch(str(given))
                return step.chapter + chapter_in(f"第{span[1]}章") if span else _chapter_named(str(given))
        return 0

    @property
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
    _by_content: dict[str, dict[str, Thread]] = field(default_factory=lambda: defaultdict(dict))
    _by_subject: dict[tuple[str, str], list[Thread]] = field(default_factory=lambda: defaultdict(list))

    def follow(self, facts: Iterable[Fact]) -> "Threads":
        # Within a chapter, the author's correction of an opening is listed after the steps that follow it.
        for fact in sorted(facts, key=lambda f: (f.chapter, f.field not in ("open", "reveal"))):
            content = _plain(fact.value or fact.subject)
            if fact.field in ("open", "reveal"):
                self._open(fact, content)
            elif thread := self._match(fact, content):
                thread.steps.append(fact)
            elif fact.kind == "rule":
                self.all.append(Thread([fact]))
            else:
                self.dangling.append(fact)
        return self

    def _open(self, fact: Fact, content: str) -> None:
        thread = self._by_content[fact.kind].get(content)
        if thread and not thread.closing:
            thread.steps.append(fact)
        else:
            thread = self._by_content[fact.kind][content] = Thread([fact])
            self.all.append(thread)
        # A correction keeps answering to the words that later chapters use for it.
        if "was" in fact.extra:
            self._by_content[fact.kind][_plain(fact.extra["was"])] = thread
        for label in {fact.subject, fact.extra.get("field", "")} - {""}:
            self._by_subject[fact.kind, label].append(thread)

    def _match(self, fact: Fact, content: str) -> Thread | None:
        kinds = (
            ("rule",)
            if fact.kind == "rule"
            else ("loop", "promise")
            if fact.kind == "loop"
            else ("promise", "loop")
        )
        for kind in kinds:
            if found := self._by_content[kind].get(content):
                return found
        for kind in kinds:
            labelled = self._by_subject.get((kind, fact.extra.get("field", ""))) or self._by_subject.get(
                (kind, fact.subject), []
            )
            if labelled and (found := self._likeliest(fact, content, labelled, strict=kind != fact.kind)):
                return found
        if len(content) < _SHORTEST_PART:
            return None
        return next(
            (
                thread
                for kind in kinds
                for known, thread in self._by_content[kind].items()
                if (content in known or (known in content and len(known) >= _SHORTEST_PART))
                and not thread.closing
            ),
            None,
        )

    def _likeliest(self, fact: Fact, content: str, labelled: list[Thread], strict: bool) -> Thread | None:
        """A subject may be a loop's own label, or only the person whom several loops concern."""
        candidates = [thread for thread in labelled if not thread.closing]
        if len(labelled) == 1 and not strict and candidates:
            return candidates[0]
        pairs = set(pairwise(content))

        def shared(thread: Thread) -> int:
            return len(pairs.intersection(pairwise(_plain(thread.content))))

        best = max(candidates or labelled, key=shared)
        alone = len(candidates) == 1 and not strict
        return best if alone or shared(best) >= 2 or not self.is_entity(fact) else None


@lru_cache(maxsize=10_000)
def _chapter_named(words: str) -> int:
    return chapter_in(words) if _CHAPTER.fullmatch(words) else 0


def _plain(text: str) -> str:
    return text if text.isalnum() else _NOT_LETTERS.sub("", text) or text
