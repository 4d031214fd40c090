"""The recaps pane: the story so far, a row for each volume."""

from collections.abc import Sequence
from functools import partial

from webnovel_tui.book import recaps
from webnovel_tui.context.recaps import ARC_LENGTH, OLD_LENGTH, RECENT_LENGTH, VolumeRecap, volume_recaps
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Gateway
from webnovel_tui.tui.shell.form import Field, Values
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.shell.progress_dialog import wait_for
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import MUTED, WARN, Words, labelled, line, paragraphs, plain
from webnovel_tui.workflows.plan import recap as recapping
from webnovel_tui.workflows.plan.prompt_material import ROLE


class RecapsPane(ListPane):
    EMPTY = "recap.empty"
    ENTER = "recap.edit"

    def load(self) -> Sequence[Row]:
        project, rows = self.ide.project, []
        for recap in volume_recaps(project.book, project.ledger):
            status = recapping.status(recap), WARN if recap.stale else MUTED
            text = line(recap.name, recap.title, status)
            rows.append(Row(text, recap, id=str(recap.volume)))
        return rows

    def detail(self, row: Row) -> Words:
        project = self.ide.project
        recap: VolumeRecap = row.value
        warning = t(f"recap.why_stale_{recap.stored.source}") if recap.stored and recap.stale else ""
        earlier = [one for one in recaps.load(project.book).set_aside if one.volume == recap.volume]
        return paragraphs(
            plain(warning, WARN),
            recapping.whole_text(project.ledger, recap) or plain(t("recap.no_text"), MUTED),
            labelled("recap.one_line", recap.in_use.short if recap.in_use else ""),
            *(labelled("recap.set_aside", one.text) for one in reversed(earlier)),
        )

    def keys(self) -> Sequence[Key]:
        return [
            Key("m", "recap.write", self.write, writes=True),
            Key("r", "recap.reset", self.reset, writes=True),
        ]

    def offers(self, key: Key, row: Row) -> bool:
        return key.method != self.reset or row.value.stored is not None

    async def choose(self, row: Row) -> None:
        ide, project = self.ide, self.ide.project
        project.book.require_writable()
        recap: VolumeRecap = row.value
        text = await ide.compute(lambda: recapping.whole_text(project.ledger, recap))
        short = recap.in_use.short if recap.in_use else ""
        fields = [
            Field("text", t("recap.field_text"), text, lines=8),
            Field("short", t("recap.field_short"), short, t("recap.short_hint")),
        ]

        def save(values: Values) -> None:
            """Saved while the form is open, so that a refusal leaves the author's typing in it."""
            recapping.set_text(project.book, recap, values["text"], values["short"])

        about = t("recap.edit_about", arc=ARC_LENGTH, recent=RECENT_LENGTH, old=OLD_LENGTH)
        await ide.form(t("recap.edit_title", name=recap.name), fields, about, save)
        self.reload()

    async def write(self, row: Row) -> None:
        ide, book = self.ide, self.ide.project.book
        recap: VolumeRecap = row.value
        gateway = await ide.compute(partial(Gateway, book.root, Job()))
        if not gateway.available(ROLE):
            raise NeedsAuthor("recap.no_model")
        total = await ide.compute(partial(recapping.estimate, book, gateway, recap))
        question, is_authors = t("recap.estimate", count=1, total=total), recap.source == "author"
        if is_authors:
            question += "\n" + t("recap.replace_yours", name=recap.name)
        if not await ide.confirm(question, t("recap.write"), danger=is_authors):
            return

        def work(job: Job) -> None:
            gateway.job = job
            recapping.write(book, gateway, recap)

        try:
            await wait_for(ide, t("recap.writing", name=recap.name), work)
        finally:
            ide.changed()
        if gateway.spent.calls:
            ide.notify(t("plan.spent", total=gateway.spent))

    async def reset(self, row: Row) -> None:
        recap: VolumeRecap = row.value
        is_authors = recap.source == "author"
        question = t("recap.replace_yours" if is_authors else "recap.drop_models", name=recap.name)
        if await self.ide.confirm(question, t("recap.reset"), danger=is_authors):
            await self.ide.compute(partial(recapping.reset, self.ide.project.book, recap))
            self.reload()
