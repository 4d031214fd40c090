"""Spending caps: what a run has spent, and how many tokens the next call may use."""

from pathlib import Path

from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.llm import costs
from webnovel_tui.llm.costs import Charge
from webnovel_tui.llm.forecasts import Forecast
from webnovel_tui.llm.money import Cap
from webnovel_tui.llm.settings import Settings

_MARKUP_SAMPLES = 20


class Budget:
    def __init__(self, root: Path | None, settings: Settings, run_cap: Cap | None) -> None:
        self.root = root
        self.settings = settings
        self.run_cap = run_cap
        self.charges: list[Charge] = []

    def pay(self, charge: Charge) -> None:
        self.charges.append(charge.priced(self.settings))
        costs.record(self.root, self.charges[-1])

    def allowance(self, wanted: Forecast) -> int | None:
        """The most reply tokens, thinking included, that the caps allow. Raises NeedsAuthor if too few."""
        rooms = []
        if self.run_cap:
            rooms.append(self._tokens_left("llm.run_cap", self.run_cap, self.charges, wanted))
        if cap := costs.book_cap(self.root):
            rooms.append(self._tokens_left("llm.book_cap", cap, costs.charges(self.root), wanted))
        return min((room for room in rooms if room is not None), default=None)

    def _tokens_left(self, key: str, cap: Cap, paid: list[Charge], wanted: Forecast) -> int | None:
        settings, call = self.settings, wanted.likely
        so_far = costs.total(settings, (charge.at_worst() for charge in paid))
        # In tokens, unless the cap is in money.
        spent, prompt_cost, token_cost = float(so_far.tokens), float(wanted.most_prompt), 1.0
        if cap.currency:
            # Use the peak price, since a call may run on into peak hours.
            price = settings.price(call.model, wanted.most_prompt, call.host)
            if price is None:
                raise NeedsAuthor("llm.cap_needs_price", model=call.model, cap=cap)
            spent = settings.convert(so_far.money, so_far.currency, cap.currency)
            prompt_cost = settings.convert(price.of(wanted.most_prompt, 0), price.currency, cap.currency)
            token_cost = settings.convert(
                price.of(0, 1, thought=wanted.most_thinking > 0), price.currency, cap.currency
            )
            markup = self._markup(paid, call)
            prompt_cost, token_cost = prompt_cost * markup, token_cost * markup
        needed = prompt_cost + token_cost * wanted.most_reply
        if needed and spent + needed > cap.limit:
            raise NeedsAuthor(key, cap=cap, spent=cap.show(spent), needed=cap.show(needed))
        return int((cap.limit - spent - prompt_cost) / token_cost) if token_cost else None

    def _markup(self, paid: list[Charge], call: Charge) -> float:
        """The highest recent ratio of the provider's bill to this model's listed price. At least 1."""
        ratios = [1.0]
        for charge in (*costs.recent(self.root), *paid[-_MARKUP_SAMPLES:]):
            if not charge.billed or charge.model != call.model:
                continue
            listed = charge.model_copy(update={"money": None})
            if expected := costs.total(self.settings, [listed]).money:
                ratios.append(costs.total(self.settings, [charge]).money / expected)
        return max(ratios)
