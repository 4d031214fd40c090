"""The queue pane: everything in the book that waits for the author, such as unsure names and held facts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from webnovel_tui.commits.rulings import Ruling
from webnovel_tui.facts.kinds import Fact, Knowledge, Secret, State, ThreadStep
from webnovel_tui.facts.state import in_order
from webnovel_tui.facts.threads import Thread
from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.interchange.extraction import Uncertain
from webnovel_tui.projections.bible_departures import Departure
from webnovel_tui.projections.duplicates import Duplicates
from webnovel_tui.projections.ledger import Ledger, NameQuestion
from webnovel_tui.projections.roster import Entity
from webnovel_tui.tui.features.ledger import bible_dialogs, fact_fields, fact_forms, ruling_dialogs
from webnovel_tui.tui.features.ledger.entities import state_line
from webnovel_tui.tui.features.ledger.ledger_pane import LedgerPane
from webnovel_tui.tui.features.ledger.rulings import ruling_line
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.list_pane import Key
from webnovel_tui.tui.widgets.rows import Row, section
from webnovel_tui.tui.widgets.text import BAD, HEADING, MUTED, WARN, Words, line, paragraphs, plain, quoted
from webnovel_tui.workflows.ledger import author_queue, ruling_actions
from webnovel_tui.workflows.ledger.author_queue import Estate, UnusedRow

_STATES_SHOWN = 3
# One for each of the keys 1 to 9.
_MOST_CANDIDATES = 9


class UnsureName(NamedTuple):
    question: NameQuestion
    # The id and name of each candidate, the likeliest first.
    candidates: list[tuple[str, str]]


class Unplaced(NamedTuple):
    """A fact that refers to a thread or secret that the ledger does not have."""

    fact: ThreadStep | Secret | Knowledge


def question_line(ledger: Ledger, chapter: int, pending: bool, item: Uncertain) -> Words:
    if pending:
        return line(("?", BAD), t("story.who_is", mention=item.mention))
    name = ledger.roster.name(item.suggested, chapter)
    return line(("!", WARN), t("story.taken_as", mention=item.mention, name=name, confidence=item.confidence))


class QueuePane(LedgerPane):
    EMPTY = "story.no_questions"
    TIMED = False

    def __init__(self, ide: Ide) -> None:
        super().__init__(ide)
        self.keep_alias = False
        self._resolving: set[str] = set()

    def overview(self, at: int) -> Sequence[Row]:
        waiting = author_queue.waiting(self.project)
        names = [self._name_row(question) for question in waiting.names]
        names = [row for row in names if row.id not in self._resolving]
        orphans = []
        for number, orphan in waiting.orphans:
            text = ruling_line(self.project, orphan, number)
            orphans.append(
                Row(text, orphan, paragraphs(text, plain(t("story.orphan_why"), MUTED)), id=orphan.id)
            )
        return [
            *(row for row in names if row.value.question.pending),
            *section("story.adopted", (row for row in names if not row.value.question.pending)),
            *section("story.orphans", orphans),
            *section("story.queue_duplicates", map(self._duplicates_row, waiting.duplicates)),
            *section("story.queue_references", map(self._unplaced_row, waiting.references)),
            *section("story.queue_departures", map(self._departure_row, waiting.departures)),
            *section("story.queue_estates", map(self._estate_row, waiting.estates)),
            *section("story.held", map(self.fact_row, waiting.held)),
            *section("story.queue_unused", map(self._unused_row, waiting.unused)),
        ]

    def _duplicates_row(self, group: Duplicates) -> Row:
        each = (
            line((self.chapter_label(one.chapter), MUTED), one.name, (one.desc, MUTED))
            for one in group.entities
        )
        last = group.entities[-1]
        return Row(
            group.text(),
            group,
            paragraphs(*each),
            chapter=last.chapter or None,
            quote=last.quote,
            id=group.key,
        )

    def _unplaced_row(self, fact: ThreadStep | Secret | Knowledge) -> Row:
        why = paragraphs(fact.note, quoted(fact.quote), plain(t("story.unplaced_why"), MUTED))
        return replace(self.fact_row(fact), value=Unplaced(fact), detail=why)

    def _estate_row(self, estate: Estate) -> Row:
        death, text = estate.death, estate.text(self.ledger)
        detail = paragraphs(text, quoted(death.quote))
        return Row(text, estate, detail, chapter=death.chapter or None, quote=death.quote, id=estate.key)

    def _departure_row(self, departure: Departure) -> Row:
        said, text = departure.in_text, departure.text()
        source = line((self.chapter_label(said.chapter), MUTED), quoted(departure.quote))
        detail = paragraphs(text, source, plain(t("bible.departure_why"), MUTED))
        return Row(text, departure, detail, chapter=said.chapter, quote=departure.quote, id=departure.key)

    def _unused_row(self, unused: UnusedRow) -> Row:
        text = unused.row.text()
        return Row(
            line(text, (self.chapter_label(unused.chapter), MUTED)),
            unused,
            text,
            chapter=unused.chapter,
            id=unused.key,
        )

    def fact_in(self, row: Row) -> Fact | None:
        return row.value.fact if isinstance(row.value, Unplaced) else super().fact_in(row)

    def describe(self, fact: Fact) -> str:
        return self.ledger.describe(fact, fact.chapter)

    def _name_row(self, question: NameQuestion) -> Row:
        chapter, _, item = question
        ids = dict.fromkeys(filter(None, (item.suggested, *(one.id for one in item.candidates))))
        known = {e.id: e.name for one in ids for e in self.ledger.roster.find(one, chapter)}
        return Row(
            line(question_line(self.ledger, *question), (self.chapter_label(chapter), MUTED)),
            UnsureName(question, list(known.items())[:_MOST_CANDIDATES]),
            chapter=chapter,
            quote=item.context or item.mention,
            id=f"{chapter}{item.mention}",
        )

    def detail(self, row: Row) -> Words:
        if isinstance(row.value, Fact):
            return paragraphs(super().detail(row), plain(t("story.held_why"), MUTED))
        if not isinstance(row.value, UnsureName):
            return row.detail
        chapter, _, item = row.value.question
        sentence = quoted(item.context or item.mention)
        if (start := sentence.plain.find(item.mention)) >= 0:
            sentence = sentence.stylize("bold reverse", start, start + len(item.mention))
        listed = enumerate(row.value.candidates, 1)
        return paragraphs(
            sentence, *(self._candidate_line(place, one, chapter) for place, (one, _) in listed)
        )

    def _candidate_line(self, place: int, entity_id: str, chapter: int) -> Words:
        """The candidate's state at the start of `chapter`."""
        entity = self.ledger.roster.entity(entity_id, chapter)
        seen = self.ledger.last_seen(chapter - 1, [entity_id]).get(entity_id)
        state = in_order(self.ledger.state(entity_id, chapter - 1).current)[:_STATES_SHOWN]
        kind = term(entity.type if entity else "")
        return line(
            (str(place), HEADING),
            (entity.name if entity else entity_id, "bold"),
            (t("story.last_seen", chapter=self.chapter_label(seen)) if seen else kind, MUTED),
            *(state_line(self.ledger, fact, chapter) for fact in state),
        )

    def keys(self) -> Sequence[Key]:
        match self.rows.current.value if self.rows.current else None:
            case UnsureName() as unsure:
                return self._name_keys(unsure)
            case Ruling():
                return [
                    Key("k", "story.keep_ruling", self.keep, writes=True),
                    Key("x", "story.take_back", self.take_back, writes=True),
                ]
            case Unplaced():
                return [Key("p", "story.place", self.place, writes=True), self.strike_key]
            case UnusedRow():
                return [self.add_key, Key("i", "story.dismiss", self.dismiss, writes=True)]
            case Duplicates():
                return [
                    Key("m", "story.merge_them", self.merge, writes=True),
                    Key("i", "story.keep_apart", self.dismiss, writes=True),
                ]
            case Departure():
                return [
                    Key("f", "bible.follow_text", self.follow_text, writes=True),
                    Key("k", "bible.keep_bible", self.keep_bible, writes=True),
                    Key("i", "bible.keep_both", self.dismiss, writes=True),
                ]
            case Estate():
                return [
                    Key("s", "story.settle_estate", self.settle, writes=True),
                    Key("i", "story.leave_it", self.dismiss, writes=True),
                ]
            case _:  # A held fact.
                return [Key("b", "story.book_it", self.accept_held, writes=True), self.strike_key]

    def _name_keys(self, unsure: UnsureName) -> Sequence[Key]:
        picks = [
            Key(str(place), "story.candidate", partial(self._resolve, to=entity_id), writes=True, name=name)
            for place, (entity_id, name) in enumerate(unsure.candidates, 1)
        ]
        checkbox = "[✓]" if self.keep_alias else "[ ]"
        return [
            *picks,
            Key("n", "story.someone_new", self.new, writes=True),
            Key("i", "story.ignore", self.ignore, writes=True),
            Key("a", "story.keep_alias", self.toggle_alias, row=False, writes=True, name=checkbox),
            Key("s", "story.someone_else", self.other, writes=True),
        ]

    def toggle_alias(self) -> None:
        self.keep_alias = not self.keep_alias
        self.reload()

    async def _resolve(self, row: Row, to: str = "", new: str = "", kind: str = "") -> None:
        chapter, _, item = row.value.question
        # An alias is kept only when asked for each time: most unsure mentions are words like 那人.
        alias, self.keep_alias = self.keep_alias, False
        # The row goes at once, so that a quick second key answers the next name and not this one again.
        self._resolving.add(row.id)
        self.rows.show([other for other in self.rows.rows if other.id != row.id])
        try:
            await ruling_dialogs.resolve(
                self.ide, chapter, item.mention, to=to, new=new, kind=kind, alias=alias
            )
        finally:
            self._resolving.discard(row.id)

    async def other(self, row: Row) -> None:
        chapter, _, item = row.value.question
        if entity := await fact_forms.choose_entity(
            self.ide, t("story.who_is", mention=item.mention), chapter
        ):
            await self._resolve(row, to=entity.id)

    async def new(self, row: Row) -> None:
        item = row.value.question.item
        name, kind, *_ = fact_fields.entity_fields(Entity("", item.mention))
        if named := await self.ide.form(t("story.kind_entity"), [name, kind]):
            await self._resolve(row, new=named["name"], kind=named["type"])

    async def ignore(self, row: Row) -> None:
        await self._resolve(row)

    async def accept_held(self, row: Row) -> None:
        await ruling_dialogs.save_fact(self.ide, row.value)

    async def keep(self, row: Row) -> None:
        await ruling_dialogs.keep(self.ide, row.value)

    async def follow_text(self, row: Row) -> None:
        await bible_dialogs.follow_text(self.ide, row.value)

    async def keep_bible(self, row: Row) -> None:
        await bible_dialogs.keep_bible(self.ide, row.value)

    async def take_back(self, row: Row) -> None:
        await ruling_dialogs.take_back(self.ide, row.value)

    async def dismiss(self, row: Row) -> None:
        await ruling_dialogs.run_ledger_job(
            self.ide, lambda job: ruling_actions.dismiss(self.project, row.value.key, str(row.text), job)
        )

    async def merge(self, row: Row) -> None:
        await ruling_dialogs.run_ledger_job(
            self.ide, lambda job: ruling_actions.merge_duplicates(self.project, [row.value], job)
        )

    async def place(self, row: Row) -> None:
        fact: ThreadStep | Secret | Knowledge = row.value.fact
        options = await self.ide.compute(lambda: author_queue.candidate_targets(self.ledger, fact))
        rows = [Row(placed.content, placed, id=str(place)) for place, placed in enumerate(options)]
        if not rows:
            self.ide.notify(t("story.nothing_to_place"))
        elif placed := await self.ide.choose(t("story.place"), rows, self.describe(fact), filterable=True):
            await ruling_dialogs.run_ledger_job(
                self.ide, lambda job: ruling_actions.correct(self.project, fact, placed, job)
            )

    async def settle(self, row: Row) -> None:
        """Pass a dead character's possession to an heir, or close their promise, as of the death."""
        left, at = row.value.left, row.value.death.chapter
        if isinstance(left, Thread):
            lapsed = ThreadStep(
                left.id, left.kind, "close", left.content, note=t("story.promise_lapsed"), chapter=at
            )
            await ruling_dialogs.save_fact(self.ide, lapsed)
        elif heir := await fact_forms.choose_entity(self.ide, str(row.text), at=None, exclude=left.value):
            passed = State(left.subject, left.field, heir.id, old=left.value, chapter=max(at, heir.chapter))
            await ruling_dialogs.save_fact(self.ide, passed)
