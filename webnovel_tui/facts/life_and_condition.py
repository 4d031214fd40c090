"""Read a fate from a free-text status: alive, dead or missing; for an item, whole, spent or lost."""

import re
from typing import Literal

Fate = Literal["alive", "dead", "missing", "whole", "spent", "lost"]
LIVES: tuple[Fate, ...] = ("alive", "dead", "missing")
CONDITIONS: tuple[Fate, ...] = ("whole", "spent", "lost")
GONE: tuple[Fate, ...] = ("dead", "missing", "spent", "lost")
# How each is stored and shown to a model.
WORDS: dict[Fate, str] = {
    "alive": "存活",
    "dead": "死亡",
    "missing": "失踪",
    "whole": "完好",
    "spent": "用尽",
    "lost": "遗失",
}

_ADVERBS = (
    "(?:已经?|现已|早已|业已|彻底|完全|全部|尽数|当场|不幸|确认|确已|最终|终于?|意外|突然|不慎|随即|至今"
    "|凭空|离奇|神秘|壮烈|仍然?|依然|尚|还)*"
)
# Where, when, why or by whose hand. Each opens with a word that cannot start another subject.
_CIRCUMSTANCE = (
    "(?:[在于].{1,8}[中里上下前后时]|[在于].{2,5}|.{0,4}(?:[天日月年]前|昨[夜晚日天]|当[夜晚日天])"
    "|[因为].{1,10}而|因[病伤公]|为[救护保].{1,6}|[与和由从].{1,6}|[被遭].{1,10}|.{2,10}后|.{2,6}(?:时"
    "|之间)|.{0,4}途中|.{1,4}[上中里时][与和].{1,4})?"
)
_CAUSE = (
    "(?:(?:重伤|伤重|[中服饮][毒箭枪弹鸩]|毒发|力[竭战]|失血过多|抢救无效|不治|病[重发逝]"
    "|[坠跳落投][崖河江海楼水井湖马]|溺水|难产|自[爆尽刎焚缢杀]|[悬]梁|渡劫(?:失败)?|走火入魔"
    "|寿[元命]?[耗已]?尽|遇[袭刺伏]|车祸|爆体|心脏病发|战[败后]|出[海门城走]|越狱)后?而?)*"
)
_SUFFIX = "了?(?:多[年时日]|.{1,3}[年月天日]|[于在].{1,10}|当场|殆尽|状态|中)?"
_DIES = (
    "死亡?|死去|[身阵病溺]亡|亡故?|[战病老饿冻淹摔惨横猝]死|身[死陨殒故]|[陨殒][落命]|[去过离辞逝]世"
    "|[病仙长]逝|逝去|殁|毙命|暴[毙亡]|牺牲|丧[命生]|遇[害难]|罹难|殉[国职情道难葬城]|[已病]故|故去|薨逝?"
    "|驾崩|圆寂|坐化|自[尽刎杀缢]|伏诛|魂飞魄散|形神俱灭|神魂俱灭|身死道消|同归于尽|[断咽]气|气绝"
    "|寿终正寝|命丧.{1,4}|不治|抢救无效|(?:尸[体首身]|遗体).{0,8}(?:发现|找到|下葬|火化|打捞)|[下安]葬"
    "|行刑|灰飞烟灭|[被遭].{0,10}(?:[斩击诛射毒暗刺绞格谋枪]杀|[所]杀|[杀打刺砍毒烧咬炸勒赐处害]死|杀害"
    "|斩首|处决|[击杖枪]毙|灭口)|被[杀斩诛]|[被遭]?(?:斩首|枭首)(?:示众)?|处决|赐死|[杖枪]毙|问斩|腰斩"
    "|凌迟|.{2,6}而终"
)
_VANISHES = (
    "失踪|失联|失去(?:联系|联络|音[信讯])|(?:下落|去向|行踪|生死)(?:不明|未[卜知]|成谜)|不知(?:所[踪终]"
    "|去向|下落)|杳无音[信讯]|音[信讯]全无|人间蒸发|走[失散]|凭空消失|再未出现|活不见人死不见尸"
)
_RETURNS = (
    "存活|活着|在世|健在|在场|[生幸]还|幸存|复活|复生|还阳|死而复生|起死回生|死里逃生|大难不死"
    "|[并尚]?[未没]死亡?|在人世|捡回一条命|(?:走失|失踪).{0,6}找[回到]|获救|(?:平安|安全)?(?:归来|回归"
    "|返回)|(?:重新)?现身|失踪.{0,4}(?:归来|回归|现身)|被.{0,6}(?:救[回活出起下]|寻获)|脱险|.{0,6}幸存者"
    "|安然无恙"
)
_USED_UP = (
    "[用耗燃烧吃喝花][尽完掉光]|消耗[完掉]?|[服吞吃喝饮][下用]|吞服|使用完毕|(?<=已)(?:使?用|服|吃|喝"
    "|炼化|引爆|注射|激发|捏爆)|炼化完毕?|[焚烧损摧炸销撕击]?毁[掉坏灭去]?"
    "|[破粉崩捏打击摔撕震炸]?碎[裂掉]?|报废|损坏|[折斩]断|断裂|自爆|失效|作废|熔化|消散|一[滴点]不剩"
    "|(?:化[为作成]|[烧碎炸断熔]成)了?(?:飞?灰烬?|铁水|齑粉|粉末|碎片|.[截段片])|被.{0,6}(?:炼化|引爆"
    "|吸收)"
)
_MISLAID = "遗失|丢失|遗落|失落|失窃|弄丢|丢|被[盗偷窃]走?|不翼而飞|不见|找不[到着]|掉落|打捞无果|无从寻回"
_INTACT = (
    "完好(?:无损|如初)?|(?:保存)?完[整好]|修[复好补](?:如初|完[成毕])?|重铸(?:完成|成功)?|复原|找[到回]"
    "|[寻追夺]回|恢复如初|失而复得|未使用"
)
_ENGLISH: dict[Fate, str] = {
    "dead": "dead|deceased|died|killed|slain|executed|murdered|kia",
    "missing": "missing|vanished|disappeared|whereabouts unknown",
    "alive": "alive(?: and well)?|living|revived|resurrected|survived|returned|not dead",
    "spent": "spent|consumed|destroyed|used(?: up)?|broken|shattered|depleted",
    "lost": "lost|stolen|misplaced",
    "whole": "whole|intact|repaired|restored",
}
_CHINESE: dict[Fate, str] = {
    "alive": _RETURNS,
    "missing": _VANISHES,
    "dead": _DIES,
    "spent": _USED_UP,
    "lost": _MISLAID,
    "whole": _INTACT,
}
_DOUBT = re.compile(
    "[假诈装濒垂等将候待寻求怕该赴受送找必半拼誓免]死|[候待].{0,2}[斩决刑杀]|押[赴往]|秋后|择日|明[日天]"
    "|疑似|据[说传称]|[传听][闻言说]|以为|误[传认]|[谎宣佯]称|对外|伪[装造]|险些|几乎"
    "|差点|即将|可能|或许|恐怕|未遂|判处?死|判.{0,3}[斩绞]|未得手|失败告终|未经?证实|存疑|部分|一半|大半"
    "|尚未|未能|没有?被|[？?]|presumed|rumou?red|faked|nearly|almost"
)
_OTHERS_FATE = re.compile(
    "之死|的死|目睹|得知|[父母妻夫兄弟姐妹儿女友师].{0,2}(?:[被遭]|而)?(?:死|亡|[去过]世)"
)
_MAX_STATUS_LENGTH = 60


