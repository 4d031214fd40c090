"""The list of places that `rename` and `replace` show before they change anything."""

from collections.abc import Collection

from webnovel_tui.book.book import Book
from webnovel_tui.cli.output import table
from webnovel_tui.workflows.revise.change_plan import ChangePlan, Occurrence


def as_json(
    book: Book, plan: ChangePlan, chosen: Collection[Occurrence], key: str
) -> list[dict[str, object]]:
    """`key` names the flag that says whether a place changes."""
    return [
        {
            "path": book.paths.relative(one.path),
            "chapter": one.chapter or None,
            "line": one.line,
            "text": f"{one.before}{plan.old}{one.after}",
            "published": one.published,
            "within": one.within,
            key: one in chosen,
        }
        for one in plan.occurrences
    ]


def as_text(plan: ChangePlan, chosen: Collection[Occurrence]) -> str:
    rows = (
        (plan.mark(one, chosen), f"{one.path.stem}:{one.line}", f"{one.before}[{plan.old}]{one.after}")
        for one in plan.occurrences
    )
    return f"{table(rows)}\n{plan.tally(chosen)}".strip()
