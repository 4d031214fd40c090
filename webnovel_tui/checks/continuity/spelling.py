"""Continuity rule for misspelt names: one character or one homophone away from a known name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from webnovel_tui.checks.continuity import grammar
from webnovel_tui.checks.continuity.chapter_context import ChapterContext, passage_as_fact
from webnovel_tui.checks.continuity.grammar import MARKS
from webnovel_tui.checks.finding import Finding
from webnovel_tui.checks.style.marks import HAN
from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import Fact, Introduction
from webnovel_tui.facts.vocabulary import PERSON, entity_type
from webnovel_tui.manuscript.names import lexicon
from webnovel_tui.manuscript.names.lexicon import is_title, surname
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
# A spelling that is used this many times is deliberate.
_ESTABLISHED = 3
# Dictionary frequencies above which a word is common, and very common.
_COMMON, _VERY_COMMON = 50, 2000
_SCENE = 80
_ROLL_REACH = 16


@cache
def _sounds(character: str) -> list[str]:
    """Its pinyin readings, without the differences that many typists ignore (zh/z, ing/in)."""
    return [re.sub("(?<=[zcs])h|(?<=[ie]n)g", "", reading) for reading in readings(character)]


def _sounds_like(typed: str, meant: str) -> bool:
    return _sounds(typed)[0] in _sounds(meant)


def _usual_sounds(name: str, at: int) -> list[str]:
    """A surname has one reading. Any other character of a name may have any of its own."""
    return _sounds(name[at])[:1] if at == 0 else _sounds(name[at])


class _NearNames:
    """Finds near misses of names. Each name is indexed once for each character, with that one as `?`."""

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
        found = []
        for size in self._sizes:
            for start in range(len(words) - size + 1):
                typed = words[start : start + size]
                # One change leaves one end of a long name whole.
                if size > 3 and typed[:2] not in self._ends and typed[-2:] not in self._ends:
                    continue
                for at in range(size):
                    for name in self._names.get(f"{typed[:at]}?{typed[at + 1 :]}", ()):
                        if name[at] != typed[at] and (size > 2 or at or _sounds_like(typed[at], name[at])):
                            found.append((start, name, at))
        return found

    def near(self, text: str) -> Iterator[tuple[int, str, int]]:
        """Each name found with one character changed: its start, the name, and that character's index."""
        for run in _RUN.finditer(text):
            yield from ((run.start() + start, name, at) for start, name, at in self._within(run[0]))


_near_names = lru_cache(1)(_NearNames)


def sounds_of(character: str) -> list[str]:
    """The readings by which this rule takes one character for another. Suggested names keep clear of them."""
    return _sounds(character)


def _frequency(word: str) -> int:
    """The word's dictionary frequency, or 0 for a single character or a personal name."""
    count, tag = dictionary.entry(word) if len(word) > 1 else (0, "")
    return 0 if tag.startswith("nr") else count


def _stands_alone(marked: str, start: int, spelled: str, person: bool, at: int) -> bool:
    """Used as a name would be, and not the halves of two words."""
    before = re.split(f"[^{HAN}{MARKS}]", marked[max(0, start - 8) : start])[-1]
    after = re.split(f"[^{HAN}{MARKS}]", marked[start + len(spelled) :][:8])[0]
    leads = grammar.leads(before)
    opens = leads or before[-1] in lexicon.BEFORE_PERSON + lexicon.BEFORE_PLACE + "了是的会过"
    closes = not after or after[0] in lexicon.ACTS + "的和与是" or grammar.is_predicate(after)
    taken = 0 if leads else _frequency(before[-1] + spelled[0])
    left = taken > _COMMON
    right = after and _frequency(spelled[-1] + after[0]) > _COMMON
    if len(spelled) == 2:
        return bool(opens and closes and not left and not right)
    # In 对方大怒, a very common word has already taken the surname.
    straddles = taken > _VERY_COMMON or (left and at == 0) or (right and at == len(spelled) - 1)
    return not straddles and bool(opens or closes or not person)


