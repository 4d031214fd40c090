"""How often the continuity rules speak about 三国演义, and how often they notice people who really do act.

    python benchmarks/continuity_noise.py NOVEL DICTIONARY [--names 100] [--show]

DICTIONARY is JSON: {"mention": {name: [other names]}, "type": {name: "人名" or another type}}.
The commonest names are entered, with twenty deaths at their true chapters, so every warning counts as noise.
Then the same twenty are declared dead from the start, and chapters before their deaths should draw warnings.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from webnovel_tui.checks.all_rules import check_chapter
from webnovel_tui.checks.finding import Finding
from webnovel_tui.facts.kinds import Alias, Fact, Introduction, State
from webnovel_tui.job import Job
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.manuscript import importer
from webnovel_tui.workflows.project import Project

# Model-labelled.
DEATHS = {
    "孙坚": 7, "董卓": 9, "典韦": 16, "吕布": 19, "袁术": 21, "颜良": 25, "孙策": 29, "袁绍": 32, "郭嘉": 33,
    "刘表": 40, "周瑜": 57, "庞统": 63, "关羽": 77, "曹操": 78, "张飞": 81, "黄忠": 83, "刘备": 85,
    "赵云": 97, "诸葛亮": 104, "司马懿": 108,
}  # fmt: skip
ON_STAGE = 5


def cast(dictionary: Path, text: str, size: int) -> Iterator[Fact]:
    listing = json.loads(dictionary.read_bytes())
    times = Counter({name: sum(map(text.count, {name, *also})) for name, also in listing["mention"].items()})
    for name in {*DEATHS, *(name for name, found in times.most_common(size) if found)}:
        yield Introduction(name, {"人名": "角色", "州名": "地点"}.get(listing["type"][name], "势力"), name)
        yield from (Alias(name, alias) for alias in listing["mention"][name] if alias != name)


def warnings(project: Project) -> Iterator[tuple[int, Finding]]:
    for number in project.book.chapters():
        found = check_chapter(project.book, project.ledger, number, project.book.text(number))
        yield from ((number, finding) for finding in found if finding.kind == "continuity")


def noise(project: Project, dictionary: Path, names: int, show: bool) -> None:
    text = "\n".join(map(project.book.text, project.book.chapters()))
    deaths = (State(name, "status", "死亡", chapter=number) for name, number in DEATHS.items())
    ruling_actions.add(project, [*cast(dictionary, text, names), *deaths])
    found = list(warnings(project))
    for number, finding in found if show else ():
        line = project.book.text(number).split("\n")[finding.line - 1]
        print(number, finding.message, line[max(0, finding.column - 15) : finding.column + 25], sep=" | ")
    rules = dict(Counter(finding.rule for _, finding in found))
    print(f"{len(project.ledger.roster.entities())} names, {count(text):,} characters: {rules}")
    print(f"{len(found) / count(text) * 20_000:.2f} warnings per 20,000 characters")


def times_named(project: Project, name: str, number: int) -> int:
    mentions = project.ledger.roster.mentions(project.book.text(number), number)
    return sum(mention.ids == (name,) for mention in mentions)


def notice(project: Project) -> None:
    ruling_actions.add(project, [State(name, "status", "死亡") for name in DEATHS])
    warned = {(n, name) for n, f in warnings(project) for name in DEATHS if f.message.startswith(name)}
    present = {
        (number, name)
        for name, death in DEATHS.items()
        for fact in project.ledger.appearances(name, death - 1)
        if times_named(project, name, number := fact.chapter) >= ON_STAGE
    }
    print(f"declared dead while alive and named {ON_STAGE}+ times in a chapter:", end=" ")
    print(f"noticed in {len(warned & present)} of {len(present)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("novel", type=Path)
    parser.add_argument("dictionary", type=Path)
    parser.add_argument("--names", type=int, default=100)
    parser.add_argument("--show", action="store_true", help="print each warning")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, split = Path(scratch) / "book", importer.prepare(args.novel, None, Job())
        importer.make_book(split, root, importer.Details("三国演义"), Job())
        with Project.writing(root) as opened:
            noise(opened, args.dictionary, args.names, args.show)
            notice(opened)
