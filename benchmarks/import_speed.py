"""From a manuscript to the first search result, for the text once and ten times over.

Each step is a new process, as the author would run it. The longer manuscript repeats the chapters under new
numbers, each with a line of its own, so that no two are the same text.

    python benchmarks/import_speed.py MANUSCRIPT WORD
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from webnovel_tui.job import Job
from webnovel_tui.workflows.manuscript.importer import prepare

RUNS = 3


def command(*words: object) -> dict[str, list[object]]:
    arguments = [sys.executable, "-m", "webnovel_tui", *map(str, words), "--json"]
    return dict(json.loads(subprocess.run(arguments, capture_output=True, check=True).stdout))


def searchable(manuscript: Path, word: str) -> tuple[float, float]:
    """Wall time, and CPU time, which a busy machine disturbs less. Windows reports none for the second."""
    with tempfile.TemporaryDirectory() as book:
        start, before = time.perf_counter(), sum(os.times()[2:4])
        command("import", manuscript, book, "--yes")
        if not command("search", word, "--book", book)["hits"]:
            raise SystemExit(f"{word} is not in the manuscript")
        return time.perf_counter() - start, sum(os.times()[2:4]) - before


def main() -> None:
    manuscript, word = Path(sys.argv[1]), sys.argv[2]
    parts = prepare(manuscript, None, Job()).chapters()
    with tempfile.TemporaryDirectory() as folder:
        longer = Path(folder, "longer.txt")
        chapters = (
            f"第{n}章 {part.heading.title}\n{part.body}\n（{n}）\n" for n, part in enumerate(parts * 10, 1)
        )
        longer.write_text("".join(chapters), encoding="utf-8")
        runs = [(*searchable(manuscript, word), *searchable(longer, word)) for _ in range(RUNS)]
    once, once_cpu, tenfold, tenfold_cpu = map(statistics.median, zip(*runs, strict=True))
    characters = sum(part.characters for part in parts)
    print(f"{len(parts)} chapters, {characters:,} characters, median of {RUNS}")
    print(f"the text once: {once:.1f} s ({once_cpu:.1f} s of CPU)")
    print(f"ten times the text: {tenfold:.1f} s ({tenfold_cpu:.1f} s of CPU)")
    print(f"{tenfold / once:.1f} times as long")


if __name__ == "__main__":
    main()
