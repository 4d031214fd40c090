from collections import Counter
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.manuscripts import manuscript, names, saved, split_of, squeezed
from webnovel_tui.errors import UserError
from webnovel_tui.job import Job
from webnovel_tui.manuscript.file_plan import arrange
from webnovel_tui.manuscript.source import Source
from webnovel_tui.manuscript.split import Split
from webnovel_tui.workflows.manuscript.importer import prepare

SAME = None
SHAPES = {
    "arabic": ("第1章 下山|~|第2章 进城|~", SAME),
    "padded": ("第001章 下山|~|第002章 进城|~", SAME),
    "full width": ("第１章　下山|~|第２章　进城|~", "第１章 下山|第２章 进城"),
    "spaced": ("第 1 章 下山|~|第 2 章 进城|~", SAME),
    "colon": ("第一章：下山|~|第二章：进城|~", "第一章 下山|第二章 进城"),
    "no titles": ("第一章|~|第二章|~|第三章|~", SAME),
    "glued": (
        "第一章下山|~|第二章进城|~|第三章他，回来了！|~",
        "第一章 下山|第二章 进城|第三章 他，回来了！",
    ),
    "one glued": ("第一章 下山|~|第二章进城|~|第三章 回乡|~", "第一章 下山|第二章 进城|第三章 回乡"),
    "digit by digit": ("第一一九回 甲|~|第一二零回 乙|~|第一二一回 丙|~", SAME),
    "thousands": ("第九百九十九章 甲|~|第一千章 乙|~|第一千零一章 丙|~|第两千章 丁|~", SAME),
    "financial": ("第壹章 甲|~|第贰章 乙|~", SAME),
    "english": ("Chapter 1: Rain|~|CHAPTER 2|~|Chapter Three|~", "Chapter 1 Rain|CHAPTER 2|Chapter Three"),
    "roman": ("Chapter IV|~|Chapter V|~", SAME),
    "english prose": (
        "Chapter 1|~|Chapter 2 was the one that he never finished.|~|Chapter 2|~",
        "Chapter 1|Chapter 2",
    ),
    "indented": ("　　第一章 下山|~|　　第二章 进城|~", "第一章 下山|第二章 进城"),
    "ornaments": (
        "☆、第1章 下山|~|【第2章 进城】|~|=== 第3章 回乡 ===|~",
        "第1章 下山|第2章 进城|第3章 回乡",
    ),
    "site prefix": ("正文 第一章 下山|~|VIP章节 第二章 进城|~", "第一章 下山|第二章 进城"),
    "serial": ("1.第1章 下山|~|2.第2章 进城|~", "第1章 下山|第2章 进城"),
    "more site prefixes": (
        "章节目录 第一章 甲|~|[VIP] 第二章 乙|~|&nbsp;第三章 丙|~|（第四章）丁|~",
        "第一章 甲|第二章 乙|第三章 丙|第四章 丁",
    ),
    "named before": (
        "风起 第一章 甲|~|下一章 第二章 乙|风起 第二章 乙|~|雨落 第三章 丙|~",
        "第一章 甲|第二章 乙|第三章 丙",
    ),
    "starred": ("☆、下山|~|☆、进城|~|☆、回乡|~", "下山|进城|回乡"),
    "unit first": ("卷一 风 章一 甲|~|章二 乙|章三爷来了|~|章三 丙|~", "章一 甲|章二 乙|章三 丙"),
    "two in one": (
        "第99章 甲|~|第100-101章 乙|~|第一百零二、一百零三章 丙|~|第103.5章 丁|~|第104章 戊|~",
        SAME,
    ),
    "garbled numbers": ("第一百章 甲|~|第一O一章 乙|~|第一百0二章 丙|~|第一百零三十三章 丁|~", SAME),
    "slips": ("第一章 甲|~|第二张 乙|~|地三章 丙|~|第四章 丁|~|5 戊|~|第六章 己|~", SAME),
    "list in a gap": ("第1章 甲|~|1. 不要回头|2. 不要说话|第二天|~|第3章 丙|~", "第1章 甲|第3章 丙"),
    "notices": ("第1章 甲|~|请假条|~|上架感言！|~|间章 雪|~|第2章 乙|~", SAME),
    "a note in the story": ("第1章 甲|~|　　请假条|~|第2章 乙|~", "第1章 甲|第2章 乙"),
    "a document in the story": (
        "第1章 甲|~|第2章 乙|~|　　第一章：总则|~|　　第二章：细则|~|第3章 丙|~",
        "第1章 甲|第2章 乙|第3章 丙",
    ),
    "pages": ("第1章 甲(第1/2页)|~|第1章 甲(第2/2页)|~|第2章 乙|~", "第1章 甲(第1/2页)|第2章 乙"),
    "zero width": ("\u200b第1章 下山|~|\ufeff第2章 进城|~", "第1章 下山|第2章 进城"),
    "exclaiming": ("第1章 你也配？|~|第2章 跪下！（求月票）|~|第3章 “我回来了”|~", SAME),
    "full stops": ("第1章 他死了。|~|第2章 他又活了。|~|第3章 进城|~", SAME),
    "called 完": ("第1章 起|~|第2章 终|~|第3章 结束|~", SAME),
    "specials": (
        "楔子|~|第一章 下山|~|番外一 旧事|~|番外：新年|~|尾声|~",
        "楔子|第一章 下山|番外一 旧事|番外 新年|尾声",
    ),
    "spaced special": ("楔　子|~|第一章 下山|~|尾 声|~", "楔子|第一章 下山|尾声"),
    "chapter zero": ("第零章 之前|~|第一章 下山|~", SAME),
    "special words": (
        "序章 雪|~|第一章 甲|序幕就这样拉开了。|楔子钉进了木头|番外的事以后再说。|~",
        "序章 雪|第一章 甲",
    ),
    "sections": ("第一节 甲|~|第二节 乙|~|第三节 丙|~", SAME),
    "subsections": ("第一章 甲|第一节 子|~|第二节 丑|~|第二章 乙|~", "第一章 甲|第二章 乙"),
    "bare": ("1|~|2|~|3|~", SAME),
    "bare titled": ("001 下山|~|002 进城|~|003 回乡|~", SAME),
    "bare chinese": ("一、下山|~|二、进城|~|三、回乡|~", "一 下山|二 进城|三 回乡"),
    "list in a chapter": (
        "第1章 规则|~|1. 不要回头|2. 不要说话|3. 不要开灯|~|第2章 乙|~",
        "第1章 规则|第2章 乙",
    ),
    "list in bare chapters": (
        "1. 下山|~|2. 规则|~|1. 不要回头|2. 不要说话|~|3. 回乡|~|4. 过年|~",
        "1 下山|2 规则|3 回乡|4 过年",
    ),
    "starts like one": (
        "第三回 甲|~|第四回 乙|~|第五回 丙|第四回中既将薛家母子寄居等事略已表明，此回则暂不能写矣。|~",
        "第三回 甲|第四回 乙|第五回 丙",
    ),
    "starts like the next": ("第三回 甲|~|第四回中他输了。|~|第四回 乙|~", "第三回 甲|第四回 乙"),
    "short and like the next": ("第三回 甲|~|第四回中……|~|第四回 乙|~", "第三回 甲|第四回 乙"),
    "like the next at the end": ("第1章 甲|~|第2章 乙|~|第三章的内容他早忘了|~", "第1章 甲|第2章 乙"),
    "spaced sentence": ("第1章 甲|~|第2章 里写过，他怕水。|~|第2章 乙|~", "第1章 甲|第2章 乙"),
    "rounds": ("第1章 甲|~|第一回合|~|第二回合|~|第三回合，开始！|~|第2章 乙|~", "第1章 甲|第2章 乙"),
    "times": ("第1章 甲|~|第一回，他输了|~|第二回，他又输了|~|第2章 乙|~", "第1章 甲|第2章 乙"),
    "lessons": ("第1章 甲|第一节课|~|第二节课|~|第一部电影|第三集团军|~|第2章 乙|~", "第1章 甲|第2章 乙"),
    "end marks": ("第1章 甲|~|第1章 完|第2章 乙|~|（第2章完）|第一卷 完", "第1章 甲|第2章 乙"),
    "said twice": ("第1章 甲|　　第1章 甲|~|第2章 乙|第二章 乙|~", "第1章 甲|第2章 乙"),
    "said twice with a byline": ("第1章 甲|更新时间：昨天|第1章 甲|~|第2章 乙|~", "第1章 甲|第2章 乙"),
    "same number": ("第1章 甲|~|第2章 乙|~|第2章 丙|~|第3章 丁|~", SAME),
    "instalments": ("第1章 甲（上）|~|第1章 甲（下）|~|第2章 乙|~", SAME),
    "typo": ("第11章 甲|~|第21章 乙|~|第13章 丙|~", SAME),
    "restart": (
        "第一卷 风|第一章 甲|~|第二章 乙|~|第二卷 雨|第一章 丙|~|第二章 丁|~",
        "第一章 甲|第二章 乙|第一章 丙|第二章 丁",
    ),
    "restart untitled": ("卷一|第一章|~|卷二|第一章|~|第二章|~", "第一章|第一章|第二章"),
    "volume on the line": ("第一卷 风 第一章 甲|~|第二卷 雨 第一章 乙|~", "第一章 甲|第一章 乙"),
    "contents": (
        "目录|第一章 甲|第二章 乙|第三章 丙||第一章 甲|~|第二章 乙|~|第三章 丙|~",
        "第一章 甲|第二章 乙|第三章 丙",
    ),
    "contents with pages": (
        "目 录|楔子……1|第一章 甲……3|第二章 乙\t9|简介在这里。|楔子|~|第一章 甲|~|第二章 乙|~",
        "楔子|第一章 甲|第二章 乙",
    ),
    "contents with volumes": (
        "第一卷|第一章 甲|第二章 乙|第二卷|第一章 丙|第一卷|第一章 甲|~|第二章 乙|~|第二卷|第一章 丙|~",
        "第一章 甲|第二章 乙|第一章 丙",
    ),
    "contents longer than the book": (
        "第1章 甲|第2章 乙|第3章 丙|第4章 丁|第5章 戊|第6章 己|第7章 庚|第1章 甲|~|第2章 乙|~",
        "第1章 甲|第2章 乙",
    ),
    "contents at the end": ("第1章 甲|~|第2章 乙|~|目录|第1章 甲|第2章 乙", "第1章 甲|第2章 乙"),
    "unwritten": ("第1章 甲|~|第2章 乙|第3章 丙|第4章 丁|~", SAME),
    "single": ("第一章 下山|~", SAME),
    "nothing": ("~|~|1. 买米|2. 买盐|~", ""),
    "markdown": ("# 书名|## 第一卷|### 第1章 甲|~|#### 一|~|### 第2章 乙|~", "第1章 甲|第2章 乙"),
    "markdown untitled": ("# 书名|~|## 下山|~|## 进城|~|### 夜|~", "下山|进城"),
    "markdown numeric titles": (
        "# 下山|~|# 1998 年的雨|~|# 三 个人|~|# 进城|~",
        "下山|1998 年的雨|三 个人|进城",
    ),
    "markdown bold": ("**第1章 甲**|~|**第2章 乙**|~", "第1章 甲|第2章 乙"),
    "markdown notice": ("## 第1章 甲|~|## 请假条|~|## 第2章 乙|~", "第1章 甲|请假条|第2章 乙"),
}