def _recently_named(context: ChapterContext, entity: Entity) -> bool:
    """Whether the entity is the protagonist, is new, or is named in this chapter or the last three."""
    texts = (context.text, *(context.recent.get(context.number - back, "") for back in (1, 2, 3)))
    named = any(name in text for text in texts for name in (entity.name, *entity.aliases))
    return named or entity.protagonist or entity.chapter > max(0, context.number - 10)


def _short_name_mistyped(
    context: ChapterContext, entity: Entity, name: str, spelled: str, uses: Counter[str]
) -> bool:
    """Whether a homophone of a two-character name is a typo. Many such names sound alike."""
    if name != entity.name:
        return uses[name] > 1 and not grammar.is_predicate(spelled[1:])
    used = context.text.count(spelled)
    both_in_use = used >= _ESTABLISHED and 0 < uses[name] < used * 3
    return not both_in_use and _recently_named(context, entity)


def _runs_on(spelled: str, at: int, rest: str) -> bool:
    """The changed character begins the next word: 唐婉言谢绝 holds 婉言谢绝."""
    words = (
        spelled[cut:] + rest[:size] for cut in range(1, at + 1) for size in (1, 2, 3) if rest[size - 1 :]
    )
    return at == len(spelled) - 1 and any(len(word) > 2 and _frequency(word) for word in words)


def _among_relatives(text: str, start: int, end: int, family: str) -> bool:
    """Whether the name is in a roll of one family, whose names differ by a character as a rule."""
    neighbours = re.split("[，、,。．：\n]", text[max(0, start - _ROLL_REACH) : end + _ROLL_REACH])
    return sum(each.startswith(family) and len(each) == end - start for each in neighbours) > _ESTABLISHED


def _is_typo(
    context: ChapterContext, entity: Entity, name: str, start: int, at: int, uses: Counter[str]
) -> bool:
    """Whether the text at `start` is probably a typo for `name`. `at` is the character that differs."""
    marked, end = context.story.marked, start + len(name)
    spelled, person = context.text[start:end], entity_type(entity.type) == PERSON
    family = surname(name) if person else ""
    if not _stands_alone(marked, start, spelled, person, at) or is_title(spelled[len(family) :]):
        return False
    if any(start <= each.start < end and entity.id not in each.ids for each in context.mentions):
        return False
    # 留玄德 is a verb and a short name, and whoever is listed beside someone is someone else.
    if at == 0 and person and marked[start + 1] in MARKS and not surname(spelled):
        return False
    if at == len(name) - 1 and marked[end - 2] in MARKS and grammar.starts_predicate(spelled[at]):
        return False
    if re.search(f"{name}[、和与跟比]{spelled}|{spelled}[、和与跟比]{name}", context.text):
        return False
    if family and _among_relatives(context.text, start, end, family):
        return False
    around = marked[max(0, start - 8) : start].rpartition("。")[2] + marked[end : end + 10].partition("。")[0]
    alike = _sounds_like(spelled[at], name[at])
    kin = _KIN.search(marked[max(0, start - 2) : start] if alike else around)
    if person and (kin or _INTRODUCED.search(around)):
        return False
    rest = re.split("[。！？\n”]", marked[end : end + _SCENE])[0]
    if person and not alike and (_PRESENTED.search(rest) or _runs_on(spelled, at, rest)):
        return False
    # 江雨下了一夜 is weather, so such a pair counts as a name only before a human action.
    scenery = len(name) == 2 and spelled[1] in _WEATHER and spelled[0] in "江林山秋夏海夜白"
    if scenery and not grammar.is_human(rest):
        return False
    if alike:
        return len(name) > 2 or (
            person
            and not grammar.is_ordinary(name)
            and _short_name_mistyped(context, entity, name, spelled, uses)
        )
    return name == entity.name and _mistyped(context, entity, start, at)


