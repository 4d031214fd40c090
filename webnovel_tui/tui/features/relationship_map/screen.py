"""The relationship map's dialog: walking from one entity to the next, and the sentence behind each tie."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from textual import events
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.checks.continuity.quotation import quotation
from webnovel_tui.errors import UserError
from webnovel_tui.facts.vocabulary import FACTION, PERSON
from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.ledger.fact_forms import choose_entity
from webnovel_tui.tui.features.relationship_map.diagram import Diagram
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import HEADING, MUTED, WARN, Words, line, paragraphs, plain, quoted
from webnovel_tui.workflows.ledger import cards
from webnovel_tui.workflows.ledger.ties import Tie, ties

_TRAIL_SHOWN = 4


class RelationshipMap(Dialog[Tie]):
    """Answers with the tie whose sentence the author wants to open."""

    CLOSE = "shell.close"
    AUTO_FOCUS = "Diagram"
    DEFAULT_CSS = """
    RelationshipMap #trail { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    RelationshipMap #source { height: 3; }
    """

    def __init__(self, ide: Ide, centre: str, at: int) -> None:
        super().__init__(t("map.title", chapter=ide.project.book.label(at)), "full")
        self.ide, self.project, self.at = ide, ide.project, at
        # The ids walked through. The last is the centre.
        self.trail = [centre]
        self.diagram = Diagram(on_select=self._describe_soon, on_walk=self._walk, on_back=self._back)
        self.trail_line, self.source = Static(id="trail"), Static(id="source")

    def body(self) -> Iterable[Widget]:
        yield from (self.trail_line, self.diagram, self.source)

    def keys(self) -> Sequence[DialogKey]:
        return [
            ("right", t("map.walk"), self._walk_on),
            ("left", t("map.back"), self._back),
            ("enter", t("map.source"), self._open_source),
            ("/", t("map.find"), partial(self.ide.call, self._find, by_author=True)),
            ("g", t("map.other"), partial(self.ide.call, self._choose_centre, by_author=True)),
        ]

    def on_key(self, event: events.Key) -> None:
        if event.key == "backspace":
            self._back()

    def on_mount(self) -> None:
        self._walk()

    def _walk(self, *through: str) -> None:
        self._go([*self.trail, *through])

    def _walk_on(self) -> None:
        if tie := self.diagram.current:
            self._walk(tie.other)

    def _back(self) -> None:
        if len(self.trail) > 1:
            self._go(self.trail[:-1], cursor_on=self.trail[-1])

    def _go(self, trail: list[str], cursor_on: str = "") -> None:
        self.ide.spawn(partial(self._load, trail, cursor_on), self, "map")

    async def _load(self, trail: list[str], cursor_on: str) -> None:
        ledger, at = self.project.ledger, self.at

        def read() -> tuple[list[str], list[Tie], Words]:
            names = [ledger.roster.name(one, at) for one in trail[-_TRAIL_SHOWN:]]
            return names, ties(ledger, trail[-1], at), self._fate(trail[-1])

        (*before, name), found, fate = await self.ide.compute(read, urgent=True)
        self.trail = trail
        count = t("map.count", count=len(found))
        self.trail_line.update(
            line(*((f"{one} ›", MUTED) for one in before), (name, HEADING), fate, (count, MUTED))
        )
        self.diagram.show(name, found, next((i for i, tie in enumerate(found) if tie.other == cursor_on), 0))

    def _fate(self, entity_id: str) -> Words:
        fate = self.project.ledger.state(entity_id, self.at).fate
        return plain(term(fate), WARN) if fate else ""

    def _describe_soon(self) -> None:
        self.ide.spawn(self._describe, self, "map_source")

    async def _describe(self) -> None:
        if not (tie := self.diagram.current):
            self.source.update(plain(t("map.no_ties", key=self.ide.key("palette")), MUTED))
            return
        book, ledger, at, centre = self.project.book, self.project.ledger, self.at, self.trail[-1]

        def read() -> tuple[list[Tie], Words]:
            fact, fate = tie.fact, self._fate(tie.other)
            where = book.label(fact.chapter) if fact.chapter else t("story.always")
            sentence = quoted(quotation(book, ledger, fact, at))
            said = line(
                ledger.describe(fact, at), (where, MUTED), line((tie.name, WARN), fate) if fate else ""
            )
            further = [one for one in ties(ledger, tie.other, at) if one.other != centre]
            return further, paragraphs(said, sentence or plain(t("map.no_sentence"), MUTED))

        further, words = await self.ide.compute(read)
        if tie is self.diagram.current:
            self.diagram.further = further
            self.diagram.refresh()
            self.source.update(words)

    def _open_source(self) -> None:
        if tie := self.diagram.current:
            self.answer(tie)

    async def _find(self) -> None:
        rows = [
            Row(line(tie.name, (tie.label, MUTED)), index, id=str(index))
            for index, tie in enumerate(self.diagram.ties)
        ]
        if rows and (index := await self.ide.choose(t("map.find"), rows, filterable=True)) is not None:
            self.diagram.select(index)

    async def _choose_centre(self) -> None:
        if entity := await choose_entity(self.ide, t("map.other"), self.at):
            self._walk(entity.id)


async def _first_centre(ide: Ide, at: int) -> str:
    """The person or faction at the cursor, or else the protagonist."""
    project, area = ide.project, ide.editor.area
    row, column = min(area.selection)
    paragraph = area.document[row]

    def find() -> str:
        roster = project.ledger.roster
        mention = cards.mention_at(project, paragraph, column, at)
        named = roster.find(mention.text, at) if mention else []
        entity = next((one for one in named if one.type in (PERSON, FACTION)), None)
        entity = entity or roster.protagonist(at) or next(iter(roster.entities(at)), None)
        if not entity:
            raise UserError("story.nobody_known")
        return entity.id

    return await ide.compute(find)


async def _open_sentence(ide: Ide, tie: Tie, at: int) -> None:
    project, fact = ide.project, tie.fact
    if fact.chapter:
        quote = await ide.compute(partial(quotation, project.book, project.ledger, fact, at))
        ide.open(fact.chapter, quote=quote)
        return

    def find_entry() -> tuple[Path, int, str] | None:
        entity = project.ledger.roster.entity(fact.subject, at)
        return cards.settings_entry(project, entity) if entity and fact.source == "settings" else None

    if entry := await ide.compute(find_entry):
        ide.open(*entry)
    else:
        ide.notify(t("map.no_sentence"))


async def show(ide: Ide) -> None:
    at = ide.chapter or 1
    if tie := await ide.dialog(RelationshipMap(ide, await _first_centre(ide, at), at)):
        await _open_sentence(ide, tie, at)