def lost(split):
    """The visible characters of the source that no file holds."""
    shelf = arrange(split)
    volumes = (f"{volume.get('label', '')}{volume.get('title', '')}" for volume in shelf.volumes)
    kept = "".join([*shelf.chapters.values(), *shelf.others.values(), *volumes])
    missing = Counter(squeezed("".join(split.source.lines))) - Counter(kept)
    return {character for character in missing if character != "#"}


@pytest.mark.parametrize("times", [1, 12])
@pytest.mark.parametrize(("shape", "expected"), SHAPES.values(), ids=SHAPES)
def test_shapes(tmp_path, shape, expected, times):
    (path := tmp_path / "书.txt").write_text(manuscript(shape, times), encoding="utf-8")
    split = prepare(path, None, Job())
    assert names(split) == (shape.replace("|~", "") if expected is SAME else expected)
    assert not lost(split)


LINES = sorted({line for shape, _ in SHAPES.values() for line in manuscript(shape).split("\n")})
EDITS = st.tuples(st.sampled_from(["join", "cut", "rename", "mark", "sort", "undo"]), st.integers(0, 99))


@given(st.lists(st.sampled_from(LINES), min_size=1, max_size=25), st.lists(EDITS, max_size=5))
@settings(max_examples=300)
def test_no_text_is_lost_whatever_the_lines_and_corrections(lines, edits):
    split = Split(Source("书", [*lines, "完。"]), Job())
    for edit, choice in edits:
        part = split.parts()[choice % len(split.parts())]
        kind = ["chapter", "volume", "aside", "setting", "front"][choice % 5]
        arguments = {
            "join": [part.line],
            "cut": [choice % len(lines)],
            "rename": [part.line, "新名"],
            "mark": [part.line, kind],
        }
        getattr(split, edit)(*arguments.get(edit, []))
        split.problems()
    assert not lost(split)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("第1章 甲|~|第2章 乙|~|第5章 丙|~", ["“第5章 丙”之前缺第 3-4 章"]),
        ("第1章 甲|~|第2章 乙|~|第2章 丙|~", ["“第2章 丙”的章号前面用过"]),
        ("第1章 甲|~|第3章 丙|~|第2章 乙|~|第4章 丁|~", ["“第3章 丙”排在第 1 章之后，顺序不对"]),
        ("第1章 甲|~|第2章 乙|第3章 丙|~", ["“第2章 乙”没有正文"]),
        ("第一百一章 甲|~|第一百二章 乙|~|第一百三章 丙|~", []),
        ("第一百一十九章 甲|~|第一百二章 乙|~", []),
        ("第1章 甲|~|第2章乙|~|第3章 丙|~", ["“第2章 乙”不太像标题，可能是正文里的一句"]),
        (
            f"第1章 甲|~|第2章 乙|~|第3章 丙|{'长' * 20000}",
            ["“第3章 丙”有 20,000 字，中间可能有没认出来的标题"],
        ),
        ("第501章 甲|~|第502章 乙|~", []),
        (SHAPES["restart"][0], []),
        (SHAPES["two in one"][0], []),
        (SHAPES["garbled numbers"][0], []),
        ("第1章 甲|~|第2张 乙|~|第3章 丙|~", ["“第2张 乙”不太像标题，可能是正文里的一句"]),
        (SHAPES["instalments"][0], []),
    ],
    ids=count(),
)
def test_problems(tmp_path, shape, expected):
    assert [problem.message for problem in split_of(tmp_path, shape).problems()] == expected


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("第1章 甲|~|第一卷：炼气|第二卷：筑基|~|第2章 乙|~", []),
        (
            "第一部 风|第一卷 起|第1章|~|第二卷 承|第2章|~|第二部 雨|第一卷 转|第3章|~",
            ["第一部 风 第一卷 起", "第二卷 承", "第二部 雨 第一卷 转"],
        ),
        ("第一部|第一卷|第1章|~|第一部|第一卷|第2章|~", ["第一部 第一卷 "]),
    ],
    ids=["a manual in the story", "nested", "nested and repeated"],
)
def test_volumes(tmp_path, shape, expected):
    split = split_of(tmp_path, shape)
    assert [f"{volume['label']} {volume['title']}" for volume in arrange(split).volumes] == expected
    assert not lost(split)


