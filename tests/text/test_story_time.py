"""Dates that run straight on into a time of day."""

import pytest

from webnovel_tui.text.story_time import moment


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("九月初二三更", 2),
        ("九月二十三更", 20),
        ("九月十五五鼓", 15),
        ("九月初五十点", 5),
        ("九月二十三夜", 23),
    ],
)
def test_the_hour_is_no_part_of_the_day(written, day):
    assert (moment(written).month, moment(written).day) == (9, day)
