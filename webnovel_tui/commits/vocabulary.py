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
    r"死|亡(?!命)|陨落|殒|去世|过世|逝|殁|卒|毙|牺牲|丧命|遇害|被杀|被斩|自尽|自刎|坐化|dead|deceased"
)
_MISSING = re.compile(r"失踪|下落不明|不知所踪|生死不明|生死未卜|missing")
_SPENT = re.compile(r"用尽|用完|用掉|耗尽|消耗|服下|服用|已用|毁|碎|燃尽|烧|报废|spent|consumed|destroyed")
_NOT_SO = re.compile(r"[未没不假诈濒垂将装等]|复活|复生|逃亡|流亡|死里|死战|死守|死牢|死囚|疑似|险些|部分")


def aspect(field: str) -> str:
    """`realm`, `power.realm` and 境界 are one aspect of an entity. Any other field is its own."""
    return ASPECTS.get(field.lower(), field)


def condition(status: str) -> str:
    """What a free-form status means: dead, missing, spent, or nothing in particular."""
    if _MISSING.search(status):
        return "missing"
    if _NOT_SO.search(status):
        return ""
    return "dead" if _DEAD.search(status) else "spent" if _SPENT.search(status) else ""


def strand(word: str) -> str:
    return STRANDS.get(re.split(r"[\s（(/+、]", word.strip().lower())[0], "")
