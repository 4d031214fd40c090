import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tui.editor.conftest import book as book
from webnovel_tui.checks import preferences
from webnovel_tui.checks.all_rules import check_chapter, fix_chapter
from webnovel_tui.checks.finding import FindingSpans
from webnovel_tui.checks.preferences import MutedFinding
from webnovel_tui.checks.style.degenerate import degenerate
from webnovel_tui.checks.style.typesetting import fix_all, indent_all
from webnovel_tui.cli.main import main
from webnovel_tui.storage import files
from webnovel_tui.text.prose import MAX_CHARACTERS, count

VARIED = "".join(map(chr, range(0x5000, 0x5200)))


def style(book, text, number=2):
    findings = [each for each in check_chapter(book, None, number, text) if each.kind == "style"]
    assert all(FindingSpans(text).span(each) for each in findings)
    return findings


def rules(book, text):
    return [each.rule for each in style(book, text)]


def test_the_one_count():
    assert count("# 第1章 借火\n\n　　他说：“OK，走。”\n") == 10


@pytest.mark.parametrize(
    ("typed", "fixed"),
    [
        ('"走吧",他说.', "“走吧”，他说。"),
        ('他问:"真的?"她答:"真的!"', "他问：“真的？”她答：“真的！”"),
        ("等等...再等等。。。好…", "等等……再等等……好……"),
        ("他--不，她(也许)来了，，对", "他——不，她（也许）来了，对"),
        ('“走吧，"他说，“天亮了。"', "“走吧，”他说，“天亮了。”"),
        ("“他说'好'，又说'走'。”", "“他说‘好’，又说‘走’。”"),
        ('“他说"好"。”', '“他说"好"。”'),
        ("他走了.约翰.史密斯说.天亮了.", "他走了。约翰.史密斯说。天亮了。"),
        ("他拿到SSS,笑了", "他拿到SSS，笑了"),
    ],
)
def test_certain_fixes(typed, fixed):
    assert fix_all(typed) == fixed


@pytest.mark.parametrize(
    "text",
    [
        "　　“走吧，”他说，“天——快亮了……”",
        "涨了3.5倍，共1,200两，12:30到，见https://a.cn/x?y=1。",
        'He said, "Don\'t go, 小满..." It’s the boys’ turn.',
        "# 第1章: 借火\n\n---\n\n***",
        "“第一段话说完了。\n“第二段接着说。”",
        "“他说‘好’。”《灯税》（上）",
        "【叮！获得奖励：灵石十块，经验一百点】\n走。\n【叮！获得奖励：灵石十块，经验一百点】",
        "“嗯。”\n“嗯。”\n“哈哈哈哈哈哈！”",
    ],
)
def test_sound_prose_is_left_alone(book, text):
    assert style(book, text) == []


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("约翰.史密斯来了。", "ascii-punctuation"),
        ('他说："走吧。', "straight-quote"),
        ("他说：“走吧。\n她没动。", "unclosed"),
        ("走吧。”他说。", "unopened"),
        ("他见到了[待补：掌柜的名字]。", "placeholder"),
        ("他去了XXX城。", "placeholder"),
        ("好的，以下是第三章的正文：", "leftover"),
        (VARIED[:301], "long-paragraph"),
        ("他嘴角勾起一抹冷笑。", "stock-phrase"),
        ("Little did she know.", "stock-phrase"),
        ("她把灯芯往上挑了半寸又放下。\n天黑了，她把灯芯往上挑了半寸又放下。", "repeated-phrase"),
    ],
)
def test_what_is_flagged_without_a_fix(book, text, rule):
    assert [(each.rule, each.fix) for each in style(book, text)] == [(rule, None)]


def test_a_common_word_is_flagged_only_as_a_habit(book):
    assert rules(book, "仿佛风，仿佛雨，仿佛雪。") == []
    [found] = style(book, "仿佛风，仿佛雨，仿佛雪，仿佛雾，仿佛烟。")
    assert (found.rule, found.column, found.message) == ("habit-word", 12, "本章用了 5 次")


