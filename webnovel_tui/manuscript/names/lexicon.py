"""What Chinese names look like, and which strings are only ordinary words."""

import re
from functools import cache

from webnovel_tui.text import dictionary


def word_set(listing: str) -> set[str]:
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
COMPOUND_SURNAMES = word_set(
    "欧阳 司马 上官 诸葛 夏侯 皇甫 尉迟 公孙 令狐 慕容 宇文 长孙 司徒 司空 南宫 东方 西门 北冥 北堂 独孤 "
    "轩辕 端木 百里 呼延 拓跋 完颜 纳兰 贺兰 澹台 赫连 钟离 闻人 太史 申屠 淳于 濮阳 东郭 耶律 第五 万俟 "
    "公羊 宗政 即墨"
)
RARE_SURNAMES = set(
    "牧帝君炎剑羽冰星辰影幽紫碧姒妫姞鸿灵玄夙霜烈火木水雨柏桓靖禄暮朝凰麟雁阡陌泠漠澜琴棋墨药铁独荒"
    "昊咸凡沧绫绯蛮烟竹梦言尘千百宇天"
)
LONG_SURNAMES = COMPOUND_SURNAMES | word_set(
    "日向 宇智波 漩涡 旗木 佐藤 铃木 高桥 田中 伊藤 渡边 山本 中村 小林 加藤 吉田 山田 佐佐木 山口 松本 井上 "
    "木村 清水 工藤 毛利 织田 德川 武田 上杉 宫本 藤原 神宫寺 长谷川 五十岚 爱新觉罗 叶赫 钮祜禄"
)
# Most other Japanese surnames are one character of each of these.
JAPANESE_FIRST = set(
    "佐伊加斋近远安藤山川田中高松竹梅井石岩木森小大北西东南宫神黑白青赤秋春浅深长上野古水月樱桐雾"
)
JAPANESE_SECOND = set("藤田川山野村本井原木岛崎谷泽桥口下上宫条城户部边冈尾浦泉濑间月")
FAVOURITE_GIVEN = set(
    "尘辰宸曦璃萱瑶玥婉嫣汐沫芷若薇凝霜雪月星夜羽翎凌霄逸轩墨寒渊玄灵幽紫青烟柔晴雨涵梦诗语歌笙弦澈澜珩瑾"
    "琛砚衍昭晏煜烨熙焱炎枫岚芊茉菀绾苒棠桃杏荷莲翠蝶莺鸢鹤龙凤麟虎天云风凡默离落浅初悠然依可欣妍婕馨"
)
# What people are called by rank or kinship: no name alone, but one after a surname.
TITLES = word_set(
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
# More words that a story may use for one person. The continuity checks do not take these for titles.
ROLES = word_set(
    "班长 组长 会长 社长 团长 连长 排长 营长 厂长 村长 镇长 县长 市长 部长 处长 科长 所长 馆长 舰长 船长 "
    "首长 店长 警长 探长 总裁 总监 总管 导演 导师 教练 教官 医师 护士 律师 司机 学长 学姐 学妹 学弟 掌院 "
    "掌教 堂主 阁主 殿主 谷主 峰主 庄主 岛主 寨主 盟主 领主 少主 圣女 圣子 方丈 住持 法师 禅师 国师 天师 "
    "祖师 菩萨 大圣 大王 大仙 真君 天王 国王 女王 王后 王妃 王子 娘娘 侯爷 公爵 伯爵 侯爵 子爵 男爵 神父 "
    "元帅 统领 首领 头领 校尉 县令 知县 知府 捕头 太傅 太师 太尉 宰相 驸马 员外 师爷 主人 老板娘 董事长 "
    "班主任 老爸 老妈 老爹 爹爹 娘亲 祖父 祖母 外公 外婆 舅舅 舅妈 姑姑 姑妈 伯父 伯母 婶婶 嫂子 表哥 表姐 "
    "表妹 表弟 堂哥 堂姐 小妹 小姨 师娘 师母 师哥 义父 岳父 岳母 妻子 丈夫 胖子 瘦子 老道 先主 后主 明公 "
    "君侯 护卫 书生 大师兄 大小姐 导游 保安 保镖 经纪人 主持人 女婿 房东 警察 "
    "散人 居士 上人 道君 剑仙 老怪 魔头 大师姐 小师妹 小师弟 刺史 县丞 县尉 府尹 巡抚 总督 御史 仙姑"
)
KIN_ENDS = set("爸爹父弟妹郎生某")
PERSON_ENDS = set("人者师王帝皇圣神仙魔妖怪鬼僧尼女男尸汉头子主长翁童客侠君尊祖后")
# A noun with one of these endings is usually a kind of person: 骑士, 店员, 男生.
TRADE_ENDS = set("人者师士员生僧尼汉女男童徒匠商贩官婆翁妇叟仆婢奴侠尊哥姐妹弟叔爷娘郎孩佬鬼客兵")
# These mean a different person in every scene.
NOBODY = word_set(
    "少年 少女 青年 男子 女子 男人 女人 众人 对方 老人 老者 小子 弟子 丫头 丫鬟 侍卫 小厮 婆子 前辈 道友 "
    "同学 大人 先生 姑娘 二人 两人 三人 四人 几人 那人 多官 军士 左右 老夫 老子 老娘 二将 二子 二公 从人 "
    "老奴 老朽 老衲 老身 贫道 贫僧 本座 本王 本宫 寡人 在下 小人 奴婢 大家 人家 别人 有人 来人 后人 家伙 "
    "兄弟 孩子 朋友 女孩 男孩 小孩 中年 中年人 年轻人 汉子 大汉 妇人 东西 陛下 殿下 "
    "人人 古人 家人 大众 部将"
)
# Set phrases of narration and talk that stand where a name could. The word list lacks them or tags them so.
NARRATION = word_set(
    "闻言 闻声 闻听 闻知 见状 听罢 言罢 言毕 言讫 话音 冷哼 冷笑 轻笑 苦笑 沉声 冷声 柔声 齐声 高声 厉声 "
    "高叫 寻思 明白 谢谢 多谢 谢恩 哈哈 呵呵 嘿嘿 嘻嘻 咳咳 呜呜 啧啧 嗯嗯 卧槽 莫非 毕竟 方才 须臾 "
    "连连 微微 淡淡 冷冷 幽幽 缓缓 徐徐 喃喃 默默 悠悠 怔怔 白白 颔首 蹙眉 挑眉 皱眉 抬眸 垂眸 言语 "
    "入见 礼毕 方欲 且莫 前儿 昨儿 今儿 明儿"
)
# Between the parts of a transliterated name: 约翰·琼斯.
DOTS = "-·•・‧"  # The hyphen is first, so that this fits inside [] in a pattern.
PET_PREFIXES = set("老小阿")
FOREIGN = set(
    "阿埃艾爱安昂奥巴拜班邦保鲍贝本比彼毕宾波伯博勃布茨达戴黛丹道德邓狄迪蒂丁东杜顿多厄恩尔法凡菲斐费芬佛夫弗芙福"
    "盖甘冈戈哥格根贡古圭哈海汉豪赫黑亨洪侯胡华霍基吉姬加嘉贾简杰捷金卡喀凯坎康考柯科克肯库夸奎昆拉莱赖兰朗劳勒雷"
    "蕾黎里理莉丽利莲廉列烈林琳隆卢鲁露路伦罗萝洛玛马迈麦曼梅门蒙米密蜜明缪摩莫墨默姆穆娜纳奈南内妮尼涅宁纽努诺欧"
    "帕派潘庞培佩彭皮珀普奇齐契恰乔切琴丘琼冉让热瑞若萨撒塞赛桑瑟森莎沙珊舍什圣施士史舒斯丝思松苏索塔泰坦汤唐特提"
    "图托妥瓦万旺威薇韦维温文翁沃乌伍西希茜悉锡夏谢辛欣修休逊雅亚扬耶叶伊依易因英尤约泽扎詹兹卓佐娅"
    "可卫蔻茵妲缇娃芭迦甫蓬歇腓犹"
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

# Older prose calls people by one character, so that 卓怒 and 操谓 are a name and a verb.
VERBS_AFTER_NAMES = set("怒惊喜谓泣奏唤问笑告乃汝吾必佯听想哭骂叹答喝皱愣报")
GROUP_ENDS = set("兵军家等氏")
THING_ENDS = set(
    "力气字传印门术法诀功丹符阵器剑刀枪甲衣袍肩臂掌拳指体血色影火药酒茶纸票币级期境界值皮卡草果兽狗"
)
# These end the names of places and bodies, and hardly ever that of a person.
IMPERSONAL_ENDS = set("司营队局社盟帮派市省县区镇村街巷店馆厅室院殿寺庙池岛域")
# After a verb or an adjective, these give its result: 瘦成, 礼毕.
RESULT_ENDS = set("成完掉住开满毕罢透尽")
# 那怪 is pointed at, and 众神 are many.
NEVER_FIRST = set("那众诸群各乃汝吾其")

PLACE_ENDS = tuple(
    "城山州县镇村谷峰岛河江湖海关寺庙观府国郡渡街巷楼殿院宫林原域界岭崖洞港桥坊庄园市路寨坡口洲星仓塔馆台滩湾沟轩苑庵斋峡屯池泉渊墟冢岗"
)
PLACE_ENDS += ("大陆", "山脉", "森林", "秘境", "广场", "小区", "大厦", "酒店", "医院", "客栈", "车站")
PLACE_ENDS += ("峡谷", "平原", "高原", "沙漠", "基地", "要塞", "山庄", "别墅", "遗迹", "禁地", "星系")
PLACE_ENDS += tuple("省区京溪涧窟陵铺堡宅室厅亭祠泽潭境屋房店界荒疆坑场驿")
PLACE_ENDS += tuple(
    word_set(
        "世界 雨林 草原 荒原 群岛 大道 大街 大楼 公园 机场 码头 酒楼 酒吧 宅邸 星域 王府 侯府 小镇 大厅 大殿 "
        "大宅 大院 空间 球场 胡同 庄园 城堡 古城 沼泽 盆地 半岛 海域 星球 饭店 餐厅 超市 酒馆 茶馆 公寓 花园 "
        "神殿 神庙 洞府 洞天 战场 图书馆 体育馆 博物馆 实验室 市场"
    )
)
FACTION_ENDS = (
    *"宗门派教帮会盟阁族司局堂团卫社系队军党营",
    *word_set("公司 集团 学院 大学 帝国 王朝 联邦 世家 教会 公会"),
    *word_set("商会 协会 军团 联盟 家族 王国 圣地 镖局 战队 书院"),
    *word_set(
        "道院 学府 学宫 学校 高中 武馆 商行 银行 部落 皇朝 神教 组织 小队 财团 俱乐部 研究所 事务所 工作室 "
        "中学 初中 小学 一中 二中 三中 武院 部队 球队 兵团 舰队 剑宗 剑派 财阀 企业 传媒 娱乐 科技 公国 "
        "佣兵团 骑士团 训练营 电视台 委员会 基金会 研究院 体校 附中 工厂 总署"
    ),
)
# A story may know its one guild or academy by no other name.
INSTITUTIONS = word_set("道院 学院 书院 公会 教会 教廷 联邦 帝国 联盟 协会 商会 军团 魔教 朝廷 天庭 学生会")
# These end more names than phrases.
SURE_PLACE_ENDS = set("城山州县镇村国郡岛谷寺庙府街巷港湖河泉路")
# These end more phrases than names.
AMBIGUOUS_ENDS = set("门会教派司卫堂系队军营路口台关原林观区室厅铺境泽海星屋房店界荒坑场")
# Stories set today like to invent a city from two plain words.
STOCK_CITIES = word_set("江城 海城 港城 南城 北城 京城 海市 江市 京市 帝都 魔都")
NOT_PLACES = word_set(
    "天黑 满城 天门 英雄 城市 东西 平原 太阳 大海 海洋 外国 爱国 建国 开国 回国 大国 诸国 治国 卫国 王国 "
    "太平 朝阳 安宁 大都 山城 城区 市区 城镇 山区 都城 古城 中心 和平 长寿"
)
POSITION_ENDS = set("头边面方侧")
CLAN_ENDS = ("家", "族", "氏")
# These make the name of a faction with a single character: 仙盟, 魔宗.
SURE_FACTION_ENDS = set("宗盟族教帮")
DIRECTIONS = set("东南西北前后内外正")
# With a word for a kind of place, these name no place: 河里, 本寨, 山脚.
ANYWHERE = set("东南西北前后内外中方边面大小本之里上下根脚顶头门全高深古") | {
    end for end in PLACE_ENDS if len(end) == 1
}

# The character after a name, and the one before it.
SPEECH = "道曰说问笑叹答喊"
ACTS = SPEECH + "也就却又便没不已正才把只还忙看听想点摇皱抬低转站走愣沉冷心脸眼伸拿"
BEFORE_PERSON = "对向跟和与同把被让给叫见请令命问替找朝着"
BEFORE_PLACE = "在到去往回至入进离出赴于据守奔"
OPENING_QUOTES = '“「『"'

_ENTRY = re.compile(r"^(\S{1,6}) (\d+) (\w+)", re.MULTILINE)


@cache
def words() -> dict[str, tuple[int, str]]:
    """jieba's word list, as word → (count in its corpus, tag). Its segmenter is too slow for a book."""
    return {word: (int(count), tag) for word, count, tag in _ENTRY.findall(dictionary.listing())}


def surname(text: str) -> str:
    if text[:2] in COMPOUND_SURNAMES:
        return text[:2]
    return text[0] if text[0] in SURNAMES or text[0] in DOUBTFUL_SURNAMES else ""


def is_title(text: str) -> bool:
    return text in TITLES or text in SHORT_TITLES


def is_latin(text: str) -> bool:
    """Chinese characters have no case."""
    return text.lower() != text.upper()
