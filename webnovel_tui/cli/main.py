"""Parse the command line, run one command, and print its result or its error."""

import argparse
import atexit
import errno
import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from webnovel_tui import i18n
from webnovel_tui.cli import commands
from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result, say, terminal_job
from webnovel_tui.cli.parsers import Parser, Subcommand, SubcommandParser, translate_argparse
from webnovel_tui.errors import Cancelled, UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import crashlog, userconfig
from webnovel_tui.text.prose import printable
from webnovel_tui.text.similarity import closest

PROGRAM = "webnovel-tui"
# In the order of --help. The lambdas delay each import until its command is chosen.
COMMANDS: dict[str, Callable[[], Subcommand]] = {
    "demo": lambda: commands.demo,
    "init": lambda: commands.init,
    "import": lambda: commands.import_,
    "adopt": lambda: commands.adopt,
    "export": lambda: commands.export,
    "plan": lambda: commands.plan,
    "outline": lambda: commands.outline,
    "volume": lambda: commands.volume,
    "replan": lambda: commands.replan,
    "recap": lambda: commands.recap,
    "brief": lambda: commands.brief,
    "write": lambda: commands.write,
    "commit": lambda: commands.commit,
    "resolve": lambda: commands.resolve,
    "merge": lambda: commands.merge,
    "pipeline": lambda: commands.pipeline,
    "status": lambda: commands.status,
    "query": lambda: commands.query,
    "names": lambda: commands.names,
    "suggest": lambda: commands.suggest,
    "notes": lambda: commands.notes,
    "ideas": lambda: commands.ideas,
    "extract": lambda: commands.extract,
    "search": lambda: commands.search,
    "knowledge": lambda: commands.knowledge,
    "check": lambda: commands.check,
    "impact": lambda: commands.impact,
    "rename": lambda: commands.rename,
    "replace": lambda: commands.replace,
    "chapter": lambda: commands.chapter,
    "undo": lambda: commands.undo,
    "history": lambda: commands.history,
    "mend": lambda: commands.mend,
    "backup": lambda: commands.backup,
    "restore": lambda: commands.restore,
    "models": lambda: commands.models,
    "costs": lambda: commands.costs,
    "eval": lambda: commands.eval_,
    "replay": lambda: commands.replay,
    "doctor": lambda: commands.doctor,
}
# Any of these implies the command `pipeline`.
_PIPELINE_FLAGS = {"--pipeline", "--diag", "--headless", "--review-existing", "--rewrite-existing"}


def run() -> NoReturn:
    """The console script: run `main` and exit. It skips Python's teardown, which is slow and can hang.

    Teardown stops a thread even while it holds the import lock, and litellm's destructors then wait for it.
    """
    code: int | None = None

    @atexit.register  # Registered first, so that it runs after every library's exit handler.
    def exit_now() -> None:
        if code is not None:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                with suppress(OSError):  # The pipe is closed.
                    stream.flush()
            os._exit(code)

    code = main()
    raise SystemExit(code)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() != "utf-8" and os.name == "posix":
        # A book's files have Chinese names, which this locale cannot encode. Restart in UTF-8 mode.
        again = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, again, os.environ | {"PYTHONUTF8": "1"})
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        _choose_language()
        result = _dispatch(words)
    except (Exception, KeyboardInterrupt) as caught:  # noqa: BLE001  (the author never sees a traceback)
        error = Cancelled() if isinstance(caught, KeyboardInterrupt) else crashlog.explain(caught)
        say(str(error))
        result = Result({"error": str(error), "error_code": error.code}, code=error.exit_code)
    shown = result.json() if "--json" in words else printable(result.text)
    try:
        if shown:
            print(shown, flush=True)
    except OSError as write_error:
        if write_error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports EINVAL.
            raise
        # The pipe is closed, as by `| head`. Redirect stdout, or the flush at exit would fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return result.code


def _choose_language() -> None:
    try:
        i18n.prefer(str(userconfig.load("interface").get("language", "")))
    except UserError as error:
        say(str(error))
    translate_argparse()


def _dispatch(words: list[str]) -> Result:
    if not words or words[0] not in COMMANDS:
        if not _PIPELINE_FLAGS.intersection(words):
            return _start_ide(words)
        words = ["pipeline", *(word for word in words if word != "--pipeline")]
    parser = Parser(prog=PROGRAM)
    _add_commands(parser)
    args = parser.parse_args(words)
    with terminal_job() as job:
        result: Result = args.run(args, job)
    return result


def _add_commands(parser: Parser) -> None:
    subparsers = parser.add_subparsers(
        title=t("cli.commands"), metavar="COMMAND", prog=PROGRAM, parser_class=SubcommandParser
    )
    for name, load in COMMANDS.items():
        summary = t(f"cli.about_{name}")
        subparsers.add_parser(name, help=summary, description=summary, load=load)


def _start_ide(words: list[str]) -> Result:
    """`webnovel-tui [DIR]` has its own parser, because argparse cannot tell DIR from a command's name."""
    usage = "%(prog)s [-h] [--version] [DIR] [--chapter N] | COMMAND ..."
    parser = Parser(prog=PROGRAM, usage=usage, description=t("cli.about"))
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=t("cli.book"))
    parser.add_argument("--book", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--chapter", type=number, metavar="N", help=t("cli.chapter"))
    parser.add_argument("--version", action="store_true", help=t("cli.version"))
    if "-h" in words or "--help" in words:
        _add_commands(parser)
        parser.print_help()
        parser.exit()
    args, unknown = parser.parse_known_args(words)
    folder = args.folder or args.book
    if str(folder) in COMMANDS and not Path(str(folder)).exists():
        parser.error(t("cli.command_first", command=folder))
    if folder and not folder.exists() and (guess := closest(str(folder), COMMANDS)):
        parser.error(t("cli.did_you_mean", word=folder, guess=guess))
    parser.reject_unknown(unknown)
    if args.version:
        from importlib.metadata import version

        return Result(text=f"{PROGRAM} {version(PROGRAM)}")
    from webnovel_tui.tui.launch import launch

    launch(folder, args.chapter)
    return Result()
