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
