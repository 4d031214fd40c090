"""What keeping the book safe costs at 2,000 chapters: reconciling, Step 6, the second copy and a restore.

python benchmarks/safety.py [--chapters N]
"""

import argparse
import gc
import statistics
import subprocess
import sys
from pathlib import Path

from generated import AHEAD, Story, build
from timing import load, scratch, timed

from webnovel_tui.job import Job
from webnovel_tui.workflows.backup import backup, restore, second_copy
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.recover import versions

_RUNS = 9
_REBUILT = (".git/", ".webnovel/", "meta/resource_ledger.json", ".story-system/.lock")
# In a new process, so that nothing is remembered from an earlier look.
_OPENING = """
import sys, time
from pathlib import Path
from webnovel_tui.workflows.project import Book, Job, reconcile
book = Book(Path(sys.argv[1]))
start = time.perf_counter()
reconcile(book, Job())
print(time.perf_counter() - start)
"""


def opening(root: Path) -> float:
    runs = (subprocess.check_output([sys.executable, "-c", _OPENING, root]) for _ in range(_RUNS))
    return statistics.median(map(float, runs))


def own_files(root: Path) -> dict[str, bytes]:
    names = (path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())
    return {name: (root / name).read_bytes() for name in names if not name.startswith(_REBUILT)}


def measure(folder: Path, chapters: int) -> dict[str, float]:
    story, job = Story(chapters), Job()
    root = build(folder / "book", story, backed_up=True, stepped=True)
    times = {"Reconciling an unchanged book": opening(root)}
    with Project.writing(root) as project:
        book, steps, copies = project.book, [], []
        gc.freeze()
        times["The first second copy"] = timed(second_copy.update, book, job)
        for number in range(chapters + 1, chapters + AHEAD + 1):
            chapter = story.chapter(number)
            book.write_chapter(number, chapter.text, "benchmark")
            commit_actions.commit(project, number, chapter.artifacts())
            steps.append(timed(backup.back_up, book, number))
            copies.append(timed(second_copy.update, book, job))
        times["Step 6"] = statistics.median(steps[1:])
        times["The second copy after Step 6"] = statistics.median(copies[1:])
        times["A chapter's history"] = timed(versions.of_number, book, 5, job)
    with Project.writing(root) as project:
        copy = second_copy.update(project.book, job)
    times["Restoring"] = timed(restore.restore, copy.path, folder / "restored", job)
    assert own_files(folder / "restored") == own_files(root), "The restored files differ."
    for number, file in reversed(book.chapters().items()):
        if number > chapters - 100:
            file.path.rename(file.path.with_name(f"第{number + 1:04d}章{file.path.name[6:]}"))
    times["Following 110 chapters renumbered by hand"] = timed(lambda: Project.open(root).close())
    return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--chapters", type=int, default=2000)
    with scratch() as place:
        for name, seconds in measure(place, parser.parse_args().chapters).items():
            print(f"{name}: {seconds * 1000:,.0f} ms")
    print("The restored files are byte-identical.", load(), sep="\n")
