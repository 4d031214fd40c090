"""A stage's overview, as a Markdown page."""

from collections.abc import Iterable, Sequence

from webnovel_tui.text.prose import shorten


def page(title: str, paragraphs: Iterable[str], columns: str, rows: Iterable[Sequence[object]]) -> bytes:
    """`columns` are separated by |."""
    heads = columns.split("|")
    table = [
        "| " + " | ".join(shorten(str(cell), 200).replace("|", "｜") for cell in row) + " |"
        for row in (heads, ["---"] * len(heads), *rows)
    ]
    return "\n\n".join([f"# {title}", *paragraphs, "\n".join(table) + "\n"]).encode()
