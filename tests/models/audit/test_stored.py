"""The numbers that a node stores, and what rounding can and cannot excuse."""

import math
from fractions import Fraction

import pytest

from partition_ref.models.audit.entry import audit
from tests.models.audit.trees import bundled, classifier, column, form, regressor

np = pytest.importorskip("numpy")
ARRAYS = {
    "wrong-value": "value",
    "wrong-impurity": "impurity",
    "wrong-weight": "weighted_n_node_samples",
    "wrong-count": "n_node_samples",
}
SAME = column(0, 0, 0)


def found(result):
    return [(x.node, x.kind, x.cause) for x in result.findings]


def leaf(numbers="float64", criterion="squared_error", **stored):
    keys = {"classes": ["a", "b"]} if criterion in ("gini", "entropy") else {}
    return form(None, numbers=numbers, criterion=criterion, **keys) | {"nodes": [stored]}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "criterion", ["gini", "entropy", "squared_error", "absolute_error", "poisson"]
)
def test_any_number_that_is_a_little_off_is_a_fault(criterion, weighted):
    X, y = bundled("iris")
    make, y = (classifier, y) if criterion in ("gini", "entropy") else (regressor, X[:, 3])
    X, y = X[:148:4, :2], y[:148:4]
    weights = np.random.default_rng(0).uniform(1, 2, len(y)) if weighted else None
    model = make(criterion=criterion, max_depth=2).fit(X, y, weights)
    assert audit(model, X, y, weights).ok
    for kind, name in ARRAYS.items():
        numbers = getattr(model.tree_, name)
        for node in range(model.tree_.node_count):
            before = numbers[node].copy()
            is_coarse = name == "n_node_samples" or (name, criterion) == ("value", "absolute_error")
            numbers[node] += 1 if is_coarse else 1e-8
            assert {(x.node, x.kind) for x in audit(model, X, y, weights).faults} == {(node, kind)}
            numbers[node] = before


def test_a_leaf_of_999_in_words():
    model = regressor().fit(column(1, 2), [1, 2])
    model.tree_.value[2], model.tree_.impurity[1] = 999, math.nan
    assert str(audit(model, column(1, 2), [1, 2])).splitlines() == [
        "node 1 (1 row), wrong-impurity: it stores nan, but its rows give 0.",
        "node 2 (1 row), wrong-value: it stores 999.0, but its rows give 2.",
        "2 faults in 3 nodes, by squared_error: 1 best, 2 leaf.",
    ]


@pytest.mark.parametrize(
    ("criterion", "y", "stored", "key"),
    [
        ("squared_error", [1, 2, 3, 6], {"value": 3.0, "impurity": 3.5, "weight": 4.0}, "value"),
        ("squared_error", [1, 2, 3, 6], {"value": 3.0, "impurity": 3.5, "weight": 4.0}, "impurity"),
        ("squared_error", [1, 2, 3, 6], {"value": 3.0, "impurity": 3.5, "weight": 4.0}, "weight"),
        ("squared_error", [0, 0, 1], {"value": 1 / 3}, "value"),
        ("squared_error", [0.1], {"value": 0.1}, "value"),
        ("absolute_error", [0, 0, 1, 5], {"impurity": 1.5}, "impurity"),
        ("gini", "abbb", {"impurity": 0.375}, "impurity"),
    ],
)
def test_where_the_arithmetic_is_exact_nothing_is_excused(criterion, y, stored, key):
    X, weights = column(*[0] * len(y)), None
    assert not audit(leaf(criterion=criterion, **stored), X, y, weights).findings
    nudged = leaf(criterion=criterion, **stored | {key: math.nextafter(stored[key], 9)})
    if key == "weight":
        weights = [1] * len(y)
    assert found(audit(nudged, X, y, weights)) == [(0, f"wrong-{key}", "search")]


def test_inexact_sums_excuse_a_little_and_strict_does_not():
    y = [0.1, 0.2, 0.3]
    assert not audit(leaf(value=0.2), SAME, y).findings
    summed = leaf(value=(0.1 + 0.2 + 0.3) / 3)
    result = audit(summed, SAME, y)
    assert (result.ok, found(result)) == (True, [(0, "wrong-value", "rounding")])
    assert result.summary.endswith("Rounding explains 1 wrong-value.")
    assert audit(summed, SAME, y, strict=True).faults == result.rounding
    assert not audit(leaf(value=0.2 + 1e-14), SAME, y).ok


def test_an_exact_library_stores_exact_numbers():
    assert not audit(leaf("exact", value="1/3", impurity="2/9"), SAME, [0, 0, 1]).findings
    assert not audit(leaf("exact", value=1 / 3), SAME, [0, 0, 1]).ok
    shares = {"value": ["1/3", "2/3"], "criterion": "entropy"}
    assert audit(leaf("exact", impurity="0.91829583405448951479", **shares), SAME, "abb").ok
    assert not audit(leaf("exact", impurity="0.918295834054", **shares), SAME, "abb").ok
    fault, _ = audit(leaf("exact", impurity=None, **shares), SAME, "aab").faults
    assert (fault.position, fault.right) == (0, (Fraction(2, 3),) * 2)


