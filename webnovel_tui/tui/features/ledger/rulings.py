"""The rulings pane: all the author's rulings, newest first. Each can be taken back."""

from collections.abc import Sequence
from functools import partial

from webnovel_tui.commits.rulings import Ruling
from webnovel_tui.facts.kinds import Fact
from webnovel_tui.facts.wording import describe
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.ledger import ruling_dialogs
from webnovel_tui.tui.features.ledger.ledger_pane import LedgerPane, local_time
from webnovel_tui.tui.shell.list_pane import Key
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import ACCENT, MUTED, Words, line, paragraphs, plain, quoted
from webnovel_tui.workflows.project import Project


def ruling_line(project: Project, ruling: Ruling, chapter: int) -> Words:
    """`chapter` is 0 for a ruling that always holds, and below 0 if its chapter was deleted."""
    ledger, at = project.ledger, max(chapter, 0)

    def name(fact: Fact, one: str) -> str:
        """The name when the ruling was made. Otherwise both sides of a merge would show the same name."""
        return fact.names.get(one) or ledger.roster.name(one, at or None)

    facts = (*ruling.struck(at), *ruling.added(at))
    words = ruling.words or " ⇒ ".join(describe(fact, partial(name, fact)) for fact in facts)
    if decision := ruling.decision:
        who = decision.new_name or ledger.roster.name(decision.id, at or None)
        words = t(
            "story.mention_is" if decision.id else "story.mention_ignored", mention=ruling.mention, name=who
        )
    if chapter > 0:
        when = project.book.label(chapter)
    else:
        when = t("story.always" if chapter == 0 else "story.chapter_gone")
    return line((t(f"story.ruled_{ruling.action}"), ACCENT), words, (when, MUTED))


class RulingsPane(LedgerPane):
    EMPTY = "story.no_rulings"
    TIMED = False

    def overview(self, at: int) -> Sequence[Row]:
        chapters = {
            r.id: number for number, listed in self.project.rulings.by_chapter().items() for r in listed
        }
        rows = []
        for ruling in reversed(self.project.rulings.all()):
            number = chapters.get(ruling.id, 0)
            text, facts = ruling_line(self.project, ruling, number), ruling.added(0) or ruling.struck(0)
            quote = facts[0].quote if facts else ""
            detail = paragraphs(text, quoted(quote), plain(local_time(ruling.made_at), MUTED))
            chapter = number if number > 0 else None
            rows.append(
                Row(text, ruling, detail, chapter=chapter, quote=quote or ruling.mention, id=ruling.id)
            )
        return rows

    def keys(self) -> Sequence[Key]:
        return [Key("x", "story.take_back", self.take_back, writes=True), self.add_key]

    async def take_back(self, row: Row) -> None:
        await ruling_dialogs.take_back(self.ide, row.value)
