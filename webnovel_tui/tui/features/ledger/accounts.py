"""The accounts pane: balances of money, points and counted things, and the entries behind each."""

from collections.abc import Awaitable, Sequence

from webnovel_tui.facts.accounts import Account, Posting
from webnovel_tui.facts.amounts import unit_key, written
from webnovel_tui.facts.kinds import AccountEntry
from webnovel_tui.facts.wording import balance_label, unit_label
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.ledger import ruling_dialogs
from webnovel_tui.tui.features.ledger.ledger_pane import LedgerPane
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


def _warning(posting: Posting) -> str:
    if posting.expected is not None:
        return t("story.sum_differs", amount=written(posting.expected))
    return t("story.overdrawn") if posting.overdraws else ""


class AccountsPane(LedgerPane):
    EMPTY = "story.no_accounts"

    def overview(self, at: int) -> Sequence[Row]:
        accounts = sorted(self.ledger.accounts(None, at), key=lambda account: -account.last.chapter)
        return [
            Row(
                line(self._title(account, at), ("!" if any(map(_warning, account.postings)) else "", BAD)),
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

    def _opened_account(self, at: int) -> Account | None:
        """Looked up again, since `at` may have moved since the row was opened."""
        if not (row := self.opened_row):
            return None
        accounts = self.ledger.accounts(row.value.entity, at)
        return next((one for one in accounts if unit_key(one.unit) == unit_key(row.value.unit)), None)

    def page(self, row: Row, at: int) -> Sequence[Row]:
        account = self._opened_account(at)
        postings = reversed(list(enumerate(account.postings))) if account else ()
        return [
            self.fact_row(one.fact, self._entry_line(one), dated=False, group=f"{n} ") for n, one in postings
        ]

    def _entry_line(self, posting: Posting) -> Words:
        change = written(posting.change, signed=True), GOOD if posting.change >= 0 else WARN
        balance = f"= {written(posting.balance)}"
        return line(
            (self.chapter_label(posting.fact.chapter), MUTED),
            change,
            balance,
            (_warning(posting), BAD),
            posting.fact.note,
        )

    def _chart(self, account: Account) -> Words:
        return plain(sparkline([one.balance for one in account.postings[-_CHART_CELLS:]]), ACCENT)

    def heading(self) -> Words:
        if not (account := self._opened_account(self.ide.as_of)):
            return ""
        return paragraphs(line(("‹", HEADING), self._title(account, self.ide.as_of)), self._chart(account))

    def detail(self, row: Row) -> Words:
        if not isinstance(account := row.value, Account):
            return super().detail(row)
        recent = reversed(account.postings[-_RECENT_ENTRIES:])
        return paragraphs(self._chart(account), *map(self._entry_line, recent))

    def keys(self) -> Sequence[Key]:
        return [self.open_or_back_key, self.add_key, self.correct_key, self.strike_key]

    def add(self) -> Awaitable[None]:
        if not self.opened_row:
            return ruling_dialogs.add_fact(self.ide, kinds=["account"])
        account = self.opened_row.value
        entry = AccountEntry(account.entity, account.unit, chapter=self.ide.as_of)
        return ruling_dialogs.fill_and_save(self.ide, t("story.kind_account"), entry)
