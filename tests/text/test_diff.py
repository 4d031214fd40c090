from hypothesis import given
from hypothesis import strategies as st

from webnovel_tui.text import diff

TEXT = st.text("灯火 ab。\n", max_size=40)


@given(TEXT, TEXT)
def test_hunks_and_pieces_rebuild_either_text(old, new):
    hunks, pieces = diff.hunks(old, new), diff.pieces(old, new)
    assert diff.apply(old, hunks, range(len(hunks))) == new
    assert diff.apply(old, hunks, ()) == old
    parts = [part for hunk in hunks for part in diff.divided(hunk)]
    assert diff.apply(old, parts, range(len(parts))) == new
    assert "".join(words for change, words in pieces if change != "added") == old
    assert "".join(words for change, words in pieces if change != "removed") == new


@given(TEXT, TEXT)
def test_places_stay_in_order_and_inside_the_new_text(old, new):
    places = [diff.follow(old, new, offset) for offset in range(len(old) + 1)]
    assert places == sorted(places)
    assert 0 <= places[0] <= places[-1] <= len(new)


def test_neighbouring_paragraphs_are_separate_choices():
    old = "她推开盐仓的门。\n灯在手里晃了一下。\n风停了。\n"
    new = "她踹开盐仓的门。\n新的一段。\n灯在手里晃了两下。\n风停了。\n"
    hunks = diff.hunks(old, new)
    assert [hunk.line for hunk in hunks] == [1, 2, 2]
    assert diff.apply(old, hunks, {2}) == old.replace("一下", "两下")
    assert (diff.amount(old, new, "added"), diff.amount(old, new, "removed")) == (7, 2)


def test_a_long_chapter_changed_in_every_paragraph_is_still_split():
    old = "".join(f"第{number}段的话\n" for number in range(400))
    assert len(diff.hunks(old, old.replace("的话", "的事"))) == 400


def test_english_is_compared_by_word():
    assert diff.pieces("the cat sat", "the cart sat")[1:3] == [("removed", "cat"), ("added", "cart")]
