"""Which strings are proposed as names, and which are not."""

import pytest

from webnovel_tui.job import Job
from webnovel_tui.manuscript.names.discover import discover
from webnovel_tui.workflows.manuscript.importer import prepare

SCENE = (
    "门一开，{0}抬头望了望天色。\n“{0}，车备好了。”陆青禾对{0}说。\n{0}摇头道：“雨停了再动身。”\n"
    "陆青禾看着{0}，半天没出声。{0}心中有数，把伞递了过去。陆青禾笑了。\n"
)


def found_in(text, kind=None):
    return {name.name: name for name in discover({1: text}, [], Job()) if kind in (None, name.kind)}


@pytest.mark.parametrize(
    "name",
    [
        *(
            "牧尘",
            "帝昊",
            "哪吒",
            "日向镜",
            "宇智波佐助",
            "雪之下",
            "莉莎",
            "约翰·琼斯",
            "亚历山大•冯•克莱斯特",
        ),
        *("Nora", "Mary Jane", "O'Neil", "Zoë", "Ｌｉｎａ", "K", "R2", "Dr. Lee"),
        *("行者", "八戒", "老医师", "山羊胡", "三叔", "班长", "琥珀"),
    ],
)
def test_whoever_speaks_and_is_spoken_to_is_a_person(name):
    found = found_in(SCENE.format(name))
    assert {text: one.kind for text, one in found.items()} == {name: "person", "陆青禾": "person"}
    assert found[name].count == 6


def test_latin_letters_may_be_set_off_by_spaces():
    assert found_in(SCENE.format(" Nora "))["Nora"].count == 6


def test_a_latin_name_is_not_counted_inside_another_word():
    assert found_in(SCENE.format("Ann") + "招牌上写着Annual。")["Ann"].count == 6


def test_things_in_latin_letters_are_not_people():
    text = "他打开App，连上WiFi。这个App要更新，WiFi却断了。“OK，”他关掉App，“OK。”楼下也没有WiFi。"
    assert not found_in(text)


def test_a_first_name_is_offered_as_a_form_of_the_full_name():
    assert found_in(SCENE.format("约翰·琼斯") + SCENE.format("约翰"))["约翰"].same_as == "约翰·琼斯"


def test_a_bare_title_is_doubtful_and_follows_the_names():
    found = found_in(SCENE.format("师父"))
    assert list(found) == ["陆青禾", "师父"] and found["师父"].doubtful


@pytest.mark.parametrize("times", [1, 40])
def test_words_that_stand_where_a_speaker_could_are_not_people(times):
    text = (
        "陆青禾平静地说：“坐。”\n闻言，众人都坐了。\n“谢谢。”少年说。\n他平静地问：“茶呢？”\n"
        "闻言笑道：“就来。”\n“谢谢，够了。”\n平静地说，这茶不好。陆青禾闻言点头。\n半晌道：“也罢。”\n"
        "少年看着陆青禾。半晌，众人笑了。“多谢，多谢。”连忙说：“请。”连忙问：“几时？”\n"
    )
    assert list(found_in(text * times)) == ["陆青禾"]


def test_accepting_everything_raises_no_near_name(imported, run):
    lines = (
        "陆青禾简洁地说：“上山。”他顿了顿，简洁地答：“有雪。”“谢谢。”樵夫说。“谢谢，不必送。”"
        "闻言，陆青禾笑了。简洁地说，山不等人。闻言，樵夫看着陆青禾。"
    )
    chapters = [f"第{number}章 山|{lines}" for number in range(1, 5)]
    imported("|".join([*chapters, "第5章 雪|他简短地说：“多谢。”闻声，陆青禾回头。"]))
    accepted = run("names", "--accept-top", "50")["accepted"]
    assert "陆青禾" in accepted and set(accepted) <= {"陆青禾", "樵夫"}
    assert "near-name" not in str(run("check", "5"))


def test_places_are_entered_and_factions_are_joined():
    text = (
        "他从落霞城出发，三天后抵达黑石峡谷。房间里很冷，他打开房门，又回到房间。\n"
        "她想加入流云宗。流云宗的弟子不多，都住在维斯兰。她去维斯兰那年，顾家刚离开维斯兰。顾家的人不提此事。"
    )
    assert set(found_in(text, "place")) == {"落霞城", "黑石峡谷", "维斯兰"}
    assert set(found_in(text, "faction")) == {"流云宗", "顾家"}


@pytest.mark.parametrize(
    ("novel", "leads"),
    [
        ("西游记", "行者 八戒 三藏 唐僧 沙僧 悟空"),
        ("三国演义", "玄德 孔明 曹操 关公 张飞 孙权"),
        ("红楼梦", "宝玉 黛玉 宝钗 凤姐 贾母 袭人"),
    ],
)
def test_a_classic_gives_its_leads_in_the_first_twenty(shared, novel, leads):
    parts = prepare(shared / "novels" / f"{novel}.txt", None, Job()).chapters()
    found = [name.name for name in discover({n: part.body for n, part in enumerate(parts, 1)}, [], Job())]
    assert set(leads.split()) <= set(found[:20]) and "闻言" not in found


