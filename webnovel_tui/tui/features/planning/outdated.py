"""The pane of outdated outlines, and the dialogs for re-planning them."""

from collections.abc import Sequence
from functools import partial

from webnovel_tui.checks.outdated_outlines import OutdatedOutline, outdated
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Gateway
from webnovel_tui.tui.editor.diffscreen import DiffScreen
from webnovel_tui.tui.editor.diffview import DiffView
from webnovel_tui.tui.features.planning.outdated_state import OutdatedState
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.shell.progress_dialog import wait_for
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import ACCENT, WARN, Words, labelled, line, paragraphs, plain, quoted
from webnovel_tui.workflows.plan import replan
from webnovel_tui.workflows.plan.prompt_material import ROLE
from webnovel_tui.workflows.plan.replan import Replanner, Revision
from webnovel_tui.workflows.project import Project


class OutdatedPane(ListPane):
    EMPTY = "outdated.empty"
    ENTER = "outdated.to_outline"

    def load(self) -> Sequence[Row]:
        book = self.ide.project.book
        return [
            Row(line((book.label(one.chapter), ACCENT), one.message), one, words=one.words)
            for one in self.ide.state(OutdatedState).findings(self.ide)
        ]

    def detail(self, row: Row) -> Words:
        found: OutdatedOutline = row.value
        outline = labelled("outdated.outline_says", found.words)
        return paragraphs(outline, plain(found.message, WARN), quoted(found.quote))

    def keys(self) -> Sequence[Key]:
        return [
            Key("f", "outdated.see_fact", self.see_fact),
            Key("r", "outdated.replan", self.replan, writes=True),
            Key("x", "outdated.dismiss", self.dismiss, writes=True),
        ]

    def offers(self, key: Key, row: Row) -> bool:
        return key.method != self.see_fact or row.value.fact.chapter > 0

    def choose(self, row: Row) -> None:
        self.ide.open(row.value.path, row.value.line)

    def see_fact(self, row: Row) -> None:
        self.ide.open(row.value.fact.chapter, quote=row.value.quote)

    async def dismiss(self, row: Row) -> None:
        await self.ide.job(t("outdated.dismiss"), partial(replan.dismiss, self.ide.project, row.value))
        self.ide.changed()
        self.ide.notify(t("outdated.dismissed"))

    async def replan(self, row: Row) -> None:
        ide, book = self.ide, self.ide.project.book
        gateway = await ide.compute(partial(Gateway, book.root, Job()))
        if not gateway.available(ROLE):
            self.choose(row)
            ide.notify(t("outdated.by_hand"))
            return
        if not ide.editor.save():
            return
        offer = partial(_offers, ide.project, gateway, row.value.chapter)
        choices = await wait_for(ide, t("plan.reading"), lambda job: offer())
        if not choices:
            ide.changed()
        elif replanner := await ide.choose(t("outdated.replan"), choices, t("outdated.about")):
            await _propose(ide, gateway, replanner)


def _offers(project: Project, gateway: Gateway, chapter: int) -> dict[Replanner, str]:
    """Re-planning this chapter or every outdated one, each with its estimate."""
    # Checked afresh, since the save just now may have mended some.
    found, choices = outdated(project.book, project.ledger), {}
    if own := [one for one in found if one.chapter == chapter]:
        single = Replanner(project, own)
        label = project.book.label(chapter)
        choices[single] = t("outdated.this_one", chapter=label, total=single.estimate(gateway))
    if len(found) > len(own):
        every = Replanner(project, found)
        choices[every] = t("outdated.all", count=len(every.outlines), total=every.estimate(gateway))
    return choices


async def _propose(ide: Ide, gateway: Gateway, replanner: Replanner) -> None:
    def work(job: Job) -> list[Revision]:
        gateway.job = job
        return replanner.propose(gateway)

    try:
        revisions = await wait_for(ide, t("outdated.replanning"), work)
        if not revisions:
            await ide.compute(partial(replan.decline, ide.project.book))
            ide.notify(t("outdated.no_changes"))
        for revision in revisions:
            if not await _review(ide, revision):
                break
    finally:
        ide.changed()
    if gateway.spent.calls:
        ide.notify(t("plan.spent", total=gateway.spent))


async def _review(ide: Ide, revision: Revision) -> bool:
    """False if the author leaves without deciding."""
    book = ide.project.book
    name = book.paths.relative(revision.path)
    view = DiffView(revision.old, revision.new, note=revision.label_of)
    text = await ide.dialog(DiffScreen(name, view))
    if text is None:
        return False
    if await ide.compute(partial(replan.apply, book, revision, text)):
        ide.notify(t("outdated.written", path=name))
    return True
