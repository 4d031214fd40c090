"""Set up a private environment in .venv, then run the tests or the product.

python run.py test [PYTEST ARGUMENTS]
python run.py [WEBNOVEL-TUI ARGUMENTS]
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
# jieba is published only as source, and is plain Python. Nothing else may need building.
WHEELS_ONLY = ["--only-binary", ":all:", "--no-binary", "jieba"]
# The Python to fetch where this one has no wheels. Windows on ARM runs x64 programs, for which they exist.
OTHER_PYTHON = "cpython-3.13-windows-x86_64-none" if os.name == "nt" else "cpython-3.13"

NO_WHEEL = (
    "有的组件还没有适合这个 Python 的版本。请安装 Python 3.13（Windows 上选 64-bit 那个，不是 ARM64），"
    "删掉 .venv 文件夹，再用它运行。",
    "Some packages have no build for this Python. Install Python 3.13 (on Windows the 64-bit one, not ARM64),"
    " delete the .venv folder, and run this with it.",
)
# The first that matches pip's output is the cause. A network fault also ends in "No matching distribution".
CAUSES = (
    (
        "No space left|WinError 112",
        ("磁盘满了。请腾出 1 GB 后重试。", "The disk is full. Free 1 GB and try again."),
    ),
    (
        "Permission denied|WinError (?:5|32)\\b",
        (
            "写不进 .venv 文件夹。请关掉正在运行的本程序，或把整个文件夹挪到“文档”里再试。",
            "The .venv folder cannot be written. Close this program if it is running, or move its folder.",
        ),
    ),
    (
        "WinError 206|[Ll]ong.?[Pp]ath",
        (
            "文件夹的路径太长。请把它挪到短一些的位置，比如 D:\\novel，再试。",
            "The folder's path is too long. Move it somewhere shorter, such as D:\\novel, and try again.",
        ),
    ),
    (
        "ProxyError|SOCKS",
        (
            "连不上代理。请打开代理软件，或关掉系统代理后重试。",
            "The proxy cannot be reached. Start it or switch it off.",
        ),
    ),
    (
        "CERTIFICATE_VERIFY_FAILED",
        (
            "下载站的证书没通过验证。请核对电脑的日期，并暂时关掉会拦截网络的软件。",
            "The site's certificate was refused. Check the date, and any software that filters the web.",
        ),
    ),
    (
        "connection broken|[Tt]imed out|ConnectionError|IncompleteRead|HTTP error",
        (
            "下载中断了。请检查网络后重试；已下载的不用重下。也可以用环境变量 PIP_INDEX_URL 指定国内镜像。",
            "The download failed. Check the network and try again, or name a mirror in PIP_INDEX_URL.",
        ),
    ),
    ("No matching distribution|ResolutionImpossible", NO_WHEEL),
)
UNKNOWN = ("安装失败，原因见上面的几行。", "The install failed, for the reason in the lines above.")


def say(*languages: str) -> None:
    print(*languages, sep="\n", file=sys.stderr, flush=True)


def link_relatively() -> None:
    """pip notes this folder in UTF-8. Python 3.11 on Chinese Windows reads it as GBK, and cannot start."""
    for link in VENV.glob("**/site-packages/*webnovel_tui.pth"):
        link.write_text(os.path.relpath(ROOT, link.parent), encoding="ascii")


def without_socks() -> "dict[str, str]":
    """pip cannot speak SOCKS until a package is installed, so it goes direct."""
    return {
        name: value
        for name, value in os.environ.items()
        if not (name.lower().endswith("_proxy") and value.lower().startswith("socks"))
    }


def pip(*arguments: str) -> str:
    """Shows each package as it comes. Returns all that pip said if it failed, and otherwise nothing."""
    command = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", *WHEELS_ONLY, *arguments]
    environment = without_socks() | {"PYTHONIOENCODING": "utf-8"}
    said, count = [], 0
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment
    ) as running:
        for raw in running.stdout or ():
            said.append(line := raw.decode(errors="replace"))
            if found := re.match(r"Collecting ([\w.-]+)", line):
                count += 1
                say(f"  {count:3} {found[1]}")
            elif line.startswith("Installing collected"):
                say("  下载好了，正在解开… / Downloaded; unpacking…")
    link_relatively()
    return "".join(said) or "?" if running.returncode else ""


def cause_of(output: str) -> "tuple[str, str]":
    return next((words for pattern, words in CAUSES if re.search(pattern, output)), UNKNOWN)


def make_environment() -> None:
    if Path(PYTHON).exists():
        return
    try:
        venv.create(VENV, with_pip=True)
    except (OSError, subprocess.CalledProcessError, SystemExit) as error:
        shutil.rmtree(VENV, ignore_errors=True)
        say(
            f"建不了 .venv 文件夹（{error}）。Debian 和 Ubuntu 上请先安装 python3-venv。",
            f"The .venv folder could not be made ({error}). On Debian or Ubuntu, install python3-venv first.",
        )
        sys.exit(1)


def use_other_python() -> bool:
    """uv finds one on this computer, or else downloads one."""
    say("这个 Python 装不齐，正在另取一个… / Some packages have no build for this Python; fetching another…")
    tools, old = ROOT / ".venv-tools", ROOT / ".venv-old"
    try:
        if pip("--upgrade", "--target", str(tools), "uv"):
            return False
        uv = next(path for path in tools.glob("*/uv*") if path.stem == "uv" and path.is_file())
        VENV.rename(old)
        made = not subprocess.call([uv, "venv", "--no-project", "--python", OTHER_PYTHON, VENV])
        if made and not subprocess.call([PYTHON, "-m", "ensurepip"], stdout=subprocess.DEVNULL):
            return True
        shutil.rmtree(VENV, ignore_errors=True)
        return False
    finally:
        for folder in (tools, old):
            shutil.rmtree(folder, ignore_errors=True)


def install(extras: str) -> None:
    """Install once for each version of pyproject.toml."""
    marker = VENV / f"installed{extras}.toml"
    wanted = (ROOT / "pyproject.toml").read_bytes()
    if marker.exists() and marker.read_bytes() == wanted:
        return
    say(
        "正在安装约一百个组件，只有第一次需要等待… / Installing about 100 packages; only the first run waits…"
    )
    fresh = not Path(PYTHON).exists()
    make_environment()
    # litellm has no build for Windows on ARM, and pip would take minutes to find that out.
    hopeless = fresh and sysconfig.get_platform() == "win-arm64"
    failure = "No matching distribution" if hopeless else pip("--editable", f"{ROOT}{extras}")
    if failure and cause_of(failure) == NO_WHEEL and use_other_python():
        failure = pip("--editable", f"{ROOT}{extras}")
    if failure:
        say(*failure.splitlines()[-6:], "", *cause_of(failure))
        sys.exit(1)
    install_search_by_meaning()
    marker.write_bytes(wanted)


def install_search_by_meaning() -> None:
    """pyproject.toml asks for it only where it is sure to exist. Elsewhere it is worth one try."""
    present = [PYTHON, "-c", "from importlib.util import find_spec; exit(not find_spec('fastembed'))"]
    if subprocess.call(present) and pip("--editable", f"{ROOT}[meaning]"):
        say(
            "“按意思搜索”在这个 Python 上装不了。其余功能都已装好，关键词搜索照常可用。",
            "Search by meaning cannot be had on this Python. All else is installed, keyword search included.",
        )


def main(arguments: "list[str]") -> int:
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
