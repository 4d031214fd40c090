"""The entities pane: characters, places, items and factions, each with a card and a page of its facts."""

from collections import defaultdict
from collections.abc import Awaitable, Sequence

from webnovel_tui.facts import attributes
from webnovel_tui.facts.accounts import Account
from webnovel_tui.facts.kinds import Fact, Relation, State
from webnovel_tui.facts.state import EntityState, faded, in_order, is_trait
from webnovel_tui.facts.vocabulary import ENTITY_TYPES, PERSON, TIERS
from webnovel_tui.facts.wording import balance_label, term, unit_label, value_label
from webnovel_tui.i18n import t
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.pacing import ABSENCE_CRITICAL, ABSENCE_WARNS
from webnovel_tui.projections.roster import Entity
from webnovel_tui.tui.features.ledger import bible_dialogs, ruling_dialogs
from webnovel_tui.tui.features.ledger.ledger_pane import LedgerPane
from webnovel_tui.tui.shell.list_pane import Key
from webnovel_tui.tui.widgets.charts import density
from webnovel_tui.tui.widgets.rows import Row, section
from webnovel_tui.tui.widgets.text import (
    ACCENT,
    BAD,
    HEADING,
    MUTED,
    WARN,
    DeferredText,
    Words,
    labelled,
    line,
    paragraphs,
    plain,
)

_AT_A_GLANCE = (attributes.REALM, attributes.HOLDER, attributes.LOCATION)
_CHART_CELLS = 24
_RECENT_CHANGES, _MOST_LISTED = 5, 10
_MAJOR_TIERS = TIERS[:2]


def _rank(word: str, order: Sequence[str]) -> int:
    return order.index(word) if word in order else len(order)


def state_line(ledger: Ledger, fact: State, at: int) -> Words:
    value = value_label(fact, lambda one: ledger.roster.name(one, at))
    return line(
        (fact.attribute.label().capitalize(), MUTED),
        value,
        (t("story.faded") if faded(fact, at) else "", WARN),
    )


def _balance_line(account: Account) -> Words:
    return line((unit_label(account.unit), MUTED), balance_label(account))


def _overview_line(entity: Entity, state: EntityState, names: dict[str, str], absent_for: int) -> Words:
    facts = (state.get(attribute) for attribute in _AT_A_GLANCE)
    glance = [names.get(fact.value, fact.value) for fact in facts if fact]
    if state.fate:
        glance.insert(0, term(state.fate))
    absence = t("story.absent", count=absent_for) if absent_for else ""
    colour = BAD if absent_for >= ABSENCE_CRITICAL else WARN
    return line(entity.name, (absence, colour), (" · ".join(filter(None, glance)), MUTED))


