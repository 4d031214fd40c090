"""The record that an adoption builds, in memory."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from pydantic_core import to_json

from webnovel_tui.book.book import Book
from webnovel_tui.commits.artifacts import Artifacts
from webnovel_tui.commits.commit import WRITERS, Commit, Meta, build_commit
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.commits.rulings import Ruling, stored
from webnovel_tui.facts.kinds import Fact
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.storage import files
from webnovel_tui.workflows.adopt.their_commits import ADOPTED

SOURCE = "supplied"


def make_ours(commit: Commit, chapter_id: str, text_sha256: str, source: str) -> None:
    """`source` is what it was made from: `commit` or `stores`."""
    commit.meta.chapter_id, commit.meta.revision, commit.meta.origin = chapter_id, 1, "import"
    commit.meta.text_sha256 = text_sha256
    commit.provenance[ADOPTED] = source
    commit.projection_status = dict.fromkeys(WRITERS, "pending")


class AdoptedRecord:
    def __init__(
        self, book: Book, commits: dict[int, Commit], from_stores: set[int], indexed: set[int]
    ) -> None:
        """`commits` are the other tool's. `from_stores` are finished chapters that it has no commit for.

        `indexed` are the chapters whose facts its tables hold.
        """
        for commit in commits.values():
            commit.extraction_result.replace_relationships()
        self.stated = [fact for _, c in sorted(commits.items()) if c.accepted for fact in facts_of(c)]
        self.from_stores = from_stores
        # `extract` may replace these commits, so whatever is known of them goes into rulings.
        self.unindexed = from_stores - indexed
        fresh = {n: build_commit(n, book.volume_of(n), Artifacts()) for n in from_stores}
        self.commits = dict(sorted((commits | fresh).items()))
        self.rulings: dict[str, tuple[int, Ruling]] = {}
        self._facts: dict[int, list[Fact]] = {}

    @cached_property
    def accepted(self) -> dict[int, Commit]:
        return {number: commit for number, commit in self.commits.items() if commit.accepted}

    @property
    def last(self) -> int:
        return next(reversed(self.accepted), 0)

    def facts(self) -> Iterator[Fact]:
        for number, commit in self.accepted.items():
            if number not in self._facts:
                self._facts[number] = facts_of(commit)
            yield from self._facts[number]

    def everything(self) -> list[Fact]:
        return [*self.facts(), *(fact for n, ruling in self.rulings.values() for fact in ruling.added(n))]

    def add(self, number: int, **sections: list[dict[str, object]]) -> None:
        """Add to the commit if we made it. The other tool's commit is left as it is, and gets rulings."""
        addition = Extraction.model_validate(sections)
        addition.replace_relationships()
        if number in self.from_stores and number not in self.unindexed:
            self._facts.pop(number, None)
            for name, items in addition.sections():
                getattr(self.commits[number].extraction_result, name).extend(items)
        else:
            meta = Meta(chapter=number, status="accepted")
            for fact in facts_of(Commit(meta=meta, extraction_result=addition)):
                self.rule(number, fact)

    def rule(self, number: int, fact: Fact, *, strike: bool = False) -> None:
        """A ruling that holds from chapter `number`, or always if that is 0."""
        said = stored(replace(fact, source=SOURCE))
        name = f"r{files.digest(to_json([number, strike, said]))[:10]}"
        if strike:
            self.rulings[name] = number, Ruling(id=name, action="strike", target=said)
        else:
            self.rulings[name] = number, Ruling(id=name, action="add", fact=said)
