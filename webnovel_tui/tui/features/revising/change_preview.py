"""The list of places that a rename or a replacement would change, each of which can be left out."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.i18n import t
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.rows import Row, Rows
from webnovel_tui.tui.widgets.text import ACCENT, GOOD, MUTED, WARN, line, pad, plain
from webnovel_tui.workflows.revise.change_plan import ChangePlan, Occurrence

_STYLES = {"✓": GOOD, "?": WARN}


class _LazyRows(Sequence[Row]):
    """A protagonist occurs 50,000 times, so a row is made only when its page is shown."""

    def __init__(self, listed: Sequence[Occurrence], make_row: Callable[[Occurrence], Row]) -> None:
        self.listed, self.make_row = listed, make_row

    def __len__(self) -> int:
        return len(self.listed)

    def __getitem__(self, index: Any) -> Any:
        found = self.listed[index]
        return list(map(self.make_row, found)) if isinstance(index, slice) else self.make_row(found)


class _OccurrenceList(Rows):
    def redraw(self, rows: _LazyRows) -> None:
        place = rows.listed.index(self.current.value) if self.current else 0
        self.rows = self.matches = rows
        self.show_page_at(place)


class ChangePreview(Dialog[set[Occurrence]]):
    """Answers with the occurrences to change. Those that need a decision come first."""

    AUTO_FOCUS = "Rows"

    def __init__(self, verb: str, plan: ChangePlan, label: Callable[[int], str]) -> None:
        super().__init__(f"{verb} {plan.old} → {plan.new or t('revise.removed')}", "large")
        self.verb = verb
        self.plan, self.label, self.chosen = plan, label, plan.default_selection()
        self.listed = sorted(plan.occurrences, key=lambda one: (one.published, not one.within))
        self.rows, self.tally = _OccurrenceList(), Static()
        self.rows.add_class("dialog-text")

    def body(self) -> Iterable[Widget]:
        yield from (self.tally, self.rows)

    def keys(self) -> Sequence[DialogKey]:
        published = [one for one in self.listed if one.published and not one.within]
        keys: list[DialogKey] = [
            ("enter", self.verb, lambda: self.answer(self.chosen)),
            ("space", t("revise.key_toggle"), partial(self._toggle_matching, lambda one: one)),
            ("f", t("revise.key_file"), partial(self._toggle_matching, lambda one: (one.path, one.within))),
        ]
        if published:
            keys.append(("p", t("revise.key_published"), partial(self._toggle, published)))
        return keys

    def on_mount(self) -> None:
        self._toggle([])

    def _row(self, one: Occurrence) -> Row:
        plan, mark = self.plan, self.plan.mark(one, self.chosen)
        name = (plan.old, ACCENT)
        if one in self.chosen:
            name = (plan.new, GOOD) if plan.new else (plan.old, f"strike {WARN}")
        where = f"{self.label(one.chapter) if one.chapter else one.path.stem}:{one.line}"
        doubt = one.within and t("revise.within", word=one.within)
        words = line(one.before[-8:], name, one.after, gap="")
        return Row(line((mark, _STYLES.get(mark, MUTED)), (pad(where, 17), MUTED), words, (doubt, WARN)), one)

    def _toggle_matching(self, key: Callable[[Occurrence], object]) -> None:
        if row := self.rows.current:
            self._toggle([one for one in self.listed if key(one) == key(row.value)])

    def _toggle(self, group: Sequence[Occurrence]) -> None:
        self.chosen = self.chosen - set(group) if self.chosen.issuperset(group) else self.chosen | set(group)
        self.tally.update(plain(self.plan.tally(self.chosen), MUTED))
        self.rows.redraw(_LazyRows(self.listed, self._row))

    def on_option_list_option_selected(self) -> None:
        """Only a click gets here, since the dialog takes Enter."""
        self._toggle_matching(lambda one: one)
