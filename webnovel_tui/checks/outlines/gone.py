"""Outline rules: someone dead is to act or be killed, or a spent or lost item is to be used."""

import re
from collections.abc import Iterator

from webnovel_tui.checks.outlines.reading import NAME, Clause, Conflict, Reading
from webnovel_tui.text import dictionary

_COMES_BACK = re.compile(
    "复[活生]|还阳|重生|转世|[假诈]死|[没未]有?死|还活着|[残亡鬼阴]魂|魂魄|显灵|傀儡|尸变|假扮|冒充"
)
_REGAINED = re.compile(
    "[找寻夺取拿追赎抢偷要换][回到得]|[捞捡买炼]|购|[获得][得到]|修[复好补]|重[铸炼]|新的|另一|又一|第二|失而复得"
)

_AND = "[、和与及同跟]"
_WHEN = (
    "(?:随后|然后|接着|最后|最终|这时|此时|次日|当[晚夜天]|夜里|半路上?"
    "|.{2}(?:时刻|关头|之际)|危急时|但是?|可是?|而|却)?"
)
_ADVERBS = re.compile(
    "(?:突然|忽然|终于|再次|再度|亲自|暗中|当众|当场|连夜|及时|悄悄|偷偷|主动|一起|一同|独自|故意|[又也却便就再才竟都])*"
)
# What is said of the dead as often as of the living.
_NOT_AN_ACT = re.compile(
    "[已早曾死亡葬尸遗被遭是有没未无留欠]|不[在能会]|身[死亡后故]|[去过离在]世|[下安入出落合][葬土殓殡棺]|火化|牺牲|[遇受]害|陨落|成[为了]"
    "|[得获][到以]|含冤|沉冤|瞑目|安息|长眠|名|一[事案死]|[教传说讲提][过]|失去|离[开去]|缺席|走了|[昭平][雪反]|头七|[忌祭]|托[付孤]"
    "|答应|[许承]诺|嘱[咐托]|叮嘱"
)
# 葛长顺传下的鞭 and 葛长顺走后 name a thing and a time, and 赶了一辈子山 sums up a life.
_ONLY_DESCRIBES = re.compile("[的之所]|[后前时]$|过$|[一半]辈子|[一半毕]生|了.{1,3}年")
_PREPOSITION = re.compile("[向对把将替给从朝为在用]|不[肯许让准愿]")
_DIES = re.compile(
    "(?:(?:为|替)[^的]{1,8}?|重伤|力[战竭]|中[毒箭]|当场|最终)?而?"
    "(?:身[死亡]|[战病惨]?死[亡去]?|牺牲|陨落|殒命|丧命|遇害|自[尽刎]|伏诛|被[^的]{0,6}(?:[杀斩]|[杀打刺害毒处]死))(?:[于在][^的]{1,8})?$"
)
_KILLS = re.compile(
    f"(?:[杀斩诛](?:[了掉死杀])?|[击刺毒暗]杀|[打刺害毒处砍]死|[除干]掉|处决|击毙|手刃)({NAME})(?![的之]|.*的)"
)
_PUT_TO_DEATH = re.compile(
    f"[把将]({NAME})(?:当场|一[剑刀掌])?(?:[斩击诛]杀|[杀打刺毒处]死|杀[了掉]|灭口)(?!.*的)"
)
# Only the living can be met, fought or persuaded.
_DEALS_WITH = re.compile(
    f"(?:击败|打败|战胜|迎战|挑战|追杀|质问|审问|盘问|说服|劝[说住服]|拜访|约见|请教|求助于?|收买|威胁|勒索|救[出下]|生擒|活捉)({NAME})$"
    f"|[请派叫]({NAME})(?:出[面手马]|帮忙|带[路队人])(?!.*的)"
    f"|[与和同跟向]({NAME})(?:当面|再次)?(?:交手|对质|对峙|决[战斗]|谈判|商[量议]|联手|会合|碰头|求[助援救]|请教|借钱|打听)(?!.*的)"
)

