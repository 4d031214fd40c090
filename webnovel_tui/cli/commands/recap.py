"""`recap [V]`: show the story so far by volume, or write, set or reset a volume's recap."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.book import recaps
from webnovel_tui.cli.number_arguments import chapter_number
from webnovel_tui.cli.output import Result, confirm, say
from webnovel_tui.context.recaps import VolumeRecap, volume_recaps
from webnovel_tui.errors import Cancelled, NeedsAuthor, UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Gateway, Total
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.plan import recap as recapping
from webnovel_tui.workflows.plan.prompt_material import ROLE
from webnovel_tui.workflows.project import Project


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("volume", nargs="?", type=chapter_number, metavar="V", help=t("recap.arg_volume"))
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--write", action="store_true", help=t("recap.arg_write"))
    change.add_argument("--set", metavar="TEXT", help=t("recap.arg_set"))
    change.add_argument("--reset", action="store_true", help=t("recap.arg_reset"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))


def run(args: Namespace, job: Job) -> Result:
    root, by_hand = find_book(args.book), args.reset or args.set is not None
    if by_hand and not args.volume:
        raise UsageError("recap.which_volume")
    if not (by_hand or args.write):
        with Project.reading(root, job) as project:
            return _report(project, args.volume)
    with Project.writing(root, job) as project:
        if args.write:
            _write(project, args, job)
        else:
            recap = recapping.find(project, args.volume)
            if args.reset:
                _confirm_replacing(recap, args.yes)
                recapping.reset(project.book, recap)
            else:
                recapping.require_text(args.set)
                _confirm_replacing(recap, args.yes)
                recapping.set_text(project.book, recap, args.set)
        return _report(project, args.volume)


def _confirm_replacing(recap: VolumeRecap, yes: bool) -> None:
    if recap.source == "author" and not confirm(t("recap.replace_yours", name=recap.name), yes):
        raise Cancelled


def _write(project: Project, args: Namespace, job: Job) -> None:
    book, gateway = project.book, Gateway(project.book.root, job)
    if not gateway.available(ROLE):
        raise NeedsAuthor("recap.no_model")
    if args.volume:
        wanted = [recapping.find(project, args.volume)]
        _confirm_replacing(wanted[0], args.yes)
    else:
        wanted = [one for one in volume_recaps(book, project.ledger) if recapping.wants_writing(one)]
    if not wanted:
        say(t("recap.nothing_to_write"))
        return
    total = sum((recapping.estimate(book, gateway, one) for one in wanted), Total(gateway.settings.currency))
    say(t("recap.estimate", count=len(wanted), total=total))
    if not confirm(t("recap.go_on"), args.yes):
        raise Cancelled
    for recap in wanted:
        recapping.write(book, gateway, recap)
    if gateway.spent.calls:
        say(t("plan.spent", total=gateway.spent))


def _report(project: Project, volume: int | None) -> Result:
    book, ledger = project.book, project.ledger
    shown = [recapping.find(project, volume)] if volume else volume_recaps(book, ledger)
    set_aside = recaps.load(book).set_aside
    data, paragraphs = [], []
    for recap in shown:
        text = recapping.whole_text(ledger, recap)
        earlier = [one.text for one in set_aside if one.volume == recap.volume]
        data.append(
            {
                "volume": recap.volume,
                "name": recap.name,
                "title": recap.title,
                "source": recap.source,
                "stale": recap.stale,
                "text": text,
                "short": recap.in_use.short if recap.in_use else "",
                "covers": recap.covered,
                "set_aside": earlier,
            }
        )
        name = f"{recap.name} {recap.title}".strip()
        if not recap.is_own:  # The number by which `recap V` asks for it.
            name = t("recap.run_number", name=recap.name, number=recap.volume)
        lines = [f"{name} · {recapping.status(recap)}", text or t("recap.no_text")]
        if volume:
            lines += [f"{t('recap.set_aside')} {old}" for old in earlier]
        paragraphs.append("\n".join(lines))
    return Result({"recaps": data}, "\n\n".join(paragraphs) or t("recap.empty"))
