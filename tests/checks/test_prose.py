"""What the rules make of one more chapter's text."""

import random

import pytest

from tests.support.books import change, commit

WRONG = {
    "dead-acts": [
        "王铁山推门进来，笑着说：“都在呢。”",
        "“走吧。”王师兄说道。",
        "王铁山缓缓开口。",
        "王铁山出现在门口。",
        "就在这时，王铁山从暗处走了出来。",
        "王铁山端起茶杯喝了一口。",
        "王铁山拍了拍林风的肩膀。",
        "王铁山哈哈大笑。",
        "王铁山一剑刺向黑衣人。",
        "王铁山冷冷地看着他。",
        "王铁山淡淡道：“不必。”",
        "王铁山沉默了片刻。",
        "王铁山对林风说：“小心。”",
        "王铁山：“小心。”",
        "王铁山提着灯站在桥头。",
        "清晨，王铁山在院子里练刀。",
        "王铁山也来了。",
        "王铁山没有回答。",
        "王铁山亲手给他倒了一碗酒。",
        "王铁山快步上前扶住了她。",
        "林风刚坐下，王铁山就把碗递了过来。",
        "林风梦见王铁山朝他招手。\n第二天，王铁山扛着锄头下了地。",
        "王铁山死死盯着对方。",
        "王铁山怒吼一声。",
        "王铁山二话不说，抄起板凳就砸。",
        "这话惹得王铁山大笑起来。",
        "王铁山拿出一张照片，放在桌上。",
        "王铁山坐在靠窗的位子上。",
        "王铁山带着几个弟子赶到了。",
        "王铁山皱眉道：“怎么回事？”",
        "王铁山挥手打断了他。",
        "王铁山问他吃了没有？",
        "林风坐着不动，任由王铁山给他包扎。",
        "林风后脑勺挨了王铁山一巴掌。",
        "门外传来王铁山的骂声。",
        "林风接过王铁山递来的碗。",
        "王铁山扑通一声跪倒在地。",
        "王铁山盯着地上的尸体。",
        "王铁山不退反进，双拳齐出。",
        "王铁山西装革履，正挨桌敬酒。",
        "一道黑影从梁上落下，正是王铁山。",
        "林风进门时王铁山正在喝茶。",
    ],
    "missing-acts": ["叶青璃嫣然一笑。", "叶青璃轻声说：“我在。”", "叶青璃撑着伞走过石桥。"],
    "rank-differs": [
        "林风是金丹期修士。",
        "林风现在的修为是炼气六层。",
        "林风一身金丹修为，无人能敌。",
        "林风如今已是元婴境。",
        "炼气期的林风根本不是对手。",
        "林风的修为只有练气五层。",
        "林风不过是个炼气期的小修士。",
        "以林风炼气三层的修为，还进不了内门。",
        "林风修为已达金丹后期。",
        "周子墨，炼气九层。",
        "林风一个炼气期的小辈，哪敢插嘴。",
        "身为外门里屈指可数的金丹期修行者，林风走在最前。",
        "林风这个炼气期弟子站了出来。",
        "林风已是筑基后期的修士，一掌拍了过去。",
        "林风可是实打实的金丹期强者，谁敢拦他？",
        "林风卡在炼气九层已有三十年。",
        "林风不再留手，金丹后期的威压轰然散开。",
        "林风将炼气期的灵力灌入剑中。",
        "执事念道：“林风，炼气三层，丙字擂台。”",
    ],
    "rank-falls": ["林风终于突破到了炼气九层。", "林风的境界跌回了炼气期。"],
    "item-spent": [
        "林风吞下聚灵丹。",
        "林风把聚灵丹递给苏瑶。",
        "林风又服下一枚聚灵丹。",
        "苏瑶从怀里掏出聚灵丹。",
        "林风把聚灵丹放进嘴里。",
        "林风再次使用了聚灵丹。",
        "林风仰头灌下聚灵丹。",
    ],
    "item-held": [
        "苏瑶挥起赤焰刀，砍断了绳索。",
        "周子墨手持赤焰刀，守在门口。",
        "苏瑶用赤焰刀劈开了木门。",
        "苏瑶从腰间抽出赤焰刀。",
        "苏瑶退了一步，随即拔出了赤焰刀。",
        "周子墨紧紧握住赤焰刀。",
        "苏瑶心念一动，赤焰刀便飞了出去。",
        "赤焰刀在苏瑶手中化作一道红光。",
        "周子墨扛着那把沉重的赤焰刀。",
        "苏瑶以赤焰刀挡住了来剑。",
        "苏瑶取过赤焰刀，劈开了木门。",
        "苏瑶屈指在赤焰刀上一弹。",
    ],
    "near-name": [
        "林峰推开了门。",
        "苏遥点了点头。",
        "“周子默，你站住！”",
        "周子墨走在前面。周子黑忽然停下了脚步。",
        "林风握着赤炎刀。",
        "他把信交给了邹子墨。",
        "周子黑推门进来，说：“走吧。”",
        "林枫的脸色很难看。",
        "苏瑶放下碗。过了一会儿，苏珧站了起来。",
        "林风走到门口。林岚回头看了一眼。",
    ],
    "time-backwards": ["四月初三，山上下了雨。", "今天是四月初八。"],
    "countdown-backwards": [
        "距离大比还有十二天。",
        "宗门大比还剩20天。",
        "大比还有半个月。",
        "离大比还有240小时。",
    ],
    "journey-too-fast": [
        "当天傍晚，林风就赶到了天水城。",
        "四月十二，林风抵达天水城。",
        "从天水城到青云宗只用了一天。",
    ],
}
INNOCENT = [
    "广场上立了一尊铜像。王铁山拄着刀，望着山门。",
    "林风想起入门头一天。\n\n王铁山蹲在台阶上，对他说：“来了？”",
    "上个月，离宗门大比还有四十天。",
    "王铁山的刀还挂在墙上。",
    "林风想起王铁山拍着他肩膀的样子。",
    "林风做了一个梦。\n\n王铁山推门进来。\n\n“吃了吗？”王铁山问。\n\n天亮了，他醒了过来。",
    "王铁山推门进来。\n林风猛地惊醒。",
    "“王铁山推门进来，我亲眼看见的。”",
    "苏瑶说，王铁山救了她一命。",
    "王铁山常说，刀要稳。",
    "王铁山已经死了三天。",
    "王铁山走了，院子空了。",
    "王铁山亲手种的枣树结了果。",
    "王铁山送给他的那本书还在。",
    "王铁山若还活着，一定会笑。",
    "他们把王铁山埋在了后山。",
    "林风背着王铁山走了十里。",
    "王铁山被抬了进来。",
    "王铁山之子走上前来。",
    "师父推门进来。",
    "王铁山竟然没死！\n王铁山从坟里爬了出来。",
    "叶青璃至今没有消息。",
    "叶青璃去了哪里，谁也不知道。",
    "王铁山用性命护住了他们。",
    "王铁山为了救他，挡下了那一刀。",
    "王铁山笑起来总是很大声。",
    "林风是筑基期修士。",
    "林风打败了金丹期的长老。",
    "林风的目标是金丹。",
    "林风一举突破到金丹期。\n金丹期的林风睁开了眼。",
    "林风遭了反噬，跌回了炼气期。",
    "林风吞下一颗金丹。",
    "对方是金丹期，林风不敢大意。",
    "林风看着那人。那人是元婴修士。",
    "聚灵丹的药力还在。",
    "服下聚灵丹之后，他的伤好了大半。",
    "林风拔出赤焰刀。",
    "苏瑶把赤焰刀抢了过来。",
    "王铁山的话渐渐没人提了。",
    "他闭上眼，又看见王铁山冲他笑。",
    "多亏服下了聚灵丹，林风才撑到现在。",
    "苏瑶让林风拔出赤焰刀。",
    "苏瑶接过赤焰刀。\n苏瑶挥起赤焰刀。",
    "苏瑶看了一眼林风手中的赤焰刀。",
    "苏瑶退了一步。黑衣人举起赤焰刀。",
    "林风眠是个画家。",
    "山林风声很大。",
    "他临风而立。",
    "周子墨和李师兄都没说话。",
    "周子墨的弟弟周子砚也来了。",
    "周子墨和周子黑是两个人。",
    "四月十五，山上下了雨。",
    "账上记着：四月初三，米一斗。",
    "距离大比还有五天。",
    "离大比还有220个小时。",
    "林风解下赤焰刀抛了过去。苏瑶挥起赤焰刀。",
    "苏瑶手腕一抖，赤焰刀便被磕飞了。",
    "周子岭在县城的西边。",
    "半个月后，林风赶到了天水城。",
    "林风御剑而行，当天就到了天水城。",
    "监控显示，晚上九点，叶青璃走出了便利店。",
    "案发当晚，王铁山去了粮站。",
    "王铁山瞪着眼，尸身已经凉透。",
    "王铁山忠心耿耿，却落得这个下场。",
    "白布掀开，正是王铁山。",
    "林风走进大殿，元婴期的威压让他几乎跪下。",
    "难道林风已是金丹期，谁能信？",
    "“林风，金丹。”他念着这两个词。",
    "苏瑶从炕洞里搜出了赤焰刀。她举起赤焰刀。",
    "苏瑶替林风收好赤焰刀。",
    "林风用聚灵丹救人的事传开了。",
    "周子岳送了两匹缎子来——周家这位老太爷还惦记着孙子。",
    "周子岳比周子墨小两岁。",
    "叶青出于蓝，众人都服。",
    "# 王铁山推门进来",
    "",
]


