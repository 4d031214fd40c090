"""The registry of entity attributes: their names, how their values combine, and when they go out of date."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from webnovel_tui.book.config import Fold
from webnovel_tui.facts.vocabulary import FACTION, ITEM, PERSON, PLACE, SKILL
from webnovel_tui.i18n import language

# By field, the fold that `book.toml` declares: one value, several values, or a number.
Declared = Mapping[str, Fold]


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    chinese: str
    english: str
    fold: Fold = "one"
    # Other spellings of this same attribute, separated by spaces.
    synonyms: str = ""
    # Fields that keep values of their own, but which the checks read as this one: 官阶 beside 境界.
    related: str = ""
    # The types of entity for which a form offers it. With none, no form does.
    types: tuple[str, ...] = ()
    # What the extractor is told about it. With none, it is not asked for.
    hint: str | None = None
    # After this many chapters with no confirmation, a value is only "last known". 0 means never.
    fades_after: int = 0
    ends_at_death: bool = False
    # Its value may be an entity's id, which is shown by name.
    names_entity: bool = False

    def label(self, *, chinese: bool = False) -> str:
        return self.chinese if chinese or language() == "zh" else self.english


LIFE = Attribute(
    "life",
    "生死",
    "life",
    synonyms="alive is_alive dead is_dead deceased status.alive status.dead life_status vital_status fate"
    " 存活 是否存活 在世 死亡 是否死亡 生死状态 生命状态 存活状态 生存状态",
    types=(PERSON,),
    hint="存活/死亡/失踪",
)
CONDITION = Attribute(
    "condition",
    "状况",
    "condition",
    synonyms="item_status item_condition 物品状态 物品状况",
    types=(ITEM,),
    hint="物品：完好/用尽/遗失，毁了算用尽",
)
# Free text. A plain statement of life or condition is filed under one of those two instead.
STATUS = Attribute(
    "status",
    "状态",
    "status",
    synonyms="state current_status status.current 当前状态 现状 处境 下落",
    types=(PERSON, ITEM, PLACE, FACTION, SKILL),
    hint="只记被囚、昏迷、毁塌之类",
    fades_after=30,
)
REALM = Attribute(
    "realm",
    "境界",
    "rank",
    synonyms="power.realm cultivation 修为 等级 修为境界 当前境界",
    related="(?:power|cultivation)?.?(?:realm|level|rank|stage)|power|.{0,2}(?:境界|修为|等级)"
    "|段位|[品位官军]阶|位[分份]|[军警]衔|品级",
    types=(PERSON,),
    hint="",
)
LOCATION = Attribute(
    "location",
    "所在",
    "place",
    synonyms="location.current current_location 位置 地点 所在地 当前位置 在哪里 在哪儿",
    related="position|.{0,2}(?:位置|地点)",
    types=(PERSON, ITEM),
    hint="章末在哪",
    fades_after=20,
    names_entity=True,
)
HOLDER = Attribute(
    "holder",
    "持有者",
    "holder",
    synonyms="owner held_by current_holder current_owner possessor 持有人 主人 在谁手里 物品在谁手里 在谁手上"
    " 当前持有者 所有者 拥有者 归属",
    types=(ITEM,),
    hint="物品章末在谁手里",
    names_entity=True,
)
HEALTH = Attribute(
    "health",
    "伤病",
    "health",
    fold="several",
    synonyms="wound wounds injury injuries ailment ailments 伤势 健康 伤情 伤口 病症 身体状况",
    types=(PERSON,),
    hint="小伤不记",
    fades_after=30,
    ends_at_death=True,
)
IDENTITY = Attribute(
    "identity",
    "身份",
    "identity",
    fold="several",
    synonyms="identities title titles 头衔 称号",
    types=(PERSON,),
    hint="",
)
ABILITY = Attribute(
    "ability",
    "能力",
    "ability",
    fold="several",
    synonyms="abilities skill skills 技能 功法 武功 招式 神通 本事",
    types=(PERSON, ITEM),
    hint="限制和代价写进 detail",
)
LOOKS = Attribute(
    "appearance",
    "外貌",
    "looks",
    fold="several",
    synonyms="look 长相 相貌 外观 容貌",
    types=(PERSON, ITEM, PLACE),
    hint="长久的特征",
)
SPEECH = Attribute(
    "speech",
    "口头禅",
    "speech",
    fold="several",
    synonyms="speech_habit speech_habits catchphrase 说话习惯 口癖 说话方式",
    types=(PERSON,),
    hint="说话习惯",
)
AFFILIATION = Attribute(
    "faction",
    "所属",
    "faction",
    fold="several",
    synonyms="affiliation affiliations 所属势力 势力 阵营 门派",
    types=(PERSON,),
    hint="",
    names_entity=True,
)
AGE = Attribute("age", "年龄", "age", synonyms="年纪 岁数", types=(PERSON,), hint="")
MOOD = Attribute(
    "mood", "心境", "mood", synonyms="emotion 情绪 心情", types=(PERSON,), fades_after=5, ends_at_death=True
)
GOAL = Attribute("goal", "目标", "goal", types=(PERSON, FACTION), fades_after=50, ends_at_death=True)
# Its members are read as secrets, and the forms record those directly.
KNOWS = Attribute(
    "knows", "已知", "knows", fold="several", synonyms="knowledge secret secrets 知道 知情 秘密"
)
QUANTITY = Attribute(
    "quantity", "数量", "quantity", fold="number", synonyms="count amount remaining uses_left 剩余 剩余数量"
)
COUNTDOWN = Attribute(
    "countdown", "倒计时", "countdown", related=".*(?:countdown|倒计时|days.left|剩余天数).*"
)
# These two are the author's own columns in the resource ledger.
CLAIM = Attribute("claim", "入账", "claim")
RISK = Attribute("risk", "风险", "risk")

ATTRIBUTES = (
    LIFE,
    CONDITION,
    REALM,
    LOCATION,
    HOLDER,
    HEALTH,
    IDENTITY,
    ABILITY,
    LOOKS,
    SPEECH,
    AFFILIATION,
    AGE,
    STATUS,
    MOOD,
    GOAL,
    KNOWS,
    QUANTITY,
    COUNTDOWN,
    CLAIM,
    RISK,
    Attribute("power.layer", "层数", "layer"),
    Attribute("power.bottleneck", "瓶颈", "bottleneck"),
)
# Each currency is an attribute of its own, so these are known by their endings.
_CURRENCY = re.compile(
    ".{0,6}(?:[灵仙元源魂晶]石|[灵仙魔]晶|[金银铜灵仙魂]币|银[两子票元]|[白纹碎现]银|黄金|金子|铜[钱板]|[金银]钱|钱财"
    "|积分|点数|[贡献属性技能功勋绩就换]点|贡献[值度]?|功[勋德]值?|经验值|余额|存款|现金|资金|财富|信用点)(?:数量?|余额)?"
    "|钱|(?:.*_)?(?:money|cash|coins?|gold|silver|points|credits|stones|lingshi|taels|funds|balance|wealth)"
)


def _spelling(field: str) -> str:
    """Without case, spaces, or a gloss copied from a prompt: holder（物品在谁手里）."""
    plain = unicodedata.normalize("NFKC", field).strip().rstrip(".。:").lower()
    return re.sub(r"[\s.-]+", "_", re.sub(r"(?<=\S)\s*\(.*\)$", "", plain))


# "rank" is what the English interface calls a realm, but suppliers use it for a second ladder.
_BY_SPELLING = {
    _spelling(word): attribute
    for attribute in ATTRIBUTES
    for word in (attribute.name, attribute.chinese, attribute.english, *attribute.synonyms.split())
    if word != "rank"
}


@lru_cache(maxsize=4096)
def attribute_of(field: str) -> Attribute:
    """A field that the registry does not know is an attribute of its own. Compare those by `name`."""
    spelling = _spelling(field)
    if known := _BY_SPELLING.get(spelling):
        return known
    return Attribute(field, field, field, "number" if _CURRENCY.fullmatch(spelling) else "one")


@lru_cache(maxsize=4096)
def topic_of(field: str) -> Attribute:
    """The registered attribute that this field is, or is `related` to. Otherwise the field's own."""
    own = attribute_of(field)
    if own in ATTRIBUTES:
        return own
    related = (one for one in ATTRIBUTES if one.related and re.fullmatch(one.related, field, re.IGNORECASE))
    return next(related, own)


def fold_of(field: str, declared: Declared) -> Fold:
    attribute = attribute_of(field)
    return declared.get(field) or declared.get(attribute.name) or attribute.fold
