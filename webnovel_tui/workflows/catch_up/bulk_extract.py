"""Extracting facts from imported chapters with a model, oldest first. Each chapter is committed at once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from webnovel_tui.book.config import OpenModel
from webnovel_tui.commits.artifacts import Artifacts
from webnovel_tui.errors import NeedsAuthor, UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Event, Job, Notice
from webnovel_tui.llm.gateway import Cap, Gateway, ModelError, Total
from webnovel_tui.llm.money import tokens_in
from webnovel_tui.projections.chapter_rows import ChapterRow
from webnovel_tui.storage import files
from webnovel_tui.workflows.adopt import unextracted as adopted_chapters
from webnovel_tui.workflows.ledger import author_queue, commit_actions
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import extract, rule_extract
from webnovel_tui.workflows.write.task import Task

ROLE = "extractor"
_RANGE_FILE = "catching_up.json"
_SAMPLES = 5
# Each prompt also tells what is known so far, which the first estimate cannot see yet.
_KNOWN_TOKENS = 1000
# One chapter may trip a content filter. Several in a row mean that the model is at fault.
_FAILURES_IN_A_ROW = 3


class _RequestedRange(OpenModel):
    first: int
    last: int


@dataclass
class ExtractOutcome:
    spent: Total
    read: list[int] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)
    # Names that await the author. They hold back only the facts about them.
    pending: int = 0
    # What else the replies held that was not committed, and waits in the queue.
    held: int = 0
    unplaced: int = 0
    unused: int = 0

    def __str__(self) -> str:
        parts = [t("catchup.done", count=len(self.read), spent=self.spent)]
        if self.skipped:
            parts.append(t("catchup.skipped", count=len(self.skipped)))
        if self.pending:
            parts.append(t("catchup.pending", count=self.pending))
        if queued := self.held + self.unplaced + self.unused:
            parts.append(t("catchup.unbooked", count=queued))
        return " ".join(parts)


def _needs_extraction(row: ChapterRow | None, is_adopted: bool) -> bool:
    """`is_adopted`: it came from another tool with no facts. That lasts until it is committed here."""
    if row is None:
        return is_adopted
    if row.imported:
        return bool(row.characters and not row.summary and not row.attempt)
    return is_adopted and row.origin == "import" and row.status == "accepted" and not row.attempt


def unextracted(project: Project, first: int | None = None, last: int | None = None) -> list[int]:
    if first is not None and last is not None and first > last:
        raise UsageError("catchup.backwards", first=first, last=last)
    book, rows = project.book, {row.number: row for row in project.ledger.chapters(last)}
    adopted = adopted_chapters.load(book)
    return [
        number
        for number, file in book.chapters().items()
        if (first or 0) <= number <= (number if last is None else last)
        and _needs_extraction(rows.get(number), number in adopted)
        and (number not in adopted or book.lengths.of(file.location).characters)
    ]


def interrupted(project: Project) -> list[int]:
    """The chapters still to extract, of the range that was last asked for."""
    with suppress(UserError):  # Only a convenience: the author can choose the range again.
        asked = files.read_model(_RequestedRange, project.book.paths.cache / _RANGE_FILE)
        return unextracted(project, asked.first, asked.last)
    return []


def estimate(project: Project, numbers: Sequence[int], job: Job) -> Total:
    """From the real prompts of a few chapters, and the lengths of all."""
    gateway = Gateway(project.book.root, job)
    if not gateway.available(ROLE):
        raise NeedsAuthor("catchup.no_model")
    samples = [
        Task(project, n, job, shared_gateway=gateway) for n in numbers[:: len(numbers) // _SAMPLES + 1]
    ]
    texts = [task.text for task in samples]
    calls = [extract.call(task, text)[0] for task, text in zip(samples, texts, strict=True)]
    prose = sum(map(tokens_in, texts))
    prompts = sum(gateway.estimate(call).prompt_tokens for call in calls)
    overhead = (prompts - prose) / len(calls) + _KNOWN_TOKENS
    written = project.book.chapters()
    sizes = {number: project.book.lengths.of(written[number].location).characters or 1 for number in numbers}
    prose_in_all = prose * sum(sizes[n] for n in numbers) / sum(sizes[task.number] for task in samples)
    return gateway.forecast(ROLE, round(prose_in_all + overhead * len(numbers)), calls[0].size * len(numbers))


def catch_up(
    project: Project, numbers: Sequence[int], job: Job, cap: Cap | str | None = None
) -> ExtractOutcome:
    """To resume after any stop, call it again: `unextracted` gives what remains."""

    def warnings_only(event: Event) -> None:
        if isinstance(event, Notice):
            job.report(event)

    # A step's own progress would hide the count of chapters.
    inner = job.with_reporter(warnings_only)
    gateway = Gateway(project.book.root, inner, run_cap=cap)
    if not gateway.available(ROLE):
        raise NeedsAuthor("catchup.no_model")
    if numbers:
        asked = _RequestedRange(first=numbers[0], last=numbers[-1])
        files.write_json(project.book.paths.cache / _RANGE_FILE, asked, durable=False)
    outcome, failures, adopted = ExtractOutcome(gateway.spent), 0, adopted_chapters.load(project.book)
    for done, number in enumerate(numbers):
        task = Task(project, number, inner, shared_gateway=gateway)
        job.status(t("catchup.reading", chapter=task.label, spent=gateway.spent.short), done, len(numbers))
        try:
            pending = _extract_chapter(task, number in adopted)
            failures = 0
        except ModelError as error:
            failures += 1
            if failures >= min(_FAILURES_IN_A_ROW, len(numbers)):
                raise
            job.warn(t("catchup.failed", chapter=task.label, cause=error))
            pending = None
        (outcome.skipped if pending is None else outcome.read).append(number)
        outcome.pending += pending or 0
    outcome.spent = gateway.spent
    waiting, read = author_queue.waiting(project), set(outcome.read)
    outcome.held = sum(fact.chapter in read for fact in waiting.held)
    outcome.unplaced = sum(fact.chapter in read for fact in waiting.references)
    outcome.unused = sum(row.chapter in read for row in waiting.unused)
    return outcome


def _extract_chapter(task: Task, is_adopted: bool) -> int | None:
    """Returns how many names are left open, or None if the chapter is empty or the author changed it."""
    project, number, text = task.project, task.number, task.text
    chapter_id = task.book.chapter_id(number)

    def is_free() -> bool:
        in_place = task.book.chapter_id(number) == chapter_id
        return (
            in_place
            and _needs_extraction(project.ledger.chapter(number), is_adopted)
            and not project.unsaved(number)
        )

    if not (text.strip() and is_free()):
        return None
    found = extract.read(task, text)
    # Never empty, since a summary is what marks a chapter as extracted.
    found.summary_text = found.summary_text.strip() or rule_extract.extract(task, text).summary_text
    with project.changing(task.job):
        if not is_free():
            return None
        made = commit_actions.commit(
            project, number, Artifacts(found), text=text, keep_open=True, imported=True, origin="import"
        )
    return len(made.disambiguation_result.pending)
