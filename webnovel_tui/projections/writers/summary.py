"""The summary writer: `summaries/chNNNN.md`."""

import json

from webnovel_tui.facts.attributes import LOCATION
from webnovel_tui.facts.kinds import Appearance, State, ThreadStep
from webnovel_tui.facts.wording import Namer, value_label
from webnovel_tui.projections.recorded_chapter import RecordedChapter
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout

_STEPS = {"open": "埋设", "advance": "推进", "close": "回收"}


def write(paths: Layout, chapter: RecordedChapter) -> str:
    path = paths.summary(chapter.number)
    if not chapter.digest.summary:
        files.remove(path)
        return "skipped"
    files.write_if_changed(path, render(chapter).encode(), durable=False)
    return "done"


def _change(fact: State, name: Namer) -> str:
    value = value_label(fact, name, chinese=True)
    return f"{value}→无" if fact.op == "remove" else "→".join(filter(None, (name(fact.old), value)))


def render(chapter: RecordedChapter) -> str:
    digest, name = chapter.digest, chapter.name
    changes = [
        f"{name(fact.subject)}: " + _change(fact, name)
        for fact in chapter.facts
        if isinstance(fact, State) and fact.attribute is not LOCATION
    ]
    front = {
        "time": digest.time,
        "location": digest.location,
        "characters": list(
            dict.fromkeys(name(f.subject) for f in chapter.facts if isinstance(f, Appearance))
        ),
        "state_changes": changes,
        "hook_type": digest.hook_type,
        "hook_strength": digest.hook_strength,
    }
    loops = [
        f"- [{_STEPS[fact.step]}] {' '.join((fact.content or fact.subject).split())}"
        for fact in chapter.facts
        if isinstance(fact, ThreadStep) and fact.kind != "rule" and fact.step in _STEPS
    ]
    # JSON strings and lists are YAML too, and cannot break out of their line.
    head = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in front.items()]
    parts = ["---", f"chapter: {chapter.number:04d}", *head, "---", "", "## 剧情摘要", digest.summary, ""]
    return "\n".join([*parts, "## 伏笔", *loops, "", "## 承接点", digest.handoff]).rstrip() + "\n"
