"""The hover card that opens when the cursor rests on a name. Typing never opens it."""

import asyncio
from contextlib import suppress
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import Fact, State
from webnovel_tui.facts.life_and_condition import GONE
from webnovel_tui.facts.state import faded, is_trait
from webnovel_tui.facts.wording import balance_label, term, unit_label, value_label
from webnovel_tui.i18n import t
from webnovel_tui.storage import userconfig
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.links import Link, Links
from webnovel_tui.tui.widgets.text import BAD, HEADING, MUTED, hint, line, lines, plain
from webnovel_tui.workflows.ledger import cards
from webnovel_tui.workflows.project import Project

_REST_SECONDS = 0.3
_MAX_WIDTH = 78
# In a tall window the card may instead take half the editor's height.
_USUAL_HEIGHT = 13
# The border and the row of keys; the border and the padding.
_FRAME_ROWS, _FRAME_COLUMNS = 3, 4
_ACTIONS = ("entity_here", "first_appearance", "settings_entry", "mentions")


def card_lines(project: Project, card: cards.Card, at: int) -> list[Content]:
    """A title, then one line for each fact with its chapter and quotation, most important first."""
    entity, name = card.entity, partial(project.ledger.roster.name, at=at)

    def row(label: str, value: str, fact: Fact, style: str = "") -> Content:
        when = project.book.label(fact.chapter) if fact.chapter else ""
        if isinstance(fact, State) and faded(fact, at):
            when = t("story.last_known", chapter=when)
        quote = f"▏{shorten(fact.quote, _MAX_WIDTH)}" if fact.quote and fact.source != "settings" else ""
        return line((label.capitalize(), MUTED), (shorten(value, 24), style), (when, MUTED), (quote, MUTED))

    def value_row(fact: State) -> Content:
        return row(fact.attribute.label(), value_label(fact, name), fact, BAD if fact.fate in GONE else "")

    aliases = t("story.comma").join(entity.aliases)
    rows = [line((entity.name, HEADING), (term(entity.type), MUTED), (aliases, MUTED))]
    rows += [value_row(fact) for fact in card.state if not is_trait(fact)]
    rows += [row(unit_label(one.unit), balance_label(one), one.last) for one in card.accounts]
    if card.last_seen:
        rows.append(row(t("cursor.last_seen"), "", card.last_seen))
    rows += [row(t("story.possessions"), name(fact.subject), fact) for fact in card.possessions]
    rows += [value_row(fact) for fact in card.state if is_trait(fact) and fact.chapter]
    rows += [row(t("story.relationships"), project.ledger.describe(f, at), f) for f in card.relationships]
    rows += [
        row(t("story.knows" if one.true else "story.believes"), one.content, one.known_by[entity.id])
        for one in card.secrets
    ]
    rows += [value_row(fact) for fact in card.state if is_trait(fact) and not fact.chapter]
    if entity.desc:
        rows.append(plain(shorten(entity.desc, _MAX_WIDTH), MUTED))
    if card.more:
        rows.append(plain("…", MUTED))
    return rows


def read_cards(project: Project, paragraph: str, column: int, at: int) -> list[list[Content]]:
    """One card for each entity that has the name at `column`."""
    try:
        mention = cards.mention_at(project, paragraph, column, at)
        found = (cards.card(project, one, at) for one in (mention.ids if mention else ()))
        return [card_lines(project, card, at) for card in found if card]
    except UserError:
        return []  # The sync has already reported why the ledger cannot be read.


class Hover(Vertical):
    DEFAULT_CSS = """
    Hover {
        position: absolute; overlay: screen; display: none;
        padding: 0 1; border: round $primary; background: $surface;
        & > Static { height: 1fr; text-wrap: nowrap; text-overflow: ellipsis; }
    }
    """

    def __init__(self, ide: Ide) -> None:
        super().__init__()
        self.ide, self.area = ide, ide.editor.area
        self.enabled = True
        with suppress(UserError):  # Reported at start-up.
            self.enabled = userconfig.load("interface").get("cards") is not False
        self._body, self._keys = Static(), Links()
        self._open_timer: asyncio.TimerHandle | None = None
        self._revision = self.area.revision
        # Counted so that a card that was dismissed while it loaded is not shown.
        self._dismissals = 0
        # Where typing left the cursor. No card opens until the cursor moves from there.
        self._typed_to: tuple[int, int] | None = None

    def compose(self) -> ComposeResult:
        yield from (self._body, self._keys)

    def on_mount(self) -> None:
        self.watch(self.area, "scroll_y", self._hide, init=False)
        self.watch(self.area, "has_focus", self._hide, init=False)
        self.ide.editor.escaped = self.dismiss

    def on_unmount(self) -> None:
        self.dismiss()

    def on_click(self, event: events.Click) -> None:
        event.stop()
        self.ide.run("entity_here")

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
        """Under the cursor's row if it fits, or else on whichever side has more room."""
        area, caret = self.area.region, self.area.cursor_screen_offset
        above, below = caret.y - area.y, area.bottom - caret.y - 1
        tallest = max(_USUAL_HEIGHT, area.height // 2)
        under = below >= min(sum(map(len, found)) + _FRAME_ROWS, tallest, above)
        room = (min(below if under else above, tallest) - _FRAME_ROWS) // len(found)
        if room < 1 or not area.contains_point(caret):
            return
        rows = [row for card in found for row in card[:room]]
        keyed = ((name, self.ide.registry.shown_key(name)) for name in _ACTIONS)
        links = [
            Link(hint(key, t(f"cursor.short_{name}")), partial(self.ide.run, name)) for name, key in keyed
        ]
        widest = max(sum(link.text.cell_length + 2 for link in links), *(row.cell_length for row in rows))
        width, height = min(widest + _FRAME_COLUMNS, _MAX_WIDTH, area.width), len(rows) + _FRAME_ROWS
        left = max(area.x, min(caret.x - _FRAME_COLUMNS, area.right - width))
        origin = self.ide.editor.content_region
        self._body.update(lines(rows))
        self._keys.show(links)
        self.border_subtitle = plain("…" if any(len(card) > room for card in found) else "")
        self.styles.width, self.styles.height = width, height
        self.styles.offset = left - origin.x, (caret.y + 1 if under else caret.y - height) - origin.y
        self.display = True
