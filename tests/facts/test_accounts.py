import json

import pytest

from tests.support.books import change
from webnovel_tui.facts.amounts import parse_amount


def entry(unit="灵石", **amounts):
    return {"entity_id": "林风", "unit": unit, **amounts}


def moves(story, *words):
    [account] = story.query("accounts", "林风", *words)
    return account["balance"], [(one["chapter"], one["change"]) for one in account["entries"]]


def test_entries_add_up_as_of_each_chapter_and_equal_payments_both_count(story):
    story.commit(2, accounts=[entry(balance=30)])
    story.commit(3, accounts=[entry(change=-5), entry("块灵石", change="-5"), entry(balance="二十")])
    assert moves(story, "--at", 2) == (30, [(2, 30)])
    assert moves(story) == (20, [(2, 30), (3, -5), (3, -5)])
    assert story.warnings(3) == []
    assert "灵石：20" in story.run("brief", 4)["text"]


@pytest.mark.parametrize(
    ("first", "second", "left"), [("100", "-30", "70"), (100, -30, 70), ("100", "70块", "70块")]
)
def test_money_supplied_as_a_state_is_an_account(story, first, second, left):
    story.commit(2, state_deltas=[change("林风", "灵石", first)])
    story.commit(3, state_deltas=[change("林风", "灵石", second)])
    assert (story.state()["灵石"], moves(story)) == (left, (70, [(2, 100), (3, -30)]))
    assert story.warnings(3) == []


def test_a_stated_balance_that_differs_is_kept_and_warned_of(story):
    story.commit(2, accounts=[entry(change=30)])
    made = story.commit(3, accounts=[entry(change=-5), entry(balance=20)])
    assert moves(story)[0] == 20
    assert story.warnings(3) == ["account-differs"] and "25" in made["continuity"][0]
    assert "account" in [one["code"] for one in story.run("doctor")["findings"]]


def test_an_overdraft_needs_a_known_opening(story):
    story.commit(2, accounts=[entry(change=-5), entry("银子", balance=3)])
    story.commit(3, accounts=[entry("两", change=-4)])
    assert (story.warnings(2), story.warnings(3)) == ([], ["account-overdrawn"])


def test_a_balance_in_the_text_is_checked_until_money_has_moved(story):
    story.commit(2, accounts=[entry(balance=30)])
    assert story.warnings(3, "林风数了数，身上还剩八十块灵石。") == ["account-differs"]
    assert story.warnings(3, "林风数了数，身上还剩三十块灵石。") == []
    assert story.warnings(3, "林风买了药，身上还剩八块灵石。") == []


def test_a_rewrite_moves_every_later_balance_and_impact_finds_the_sum_that_breaks(story):
    story.commit(2, "林风领了三十块。", accounts=[entry(change=30, quote="林风领了三十块。")])
    story.commit(3, "他还剩二十五块。", accounts=[entry(change=-5, balance=25, quote="他还剩二十五块。")])
    story.commit(2, "林风领了四十块。", accounts=[entry(change=40, quote="林风领了四十块。")])
    assert [(one["chapter"], one["quote"]) for one in story.run("impact", 2)["affected"]] == [
        (3, "他还剩二十五块。")
    ]


def test_a_balance_edited_in_the_resource_ledger_is_the_authors_word(story):
    story.commit(2, accounts=[entry(balance=30)])
    path = story.book.paths.resources
    data = json.loads(path.read_bytes())
    data["accounts"][0]["balance"] = 42
    path.write_text(json.dumps(data), encoding="utf-8")
    story.commit(3, accounts=[entry(change=-2)])
    assert (moves(story)[0], story.warnings(2)) == (40, [])


@pytest.mark.parametrize(
    ("written", "number"),
    [
        ("三十一块", 31),
        ("１２", 12),
        ("+1,200", 1200),
        ("1.5万", 15000),
        ("−3", -3),
        ("五两", 5),
        ("三两五钱", 3.5),
        ("0.5两", 0.5),
    ],
)
def test_amounts_as_people_write_them(written, number):
    assert parse_amount(written).number == number


@pytest.mark.parametrize("written", ["三十多块", "几百", "一些", "十来两", "", "3-5", True, None, "9" * 30])
def test_a_vague_amount_is_no_amount(written):
    assert parse_amount(written) is None


def test_silver_is_one_account_in_taels_and_two_grades_of_stone_are_two(story):
    silver = [entry("两（银）", balance=3), entry("钱（银）", change=-8), entry("银子", change=1)]
    story.commit(2, accounts=[*silver, entry("灵石（中品）", change=1), entry("灵石（下品）", change=50)])
    assert [one["balance"] for one in story.query("accounts")] == [3.2, 1, 50]


def test_a_payment_given_both_as_an_entry_and_as_a_state_counts_once(story):
    story.commit(2, accounts=[entry(balance=30)])
    story.commit(3, accounts=[entry(change=-5)], state_deltas=[change("林风", "灵石", 25, 30)])
    assert (moves(story), story.warnings(3)) == ((25, [(2, 30), (3, -5)]), [])


def test_an_opening_balance_that_is_worked_out_does_not_take_the_entrys_note(story):
    story.commit(2, accounts=[entry(change=-1, balance=11, note="买药")])
    [account] = story.query("accounts", "林风")
    assert [(one["change"], one["note"]) for one in account["entries"]] == [(12, ""), (-1, "买药")]
