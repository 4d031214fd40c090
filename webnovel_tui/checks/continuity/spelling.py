"""A name is one character or one homophone away from a known one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from webnovel_tui.checks.continuity import grammar
from webnovel_tui.checks.continuity.chapter_context import ChapterContext, passage
from webnovel_tui.checks.continuity.grammar import MARKS
from webnovel_tui.checks.finding import Finding
from webnovel_tui.checks.style.marks import HAN
from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import Fact, Introduction
from webnovel_tui.facts.vocabulary import PERSON, entity_type
from webnovel_tui.manuscript.names import lexicon
from webnovel_tui.manuscript.names.classifier import is_title, surname
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text import dictionary
from webnovel_tui.text.prose import sentence_with
from webnovel_tui.text.words import readings

_RUN = re.compile(f"[{HAN}]{{2,}}")
_LONGEST = 6
_INTRODUCED = re.compile(
    "叫(?![了起道住])|名[为唤曰]|唤作|姓|，字|自称|改名|化名|同[族宗门名]|写成|念成|名字是"
)
_KIN = re.compile("(?<!师)[兄弟姐妹哥父]|[母侄孙]|儿子|女儿|之[子女]|[长次幼皇][子女]")
# The rest of the sentence says who this is, as one does for a newcomer.
_PRESENTED = re.compile(
    "^是(?!被|从|在)|这位|此人|[，—]是|新来的|今年.{1,3}岁|自我介绍|[堂表胞幼][兄弟姐妹哥]|哥哥|弟弟|姐姐|妹妹|.家[这那的]"
)
_WEATHER = "雨雪雾水鱼霜潮云花"
_GRAMMAR = lexicon.NEVER_INSIDE | set("不也和与从向为以之于一二两三几上下里中来出等兵军家府氏某老太更最")
_ESTABLISHED = 3
_SCENE = 80


@cache
def _sounds(character: str) -> list[str]:
    """Without the differences that many typists do not make."""
    return [re.sub("(?<=[zcs])h|(?<=[ie]n)g", "", reading) for reading in readings(character)]


def _sounds_like(typed: str, meant: str) -> bool:
    return _sounds(typed)[0] in _sounds(meant)


class _Gaps:
    """Each name under every spelling of it with one character left open."""

    def __init__(self, names: frozenset[str]) -> None:
        self._names: dict[str, list[str]] = defaultdict(list)
        usable = sorted(name for name in names if len(name) <= _LONGEST and _RUN.fullmatch(name))
        for name in usable:
            for at in range(len(name)):
                self._names[f"{name[:at]}?{name[at + 1 :]}"].append(name)
        self._sizes = sorted(set(map(len, usable)))
        self._ends = {end for name in usable if len(name) > 3 for end in (name[:2], name[-2:])}
        # Typing changes one run of characters, and leaves the rest of the chapter cached.
        self._within = lru_cache(4096)(self._scan)

    def _scan(self, words: str) -> list[tuple[int, str, int]]:
        return [
            (start, name, at)
            for size in self._sizes
            for start in range(len(words) - size + 1)
            # One change leaves one end of a long name whole.
            if size <= 3
            or words[start : start + 2] in self._ends
            or words[start : start + size][-2:] in self._ends
            for at in range(size)
            for name in self._names.get(
                f"{words[start : start + at]}?{words[start + at + 1 : start + size]}", ()
            )
            if name[at] != words[start + at] and (size > 2 or at or _sounds_like(words[start + at], name[at]))
        ]

    def near(self, text: str) -> Iterator[tuple[int, str, int]]:
        """Where a name stands with one character changed: its start, the name, and which character."""
        for run in _RUN.finditer(text):
            yield from ((run.start() + start, name, at) for start, name, at in self._within(run[0]))


_gaps = lru_cache(1)(_Gaps)


def _common(word: str) -> int:
    count, tag = dictionary.entry(word) if len(word) > 1 else (0, "")
    return 0 if tag.startswith("nr") else count


def _stands_alone(marked: str, start: int, spelled: str, person: bool, at: int) -> bool:
    """Used as a name would be, and not the halves of two words."""
    before = re.split(f"[^{HAN}{MARKS}]", marked[max(0, start - 8) : start])[-1]
    after = re.split(f"[^{HAN}{MARKS}]", marked[start + len(spelled) :][:8])[0]
    leads = grammar.leads(before)
    opens = leads or before[-1] in lexicon.BEFORE_PERSON + lexicon.BEFORE_PLACE + "了是的会过"
    closes = not after or after[0] in lexicon.ACTS + "的和与是" or grammar.is_predicate(after)
    taken = 0 if leads else _common(before[-1] + spelled[0])
    left = taken > 50
    right = after and _common(spelled[-1] + after[0]) > 50
    if len(spelled) == 2:
        return bool(opens and closes and not left and not right)
    # In 对方大怒, a very common word has already taken the surname.
    straddles = taken > 2000 or (left and at == 0) or (right and at == len(spelled) - 1)
    return not straddles and bool(opens or closes or not person)


def _on_stage(case: ChapterContext, entity: Entity) -> bool:
    """Named in this chapter or the last few, and so on the author's mind."""
    texts = (case.text, *(case.recent.get(case.number - back, "") for back in (1, 2, 3)))
    named = any(name in text for text in texts for name in (entity.name, *entity.aliases))
    return named or entity.protagonist or entity.chapter > max(0, case.number - 10)


