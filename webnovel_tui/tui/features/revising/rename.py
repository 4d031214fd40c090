"""Renaming across the book: choose a name, preview every occurrence, and change them at once."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.revising.restructure import apply_change, ready_to_change
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.progress_dialog import wait_for
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.rows import Row, Rows
from webnovel_tui.tui.widgets.text import ACCENT, GOOD, MUTED, WARN, line, pad, plain
from webnovel_tui.workflows.revise import rename as renaming
from webnovel_tui.workflows.revise.rename import Occurrence, RenamePlan

_STYLES = {"✓": GOOD, "?": WARN}
# How far on each side of the cursor to look for a name.
_NAME_REACH = 20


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


class RenamePreview(Dialog[set[Occurrence]]):
    """Answers with the occurrences to change. Those that need a decision come first."""

    AUTO_FOCUS = "Rows"

    def __init__(self, plan: RenamePlan, label: Callable[[int], str]) -> None:
        super().__init__(f"{t('revise.key_rename')} {plan.old} → {plan.new}", "large")
        self.plan, self.label, self.chosen = plan, label, plan.default_selection()
        self.listed = sorted(plan.occurrences, key=lambda one: (one.published, not one.within))
        self.rows, self.tally = _OccurrenceList(), Static()
        self.rows.add_class("dialog-text")

    def body(self) -> Iterable[Widget]:
        yield from (self.tally, self.rows)

    def keys(self) -> Sequence[DialogKey]:
        published = [one for one in self.listed if one.published and not one.within]
        keys: list[DialogKey] = [
            ("enter", t("revise.key_rename"), lambda: self.answer(self.chosen)),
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
        name = (plan.new, GOOD) if one in self.chosen else (plan.old, ACCENT)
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


async def _choose_name(ide: Ide) -> str | None:
    """The list starts on the name at the cursor."""
    project, text, cursor = ide.project, ide.editor.text, ide.editor.cursor
    start = max(0, cursor - _NAME_REACH)

    def listed() -> tuple[list[Row], str | None]:
        roster = project.ledger.roster
        near = roster.mentions(text[start : cursor + _NAME_REACH])
        rows = [
            Row(
                line(name, (term(e.type) if name == e.name else f"= {e.name}", MUTED)),
                name,
                id=f"{e.id} {name}",
            )
            for e in roster.entities()
            for name in (e.name, *e.aliases)
        ]
        return rows, next((one.text for one in near if one.start <= cursor - start <= one.end), None)

    rows, at = await ide.compute(listed)
    chosen: str | None = await ide.choose(
        t("revise.rename_who"), rows, t("revise.rename_about"), at=at, filterable=True
    )
    return chosen


async def rename(ide: Ide) -> None:
    project = ide.project
    if not (ready_to_change(ide) and (old := await _choose_name(ide))):
        return
    if not (new := await ide.ask(t("revise.rename_title", name=old), old)):
        return
    plan = await wait_for(ide, t("revise.rename"), partial(renaming.plan, project, old, new))
    chosen = await ide.dialog(RenamePreview(plan, project.book.label))
    if chosen is not None:
        await apply_change(ide, t("revise.rename"), partial(renaming.rename, project, plan, chosen))
