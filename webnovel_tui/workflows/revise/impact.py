"""The impact list: the facts that an edit or a recommit changed, and the later chapters that use them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.checks.fact_changes import FactChange, changes
from webnovel_tui.checks.impact import LaterChapters
from webnovel_tui.commits import rulings
from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.errors import UserError
from webnovel_tui.facts import wording
from webnovel_tui.facts.kinds import Fact, Introduction
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections import lookups
from webnovel_tui.storage import files
from webnovel_tui.text import inline_notes
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise.edit_effects import HandEdit

_MOST_VERSIONS = 20


class Described(NamedTuple):
    change: FactChange
    # For the author, and in Chinese for a model.
    text: str
    chinese: str

    def document(self) -> dict[str, str]:
        change = self.change
        quotes = {"old_quote": change.old_quote, "new_quote": change.new_quote}
        return {"change": change.kind, "kind": change.fact.kind, "fact": self.text} | quotes


@dataclass(frozen=True)
class Affected:
    chapter: int
    reason: str
    quote: str
    published: bool
    source: int
    cause: Described
    dismissed: bool = False

    def document(self) -> dict[str, Any]:
        return {
            "chapter": self.chapter,
            "reason": self.reason,
            "quote": self.quote,
            "published": self.published,
            "dismissed": self.dismissed,
        } | self.cause.document()

    def for_model(self) -> str:
        """The issue as it is put to the model that fixes the later chapter."""
        change = self.cause.change
        parts = (
            ("前面有一章改过，本章还依着改之前的写法。", self.cause.chinese),
            ("那一章原先写：", change.old_quote),
            ("那一章现在写：", change.new_quote),
            ("本章原文：", self.quote),
        )
        return " ".join(label + text for label, text in parts if text)


@dataclass(frozen=True)
class Impact:
    number: int
    changes: list[Described] = field(default_factory=list)
    # Both in the order of the book.
    affected: list[Affected] = field(default_factory=list)
    dismissed: list[Affected] = field(default_factory=list)
    # The text was edited and not extracted again, so the changes are those that rules can see.
    unextracted: bool = False

    @property
    def chapters(self) -> list[int]:
        return list(dict.fromkeys(one.chapter for one in self.affected))


class _Dismissal(OpenModel):
    chapter_id: str
    later_id: str
    change: str


class _DismissalsFile(OpenModel):
    dismissed: list[_Dismissal] = Field(default_factory=list)


def dismissals_path(book: Book) -> Path:
    return book.paths.record / "impact.json"


def _dismissals(book: Book) -> _DismissalsFile:
    return files.model_if_any(_DismissalsFile, dismissals_path(book))


def dismiss(project: Project, affected: Iterable[Affected], dismissed: bool = True) -> None:
    book = project.book
    book.require_writable()
    with project.router.lock:
        given = [
            _Dismissal(
                chapter_id=book.chapter_id(one.source),
                later_id=book.chapter_id(one.chapter),
                change=one.cause.change.identity,
            )
            for one in affected
        ]
        kept = _dismissals(book)
        kept.dismissed = [one for one in kept.dismissed if one not in given]
        if dismissed:
            kept.dismissed += given
        files.write_json(dismissals_path(book), kept)


def _earlier_versions(project: Project, number: int, live: Commit | None) -> Iterator[Commit]:
    """The versions that later chapters may have been written against, newest first."""
    store = project.commits
    following = lookups.next_chapter(project.ledger, number)
    first = [*store.revisions(following.number)[:1], store.get(following.number)] if following else []
    # When the next chapter was first committed. "~" sorts after any date.
    begun = min((commit.meta.committed_at for commit in first if commit), default="~")
    newer, older = live, store.previous(live) if live else store.withdrawn(number)
    changed = False
    for _ in range(_MOST_VERSIONS):
        # The last change of facts always counts, however long ago it was.
        if older is None or (changed and newer and newer.meta.committed_at < begun):
            return
        # The first extraction of an imported chapter finds facts that were there all along.
        if older.accepted and (facts_of(older) or not older.meta.imported):
            yield older
            changed = changed or not newer or bool(changes(facts_of(older), facts_of(newer)))
        newer, older = older, store.previous(older)


def _text(project: Project, commit: Commit) -> str:
    with suppress(UserError):  # Doctor reports a lost snapshot. The facts can still be compared.
        return project.commits.text_of(commit)
    return ""


def impact(project: Project, number: int, job: Job | None = None, *, removed: bool = False) -> Impact:
    """It calls no model and writes nothing. `removed` asks what deleting the chapter would do."""
    book, ledger, job = project.book, project.ledger, job or Job()
    live = project.commits.get(number)
    if not (live or book.chapter(number)):
        raise UserError("checks.no_chapter", label=book.label(number))
    text, committed = "" if removed else book.text(number), ledger.facts(number)
    accepted = live if live and live.accepted else None
    older = [] if removed else list(_earlier_versions(project, number, live))
    committed_text = _text(project, accepted) if accepted else text

    # The author's own facts outlive a recommit, so only a lost quotation shows that one has gone.
    edits = [
        HandEdit(ledger.roster, number, old, text)
        for old in dict.fromkeys([committed_text, *(_text(project, commit) for commit in older)])
        if old != text
    ]
    since_commit = [edit for edit in edits if edit.old == inline_notes.removed(committed_text)]
    # Each fact whose sentence was edited or deleted, with how that sentence reads now.
    lost: list[tuple[Fact, str]] = []
    for fact in committed:
        effects = (edit.effect_on(fact) for edit in (edits if fact.ruling else since_commit))
        now = "" if removed else next((one for one in effects if one is not None), None)
        if now is not None:
            lost.append((fact, now))
    after = [fact for fact in committed if all(fact is not gone for gone, _ in lost)]
    after += [fact for edit in since_commit for fact in edit.deaths(after)]
    edited = {fact.key: now for fact, now in lost}

    ruled = project.rulings.by_chapter().get(number, [])
    versions = [committed, *(rulings.apply(facts_of(one), ruled, number, committed=True) for one in older)]
    names = {key: name for one in (*older, live) if one for key, name in one.extraction_result.names.items()}
    later = LaterChapters(book, ledger, number, job.warn)
    found = Impact(number, unextracted=committed_text != text and not removed)
    ids, through = book.identities.ids, book.config.published_through
    ignored = {(d.later_id, d.change) for d in _dismissals(book).dismissed if d.chapter_id == ids.get(number)}
    seen: set[str] = set()
    for before in versions:
        for change in changes(before, after):
            if change.identity in seen or later.known_before(change):
                continue
            job.check()
            seen.add(change.identity)
            if change.old and not change.new:
                change = FactChange(change.old, None, edited.get(change.old.key, ""))
            passages = later.resting_on(change, before, after, inline_notes.removed(text))
            cause = _described(project, _quoted(change, edits), names)
            found.changes.append(cause)
            for passage in passages:
                dismissed = (ids.get(passage.chapter), change.identity) in ignored
                one = Affected(
                    chapter=passage.chapter,
                    reason=t("impact.reason", change=cause.text, why=t(f"impact.why_{passage.why}")),
                    quote=passage.quote,
                    published=passage.chapter <= through,
                    source=number,
                    cause=cause,
                    dismissed=dismissed,
                )
                (found.dismissed if dismissed else found.affected).append(one)
    for listed in (found.affected, found.dismissed):
        listed.sort(key=lambda one: one.chapter)
    return found


def _quoted(change: FactChange, edits: list[HandEdit]) -> FactChange:
    """A fact supplied without a quotation is shown with the sentence most like it."""
    if not change.old or change.old.quote:
        return change
    quote = next(filter(None, (edit.evidence(change.old) for edit in edits)), "")
    return FactChange(replace(change.old, quote=quote), change.new, change.edited)


def _described(project: Project, change: FactChange, names: dict[str, str]) -> Described:
    def name(one: str) -> str:
        known = project.ledger.roster.name(one)
        return names.get(one, one) if known == one else known

    def words(chinese: bool) -> dict[str, str]:
        sides = {"old": change.old, "new": change.new}
        bare = {
            side: replace(f, note="", tier="") if isinstance(f, Introduction) else f
            for side, f in sides.items()
        }
        return {side: wording.describe(f, name, chinese=chinese) if f else "" for side, f in bare.items()}

    key = "edited" if change.edited else change.kind
    return Described(change, t(f"impact.{key}", **words(False)), _FOR_MODEL[key].format(**words(True)))


_FOR_MODEL = {
    "went": "不再成立：{old}。",
    "came": "新增事实：{new}。",
    "changed": "原先是“{old}”，现在是“{new}”。",
    "edited": "这条事实所在的句子改了，以现在的写法为准：{old}。",
}


def summary(found: Impact) -> str:
    """One line, for a notification or a report."""
    published = len({one.chapter for one in found.affected if one.published})
    if found.affected:
        key = "impact.summary"
    elif found.changes:
        key = "impact.harmless"
    else:
        key = "impact.unchanged"
    return t(key, changes=len(found.changes), chapters=len(found.chapters), published=published)