@pytest.mark.parametrize(("rule", "text"), [(rule, text) for rule, texts in WRONG.items() for text in texts])
def test_a_contradiction_is_noticed(settled, warned, rule, text):
    assert [finding.rule for finding in warned(settled, text)] == [rule]


@pytest.mark.parametrize("text", INNOCENT)
def test_a_look_alike_is_left_alone(settled, warned, text):
    assert warned(settled, text) == []


def test_a_warning_has_its_place_and_the_earlier_sentence(settled, warned):
    dead, spent = warned(settled, "# 第3章\n\n　　天黑了，王师兄点起灯。\n\n　　林风吞下聚灵丹。")
    assert (dead.line, dead.column, dead.quote) == (3, 6, "王师兄点起灯")
    assert (dead.earlier_chapter, dead.earlier_quote) == (2, "王铁山倒在血泊里，咽了气。")
    assert (spent.line, spent.earlier_chapter, spent.earlier_quote) == (5, 2, "林风服下了聚灵丹。")
    assert "王铁山" in dead.message
    assert "第2章" in dead.message


def test_nothing_is_held_against_the_chapter_that_tells_it_or_those_before(settled, warned):
    assert [warned(settled, "王铁山推门进来。林风吞下聚灵丹。", number) for number in (1, 2)] == [[], []]


