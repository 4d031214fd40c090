"""`search`: ranked passages, and setting up search by meaning."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial

from webnovel_tui.book.book import Book
from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result, confirm
from webnovel_tui.errors import Cancelled, UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections.search import embedder
from webnovel_tui.projections.search.store import Hit
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.search import book_search

_MODEL_FLAGS = {"model": "NAME", "mirror": "URL", "folder": "DIR"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", metavar="TEXT", help=t("search.arg_text"))
    parser.add_argument("--before", type=number, metavar="N", help=t("search.arg_before"))
    parser.add_argument("--in", dest="scope", choices=book_search.SCOPES, help=t("search.arg_in"))
    parser.add_argument("--limit", type=number, default=20, metavar="N", help=t("search.arg_limit"))
    parser.add_argument("--keywords", action="store_true", help=t("search.arg_keywords"))
    parser.add_argument("--semantic", choices=("on", "off"), help=t("search.arg_semantic"))
    for flag, shape in _MODEL_FLAGS.items():
        parser.add_argument(f"--{flag}", metavar=shape, help=t(f"search.{flag}"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))


def run(args: Namespace, job: Job) -> Result:
    text = " ".join(args.text).strip()
    changes = {
        flag: value for flag, value in vars(args).items() if flag in _MODEL_FLAGS and value is not None
    }
    if changes and args.semantic != "on":
        raise UsageError("search.needs_semantic")
    if not (text or args.semantic):
        raise UsageError("search.no_text")
    if args.semantic:
        result = _switch_on(args, changes, job) if args.semantic == "on" else _switch_off()
        if not text:
            return result
    root = find_book(args.book)
    # The model loads first, so that the book is locked only for a moment.
    model_ready = not args.keywords and _succeeds(book_search.load_model, job)
    with Project.reading(root, job, hold=True) as project:
        finder = book_search.BookSearch(project, job)
        finder.refresh()
        semantic = model_ready and _succeeds(partial(_embedded_count, finder, job), job)
        hits = finder.search(
            text,
            before=args.before,
            kinds=book_search.SCOPES.get(args.scope),
            limit=args.limit,
            meaning=semantic,
        )
        shown = "\n".join(_shown(project.book, hit) for hit in hits)
    data = {"hits": [_hit_data(hit) for hit in hits], "semantic": semantic}
    return Result(data, shown or t("search.nothing"))


def _hit_data(hit: Hit) -> dict[str, object]:
    passage = {"chapter": hit.chapter, "text": hit.text, "kind": hit.kind, "id": hit.id, "parent": hit.parent}
    match = {"path": hit.path, "line": hit.line, "spans": hit.spans, "score": hit.score, "exact": hit.exact}
    return passage | match


def _shown(book: Book, hit: Hit) -> str:
    text, spans = hit.excerpt(100)
    for start, end in reversed(spans):
        text = f"{text[:start]}【{text[start:end]}】{text[end:]}"
    line = t("search.line", line=hit.line) if hit.line else ""
    heading = " · ".join(filter(None, (book_search.place_of(book, hit), t(f"search.kind_{hit.kind}"), line)))
    return f"{heading}\n    {' '.join(text.split())}"


def _succeeds(step: Callable[[], object], job: Job) -> bool:
    """Turn a failure of the embedding model into a warning, since keyword search still works."""
    try:
        return bool(step())
    except UserError as error:
        job.warn(str(error))
        return False


def _embedded_count(finder: book_search.BookSearch, job: Job) -> int:
    done, total = finder.coverage()
    if done < total:
        job.warn(t("search.behind", done=done, total=total))
    return done


def _switch_on(args: Namespace, changes: dict[str, str], job: Job) -> Result:
    if "model" in changes:  # The saved folder holds the previous model.
        changes = {"folder": ""} | changes
    choice = embedder.chosen().model_copy(update=changes)
    with Project.writing(find_book(args.book), job) as project:
        if not (choice.folder or choice.present or confirm(book_search.consent(choice), args.yes)):
            raise Cancelled
        book_search.agree(choice, job)
        finder = book_search.BookSearch(project, job)
        finder.refresh()
        embedded = finder.embed()
        _, total = finder.coverage()
    data = {"hits": [], "semantic": True, "model": choice.name, "embedded": embedded, "passages": total}
    return Result(data, t("search.embedded", model=choice.name, count=embedded, total=total))


def _switch_off() -> Result:
    book_search.decline()
    return Result({"hits": [], "semantic": False}, t("search.switched_off"))