def test_any_weighted_median_is_right():
    def causes(value, weights, numbers="float64"):
        result = audit(leaf(numbers, "absolute_error", value=value), SAME, [0, 0, 10], weights)
        return [x.cause for x in result.findings]

    decimals, doubles = ["0.1", "0.2", "0.3"], [0.1, 0.2, 0.3]
    assert [causes(x, decimals) for x in (0, 5, 10, 10.1)] == [[], [], [], ["search"]]
    assert [causes(x, doubles) for x in (0, 5, -0.1)] == [[], ["rounding"], ["search"]]
    assert causes(5, doubles, "exact") == causes(5, [0.1, 0.2, 0.2999]) == ["search"]
    wrong = audit(leaf(criterion="absolute_error", value=11), SAME, [0, 0, 10], decimals)
    assert "its rows give from 0 to 10." in str(wrong)


def test_the_splits_of_diabetes_in_tenths_miss_by_rounding_alone():
    X, y = bundled("diabetes")
    model = regressor().fit(X, y / 10)
    result = audit(model, X, y / 10)
    misses = [x for x in result.rounding if x.kind == "not-best"]
    assert (result.ok, len(misses), max(x.shortfall for x in misses) < 1e-15) == (True, 4, True)
    assert not audit(model, X, y / 10, strict=True).ok
    assert not audit(regressor().fit(X, y), X, y, strict=True).faults


@pytest.mark.parametrize(
    "criterion", ["squared_error", "friedman_mse", "absolute_error", "poisson", "gini", "entropy"]
)
def test_a_shortfall_is_rounding_only_while_it_is_tiny(criterion):
    def cause(excess):
        tree = form(
            (0, 1, None, None), numbers="float64", criterion=criterion, stopping={"max_depth": 1}
        )
        return (
            audit(
                tree,
                column(1, 2, 3),
                [1, 2, 1] if criterion != "absolute_error" else [1, 2, 3],
                [0.1, 0.15, 0.1 + excess],
            )
            .nodes[0]
            .cause
        )

    assert [cause(excess) for excess in (0, 1e-16, 1e-9)] == [None, "rounding", "search"]


def test_a_missed_split_of_the_whole_sample_is_never_only_rounding():
    X, doubles = column(1, 2), {"numbers": "float64"}
    for y, cause in ([0.3, 0.1 + 0.2], "precision"), ([0.3, 0.30001], "search"):
        assert found(audit(leaf(), X, y)) == [(0, "should-split", cause)]
    assert found(audit(form("a", **doubles), X, "ab", [0.1, 1e-30])) == [
        (0, "should-split", "precision")
    ]
    assert found(audit(leaf(), X, [2**53, 2**53 + 1])) == [(0, "should-split", "precision")]


def test_a_pure_split_is_rounding_only_if_the_sums_are_inexact():
    def cause(weights, **root):
        tree = form((0, 1, "a", "a"), numbers="float64", impurity_tolerance=2**-52)
        tree["nodes"][0].update(root)
        return audit(tree, column(1, 2, 3), "aaa", weights).nodes[0].cause

    assert (cause(None), cause([0.5, 3, 1]), cause([0.1] * 3)) == ("search", "search", "rounding")
    assert (cause([0.1] * 3, impurity=0), cause([0.1] * 3, impurity=5e-16)) == (
        "search",
        "rounding",
    )


def test_the_library_adds_an_epsilon_to_a_gain():
    X, y = column(1, 2), [0, 4e-8]
    model = regressor(min_impurity_decrease=5e-16).fit(X, y)
    assert found(audit(model, X, y)) == [(0, "forbidden-split", "rounding")]
    assert not audit(model.set_params(min_impurity_decrease=7e-16), X, y).ok


def test_friedmans_improvement_is_not_divided_by_the_whole_weight():
    def kind(criterion, limit, weights=None):
        tree = form(None, criterion=criterion, stopping={"min_impurity_decrease": limit})
        return audit(tree, column(1, 2, 3, 4), [0, 0, 2, 2], weights).nodes[0].kind

    assert (kind("squared_error", 1), kind("squared_error", "1.01")) == ("should-split", "leaf")
    assert (kind("friedman_mse", 4), kind("friedman_mse", "4.01")) == ("should-split", "leaf")
    assert kind("friedman_mse", 12, [3] * 4) == "should-split"


def test_a_class_weight_is_looked_up_as_the_library_does():
    X, y = column(0, 0, 0), ["01", "b", "b"]
    try:
        model = classifier(class_weight={"01": 5, "b": 1, 1: 3, "c": 1}).fit(X, y)
    except ValueError:
        model = classifier(class_weight={"01": 5, "b": 1}).fit(X, y)
    assert (model.predict([[0]])[0], audit(model, X, y, strict=True).ok) == ("01", True)


def test_by_another_criterion_the_stored_numbers_are_not_judged():
    X, y = bundled("iris")
    result = audit(classifier(max_depth=1).fit(X, y), X, y, criterion="entropy")
    assert result.ok
    assert result.unjudged == ("the stored numbers, which were computed by gini",)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_one_outlier_does_not_excuse_a_missed_split(noise):
    X, y = (
        column(*range(400)),
        [noise * (i % 3) + 10 * (i >= 200) for i in range(399)] + [10**6.5 // 1],
    )
    tree = form((0, 398, None, None), numbers="float64", criterion="squared_error")
    assert found(audit(tree, X, y)) == [(1, "should-split", "search")]


def test_lost_precision_is_reported_below_a_root_whose_impurity_overflows():
    """Node 1 cuts after one row, not two. Near 10⁸, doubles cannot tell those gains apart."""
    shape, y = (0, 3, (0, 0, None, None), None), [1e8, 1e8, 1e8 + 1, 1e8 + 1, 1e200]
    tree = form(shape, numbers="float64", criterion="squared_error", stopping={"max_depth": 2})
    assert found(audit(tree, column(*range(5)), y)) == [(1, "not-best", "precision")]
