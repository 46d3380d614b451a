import re
from importlib.metadata import version
from pathlib import Path

import pytest
from typer.main import get_command

from dreamlabel.cli.main import app

COMMANDS = get_command(app).commands
MANUAL = (Path(__file__).parents[2] / "docs" / "commands.md").read_text()


def test_the_manual_has_every_command_and_no_other():
    table = MANUAL.partition("\n## ")[0]
    assert sorted(re.findall(r"^\| `(\w+)", table, re.MULTILINE)) == sorted(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example(name, run):
    assert f"dreamlabel {name} " in run(name, "--help").out.partition("\n\n")[2]


def test_version(run):
    assert run("--version").out == f"dreamlabel {version('dreamlabel')}\n"
