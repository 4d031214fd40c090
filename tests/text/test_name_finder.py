"""The finder of many names, against the plain ways to find them."""

import re

from hypothesis import given
from hypothesis import strategies as st

from webnovel_tui.text.name_finder import NameFinder

TEXTS = st.text("林冲教头𠮷a.", max_size=40)
NAMES = st.lists(st.text("林冲教头𠮷a.", min_size=1, max_size=4), min_size=1, max_size=8)


@given(NAMES, TEXTS)
def test_every_occurrence_is_found(names, text):
    expected = {(start, name) for name in names for start in range(len(text)) if text.startswith(name, start)}
    assert sorted(NameFinder(names).occurrences(text)) == sorted(expected)


@given(NAMES, TEXTS)
def test_the_longest_name_wins_from_the_left(names, text):
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    expected = [(found.start(), found[0]) for found in re.finditer(pattern, text)]
    assert list(NameFinder(names).longest(text)) == expected