@pytest.mark.parametrize("name", ["Nora", "Mary Jane", "约翰·琼斯"])
def test_a_foreign_name_can_be_accepted(imported, run, name):
    scene = SCENE.format(name).replace("\n", "|")
    imported(f"第1章 伞|{scene}第2章 车|{scene}")
    assert name in run("names", "--accept-top", "5")["accepted"]
    assert run("query", "entity", name)["matches"][0]["name"] == name
    assert not run("names")["names"]


def test_a_household_is_a_place_although_it_acts():
    found = found_in("顾府知道了这事。他对顾府有怨。顾府不敢声张，他便去顾府讨说法。")
    assert {text: name.kind for text, name in found.items()} == {"顾府": "place"}


@pytest.mark.parametrize("name", ["汉斯教练", "独眼骑士", "青年掌柜", "保罗-米勒", "小满", "凌云峰"])
def test_a_description_or_an_odd_name_that_speaks_is_one_person(name):
    assert set(found_in(SCENE.format(name), "person")) == {name, "陆青禾"}


def test_two_people_who_are_always_together_are_two():
    text = "莉莎和罗伯特走进院子。他看着莉莎和罗伯特。莉莎和罗伯特笑了。莉莎说：“坐。”罗伯特问：“茶呢？”"
    assert set(found_in(text)) == {"莉莎", "罗伯特"}


@pytest.mark.parametrize("word", ["外头", "里边", "瘦成", "颤声"])
def test_positions_results_and_manners_are_not_people(word):
    text = f"{word}说：“来了。”陆青禾笑了。{word}也没用。陆青禾说：“等等。”{word}看着吓人。陆青禾点头。"
    assert list(found_in(text)) == ["陆青禾"]


def test_a_peak_that_moves_is_still_a_place():
    text = "凌云峰走到了河边。凌云峰又矮了一尺。天亮时，凌云峰已过了河。凌云峰的影子很长。"
    assert {text: name.kind for text, name in found_in(text).items()} == {"凌云峰": "place"}


def test_real_places_need_one_mention_and_directions_are_none():
    text = "她生在湖南，后来搬到北京，去年又去了温哥华。风从东南来，往西北去，他在东南等，又到西北找。"
    assert set(found_in(text)) == {"湖南", "北京", "温哥华"}


def test_a_place_may_be_spelled_with_plain_words_for_places():
    text = "他进了大观园。大观园里没有人。她也在大观园住过。他回到河里，又从河里上来，河里很冷。"
    assert set(found_in(text)) == {"大观园"}


def test_teams_schools_and_real_bodies_are_factions():
    text = (
        "他加入灰熊队那年，灰熊队的球员只有七个。谁也没把灰熊队当回事。\n"
        "妹妹考上了青川一中，哥哥进了复旦大学。舅舅说自己在FBI做事。"
    )
    assert set(found_in(text, "faction")) == {"灰熊队", "青川一中", "复旦大学", "FBI"}


@pytest.mark.parametrize("title", ["教授", "师兄", "前辈"])
def test_a_title_is_dropped_from_a_name_that_also_occurs_bare(title):
    found = found_in(SCENE.format("沈砚" + title) + SCENE.format("沈砚"))
    assert set(found) == {"沈砚", "陆青禾"}
    assert found["沈砚"].count == 12


def test_a_creature_that_is_counted_is_nobody_unless_it_speaks():
    text = (
        "洞里钻出一头沼泽巨人。沼泽巨人抬头看了看。他绕过两头沼泽巨人，又盯着沼泽巨人。沼泽巨人转身走了。\n"
    )
    assert "沼泽巨人" not in found_in(text)
    assert "沼泽巨人" in found_in(text + SCENE.format("沼泽巨人"), "person")


@pytest.mark.parametrize("stranger", ["中年女子", "年轻男人", "魁梧汉子"])
def test_age_or_build_alone_names_nobody(stranger):
    assert set(found_in(SCENE.format(stranger))) == {"陆青禾"}


def test_a_priest_is_not_cut_off_as_a_verb_of_speech():
    assert "白眉" not in found_in(SCENE.format("白眉道士"))


def test_the_start_of_a_foreign_name_is_no_place():
    assert found_in("屋里只剩下了安东尼奥。", "place") == {}


def test_the_shared_end_of_two_households_is_no_place():
    text = "他到了安国府。安国府里没人。她去了定国府，定国府中也没人。他回安国府，她留在定国府。"
    assert set(found_in(text)) == {"安国府", "定国府"}


def test_a_town_that_is_only_talked_about_is_a_place():
    assert set(found_in("橘城的米贵了。橘城今年雨多。人人都夸橘城，说那儿的酒好。", "place")) == {"橘城"}


def test_a_verb_and_its_object_are_no_place():
    assert found_in("辰时搬山。从搬山那天算起，已有十日。到搬山的时候，谁也不许哭。搬山，是大事。") == {}
