"""What happens between the open text and the disk."""

import errno
import os
from pathlib import Path

import pytest

from tests.support.crashes import edited_during_write
from webnovel_tui.book import daily_tally
from webnovel_tui.errors import UserError
from webnovel_tui.storage import files, userdirs
from webnovel_tui.text.prose import MAX_CHARACTERS
from webnovel_tui.tui.editor.buffer import Buffer

PROSE = "# 第1章\n\n　　𠮷祥说：“走。”\u200b\n"


@pytest.fixture
def buffer(book):
    return Buffer(book, book.path_for(1))


def kept(buffer):
    return [version.text() for version in buffer.book.history.versions(buffer.book.history_key(buffer.path))]


def refuse_renames(monkeypatch, refused):
    """As a virus scanner does on Windows."""
    replace = Path.replace

    def guarded(temp, target):
        if refused(target):
            raise PermissionError(13, "Access is denied")
        return replace(temp, target)

    monkeypatch.setattr(Path, "replace", guarded)
    monkeypatch.setattr(files, "_LOCK_WAITS", (0, 0, 0))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_opens_however_it_was_saved_and_only_an_edit_rewrites_it(book, encoding, newline):
    path, data = book.path_for(1), PROSE.replace("\n", newline).encode(encoding)
    path.write_bytes(data)
    buffer = Buffer(book, path)
    assert buffer.recover() == PROSE
    assert buffer.save(PROSE, 1)
    assert path.read_bytes() == data
    assert buffer.save(PROSE + "好", 2)
    assert path.read_bytes() == (PROSE + "好").encode()


@pytest.mark.parametrize("size", [MAX_CHARACTERS + 1, 20 * MAX_CHARACTERS])
def test_a_manuscript_is_sent_to_import(book, size):
    book.path_for(1).write_text("长" * size, encoding="utf-8")
    with pytest.raises(UserError, match="import"):
        Buffer(book, book.path_for(1))


def test_a_planned_chapter_gets_a_file_only_once_it_has_words(book):
    buffer = Buffer(book, book.path_for(2))
    assert buffer.save(buffer.recover(), 1)
    assert not book.chapter(2)
    assert buffer.save(buffer.saved + "起", 2)
    assert book.text(2) == "# 第2章\n\n起"


def test_history_holds_the_text_as_opened_and_before_a_cut_but_not_every_save(buffer):
    opened = buffer.saved
    for revision in range(1, 31):
        buffer.save(opened + "一句十个字的话在这。" * revision, revision)
    fullest = buffer.saved
    assert kept(buffer) == [opened]
    for cut in range(1, 26):  # Backspace, held down.
        buffer.save(fullest[: -10 * cut], 30 + cut)
    assert fullest in kept(buffer)
    assert len(kept(buffer)) <= 3


def test_a_slow_save_cannot_overwrite_a_later_one(buffer):
    buffer.save("新", 5)
    buffer.save("旧", 4)
    assert buffer.read() == "新"


def test_a_brief_lock_is_waited_out(buffer, monkeypatch):
    refusals = [True, True]
    refuse_renames(monkeypatch, lambda target: target == buffer.path and refusals and refusals.pop())
    assert buffer.save("新的", 1)
    assert (buffer.read(), refusals) == ("新的", [])


def test_an_outside_edit_during_the_save_is_a_conflict(buffer):
    with edited_during_write(buffer.path, "别处写的"):
        assert not buffer.save("我写的", 1)
    assert (buffer.trouble, buffer.read()) == ("conflict", "别处写的")
    assert {"我写的", "别处写的"} <= set(kept(buffer))
    assert list(buffer.path.parent.iterdir()) == [buffer.path]


def test_what_the_holder_of_a_brief_lock_wrote_is_a_conflict(buffer, monkeypatch):
    theirs = ["同步来的"]
    refuse_renames(
        monkeypatch,
        lambda target: target == buffer.path and theirs and target.write_bytes(theirs.pop().encode()),
    )
    assert not buffer.save("我写的", 1)
    assert (buffer.trouble, buffer.read()) == ("conflict", "同步来的")


def test_under_a_lasting_lock_both_texts_survive_and_the_new_one_comes_back(book, buffer, monkeypatch):
    old = buffer.saved
    with monkeypatch.context() as patch:
        refuse_renames(patch, lambda target: target == buffer.path)
        assert not buffer.save("新的", 1)
        assert not buffer.save("更新的", 2)
    assert (buffer.trouble, buffer.read(), files.read_text(buffer.rescue)) == ("failed", old, "更新的")
    assert "别的程序" in buffer.cause
    assert list(buffer.path.parent.iterdir()) == [buffer.path]

    buffer.path.rename(buffer.path.with_name("第0001章-改了名.md"))
    again = Buffer(book, book.path_for(1))
    assert (again.recover(), again.trouble) == ("更新的", "recovered")
    assert not again.save("更新的", 1)
    again.settle("更新的", old)
    assert again.save("更新的", 2)
    assert old in kept(again)
    assert Buffer(book, again.path).recover() == book.text(1) == "更新的"


def test_a_read_only_folder_sends_the_text_beside_the_settings(book, buffer, monkeypatch):
    refuse_renames(monkeypatch, lambda target: target.is_relative_to(book.root))
    assert not buffer.save("新的", 1)
    assert buffer.rescue.is_relative_to(userdirs.config_dir())
    assert Buffer(book, buffer.path).recover() == "新的"


def test_a_save_never_overwrites_what_another_program_wrote(buffer):
    buffer.path.write_text("他们的", encoding="utf-8")
    assert not buffer.save("我的", 1)
    assert (buffer.trouble, buffer.read()) == ("conflict", "他们的")
    assert {"我的", "他们的"} <= set(kept(buffer))


def test_a_deleted_file_stays_deleted_until_the_author_insists(buffer):
    text = buffer.saved
    buffer.path.unlink()
    buffer.check_disk(text, 1)
    assert buffer.save(text, 1)
    assert (buffer.trouble, buffer.read(), kept(buffer)) == ("missing", None, [text])
    buffer.insist()
    assert buffer.save(text, 1)
    assert buffer.read() == text


def test_typing_follows_a_chapter_that_was_renumbered(book, buffer):
    buffer.path.rename(buffer.path.with_name("第0002章-借火.md"))
    book.identities.replace({2: book.chapter_id(1)}, {})
    book.write_chapter(1, "插进来的", "new", "楔子")
    assert buffer.save("接着写", 1)
    assert (book.text(1), book.text(2)) == ("插进来的", "接着写")


@pytest.mark.parametrize("code", [errno.EIO, errno.EACCES])
def test_text_survives_a_drive_that_stops_answering(book, buffer, monkeypatch, code):
    def failing(real):
        def call(path, *arguments, **options):
            if str(path).startswith(str(book.root)):
                raise OSError(code, os.strerror(code))
            return real(path, *arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("stat", "lstat", "open", "mkdir", "scandir", "unlink"):
            patch.setattr(os, name, failing(getattr(os, name)))
        assert not buffer.save("新的", 1)
        assert (buffer.trouble, files.read_text(buffer.rescue)) == ("failed", "新的")
        for step in (
            lambda: buffer.check_disk("新的", 1),
            lambda: daily_tally.record_typed(book, 1, 2),
            book.chapters,
        ):
            with pytest.raises(UserError):
                step()
    assert buffer.save("新的", 2)
    assert book.text(1) == "新的"
