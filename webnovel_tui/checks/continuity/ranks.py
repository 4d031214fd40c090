"""Continuity rules for ranks (境界): one contradicts the recorded rank, or falls without a cause."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webnovel_tui.checks.continuity import grammar
from webnovel_tui.checks.continuity.chapter_context import ChapterContext
from webnovel_tui.checks.continuity.grammar import WHO
from webnovel_tui.checks.continuity.narration import Clause
from webnovel_tui.checks.finding import Finding
from webnovel_tui.facts.attributes import REALM, topic_of
from webnovel_tui.facts.kinds import State
from webnovel_tui.projections.roster import Mention
from webnovel_tui.text.dictionary import entry
from webnovel_tui.text.numerals import parse_number

# Recognised as ranks even in a book that lists none. Their order is never assumed.
_COMMON_RANKS = "炼气 筑基 金丹 元婴 化神 炼虚 合体 大乘 渡劫"
# The last characters of ranks that serve as titles.
_OFFICES = "员司督监长官尉校将士妃嫔人"
_PHASES = {
    "初": 1,
    "前": 1,
    "低": 1,
    "下": 1,
    "中": 2,
    "后": 3,
    "高": 3,
    "上": 3,
    "巅峰": 4,
    "圆满": 4,
    "大圆满": 4,
}
_STAGE = re.compile(
    r"[期境级]?[·的]?(?:第?([\d一二三四五六七八九十]{1,3})[层重阶星段品级转]天?|([初前中后](?=期)|[初低下中高上后](?=[阶品级位]))[期阶品级位]|(巅峰|大?圆满))?"
)
_HOLDER = (
    "修为|境界|实力|修士|修者|武者|强者|高手|弟子|大能|水[平准]|废物|菜鸟|小子|少年|少女|新人|层次|之境"
    "|老祖|真人|老怪|丫头|姑娘|家伙|[小晚]辈|散修|[^的]{1,2}[者师士]|客卿|长老|执事|[剑刀魔体女]修|天才"
)
_SPAN = "(?:已经?有?|整整|足足|快|近)?[\\d一二两三四五六七八九十百几数多半]+个?多?[年月载](?:之久|有余)?"
_WHOLE = re.compile(f"(?:的?[大小]?(?:{_HOLDER})|的人|之位|的?位[分份子置]上?)?(?:{_SPAN})?(?:了|而已|罢了)?")
_POWER = re.compile(
    "的?(?:[^的]{2})?(?:修为|灵[力压]|真[元气]|法力|气[息势]|威压|斗气|魔力|道行|实力|境界|神识|剑[意气]|身份|[徽肩]章|警衔)"
)
# Power that presses on the subject belongs to someone else.
_SUFFERED = re.compile(
    "当头|扑面|迎面|袭来|传来|[压逼震]得|[让令使][他她人]|[扛挡顶抵承]|[还递交]给|[从自][^体身]|[压罩][下来]|锁定|笼罩了?[他她]"
)
_SENSED = re.compile(
    "[感察]觉|感[到受应]|抬[起头眼]|[看望]|退|[走踏迈]?进|顾|[脸面]色|心[头中里]|一[惊凛僵颤]"
)
_IN_SPEECH = re.compile(f"[“「【：，]({WHO}+)[，、：]$")
_MEASURE = "修为|境界|实力|等级|位[分份]|[军警]衔|品级"
_SUBJECT = f"(?:.*{WHO}|.{{0,3}}[他她]|)(?:(?:现在|如今|目前|眼下)?的?(?:{_MEASURE}))?"
_ADVERBS = (
    "(?:如今|现在|眼下|目前|此[时刻]|至今|已经?|早已|还|仍然?|依[然旧]|只|仅|不过|才|也|却|可"
    "|毕竟|虽然?|乃|正|就|终究|确实|明明|竟然?|好歹|赫然|已然|分明|不愧|到底|本|便|一直|始终|稳稳|尚|虽说|说到底){0,5}"
)
_ONE = "(?:区区)?(?:一?[个名位介])?(?:区区|堂堂|[^的" + WHO + "]{2,4}的)?"
_IS = re.compile(
    f"{_SUBJECT}{_ADVERBS}(?:是|[身作贵]?为|位[居列]|有|处[于在]|[停卡困滞]留?在|身[居处]|止步于?|在|不过|才|已[达至臻]?|位在|[这那]位){_ONE}"
)
_WIELDS = re.compile(
    f"{_SUBJECT}{_ADVERBS}(?:催动|运转|运|释放|散发|爆发|凭借?|以|仗|[将把]|[展显]露|展现|放|亮|鼓荡|肩上[扛戴])"
    "[出着起开]?了?(?:自己|[一全周浑]身|体内)?的?"
)
_DESCRIBES = re.compile("(?:|.*(?:[身作贵]为|只有|是|不过|才|仅有|[对向和与跟给比]))(?:区区|堂堂)?")
_RISES = re.compile(
    "(?:突破|晋[升级入阶封]|[踏迈跨步进]入|进阶|[荣擢晋高提]升|[升封修练][到至为]|达到|成为|成了)[到至为]?了?(?:一?[个名位])?$"
)
_FALLS = re.compile("(?:[跌掉降退贬][落回到至为成]+)了?$")
_CAUSE = re.compile(
    "废|封印|反噬|[重受]伤|伤[势及]|散功|自斩|代价|压制|贬|削|夺|[碎毁毒]|走火|燃烧|献祭|重修|转世|重生|惩|罚|失[败仪德宠职]|罪|触怒|冲撞|禁足|处分|法庭|军法|判[决处]|追责|问责|违[纪规]|受损|[耗断]"
)
_DISGUISE = re.compile(
    "压[制低到]|隐[藏匿]|伪装|掩[饰盖]|装[作成]|表面|明面|看[起上][来去]|外人|[人他她]眼[里中]|敛息|堪比|相当于"
)
_ADVANCE = re.compile("突破|破境|晋[升级阶]|进阶|瓶颈.{0,4}[碎破松]")


class Rank(NamedTuple):
    name: str
    # Layers and phases are different scales: ("layer", 3) or ("phase", 2).
    scale: str = ""
    stage: int = 0


def _stem(rank: str) -> str:
    stem = re.sub("[期境]$", "", rank) if len(rank) > 2 else rank
    return stem.replace("练气", "炼气")


def _with_stage(name: str, stage: re.Match[str] | None) -> Rank:
    if stage and stage[1]:
        return Rank(name, "layer", parse_number(stage[1]) or 0)
    phase = stage and (stage[2] or stage[3])
    return Rank(name, "phase", _PHASES[phase]) if phase else Rank(name)


class Ranks:
    """Parses and compares ranks, from the story bible's ladders and the values in the ledger."""

    def __init__(self, ladders: Sequence[Sequence[str]], recorded: Sequence[str]) -> None:
        self.ladders = [[_stem(rank) for rank in ladder] for ladder in ladders]
        listed = {rank for ladder in self.ladders for rank in ladder if not _STAGE.fullmatch(rank + "期")}
        listed -= {"初期", "中期", "后期", *_PHASES}
        bare = (re.sub(f"(?<=..){_STAGE.pattern}$", "", _stem(value), count=1) for value in recorded)
        self._unlisted = {name for name in bare if 1 < len(name) <= 6 and not any(r in name for r in listed)}
        if not self._unlisted.isdisjoint(_COMMON_RANKS.split()):
            self._unlisted |= set(_COMMON_RANKS.split()) - listed
        names = sorted(listed | self._unlisted, key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, names)).replace("炼气", "[炼练]气") or "(?!)")

    def read(self, value: str) -> Rank | None:
        found = None if re.search("半步|准|伪", value) else self.pattern.search(value)
        return found and _with_stage(_stem(found[0]), _STAGE.match(value, found.end()))

    def rise(self, old: Rank, new: Rank) -> int | None:
        """Above zero for a rise and below for a fall. None when the book does not say which."""
        if old.name == new.name:
            return new.stage - old.stage if old.scale == new.scale else 0
        ladder = next((each for each in self.ladders if old.name in each and new.name in each), None)
        return ladder.index(new.name) - ladder.index(old.name) if ladder else None

    def differ(self, old: Rank, new: Rank) -> bool:
        """Whether the two conflict. Ranks on different ladders do not."""
        rise = self.rise(old, new)
        return bool(rise) if rise is not None else {old.name, new.name} <= self._unlisted


