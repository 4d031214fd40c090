"""The secrets pane: secrets and lies, as a grid of who knows what."""

from collections import Counter
from collections.abc import Awaitable, Sequence
from itertools import zip_longest

from textual.content import Content

from webnovel_tui.facts.kinds import Fact, Knowledge, Secret
from webnovel_tui.facts.secrets import KnownSecret
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.ledger import fact_forms, ruling_dialogs
from webnovel_tui.tui.features.ledger.ledger_pane import LedgerPane
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.list_pane import Key
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import (
    ACCENT,
    BAD,
    GOOD,
    HEADING,
    MUTED,
    WARN,
    Words,
    line,
    lines,
    pad,
    paragraphs,
    plain,
    quoted,
)

# Each person's column is one wide character across, with their name written downwards.
_COLUMN, _NAME_LINES = 2, 3
# The share of the pane's width that the grid may take.
_GRID_SHARE = 0.45


def _mark(secret: KnownSecret, person: str) -> Content:
    if person == secret.told_by:
        return plain("!", BAD)
    if secret.public and not secret.true:
        return plain("✗", ACCENT)
    if person in secret.known_by or secret.public:
        return plain("●", GOOD if secret.true else WARN)
    return plain("✗", ACCENT) if person in secret.dropped_by else plain("·", MUTED)


class SecretsPane(LedgerPane):
    EMPTY = "story.no_secrets"
    CHARTED = True

    def __init__(self, ide: Ide) -> None:
        super().__init__(ide)
        self._people: list[str] = []

    def overview(self, at: int) -> Sequence[Row]:
        secrets = sorted(self.ledger.secrets(at), key=lambda secret: -secret.steps[-1].chapter)
        involved = Counter(one for secret in secrets for one in sorted(secret.people))
        room = max(1, int(self.columns * _GRID_SHARE) // _COLUMN)
        self._people = people = [one for one, _ in involved.most_common(room)]
        return [
            Row(
                line(
                    line(*(pad(_mark(secret, one), _COLUMN) for one in people), gap=""),
                    ("" if secret.true else t("story.lie"), WARN),
                    secret.content,
                ),
                secret,
                chapter=secret.chapter or None,
                quote=secret.steps[0].quote,
                id=secret.id,
                words=" ".join(self.ledger.roster.name(one, at) for one in secret.people),
            )
            for secret in secrets
        ]

    def heading(self) -> Words:
        if self.opened_row:
            return plain(f"‹ {self.opened_row.value.content}", HEADING)
        names = [self.ledger.roster.name(one, self.ide.as_of)[:_NAME_LINES] for one in self._people]
        downwards = zip_longest(*names, fillvalue="")
        styled = (
            line(
                *(pad(plain(part, HEADING if n % 2 else "bold"), _COLUMN) for n, part in enumerate(parts)),
                gap="",
            )
            for parts in downwards
        )
        return lines(styled)

    def page(self, row: Row, at: int) -> Sequence[Row]:
        same = (secret for secret in self.ledger.secrets(at) if secret.id == row.value.id)
        return [self.fact_row(step) for secret in same for step in secret.steps]

    def detail(self, row: Row) -> Words:
        if not isinstance(secret := row.value, KnownSecret):
            return super().detail(row)

        def name(one: str) -> str:
            return self.ledger.roster.name(one, self.ide.as_of)

        def person_line(one: str, fact: Fact, key: str) -> Words:
            return line(
                _mark(secret, one), name(one), (t(key), MUTED), (self.chapter_label(fact.chapter), MUTED)
            )

        knows, drops = (
            ("story.knows", "story.forgot") if secret.true else ("story.believes", "story.saw_through")
        )
        return paragraphs(
            plain(secret.content, "bold"),
            line(_mark(secret, secret.told_by), name(secret.told_by), (t("story.told_it"), MUTED))
            if secret.told_by
            else "",
            *(person_line(one, fact, knows) for one, fact in secret.known_by.items()),
            *(person_line(one, fact, drops) for one, fact in secret.dropped_by.items()),
            plain(t("story.public") if secret.public else "", GOOD),
            plain(t("story.reader_knows" if secret.reader_knows else "story.reader_unaware"), MUTED),
            line((t("story.keywords"), MUTED), t("story.comma").join(secret.keywords))
            if secret.keywords
            else "",
            quoted(secret.steps[0].quote),
        )

    def fact_in(self, row: Row) -> Fact | None:
        return row.value.steps[0] if isinstance(row.value, KnownSecret) else super().fact_in(row)

    def keys(self) -> Sequence[Key]:
        return [
            self.open_or_back_key,
            Key("l", "story.someone_learns", self.learns, writes=True),
            Key("d", "story.someone_drops", self.drops, writes=True),
            Key("p", "story.public", self.make_public, writes=True),
            self.add_key,
            self.correct_key,
            self.strike_key,
        ]

    def offers(self, key: Key, row: Row) -> bool:
        if key.method in (self.learns, self.drops, self.make_public):
            return not self.opened_row
        return super().offers(key, row)

    def add(self) -> Awaitable[None]:
        return ruling_dialogs.add_fact(self.ide, kinds=["secret"])

    async def learns(self, row: Row) -> None:
        await self._add_knowledge(row.value, t("story.someone_learns"), ended=False)

    async def drops(self, row: Row) -> None:
        await self._add_knowledge(row.value, t("story.someone_drops"), ended=True)

    async def make_public(self, row: Row) -> None:
        await ruling_dialogs.save_fact(
            self.ide, Secret(row.value.id, row.value.content, public=True, chapter=self.ide.as_of)
        )

    async def _add_knowledge(self, secret: KnownSecret, title: str, *, ended: bool) -> None:
        at = self.ide.as_of
        if person := await fact_forms.choose_entity(self.ide, title, at):
            await ruling_dialogs.fill_and_save(
                self.ide, title, Knowledge(person.id, secret.id, secret.content, ended=ended, chapter=at)
            )
