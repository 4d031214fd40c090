"""The planned timeline of a volume: when each chapter is meant to happen."""

from dataclasses import dataclass

from webnovel_tui.book.label_numbers import AS_WRITTEN, ReaderNumbers
from webnovel_tui.text import markdown


@dataclass(frozen=True)
class PlannedTime:
    chapter: int
    anchor: str
    span: str
    gap: str
    countdown: str
    note: str


@dataclass(frozen=True)
class Countdown:
    name: str
    start: str
    status: str
    trigger: int
    result: str


def planned_times(text: str, places: ReaderNumbers = AS_WRITTEN) -> dict[int, PlannedTime]:
    columns = ("时间锚点", "章内跨度", "与上章间隔", "倒计时状态", "备注")
    return {
        number: PlannedTime(number, *(row.get(column, "") for column in columns))
        for row in markdown.tables(text)
        if "时间锚点" in row and (number := places.of_cell(row.get("章节", "")))
    }


def countdowns(text: str, places: ReaderNumbers = AS_WRITTEN) -> list[Countdown]:
    return [
        Countdown(
            row["事件名称"],
            row.get("起始", ""),
            row.get("当前状态", ""),
            places.of_cell(row.get("触发章节", "")),
            row.get("结果", ""),
        )
        for row in markdown.tables(text)
        if row.get("事件名称")
    ]
