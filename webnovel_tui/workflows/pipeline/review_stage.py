"""The `review` stage: a second review of each committed chapter, with its neighbours as context."""

from dataclasses import replace
from pathlib import Path

from webnovel_tui.book import assets
from webnovel_tui.book.book import Book
from webnovel_tui.book.labels import listed
from webnovel_tui.commits.artifacts import Fulfillment, Review
from webnovel_tui.i18n import t
from webnovel_tui.projections.chapter_rows import ChapterRow
from webnovel_tui.storage import files
from webnovel_tui.text.prose import body, shorten
from webnovel_tui.workflows.pipeline import morning_queue, overview_page, review_results
from webnovel_tui.workflows.pipeline.options import Scope
from webnovel_tui.workflows.pipeline.review_results import SecondReview
from webnovel_tui.workflows.pipeline.run_context import RunContext
from webnovel_tui.workflows.pipeline.state import Proof, hash_of
from webnovel_tui.workflows.project import ChapterStatus, Project
from webnovel_tui.workflows.write import model_review, review_report
from webnovel_tui.workflows.write.task import ReviewRecord, Task

SECONDS = 300
# How much the reviewer is shown: characters of each neighbour, then summaries, loops and repeated phrases.
_NEIGHBOUR_CHARACTERS = 500
_MOST_SUMMARIES, _MOST_THREADS, _MOST_ECHOES = 5, 5, 6
# A thread that nobody has touched for this many chapters may have been dropped.
_DORMANT = 30


class _Reply(model_review.ReviewReply):
    lesson: str = ""


def in_scope(project: Project, scope: Scope) -> list[ChapterStatus]:
    """The chapters to review. Imported and published ones are left out unless a range names them."""
    written = (status for status in project.chapters() if status.characters)
    if scope.named:
        return [status for status in written if scope.includes(status.number)]
    eligible = [s for s in written if s.state in ("committed", "stale") and not (s.imported or s.published)]
    queue, ids = morning_queue.load(project.book), project.book.identities.ids
    from_runs = {*queue.unread, *queue.accepted}
    others = [status.number for status in eligible if ids.get(status.number) not in from_runs]
    too_old = set(others[: -scope.recent]) if scope.recent else set()
    return [status for status in eligible if status.number not in too_old]


def unreviewed(book: Book, chapters: list[ChapterStatus]) -> list[int]:
    return [
        s.number
        for s in chapters
        if not review_results.load(book, s.number).for_text(review_results.sha_of(book, s.number))
    ]


def summary_path(book: Book) -> Path:
    return book.paths.meta / "review-summary.md"


def prove(project: Project, scope: Scope) -> Proof:
    book, proof, due = project.book, Proof(project.book), []
    for status in in_scope(project, scope):
        second_review = review_results.load(book, status.number)
        sha = review_results.sha_of(book, status.number)
        if second_review.for_text(sha):
            proof.need(review_results.report_path(book, status.number), second_review.report_sha256)
            proof.checkpoints.append(f"chapter:{status.number}:review#{sha[:12]}")
        else:
            due.append(status.number)
    if due:
        proof.missing.append(t("pipeline.not_looked_at", chapters=listed(book, due)))
    proof.need(summary_path(book))
    return proof


def run_stage(run: RunContext) -> None:
    book, chapters = run.project.book, in_scope(run.project, run.options.scope)
    due = unreviewed(book, chapters)
    for number in sorted({status.number for status in chapters} - set(due)):
        second_review = review_results.load(book, number)
        if hash_of(review_results.report_path(book, number)) != second_review.report_sha256:
            save_with_report(book, number, second_review)
    if not book.paths.assets.exists():
        files.write_json(book.paths.assets, assets.WritingAssets())
    if not chapters:
        run.job.warn(t("pipeline.nothing_to_review"))
    try:
        for task in run.tasks(due, SECONDS):
            record, lesson = review_with_neighbours(task, task.written())
            if lesson and any(issue.open and issue.severity != "low" for issue in record.issues):
                assets.keep_passage(book.paths.assets, "feedback", lesson, task.number, "review")
            second_review = review_results.load(book, task.number)
            second_review.review = as_review(record)
            save_with_report(book, task.number, second_review)
            run.finished("review", task.number)
    finally:
        summarise(run.project)


