"""Step 5.1 with no model: known names, scenes and a summary made of the chapter's own sentences."""

import re
from itertools import accumulate, pairwise

from webnovel_tui.facts.vocabulary import PERSON, PLACE, strand
from webnovel_tui.interchange.extraction import Candidate, Extraction, Scene, Uncertain
from webnovel_tui.interchange.rows import AppearanceRow
from webnovel_tui.text import prose
from webnovel_tui.text.similarity import Pairs, pairs
from webnovel_tui.workflows.write.task import Task

_BREAK = re.compile(r"[\s*＊※☆★◇◆·—－\-=~～]{3,}")
_TIME_PASSES = re.compile(
    r"第[二三]天|次日|翌日|当[夜晚]|[天夜]里|入夜|傍晚|黄昏|清晨|晌午|天[亮黑]|.{1,4}[日天月年]后|与此同时"
)
_SCENE_LENGTH, _FEWEST, _MOST = 600, 3, 6
_SUMMARY_LENGTH, _SCENE_SUMMARY_LENGTH = 150, 70


def appearances(task: Task, text: str) -> list[AppearanceRow]:
    """A shared alias alone proves nobody's presence."""
    named: dict[str, list[str]] = {}
    for mention in task.project.ledger.roster.mentions(prose.body(text), task.number):
        if len(mention.ids) == 1 and mention.text not in named.setdefault(mention.ids[0], []):
            named[mention.ids[0]].append(mention.text)
    return [AppearanceRow(id=one, mentions=names, source="rule") for one, names in named.items()]


def shared_names(task: Task, text: str) -> list[Uncertain]:
    """Names that several people answer to. Rules cannot tell who is meant, so the author is asked."""
    roster = task.project.ledger.roster
    bearers = {mention.text: mention.ids for mention in roster.mentions(prose.body(text), task.number)}
    found = []
    for name, ids in bearers.items():
        entities = (roster.entity(one, task.number) for one in ids)
        people = [Candidate(id=one.id, type=PERSON) for one in entities if one and one.type == PERSON]
        if len(people) > 1:
            found.append(Uncertain(mention=name, candidates=people, context=prose.sentence_with(text, name)))
    return found


def extract(task: Task, text: str) -> Extraction:
    outline, lines = task.book.outline(task.number), prose.body(text).split("\n")
    plan = pairs(outline.text) if outline else set()
    starts = _scene_starts(lines)
    scenes = [
        _scene(task, lines, place, start, end, plan)
        for place, (start, end) in enumerate(zip(starts, [*starts[1:], len(lines)], strict=True), 1)
    ]
    ending = prose.shorten("".join(list(prose.sentences(text))[-2:]), 80)
    hook = {"content": ending} | (
        {"type": outline.value("hook_type"), "strength": outline.value("hook_strength")} if outline else {}
    )
    return Extraction(
        source="rule",
        entities_appeared=appearances(task, text),
        uncertain=shared_names(task, text),
        scenes=scenes,
        summary_text=_gist(task, "\n".join(lines), plan, _SUMMARY_LENGTH),
        dominant_strand=strand(outline.value("strand")) if outline else "",
        chapter_meta={"hook": {key: value for key, value in hook.items() if value}},
    )


def _scene_starts(lines: list[str]) -> list[int]:
    """Near even shares of the text, at a break or a change of time where there is one."""
    before = [0, *accumulate(len(line.strip()) for line in lines)]
    filled = [at for at, line in enumerate(lines) if line.strip() and not _BREAK.fullmatch(line)]
    wanted = min(len(filled), max(_FEWEST, min(_MOST, round(before[-1] / _SCENE_LENGTH))))
    share = before[-1] / max(wanted, 1)

    def bonus(previous: int, at: int) -> float:
        """How much better than usual a place this is to start a scene."""
        if any(line.strip() for line in lines[previous + 1 : at]) or at - previous > 2:
            return 0.6
        opening = lines[at].strip()
        if _TIME_PASSES.search(opening[:10]):
            return 0.3
        return -0.2 if opening[0] in "“「" else 0

    bonuses = {at: bonus(previous, at) for previous, at in pairwise(filled)}
    chosen = {
        min(bonuses, key=lambda at: abs(before[at] / share - cut) - bonuses[at]) for cut in range(1, wanted)
    }
    return sorted({filled[0] if filled else 0, *chosen})


def _scene(task: Task, lines: list[str], place: int, start: int, end: int, plan: Pairs) -> Scene:
    text, roster = "\n".join(lines[start:end]).rstrip(), task.project.ledger.roster
    ids = dict.fromkeys(
        mention.ids[0] for mention in roster.mentions(text, task.number) if len(mention.ids) == 1
    )
    seen = [entity for one in ids if (entity := roster.entity(one, task.number))]
    places = [entity.name for entity in seen if entity.type == PLACE]
    return Scene(
        index=place,
        start_line=start + 1,
        end_line=start + 1 + text.count("\n"),
        # Only where it leaves no doubt, since a place is named more often than visited.
        location=places[0] if len(places) == 1 and places[0] in text[:60] else "",
        summary=_gist(task, text, plan, _SCENE_SUMMARY_LENGTH),
        characters=[entity.id for entity in seen if entity.type == PERSON],
    )


def _gist(task: Task, text: str, plan: Pairs, room: int) -> str:
    """The narrating sentences that say most of what the outline asked for, in their own order."""
    sentences = list(prose.sentences(text))
    spoken = "".join(re.findall("[“「][^”」]*[”」]", text))
    roster = task.project.ledger.roster

    def worth(sentence: str) -> float:
        names = len({mention.ids for mention in roster.mentions(sentence, task.number)})
        narrated = not (sentence in spoken or re.search("[“”「」]|[说道问].$", sentence))
        return float(
            (1 + len(plan & pairs(sentence)) + 2 * min(names, 2))
            * (1 if narrated else 0.2)
            / (len(sentence) + 30) ** 0.5
        )

    chosen: set[str] = set()
    for sentence in sorted(sentences, key=worth, reverse=True):
        if len(sentence) <= room and (len(sentence) > 7 or not chosen):
            chosen.add(sentence)
            room -= len(sentence)
    return "".join(sentence for sentence in dict.fromkeys(sentences) if sentence in chosen) or prose.shorten(
        text, room
    )
