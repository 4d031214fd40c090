"""The whole table, on generated books of 500, 2,000 and 5,000 chapters. It takes about ten minutes.

    python benchmarks/scale.py [--chapters 500 2000 5000] [--model FOLDER]

Fused search needs the folder of an ONNX embedding model. Launch, memory and idle CPU need Linux.
"""

import argparse
import gc
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

import steps
import switching
from generated import Story, build
from search_speed import search_times
from timing import load, scratch, timed

from webnovel_tui.facts.attributes import LOCATION
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import brief_step
from webnovel_tui.workflows.write.task import Task

RUNS = 7
# A row's name, its unit, and the most that it may be at a length of book.
ROWS = {
    "commit": ("Commit with projections", "ms", {2000: 250, 5000: 500}),
    "first": ("Commit, the first after opening the book", "ms", {}),
    "recommit": ("Recommit chapter 3", "ms", {2000: 500}),
    "replay": ("Replay", "s", {500: 4}),
    "growth": ("Replay, against 500 chapters", "×", {5000: 12}),
    "brief": ("Context for a chapter", "ms", {2000: 150}),
    "length": ("Context, the longest", "characters", {2000: 6000}),
    "entity": ("Entity as of N", "ms", {2000: 1}),
    "hero": ("Entity as of N, the protagonist", "ms", {}),
    "keyword": ("Keyword search", "ms", {}),
    "fused": ("Fused search", "ms", {2000: 50}),
    "slow": ("Fused search, 95th percentile", "ms", {}),
    "launch": ("Start to an editable chapter", "ms", {}),
    "against": ("Start, against a bare Textual app", "×", {2000: 1.5}),
    switching.CHAPTER: ("Switch chapter", "ms", {5000: 100}),
    switching.CAUGHT_UP: ("Switch chapter, until the panes follow", "ms", {}),
    "pane": ("Switch pane, the slowest", "ms", {5000: 100}),
    "reload": ("Switch to a pane that must load again, the slowest", "ms", {}),
    "status": ("`status` as a whole process", "ms", {2000: 600}),
    "memory": ("Memory with the IDE open", "MB", {2000: 200}),
    "idle": ("Idle CPU", "%", {2000: 1}),
}
_SCALES = {"ms": 1000, "%": 100}
Figures = Iterator[tuple[str, float]]


def writing(project: Project, story: Story) -> Figures:
    """Each new chapter gets its brief and then its commit, so that neither finds the other's answers."""
    briefs, lengths, commits = [], [], []
    for chapter in map(story.chapter, range(story.written + 1, story.written + RUNS + 2)):
        task = Task(project, chapter.number)
        briefs.append(timed(brief_step.build, task))
        lengths.append(len(brief_step.build(task).text))
        project.book.write_chapter(chapter.number, chapter.text, "benchmark")
        commits.append(timed(commit_actions.commit, project, chapter.number, chapter.artifacts()))
        assert set(project.ledger.results(chapter.number).values()) == {"done"}
    yield from (("commit", median(commits[1:])), ("first", commits[0]))
    yield from (("brief", median(briefs[1:])), ("length", max(lengths)))
    early, where = story.chapter(3), project.ledger.get(story.hero.id, LOCATION)
    yield "recommit", median(timed(commit_actions.commit, project, 3, early.artifacts()) for _ in range(RUNS))
    assert project.ledger.get(story.hero.id, LOCATION) == where


def entities(project: Project, story: Story) -> Figures:
    """Its name, aliases and whole state. No chapter is asked about twice."""
    chance, ledger = random.Random(1), project.ledger

    def look_up(entity_id: str, at: int) -> None:
        assert ledger.roster.entity(entity_id, at)
        ledger.state(entity_id, at)

    chapters = chance.sample(range(1, story.written + 1), min(story.written, 200))
    asked = [(chance.choice([one for one in story.named if one.chapter <= at]).id, at) for at in chapters]
    yield "entity", median(timed(look_up, *question) for question in asked)
    yield "hero", median(timed(look_up, story.hero.id, at) for at in chapters)


def status(root: Path) -> None:
    command = [sys.executable, "-m", "webnovel_tui", "status", "--book", str(root)]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def interface(root: Path) -> Figures:
    yield "status", median([timed(status, root) for _ in range(RUNS + 1)][1:])
    if sys.platform == "linux":
        import startup

        bare, ide = startup.launches(root)
        yield from (("launch", ide), ("against", ide / bare))
        yield from zip(("memory", "idle"), startup.at_rest(root), strict=True)
    chapter, loaded, stale = switching.in_a_process(root)
    yield from ((name, chapter[name]) for name in (switching.CHAPTER, switching.CAUGHT_UP))
    yield from (("pane", max(loaded.values())), ("reload", max(stale.values())))


def measure(root: Path, chapters: int, model: str | None) -> Figures:
    build(root, story := Story(chapters))
    gc.freeze()  # The generator's own objects would lengthen every collection.
    yield from interface(root)
    with Project.writing(root) as project:
        yield "replay", median(timed(project.replay) for _ in range(3))
    with Project.writing(root) as project:
        yield from entities(project, story)
    with Project.writing(root) as project:
        yield from writing(project, story)
    with closing(Project.open(root)) as project:
        times = search_times(project, story, model)
    yield from ((name, usual) for name, (usual, _) in times.items())
    if model:
        yield "slow", times["fused"][1]
    shutil.rmtree(root)


def table(figures: dict[int, dict[str, float]]) -> Iterator[str]:
    yield f"| | {' | '.join(f'{size:,}' for size in figures)} | Target |"
    yield "|---" * (len(figures) + 2) + "|"
    for key, (name, unit, limits) in ROWS.items():
        cells = []
        for size, found in figures.items():
            value = found.get(key, 0) * _SCALES.get(unit, 1)
            shown = f"{value:,.0f}" if value >= 20 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"
            cells.append(shown + " **missed**" * (value > limits.get(size, value)) if key in found else "")
        if any(cells):
            wanted = "; ".join(f"{limit:,} at {size:,}" for size, limit in limits.items())
            yield f"| {name} ({unit}) | {' | '.join(cells)} | {wanted} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--chapters", type=int, nargs="+", default=[500, 2000, 5000])
    parser.add_argument("--model", metavar="FOLDER")
    args, figures = parser.parse_args(), {}
    with scratch() as folder:
        for chapters in sorted(args.chapters):
            figures[chapters] = found = dict(measure(folder / "book", chapters, args.model))
            if chapters > 500 and 500 in figures:
                found["growth"] = found["replay"] / figures[500]["replay"]
            print(*table({chapters: found}), load(), "", sep="\n", file=sys.stderr)
        print(*table(figures), "", sep="\n")
        print(*steps.report(steps.early_and_late(folder)), load(), sep="\n")


if __name__ == "__main__":
    main()
