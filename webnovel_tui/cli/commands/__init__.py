"""One module a command, each with `arguments(parser)` and `run(args, job) -> Result`.

`commands.status` imports that module on first use (PEP 562). To add a command, list its module below and in
`COMMANDS` in `cli/main.py`, and give it the summary `about_NAME` in `locales/cli.toml`.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webnovel_tui.cli.commands import (  # noqa: F401, I001
        adopt, backup, brief, chapter, check, commit, costs, demo, doctor, eval_, export, extract, history,
        impact, import_, init, knowledge, mend, merge, models, names, pipeline, plan, query, recap, rename,
        replan, replay, resolve, restore, search, status, undo, write,
    )  # fmt: skip
else:  # Hidden from mypy, which would otherwise accept a misspelt command.

    def __getattr__(name):
        if not find_spec(f"{__name__}.{name}"):
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