def ranks_of(context: ChapterContext) -> Ranks:
    def recorded() -> list[str]:
        return [value for value in context.ledger.values_on(REALM) if not value.isdecimal()]

    chain = re.split(
        r"\s*(?:→|-+>?|[>、,，])\s*", str(getattr(context.book.config.project, "cultivation_chain", ""))
    )
    ladders = context.book.settings.ladders()
    if len(chain) > 2 and all(chain):
        ladders.append(chain)
    return context.ledger.cached(("ranks", repr(ladders)), lambda: Ranks(ladders, recorded()))


def _only_id(mention: Mention) -> str:
    return mention.ids[0] if len(mention.ids) == 1 else ""


def _claim(context: ChapterContext, clause: Clause, start: int, end: int) -> tuple[str, str]:
    """Whose rank the words from `start` to `end` give, and whether it `is`, `rises` or `falls` to that."""
    story = context.story
    before, after = story.told[clause.start : start], story.told[end : clause.end]
    if (described := re.match(f"(?:的?(?:{_HOLDER}))?的?(?={WHO})", after)) and _DESCRIBES.fullmatch(before):
        return _only_id(story.named(end + described.end(), clause.end)[0]), "is"
    # 以林风炼气三层的修为, 林风这个炼气期弟子
    if re.search(f"{WHO}(?:这[个位名]{_ONE}|体内|一身)?$", before) and re.match(
        f"的?小?(?:{_HOLDER})|{_POWER.pattern}", after
    ):
        return _only_id(story.named(clause.start, start)[-1]), "is"
    # 秦望舒警司走了进来. A rank that is also a verb, as in 她答应了, is read as the verb.
    titled = before.endswith(WHO) and grammar.leads(before.rstrip(WHO)) and grammar.is_predicate(after)
    if titled and entry(story.told[start:end])[1] == "n" and story.told[start:end][-1] in _OFFICES:
        return _only_id(story.named(clause.start, start)[-1]), "is"
    if re.search("[不没未想要能会欲]|[即必终]将|准备|帮|助", re.sub("不过|不[多少]的|不愧", "", before)):
        return "", ""
    whole = _WHOLE.fullmatch(after)
    if before.endswith("有") and not before.endswith(("只有", "仅有")) and not after:
        return "", ""  # 他有黄金
    # 他不再留手，金丹期的威压轰然散开
    if (
        re.fullmatch("(?:[一周浑]身|体内|属于)?", before)
        and _POWER.match(after)
        and clause.start > clause.sentence[0]
    ):
        lead = story.told[clause.sentence[0] : clause.start]
        alone = len({each.ids for each in story.named(*clause.sentence)}) == 1
        if alone and not _SENSED.search(lead) and not _SUFFERED.search(story.told, end, clause.sentence[1]):
            return story.actor(clause.start - 1), "is"
    # 林风一个炼气期的小辈，……
    if whole and after and re.fullmatch(f"{WHO}+(?:(?:区区|堂堂)?一[个介名]|区区|堂堂)", before):
        return _only_id(story.named(clause.start, start)[-1]), "is"
    following = story.after(clause)
    role = re.fullmatch(f"[身作贵]为(?:[^{WHO}]{{2,12}}的)?{_ONE}", before)
    if whole and role and following and following.words.startswith(WHO):
        return story.actor(story.named(following.start, following.end)[0].end), "is"
    if whole and re.fullmatch(f"(?:[这那]位)?{_ONE}" if after else f"(?:[这那]位{_ONE})?", before):
        named = story.named(clause.sentence[0], clause.start)
        if named and named[-1].end + 1 == clause.start:
            opens = named[-1].start == clause.sentence[0] or story.told[named[-1].start - 1] in "：:"
            if opens:
                return _only_id(named[-1]), "is"
    for how, verb in (("rises", _RISES), ("falls", _FALLS)):
        if whole and (found := verb.search(before)):
            return story.actor(clause.start + found.start()), how
    wielded = _POWER.match(after) and _WIELDS.fullmatch(before) and not _SUFFERED.search(after)
    if (whole and _IS.fullmatch(before)) or wielded:
        # With no subject of its own, the clause goes on from the last.
        who = story.actor(start)
        if not who and _continues_subject(clause, before):
            who = story.actor(clause.start - 1)
        return who, "is"
    return "", ""


