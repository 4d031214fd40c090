"""`import FILE DIR`: a book from a manuscript, after a preview of its chapters."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result, ask, confirm, interactive, say, table
from webnovel_tui.errors import NeedsAuthor, UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.manuscript.split import Split
from webnovel_tui.text.prose import shorten
from webnovel_tui.workflows.manuscript import importer

T = TypeVar("T")
# A short preview shows this many chapters at each end, and this many problems.
_ENDS = 5
_PROBLEMS = 15


def _published(text: str) -> int | str:
    return "all" if text.strip().lower() in ("all", "全部") else number(text)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=t("import.arg_file"))
    parser.add_argument("folder", type=Path, metavar="DIR", help=t("import.arg_dir"))
    parser.add_argument("--encoding", metavar="E", help=t("import.arg_encoding"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))
    for name in ("title", "genre", "protagonist"):
        parser.add_argument(f"--{name}", default="", metavar=name[0].upper(), help=t(f"import.arg_{name}"))
    parser.add_argument("--published", type=_published, metavar="N", help=t("import.arg_published"))
    division = parser.add_mutually_exclusive_group()
    division.add_argument("--heading", metavar="PATTERN", help=t("import.arg_heading"))
    division.add_argument("--every", type=number, metavar="N", help=t("import.arg_every"))
    division.add_argument("--single", action="store_true", help=t("import.arg_single"))
    for name in ("join", "cut"):
        described = t(f"import.arg_{name}")
        parser.add_argument(
            f"--{name}", type=number, action="append", default=[], metavar="LINE", help=described
        )
    for name in ("sort", "drop_copies", "preview"):
        parser.add_argument(f"--{name.replace('_', '-')}", action="store_true", help=t(f"import.arg_{name}"))


def run(args: Namespace, job: Job) -> Result:
    if not args.preview:
        importer.check_target(args.folder)
    split = importer.prepare(args.file, args.encoding, job)
    _adjust_split(split, args)
    data = _data(split)
    if args.preview:
        return Result(data, _preview(split, whole=True))
    say(_preview(split, whole=False))
    if not confirm(t("import.go_ahead", path=args.folder), args.yes):
        raise NeedsAuthor("import.declined")
    title, author = split.describe()
    title, published = args.title or title, _published_through(split, args)
    details = importer.Details(
        title=title,
        author=author,
        genre=args.genre,
        protagonist=args.protagonist,
        published_through=published,
    )
    written = importer.make_book(split, args.folder, details, job)
    kept = [path.as_posix() for path in written.others]
    lines = [t("import.made", title=title, chapters=len(written.chapters), path=args.folder)]
    if kept:
        lines.append(t("import.kept", paths=shorten(", ".join(kept), 200)))
    if args.published is None and args.yes:
        lines.append(t("import.none_published"))
    made = {"title": title, "path": args.folder.resolve(), "published_through": published, "kept": kept}
    return Result(data | made, "\n".join([*lines, t("import.catch_up"), t("import.next", path=args.folder)]))


def _adjust_split(split: Split, args: Namespace) -> None:
    if args.heading is not None:
        split.cut_by_pattern(args.heading)
    elif args.single or args.every is not None:
        split.cut_by_length(args.every)
    lines = split.source.lines
    wrong = [line for line in args.join if line - 1 not in split.cuts]
    wrong += [line for line in args.cut if not (0 < line <= len(lines) and lines[line - 1].strip())]
    if wrong:
        raise UsageError("import.no_such_line", line=wrong[0])
    for line in args.join:
        split.join(line - 1)
    for line in args.cut:
        split.cut(line - 1)
    if not split.chapters():
        if args.yes or not interactive():
            raise NeedsAuthor("import.no_headings", name=args.file.name)
        split.cut_by_length(_ask_until_valid(t("import.ask_length"), "3000", number) or None)
    if args.drop_copies:
        split.set_copies_aside()
    if args.sort:
        split.sort()


def _ask_until_valid(question: str, default: str, read: Callable[[str], T]) -> T:
    while True:
        try:
            return read(ask(question, default))
        except (ArgumentTypeError, UsageError) as error:
            say(str(error))


def _published_through(split: Split, args: Namespace) -> int:
    def place(given: int | str) -> int:
        return importer.place_of(split, given) if isinstance(given, int) else len(split.chapters())

    if args.published is not None or args.yes:
        return place(args.published or 0)
    return _ask_until_valid(t("import.ask_published"), "0", lambda typed: place(_published(typed)))


def _data(split: Split) -> dict[str, Any]:
    return {
        "chapters": [
            {"number": place, "heading": part.name, "line": part.line + 1, "characters": part.characters}
            for place, part in enumerate(split.chapters(), 1)
        ],
        "problems": [{"kind": p.kind, "line": p.line + 1, "message": p.message} for p in split.problems()],
        "warnings": split.source.notes,
    }


def _preview(split: Split, whole: bool) -> str:
    rows = [
        (
            t("import.at_line", line=part.line + 1),
            t(f"import.kind_{part.heading.kind}"),
            shorten(part.heading.text or part.body[:80], 24),
            f"{part.characters:,}",
        )
        for part in split.parts()
    ]
    found = split.problems()
    problems = [f"! {t('import.at_line', line=problem.line + 1)}  {problem.message}" for problem in found]
    if not whole and len(rows) > 3 * _ENDS:
        rows[_ENDS:-_ENDS] = [("…", "", "", "")]
    if not whole and len(problems) > _PROBLEMS:
        problems[_PROBLEMS:] = [t("import.more_problems", count=len(problems) - _PROBLEMS)]
    return "\n".join([table(rows), split.summary(), *problems, *split.source.notes])
