import shutil

import pytest

from webnovel_tui import PACKAGE_DIR
from webnovel_tui.book.book import Book
from webnovel_tui.book.timeline import PlannedTime
from webnovel_tui.storage import files
from webnovel_tui.workflows.plan import checks, forms
from webnovel_tui.workflows.plan.tables import fill
from webnovel_tui.workflows.plan.volume import VolumeFiles


def rules(*rows):
    """Each row is `anchor | countdown | gap | note`."""
    cells = [[*row.split("|"), "", "", ""] for row in rows]
    times = [PlannedTime(n, c[0], "", c[2], c[1], c[3]) for n, c in enumerate(cells, 1)]
    return [fault.rule for fault in checks.sequence(times, forms.TIMELINE)]


@pytest.mark.parametrize(
    "rows",
    [
        ("第5天", "第3天"),
        ("末世第十二天", "稍后", "末世第１１天"),
        ("第3天 黄昏", "第3天 清晨"),
        ("九月廿三", "九月十五"),
        ("九月初三", "八月三十"),
        ("2024-03-05", "2024/3/4"),
        ("2024年3月5日", "2023年12月1日"),
        ("仙历3021年秋", "仙历3021年春"),
        ("永安三年", "永安元年"),
        ("Day 4", "day 2"),
    ],
)
def test_time_running_backwards(rows):
    assert rules(*rows) == ["backwards"]


@pytest.mark.parametrize(
    "rows",
    [
        ("第9天", "第10天", "第10天 深夜"),
        ("腊月廿八", "正月初二"),
        ("九月初三", "次年八月"),
        ("九月初三", "七月初一||十个月"),
        ("第5天", "第1天|||闪回", "第6天"),
        ("第5天", "第二天"),
        ("永安三十年", "景和元年"),
        ("入宗第30天", "秘境第1天"),
        ("雪落之前", "很久以后"),
        ("第1天|D-5", "第1天|D-5", "第3天|Ｄ－３"),
        ("九月廿九|D-5", "十月初一|D-3"),
        ("第1天|大比 D-1", "第2天|大比 D-0", "第3天|D-30"),
        ("第1天|大比 D-9；毒发 D-3", "第2天|毒发 D-2、大比 D-8"),
        ("第1天|D-5", "第2天|D-9||延期"),
        ("某日|还剩五天", "又一日|还剩两天|三天"),
    ],
)
def test_what_is_in_order_or_unreadable_passes(rows):
    assert rules(*rows) == []


@pytest.mark.parametrize(
    ("rows", "rule"),
    [
        (("第1天|D-5", "第2天|D-2"), "countdown_slips"),
        (("第1天|霜降 D-5", "第2天|无", "第3天|霜降 D-5"), "countdown_slips"),
        (("某日|D-9", "又一日|D-8|三天"), "countdown_slips"),
        (("某日|D-3", "又一日|D-5"), "countdown_rises"),
        (("第1天|大比 D-9；毒发 D-3", "第2天|大比 D-8；毒发 D-4"), "countdown_rises"),
    ],
)
def test_a_broken_countdown(rows, rule):
    assert rules(*rows) == [rule]


def test_the_demo_plan_is_sound_until_it_is_broken(tmp_path):
    shutil.copytree(PACKAGE_DIR / "demo/book", tmp_path / "b", ignore=shutil.ignore_patterns("正文"))
    volume = VolumeFiles(Book(tmp_path / "b"), 1)
    assert volume.faults() == [] == VolumeFiles(volume.book, 2).faults()
    path = volume.path(forms.OUTLINES)
    broken = (
        files.read_text(path)
        .replace("第 5 章", "第 4 章")
        .replace("时间锚点: 九月初七", "时间锚点: 九月初二")
    )
    path.write_bytes(broken.replace("- CBN:", "- 开场:", 1).replace("\n", "\r\n").encode("gbk"))
    found = {(fault.rule, fault.chapter): fault for fault in volume.faults()}
    assert {
        ("missing", 5),
        ("twice", 4),
        ("backwards", 3),
        ("disagrees", 3),
        ("incomplete", 1),
    } <= found.keys()
    assert volume.locate(found["backwards", 3]) == (path, volume.book.outline(3).line)


def test_filling_a_table_leaves_the_authors_cells_columns_and_text():
    text = "前言\n\n| 卷号 | 备注 | 卷名 |\n|---|---|---|\n| 第一卷 | a\\|b | |\n|3|  |我的|\n\n后记\n"
    rows = [{"卷号": "1", "卷名": "甲"}, {"卷号": "2", "卷名": "乙|丙"}, {"卷号": "3", "卷名": "丁"}]
    filled = fill(text, "卷划分", ("卷号", "卷名"), rows, numbered=True)
    assert filled == text.replace("| |\n", "| 甲 |\n| 2 |  | 乙\\|丙 |\n")
    assert fill(filled, "卷划分", ("卷号", "卷名"), rows, numbered=True) == filled
