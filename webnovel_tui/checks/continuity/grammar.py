"""Minimal Chinese grammar, to tell a character who acts from one who is only mentioned.

The functions read a clause in which each character of a known name is replaced by a mark of its type.
"""

import re

from webnovel_tui.manuscript.names.lexicon import PET_PREFIXES, SURNAMES, TITLES
from webnovel_tui.text.dictionary import entry

# The marks, which are private-use characters: a person, an item, a place, any other entity.
WHO, WHAT, WHERE, OTHER = "\ue000", "\ue001", "\ue002", "\ue003"
MARKS = WHO + WHAT + WHERE + OTHER
# A word whose dictionary frequency is at most this is not an everyday word.
_RARE_WORD_COUNT = 20

_ACTIONS = frozenset(
    "说道曰问答喊叫喝骂吼嚷唤笑哭叹哼咳念唱劝催应点摇抬低转回站坐蹲跪趴靠走跑跳跃冲奔追赶迈跨踏退进出来挤钻爬飞闪扑"
    "看望瞧瞪瞥盯瞅扫眯眨睁闭皱挑撇咧抿咬舔吃啃嚼吞咽吐抽叼吸拿取掏摸抓握捏提拎端捧抱扛背举挥甩扔抛丢递接推拉拽扯"
    "拍打敲砸踢踹踩按扶搂拦挡拔插刺砍劈斩射收放摆搁揉擦抹捋搓挠指伸拱揖拜躬俯仰侧起掀揭翻开关拆撕写画倒斟添盛披穿"
    "脱戴摘系解骑驾带领率引跟迎送凑探愣怔顿停等守听闻嗅数算拨弹掐捂托拾捡拖搬抖晃耸摊拂负盘施祭纵掠冒露醒忙磕撑夹"
    "躲杀攻救压横喘嘟哈呵嘿搭敬饮啜品瘫踱溜逃挪凝咂想发屈剔签扒"
)
_ADVERBS = frozenset("也又就便才却还正已只都再忙先刚即遂乃亦竟倒仍则一大猛急直连轻微略忽缓")
_PREPOSITIONS = frozenset("把将从朝向对冲在给往用跟替和与同自于沿顺拿")
_BODY = re.compile(
    "脸[色上]|面[色露带无]|神[色情]|眉[头毛梢]|目光|眼[神睛中里皮眶]|双[眼目手臂拳腿]|嘴[角唇]|[左右大单反]手|手[腕指臂掌中里上一]"
    "|袖[袍子]|大袖|身[形子影]一|脚[步下尖]|心[中头里下]|头也|浑身|满[脸头]|瞳孔|语气"
    "|一个[箭转翻闪踉健]|[俏玉莲柳美秀纤素虎剑][脸步眉目眸手唇躯]|另一只手"
)
_HUMAN = re.compile(
    "[说道问答喊笑哭叹骂]|[点摇抬低回]了?.?头|[看望瞪]|[眉眼脸嘴手]|[替帮跟][他她小]|聊|[拉扶搂抱]住|敬酒"
)
_POSTURE = re.compile("[^的]{0,3}(?:坐(?!落)|[站蹲跪笑说问])")
# What may come before a subject: a time, a place, a conjunction or a title.
_LEAD = re.compile(
    "(?:这时候?|此时|此刻|这会儿|忽然间?|突然间?|忽地|蓦地|随即|随后|接着|紧接着|然后|于是|可是?|但是?|而|然而|不过|只有|唯有"
    "|倒是|就连|连|还是|终于|果然|不料|谁知|没想到|结果|最后|很快|半晌|良久|当下|却说|且说|同时|如今|现在|眼下|所以|今[天日]"
    f"|[外里前后]头|[^{WHO}]{{0,4}}(?:{WHO}+|[他她])[^{WHO}的]{{2,4}}(?:时|的时候)"
    f"|[^{WHO}他她我你]{{0,6}}[后时里外中间处旁边早夜晚天日刻儿口]|{WHERE}+[上下前]?|.?[门台楼树廊堂殿山桥马船墙桌席路街车会场岸炕][上下前]){{0,3}}"
    f"(?:[^{WHO}他她我你]{{0,2}}(?:{'|'.join(sorted(TITLES))}|徒弟|把头|好友|同伴|账房)|老|小)?"
)
_MODIFIER = re.compile(f"(?:[^{WHO}他她我你]{{1,12}}|(?:{WHO}+|[他她])(?:身[后边旁侧]|旁边|对面))的")
_PERCEIVED = re.compile(
    "(?:[只但却便就忽看望瞧听瞥撞]见|[看听]到|[只就便忽]听得?|发现|^见|[惹逗气吓急乐]得|由着|任[由凭])$"
)
_JOINED = re.compile(f"(?:{WHO}+|[他她我])[和与跟同、]$")
_COMPANY = re.compile(f"(?:[和与跟同、]{WHO}+)*(?:[两二三几]人|等人|他们|她们|俩)?")
_REVEALED = re.compile(
    "(?:(?:说话|开口|进来|出手|敲门|推门|带路|领头|为首|开门|开车)的人?|来[人者的])(?:正|却|竟)?是$"
)
_VOICE = re.compile(
    "的.{0,2}(?:声音|[笑吼骂喊]声|嗓[门音]).{0,8}[响传炸飘]|的(?:[刀剑枪拳掌鞭棍]|拳头|巴掌|拂尘)[^的还仍]{0,4}(?:[劈砍刺抽砸扫][在向来了]|到了)"
)
# Frames in which the doer does not open the clause: what comes before the name, and what after.
_OBLIQUE = tuple(
    (re.compile(before + "$"), re.compile(after))
    for before, after in (
        ("[挨吃]了", "一[巴记拳脚掌棍]"),
        ("(?:传来|响起|回答[他她]的是)了?", ".{0,6}(?:声|嗓音)"),
        ("(?:接过|接住|躲开|避开|架住)了?", ".{1,3}[来出]的"),
        ("被", "(?:一[把脚掌拳]|[拦拉拽推按揪拎拖瞪]|叫住)[^的]*$"),
        ("(?:^|[^自理缘来不])由", "(?:亲自)?(?:主持|带[队路]|陪|领着|扶着|搀)[^的]*$"),
        ("(?:对上|迎上|撞上)了?", ".{0,4}的(?:眼|目光|视线)"),
        ("^是", "(?:打|发)来的"),
    )
)
# 他盯着尸体: the corpse is someone else's.
_OBJECT = re.compile("(?<=[盯看望指踢蹲跪扶抬拖][着了向在]).+|(?<=[跪拜扑])倒.*")
_REMAINS = re.compile(
    "致命|舌头|.{0,2}被.{0,3}[灭杀害]|尸[身体首]|遗体|死[有不得于状在]|.*(?:棺|下场|[没断咽]了气|到头来|再也?没)|早?已经?(?:没了|断了?气|气绝|死)"
)
# These come between a subject and its verb, and say nothing of whether it happens.
_ASIDE = re.compile(
    "^(?:这才|没[接搭][茬腔话]|显然|最先|最后一个|不.[反而]|[像如].{1,8}(?:似的|一样|一?般)地?|那[双张只][^的]{0,3}[眼脸手])"
)
_HABITUAL = re.compile(
    "[是曾常总之的被爱岁太]|喜欢|一[向生辈贯直]|向来|从[来前小]|素来|平[时日生]|[当那][年时初天]|为[了人]|再也|不[会能在再]|没能|[走去]了|已"
)
_GESTURE = re.compile("的(?:手指?|目光|眼[睛神]|脸色|眉头|嘴角)[^的还总仍]{0,4}[了扫落按摸抖沉变皱]")
_SILENT = re.compile(
    "[也却并都还]?(?:没有?|不再?|并未)(?:说话|吭声|作声|做声|回答|答话|接话|理|抬头|回头|开口|言语)"
)
_IDIOM = re.compile(
    "头也不.|不[由禁住紧慢耐屑慌忙解满悦]|忍不住|不动声色|二话不说|毫不..|没好气|有些|有点|一言不发|不知何时|死死"
    "|也?不[客迟犹废含][气疑豫话糊]|不知(?=从[哪何])|似笑非笑|会意|见状|闻言|见此|照[例样]"
)
# Starts a predicate that is a negation, a state or a habit, and not an action.
_NOT_AN_ACTION = re.compile(
    "[不没未无非是有像似如被会能要该可曾常总最很太之所]|一[向生辈贯]|一直(?!在[^他她找])|向来|从[来前小]|素来|平[时日生]|[当那][年时初天]|已经?[去走离]"
    "|喜欢|[爱恨疼欠]|留[下给]|成了|成为|属于|为了|出[身生事]|名[叫字]|姓|享年|这[个辈一]|那"
)
# Words used about the dead or missing.
_GONE_WORDS = re.compile(
    "[死亡尸坟墓棺葬祭殁逝殉魂躺]|遗[体容言物像愿书命计]|灵[位柩堂前牌]|生前|牺牲|去世|过世|离世|陨落|遇害|闭上了眼|咽了?气|断了?气"
    "|失踪|下落|音[信讯]|消失|不见|首级|显[圣灵]|托梦|倒在|倒下|长眠|安息|[用舍拿]性?命|了.{0,3}[\\d一二两三四五六七八九十半几]+(?:年|辈子)$|青紫|僵[硬直]"
    "|(?<!从)[哪何][里儿处方]|总是|常常|从[不来]|[说讲教提做救给见写嘱咐应告诉]过(?![来去头身])"
)
# How a roll or a report of the killed speaks of them.
CASUALTY = re.compile(
    "阵亡|战死|殉[国难职城]|[遇罹死]难|死者|死了?的|[被遭][^，。]{0,6}(?:[杀斩害]|[射砍刺烧打]死)|折了|[丧毙殒]命|身亡|[俱皆都尽][已被]?[死亡]|[处问]斩|捐躯"
)
_WHEN = re.compile("(?:[之以][前后]|时候?|以来|[走去开]后|那[天日年晚夜].?)$")
_DEPARTED = re.compile(
    "(?:已经?|也|真的|就这[么样])?[走去](?:了(?:$|[\\d一两三四五六七八九十半几这那快好])|得)"
)
_MANNER = re.compile(rf"([^{MARKS}])\1的|似的|般的")
_RELATIVE = re.compile(
    f"(?:[过下来好着了成出种缝绣炼酿做教买盖修用]|[给教送](?:{WHO}+|[他她我]们?)|[^站坐蹲跪趴靠立拦挡跟躲走现]在.{{1,4}})$"
)
_STRANGER = re.compile("(?:[黑人身]影|[一有个那]人|一只.?手)[^，死躺倒]*[走落出来按拍拉站闪][^，]*[，—]+$")
_ARRIVED = re.compile("(?:[走跑冲闪转钻][进出来]来?了?|[进迎面]来了|[站坐蹲]着)$")