def _continues_subject(clause: Clause, before: str) -> bool:
    return clause.start > clause.sentence[0] and bool(re.fullmatch(f"{_ADVERBS}是{_ONE}", before))


def _announced_owner(context: ChapterContext, start: int, end: int) -> str:
    """Whose rank a roll call or a system's panel gives: “林风，炼气三层，……”"""
    marked = context.story.marked
    called = _IN_SPEECH.search(marked, max(0, start - 12), start)
    if not called or marked[end : end + 1] not in tuple("，。！”」】"):
        return ""
    if not re.search("念道|[宣唱报][读道名]|名册|【|碑|榜|面板", marked[max(0, start - 30) : start]):
        return ""
    return next((_only_id(each) for each in context.mentions if each.start == called.start(1)), "")


def _around(context: ChapterContext, start: int) -> str:
    """The paragraph, and the one before it."""
    marked = context.story.marked
    *earlier, current = marked[max(0, start - 300) : start].split("\n")
    previous = next((line for line in reversed(earlier) if line.strip()), "")
    return previous + current + marked[start : start + 100].partition("\n")[0]


def _recorded_ranks(context: ChapterContext, ranks: Ranks, who: str) -> list[tuple[Rank, State]]:
    """Their recorded ranks, newest first. Someone may hold ranks on several ladders."""
    parsed = ((ranks.read(fact.value), fact) for fact in reversed(context.before(who).on(REALM)))
    return [(rank, fact) for rank, fact in parsed if rank]


