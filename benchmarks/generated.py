"""A seeded book of any length, with its outlines, settings and commits.

    python benchmarks/generated.py FOLDER [--chapters 2000] [--names 5000] [--backup]

The prose is common words drawn by their frequency, so it costs what Chinese costs and means nothing.
Each chapter states 5 entity changes, 3 state changes and 4 events, in 3 scenes, and quotes each.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import VOLUME_LENGTH
from webnovel_tui.commits.artifacts import Artifacts
from webnovel_tui.commits.commit import WRITERS, build_commit
from webnovel_tui.contracts.refresh import refresh
from webnovel_tui.facts.vocabulary import ITEM, PERSON, PLACE
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.storage import files
from webnovel_tui.text import dictionary
from webnovel_tui.workflows.backup import backup
from webnovel_tui.workflows.project import Project

HERO = "闻小满"
# Outlined and not yet written.
AHEAD = 10
_SURNAMES = "赵钱孙李周吴郑王冯陈褚卫蒋沈韩杨朱秦尤许何吕施张孔曹严华魏陶姜戚谢邹喻柏窦苏潘葛范彭鲁韦苗"
_GIVEN = "砚棠珩昭岚澈翊晏璟芷蘅荻笙筠蔚霁烬溯汐潋漪岫峤崧骁翎鸢鹤麟螭瑾瑜琮璇玥绮绾缨蕖菡茗萱棣楠桓弈"
_ENDINGS = {PERSON: "", ITEM: "剑灯印镜鼎珠", PLACE: "城山谷渡寺", "势力": "宗门帮阁"}
_RANKS = ("叩石", "牵脉", "借火", "照夜", "移山", "问天")
_TIES = ("师徒", "盟友", "仇敌", "债主", "同门", "故交")
_STRANDS = ("quest", "quest", "quest", "fire", "constellation")
_HOOKS = ("危机钩", "悬念钩", "渴望钩")


@dataclass
class Named:
    id: str
    name: str
    type: str
    chapter: int
    # Each alias, with the chapter that gave it.
    aliases: dict[str, int] = field(default_factory=dict)


class Said(NamedTuple):
    """The story's own record, for checking the product against. A later one of a `key` replaces it."""

    chapter: int
    # state, holds, loop, rule, bible, secret or account
    kind: str
    key: str
    about: str
    # Empty when a loop has closed.
    words: str


@dataclass
class Chapter:
    number: int
    title: str
    text: str
    outline: str
    extraction: dict[str, Any]

    def artifacts(self) -> Artifacts:
        return Artifacts(Extraction.model_validate(self.extraction))


@cache
def _vocabulary() -> tuple[list[str], list[int]]:
    """The commonest words of jieba's dictionary, less proper nouns, and their running frequencies."""
    rows = re.findall(r"^([一-鿿]+) (\d{3,}) (?!n[rstz]|j)", dictionary.listing(), re.MULTILINE)
    return [word for word, _ in rows], list(accumulate(int(count) for _, count in rows))


