"""The words by which a page shows that something is a name, and of what type."""

import re

from webnovel_tui.facts import attributes
from webnovel_tui.facts.attributes import Attribute, attribute_of
from webnovel_tui.facts.common_nouns import is_common
from webnovel_tui.facts.vocabulary import FACTION, ITEM, PERSON, PLACE, SKILL, by_synonym, entity_type
from webnovel_tui.manuscript.names.lexicon import COMPOUND_SURNAMES, DOUBTFUL_SURNAMES, SURNAMES, TITLES
from webnovel_tui.text import dictionary

NAME_LABEL = re.compile(
    r"(?:主角|人物|角色)?(?:姓名|名字)|人名|(?:.{0,3}名称)|(?:技能|功法|道具|物品|招式|地)名"
)
ALIAS_LABEL = re.compile(
    "别名|别称|绰号|外号|小名|乳名|昵称|代号|化名|本名|真名|原名|曾用名|又名|表?字|道号|称呼|简称|俗称|笔名|网名|艺名"
)
TYPE_LABEL = re.compile("类别|类型|种类|分类")
# A heading that only continues the card above it.
BASICS = re.compile("基[本础].{0,2}|简介|概况|概述|介绍|档案|设定|描述|信息|资料")
_BLANK = re.compile(
    r"[\W_]*(?:(?:待定|待补充?|待填写?|暂无|暂定|未定|没想好|还没想好?|略|无|不详|未知|todo|tbd|x+|n/a)[\W_]*)?|\{.*\}|\[.*\]|<.*>",
    re.IGNORECASE,
)
_ATTRIBUTES = by_synonym(
    {
        "身份": "职业 职位 职务 官职 真实身份 表面身份 公开身份 隐藏身份 位分",
        "外貌": "外形 形象 体貌 体貌特征 特征 外貌特征 外表 样貌 模样 身材 穿着 造型 外貌描写",
        "口头禅": "说话 语气 口吻 说话风格 语言风格 语言习惯 台词风格 自称 口音",
        "境界": "起点境界 初始境界 初始修为 实力 起始境界",
        "所属": "公司 单位 宗门 组织 隶属 师门 门派 所属宗门 所属组织",
        "能力": "特长 擅长 绝技 绝招 异能 武学 专长",
        "持有者": "宿主 绑定人 绑定者 现在谁手里 使用者 现持有者",
    }
)
# What a heading or a folder's name says that the entries under it are. The first that matches wins.
_TYPE_WORDS = (
    (SKILL, "功法|武技|技能|招式|法术|神通|武功|武学|秘术|剑法|术法|咒语|绝学|异能"),
    (
        PERSON,
        "人物|角色|主角|配角|反派|[男女][主配一二]|成员|人员|众人|下人|的人|船员|龙套|群像|^人$|宫人|家里人|感情对象|npc|boss",
    ),
    (
        ITEM,
        "道具|物品|法宝|法器|装备|武器|兵器|丹药|宝物|灵宝|神器|金手指|商城|商品|信物|器物|物件|载具|材料",
    ),
    (FACTION, "势力|宗门|门派|组织|家族|帮派|阵营|机构"),
    (PLACE, "地点|地方|地图|场景|地理|地名|城市|区域|秘境|副本"),
)
_TYPE_LABELS = (
    (PERSON, "姓名|人名|年龄|年纪|性别|性格|性情|外貌|长相|身份|职业|口头禅|说话|欲望|绰号|外号|小名|修为"),
    (FACTION, "宗主|掌门|门规|教主|帮主|首领|总坛|总部|家主|楼规|帮规|宗旨"),
    (ITEM, "持有者|持有人|材质|外观|售价|价格"),
    (PLACE, "人口|气候|地形|地貌"),
)
_TYPE_ENDINGS = (
    (SKILL, "[诀术功法掌拳步式经咒斩指]"),
    (
        FACTION,
        "[宗门派教帮盟会阁团队殿族家司局社堂当行]|山庄|传媒|影业|集团|联邦|联盟|基地|公司|学院|王朝|帝国",
    ),
    (PLACE, "[城镇村山峰谷岛湖海河江泽林原州国府街巷坊站港岭崖洞寺观宫楼院房塔关渡区]"),
    (ITEM, "[剑刀枪弓珠印灯镜鼎丹符戒环佩塔炉瓶令甲扇铃石书卷图]|系统"),
)
# These head a page's own topics, and are in nobody's name.
_TOPIC = re.compile(
    "原则|安排|提醒|备注|注意|规[则矩律]|设[计定]|关系|作用|目标|伏笔|模板|要点|说明|划分|体系|世界|背景|历史|时间|经历|剧情|情节|主线"
    "|支线|暗线|感情|爽点|灵感|待办|思路|想法|反馈|写作|描写|任务|来历|结局|成长|弧光|代价|限制|禁忌|货币|经济|等级|境界|层级|其[他它余]|补充"
    "|总[结览]|概[述况览]|简介|介绍|信息|资料|列表|一览|速查|新增|主要|次要|重要|核心|基[本础]|当前|目前|开局|[前中后]期|阶段|第.{1,4}[卷章天部]"
    "|[正魔邪]道$|阵营|性格|外貌|能力|动机|弱点|风格|习惯|标签|定位|示例|关于|机制|功能|效果|升级|冲突|分[层布配]|格局|社会|资源|力量|面板|属性"
    "|[这那哪我你他她它]|什么|怎么|如何|可以|不[能要会]|已经|[内外]院|汇率|镜像|[的了]$"
    "|整理|汇总|节奏|顺序|流程|参考|清单|氛围|[下上]本|脑洞|画面|作息|月[例钱]|物价|雷点|人设|名单|年表|大纲|梗概|常识|风俗|制度|出场|登场|(?:角色|人物)名|梯队|写法|提示|备忘|意见|随手|[内外]在|战斗"
)
_NAME = re.compile(r"[一-鿿][一-鿿·•\d]{1,11}|[A-Za-z][A-Za-z\d .·'-]{0,19}[一-鿿]{0,4}")
_LONGEST_PLAIN_NAME = 8
_PROPER_TAGS = ("nr", "ns", "nt", "nz")
_COMMON_COUNT = 20


