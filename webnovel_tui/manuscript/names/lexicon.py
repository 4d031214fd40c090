"""What Chinese names look like, and which strings are only ordinary words."""

import re
from functools import cache

from webnovel_tui.text import dictionary


def _words(listing: str) -> set[str]:
    return set(listing.split())


SURNAMES = set(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁沈姚卢姜崔钟"
    "谭陆汪范石廖贾夏韦傅邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵钱严覃武戴莫孔汤温康施牛樊葛邢齐易乔"
    "伍庞颜倪庄聂章鲁岳翟殷詹申欧耿兰焦俞左柳甘祝宁尚符舒阮柯纪梅童凌季裴霍涂苗谷盛曲翁冉骆蓝游辛靳柴蒙鲍华"
    "喻祁蒲滕屈饶牟艾尤阳穆农司卓古吉缪简项芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂佟臧闵苟邬卞姬师仇栾隋"
    "商刁沙荣巫寇桑郎甄丛仲虞敖巩佘池查麻苑迟邝匡鞠惠荆乐冀郁胥南班储栗燕楚鄢劳谌奚皮粟冼蔺楼盘闻厉伊阚权帅"
    "屠豆朴练廉禹井祖漆巴丰卿狄宣晋扈晁芮阙浦戈伏鹿薄邸雍辜羊乌裘亓邰赫杭宿逯隆茹慕亢嵇哈湛宾戎茅於尉冶斯"
    "檀衣阴昝尧萧荀洛墨沐凤秋洪赖贝糜典审逢沮祢郗钮嬴芈纳苍"
)
# These also start many phrases, so a name that begins with one must prove more.
DOUBTFUL_SURNAMES = set(
    "于全成时应明向解盖原满高安方常连万关任何文路管车单毕包金白花海风夜月青云门边房官封谈容敬计索平国印居信"
    "展元束富君寒雪玉银鲜战危智幸步"
)
COMPOUND_SURNAMES = _words(
    "欧阳 司马 上官 诸葛 夏侯 皇甫 尉迟 公孙 令狐 慕容 宇文 长孙 司徒 司空 南宫 东方 西门 北冥 北堂 独孤 "
    "轩辕 端木 百里 呼延 拓跋 完颜 纳兰 贺兰 澹台 赫连 钟离 闻人 太史 申屠 淳于 濮阳 东郭 耶律 第五 万俟 "
    "公羊 宗政 即墨"
)
# What people are called by rank or kinship: no name alone, but one after a surname.
TITLES = _words(
    "夫人 太太 奶奶 姥姥 婆婆 爷爷 老爷 少爷 大爷 二爷 三爷 王爷 小姐 姑娘 公子 先生 女士 大人 大哥 大姐 "
    "大叔 大婶 大娘 大妈 阿姨 叔叔 姨妈 姨娘 嬷嬷 妈妈 爸爸 哥哥 姐姐 妹妹 弟弟 师兄 师姐 师弟 师妹 师叔 "
    "师伯 师父 师傅 师尊 长老 掌门 宗主 门主 帮主 教主 城主 家主 族长 真人 道人 道长 道士 和尚 大师 仙子 "
    "老祖 前辈 道友 掌柜 老板 老师 教授 医生 大夫 警官 队长 局长 主任 经理 院长 校长 同学 将军 都督 丞相 "
    "军师 太守 侍郎 尚书 管家 管事 公公 太后 皇后 贵妃 公主 郡主 太子 世子 皇帝 皇上 陛下 殿下 天子 主公 "
    "老太太 老祖宗 童子 老爷子 老夫人 老头 老汉 老者 少年 少女 青年 男子 女子 男人 女人 众人 丫头 丫鬟 侍卫 "
    "弟子 母亲 父亲 对方 老人 老大 老二 老三 小子 小二 小厮 婆子 "
    "祖宗 特助 秘书 助理 博士 主教 太医 师太 仙尊 魔尊 尊者"
)
SHORT_TITLES = set("总哥姐叔婶爷伯老兄嫂娘婆母妈姨氏妃少队工导董儿公")
PET_PREFIXES = set("老小阿")
FOREIGN = set(
    "阿埃艾爱安昂奥巴拜班邦保鲍贝本比彼毕宾波伯博勃布茨达戴黛丹道德邓狄迪蒂丁东杜顿多厄恩尔法凡菲斐费芬佛夫弗芙福"
    "盖甘冈戈哥格根贡古圭哈海汉豪赫黑亨洪侯胡华霍基吉姬加嘉贾简杰捷金卡喀凯坎康考柯科克肯库夸奎昆拉莱赖兰朗劳勒雷"
    "蕾黎里理莉丽利莲廉列烈林琳隆卢鲁露路伦罗萝洛玛马迈麦曼梅门蒙米密蜜明缪摩莫墨默姆穆娜纳奈南内妮尼涅宁纽努诺欧"
    "帕派潘庞培佩彭皮珀普奇齐契恰乔切琴丘琼冉让热瑞若萨撒塞赛桑瑟森莎沙珊舍什圣施士史舒斯丝思松苏索塔泰坦汤唐特提"
    "图托妥瓦万旺威薇韦维温文翁沃乌伍西希茜悉锡夏谢辛欣修休逊雅亚扬耶叶伊依易因英尤约泽扎詹兹卓佐娅"
)
# Grammar, and the commonest things that people do: these border a name, and are no part of one.
NEVER_INSIDE = set(
    "的了着是在就都又便却把被让给我你他她它们这那哪谁什么呢吗吧啊呀嘛哦个些很没说曰喊叫看走去到跟对"
    "但而或等已要还再只皆乃遂即所每各某此该其怎啥您咱俩"
)
# Grammar too, but a favourite in the middle of an invented name: 叶不凡, 沈听澜, 顾与之.
SELDOM_INSIDE = set("不也问笑听想与和从将才")
RARELY_LAST = SELDOM_INSIDE | set(
    "道来见出上下中里前后有无为以于大一二两三四五六七八九十说答叹喝骂哭点摇抬低转回站坐拿带引领率令命请知得能会可正刚"
    "先忙急连自亦因并未曾同向往过起打做吃用手身脸眼心头人兵军家处面声时日年边相当如使入至之欲"
)
RARELY_FIRST = SELDOM_INSIDE | set(
    "一二两三四五六七八九十几半数有无见来回进出入往至向同当用使令命请望守取攻过离上下前后众诸满整全可于为以自"
)

