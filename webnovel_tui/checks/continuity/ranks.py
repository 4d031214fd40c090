"""A rank contradicts the recorded one, or falls on the book's own ladder."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webnovel_tui.book.numerals import parse_number
from webnovel_tui.checks.continuity import standing
from webnovel_tui.checks.continuity.case import Case
from webnovel_tui.checks.continuity.grammar import WHO
from webnovel_tui.checks.continuity.narration import Clause
from webnovel_tui.checks.finding import Finding
from webnovel_tui.commits.facts import Fact
from webnovel_tui.projections.roster import Mention

# So that they are seen to be ranks in a book that lists none. Their order is never assumed.
_USUAL = "炼气 筑基 金丹 元婴 化神 炼虚 合体 大乘 渡劫"
_PHASES = {"初": 1, "前": 1, "中": 2, "后": 3, "巅峰": 4, "圆满": 4, "大圆满": 4}
_STAGE = re.compile(
    r"[期境级]?[·的]?(?:第?([\d一二三四五六七八九十]{1,3})[层重阶星段品级转]天?|([初前中后])[期阶]|(巅峰|大?圆满))?"
)
_HOLDER = (
    "修为|境界|实力|修士|修者|武者|强者|高手|弟子|大能|水[平准]|废物|菜鸟|小子|少年|少女|新人|层次|之境"
    "|老祖|真人|老怪|丫头|姑娘|家伙|[小晚]辈|散修|[^的]{1,2}者"
)
_WHOLE = re.compile(f"(?:的?小?(?:{_HOLDER}))?(?:了|而已|罢了)?")
_POWER = re.compile("的?(?:[^的]{2})?(?:修为|灵力|真[元气]|法力|气息|威压|斗气|魔力)")
_SUBJECT = f"(?:.*{WHO}|.{{0,3}}[他她]|)(?:(?:现在|如今|目前|眼下)?的?(?:修为|境界|实力|等级|位[分份]))?"
_ADVERBS = (
    "(?:如今|现在|眼下|目前|此[时刻]|至今|已经?|早已|还|仍然?|依[然旧]|只|仅|不过|才|也|却|可"
    "|毕竟|虽然?|乃|正|就|终究|确实|明明|竟然?){0,5}"
)
_ONE = "(?:区区)?(?:一?[个名位介])?(?:区区|堂堂|[^的" + WHO + "]{2,4}的)?"
_IS = re.compile(
    f"{_SUBJECT}{_ADVERBS}(?:是|[身作贵]?为|位[居列]|有|处[于在]|[停卡]留?在|在|不过|才|已达?|[这那]位){_ONE}"
)
_WIELDS = re.compile(
    f"{_SUBJECT}{_ADVERBS}(?:催动|运转|释放|散发|爆发|凭借?|以|仗)[出着起]?了?(?:自己|一身)?"
)
_DESCRIBES = re.compile("(?:|.*(?:[身作]为|只有|[已还只]是|不过|才|仅有|[对向和与跟给比]))(?:区区|堂堂)?")
_RISES = re.compile(
    "(?:突破|晋[升级入阶封]|[踏迈跨步进]入|进阶|[升封修练][到至为]|达到|成为|成了)[到至为]?了?(?:一?[个名位])?$"
)
_FALLS = re.compile("(?:[跌掉降退贬][落回到至为成]+)了?$")
_CAUSE = re.compile(
    "废|封印|反噬|[重受]伤|伤[势及]|散功|自斩|代价|压制|贬|削|夺|[碎毁毒]|走火|燃烧|献祭|重修|转世|重生|惩|罚|失败|受损|[耗断]"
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


def _staged(name: str, stage: re.Match[str] | None) -> Rank:
    if stage and stage[1]:
        return Rank(name, "layer", parse_number(stage[1]) or 0)
    phase = stage and (stage[2] or stage[3])
    return Rank(name, "phase", _PHASES[phase]) if phase else Rank(name)


class Ranks:
    def __init__(self, ladders: Sequence[Sequence[str]], recorded: Sequence[str]) -> None:
        self.ladders = [[_stem(rank) for rank in ladder] for ladder in ladders]
        listed = {rank for ladder in self.ladders for rank in ladder if not _STAGE.fullmatch(rank + "期")}
        listed -= {"初期", "中期", "后期", *_PHASES}
        bare = (re.sub(f"(?<=..){_STAGE.pattern}$", "", _stem(value), count=1) for value in recorded)
        self._unlisted = {name for name in bare if 1 < len(name) <= 6 and not any(r in name for r in listed)}
        if not self._unlisted.isdisjoint(_USUAL.split()):
            self._unlisted |= set(_USUAL.split()) - listed
        names = sorted(listed | self._unlisted, key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, names)).replace("炼气", "[炼练]气") or "(?!)")

    def read(self, value: str) -> Rank | None:
        found = None if re.search("半步|准|伪", value) else self.pattern.search(value)
        return found and _staged(_stem(found[0]), _STAGE.match(value, found.end()))

    def rise(self, old: Rank, new: Rank) -> int | None:
        """Above zero for a rise and below for a fall. None when the book does not say which."""
        if old.name == new.name:
            return new.stage - old.stage if old.scale == new.scale else 0
        ladder = next((each for each in self.ladders if old.name in each and new.name in each), None)
        return ladder.index(new.name) - ladder.index(old.name) if ladder else None

    def differ(self, old: Rank, new: Rank) -> bool:
        """Ranks on two different ladders can both be held."""
        rise = self.rise(old, new)
        return bool(rise) if rise is not None else {old.name, new.name} <= self._unlisted


def ranks_of(case: Case) -> Ranks:
    def recorded() -> list[str]:
        fields = case.ledger.index.rows("select distinct field from facts where kind = 'state'")
        wanted = [field for (field,) in fields if standing.kind_of(field) == "realm"]
        marks = ", ".join("?" * len(wanted))
        sql = f"select distinct value from facts where kind = 'state' and field in ({marks})"
        return [value for (value,) in case.ledger.index.rows(sql, wanted) if not value.isdecimal()]

    chain = re.split(
        r"\s*(?:→|-+>?|[>、,，])\s*", str(getattr(case.book.config.project, "cultivation_chain", ""))
    )
    ladders = [*case.book.settings.ladders(), *[chain] * (len(chain) > 2 and all(chain))]
    return case.ledger.index.cached(("ranks", repr(ladders)), lambda: Ranks(ladders, recorded()))


def _only(mention: Mention) -> str:
    return mention.ids[0] if len(mention.ids) == 1 else ""


def _claim(case: Case, clause: Clause, start: int, end: int) -> tuple[str, str]:
    """Whose rank the words from `start` to `end` give, and whether it `is`, `rises` or `falls` to that."""
    story = case.story
    before, after = story.told[clause.start : start], story.told[end : clause.end]
    if (described := re.match(f"(?:的?(?:{_HOLDER}))?的?(?={WHO})", after)) and _DESCRIBES.fullmatch(before):
        return _only(story.named(end + described.end(), clause.end)[0]), "is"
    # 以林风炼气三层的修为, 林风这个炼气期弟子
    if re.search(f"{WHO}(?:这[个位名]{_ONE}|体内|一身)?$", before) and re.match(
        f"的?小?(?:{_HOLDER})|{_POWER.pattern}", after
    ):
        return _only(story.named(clause.start, start)[-1]), "is"
    if re.search("[不没未想要能会将欲]|即将|准备|帮|助", re.sub("不过|不[多少]的", "", before)):
        return "", ""
    whole = _WHOLE.fullmatch(after)
    # 林风一个炼气期的小辈，……
    if whole and after and re.fullmatch(f"{WHO}+(?:区区|堂堂)?一[个介]", before):
        return _only(story.named(clause.start, start)[-1]), "is"
    following = story.after(clause)
    role = re.fullmatch(f"[身作贵]为(?:[^{WHO}]{{2,12}}的)?{_ONE}", before)
    if whole and role and following and following.words.startswith(WHO):
        return story.actor(story.named(following.start, following.end)[0].end), "is"
    if whole and re.fullmatch(f"(?:[这那]位{_ONE})?", before):
        named = story.named(clause.sentence[0], clause.start)
        if named and (named[0].start, named[0].end + 1) == (clause.sentence[0], clause.start):
            return _only(named[0]), "is"
    for how, verb in (("rises", _RISES), ("falls", _FALLS)):
        if whole and (found := verb.search(before)):
            return story.actor(clause.start + found.start()), how
    if (whole and _IS.fullmatch(before)) or (_POWER.match(after) and _WIELDS.fullmatch(before)):
        return story.actor(start), "is"
    return "", ""


def _around(case: Case, start: int) -> str:
    """The paragraph, and the one before it."""
    lines = case.story.marked[max(0, start - 300) : start].split("\n")
    return (
        "".join([line for line in lines[:-1] if line.strip()][-1:] + lines[-1:])
        + (case.story.marked[start : start + 100].partition("\n")[0])
    )


def _held(case: Case, ranks: Ranks, who: str) -> list[tuple[Rank, Fact]]:
    """Newest first. Someone may hold ranks on several ladders."""
    facts = (fact for fact in reversed(case.before(who)) if standing.kind_of(fact.field) == "realm")
    return [(rank, fact) for fact in facts if (rank := ranks.read(fact.value))]


def _comparable(case: Case, ranks: Ranks, who: str, rank: Rank) -> tuple[Rank, Fact] | None:
    held = _held(case, ranks, who)
    return next((each for each in held if each[0].name == rank.name or ranks.differ(each[0], rank)), None)


def in_text(case: Case) -> Iterator[Finding]:
    told, ranks = case.story.told, ranks_of(case)
    reached: dict[str, list[Rank]] = {}
    for found in ranks.pattern.finditer(told):
        clause, stage = case.story.clause_at(found.start()), _STAGE.match(told, found.end())
        if not (clause and clause.actual and stage):
            continue
        end = stage.end() - stage[0].endswith("的")
        who, how = _claim(case, clause, found.start(), end)
        rank = _staged(_stem(found[0]), stage)
        if not who or not (held := _comparable(case, ranks, who, rank)) or not ranks.differ(held[0], rank):
            continue
        booked = (ranks.read(f.value) for f in case.during(who) if standing.kind_of(f.field) == "realm")
        if any(each and not ranks.differ(each, rank) for each in (*booked, *reached.get(who, ()))):
            continue
        rise, around = ranks.rise(held[0], rank), _around(case, found.start())
        fell = rise is not None and rise < 0
        if (not fell and (how != "is" or _ADVANCE.search(told, 0, clause.start))) or (
            how == "falls" and _CAUSE.search(around)
        ):
            reached.setdefault(who, []).append(rank)
        elif not _DISGUISE.search(around):
            rule = "rank-differs" if how == "is" else "rank-falls"
            values = {"name": case.name(who), "held": held[1].value, "said": case.text[found.start() : end]}
            yield case.warn(rule, (clause.start, clause.end), held[1], "medium", "", **values)


def in_facts(case: Case) -> Iterator[Finding]:
    ranks = ranks_of(case)
    for fact in case.changes:
        rank = ranks.read(fact.value) if standing.kind_of(fact.field) == "realm" else None
        held = rank and _comparable(case, ranks, fact.subject, rank)
        if rank and held and (ranks.rise(held[0], rank) or 0) < 0:
            span = case.source(fact)
            if not _CAUSE.search(fact.note + fact.value + (_around(case, span[0]) if span else "")):
                name = case.name(fact.subject)
                yield case.warn(
                    "rank-falls", span, held[1], about=name, name=name, held=held[1].value, said=fact.value
                )
