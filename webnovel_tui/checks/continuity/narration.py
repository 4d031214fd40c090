"""Splits a chapter into clauses, and finds each one's subject and whether it happens in the present."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from webnovel_tui.checks.continuity import documents, grammar
from webnovel_tui.checks.continuity.grammar import OTHER, WHAT, WHERE, WHO
from webnovel_tui.facts.vocabulary import ITEM, PERSON, PLACE
from webnovel_tui.projections.roster import Mention

_MARK_OF = {PERSON: WHO, ITEM: WHAT, PLACE: WHERE}
_SPEECH = "\ue004"
_QUOTED = re.compile(
    # Speech may run over several paragraphs, if it closes before any other opens.
    r'“[^“”"]{0,1000}+”|“[^”\n]*”?|「[^」\n]*」?|『[^』\n]*』?|‘[^‘’\n]*’|"[^"\n]*"?|【[^【】\n]*】|^#.*',
    re.M,
)
_SENTENCE = re.compile(rf"[^\s。．！？!?{_SPEECH}][^\n。．！？!?{_SPEECH}]*[。．！？!?]*")
_CLAUSE = re.compile(r"[^\s，,；;：:。．！？!?…—（）()][^，,；;：:。．！？!?…—（）()]*")
SCENE_BREAK = re.compile(r"^[\s*＊\-—=※·.…☆★]{3,}$", re.M)

_AGO = "[\\d一二两三四五六七八九十百千几数多半]个?多?[年月天日][之以]?前"
# Dreams, visions and flashbacks, which can last a whole scene.
_DREAM_OR_FLASHBACK = re.compile(
    "梦[见到里中境]|[做作][了过]?一?[个场].{0,4}梦|入梦|得一梦|幻[境象觉]|回忆|思绪.{0,4}[回飘]|记忆[里中回涌如]|[录影]像|视频|录音"
    f"|^(?:那是|那还是|还是|时间回到|早在)?.{{0,4}}(?:{_AGO}|那一?年|当年|小时候)(?:的.{{1,6}}|[春夏秋冬].?)?$"
)
# Memories and hearsay, which last for the next few sentences.
_RECALLED = re.compile(
    "[想记忆]起|记得|回想|[想念]到|想着|怀念|追忆|浮现|脑[海中子]|耳[边畔]|恍惚|依稀|当[年初日时]|那一?[年时天日晚夜次回会战役]|又[看听][见到]|从前|曾经"
    f"|昔[日年]|往[日常年昔]|小时候|生前|在世|活着的?时|临[终死走别行]|死前|{_AGO}|上一?[次回]|去年|昨[天日夜晚]|前[世些几]|平[日时]"
    f"|每[次回当逢到]|(?:^|[他她我{WHO}])(?:以前|过去|之前|此前|先前|原先|以往)|梦|[照相]片[上里中]|画[像面里中上]|遗[书言像]|信[里上中]|日记[里上中]"
    "|监控(?!室)|[案事]发(?:当|[前时])|出事(?:当|[前时])|失踪[前当]|[记]载|[按照依].{1,8}(?:说法|供述|证词|口供)|推[断测演]|还原|复盘"
    "|[铜雕塑蜡石神]像|壁画|图画|画着|上个?(?:月|星期)|上周|启事|海报|档案[上里中]|屏幕[上里中]|留影|传[说闻言]|据.{0,8}[说称载]|听[说闻]|故事里|戏[里台文]|^原来|[鬼亡阴英残]魂|魂魄|虚影|残念|显[圣灵]"
)
# Announces a memory that the next paragraph tells.
_OCCASION = re.compile("[想记忆]起.{0,12}(?:[天日年夜晚回次]|时候|往事|情[景形]|一幕)$")
_SUPPOSED = re.compile(
    "要是|如果|倘若|假[如若使]|若是?|万一|换[作做成了]|仿佛|好像|好似|宛如|像是|似乎|以为|希望|但愿|盼|想象|也许|或许|说不定|恐怕"
    "|打算|计划|要不是|除非|哪怕|就算|即使|(?<![没不未])等到?(?=[他她])|假扮|冒充|扮[成作]"
)
_RHETORICAL = re.compile("，[^，]{0,3}(?:谁敢|谁能|岂|哪[里敢能会有]|如何|怎[么会能]|何[必须惧])")
_DOUBTED = re.compile("难道|莫非|不是")
_REPORTS = re.compile(
    "(?:[说曰问想讲称报]|(?<![条街大小官山过通味赛轨门])道|说过|知道|明白|觉得|相信|写[着道]|显示|表明|证[实明]|交代|供认|认为|怀疑|猜测?|告诉.{1,4})$"
)
_WOKEN = re.compile("[惊吓]醒|醒[来了过]|回过神|收回思绪|思绪.{0,4}[断拉]|回到现实")
_AWAKE = re.compile(f"{_WOKEN.pattern}|睁开了?眼|如今|现实|眼下|而今|正想着")
_NOW = re.compile("此[刻时]|现在|这时|今[天日夜晚]")
_WAS_UNREAL = re.compile(
    "(?:原来|只|竟|不过|却|乃)是.{0,4}(?:梦|幻觉|幻象)|惊醒|从梦[里中]|那[已都还]?经?是.{0,8}(?:前|的事)"
)
_PRONOUN = re.compile(r"[他她](?!们)")
_AND = tuple("和与跟同、")
_OBJECT_OF = re.compile("[朝向对给替从和跟与同冲着住比]$")
_SENTENCES_RECALLED, _PARAGRAPHS_DREAMT, _PARAGRAPHS_BACK = 4, 12, 3
_CLAUSES_AHEAD = 80
_VERSE_LINES = 6
# How many clauses back `actor` searches for a subject.
_CLAUSES_BACK = 8
# Anything longer without a comma cannot be parsed, and would take long to fail.
_LONGEST_CLAUSE = 80


def _masked(quoted: re.Match[str]) -> str:
    return "\n".join(_SPEECH * len(line) for line in quoted[0].split("\n"))


def _only_id(people: set[tuple[str, ...]]) -> str:
    ids = {one for each in people for one in each}
    return ids.pop() if len(ids) == 1 else ""


def _question_start(sentence: re.Match[str]) -> int:
    """Where the sentence starts to ask and no longer states. Its end, if it is not a question."""
    if not sentence[0].endswith(("？", "?")) or "问" in sentence[0]:
        return sentence.end()
    # 他是金丹修士，谁敢拦他？ states one thing and asks another.
    turn = None if _DOUBTED.search(sentence[0]) else _RHETORICAL.search(sentence[0])
    return sentence.start() + (turn.start() if turn else 0)


@dataclass
class Clause:
    start: int
    end: int
    # With names replaced by marks.
    words: str
    sentence: tuple[int, int]
    paragraph: int
    # It borders someone's speech.
    speaks: bool
    # Not remembered, dreamt, supposed, asked or reported.
    actual: bool = True
    # It is the text of a document, such as an account book or a letter.
    written: bool = False


class Narration:
    """`marked` is the text with names replaced by marks, and `told` is that with speech masked too.

    Both are as long as the text, so an offset means the same in all three.
    """

    def __init__(self, text: str, mentions: Sequence[Mention], types: Mapping[str, str]) -> None:
        self.text, self.mentions = text, mentions
        marked = list(re.sub(f"[{WHO}-{_SPEECH}]", " ", text))
        for each in mentions:
            marked[each.start : each.end] = _MARK_OF.get(types[each.ids[0]], OTHER) * len(each.text)
        self.marked = "".join(marked)
        self.told = _QUOTED.sub(_masked, self.marked)
        self.clauses = list(self._clauses())
        self._starts = [clause.start for clause in self.clauses]
        self._mention_starts = [each.start for each in mentions]
        self._mark_dreams_and_memories()
        self._mark_documents()
        self._mark_verse()

    def _clauses(self) -> Iterator[Clause]:
        told, paragraph, last = self.told, 0, 0
        for sentence in _SENTENCE.finditer(told):
            if "\n" in told[last : sentence.start()]:
                paragraph += 1
            last, supposed = sentence.end(), False
            asked_from = _question_start(sentence)
            for found in _CLAUSE.finditer(told, *sentence.span()):
                words, start = found[0].rstrip(), found.start()
                if len(words) > _LONGEST_CLAUSE:
                    continue
                speaks = _SPEECH in told[max(start - 1, 0) : found.end() + 2]
                supposed = supposed or start >= asked_from
                doubt = _SUPPOSED.search(words)
                # 他好像笑了笑 happens. 好像他笑了笑 may not.
                supposed = supposed or bool(
                    doubt and not re.fullmatch(f"{WHO}+.{{3,}}", words[: doubt.start()])
                )
                yield Clause(
                    start=start,
                    end=start + len(words),
                    words=words,
                    sentence=sentence.span(),
                    paragraph=paragraph,
                    speaks=speaks,
                    actual=not supposed,
                )
                supposed = supposed or bool(doubt) or bool(_REPORTS.search(words))

    def _mark_dreams_and_memories(self) -> None:
        """Clear `actual` on the clauses inside a dream, flashback or memory."""
        dream_until, recalled, last = -1, 0, None
        for index, clause in enumerate(self.clauses):
            if last and clause.paragraph != last.paragraph:
                leads_on = self.told[last.end : last.end + 1] in ":：…—" or _OCCASION.search(last.words)
                recalled = recalled if leads_on else 0
                if SCENE_BREAK.search(self.told, last.end, clause.start):
                    dream_until = -1
            elif last and clause.sentence != last.sentence:
                recalled = max(0, recalled - 1)
            if _AWAKE.search(clause.words):
                dream_until, recalled = -1, 0
            elif _NOW.search(clause.words):
                recalled = 0
            if _WAS_UNREAL.search(clause.words):
                dream_until = -1
                self._mark_dream_before(index)
            elif _DREAM_OR_FLASHBACK.search(clause.words):
                further = _PARAGRAPHS_DREAMT if self._opens_scene(index) else 0
                dream_until = max(dream_until, clause.paragraph + further)
            elif _RECALLED.search(clause.words):
                recalled = _SENTENCES_RECALLED
            if recalled or clause.paragraph <= dream_until:
                clause.actual = False
            last = clause

    def _mark_documents(self) -> None:
        sentences = dict.fromkeys((*clause.sentence, clause.paragraph) for clause in self.clauses)
        for start, end in documents.written_spans(self.told, list(sentences)):
            for clause in self.between(start, end):
                clause.written = True

    def _mark_verse(self) -> None:
        """A poem, known by a run of clauses with five or seven characters each, tells no present event."""
        for size, group in groupby(self.clauses, lambda clause: len(clause.words)):
            run = list(group)
            if size in (5, 7) and len(run) >= _VERSE_LINES:
                for clause in run:
                    clause.actual = False

    def _opens_scene(self, index: int) -> bool:
        """A dream or memory outlasts its paragraph if that only announces it, or if a waking follows."""
        cue = self.clauses[index]
        later = self.clauses[index + 1 : index + _CLAUSES_AHEAD]
        rest = "".join(each.words for each in later if each.paragraph == cue.paragraph)
        if WHO not in cue.words[1:].lstrip(WHO) + rest:
            return True
        turn = next(
            (each for each in later if _WOKEN.search(each.words) or _DREAM_OR_FLASHBACK.search(each.words)),
            None,
        )
        return bool(turn and _WOKEN.search(turn.words))

    def _mark_dream_before(self, index: int) -> None:
        """Clear `actual` back to the start of a dream, or for a few paragraphs if it was not announced."""
        for earlier in reversed(self.clauses[max(0, index - _CLAUSES_AHEAD) : index]):
            if not earlier.actual or earlier.paragraph < self.clauses[index].paragraph - _PARAGRAPHS_BACK:
                break
            earlier.actual = False

    def clause_at(self, offset: int) -> Clause | None:
        """The clause that contains the offset, or None inside speech."""
        index = bisect_right(self._starts, offset) - 1
        return self.clauses[index] if index >= 0 and offset < self.clauses[index].end else None

    def last_clause(self, offset: int) -> Clause | None:
        """The last clause that starts at or before the offset."""
        index = bisect_right(self._starts, offset)
        return self.clauses[index - 1] if index else None

    def after(self, clause: Clause) -> Clause | None:
        """The next clause of its sentence."""
        index = bisect_right(self._starts, clause.start)
        return next(
            (each for each in self.clauses[index : index + 1] if each.sentence == clause.sentence), None
        )

    def actual_mentions(self, mark: str) -> Iterator[tuple[Mention, Clause, str, str]]:
        """Each unambiguous name of this type in an actual clause, with the words before and after it."""
        for each in self.mentions:
            clause = self.told[each.start] == mark and len(each.ids) == 1 and self.clause_at(each.start)
            if clause and clause.actual and not clause.written:
                yield each, clause, self.told[clause.start : each.start], self.told[each.end : clause.end]

    def named(self, start: int, end: int, mark: str = WHO) -> list[Mention]:
        """The names of one type that start between these offsets, outside speech."""
        first, last = (bisect_right(self._mention_starts, at - 1) for at in (start, end))
        return [each for each in self.mentions[first:last] if self.told[each.start] == mark]

    def between(self, start: int, end: int) -> list[Clause]:
        """The clauses that start between these offsets."""
        first, last = (bisect_right(self._starts, at - 1) for at in (start, end))
        return self.clauses[first:last]

    def topic(self, clause: Clause) -> str:
        """The only person named so far in the clause's paragraph. If none is named, its `antecedent`."""
        people = {each.ids for each in self.named(self.text.rfind("\n", 0, clause.start) + 1, clause.start)}
        if not people:
            return self.antecedent(clause)
        return _only_id(people)

    def antecedent(self, clause: Clause) -> str:
        """Who 他 is in a paragraph that opens with it: the only person in the narration just before."""
        start = self.text.rfind("\n", 0, clause.start) + 1
        opening = self.between(start, clause.end)[0]
        earlier = self.last_clause(start - 1)
        if not (earlier and _PRONOUN.match(opening.words)) or self.named(start, clause.end):
            return ""
        people = {each.ids for each in self.named(self.text.rfind("\n", 0, earlier.start) + 1, start)}
        return _only_id(people)

    def sentence(self, clause: Clause) -> str:
        return self.told[slice(*clause.sentence)]

    def actor(self, offset: int) -> str:
        """The id of whoever does what is told at `offset`, or nothing if that is in any doubt."""
        index = bisect_right(self._starts, offset) - 1
        passed: set[tuple[str, ...]] = set()
        by_pronoun = False
        for clause in reversed(self.clauses[max(0, index - _CLAUSES_BACK) : index + 1]):
            if clause.paragraph != self.clauses[index].paragraph:
                break
            end = min(offset, clause.end)
            people = self.named(clause.start, end)
            passed |= {each.ids for each in people}
            for each in reversed(people):
                before, after = self.told[clause.start : each.start], self.told[each.end : end]
                watched = clause.end >= offset and re.search("(?:[让叫令请命]|[看望盯等]着)$", before)
                owned = after.startswith("的") and not re.match(
                    "的(?:修为|境界|等级|评级|位[分份]|[军警]衔|品级|实力|气息|手|目光)", after
                )
                if watched or (grammar.leads(before) and not owned):
                    doubtful = len(each.ids) > 1 or before.endswith(_AND) or (by_pronoun and len(passed) > 1)
                    return "" if doubtful else each.ids[0]
                if clause.end >= offset and not (_OBJECT_OF.search(before) or owned):
                    return ""
            words = self.told[clause.start : end]
            if (pronoun := _PRONOUN.search(words)) and grammar.leads(words[: pronoun.start()]):
                by_pronoun = True
            elif words and not grammar.leads(words) and not grammar.is_predicate(clause.words):
                break  # Someone or something else is the subject.
        return ""
