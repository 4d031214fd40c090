"""Reads an outline, in fields or in free prose, as the clauses that say what is to happen in its chapter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from webnovel_tui.book.outlines import Outline, parse_fields
from webnovel_tui.facts.kinds import Fact
from webnovel_tui.facts.vocabulary import PERSON, entity_type
from webnovel_tui.manuscript.names import lexicon
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text import markdown

# Each name is replaced by one character from Unicode's private area, so that a pattern can say "any name".
NAME = "[\ue000-\uf8ff]"
_FIRST_MARK = 0xE000
# Fields that list, forbid, ask or classify. The others say what happens.
_NOT_EVENTS = {
    "forbidden_zones",
    "key_entities",
    "chapter_end_open_question",
    "time_anchor",
    "chapter_span",
    "time_gap",
    "countdown",
    "hook_type",
    "hook_strength",
    "strand",
    "antagonist_tier",
}
_NOT_EVENTS_LABEL = re.compile("禁|不[要能得许]|避免|备注|背景|前情|回顾|回忆|闪回|人物|角色|实体|道具")
_FLASHBACK = re.compile("闪回|倒叙|插叙|回忆|前传|番外|梦境|[年月]前")
_SENTENCE = re.compile(r"[^。！？!?；;]+[？?]?")
_CLAUSE_BREAK = re.compile(rf"[，,：:（）()]|\s[-—]+\s|——|(?<!{NAME})、|、(?!{NAME})")
_SPEECH = re.compile("“[^”]*”|「[^」]*」")
# What follows one of these in its sentence is remembered, dreamt, supposed or feigned.
_UNREAL = re.compile(
    "回[忆想顾]|[想记忆]起|记得|[怀思想]念|追[忆思]|闪回|梦|幻[境象觉影]|恍惚|当[年初日时]|那[年天夜晚]|生前|临[终死]|曾经?|[年月天日]前"
    "|遗[书言信]|信[里中上]|留影|[残亡鬼阴]魂|魂魄|虚影|如果|要是|倘?若|假[如扮装]|万一|冒充|[扮装][成作]|仿佛|以为|谎称|传[说闻言]|听说"
)
# What follows one of these in its sentence is news, which may be of something long past.
_REPORTED = re.compile(
    "得知|获悉|知道|发[现觉]|查[明出到清]|揭[开穿露晓示发]|[承自供指招]认|坦白|交代|告[诉知]|透露|[说道]出|[讲提说]起|讲述|怀疑"
    "|证[实明]|[认看算猜]出|原来|真相[是，]|因为?|明白|意识到|想[通到]|确认|指[出控]"
)
# Just before a verb, these say that it does not happen here.
_NOT_HAPPENING = re.compile(
    "[没未不别勿]|无[法从力]|难以|险些|差[一]?点|几乎|[已早]|阻止|防|怕|免得|瞒|拒绝|后悔|本[想该可]|自从"
)


class Conflict(NamedTuple):
    """`cause` names its strings in locales/outdated.toml, which `name` and `what` fill."""

    cause: str
    clause: "Clause"
    fact: Fact
    name: str = ""
    what: str = ""


@dataclass(frozen=True)
class Clause:
    # The index of its line in the outline, and the key of the field that holds it, if any.
    index: int
    field: str
    # With each name replaced by its mark. A node, `who | action | object`, is one clause without its bars.
    words: str
    # The part of its sentence that comes before it.
    lead: str
    # A node's three cells, or nothing for prose.
    cells: tuple[str, ...] = ()

    def is_reported(self, position: int) -> bool:
        return bool(_REPORTED.search(self.lead + self.words[:position]))

    def happens(self, position: int) -> bool:
        """Whether the verb at `position` is something that takes place in this chapter."""
        return not (_NOT_HAPPENING.search(self.words[:position]) or self.is_reported(position))


class Names:
    """The marks that stand for names, as of a chapter. An entity's name and aliases share one mark."""

    def __init__(self, ledger: Ledger, at: int) -> None:
        self._roster, self._at = ledger.roster, at
        self._marks: dict[tuple[str, ...], str] = {}
        self._ids: dict[str, tuple[str, ...]] = {}

    def mark(self, text: str) -> str:
        text = re.sub(NAME, " ", text)
        for mention in reversed(self._roster.mentions(text, self._at)):
            # A title such as 师父 may mean someone else by now.
            if mention.text in lexicon.TITLES and mention.text != self._roster.name(mention.ids[0], self._at):
                continue
            mark = self._marks.setdefault(mention.ids, chr(_FIRST_MARK + len(self._marks)))
            self._ids[mark] = mention.ids
            text = text[: mention.start] + mark + text[mention.end :]
        return text

    def entity(self, mark: str) -> Entity | None:
        """None for a name that several bear, since any finding on it would be a guess."""
        ids = self._ids.get(mark, ())
        return self._roster.entity(ids[0], self._at) if len(ids) == 1 else None

    def person(self, mark: str) -> Entity | None:
        entity = self.entity(mark)
        return entity if entity and entity_type(entity.type) == PERSON else None

    def spelled(self, marked: str) -> str:
        return re.sub(NAME, lambda found: self._roster.name(self._ids[found[0]][0], self._at), marked)


