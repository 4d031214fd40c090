"""`impact N`: the later chapters that rest on facts which N's edit or recommit changed."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from webnovel_tui.cli.number_arguments import chapter_number
from webnovel_tui.cli.output import Result, confirm, say
from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.text import diff
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise.impact import Affected, Impact, dismiss, impact, summary


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("chapter", type=chapter_number, metavar="N", help=t("checks.which_chapter"))
    choice = parser.add_mutually_exclusive_group()
    for name in ("dismiss", "restore", "fix"):
        choice.add_argument(f"--{name}", type=chapter_number, metavar="M", help=t(f"impact.arg_{name}"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))


def run(args: Namespace, job: Job) -> Result:
    later = args.dismiss or args.restore or args.fix
    open_project = Project.writing if later else Project.reading
    with open_project(find_book(args.book), job) as project:
        found = impact(project, args.chapter, job)
        if later:
            listed = found.dismissed if args.restore else found.affected
            chosen = [one for one in listed if one.chapter == later]
            if not chosen:
                raise UserError("impact.not_listed", chapter=project.book.label(later))
            if args.fix:
                _fix(project, chosen, job, args.yes)
            else:
                dismiss(project, chosen, dismissed=not args.restore)
            found = impact(project, args.chapter, job)
        text = "\n".join(_lines(project, found))
    data = {
        "changes": [one.document() for one in found.changes],
        "affected": [one.document() for one in found.affected],
        "dismissed": [one.document() for one in found.dismissed],
    }
    return Result({"chapter": args.chapter, "unread": found.unextracted, **data}, text)


def _fix(project: Project, chosen: list[Affected], job: Job, yes: bool) -> None:
    from webnovel_tui.workflows.write import polish_step
    from webnovel_tui.workflows.write.task import Task

    task = Task(project, chosen[0].chapter, job)
    proposal = polish_step.fix(task, [one.for_model() for one in chosen], step="fix")
    if proposal.new == proposal.old:
        task.try_again("fix")
        raise NeedsAuthor("steps.no_fix")
    for hunk in diff.hunks(proposal.old, proposal.new):
        say(f"- {hunk.old.strip()}\n+ {hunk.new.strip()}")
    if not confirm(t("impact.apply", chapter=task.label), yes):
        raise NeedsAuthor("impact.declined")
    polish_step.apply(task, proposal, proposal.new, polished=False)
    say(t("impact.fixed", chapter=task.label))


def _lines(project: Project, found: Impact) -> Iterator[str]:
    label = project.book.label
    if found.changes:
        yield t("impact.changes")
    for change, text, _ in found.changes:
        yield f"  {text}"
        for key, quote in (("impact.was", change.old_quote), ("impact.now", change.new_quote)):
            if quote:
                yield f"    {t(key)} ▏{quote}"
    for published in (False, True):
        if listed := [one for one in found.affected if one.published == published]:
            yield t("impact.published" if published else "impact.unpublished")
            yield from (f"  {label(one.chapter)}  {one.reason}\n    ▏{one.quote}" for one in listed)
    yield f"{label(found.number)}  {summary(found)}"
    if found.dismissed:
        yield t("impact.hidden", count=len(found.dismissed))
    if found.unextracted:
        yield t("impact.unread")
