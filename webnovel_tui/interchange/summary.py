"""A chapter's summary and signals, whether they came as fields or as a whole summary file."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from webnovel_tui.facts import vocabulary
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.text import markdown

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n---[ \t]*\n", re.DOTALL)


class Digest(NamedTuple):
    summary: str
    handoff: str
    time: str
    location: str
    strand: str
    hook_type: str
    hook_strength: str
    hook: str


def _parts(text: str) -> tuple[dict[str, str], dict[str, str]]:
    """A summary file's front matter and its sections."""
    head = _FRONT_MATTER.match(text)
    pairs = (line.partition(":") for line in (head[1].splitlines() if head else ()))
    front = {key.strip(): value.strip(" \"'") for key, _, value in pairs}
    return front, dict(markdown.sections(text[head.end() :] if head else text))


def digest_of(extraction: Extraction) -> Digest:
    front, sections = _parts(extraction.summary_text)
    last_place = extraction.scenes[-1].location if extraction.scenes else ""
    hook_type = extraction.meta("hook", "type") or front.get("hook_type", "")
    return Digest(
        summary=sections.get("剧情摘要") or sections.get("") or "\n".join(sections.values()),
        handoff=extraction.handoff or sections.get("承接点", ""),
        time=extraction.meta("ending", "time") or front.get("time", ""),
        location=extraction.meta("ending", "location")
        or front.get("location")
        or str(extraction.chapter_meta.get("location") or last_place),
        strand=vocabulary.strand(extraction.dominant_strand),
        hook_type=vocabulary.HOOKS.get(hook_type, hook_type),
        hook_strength=extraction.meta("hook", "strength") or front.get("hook_strength", ""),
        hook=extraction.meta("hook", "content"),
    )


def summary_in_notes(notes: str) -> str:
    """The notes at the end of a chapter as a summary file. Empty if they hold no summary or loop."""
    lines = [line.strip() for line in notes.split("\n") if line.strip("-*_ ")]
    fields = dict(filter(None, map(markdown.labelled, lines)))
    plain = (line for line in lines if line[0] not in "#|【-*" and not markdown.labelled(line))
    summary = next(filter(None, map(fields.get, ("剧情", "剧情摘要", "摘要", "本章摘要"))), next(plain, ""))
    loops = [line for line in lines if re.search(r"[\[【](?:埋设|推进|回收)[\]】]", line)]
    if not (summary or loops):
        return ""
    return "\n".join(["## 剧情摘要", summary, "## 伏笔", *loops, "## 承接点", fields.get("承接点", "")])


def advanced_loops(extraction: Extraction) -> list[str]:
    """The 推进 bullets of a summary file, which are webnovel-writer's only record of a loop's progress."""
    if "推进" not in extraction.summary_text:
        return []
    return re.findall(r"[\[【]推进[\]】]\s*(\S.*)", _parts(extraction.summary_text)[1].get("伏笔", ""))


def amend(extraction: Extraction, changes: Mapping[str, str]) -> None:
    """`changes` is keyed by the fields of `Digest`."""
    now = digest_of(extraction)._replace(**{key: changes[key] for key in Digest._fields if key in changes})
    if "summary" in changes:
        extraction.summary_text = now.summary
    extraction.handoff, extraction.dominant_strand = now.handoff, now.strand
    groups = {
        "hook": {"type": now.hook_type, "strength": now.hook_strength, "content": now.hook},
        "ending": {"time": now.time, "location": now.location},
    }
    for name, values in groups.items():
        old = extraction.chapter_meta.get(name)
        extraction.chapter_meta[name] = (old if isinstance(old, dict) else {}) | values
