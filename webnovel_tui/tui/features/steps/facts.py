"""Step 5 in the IDE: the proposed facts with their quotations, to correct and then commit."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.checks.all_rules import check_commit
from webnovel_tui.commits import rulings
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.facts.kinds import Fact
from webnovel_tui.facts.wording import describe, term
from webnovel_tui.i18n import t
from webnovel_tui.interchange.summary import Digest, digest_of
from webnovel_tui.projections.pacing import STRANDS
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.features.ledger import fact_fields, ruling_dialogs
from webnovel_tui.tui.features.steps.approval import Approval, StepChoices
from webnovel_tui.tui.features.steps.step_jobs import price, read_task, run_task
from webnovel_tui.tui.shell.form import Field
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row, Rows, section
from webnovel_tui.tui.widgets.text import MUTED, WARN, Words, line, lines, paragraphs, plain, quoted
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.write import commit_step
from webnovel_tui.workflows.write.commit_step import CommitProposal, Way
from webnovel_tui.workflows.write.estimates import estimate
from webnovel_tui.workflows.write.next_move import Move
from webnovel_tui.workflows.write.task import Task

_HOOKS = ("危机钩", "悬念钩", "渴望钩", "情绪钩", "选择钩")


class _Shown(NamedTuple):
    digest: Digest
    about: Words
    rows: list[Row]


def _shown(task: Task, proposal: CommitProposal) -> _Shown:
    preview, roster = proposal.preview(task), task.project.ledger.roster
    names, digest = preview.extraction_result.names, digest_of(preview.extraction_result)
    ruled = task.project.rulings.by_chapter().get(task.number, [])
    facts = rulings.apply(facts_of(preview), ruled, task.number, committed=True)

    def row(fact: Fact, value: Fact | None) -> Row:
        words = describe(fact, lambda one: names.get(one) or roster.name(one, task.number))
        return Row(line(words, (f"· {term(fact.source)}", MUTED)), value, quoted(fact.quote), id=fact.key)

    clashes = check_commit(task.book, task.project.ledger, preview, proposal.text, facts)
    doubts = [*preview.reasons(), *preview.warnings(), *(finding.message for finding in clashes)]
    rows = [
        *section("steps.doubts", (Row(plain(doubt, WARN)) for doubt in doubts)),
        *section("steps.facts", (row(fact, fact) for fact in facts if fact.kind != "appearance")),
        *section("steps.held", (row(fact, None) for fact in facts_of(preview, held=True))),
        *section("steps.appearing", (row(fact, fact) for fact in facts if fact.kind == "appearance")),
        *section(
            "steps.scenes",
            (
                Row(line((s.location, MUTED), s.summary), detail=s.summary)
                for s in preview.extraction_result.scenes
            ),
        ),
    ]
    signals = " · ".join(
        filter(None, (digest.time, digest.location, term(digest.strand), term(digest.hook_type)))
    )
    by_rules = t("steps.by_rules") if preview.extraction_result.source == "rule" else ""
    return _Shown(
        digest, paragraphs(shorten(digest.summary, 300), plain(signals, MUTED), plain(by_rules, WARN)), rows
    )


class FactsScreen(Approval):
    DEFAULT_CSS = """
    FactsScreen Rows { height: 1fr; margin-top: 1; }
    FactsScreen #about { max-height: 40%; }
    FactsScreen #quote { height: 2; }
    """

    def __init__(self, ide: Ide, title: str, choices: dict[str, str], shown: _Shown, at: str | None) -> None:
        super().__init__(ide, title, choices)
        self.shown, self.at, self.rows, self._quote = shown, at, Rows(), Static(id="quote")

    def body(self) -> Iterable[Widget]:
        yield from (Static(plain(self.shown.about), id="about"), self.rows, self._quote)

    def on_mount(self) -> None:
        self.rows.show(self.shown.rows, self.at)

    def on_option_list_option_highlighted(self) -> None:
        self._quote.update(plain(self.rows.current.detail if self.rows.current else ""))


async def read(
    ide: Ide, number: int, way: Way | None = None, again: bool = False, by_hand: bool = False
) -> None:
    proposal = await run_task(
        ide, number, partial(commit_step.propose, way=way, again=again), by_hand=by_hand
    )
    if ide.chapter != number:
        ide.notify(t("steps.facts_ready", chapter=ide.project.book.label(number)))
        return
    ide.travel(None)
    choices = {"enter": t("write.step_5"), "e": t("steps.edit_summary"), "a": t("story.add")}
    choices |= {"c": t("story.correct"), "x": t("story.strike"), "r": t("steps.read_again")}
    title, at = f"{ide.project.book.label(number)} · {t('steps.facts')}", None
    while proposal.way != "keep":
        screen = FactsScreen(
            ide, title, choices, await read_task(ide, number, partial(_shown, proposal=proposal)), at
        )
        answer, row = await ide.dialog(screen), screen.rows.current
        at, fact = (row.identity, row.value) if row else (None, None)
        if answer is None:
            return
        if answer == "enter":
            break
        if answer == "r":
            proposal = await run_task(ide, number, partial(commit_step.propose, way="whole", again=True))
        elif answer == "e" and (changes := await _summary_form(ide, screen.shown.digest)):
            await read_task(ide, number, partial(commit_step.amend, proposal=proposal, changes=changes))
        elif answer == "a":
            await ruling_dialogs.add_fact(ide)
        elif answer == "c" and fact and fact.kind != "appearance":
            await ruling_dialogs.correct(ide, fact)
        elif answer == "x" and fact:
            await ide.compute(partial(ruling_actions.strike, ide.project, fact))
        elif answer in ("c", "x"):
            ide.notify(t("steps.not_correctable" if answer == "c" else "steps.not_strikable"))
    await _commit(ide, number, proposal)


async def _commit(ide: Ide, number: int, proposal: CommitProposal) -> None:
    made = await run_task(ide, number, partial(commit_step.commit, proposal=proposal))
    if made.accepted:
        ide.notify(t("steps.committed", chapter=ide.project.book.label(number)))
        ide.show_pane("inspector", focus=False)
    else:
        ide.notify(t("steps.rejected", reasons="\n".join(made.reasons())), "warning")
        ide.show_pane("queue")


async def _summary_form(ide: Ide, digest: Digest) -> dict[str, str]:
    now = digest._asdict()
    lists = {"strand": STRANDS, "hook_type": _HOOKS, "hook_strength": ("strong", "medium", "weak")}
    fields = [
        Field(
            name,
            t(f"steps.digest_{name}"),
            value,
            choices={"": "-"} | fact_fields.term_choices(lists[name], value) if name in lists else {},
            lines=5 if name == "summary" else 1,
        )
        for name, value in now.items()
    ]
    values = await ide.form(t("steps.edit_summary"), fields) or {}
    return {name: value for name, value in values.items() if value != now[name]}


async def update(ide: Ide, number: int) -> None:
    """The chapter was edited after its commit. The likelier choice is under the cursor."""
    was, has_model = await read_task(
        ide, number, lambda task: (commit_step.edited(task), task.can_ask("extractor"))
    )
    if was is None:
        return
    changes = was.changes
    why = [t("steps.edited", count=len(changes.hunks))]
    why += [t("steps.lost_quote", quote=shorten(quote, 40)) for quote in changes.lost[:3]]
    if changes.key_words:
        why.append(t("steps.telling", words="、".join(changes.key_words[:8])))
    how = t("steps.way_changes" if has_model else "steps.way_by_rules")
    whole_price = price(await read_task(ide, number, lambda task: estimate(task, Move.EXTRACT)), short=True)
    ways: dict[str, Words] = {
        "keep": t("steps.way_keep"),
        "changes": line(how, (t("steps.cheaper") if whole_price else "", MUTED), gap="  "),
        "whole": line(t("steps.way_whole"), (whole_price, MUTED), gap="  "),
    }
    title = f"{ide.project.book.label(number)} · {t('steps.next_update')}"
    if way := await ide.dialog(StepChoices(ide, title, ways, lines(why), was.way)):
        await read(ide, number, way)


async def keep_reworded(ide: Ide) -> None:
    if ide.editor.save():
        kept, rest = await ide.job(t("steps.keep_reworded"), partial(commit_step.keep_reworded, ide.project))
        ide.changed()
        ide.notify(t("steps.kept_reworded", count=len(kept), rest=len(rest)))
        if rest:
            ide.open(rest[0])
