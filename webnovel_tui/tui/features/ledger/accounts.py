"""Money, points and counted things: each balance, and the entries that made it."""

from collections.abc import Sequence
from typing import Any, ClassVar

from webnovel_tui.facts.accounts import Account, Posting
from webnovel_tui.facts.amounts import unit_key, written
from webnovel_tui.facts.kinds import AccountEntry
from webnovel_tui.facts.wording import balance_label, unit_label
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.ledger import ruling_dialogs
from webnovel_tui.tui.features.ledger.ledger_pane import ADD, CORRECT, OPEN, STRIKE, StoryPane
from webnovel_tui.tui.shell.list_pane import Key
from webnovel_tui.tui.widgets.charts import sparkline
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
    paragraphs,
    plain,
)

_CHART_CELLS = 24
_RECENT_ENTRIES = 8


def _doubt(posting: Posting) -> str:
    if posting.expected is not None:
        return t("story.sum_differs", amount=written(posting.expected))
    return t("story.overdrawn") if posting.overdraws else ""


class AccountsPane(StoryPane):
    EMPTY = "story.no_accounts"
    KEYS: ClassVar[Sequence[Key]] = (OPEN, ADD, CORRECT, STRIKE)

    def overview(self, at: int) -> Sequence[Row]:
        accounts = sorted(self.ledger.accounts(None, at), key=lambda account: -account.last.chapter)
        return [
            Row(
                line(self._title(account, at), ("!" if any(map(_doubt, account.postings)) else "", BAD)),
                account,
                chapter=account.last.chapter or None,
                quote=account.last.quote,
                id=f"{account.entity} {account.unit}",
            )
            for account in accounts
        ]

    def _title(self, account: Account, at: int) -> Words:
        name = self.ledger.roster.name(account.entity, at)
        return line(name, (unit_label(account.unit), MUTED), (balance_label(account), "bold"))

    def _opened(self, at: int) -> Account | None:
        """As of `at`, which may have moved since it was opened."""
        opened = self.inside.value if self.inside else None
        accounts = self.ledger.accounts(opened.entity, at) if opened else []
        return next((one for one in accounts if opened and unit_key(one.unit) == unit_key(opened.unit)), None)

    def page(self, row: Row, at: int) -> Sequence[Row]:
        account = self._opened(at)
        postings = reversed(list(enumerate(account.postings))) if account else ()
        return [self.fact_row(one.fact, self._entry(one), dated=False, group=f"{n} ") for n, one in postings]

    def _entry(self, posting: Posting) -> Words:
        change = written(posting.change, signed=True), GOOD if posting.change >= 0 else WARN
        balance = f"= {written(posting.balance)}"
        return line(
            (self.when(posting.fact.chapter), MUTED),
            change,
            balance,
            (_doubt(posting), BAD),
            posting.fact.note,
        )

    def _chart(self, account: Account) -> Words:
        return plain(sparkline([one.balance for one in account.postings[-_CHART_CELLS:]]), ACCENT)

    def heading(self) -> Words:
        if not (account := self._opened(self.ide.as_of)):
            return ""
        return paragraphs(line(("‹", HEADING), self._title(account, self.ide.as_of)), self._chart(account))

    def detail(self, row: Row) -> Words:
        if not isinstance(account := row.value, Account):
            return super().detail(row)
        return paragraphs(
            self._chart(account), *map(self._entry, account.postings[: -_RECENT_ENTRIES - 1 : -1])
        )

    def add(self) -> Any:
        if not self.inside:
            return ruling_dialogs.add(self.ide, kinds=["account"])
        begun = AccountEntry(self.inside.value.entity, self.inside.value.unit, chapter=self.ide.as_of)
        return ruling_dialogs.complete(self.ide, t("story.kind_account"), begun)
