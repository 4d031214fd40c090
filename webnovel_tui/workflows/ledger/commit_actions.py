"""Committing a chapter (step 5.2), resolving its pending names, and withdrawing or undoing a commit."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from webnovel_tui.commits import disambiguation, evidence
from webnovel_tui.commits.artifacts import Artifacts, Decision, as_uncertain
from webnovel_tui.commits.commit import Commit, build_commit
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.commits.rulings import Ruling
from webnovel_tui.errors import UserError
from webnovel_tui.facts.attributes import HOLDER
from webnovel_tui.facts.kinds import Alias, Introduction, State
from webnovel_tui.facts.vocabulary import ITEM, PERSON, entity_type
from webnovel_tui.i18n import t
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.job import Job
from webnovel_tui.projections.duplicates import are_duplicates
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import in_use
from webnovel_tui.projections.search import embedder
from webnovel_tui.text import inline_notes
from webnovel_tui.text.prose import count, sentence_with
from webnovel_tui.workflows.ledger.entity_lookup import identify
from webnovel_tui.workflows.project import Project


@dataclass
class _KnownEntities:
    """What the book knows on entering a chapter, and whoever the author has entered in it."""

    ledger: Ledger
    number: int
    text: str
    ruled: dict[str, str] = field(default_factory=dict)

    def ids(self, reference: str) -> list[str]:
        roster = self.ledger.roster
        found = roster.find(reference, self.number - 1)
        meant = [one.id for one in found if roster.meant(reference, one, self.text, self.number)]
        return meant or ([self.ruled[reference]] if reference in self.ruled else [])

    def name_and_type(self, entity_id: str) -> tuple[str, str]:
        entity = self.ledger.roster.entity(entity_id, self.number - 1)
        return (entity.name, entity.type) if entity else ("", "")

    def only_in_bible(self, entity_id: str) -> bool:
        entity = self.ledger.roster.entity(entity_id, self.number - 1)
        return entity is not None and entity.only_in_bible

    def likeliest_duplicate(self, ids: list[str]) -> str:
        same = [entity for one in ids if (entity := self.ledger.roster.entity(one, self.number - 1))]
        if len({one.name for one in same}) != 1:
            return ""
        # Two people may well share a name, and only the author can say which is meant.
        if entity_type(same[0].type) != ITEM or not are_duplicates(self.ledger, same, same[0].name):
            return ""
        states = self.ledger.states(self.number - 1, ids)
        last_changed = {
            one: max(s.last.chapter for s in state.slots.values())
            for one, state in states.items()
            if state.slots
        }
        return max(same, key=lambda one: (last_changed.get(one.id, 0), one.chapter)).id

    def new_id(self, name: str, taken: set[str]) -> str:
        return self.ledger.roster.new_id(name, taken, self.number)


def prepare(project: Project, number: int, artifacts: Artifacts, text: str, **meta: Any) -> Commit:
    """Check quotations, settle names and give the verdict. It changes the artifacts, and writes no file."""
    ledger, text = project.ledger, inline_notes.removed(text)
    known = _KnownEntities(ledger, number, text)
    for fact in ledger.facts(number):
        if fact.ruling and isinstance(fact, Introduction | Alias) and in_use(fact):
            known.ruled |= dict.fromkeys(filter(None, (fact.subject, fact.name)), fact.subject)
    decisions = project.rulings.decisions(number)
    known.ruled |= {name: d.id for d in decisions.values() if d.new_name for name in (d.id, d.new_name)}
    evidence.check_quotes(artifacts.extraction, text)
    disambiguation.settle(artifacts, text, known, decisions)
    _introduce_from_bible(ledger, number, artifacts.extraction, text)
    meta.setdefault("accrues_interest", project.book.config.tracking.debts)
    commit = build_commit(number, project.book.volume_of(number), artifacts, **meta)
    facts = [*facts_of(commit), *facts_of(commit, held=True)]
    ids = {name for fact in facts for name in fact.entities()}
    ids |= {c.id for item in artifacts.extraction.uncertain for c in item.candidates}
    names = ledger.roster.names(
        sorted(ids | {f.old for f in facts if isinstance(f, State) and f.attribute is HOLDER}), number - 1
    )
    names |= {fact.subject: fact.name for fact in facts if isinstance(fact, Introduction) and fact.name}
    artifacts.extraction.names = {one: name for one, name in names.items() if one != name}
    return commit


def _introduce_from_bible(ledger: Ledger, number: int, extraction: Extraction, text: str) -> None:
    """The first commit to use someone from the story bible names them too, so that it outlives the page."""
    facts = extraction.facts()
    named = {fact.subject for fact in facts if isinstance(fact, Introduction) and fact.name}
    for entity_id in dict.fromkeys(one for fact in facts for one in fact.entities()):
        entity = None if entity_id in named else ledger.roster.entity(entity_id, number - 1)
        if entity and entity.only_in_bible:
            quote = sentence_with(text, entity.name)
            extraction.add(Introduction(entity.id, entity.type, entity.name, quote=quote, source="rule"))


def commit(
    project: Project,
    number: int,
    artifacts: Artifacts,
    job: Job | None = None,
    *,
    text: str | None = None,
    keep_open: bool = False,
    **meta: Any,
) -> Commit:
    """`text` is what the artifacts were made from: by default, the chapter as it stands.

    With `keep_open`, pending names wait in the queue and do not reject it: for chapters finished long ago.
    """
    book = project.book
    with project.changing(job):
        if (file := book.chapter(number)) and book.is_damaged(file):
            raise book.damage_error(number)
        text = book.text(number) if text is None else text
        if not count(text):
            raise UserError(
                "ledger.no_text", chapter=book.label(number), path=book.paths.relative(book.path_for(number))
            )
        made = prepare(project, number, artifacts, text, **meta)
        if keep_open:
            made.meta.status = "accepted"
        made.meta.text_sha256 = project.commits.keep_text(text)
        project.commits.save(made)
    return _with_results(project, made)


def _with_results(project: Project, made: Commit) -> Commit:
    """Fill in the writers' results. A rejected attempt beside live facts gives them nothing to do."""
    is_attempt = not made.accepted and project.commits.attempt(made.number)
    made.projection_status = (
        dict.fromkeys(made.projection_status, "skipped")
        if is_attempt
        else project.ledger.results(made.number)
    )
    return made