_USES = (
    "[使动服]用|[用靠凭]着?|凭借|借助|催动|激[活发]|祭[出起]|[取掏拿拔抽亮摸]出|[服吞吃喝撒洒戴穿][下上了出]?|吞服|挥[动舞起]?|举起"
    "|[摇吹敲][响动]|点[燃亮]|引爆|捏碎|出示|交[出给还]|[握持]着?|手持"
)
_AMOUNT = "(?:那|这|最后|剩下的|随身的|仅剩的)?(?:[一半]?[把柄枚颗粒张块面盏只支根件瓶包撮])?"
_USED = re.compile(f"(?:{_USES}){_AMOUNT}({NAME})(?![的之]|碎|残|[空药]?瓶|鞘|[丹药配]方|[之以]?[后前]$)")
_HANDLED = re.compile(
    f"[把将]{_AMOUNT}({NAME})(?:[交递送还卖借撒洒喂][给向在了]|[服吞吃喝戴穿][下上]|[取掏拿祭]出)"
)


def dead(reading: Reading) -> Iterator[Conflict]:
    for clause in reading.clauses:
        for mark in dict.fromkeys(re.findall(NAME, clause.words)):
            person = reading.names.entity(mark)
            death = reading.ledger.state(person.id, reading.at).gone if person else None
            if not (person and death and death.fate == "dead"):
                continue
            if _is_killed(clause, mark):
                cause = "killed"
            elif _acts(clause, mark) or _is_object(_DEALS_WITH, clause, mark):
                cause = "acts"
            else:
                continue
            if not reading.plans_to(person, _COMES_BACK):
                yield Conflict(cause, clause, death, person.name)


def _predicate(clause: Clause, mark: str) -> str | None:
    """What the clause says of this name, if it is the subject or one of several."""
    subject = re.match(f"{_WHEN}({NAME}(?:{_AND}{NAME})*)", clause.words)
    if not subject or mark not in subject[1] or clause.is_reported(0):
        return None
    rest = clause.words[subject.end() :]
    adverbs = _ADVERBS.match(rest)
    return rest[adverbs.end() :] if adverbs else rest


def _is_object(pattern: re.Pattern[str], clause: Clause, mark: str) -> bool:
    return any(
        mark in found.groups() and clause.happens(found.start()) for found in pattern.finditer(clause.words)
    )


def _is_killed(clause: Clause, mark: str) -> bool:
    # 周伯身死，无人作证 may only be the situation that the chapter starts from.
    if clause.field == "obstacles":
        return False
    if _DIES.match(_predicate(clause, mark) or ""):
        return True
    return _is_object(_KILLS, clause, mark) or _is_object(_PUT_TO_DEATH, clause, mark)


def _acts(clause: Clause, mark: str) -> bool:
    if clause.field == "viewpoint":
        return clause.words == mark
    does = _predicate(clause, mark)
    if not does or _NOT_AN_ACT.match(does) or _DIES.match(does):
        return False
    if clause.cells:
        return re.fullmatch(f"{NAME}(?:{_AND}{NAME})*", clause.cells[0]) is not None
    if _ONLY_DESCRIBES.search(does):
        return False
    return bool(_PREPOSITION.match(does)) or _starts_with_verb(does)


def _starts_with_verb(words: str) -> bool:
    """By the longest word that the dictionary knows there, so that 坟前 and 画像 are not verbs."""
    tags = (dictionary.entry(words[:size])[1] for size in (2, 1))
    return next(filter(None, tags), "").startswith("v")


def items(reading: Reading) -> Iterator[Conflict]:
    for clause in reading.clauses:
        for found in (*_USED.finditer(clause.words), *_HANDLED.finditer(clause.words)):
            item = reading.names.entity(found[1])
            end = reading.ledger.state(item.id, reading.at).gone if item else None
            if not (item and end and end.fate in ("spent", "lost") and clause.happens(found.start())):
                continue
            # 用玉印换来的钱 tells of an earlier use.
            if not (re.match(".{1,3}的", clause.words[found.end() :]) or reading.plans_to(item, _REGAINED)):
                yield Conflict(end.fate or "", clause, end, item.name)
