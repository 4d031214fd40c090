"""Places and organisations of the real world."""

from webnovel_tui.manuscript.names import lexicon
from webnovel_tui.manuscript.names.spelling import PROPER_TAGS, commonness, tag

# Provinces, countries, cities, regions, waters and mountains. None is longer than three characters.
WELL_KNOWN = lexicon.word_set(
    "北京 上海 天津 重庆 河北 河南 山东 山西 湖北 湖南 广东 广西 江苏 浙江 安徽 福建 江西 四川 贵州 "
    "云南 陕西 甘肃 青海 辽宁 吉林 黑龙江 海南 台湾 西藏 新疆 宁夏 内蒙 内蒙古 香港 澳门 南京 西安 东京 "
    "加拿大 意大利 俄罗斯 西班牙 巴黎 伦敦 纽约 罗马 中国 华夏 日本 美国 英国 法国 德国 韩国 苏联 印度 "
    "亚洲 欧洲 非洲 美洲 澳洲 北美 南美 中东 东南亚 南极 北极 地球 月球 火星 中原 江南 江北 江东 岭南 "
    "塞北 漠北 西域 关中 辽东 苗疆 南疆 北疆 长江 黄河 淮河 东海 南海 西湖 太湖 太平洋 大西洋 印度洋 "
    "地中海 泰山 华山 嵩山 衡山 恒山 昆仑 天山"
)
_ACRONYMS = lexicon.word_set("NBA CBA NCAA NFL FIFA FBI CIA KGB NASA NATO BBC CNN CCTV")
_DIVISIONS = (*"市省县郡府城", "共和国", "大学", "地区")
_BODIES = (*"队军局部院委会社党厂行台", "大学", "中学", "公司", "集团", "政府", "组织", "联合国")


def is_real_place(text: str) -> bool:
    """jieba tags 太阳 and 大海 as places too, but only a real one is also listed with 市 or the like."""
    if text in WELL_KNOWN:
        return True
    if text in lexicon.NOT_PLACES or tag(text) not in PROPER_TAGS:
        return False
    if lexicon.ANYWHERE.issuperset(text) and len(text) == 2:
        return False
    has_division = any(tag(text + end) in ("ns", "nt") for end in _DIVISIONS)
    if tag(text) != "ns":
        return len(text) > 2 and has_division and tag(text) != "nt"
    if len(text) == 2:
        return has_division or (text[-1] in "州国郡京" and not tag(text[0]).startswith(("v", "r", "m")))
    if has_division or lexicon.FOREIGN.issuperset(text):
        return True
    # Phrases such as 大城市 and 荒山野岭 are tagged as places too.
    if len(text) > 3 and not tag(text[:2]).startswith("ns"):
        return False
    return text.endswith(lexicon.PLACE_ENDS) and text[-1] != "场" and commonness(text[-2:]) < 3


def is_real_organisation(text: str) -> bool:
    if text.upper() in _ACRONYMS:
        return True
    return tag(text) == "nt" and len(text) > 2 and text.endswith(_BODIES)