def commit_imported(project: Project, job: Job | None = None, numbers: Iterable[int] | None = None) -> None:
    """A commit with no facts for each chapter that has none."""
    book, store, job = project.book, project.commits, job or Job()
    book.require_writable()
    wanted = sorted(set(book.chapters() if numbers is None else numbers) - store.stamps().keys())
    book.identities.assign(wanted)
    for done, number in enumerate(wanted):
        job.status(t("ledger.projecting"), done, len(wanted))
        text = book.text(number)
        sha = store.keep_text(text, durable=False)
        made = build_commit(
            number, book.volume_of(number), Artifacts(), imported=True, origin="import", text_sha256=sha
        )
        made.meta.chapter_id, made.meta.revision, made.projection_status = book.chapter_id(number), 1, {}
        store.rewrite(made, durable=False)
        if file := book.chapter(number):
            book.lengths.note(file.location, text)
    project.router.sync(job, quiet=True)


def keep_facts(project: Project, number: int, job: Job | None = None) -> Commit:
    """After a change of wording, commit the same facts for the current text. It calls no model."""
    with project.changing(job):
        live = project.commits.get(number)
        if not (live and live.accepted):
            raise UserError("ledger.not_committed", chapter=project.book.label(number))
        if not count(text := project.book.text(number)):
            raise project.book.damage_error(number)
        evidence.requote(live.extraction_result, project.commits.text_of(live), text)
        origin = "author" if live.meta.origin == "model" else live.meta.origin
        made = live.again(text_sha256=project.commits.keep_text(text), origin=origin)
        project.commits.save(made)
    return _with_results(project, made)


def resolve(
    project: Project,
    number: int,
    mention: str,
    job: Job | None = None,
    *,
    to: str = "",
    new: str = "",
    kind: str = "",
    alias: bool = False,
) -> Commit:
    """Rule who `mention` is, and redo the verdict. With neither `to` nor `new`, it is ignored."""
    book, mention = project.book, mention.strip()
    with project.changing(job):
        latest = project.commits.latest(number)
        if latest is None:
            raise UserError("ledger.not_committed", chapter=book.label(number))
        asked = [
            *latest.extraction_result.uncertain,
            *map(as_uncertain, latest.disambiguation_result.pending),
        ]
        if not (item := next((item for item in asked if item.mention == mention), None)):
            raise UserError("ledger.unknown_mention", chapter=book.label(number), mention=mention)
        # Entities that this very commit introduces are not in the ledger while it is rejected.
        own = {
            name: f.subject
            for f in facts_of(latest)
            if isinstance(f, Introduction)
            for name in (f.subject, f.name)
            if name
        }
        decision = Decision(by="author", alias=alias)
        if to:
            decision.id = own.get(to.strip()) or identify(project, to, number).id
        elif new := new.strip():
            decision.id = own.get(new) or project.ledger.roster.new_id(new, own.values(), number)
            decision.new_name = new
            decision.new_type = kind or next((c.type for c in item.candidates if c.type), PERSON)
        earlier = [r.id for r in project.rulings.by_chapter().get(number, []) if r.mention == mention]
        ruling = Ruling(
            action="resolve", chapter_id=book.chapter_id(number), mention=mention, decision=decision
        )
        project.rulings.change([ruling], earlier)
        made = _redo_verdict(project, latest)
    return _with_results(project, made)


def redo_verdict(project: Project, number: int, job: Job | None = None) -> None:
    """After a merge, or after a ruling on a name was taken back."""
    with project.changing(job):
        if latest := project.commits.latest(number):
            _redo_verdict(project, latest)


def _redo_verdict(project: Project, old: Commit) -> Commit:
    text = project.commits.text_of(old)
    kept = old.meta.model_dump(include={"origin", "imported", "accrues_interest"})
    made = prepare(
        project, old.number, old.artifacts(), text, text_sha256=project.commits.keep_text(text), **kept
    )
    # An adopted or caught-up chapter was accepted with names still open, and stays so.
    if old.accepted and old.disambiguation_result.pending:
        made.meta.status = "accepted"
    project.commits.save(made)
    return made


def withdraw(project: Project, number: int, job: Job | None = None) -> None:
    """Take the chapter's facts out of the book. Its text stays, and `undo` brings them back."""
    with project.changing(job):
        project.commits.withdraw(number)


def undo(project: Project, number: int, job: Job | None = None) -> None:
    with project.changing(job):
        project.commits.undo(number)


def retry(project: Project, number: int, writer: str, job: Job | None = None) -> dict[str, str]:
    """Run one writer again, and return what all five last did for the chapter."""
    project.book.require_writable()
    project.router.sync(job, {writer})
    return project.ledger.results(number)


def result_text(writer: str, result: str) -> str:
    """A writer's result in the author's words."""
    name, _, cause = result.partition(":")
    if (writer, name) == ("vector", "done") and not embedder.switched_on():
        return t("ledger.keywords_only")
    if name in ("done", "skipped", "pending", "failed"):
        return t(f"ledger.result_{name}", cause=cause)
    return result
