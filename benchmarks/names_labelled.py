"""Name discovery against excerpts that people have labelled.

    python benchmarks/names_labelled.py FOLDER

FOLDER holds NAME.txt and NAME.json: {"people": [...], "places": [...], "factions": [...]}.

Each excerpt is read as a book of its own, and every proposal counts, doubtful or not. A proposal is right if
a label has exactly its text and kind. A mention belongs to the longest label that covers it. Such labels
include common nouns (父亲, 房间), so recall is also given without those that jieba lists as ordinary words.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from webnovel_tui.job import Job
from webnovel_tui.manuscript.names.discover import discover
from webnovel_tui.text import dictionary
from webnovel_tui.text.name_finder import NameFinder

KINDS = {"person": "people", "place": "places", "faction": "factions"}
PROPER_TAGS = ("nr", "nrt", "nrfg", "ns", "nt", "nz")


def is_common_noun(label: str) -> bool:
    count, tag = dictionary.entry(label)
    return count > 0 and tag not in PROPER_TAGS


def measure(folder: Path) -> None:
    hits: Counter[tuple[str, str]] = Counter()
    totals: Counter[tuple[str, str]] = Counter()
    for path in sorted(folder.glob("*.txt")):
        text = path.read_text(encoding="utf-8")
        labels = json.loads(path.with_suffix(".json").read_bytes())
        finder = NameFinder([label for key in KINDS.values() for label in labels[key]])
        mentions = Counter(label for _, label in finder.longest(text))
        found = discover({1: text}, [], Job())
        for kind, key in KINDS.items():
            proposed, labelled = {name.name for name in found if name.kind == kind}, set(labels[key])
            frequent = {label for label in labelled if mentions[label] >= 3}
            proper = {label for label in labelled if not is_common_noun(label)}
            groups = {
                "precision": proposed,
                "recall, 3+ mentions, less common nouns": frequent & proper,
                "recall, 3+ mentions, raw": frequent,
                "recall, any mentions, less common nouns": proper,
                "recall, any mentions, raw": labelled,
            }
            for figure, group in groups.items():
                hits[key, figure] += len(group & proposed & labelled)
                totals[key, figure] += len(group)
    for (key, figure), total in totals.items():
        right = hits[key, figure]
        print(f"{key:9}{figure:41}{right:4} of {total:<4}{right / max(total, 1):5.0%}")


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
