"""Ways in which real manuscripts mark their chapters, beyond a heading alone on its line."""

import pytest

from tests.support.manuscripts import names, saved, split_of
from webnovel_tui.job import Job
from webnovel_tui.workflows.manuscript.importer import prepare

LONG = "|".join("~" * 6)
SAID = "　　船靠了岸，他把竹篙插进泥里，回头看了一眼。"
TEXTS = {
    "list with prose between": (
        f"1.甲|{LONG}|2.乙|{LONG}|3.丙|~|1.早起|~|2.晚归|~|4.丁|{LONG}",
        "1 甲|2 乙|3 丙|4 丁",
    ),
    "list longer than the book so far": (
        f"1.甲|{LONG}|2.乙|~|1.子|~|2.丑|~|3.寅|~|4.卯|~|3.丙|{LONG}|4.丁|{LONG}",
        "1 甲|2 乙|3 丙|4 丁",
    ),
    "list in the last chapter": (
        f"一、甲|{LONG}|二、乙|{LONG}|三、丙|~|一、子|~|二、丑|~",
        "一 甲|二 乙|三 丙",
    ),
    "list in brackets": (f"1.甲|~|2.乙|~|（1）子|~|（2）丑|~|3.丙|{LONG}", "1 甲|2 乙|3 丙"),
    "numbers restart in a volume": ("第一卷|1.甲|~|2.乙|~|第二卷|1.丙|~|2.丁|~", "1 甲|2 乙|1 丙|2 丁"),
    "two lists in a chapter": (
        f"01 甲|{LONG}|02 乙|{LONG}|03 丙|1 子|~|2 丑|~|1 寅|~|2 卯|~|04 丁|{LONG}",
        "01 甲|02 乙|03 丙|04 丁",
    ),
    "ordinal title": ("1.甲|~|2.第二条船|~|3.丙|~", "1 甲|2 第二条船|3 丙"),
    "title like a round": ("1、甲|~|2、第三回合|~|3、丙|~", "1 甲|2 第三回合|3 丙"),
    "title like a volume": ("1 第一部手机|~|2 乙|~|3 第五节车厢|~", "1 第一部手机|2 乙|3 第五节车厢"),
    "title that is a year": ("1.甲|~|2.1998年的雨|~|3.丙|~", "1 甲|2 1998年的雨|3 丙"),
    "every title an ordinal": ("1.第一天|~|2.第二天|~|3.第三天|~", "1 第一天|2 第二天|3 第三天"),
    "title like a scroll": ("001.甲|~|002.第七卷经书|~|003.第一名|~", "001 甲|002 第七卷经书|003 第一名"),
    "marked after prose": (
        f"##第一章 甲|{SAID}##第二章 乙|{SAID}##第三章 丙|~",
        "第一章 甲|第二章 乙|第三章 丙",
    ),
    "plain after prose": (f"第1章 甲|{SAID}第2章 乙|~|第3章 丙|~", "第1章 甲|第2章 乙|第3章 丙"),
    "after speech": (
        "第一回 甲|~|“走吧。” 第二回 风起 云散|~|“好！”第三回|~",
        "第一回 甲|第二回 风起 云散|第三回",
    ),
    "one line": (f"第1章 甲{SAID}第2章 乙{SAID}第3章 丙{SAID}", "第1章 甲|第2章 乙|第3章 丙"),
    "cited after prose": (f"第1章 甲|{SAID}第2章 总则|~|第2章 乙|~", "第1章 甲|第2章 乙"),
    "prose after it": (f"第1章 甲|~|第2章 乙 {SAID.strip()}|~|第3章 丙|~", "第1章 甲|第2章 乙|第3章 丙"),
    "title glued before": ("下山第一章|~|进城第二章|~", "第一章 下山|第二章 进城"),
    "one title glued before": ("第1章 甲|~|进城第2章|~|第3章 丙|~", "第1章 甲|第2章 进城|第3章 丙"),
    "glued, but not due": ("第1章 甲|~|剑谱第2章|~|第2章 乙|~|他翻到第3章|~", "第1章 甲|第2章 乙"),
    "contents in the story": (
        "第1章 甲|~|第2章 乙|~|第一章 总则|第二章 船税|第三章 罚则|~|第3章 丙|~",
        "第1章 甲|第2章 乙|第3章 丙",
    ),
    "title like a charter": ("1.甲|~|2.第二章程|~|3.丙|~", "1 甲|2 第二章程|3 丙"),
    "last number after a gap": ("1.甲|~|2.乙|~|4.丁|~", "1 甲|2 乙|4 丁"),
    "title first": ("下山 第一章|~|进城 第二章|~", "第一章 下山|第二章 进城"),
    "title, then a bare number": ("下山（1）|~|进城（2）|~|回乡（3）|~", "下山（1）|进城（2）|回乡（3）"),
    "title, then a dash": ("雨——第1章|~|雪——第2章|~|风——第3章|~", "第1章 雨|第2章 雪|第3章 风"),
    "title, then brackets": ("下山（第一回）|~|进城（第二回）|~", "第一回 下山|第二回 进城"),
    "the book's name first": ("灯税 第一章|~|灯税 第二章|~|灯税 第三章|~", "第一章|第二章|第三章"),
    "title, then digits": ("下山 01|~|力量 9|~|进城 02|~|回乡 03|~", "下山 01|进城 02|回乡 03"),
    "wide hash": ("第1章 甲|~|＃ 第2章 乙|~|附录|~", "第1章 甲|第2章 乙|附录"),
    "wide hash, no numbers": ("＃＃　下山|~|＃＃　进城|~", "下山|进城"),
    "wide stars": ("＊＊第1章 甲＊＊|~|＝＝ 第2章 乙 ＝＝|~", "第1章 甲|第2章 乙"),
    "numbered appendices": ("第1章 甲|~|附录一 年表|~|附录B：地名|~", "第1章 甲|附录一 年表|附录B 地名"),
    "appendix in prose": ("第1章 甲|附录里什么也没写。|跋涉了三天|~|第2章 乙|~|跋|~", "第1章 甲|第2章 乙|跋"),
    "appendix in the middle": ("第八回 甲|~|附　錄　舊事|~|第九回 乙|~", "第八回 甲|附錄 舊事|第九回 乙"),
}
TWO = "第1章 甲|~|第2章 乙|~"
# Files, the chapters, and the kinds of the parts that are flagged.
FOLDERS = {
    "prose above the first heading": (
        {"人设.txt": "闻小满。", "正文.txt": f"~|{TWO}"},
        "第1章 甲|第2章 乙",
        ["front"],
    ),
    "prose above a later file's": (
        {"1-2.txt": TWO, "3-4.txt": "~|第3章 丙|~|第4章 丁|~"},
        "第1章 甲|第2章 乙|第3章 丙|第4章 丁",
        ["aside"],
    ),
    "one long file among short": (
        {f"第{n}章.txt": "~" for n in range(1, 5)} | {"续.txt": "~|第5章 戊|~|第6章 己|~"},
        "第1章|第2章|第3章|第4章|第5章 戊|第6章 己",
        ["aside"],
    ),
    "the name is the missing heading": (
        {"第1章.txt": TWO, "第3章 丙.txt": "~|第4章 丁|~|第5章 戊|~"},
        "第1章 甲|第2章 乙|第3章 丙|第4章 丁|第5章 戊",
        [],
    ),
    "an outline lists the chapters": (
        {"大纲.txt": f"{TWO}|第3章 丙|~", "第1章.txt": "~", "第2章.txt": "~"},
        "第1章|第2章",
        [],
    ),
    "prose with no heading": (
        {"a.txt": f"{TWO}|第3章 丙|~", "b.txt": "~"},
        "第1章 甲|第2章 乙|第3章 丙",
        ["setting"],
    ),
    "lettered halves": (
        {"1.md": "# 甲|~", "2A.md": "# 乙|~", "2B.md": "# 丙|~", "3.md": "# 丁|~", "4.md": "# 戊|~"},
        "1 甲|2A 乙|2B 丙|3 丁|4 戊",
        [],
    ),
    "upper, middle and lower": (
        dict.fromkeys(["1.txt", "2下.txt", "2中.txt", "2上.txt", "3.txt"], "~"),
        "1|2上|2中|2下|3",
        [],
    ),
    "dotted parts": (
        dict.fromkeys(["1.txt", "2.txt", "3-1.txt", "3-2.txt", "4.txt"], "~"),
        "1|2|3-1|3-2|4",
        [],
    ),
    "a title with no space": (
        dict.fromkeys(["1 甲.txt", "2进城.txt", "3 丙.txt"], "~"),
        "1 甲|2 进城|3 丙",
        [],
    ),
    "a name that only sounds like notes": (
        dict.fromkeys(["1.txt", "2.txt", "3.txt", "小人物.txt", "人物表.txt"], "~"),
        "1|2|3",
        ["setting"],
    ),
    "lettered after a word": (
        dict.fromkeys(["ch1.txt", "ch2a.txt", "ch2b.txt", "ch3.txt", "ch4.txt"], "~"),
        "ch1|ch2a|ch2b|ch3|ch4",
        [],
    ),
}


@pytest.mark.parametrize(("shape", "expected"), TEXTS.values(), ids=TEXTS)
def test_texts(tmp_path, shape, expected):
    assert names(split_of(tmp_path, shape)) == expected


@pytest.mark.parametrize(("files", "expected", "flagged"), FOLDERS.values(), ids=FOLDERS)
def test_folders(tmp_path, files, expected, flagged):
    for name, shape in files.items():
        saved(tmp_path, shape.replace("~", f"~|这是{name}里的话。"), name)
    split = prepare(tmp_path, None, Job())
    lines = {problem.line for problem in split.problems()}
    assert names(split) == expected
    assert [part.heading.kind for part in split.parts() if part.line in lines] == flagged
