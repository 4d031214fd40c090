import json
import subprocess
import sys

from dulwich.repo import Repo

from tests.support.model_server import KEY, Reply
from webnovel_tui.storage import userdirs
from webnovel_tui.workflows.init import demo


def test_a_chapter_leaves_no_key_in_the_book_its_logs_or_its_history(model, tmp_path):
    root = demo.create(tmp_path / "书")
    model.script(Reply(status=500, error=f"upstream refused Bearer {KEY}"), template="draft")
    model.script(Reply('{"issues', cut_at=8, error=f"lost the session of {KEY}"), template="review")
    words = [sys.executable, "-m", "webnovel_tui", "write", "12", "--yes", "--json", "--book", str(root)]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["status"] == "committed"
    assert model.templates == ["draft", "draft", "review", "review", "polish", "extract"]
    assert "litellm" not in done.stderr.lower()
    assert "Warning" not in done.stderr

    folders = (root, userdirs.config_dir())
    found = [path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert any(b"lost the session of ***" in data for data in found)
    with Repo(root) as repo:
        history = [repo[sha].as_raw_string() for sha in repo.object_store]
    assert any(b"prompt_tokens" in data for data in history)
    assert not any(KEY.encode() in data for data in [*found, *history, (done.stdout + done.stderr).encode()])
