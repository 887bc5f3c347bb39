"""The assertions pass on what is right, and fail with a small input that fails again."""

from types import SimpleNamespace

import pytest

import partition_ref as pr
from partition_ref.models.audit.assertions import (
    assert_invariant_under_increasing_maps,
    assert_invariant_under_row_order,
    assert_invariant_under_weight_scale,
    assert_optimal,
)
from partition_ref.models.audit.entry import audit
from partition_ref.models.audit.shrinking import _MOST_SHRINKING_TRIALS, Example, shrunk
from tests.helpers import refused
from tests.models.audit.trees import bundled, classifier, column, form, greedy, regressor

X = [[(7 * i) % 11 + 0.123456, (5 * i) % 13] for i in range(24)]
Y = [int(a + b > 11) for a, b in X]


def pasted(assertion, *arguments, **options):
    """The variables that the failure's message assigns, and the message."""
    with pytest.raises(AssertionError) as caught:
        assertion(*arguments, **options)
    names = {}
    for line in str(caught.value).splitlines():
        if line.partition(" = ")[0].isidentifier() or line.startswith("from "):
            exec(line, names)
    return SimpleNamespace(**names, message=str(caught.value))


def exact_fit(X, y):
    return form(greedy(X, y), len(X[0]))


def test_right_trees_pass():
    for tree in (exact_fit, exact_fit(X, Y), classifier(), classifier().fit(X, Y), pr.fit):
        assert assert_optimal(tree, X, Y) is None


def test_a_faulty_fitting_function_is_shrunk():
    def rounding_fit(X, y):
        return form(greedy([[x // 2 * 2 + 1 for x in row] for row in X], y), len(X[0]))

    small = pasted(assert_optimal, rounding_fit, X, Y)
    assert len(small.X) <= 3
    assert max(len(repr(x)) for row in small.X for x in row) <= 4
    assert not audit(rounding_fit(small.X, small.y), small.X, small.y).ok


def test_a_fitted_estimator_is_fitted_again_on_less():
    X, y = bundled("breast_cancer")
    model = classifier().fit(X, y, weights := [0.1] * len(y))
    before = model.tree_.node_count
    small = pasted(assert_optimal, model, X, y, weights, strict=True)
    assert ("Rounding" in small.message, model.tree_.node_count) == (True, before)
    assert len(small.X) <= 20
    assert len(small.X[0]) <= 2
    pasted(assert_optimal, classifier(), small.X, small.y, small.sample_weight, strict=True)
    assert_optimal(model, X, y, weights)


def test_a_tree_that_cannot_be_grown_again_shows_its_smallest_faulty_node():
    sample = column("0.1", 2, 3, 4, 5), "abaab"
    small = pasted(assert_optimal, form((0, 2, "a", "a")), *sample, [1, 2, 3, 4, 5])
    assert (small.X, small.y) == ([[pr.rational("0.1")], [2]], ["a", "b"])
    assert small.sample_weight == [1, 2]
    model = classifier().fit(column(1, 2, 3, 4), [0, 0, 1, 1])
    model.tree_.threshold[0] = 1.5
    assert column(2, 3, 4) == pasted(assert_optimal, model, column(1, 2, 3, 4), [0, 0, 1, 1]).X
    own = pr.fit(column(1, 2, 3, 4), "aabb")
    assert "its rule" in pasted(assert_optimal, own, column(1, 2, 3, 4), "abab").message


@pytest.mark.parametrize("make", [lambda: exact_fit, lambda: pr.fit, classifier])
def test_invariant_functions_pass(make):
    assert assert_invariant_under_increasing_maps(make(), X, Y) is None
    assert assert_invariant_under_row_order(make(), X, Y) is None


def test_a_regression_trees_rounded_means_are_not_compared():
    y = [0.1, 0.2, 0.3, 7]
    assert assert_invariant_under_row_order(regressor(), column(0, 0, 0, 1), y) is None


def test_midpoints_are_not_invariant_at_new_points():
    sample, cube = (column(1, 1, 9, 9), [0, 0, 1, 1]), {"maps": [lambda x: x**3]}
    assert_invariant_under_increasing_maps(classifier(), *sample, **cube)
    assert_invariant_under_increasing_maps(exact_fit, *sample, queries=column(6), **cube)
    small = pasted(
        assert_invariant_under_increasing_maps, classifier(), *sample, queries=column(0, 6), **cube
    )
    assert (small.X, small.queries, small.X_changed) == (column(1, 9), [[6]], column(1, 729))
    assert "the leaves are [0, 1, 1] before and [0, 1, 0] after" in small.message


@pytest.mark.parametrize("sign", [1, -1])
def test_the_default_maps_catch_a_cut_at_the_mean(sign):
    def fit(X, y):
        mean = sum(row[0] for row in X) / len(X)
        return SimpleNamespace(predict=lambda rows: [sign * (r[0] - mean) > 0 for r in rows])

    assert len(pasted(assert_invariant_under_increasing_maps, fit, X, Y).X) <= 4


def test_a_vote_that_goes_to_the_first_row_depends_on_the_order():
    small = pasted(assert_invariant_under_row_order, lambda X, y: form(y[0], len(X[0])), X, Y)
    assert (len(small.X[0]), sorted(small.y), small.y_changed) == (1, [0, 1], small.y[::-1])


def test_the_scale_of_the_weights():
    X, y = bundled("breast_cancer")
    X = X[:, :3]
    assert_invariant_under_weight_scale(classifier(), X, y, y + 1, scales=[2, "1/4"])
    small = pasted(assert_invariant_under_weight_scale, classifier(), X, y)
    assert len(small.X) <= 20
    assert set(small.sample_weight_changed) == {0.1}


def test_bad_arguments():
    with refused("a map is not increasing from 1 to 2"):
        assert_invariant_under_increasing_maps(exact_fit, column(1, 2), "ab", maps=[lambda x: 0])
    with refused("maps is empty"):
        assert_invariant_under_increasing_maps(exact_fit, X, Y, maps=[])
    with refused("must be positive"):
        assert_invariant_under_weight_scale(exact_fit, X, Y, scales=[1, 0])
    with refused("neither apply nor predict"):
        assert_invariant_under_row_order(lambda X, y: None, X, Y)
    with refused("X has 24 rows, but y has 2"):
        assert_invariant_under_row_order(exact_fit, X, "ab")


def test_shrinking_survives_errors_and_stops_at_its_limit():
    calls = []

    def fails(case):
        calls.append(case)
        raise ValueError("too few rows")

    case = Example(column(*range(600)), [0] * 600)
    assert shrunk(case, fails) is case
    assert len(calls) == _MOST_SHRINKING_TRIALS