class Reading:
    """An outline beside the ledger as of chapter `at`."""

    def __init__(self, ledger: Ledger, at: int, outline: Outline, planned: str) -> None:
        """`planned` is what the outlines of the unwritten chapters before it say will happen."""
        self.ledger, self.at, self.outline = ledger, at, outline
        self.names = Names(ledger, at)
        self._planned = planned
        self.clauses = [] if _is_flashback(outline) else list(self._clauses())

    def _clauses(self) -> Iterator[Clause]:
        for index, field, value in event_lines(self.outline):
            for sentence in _SENTENCE.findall(self.names.mark(_SPEECH.sub("“”", value))):
                if sentence.endswith(("？", "?")):
                    continue
                cells = tuple(cell.strip() for cell in re.split("[|｜]", sentence))
                if len(cells) == 3:
                    if not _UNREAL.search(sentence):
                        yield Clause(index, field, "".join(cells), "", cells)
                    continue
                lead = ""
                for words in filter(None, map(str.strip, _CLAUSE_BREAK.split(sentence))):
                    if _UNREAL.search(words):
                        break
                    yield Clause(index, field, words, lead)
                    lead += f"{words}，"

    def plans_to(self, entity: Entity, cue: re.Pattern[str]) -> bool:
        """Whether this outline, or an unwritten one before it, has the entity and `cue` in one sentence."""
        called = (entity.name, *entity.aliases)
        return any(
            any(name in sentence for name in called) and cue.search(sentence)
            for sentence in re.split("[。\n]", f"{self._planned}\n{events_of(self.outline)}")
        )

    def doer(self, clause: Clause, position: int) -> Entity | None:
        """Who does the verb at `position`, where the words leave no doubt."""
        before = clause.words[:position]
        if not re.search(NAME, before):
            # 林风闭关三日，学会剑诀 has its subject in the first clause.
            before = clause.lead + before
        people = [mark for mark in re.findall(NAME, before) if self.names.person(mark)]
        # In 林风从赵虎口中得知, the second person is only the source.
        sources = re.findall(f"[从向跟随]({NAME})", before)
        if people and re.match(f"{people[0]}(?![的之])", before) and set(people[1:]) <= set(sources):
            helps_another = re.search("[让教帮助令使逼带]", before)
            return None if helps_another else self.names.person(people[0])
        if not before and clause.field == "goal":
            return self._viewpoint()
        return None

    def _viewpoint(self) -> Entity | None:
        if named := self.outline.value("viewpoint"):
            return self.names.person(self.names.mark(named))
        return self.ledger.roster.protagonist(self.at)


def _is_flashback(outline: Outline) -> bool:
    heading = outline.text.partition("\n")[0] if outline.text.startswith(("#", "*")) else outline.title
    return bool(_FLASHBACK.search(f"{heading} {outline.value('time_anchor')} {outline.value('time_gap')}"))


def event_lines(outline: Outline) -> Iterator[tuple[int, str, str]]:
    """Each line that says what happens: its index, its field's key if any, and its words without a label."""
    field, skipping, depth = "", False, 0
    for index, line in enumerate(outline.text.split("\n")):
        indent, value = len(line) - len(line.lstrip()), markdown.unbullet(line)
        if not value:
            continue
        label, after_label = markdown.labelled(line) or ("", value)
        if is_heading := value.startswith("#"):
            label, after_label = value.strip("#* "), ""
        key = next(iter(parse_fields(f"{label}: x")), "") if label else ""
        if key or is_heading or (label and _NOT_EVENTS_LABEL.search(label)):
            field, value = key, after_label
            skipping = key in _NOT_EVENTS or (not key and index > 0 and bool(_NOT_EVENTS_LABEL.search(label)))
            # A label with nothing after it heads a list, whose items need not be indented.
            depth = indent if after_label else -1
        elif indent <= depth:
            field, skipping = "", False
        if value and not skipping:
            yield index, field, value


def events_of(outline: Outline) -> str:
    return "\n".join(value for _, _, value in event_lines(outline))
