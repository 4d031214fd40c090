"""The `deliver` stage: ledgers and search brought up to date, and a record of each chapter that is ready."""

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


class _Line(OpenModel):
    """The part of a log line that later runs rely on."""

    chapter_id: str
    key: str
    snapshot_sha256: str
    delivered_at: str = ""


class _Ready(NamedTuple):
    row: ChapterRow
    review: Review
    verdict: str
    # Changes with the chapter's text, place, facts or verdict.
    key: str

    def snapshot(self, book: Book) -> Path:
        return book.paths.meta / "delivery_snapshots" / f"ch{self.row.number:04d}_{self.key}.json"


def _log(book: Book, suffix: str) -> Path:
    return book.paths.meta / f"delivery_log.{suffix}"


def _logged(book: Book) -> dict[str, _Line]:
    """The last line for each chapter."""
    path, found = _log(book, "jsonl"), {}
    data = files.bytes_if_any(path)
    for line in data.removeprefix(b"\xef\xbb\xbf").splitlines():
        try:
            # A power cut can leave half a line, with the next appended to it.
            entry = _Line.model_validate_json(line[max(0, line.rfind(b'{"version"')) :])
        except ValidationError:
            continue
        found[entry.chapter_id] = entry
    return found


def _sorted_out(project: Project) -> tuple[list[_Ready], dict[str, list[int]]]:
    """The chapters that are ready, and by reason those that are held back."""
    book, said, states = project.book, morning_queue.load(project.book), project.states()
    ready: list[_Ready] = []
    held: dict[str, list[int]] = {}
    for row in project.ledger.chapters():
        chapter_id, look = book.chapter_id(row.number), review_results.load(book, row.number)
        committed = states[row.number] == "committed"
        judged = committed and (not row.imported or look.of(row.text_sha256))
        review = review_results.findings(Task(project, row.number), look) if judged else None
        accepted = said.accepted.get(chapter_id) == row.text_sha256
        if not committed:
            reason = "uncommitted"
        elif review is None or review.review_skipped:
            reason = "imported" if row.imported else "unreviewed"
        elif chapter_id in said.sent_back or (any(issue.blocks for issue in review.issues) and not accepted):
            reason = "blocked"
        else:
            verdict = "warnings" if any(map(review_results.is_serious, review.issues)) else "passed"
            facts = [fact.key for fact in project.ledger.facts(row.number)]
            key = files.digest(files.json_bytes([row.number, row.text_sha256, row.summary, facts, verdict]))
            ready.append(_Ready(row, review, verdict, key[:12]))
            continue
        held.setdefault(reason, []).append(row.number)
    return ready, held


def _owed(book: Book, ready: list[_Ready], logged: dict[str, _Line]) -> list[_Ready]:
    return [
        one
        for one in ready
        if not (line := logged.get(book.chapter_id(one.row.number)))
        or (line.key, line.snapshot_sha256) != (one.key, hash_of(one.snapshot(book)))
    ]


def prove(project: Project, scope: Scope) -> Proof:
    book, proof, logged = project.book, Proof(project.book), _logged(project.book)
    ready, _ = _sorted_out(project)
    for number, file in book.chapters().items():
        if book.identities.ids.get(number) in logged:
            proof.note(file.path, review_results.sha_of(book, number))
    owed = {one.row.number for one in _owed(book, ready, logged)}
    proof.missing += [t("pipeline.not_delivered", chapters=listed(book, owed))] * bool(owed)
    for one in ready:
        if one.row.number not in owed:
            proof.note(one.snapshot(book), logged[book.chapter_id(one.row.number)].snapshot_sha256)
            proof.checkpoints.append(f"chapter:{one.row.number}:deliver#{one.key}")
    proof.need(_log(book, "md"))
    # It only grows, and may outgrow what is read as text. Its lines were checked above.
    if (path := _log(book, "jsonl")).exists():
        proof.note(path, files.digest(files.read_bytes(path)))
    else:
        proof.need(path)
    return proof


def run(shift: RunContext) -> None:
    project, book, job = shift.project, shift.project.book, shift.job
    job.status(t("ledger.projecting"))
    project.sync(job)
    finder = BookSearch(project, job)
    finder.refresh()
    try:
        finder.embed()
    except UserError as error:  # Search by keyword is up to date all the same.
        job.check()
        job.warn(str(error))
    (ready, held), logged = _sorted_out(project), _logged(book)
    owed = {one.row.number: one for one in _owed(book, ready, logged)}
    _extend_world(project, {n for n in owed if book.chapter_id(n) not in logged})
    if not _log(book, "jsonl").exists():
        files.write_text(_log(book, "jsonl"), "")
    for task in shift.each(list(owed)):
        job.status(t("pipeline.delivering", chapter=task.label))
        _deliver(task, owed[task.number])
        shift.finished("deliver", task.number)
    logged = _logged(book)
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
    notes = {why: t(f"pipeline.held_{why}", chapters=listed(book, numbers)) for why, numbers in held.items()}
    title = t("pipeline.delivery_title", count=len(rows))
    files.write_if_changed(
        _log(book, "md"), overview_page.page(title, notes.values(), t("pipeline.delivery_columns"), rows)
    )
    notes.pop("imported", None)  # Nothing to act on, night after night.
    for note in notes.values():
        job.warn(note)


def _deliver(task: Task, ready: _Ready) -> None:
    book, ledger, row = task.book, task.project.ledger, ready.row
    results = ledger.results(row.number)
    if behind := [f"{writer}: {result}" for writer, result in results.items() if result not in FINISHED]:
        raise UserError("pipeline.stores_behind", chapter=task.label, cause="; ".join(behind))
    told: dict[str, list[str]] = {"state_changes": [], "resource_changes": [], "threads": [], "other": []}
    for fact in ledger.facts(row.number):
        kind = "threads" if fact.kind in ("loop", "promise") else "other"
        if isinstance(fact, State):
            kind = "resource_changes" if fact.attribute is HOLDER else "state_changes"
        elif isinstance(fact, AccountEntry):
            kind = "resource_changes"
        if fact.kind != "appearance":
            told[kind].append(ledger.describe(fact, row.number, chinese=True))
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
            **told,
            "next_chapter": {"handoff": row.handoff, "hook": row.hook},
        },
    }
    snapshot = files.json_bytes(record)
    files.write_bytes(ready.snapshot(book), snapshot)
    paths = (book.path_for(row.number), book.paths.commit(row.number), ready.snapshot(book))
    record |= {"delivered_at": files.now(), "snapshot_sha256": files.digest(snapshot)}
    files.append_line(_log(book, "jsonl"), record | {"artifacts": list(map(book.paths.relative, paths))})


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