class Story:
    """`names` people, things and places enter over `chapters`, at most four a chapter. By default, one.

    `sentences` replaces the made-up prose. `full` adds secrets, accounts and a larger story bible.
    """

    def __init__(
        self,
        chapters: int,
        names: int | None = None,
        *,
        seed: int = 1,
        length: int = 3000,
        sentences: list[str] | None = None,
        full: bool = False,
    ) -> None:
        self.full, self._balances = full, Counter[str]()
        self.written, self._length, self._chance = chapters, length, random.Random(seed)
        self._pace = min((chapters if names is None else names) / max(chapters, 1), 4)
        self.hero = Named("wenxiaoman", HERO, PERSON, 0)
        self.named, self.said = [self.hero], list[Said]()
        self._of: dict[str, list[Named]] = defaultdict(list, {PERSON: [self.hero]})
        self._taken, self._open = {HERO}, list[Said]()
        self._values: dict[tuple[str, str], str] = {}
        self._nouns = [word for word in _vocabulary()[0] if len(word) == 2]
        pool = min(40_000, 200 * (chapters + 1))
        self._sentences = sentences or [self._sentence() for _ in range(pool)]
        self._chapters: list[Chapter] = []

    def chapter(self, number: int) -> Chapter:
        """The story goes on past `chapters`, for whoever wants to commit the next."""
        while len(self._chapters) < number:
            self._chapters.append(self._next(len(self._chapters) + 1))
        return self._chapters[number - 1]

    def phrase(self, words: int) -> str:
        return "".join(self._chance.choices(self._nouns, k=words))

    def _sentence(self) -> str:
        chance, (words, weights) = self._chance, _vocabulary()
        clauses = (chance.choices(words, cum_weights=weights, k=chance.randint(3, 7)) for _ in range(2))
        sentence = "，".join(map("".join, clauses))
        return f"“{sentence}？”" if chance.random() < 0.2 else f"{sentence}。"

    def _name(self, kind: str) -> str:
        """Many differ by one character, and a short one is often the start of a longer."""
        pick = self._chance.choice
        while True:
            if kind == PERSON:
                name = pick(_SURNAMES) + pick(_GIVEN) + pick(_GIVEN) * (self._chance.random() < 0.85)
            else:
                name = pick(_GIVEN) + pick(_GIVEN) + pick(_ENDINGS.get(kind, "客翁君"))
            if name not in self._taken:
                self._taken.add(name)
                return name

    def _some(self, kind: str) -> Named:
        """Mostly one who entered lately, sometimes one of the first, and sometimes any."""
        known, luck = self._of[kind], self._chance.random()
        return self._chance.choice(known[-20:] if luck < 0.6 else known[:12] if luck < 0.75 else known)

    def _next(self, number: int) -> Chapter:
        chance, quotes = self._chance, list[str]()

        def quoted(sentence: str, **fact: Any) -> dict[str, Any]:
            quotes.append(sentence)
            return fact | {"quote": sentence}

        entities = [quoted(sentence, **delta) for sentence, delta in self._entrances(number)]
        cast = list({one.id: one for one in (self.hero, *(self._some(PERSON) for _ in range(4)))}.values())
        while len(entities) < 5:
            sentence, delta = self._amendment(number, cast, len(entities))
            entities.append(quoted(sentence, **delta))
        place = self._some(PLACE)
        states = [quoted(sentence, **delta) for sentence, delta in self._changes(number, cast, place)]
        events = [
            quoted(sentence, event_type=kind, subject=subject, payload=payload)
            for sentence, kind, subject, payload in self._events(number, cast)
        ]
        extras = self._secrets_and_money(number, cast, quoted) if self.full else {}
        title, hook = self.phrase(1), self.phrase(5)
        lines = [f"# 第{number}章 {title}", "", *self._prose(quotes, cast)]
        third, ids = len(lines) // 3, [one.id for one in cast]
        scenes = [
            {"index": n + 1, "start_line": 3 + n * third, "end_line": min(2 + (n + 1) * third, len(lines))}
            | {"location": place.name, "summary": chance.choice(self._sentences), "characters": ids}
            for n in range(3)
        ]
        extraction = {
            "source": "model",
            **extras,
            "entity_deltas": entities,
            "state_deltas": states,
            "accepted_events": events,
            "entities_appeared": [{"id": one.id, "type": PERSON, "mentions": [one.name]} for one in cast],
            "scenes": scenes,
            "summary_text": "".join(quotes[5:]),
            "handoff": chance.choice(self._sentences),
            "dominant_strand": chance.choice(_STRANDS),
            "chapter_meta": {
                "hook": {"type": chance.choice(_HOOKS), "content": hook, "strength": "medium"},
                "ending": {"time": f"第{number}日夜", "location": place.name},
            },
        }
        outline = self.outline(number, title, [one.name for one in (*cast, place)])
        return Chapter(number, title, "\n".join(lines) + "\n", outline, extraction)

    def outline(self, number: int, title: str, names: list[str]) -> str:
        goal = "，".join(name + self.phrase(2) for name in names)
        fields = {"目标": goal, "阻力": self.phrase(6), "代价": self.phrase(5), "时间锚点": f"第{number}日"}
        fields |= {"Strand": "quest", "钩子": self.phrase(5), "CEN": f"{HERO} | 听见 | {self.phrase(2)}"}
        return f"### 第 {number} 章：{title}\n\n" + "".join(f"- {k}: {v}\n" for k, v in fields.items())

    def _entrances(self, number: int) -> list[tuple[str, dict[str, Any]]]:
        kinds = [PERSON, ITEM, PLACE] if number == 1 else []
        due = min(int(number * self._pace) - len(self.named) + 1, 4) - len(kinds)
        found = []
        for kind in kinds + self._chance.choices(list(_ENDINGS), (6, 2, 1, 1), k=max(due, 0)):
            one = Named(f"e{len(self.named)}", self._name(kind), kind, number)
            self.named.append(one)
            self._of[kind].append(one)
            delta = {"entity_id": one.id, "entity_type": kind, "payload": {"name": one.name}, "tier": "次要"}
            desc = self.phrase(4)
            found.append((f"{one.name}是{desc}。", delta | {"desc": desc}))
        return found

    def _amendment(self, number: int, cast: list[Named], place: int) -> tuple[str, dict[str, Any]]:
        one, other = cast[-1 - place % len(cast)], self._some(PERSON)
        if place == 4 and len(one.aliases) < 2 and len(self._taken) < 2 * len(self.named) < 9000:
            one.aliases[alias := self._name("alias")] = number
            return f"{one.name}人称{alias}。", {"entity_id": one.id, "aliases": [alias]}
        if place == 3 and other is not one:
            tie = self._chance.choice(_TIES)
            delta = {"from_entity": one.id, "to_entity": other.id, "relationship_type": tie}
            return f"{one.name}与{other.name}成了{tie}。", delta
        desc = self.phrase(4)
        return f"{one.name}如今{desc}。", {"entity_id": one.id, "payload": {"name": one.name}, "desc": desc}

    def _changes(self, number: int, cast: list[Named], place: Named) -> list[tuple[str, dict[str, Any]]]:
        chance = self._chance
        changes = (
            (self.hero, "location", place.name),
            (chance.choice(cast), chance.choice(("health", "identity")), self.phrase(3)),
            (cast[-1], chance.choice(("心结", "心事", "目标")), self.phrase(3)),
        )
        self.said += [Said(number, "state", f"{one.id} {key}", one.id, new) for one, key, new in changes]
        rows = []
        for one, key, new in changes:
            old, self._values[one.id, key] = self._values.get((one.id, key), ""), new
            rows.append(
                (f"{one.name}到了{new}。", {"entity_id": one.id, "field": key, "old": old, "new": new})
            )
        return rows

    def _events(self, number: int, cast: list[Named]) -> list[tuple[str, str, str, dict[str, Any]]]:
        """About one loop in five is never closed, and every fourth chapter states a rule."""
        chance, one, item, owner = self._chance, cast[-1], self._some(ITEM), self._chance.choice(cast)
        loop = Said(number, "loop", f"loop{number}", one.id, f"{one.name}为何{self.phrase(4)}")
        opening = {"content": loop.words, "expected_payoff": number + chance.randint(5, 200)}
        held = {"artifact_id": item.id, "name": item.name, "owner": owner.id}
        events = [
            (f"{loop.words}？", "open_loop_created", loop.key, opening),
            (f"{item.name}落到{owner.name}手里。", "artifact_obtained", item.id, held),
        ]
        self.said += [loop, Said(number, "holds", item.id, owner.id, item.name)]
        if self._open and chance.random() < 0.8:
            old = self._open.pop(chance.randrange(max(len(self._open) - 15, 0), len(self._open)))
            self.said.append(old._replace(chapter=number, words=""))
            events.append((f"{old.words}，有了答案。", "open_loop_closed", old.key, {"content": old.words}))
        self._open.append(loop)
        if number % 4 == 0:
            about = self._some(chance.choice((PERSON, ITEM, PLACE)))
            rule = Said(number, "rule", f"rule{number}", about.id, f"{about.name}不得{self.phrase(4)}")
            self.said.append(rule)
            events.append((f"{rule.words}。", "world_rule_revealed", rule.key, {"rule_content": rule.words}))
        while len(events) < 4:
            who, rank = chance.choice(cast), f"{chance.choice(_RANKS)}{chance.randint(1, 9)}层"
            self.said.append(Said(number, "state", f"{who.id} realm", who.id, rank))
            events.append((f"{who.name}破入{rank}。", "power_breakthrough", who.id, {"to": rank}))
        return events

    def _secrets_and_money(self, number: int, cast: list[Named], quoted: Any) -> dict[str, Any]:
        """Someone is paid in every second chapter, and every tenth has a secret about one of its cast."""
        one, other = self._chance.choice(cast), self._chance.choice(cast)
        found = {}
        if number % 2 == 0:
            change = self._chance.randint(2, 90)
            amount = {"change" if one.id in self._balances else "balance": change}
            self._balances[one.id] += change
            self.said.append(
                Said(number, "account", f"{one.id} 灵石", one.id, f"灵石：{self._balances[one.id]}")
            )
            found["accounts"] = [
                quoted(f"{one.name}得了{change}块灵石。", entity_id=one.id, unit="灵石", **amount)
            ]
        if number % 10 == 0:
            secret = Said(number, "secret", f"secret{number}", one.id, f"{one.name}其实{self.phrase(3)}")
            self.said.append(secret)
            found["secrets"] = [
                quoted(f"{secret.words}。", id=secret.key, content=secret.words, known_by=[other.id])
            ]
        return found

    def _prose(self, quotes: list[str], cast: list[Named]) -> list[str]:
        chance, paragraphs = self._chance, [*quotes, "".join(f"{one.name}来了。" for one in cast)]
        room = self._length - sum(map(len, paragraphs))
        while room > 0:
            opening = f"{chance.choice(cast).name}说：" * (chance.random() < 0.4)
            paragraphs.append(opening + "".join(chance.choices(self._sentences, k=chance.randint(1, 4))))
            room -= len(paragraphs[-1])
        chance.shuffle(paragraphs)
        return [line for paragraph in paragraphs for line in (f"　　{paragraph}", "")][:-1]


