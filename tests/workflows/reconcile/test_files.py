"""What authors do to chapter files in a file manager, with the IDE closed."""

import shutil

import pytest

from tests.support.books import contents, write_artifacts
from tests.workflows.recover.conftest import chapter, prose
from tests.workflows.recover.conftest import shelf as shelf
from webnovel_tui.book.book import Book
from webnovel_tui.storage import files

STATIONS = [f"第{n}站" for n in range(1, 6)]


def exported(shelf, code=0):
    result = shelf.run("export", out := shelf.root.parent / "全书.txt", code=code)
    return result if code else out.read_text(encoding="utf-8")


@pytest.mark.parametrize("first_look", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        "第1卷 - 副本/第0003章-题3.md",
        "第1卷/第0003章-题3 2.md",
        "第1卷/第0003章-题3(旧).md",
        "第1卷/第0003章-题3.bak.md",
        "第1卷/第0003章-题3-DESKTOP-X.md",
        "旧稿/第0003章-题3.md",
    ],
)
def test_a_spare_copy_never_becomes_the_chapter(shelf, name, first_look):
    if first_look:
        shutil.rmtree(shelf.root / ".story-system/history")
    files.write_text(shelf.root / "正文" / name, chapter(3) + "只在副本里。\n")
    assert shelf.run("status")["chapters"][2]["path"] == "正文/第1卷/第0003章-题3.md"
    assert "只在副本里" not in exported(shelf)
    assert (shelf.states(), shelf.codes()) == (["committed"] * 5, ["duplicate"])


def test_the_known_file_stays_live_though_the_spare_has_the_committed_text_and_the_better_name(shelf):
    shutil.copy(shelf.file(3), shelf.root / "正文" / "第0003章.md")
    files.write_text(shelf.file(3), chapter(3, "全新"))
    assert prose("全新") in exported(shelf)


def test_when_it_cannot_be_told_nothing_is_written_until_the_author_chooses(shelf, tmp_path):
    shelf.file(3).unlink()
    for side in "甲乙":
        files.write_text(shelf.folder / f"第0003章-{side}.md", f"{chapter(3)}{side}写的结尾。\n")
    before = contents(shelf.root / "正文") | contents(shelf.root / ".story-system/commits")
    artifacts = write_artifacts(tmp_path / "artifacts", {"state_deltas": []})
    for words in (("commit", 3, "--artifacts", artifacts), ("chapter", "insert", 2), ("write", 6, "--yes")):
        assert "第0003章-乙.md" in shelf.run(*words, code=3)["error"]
    exported(shelf, code=3)
    assert shelf.run("status")["questions"] and shelf.codes(1)[0] == "question"
    [question] = shelf.run("mend", "--yes", code=3)["questions"]
    assert before == contents(shelf.root / "正文") | contents(shelf.root / ".story-system/commits")
    shelf.run("mend", "--choose", next(n for n, one in enumerate(question["choices"], 1) if "甲" in one))
    assert "甲写的" in exported(shelf) and "乙写的" not in exported(shelf)
    assert shelf.places() == STATIONS


def test_an_older_spare_does_not_take_over_when_the_chapters_own_file_goes(shelf):
    files.write_text(shelf.folder / "第0003章(旧).md", chapter(3)[:60])
    shelf.run("status")
    (shelf.folder / "第0003章-题3.md").unlink()
    exported(shelf, code=3)
    shelf.run("mend", "--choose", 2, "--yes")
    assert prose(3) in exported(shelf) and shelf.states() == ["committed"] * 5


@pytest.mark.parametrize("first_look", [False, True])
@pytest.mark.parametrize("edit", ["", "heading", "words"])
@pytest.mark.parametrize("titled", [True, False])
def test_commits_and_rulings_follow_chapters_that_are_renumbered_by_hand(shelf, titled, edit, first_look):
    for number in range(1, 6) if not titled else ():
        shelf.file(number).rename(shelf.folder / f"第{number:04d}章.md")
    Book(shelf.root).update_config({"published_through": 3})
    shelf.run("status")
    if first_look:
        shutil.rmtree(shelf.root / ".story-system/history")
    for number in (5, 4, 3):
        path = shelf.renumber(number, number + 1)
        text = chapter(number).replace(f"第{number}章", f"第{number + 1}章")
        if edit:
            files.write_text(path, text + "又添了一句话。\n" * (edit == "words"))
    files.write_text(shelf.folder / "第0003章.md", chapter(3, "新"))
    written = contents(shelf.root / "正文")
    assert shelf.codes() == ["renumbered"]
    assert shelf.places(6) == ["第1站", "第2站", "第2站", "第3站", "第4站", "第5站"]
    assert shelf.states() == ["committed"] * 2 + ["draft"] + ["stale" if edit == "words" else "committed"] * 3
    assert [loop["planted"] for loop in shelf.run("query", "loops")["loops"]] == [1, 2, 4, 5, 6]
    assert shelf.realm_since() == 5 and shelf.run("status")["published_through"] == 4
    assert shelf.codes() == ["stale"] * (edit == "words")
    assert contents(shelf.root / "正文") == written


