"""The costs pane: what the book's model calls cost, by chapter, step, model or day."""

from collections.abc import Sequence

from webnovel_tui.i18n import t
from webnovel_tui.llm import costs
from webnovel_tui.llm.costs import Charge
from webnovel_tui.llm.settings import Settings
from webnovel_tui.tui.features.models import prompts, setup
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import MUTED, WARN, Words, line, lines, pad


class CostsPane(ListPane):
    EMPTY = "llm.costs_empty"
    ENTER = "llm.see_prompts"

    def __init__(self, ide: Ide) -> None:
        super().__init__(ide)
        self.by = costs.GROUPINGS[0]
        self.charges: list[Charge] = []

    def load(self) -> Sequence[Row]:
        self.charges, settings = costs.charges_by_current_chapter(self.ide.project.book), Settings.load()
        groups = costs.grouped(reversed(self.charges), self.by)
        return [
            Row(self._summary(settings, self.by, key, group), group, id=str(key))
            for key, group in groups.items()
        ]

    def heading(self) -> Words:
        total, cap = costs.total(Settings.load(), self.charges), costs.book_cap(self.ide.project.book.root)
        return line(
            t("llm.whole_book", total=total),
            (t("llm.book_cap_is", cap=cap) if cap else "", MUTED),
            (t("llm.enter_price") if total.unpriced else "", WARN),
            (t(f"llm.by_{self.by}"), MUTED),
            gap=" · ",
        )

    def detail(self, row: Row) -> Words:
        settings, by = Settings.load(), "model" if self.by == "step" else "step"
        groups = costs.grouped(row.value[::-1], by)
        return lines(self._summary(settings, by, key, group) for key, group in groups.items())

    async def choose(self, row: Row) -> None:
        await prompts.browse(self.ide, row.value)

    def keys(self) -> Sequence[Key]:
        return [
            Key("g", "llm.regroup", self.regroup, row=False),
            Key("c", "llm.caps", self.caps, row=False),
            Key("p", "llm.manage_price", self.price),
        ]

    async def regroup(self) -> None:
        choices = {by: t(f"llm.by_{by}") for by in costs.GROUPINGS}
        self.by = await self.ide.choose(t("llm.regroup"), choices, at=self.by) or self.by
        self.reload()

    def caps(self) -> None:
        self.ide.run("caps")

    async def price(self, row: Row) -> None:
        models = {charge.model: charge.model for charge in row.value}
        model = await self.ide.choose(t("llm.model"), models) if len(models) > 1 else row.value[0].model
        if model:
            await setup.set_price(self.ide, model)

    def _summary(self, settings: Settings, by: str, key: object, charges: list[Charge]) -> Words:
        total, name = costs.total(settings, charges), costs.label(self.ide.project.book, by, key)
        price = "?" if total.unpriced and not total.money else total.price  # The heading says why.
        return line(pad(name, 12), pad(price, 8), (f"{total.tokens:,} tokens", MUTED))