def build(root: Path, story: Story, *, backed_up: bool = False, stepped: bool = False) -> Path:
    """Every chapter is committed and projected. The next few are outlined.

    `stepped` adds the contracts and the review report that Steps 1-6 leave for each chapter.
    """
    info = {"title": "灯税", "genre": "仙侠", "genre_label": "仙侠", "protagonist": HERO}
    settings = {"project": info | {"protagonist_id": story.hero.id}, "targets": {"chapter_characters": 3000}}
    book = Book.create(root, settings)
    numbers = range(1, story.written + 1)
    with Project.writing(root) as project:
        project.book.identities.assign(numbers)
        names = {}
        for chapter in map(story.chapter, numbers):
            names |= {one.id: one.name for one in story.named[len(names) :]}
            _commit(project, chapter, names)
        _plan(book, story)
        for number in numbers if stepped else ():
            refresh(book, number)
            files.write_text(book.paths.report(number), f"# 第{number}章审查报告\n", durable=False)
        project.router.sync(quiet=True)
        project.chapters()  # Fills the cache of lengths, as the first opening would.
        if backed_up:
            backup.back_up(project.book, story.written)
    return root


def _commit(project: Project, chapter: Chapter, names: dict[str, str]) -> None:
    """The record that `committing.commit` leaves, without a projection after each chapter."""
    book, number, artifacts = project.book, chapter.number, chapter.artifacts()
    files.write_text(book.paths.prose / f"第{number:04d}章-{chapter.title}.md", chapter.text, durable=False)
    used = re.findall(r"'(\w+)'", str(chapter.extraction))
    artifacts.extraction.names = {one: names[one] for one in used if one in names}
    sha = project.commits.keep_text(chapter.text, durable=False)
    made = build_commit(
        number, book.config.default_volume(number), artifacts, text_sha256=sha, origin="model"
    )
    made.meta.chapter_id, made.meta.revision = book.chapter_id(number), 1
    made.projection_status = dict.fromkeys(WRITERS, "done")
    project.commits.rewrite(made, durable=False)


