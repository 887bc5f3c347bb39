import hashlib
import json
import math
from dataclasses import replace
from fractions import Fraction

import mpmath
import pytest

import partition_ref as pr
from docs.make_tables import PAGE, refreshed
from partition_ref import testing
from partition_ref.gordon_olshen.rules.catalogue import RULES, named_rule
from partition_ref.oracle.cases import FLAGS, cases_of
from partition_ref.oracle.judge import Level, Standard
from partition_ref.oracle.operation import Batch, Draft
from partition_ref.oracle.operations import DUE_ERRORS, OPERATIONS
from partition_ref.oracle.stress import store
from tests.gordon_olshen.rules.slow_tree import SlowTree
from tests.helpers import refused
from tests.oracle.wrong_ports import WRONG

# One worker draws the cases, and the rest of this file reuses them.
pytestmark = pytest.mark.xdist_group("vectors")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors")
    assert testing.write_vectors(path, edition=2) == 3108
    return path


@pytest.fixture(scope="module")
def lines(folder):
    return [
        json.loads(x)
        for op in OPERATIONS
        for x in (folder / f"{op}.jsonl").read_text().splitlines()
    ]


def digest(line):
    return hashlib.sha256(line.encode()).hexdigest()[:8]


def test_no_published_case_has_changed_or_gone(folder, data):
    """Each edition has a record: an id's hash, and its line's. test_stress.py has the others."""
    records = [json.loads((data / f"stored/vectors-cases-{n}.json").read_text()) for n in (1, 2)]
    published = {f"{op}-{x}" for record in records for op in record for x in record[op].split()}
    texts = [text for path in folder.glob("*.jsonl") for text in path.read_text().splitlines()]
    today = {f"{json.loads(text)['id']}:{digest(text)}" for text in texts}
    assert len(published) >= 3108
    assert sorted(published - today) == []


def test_each_file_begins_as_the_released_one(folder, data):
    record = json.loads((data / "stored/vectors-cases-1.json").read_text())
    released = json.loads((data / "stored/vectors-manifest-1.json").read_text())
    checksums = {entry["name"]: entry["sha256"] for entry in released["files"]}
    assert len(record) == 32
    for op, cases in record.items():
        start = (folder / f"{op}.jsonl").read_bytes().splitlines(True)[: len(cases.split())]
        assert hashlib.sha256(b"".join(start)).hexdigest() == checksums[f"{op}.jsonl"]


def test_the_manifest_describes_the_folder(folder, lines):
    manifest = json.loads((folder / "manifest.json").read_text())
    others = (path for path in folder.iterdir() if path.name != "manifest.json")
    checksums = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in others}
    assert {entry["name"]: entry["sha256"] for entry in manifest["files"]} == checksums
    assert manifest["cases"] == len(lines)


def test_added_cases_disturb_neither_the_old_ones_nor_the_files_about_them(
    cli, data, tmp_path, monkeypatch
):
    def check(answers):
        known = data / "stored/known-failures-1.txt"
        return cli("check", "--answers", answers, "--known-failures", known).out.splitlines()[-1]

    stored, op = data / "stored/answers-1.jsonl", OPERATIONS["subside"]
    old, fresh = (testing.cases("subside", seed=seed) for seed in (None, 1))
    assert check(stored).startswith("PASS: 118 passed, 0 failed, 2 known")
    monkeypatch.setattr("partition_ref.oracle.stress.store.records", lambda name: [])
    first = op.batches[0]
    added = Batch(first.draft, 9, [Draft(old[0].input, {"tie": True})], edition=2)
    monkeypatch.setitem(OPERATIONS, "subside", replace(op, batches=[first, added]))
    uncached = cases_of.__wrapped__
    for module in "cases", "run":
        monkeypatch.setattr(f"partition_ref.oracle.{module}.cases_of", uncached)
    now = testing.cases("subside")
    assert [case.line() for case in now[:120]] == [case.line() for case in old[:120]]
    assert [case.id for case in testing.cases("subside", seed=1)] == [case.id for case in fresh]
    assert check(stored) == "PASS: 118 passed, 0 failed, 2 known, 9 skipped"
    # A file that answers one case of the new edition owes an answer to them all.
    reply = json.dumps({"id": now[-1].id, **now[-1].answer.reply_json()})
    (tmp_path / "newer").write_text(stored.read_text() + reply)
    assert check(tmp_path / "newer") == "FAIL: 119 passed, 8 failed, 2 known, 0 skipped"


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
    later = {flag for op in OPERATIONS for record in store.records(op) for flag in record.flags}
    assert later | {flag for line in lines for flag in line["flags"]} == set(FLAGS)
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
    assert len(reals) > 500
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


