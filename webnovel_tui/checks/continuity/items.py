"""Continuity rule: someone uses an item that is spent, lost, or held by someone else."""

import re
from collections.abc import Iterator

from webnovel_tui.checks.continuity.chapter_context import ChapterContext, Span
from webnovel_tui.checks.continuity.grammar import WHAT, WHO
from webnovel_tui.checks.finding import Finding
from webnovel_tui.facts.attributes import HOLDER
from webnovel_tui.facts.vocabulary import PERSON, entity_type
from webnovel_tui.projections.roster import Mention

_HANDLE = (
    "[取掏摸拿拔抽祭亮翻倒抖唤召][出起]|[举抓提拎端捧抄操抡扬擎架扛托挥舞摇点][起动]|[拔取解摘服吞吃喝咽饮戴披穿撒洒][下上]"
    "|[握攥捏抓][紧住碎]|[紧手][握持执提捧]|高举|挥舞|挥出|催动|激[活发]|[使动服]用|驾驭|御使|[展打撕拧摊翻拆扯揭掀][开]|点[燃亮]|吞服|收[起好回]"
    "|[摇吹敲拨奏扣]响|发射|引爆|启动|注射|把玩|摩挲|擦拭|[握攥捏拿提拎举捧抱挥持摇背佩戴披穿扛托踩摸抓撒甩晃敲吹转捻拨][着了]|[摇晃挥甩]了[摇晃挥甩]|[用持挥执服拿]"
    "|[吃喝服吞]了|[靠凭仗]着|借助|凭借"
    "|[夹扣拈掂揣取插灌褪盖合抖掷抛甩投滴抹涂敷刷读听捻套缠别挂装塞铺启][着了住上下出开入起]|注[射入]了?|引[爆燃动]|重读|翻[看阅]|播放|祭|(?<![可所难足予加得])以|飞出|[摸掂]了[摸掂]"
)
_WHICH = (
    "(?:[手怀袖腰背身腕指颈肩头][中里间上后]的?|自己的|[他她]的|随身的|最后的?|仅[剩存]的|剩下的)?"
    "(?:[那这]?[一两几]?小?[把柄枚颗粒张块面盏只支根件瓶包卷封个条口杆撮串本道滴遍方管])?(?:[^的]{2,5}的(?:古朴|小小|[漆乌]黑)?)?《?"
)
_USED = re.compile(f"(?:{_HANDLE})[了着]?{_WHICH}$")
_DISPOSED = re.compile(f"[把将]{_WHICH}$")
_ON_PERSON = re.compile("(?:[手掌怀袖][中里上心]|腰[间上]|背[上后]|[头身腕指颈肩]上)(?:的|那[把柄枚盏只面])$")
_IN_ACTION = re.compile(
    "[已正又再也便就]?(?:猛地|骤然|忽然|突然|再次|应声)?(?:出鞘|[一横][挥扫抖横甩斩刺]|[劈斩刺砍扫飞射][向出了下]|在手|入[口腹喉]|亮[起了]"
    "|响[起了]|[里中]传[来出]|嗡|发出|光芒|(?:在[^的]{1,6})?(?:..[地然])?(?:炸[开响]|爆[开发]|转了起来)(?!的))"
)
# 他手腕一抖，长索便窜了出去
_GESTURE = re.compile(
    f"(?:{WHO}+|[他她])(?:[左右单双抬扬挥]?手[腕指掌臂]?|指尖|袖[袍子]|[心神意]念|[剑法]诀)[一微轻].，$"
    f"|(?:{WHO}+|[他她])一[扬抬挥抖翻][手袖腕]，$"
)
_SET_OFF = re.compile(
    "(?:[^的]{0,6}[般地]|[便就已]|顿时|立刻|应声)?(?:[飞窜蹿射卷弹掠][出起向了]|脱手|激射|悬[在于浮]|化[作为])"
)
_NOT_USING = re.compile(
    "[没未不别无想欲]|要|后悔|准备|试图|本[该可]|已经?|早[就已]|曾|[装盛放包用]过|多亏|幸[亏好]|另(?!一只手)|第二|[新假]的?|仿|同样"
    f"|[替帮](?:{WHO}|[他她])|(?:[烧熔碎毁坏断残焦空废][^的]?|[烧熔摔].{{1,2}})的$"
)
_NOT_HANDLED = re.compile("》?.{0,3}(?:[忘记想看当视说夸骂吹恨]|用[完尽光掉]|[弄丢]丢|的事|还[给了回])")
# 在镜上一弹
_WORKED_ON = re.compile("[上里中]一[弹抹点拍按]")
_NOT_ITSELF = re.compile(
    "》?(?:的(?![瓶]?[塞盖])|为[由名饵题]|之|碎|残|[空药]?瓶|[剑刀]?鞘|盒|匣|[丹药配]方|图|[之以]?[后前时]$)"
)
_CHANGES_HANDS = re.compile(
    "[递交还送塞扔抛丢传赐赠让留分][给还到与予回]|接[过住下]|[借夺抢偷窃捡拾缴换讨赢买]|[拿取要收][回过走]|得到|到手|[搜找挖][出到]|发现|落[入到在]|归还|给[了你我他她]|拿[去着]吧"
    "|[递送塞扔抛丢]了?过[来去]|[递抛扔丢]过|接了|[怀手][里中]一[塞丢扔放]|[赐赠]|赏[给了]|[转移]交|没收|托付"
)
_ANOTHER = re.compile(
    "[买购炼捡换]|[得找弄拿]到|获得|奖励|又[得有画做]|新的|另一|第二|修[好复]|重[铸炼新]|[还另]有一|[递送赐赠]"
)
_TAKEN = re.compile("[借夺抢偷捡拾缴讨买]|[接拿取要收]了?[回过走]")
# 取过凤印，盖在懿旨上: picked up and put to use, with nobody to take it from.
_FETCHED = re.compile("[取拿抓抄]过$")
_RETOLD = re.compile("的(?:事|消息|经过|那一?[天晚夜幕])")
_TOUCHED = re.compile("[摸抚]着|摩挲")
_REACH = 30