class EntitiesPane(LedgerPane):
    EMPTY = "story.no_entities"

    def overview(self, at: int) -> Sequence[Row]:
        entities, seen = self.ledger.roster.entities(at), self.ledger.last_seen(at)
        names = {entity.id: entity.name for entity in entities}
        states = self.ledger.states(at)
        entities.sort(key=lambda e: (not e.protagonist, -seen.get(e.id, e.chapter), _rank(e.tier, TIERS)))
        groups: dict[str, list[Row]] = defaultdict(list)
        absent: list[Row] = []
        types = {kind: term(kind) for kind in {entity.type for entity in entities}}
        for entity in entities:
            state = states.get(entity.id) or EntityState()
            away = at - seen.get(entity.id, at)
            expected = entity.type == PERSON and entity.tier in _MAJOR_TIERS and state.fate != "dead"
            long_absent = expected and away >= ABSENCE_WARNS
            text = DeferredText(_overview_line, entity, state, names, away if long_absent else 0)
            words = " ".join((entity.id, types[entity.type], *entity.aliases))
            row = Row(
                text, entity, chapter=seen.get(entity.id, entity.chapter) or None, id=entity.id, words=words
            )
            if long_absent:
                absent.append(row)
            else:
                groups[entity.type].append(row)
        rows = []
        for kind in sorted(groups, key=lambda kind: _rank(kind, ENTITY_TYPES)):
            rows += [
                Row(line(term(kind).capitalize(), (str(len(groups[kind])), MUTED)), heading=True),
                *groups[kind],
            ]
            if kind == PERSON:
                rows += section("story.long_absent", absent)
                absent = []
        return rows + section("story.long_absent", absent)

    def page(self, row: Row, at: int) -> Sequence[Row]:
        ledger, entity_id = self.ledger, row.value.id
        state = in_order(ledger.state(entity_id, at).current)
        secrets = reversed(ledger.secrets(at))
        listed: dict[str, Sequence[Fact]] = {
            "relationships": ledger.relationships(entity_id, at),
            "possessions": ledger.possessions(entity_id, at),
            "secrets": [one.known_by[entity_id] for one in secrets if entity_id in one.known_by],
            "history": ledger.history(entity_id, at)[::-1],
        }
        rows = section("story.state", (self.fact_row(f, state_line(ledger, f, at)) for f in state))
        balances = ledger.accounts(entity_id, at)
        rows += section(
            "story.accounts",
            (self.fact_row(one.last, _balance_line(one), group="accounts") for one in balances),
        )
        for name, facts in listed.items():
            rows += section(f"story.{name}", (self.fact_row(fact, group=name) for fact in facts))
        seen = ledger.appearances(entity_id, at)[::-1]
        return rows + section(
            "story.appearances",
            (
                self.fact_row(f, line((self.chapter_label(f.chapter), MUTED), f.quote), dated=False)
                for f in seen
            ),
        )

    def heading(self) -> Words:
        return plain(f"‹ {self.opened_row.value.name}", HEADING) if self.opened_row else ""

    def detail(self, row: Row) -> Words:
        return self._card(row.value, self.ide.as_of) if isinstance(row.value, Entity) else super().detail(row)

    def _card(self, entity: Entity, at: int) -> Words:
        ledger = self.ledger
        seen = [fact.chapter for fact in ledger.appearances(entity.id, at)]
        chart = line((density(seen, at, _CHART_CELLS), ACCENT), t("story.chapter_count", count=len(seen)))
        owned = (ledger.roster.name(fact.subject, at) for fact in ledger.possessions(entity.id, at))
        relations = sorted(ledger.relationships(entity.id, at), key=lambda fact: -fact.chapter)
        secrets = [secret for secret in reversed(ledger.secrets(at)) if entity.id in secret.known_by]
        changes = [
            one for one in ledger.history(entity.id, at)[-_RECENT_CHANGES:][::-1] if one.source != "settings"
        ]
        not_listed = len(relations[_MOST_LISTED:])
        values = in_order(ledger.state(entity.id, at).current)

        def dated(fact: State) -> Words:
            return line(state_line(ledger, fact, at), (self.chapter_label(fact.chapter), MUTED))

        return paragraphs(
            line((entity.name, HEADING), (f"{term(entity.type)} · {term(entity.tier)}", MUTED)),
            labelled("story.appearances", chart if seen else ""),
            *(dated(fact) for fact in values if not is_trait(fact)),
            *map(_balance_line, ledger.accounts(entity.id, at)),
            labelled("story.possessions", t("story.comma").join(owned)),
            *(dated(fact) for fact in values if is_trait(fact)),
            labelled("story.aliases", t("story.comma").join(entity.aliases)),
            entity.desc,
            plain(t("story.relationships") if relations else "", HEADING),
            *map(self.describe, relations[:_MOST_LISTED]),
            plain(t("shell.more_rows", count=not_listed) if not_listed else "", MUTED),
            plain(t("story.secrets") if secrets else "", HEADING),
            *(
                line((t("story.knows" if one.true else "story.believes"), MUTED), one.content)
                for one in secrets[:_MOST_LISTED]
            ),
            plain(t("story.history") if changes else "", HEADING),
            *(line((self.chapter_label(fact.chapter), MUTED), self.describe(fact)) for fact in changes),
        )

    def _entity(self, row: Row | None) -> Entity | None:
        chosen = self.opened_row or row
        return chosen.value if chosen else None

    def keys(self) -> Sequence[Key]:
        return [
            self.open_or_back_key,
            Key("b", "bible.edit_card", self.edit_card, writes=True),
            self.correct_key,
            self.add_key,
            Key("e", "story.end", self.end, writes=True),
            Key("n", "story.aliases_edit", self.aliases, writes=True),
            Key("m", "story.merge", self.merge, writes=True),
            self.strike_key,
        ]

    def offers(self, key: Key, row: Row) -> bool:
        if key.method == self.end:
            fact = row.value
            return (
                isinstance(fact, State | Relation)
                and fact.op != "remove"
                and not row.id.startswith(("history", "accounts", "secrets"))
            )
        return (key.method == self.correct and not self.opened_row) or super().offers(key, row)

    async def end(self, row: Row) -> None:
        await ruling_dialogs.end(self.ide, row.value)

    async def choose(self, row: Row) -> None:
        if isinstance(entity := row.value, Entity):
            seen = await self.ide.compute(lambda: self.ledger.appearances(entity.id, self.ide.as_of))
            row = Row(
                "", chapter=row.chapter, quote=(seen[-1].quote if seen else entity.quote) or entity.name
            )
        super().choose(row)

    async def correct(self, row: Row) -> None:
        if self.opened_row:
            await super().correct(row)
        else:
            await ruling_dialogs.edit_entity(self.ide, row.value)

    def add(self) -> Awaitable[None]:
        return ruling_dialogs.add_fact(self.ide, self._entity(self.rows.current))

    async def edit_card(self, row: Row) -> None:
        await bible_dialogs.edit_card(self.ide, (self.opened_row or row).value)

    async def aliases(self, row: Row) -> None:
        await ruling_dialogs.edit_aliases(self.ide, (self.opened_row or row).value)

    async def merge(self, row: Row) -> None:
        await ruling_dialogs.merge(self.ide, (self.opened_row or row).value)