def test_two_chapters_that_swap_their_texts_swap_their_facts(shelf):
    files.write_text(shelf.file(2), chapter(4))
    files.write_text(shelf.file(4), chapter(2))
    assert shelf.places() == ["第1站", "第4站", "第3站", "第2站", "第5站"]
    assert (shelf.realm_since(), shelf.states()) == (2, ["committed"] * 5)


def test_a_copy_that_starts_a_new_chapter_takes_nothing_from_the_old_one(shelf):
    shutil.copy(shelf.file(3), shelf.folder / "第0006章.md")
    files.write_text(shelf.file(3), chapter(3) + "改了一句。\n")
    assert shelf.states() == ["committed", "committed", "stale", "committed", "committed", "draft"]


def test_half_a_renumbering_is_a_question_that_finishing_it_answers(shelf):
    shelf.renumber(4, 5)
    assert "同一个编号" in shelf.run("chapter", "insert", 2, code=3)["error"]
    (shelf.folder / "第0005章-题5.md").rename(shelf.folder / "第0006章-题5.md")
    assert shelf.places(6)[3:] == ["第3站", "第4站", "第5站"]


def test_half_a_renumbering_can_be_taken_back(shelf):
    before = contents(shelf.root / "正文")
    shelf.renumber(4, 5)
    shelf.run("mend", "--choose", 1)
    assert contents(shelf.root / "正文") == before and shelf.codes() == []


def test_a_chapter_deleted_by_hand_is_reported_and_comes_back_with_its_facts(shelf, tmp_path):
    kept = shelf.file(4).rename(tmp_path / "第0004章-题4.md")
    shelf.renumber(5, 4)
    assert (shelf.places(4)[-1], shelf.realm_since()) == ("第5站", None)
    assert {"deleted", "homeless"} <= set(shelf.codes())
    shelf.renumber(4, 5)
    kept.rename(shelf.folder / kept.name)
    assert (shelf.places(), shelf.realm_since(), shelf.codes()) == (STATIONS, 4, [])


@pytest.mark.parametrize("first_look", [False, True])
@pytest.mark.parametrize("number", [4, 5])
def test_a_chapter_moved_back_from_the_discarded_ones_has_its_facts_again(shelf, number, first_look):
    before = contents(shelf.root / "正文")
    shelf.run("chapter", "delete", number, "--yes")
    if first_look:
        shutil.rmtree(shelf.root / ".story-system/history")
    [discarded] = (shelf.root / "废稿").iterdir()
    discarded.rename(shelf.folder / discarded.name)
    if number == 4:  # Another chapter has its number by now.
        shelf.run("mend", "--choose", 1)
    assert (shelf.places(), shelf.realm_since(), shelf.codes()) == (STATIONS, 4, [])
    assert contents(shelf.root / "正文") == before and shelf.states() == ["committed"] * 5


@pytest.mark.parametrize("number", [3, 5])
def test_history_lists_a_deleted_chapter_and_restores_it_in_its_place(shelf, number):
    before = contents(shelf.root / "正文")
    shelf.run("chapter", "delete", number, "--yes")
    [version] = [one for one in shelf.run("history", number)["versions"] if one["deleted"]]
    shelf.run("history", number, "--restore", version["id"])
    assert contents(shelf.root / "正文") == before and not contents(shelf.root / "废稿")
    assert (shelf.places(), shelf.codes()) == (STATIONS, [])


@pytest.mark.parametrize("lost", [b"", bytes(400), chapter(3).encode()[:100] + bytes(300), None])
def test_a_chapter_that_lost_its_text_is_a_fault_and_keeps_its_facts(shelf, tmp_path, lost):
    path = shelf.file(3)
    path.unlink() if lost is None else path.write_bytes(lost)
    assert shelf.codes(1)[0] == ("no_text" if lost is None else "damaged_chapter")
    assert "3" in shelf.run("status")["notices"][0] and shelf.places() == STATIONS
    if lost is not None:
        artifacts = write_artifacts(tmp_path / "artifacts", {"state_deltas": []})
        for words in (("commit", 3, "--artifacts", artifacts), ("write", 3, "--yes", "--no-model")):
            assert shelf.run(*words, code=1)["error_code"] == "book.damaged_chapter"
        assert "第3章" in exported(shelf, code=1)["error"]
    assert shelf.texts(3)[0] == chapter(3)
    shelf.run("mend", "--yes")
    assert path.read_text(encoding="utf-8") == chapter(3)
    assert (shelf.states(), shelf.codes()) == (["committed"] * 5, [])


