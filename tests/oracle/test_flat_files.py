import csv
import hashlib
import json
import math
import re
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest

from partition_ref import testing

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/testing-libraries.md").read_text("utf-8")


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_each_row_holds_its_own_input_and_no_rounded_one(cli, tmp_path):
    options = ["--op", "john_error", "--op", "john_union_bound", "--count", 30]
    status, _, err = cli("vectors", "--csv", *options, "-o", tmp_path)
    rows = {row["id"]: row for path in tmp_path.glob("*.csv") for row in rows_of(path)}
    rounded = 0
    for case in testing.cases(["john_error", "john_union_bound"], count=30):
        given = {key: re.findall(r"[-\w.]+", json.dumps(x)) for key, x in case.input.items()}
        if any(x != "inf" and Fraction(x) != float(x) for xs in given.values() for x in xs):
            rounded += 1
            assert case.id not in rows
            continue
        for key, xs in given.items():
            assert rows[case.id][key].split() == xs
            assert [*map(float.fromhex, rows[case.id][f"{key}_hex"].split())] == [*map(float, xs)]
    assert (status, rounded > 0) == (0, True)
    assert f"left out {rounded}: an input is not exactly a double" in err


def test_the_values_against_mpmath(cli, tmp_path):
    cli("vectors", "--csv", "--op", "chi2_sf", "-o", tmp_path)
    rows = [x for x in rows_of(tmp_path / "chi2_sf.csv") if (x["df"], x["nc"]) == ("1", "0")]
    with mpmath.workdps(60):
        for row in rows:
            true = Fraction(str(mpmath.erfc(mpmath.sqrt(mpmath.mpf(row["x"]) / 2))))
            assert float.fromhex(row["expected_hex"]) == float(true)
            assert abs(Fraction(row["expected"]) / true - 1) < Fraction(1, 10**39)
    assert "0x0.0000000000002p-1022" in [row["expected_hex"] for row in rows]


def test_the_manifest_has_the_licence_and_checksums(cli, tmp_path):
    cli("vectors", "--csv", "--op", "john_simple*", "--count", 3, "-o", tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert manifest["copyright"] in (ROOT / "LICENSE").read_text()
    assert f'license = "{manifest["license"]}"' in (ROOT / "pyproject.toml").read_text()
    digest = hashlib.sha256((tmp_path / "john_simple_bound.csv").read_bytes()).hexdigest()
    assert manifest["files"] == [{"name": "john_simple_bound.csv", "rows": 3, "sha256": digest}]


@pytest.mark.parametrize("name", ["manifest.json", "chi2_pdf.csv"])
def test_only_its_own_files_are_replaced(cli, tmp_path, name):
    words = ["vectors", "--csv", "--op", "chi2_pdf", "--count", 1, "-o", tmp_path]
    assert [cli(*words).status, cli(*words).status] == [0, 0]
    (tmp_path / name).write_text("mine")
    assert (cli(*words).status, (tmp_path / name).read_text()) == (2, "mine")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--csv", "--op", "normal_mass"], "has no CSV form"),
        (["--csv", "--op", "tree_*"], "there is no row"),
        (["--csv", "--op", "chi2_ppf", "--flag", "illegal"], "there is no row"),
        (["--op", "chi2_sf", "--flag", "deep"], "no case is selected"),
    ],
)
def test_an_empty_export_is_refused(cli, tmp_path, options, message):
    status, _, err = cli("vectors", *options, "-o", tmp_path)
    assert (status, message in err, list(tmp_path.iterdir())) == (2, True, [])


# The tail for two degrees of freedom is exp(−x/2).
READERS = {
    "c": ("cc", "double my_chi2_sf(double df, double nc, double x) { return exp(-x / df) + nc; }"),
    "r": ("Rscript", ""),
    "julia": ("julia", "my_chi2_sf(df, nc, x) = exp(-x / df) + nc"),
}


@pytest.mark.parametrize("language", READERS)
def test_the_readers_on_the_page(tmp_path, language):
    program, function = READERS[language]
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    reader = re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]
    assert reader.count("\n") <= 10
    source = tmp_path / f"reader.{language}"
    source.write_text(reader + function if language == "c" else f"{function}\n{reader}")
    command = [program, source]
    if language == "c":
        subprocess.run([*command, "-lm", "-o", tmp_path / "reader"], check=True)
        command = [tmp_path / "reader"]
    (tmp_path / "vectors").mkdir()

    def outcome(factor):
        lines = [
            "id,df_hex,nc_hex,x_hex,expected_hex,df,nc,x,expected,flags",
            f"first-1,0x1p+1,0x0p+0,0x1p+1,{math.exp(-1).hex()},2,0,2,0.37,",
            f"last-1,0x1p+1,0x0p+0,0x1.4p+5,{(math.exp(-20) * factor).hex()},2,0,40,2e-9,a b",
        ]
        (tmp_path / "vectors/chi2_sf.csv").write_text("\n".join(lines) + "\n")
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, "last-1" in done.stdout

    assert [outcome(1), outcome(1 + 1e-11)] == [(0, False), (1, True)]
