"""What the rules found in the open chapter."""

from collections.abc import Sequence

from webnovel_tui.checks import preferences
from webnovel_tui.checks.finding import Finding, FindingSpans
from webnovel_tui.checks.preferences import MutedFinding
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.text import diff
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.features.editing.feature import confirm_edit
from webnovel_tui.tui.features.problems.state import SEVERITY_STYLES, Problems
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import TOP, Row
from webnovel_tui.tui.widgets.text import HEADING, MUTED, Words, line, lines, pad


class ProblemsPane(ListPane):
    EMPTY = "editor.problems_empty"

    def __init__(self, ide: Ide) -> None:
        super().__init__(ide)
        self.state = ide.state(Problems)
        self._hidden = False

    def on_hide(self) -> None:
        self._hidden = True

    def on_show(self) -> None:
        self._hidden = False

    def reload(self) -> None:
        if self._hidden:  # It is about to be shown, and the cursor should start on the first finding.
            self.rows.show(())
        super().reload()

    def load(self) -> Sequence[Row]:
        if self.state.error:
            raise self.state.error
        # Contradictions in the text come before matters of style, and overdue loops can wait.
        ordered = sorted(self.state.findings, key=lambda f: f.kind != "continuity" or f.severity == "low")
        return [self._row(each) for each in ordered]

    def start_at(self) -> str | None:
        """While the author types, the detail follows the most severe finding."""
        return None if self.has_focus_within else TOP

    def _row(self, finding: Finding) -> Row:
        _, mark, colour = SEVERITY_STYLES[finding.severity]
        place = f"{finding.line}:{finding.column + 1}" if finding.line else t("editor.whole_chapter")
        quote = (shorten(finding.quote, 14), "underline")
        text = line((mark, f"bold {colour}"), pad(line((place, MUTED)), 6), quote, finding.message)
        return Row(text, finding, words=preferences.label(finding.rule))

    def detail(self, row: Row) -> Words:
        finding: Finding = row.value
        severity = t(f"checks.severity-{finding.severity}")
        parts = [line((preferences.label(finding.rule), HEADING), (severity, MUTED)), line(finding.message)]
        if finding.earlier_chapter:
            label = self.ide.project.book.label(finding.earlier_chapter)
            parts.append(line((label, HEADING), finding.earlier_quote))
        if finding.quote:
            change = "" if finding.fix is None else f"→ {finding.fix}"
            parts.append(line((t("editor.this_chapter"), HEADING), finding.quote, change))
        return lines(parts)

    def keys(self) -> Sequence[Key]:
        return [
            Key("e", "editor.go_earlier", self.go_earlier),
            Key("f", "editor.fix", self.fix, writes=True),
            Key("a", "editor.fix_all_short", self.fix_all, writes=True),
            Key("i", "editor.silence", self.silence, writes=True),
        ]

    def offers(self, key: Key, row: Row) -> bool:
        finding: Finding = row.value
        match key.method:
            case self.go_earlier:
                return bool(finding.earlier_chapter)
            case self.fix:
                return finding.fix is not None
            case self.fix_all:
                return any(each.fix is not None for each in self.state.findings)
            case self.choose:
                return bool(finding.line)
        return True

    def choose(self, row: Row) -> None:
        editor, finding = self.ide.editor, row.value
        if span := FindingSpans(editor.text).span(finding):
            editor.point_at(*span)
        else:
            editor.go_to(finding.line, finding.quote)
        self.ide.bench.to_editor()

    def go_earlier(self, row: Row) -> None:
        self.choose(row)  # So that going back lands on the finding.
        self.ide.open(row.value.earlier_chapter, quote=row.value.earlier_quote)

    async def fix(self, row: Row) -> None:
        editor = self.ide.editor
        if await confirm_edit(self.ide):
            await editor.analyses.settle()
            if row.value not in self.state.findings:
                raise UserError("editor.finding_gone")
            for fix in FindingSpans(editor.text).fixes([row.value]):
                if editor.area.try_rewrite(diff.replace(editor.text, [fix])):
                    editor.point_at(fix.start, fix.start + len(fix.text))
            await editor.analyses.settle()

    def fix_all(self, row: Row) -> None:
        self.ide.run("fix_everything")

    async def silence(self, row: Row) -> None:
        editor, finding = self.ide.editor, row.value
        choices = [Row(t("editor.silence_here"), preferences.only_here(finding, editor.number, editor.text))]
        if finding.quote:
            words = t("editor.silence_words", quote=shorten(finding.quote, 16))
            choices.append(Row(words, MutedFinding(rule=finding.rule, quote=finding.quote)))
        rule = t("editor.silence_rule", rule=preferences.label(finding.rule))
        choices.append(Row(rule, MutedFinding(rule=finding.rule)))
        if chosen := await self.ide.choose(t("editor.silence"), choices, t("editor.silence_about")):
            preferences.set_muted(editor.book, chosen)
            editor.analyses.again()
