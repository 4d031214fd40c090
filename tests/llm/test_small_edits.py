import pytest

from webnovel_tui.errors import UserError
from webnovel_tui.workflows.write.small_edits import SmallEdit


def edited(kind, marked, reply):
    """`|` is the cursor, or each end of the selection; `_` is an indent."""
    marked = marked.replace("_", "　　")
    start, end = marked.index("|"), marked.rindex("|") - (marked.count("|") - 1)
    return SmallEdit.at(kind, marked.replace("|", ""), (start, end)).applied(reply).replace("　　", "_")


@pytest.mark.parametrize(
    ("kind", "marked", "reply", "result"),
    [
        ("rewrite", "_甲。\n\n_乙|丙。\n\n_丁。", "新一。\n新二。", "_甲。\n\n_新一。\n\n_新二。\n\n_丁。"),
        ("rewrite", "_甲。\n|_乙。\n|_丁。", "　　新一。\n\n新二。\n", "_甲。\n_新一。\n_新二。\n_丁。"),
        (
            "tighten",
            "她推开盐仓的门，|慢慢地|走进去，灯灭了。",
            "她推开盐仓的门，悄悄走进去，灯灭了。",
            "她推开盐仓的门，悄悄走进去，灯灭了。",
        ),
        ("continue", "_甲。|", "乙。\n丙。", "_甲。\n\n_乙。\n\n_丙。"),
        ("continue", "_她回过头，|", "　　灯灭了。", "_她回过头，灯灭了。"),
        ("continue", "_甲。\n\n_|", "乙。", "_甲。\n\n_乙。"),
        ("continue", "_甲。\n\n|", "乙。", "_甲。\n\n_乙。"),
        ("continue", "_甲。\n\n|_丙。", "乙。", "_甲。\n\n_乙。\n\n_丙。"),
        ("continue", "_甲。\n\n_|丙。", "乙。", "_甲。\n\n_乙。\n\n_丙。"),
        ("continue", "_甲。|丙。", "乙。", "_甲。乙。丙。"),
        ("continue", "# 第1章 起山|", "乙。", "# 第1章 起山\n\n乙。"),
    ],
)
def test_a_take_is_laid_out_like_the_text_around_it(kind, marked, reply, result):
    assert edited(kind, marked, reply) == result


@pytest.mark.parametrize(
    ("marked", "cause"),
    [("甲。\n|\n乙。", "没有正文"), ("|" + "字" * 6001 + "|", "最多")],
    ids=["none", "long"],
)
def test_nothing_or_too_much_is_refused(marked, cause):
    with pytest.raises(UserError, match=cause):
        edited("rewrite", marked, "")
