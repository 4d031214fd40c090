"""`plan V`: the beat sheet, the timeline, then chapter outlines, each approved in turn."""

from argparse import ArgumentParser, Namespace
from difflib import unified_diff

from webnovel_tui.book.book import Book
from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result, ask, confirm, interactive, say
from webnovel_tui.errors import Cancelled, NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Gateway
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.plan import forms
from webnovel_tui.workflows.plan.planner import Planner, PlanProposal
from webnovel_tui.workflows.plan.prompt_material import ROLE
from webnovel_tui.workflows.plan.volume import VolumeFiles
from webnovel_tui.workflows.project import Project


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("volume", type=number, metavar="V", help=t("plan.arg_volume"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))
    for flag in ("chapters", "through"):
        parser.add_argument(f"--{flag}", type=number, default=0, metavar="N", help=t(f"plan.arg_{flag}"))
    parser.add_argument("--note", metavar="TEXT", help=t("plan.arg_note"))
    mode = parser.add_mutually_exclusive_group()
    for flag in ("forms", "check"):
        mode.add_argument(f"--{flag}", action="store_true", help=t(f"plan.arg_{flag}"))


def run(args: Namespace, job: Job) -> Result:
    root = find_book(args.book)
    if args.check:
        return _report(VolumeFiles(Book(root), args.volume, args.chapters), "checked")
    with Project.writing(root, job) as project:
        planner = Planner(project, args.volume, args.chapters, args.note, args.through)
        gateway = None if args.forms else Gateway(root, job)
        if gateway and not gateway.available(ROLE):
            gateway = None
        notes = [] if gateway else _write_blank_forms(planner, args)
        while proposal := planner.propose(job, gateway):
            _decide(planner, proposal, args.yes)
        planner.finish(job)
        if gateway and gateway.spent.calls:
            notes.append(t("plan.spent", total=gateway.spent))
        status = "forms" if not gateway and planner.volume.to_outline() else "planned"
        return _report(planner.volume, status, notes)


def _write_blank_forms(planner: Planner, args: Namespace) -> list[str]:
    names = "、".join(path.name for path in planner.blank_forms())
    if names and not args.forms:
        say(t("plan.no_model"))
    if names and not confirm(t("plan.lay_out", files=names), args.yes):
        raise Cancelled
    planner.lay_out()
    return [t("plan.laid_out")] if names else []


def _decide(planner: Planner, proposal: PlanProposal, yes: bool) -> None:
    text, additions = planner.edited(proposal), proposal.stage == "additions"
    if not yes:
        changes = list(unified_diff(proposal.old.splitlines(), text.splitlines(), lineterm="", n=1))[2:]
        say("\n".join([f"\n━━ {proposal.title} ━━", *(changes if additions else [text])]))
        for fault in planner.faults(proposal, text):
            say(f"! {fault.message}")
    # y accepts, n declines the additions, r asks for another proposal, and q stops.
    choices = ("y", "n") if additions else ("y", "r")
    answer = "y" if yes else ""
    while answer not in choices:
        if answer == "q" or not interactive():
            raise NeedsAuthor("plan.stopped", title=proposal.title)
        answer = ask(t("plan.verdict_additions" if additions else "plan.verdict")).lower()[:1]
    if answer == "r":
        planner.redo(proposal, ask(t("plan.feedback")))
    else:
        planner.accept(proposal, text if answer == "y" else proposal.old)


def _report(volume: VolumeFiles, status: str, notes: list[str] | None = None) -> Result:
    relative = volume.book.paths.relative
    findings = []
    for fault in volume.faults():
        path, line = volume.locate(fault)
        found = {"rule": fault.rule, "chapter": volume.place(fault.chapter), "message": fault.message}
        findings.append(found | {"path": relative(path), "line": line})
    paths = map(volume.path, forms.FILES)
    data = {
        "status": status,
        "volume": volume.number,
        "first": volume.places[0],
        "last": volume.places[-1],
        "outlined": list(map(volume.place, volume.outlined())),
        "files": [relative(path) for path in paths if path.exists()],
        "findings": findings,
    }
    faults = [f"{found['path']}:{found['line']}  {found['message']}" for found in findings]
    return Result(data, "\n".join([volume.summary(), *(notes or []), *(faults or [t("plan.sound")])]))
