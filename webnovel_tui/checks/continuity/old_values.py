"""Continuity rules: a fact changes a value, or ends a relationship, that the ledger does not hold."""

import re
from collections.abc import Iterator

from webnovel_tui.checks.continuity.chapter_context import ChapterContext
from webnovel_tui.checks.continuity.ranks import Ranks, ranks_of
from webnovel_tui.checks.finding import Finding
from webnovel_tui.facts import attributes
from webnovel_tui.facts.accounts import entry_of
from webnovel_tui.facts.attributes import fold_of, topic_of
from webnovel_tui.facts.kinds import Relation, State
from webnovel_tui.facts.life_and_condition import GONE, plain_fate
from webnovel_tui.facts.relations import live_relations, named_relation
from webnovel_tui.facts.state import ended_by, member_ended
from webnovel_tui.i18n import t
from webnovel_tui.text.numerals import NUMBER, parse_number
from webnovel_tui.text.similarity import pairs

_NO_VALUE = re.compile(r"|无|空|未知|不明|不详|未记录|none|null|unknown|n/?a|[-—?？]+|\[\]|\{\}", re.I)
_WELL = re.compile("正常|健康|完好|无恙|良好|无伤|痊愈|康复|已愈|normal|healthy|fine|intact")
_PRESENT = re.compile("存活|活着|在世|在场|生|alive|active")
_AMOUNT = re.compile(rf"\D??(\d{{1,9}}(?:\.\d{{1,4}})?[千万亿]|(?:{NUMBER})亿?)[^\d\W]{{0,3}}")
_GRADE = re.compile("[甲乙丙丁戊天地玄黄上中下一二三四五六七八九十]")
# These change too often for every change to be committed.
_FLEETING = re.compile("mood|emotion|goal|attitude|know|情绪|心[情境态理]|目标|态度|想法|认知", re.I)


def _agree(context: ChapterContext, ranks: Ranks, held: State, old: str) -> bool:
    """Models reword freely, so two descriptions agree unless they have nothing in common."""
    kind = topic_of(held.field).name
    a, b = (context.name(context.identify(value.strip())).lower() for value in (held.value, old))
    if kind == "realm":
        first, second = ranks.read(a) or ranks.read(held.value), ranks.read(old)
        if first and second:
            return not ranks.differ(first, second)
    # A last 两 is taels, not two.
    first_amount, second_amount = (_AMOUNT.fullmatch(re.sub("(?<=.)两(?:银子?)?$", "", x)) for x in (a, b))
    if first_amount and second_amount:
        return parse_number(first_amount[1]) == parse_number(second_amount[1])
    if a in b or b in a:
        return True
    if kind in ("holder", "realm") or all(
        context.ledger.roster.find(each, context.number) for each in (a, b)
    ):
        return False
    if kind in ("status", "health", "life", "condition"):
        fate_a, fate_b = plain_fate(a), plain_fate(b)
        if fate_a in GONE or fate_b in GONE:
            return fate_a == fate_b
        if _PRESENT.fullmatch(a) or _PRESENT.fullmatch(b) or (_WELL.search(a) and _WELL.search(b)):
            return True
    # 甲班 and 乙班 differ, although they share 班.
    if _GRADE.sub("#", a) == _GRADE.sub("#", b):
        return False
    if kind == "identity" and a[-2:] == b[-2:] and len(a) == len(b) == 4:
        # 内门弟子 and 记名弟子 differ, although they share 弟子.
        a, b = a[:-2], b[:-2]
    if kind in ("location", "identity") or a.isascii():
        return bool(pairs(a) & pairs(b))
    return not set(a).isdisjoint(b)


def unknown_relations(context: ChapterContext) -> Iterator[Finding]:
    stated = [fact for fact in context.facts if isinstance(fact, Relation)]
    for index, fact in enumerate(stated):
        if fact.op != "remove" or not fact.type:
            continue
        before = live_relations(
            [*context.ledger.relationships(fact.subject, context.number - 1), *stated[:index]]
        )
        live = [one for one in before if {*one.entities()} == {*fact.entities()}]
        if live and not named_relation(fact, fact.type, live):
            name = context.name(fact.subject)
            held = "；".join(context.ledger.describe(one, context.number) for one in live)
            values = {"name": name, "field": t("story.relationships"), "old": fact.type, "held": held}
            yield context.warn("state-unknown", context.source(fact), live[-1], "low", about=name, **values)


def check(context: ChapterContext) -> Iterator[Finding]:
    ranks, declared = ranks_of(context), context.ledger.declared
    for index, fact in enumerate(context.changes):
        topic = topic_of(fact.field)
        if entry_of(fact, declared) or _FLEETING.search(topic.name):
            continue
        before = context.before(fact.subject)
        # Its own chapter may list the steps of one change in any order, or restate the last chapter's.
        steps = [
            each
            for at, each in enumerate(context.changes)
            if at != index and each.subject == fact.subject and topic_of(each.field).name == topic.name
        ]
        held = [each for each in before.on(topic) if not _NO_VALUE.fullmatch(each.value.strip())]
        # The story bible lists only some values, and the queue shows where a chapter departs from it.
        if all(each.source == "settings" for each in held):
            continue
        name, label = context.name(fact.subject), fact.attribute.label()
        values = {"name": name, "field": label, "held": "；".join(context.name(each.value) for each in held)}
        about = f"{name} {label}"
        if fold_of(fact.field, declared) == "several" and (ended := ended_by(fact)):
            known = [each.value for each in (*held, *steps)]
            if member_ended(fact, known) is None:
                yield context.warn(
                    "state-unknown", context.source(fact), held[-1], "low", about, old=ended, **values
                )
        elif _NO_VALUE.fullmatch(fact.old.strip()) or not fact.old or fact.attribute is attributes.ABILITY:
            continue
        elif fact.value != held[-1].value and not any(
            _agree(context, ranks, f, fact.old) for f in (*held, *steps)
        ):
            old = context.name(fact.old)
            yield context.warn(
                "state-start", context.source(fact), held[-1], "medium", about, old=old, **values
            )