def test_a_chapter_pasted_twice_is_called_a_copy(tmp_path):
    text = "同样的一段话，长得足以算作一章的正文，不会是巧合。"
    split = split_of(tmp_path, f"第1章 甲|{text}|第2章 乙|~|第1章 甲|{text}|第3章 丙|~")
    assert [(problem.kind, problem.line) for problem in split.problems()] == [("copy", 4)]


def test_corrections_and_undo(tmp_path):
    split = split_of(tmp_path, "第2章 乙|~|第1章 甲|~|夜里|~|第9章 误|~")
    split.join(6)
    split.cut(4)
    split.rename(4, "第3章 夜里")
    assert names(split) == "第2章 乙|第1章 甲|第3章 夜里"
    assert "第9章 误" in split.chapters()[-1].body
    split.sort()
    assert names(split) == "第1章 甲|第2章 乙|第3章 夜里"
    while split.undo():
        pass
    assert names(split) == "第2章 乙|第1章 甲|第9章 误"


def test_the_authors_own_pattern(tmp_path):
    split = split_of(tmp_path, "第一夜 [灯]|~|第二夜 (雨)|~")
    with pytest.raises(UserError, match="没有哪一行"):
        split.cut_by_pattern("(第")
    split.cut_by_pattern("第#夜")
    assert names(split) == "第一夜 [灯]|第二夜 (雨)"