def _mistyped(context: ChapterContext, entity: Entity, start: int, at: int) -> bool:
    """The stricter test for a changed character that does not sound like the right one."""
    name, end = entity.name, start + len(entity.name)
    spelled = context.text[start:end]
    pairs = (spelled[max(0, at - 1) : at + 1], spelled[at : at + 2])
    if (
        context.text.count(spelled) > 2
        or grammar.starts_predicate(spelled[at])
        or max(map(_frequency, pairs)) > _COMMON
    ):
        return False
    if entity_type(entity.type) != PERSON:
        # The last character of a thing's name says what it is: 白玉镯 is no slip for 白玉簪.
        return name in context.text and 0 < at < len(name) - 1
    # 姨太太 and 金钏儿 are patterns that many names share.
    family = surname(name)
    if (
        any(map(is_title, (name[-2:], name[-1], spelled[-1])))
        or not (family or len(name) > 3)
        or at < len(family)
    ):
        return False
    clause, told = context.story.clause_at(start), context.story.told
    subject = clause and grammar.acts(
        told[clause.start : start], told[end : clause.end], speaks=clause.speaks, ordinary=False
    )
    if len(name) - len(family) > 1:
        return name in context.text or bool(subject and _recently_named(context, entity))
    # Only the surname is shared, so the right name must occur just before, in the same scene.
    sentence = context.text[slice(*clause.sentence)] if clause else ""
    beside = name in context.text[max(0, start - _SCENE) : start] and name not in sentence
    return bool(
        subject
        and beside
        and not dictionary.entry(spelled)[0]
        and _alone_with_surname(context, family, name, spelled)
    )


def _alone_with_surname(context: ChapterContext, family: str, name: str, spelled: str) -> bool:
    """False if others in the chapter share the surname, since it may then name another relative."""
    others = {each.text for each in context.mentions if each.text.startswith(family)} - {name}
    return (
        not others
        and context.text.count(spelled) == 1
        and not any(spelled in text for text in context.recent.values())
    )


def _established(context: ChapterContext, spelled: str) -> bool:
    """Whether the story bible, outline or earlier chapters use this spelling, so that it is no typo."""
    planned = [entry.heading + entry.text for entry in context.book.settings.entries()]
    if any(spelled in text for text in (*planned, context.outline.text if context.outline else "")):
        return True
    if sum(text.count(spelled) for text in context.recent.values()) >= _ESTABLISHED:
        return True
    try:
        with context.ledger.searching(write=False) as store:
            hits = store.search(f'"{spelled}"', before=context.number, kinds=("scene",), limit=_ESTABLISHED)
    except UserError:
        return False  # The search feature reports an unreadable store.
    return sum(hit.text.count(spelled) for hit in hits) >= _ESTABLISHED


def _right_spelling(context: ChapterContext, entity: Entity, name: str) -> Fact:
    for number in sorted(context.recent, reverse=True):
        if name in context.recent[number]:
            return passage_as_fact(number, sentence_with(context.recent[number], name))
    return Introduction(entity.id, name=name, quote=entity.quote, chapter=entity.chapter)


def check(context: ChapterContext) -> Iterator[Finding]:
    roster, marked = context.ledger.roster, context.story.marked
    names, uses = roster.spellings(), Counter(mention.text for mention in context.mentions)
    warned: set[int] = set()
    # A short form that is itself known, such as 砚秋, must not hide the slip in 沉砚秋.
    for start, name, at in sorted(
        _near_names(names).near(context.text), key=lambda each: (-len(each[1]), -uses[each[1]])
    ):
        end = start + len(name)
        spelled = context.text[start:end]
        if spelled in names or marked[start + at] in MARKS or not warned.isdisjoint(range(start, end)):
            continue
        if len(name) == 2 and not uses[name] and not _sounds_like(spelled[at], name[at]):
            continue
        # Only the usual reading counts here: 王 can be read as 与 is, but nobody types it so.
        if spelled[at] in _GRAMMAR and _sounds(spelled[at])[0] not in _usual_sounds(name, at):
            continue
        if len(name) == 2 and not _GRAMMAR.isdisjoint(set(spelled) - set(name)):
            continue
        count, tag = dictionary.entry(spelled)
        if count > (20 if tag.startswith("nr") else 3):
            continue
        entity = next(iter(roster.find(name, context.number)), None)
        if entity and _is_typo(context, entity, name, start, at, uses) and not _established(context, spelled):
            warned.update(range(start, end))
            yield context.warn("near-name", (start, end), _right_spelling(context, entity, name), name=name)
