import hashlib
import json
import math
from fractions import Fraction

import mpmath
import pytest

import partition_ref as pr
from docs.make_tables import PAGE, refreshed
from partition_ref import testing
from partition_ref.oracle.registry import OPERATIONS
from partition_ref.oracle.runner.judge import Standard
from partition_ref.oracle.runner.level import Level
from partition_ref.oracle.vectors.case import FLAGS
from partition_ref.rules.catalogue import RULES, named_rule
from tests.helpers import refused
from tests.oracle.wrong_ports import WRONG
from tests.rules.slow_tree import SlowTree

# One worker draws the cases, and the rest of this file reuses them.
pytestmark = pytest.mark.xdist_group("vectors")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors")
    assert testing.write_vectors(path) >= 2000
    return path


@pytest.fixture(scope="module")
def lines(folder):
    return [
        json.loads(x)
        for op in OPERATIONS
        for x in (folder / f"{op}.jsonl").read_text().splitlines()
    ]


def test_no_published_case_has_changed(folder, data):
    published = json.loads((data / "stored/vectors-manifest-1.json").read_text())
    for entry in published["files"]:
        assert hashlib.sha256((folder / entry["name"]).read_bytes()).hexdigest() == entry["sha256"]
    assert json.loads((folder / "manifest.json").read_text()) == published


def test_lines_follow_the_schema(folder, lines):
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads((folder / "schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for line in lines[::5] + [line for line in lines if "illegal" in line["flags"]]:
        validator.validate(line)
    assert not validator.is_valid({**lines[-1], "input": lines[0]["input"]})


def test_ids_flags_and_marks(lines):
    assert len({line["id"] for line in lines}) == len(lines)
    assert {flag for line in lines for flag in line["flags"]} == set(FLAGS)
    page = PAGE.read_text("utf-8")
    assert refreshed(page) == page, "run python docs/make_tables.py"
    for line in lines:
        assert f"`{line['expected'].get('error', line['op'])}`" in page
        if line["doubles"]:
            texts = json.dumps(line["input"]).split('"')[1::2]
            assert all(
                Fraction(x) == float(x) for x in texts if x[-1].isdigit() and x[0] not in "nq"
            )


def test_reals_are_enclosed_and_rounded(lines):
    reals = [
        line
        for line in lines
        if OPERATIONS[line["op"]].output == "real" and "output" in line["expected"]
    ]
    for line in reals:
        low, high, double = line["expected"]["output"].values()
        assert Fraction(low) <= Fraction(high) <= Fraction(low) + abs(Fraction(low)) / 10**38
        assert float(low) == float(double) == float(high)
        if "hard-to-round" in line["flags"]:
            off = abs(Fraction(low) - Fraction(float(double))) / Fraction(math.ulp(float(double)))
            assert off > Fraction(49, 100)


def test_errors_in_one_dimension_against_the_closed_form():
    cases = [
        c
        for c in testing.cases(["john_error"])
        if c.input["p"] == "1" and "infinite" not in c.flags
    ]
    assert len(cases) > 5
    for case in cases:
        with mpmath.workdps(120):
            n1, n2, distance = (mpmath.mpf(case.input[key]) for key in ("n1", "n2", "distance"))
            rho, delta = (
                mpmath.sqrt(n1 * n2 / (n1 + 1) / (n2 + 1)),
                distance * mpmath.sqrt(n2 / (n2 + 1)),
            )
            eta, zeta = (delta / mpmath.sqrt(2 + 2 * sign * rho) for sign in (-1, 1))
            true = mpmath.ncdf(eta) * mpmath.ncdf(-zeta) + mpmath.ncdf(-eta) * mpmath.ncdf(zeta)
        testing.assert_answer(case, true, digits=60)


@pytest.mark.parametrize("name", RULES)
def test_published_trees_against_the_slow_version(name):
    for case in testing.cases([f"tree_{name}"])[::3]:
        if not case.answer.error:
            given = case.input
            X = [list(map(Fraction, row)) for row in given["points"]]
            costs = (
                Fraction(given.get("prior_f", "1/2")),
                list(map(Fraction, given.get("losses", "11"))),
            )
            slow = SlowTree(X, given["labels"], named_rule(name, given["parameters"]), *costs)
            output = case.answer.outputs[0]
            assert [node["says"] for node in output["nodes"] if "says" in node] == [
                s for _, s in slow.leaves
            ]
            assert output["predictions"] == [
                s for x in given["queries"] for b, s in slow.leaves if x in b
            ]
            testing.assert_answer(case, case.answer.reply_json()["output"], trees="allowed")


@pytest.mark.parametrize("name", WRONG)
def test_the_vectors_catch_a_wrong_port(name):
    """At the kindest settings, on the cases that a port in doubles is given."""
    operation, port = WRONG[name]
    standard = Standard(Level(digits=9), "allowed")
    faults = []
    for case in testing.cases([operation]):
        if case.doubles and not (case.answer.error and OPERATIONS[operation].output != "legal"):
            try:
                reply = {"output": port(case.input)}
            except pr.InputError as error:
                reply = {"error": error.code}
            faults.append(bool(standard.judge(case, reply).fault))
            if len(set(faults)) == 2:
                break
    assert True in faults
    # A port that is right some of the time was not caught for the form of its output.
    assert False in faults or name in ("no_shrinkage", "the_scanned_form")


def test_there_are_enough_wrong_ports():
    assert len(WRONG) >= 25


def test_fresh_cases_and_selection():
    def ids(**options):
        return [case.id for case in testing.cases("subside", **options)]

    assert ids(seed=1, count=5) == ids(seed=1, count=5) != ids(seed=2, count=5)
    assert (len(ids(count=7)), len(ids(seed=1))) == (7, 120)
    assert [case.id for case in testing.cases(ids=ids()[3:5])] == ids()[3:5]
    assert all("flat" in case.flags for case in testing.cases("subside", flags=["flat"]))
    for options, words in [
        ({"operations": ["tree"]}, "no operation 'tree'"),
        ({"flags": ["odd"]}, "no flag 'odd'"),
        ({"ids": ["subside-0"]}, "no case 'subside-0'"),
        ({"count": 10_001}, "at most 10,000"),
    ]:
        with refused(words):
            testing.cases(**options)


def test_the_command_keeps_off_other_peoples_files(cli, tmp_path):
    (tmp_path / "schema.json").write_text("mine")
    assert cli("vectors", "-o", tmp_path, "--count", 1).status == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    for _ in range(2):
        assert cli("vectors", "-o", tmp_path / "v", "--count", 1).out.startswith("Wrote 32 cases")
