"""`history N`: list, show or restore the saved versions of a chapter."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.cli.number_arguments import chapter_number
from webnovel_tui.cli.output import Result, table
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.recover import versions
from webnovel_tui.workflows.recover.versions import ChapterVersion


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("number", type=chapter_number, metavar="N", help=t("checks.which_chapter"))
    one = parser.add_mutually_exclusive_group()
    one.add_argument("--restore", metavar="ID", help=t("mend.arg_restore"))
    one.add_argument("--show", metavar="ID", help=t("mend.arg_show"))


def run(args: Namespace, job: Job) -> Result:
    open_project = Project.writing if args.restore else Project.reading_chapters
    with open_project(find_book(args.book), job) as project:
        book = project.book
        found = versions.of_number(book, args.number, job)
        wanted = args.restore or args.show
        if not wanted:
            return _listing(found, book.label(args.number))
        version = next((one for one in found if one.id == wanted.strip().lower()), None)
        if not version:
            raise UserError("mend.no_such_version", chapter=book.label(args.number), id=wanted)
        if args.show:
            return Result({"text": version.text}, version.text)
        number = versions.restore(project, args.number, version, job)
        data = {"chapter": number, "path": book.paths.relative(book.path_for(number))}
        return Result(data | {"restored": version.id}, t("mend.restored", chapter=book.label(number)))


def _listing(found: list[ChapterVersion], label: str) -> Result:
    listed = [
        {
            "id": one.id,
            "characters": count(one.text),
            "time": one.time,
            "reason": one.reason,
            "deleted": bool(one.deleted),
        }
        for one in found
    ]
    rows = [
        (
            one.id,
            f"{one.time.astimezone():%Y-%m-%d %H:%M}",
            t("query.characters", count=count(one.text)),
            one.why,
            t("mend.of_deleted") if one.deleted else "",
        )
        for one in found
    ]
    return Result({"versions": listed}, table(rows) or t("mend.no_versions", chapter=label))
