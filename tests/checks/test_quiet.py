"""The checks stay silent about what an author means, and still report the slips beside it."""

import json

import pytest

from tests.support.books import commit, person
from tests.tui.editor.conftest import book as book
from webnovel_tui.checks.all_rules import check_chapter, fix_chapter
from webnovel_tui.checks.style.degenerate import degenerate
from webnovel_tui.cli.main import main

ECHO = "她把灯芯往上挑了半寸又放下"
LETTER = "吾儿见字如面，家中一切都好，你娘的咳疾开春后已经见轻，不必挂念，也不必寄钱回来。"
MANNERED = f"他嘴角勾起一抹冷笑。{ECHO}。\n走...不走--随你。\n{ECHO}。\n他生在××市。\n"


def unique(size, offset=0):
    return "".join(chr(0x5000 + offset + at) for at in range(size))


def rules(book, text, number=2, kind="style"):
    return [each.rule for each in check_chapter(book, None, number, text) if each.kind == kind]


def test_an_imported_book_is_asked_only_what_the_author_can_still_act_on(tmp_path, capsys):
    office = "北境漕运转运司"
    chapter = f"阿禾想进{office}。\n天还没亮。\n看守{office}的是条老狗。\n人人都说{office}没有好差事。\n"
    source, root = tmp_path / "稿.txt", str(tmp_path / "book")
    source.write_text(f"第1章 求职\n{chapter}第2章 点灯\n{ECHO}。\n夜深了。\n{ECHO}。\n", encoding="utf-8")
    assert main(["import", str(source), root, "--yes", "--published", "1"]) == 0

    def found(number):
        capsys.readouterr()
        assert main(["check", number, "--book", root, "--json"]) == 0
        return [each["rule"] for each in json.loads(capsys.readouterr().out)["findings"]]

    assert found("1") == []
    assert found("2") == ["repeated-phrase", "too-short"]


def test_style_is_listed_in_a_draft_and_not_once_it_is_published(book):
    text = MANNERED + unique(301)
    drafted = ["stock-phrase", "ellipsis", "dash", "repeated-phrase", "placeholder", "long-paragraph"]
    assert rules(book, text) == drafted
    assert "too-short" in rules(book, text, kind="outline")
    book.update_config({"published_through": 2})
    assert check_chapter(book, None, 2, text) == []


def test_a_published_chapter_keeps_its_slips_and_fixing_leaves_its_habits(book):
    book.update_config({"published_through": 2})
    habit = '"走。"\n"不走。"\n"随你..."\n'
    text = f"{habit}他来了,坐下。\n她说：“等等。\n他去了[待补：地名]。\n{unique(40)}\n{unique(40)}"
    assert rules(book, text) == ["ascii-punctuation", "unclosed", "placeholder", "copied-paragraph"]
    assert fix_chapter(book, 2, text) == text.replace(",", "，")


def test_a_draft_is_measured_by_the_chapters_before_it(book):
    def chapter(number):
        return "\n".join(unique(500, number * 5000 % 14000 + at * 500) for at in range(9))

    assert rules(book, chapter(0), 34, "outline") == ["no-outline", "too-long"]
    assert rules(book, chapter(0), 34).count("long-paragraph") == 9
    for number in (31, 32, 33):
        book.write_chapter(number, chapter(1), "test")
    assert check_chapter(book, None, 34, chapter(0)) == []
    assert rules(book, unique(1100), 34) == ["long-paragraph"]
    book.update_config({"targets": {"chapter_characters": 2000}})
    assert rules(book, chapter(0), 34, "outline") == ["too-long"]


@pytest.mark.parametrize(
    "term",
    [
        "北境漕运转运司",
        "异常事件调查处理中心",
        "九转玄阴还魂丹",
        "大荒囚天碎星指",
        "第三人民医院急诊科",
        "太虚观清微宗掌教真人",
        "穿灰袍的账房先生",
        "三十六路水寨头领",
        "安德森和贝克曼",
    ],
)
def test_a_fixed_term_is_no_repetition(book, term):
    filler = unique(60)
    text = f"他听说过{term}。\n{filler}\n关于{term}的事，没人肯讲。\n{filler[::-1]}\n她也听说过{term}。"
    assert rules(book, text) == []
    book.write_chapter(3, f"谁也没见过{term}。", "test")
    assert rules(book, f"城里都在传{term}的事。", 4) == []


@pytest.mark.parametrize(
    "text",
    [
        "账上写着：三月初五，收了周家的灵石三十块。\n他愣住了。\n三月初五，收了周家的灵石三十块。",
        "“我若负你，便叫我死在乱箭之下。”\n十年过去了。\n我若负你，便叫我死在乱箭之下。他没有忘。",
        "月落寒江人未还，孤灯一点照空山。\n船开了。\n月落寒江人未还，孤灯一点照空山。",
        f"信上写道：\n{LETTER}\n后院的枣树今年结得多，给你留了一坛。\n他把信又看了一遍。\n{LETTER}\n后院的枣树今年结得多，给你留了一坛。",
        "老的都念着他从前的好处，小的都念着他从前的糖，狗也都念着他从前的骨头。",
        "“东边的桥昨夜被水冲垮了。”\n他转身就跑。\n“爹，东边的桥昨夜被水冲垮了！”",
    ],
)
def test_words_that_are_quoted_again_or_set_in_parallel_are_no_repetition(book, text):
    assert rules(book, text) == []


def test_a_sign_off_is_no_repetition(book):
    ending = "今天就写到这里，咱们明天接着说。欲知后事如何，且听下回分解。"
    for number in (3, 4, 5):
        book.write_chapter(number, f"{unique(20, number * 20)}。\n{ending}", "test")
    assert rules(book, f"天亮了。\n{ending}", 6) == []


