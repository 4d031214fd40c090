"""How well story-bible pages are read, against model-written pages with model-labelled entities.

python benchmarks/bible_quality.py [tuning|held_out] [--mistakes]
"""

import argparse
import tomllib
from collections import Counter
from pathlib import Path

from webnovel_tui.facts.kinds import Alias, Introduction, State
from webnovel_tui.interchange.bible.cards import PageReader
from webnovel_tui.interchange.bible.facts import facts_from

CASES = Path(__file__).with_name("bible_cases")


def score(name: str) -> tuple[Counter[str], list[str]]:
    counts, mistakes = Counter[str](), []

    def tally(kind: str, right: bool, what: str) -> None:
        counts[kind] += 1
        if right:
            counts[f"{kind} right"] += 1
        else:
            mistakes.append(f"{page['path']} {kind}: {what}")

    for page in tomllib.loads((CASES / f"{name}.toml").read_text(encoding="utf-8"))["pages"]:
        facts = facts_from(PageReader(page["path"], page["text"]).cards, {})
        found = {fact.name: fact.type for fact in facts if isinstance(fact, Introduction)}
        wanted = {entity["name"]: entity for entity in page.get("entities", [])}
        for one in found:
            tally("Entities read that are labelled", one in wanted, one)
        for one, entity in wanted.items():
            tally("Labelled entities that are read", one in found, one)
            if one not in found:
                continue
            tally("Of those, with the right type", found[one] == entity["type"], f"{one} {found[one]}")
            states = [fact for fact in facts if isinstance(fact, State) and fact.subject == one]
            for alias in entity.get("aliases", []):
                known = any(
                    isinstance(fact, Alias) and (fact.subject, fact.name) == (one, alias) for fact in facts
                )
                tally("Their aliases", known, alias)
            for attribute, phrase in entity["facts"]:
                holding = [fact.attribute.name for fact in states if phrase in fact.value]
                tally("Their facts that are on the card", bool(holding), f"{one} {phrase}")
                if attribute != "other" and entity["type"] == "角色":
                    tally(
                        "People's facts under the right attribute",
                        attribute in holding,
                        f"{one} {phrase} {holding}",
                    )
    return counts, mistakes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="?", default="held_out")
    parser.add_argument("--mistakes", action="store_true")
    args = parser.parse_args()
    counts, mistakes = score(args.cases)
    for kind in (kind for kind in counts if not kind.endswith(" right")):
        print(f"| {kind} | {counts[f'{kind} right']} of {counts[kind]} |")
    if args.mistakes:
        print(*mistakes, sep="\n")
