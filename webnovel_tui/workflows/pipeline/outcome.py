"""What a run did, and where the stages stand, in the author's words."""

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
    told = [t("pipeline.skipped", stage=t(f"pipeline.stage_{stage}")) for stage in skipped]
    if book:
        told += [
            t(f"pipeline.did_{what}", chapters=listed(book, done)) for what, done in progress.finished.items()
        ]
    told += [t("write.spent", total=progress.spent)] * bool(progress.spent and progress.spent.calls)
    return [*told, t("pipeline.to_read", chapters=listed(book, unread))] if book and unread else told


def diagnosis(found: Sequence[StageStatus]) -> list[str]:
    told = []
    for one in found:
        told.append(
            t("pipeline.pair", name=t(f"pipeline.stage_{one.stage}"), text=t(f"pipeline.status_{one.status}"))
        )
        told += [f"  - {detail}" for detail in one.details[:_MOST_DETAILS]]
        if (more := len(one.details) - _MOST_DETAILS) > 0:
            told.append(f"  {t('pipeline.and_more', count=more)}")
    drift = any(one.status == "drifted" for one in found)
    return [*told, t("pipeline.drift" if drift else "pipeline.no_drift" if found else "pipeline.never_run")]
