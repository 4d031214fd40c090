"""Continuity rules for appearance: the colour of eyes or hair, a lost limb, or the side of a scar."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from webnovel_tui.checks.continuity.chapter_context import ChapterContext
from webnovel_tui.checks.continuity.grammar import WHO
from webnovel_tui.checks.continuity.narration import Clause
from webnovel_tui.checks.finding import Finding
from webnovel_tui.facts import attributes
from webnovel_tui.facts.kinds import State
from webnovel_tui.facts.state import ended_by
from webnovel_tui.facts.vocabulary import by_synonym

_COLOURS = by_synonym(
    {
        "黑": "乌 墨",
        "白": "银 霜",
        "红": "赤 绯",
        "蓝": "",
        "绿": "碧 翠",
        "金": "黄 琥珀",
        "紫": "",
        "灰": "",
        "褐": "棕 栗 茶",
    }
)
_COLOUR = f"(?:{'|'.join(_COLOURS)})"
_TINT = rf"(?P<colour>{_COLOUR}{{1,2}})(?:[亮幽沉溜漆油灿]{{0,2}}|色|如.|似.)的?"
_COLOURED = {
    "眼": "(?:[眼双]?[眸瞳][子孔仁]?|眼[睛珠]|(?<![白红])眼(?![圈眶袋皮前底角罩镜]))",
    "发": "(?:[头长短卷秀]?发(?![现出生觉作抖光带簪冠亮烫紫青白黑红]))",
}
_PARTS = by_synonym({"臂": "手 胳膊 手臂 拳 掌", "腿": "脚 足", "眼": "目", "耳": "耳朵"})
_PART = "|".join(sorted(_PARTS, key=len, reverse=True))
_LOSS = (
    "失去|没了|没有|缺了?|少了|[斩砍削切截咬炸][断去掉]|被.{0,4}[斩砍削挖剜]|齐[肩肘腕膝根]|截肢|[瞎盲]"
    "|失明|空荡荡"
)
_MARK = "疤|痣|胎记|刺青|纹身"
_PLACES = by_synonym(
    {
        "脸": "颊 脸颊 面 腮",
        "眉": "",
        "眼": "",
        "额": "",
        "手": "腕",
        "臂": "",
        "肩": "",
        "耳": "",
        "嘴": "唇",
    }
)
# Words which explain the change, or show that it is a disguise.
_EXPLAINED = re.compile(
    "易容|伪装|乔装|[假扮]成|染[成了黑过]|假[发肢眼]|义[肢眼手]|美瞳|[机木铁]械?[臂手腿]|幻[化成]"
    "|[变化][成作为得]|一夜|重[新生]|[长接]出|再生|接上|泛起|闪过|映[得着]"
)
_LACKS = re.compile("[断残空缺瞎盲]|没|不[见了能]|失|袖|罩|只剩|曾|原[先本]|当年")
_REACH = 80


class _Feature(NamedTuple):
    """A colour of `part`, or the side on which `part` is lost or marked."""

    kind: str
    part: str
    values: frozenset[str]


def _colours(words: str) -> Iterator[_Feature]:
    for part, noun in _COLOURED.items():
        found = re.search(f"{_TINT}{noun}", words) or re.search(
            f"{noun}色?(?:是|呈|为|：)?.?(?P<colour>{_COLOUR}{{1,2}})色?的?$", words
        )
        if found:
            shades = re.findall(_COLOUR, found["colour"])
            yield _Feature("colour", part, frozenset(_COLOURS[shade] for shade in shades))
        elif part == "发" and "青丝" in words:
            yield _Feature("colour", part, frozenset("黑"))


def _marks(words: str) -> Iterator[_Feature]:
    place = re.search(f"([左右])[边侧半]?边?({'|'.join(_PLACES)})", words)
    if place and (mark := re.search(_MARK, words)):
        yield _Feature(mark[0], _PLACES[place[2]], frozenset(place[1]))
    if lame := re.search("([左右])[腿脚].{0,3}[瘸跛]|[瘸跛].{0,4}([左右])[腿脚]", words):
        yield _Feature("瘸", "腿", frozenset(lame[1] or lame[2]))


def _losses(words: str, *, lasting: bool) -> Iterator[_Feature]:
    """断 counts as a loss only in a `lasting` fact. In a health fact it may be a fracture."""
    loss = f"{_LOSS}|断" if lasting else _LOSS
    if re.search("指|半只|一[角块]", words):
        return
    part = re.search(f"([左右]?)({_PART})", words)
    if part and (re.search(loss, words) or re.search("独[臂腿眼]", words)):
        side = part[1] or "".join(re.findall("[左右]", words)[:1])
        if "独" in words and re.search("[只仅][剩余有]", words):
            side = {"左": "右", "右": "左"}.get(side, "")
        yield _Feature("lost", _PARTS[part[2]], frozenset(side))


def _features_in(fact: State) -> Iterator[_Feature]:
    lasting = fact.attribute is attributes.LOOKS
    for words in re.split("[，,；;、]", fact.value):
        yield from _losses(words, lasting=lasting)
        yield from _marks(words)
        if lasting:
            yield from _colours(words)
            if re.search("光头|秃[头顶]|剃度", words):
                yield _Feature("bald", "发", frozenset())


def _contradicts(words: str, feature: _Feature) -> bool:
    if feature.kind == "bald":
        return bool(re.search("(?:满头|一头|披肩|束起|浓密|[梳挽拢捋]).{0,5}发|长发|发髻", words))
    if feature.kind == "lost":
        parts = "|".join(word for word, part in _PARTS.items() if part == feature.part)
        sides = "".join(feature.values)
        intact = f"[双两{sides}][只条]?(?:{parts})"
        if feature.part == "臂":
            intact += "|十指"
        return bool(re.search(intact, words)) and not _LACKS.search(words)
    described = (*_colours(words), *_marks(words))
    stated = (one for one in described if (one.kind, one.part) == (feature.kind, feature.part))
    # Eyes that are red for a moment (红了眼) are not an eye colour.
    is_eye_colour = (feature.kind, feature.part) == ("colour", "眼")
    temporary = {"红"} if is_eye_colour and not re.search("色的|[眸瞳]", words) else set()
    return any(not one.values & (feature.values | temporary) for one in stated)


def _features(context: ChapterContext, who: str) -> list[tuple[_Feature, State]]:
    """Their recorded features, except those that this chapter's own facts replace or end."""
    state = context.before(who)
    changed = [fact.old or ended_by(fact) or "" for fact in context.during(who)]
    facts = (*state.all(attributes.LOOKS), *state.all(attributes.HEALTH))
    kept = (fact for fact in facts if not any(words and words in fact.value for words in changed))
    return [(feature, fact) for fact in kept for feature in _features_in(fact)]


