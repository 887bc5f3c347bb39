"""`check --data`, `--hunt` and `--input`."""

import json
import shlex
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from partition_ref.oracle import hunting, own_data
from partition_ref.oracle.cases import Case
from partition_ref.oracle.examiner import Examiner
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.ports import ProcessPort
from partition_ref.oracle.protocol import Handshake

PORT = ["--digits", 9, "--", sys.executable, Path(__file__).parents[1] / "oracle/float_port.py"]
ROWS = [
    (i % 7 / 10, i * 5 % 11 / 10, i % 4, "abc"[i * i % 5 % 3], i * 3 % 8 / 10) for i in range(24)
]
CLASSES = ["--label", "kind", "--drop", "y", "--weight", "w"]


@pytest.fixture
def sample(tmp_path):
    def write(rows=ROWS, header="u,v,w,kind,y"):
        lines = [header, *(",".join(map(str, row)) for row in rows)]
        (path := tmp_path / "data.csv").write_text("\n".join(lines))
        return ["--data", path]

    return write


@pytest.fixture
def report(cli):
    def run(*words):
        status, out, err = cli("check", "--format", "json", *words)
        assert status == (0 if json.loads(out)["ok"] else 1), err
        return json.loads(out)

    return run


@pytest.fixture
def oracle(monkeypatch):
    """An exact port in this process, whose outputs go through `spoil`. It keeps its requests."""

    class Oracle(list):
        words = ("--", sys.executable, "-c", "")

        def spoil(self, case, output):
            return output

    def reply(_, case: Case):
        asked.append(case)
        return {"output": asked.spoil(case, case.answer.reply_json()["output"])}

    asked = Oracle()
    monkeypatch.setattr(ProcessPort, "handshake", lambda *_: Handshake(tuple(OPERATIONS)))
    monkeypatch.setattr(ProcessPort, "reply", reply)
    return asked


def repeated(cli, failure):
    return cli(*shlex.split(failure["repeat"])[1:])


@pytest.mark.parametrize("columns", [CLASSES, ["--label", "y", "--drop", "kind"]])
def test_a_right_port_passes_on_decimals_that_are_no_doubles(report, sample, columns):
    found = report(*sample(), *columns, *PORT, "none")
    assert [op["name"] for op in found["operations"]] == ["split_gini", "split_squared_error"]
    assert (found["ok"], min(op["passed"] for op in found["operations"]) > 5) == (True, True)


def test_a_failure_shrinks_to_two_rows_and_can_be_repeated(cli, report, sample):
    found = report(*sample(), *CLASSES, "--op", "split_gini", *PORT, "weightless")
    failure = found["operations"][0]["smallest_failure"]
    assert sorted(failure["input"]["points"]) in ([["0"], ["1"]], [["0"], ["0"]])
    status, out, _ = repeated(cli, failure)
    assert (status, failure["fault"].partition(";")[0] in out) == (1, True)