PLACE_ENDS = tuple(
    "城山州县镇村谷峰岛河江湖海关寺庙观府国郡渡街巷楼殿院宫林原域界岭崖洞港桥坊庄园市路寨坡口洲星仓塔馆台滩湾沟轩苑庵斋峡屯池泉渊墟冢岗"
)
PLACE_ENDS += ("大陆", "山脉", "森林", "秘境", "广场", "小区", "大厦", "酒店", "医院", "客栈", "车站")
PLACE_ENDS += ("峡谷", "平原", "高原", "沙漠", "基地", "要塞", "中学", "山庄", "别墅", "遗迹", "禁地", "星系")
FACTION_ENDS = (
    *"宗门派教帮会盟阁族司局堂团卫社",
    *_words("公司 集团 学院 大学 帝国 王朝 联邦 世家 教会 公会"),
    *_words("商会 协会 军团 联盟 家族 王国 圣地 镖局 战队 书院"),
)
CLAN_ENDS = ("家", "族")
DIRECTIONS = set("东南西北前后内外门方边面")
# With a word for a kind of place, these name no place: 河里, 本寨, 山脚.
ANYWHERE = set("大小本之里上下根脚顶头门") | {end for end in PLACE_ENDS if len(end) == 1}

# The character after a name, and the one before it.
SPEECH = "道曰说问笑叹答喊"
ACTS = SPEECH + "也就却又便没不已正才把只还忙看听想点摇皱抬低转站走愣沉冷心脸眼伸拿"
BEFORE_PERSON = "对向跟和与同把被让给叫见请令命问替找朝着"
BEFORE_PLACE = "在到去往回至入进离出赴于据守奔"
BEFORE_THING = "个这那些一两几种件只条张块位名群"
BEFORE_VERB = "不很也就都没太又便才已再还更最地能要会可未"
OPENING_QUOTES = '“「『"'

_ENTRY = re.compile(r"^(\S{2,6}) (\d+) (\w+)", re.MULTILINE)


@cache
def words() -> dict[str, tuple[int, str]]:
    """jieba's word list, as word → (count in its corpus, tag). Its segmenter is too slow for a book."""
    return {word: (int(count), tag) for word, count, tag in _ENTRY.findall(dictionary.listing())}
