"""The package loads each part when it is first used, and its stub names them all."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import partition_ref as pr


def loaded_by(code):
    script = f"import sys, partition_ref as pr; {code}; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return {name for name in done.stdout.split() if name.startswith("partition_ref.")}


def test_a_part_is_loaded_only_when_it_is_used():
    assert loaded_by("pass") == set()
    for name, strangers in {"john": ("gordon_olshen",), "fit": ("john", "models")}.items():
        parts = {module.split(".")[1] for module in loaded_by(f"pr.{name}")}
        assert ("exact" in parts, parts & {*strangers, "teaching", "oracle"}) == (True, set())


def test_type_checkers_and_completion_see_the_same_names():
    stub = ast.parse(Path(pr.__file__).with_suffix(".pyi").read_text("utf-8"))
    assert sorted(ast.literal_eval(stub.body[-1].value)) == pr.__all__ == dir(pr)
    names = {}
    exec("from partition_ref import *", names)
    assert (names["plot"].tree.__name__, names["reals"].sqrt(4)) == ("tree", 2)


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="module 'partition_ref' has no attribute 'fits'"):
        _ = pr.fits
