"""Outline rules: a loop is to be paid off, a secret revealed or a skill learned for a second time."""

import re
from collections.abc import Iterator
from functools import lru_cache

from webnovel_tui.checks.outlines.reading import NAME, Clause, Conflict, Reading
from webnovel_tui.facts.attributes import ABILITY
from webnovel_tui.facts.names import bare
from webnovel_tui.facts.secrets import KnownSecret
from webnovel_tui.facts.threads import Thread
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text.similarity import Pairs, pairs

# Words that two tellings of one thing need not share.
_FILLER = re.compile(
    "为什么|为何|究竟|到底|终于|原来|其实|已经|正是|就是|竟然?|能否|是否|会不会|怎样|怎么|如何|什么|哪[里儿]|真相|之谜|谜底|谜团|伏笔"
    "|秘密|原因|缘由|一事|的事|[许承]诺|诺言|约定|[的了是在谁把被已]|[^\\w\ue000-\uf8ff]"
)
_NEGATION = re.compile("[没未不非]")
# The share of one wording's characters that the other must have, and the share where no verb says "pay off".
_ALIKE, _NEARLY_SAME = 0.6, 0.8
_SHORTEST_DEED = 4

_SOLVES = re.compile("揭[开晓示露穿]|查[明清出]|[弄搞问][清明][楚白]?|解开|交代|回收|得知|真相大白|水落石出")
_KEEPS = re.compile("兑现|履行|践行|还清|偿还|了结")
# 治好腿伤之后 and 治好的腿伤 speak of a deed that is done.
_LOOKS_BACK = re.compile(f"后$|(?<!{NAME})的")
_BEFORE_DEED = re.compile(".*(?:答应|承诺|许诺|发誓|保证)(?:.*就)?")

_LEARNS = re.compile("得知|获悉|才知道|发[现觉]|识破|看[破穿]|察觉|查[明出]|[认算猜]出")
_TELLS = "告[诉知]|坦白|透露|[说道]出|揭[开露晓]|承认|吐露|挑明"
_TOLD = (
    re.compile(f"[向对跟](?P<who>{NAME})(?:{_TELLS})(?P<what>.*)"),
    re.compile(f"[把将](?P<what>.+)告[诉知]了?(?P<who>{NAME})$"),
    re.compile(f"告[诉知]了?(?P<who>{NAME})(?P<what>.*)"),
    # A node whose action holds the secret: 乔麦 | 坦白死讯 | 范四娘.
    re.compile(f"(?:{_TELLS})(?P<what>.+)(?P<who>{NAME})$"),
)
_EXPOSES = re.compile("揭[开晓露穿发]|公[开布]|曝光|暴露|败露")

_MASTERS = re.compile("(?:学[会得到成]|习得|修得|初学)了?(?P<skill>.+)")
_TEACHES = re.compile(f"(?:传授给?|教会|教给|传给)(?P<who>{NAME})(?P<skill>.+)")


def _gist(marked: str) -> str:
    return _FILLER.sub("", marked)


def _share(part: str, whole: str) -> float:
    """By single characters, since an outline and a fact seldom word a thing in the same order."""
    return len(set(part) & set(whole)) / len(set(part)) if part else 0


@lru_cache(maxsize=20_000)
def _pairs(text: str) -> Pairs:
    return pairs(text)


def _says(said: str, topic: str, context: str = "") -> bool:
    """Whether `said` tells `topic`, about the same people, and adds little that `context` lacks."""
    if len(said) < 2 or len(topic) < 2:
        return False
    if not set(re.findall(NAME, topic)[:1]) <= set(said) or not set(re.findall(NAME, said)) <= set(
        topic + context
    ):
        return False
    # Two statements that share only their people are not the same statement.
    deed = re.sub(NAME, "", topic)
    if deed and _share(deed, said) < _ALIKE / 2:
        return False
    return _share(topic, said) >= _ALIKE and _share(said, topic + context) >= _ALIKE


def _object_of(reading: Reading, clause: Clause, verb: re.Match[str]) -> str:
    """What follows the verb; or what comes before it, in 山胎之谜揭晓; or the next clause, after a colon."""
    if after := _gist(clause.words[verb.end() :]):
        return after
    if verb.re is not _LEARNS and (before := _gist(clause.words[: verb.start()])):
        return before
    return _next_gist(reading, clause)


def _next_gist(reading: Reading, clause: Clause) -> str:
    lead = f"{clause.lead}{clause.words}，"
    following = (one for one in reading.clauses if one.index == clause.index and one.lead == lead)
    return next((_gist(one.words) for one in following), "")


def threads(reading: Reading) -> Iterator[Conflict]:
    ledger, at = reading.ledger, reading.at
    promises = ledger.threads("promise", at)
    for clause in reading.clauses:
        matching = _promises_kept(reading, clause, promises) + _loops_solved(reading, clause)
        # While a thread that it could equally mean is open, the outline holds.
        if matching and all(thread.closing for thread in matching):
            thread = matching[-1]
            yield Conflict(thread.kind, clause, thread.closing or thread.steps[-1], what=thread.content)


