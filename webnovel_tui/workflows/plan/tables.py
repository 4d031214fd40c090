"""Adding to a Markdown table in the author's file, and leaving the rest of it as it is."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile

from webnovel_tui.text import markdown
from webnovel_tui.text.numerals import number_in

Cells = Mapping[str, str]


def _line(columns: Iterable[str], cells: Cells) -> str:
    plain = (" ".join(cells.get(column, "").split()) for column in columns)
    return "| " + " | ".join(re.sub("[|｜]", r"\\|", cell) for cell in plain) + " |"


def table(columns: Sequence[str], rows: Iterable[Cells]) -> str:
    head = [f"| {' | '.join(columns)} |", "|" + "---|" * len(columns)]
    return "\n".join([*head, *(_line(columns, row) for row in rows)])


def _cells(head: str, line: str) -> dict[str, str]:
    return next(markdown.tables(f"{head}\n{line}"), {})


def fill(
    text: str,
    heading: str,
    columns: Sequence[str],
    rows: Sequence[Cells],
    *,
    numbered: bool = False,
    force: str = "",
) -> str:
    """Add `rows`, matched by first column. In an existing row, only empty cells and column `force` change.

    With `numbered`, that column is read as a number, and a new row takes its place in order.
    """
    lines, key = text.rstrip().split("\n"), columns[0]
    top = next(
        (at for at, line in enumerate(lines) if markdown.in_table(line) and key in _cells(line, line)), None
    )
    if top is None:
        return fill(
            f"{text.rstrip()}\n\n## {heading}\n\n{table(columns, [])}",
            heading,
            columns,
            rows,
            numbered=numbered,
        )
    head = lines[top]
    own = [cell.strip("* ") for cell in re.split("[|｜]", head.strip().strip("|｜"))]
    body = list(takewhile(markdown.in_table, lines[top + 1 :]))
    end = top + 1 + len(body)
    parsed = [_cells(head, line) for line in body]

    def identity(cells: Cells) -> int | str:
        return number_in(cells.get(key, "")) if numbered else "".join(cells.get(key, "").split())

    known = [identity(cells) for cells in parsed]
    for row in rows:
        wanted = identity(row)
        same = [at for at, found in enumerate(known) if found == wanted]
        if same:
            at = max(same, key=lambda at: sum(map(bool, parsed[at].values())))
            added = {
                c: cell
                for c, cell in row.items()
                if cell and c in own and (c == force or not parsed[at].get(c))
            }
            if parsed[at] | added != parsed[at]:
                parsed[at] |= added
                body[at] = _line(own, parsed[at])
        else:
            later = (at for at, found in enumerate(known) if numbered and int(found) > int(wanted))
            at = next(later, len(body))
            body.insert(at, _line(own, row))
            parsed.insert(at, dict(row))
            known.insert(at, wanted)
    changed = [*lines[: top + 1], *body, *lines[end:]]
    return text if changed == lines and text.endswith("\n") else "\n".join(changed) + "\n"
