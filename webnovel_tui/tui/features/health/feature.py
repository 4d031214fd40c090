"""Adopting a webnovel-writer book, and the health report."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from webnovel_tui.i18n import t
from webnovel_tui.tui.features.desk.feature import choose_published
from webnovel_tui.tui.shell.feature import Action, Feature
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import BAD, MUTED, WARN, line

if TYPE_CHECKING:
    from webnovel_tui.workflows.doctor.health_report import HealthFinding

_STYLES = {"fault": BAD, "warning": WARN, "note": MUTED}
_MERGE_ALL = "merge"
# The action that deals with each kind of finding.
_REMEDIES = {
    **dict.fromkeys(("foreign", "adoption_cut_short", "config_lost"), "adopt"),
    **dict.fromkeys(("keywords_only", "model_gone"), "search_meaning"),
    **dict.fromkeys(("pending", "orphans", "dangling", "held", "unused", "duplicates"), "show_queue"),
    **dict.fromkeys(("question", "notice", "damaged_chapter", "no_text", "record_lost"), "mend"),
    "deleted": "recycle_bin",
    "account": "show_accounts",
    "no_model": "models",
}


async def adopt(ide: Ide) -> None:
    from webnovel_tui.workflows.adopt.plan import prepare
    from webnovel_tui.workflows.adopt.run import carry_out

    book = ide.project.book
    plan = await ide.job(t("adopt.reading"), partial(prepare, book.root))
    # Enter alone declines: the question may appear while the author is typing.
    if not await ide.confirm(await ide.compute(plan.question), t("adopt.yes"), t("adopt.no"), danger=True):
        return
    # webnovel-writer does not record what is published, and we lock published chapters.
    published = await choose_published(ide) if book.chapters() else 0
    if published is None:
        return
    try:
        account = await ide.job(t("adopt.action"), partial(carry_out, plan, published=published))
        ide.notify(account.partition("\n")[0])
    finally:
        if not book.foreign and ide.session and not ide.session.closing and ide.project.book is book:
            await ide.open_book(book.root, ide.chapter)
    if plan.record:
        await ide.view(t("adopt.account"), account.replace("\n", "\n\n"))


async def doctor(ide: Ide) -> None:
    from webnovel_tui.workflows.doctor.health_report import examine, verdict

    project = ide.project
    ide.editor.save()
    findings = await ide.job(t("doctor.action"), partial(examine, project.book.root))
    rows = [
        Row(line((f"[{t(f'doctor.{f.severity}')}]", _STYLES[f.severity]), f.message), f) for f in findings
    ]
    needs_replay = next((finding for finding in findings if finding.command == "replay"), None)
    if needs_replay and not project.read_only:
        rows.insert(0, Row(line((t("doctor.rebuild"), "bold")), needs_replay, id="rebuild"))
    if any(finding.code == "duplicates" for finding in findings) and not project.read_only:
        rows.insert(0, Row(line((t("doctor.merge_all"), "bold")), _MERGE_ALL, id=_MERGE_ALL))
    if not rows:
        ide.notify(verdict(findings))
    elif chosen := await ide.choose(t("doctor.action"), rows, verdict(findings), filterable=False):
        if chosen == _MERGE_ALL:
            await _merge_duplicates(ide)
        else:
            await _go_to_remedy(ide, chosen)


async def _merge_duplicates(ide: Ide) -> None:
    from webnovel_tui.tui.features.ledger import ruling_dialogs
    from webnovel_tui.workflows.ledger import author_queue, ruling_actions

    project = ide.project
    await ruling_dialogs.run_ledger_job(
        ide, lambda job: ruling_actions.merge_duplicates(project, author_queue.duplicates(project), job)
    )


async def _go_to_remedy(ide: Ide, finding: HealthFinding) -> None:
    """Rebuild the projections, or open the file and run the action that can fix the finding."""
    if finding.command == "replay":
        ide.project.book.require_writable()
        await ide.job(t("doctor.rebuild"), ide.project.replay)
        ide.changed()
        return ide.notify(t("doctor.rebuilt"))
    if ide.project.book.chapter(finding.chapter):
        ide.open(finding.chapter)
    elif finding.path.endswith((".md", ".txt")):
        ide.open(Path(finding.path))
    if action := _REMEDIES.get(finding.code):
        ide.run(action)


FEATURE = Feature(
    actions=[
        Action(
            "adopt",
            "adopt.action",
            adopt,
            group="book",
            when=lambda ide: ide.has_book and ide.project.book.foreign,
        ),
        Action("doctor", "doctor.action", doctor),
    ],
    hooks={"book_opened": lambda ide: ide.run("adopt")},
)
