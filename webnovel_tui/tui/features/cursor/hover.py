"""The name card: one line on the editor's lower border, where it can hide no text. Typing never opens it."""

import asyncio
from contextlib import suppress
from functools import partial

from textual.content import Content

from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import State
from webnovel_tui.facts.life_and_condition import GONE
from webnovel_tui.facts.state import faded, is_trait
from webnovel_tui.facts.wording import balance_label, unit_label, value_label
from webnovel_tui.i18n import t
from webnovel_tui.storage import userconfig
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.links import Link, Links
from webnovel_tui.tui.widgets.text import BAD, HEADING, MUTED, hint, line, plain
from webnovel_tui.workflows.ledger import cards
from webnovel_tui.workflows.project import Project

_REST_SECONDS = 0.3
_LONGEST_VALUE = 16
_SEPARATOR = plain(" · ", MUTED)
_GAP = 2
# Cells of the border that stay visible, and the card's own padding.
_MARGIN = 4


def card_parts(project: Project, card: cards.Card, at: int) -> list[Content]:
    """The name and then its facts, most important first. Empty if nothing is known."""
    entity, name = card.entity, partial(project.ledger.roster.name, at=at)

    def part(label: str, value: str, style: str = "") -> Content:
        return line((label.capitalize(), MUTED), (shorten(value, _LONGEST_VALUE), style))

    def state_part(fact: State) -> Content:
        words = part(fact.attribute.label(), value_label(fact, name), BAD if fact.fate in GONE else "")
        if faded(fact, at):
            return line(words, (t("story.last_known", chapter=project.book.label(fact.chapter)), MUTED))
        return words

    passing = [fact for fact in card.state if not is_trait(fact)]
    facts = [state_part(fact) for fact in sorted(passing, key=lambda fact: fact.fate not in GONE)]
    facts += [part(unit_label(one.unit), balance_label(one)) for one in card.accounts]
    if card.last_seen:
        facts.append(part(t("cursor.last_seen"), project.book.label(card.last_seen.chapter)))
    facts += [part(t("story.possessions"), name(fact.subject)) for fact in card.possessions]
    facts += [state_part(fact) for fact in card.state if is_trait(fact)]
    facts += [part("", project.ledger.describe(fact, at)) for fact in card.relationships]
    facts += [part(t("story.knows" if one.true else "story.believes"), one.content) for one in card.secrets]
    if entity.desc:
        facts.append(part("", entity.desc))
    return [plain(entity.name, HEADING), *facts] if facts else []


def read_cards(project: Project, paragraph: str, column: int, at: int) -> list[list[Content]]:
    """One card for each entity that has the name at `column`, and of which something is known."""
    try:
        mention = cards.mention_at(project, paragraph, column, at)
        found = (cards.card(project, one, at) for one in (mention.ids if mention else ()))
        return [parts for card in found if card and (parts := card_parts(project, card, at))]
    except UserError:
        return []  # The sync has already reported why the ledger cannot be read.


def _fitted(parts: list[Content], width: int) -> Content:
    """The name, and as many whole facts as fit."""
    name, first, *others = parts
    text = line(name, first)
    for fact in others:
        longer = _SEPARATOR.join([text, fact])
        if longer.cell_length > width:
            break
        text = longer
    return text.truncate(width, ellipsis=True)


class Hover(Links):
    DEFAULT_CSS = """
    Hover {
        position: absolute; overlay: screen; display: none;
        height: 1; padding: 0 1; background: $background;
    }
    """

    def __init__(self, ide: Ide) -> None:
        super().__init__(gap=_GAP)
        self.ide, self.area = ide, ide.editor.area
        self.enabled = True
        with suppress(UserError):  # Reported at start-up.
            self.enabled = userconfig.load("interface").get("cards") is not False
        self._open_timer: asyncio.TimerHandle | None = None
        self._revision = self.area.revision
        # Counted so that a card that was dismissed while it loaded is not shown.
        self._dismissals = 0
        # Where typing left the cursor. No card opens until the cursor moves from there.
        self._typed_to: tuple[int, int] | None = None

    def on_mount(self) -> None:
        self.watch(self.area, "has_focus", self._hide, init=False)
        self.ide.editor.escaped = self.dismiss

    def on_unmount(self) -> None:
        self.dismiss()

    def _hide(self) -> None:
        self.display = False

    def dismiss(self) -> None:
        self._dismissals += 1
        self._revision = self.area.revision
        if self._open_timer:
            self._open_timer.cancel()
        if self.display:
            self._hide()

    def toggle(self) -> None:
        self.enabled = not self.enabled
        userconfig.update("interface", {"cards": self.enabled})
        self.dismiss()
        self.ide.notify(
            t("cursor.cards_on" if self.enabled else "cursor.cards_off", key=self.ide.key("entity_here"))
        )

    def follow(self) -> None:
        """Called for every keystroke, so it only sets a timer."""
        area = self.area
        if self._revision != area.revision:
            self._typed_to = area.cursor_location
        elif self._typed_to != area.cursor_location:
            self._typed_to = None
        self.dismiss()
        if self.enabled and self._typed_to is None and area.selection.is_empty:
            start = partial(self.ide.spawn, self._open, self, "card")
            self._open_timer = asyncio.get_running_loop().call_later(_REST_SECONDS, self.call_later, start)

    async def _open(self) -> None:
        ide, area, dismissals = self.ide, self.area, self._dismissals
        if not (area.has_focus and ide.session) or ide.session.closing:
            return
        row, column = area.cursor_location
        found = await ide.compute(partial(read_cards, ide.project, area.document[row], column, ide.as_of))
        if found and dismissals == self._dismissals and area.has_focus:
            self._show(found)

    def _show(self, found: list[list[Content]]) -> None:
        editor, key = self.ide.editor, self.ide.registry.shown_key("entity_here")
        more = hint(key, t("cursor.short_entity_here"))
        room = (editor.size.width - _MARGIN - more.cell_length) // len(found) - _GAP
        if room < 1:
            return
        texts = [*(_fitted(parts, room) for parts in found), more]
        self.show([Link(text, partial(self.ide.run, "entity_here")) for text in texts])
        self.styles.width = sum(text.cell_length + _GAP for text in texts)
        self.styles.offset = 1, editor.size.height
        self.display = True