def test_history_has_the_commits_and_backups_of_a_book_that_lost_its_own(shelf):
    files.write_text(shelf.file(3), draft := chapter(3) + "只进过备份。\n")
    shelf.run("backup")
    shelf.run("chapter", "insert", 2)
    shutil.rmtree(shelf.root / ".story-system/history")
    files.write_text(shelf.file(4), now := chapter(4, 3) + "现在的。\n")
    assert shelf.texts(4)[0] == now and {draft, chapter(3), chapter(4, 3)} <= set(shelf.texts(4))


def test_history_grows_with_what_was_written(shelf):
    book, text = Book(shelf.root), prose("长", 200)
    texts = [text := text + prose(n, 1) for n in range(300)]
    for text in texts:
        book.write_chapter(5, text, "edit")
    folder = shelf.root / ".story-system/history" / book.chapter_id(5)
    assert sum(map(len, contents(folder).values())) < 8 * len(text.encode())
    kept = [version.text() for version in book.history.versions(book.chapter_id(5))]
    assert kept == [*reversed(texts[:-1]), chapter(5)]


def test_a_damaged_version_is_named_and_the_rest_are_listed(shelf):
    book = Book(shelf.root)
    for ending in "甲乙丙":
        book.write_chapter(5, chapter(5) + ending, "edit")
    book.history.versions(book.chapter_id(5))[0].path.write_bytes(bytes(40))
    listed = shelf.run("history", 5)
    assert len(listed["versions"]) == 3 and ".json" in listed["stderr"]


@pytest.mark.parametrize("looked_between", [False, True])
def test_renumbering_by_copying_and_then_deleting_is_followed(shelf, looked_between):
    originals = [shelf.file(number) for number in (3, 4, 5)]
    for number, path in enumerate(originals, 4):
        shutil.copy(path, shelf.folder / f"第{number:04d}章{path.name[6:]}")
    files.write_text(shelf.folder / "第0003章-新.md", chapter(3, "新"))
    if looked_between:
        shelf.run("status")
    for path in originals:
        path.unlink()
    assert shelf.states() == ["committed"] * 2 + ["draft"] + ["committed"] * 3
    assert (shelf.realm_since(), shelf.codes(), shelf.texts(3)) == (5, [], [chapter(3, "新")])


def test_a_chapter_that_takes_in_a_longer_one_by_hand_keeps_its_own_facts(shelf):
    files.write_text(shelf.file(3), chapter(3) + prose("更长", 9))
    shelf.run("status")
    files.write_text(shelf.file(2), chapter(2) + prose(3) + prose("更长", 9))
    shelf.file(3).unlink()
    assert shelf.places() == STATIONS and "no_text" in shelf.codes(1)


def test_splitting_a_chapter_by_hand_loses_nothing(shelf):
    files.write_text(shelf.file(5), chapter(5) + prose("后半", 30))
    shelf.run("status")
    files.write_text(shelf.file(5), chapter(5))
    files.write_text(shelf.folder / "第0006章.md", prose("后半", 30))
    assert (shelf.run("status")["stderr"], shelf.codes()) == ("", [])


def test_a_chapter_emptied_before_the_first_opening_is_a_fault_too(shelf):
    shutil.rmtree(shelf.root / ".story-system/history")
    shelf.file(3).write_bytes(b"")
    assert shelf.codes(1) == ["damaged_chapter"]
    exported(shelf, code=1)
    shelf.run("mend", "--yes")
    assert shelf.states() == ["committed"] * 5


def test_a_mistyped_number_does_not_publish_the_rest_of_the_book(shelf):
    Book(shelf.root).update_config({"published_through": 3})
    for old, new in ((3, 33), (33, 3)):
        shelf.renumber(old, new)
        assert shelf.run("status")["published_through"] == 3


def test_a_prologue_added_by_hand_takes_no_number(shelf):
    for number in (5, 4, 3, 2, 1):
        shelf.renumber(number, number + 1)
    files.write_text(shelf.folder / "第0001章-楔子.md", f"# 楔子\n\n{prose('楔')}")
    assert [one["label"] for one in shelf.run("status")["chapters"]][:3] == ["楔子", "第1章", "第2章"]
