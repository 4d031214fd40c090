"""Who or what a text probably means when it uses no name: 师父, 山, 鞭子."""

import re
from collections.abc import Collection

from webnovel_tui.facts.kinds import Appearance
from webnovel_tui.facts.vocabulary import MAJOR_TIERS, PERSON, by_synonym, entity_type
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text.dictionary import entry

# For each form of address, a pattern for the types of relationship in which it is used.
_ADDRESSES = by_synonym(
    {
        "师徒|师父|师傅|师尊|恩师": "师父 师傅 师尊",
        "师徒|徒弟|弟子": "徒弟 徒儿",
        "师兄|同门|大徒弟": "师兄",
        "师姐|同门": "师姐",
        "师弟|同门": "师弟",
        "师妹|同门": "师妹",
        "父[子女亲]|之父|的爹|[养义]父": "父亲 爹 爸",
        "母[子女亲]|之母|的娘|[养义]母": "母亲 娘亲 他娘 她娘 妈",
        "兄[弟妹长]|哥哥": "哥哥 大哥 兄长",
        "姐[弟妹姐]": "姐姐 阿姐",
        "[兄姐]弟|弟弟": "弟弟",
        "[兄姐]妹|妹妹": "妹妹",
        "夫妻|道侣|丈夫": "丈夫 夫君 相公",
        "夫妻|道侣|妻子": "妻子 娘子 夫人",
        "主仆|主人": "主人 少爷 小姐 主子",
        "祖孙|祖父|爷爷": "爷爷 祖父",
        "祖孙|祖母|奶奶": "奶奶 祖母",
    }
)
_RECENT_CHAPTERS = 3
_MAX_ENTITIES = 12
# A last character such as 山 or 鞭 must be this frequent to be taken for a short name.
_MIN_MENTIONS = 2
_GENERIC_PERSON_WORDS = "人者老头子儿师娘爷哥姐女生主"


def probably_meant(ledger: Ledger, at: int, text: str, named: Collection[str]) -> dict[str, str]:
    """By entity id, the word in `text` that may mean it, likeliest first. Leaves out those `named`."""
    roster = ledger.roster
    hero = roster.protagonist(at)
    anchors = list(dict.fromkeys([*([hero.id] if hero else []), *named]))[:4]
    addresses = {word: cue for word, cue in _ADDRESSES.items() if "|" not in word and word in text}
    found: dict[str, str] = {}
    for word, cue in list(addresses.items()):
        # The hero's 师父 is meant before anyone else's.
        for anchor in anchors:
            ties = [tie for tie in ledger.relationships(anchor, at) if re.search(cue, tie.type)]
            if ties:
                found |= {tie.other if tie.subject == anchor else tie.subject: word for tie in ties}
                del addresses[word]
                break
    recent = (
        fact for number in range(at, max(at - _RECENT_CHAPTERS, 0), -1) for fact in ledger.facts(number)
    )
    held = (
        fact.subject for anchor in anchors[:1] for fact in ledger.possessions(anchor, at)[-_MAX_ENTITIES:]
    )
    for one in dict.fromkeys([*(one for fact in recent for one in fact.entities()), *held]):
        entity = roster.entity(one, at)
        if entity and (word := _short_name(entity, text, addresses)):
            found.setdefault(entity.id, word)
    return dict([(one, word) for one, word in found.items() if one not in named][:_MAX_ENTITIES])


def lately_present(ledger: Ledger, at: int) -> list[str]:
    """The people of the last chapter or two, whom a text may refer to without a name."""
    seen = (
        fact
        for number in (at, at - 1)
        for fact in ledger.facts(max(number, 1))
        if isinstance(fact, Appearance) and fact.chapter <= at
    )
    entities = (ledger.roster.entity(one, at) for one in dict.fromkeys(fact.subject for fact in seen))
    return [one.id for one in entities if one and entity_type(one.type) == PERSON][:_MAX_ENTITIES]


def _described_as(entity: Entity, word: str) -> bool:
    return word not in _GENERIC_PERSON_WORDS and bool(re.search(f"{re.escape(word)}(?:[，,]|$)", entity.desc))


def _short_name(entity: Entity, text: str, addresses: dict[str, str]) -> str:
    is_person = entity_type(entity.type) == PERSON
    for word in addresses if is_person else ():
        if word in entity.desc:
            return word
    names = (entity.name, *entity.aliases)
    for name in names:
        if len(name) > 2 and name[-2:] in text:
            return name[-2:]
    # A person's last character is seldom a word for them, unless that is what they are: a living 山.
    lasts = (
        name[-1] for name in names if len(name) > 1 and (not is_person or _described_as(entity, name[-1]))
    )
    enough = 1 if entity.tier in MAJOR_TIERS else _MIN_MENTIONS
    # It must be a word of its own there: 鞭 or 鞭子, and not the 银 of 银号.
    return next((last for last in lasts if last in text and _times_alone(last, text) >= enough), "")


def _times_alone(word: str, text: str) -> int:
    """How often the character occurs without forming a dictionary word with a neighbour."""
    places = (found.start() for found in re.finditer(re.escape(word), text))
    pairs = ((text[max(at - 1, 0) : at + 1], text[at : at + 2]) for at in places)
    return sum(
        after == f"{word}子" or not any(len(one) == 2 and entry(one)[0] for one in (before, after))
        for before, after in pairs
    )
