"""`names`: the names in the text that are not yet entities, and accepting them in bulk."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result, table
from webnovel_tui.errors import UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.manuscript.names.discover import Name
from webnovel_tui.storage.layout import find_book
from webnovel_tui.text.prose import shorten
from webnovel_tui.workflows.catch_up import names
from webnovel_tui.workflows.ledger.entity_lookup import identify
from webnovel_tui.workflows.project import Project

_SHOWN = 60


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--kind", choices=list(names.TYPES), help=t("names.arg_kind"))
    parser.add_argument("--limit", type=number, metavar="N", help=t("names.arg_limit"))
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--accept", nargs="+", metavar="NAME", help=t("names.arg_accept"))
    change.add_argument("--accept-top", type=number, metavar="N", help=t("names.arg_accept_top"))
    change.add_argument("--merge", nargs="+", metavar="NAME", help=t("names.arg_merge"))
    change.add_argument("--ignore", nargs="+", metavar="NAME", help=t("names.arg_ignore"))
    parser.add_argument("--into", metavar="NAME", help=t("names.arg_into"))


def run(args: Namespace, job: Job) -> Result:
    if bool(args.merge) != bool(args.into):
        raise UsageError("names.merge_needs_into")
    root = find_book(args.book)
    if args.accept or args.accept_top is not None or args.merge or args.ignore:
        with Project.writing(root, job) as project:
            return _change(project, args, job)
    with Project.reading(root, job) as project:
        found = [name for name in names.propose(project, job) if args.kind in (None, name.kind)][: args.limit]
        shown = found[: _SHOWN if args.limit is None else None]
        rows = [_row(name, project.book.label(name.first_chapter)) for name in shown]
    more = [t("names.more", count=len(found) - len(shown))] if len(found) > len(shown) else []
    text = "\n".join([table(rows), *more, t("names.how")]) if rows else t("names.none")
    return Result({"names": list(map(_data, found))}, text)


def _row(name: Name, first: str) -> tuple[str, ...]:
    called = f"{name.name} = {name.same_as}" if name.same_as else name.name
    kind = t(f"names.kind_{name.kind}") + ("?" if name.doubtful else "")
    return called, kind, t("names.times", count=name.count), first, shorten(name.samples[0][1], 24)


def _data(name: Name) -> dict[str, object]:
    samples = [{"chapter": chapter, "text": text} for chapter, text in name.samples]
    extra = {"type": names.TYPES[name.kind], "likelihood": round(name.likelihood, 2), "samples": samples}
    return vars(name) | extra


def _change(project: Project, args: Namespace, job: Job) -> Result:
    if args.ignore:
        names.ignore(project.book, args.ignore)
        return Result({"ignored": args.ignore}, t("names.ignored", count=len(args.ignore)))
    proposed = {name.name: name for name in names.propose(project, job)}

    def named(text: str) -> Name:
        name = proposed.get(text) or names.look_up(project, text, job)
        name.kind = args.kind or name.kind
        return name

    if args.accept_top is not None:
        chosen = [name for name in proposed.values() if args.kind in (None, name.kind)][: args.accept_top]
    else:
        chosen = [named(text) for text in dict.fromkeys(args.accept or args.merge)]
    listed = [name.name for name in chosen]
    if args.merge:
        is_entity = project.ledger.roster.find(args.into)
        into = identify(project, args.into) if is_entity else named(args.into)
        names.merge(project, chosen, into, job)
        return Result(
            {"merged": listed, "into": into.name}, t("names.merged", count=len(chosen), name=into.name)
        )
    names.accept(project, chosen, job)
    return Result({"accepted": listed}, t("names.accepted", count=len(chosen)))
