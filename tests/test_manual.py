"""The reference pages say what the code does."""

import importlib
import re
from pathlib import Path

import pytest

from partition_ref.cli.main import COMMANDS

DOCS = Path(__file__).parents[1] / "docs"
PUBLIC = ["", ".distributions", ".john", ".lda", ".tables", ".testing", ".strategies"]
MANUAL = "".join(page.read_text("utf-8") for page in DOCS.glob("*.md"))


@pytest.mark.parametrize("module", PUBLIC)
def test_every_public_name_is_documented(module):
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", MANUAL, re.DOTALL))
    names = importlib.import_module(f"partition_ref{module}").__all__
    assert [name for name in names if not re.search(rf"\b{name}\b", code)] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_documented_and_has_help(cli, command):
    assert re.search(rf"`{command}\b", (DOCS / "commands.md").read_text("utf-8"))
    status, out, _ = cli(command, "--help")
    assert (status, out.startswith(f"usage: partition-ref {command}")) == (0, True)


@pytest.mark.parametrize("module", [*PUBLIC, ".teaching.pictures"])
def test_every_public_function_and_class_has_an_example(module):
    package = importlib.import_module(f"partition_ref{module}")
    public = [x for name in package.__all__ if callable(x := getattr(package, name))]
    assert public
    assert [x.__name__ for x in public if ">>>" not in (x.__doc__ or "")] == []
