"""The `review` stage: each committed chapter again, this time beside its neighbours."""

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
_SEAM, _RECENT, _THREADS, _ECHOES = 500, 5, 5, 6
# A thread that nobody has touched for this many chapters may have been dropped.
_DORMANT = 30


class _Reply(model_review.ReviewReply):
    lesson: str = ""


def in_scope(project: Project, scope: Scope) -> list[ChapterStatus]:
    """Unless a range names them, nobody pays to have imported or published chapters read."""
    written = (status for status in project.chapters() if status.characters)
    if scope.named:
        return [status for status in written if scope.holds(status.number)]
    open_ = [s for s in written if s.state in ("committed", "stale") and not (s.imported or s.published)]
    said, ids = morning_queue.load(project.book), project.book.identities.ids
    ours = {*said.unread, *said.accepted}
    others = [status.number for status in open_ if ids.get(status.number) not in ours]
    too_old = set(others[: -scope.recent]) if scope.recent else set()
    return [status for status in open_ if status.number not in too_old]


def unseen(book: Book, chapters: list[ChapterStatus]) -> list[int]:
    return [
        s.number
        for s in chapters
        if not review_results.load(book, s.number).of(review_results.sha_of(book, s.number))
    ]


def summary_path(book: Book) -> Path:
    return book.paths.meta / "review-summary.md"


def prove(project: Project, scope: Scope) -> Proof:
    book, proof, due = project.book, Proof(project.book), []
    for status in in_scope(project, scope):
        look, sha = review_results.load(book, status.number), review_results.sha_of(book, status.number)
        if look.of(sha):
            proof.need(review_results.report_path(book, status.number), look.report_sha256)
            proof.checkpoints.append(f"chapter:{status.number}:review#{sha[:12]}")
        else:
            due.append(status.number)
    proof.missing += [t("pipeline.not_looked_at", chapters=listed(book, due))] * bool(due)
    proof.need(summary_path(book))
    return proof


def run(shift: RunContext) -> None:
    book, chapters = shift.project.book, in_scope(shift.project, shift.options.scope)
    due = unseen(book, chapters)
    for number in sorted({status.number for status in chapters} - set(due)):
        if (
            hash_of(review_results.report_path(book, number))
            != (look := review_results.load(book, number)).report_sha256
        ):
            keep(book, number, look)
    if not book.paths.assets.exists():
        files.write_json(book.paths.assets, assets.WritingAssets())
    if not chapters:
        shift.job.warn(t("pipeline.nothing_to_review"))
    try:
        for task in shift.each(due, SECONDS):
            record, lesson = review_with_neighbours(task, task.written())
            if lesson and any(issue.open and issue.severity != "low" for issue in record.issues):
                assets.keep_passage(book.paths.assets, "feedback", lesson, task.number, "review")
            look = review_results.load(book, task.number)
            look.review = as_review(record)
            keep(book, task.number, look)
            shift.finished("review", task.number)
    finally:
        summarise(shift.project)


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
        "recent": [f"{written(row.number)}：{_in_brief(row)}" for row in ledger.recent(number - 1, _RECENT)],
        "before": body(book.text(number - 1)).strip()[-_SEAM:] if number > 1 else "",
        "after": following[:_SEAM],
        "threads": [
            f"{shorten(one.content, 60)}（{written(one.planted)}埋下）" for one in dormant[:_THREADS]
        ],
        "echoes": [f"“{one.quote}”" for one in found if one.rule == "recent-phrase"][:_ECHOES],
    }
    call = replace(first, template="second_look", values=values, attempt=0)
    reply = task.gateway.structured(call, _Reply)
    return model_review.record_from_reply(task, text, reply, facts, nodes or []), shorten(reply.lesson, 100)


def _in_brief(row: ChapterRow) -> str:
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


def keep(book: Book, number: int, look: SecondReview) -> None:
    """Save the look and write its report. A report that the author wrote in goes to history first."""
    if look.review:
        page = (
            review_report.render(book.label(number), look.review, Fulfillment.of()).split("\n", 1)[1].rstrip()
        )
        page = f"# {t('pipeline.report_title', chapter=book.label(number))}\n{page}\n"
        if look.impact:
            page += f"\n## {t('pipeline.impact')}\n\n" + "".join(f"- {line}\n" for line in look.impact)
        book.replace_text(review_results.report_path(book, number), page, "review")
        look.report_sha256 = files.digest(page)
    review_results.save(book, number, look)


def summarise(project: Project) -> None:
    """Every chapter whose second look still stands, whichever run made it."""
    book, rows, serious = project.book, [], []
    for number in sorted(book.chapters().keys() & book.identities.ids.keys()):
        look, sha = review_results.load(book, number), review_results.sha_of(book, number)
        if review := look.of(sha):
            issues = [issue for issue in review.issues if issue.open]
            serious += [number] * any(map(review_results.is_serious, issues))
            what = "rewritten" if look.rewritten == sha else "failed" if look.failed == sha else ""
            became = t(f"pipeline.was_{what}") if what else ""
            blockers = sum(issue.blocks for issue in issues)
            rows.append(
                (book.label(number), f"{review.score or 0:g}", blockers, len(issues), became, review.summary)
            )
    told = (
        t("pipeline.summary_serious", chapters=listed(book, serious))
        if serious
        else t("pipeline.summary_sound")
    )
    page = overview_page.page(
        t("pipeline.summary_title", count=len(rows)), [told], t("pipeline.summary_columns"), rows
    )
    files.write_if_changed(summary_path(book), page)