def leads(before: str) -> bool:
    """Whether a name that comes after these words is the subject of what follows it."""
    while joined := _JOINED.search(before):
        before = before[: joined.start()]
    return bool(_LEAD.fullmatch(before) or _MODIFIER.fullmatch(before) or _PERCEIVED.search(before))


def is_ordinary(name: str) -> bool:
    """Whether a name is also an everyday word, such as 小雨."""
    count, tag = entry(name)
    familiar = name[0] in PET_PREFIXES and name[1:] in SURNAMES
    return count > _RARE_WORD_COUNT and not tag.startswith("nr") and not familiar


def starts_predicate(character: str) -> bool:
    return character in _ACTIONS or character in _PREPOSITIONS or character in _ADVERBS


def is_human(words: str) -> bool:
    """Whether the words describe something that only a person does."""
    return bool(_HUMAN.search(words.partition("，")[0]) or words[:1] in _ACTIONS | _PREPOSITIONS)


def _first_word_tag(words: str) -> str:
    """The part of speech of the longest dictionary word at the start, or empty."""
    for size in (4, 3, 2):
        if len(words) >= size and (tag := entry(words[:size])[1]):
            return tag
    return ""


def is_predicate(words: str) -> bool:
    """Whether the words can follow a subject, and are not another subject or the rest of a longer name."""
    if not words or _BODY.match(words) or _IDIOM.match(words):
        return bool(words)
    tag = _first_word_tag(words)
    if words[0] in _ACTIONS | _ADVERBS | _PREPOSITIONS:
        return not re.match(
            "对[方手面]|[一大]个|大[家伙汉]|来人|道[士人长]|守[卫军将]|[^的从向朝对给把跟和][^的]?[人者]",
            words,
        )
    noun = tag[:1] in ("n", "r", "s", "f") and words[1:2] not in _ACTIONS and words[1:2] not in "声步身"
    return words[1:2] in (words[0], "了", "着") or bool(tag and not noun) or bool(re.match(".{2,4}地", words))


