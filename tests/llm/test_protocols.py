"""The three providers that do not speak OpenAI's protocol, each through litellm's own client for it."""

import json
import subprocess
import sys

import pytest
from tiktoken_ext.openai_public import cl100k_base

from tests.support.model_server import Reply
from webnovel_tui.llm import costs, tokenizers, transport
from webnovel_tui.llm.gateway import Prose
from webnovel_tui.llm.providers import PROVIDERS


def anthropic(text, ending):
    message = {"id": "m", "type": "message", "role": "assistant", "content": [], "model": "claude"}
    events = [
        {"type": "message_start", "message": message | {"usage": {"input_tokens": 21, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
    ]
    if reason := {"whole": "end_turn", "length": "max_tokens", "filter": "refusal"}.get(ending):
        events += [
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 7}},
            {"type": "message_stop"},
        ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def gemini(text, ending):
    events = [{"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]}]
    if reason := {"whole": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"}.get(ending):
        usage = {"promptTokenCount": 21, "candidatesTokenCount": 7, "totalTokenCount": 28}
        last = {"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": reason}
        events.append({"candidates": [last], "usageMetadata": usage})
    return "".join(f"data: {json.dumps(event)}\r\n\r\n" for event in events)


def ollama(text, ending):
    head = {"model": "qwen3", "created_at": "2026-01-01T00:00:00Z"}
    events = [head | {"message": {"role": "assistant", "content": text}, "done": False}]
    if reason := {"whole": "stop", "length": "length"}.get(ending):
        usage = {"done": True, "done_reason": reason, "prompt_eval_count": 21, "eval_count": 7}
        events.append(head | {"message": {"role": "assistant", "content": ""}} | usage)
    return "".join(f"{json.dumps(event)}\n" for event in events)


@pytest.fixture(params=[anthropic, gemini, ollama])
def says(request, model, monkeypatch, only_the_endpoint):
    provider = PROVIDERS[request.param.__name__]
    monkeypatch.setenv("WEBNOVEL_MODEL", f"{provider.prefix}/{provider.suggested}")
    monkeypatch.setenv("WEBNOVEL_API_BASE", model.url.removesuffix("/v1"))
    return lambda *replies: model.script(*(Reply(raw=request.param(*reply)) for reply in replies))


def test_a_new_process_prints_no_librarys_warning(says):
    says(("好", "whole"))
    words = [sys.executable, "-m", "webnovel_tui", "models", "--check"]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", check=False)
    assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr + done.stdout


def test_whole_replies_are_read_with_their_usage(desk, says, model):
    says(("她推开门。", "whole"), ('{"summary": "好"}', "whole"))
    assert desk.prose() == Prose("她推开门。", True)
    assert desk.facts().summary == "好"
    assert [(c.prompt_tokens, c.reply_tokens) for c in costs.charges(desk.root)] == [(21, 7)] * 2
    assert len(model.requests) == 2


@pytest.mark.parametrize("ending", ["length", "hung up"])
def test_cut_text_is_not_taken_as_whole(desk, says, ending):
    says(("她推开门。", ending), ("灯灭了。", "whole"))
    assert desk.prose() == Prose("她推开门。灯灭了。", True)


@pytest.mark.parametrize("says", [anthropic, gemini], indirect=True)
def test_a_filter_is_recognised(desk, says):
    says(("她推开门。", "filter"))
    assert desk.prose() == Prose("她推开门。", False)
    assert "内容审核" in desk.told


def test_token_tables_with_windows_line_ends_are_not_downloaded_again(
    only_the_endpoint, tmp_path, monkeypatch
):
    """litellm's wheel for Windows has them so, and tiktoken takes them for damaged."""
    for table in tokenizers.folder().glob("?" * 40):
        (tmp_path / table.name).write_bytes(b"\r\n".join(table.read_bytes().splitlines()))
    monkeypatch.setattr(tokenizers, "folder", lambda: tmp_path)
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    transport._litellm()
    assert len(cl100k_base()["mergeable_ranks"]) == 100_256
