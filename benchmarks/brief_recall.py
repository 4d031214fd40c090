"""How many of the facts that an outline touches reach its brief, against the last ten summaries.

    python benchmarks/brief_recall.py [--chapters 2000] [--seed 1]

An outline names the protagonist, its chapter's own cast and place, and three of the first fifth's people and
things; by an alias half the time. It touches what then holds about each: every kind of fact in `KINDS`.
The truth is the generator's own record. Around it lie replaced states, closed loops, names that differ
by one character, and every later chapter, already committed.
"""

import argparse
import random
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

from generated import Named, Said, Story, build
from timing import scratch

from webnovel_tui.storage import files
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import brief_step
from webnovel_tui.workflows.write.task import Task

KINDS = {"state": "States", "holds": "Possessions", "loop": "Open loops", "rule": "Rules"}
KINDS |= {"bible": "Story bible entries", "secret": "Secrets", "account": "Accounts"}
# Summaries and passages of prose tell the past, so a fact found only there is not counted for the brief.
_RETOLD = ("- 第", "- 上一章", "- 本卷")


@dataclass
class Score:
    touched: Counter[str] = field(default_factory=Counter)
    in_brief: Counter[str] = field(default_factory=Counter)
    in_summaries: Counter[str] = field(default_factory=Counter)
    future: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    budget: int = 0

    @property
    def recall(self) -> float:
        """Each kind of fact has the same weight, however many there are of it."""
        return mean(self.in_brief[kind] / self.touched[kind] for kind in KINDS.values() if self.touched[kind])


def _cast(story: Story, number: int, chance: random.Random) -> list[Named]:
    known = [one for one in story.named if one.chapter < number]
    extraction = story.chapter(number).extraction
    ids = {seen["id"] for seen in extraction["entities_appeared"]}
    own = [one for one in known if one.id in ids or one.name == extraction["scenes"][0]["location"]]
    early = [one for one in known if one.chapter <= story.written // 5 and one not in own]
    return own + chance.sample(early, 3)


def _called(one: Named, number: int, chance: random.Random) -> str:
    aliases = [alias for alias, given in one.aliases.items() if given < number]
    return chance.choice(aliases) if aliases and chance.random() < 0.5 else one.name


def _stated(lines: list[str], name: str, said: Said) -> bool:
    return any(name in line and said.words in line for line in lines)


def _from_the_future(story: Story, number: int, text: str) -> list[str]:
    """Later words that are in `text`, and that no earlier words contain."""
    names = [(name, at) for one in story.named for name, at in {one.name: one.chapter, **one.aliases}.items()]
    dated = [*names, *((said.words, said.chapter) for said in story.said)]
    dated += [(story.chapter(n).extraction["summary_text"], n) for n in range(number, story.written + 1)]
    earlier = "\n".join(words for words, chapter in dated if chapter < number)
    return [words for words, chapter in dated if chapter >= number and words in text and words not in earlier]


def judge(
    score: Score, story: Story, number: int, cast: list[Named], brief: str, summaries: list[str]
) -> None:
    names, ids = {one.id: one.name for one in story.named}, {one.id for one in cast}
    past = [said for said in story.said if said.chapter < number]
    now, old = {said.key: said for said in past}, story.written * 3 // 4
    lines = [line for line in brief.splitlines() if line.startswith("- ") and not line.startswith(_RETOLD)]
    for said in now.values():
        if said.words and {said.about, said.key} & ids:
            rows = ["All", KINDS[said.kind]]
            rows += ["Of the protagonist" if said.about == story.hero.id else "Of everyone else"]
            rows += [f"At least {old:,} chapters old"] * (number - said.chapter >= old)
            score.touched.update(rows)
            score.in_brief.update(rows * _stated(lines, names[said.about], said))
            score.in_summaries.update(rows * _stated(summaries, names[said.about], said))
    # The next outlines are plans, which the brief gives on purpose. Later facts must not be there.
    told = "\n".join(line for line in brief.splitlines() if not line.startswith("- 后面的安排"))
    score.future += _from_the_future(story, number, told)
    for said in past:
        if said.about in ids and said.words and said[3:] != now[said.key][3:]:
            # Under the heading of whoever it was about, since one line may name two people for other reasons.
            own = [
                line for line in lines if said.kind == "loop" or line.startswith(f"- {names[said.about]}：")
            ]
            if any(re.search(f"{said.words}(?!\\d)", line) for line in own):
                score.replaced.append(said.words)
    score.lengths.append(len(brief))


def measure(root: Path, story: Story, briefs: int, seed: int = 1) -> Score:
    """On chapters of the book's last fifth."""
    score, chance = Score(), random.Random(seed)
    with Project.writing(root) as project:
        score.budget = project.book.config.targets.brief_characters
        for number in chance.sample(range(story.written * 4 // 5, story.written + 1), briefs):
            cast = _cast(story, number, chance)
            outline = story.outline(number, "试", [_called(one, number, chance) for one in cast])
            files.write_text(project.book.paths.outlines / f"第{number}章.md", outline, durable=False)
            summaries = [row.summary for row in project.ledger.recent(number - 1, 10)]
            judge(score, story, number, cast, brief_step.build(Task(project, number)).text, summaries)
    return score


def report(score: Score) -> None:
    print("| Facts | Touched | In the brief | In the last ten summaries |\n|---|---|---|---|")
    first = ["All", *KINDS.values()]
    for row in [*first, *sorted(score.touched.keys() - set(first))]:
        total = score.touched[row]
        ours, theirs = score.in_brief[row] / total, score.in_summaries[row] / total
        print(f"| {row} | {total:,} | {ours:.1%} | {theirs:.1%} |")
    lengths = score.lengths
    print(f"\nWith each kind weighted alike: {score.recall:.1%}")
    print(f"\n{len(lengths)} briefs of {min(lengths):,} to {max(lengths):,} characters, of {score.budget:,}")
    print(f"From the future: {len(score.future)}. Replaced or closed, but stated: {len(score.replaced)}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--chapters", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with scratch() as folder:
        told = Story(args.chapters, seed=args.seed, full=True)
        report(measure(build(folder / "book", told), told, args.chapters // 20, args.seed))
