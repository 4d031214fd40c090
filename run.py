"""Set up a private environment in .venv, then run the tests or the product.

python run.py test [PYTEST ARGUMENTS]
python run.py [WEBNOVEL-TUI ARGUMENTS]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def link_relatively() -> None:
    """pip notes this folder in UTF-8. Python 3.11 on Chinese Windows reads it as GBK, and cannot start."""
    for link in VENV.glob("**/site-packages/*webnovel_tui.pth"):
        link.write_text(os.path.relpath(ROOT, link.parent), encoding="ascii")


def install(extras: str) -> None:
    """Install once for each version of pyproject.toml."""
    marker = VENV / f"installed{extras}.toml"
    wanted = (ROOT / "pyproject.toml").read_bytes()
    if marker.exists() and marker.read_bytes() == wanted:
        return
    print("正在安装，只有第一次需要等待… / Installing; only the first run waits…", file=sys.stderr)
    if not Path(PYTHON).exists():
        venv.create(VENV, with_pip=True)
    try:
        failed = subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}{extras}"])
    finally:
        link_relatively()
    if failed:
        sys.exit("安装失败，请检查网络后重试。 / The install failed. Check the network and run this again.")
    marker.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this script meets any Python)
        sys.exit("需要 Python 3.11 或更新的版本。 / Python 3.11 or newer is needed.")
    if arguments[:1] == ["test"]:
        install("[dev]")
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], cwd=ROOT)
    install("")
    child = subprocess.Popen([PYTHON, "-m", "webnovel_tui", *arguments])
    while True:
        try:
            return child.wait()
        except KeyboardInterrupt:
            continue  # The child got the same signal, and is stopping cleanly.


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
