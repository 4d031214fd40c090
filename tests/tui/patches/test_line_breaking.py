from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from textual.content import Content

from webnovel_tui.tui.patches import line_breaking


def rows(text, width):
    return [text[start:end] for start, end in pairwise([0, *line_breaking.breaks(text, width), len(text)])]


@pytest.mark.parametrize(
    ("text", "width", "expected"),
    [
        ("　　闻小满推开盐仓的门", 12, ["　　闻小满推", "开盐仓的门"]),
        ("他获得 SSS 级天赋之后", 14, ["他获得 SSS 级", "天赋之后"]),
        ("灯还亮着。风停了", 8, ["灯还亮", "着。风停", "了"]),
        ("他说：“走吧。”", 7, ["他说：", "“走", "吧。”"]),
        ("他等了……很久", 7, ["他等", "了……很", "久"]),
        ("She said, “don’t go.” He went.", 14, ["She said, ", "“don’t go.” He ", "went."]),
        ("a well-known name", 9, ["a well-", "known ", "name"]),
        ("x" * 10, 4, ["xxxx", "xxxx", "xx"]),
    ],
)
def test_rows(text, width, expected):
    assert rows(text, width) == expected


CLAUSE = st.builds(
    lambda words, shape: shape.format(words),
    st.text("灯火𠮷江", min_size=1, max_size=9),
    st.sampled_from(["{}，", "{}。", "“{}！”", "{}……", "（{}）", "{} OK ", "{}——"]),
)


@given(st.lists(CLAUSE, min_size=1, max_size=20), st.integers(16, 60))
def test_prose_keeps_its_indent_and_no_row_starts_with_closing_punctuation(clauses, width):
    first, *rest = rows("　　" + "".join(clauses), width)
    assert first.strip()
    assert not any(row[0] in "，。！”…）—" for row in rest)
    assert not any(row[-1] in "“（" for row in (first, *rest))


@given(st.text("灯a \t。“\u3000\u200d\u0301\x1b😀", max_size=60), st.integers(4, 20))
def test_any_text_is_cut_into_rows_that_fit(text, width):
    assert all(cell_len(row.rstrip(" ")) <= width for row in rows(text, width))
    assert not text or all(rows(text, width))


def test_every_pane_wraps_the_same_way():
    line_breaking.install()
    assert [row.plain for row in Content("　　灯还亮着。风停了").wrap(12)] == ["　　灯还亮", "着。风停了"]