def _describes(words: str) -> bool:
    """他留下的鞭子 only describes a thing, but 他拿起桌上的鞭子 is a statement."""
    head, particle, rest = words.partition("的")
    if not particle or re.search("[了着].", head):
        return False
    verb_last = head[-1:] in _ACTIONS or entry(head[-2:])[1] == "v"
    return (
        not rest
        or verb_last
        or (len(head) < 3 and head[:1] not in _PREPOSITIONS)
        or bool(_RELATIVE.search(head))
    )


def names_stranger(lead: str, before: str, after: str) -> bool:
    """Whether the clause names a stranger who has just moved: 一道黑影从梁上落下，正是林风."""
    return not after and bool(re.fullmatch("(?:正|赫然|竟然?|却)?是", before) and _STRANGER.search(lead))


def acts_or_speaks_next(before: str, after: str, then: str, *, speaks: bool) -> bool:
    """Whether a subject is present because it speaks, or because it acts in the next clause, `then`."""
    if not after or not leads(before) or any(cue.search(after) for cue in (_HABITUAL, _GONE_WORDS, _WHEN)):
        return False
    # 林风一走，…… and 林风旧部 are not about what he does.
    if re.fullmatch("一.", after) or after[0] in MARKS:
        return False
    if _GONE_WORDS.search(before + then) or _REMAINS.match(then):
        return False
    if len(after) < 4 and entry(after[:2])[1].startswith("n") and not is_predicate(after):
        return False
    return speaks or (not _HABITUAL.match(then) and acts("", then, speaks=False, ordinary=False))