@pytest.mark.parametrize(
    "tic",
    [
        "深深地吸了口气",
        "端起茶杯抿一口",
        "目光缓缓扫过众人",
        "眉头紧紧皱起",
        "把油灯往桌角挪了半寸",
        "转身走出了北境漕运转运司的大门又折了回来",
    ],
)
def test_a_tic_of_the_narration_is_reported_once(book, tic):
    text = "\n".join(f"{who}{tic}。" for who in ("阿禾", "掌柜", "老周"))
    [found] = [each for each in check_chapter(book, None, 2, text) if each.kind == "style"]
    assert (found.rule, found.line, found.quote) == ("repeated-phrase", 3, tic)
    assert "3 次" in found.message


def test_a_letter_that_a_model_loops_on_has_still_broken_down():
    assert [each.rule for each in degenerate(f"信上写道：\n{LETTER}\n{LETTER}")] == ["copied-paragraph"]
    assert [each.rule for each in degenerate(f"信上写道：\n{LETTER}\n" * 4)] == ["copied-paragraph"]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ('他问：“走不走？"她摇头。', "straight-quote"),
        ('他问："走不走？”她摇头。', "straight-quote"),
        ("“走吧“，他说。", "unclosed"),
        ("他说：”走吧。”", "unopened"),
        ("“他说“走”就走。”", "unclosed"),
        ("他说：“走吧。’她没动。", "unopened"),
    ],
)
def test_one_wrong_quotation_mark_is_one_finding(book, text, rule):
    assert rules(book, text) == [rule]


@pytest.mark.parametrize(
    "text",
    [
        "这一仗阵亡的有：王铁山守东门，赵四守西门。",
        "王铁山、周子墨守在东门，都被乱箭射死。",
        "王铁山带人守东门，力竭战死。",
        "死者名单贴了出来：\n王铁山，守东门，四十二岁。\n周子墨，守西门。",
        "林风翻开账簿。\n王铁山支银二两。\n王铁山借米三斗，秋后归还。",
        "账上记着：王铁山领走了两把刀。王铁山又送回一把。",
        "战报上写着：\n王铁山率部冲出了东门。",
        "老人讲了起来：“那一夜风很大。\n王铁山提着灯站在桥头。\n后来灯就灭了。”",
        "林风展开收据。\n三月初五，林风付银三两。",
        "信上写道：\n家里都好，不必挂念。\n你娘的病见轻了。\n三月初五。",
        "王铁山提刀上马，三千铁甲出阳关。黄沙万里无人问，白骨如山月一弯。古来征战皆如此，留与渔樵作笑谈。",
        "王铁山笑道：“别怕，我是鬼，不害你。”",
        "三月初五，那是他头一回下山。",
        "“我记得很清楚。\n三月初五，他来过一趟。”",
    ],
)
def test_a_document_or_a_report_is_not_the_present(settled, warned, text):
    assert warned(settled, text) == []


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("林风翻开账簿。王铁山推门进来。", "dead-acts"),
        ("林风翻开账簿。\n王铁山递过来三两银子。", "dead-acts"),
        ("纸条上写着：\n“速归。”\n王铁山推门进来。", "dead-acts"),
        ("账上记着：\n王铁山支银二两。\n王铁山推门进来。", "dead-acts"),
        ("王铁山挥刀砍去，那人当场毙命。", "dead-acts"),
        ("王铁山、周子墨一起冲了上去。", "dead-acts"),
        ("林风看了看收据。\n他把收据收好。\n三月初五，林风下了山。", "time-backwards"),
        ("三月初五，是宗门大比的日子。", "time-backwards"),
    ],
)
def test_the_story_beside_a_document_is_still_checked(settled, warned, text, rule):
    assert [each.rule for each in warned(settled, text)] == [rule]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("收据上写着：三月初五，收银三两。", []),
        ("“三月初五那天他来过。”", []),
        ("“今天是三月初五。”", ["time-backwards"]),
    ],
)
def test_a_date_that_was_recorded_from_a_receipt_is_not_today(story, warned, text, expected):
    commit(story, 3, text, chapter_meta={"ending": {"time": "三月初五"}})
    assert [each.rule for each in warned(story)] == expected


def test_a_verb_before_a_short_name_and_a_family_roll_are_no_misspellings(story, warned):
    people = [person("ba", "猪大福", aliases=["大福"]), person("he", "沈和"), person("yan", "王素云")]
    commit(story, 3, "猪大福、沈和、王素云都到了。", people=people)
    text = "林风去助大福。\n苏瑶与素云在说话。\n来的有沈安，沈平，沈禾，沈泰，沈康。"
    assert warned(story, text, 4) == []
    assert [each.quote for each in warned(story, "沈禾推门进来。", 4)] == ["沈禾"]


def test_a_garbled_paragraph_is_one_finding_with_no_fix(book):
    text = "他推开门，" + "掌柜的抬起头，问他要什么，他说，不要什么，只是看看，看完就走，".encode("gbk")[
        1:
    ].decode("gbk", "replace")
    text = text.replace("\ufffd", "?") + "樱?ぃ苹?沓?崾?阅?"
    book.update_config({"published_through": 2})
    assert rules(book, text, 2) == rules(book, text, 9) == ["misdecoded"]
    assert fix_chapter(book, 9, text) == text


def test_a_dead_person_is_reported_once_in_a_chapter(settled, warned):
    assert [each.line for each in warned(settled, "王铁山推门进来。\n王铁山端起茶杯。")] == [1]