def _short_slip(case: ChapterContext, entity: Entity, name: str, spelled: str, times: Counter[str]) -> bool:
    """Many people's two-character names sound alike."""
    if name != entity.name:
        return times[name] > 1 and not grammar.is_predicate(spelled[1:])
    both_in_use = (
        times[name] and (used := case.text.count(spelled)) >= _ESTABLISHED and times[name] < used * 3
    )
    return not both_in_use and _on_stage(case, entity)


def _runs_on(spelled: str, at: int, rest: str) -> bool:
    """The changed character begins the next word: 唐婉言谢绝 holds 婉言谢绝."""
    words = (
        spelled[cut:] + rest[:size] for cut in range(1, at + 1) for size in (1, 2, 3) if rest[size - 1 :]
    )
    return at == len(spelled) - 1 and any(len(word) > 2 and _common(word) for word in words)


def _plausible(
    case: ChapterContext, entity: Entity, name: str, start: int, at: int, times: Counter[str]
) -> bool:
    marked, end = case.story.marked, start + len(name)
    spelled, person = case.text[start:end], entity_type(entity.type) == PERSON
    family = surname(name) if person else ""
    if not _stands_alone(marked, start, spelled, person, at) or is_title(spelled[len(family) :]):
        return False
    if any(start <= each.start < end and entity.id not in each.ids for each in case.mentions):
        return False
    # 留玄德 is a verb and a short name, and whoever is listed beside someone is someone else.
    if at == 0 and family and marked[start + 1] in MARKS and not surname(spelled):
        return False
    if at == len(name) - 1 and marked[end - 2] in MARKS and grammar.starts_predicate(spelled[at]):
        return False
    if re.search(f"{name}[、和与跟比]{spelled}|{spelled}[、和与跟比]{name}", case.text):
        return False
    around = marked[max(0, start - 8) : start].rpartition("。")[2] + marked[end : end + 10].partition("。")[0]
    alike = _sounds_like(spelled[at], name[at])
    kin = _KIN.search(marked[max(0, start - 2) : start] if alike else around)
    if person and (kin or _INTRODUCED.search(around)):
        return False
    rest = re.split("[。！？\n”]", marked[end : end + _SCENE])[0]
    if person and not alike and (_PRESENTED.search(rest) or _runs_on(spelled, at, rest)):
        return False
    # 江雨下了一夜: a surname that is also a noun, before another, needs a person's deed.
    scenery = len(name) == 2 and spelled[1] in _WEATHER and spelled[0] in "江林山秋夏海夜白"
    if scenery and not grammar.is_human(rest):
        return False
    if alike:
        return len(name) > 2 or (
            person and not grammar.is_ordinary(name) and _short_slip(case, entity, name, spelled, times)
        )
    return name == entity.name and _mistyped(case, entity, start, at)