def acts(before: str, after: str, *, speaks: bool, ordinary: bool, then: str = "") -> bool:
    """Whether the person named between `before` and `after` does something, here and now.

    `speaks`: the clause borders speech. `ordinary`: the name is also a word, such as 小雨.
    `then`: the next clause, which may show that the word is a person.
    """
    if _GONE_WORDS.search(_IDIOM.sub("", before + _OBJECT.sub("", after))) or _REMAINS.match(then):
        return False
    if not after:
        return bool(_REVEALED.search(before) or _ARRIVED.search(before))
    if not leads(before):
        return any(left.search(before) and right.match(after) for left, right in _OBLIQUE)
    if company := _COMPANY.match(after):
        after = after[company.end() :]
    after = _ASIDE.sub("", after) or after
    if _VOICE.match(after) or _SILENT.match(after) or _GESTURE.match(after):
        return True
    if not is_predicate(after) or _WHEN.search(after) or _DEPARTED.match(after):
        return False
    if ordinary and not (
        _HUMAN.search(after) or (is_predicate(then) and (_POSTURE.match(then) or _HUMAN.search(then)))
    ):
        return False
    after = _MANNER.sub("地", _IDIOM.sub("", after))
    if not after.strip("地"):
        return True  # 他二话不说，……
    if _describes(after):
        return False
    if _BODY.match(after) or re.match("[又就便也才]?[把将](?![军来要会]).{3}", after):
        return True
    manner = re.match(".{2,5}地(?=[^上下里面方])", after)
    start = manner.end() if manner else 0
    for at in range(start, min(len(after), start + 12)):
        if _NOT_AN_ACTION.match(after, at):
            return False
        if after[at] in _ACTIONS or (at + 1 < len(after) and entry(after[at : at + 2])[1] in ("v", "vn")):
            return not re.match(".[不得].?$", after[at:])
        if after[at + 1 : at + 2] in ("了", "着"):
            return True
    return speaks or bool(re.match("[在从朝向对给跟往].{3,}[^里中上下前后内外面边旁侧处]$", after))
