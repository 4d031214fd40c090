"""Parse the command line, run one command, and print its result or its error."""

import argparse
import atexit
import errno
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from webnovel_tui import i18n
from webnovel_tui.cli.output import Result, say, table, terminal_job
from webnovel_tui.errors import Cancelled, UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import crashlog, userconfig
from webnovel_tui.text.numerals import parse_number
from webnovel_tui.text.prose import printable

PROGRAM = "webnovel-tui"
# Each is the module `cli/commands/NAME.py`, and has the summary `about_NAME` in `locales/cli.toml`.
COMMANDS = (
    "demo",
    "init",
    "import",
    "adopt",
    "export",
    "plan",
    "brief",
    "write",
    "commit",
    "resolve",
    "merge",
    "pipeline",
    "status",
    "query",
    "names",
    "extract",
    "search",
    "knowledge",
    "check",
    "impact",
    "rename",
    "chapter",
    "undo",
    "history",
    "mend",
    "backup",
    "restore",
    "models",
    "costs",
    "eval",
    "replay",
    "doctor",
)
_MODULES = {"import": "import_", "eval": "eval_"}
_PIPELINE_FLAGS = {"--pipeline", "--diag", "--headless", "--review-existing", "--rewrite-existing"}
_ARGPARSE_PHRASES = {
    "usage: ": "cli.usage",
    "positional arguments": "cli.positional",
    "options": "cli.options",
    "show this help message and exit": "cli.help",
    "the following arguments are required: %s": "cli.required",
    "unrecognized arguments: %s": "cli.unrecognised",
    "argument %(argument_name)s: %(message)s": "cli.argument",
    "expected one argument": "cli.expected_one",
    "invalid %(type)s value: %(value)r": "cli.invalid_value",
    "invalid choice: %(value)r (choose from %(choices)s)": "cli.invalid_choice",
    "not allowed with argument %s": "cli.not_with",
    "one of the arguments %s is required": "cli.one_of",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError("cli.wrong_usage", cause=message, program=self.prog)


def number(text: str) -> int:
    """An argument type for chapter and volume numbers: 12, １２ or 十二."""
    value = parse_number(text)
    if value is None or value < 0:
        raise argparse.ArgumentTypeError(t("cli.not_a_number", text=text))
    return value


def chapter_number(text: str) -> int:
    """The same, for a chapter that must be able to exist."""
    if not 0 < (value := number(text)) < 1_000_000:
        raise argparse.ArgumentTypeError(t("cli.not_a_number", text=text))
    return value


def run() -> NoReturn:
    """The whole process. It skips Python's teardown, which is slow and can hang.

    Teardown stops a thread even while it holds the import lock, and litellm's destructors then wait for it.
    """
    code: int | None = None

    @atexit.register  # First, so that it runs after every library's own.
    def leave() -> None:
        if code is not None:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                with suppress(OSError):  # Whoever was reading has gone.
                    stream.flush()
            os._exit(code)

    code = main()
    raise SystemExit(code)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() != "utf-8" and os.name == "posix":
        # A book's files have Chinese names, which such a locale cannot spell.
        again = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, again, os.environ | {"PYTHONUTF8": "1"})
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        _choose_language()
        result = _dispatch(words)
    except (Exception, KeyboardInterrupt) as caught:  # noqa: BLE001  (the last stop before a traceback)
        error = Cancelled() if isinstance(caught, KeyboardInterrupt) else crashlog.explain(caught)
        say(str(error))
        result = Result({"error": str(error), "error_code": error.code}, code=error.exit_code)
    shown = result.json() if "--json" in words else printable(result.text)
    try:
        if shown:
            print(shown, flush=True)
    except OSError as refused:
        if refused.errno not in (errno.EPIPE, errno.EINVAL):  # The second is how Windows says it.
            raise
        # `| head` has read enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return result.code


def _choose_language() -> None:
    try:
        i18n.prefer(str(userconfig.load("interface").get("language", "")))
    except UserError as error:
        say(str(error))
    # argparse asks gettext for its own phrases, and Python ships no translations of them.
    vars(argparse)["_"] = lambda text: t(_ARGPARSE_PHRASES[text]) if text in _ARGPARSE_PHRASES else text


def _dispatch(words: list[str]) -> Result:
    if words and words[0] in COMMANDS:
        return _run(words[0], words[1:])
    if _PIPELINE_FLAGS.intersection(words):
        return _run("pipeline", [word for word in words if word != "--pipeline"])
    return _start_ide(words)


def _run(name: str, words: list[str]) -> Result:
    command = import_module(f"webnovel_tui.cli.commands.{_MODULES.get(name, name)}")
    parser = Parser(prog=f"{PROGRAM} {name}", description=t(f"cli.about_{name}"), allow_abbrev=False)
    command.arguments(parser)
    parser.add_argument("--book", type=Path, metavar="DIR", help=t("cli.book"))
    parser.add_argument("--json", action="store_true", help=t("cli.json"))
    args = parser.parse_args(words)
    with terminal_job() as job:
        result: Result = command.run(args, job)
    return result


def _start_ide(words: list[str]) -> Result:
    listed = COMMANDS if {"-h", "--help"}.intersection(words) else ()  # Only the help shows them.
    commands = table((name, t(f"cli.about_{name}")) for name in listed)
    parser = Parser(
        prog=PROGRAM,
        description=t("cli.about"),
        epilog=t("cli.commands", commands="  " + commands.replace("\n", "\n  ")),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=t("cli.book"))
    parser.add_argument("--book", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--chapter", type=number, metavar="N", help=t("cli.chapter"))
    parser.add_argument("--version", action="store_true", help=t("cli.version"))
    args, extra = parser.parse_known_args(words)
    folder = args.folder or args.book
    if folder and not folder.exists():
        from difflib import get_close_matches

        for guess in get_close_matches(str(folder), COMMANDS, n=1):
            parser.error(t("cli.did_you_mean", word=folder, guess=guess))
    if extra:
        parser.error(t("cli.unrecognised") % " ".join(extra))
    if args.version:
        from importlib.metadata import version

        return Result(text=f"{PROGRAM} {version(PROGRAM)}")
    return open_ide(folder, args.chapter)


def open_ide(folder: Path | None, chapter: int | None = None) -> Result:
    """Run the IDE until the author leaves it. With no folder: the nearest book, or the welcome screen."""
    from webnovel_tui.tui.launch import launch

    launch(folder, chapter)
    return Result()
