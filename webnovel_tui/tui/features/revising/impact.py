"""The impact pane: the later chapters that an edit affects, as a list to work through."""

from collections.abc import Sequence
from functools import partial

from webnovel_tui.i18n import t
from webnovel_tui.tui.features.revising.worklist import Worklist
from webnovel_tui.tui.features.steps.review import have_fixed
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import Row, section
from webnovel_tui.tui.widgets.text import (
    ACCENT,
    BAD,
    GOOD,
    MUTED,
    WARN,
    Words,
    labelled,
    line,
    paragraphs,
    plain,
    quoted,
)
from webnovel_tui.workflows.revise.impact import Affected, Described, Impact, dismiss, summary

_MARKS = {"went": ("−", BAD), "came": ("+", GOOD), "changed": ("~", WARN)}


def _old_and_new(cause: Described) -> Words:
    change = cause.change
    return paragraphs(
        labelled("impact.was", quoted(change.old_quote)), labelled("impact.now", quoted(change.new_quote))
    )


class ImpactPane(ListPane):
    EMPTY = "impact.empty"
    found = Impact(0)
    _last_dismissed: Affected | None = None

    def reload(self) -> None:
        self.ide.state(Worklist).follow(self.ide.chapter)
        super().reload()

    def load(self) -> Sequence[Row]:
        worklist = self.ide.state(Worklist)
        number = worklist.source
        found = self.found = worklist.impact(self.ide, number)
        if number == worklist.source:
            worklist.visited |= {one.chapter for one in (*found.affected, *found.dismissed)}
        return [
            *section(
                "impact.unpublished", (self._affected_row(one) for one in found.affected if not one.published)
            ),
            *section(
                "impact.published", (self._affected_row(one) for one in found.affected if one.published)
            ),
            *section("impact.changes", map(self._change_row, found.changes)),
            *section("impact.dismissed", map(self._affected_row, found.dismissed)),
        ]

    def heading(self) -> Words:
        found = self.found
        label = self.ide.project.book.label(found.number)
        return line((label, ACCENT), (summary(found), MUTED), gap=" · ") if found.changes else ""

    def _affected_row(self, one: Affected) -> Row:
        label = self.ide.project.book.label(one.chapter)
        detail = paragraphs(
            labelled("impact.here", quoted(one.quote)), _old_and_new(one.cause), plain(one.reason, MUTED)
        )
        text = line((label, ACCENT), (one.reason, MUTED if one.dismissed else ""))
        name = f"{one.chapter} {one.dismissed} {one.cause.change.identity}"
        return Row(text, one, detail, chapter=one.chapter, quote=one.quote, id=name, words=one.quote)

    def _change_row(self, cause: Described) -> Row:
        change, note = cause.change, t("impact.unread") if self.found.unextracted else ""
        detail = paragraphs(cause.text, _old_and_new(cause), plain(note, MUTED))
        text = line(_MARKS[change.kind], cause.text)
        return Row(text, cause, detail, chapter=self.found.number, quote=change.new_quote, id=change.identity)

    def keys(self) -> Sequence[Key]:
        return [
            Key("x", "impact.key_dismiss", self.dismiss, writes=True),
            Key("u", "impact.key_restore", self.restore, writes=True),
            Key("f", "impact.key_fix", self.fix, writes=True),
            Key("b", "impact.key_source", self.see_edit),
        ]

    def offers(self, key: Key, row: Row) -> bool:
        one = row.value
        if key.method == self.restore:
            return self._to_restore(row) is not None
        if not isinstance(one, Affected):
            return key.method == self.choose
        if key.method == self.fix:
            return not (one.published or one.dismissed)
        return not (one.dismissed and key.method == self.dismiss)

    async def dismiss(self, row: Row) -> None:
        self._last_dismissed = row.value
        await self._set_dismissed(row.value, dismissed=True)

    def _to_restore(self, row: Row) -> Affected | None:
        """This row if it is dismissed, or else the last one dismissed, since the cursor has moved off it."""
        if isinstance(row.value, Affected) and row.value.dismissed:
            return row.value
        last = self._last_dismissed
        return last if last and last.source == self.found.number and self.found.dismissed else None

    async def restore(self, row: Row) -> None:
        if one := self._to_restore(row):
            self._last_dismissed = None
            await self._set_dismissed(one, dismissed=False)

    async def _set_dismissed(self, one: Affected, *, dismissed: bool) -> None:
        await self.ide.compute(partial(dismiss, self.ide.project, [one], dismissed))
        self.ide.changed()

    async def fix(self, row: Row) -> None:
        """One model call fixes everything that is listed for that chapter."""
        number = row.value.chapter
        issues = [one.for_model() for one in self.found.affected if one.chapter == number]
        await have_fixed(self.ide, number, issues, "fix")

    def see_edit(self, row: Row) -> None:
        self.ide.open(row.value.source, quote=row.value.cause.change.new_quote)
