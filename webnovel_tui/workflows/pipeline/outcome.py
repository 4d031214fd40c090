"""The messages that report what a run did and the status of each stage."""

from collections.abc import Collection, Sequence

from webnovel_tui.book.book import Book
from webnovel_tui.book.labels import listed
from webnovel_tui.i18n import t
from webnovel_tui.workflows.pipeline.diagnosis import StageStatus
from webnovel_tui.workflows.pipeline.run_context import RunProgress

_MOST_DETAILS = 20


def ended(progress: RunProgress) -> str:
    names = t("pipeline.separator").join(t(f"pipeline.stage_{stage}") for stage in progress.left_open)
    return t("pipeline.done_but", stages=names) if names else t("pipeline.all_done")


def lines(
    book: Book | None, progress: RunProgress, skipped: Sequence[str] = (), unread: Collection[int] = ()
) -> list[str]:
    messages = [t("pipeline.skipped", stage=t(f"pipeline.stage_{stage}")) for stage in skipped]
    if book:
        messages += [
            t(f"pipeline.did_{what}", chapters=listed(book, done)) for what, done in progress.finished.items()
        ]
    if progress.spent and progress.spent.calls:
        messages.append(t("write.spent", total=progress.spent))
    if book and unread:
        messages.append(t("pipeline.to_read", chapters=listed(book, unread)))
    return messages


def diagnosis(found: Sequence[StageStatus]) -> list[str]:
    messages = []
    for one in found:
        messages.append(
            t("pipeline.pair", name=t(f"pipeline.stage_{one.stage}"), text=t(f"pipeline.status_{one.status}"))
        )
        messages += [f"  - {detail}" for detail in one.details[:_MOST_DETAILS]]
        if (more := len(one.details) - _MOST_DETAILS) > 0:
            messages.append(f"  {t('pipeline.and_more', count=more)}")
    if any(one.status == "drifted" for one in found):
        return [*messages, t("pipeline.drift")]
    return [*messages, t("pipeline.no_drift" if found else "pipeline.never_run")]
