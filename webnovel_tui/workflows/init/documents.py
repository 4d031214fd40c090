"""The files of a new book. What was not answered is left as a line to fill in."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from webnovel_tui.book.config import VOLUME_LENGTH, Targets
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout
from webnovel_tui.workflows.init.questions import BY_KEY, COUNTS, asked_in, parse_count
from webnovel_tui.workflows.plan import forms
from webnovel_tui.workflows.plan.tables import table


def targets(answers: Mapping[str, str]) -> dict[str, int]:
    counts = {key: parse_count(answers.get(key, "")) for key in COUNTS}
    stated = {key: count for key, count in counts.items() if count}
    return Targets.model_validate(stated).model_dump()


def one_line(answers: Mapping[str, str]) -> defaultdict[str, str]:
    """Each answer on one line, since a line break would start a new field or heading."""
    return defaultdict(str, {key: " ".join(answer.split()) for key, answer in answers.items()})


def _split(separators: str, text: str) -> list[str]:
    return [piece.strip() for piece in re.split(separators, text) if piece.strip()]


def _hard_constraints(answers: Mapping[str, str]) -> list[str]:
    return _split("[\n；;]", answers.get("hard_constraints", ""))


def _card(heading: str, answered: Mapping[str, str], keys: str, blanks: str = "") -> str:
    lines = [f"- {BY_KEY[key].label}：{answered[key]}" for key in keys.split()]
    return "\n".join([f"# {heading}", "", *lines, *(f"- {label}：" for label in blanks.split()), ""])


def _people(heading: str, names: str, about: str = "") -> str:
    cards = (
        f"## {name}\n\n- 姓名：{name}\n{about}- 欲望：\n- 缺陷：\n- 说话：\n"
        for name in _split("[、,，；;]", names)
    )
    return "\n".join([f"# {heading}\n", *cards])


def _story_bible(answered: Mapping[str, str]) -> dict[str, str]:
    villains = "minor_antagonist middle_antagonist major_antagonist antagonist_mirror"
    found = {
        "世界观": _card(
            "世界观", answered, "world_scale factions social_class resource_distribution currency_system"
        ),
        "力量体系": _card("力量体系", answered, "power_system_type cultivation_chain"),
        "主角卡": _card(
            "主角卡", answered, "protagonist protagonist_desire protagonist_flaw", "身份 外貌 说话 底线"
        ),
        "反派设计": _card("反派设计", answered, villains),
    }
    edge = [question.key for question in asked_in("edge")]
    if any(answered[key] for key in edge):
        found["金手指设计"] = _card("金手指设计", answered, " ".join(edge))
    if answered["co_protagonists"]:
        found["主角组"] = _people("主角组", answered["co_protagonists"])
    if answered["heroine_names"]:
        found["女主卡"] = _people(
            "感情对象", answered["heroine_names"], f"- 感情线：{answered['heroine_config']}\n"
        )
    return found


def _master_outline(answers: Mapping[str, str], volumes: Sequence[Mapping[str, str]]) -> str:
    answered, total = one_line(answers), targets(answers)["chapters"]
    length = int(answered["volume_chapters"] or VOLUME_LENGTH)

    def lines(keys: str) -> str:
        return "\n".join(f"- {BY_KEY[key].label}：{answered[key]}" for key in keys.split())

    rows = []
    starts = range(1, total + 1, length)
    for number, (first, volume) in enumerate(zip(starts, volumes or [{}], strict=False), 1):
        span = forms.span_text(range(first, min(first + length, total + 1)))
        rows.append({**volume, "卷号": str(number), "章节范围": span})
    rules = "\n".join(f"- 硬约束：{rule}" for rule in _hard_constraints(answers) or [""])
    sections = {
        "故事一句话": answered["one_liner"],
        "创意约束": "\n".join([lines("anti_trope"), rules, lines("protagonist_flaw antagonist_mirror")]),
        "核心主线": lines("core_conflict core_selling_points opening_hook heroine_config"),
        "核心暗线": answered["hidden_line"],
        "反派分层": lines("minor_antagonist middle_antagonist major_antagonist"),
        "卷划分": table(forms.VOLUME_COLUMNS, rows),
        "主角成长线": answered["growth"],
        "关键爽点里程碑": "",
        "伏笔表": table(forms.THREAD_COLUMNS, []),
    }
    if answered["inspiration"]:
        sections[forms.FIRST_IDEA] = "\n".join(
            f"> {line}" for line in answers["inspiration"].strip().splitlines()
        )
    body = "\n\n".join(f"## {heading}\n\n{text}".strip() for heading, text in sections.items())
    return f"# 《{answered['title']}》总纲\n\n{body}\n"


def _idea_bank(answers: Mapping[str, str]) -> str:
    answered = one_line(answers)
    rules = {"anti_trope": answered["anti_trope"], "hard_constraints": _hard_constraints(answers)}
    inherited = {key: answered[key] for key in ("protagonist_flaw", "antagonist_mirror", "opening_hook")}
    idea = {"title": answered["title"], "one_liner": answered["one_liner"]}
    return files.json_bytes(
        {"selected_idea": idea | rules, "constraints_inherited": rules | inherited}
    ).decode()


def render(
    root: Path, answers: Mapping[str, str], volumes: Sequence[Mapping[str, str]] = ()
) -> dict[Path, str]:
    paths = Layout(root)
    found = {paths.settings / f"{name}.md": text for name, text in _story_bible(one_line(answers)).items()}
    return found | {
        paths.master_outline: _master_outline(answers, volumes),
        paths.idea_bank: _idea_bank(answers),
    }
