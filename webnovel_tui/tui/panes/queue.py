"""What waits for the author, in the whole book: unsure names, held facts, and rulings whose fact has gone."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from webnovel_tui.commits.extraction import Uncertain
from webnovel_tui.commits.facts import Fact
from webnovel_tui.commits.rulings import Ruling
from webnovel_tui.commits.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.projections.ledger import Ledger, Question
from webnovel_tui.projections.roster import Entity
from webnovel_tui.tui.ide import Ide
from webnovel_tui.tui.panes import amending, factforms
from webnovel_tui.tui.panes.entities import state_line
from webnovel_tui.tui.panes.rulings import ruling_line
from webnovel_tui.tui.panes.story import StoryPane
from webnovel_tui.tui.widgets.listpane import Key
from webnovel_tui.tui.widgets.rows import Row, section
from webnovel_tui.tui.widgets.text import BAD, HEADING, MUTED, WARN, Words, line, paragraphs, plain, quoted
from webnovel_tui.workflows import ruling

_STATES_SHOWN = 3


class Doubt(NamedTuple):
    question: Question
    # The id and name of each candidate, the likeliest first.
    candidates: list[tuple[str, str]]


def question_line(ledger: Ledger, chapter: int, pending: bool, item: Uncertain) -> Words:
    if pending:
        return line(("?", BAD), t("story.who_is", mention=item.mention))
    name = ledger.roster.name(item.suggested, chapter)
    return line(("!", WARN), t("story.taken_as", mention=item.mention, name=name, confidence=item.confidence))


class QueuePane(StoryPane):
    EMPTY = "story.no_questions"
    TIMED = False
    _FOR_NAMES: ClassVar[Sequence[Key]] = (
        Key("n", "story.someone_new", "new", writes=True),
        Key("i", "story.ignore", "ignore", writes=True),
    )
    _FOR_HELD: ClassVar[Sequence[Key]] = (
        Key("b", "story.book_it", "book_it", writes=True),
        Key("x", "story.strike", "strike", writes=True),
    )
    _FOR_RULINGS: ClassVar[Sequence[Key]] = (
        Key("k", "story.keep_ruling", "keep", writes=True),
        Key("x", "story.take_back", "take_back", writes=True),
    )

    def __init__(self, ide: Ide) -> None:
        super().__init__(ide)
        self.keep_alias = False
        self._settling: set[str] = set()

    def overview(self, at: int) -> Sequence[Row]:
        names = [self._doubt(question) for question in self.ledger.questions()]
        names = [row for row in names if row.id not in self._settling]
        orphans = []
        for number, orphan in ruling.orphans(self.project):
            text = ruling_line(self.project, orphan, number)
            orphans.append(
                Row(text, orphan, paragraphs(text, plain(t("story.orphan_why"), MUTED)), id=orphan.id)
            )
        return [
            *(row for row in names if row.value.question.pending),
            *section("story.adopted", (row for row in names if not row.value.question.pending)),
            *section("story.orphans", orphans),
            *section("story.held", map(self.fact_row, ruling.held(self.project))),
        ]

    def describe(self, fact: Fact) -> str:
        return self.ledger.describe(fact, fact.chapter)

    def _doubt(self, question: Question) -> Row:
        chapter, _, item = question
        ids = dict.fromkeys(filter(None, (item.suggested, *(one.id for one in item.candidates))))
        known = {e.id: e.name for one in ids for e in self.ledger.roster.find(one, chapter)}
        return Row(
            line(question_line(self.ledger, *question), (self.when(chapter), MUTED)),
            Doubt(question, list(known.items())[:9]),
            chapter=chapter,
            quote=item.context or item.mention,
            id=f"{chapter}{item.mention}",
        )

    def detail(self, row: Row) -> Words:
        if isinstance(row.value, Fact):
            return paragraphs(super().detail(row), plain(t("story.held_why"), MUTED))
        if not isinstance(row.value, Doubt):
            return row.detail
        chapter, _, item = row.value.question
        sentence = quoted(item.context or item.mention)
        if (start := sentence.plain.find(item.mention)) >= 0:
            sentence = sentence.stylize("bold reverse", start, start + len(item.mention))
        listed = enumerate(row.value.candidates, 1)
        return paragraphs(sentence, *(self._candidate(place, one, chapter) for place, (one, _) in listed))

    def _candidate(self, place: int, entity_id: str, chapter: int) -> Words:
        """As the reader knew them on coming to this chapter."""
        entity = self.ledger.roster.entity(entity_id, chapter)
        seen = self.ledger.last_seen(chapter - 1, [entity_id]).get(entity_id)
        state = list(self.ledger.state(entity_id, chapter - 1).values())[-_STATES_SHOWN:]
        return line(
            (str(place), HEADING),
            (entity.name if entity else entity_id, "bold"),
            (
                t("story.last_seen", chapter=self.when(seen))
                if seen
                else term(entity.type if entity else ""),
                MUTED,
            ),
            *(state_line(self.ledger, fact, chapter) for fact in state),
        )

    def keys(self) -> Sequence[Key]:
        value = self.rows.current.value if self.rows.current else None
        if not isinstance(value, Doubt):
            return self._FOR_RULINGS if isinstance(value, Ruling) else self._FOR_HELD
        picks = [
            Key(str(place), "story.candidate", "pick", writes=True, name=name, arguments=(entity_id,))
            for place, (entity_id, name) in enumerate(value.candidates, 1)
        ]
        alias = Key("a", "story.keep_alias", "toggle_alias", False, True, "[✓]" if self.keep_alias else "[ ]")
        return [*picks, *self._FOR_NAMES, alias, Key("s", "story.someone_else", "other", writes=True)]

    def toggle_alias(self) -> None:
        self.keep_alias = not self.keep_alias
        self.reload()

    async def _resolve(self, row: Row, **choice: Any) -> None:
        chapter, _, item = row.value.question
        # An alias is kept only when asked for each time: most unsure mentions are words like 那人.
        alias, self.keep_alias = self.keep_alias, False
        # The row goes at once, so that a quick second key answers the next name and not this one again.
        self._settling.add(row.id)
        self.rows.show([other for other in self.rows.rows if other.id != row.id])
        try:
            await amending.resolve(self.ide, chapter, item.mention, alias=alias, **choice)
        finally:
            self._settling.discard(row.id)

    async def pick(self, row: Row, entity_id: str) -> None:
        await self._resolve(row, to=entity_id)

    async def other(self, row: Row) -> None:
        chapter, _, item = row.value.question
        if entity := await factforms.choose_entity(
            self.ide, t("story.who_is", mention=item.mention), chapter
        ):
            await self._resolve(row, to=entity.id)

    async def new(self, row: Row) -> None:
        item = row.value.question.item
        fields = factforms.entity_fields(Entity("", item.mention))[:2]
        if named := await self.ide.form(t("story.kind_entity"), fields):
            await self._resolve(row, new=named["name"], kind=named["type"])

    async def ignore(self, row: Row) -> None:
        await self._resolve(row)

    async def book_it(self, row: Row) -> None:
        await amending.book(self.ide, row.value)

    async def keep(self, row: Row) -> None:
        await amending.keep(self.ide, row.value)

    async def take_back(self, row: Row) -> None:
        await amending.take_back(self.ide, row.value)
