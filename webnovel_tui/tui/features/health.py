"""Adopting a webnovel-writer book, and the health report."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from webnovel_tui.i18n import t
from webnovel_tui.tui.feature import Action, Feature
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import BAD, MUTED, WARN, line

if TYPE_CHECKING:
    from webnovel_tui.tui.ide import Ide

_STYLES = {"fault": BAD, "warning": WARN, "note": MUTED}


async def adopt(ide: Ide) -> None:
    from webnovel_tui.workflows.adopting.plan import prepare
    from webnovel_tui.workflows.adopting.run import carry_out

    book = ide.project.book
    plan = await ide.job(t("adopt.reading"), partial(prepare, book.root))
    # Enter alone declines: the question may appear while the author is typing.
    if await ide.confirm(await ide.compute(plan.question), t("adopt.yes"), t("adopt.no"), danger=True):
        try:
            ide.notify(await ide.job(t("adopt.action"), partial(carry_out, plan)))
        finally:
            if not book.foreign and ide.session and not ide.session.closing and ide.project.book is book:
                await ide.open_book(book.root, ide.chapter)


async def doctor(ide: Ide) -> None:
    from webnovel_tui.workflows.doctor import examine, verdict

    project = ide.project
    ide.editor.save()
    findings = await ide.job(t("doctor.action"), partial(examine, project.book.root))
    rows = [Row(line((t(f"doctor.{f.severity}"), _STYLES[f.severity]), f.message), f) for f in findings]
    if any(finding.replay_mends for finding in findings) and not project.read_only:
        rows.insert(0, Row(line((t("doctor.rebuild"), "bold")), "rebuild"))
    if not rows:
        ide.notify(verdict(findings))
    elif (
        chosen := await ide.choose(t("doctor.action"), rows, verdict(findings), filterable=False)
    ) == "rebuild":
        await ide.job(t("doctor.rebuild"), project.replay)
        ide.changed()
        ide.notify(t("doctor.rebuilt"))
    elif chosen and project.book.chapter(chosen.chapter):
        ide.open(chosen.chapter)
    elif chosen and chosen.path.endswith((".md", ".txt")):
        ide.open(Path(chosen.path))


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
