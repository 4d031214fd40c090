"""Choosing a command: what is imported, its help, and wrong usage."""

import json
import subprocess
import sys

import pytest

from webnovel_tui.cli.main import COMMANDS, main

_LIST_IMPORTED = """
import contextlib, sys
from webnovel_tui.cli.main import main

with contextlib.suppress(SystemExit):
    main(sys.argv[1:])
print(*(name.rpartition(".")[2] for name in sys.modules if ".cli.commands." in name), file=sys.stderr)
"""


@pytest.mark.parametrize(("words", "imported"), [(["--help"], []), (["status", "--help"], ["status"])])
def test_only_the_chosen_command_is_imported(words, imported):
    command = [sys.executable, "-c", _LIST_IMPORTED, *words]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert done.stderr.split() == imported


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_its_own_module_and_help(name, capsys):
    assert COMMANDS[name]().__name__.rstrip("_").endswith(f".{name}")
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert f"webnovel-tui {name} [-h]" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "name"),
    [(["status", "--colour"], "status"), (["brief"], "brief"), (["--diag", "--restart"], "pipeline")],
)
def test_wrong_usage_is_json_and_points_to_the_commands_help(words, name, capsys):
    assert main([*words, "--json"]) == 2
    printed = json.loads(capsys.readouterr().out)
    assert printed["error_code"] == "cli.wrong_usage"
    assert f"webnovel-tui {name} --help" in printed["error"]
