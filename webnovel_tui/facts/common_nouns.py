"""Recognise names that are common nouns (差拨, 掌柜, 尖刀), which mean one entity only for a few chapters."""

import re
from functools import lru_cache

from webnovel_tui.facts.vocabulary import ITEM, PERSON, entity_type

# How many chapters after its bearer was last seen a common noun still means them.
ARC = 10

_ROLES = (
    "差拨 管营 公人 公差 差役 衙役 捕快 捕头 狱卒 牢头 仵作 师爷 知县 县令 知府 府尹 太守 驿丞 驿卒 里正 "
    "保长 都头 提辖 虞候 掌柜 老板 老板娘 东家 伙计 小二 酒保 跑堂 店家 店主 店员 摊主 小贩 货郎 商人 "
    "客商 朝奉 账房 管家 管事 执事 长老 护法 弟子 杂役 门房 门子 家丁 护院 仆人 下人 随从 小厮 丫鬟 丫头 "
    "侍女 婢女 宫女 太监 内侍 嬷嬷 婆子 奶娘 老鸨 媒婆 稳婆 书童 童子 道童 守卫 侍卫 护卫 门卫 卫兵 哨兵 "
    "士兵 军士 亲兵 小兵 校尉 副将 统领 头目 首领 头领 队长 斥候 探子 信使 使者 刺客 杀手 喽啰 山贼 土匪 "
    "强盗 劫匪 绑匪 混混 乞丐 车夫 马夫 轿夫 船夫 船家 艄公 渔夫 樵夫 农夫 屠夫 更夫 猎户 铁匠 木匠 厨子 "
    "镖师 镖头 郎中 大夫 太医 医生 护士 法医 书生 秀才 道士 和尚 僧人 尼姑 沙弥 住持 方丈 修士 散修 武者 "
    "剑客 说书人 说书先生 拍卖师 司机 保安 保镖 保姆 警察 警官 民警 交警 刑警 记者 律师 秘书 助理 经理 "
    "主任 老师 前台 房东 邻居 服务员 快递员 外卖员 研究员 船长 舰长 军官 路人 村民 村长 客人 掌柜的 老者 "
    "老人 老头 老汉 老翁 老妪 老妇 老太太 老道 老僧 汉子 大汉 壮汉 妇人 少妇 少年 少女 道人 副官 班主任 "
    "小姑娘 青年 年轻人 中年人 男子 女子 男人 女人 男孩 女孩 小孩 孩童 姑娘 胖子 瘦子 黑影"
)
_COLOUR = "[黑白青灰红紫蓝绿黄金银玄素锦布麻]"
_DESCRIBED = (
    f"(?:{_COLOUR}[衣袍衫裙甲发须]|蒙面|面具|刀疤|独[眼臂]|光头|驼背|瘸腿|神秘|陌生|中年|年轻|魁梧|斗笠|守[门城山夜]|看门|巡[逻夜]"
    "|值班|外门|内门|传令|出租车)"
)
_PERSON_QUALIFIER = f"(?:{_DESCRIBED}|[老小胖瘦店女男]|.{{2,6}}的)?"
_THINGS = (
    "刀 剑 枪 棍 棒 弓 箭 斧 锤 鞭 盾 匕首 飞镖 信 书 伞 灯 绳 锁 药 酒 碗 锅 壶 簪 钗 镯 镜 盒 匣 箱 瓶 "
    "铃 符 书信 灯笼 蜡烛 火把 火折子 绳子 绳索 钥匙 包袱 包裹 背包 钱袋 钱包 荷包 香囊 手帕 帕子 簪子 "
    "镯子 手镯 戒指 项链 玉佩 玉简 令牌 腰牌 地图 账本 账册 账簿 纸条 字条 银票 请帖 丹药 符箓 符纸 药瓶 "
    "药丸 解药 毒药 伤药 金疮药 储物袋 储物戒 干粮 酒壶 酒葫芦 茶杯 斗篷 披风 面具 折扇 扇子 扫帚 马车 "
    "手机 手枪 步枪 电脑 手电筒 打火机 照片 文件 合同 录音笔 对讲机 银行卡 门禁卡 u盘 茶盏 轿车 灵石 "
    "防护服"
)
_THING_QUALIFIER = (
    "(?:.色|[上中下]品|油纸|疗伤|[青白]瓷"
    "|[尖短长朴腰钢铁铜木竹纸布皮菜柴弯飞小大旧破密宝佩哨花雨油瓷玉金银麻])?"
)
_NOUNS = {PERSON: frozenset(_ROLES.split()), ITEM: frozenset(_THINGS.split())}


@lru_cache(maxsize=4096)
def is_common(name: str, type_: str) -> bool:
    """Kinship terms and 师父 do not count, since each always means the same person to its speaker."""
    type_, name = entity_type(type_), name.lower().rstrip("甲乙丙丁")
    nouns, qualifier = (
        _NOUNS.get(type_, frozenset()),
        _PERSON_QUALIFIER if type_ == PERSON else _THING_QUALIFIER,
    )
    for cut in range(len(name)):
        before, noun = name[:cut], name[cut:]
        # A role may qualify another, as in 保安队长.
        if noun in nouns and ((type_ == PERSON and before in nouns) or re.fullmatch(qualifier, before)):
            return True
    return (
        type_ == PERSON and name.endswith(tuple("人客男女兵")) and bool(re.fullmatch(_DESCRIBED, name[:-1]))
    )