@pytest.mark.parametrize(
    "text", ["\ue000\ue000推门进来。", "“" * 3000, "王铁山" * 2000, "此时" * 3000 + "王铁山"], ids=range(4)
)
def test_odd_text_is_read_without_a_fault(settled, warned, text):
    assert warned(settled, text) == []


def test_any_mixture_of_these_sentences_gives_findings_that_point_at_their_words(settled, warned):
    source, dice = (
        "".join([*INNOCENT, *(text for texts in WRONG.values() for text in texts)]),
        random.Random(8),
    )
    for _ in range(40):
        starts = (dice.randrange(len(source)) for _ in range(400))
        text = "".join(source[start : start + dice.randint(1, 9)] for start in starts)
        for finding in warned(settled, text):
            assert text.split("\n")[finding.line - 1].startswith(finding.quote, finding.column)


@pytest.mark.parametrize("status", ["已引爆", "已注射", "化为飞灰"])
def test_an_item_is_spent_in_other_words(story, warned, status):
    commit(story, 3, "一声巨响。", changes=[change("dao", "status", status)])
    assert [finding.rule for finding in warned(story, "林风拔出赤焰刀。", 4)] == ["item-spent"]


def test_two_kinds_of_disciple_are_different_identities(story, warned):
    commit(story, 3, "林风入了门。", changes=[change("linfeng", "identity", "记名弟子")])
    commit(
        story, 4, "林风拜了师。", changes=[{**change("linfeng", "identity", "亲传弟子"), "old": "内门弟子"}]
    )
    assert [finding.rule for finding in warned(story, number=4)] == ["state-start"]


@pytest.mark.parametrize(
    ("field", "held", "old", "new", "rule"),
    [
        ("班级", "丙班", "乙班", "甲班", "state-start"),
        ("军衔", "少尉", "少校", "中校", "state-start"),
        ("rank", "筑基高阶", None, "筑基初阶", "rank-falls"),
    ],
)
def test_grades_are_told_apart(story, warned, field, held, old, new, rule):
    commit(story, 3, changes=[change("suyao", field, held)])
    commit(story, 4, changes=[change("suyao", field, new, old)])
    assert [finding.rule for finding in warned(story, number=4)] == [rule]


def test_a_road_is_not_a_report(settled, warned):
    found = warned(settled, "众人正商量着走哪条道，王铁山端着一盆水挤进门来。")
    assert [finding.rule for finding in found] == ["dead-acts"]


def test_bullets_under_an_ordered_heading_are_a_ladder(project):
    page = "## 等级（从低到高）\n\n- **提灯**：刚入行。\n- **巡更**：能独行。\n- **镇宅**：能封楼。"
    (project.book.paths.settings / "守夜人.md").write_text(page, encoding="utf-8")
    assert project.book.settings.ladder() == ["提灯", "巡更", "镇宅"]
