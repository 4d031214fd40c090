"""Does a run that is killed again and again end like one left alone, and what does it pay twice for?

    python benchmarks/pipeline_kills.py [--chapters 120] [--kills 50] [--seed 1] [--keep FOLDER]

The real program runs against the tests' loopback model, and is killed with SIGKILL. Any difference exits 1.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.night import Night


def compare(folder: Path, chapters: int, kills: int, seed: int) -> bool:
    prompt = f"写一本悬疑长篇，共{chapters}章，每卷{-(-chapters // 3)}章，每章2500字"
    alone = Night(folder / "alone", prompt, period=10).run()
    points = alone.choose_points(kills, seed)
    killed = Night(folder / "killed", prompt, 10, points).run()
    expected, found = alone.book(), killed.book()
    different = sorted(name for name in expected | found if expected.get(name) != found.get(name))
    in_flight, others = killed.repeats()
    strange = len(killed.first_asked.keys() - alone.first_asked.keys())
    rows = {
        "chapters, volumes": f"{len(found['facts'])}, {len({one.volume for one in found['chapters']})}",
        "chapters rewritten": sum(name.endswith(".pre-rewrite.md") for name in found),
        "kills": f"{len(killed.killed_in)} {dict(Counter(killed.killed_in))}",
        "kills by moment": dict(Counter(point.moment for point in points)),
        "calls, left alone": len(alone.requests),
        "calls, killed": len(killed.requests),
        "calls in flight, made again": in_flight,
        "other calls made again": others,
        "prompts that the run left alone never sent": strange,
        "files and answers compared": len(expected),
        "different": different or 0,
    }
    for name, value in rows.items():
        print(f"{name:44}{value}")
    return not (different or others or strange) and len(killed.killed_in) == kills


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("chapters", 120), ("kills", 50), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave both books and their logs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        return int(not compare(args.keep or Path(scratch), args.chapters, args.kills, args.seed))


if __name__ == "__main__":
    sys.exit(main())
