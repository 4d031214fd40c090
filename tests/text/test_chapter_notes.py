import pytest

from webnovel_tui.text.chapter_notes import blanked, without_notes

NOTES = "---\n\n## 本章摘要\n\n**剧情**：当簪。\n\n**伏笔**：\n- [埋设] 艄公是内应\n"


@pytest.mark.parametrize(
    "story",
    [
        "她翻开那篇论文。\n\n## 摘要\n\n本文讨论潮汐。\n",
        "船开了。\n\n---\n\n## 作者有话说\n\n谢谢大家。\n",
        "船开了。\n\n本章总结起来只有一句话，先生说。\n",
        "系统响了。\n\n---\n\n【状态变化】\n力量：+1\n",
        "系统响了。\n\n---\n\n**状态变化**\n力量：+1\n",
        "她睁开眼。\n\n【剧情梗概】\n原主是个弃妃。\n",
        "他写下 <!-- 四个符号，没有写完。\n",
    ],
)
def test_the_story_is_never_taken_for_notes(story):
    assert without_notes(story) == story


@pytest.mark.parametrize(
    "more", ["\n天亮了。\n", "\u3000\u3000天亮了。\n", "\n---\n\n天亮了。\n", "\n## 二\n\n天亮了。\n"]
)
def test_prose_that_goes_on_under_the_notes_is_prose(more):
    text = f"船开了。\n\n{NOTES}{more}"
    kept = without_notes(text)
    assert "船开了" in kept and "天亮了" in kept and "内应" not in kept and "当簪" not in kept
    assert blanked(text).count("\n") == text.count("\n")


def test_a_summary_above_the_prose_takes_only_its_own_paragraph():
    kept = without_notes("# 第1章\n\n## 本章摘要\n\n阿禾当簪。\n\n船开了。\n\n她说：走吧。\n")
    assert kept.split() == ["#", "第1章", "船开了。", "她说：走吧。"]


@pytest.mark.parametrize(
    "below",
    [
        "## 本章摘要\n阿禾当簪。\n\n天亮了。\n",
        "---\n## 本章摘要\n阿禾当簪。\n\n天亮了。\n\n“走吧。”\n",
        "---\n## 本章摘要\n阿禾当簪。\n\n天亮了。她说：“走吧。”\n",
        "---\n## 本章摘要\n- 阿禾当簪\n\n天亮了。\n\n【叮，签到成功】\n",
    ],
)
def test_narration_under_a_summary_is_prose(below):
    kept = without_notes(f"船开了。\n\n{below}")
    assert kept.endswith(below[below.index("天亮了") :]) and "当簪" not in kept


@pytest.mark.parametrize(
    "text",
    [
        "---\nchapter: 1\ntags:\n  - 当簪\n---\n船开了。\n",
        "船开了。\n\n---\n*字数：约2100字*\n",
        "船开了。\n\n## 本章摘要\n阿禾当簪。\n\n为下章过河做铺垫。\n",
    ],
)
def test_other_working_notes_are_left_out(text):
    assert without_notes(text).strip() == "船开了。"
