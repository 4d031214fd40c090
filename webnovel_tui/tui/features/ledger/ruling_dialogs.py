"""The dialogs for each ruling and commit action: ask the author, then change the record as a job."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from webnovel_tui.commits.rulings import Ruling
from webnovel_tui.errors import UserError
from webnovel_tui.facts.debts import Debt
from webnovel_tui.facts.kinds import Fact, Relation, State, Step, ThreadStep
from webnovel_tui.facts.threads import Thread
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections.roster import Entity
from webnovel_tui.tui.features.ledger import fact_fields, fact_forms
from webnovel_tui.tui.shell.form import Field, Values
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.workflows.ledger import commit_actions, ruling_actions

T = TypeVar("T")
_SOFT_RULES = ("hook_strength", "micropayoff", "coolpoint")
_DEFAULT_CHAPTERS_TO_PAY = 3


async def run_ledger_job(
    ide: Ide, work: Callable[[Job], T], done: str = "story.ruled", **values: object
) -> T:
    """Run `work` as a job and refresh the panes. `done` is the key of the notice to show, if any."""
    try:
        result = await ide.job(t("ledger.projecting"), work)
    finally:
        ide.changed()
    if done:
        ide.notify(t(done, **values))
    return result


# Facts


async def add_fact(
    ide: Ide, about: Entity | None = None, kinds: Sequence[str] = fact_forms.KINDS, quote: str = ""
) -> None:
    options = {kind: t(f"story.kind_{kind}") for kind in kinds}
    kind = kinds[0] if len(kinds) == 1 else await ide.choose(t("story.add_what"), options)
    if kind and (blank := await fact_forms.blank_fact(ide, kind, about)):
        await fill_and_save(ide, options[kind], replace(blank, quote=quote or blank.quote))


async def fill_and_save(ide: Ide, title: str, partial_fact: Fact) -> None:
    if fact := await fact_forms.fill(ide, title, partial_fact):
        await save_fact(ide, fact)


async def end(ide: Ide, fact: State | Relation) -> None:
    """Record that a fact stops being true now, as when a wound heals. `strike` says that it never was."""
    ending = replace(fact, op="remove", old="", note="", quote="", repeat=0, chapter=ide.as_of)
    await fill_and_save(ide, t("story.end"), ending)


async def save_fact(ide: Ide, fact: Fact) -> None:
    await run_ledger_job(ide, lambda job: ruling_actions.add(ide.project, [fact], job))


async def correct(ide: Ide, old: Fact) -> None:
    if new := await fact_forms.fill(ide, t("story.correct"), old):
        await run_ledger_job(ide, lambda job: ruling_actions.correct(ide.project, old, new, job))


async def strike(ide: Ide, fact: Fact) -> None:
    words = await ide.compute(lambda: ide.project.ledger.describe(fact, fact.chapter or None))
    if await ide.confirm(t("story.strike_question", fact=words), t("story.strike")):
        await run_ledger_job(ide, lambda job: ruling_actions.strike(ide.project, fact, job))


async def add_thread_step(ide: Ide, thread: Thread, step: Step) -> None:
    if blank := await fact_forms.blank_fact(ide, thread.kind, None):
        partial_fact = ThreadStep(
            thread.id, thread.kind, step, thread.content, quote=blank.quote, chapter=blank.chapter
        )
        await fill_and_save(ide, t(f"story.step_{step}"), partial_fact)


async def keep(ide: Ide, ruling: Ruling) -> None:
    await run_ledger_job(ide, lambda job: ruling_actions.confirm(ide.project, ruling))


async def take_back(ide: Ide, ruling: Ruling) -> None:
    if await ide.confirm(t("story.take_back_question"), t("story.take_back")):
        await run_ledger_job(
            ide, lambda job: ruling_actions.take_back(ide.project, ruling), "story.taken_back"
        )


# Entities


async def edit_entity(ide: Ide, entity: Entity) -> None:
    values = await ide.form(t("story.correct"), fact_fields.entity_fields(entity), t("story.edit_entity"))
    if not values:
        return
    name, kind, tier, desc = values["name"], values["type"], values["tier"], values["note"]
    await run_ledger_job(
        ide,
        lambda job: ruling_actions.edit_entity(
            ide.project, entity, name=name, kind=kind, tier=tier, desc=desc
        ),
    )


async def _ask_since(ide: Ide, title: str, always: str, revealed: str) -> int | None:
    """0 if it was always so, or the current chapter if earlier chapters must not know it."""
    chapter = ide.project.book.label(ide.as_of)
    since: int | None = await ide.choose(title, {0: t(always), ide.as_of: t(revealed, chapter=chapter)})
    return since


async def edit_aliases(ide: Ide, entity: Entity) -> None:
    title = t("story.aliases_of", name=entity.name)
    typed = await ide.ask(title, "\n".join(entity.aliases), t("story.one_a_line"), lines=8)
    if typed is None:
        return
    wanted = dict.fromkeys(filter(None, map(str.strip, typed.replace("、", "\n").splitlines())))
    added = [name for name in wanted if name not in entity.aliases]
    removed = [name for name in dict.fromkeys(entity.aliases) if name not in wanted]
    if not (added or removed):
        return
    since = await _ask_since(ide, title, "story.alias_always", "story.alias_from")
    if since is None:
        return

    def work(job: Job) -> None:
        for alias in added + removed:
            ruling_actions.set_alias(ide.project, entity.id, alias, since, used=alias in added)

    await run_ledger_job(ide, work)


async def merge(ide: Ide, gone: Entity | None = None) -> None:
    gone = gone or await fact_forms.choose_entity(ide, t("story.merge_whom"), ide.as_of)
    kept = gone and await fact_forms.choose_entity(
        ide, t("story.really_is", name=gone.name), ide.as_of, exclude=gone.id
    )
    if gone and kept:
        title = t("story.mention_is", mention=gone.name, name=kept.name)
        if (since := await _ask_since(ide, title, "story.same_always", "story.same_from")) is not None:
            await run_ledger_job(ide, lambda job: ruling_actions.merge(ide.project, gone.id, kept.id, since))


async def resolve(ide: Ide, chapter: int, mention: str, *, to: str, new: str, kind: str, alias: bool) -> None:
    work = partial(
        commit_actions.resolve, ide.project, chapter, mention, to=to, new=new, kind=kind, alias=alias
    )
    commit = await run_ledger_job(ide, work, done="")
    label = ide.project.book.label(chapter)
    if commit.accepted:
        ide.notify(t("story.now_accepted", chapter=label))
    else:
        ide.notify(t("story.still_rejected", chapter=label, reason=commit.reasons()[0]), "warning")


# Commits


async def withdraw(ide: Ide, chapter: int) -> None:
    label = ide.project.book.label(chapter)
    if await ide.confirm(t("story.withdraw_question", chapter=label), t("story.withdraw"), danger=True):
        await run_ledger_job(
            ide,
            lambda job: commit_actions.withdraw(ide.project, chapter, job),
            "story.withdrawn",
            chapter=label,
        )


async def undo(ide: Ide, chapter: int) -> None:
    label = ide.project.book.label(chapter)

    def what_is_undone() -> str:
        commits = ide.project.commits
        if live := commits.get(chapter):
            if commits.attempt(chapter):
                return "attempt"
            return "revision" if commits.previous(live) else "first"
        if commits.withdrawn(chapter):
            return "withdrawal"
        raise UserError("ledger.nothing_to_undo", chapter=label)

    question = t(f"story.undo_{await ide.compute(what_is_undone)}", chapter=label)
    if await ide.confirm(question, t("story.undo_commit"), danger=True):
        await run_ledger_job(
            ide, lambda job: commit_actions.undo(ide.project, chapter, job), "story.undone", chapter=label
        )


async def retry(ide: Ide, chapter: int, writer: str) -> None:
    results = await run_ledger_job(
        ide, lambda job: commit_actions.retry(ide.project, chapter, writer, job), done=""
    )
    said = commit_actions.result_text(writer, results.get(writer, "skipped"))
    ide.notify(f"{t(f'ledger.writer_{writer}')} {said}")


# Debts


async def waive(ide: Ide) -> None:
    at = ide.as_of
    reasons = {name: t(f"story.why_{name.lower()}") for name in ruling_actions.RATIONALES}
    fields = [
        Field(
            "rule", t("story.waived_rule"), choices={name: t(f"story.debt_{name}") for name in _SOFT_RULES}
        ),
        Field("why", t("story.reason"), choices=reasons),
        Field("note", t("story.note"), placeholder=t("story.optional")),
        Field("plan", t("story.payback"), placeholder=t("story.optional")),
        Field("due", t("story.due"), str(at + _DEFAULT_CHAPTERS_TO_PAY)),
    ]
    about = t("story.waive_about", chapter=ide.project.book.label(at))
    values = await ide.form(t("story.waive"), fields, about, lambda v: fact_fields.chapter_number(v, "due"))
    if values:
        rule, due = f"SOFT_{values['rule'].upper()}", fact_fields.chapter_number(values, "due")
        await run_ledger_job(
            ide,
            lambda job: ruling_actions.waive(
                ide.project,
                at,
                rule,
                values["note"],
                rationale_type=values["why"],
                payback_plan=values["plan"],
                due=due,
            ),
        )


async def pay(ide: Ide, debt: Debt) -> None:
    at, whole = ide.as_of, f"{debt.amount:.2f}"

    def amount(values: Values) -> float:
        if values["amount"] == whole:  # The rounded balance that was offered pays off the exact one.
            return debt.amount
        try:
            return float(unicodedata.normalize("NFKC", values["amount"]))
        except ValueError as error:
            raise UserError("ledger.bad_amount") from error

    about = t("story.holds_from", chapter=ide.project.book.label(at))
    if values := await ide.form(t("story.pay"), [Field("amount", t("story.amount"), whole)], about, amount):
        await run_ledger_job(ide, lambda job: ruling_actions.pay(ide.project, debt, at, amount(values)))