def _loops_solved(reading: Reading, clause: Clause) -> list[Thread]:
    verb = _SOLVES.search(clause.words)
    if not (verb and clause.happens(verb.start())):
        return []
    # Anyone but the protagonist may still have to learn an answer that the reader has.
    learner = reading.doer(clause, verb.start())
    if verb[0] == "得知" and not (learner and learner.protagonist):
        return []
    said = _object_of(reading, clause, verb)
    loops = _sharing_words(reading, said, reading.ledger.threads("loop", reading.at))
    return [loop for loop in loops if _answers(reading, said, loop)]


def _sharing_words(reading: Reading, marked: str, every: list[Thread]) -> list[Thread]:
    """A quick sieve, since marking the names in each of 2,000 threads would be slow."""
    spelled = pairs(reading.names.spelled(marked))
    plain = set(re.sub(NAME, "", marked))
    return [
        thread
        for thread in every
        if not spelled.isdisjoint(_pairs(f"{thread.id}{thread.content}"))
        and not plain.isdisjoint(f"{thread.id}{thread.content}")
    ]


def _answers(reading: Reading, said: str, loop: Thread) -> bool:
    mark = reading.names.mark
    context = _gist(mark(f"{loop.content}{loop.closing.note if loop.closing else ''}"))
    # A model often gives a loop a short Chinese title as its id.
    titles = [loop.content] if loop.id.isascii() else [loop.content, loop.id]
    return any(_says(said, _gist(mark(title)), context) for title in titles)


def _promises_kept(reading: Reading, clause: Clause, promises: list[Thread]) -> list[Thread]:
    said, verb = _gist(clause.words), _KEEPS.search(clause.words)
    if not clause.happens(verb.start() if verb else len(clause.words)):
        return []
    kept = []
    for promise in _sharing_words(reading, said, promises):
        content = reading.names.mark(promise.content)
        deed = _gist(_BEFORE_DEED.sub("", content, count=1))
        if not set(re.findall(NAME, said)) <= set(content):
            continue
        if verb:
            # Any open promise between the same people may be the one that is meant.
            is_kept = _share(deed, said) >= _ALIKE or not promise.closing
        elif len(set(deed)) < _SHORTEST_DEED or _LOOKS_BACK.search(clause.words):
            is_kept = False
        else:
            is_kept = _share(deed, said) >= _NEARLY_SAME and _share(said, content) >= _NEARLY_SAME
        if is_kept:
            kept.append(promise)
    return kept


def secrets(reading: Reading) -> Iterator[Conflict]:
    for clause in reading.clauses:
        for person, said in _revelations(reading, clause):
            matching = _secrets_told(reading, said)
            if matching and all(secret.public for secret in matching):
                secret = matching[-1]
                outing = next(step for step in secret.steps if getattr(step, "public", False))
                yield Conflict("public", clause, outing, what=secret.content)
            elif person and matching and all(person.id in secret.known_by for secret in matching):
                secret = matching[-1]
                yield Conflict("known", clause, secret.known_by[person.id], person.name, secret.content)


def _revelations(reading: Reading, clause: Clause) -> Iterator[tuple[Entity | None, str]]:
    """Who is to learn something, where that is clear, and the gist of what they learn."""
    if (verb := _LEARNS.search(clause.words)) and clause.happens(verb.start()):
        yield reading.doer(clause, verb.start()), _object_of(reading, clause, verb)
    for pattern in _TOLD:
        if pattern is _TOLD[-1] and not (clause.cells and re.fullmatch(NAME, clause.cells[2])):
            continue
        if (told := pattern.search(clause.words)) and clause.happens(told.start()):
            said = _gist(told["what"]) or _next_gist(reading, clause)
            if teller := re.match(NAME, clause.words):
                said = said.replace("自己", teller[0])
            yield reading.names.person(told["who"]), said
    if (verb := _EXPOSES.search(clause.words)) and clause.happens(verb.start()):
        yield None, _object_of(reading, clause, verb)


def _secrets_told(reading: Reading, said: str) -> list[KnownSecret]:
    spelled, found = pairs(reading.names.spelled(said)), []
    identity = re.fullmatch(f"({NAME})(?:真实|真正)?身份", said)
    for secret in reading.ledger.secrets(reading.at):
        if not secret.true or spelled.isdisjoint(_pairs(secret.content)):
            continue
        content = reading.names.mark(secret.content)
        if identity:
            is_told = bool(re.match(f"{identity[1]}(?:的真实身份|就|其实|正)?是", content))
        else:
            agrees = bool(_NEGATION.search(said)) == bool(_NEGATION.search(content))
            is_told = agrees and _says(said, _gist(content))
        if is_told:
            found.append(secret)
    return found


def skills(reading: Reading) -> Iterator[Conflict]:
    for clause in reading.clauses:
        if found := _TEACHES.search(clause.words):
            learner = reading.names.person(found["who"])
        elif found := _MASTERS.search(clause.words):
            learner = reading.doer(clause, found.start())
        else:
            continue
        if not (learner and clause.happens(found.start())) or re.search("重新|再次?", clause.words):
            continue
        # The whole name must agree: 听涛剑第二式 is not 听涛剑.
        skill = bare(reading.names.spelled(found["skill"]))
        for ability in reading.ledger.state(learner.id, reading.at).all(ABILITY):
            if bare(ability.value) == skill:
                yield Conflict("skill", clause, ability, learner.name, ability.value)
