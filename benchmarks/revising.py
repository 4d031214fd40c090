"""Impact, rename and restructuring on a generated book of 2,000 chapters and 5,000 names.

python benchmarks/revising.py [--book GENERATED_BOOK] [--chapters 2000] [--names 5000]

Each impact case edits a chapter by hand, times `impact`, commits the edit, and times it again. The book is
open and its stores are level, as in the IDE. Nothing is kept from one timing to the next by `impact` itself.
"""

import argparse
import shutil
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from generated import HERO, Story, build
from timing import load, scratch

from webnovel_tui.interchange.rows import StateRow
from webnovel_tui.job import Job
from webnovel_tui.text.prose import locate
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import book_change, rename, restructure
from webnovel_tui.workflows.revise.impact import impact

SAMPLES = 20


def clocked(work: Callable[[], object]) -> tuple[float, float]:
    """Wall and CPU milliseconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000


def edit(project: Project, number: int, case: str) -> list[tuple[float, float, int]]:
    book, live = project.book, project.commits.get(number)
    assert live
    original, artifacts = book.text(number), live.artifacts()
    text, facts = original, artifacts.extraction
    quotes = [item.quote for item in (*facts.state_deltas, *facts.accepted_events, *facts.entity_deltas)]
    for quote in {"one fact cut": quotes[number % 7 :][:1], "every fact cut": quotes}.get(case, ()):
        text = text.replace(quote, "")
    if case == "the hero dies":
        hero = book.config.project.protagonist_id
        text += f"\n{HERO}当场死了。\n"
        facts.state_deltas.append(
            StateRow(entity_id=hero, field="status", new="死亡", quote=f"{HERO}当场死了。")
        )
    for section, items in facts.sections():
        setattr(facts, section, [item for item in items if not item.quote or locate(text, item.quote)])
    found = []
    for step in (
        partial(book.write_chapter, number, text, "edit"),
        partial(commit_actions.commit, project, number, artifacts),
    ):
        step()
        found.append((*clocked(partial(impact, project, number)), len(impact(project, number).chapters)))
    book.write_chapter(number, original, "edit")
    commit_actions.undo(project, number)
    return found


def impacts(project: Project) -> None:
    last = project.ledger.latest()
    numbers = [2 + (last - 3) * place // SAMPLES for place in range(SAMPLES)]
    print("| Impact | Median ms | Worst ms | Worst CPU ms | Most chapters affected |\n|---|--:|--:|--:|--:|")
    for case in ("one fact cut", "every fact cut", "the hero dies"):
        for when, runs in zip(
            ("edited", "recommitted"),
            zip(*(edit(project, n, case) for n in numbers), strict=True),
            strict=True,
        ):
            wall, cpu, affected = zip(*runs, strict=True)
            figures = (statistics.median(wall), max(wall), max(cpu), max(affected))
            print(f"| {case}, {when} | {' | '.join(f'{figure:.0f}' for figure in figures)} |", flush=True)


def changes(project: Project) -> None:
    job, last = Job(), project.ledger.latest()

    def renamed() -> None:
        plan = rename.plan(project, HERO, "闻小雪", job)
        rename.rename(project, plan, plan.default_selection(), job)

    print("\n| Change | Seconds | CPU seconds | Undo, seconds |\n|---|--:|--:|--:|")
    for published, name, work in (
        (last - 30, "insert, 30 unpublished", partial(restructure.insert, project, last - 29, job)),
        (last - 30, "rename the hero, 30 unpublished", renamed),
        (0, "insert at chapter 1", partial(restructure.insert, project, 1, job)),
        (0, "rename the hero in every chapter", renamed),
    ):
        project.book.update_config({"published_through": max(published, 0)})
        (wall, cpu), (back, _) = clocked(work), clocked(partial(book_change.undo, project, job))
        print(f"| {name} | {wall / 1000:.1f} | {cpu / 1000:.1f} | {back / 1000:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--book", type=Path, help="copy this book, made by generated.py, instead of building one"
    )
    parser.add_argument("--chapters", type=int, default=2000)
    parser.add_argument("--names", type=int, default=5000)
    parser.add_argument("--only", choices=("impact", "changes"))
    args = parser.parse_args()
    with scratch() as folder:
        root = folder / "book"
        if args.book:
            shutil.copytree(args.book, root, ignore=shutil.ignore_patterns(".git"))
        else:
            build(root, Story(args.chapters, names=args.names))
        with Project.writing(root) as project:
            print(f"{project.ledger.latest()} chapters, {len(project.ledger.roster.entities())} entities\n")
            for name, part in (("impact", impacts), ("changes", changes)):
                if args.only in (None, name):
                    part(project)
    print(f"\n{load()}")


if __name__ == "__main__":
    main()