class SlowPort(SlowTree):
    """The slow tree, with its nodes as a port would give them. Rule 2's lack their later planes."""

    def __init__(self, *arguments):
        self.nodes = []
        super().__init__(*arguments)
        votes = (says for _, says in self.leaves)
        self.nodes = [node or {"says": next(votes)} for node in self.nodes]

    def grow(self, *arguments):
        self.nodes.append(None)
        super().grow(*arguments)

    def step(self, *arguments):
        if step := super().step(*arguments):
            axis, (lower, *others), _ = step
            t = lower.b[axis] if lower else next(filter(None, others)).a[axis]
            closed = lower and lower.r[axis] >= 2
            relation = "slice" if len(others) > 1 else "<=" if closed else "<"
            self.nodes[-1] = {"relation": relation, "planes": [{"axis": axis, "threshold": t}]}
        return step


@pytest.mark.parametrize("name", RULES)
def test_published_trees_against_the_slow_version(name):
    some = testing.cases([f"tree_{name}"], edition=1)[::3]
    legal = [case for case in some if not case.answer.error]
    assert len(legal) >= 5
    for case in legal:
        given, ours = case.input, case.answer.outputs[0]
        X = [list(map(Fraction, row)) for row in given["points"]]
        costs = Fraction(given.get("prior_f", "1/2")), [*map(Fraction, given.get("losses", "11"))]
        slow = SlowPort(X, given["labels"], named_rule(name, given["parameters"]), *costs)
        predictions = [says for x in given["queries"] for box, says in slow.leaves if x in box]
        assert ours["predictions"] == predictions
        assert [x.get("says") for x in ours["nodes"]] == [x.get("says") for x in slow.nodes]
        if all(len(node.get("planes", [])) < 2 for node in ours["nodes"]):
            output = {"nodes": slow.nodes, "predictions": predictions}
            testing.assert_answer(case, output)
            testing.assert_answer(case, output, trees="allowed")
            slow.nodes[-1] = {"says": "G" if slow.nodes[-1]["says"] == "F" else "F"}
            with pytest.raises(AssertionError, match="must say"):
                testing.assert_answer(case, output, trees="allowed")


@pytest.mark.parametrize("name", WRONG)
def test_the_vectors_catch_a_wrong_port(name):
    """At the kindest settings, on the cases that a port in doubles is given."""
    operation, port = WRONG[name]
    standard = Standard(Level(digits=9), "allowed")
    faults = []
    for case in testing.cases([operation], edition=2):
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

    assert (
        ids(seed=1, count=2)
        == ["subside-d274bfebb076", "subside-be0d06ae1ff1"]
        != ids(seed=2, count=2)
    )
    assert (len(ids(count=7)), len(ids(seed=1))) == (7, 120)
    assert [case.id for case in testing.cases(ids=ids()[3:5])] == ids()[3:5]
    assert all("flat" in case.flags for case in testing.cases("subside", flags=["flat"]))
    for options, words in [
        ({"operations": ["tree"]}, "no operation 'tree'"),
        ({"flags": ["odd"]}, "no flag 'odd'"),
        ({"ids": ["subside-0"]}, "no case 'subside-0'"),
        ({"edition": 0}, "at least 1"),
        ({"count": 10_001}, "at most 10,000"),
    ]:
        with refused(words):
            testing.cases(**options)


def test_the_command_keeps_off_other_peoples_files(cli, tmp_path):
    (tmp_path / "schema.json").write_text("mine")
    assert cli("vectors", "-o", tmp_path, "--count", 1).status == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    own = "vectors", "-o", tmp_path / "v", "--count", 1
    assert cli(*own, "--op", "subside").status == 0
    assert cli(*own).out.startswith(f"Wrote {len(OPERATIONS)} cases")


def test_a_selection_of_the_vectors_is_written_alone(cli, tmp_path):
    assert cli("vectors", "--op", "subside", "--edition", 1, "-o", tmp_path / "a").status == 0
    lines = (tmp_path / "a/subside.jsonl").read_text().splitlines()
    assert cli("vectors", "--id", json.loads(lines[3])["id"], "-o", tmp_path / "b").status == 0
    assert (tmp_path / "b/subside.jsonl").read_text().splitlines() == lines[3:4]
    for folder in "ab":
        names = sorted(path.name for path in (tmp_path / folder).iterdir())
        assert names == ["manifest.json", "schema.json", "subside.jsonl"]


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_case_gives_its_input_as_objects_and_only_errors_that_are_due(name):
    for case in testing.cases(name, count=3):
        if case.answer.error:
            assert case.answer.error in DUE_ERRORS[name]
        elif name != "risk":  # Its leaves become pairs.
            assert testing.case_of(name, **case.arguments).answer.expected_json(9) == (
                case.answer.expected_json(9)
            )
