"""argparse parsers with translated messages, and subparsers that import their command on demand."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, Protocol

from webnovel_tui.cli.output import Result
from webnovel_tui.errors import UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job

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


def translate_argparse() -> None:
    """Replace argparse's gettext function, since Python ships no translations of its phrases."""
    vars(argparse)["_"] = lambda text: t(_ARGPARSE_PHRASES[text]) if text in _ARGPARSE_PHRASES else text


class Subcommand(Protocol):
    """What each module in `cli/commands/` defines."""

    def arguments(self, parser: argparse.ArgumentParser) -> None: ...

    def run(self, args: argparse.Namespace, job: Job) -> Result: ...


class Parser(argparse.ArgumentParser):
    """Raises UsageError instead of exiting, so that `--json` can report wrong usage."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise UsageError("cli.wrong_usage", cause=message, program=self.prog)

    def reject_unknown(self, words: list[str]) -> None:
        if words:
            self.error(t("cli.unrecognised") % " ".join(words))


class SubcommandParser(Parser):
    """Imports its command and adds the command's arguments only once argparse has chosen it."""

    def __init__(self, load: Callable[[], Subcommand], **options: Any) -> None:
        super().__init__(**options)
        self._load = load

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        command = self._load()
        command.arguments(self)
        self.add_argument("--book", type=Path, metavar="DIR", help=t("cli.book"))
        self.add_argument("--json", action="store_true", help=t("cli.json"))
        self.set_defaults(run=command.run)
        parsed, unknown = super().parse_known_args(args, namespace)
        # Rejected here rather than by the parent, so that the message points to this command's --help.
        self.reject_unknown(unknown)
        return parsed, []