def test_cutting_by_length_keeps_paragraphs_whole(tmp_path):
    split = split_of(tmp_path, "~|~|~|~|~")
    split.cut_by_length(60)
    assert [part.body.count("雨下了") for part in split.chapters()] == [2, 2, 1]


@pytest.mark.parametrize(
    ("top", "expected"),
    [("《灯税》|作者：闻一", ("灯税", "闻一")), ("书名：灯税", ("灯税", "")), ("~", ("书", ""))],
)
def test_title_and_author(tmp_path, top, expected):
    assert split_of(tmp_path, f"{top}|第1章 甲|~").describe() == expected


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("10.txt 2.txt 1.txt", "1|2|10"),
        ("第十章.txt 第二章.md 番外.txt 楔子.txt 人物.txt 第一章.txt", "楔子|第一章|第二章|第十章|番外"),
        ("第二卷/第1章-丙.txt 第一卷/第2章-乙.txt 第一卷/第1章-甲.txt", "第1章 甲|第2章 乙|第1章 丙"),
        ("第1章.md 第1卷/第3章.md 第2章.md 第4章.md", "第1章|第2章|第3章|第4章"),
        ("ch10.txt ch9.txt", "ch9|ch10"),
        ("灯税10.txt 灯税9.txt", "灯税9|灯税10"),
        ("下卷/第1章-丙.txt 中卷/第1章-乙.txt 上卷/第1章-甲.txt", "第1章 甲|第1章 乙|第1章 丙"),
        ("正文/第1章.txt 正文/第2章.txt 设定/人物.txt 设定/地图.txt 大纲/总纲.txt", "第1章|第2章"),
    ],
)
def test_folders(tmp_path, paths, expected):
    for path in paths.split():
        saved(tmp_path, "~", path)
    split = prepare(tmp_path, None, Job())
    assert names(split) == expected
    assert not lost(split)


def test_a_folder_of_volumes_in_mixed_encodings(tmp_path):
    saved(tmp_path, "第1章 甲|~|第2章 乙|~", "第一卷.txt", "gb18030")
    saved(tmp_path, "第3章 丙|~|第4章 丁|~", "第二卷.txt", "utf-16")
    (tmp_path / "封面.png").write_bytes(b"\x89PNG")
    (tmp_path / "~$锁.docx").write_bytes(b"\0")
    split = prepare(tmp_path, None, Job())
    assert names(split) == "第1章 甲|第2章 乙|第3章 丙|第4章 丁"
    assert [(volume["first"], volume["last"]) for volume in arrange(split).volumes] == [(1, 2), (3, 4)]
    assert "封面.png" in split.source.notes[0]
