"""The reference pages say what the code does."""

import importlib
import re
from pathlib import Path

import pytest

from partition_ref.cli.main import COMMANDS

DOCS = Path(__file__).parents[1] / "docs"
MANUAL = "".join(page.read_text("utf-8") for page in DOCS.glob("*.md"))
SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


@pytest.mark.parametrize("module", ["", ".john", ".tables", ".testing", ".strategies"])
def test_every_public_name_is_documented(module):
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", MANUAL, re.DOTALL))
    names = importlib.import_module(f"partition_ref{module}").__all__
    assert [name for name in names if not re.search(rf"\b{name}\b", code)] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_documented_and_has_help(cli, command):
    assert re.search(rf"`{command}\b", (DOCS / "commands.md").read_text("utf-8"))
    status, out, _ = cli(command, "--help")
    assert (status, out.startswith(f"usage: partition-ref {command}")) == (0, True)


def test_the_limits_are_the_constants():
    rows = re.findall(r"\| (\S+) \| `(\S+)\.(\w+)` \|", (DOCS / "limits.md").read_text("utf-8"))
    assert len(rows) > 40
    for figure, module, name in rows:
        power = figure[2:].translate(SUPERSCRIPTS)
        value = 10 ** int(power) if power != figure[2:] else int(figure.replace(",", ""))
        assert getattr(importlib.import_module(f"partition_ref.{module}"), name) == value, name