def _plan(book: Book, story: Story) -> None:
    cards = [
        f"## {one.name}\n\n- 性情：{story.phrase(8)}\n" for one in story.named[:60] if one.type == PERSON
    ]
    for one in story.named[1::4] if story.full else ():
        label = "来历" if one.type == PERSON else "限制"
        story.said.insert(0, said := Said(0, "bible", f"{one.id} {label}", one.id, story.phrase(6)))
        cards.append(f"## {one.name}\n\n- 类别：{one.type}\n- {label}：{said.words}\n")
    files.write_text(book.paths.settings / "人物.md", "\n".join(["# 人物\n", *cards]))
    files.write_text(book.paths.settings / "力量体系.md", f"# 力量体系\n\n- 等级体系：{' → '.join(_RANKS)}\n")
    outlines = [story.chapter(number).outline for number in range(1, story.written + AHEAD + 1)]
    for volume, first in enumerate(range(0, len(outlines), VOLUME_LENGTH), 1):
        text = "\n".join([f"# 第 {volume} 卷\n", *outlines[first : first + VOLUME_LENGTH]])
        files.write_text(book.volume_file(volume, "详细大纲"), text, durable=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--chapters", type=int, default=2000)
    parser.add_argument("--names", type=int)
    parser.add_argument("--backup", action="store_true", help="also make the book's git repository")
    args = parser.parse_args()
    print(build(args.folder, Story(args.chapters, args.names), backed_up=args.backup))
