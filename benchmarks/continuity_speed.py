"""The card and the checks, in a generated book of 2,000 chapters and 5,000 names.

    python benchmarks/continuity_speed.py [BOOK]

BOOK is one that generated.py has already made. It is copied first.
"""

import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial

from generated import HERO, Story, build
from timing import load, scratch

from webnovel_tui.checks.all_rules import check_chapter
from webnovel_tui.job import Job
from webnovel_tui.tui.features.cursor.hover import read_cards
from webnovel_tui.workflows.ledger import cards
from webnovel_tui.workflows.project import Project

CHAPTERS, NAMES, SAMPLES = 2000, 5000, 40


def row(title: str, runs: Iterable[Callable[[], object]]) -> None:
    wall, cpu = [], []
    for work in runs:
        started = time.perf_counter(), time.process_time()
        work()
        wall.append((time.perf_counter() - started[0]) * 1000)
        cpu.append((time.process_time() - started[1]) * 1000)
    figures = (statistics.median(wall), sorted(wall)[int(len(wall) * 0.95)], statistics.median(cpu), max(cpu))
    print(f"| {title} | {len(wall)} | " + " | ".join(f"{figure:.1f}" for figure in figures) + " |")


def measure(project: Project) -> None:
    book, ledger = project.book, project.ledger
    last = max(book.chapters())
    texts = {number: book.text(number) for number in range(last - SAMPLES, last + 1)}
    check = partial(check_chapter, book, ledger)
    print(f"{last} chapters, {len(ledger.roster.entities())} entities; {load()}")
    print("| Work | Runs | Median ms | 95th percentile | Median CPU ms | Worst CPU ms |\n" + "|---" * 6 + "|")
    row("All checks, the first of a session", [partial(check, last - SAMPLES, texts.pop(last - SAMPLES))])
    row("All checks, a chapter just opened", (partial(check, number, text) for number, text in texts.items()))
    row("All checks, after an edit", (partial(check, last, texts[last] + "字" * n) for n in range(SAMPLES)))
    names = sorted({m.text for number, text in texts.items() for m in ledger.roster.mentions(text, number)})
    row("Card, each name of those chapters", (partial(read_cards, project, name, 0, last) for name in names))
    # The editor has coloured a chapter's names before any card can open in it.
    opened = (number for number, text in texts.items() if ledger.roster.mentions(text, number))
    row("Card, the protagonist", (partial(read_cards, project, HERO, 0, number) for number in opened))
    row("Completion", (partial(cards.completions, project, n[0], texts[last], last) for n in names[::5]))
    hero = ledger.roster.find(HERO)[0].id
    row("Every mention of the protagonist", [lambda: list(cards.occurrences(project, hero, Job()))])


if __name__ == "__main__":
    with scratch() as folder:
        if len(sys.argv) > 1:
            shutil.copytree(sys.argv[1], folder / "book")
        else:
            build(folder / "book", Story(CHAPTERS, names=NAMES))
        with Project.writing(folder / "book") as opened:
            measure(opened)
