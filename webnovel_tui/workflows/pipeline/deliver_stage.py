"""The `deliver` stage: update the stores and search, and log a snapshot of each chapter that is ready."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from webnovel_tui.book import assets
from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.book.labels import listed
from webnovel_tui.commits.artifacts import Review
from webnovel_tui.errors import UserError
from webnovel_tui.facts.attributes import HOLDER, LOCATION
from webnovel_tui.facts.kinds import AccountEntry, State
from webnovel_tui.facts.vocabulary import PLACE
from webnovel_tui.i18n import t
from webnovel_tui.projections.backlog import FINISHED
from webnovel_tui.projections.chapter_rows import ChapterRow
from webnovel_tui.storage import files
from webnovel_tui.workflows.pipeline import morning_queue, overview_page, review_results
from webnovel_tui.workflows.pipeline.options import Scope
from webnovel_tui.workflows.pipeline.run_context import RunContext
from webnovel_tui.workflows.pipeline.state import Proof, hash_of
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.search.book_search import BookSearch
from webnovel_tui.workflows.write.task import Task

_FACTIONS = ("势力", "组织")


class _LogLine(OpenModel):
    """The part of a log line that later runs rely on."""

    chapter_id: str
    key: str
    snapshot_sha256: str
    delivered_at: str = ""


class _ReadyChapter(NamedTuple):
    row: ChapterRow
    review: Review
    verdict: str
    # Changes with the chapter's text, place, facts or verdict.
    key: str

    def snapshot(self, book: Book) -> Path:
        return book.paths.meta / "delivery_snapshots" / f"ch{self.row.number:04d}_{self.key}.json"


def _log_path(book: Book, suffix: str) -> Path:
    return book.paths.meta / f"delivery_log.{suffix}"


def _read_log(book: Book) -> dict[str, _LogLine]:
    """The last line for each chapter."""
    path, found = _log_path(book, "jsonl"), {}
    data = files.bytes_if_any(path)
    for line in data.removeprefix(b"\xef\xbb\xbf").splitlines():
        try:
            # A power cut can leave half a line, with the next appended to it.
            entry = _LogLine.model_validate_json(line[max(0, line.rfind(b'{"version"')) :])
        except ValidationError:
            continue
        found[entry.chapter_id] = entry
    return found


def _ready_and_not(project: Project) -> tuple[list[_ReadyChapter], dict[str, list[int]]]:
    """The chapters that are ready, and the numbers of the others by the reason why they are not."""
    book, queue, states = project.book, morning_queue.load(project.book), project.states()
    ready: list[_ReadyChapter] = []
    not_ready: dict[str, list[int]] = {}
    for row in project.ledger.chapters():
        chapter_id, second_review = book.chapter_id(row.number), review_results.load(book, row.number)
        committed = states[row.number] == "committed"
        reviewed = committed and (not row.imported or second_review.for_text(row.text_sha256))
        review = review_results.findings(Task(project, row.number), second_review) if reviewed else None
        accepted = queue.accepted.get(chapter_id) == row.text_sha256
        if not committed:
            reason = "uncommitted"
        elif review is None or review.review_skipped:
            reason = "imported" if row.imported else "unreviewed"
        elif chapter_id in queue.sent_back or (any(issue.blocks for issue in review.issues) and not accepted):
            reason = "blocked"
        else:
            verdict = "warnings" if any(map(review_results.is_serious, review.issues)) else "passed"
            facts = [fact.key for fact in project.ledger.facts(row.number)]
            key = files.digest(files.json_bytes([row.number, row.text_sha256, row.summary, facts, verdict]))
            ready.append(_ReadyChapter(row, review, verdict, key[:12]))
            continue
        not_ready.setdefault(reason, []).append(row.number)
    return ready, not_ready


def _undelivered(book: Book, ready: list[_ReadyChapter], logged: dict[str, _LogLine]) -> list[_ReadyChapter]:
    """The ready chapters whose log line or snapshot is missing or out of date."""
    found = []
    for one in ready:
        line = logged.get(book.chapter_id(one.row.number))
        if not line or (line.key, line.snapshot_sha256) != (one.key, hash_of(one.snapshot(book))):
            found.append(one)
    return found


def prove(project: Project, scope: Scope) -> Proof:
    book, proof, logged = project.book, Proof(project.book), _read_log(project.book)
    ready, _ = _ready_and_not(project)
    for number, file in book.chapters().items():
        if book.identities.ids.get(number) in logged:
            proof.note(file.path, review_results.sha_of(book, number))
    undelivered = {one.row.number for one in _undelivered(book, ready, logged)}
    if undelivered:
        proof.missing.append(t("pipeline.not_delivered", chapters=listed(book, undelivered)))
    for one in ready:
        if one.row.number not in undelivered:
            proof.note(one.snapshot(book), logged[book.chapter_id(one.row.number)].snapshot_sha256)
            proof.checkpoints.append(f"chapter:{one.row.number}:deliver#{one.key}")
    proof.need(_log_path(book, "md"))
    # The log may exceed the size limit for text files, so hash its bytes. Its lines were checked above.
    if (path := _log_path(book, "jsonl")).exists():
        proof.note(path, files.digest(files.read_bytes(path)))
    else:
        proof.need(path)
    return proof


def run_stage(run: RunContext) -> None:
    project, book, job = run.project, run.project.book, run.job
    job.status(t("ledger.projecting"))
    project.sync(job)
    search = BookSearch(project, job)
    search.refresh()
    try:
        search.embed()
    except UserError as error:  # Search by keyword is up to date all the same.
        job.check()
        job.warn(str(error))
    ready, not_ready = _ready_and_not(project)
    logged = _read_log(book)
    undelivered = {one.row.number: one for one in _undelivered(book, ready, logged)}
    try:
        _extend_world(project, {n for n in undelivered if book.chapter_id(n) not in logged})
    except UserError as error:  # The chapters can be delivered without the map.
        job.warn(str(error))
    if not _log_path(book, "jsonl").exists():
        files.write_text(_log_path(book, "jsonl"), "")
    for task in run.tasks(list(undelivered)):
        job.status(t("pipeline.delivering", chapter=task.label))
        _deliver(task, undelivered[task.number])
        run.finished("deliver", task.number)
    logged = _read_log(book)
    rows = [
        (
            book.label(one.row.number),
            one.row.characters,
            t(f"pipeline.verdict_{one.verdict}"),
            logged[book.chapter_id(one.row.number)].delivered_at,
            one.row.summary,
        )
        for one in ready
    ]
    notes = {
        why: t(f"pipeline.held_{why}", chapters=listed(book, numbers)) for why, numbers in not_ready.items()
    }
    title = t("pipeline.delivery_title", count=len(rows))
    files.write_if_changed(
        _log_path(book, "md"), overview_page.page(title, notes.values(), t("pipeline.delivery_columns"), rows)
    )
    notes.pop("imported", None)  # The author cannot act on this one, and it would recur on every run.
    for note in notes.values():
        job.warn(note)


def _deliver(task: Task, ready: _ReadyChapter) -> None:
    book, ledger, row = task.book, task.project.ledger, ready.row
    results = ledger.results(row.number)
    if behind := [f"{writer}: {result}" for writer, result in results.items() if result not in FINISHED]:
        raise UserError("pipeline.stores_behind", chapter=task.label, cause="; ".join(behind))
    changes: dict[str, list[str]] = {"state_changes": [], "resource_changes": [], "threads": [], "other": []}
    for fact in ledger.facts(row.number):
        kind = "threads" if fact.kind in ("loop", "promise") else "other"
        if isinstance(fact, State):
            kind = "resource_changes" if fact.attribute is HOLDER else "state_changes"
        elif isinstance(fact, AccountEntry):
            kind = "resource_changes"
        if fact.kind != "appearance":
            changes[kind].append(ledger.describe(fact, row.number, chinese=True))
    record: dict[str, Any] = {
        "version": 1,
        "chapter": row.number,
        "chapter_id": book.chapter_id(row.number),
        "key": ready.key,
        "text_sha256": row.text_sha256,
        "review_verdict": ready.verdict,
        "review_summary": ready.review.summary,
        "projection_status": results,
        "completion": {
            "summary": row.summary,
            "timeline": {"time": row.time, "location": row.location},
            **changes,
            "next_chapter": {"handoff": row.handoff, "hook": row.hook},
        },
    }
    snapshot = files.json_bytes(record)
    files.write_bytes(ready.snapshot(book), snapshot)
    paths = (book.path_for(row.number), book.paths.commit(row.number), ready.snapshot(book))
    record |= {"delivered_at": files.now(), "snapshot_sha256": files.digest(snapshot)}
    files.append_line(_log_path(book, "jsonl"), record | {"artifacts": list(map(book.paths.relative, paths))})


def _extend_world(project: Project, numbers: set[int]) -> None:
    """Add the places and factions that these chapters brought in, and nothing that the author removed."""
    book, ledger = project.book, project.ledger
    with assets.editing(assets.World, book.paths.world) as world:
        world.name = world.name or book.title
        listed: list[assets.MapPlace | assets.Faction] = [*world.places, *world.factions]
        known = {word for each in listed for word in (each.id, each.name)}
        for entity in ledger.roster.entities():
            if entity.chapter in numbers and not known & {entity.id, entity.name}:
                entry = {"id": entity.id, "name": entity.name, "description": entity.desc}
                if entity.type == PLACE:
                    world.places.append(assets.MapPlace.model_validate(entry))
                elif entity.type in _FACTIONS:
                    world.factions.append(assets.Faction.model_validate(entry))
        hero = ledger.roster.protagonist()
        if numbers and hero and (where := ledger.get(hero.id, LOCATION)):
            world.protagonist_position = where.value
