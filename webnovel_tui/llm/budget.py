"""What a run has spent, and how much the next call may."""

from pathlib import Path

from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.llm import costs
from webnovel_tui.llm.costs import Charge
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

    def allowance(self, model: str, prompt: int, reply: int) -> int | None:
        """The most reply tokens that the caps leave room for. Stops if that is under the `reply` expected."""
        rooms = []
        if self.run_cap:
            rooms.append(self._room("llm.run_cap", self.run_cap, self.charges, model, prompt, reply))
        if cap := costs.book_cap(self.root):
            rooms.append(self._room("llm.book_cap", cap, costs.charges(self.root), model, prompt, reply))
        return min((room for room in rooms if room is not None), default=None)

    def _room(
        self, key: str, cap: Cap, paid: list[Charge], model: str, prompt: int, reply: int
    ) -> int | None:
        settings, so_far = self.settings, costs.total(self.settings, paid)
        spent, asking, each = float(so_far.tokens), float(prompt), 1.0
        if cap.currency:
            price = settings.price(model, prompt)
            if price is None:
                raise NeedsAuthor("llm.cap_needs_price", model=model, cap=cap)
            spent = settings.convert(so_far.money, so_far.currency, cap.currency)
            asking = settings.convert(price.of(prompt, 0), price.currency, cap.currency)
            each = settings.convert(price.of(0, 1), price.currency, cap.currency)
        needed = asking + each * reply
        if needed and spent + needed > cap.limit:
            raise NeedsAuthor(key, cap=cap, spent=cap.show(spent), needed=cap.show(needed))
        return int((cap.limit - spent - asking) / each) if each else None