def plain_fate(status: str) -> Fate | None:
    """The fate that a status clearly states about its own subject, or None if there is any doubt."""
    status = status.strip().lower().replace("_", " ")[:_MAX_STATUS_LENGTH]
    found: Fate | None = None
    for clause in re.split("[，,；;。（）()：:、]|但|却|实则|实际上?|其实", status):
        if _DOUBT.search(clause):
            # 死亡（疑似） takes back what came before it.
            found = None
        elif said := _fate_in(clause.strip()):
            # A body that goes missing is still dead, and a spent thing is not merely lost.
            is_final = found in ("dead", "spent") and said in GONE
            found = found if is_final else said
    return found


def _fate_in(clause: str) -> Fate | None:
    if clause.isascii():
        for fate, words in _ENGLISH.items():
            if re.fullmatch(
                f"(?:is |now |confirmed |found |fully )?(?:{words})(?: (?:by|in|at|of|since) .+)?", clause
            ):
                return fate
        return None
    if _OTHERS_FATE.search(clause) and not re.match("为[救护保]", clause):
        return None
    for fate, words in _CHINESE.items():
        if re.fullmatch(f"{_ADVERBS}{_CIRCUMSTANCE}{_CAUSE}{_ADVERBS}被?(?:{words}){_SUFFIX}", clause):
            return fate
    return None
