import os
import socket
import subprocess
import sys

import pytest

from tests.support.model_server import Reply
from tests.support.proxies import proxy
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import ModelError
from webnovel_tui.projections.search import downloading

FAR = "provider.invalid"


@pytest.fixture
def carrier(model, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "")
    with proxy(model.server_address) as server:
        yield server


@pytest.mark.parametrize(
    ("variable", "scheme"),
    [
        ("all_proxy", "socks5://"),
        ("ALL_PROXY", "socks5h://"),
        ("all_proxy", "socks://"),
        ("http_proxy", "http://"),
        ("http_proxy", ""),
    ],
)
def test_calls_and_downloads_go_through_the_proxy(
    desk, model, carrier, monkeypatch, tmp_path, variable, scheme
):
    monkeypatch.setenv(variable, scheme + carrier.address)
    monkeypatch.setenv("WEBNOVEL_API_BASE", f"http://{FAR}/v1")
    model.script("好了。")
    model.listing = Reply(body=7)
    assert desk.prose().text == "好了。"
    downloading.fetch(f"http://{FAR}/model.onnx", tmp_path / "model.onnx", Job())
    assert ((tmp_path / "model.onnx").read_bytes(), carrier.asked) == (b"7", [FAR, FAR])


@pytest.mark.parametrize("scheme", ["socks", "http"])
def test_a_new_process_reaches_a_local_model_directly(model, carrier, monkeypatch, scheme):
    for variable in ("all_proxy", "http_proxy"):
        monkeypatch.setenv(variable, f"{scheme}://{carrier.address}")
    monkeypatch.setenv("no_proxy", "[::1],*.local,192.168.0.0/16")
    words = [sys.executable, "-m", "webnovel_tui", "models", "--check"]
    done = subprocess.run(words, capture_output=True, check=False)
    assert (done.returncode, len(model.requests), carrier.asked) == (0, 1, []), done


def test_a_proxy_that_is_not_running_is_named_as_the_cause(desk, carrier, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("WEBNOVEL_API_BASE", f"http://{FAR}/v1")
        with pytest.raises(ModelError, match="请打开代理软件"):
            desk.prose()
