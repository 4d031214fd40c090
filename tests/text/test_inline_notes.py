import pytest
from hypothesis import given
from hypothesis import strategies as st

from webnovel_tui.checks.style.typesetting import indent_all
from webnovel_tui.text import inline_notes
from webnovel_tui.text.chapter_notes import without_notes
from webnovel_tui.text.note_keeping import with_notes_of
from webnovel_tui.text.prose import count, locate, locate_as_written


@pytest.mark.parametrize(
    ("written", "prose"),
    [
        ("船%%查%%开了。％％再查％％", "船开了。"),
        ("涨了50%%%太多%%。", "涨了50%。"),
        ("船开了。%%%%", "船开了。"),
        ("船开了。\n\n　　%%补一段%%\n\n天亮了。", "船开了。\n\n天亮了。"),
        ("船开了。%%一\n二%%\n天亮了。", "船开了。\n天亮了。"),
        ("船开了。\n%%\n一\n%%\n天亮了。", "船开了。\n天亮了。"),
        ("船%%忘了\n天亮了。%%查%%", "船%%忘了\n天亮了。"),
        ("船%%忘了\n天亮%%又忘了。", "船%%忘了\n天亮%%又忘了。"),
        ("船开了。%%\n天亮了。%%", "船开了。%%\n天亮了。%%"),
    ],
)
def test_only_closed_notes_are_left_out(written, prose):
    assert without_notes(written) == prose
    assert count(written) == len("".join(prose.split()))


def test_a_quotation_is_found_across_a_note_and_never_in_one():
    text = "林风%%他死了%%上了船。"
    assert (locate(text, "林风上了船"), locate(text, "他死了")) == ("林风上了船", "")
    assert locate_as_written(text, "林风上了船") == "林风%%他死了%%上了船"


def test_indenting_keeps_notes():
    assert indent_all("船%%查%%开了。") == "　　船%%查%%开了。"


def test_notes_go_back_beside_their_words():
    old = "船开了。%%甲%%风很大。\n\n%%乙%%\n\n天亮了，他还没睡。\n"
    new = "船终于开了。风很大。\n\n天亮了，他仍然没睡。\n"
    assert with_notes_of(old, new) == "船终于开了。%%甲%%风很大。\n\n%%乙%%\n\n天亮了，他仍然没睡。\n"


PIECES = st.lists(
    st.sampled_from(["船", "开了。", "\n", "\n\n", "%%", "%%查%%", "%", "　　"]), max_size=12
).map("".join)


@given(PIECES, PIECES)
def test_no_rewrite_loses_a_note(old, new):
    kept = with_notes_of(old, new)
    assert all(old[start:end] in kept for start, end in inline_notes.find(old))
    assert kept.count("开了") >= new.count("开了")
