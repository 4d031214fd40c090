"""Search by meaning, through real fastembed, onnxruntime and sqlite-vec."""

import os
import shutil
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.books import command, commit, new_book, write_artifacts
from webnovel_tui.cli.main import main
from webnovel_tui.errors import Cancelled, UserError
from webnovel_tui.job import Job
from webnovel_tui.projections.search import downloading, embedder
from webnovel_tui.projections.search.runner import catalogue
from webnovel_tui.storage import files
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.search import book_search

pytestmark = pytest.mark.skipif(not embedder.supported(), reason="this platform has no fastembed")


@pytest.fixture
def search(book, capsys):
    return partial(command, capsys, book, "search")


@pytest.fixture
def mirror(tmp_path, make_model):
    """Serves the model `someone/tiny` as a hub would, and lists the requests it got."""
    make_model("hub/someone/tiny/resolve/main")
    asked = []

    class Hub(SimpleHTTPRequestHandler):
        def end_headers(self):
            asked.append(self.headers)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", files.digest(self.path)[:40])
            if "/else/" not in self.path:
                self.send_header("X-Error-Code", "EntryNotFound")
            super().end_headers()

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Hub, directory=tmp_path / "hub")) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_nothing_is_downloaded_until_the_author_agrees(search, mirror, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    address, asked = mirror
    setup = ("--semantic", "on", "--model", "someone/tiny", "--mirror", address)
    assert "someone/tiny" in search(*setup, code=3)["error"]
    assert search("犬")["hits"] == []
    assert not asked
    assert search(*setup, "--yes")["embedded"] > 0
    assert "黄狗" in search("犬")["hits"][0]["text"]
    assert asked and not any("Authorization" in headers for headers in asked)
    assert search("犬", "--keywords")["hits"] == []
    search("--semantic", "off")
    assert search("犬")["hits"] == []


def test_the_default_model_is_fetched_from_where_fastembed_keeps_it(search, mirror, make_model):
    entry = catalogue(embedder.DEFAULT_MODEL)
    folder = make_model(f"hub/{entry['sources']['hf']}/resolve/main")
    (folder / "onnx" / "model.onnx").rename(folder / entry["model_file"])
    done = search("--semantic", "on", "--mirror", mirror[0], "--yes")
    assert (done["model"], done["embedded"]) == ("BAAI/bge-small-zh-v1.5", done["passages"])


def test_a_model_that_cannot_be_had_changes_nothing(search, mirror, make_model, tmp_path):
    broken = make_model()
    (broken / "onnx" / "model.onnx").write_bytes(b"junk")
    for flags, key in [
        (("--model", "someone/else", "--mirror", mirror[0]), "download_failed"),
        (("--mirror", "镜像"), "bad_mirror"),
        (("--folder", tmp_path), "not_a_model"),
        (("--folder", broken), "model_failed"),
    ]:
        assert search("--semantic", "on", "--yes", *flags, code=1)["error_code"] == f"search.{key}"
        assert not embedder.chosen().semantic


def test_a_refused_download_names_the_host_and_its_answer(search, mirror):
    flags = ("--semantic", "on", "--yes", "--model", "someone/else", "--mirror", mirror[0])
    assert "（127.0.0.1 没有给出这个模型，状态码 404）" in search(*flags, code=1)["error"]


def test_the_vector_projection_says_when_it_has_keywords_only(book, search, make_model, tmp_path, capsys):
    def committed():
        artifacts = write_artifacts(tmp_path / "artifacts", {"accepted_events": []})
        assert main(["commit", "4", "--artifacts", str(artifacts), "--book", str(book)]) == 0
        return capsys.readouterr().out

    assert "检索: 完成，只按关键词" in committed()
    search("--semantic", "on", "--folder", folder := make_model())
    assert "检索: 完成\n" in committed()
    shutil.rmtree(folder)
    assert "只按关键词" in committed()


def test_meaning_keeps_to_the_chapter_the_scope_and_the_quotation_marks(search, make_model):
    search("--semantic", "on", "--folder", make_model())
    assert "大雨" in search("霖")["hits"][0]["text"]
    assert {hit["chapter"] for hit in search("霖", "--before", 2)["hits"]} == {0, 1}
    assert {hit["kind"] for hit in search("霖", "--in", "summaries")["hits"]} == {"summary"}
    assert search('"霖"')["hits"] == []
    assert search("面具")["hits"][0]["chapter"] == 3


def test_later_chapters_do_not_move_an_earlier_answer(book, search, make_model):
    search("--semantic", "on", "--folder", make_model())
    earlier = search("犬 霖", "--before", 3)["hits"]
    with Project.writing(book) as project:
        commit(project, 5, "狗狗狗，雨雨雨。")
    assert search("--semantic", "on")["embedded"] == 1
    assert search("犬 霖", "--before", 3)["hits"] == earlier


def test_it_resumes_skips_unchanged_text_and_follows_the_model(book, search, make_model, capsys):
    book_search.agree(embedder.EmbeddingSettings(folder=str(make_model())), Job())
    job = Job(lambda event: job.cancel())
    with Project.writing(book) as project, pytest.raises(Cancelled):
        finder = book_search.BookSearch(project, job)
        finder.refresh()
        finder.embed()
    assert "4 段" in search("犬")["stderr"]
    done = search("--semantic", "on")
    assert done["embedded"] == done["passages"] - 4
    command(capsys, book, "replay")
    with Project.writing(book) as project:
        commit(project, 4)
    assert search("--semantic", "on")["embedded"] == 0
    assert search("--semantic", "on", "--folder", make_model("wider", 32))["embedded"] == done["passages"]
    assert "黄狗" in search("犬")["hits"][0]["text"]


def test_keywords_outlive_a_damaged_index_and_a_lost_model(book, search, make_model):
    folder = make_model()
    search("--semantic", "on", "--folder", folder)
    (book / ".webnovel" / "cache" / "embeddings.db").write_bytes(b"junk" * 999)
    assert search("黄狗")["hits"]
    assert "损坏" in search("--semantic", "on")["stderr"]
    assert search("犬")["hits"]
    shutil.rmtree(folder)
    result = search("黄狗")
    assert result["hits"] and str(folder) in result["stderr"]


def test_recall_uses_a_model_only_once_it_is_loaded(book, search, make_model):
    search("--semantic", "on", "--folder", make_model())
    with Project.writing(book) as project:
        assert "黄狗" in book_search.recall(project, "犬", 3)[0].text
        embedder.unload()
        assert book_search.recall(project, "犬", 3) == []
        assert embedder.loaded() is None

        process = book_search.load_model().runner._process
        process.kill()
        process.wait()
        assert book_search.recall(project, "黄狗", 3)
        book_search.load_model()
        assert book_search.recall(project, "犬", 3)


def test_a_published_model_finds_a_paraphrase(tmp_path, capsys, request, monkeypatch):
    """The smallest one on the hub, 87 MB. It reads only English, and is kept in pytest's cache."""
    name = "Xenova/all-MiniLM-L6-v2"
    choice = embedder.EmbeddingSettings(model=name)
    with monkeypatch.context() as patch:
        patch.setenv("WEBNOVEL_CONFIG_DIR", str(request.config.cache.mkdir("models")))
        folder = choice.place
        try:
            embedder.download(choice, Job())
        except UserError as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(str(error))
    root = new_book(tmp_path / "book").root
    texts = ("The ferry sank in a storm.", "She baked bread at dawn.", "He paid back the loan with silver.")
    with Project.writing(root) as project:
        for number, text in enumerate(texts, 1):
            commit(project, number, text)
    command(capsys, root, "search", "--semantic", "on", "--folder", folder)
    for number, query in enumerate(("shipwreck", "morning cooking", "settling debts"), 1):
        assert command(capsys, root, "search", query, "--keywords")["hits"] == []
        assert command(capsys, root, "search", query)["hits"][0]["chapter"] == number


@pytest.fixture
def silent_hub():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield f"http://127.0.0.1:{listening.getsockname()[1]}"


def test_a_silent_hub_fails_and_a_mirror_is_suggested(search, silent_hub, monkeypatch):
    monkeypatch.setattr(downloading, "SILENCE_SECONDS", 0.2)
    failure = search("--semantic", "on", "--yes", "--mirror", silent_hub, code=1)
    assert failure["error_code"] == "search.download_failed" and "镜像" in failure["error"]


def test_a_download_that_hangs_can_be_stopped(silent_hub, monkeypatch, tmp_path):
    monkeypatch.setattr(downloading, "SILENCE_SECONDS", 3600)
    job = Job(lambda event: job.cancel())
    with pytest.raises(Cancelled):
        downloading.fetch(f"{silent_hub}/model.onnx", tmp_path / "model.onnx", job)