def test_a_long_name_that_the_book_knows_is_no_repetition(book, capsys):
    name = "我在山里吃了一碗面条"
    book.write_chapter(2, f"{name}来了。\n谁怕{name}？", "test")
    assert rules(book, book.text(2)) == ["repeated-phrase"]
    book.update_config({"project": {"protagonist": name, "protagonist_id": "zhenren"}})
    assert main(["check", "2", "--book", str(book.root), "--json"]) == 0
    assert "repeated-phrase" not in capsys.readouterr().out


def test_a_phrase_from_a_recent_chapter_names_it_and_later_chapters_do_not_count(book):
    phrase = "她把灯芯往上挑了半寸又放下"
    book.write_chapter(3, f"{phrase}。", "test")
    [found] = style(book, f"天黑了。\n{phrase}。", 4)
    assert (found.rule, found.line, found.quote, found.earlier_chapter) == ("recent-phrase", 2, phrase, 3)
    assert found.earlier_quote in phrase
    book.identities.assign([], {1: "楔子"})
    assert style(book, phrase, 4)[0].message == "第2章也这样写过"
    assert style(book, phrase, 2) == style(book, phrase, 9) == []


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("他走了。" * 20, "loop"),
        (f"{VARIED[:40]}\n别的。\n{VARIED[:40]}", "copied-paragraph"),
        ("——".join(VARIED[:40]), "flood"),
        ("他\ufffd了", "garbled"),
    ],
)
def test_prose_that_has_broken_down(text, rule):
    assert [(each.rule, each.severity) for each in degenerate(text)] == [(rule, "critical")]


@given(st.text("灯a1 ,.:!'\"“”()（）-—…。，\n", max_size=30))
def test_fixing_ends_and_changes_no_word(text):
    fixed = fix_all(text)
    assert fix_all(fixed) == fixed
    assert [c for c in fixed if c.isalnum() or c == "\n"] == [c for c in text if c.isalnum() or c == "\n"]


def test_indenting_skips_headings_and_empty_lines():
    assert indent_all("# 题\n\n  一\n　　二\n---") == "# 题\n\n　　一\n　　二\n---"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_the_authors_own_words(book, encoding):
    listed = "# 说明\r\n衙门＝官府\r\n砒霜，鸦片、ass\r\na.*\r\n血=血色\r\n"
    preferences.word_list_path(book).write_bytes(listed.encode(encoding))
    found = style(book, "衙门里有砒霜和血色，说明 class ASS")
    assert [(each.quote, each.fix) for each in found] == [("衙门", "官府"), ("砒霜", None), ("ASS", None)]


def test_silencing_one_place_some_words_or_a_rule(book):
    text = "他来了,坐下。\n她走了,没回头;灯灭了。"
    here = preferences.only_here(style(book, text)[0], 2, text)
    preferences.set_muted(book, here)
    assert [each.line for each in style(book, "新的一行。\n" + text)] == [3, 3]
    assert fix_chapter(book, 2, text) == "他来了,坐下。\n她走了，没回头；灯灭了。"
    preferences.set_muted(book, here, False)
    preferences.set_muted(book, MutedFinding(rule="ascii-punctuation", quote=","))
    assert [each.quote for each in style(book, text)] == [";"]
    preferences.set_muted(book, MutedFinding(rule="ascii-punctuation"))
    assert style(book, text) == []


def test_check_prints_findings_exits_0_and_writes_nothing_in_the_manuscript(book, capsys):
    path = book.write_chapter(2, '# 第2章\n\n"走吧",他说.\x1b[2J', "test")
    stamp = files.stamp(path)
    assert main(["check", "二", "--book", str(book.root), "--json"]) == 0
    first = json.loads(capsys.readouterr().out)["findings"][0]
    wanted = {"rule": "straight-quote", "kind": "style", "severity": "low", "line": 3, "quote": '"走吧"'}
    assert first.items() >= wanted.items()
    assert main(["check", "2", "--book", str(book.root)]) == 0
    assert "半角标点" in capsys.readouterr().out
    assert files.stamp(path) == stamp


def test_check_refuses_a_missing_chapter_and_a_whole_manuscript(book, capsys):
    assert main(["check", "7", "--book", str(book.root)]) == 1
    assert "第7章" in capsys.readouterr().err
    book.write_chapter(2, "长" * (MAX_CHARACTERS + 1), "test")
    assert main(["check", "2", "--book", str(book.root)]) == 1
    assert "import" in capsys.readouterr().err