def _described_person(context: ChapterContext, clause: Clause) -> str:
    """The person whose body a clause describes."""
    story = context.story
    names = story.named(clause.start, clause.end)
    owners = [one for one in names if re.match("[的那]", story.told[one.end : clause.end])]
    if owners or (len(names) == 1 and names[0].start == clause.start):
        owner = (owners or names)[-1]
        # 握住她的左手 and 赵虎的妹妹一头金发 describe someone else.
        rest = story.told[owner.end : clause.end]
        other = re.search(
            "[他她]的|对方|那人|^的.{0,2}[哥姐弟妹父母儿女徒师友妻夫子]|[猫狗狼马兽蛇鸟]", rest
        ) and not re.match("的那?[双只头满]", rest)
        return owner.ids[0] if len(owner.ids) == 1 and not other else ""
    if names or re.search(
        ".[他她]的|对方|[那个][人名位]|[少老][女年者人]|^[那这](?![双头只条])", clause.words
    ):
        return ""
    return story.actor(clause.start + 1) or story.topic(clause)


def in_text(context: ChapterContext) -> Iterator[Finding]:
    people = dict.fromkeys(one for mention in context.mentions for one in mention.ids)
    recorded = {who: _features(context, who) for who in people}
    features = {who: known for who, known in recorded.items() if known}
    if not features:
        return
    warned = set()
    for clause in context.story.clauses:
        if not (clause.actual and re.search("[眼眸瞳发丝左右双两十]", clause.words)):
            continue
        words = clause.words.replace(WHO, "")
        for who, known in features.items():
            fact = next((fact for feature, fact in known if _contradicts(words, feature)), None)
            if not fact or (who, fact.key) in warned or _described_person(context, clause) != who:
                continue
            warned.add((who, fact.key))
            if not _EXPLAINED.search(context.text, max(0, clause.start - _REACH), clause.end + _REACH):
                span = clause.start, clause.end
                yield context.warn("look-differs", span, fact, name=context.name(who), held=fact.value)


def in_facts(context: ChapterContext) -> Iterator[Finding]:
    for fact in context.changes:
        if fact.attribute is attributes.LOOKS and fact.op != "remove":
            for feature, held in _features(context, fact.subject):
                if any(_contradicts(words, feature) for words in re.split("[，,；;、]", fact.value)):
                    name = context.name(fact.subject)
                    yield context.warn(
                        "look-differs", context.source(fact), held, about=name, name=name, held=held.value
                    )
                    break
