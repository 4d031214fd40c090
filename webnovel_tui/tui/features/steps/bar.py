"""The step bar: where the open chapter stands, and what the next key will do."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.tui.widgets.links import Link, Links
from webnovel_tui.tui.widgets.text import GOOD, HEADING, MUTED, hint, line, plain

if TYPE_CHECKING:
    from webnovel_tui.tui.features.steps.step_jobs import Upcoming
    from webnovel_tui.tui.shell.ide import Ide

# What a click on each step does.
_CLICKS = ("show_brief", "old_takes", "show_review", "polish_again", "show_inspector", "back_up")


class StepBar(Links):
    def __init__(self, ide: Ide) -> None:
        super().__init__(gap=1)
        self.ide = ide
        self.upcoming: Upcoming | None = None

    def reload(self) -> None:
        # Until the first listing the ledger may still be catching up, and the editor comes first.
        if self.ide.session and self.ide.session.listed:
            self.ide.spawn(self._reload, self, "steps")

    async def _reload(self) -> None:
        ide, number = self.ide, self.ide.chapter

        def find() -> Upcoming | None:
            from webnovel_tui.tui.features.steps import step_jobs

            try:
                return step_jobs.upcoming(step_jobs.task_for(ide, number)) if number else None
            except UserError:  # The step itself will say what is wrong.
                return None

        self.upcoming = await ide.compute(find)
        self.draw()

    def on_resize(self) -> None:
        self.draw()

    def draw(self) -> None:
        """Where there is not room for both, the price is shown and the other steps lose their names."""
        price = short = ""
        if self.upcoming and (cost := self.upcoming.cost):
            price, short = t("steps.about", total=cost), t("steps.about", total=cost.short)
        details = (
            (True, price, True),
            (True, short, True),
            (False, short, True),
            (False, short, False),
            (False, "", False),
        )
        for detail in details:
            links = self._links(*detail)
            if sum(link.text.cell_length + self.gap for link in links) <= self.size.width + self.gap:
                break
        self.show(links)

    def _links(self, named: bool, price: str, with_finish: bool) -> list[Link]:
        ide, now = self.ide, self.upcoming.move if self.upcoming else None
        links = []
        for step, action in enumerate(_CLICKS if now else (), 1):
            here = now is not None and step == now.step
            if here:
                mark, style = "●", HEADING
            elif now and step < now.step:
                mark, style = "✓", GOOD
            else:
                mark, style = "", MUTED
            text = line(f"{mark}{step}", t(f"write.step_{step}") if named or here else "")
            links.append(Link(plain(text, style), partial(ide.run, "next_step" if here else action)))
        if ide.chapter and not ide.project.read_only:
            words = t(now.label) if now else t("steps.next_step")
            words += f" {price}" if price else ""
            offers = [("next_step", words), ("step_choices", t("steps.more"))]
            if with_finish and self.upcoming and self.upcoming.suggests_finish:
                cost = self.upcoming.finish_cost
                about = " " + t("steps.about", total=cost.short) if cost else ""
                offers.insert(0, ("finish_chapter", t("finish.short") + about))
            for action, label in offers:
                links.append(
                    Link(hint(ide.registry.shown_key(action), label).pad_left(1), partial(ide.run, action))
                )
        return links
