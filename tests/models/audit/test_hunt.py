"""The hunt passes a right learner, and shrinks what it finds in a wrong one."""

import math
import sys

import pytest
from hypothesis import find, given, settings

import partition_ref as pr
from partition_ref import strategies
from partition_ref.testing import hunt
from tests.helpers import refused
from tests.models.audit.trees import classifier, form, greedy, regressor


def exact_fit(X, y):
    return form(greedy(X, y), len(X[0]))


def pasted(result):
    names = {}
    exec(result.report, names)
    return names["X"], names["y"], names.get("sample_weight")


def test_a_right_learner_passes_and_the_report_lists_what_was_not_tried():
    assert str(hunt(exact_fit, trials=15, without="missing")) == (
        "No fault in 15 samples. Not tried: weights, missing values and several outputs."
    )
    boosting = pytest.importorskip("sklearn.ensemble").GradientBoostingClassifier(n_estimators=1)
    assert hunt(boosting, trials=8).audited == 8
    assert "Refused: " in hunt(pr.fit, trials=15).report
    assert "Not judged: which cut" in hunt(classifier(splitter="random"), trials=5).report


def test_a_learner_that_loses_missing_values_is_found_and_shrunk():
    def fit(X, y):
        return classifier().fit([[x if x == x else 1e9 for x in row] for row in X], y)

    result = hunt(fit, trials=100)
    X, y, _ = pasted(result)
    assert (bool(result), len(X) <= 4, any(math.isnan(x) for row in X for x in row)) == (
        False,
        True,
        True,
    )
    assert not pr.audit(fit(X, y), X, y).ok


def test_ignored_weights_and_a_crash_are_faults():
    assert (
        "fitted with other weights"
        in hunt(lambda X, y, sample_weight=None: regressor().fit(X, y)).report
    )
    result = hunt(lambda X, y: exact_fit(X, y) if len(X) != 3 else [][0], without=["missing"])
    assert (
        len(pasted(result)[0]),
        result.report.endswith("IndexError: list index out of range"),
    ) == (3, True)


def test_a_crash_on_a_missing_value_is_no_refusal():
    result = hunt(lambda X, y: classifier().fit([[[x][x != x] for x in row] for row in X], y))
    assert ("nan" in result.report, "IndexError" in result.report) == (True, True)


def test_a_hunt_that_audits_nothing_is_no_pass():
    def fussy(X, y):
        return exact_fit(X, y) if X[-1][0] == 39 else int("no")

    with refused("no sample could be audited: ValueError"):
        hunt(fussy, trials=5, without="missing")
    with refused("fit fails on a plain sample of 2 columns"):
        hunt(classifier(monotonic_cst=[1]))
    with refused("must be an estimator or a function"):
        hunt(3)


def test_the_command(cli, tmp_path, monkeypatch):
    pytest.importorskip("sklearn")
    monkeypatch.setattr("sys.path", [*sys.path])  # Or later workers would import this json.py.
    learner = tmp_path / "json.py"
    learner.write_text(
        "from sklearn.tree import DecisionTreeClassifier\n"
        "def fit(X, y, depth=None):\n"
        "    print('fitting')\n"
        "    return DecisionTreeClassifier(max_depth=depth).fit(X, y).set_params(max_depth=None)\n"
    )
    status, out, _ = cli("hunt", f"{learner}:fit", "--set", "depth=None", "--trials", "5")
    assert (status, out.startswith("No fault in 5 samples, with missing values")) == (0, True)
    status, out, _ = cli("hunt", f"{learner}:fit", "--set", "depth=1", "--seed", "2")
    assert (status, "X = [[" in out, "should-split" in out) == (1, True, True)
    for words in (
        ["sklearn.tree"],
        ["sklearn.tree:Oak"],
        ["sklearn.tree:DecisionTreeRegressor", "--set", "leaves=3"],
    ):
        assert cli("hunt", *words)[:2] == (2, "")


@settings(max_examples=25)
@given(strategies.training_samples("numbers", missing=True, weighted=True, outputs=2))
def test_the_strategy_gives_what_a_library_can_fit(sample):
    pytest.importorskip("sklearn", "1.9")  # Earlier ones have real faults with missing values.
    X, y, weights = sample.X, sample.y, sample.sample_weight
    assert pr.audit(regressor().fit(X, y, weights), X, y, weights).ok


def test_the_strategy_reaches_missing_values_and_negative_numbers():
    samples = strategies.training_samples("numbers", missing=True, features=1, max_size=4)
    sample = find(
        samples,
        lambda x: min(x.y) < 0 and math.isnan(x.X[0][0]),
        settings=settings(max_examples=999),
    )
    assert "from math import nan" in sample.source()
    with refused("responses is 'counts'"):
        find(strategies.training_samples("counts"), bool)