def _comparable(context: ChapterContext, ranks: Ranks, who: str, rank: Rank) -> tuple[Rank, State] | None:
    held = _recorded_ranks(context, ranks, who)
    return next((each for each in held if each[0].name == rank.name or ranks.differ(each[0], rank)), None)


def in_text(context: ChapterContext) -> Iterator[Finding]:
    told, marked, ranks = context.story.told, context.story.marked, ranks_of(context)
    reached: dict[str, list[Rank]] = {}
    for found in ranks.pattern.finditer(marked):
        clause, stage = context.story.clause_at(found.start()), _STAGE.match(marked, found.end())
        frame = clause or context.story.last_clause(found.start())
        if not stage or (frame and not frame.actual):
            continue
        end = stage.start() + len(stage[0].removesuffix("的"))
        if clause:
            span = clause.start, clause.end
            who, how = _claim(context, clause, found.start(), end)
        else:
            span = found.start(), end
            who, how = _announced_owner(context, *span), "is"
        rank = _with_stage(_stem(found[0]), stage)
        if not who or not (held := _comparable(context, ranks, who, rank)):
            continue
        old_rank, old_fact = held
        if not ranks.differ(old_rank, rank):
            continue
        from_facts = (ranks.read(f.value) for f in context.during(who) if topic_of(f.field) is REALM)
        if any(each and not ranks.differ(each, rank) for each in (*from_facts, *reached.get(who, ()))):
            continue
        rise, around = ranks.rise(old_rank, rank), _around(context, found.start())
        fell = rise is not None and rise < 0
        advanced = not fell and (how != "is" or _ADVANCE.search(told, 0, span[0]))
        if advanced or (how == "falls" and _CAUSE.search(around)):
            reached.setdefault(who, []).append(rank)
        elif not _DISGUISE.search(around):
            rule = "rank-differs" if how == "is" else "rank-falls"
            said = context.text[found.start() : end]
            yield context.warn(rule, span, old_fact, name=context.name(who), held=old_fact.value, said=said)


def in_facts(context: ChapterContext) -> Iterator[Finding]:
    ranks = ranks_of(context)
    for fact in context.changes:
        rank = ranks.read(fact.value) if topic_of(fact.field) is REALM else None
        held = rank and _comparable(context, ranks, fact.subject, rank)
        if rank and held and (ranks.rise(held[0], rank) or 0) < 0:
            span = context.source(fact)
            if not _CAUSE.search(fact.note + fact.value + (_around(context, span[0]) if span else "")):
                name = context.name(fact.subject)
                yield context.warn(
                    "rank-falls", span, held[1], about=name, name=name, held=held[1].value, said=fact.value
                )