def _user(context: ChapterContext, mention: Mention, before: str, after: str) -> str | None:
    """Who uses it: empty for someone unknown, and None if it is not being used."""
    if _NOT_ITSELF.match(after) or _RETOLD.search(after) or _NOT_USING.search(before):
        return None
    if before.endswith("提起") and re.match("时|[就便](?![往朝向冲走跑砍劈刺追])", after):
        return None  # Here 提起 means "mention", not "lift".
    handled = _USED.search(before) or (not _NOT_HANDLED.match(after) and _DISPOSED.search(before))
    handled = handled or (_WORKED_ON.match(after) and re.search("[在往]$", before))
    paragraph = context.story.told[max(0, mention.start - _REACH) : mention.start].rpartition("\n")[2]
    if _TOUCHED.search(before) and re.search(f"(?:[他她]|{WHO})的(?:手|腕)", paragraph):
        return None  # It is still on its owner.
    if len(context.story.named(mention.start - len(paragraph), mention.end + len(after))) == 1:
        handled = handled or (not after and _FETCHED.search(before))
    if carried := _ON_PERSON.search(before):
        owner = context.story.named(mention.start - len(before), mention.start)[-1:]
        if owner and before[: carried.start()].rstrip("的").endswith(WHO):
            return owner[0].ids[0] if len(owner[0].ids) == 1 else ""
        if not handled:
            return (
                context.story.actor(mention.start - len(carried[0]))
                if len(before) - len(carried[0]) < 2
                else ""
            )
    if handled:
        borrowed = re.search(f"{WHO}的|从{WHO}", before)
        return "" if borrowed else context.story.actor(mention.start - len(before) + handled.start())
    if not before and (wielded := re.match(f"[在被]{WHO}+(?:的?手[中里上]|握|拿|举)", after)):
        owner = context.story.named(mention.end, mention.end + wielded.end())
        return owner[0].ids[0] if len(owner[0].ids) == 1 else ""
    gesture = not before and _GESTURE.search(context.story.told, max(0, mention.start - 16), mention.start)
    if gesture and _SET_OFF.match(after):
        return context.story.actor(mention.start - 1)
    if not before and _IN_ACTION.match(after):
        # The user is known only for a weapon that is drawn or swung.
        return context.story.actor(mention.start) if re.search("出鞘|在手|一[挥扫抖横甩]", after) else ""
    return None


def _explained(context: ChapterContext, cue: re.Pattern[str], use: Mention, after: str) -> bool:
    """Whether `cue` occurs near the item's name before this use, or the item is taken in this clause."""
    marked = context.story.marked
    # The 取过 of this very use is not a change of hands.
    fetched = _FETCHED.search(context.story.told, max(0, use.start - 2), use.start)
    upto = fetched.start() if fetched else use.start
    for each in context.mentions:
        if each.ids == use.ids and each.start <= use.start:
            start = max(0, each.start - _REACH, marked.rfind("\n", 0, each.start))
            end = each.end + len(marked[each.end : each.end + _REACH].partition("\n")[0])
            if cue.search(marked, start, min(end, upto)):
                return True
    return bool(_TAKEN.search(after))


def _check_use(
    context: ChapterContext, mention: Mention, span: Span, after: str, user: str
) -> Finding | None:
    item = mention.ids[0]
    state, changes = context.before(item), context.during(item)
    if gone := state.gone:
        if any(fact.fate == "whole" or fact.attribute is HOLDER for fact in changes):
            return None  # This chapter's facts bring it back.
        if state.fate in ("missing", "lost"):
            if not _explained(context, _CHANGES_HANDS, mention, after):
                return context.warn("item-lost", span, gone, item=context.name(item))
        elif not _explained(context, _ANOTHER, mention, after):
            return context.warn("item-spent", span, gone, "high", item=context.name(item))
    elif user and (held := state.get(HOLDER)):
        holder = context.ledger.roster.entity(context.identify(held.value), context.number)
        new_holders = [context.identify(fact.value) for fact in changes if fact.attribute is HOLDER]
        if not holder or entity_type(holder.type) != PERSON or user in (holder.id, *new_holders):
            return None
        if not _explained(context, _CHANGES_HANDS, mention, after):
            return context.warn(
                "item-held", span, held, item=context.name(item), holder=holder.name, name=context.name(user)
            )
    return None


def check(context: ChapterContext) -> Iterator[Finding]:
    warned = set()
    for mention, clause, before, after in context.story.actual_mentions(WHAT):
        item, span = mention.ids[0], (clause.start, clause.end)
        if (item, clause.paragraph) in warned or (user := _user(context, mention, before, after)) is None:
            continue
        if finding := _check_use(context, mention, span, after, user):
            warned.add((item, clause.paragraph))
            yield finding
