"""Read and render the planning files (beat sheet, timeline, outlines), filled in or as blank forms."""

import re
from collections.abc import Iterable, Mapping

from webnovel_tui.book.timeline import PlannedTime
from webnovel_tui.text import markdown
from webnovel_tui.text.numerals import NUMBER, parse_number
from webnovel_tui.workflows.plan.tables import fill, table

FILES = BEATS, TIMELINE, OUTLINES = "节拍表", "时间线", "详细大纲"
BEAT_SECTIONS = ("开卷承诺", "催化事件", "升级危机链", "中段反转", "卷末最低谷", "卷末大兑现 + 新钩子")
CRISES = BEAT_SECTIONS[2]
MIN_CRISES = 3
OUTLINE_KEY = """\
> CBN 是开场，CPNs 是中间二到四步（用分号分开），CEN 是收尾，各写成“谁 | 动作 | 对象”。
> Strand 填主线、感情线或世界观。必须覆盖节点和本章禁区用顿号分开，审查时逐条核对。"""
_TIME_KEY = "> 时间锚点写成“第3天 黄昏”或“九月初三”，倒计时写成“大比 D-5”，闪回请在备注里注明。"
FIRST_IDEA = "最初的想法"
VOLUME_COLUMNS = ("卷号", "卷名", "章节范围", "核心冲突", "卷末高潮")
THREAD_COLUMNS = ("伏笔内容", "埋设章", "回收章", "层级")
_CRISIS_COLUMNS = ("节点", "危机/冲突", "代价/风险升级", "结果/变化")
_TIME_SETTINGS = ("时间基准", "本卷时间跨度", "关键倒计时事件")
_TIME_COLUMNS = ("章节", "时间锚点", "章内跨度", "与上章间隔", "倒计时状态", "备注")
_COUNTDOWN_COLUMNS = ("事件名称", "起始", "当前状态", "触发章节", "结果")
_TIME_LABELS = ("时间锚点", "章内跨度", "与上章时间差", "倒计时状态")
# Lists come last, where a reader that knows fewer labels cannot take a field for an item.
_OUTLINE_LABELS = (
    "目标 阻力 代价 爽点 Strand 反派层级 视角/主角 本章变化 钩子 钩子类型 钩子强度 章末未闭合问题"
)
_NODE_LABELS = "关键实体 CBN CPNs CEN 必须覆盖节点 本章禁区"


def span_text(span: range) -> str:
    return f"第{span[0]}-{span[-1]}章"


def span_in(text: str) -> range | None:
    """第1-50章, 第1章至第50章 or 1～50."""
    ends = [parse_number(found) for found in re.findall(NUMBER, text)[:2]]
    if not (ends and ends[0] and ends[-1]):
        return None
    return range(ends[0], ends[-1] + 1) or None


def header(text: str) -> dict[str, str]:
    """The labelled lines above a file's first section."""
    top = re.split(r"^#{2,}", text, maxsplit=1, flags=re.M)[0]
    pairs = filter(None, map(markdown.labelled, top.splitlines()))
    return {label: value for label, value in pairs if value}


def beat_sections(text: str) -> dict[str, str]:
    """Each beat that has a heading, with the text up to the next one."""
    found: dict[str, str] = {}
    current = ""
    for heading, body in markdown.sections(text):
        name = next((name for name in BEAT_SECTIONS if name.split()[0] in heading), "")
        if name and name not in found:
            current, found[name] = name, body
        elif current:
            found[current] += f"\n\n### {heading}\n\n{body}"
    return found


def beat_sheet(volume: int, span: range, head: Mapping[str, str], sections: Mapping[str, str]) -> str:
    blank = {CRISES: table(_CRISIS_COLUMNS, ({"节点": str(n + 1)} for n in range(MIN_CRISES)))}
    stated = {**head, "章节范围": span_text(span)}
    parts = [
        f"# 第 {volume} 卷节拍表",
        "\n".join(f"> {label}: {stated.get(label, '')}" for label in VOLUME_COLUMNS[1:]),
        *(
            f"## {place}) {name}\n\n{sections.get(name) or blank.get(name, '')}".strip()
            for place, name in enumerate(BEAT_SECTIONS, 1)
        ),
    ]
    return "\n\n".join(parts) + "\n"


def timeline(
    volume: int, old: str, span: Iterable[int], times: Mapping[int, PlannedTime], source: str = ""
) -> str:
    """`old` with a row for each chapter, and with the settings and countdowns that `source` holds."""
    rows = list(markdown.tables(source))
    stated = {row["项目"]: row.get("值", "") for row in rows if "项目" in row}
    settings = [{"项目": name, "值": stated.get(name, "")} for name in _TIME_SETTINGS]
    text = fill(
        old if old.strip() else f"# 第 {volume} 卷时间线\n\n{_TIME_KEY}",
        "卷级时间设定",
        ("项目", "值"),
        settings,
    )
    text = fill(text, "章节时间轴", _TIME_COLUMNS, [_time_row(n, times.get(n)) for n in span], numbered=True)
    return fill(text, "倒计时事件追踪", _COUNTDOWN_COLUMNS, [row for row in rows if row.get("事件名称")])


def _time_row(number: int, time: PlannedTime | None) -> dict[str, str]:
    return dict(zip(_TIME_COLUMNS, (f"第{number}章", *_cells(time)), strict=False))


def time_rows(times: Iterable[PlannedTime]) -> str:
    rows = [_time_row(time.chapter, time) for time in times]
    return table(_TIME_COLUMNS, rows) if rows else ""


def _cells(time: PlannedTime | None) -> tuple[str, ...]:
    return (time.anchor, time.span, time.gap, time.countdown, time.note) if time else ()


def outline(number: int, title: str = "", body: str = "", time: PlannedTime | None = None) -> str:
    """The times are copied from the timeline, so that the two cannot disagree."""
    timed = [f"- {label}: {cell}" for label, cell in zip(_TIME_LABELS, _cells(time), strict=False) if cell]
    if body:
        lines = [line for line in body.splitlines() if not (timed and _is_timed(line))]
    else:
        lines = [f"- {label}: " for label in (*_OUTLINE_LABELS.split(), *_NODE_LABELS.split())]
    return "\n".join([f"### 第 {number} 章：{title}", "", *timed, *lines]).strip("\n")


def _is_timed(line: str) -> bool:
    return (markdown.labelled(line) or ("",))[0] in (*_TIME_LABELS, "章内时间跨度")


def said(text: str) -> list[str]:
    """What somebody wrote in a planning file, leaving out what its blank form holds."""
    found = [
        cell
        for row in markdown.tables(text)
        for column, cell in row.items()
        if cell and column not in ("章节", "节点", "项目")
    ]
    for line in text.splitlines():
        label, value = markdown.labelled(line) or ("", markdown.unbullet(line))
        if value and not line.lstrip().startswith(("#", "|", "｜")) and label != "章节范围":
            found.append(value)
    return found