def test_a_fault_in_a_column_that_is_never_best_is_found(report, sample):
    rows = [(i, f"1.0000000{i}", "ab"[i // 3]) for i in range(6)]
    found = report(*sample(rows, "u,close,kind"), "--label", "kind", *PORT, "tolerance")
    assert all("of column 'close'" in op["smallest_failure"]["fault"] for op in found["operations"])
    assert found["failed"] == 2


def test_a_crash_is_shrunk_too(report, sample):
    rows = [(i, "ab"[i % 2]) for i in range(11)]
    found = report(*sample(rows, "u,kind"), "--label=kind", "--op=split_gini", *PORT, "buffer")
    failure = found["operations"][0]["smallest_failure"]
    assert (len(failure["input"]["points"]), "overflow" in failure["fault"]) == (9, True)
    assert found["passed"] > 0


def test_what_each_operation_gets(report, sample, oracle):
    rows = [("0.1", 2, "10"), ("0.1", 0, "-1.5"), (3, 1, "9"), (4, 1, "2"), (5, 1, "10")]
    found = report(*sample(rows, "u,w,y"), "--label", "y", "--weight", "w", *oracle.words)
    first = {case.operation.name: case.input for case in reversed(oracle)}
    assert found["ok"]
    assert {op["name"] for op in found["operations"]} == set(first) >= {"split_aid", "tree_4"}
    assert first["split_squared_error"] == {
        "points": [["0.1"], ["0.1"], ["3"], ["4"], ["5"]],
        "responses": ["10", "-1.5", "9", "2", "10"],
        "weights": ["2", "0", "1", "1", "1"],
    }
    assert first["split_poisson"]["responses"] == ["11.5", "0", "10.5", "3.5", "11.5"]
    assert first["split_gini_outputs"]["labels"][:2] == [["c3", "c3"], ["c0", "c1"]]
    assert first["split_gini"]["labels"] == ["c3", "c0", "c2", "c1", "c3"]
    assert first["tree_1"]["labels"] == list("GFGFG")
    assert first["tree_1"]["parameters"] == {"k": 3, "p": "0.9375", "m": 2}
    assert all(not case.answer.error for case in oracle)
    oracle.clear()
    report(*sample(rows, "u,w,y"), "--label=y", "--f-class=9.0", "--op=split_aid", *oracle.words)
    assert oracle[0].input["labels"] == list("GGFGG")


def test_a_rule_that_refuses_ties_gets_ranks(report, sample, oracle):
    rows = [(5, "a"), (5, "b"), (1, "a"), (5, "b")]
    report(*sample(rows, "u,kind"), "--label", "kind", "--op", "tree_3", *oracle.words)
    assert oracle[0].input["points"] == [["1"], ["2"], ["0"], ["3"]]


def test_a_wrong_tree_shrinks(report, sample, oracle):
    oracle.spoil = lambda _, tree: {**tree, "nodes": tree["nodes"][:3]}
    found = report(*sample(), *CLASSES, "--op", "tree_1.03", *oracle.words)
    given = found["operations"][0]["smallest_failure"]["input"]
    assert (len(given["points"]) <= 4, len(given["points"][0]), len(given["queries"])) == (1, 1, 1)


def test_a_long_sample_is_dealt_into_blocks(report, sample, oracle, monkeypatch):
    monkeypatch.setattr(Examiner, "longest_input", 300)
    report(*sample(), "--label=kind", "--op=split_aid", *oracle.words)
    assert max(len(json.dumps(x.input, separators=(",", ":"))) for x in oracle) <= 300
    sent = {tuple(map(float, row)) for case in oracle for row in case.input["points"]}
    assert sent >= {(u, v, w, y) for u, v, w, _, y in ROWS}


@pytest.mark.parametrize(
    ("last", "cut", "status"),
    [
        (1 + 2**-50, ["0", "1"], "skipped"),  # The best cut is the last, by 2⁻⁴⁹ of its score.
        (1 + 2**-10, ["0", "1"], "failed"),
        (1 + 2**-50, ["0", "0.5"], "failed"),
        (1 + 2**-50, ["0", "2"], "failed"),
    ],
)
def test_only_a_near_tie_is_excused(report, monkeypatch, last, cut, status):
    output = {"score": 0.5, "axis": 0, "last_left": cut[0], "first_right": cut[1]}
    monkeypatch.setattr(ProcessPort, "reply", lambda *_: {"output": output})
    given = json.dumps({"points": [[0], [1], [2]], "responses": [-1, 0, last]})
    assert report("--op=split_squared_error", "--input", given, *PORT, "none")[status] == 1


def test_a_hunt_climbs_to_an_error_that_no_fresh_case_has(cli, report, monkeypatch):
    monkeypatch.setattr(hunting, "MAX_HUNTED_CASES", 300)
    found = report("--hunt", 1000, "--op", "john_simple_bound", *PORT, "bump")
    (worst,) = found["worst"]
    assert (found["ok"], found["passed"] + found["failed"]) == (False, 300)
    assert abs(Fraction(worst["input"]["distance"]) - Fraction(17, 2)) < Fraction(1, 4)
    assert f"{worst['ulps']} ulps" in repeated(cli, worst).out


def test_a_hunt_gives_each_operation_a_case_and_reports_the_worst_of_a_pass(cli):
    status, out, _ = cli("check", "--hunt", "1e-9", *PORT, "none")
    assert (status, out.count("Worst error: ")) == (0, 3)


def test_a_longer_hunt_goes_on_from_a_shorter_one(report, oracle, monkeypatch):
    runs = []
    for cases, seed in (10, 1), (20, 1), (10, 2):
        monkeypatch.setattr(hunting, "MAX_HUNTED_CASES", cases)
        report("--hunt=1000", f"--seed={seed}", "--op=split_aid", *oracle.words)
        runs.append([case.id for case in oracle])
        oracle.clear()
    assert runs[0] == runs[1][:10] != runs[2]


def test_a_typed_input_is_judged_as_the_doubles_that_the_port_holds(report, tmp_path):
    (path := tmp_path / "input.json").write_text('{"p":1,"n1":"1e1","n2":9,"distance":30.1}')
    found = report("--op=john_simple_bound", "--input", path, *PORT, "cancels")
    given = found["operations"][0]["smallest_failure"]["input"]
    assert (given["n1"], Fraction(given["distance"])) == ("10", Fraction(30.1))


def test_a_run_of_nothing_fails(report, sample):
    for way in ["--hunt=1"], [*sample(), *CLASSES]:
        assert "no case" in report(*way, "--op=tree_1", *PORT, "none")["problems"][0]
        assert "handshake" in report(*way, "--", sys.executable, "-c", "")["problems"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--hunt=0"], "--hunt must be above 0"),
        (["--hunt=1", "--flag=tie"], "--flag cannot go with --hunt"),
        (["--label=kind"], "--label belongs to --data"),
        (["--input={}"], "needs one --op"),
        (["--input={}", "--op=split_gini"], "takes the keys"),
        (["DATA"], "needs --label"),
        (["DATA", "--label=kind", "--seed=0"], "--seed cannot go with --data"),
        (["DATA", "--label=kind", "--weight=kind"], "cannot be both"),
        (["DATA", "--label=kind", "--f-class=z"], "no row has the label 'z'"),
        (["DATA", "--label=y"], "--drop=kind"),
        (["DATA", "--label=kind"], "over 90 values"),
    ],
)
def test_bad_usage(cli, sample, monkeypatch, options, message):
    monkeypatch.setattr(own_data, "MAX_CHECKED_VALUES", 90)
    words = [x for option in options for x in (sample() if option == "DATA" else [option])]
    status, _, err = cli("check", *words, *PORT, "none")
    assert (status, message in err) == (2, True), err


def test_the_report_never_replaces_the_data(cli, sample):
    flag, path = sample()
    assert cli("check", flag, path, *CLASSES, "-o", path, *PORT, "none").status == 2
    assert path.read_text().startswith("u,v")


def test_a_value_next_to_a_double_is_judged_without_settling_its_side(report, oracle):
    """(Z + √λ)² is below λ if −2√λ < Z < 0, so its median is λ + 10⁻⁸⁶⁰⁰⁰ or so."""
    oracle.spoil = lambda *_: "100000"
    words = ["--op=chi2_ppf", "--input", '{"df":1,"nc":1e5,"q":0.5}', "--digits=20"]
    assert report(*words, *oracle.words)["ok"]


def test_a_float32_port_gets_the_nearest_singles(report, sample, oracle, monkeypatch):
    said = Handshake(("split_aid", "tree_1"), numbers="float32")
    monkeypatch.setattr(ProcessPort, "handshake", lambda *_: said)
    found = report(*sample(), *CLASSES, *oracle.words)
    assert (found["ok"], found["skipped"]) == (True, 0)
    assert Fraction(oracle[0].input["points"][1][0]) == Fraction(13421773, 2**27)  # 0.1


def test_missing_values_go_to_the_operations_that_take_them(report, sample, oracle):
    oracle.spoil = lambda _, cut: cut and {**cut, "missing": "right"}
    rows = [("NA", 7, "a"), (1, 7, "a"), (2, 7, "b"), (3, 7, "b"), (0, 7, "a")]
    ops = ["--op=split_entropy", "--op=split_entropy_missing"]
    found = report(*sample(rows, "u,v,kind"), "--label=kind", *ops, *oracle.words)
    complete, missing = found["operations"]
    assert (len(oracle[0].input["points"]), complete["failed"]) == (4, 0)
    points = missing["smallest_failure"]["input"]["points"]
    assert (len(points), points.count([None])) == (3, 1)
