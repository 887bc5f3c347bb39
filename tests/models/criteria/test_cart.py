"""The scans of CART's criteria are held to the literal impurities."""

import math
import random
from fractions import Fraction

import pytest

import partition_ref as pr
from partition_ref.exact.functions import log
from partition_ref.gordon_olshen.scores.definitions import MissingGap
from partition_ref.models.criteria import cart, impurities
from partition_ref.models.criteria.node_scans import running_medians
from tests.helpers import refused
from tests.models.criteria.by_definition import IMPURITIES, best_cuts, scored_cuts

WEIGHTS = [0, 1, 1, 2, 0.1, Fraction(2, 7)]


def agrees(criterion, X, y, weights):
    found = getattr(pr, criterion)(X, y, sample_weight=weights)
    assert (found and (found.score, found.cuts)) == best_cuts(scored_cuts(criterion, X, y, weights))
    return found


@pytest.mark.parametrize(
    "criterion", ["gini", "entropy", "squared_error", "absolute_error", "poisson"]
)
def test_samples_full_of_ties_gaps_and_outputs(criterion):
    draw, seen = random.Random(criterion), set()
    responses = {"gini": [0, 1, 2], "entropy": [0, 1, 2], "poisson": [0, 0, 0.1, 2, 4]}
    for trial in range(90):
        size, values = (
            draw.randint(1, 8) if trial > 1 else 24,
            responses.get(criterion, [-3, 0, 0.1, 7]),
        )
        levels = [0, 1, 2, 3, 4, None, None][: draw.randint(2, 7)] if trial > 1 else range(99)
        X = [draw.choices(levels, k=2) for _ in range(size)]
        y = [draw.choices(values, k=2) if trial % 4 == 3 else draw.choice(values) for _ in X]
        weights = [1, *draw.choices(WEIGHTS, k=size - 1)] if trial % 2 else None
        found = agrees(criterion, X, y, weights)
        seen |= {(cut.missing, cut.first_right is None) for cut in found.cuts} if found else {None}
    assert seen == {None, (None, False), ("left", False), ("right", False), ("right", True)}


@pytest.mark.parametrize("criterion", ["entropy", "poisson"])
@pytest.mark.parametrize(
    "nudge", [0, Fraction(1, 10**15), Fraction(-1, 10**40), Fraction(1, 10**400)]
)
def test_no_float_decides_between_logarithms(criterion, nudge):
    found = agrees(criterion, [[0], [1], [2], [3]], [1, 2, 2, 1], [1 + nudge, 3, 3, 1])
    assert [cut.last_left for cut in found.cuts] == ([0, 2] if not nudge else [2 * (nudge < 0)])


def test_a_tie_of_logarithms_that_share_no_term():
    # The sides' entropies come to 6 H(1/2) + 1 H(0), and to 3 H(1/3) + 4 H(1/4) = 6.
    X = [[0, 0], [0, 0], [0, 1], [1, 1], [0, 0], [0, 1], [0, 1]]
    best = pr.entropy(X, [0, 0, 0, 1, 1, 1, 1])
    assert best.score == (7 * log(7) - 3 * log(3)) / log(2) / 7 - 2
    assert [cut.axis for cut in best.cuts] == [0, 1]


def test_the_impurities_by_hand():
    rows = [(Fraction(2), 0), (Fraction(1), 1), (Fraction(1), 3)]
    found = {name: impurity(rows) for name, impurity in IMPURITIES.items()}
    assert (found["gini"], found["entropy"]) == (Fraction(5, 8), Fraction(3, 2))
    assert (found["squared_error"], found["absolute_error"]) == (Fraction(3, 2), 1)
    assert found["poisson"] == log(27) / 4
    assert impurities.fall(impurities.entropy, rows[:1], rows[1:]) == 1


def test_other_names_for_the_same_scores():
    X, y = [[1], [2], [3], [4], [5]], [[2, 8], [2, 8], [2, 8], [7, 3], [7, 4]]
    assert pr.friedman_mse(X, y).score == Fraction(543, 100)
    assert agrees("log_loss", X, y, None).cuts == pr.friedman_mse(X, y).cuts == ((0, 3, 4),)


def test_the_cut_that_parts_present_from_missing():
    for gap in None, math.nan:
        assert pr.gini([[1], [2], [gap]], "aab").cuts == (MissingGap(0, 2, None, "right"),)
    assert pr.gini([[None], [None]], "ab") is None
    with refused("X[1][0]"):
        pr.kolmogorov_smirnov([[1], [None]], "ab")


def test_every_weighted_median():
    draw = random.Random(0)
    for _ in range(100):
        pairs = [(draw.randrange(6), draw.choice([1, 1, 2, 9])) for _ in range(draw.randint(1, 7))]
        losses = {m: sum(w * abs(y - m) for y, w in pairs) for m in range(6)}
        medians = [m for m in losses if losses[m] == min(losses.values())]
        assert list(running_medians(pairs))[-1] == (losses[medians[0]], medians[0] + medians[-1])
        half = Fraction(1, 2)
        assert cart.quantiles(*zip(*pairs, strict=True), half, half) == (medians[0], medians[-1])


def test_bad_responses():
    with refused("y[1] is negative", "out-of-range"):
        pr.poisson([[0], [1]], [[1, 1], [1, -1]])
    with refused("X has 2 rows, but y has 1"):
        pr.absolute_error([[0], [1]], [1])
    with refused("row 1 of y has 1 values"):
        pr.squared_error([[0], [1]], [[1, 2], [3]])
    with refused("y[1]"):
        pr.squared_error([[0], [1]], [1.0, math.nan])
