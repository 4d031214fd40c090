"""How well the rules read statuses and common nouns, and catch leaks, looks and balances.

python benchmarks/memory_quality.py [first|second] [--show]
"""

import argparse
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from webnovel_tui.book.book import Book
from webnovel_tui.checks.all_rules import check_chapter
from webnovel_tui.commits.artifacts import Artifacts
from webnovel_tui.facts.common_nouns import is_common
from webnovel_tui.facts.life_and_condition import plain_fate
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project

CASES = Path(__file__).with_name("memory_cases")
RULES = {"leaks": "secret-leak", "looks": "look-differs", "balances": "account-differs"}
Case = dict[str, Any]


def record(kind: str, case: Case) -> dict[str, Any]:
    """What the book knows on entering the case's chapter."""
    people = {"entities_new": [{"name": name} for name in case["people"]]}
    if kind == "leaks":
        secret = {"content": case["secret"], "keywords": case["keywords"], "known_by": case["knowers"]}
        return people | {"secrets": [secret]}
    if kind == "looks":
        return people | {
            "state_deltas": [{"entity_id": case["who"], "field": "外貌", "new": case["recorded"]}]
        }
    return people | {
        "accounts": [{"entity_id": case["who"], "unit": case["unit"], "balance": case["balance"]}]
    }


def answers(name: str) -> Iterator[tuple[str, Case, object, object]]:
    """Each case with its kind, the right answer and ours. An empty answer means nothing to report."""
    cases = tomllib.loads((CASES / f"{name}.toml").read_text(encoding="utf-8"))
    for case in cases["statuses"]:
        yield "statuses", case, case["fate"], plain_fate(case["text"]) or ""
    for case in cases["nouns"]:
        yield "nouns", case, case["common"], is_common(case["name"], case["type"])
    with tempfile.TemporaryDirectory() as scratch:
        book = Book.create(Path(scratch) / "book", {"project": {"title": name}})
        book.write_chapter(1, "开篇。", "benchmark")
        with Project.writing(book.root) as project:
            for kind, rule in RULES.items():
                for case in cases[kind]:
                    commit_actions.commit(
                        project, 1, Artifacts(Extraction.model_validate(record(kind, case)))
                    )
                    found = check_chapter(project.book, project.ledger, 2, case["text"])
                    wrong = bool(case.get("wrong") or case.get("leaker"))
                    yield kind, case, wrong, any(finding.rule == rule for finding in found)


def score(name: str, show: bool = False) -> dict[str, Counter[str]]:
    tally: dict[str, Counter[str]] = {}
    for kind, case, wanted, given in answers(name):
        right = given == wanted
        counts = {"wanted": bool(wanted), "right": bool(wanted) and right, "false": bool(given) and not right}
        tally.setdefault(kind, Counter()).update(counts, cases=1)
        if show and not right:
            print(kind, "false" if given else "missed", repr(given), *case.values())
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("name", nargs="?", default="second")
    parser.add_argument("--show", action="store_true", help="print each miss and false answer")
    args = parser.parse_args()
    for kind, n in score(args.name, args.show).items():
        print(f"{kind}: {n['right']} of {n['wanted']} found, {n['false']} false, in {n['cases']} cases")
