"""The idea inbox, from which an idea is sent to a chapter or a name."""

from collections.abc import Callable, Sequence
from functools import partial

from webnovel_tui.book import ideas
from webnovel_tui.i18n import t
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.features.chapters.feature import choose_chapter
from webnovel_tui.tui.features.ledger.fact_forms import choose_entity
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import Row, section
from webnovel_tui.tui.widgets.text import ACCENT, MUTED, Words, line, plain
from webnovel_tui.workflows.jottings import inbox
from webnovel_tui.workflows.jottings.inbox import ListedIdea

_QUOTED = 60


def _row(idea: ListedIdea) -> Row:
    words = line((idea.sent_to, MUTED if idea.done else ACCENT), (idea.text, MUTED if idea.done else ""))
    return Row(words, idea, id=str(idea.number))


class IdeasPane(ListPane):
    EMPTY = "ideas.none"
    ENTER = "ideas.send"
    WRAP = True

    def load(self) -> Sequence[Row]:
        listed = inbox.listed(self.ide.project)
        waiting = [idea for idea in listed if not idea.done]
        return [
            *section("ideas.unsent", (_row(idea) for idea in waiting if not idea.sent_to)),
            *section("ideas.sent", (_row(idea) for idea in waiting if idea.sent_to)),
            *section("ideas.used", (_row(idea) for idea in listed if idea.done)),
        ]

    def heading(self) -> Words:
        return plain(t("ideas.how", key=self.ide.key("add_idea")), MUTED)

    def keys(self) -> Sequence[Key]:
        return [
            Key("n", "ideas.new", partial(self.ide.run, "add_idea"), row=False, writes=True),
            Key("e", "ideas.edit", self.edit, writes=True),
            Key("x", "ideas.mark_used", self.toggle_done, writes=True),
            Key("d", "ideas.delete", self.delete, writes=True),
        ]

    async def _save(self, change: Callable[[], None]) -> None:
        await self.ide.compute(change)
        self.reload()
        self.ide.changed()

    async def choose(self, row: Row) -> None:
        ide, book, idea = self.ide, self.ide.project.book, row.value
        book.require_writable()
        target = await ide.choose(t("ideas.send"), self._targets(idea), shorten(idea.text, _QUOTED))
        if target == "chapter":
            target = await choose_chapter(ide, t("ideas.send"), ide.chapter)
        send = partial(ideas.send, book, idea.number)
        if isinstance(target, int):
            await self._save(partial(send, chapter=target))
            ide.notify(t("ideas.sent_to_chapter", chapter=book.label(target)))
        elif target == "name" and (entity := await choose_entity(ide, t("ideas.send"), None)):
            await self._save(partial(send, entity_id=entity.id, name=entity.name))
            ide.notify(t("ideas.sent_to_name", name=entity.name))
        elif target == "inbox":
            await self._save(send)

    def _targets(self, idea: ListedIdea) -> dict[int | str, str]:
        label, here = self.ide.project.book.label, self.ide.chapter
        targets: dict[int | str, str] = {}
        if here:
            targets[here] = t("ideas.to_this", chapter=label(here))
            targets[here + 1] = t("ideas.to_next", chapter=label(here + 1))
        targets |= {"chapter": t("ideas.to_chapter"), "name": t("ideas.to_name")}
        if idea.sent_to:
            targets["inbox"] = t("ideas.to_inbox")
        return targets

    async def edit(self, row: Row) -> None:
        # Saved by the form's check, so that the words stay in the box if they cannot be saved.
        save = partial(ideas.reword, self.ide.project.book, row.value.number)
        if await self.ide.ask(t("ideas.edit"), row.value.text, lines=5, check=save):
            self.ide.changed()

    async def toggle_done(self, row: Row) -> None:
        await self._save(partial(ideas.set_done, self.ide.project.book, row.value.number, not row.value.done))

    async def delete(self, row: Row) -> None:
        question = t("ideas.delete_question", text=shorten(row.value.text, _QUOTED))
        if await self.ide.confirm(question, t("ideas.delete"), danger=True):
            await self._save(partial(ideas.delete, self.ide.project.book, row.value.number))
