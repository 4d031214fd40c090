"""The words that facts are filed under, and their synonyms."""

import re

PERSON, PLACE, ITEM = "角色", "地点", "物品"
ENTITY_TYPES = (PERSON, PLACE, ITEM, "势力", "组织", "招式")
TIERS = ("核心", "重要", "次要", "装饰")
LOOP_WEIGHTS = {"核心": 3, "支线": 2, "装饰": 1}


def _by_synonym(table: dict[str, str]) -> dict[str, str]:
    return {word: name for name, words in table.items() for word in (name, *words.split())}


EVENT_TYPES = _by_synonym(
    {
        "character_state_changed": "character_state character_state_change state_changed",
        "power_breakthrough": "breakthrough power_up",
        "relationship_changed": "relationship_change relation_changed",
        "world_rule_revealed": "world_rule rule_revealed",
        "world_rule_broken": "rule_broken",
        "artifact_obtained": "artifact item_obtained",
        "open_loop_created": "open_loop mystery_introduction mystery_introduced unresolved_thread scene_open",
        "open_loop_closed": "loop_closed",
        "promise_created": "promise",
        "promise_paid_off": "promise_resolved promise_fulfilled",
    }
)
STRANDS = _by_synonym(
    {"quest": "主线 战斗 任务", "fire": "感情 感情线 互动", "constellation": "世界观 背景 势力"}
)
HOOKS = {"危机型": "危机钩", "反常型": "悬念钩", "利益型": "渴望钩"}
ASPECTS = _by_synonym(
    {
        "realm": "power.realm 境界 修为 等级",
        "location": "location.current 位置 地点 所在",
        "holder": "owner 持有者 持有人 主人",
        "status": "状态 生死",
        "health": "伤势 健康",
        "identity": "身份",
    }
)
_DEAD = re.compile(
    r"死|亡|陨落|身陨|殒|去世|过世|离世|辞世|逝|殁|毙|牺牲|丧命|丧生|遇害|遇难|罹难|殉|[已病身亡]故|薨|驾崩|圆寂|坐化"
    r"|自[尽刎杀缢]|被.{0,6}[杀斩诛](?![手意气伤退])|[斩击诛]杀$|斩首|处决|伏诛|魂飞魄散|形神俱灭|(?<![士狱兵小走])卒"
    r"|\b(?:dead|deceased|died|killed)\b"
)
_MISSING = re.compile(
    r"失踪|失联|下落不明|去向不明|不知所[踪终]|不知去向|生死不明|生死未卜|杳无音[信讯]|missing"
)
_SPENT = re.compile(
    r"用[尽完掉光]|耗[尽光]|消耗|[服吞吃喝][下用掉完]|已使?用|已服|毁|碎|燃尽|烧|焚|报废|损坏|折断|断裂|炼化完"
    r"|已(?:引爆|注射|炼化|捏爆|激发|失效|作废|喝|吃)|自爆|化[为作成](?:飞?灰|齑粉)"
    r"|\b(?:spent|consumed|destroyed|used|broken|depleted|exhausted)\b"
)
# Words that hold one of the above and mean something else.
_FIGURATIVE = re.compile(
    r"[逃流]亡|亡命|亡国|死[里战守牢囚士敌忠心党罪刑缓斗磕]|[生拼誓冒赴寻求怕该]死|死灰|半死|追杀|[发高低]烧|不[幸治慎敌屈]"
)
_NOT_SO = re.compile(r"(?:[未没不假诈濒垂装]|即将|将(?=死)|等(?=死)|疑似|险些|几乎|差点|部分|\bnot ).{0,2}$")
_UNDONE = re.compile(
    "复活|复生|还阳|生还|归来|回归|获救|找[到回]|寻回|现身|修复|重铸|存活|活着|未遂|假死|诈死|[未没]死"
)


def aspect(field: str) -> str:
    """`realm`, `power.realm` and 境界 are one aspect of an entity. Any other field is its own."""
    return ASPECTS.get(field.lower(), field)


def condition(status: str) -> str:
    """What a free-form status means: dead, missing, spent, or nothing in particular."""
    status = status.lower().replace("_", " ")
    if _UNDONE.search(status):
        return ""
    plain = _FIGURATIVE.sub("…", status)
    for name, words, text in (
        ("missing", _MISSING, status),
        ("dead", _DEAD, plain),
        ("spent", _SPENT, plain),
    ):
        if any(not _NOT_SO.search(re.split("[，,；;]", text[: m.start()])[-1]) for m in words.finditer(text)):
            return name
    return ""


def strand(word: str) -> str:
    return STRANDS.get(re.split(r"[\s（(/+、]", word.strip().lower())[0], "")
