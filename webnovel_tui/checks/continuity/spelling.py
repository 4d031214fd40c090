"""A name is one character or one homophone away from a known one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from webnovel_tui.book import dictionary
from webnovel_tui.book.text import sentence_with
from webnovel_tui.checks.continuity import grammar
from webnovel_tui.checks.continuity.absent import is_ordinary
from webnovel_tui.checks.continuity.case import Case, passage
from webnovel_tui.checks.continuity.grammar import MARKS
from webnovel_tui.checks.finding import Finding
from webnovel_tui.checks.style.marks import HAN
from webnovel_tui.commits.facts import Fact
from webnovel_tui.commits.vocabulary import PERSON
from webnovel_tui.errors import UserError
from webnovel_tui.manuscript.names import lexicon
from webnovel_tui.manuscript.names.judge import is_title, surname
from webnovel_tui.projections.roster import Entity

_RUN = re.compile(f"[{HAN}]{{2,}}")
_LONGEST = 6
_INTRODUCED = re.compile(
    "叫|名[为唤字曰]|唤作|姓|字|自称|改名|化名|[兄弟姐妹哥]|[儿父母侄孙]|之[子女]|[长次幼皇][子女]|同[族宗门名]|写成|念成"
)
_GRAMMAR = lexicon.NEVER_INSIDE | set("不也和与从向为以之于一二两三几上下里中来出等兵军家府氏某老小太更最")
_ESTABLISHED = 3


@cache
def _readings(character: str) -> list[str]:
    """Commonest first. Without tones, and without the differences that many typists do not make."""
    from pypinyin import Style, pinyin

    readings = pinyin(character, style=Style.NORMAL, heteronym=True)[0]
    return [re.sub("(?<=[zcs])h|(?<=[ie]n)g", "", reading) for reading in readings]


def _sounds_like(typed: str, meant: str) -> bool:
    """A name may use a character's second reading, as 曾 and 珩 do."""
    return _readings(typed)[0] in _readings(meant)[:2]


@lru_cache(2)
def _by_gap(names: frozenset[str]) -> dict[str, list[str]]:
    """Each name under every spelling of it with one character left open."""
    found = defaultdict(list)
    for name in sorted(names):
        if len(name) <= _LONGEST and _RUN.fullmatch(name):
            for at in range(len(name)):
                found[f"{name[:at]}?{name[at + 1 :]}"].append(name)
    return dict(found)


def _near(text: str, names: frozenset[str]) -> Iterator[tuple[int, str, int]]:
    """Where a name stands with one character changed: its start, the name, and which character."""
    gaps = _by_gap(names)
    sizes = sorted({len(name) for name in names if 1 < len(name) <= _LONGEST})
    for run in _RUN.finditer(text):
        words = run[0]
        for size in sizes:
            for start in range(len(words) - size + 1):
                piece = words[start : start + size]
                for at in range(size):
                    for name in gaps.get(f"{piece[:at]}?{piece[at + 1 :]}", ()):
                        yield run.start() + start, name, at


def _common(word: str) -> int:
    count, tag = dictionary.entry(word) if len(word) > 1 else (0, "")
    return 0 if tag.startswith("nr") else count


def _stands_alone(marked: str, start: int, spelled: str, person: bool, at: int) -> bool:
    """Used as a name would be, and not the halves of two words."""
    before = re.split(f"[^{HAN}{MARKS}]", marked[max(0, start - 8) : start])[-1]
    after = re.split(f"[^{HAN}{MARKS}]", marked[start + len(spelled) :][:8])[0]
    opens = grammar.leads(before) or before[-1] in lexicon.BEFORE_PERSON + lexicon.BEFORE_PLACE + "了是的会过"
    closes = not after or after[0] in lexicon.ACTS + "的和与是" or grammar.is_predicate(after)
    left = before and not grammar.leads(before) and _common(before[-1] + spelled[0]) > 50
    right = after and _common(spelled[-1] + after[0]) > 50
    if len(spelled) == 2:
        return bool(opens and closes and not left and not right)
    straddles = (left and at == 0) or (right and at == len(spelled) - 1)
    return not straddles and bool(opens or closes or not person)


def _short_slip(case: Case, entity: Entity, name: str, spelled: str, times: Counter[str]) -> bool:
    """Many people's two-character names sound alike, so the right one must be on the author's mind."""
    if name != entity.name:
        return times[name] > 1 and not grammar.is_predicate(spelled[1:])
    names = (name, *entity.aliases)
    here = any(times[each] for each in names)
    lately = any(each in case.recent.get(case.number - back, "") for back in (1, 2, 3) for each in names)
    if here and case.text.count(spelled) >= _ESTABLISHED > times[entity.name] / case.text.count(spelled):
        return False
    return here or lately or entity.protagonist or entity.chapter > max(0, case.number - 10)


def _plausible(case: Case, entity: Entity, name: str, start: int, at: int, times: Counter[str]) -> bool:
    marked, end = case.story.marked, start + len(name)
    spelled, person = case.text[start:end], entity.type == PERSON
    family = surname(name) if person else ""
    if not _stands_alone(marked, start, spelled, person, at) or is_title(spelled[len(family) :]):
        return False
    if any(start <= each.start < end and entity.id not in each.ids for each in case.mentions):
        return False
    # 留玄德 is a verb and a short name, and whoever is listed beside someone is someone else.
    if at == 0 and family and marked[start + 1] in MARKS and not surname(spelled):
        return False
    if re.search(f"{name}[、和与跟]{spelled}|{spelled}[、和与跟]{name}", case.text):
        return False
    around = marked[max(0, start - 8) : start].rpartition("。")[2] + marked[end : end + 10].partition("。")[0]
    if person and _INTRODUCED.search(re.sub("师[兄弟姐妹父]|[会点哪这那]儿|叫[了起道住]", "", around)):
        return False
    if _sounds_like(spelled[at], name[at]):
        return len(name) > 2 or (
            person and not is_ordinary(name) and _short_slip(case, entity, name, spelled, times)
        )
    # With no likeness of sound, only a slip among right spellings can be told from someone else's name.
    if not times[name] or case.text.count(spelled) > 2 or len(name) - len(family) < 2 or len(name) < 3:
        return False
    pairs = (spelled[max(0, at - 1) : at + 1], spelled[at : at + 2])
    if name != entity.name or any(_common(pair) > 50 for pair in pairs) or is_title(spelled[-1]):
        return False
    # The last character of a thing's name says what it is: 白玉镯 is no slip for 白玉簪.
    return at >= len(family) if person else 0 < at < len(name) - 1


def _established(case: Case, spelled: str) -> bool:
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


def _right_spelling(case: Case, entity: Entity, name: str) -> Fact:
    for number in sorted(case.recent, reverse=True):
        if name in case.recent[number]:
            return passage(number, sentence_with(case.recent[number], name))
    return Fact("entity", entity.id, value=name, quote=entity.quote, chapter=entity.chapter)


def check(case: Case) -> Iterator[Finding]:
    roster, marked = case.ledger.roster, case.story.marked
    names, times = roster.spellings(), Counter(mention.text for mention in case.mentions)
    warned: set[int] = set()
    # A short form that is itself known, such as 砚秋, must not hide the slip in 沉砚秋.
    for start, name, at in sorted(_near(case.text, names), key=lambda each: (-len(each[1]), -times[each[1]])):
        end = start + len(name)
        spelled = case.text[start:end]
        if spelled in names or marked[start + at] in MARKS or not warned.isdisjoint(range(start, end)):
            continue
        if (len(name) == 2 or spelled[at] in _GRAMMAR) and not _sounds_like(spelled[at], name[at]):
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
