"""The input of every continuity rule: one chapter, and what the ledger held before it."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cache, cached_property

from webnovel_tui.book.book import Book
from webnovel_tui.book.timeline import PlannedTime
from webnovel_tui.checks.continuity.narration import Narration
from webnovel_tui.checks.continuity.quotation import quotation
from webnovel_tui.checks.finding import Finding, FindingSpans, Severity
from webnovel_tui.facts.kinds import Appearance, Fact, State
from webnovel_tui.facts.state import EntityState
from webnovel_tui.facts.vocabulary import PERSON, entity_type
from webnovel_tui.i18n import t
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.storage import files
from webnovel_tui.text import story_time
from webnovel_tui.text.prose import locate

Span = tuple[int, int]
# Chapters whose text is searched for dates and countdowns.
LOOK_BACK = 10


class ChapterContext:
    """`recent` has the last few chapters' texts. `facts` and `time`, if given, replace the commit's."""

    def __init__(
        self,
        book: Book,
        ledger: Ledger,
        number: int,
        text: str,
        recent: Mapping[int, str],
        facts: Sequence[Fact] | None = None,
        time: str = "",
    ) -> None:
        self.book, self.ledger, self.number, self.text, self.recent = book, ledger, number, text, recent
        self.outline_of = cache(book.outline)
        self.outline = self.outline_of(number)
        self.mentions = ledger.roster.mentions(text, number)
        ids = {one for mention in self.mentions for one in mention.ids}
        entities = ((one, ledger.roster.entity(one, number)) for one in ids)
        types = {one: entity_type(entity.type) if entity else PERSON for one, entity in entities}
        self.story = Narration(text, self.mentions, types)
        self.time, self.committed = time, facts is None
        if facts is None:
            row, facts = ledger.chapter(number), ledger.facts(number)
            self.time = row.time if row else ""
            if row and row.text_sha256 not in ("", files.digest(text)):
                # The chapter is stale: drop facts whose quotation is no longer in it.
                facts = [fact for fact in facts if not fact.quote or locate(text, fact.quote)]
        merged = ledger.roster.merged(number)
        self.facts = [fact.mapped(merged) for fact in facts]
        self.changes = [fact for fact in self.facts if isinstance(fact, State)]
        self._line_starts = FindingSpans(text).starts
        self._states: dict[str, EntityState] = {}
        self._timelines: dict[int, dict[int, PlannedTime]] = {}
        self._quotations: dict[tuple[int, str], str] = {}

    @cached_property
    def out_of_order(self) -> bool:
        """A flashback or side story, to which the present state of things does not apply."""
        outline = self.outline
        planned = self.planned_times(self.number)
        said = [self.time]
        if outline:
            said += [outline.value("time_anchor"), outline.value("time_gap")]
        if planned:
            said += [planned.anchor, planned.gap, planned.note]
        titled = self.book.label(self.number) + self.book.chapter_title(self.number)
        marked = any(word != "同时" for word in story_time.OUT_OF_ORDER.findall(" ".join(said)))
        return marked or any(word in titled for word in ("番外", "前传", "外传"))

    def planned_times(self, number: int) -> PlannedTime | None:
        outline = self.outline_of(number)
        volume = (outline and outline.volume) or self.book.volume_of(number)
        if volume not in self._timelines:
            self._timelines[volume] = self.book.planned_times(volume)
        return self._timelines[volume].get(number)

    def earlier_ids(self, entity_id: str) -> list[str]:
        """The entity's ids before this chapter: several, if this chapter merges them."""
        roster = self.ledger.roster
        members = roster.members(entity_id, self.number)
        return list(dict.fromkeys(roster.members(one, self.number - 1)[0] for one in members))

    def before(self, entity_id: str) -> EntityState:
        """The entity's state at the start of the chapter."""
        if entity_id not in self._states:
            first, *others = (self.ledger.state(one, self.number - 1) for one in self.earlier_ids(entity_id))
            if others:
                facts = sorted((f for one in (first, *others) for f in one.current), key=lambda f: f.chapter)
                first = EntityState().after(facts, self.ledger.declared)
            self._states[entity_id] = first
        return self._states[entity_id]

    def during(self, entity_id: str) -> list[State]:
        """This chapter's state changes for the entity."""
        return [fact for fact in self.changes if fact.subject == entity_id]

    def name(self, reference: str) -> str:
        return self.ledger.roster.name(reference, self.number)

    def identify(self, reference: str) -> str:
        """The id behind an id, name or alias. Anything else comes back as it is."""
        found = self.ledger.roster.find(reference, self.number)
        return found[0].id if len(found) == 1 else reference

    def find(self, words: str) -> Span | None:
        passage = locate(self.text, words).partition("\n")[0]
        if not passage:
            return None
        start = self.text.find(passage)
        return start, start + len(passage)

    def source(self, fact: Fact) -> Span | None:
        """Where this chapter states one of its own facts."""
        return self.find(quotation(self.book, self.ledger, fact, self.number, self.text))

    def warn(
        self,
        rule: str,
        span: Span | None,
        earlier: Fact | None,
        severity: Severity = "medium",
        about: str = "",
        **values: object,
    ) -> Finding:
        """Make a finding, which cites the `earlier` fact. `values` fill its message.

        With no `span` it concerns the whole chapter, and `about` tells it from others of its rule.
        """
        chapter, earlier_quote = 0, ""
        if earlier:
            chapter = earlier.chapter
            key = chapter, earlier.key + earlier.quote
            if key not in self._quotations:
                self._quotations[key] = quotation(self.book, self.ledger, earlier, self.number)
            earlier_quote = self._quotations[key]
        when = self.book.label(chapter) if chapter else t("continuity.from_the_start")
        message = t(f"continuity.{rule}", when=when, **values)
        line, column, quote = 0, 0, about
        if span:
            line = bisect_right(self._line_starts, span[0])
            column, quote = span[0] - self._line_starts[line - 1], self.text[slice(*span)]
        return Finding(
            rule=rule,
            kind="continuity",
            severity=severity,
            line=line,
            quote=quote,
            message=message,
            column=column,
            earlier_chapter=chapter,
            earlier_quote=earlier_quote,
        )


def passage_as_fact(chapter: int, quote: str) -> Fact:
    """Wrap a passage as a fact, so that `warn` can cite text which no committed fact quotes."""
    return Appearance("", quote=quote, chapter=chapter)
