"""How many planted continuity errors the rules catch, and how many of their warnings are right.

    python benchmarks/continuity_quality.py [--show]
        [--part tuning|held-out|later|blind|blind-2|unseen]

Each file of `continuity_cases/` is a small book: its settings, routes (`from|to|days`), cast
(`type name aliases`) and committed chapters. Under `[wrong]` and `[innocent]`, by kind, each case is the next
chapter: its text, or a table of `text`, `changes` (`who|field|old|new`), `loops` (`step|id|content|due`),
`time`, `place`, `outline`, and `earlier` for one more chapter before it.
A seeded draw sets aside a third of each kind's errors and a third of its look-alikes. Each subfolder is
a part of its own. No rule is tuned on `unseen/`.
"""

import argparse
import json
import random
import tempfile
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from webnovel_tui.book.book import Book
from webnovel_tui.checks.all_rules import check_chapter
from webnovel_tui.checks.finding import Finding
from webnovel_tui.commits.artifacts import Artifacts
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project

CASES = Path(__file__).with_name("continuity_cases")
KINDS = {
    "gone": ("dead-acts", "missing-acts"),
    "rank": ("rank-differs", "rank-falls"),
    "item": ("item-spent", "item-held", "item-lost"),
    "name": ("near-name",),
    "state": ("state-start", "state-unknown", "account-differs", "account-overdrawn", "look-differs"),
    "time": ("time-backwards", "countdown-backwards", "journey-too-fast"),
    "loop": ("loop-overdue", "loop-unopened"),
}
_EVENTS = {
    "open": "open_loop_created",
    "close": "open_loop_closed",
    "promise": "promise_created",
    "paid": "promise_paid_off",
}
Table = dict[str, Any]


class Case(NamedTuple):
    book: str
    kind: str
    wrong: bool
    chapter: Table


def books(folder: Path = CASES) -> dict[str, Table]:
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(folder.glob("*.toml"))}


def parts(shelf: dict[str, Table]) -> dict[str, list[Case]]:
    split: dict[str, list[Case]] = {"tuning": [], "held-out": []}
    for kind in KINDS:
        for label in ("wrong", "innocent"):
            cases = [
                Case(name, kind, label == "wrong", {"text": case} if isinstance(case, str) else case)
                for name, book in shelf.items()
                for case in book[label].get(kind, [])
            ]
            random.Random(f"{kind} {label}").shuffle(cases)
            for place, case in enumerate(cases):
                split["tuning" if place % 3 else "held-out"].append(case)
    return split


def write(project: Project, number: int, chapter: Table, cast: list[str], commit: bool = True) -> None:
    project.book.write_chapter(number, f"# 第{number}章\n\n{chapter['text']}\n", "case")
    outline = project.book.paths.outlines / f"第{number}章.md"
    outline.write_text(f"### 第{number}章：无题\n{chapter.get('outline', '')}\n", encoding="utf-8")
    if not commit:
        return
    loops = [(*loop.split("|"), "")[:4] for loop in chapter.get("loops", [])]
    facts = {
        "entity_deltas": [
            {"type": kind, "name": name, "aliases": aliases} for kind, name, *aliases in map(str.split, cast)
        ],
        "state_deltas": [
            dict(zip(("entity_id", "field", "old", "new"), change.split("|"), strict=True))
            for change in chapter.get("changes", [])
        ],
        "accepted_events": [
            {
                "event_type": _EVENTS[step],
                "subject": slug,
                "payload": {"content": what, "expected_payoff": due},
            }
            for step, slug, what, due in loops
        ],
        "chapter_meta": {"ending": {"time": chapter.get("time", ""), "location": chapter.get("place", "")}},
    }
    commit_actions.commit(project, number, Artifacts(Extraction.model_validate(facts)))


def build(root: Path, source: Table) -> Path:
    book = Book.create(root, {"project": {"title": root.name, "protagonist": source["protagonist"]}})
    (book.paths.settings / "力量体系.md").write_text(source["settings"], encoding="utf-8")
    routes = [route.split("|") for route in source["routes"]]
    world = {"routes": [{"from": a, "to": b, "travel_days": float(days)} for a, b, days in routes]}
    book.paths.world.write_text(json.dumps(world), encoding="utf-8")
    with Project.writing(root) as project:
        for number, chapter in enumerate(source["chapter"], 1):
            write(project, number, chapter, source["cast"] if number == 1 else [])
    return root


def warnings(project: Project, number: int, chapter: Table) -> list[Finding]:
    """Of `chapter` as the one after `number`. The ledger is left as it was."""
    committed = []
    for each in filter(None, (chapter.get("earlier"), chapter)):
        number += 1
        has_facts = bool(each.keys() & {"changes", "loops", "time"})
        write(project, number, each, [], has_facts)
        committed += [number] * has_facts
    found = check_chapter(project.book, project.ledger, number, project.book.text(number))
    for each in committed:
        commit_actions.withdraw(project, each)
    return [finding for finding in found if finding.kind == "continuity"]


def results(shelf: dict[str, Table], cases: list[Case]) -> Iterator[tuple[Case, list[Finding]]]:
    with tempfile.TemporaryDirectory() as scratch:
        for name, source in shelf.items():
            with Project.writing(build(Path(scratch) / name, source)) as project:
                for case in (case for case in cases if case.book == name):
                    yield case, warnings(project, len(source["chapter"]), case.chapter)


def score(shelf: dict[str, Table], cases: list[Case], show: bool = False) -> dict[str, Counter[str]]:
    """An error is caught by a warning of its own kind. Every other warning is false."""
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    for case, found in results(shelf, cases):
        false = [each for each in found if not (case.wrong and each.rule in KINDS[case.kind])]
        caught = len(false) < len(found)
        tally[case.kind].update(errors=case.wrong, innocent=not case.wrong, caught=caught)
        for finding in false:
            tally[next(kind for kind in KINDS if finding.rule in KINDS[kind])]["false"] += 1
        if show and (false or caught != case.wrong):
            print("false " if false else "missed", case.kind, case.chapter, *(f.message for f in false))
    return {kind: tally[kind] for kind in KINDS} | {"all": sum(tally.values(), Counter())}


def report(title: str, tally: dict[str, Counter[str]]) -> None:
    print(f"\n{title}\n| Kind | Errors | Caught | Look-alikes | False warnings | Recall | Precision |")
    print("|---" * 7 + "|")
    for kind, n in ((kind, n) for kind, n in tally.items() if n["errors"]):
        recall, precision = n["caught"] / max(n["errors"], 1), n["caught"] / max(n["caught"] + n["false"], 1)
        counts = " | ".join(str(n[key]) for key in ("errors", "caught", "innocent", "false"))
        print(f"| {kind} | {counts} | {recall:.0%} | {precision:.0%} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--part")
    parser.add_argument("--show", action="store_true", help="print each miss and false warning")
    args = parser.parse_args()
    first = books()
    sets = {part: (first, chosen) for part, chosen in parts(first).items()}
    for part in ("later", "blind", "blind-2", "unseen"):
        shelf = books(CASES / part)
        sets[part] = shelf, [case for chosen in parts(shelf).values() for case in chosen]
    for part, (shelf, chosen) in sets.items():
        if args.part in (None, part):
            report(part, score(shelf, chosen, args.show))
