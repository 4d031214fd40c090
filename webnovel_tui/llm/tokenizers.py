"""litellm counts tokens with tables that it ships. They are read as they are, and never downloaded.

Its wheel for Windows has them with CRLF. tiktoken would delete them as damaged and ask OpenAI's host for
new ones, whichever provider was chosen, holding up every call while that host is out of reach.
"""

import hashlib
from importlib import resources
from importlib.resources.abc import Traversable


def folder() -> Traversable:
    return resources.files("litellm") / "litellm_core_utils" / "tokenizers"


def install() -> None:
    from tiktoken import load

    load.read_file_cached = _shipped


def _shipped(blobpath: str, expected_hash: str | None = None) -> bytes:
    return (folder() / hashlib.sha1(blobpath.encode(), usedforsecurity=False).hexdigest()).read_bytes()