def _mistyped(case: ChapterContext, entity: Entity, start: int, at: int) -> bool:
    """With no likeness of sound, it takes more to tell a slip from someone else's name."""
    name, end = entity.name, start + len(entity.name)
    spelled = case.text[start:end]
    pairs = (spelled[max(0, at - 1) : at + 1], spelled[at : at + 2])
    if case.text.count(spelled) > 2 or grammar.starts_predicate(spelled[at]) or max(map(_common, pairs)) > 50:
        return False
    if entity_type(entity.type) != PERSON:
        # The last character of a thing's name says what it is: 白玉镯 is no slip for 白玉簪.
        return name in case.text and 0 < at < len(name) - 1
    # 姨太太 and 金钏儿 are patterns that many names share.
    family = surname(name)
    if (
        any(map(is_title, (name[-2:], name[-1], spelled[-1])))
        or not (family or len(name) > 3)
        or at < len(family)
    ):
        return False
    clause, told = case.story.clause_at(start), case.story.told
    subject = clause and grammar.acts(
        told[clause.start : start], told[end : clause.end], speaks=clause.speaks, ordinary=False
    )
    if len(name) - len(family) > 1:
        return name in case.text or bool(subject and _on_stage(case, entity))
    # Only the surname is shared, so it must take over from the right name in mid-scene.
    sentence = case.text[slice(*clause.sentence)] if clause else ""
    beside = name in case.text[max(0, start - _SCENE) : start] and name not in sentence
    return bool(
        subject
        and beside
        and not dictionary.entry(spelled)[0]
        and _alone_with_surname(case, family, name, spelled)
    )


def _alone_with_surname(case: ChapterContext, family: str, name: str, spelled: str) -> bool:
    """In a chapter about a whole clan, one more of them is no surprise."""
    others = {each.text for each in case.mentions if each.text.startswith(family)} - {name}
    return (
        not others
        and case.text.count(spelled) == 1
        and not any(spelled in text for text in case.recent.values())
    )


def _established(case: ChapterContext, spelled: str) -> bool:
    """The book has used this spelling on purpose, so it names someone else."""
    planned = [entry.heading + entry.text for entry in case.book.settings.entries()]
    if any(spelled in text for text in (*planned, case.outline.text if case.outline else "")):
        return True
    if sum(text.count(spelled) for text in case.recent.values()) >= _ESTABLISHED:
        return True
    try:
        with case.ledger.searching(write=False) as store:
            hits = store.search(f'"{spelled}"', before=case.number, kinds=("scene",), limit=_ESTABLISHED)
    except UserError:
        return False  # Searching reports a store that cannot be read.
    return sum(hit.text.count(spelled) for hit in hits) >= _ESTABLISHED


def _right_spelling(case: ChapterContext, entity: Entity, name: str) -> Fact:
    for number in sorted(case.recent, reverse=True):
        if name in case.recent[number]:
            return passage(number, sentence_with(case.recent[number], name))
    return Introduction(entity.id, name=name, quote=entity.quote, chapter=entity.chapter)


def check(case: ChapterContext) -> Iterator[Finding]:
    roster, marked = case.ledger.roster, case.story.marked
    names, times = roster.spellings(), Counter(mention.text for mention in case.mentions)
    warned: set[int] = set()
    # A short form that is itself known, such as 砚秋, must not hide the slip in 沉砚秋.
    for start, name, at in sorted(
        _gaps(names).near(case.text), key=lambda each: (-len(each[1]), -times[each[1]])
    ):
        end = start + len(name)
        spelled = case.text[start:end]
        if spelled in names or marked[start + at] in MARKS or not warned.isdisjoint(range(start, end)):
            continue
        if len(name) == 2 and not times[name] and not _sounds_like(spelled[at], name[at]):
            continue
        if spelled[at] in _GRAMMAR and not _sounds_like(spelled[at], name[at]):
            continue
        if len(name) == 2 and not _GRAMMAR.isdisjoint(set(spelled) - set(name)):
            continue
        count, tag = dictionary.entry(spelled)
        if count > (20 if tag.startswith("nr") else 3):
            continue
        entity = next(iter(roster.find(name, case.number)), None)
        if entity and _plausible(case, entity, name, start, at, times) and not _established(case, spelled):
            warned.update(range(start, end))
            yield case.warn("near-name", (start, end), _right_spelling(case, entity, name), name=name)