def review_with_neighbours(task: Task, text: str, nodes: list[str] | None = None) -> tuple[ReviewRecord, str]:
    """One call. Also returns the lesson for later chapters, if there is one."""
    task.job.status(t("pipeline.looking", chapter=task.label))
    book, ledger, number = task.book, task.project.ledger, task.number
    first, facts = model_review.call(task, text)
    found = model_review.findings(task, text)
    dormant = [
        thread
        for thread in ledger.open_threads("loop", number)
        if thread.overdue(number) or number - thread.steps[-1].chapter == _DORMANT
    ]
    dormant.sort(key=lambda thread: -thread.urgency(number))
    following = body(book.text(number + 1)).strip() if ledger.chapter(number + 1) else ""
    written = book.identities.written
    values = {
        **first.values,
        "nodes": nodes or [],
        "recent": [
            f"{written(row.number)}：{_short_summary(row)}"
            for row in ledger.recent(number - 1, _MOST_SUMMARIES)
        ],
        "before": body(book.text(number - 1)).strip()[-_NEIGHBOUR_CHARACTERS:] if number > 1 else "",
        "after": following[:_NEIGHBOUR_CHARACTERS],
        "threads": [
            f"{shorten(one.content, 60)}（{written(one.planted)}埋下）" for one in dormant[:_MOST_THREADS]
        ],
        "echoes": [f"“{one.quote}”" for one in found if one.rule == "recent-phrase"][:_MOST_ECHOES],
    }
    call = replace(first, template="second_look", values=values, attempt=0)
    reply = task.gateway.structured(call, _Reply)
    return model_review.record_from_reply(task, text, reply, facts, nodes or []), shorten(reply.lesson, 100)


def _short_summary(row: ChapterRow) -> str:
    hook = f"（章末{row.hook_type}）" if row.hook_type else ""
    return shorten(row.summary, 100) + hook


def as_review(record: ReviewRecord) -> Review:
    return Review(
        blocking_count=sum(issue.blocks for issue in record.issues),
        issues=record.issues,
        summary=record.summary,
        review_mode=record.mode,
        reviewed_sha256=files.digest(record.text),
    )


def save_with_report(book: Book, number: int, second_review: SecondReview) -> None:
    """Save the second review and write its report. A report that the author edited goes to history first."""
    if second_review.review:
        label = book.label(number)
        report = review_report.render(label, second_review.review, Fulfillment.of())
        without_title = report.split("\n", 1)[1].rstrip()
        page = f"# {t('pipeline.report_title', chapter=label)}\n{without_title}\n"
        if second_review.impact:
            page += f"\n## {t('pipeline.impact')}\n\n"
            page += "".join(f"- {line}\n" for line in second_review.impact)
        book.replace_text(review_results.report_path(book, number), page, "review")
        second_review.report_sha256 = files.digest(page)
    review_results.save(book, number, second_review)


def summarise(project: Project) -> None:
    """Write the summary page: every chapter with a second review of its current text, from any run."""
    book, rows, serious = project.book, [], []
    for number in sorted(book.chapters().keys() & book.identities.ids.keys()):
        second_review, sha = review_results.load(book, number), review_results.sha_of(book, number)
        if review := second_review.for_text(sha):
            issues = [issue for issue in review.issues if issue.open]
            if any(map(review_results.is_serious, issues)):
                serious.append(number)
            result = ""
            if second_review.rewritten == sha:
                result = t("pipeline.was_rewritten")
            elif second_review.failed == sha:
                result = t("pipeline.was_failed")
            blockers = sum(issue.blocks for issue in issues)
            rows.append(
                (book.label(number), f"{review.score or 0:g}", blockers, len(issues), result, review.summary)
            )
    conclusion = (
        t("pipeline.summary_serious", chapters=listed(book, serious))
        if serious
        else t("pipeline.summary_sound")
    )
    page = overview_page.page(
        t("pipeline.summary_title", count=len(rows)), [conclusion], t("pipeline.summary_columns"), rows
    )
    files.write_if_changed(summary_path(book), page)