def is_blank(value: str) -> bool:
    """Empty, or a placeholder such as 待定 or {姓名}."""
    return bool(_BLANK.fullmatch(value.strip()))


def attribute_for(label: str) -> Attribute:
    plain = re.sub("^(?:原|现|曾)(?=职业|身份)", "", label)
    return attribute_of(_ATTRIBUTES.get(plain, label))


def is_label(word: str) -> bool:
    """Whether it is the label of a card's field wherever it stands."""
    patterns = (NAME_LABEL, ALIAS_LABEL, TYPE_LABEL)
    if any(pattern.fullmatch(word) for pattern in patterns) or type_from_labels([word]):
        return True
    return attribute_for(word) in attributes.ATTRIBUTES or bool(_TOPIC.fullmatch(word))


def could_be_name(word: str) -> bool:
    if not _NAME.fullmatch(word) or is_blank(word):
        return False
    if len(word) > _LONGEST_PLAIN_NAME and not (word[0].isascii() or "·" in word):
        return False
    return not (_TOPIC.search(word) or is_label(word) or is_type_word(word))


def is_type_word(word: str) -> bool:
    """配角 and 法宝表 are, but 神器阁 is not."""
    ending = "(?:们|卡|表|组|篇|类|库|志|图鉴|大全|[一二三四五\\d]+)?$"
    return any(re.search(f"(?:{pattern}){ending}", word, re.IGNORECASE) for _, pattern in _TYPE_WORDS)


def is_ordinary_word(word: str) -> bool:
    count, tag = dictionary.entry(word)
    return count >= _COMMON_COUNT and not tag.startswith(_PROPER_TAGS)


def names_a_role(clause: str) -> bool:
    """Whether it says what someone is, as 回春堂掌柜 does."""
    if re.search("[了过着很不没也就都却还会想要叫是]", clause):
        return False
    ends_in_role = any(is_common(clause[-size:], PERSON) or clause[-size:] in TITLES for size in (2, 3))
    return ends_in_role or bool(
        re.search("[主长师徒仆奴婢王侯官员者人士侠匠医夫女子生家手将兵商管判使监校尉史]$", clause)
    )


def is_nickname(word: str, name: str) -> bool:
    """Whether a word in brackets after `name` is another name: 糖糖, 灰先生 or 虞令仪, but not 师姐."""
    if re.fullmatch(r"(.)\1|[阿小老].", word) or (word[:1] == name[:1] and 2 <= len(word) <= 3):
        return word not in TITLES
    return len(word) == 3 and word[1:] in ("先生", "姑娘", "公子", "夫人", "婆婆", "老板")


def type_from_heading(heading: str) -> str:
    return next((kind for kind, words in _TYPE_WORDS if re.search(words, heading, re.IGNORECASE)), "")


def type_from_value(value: str) -> str:
    """From what a 类别 field says."""
    known = entity_type(value)
    return known if known in (PERSON, ITEM, SKILL, FACTION, PLACE) else type_from_heading(value)


def type_from_labels(labels: list[str]) -> str:
    return next((kind for kind, words in _TYPE_LABELS if any(re.fullmatch(words, one) for one in labels)), "")


def type_from_shape(name: str) -> str:
    """A guess from the name alone. An ordinary word has none."""
    if len(name) < 2 or is_ordinary_word(name):
        return ""
    if "·" in name or name[:2] in COMPOUND_SURNAMES or (len(name) == 2 and name[0] in SURNAMES):
        return PERSON
    for kind, ending in _TYPE_ENDINGS:
        if len(name) > 2 and re.search(f"(?:{ending})$", name):
            return kind
    return PERSON if len(name) <= 3 and name[0] in SURNAMES | DOUBTFUL_SURNAMES | set("阿老小") else ""
