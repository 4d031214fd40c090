"""One module a command, each with `arguments(parser)` and `run(args, job) -> Result`.

`commands.status` imports that module on first use (PEP 562). To add a command, list its module below and in
`COMMANDS` in `cli/main.py`, and give it the summary `about_NAME` in `locales/cli.toml`.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webnovel_tui.cli.commands import adopt as adopt
    from webnovel_tui.cli.commands import backup as backup
    from webnovel_tui.cli.commands import brief as brief
    from webnovel_tui.cli.commands import chapter as chapter
    from webnovel_tui.cli.commands import check as check
    from webnovel_tui.cli.commands import commit as commit
    from webnovel_tui.cli.commands import costs as costs
    from webnovel_tui.cli.commands import demo as demo
    from webnovel_tui.cli.commands import doctor as doctor
    from webnovel_tui.cli.commands import eval_ as eval_
    from webnovel_tui.cli.commands import export as export
    from webnovel_tui.cli.commands import extract as extract
    from webnovel_tui.cli.commands import history as history
    from webnovel_tui.cli.commands import ideas as ideas
    from webnovel_tui.cli.commands import impact as impact
    from webnovel_tui.cli.commands import import_ as import_
    from webnovel_tui.cli.commands import init as init
    from webnovel_tui.cli.commands import knowledge as knowledge
    from webnovel_tui.cli.commands import mend as mend
    from webnovel_tui.cli.commands import merge as merge
    from webnovel_tui.cli.commands import models as models
    from webnovel_tui.cli.commands import names as names
    from webnovel_tui.cli.commands import notes as notes
    from webnovel_tui.cli.commands import outline as outline
    from webnovel_tui.cli.commands import pipeline as pipeline
    from webnovel_tui.cli.commands import plan as plan
    from webnovel_tui.cli.commands import query as query
    from webnovel_tui.cli.commands import recap as recap
    from webnovel_tui.cli.commands import rename as rename
    from webnovel_tui.cli.commands import replace as replace
    from webnovel_tui.cli.commands import replan as replan
    from webnovel_tui.cli.commands import replay as replay
    from webnovel_tui.cli.commands import resolve as resolve
    from webnovel_tui.cli.commands import restore as restore
    from webnovel_tui.cli.commands import search as search
    from webnovel_tui.cli.commands import status as status
    from webnovel_tui.cli.commands import suggest as suggest
    from webnovel_tui.cli.commands import undo as undo
    from webnovel_tui.cli.commands import volume as volume
    from webnovel_tui.cli.commands import write as write  # fmt: skip
else:  # Hidden from mypy, which would otherwise accept a misspelt command.

    def __getattr__(name):
        if not find_spec(f"{__name__}.{name}"):
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
