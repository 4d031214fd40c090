"""The README's set-up script."""

import os
import runpy
import shutil
import subprocess
import venv
from pathlib import Path

import pytest

from tests.tui.shell.conftest import forget_language as forget_language


def test_the_checkout_is_found_from_a_chinese_folder_whatever_the_locale(tmp_path):
    root = tmp_path / "写小说 (1)"
    root.mkdir()
    script = runpy.run_path(shutil.copy(Path(__file__).parents[1] / "run.py", root))
    (root / "in_the_checkout.py").write_text("print('found')", encoding="utf-8")
    venv.create(script["VENV"])
    packages = next(script["VENV"].glob("**/site-packages"))
    # As pip leaves it.
    (packages / "_editable_impl_webnovel_tui.pth").write_text(str(root), encoding="utf-8")
    script["link_relatively"]()
    done = subprocess.run(
        [script["PYTHON"], "-I", "-m", "in_the_checkout"],
        env=os.environ | {"LC_ALL": "C"},
        capture_output=True,
        check=False,
    )
    assert (done.stdout.strip(), done.stderr) == (b"found", b"")


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("ERROR: No matching distribution found for onnxruntime", "no build for this Python"),
        ("Retrying after connection broken by 'ReadTimeoutError'\nNo matching distribution found", "network"),
        ("Retrying after connection broken by 'ProxyError'\nNo matching distribution found", "proxy"),
        ("OSError: [Errno 28] No space left on device", "disk is full"),
        ("error: something new", "lines above"),
    ],
)
def test_a_failed_install_is_blamed_on_its_real_cause(output, cause):
    script = runpy.run_path(Path(__file__).parents[1] / "run.py")
    assert cause in script["cause_of"](output)[1]
