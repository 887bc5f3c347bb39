"""A function that has nothing to do with John goes everywhere that his error does."""

import io
import json
import os
import shutil
import subprocess
import sys
from fractions import Fraction
from functools import partial
from pathlib import Path

import pytest

from partition_ref import tables
from partition_ref.catalogue import FAMILIES
from partition_ref.catalogue.family import Family, FamilyQuantity, Parameter
from partition_ref.errors import InputError
from partition_ref.exact.numbers import integer
from partition_ref.exact.real import Real
from partition_ref.tables.journal import fingerprint
from tests.helpers import refused


class Powers(Family):
    name = "powers"
    caption = "Powers of $x$"
    parameters = (
        Parameter("x", "the base", r"\xi", aliases=["ξ"]),
        Parameter("k", "the exponent", "k", partial(integer, least=-9)),
        Parameter("sign", "the sign", "", words=["plus", "minus"], optional=True),
    )
    quantities = (FamilyQuantity("power"), FamilyQuantity("ceiling", "", "up", "c", ["(1.1)"]))

    def value(self, quantity, point):
        if not point["x"] and point["k"] < 0:
            raise InputError("a power of 0 is infinite", "not-finite")
        return Real((-1 if point.get("sign") == "minus" else 1) * point["x"] ** point["k"])


class Twin(Powers):
    name = "twin"


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    for family in Powers(), Twin():
        monkeypatch.setitem(FAMILIES, family.name, family)


def test_the_command_makes_and_checks_its_table(cli, tmp_path):
    words = ["table", "--family", "powers", "--x", "0,3", "--k=-1,2", "--places", 2]
    path = tmp_path / "t.csv"
    assert cli(*words, "--quantity", "power,1.1", "--workers", 2, "-o", path).status == 0
    assert path.read_text() == (
        "x,k,power,ceiling\n0,-1,not-finite,not-finite\n0,2,0.00,0.00\n"
        "3,-1,0.33,0.34\n3,2,9.00,9.00\n"
    )
    path.write_text("ξ,K,sign,(1.1)\n3,-1,Minus,-0.33\n3,2,plus,8.00\n", encoding="utf-8")
    status, out, _ = cli("table", "--family", "powers", "--compare", path, "--format", "csv")
    assert (status, out.splitlines()[1:]) == (
        1,
        ["2,3,-1,minus,ceiling,-0.33,-0.333333,2,right", "3,3,2,plus,ceiling,8.00,9.00000,0,wrong"],
    )
    assert "'p' is not one of x, k, sign" in cli(*words, "--p", 2).err
    assert "give --k, the exponent" in cli(*words[:5]).err


@pytest.mark.parametrize("suffix", ["txt", "csv", "md", "tex"])
@pytest.mark.parametrize("pivot", [None, "k", "sign"])
@pytest.mark.parametrize("largest", [2, 20], ids=["short", "long"])
def test_its_tables_read_back(suffix, pivot, largest, tmp_path):
    request = {"x": f"1:{largest}", "k": "-1,2", "sign": "plus,minus"}
    table = tables.Table(family="powers", **request, digits=3, pivot=pivot)
    tables.write(table, path := tmp_path / f"t.{suffix}")
    comparison = tables.compare(path, family="powers")
    cells = {tuple(found.parameters.values()): found.printed for found in comparison.findings}
    assert (comparison.ok, len(cells), cells[2, -1, "minus"]) == (True, 4 * largest, -0.5)


def test_latex_has_its_symbols_and_caption():
    table = tables.Table(family="powers", x=2, k=3, quantities="ceiling", places=0)
    tables.write(table, out := io.StringIO(), "latex")
    assert out.getvalue().splitlines()[1:] == [
        r"\begin{table}\centering",
        r"\caption{Powers of $x$}",
        r"\smallskip",
        r"\begin{tabular}{rrl}",
        r"\toprule",
        r"$\xi$ & $k$ & $c$ \\",
        r"\midrule",
        r"$2$ & $3$ & $8$ \\",
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]


def test_it_resumes_from_a_journal_of_its_own(tmp_path):
    request, reports = {"x": "1/2", "k": 2, "sign": "plus,minus"}, []
    table = tables.Table(family="powers", **request)
    next(tables.rows(table, journal=tmp_path / "j"))
    rows = tables.rows(table, journal=tmp_path / "j", progress=lambda *r: reports.append(r))
    assert ([row["power"] for row in rows], reports) == ([Fraction(1, 4), -0.25], [(2, 2)])
    assert fingerprint(table) != fingerprint(tables.Table(family="twin", **request))


def test_its_parameters_are_checked():
    with refused("sign is 'up', but must be one of plus, minus"):
        tables.Table(family="powers", x=1, k=1, sign="up")
    with refused("k is '1.5'"):
        tables.Table(family="powers", x=1, k="1:2:0.5")


NEW_FILE = """
from partition_ref.catalogue.family import Family, FamilyQuantity, Parameter
from partition_ref.exact.functions import sqrt
from partition_ref.exact.real import Real

class Triangle(Family):
    name = "triangle"
    parameters = (Parameter("x", "one leg", "x"), Parameter("leg", "the other leg", "y"))
    quantities = (FamilyQuantity("hypotenuse", "the longest side"),)

    def value(self, quantity, point):
        return sqrt(Real(point["x"]) ** 2 + Real(point["leg"]) ** 2)

FAMILIES = [Triangle()]
"""


def test_one_new_file_reaches_the_command_the_tables_and_the_oracle(tmp_path):
    shutil.copytree(Path(tables.__file__).parents[1], tmp_path / "partition_ref")
    (tmp_path / "partition_ref/catalogue/triangle.py").write_text(NEW_FILE)
    program = [sys.executable, "-m", "partition_ref"]

    def run(words, *more):
        options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path)}}
        return subprocess.check_output([*program, *words.split(), *more], text=True, **options)

    assert run("dist triangle --x 3 --leg -4 --places 1") == "5.0\n"
    table = run("table --family triangle --x 5,9 --leg 12 --places 0 --format csv")
    assert table == "x,leg,hypotenuse\n5,12,13\n9,12,15\n"
    selection = "--op triangle_hypotenuse --seed 1 --count 5"
    assert "PASS" in run(f"check {selection} --", *program, "serve")
    run(f"vectors {selection} -o out")
    cases = list(
        map(json.loads, (tmp_path / "out/triangle_hypotenuse.jsonl").open(encoding="utf-8"))
    )
    for case in cases:
        x, y = (Fraction(case["input"][key]) for key in ("x", "leg"))
        ends = case["expected"]["output"]
        low, high = (ends, ends) if isinstance(ends, str) else (ends["low"], ends["high"])
        assert Fraction(low) ** 2 <= x * x + y * y <= Fraction(high) ** 2
    assert len(cases) == 5
