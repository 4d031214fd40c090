"""What a run has spent, and how much the next call may."""

from pathlib import Path

from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.llm import costs
from webnovel_tui.llm.costs import Charge
from webnovel_tui.llm.forecasts import Forecast
from webnovel_tui.llm.money import Cap
from webnovel_tui.llm.settings import Settings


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
        """The most reply tokens, thinking included, that the caps leave. Stops if that is too few."""
        rooms = []
        if self.run_cap:
            rooms.append(self._room("llm.run_cap", self.run_cap, self.charges, wanted))
        if cap := costs.book_cap(self.root):
            rooms.append(self._room("llm.book_cap", cap, costs.charges(self.root), wanted))
        return min((room for room in rooms if room is not None), default=None)

    def _room(self, key: str, cap: Cap, paid: list[Charge], wanted: Forecast) -> int | None:
        settings, call = self.settings, wanted.likely
        so_far = costs.total(settings, (charge.at_worst() for charge in paid))
        spent, asking, each = float(so_far.tokens), float(wanted.most_prompt), 1.0
        if cap.currency:
            # With no time given, since a call may run on into the dearer hours.
            price = settings.price(call.model, wanted.most_prompt, call.host)
            if price is None:
                raise NeedsAuthor("llm.cap_needs_price", model=call.model, cap=cap)
            spent = settings.convert(so_far.money, so_far.currency, cap.currency)
            asking = settings.convert(price.of(wanted.most_prompt, 0), price.currency, cap.currency)
            each = settings.convert(
                price.of(0, 1, thought=wanted.most_thinking > 0), price.currency, cap.currency
            )
            markup = self._markup(paid, call)
            asking, each = asking * markup, each * markup
        needed = asking + each * wanted.most_reply
        if needed and spent + needed > cap.limit:
            raise NeedsAuthor(key, cap=cap, spent=cap.show(spent), needed=cap.show(needed))
        return int((cap.limit - spent - asking) / each) if each else None

    def _markup(self, paid: list[Charge], call: Charge) -> float:
        """How far the provider's own bills for this model have been above its listed price."""
        ratios = [1.0]
        for charge in (
            one for one in (*costs.recent(self.root), *paid[-20:]) if one.billed and one.model == call.model
        ):
            listed = charge.model_copy(update={"money": None})
            if expected := costs.total(self.settings, [listed]).money:
                ratios.append(costs.total(self.settings, [charge]).money / expected)
        return max(ratios)
