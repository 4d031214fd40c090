"""Reading an entity's state, under whatever field names a model or an author gave it."""

import re
from collections.abc import Iterable

from webnovel_tui.book import text as prose
from webnovel_tui.book.book import Book
from webnovel_tui.commits.facts import Fact
from webnovel_tui.commits.vocabulary import ITEM, PERSON, PLACE, aspect, condition
from webnovel_tui.errors import UserError
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity

# Looser than the ledger's own synonyms, which decide what overwrites what.
_FIELDS = {
    "realm": "(?:power|cultivation)?.?(?:realm|level|rank|stage)|cultivation|power"
    "|.{0,2}(?:境界|修为|等级)|段位|[品位官军]阶|位[分份]|[军警]衔|品级",
    "location": "(?:current.)?(?:location|place|position)|.{0,2}(?:位置|地点)|所在地",
    "holder": "(?:current.)?(?:holder|owner)|held.by|possessor|.{0,2}(?:持有|所有|拥有)[者人]|持有|归属",
    "status": "(?:life|vital|item)?.?(?:status|state)(?:.(?:current|life))?|condition|fate"
    "|(?:生命|存活|生存|当前|物品|生死)状态|下落",
    "alive": "(?:is.|status.)?alive|存活|是否存活|在世",
    "dead": "(?:is.|status.)?(?:dead|deceased)|死亡|是否死亡",
    "quantity": "quantity|count|amount|remaining|uses.left|数量|剩余.{0,2}",
    "countdown": ".*(?:countdown|倒计时|days.left|剩余天数).*",
}
_FIELD = re.compile("|".join(f"(?P<{name}>{words})" for name, words in reversed(_FIELDS.items())), re.I)
_TYPES = {
    PERSON: "人物 人 主角 配角 反派 character person npc",
    ITEM: "道具 法宝 法器 武器 兵器 装备 丹药 宝物 item artifact object weapon",
    PLACE: "场景 地方 地名 location place",
}
_YES, _NO = ("true", "yes", "是"), ("false", "no", "否")
_TELLING = {
    "dead": re.compile("[死亡斩杀卒殁薨逝尸]|牺牲|病故|[咽断]了?气|陨落|去世|气绝"),
    "missing": re.compile("失踪|不见|下落|不知所|没有?回来|消失|坠|音[信讯]"),
    "spent": re.compile("[用耗燃][尽完掉光]|[服吞吃喝][下了]|[碎毁烧灰]"),
}


def kind_of(field: str) -> str:
    found = _FIELD.fullmatch(field)
    return (found and found.lastgroup) or aspect(field)


def type_of(entity: Entity) -> str:
    return next((kind for kind, words in _TYPES.items() if entity.type.lower() in words.split()), entity.type)


def latest(facts: Iterable[Fact], kind: str) -> Fact | None:
    """`facts` are oldest first."""
    return next((fact for fact in reversed(list(facts)) if kind_of(fact.field) == kind), None)


def fate(fact: Fact) -> str | None:
    """Dead, missing or spent; empty for none of them; None if the fact does not bear on it."""
    kind, value = kind_of(fact.field), fact.value.strip().lower()
    if kind in ("alive", "dead") and value in _YES + _NO:
        return "dead" if (value in _YES) == (kind == "dead") else ""
    if kind == "quantity":
        return "spent" if re.fullmatch(r"[0零无]\D?", value) else ""
    if kind in ("status", "alive"):
        return condition(value)
    implied = {"health": "dead", "location": "missing"}.get(kind)
    return implied if implied and condition(value) == implied else None


def gone(facts: Iterable[Fact]) -> tuple[str, Fact] | None:
    """The last word on whether it is dead, missing or spent, if that word is yes."""
    found = None
    for fact in facts:
        if (said := fate(fact)) is not None:
            found = (said, fact) if said else None
        elif found and found[0] == "missing" and kind_of(fact.field) == "location":
            placed = fact.chapter > found[1].chapter and not re.search("未知|不明|不详|unknown", fact.value)
            found = None if placed else found
    return found


def quotation(book: Book, ledger: Ledger, fact: Fact, at: int, text: str | None = None) -> str:
    """The fact's own; for one that was supplied without, the sentence of its chapter that best tells it."""
    if fact.quote or not fact.chapter:
        return fact.quote
    try:
        text = book.text(fact.chapter) if text is None else text
    except UserError:
        return ""  # That chapter says what is wrong with it when it is opened.

    def called(reference: str) -> list[str]:
        entity = ledger.roster.entity(reference, at)
        return [entity.name, *entity.aliases] if entity else [reference]

    names, values = called(fact.subject), called(fact.field if fact.kind == "relation" else fact.value)
    telling = _TELLING.get(fate(fact) or "") if fact.kind == "state" else None

    def score(sentence: str) -> int:
        told = any(value and value[:6] in sentence for value in values) or (
            telling and telling.search(sentence)
        )
        return 2 * any(name in sentence for name in names) + bool(told)

    best = max(reversed(list(prose.sentences(text))), key=score, default="")
    return best if score(best) else ""
