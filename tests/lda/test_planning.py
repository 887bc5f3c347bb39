from decimal import Decimal
from fractions import Fraction
from itertools import count, pairwise

import pytest

from partition_ref import john, lda
from tests.helpers import refused


def errors(p, distance, sizes):
    given = {"p": p, "distance": distance, "covariance": "pseudo-inverse"}
    return [lda.error_probability(n=n, **given) for n in sizes]


@pytest.mark.parametrize(("p", "distance"), [(2, "0.1"), (3, 5), (20, 2), (41, 1)])
def test_the_error_falls_once_the_estimate_is_regular(p, distance):
    first = (p + 3) // 2
    assert all(a > b for a, b in pairwise(errors(p, distance, range(first, first + 12))))


@pytest.mark.parametrize("target", ["0.47", "0.38", "0.37", "0.25"])
@pytest.mark.parametrize(("covariance", "first"), [("estimated", 11), ("pseudo-inverse", 2)])
def test_the_least_size_is_that_of_a_plain_search(target, covariance, first):
    found = lda.least_size(p=20, distance=2, target=target, covariance=covariance)
    assert found.size == next(n for n in count(first) if errors(20, 2, [n])[0] <= target)
    assert found.error.decimal(10) == errors(20, 2, [found.size])[0].decimal(10)


def test_a_larger_sample_can_miss_the_target_again():
    found = lda.least_size(p=20, distance=2, target="0.38", covariance="pseudo-inverse")
    assert found.size < 11
    assert errors(20, 2, [11])[0] > "0.38"


def test_a_margin_and_a_known_covariance():
    n = lda.least_size(p=5, distance=2, margin="0.001").size
    before, at = errors(5, 2, [n - 1, n])
    assert at < lda.bayes_risk(distance=2) + "0.001" < before
    given = {"p": 2, "distance": 2, "target": "0.16"}
    assert lda.least_size(**given, covariance="known").size == john.least_size(**given).size == 91


def test_targets_that_cannot_be_met():
    for goal in ({"target": "0.15"}, {"margin": 0}):
        assert lda.least_size(p=5, distance=2, **goal).size is None
    assert lda.least_size(p=5, distance=0, target="0.4").size is None
    assert lda.least_size(p=5, distance=0, margin=0).size == 4
    for goal in ({}, {"target": "0.2", "margin": "0.1"}):
        with refused("either `target` or `margin`"):
            lda.least_size(p=5, distance=2, **goal)


def test_the_best_number_of_features():
    # Useless features only hurt, so the best count ends at the last useful one.
    best = lda.best_features([1, 0, 3, 0, 0], n=10)
    assert (best.count, f"{best.error:.10f}", len(best.errors)) == (3, "0.1917211342", 5)
    assert len(lda.best_features([1] * 9, n=4).errors) == 6
    assert len(lda.best_features([1] * 9, n=4, covariance="pseudo-inverse").errors) == 9
    assert lda.best_features([1, 1, 0, 0], n="inf").count == 2
    blind = lda.best_features([0, 0, 0], n1=4, n2=9)
    assert (blind.count, blind.error.exact) == (1, Fraction(1, 2))
    with refused("gains[1] is -1"):
        lda.best_features([1, -1], n=10)
    with refused("the number of `gains` is 0"):
        lda.best_features([], n=10)


@pytest.mark.parametrize(
    ("ratio", "given"),
    [
        ("3", {}),
        ("2/5", {"covariance": "pseudo-inverse"}),
        ("1", {"covariance": "known", "prior": "0.4"}),
        ("1/2", {"rule": "john", "prior": "0.3"}),
    ],
)
def test_unequal_sizes_or_priors_against_a_scan(ratio, given):
    cell = {"p": 6, "distance": 2, **given}
    for n in count(1 if cell.get("covariance") == "known" else 2):
        second = int(n * Fraction(ratio) + Fraction(1, 2))
        has_rule = "covariance" in cell or n + second - 2 >= 6
        if has_rule and lda.overall_error(n1=n, n2=second, **cell) <= Fraction(21, 100):
            break
    found = lda.least_size(target="0.21", ratio=ratio, **cell)
    assert (found.size, found.second_size, found.reason) == (n, second, None)


def test_a_size_that_is_not_proved_least_says_so():
    cell = {"p": 6, "distance": 2, "covariance": "known", "prior": "0.4"}
    found = lda.least_size(margin="0.001", **cell)
    goal = lda.bayes_risk(distance=2, prior="0.4") + Fraction(1, 1000)
    assert found.error < goal < lda.overall_error(n=found.size - 1, **cell)
    assert "not all tried" in found.reason


def test_targets_that_a_prior_puts_out_of_reach():
    assert lda.least_size(p=2, distance=0, prior="0.2", target="0.2").size is None
    found = lda.least_size(p=2, distance=2, prior="0.1", target="0.1", rule="john")
    assert (found.size, found.error.decimal(4)) == (None, Decimal("0.1587"))
    with refused("`ratio` is 0"):
        lda.least_size(p=2, distance=2, target="0.2", ratio=0)
    with refused("scikit-learn's rule needs"):
        lda.least_size(p=2, distance=2, target="0.2", rule="scikit-learn", covariance="known")


def test_a_small_size_can_beat_the_limit_of_a_rule_with_another_cutoff():
    cell = {"p": 1, "distance": 2, "prior": "0.99", "rule": "john", "covariance": "known"}
    assert lda.overall_error(n1=1, n2=10, **cell) < Fraction("0.157")  # The limit is 0.1587.
    assert lda.least_size(target="0.157", ratio=10, **cell).size == 1
