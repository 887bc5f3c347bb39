"""Each rounding error bound of chapter 18, against errors that doubles really make.

The errors must stay within the bound. The worst must also come within a stated factor of it, which
shows that the samples are hard enough, and that the bound is not vacuous.
"""

import math
from fractions import Fraction
from functools import cache
from random import Random
from typing import NamedTuple

import pytest

from partition_ref.models.audit.boosting import _newton_step, _quantile_step
from partition_ref.models.audit.entry import audit
from partition_ref.models.audit.monotonic import Constraints, Leeway, PredictionRange
from partition_ref.models.audit.rounding import RoundingBounds
from partition_ref.models.audit.sample import RowWeights, TrainingSample
from partition_ref.models.criteria.amounts import Quotient
from partition_ref.models.criteria.cart import CRITERIA, numeric_responses
from partition_ref.models.criteria.responses import Multiples, Responses
from tests.models.audit.in_doubles import (
    CLASSES,
    CLASSIFIERS,
    Side,
    exact_loss,
    exact_values,
    exact_weight,
    quantile,
    score,
    total,
)
from tests.models.audit.trees import classifier, column, form, regressor
from tests.models.criteria.test_slack import lanes_of

# How far the bound on an impurity may exceed the worst error, with inexact and with exact sums.
# The proofs let every sum err its most at once, which no sample achieves. Each entry leaves room
# over what is observed, since logarithms differ between platforms.
SLACK = {
    "gini": (350, 30),
    "entropy": (600, 120),
    "squared_error": (300, 8),
    "friedman_mse": (300, 80),
    "absolute_error": (800, 50),
    "poisson": (5000, 200),
}


def hard_rows(name, seed, whole_numbers=False):
    """Large offsets, mixed signs, uneven weights, and runs of equal terms that all round alike.

    With `whole_numbers` every sum is exact, so only the formula after the sums can err.
    """
    draw = Random(seed)
    size, outputs = draw.choice([3, 4, 6] if whole_numbers else [3, 8, 60]), draw.choice([1, 1, 2])
    if whole_numbers:
        weights = [float(draw.randint(1, 9)) for _ in range(size)]
        offset = draw.choice([1, 1000, 10**6])
        levels = [float(offset + draw.randrange(20)) for _ in range(size)]
    else:
        light = draw.uniform(0.5, 1) / size
        weights = draw.choice(
            [
                [0.1 if name in CLASSIFIERS else 1.0] * size,
                [1.0] + [light] * (size - 1),
                [1.0] + [light / 1000] * (size - 1),
                [10 ** draw.uniform(-3, 3) for _ in range(size)],
            ]
        )
        offset, scale = draw.choice([0, 0, 1, 1e8]), draw.choice([1e-6, 1, 1, 1e6])
        levels = [scale * (offset + draw.uniform(0.01, 1)) for _ in range(draw.choice([2, 2, 8]))]
    if name in CLASSIFIERS:
        levels = CLASSES[: draw.choice([2, 3])]
    elif name != "poisson" and draw.random() < 0.3:
        levels = [y * (-1) ** i for i, y in enumerate(levels)]
    return [(w, tuple(draw.choice(levels) for _ in range(outputs))) for w in weights]


def read(name, rows):
    """The audit's view of some rows: their sample, their node, and the bounds at that node."""
    weights = RowWeights.of([w for w, _ in rows], len(rows))
    outputs = list(zip(*(ys for _, ys in rows), strict=True))
    if name in CLASSIFIERS:
        classes = [tuple(set(output)) for output in outputs]
        sample = TrainingSample(Responses(weights.counts, outputs, True), weights, classes=classes)
    else:
        sample = TrainingSample(numeric_responses(CRITERIA[name], weights.counts, outputs), weights)
    part = sample.responses.part(range(len(rows)))
    return sample, part, RoundingBounds(sample, CRITERIA[name]).at(part)


class Cut(NamedTuple):
    """A cut in exact terms, and its two sides in doubles for each order of summation."""

    rows: tuple
    weights: list
    losses: list
    computed: list


class Node:
    def __init__(self, name, rows):
        self.rows, self.weight, self.loss = rows, exact_weight(rows), exact_loss(name, rows)
        self.sample, self.part, self.bounds = read(name, rows)
        # A node's own sums are taken in the order of its parent's axis, not of the one it tries.
        self.computed = [Side(name, order) for order in (rows, rows[::-1], sorted(rows))]
        self.cuts = []
        for at in sorted({1, len(rows) // 2, len(rows) - 1}):
            sides = rows[:at], rows[at:]
            computed = [x.split(*sides, backwards) for x in self.computed for backwards in (0, 1)]
            losses = [exact_loss(name, side) for side in sides]
            self.cuts.append(Cut(sides, list(map(exact_weight, sides)), losses, computed))

    def whole_weights(self, weight):
        """A side's weight and the node's, in the audit's integer units."""
        return int(weight / self.sample.weights.unit), self.part.weight


@cache
def nodes(name, whole_numbers=False):
    return [Node(name, hard_rows(name, seed, whole_numbers)) for seed in range(40)]


def assert_bounded(pairs, slack):
    """Every error is within its bound, and some bound is at most `slack` times its error."""
    worst = 0
    for error, bound in pairs:
        assert abs(error) <= bound
        worst = max(worst, bound and abs(error) / Fraction(bound))
    assert worst * slack >= 1


def test_a_sum_of_weights():
    def errors():
        for node in nodes("gini"):
            bound = Fraction(node.bounds.weights) * node.weight
            for cut in node.cuts:
                for sides in cut.computed:
                    for side, weight in zip(sides, cut.weights, strict=True):
                        yield Fraction(side.weight) - weight, bound

    assert_bounded(errors(), 8)


def test_weights_that_were_rounded_before_they_were_summed():
    """The library gets the double nearest to each weight, and multiplies it by a class weight."""
    draw = Random(0)

    def errors():
        for _ in range(200):
            given, factor = (Fraction(draw.randint(1, 99), draw.choice([7, 10])) for _ in range(2))
            weights = RowWeights.of([given] * 2, 2).by_class({0: factor}, [0, 0])
            sample = TrainingSample(Responses(weights.counts, [[0, 0]], True), weights)
            bounds = RoundingBounds(sample, CRITERIA["gini"]).at(sample.responses.part([0, 1]))
            computed = total([float(given) * float(factor)] * 2)
            yield Fraction(computed) / (2 * given * factor) - 1, bounds.weights

    assert_bounded(errors(), 25)


@pytest.mark.parametrize("scale", [1, 2.0**-70])
@pytest.mark.parametrize("excess", [-1, 0, 1, 3])
def test_sums_count_as_exact_just_as_far_as_doubles_add_them_exactly(excess, scale):
    """Each time, the terms add up to 2⁵³ + excess times a power of two."""
    terms = [scale * x for x in (2.0**52 + 1, 2.0**52 - 2, excess + 1.0) if x]
    is_exact = total(terms) == sum(map(Fraction, terms))
    assert (not read("gini", [(w, (0,)) for w in terms])[2].weights) == is_exact
    assert (not read("squared_error", [(1.0, (y,)) for y in terms])[2].values) == is_exact


@pytest.mark.parametrize("name", ["gini", "squared_error"])
def test_a_nodes_value(name):
    def errors():
        for node in nodes(name) + nodes(name, True):
            exact = exact_values(name, node.rows)
            for computed in node.computed:
                for value, right in zip(computed.values, exact, strict=True):
                    yield Fraction(value) - Fraction(float(right)), node.bounds.values

    assert_bounded(errors(), 50)


@pytest.mark.parametrize("name", ["gini", "squared_error"])
def test_a_sides_value(name):
    def errors():
        for node in nodes(name):
            for cut in node.cuts:
                for i, rows in enumerate(cut.rows):
                    bound = node.bounds.of_side_value(*node.whole_weights(cut.weights[i]))
                    right = float(exact_values(name, rows)[0])
                    yield from ((sides[i].values[0] - right, bound) for sides in cut.computed)

    assert_bounded(errors(), 50)


@pytest.mark.parametrize("whole_numbers", [False, True])
@pytest.mark.parametrize("name", SLACK)
def test_a_sides_impurity(name, whole_numbers):
    def errors():
        for node in nodes(name, whole_numbers):
            for cut in node.cuts:
                for i, (weight, loss) in enumerate(zip(cut.weights, cut.losses, strict=True)):
                    bound = node.bounds.of_side(*node.whole_weights(weight))
                    for sides in cut.computed:
                        yield Fraction(sides[i].impurity()) - loss / weight, bound

    assert_bounded(errors(), SLACK[name][whole_numbers])


@pytest.mark.parametrize("whole_numbers", [False, True])
@pytest.mark.parametrize("name", SLACK)
def test_the_shortfall_of_the_cut_that_looks_best(name, whole_numbers):
    """A cut can overtake a better one by as much as the errors of their two scores differ."""

    def errors():
        for node in nodes(name, whole_numbers):
            for i, computed in enumerate(node.computed):
                offsets = [
                    score(computed, *sides) + sum(cut.losses)
                    for cut in node.cuts
                    for sides in cut.computed[2 * i : 2 * i + 2]
                ]
                yield (max(offsets) - min(offsets)) / node.weight, node.bounds.shortfall

    assert_bounded(errors(), 1.5 * SLACK[name][whole_numbers])


@pytest.mark.parametrize("whole_numbers", [False, True])
@pytest.mark.parametrize("name", SLACK)
def test_the_decrease_of_a_cut(name, whole_numbers):
    def errors():
        for node in nodes(name, whole_numbers):
            bound = node.bounds.of_decrease(node.part.weight) * node.sample.weights.unit
            impurities = [computed.impurity() for computed in node.computed]
            for cut in node.cuts:
                for i, sides in enumerate(cut.computed):
                    weight = node.computed[i // 2].weight
                    left, right = (x.weight / weight * x.impurity() for x in sides)
                    decrease = weight * (impurities[i // 2] - right - left)
                    yield Fraction(decrease) - (node.loss - sum(cut.losses)), bound

    assert_bounded(errors(), 8 * SLACK[name][whole_numbers])


@pytest.mark.parametrize("name", [name for name in SLACK if name != "friedman_mse"])
def test_the_impurities_that_scikit_learn_itself_stores(name):
    if name == "absolute_error":  # With weights, earlier releases store a wrong impurity.
        pytest.importorskip("sklearn", minversion="1.8")

    def errors():
        for node in nodes(name) + nodes(name, True):
            weights, y = zip(*node.rows, strict=True)
            make = classifier if name in CLASSIFIERS else regressor
            tree = make(criterion=name, max_depth=1).fit(column(*range(len(y))), y, weights).tree_
            at = math.ceil(tree.threshold[0])
            parts = node.rows, node.rows[:at], node.rows[at:]
            for stored, rows in zip(tree.impurity.tolist(), parts, strict=False):
                bound = node.bounds.of_side(*node.whole_weights(weight := exact_weight(rows)))
                yield Fraction(stored) - exact_loss(name, rows) / weight, bound

    assert_bounded(errors(), SLACK[name][True])


@pytest.mark.parametrize("name", ["gini", "squared_error", "absolute_error"])
def test_an_impurity_that_counts_as_exact_comes_out_exact(name):
    samples = [hard_rows(name, seed, True) for seed in range(300)]
    if name == "squared_error":  # The mean's square is a double, but the mean square is not.
        samples.append([(1.0, (1.0,)), (1.0, (2 * 94_906_265 - 1.0,))])
    claims = 0
    for rows in samples:
        sample, part, _ = read(name, rows)
        right = exact_loss(name, rows) / exact_weight(rows)
        if RoundingBounds(sample, CRITERIA[name]).is_impurity_exact(part, Quotient.of(right)):
            assert Side(name, rows).impurity() == right
            claims += bool(right)
    assert claims >= 5


def constrained_cuts():
    """Cuts of one output, with a constraint whose sign is the true order of the two means."""
    for node in nodes("squared_error") + nodes("squared_error", True):
        for cut in node.cuts if len(node.rows[0][1]) == 1 else ():
            means = [exact_values("squared_error", rows)[0] for rows in cut.rows]
            sign, at = 1 if means[0] < means[1] else -1, len(cut.rows[0])
            constraints = Constraints([sign], node.sample, CRITERIA["squared_error"], 1)
            sides = list(map(node.sample.responses.part, (range(at), range(at, len(node.rows)))))
            yield node, cut, means, constraints, sides


def test_the_midpoint_that_bounds_the_nodes_below_a_constrained_cut():
    def errors():
        for node, cut, means, constraints, sides in constrained_cuts():
            bound = constraints.below(PredictionRange(), 0, sides, node.bounds)[0].error
            for left, right in cut.computed:
                middle = left.sums[0] / (2 * left.weight) + right.sums[0] / (2 * right.weight)
                yield Fraction(middle) - sum(means) / 2, bound

    assert_bounded(errors(), 6)


def test_a_constraint_is_in_doubt_wherever_doubles_decide_it_wrongly():
    """The lower bound is put on the computed mean, which passes, and just above, which fails."""
    wrong_decisions = 0
    for node, cut, means, constraints, sides in constrained_cuts():
        if abs(means[0] - means[1]) < max(map(abs, means)) / 1000:
            continue
        lanes, leeway = lanes_of(node.sample.responses), Leeway(node.bounds, math.inf)
        at = [len(cut.rows[0]) - 1]
        lower = [min(side.values[0] for side in computed) for computed in cut.computed]
        passed = PredictionRange(Fraction(max(lower)))
        failed = PredictionRange(Fraction(math.nextafter(min(lower), math.inf)))
        assert constraints.allows(passed, 0, sides, leeway)
        assert list(constraints.kept(passed, lanes, at, leeway, False)) == at
        assert not list(constraints.kept(failed, lanes, at, leeway, True))
        assert constraints.allows(passed, 0, sides, None) == (passed.low <= min(means))
        wrong_decisions += (passed.low > min(means)) + (failed.low <= min(means))
        # Far from the bound, nothing is in doubt.
        far = max(map(abs, means)) / 1000
        assert not constraints.allows(PredictionRange(min(means) + far), 0, sides, leeway)
        assert list(constraints.kept(PredictionRange(min(means) - far), lanes, at, leeway, True))
    assert wrong_decisions >= 50


def test_a_side_that_only_seems_heavy_enough_is_explained_by_rounding():
    """`min_weight_fraction_leaf` is the greatest that the light side meets in doubles."""
    causes = []
    for node in nodes("gini"):
        cut, whole = node.cuts[-1], node.computed[0].weight
        light = min(side.weight for side in cut.computed[0])
        limit = (
            light / whole if light / whole * whole <= light else math.nextafter(light / whole, 0)
        )
        X, weights = column(*range(len(node.rows))), [w for w, _ in node.rows]
        for fraction in limit, limit + 1e-11:
            stopping = {"max_depth": 1, "min_weight_fraction_leaf": min(fraction, 0.5)}
            keys = {"numbers": "float64", "splitter": "random", "stopping": stopping}
            tree = form((0, len(X) - 2, None, None), **keys)
            causes.append(audit(tree, X, "a" * (len(X) - 1) + "b", weights).nodes[0].cause)
    assert (set(causes[::2]), set(causes[1::2])) == ({None, "rounding"}, {"search"})


def from_the_middle(value, ends):
    """A value's distance from the middle of a range, and half the range's width."""
    low, high = (end.number for end in ends)
    return Fraction(value) - (low + high) / 2, (high - low) / 2


def test_a_newton_step_of_boosting():
    def errors():
        for node in nodes("squared_error"):
            if len(node.rows[0][1]) > 1:
                continue
            rows = [(w, g, 1 / (1 + abs(g))) for w, (g,) in node.rows]
            curvatures = Multiples.of([h for *_, h in rows], "h")
            ends = _newton_step(Fraction(2, 3), curvatures, None, node.part, True)
            for order in rows, rows[::-1], sorted(rows):
                weight = total(w for w, _, _ in order)
                numerator = total(w * g for w, g, _ in order) / weight * (2 / 3)
                denominator = total(w * h for w, _, h in order) / weight
                yield from_the_middle(numerator / denominator, ends)

    assert_bounded(errors(), 35)


def test_hubers_step_of_boosting():
    def errors():
        for node in nodes("squared_error"):
            pairs = [(y[0], w) for w, y in node.rows]
            residuals, median = Multiples.of([r for r, _ in pairs], "r"), quantile(pairs, 0.5)
            delta = (max(pairs)[0] - min(pairs)[0]) / 3
            ends = _quantile_step(Fraction(1, 2), Fraction(delta), residuals, node.part, True)
            for order in pairs, pairs[::-1], sorted(pairs):
                clipped = total(w * max(-delta, min(r - median, delta)) for r, w in order)
                step = median + clipped / total(w for _, w in order)
                error, bound = from_the_middle(step, ends)
                assert abs(error) <= bound
                if bound < delta / 1000:  # Otherwise the range spans several medians.
                    yield error, bound

    assert_bounded(errors(), 500)


def test_a_quantile_that_rounded_sums_of_weights_choose():
    """The level is the last at which doubles choose a residual, or the first that they do not."""
    draw, wrong_choices = Random(0), 0
    for _ in range(100):
        weights = [1.0] + [draw.uniform(0.5, 1) / 60] * 59
        pairs, at = list(enumerate(weights)), draw.randrange(2, 58)
        part = read("squared_error", [(w, (r,)) for r, w in pairs])[1]
        edge = total(weights[:at]) / total(weights)
        for level in edge, math.nextafter(edge, 1):
            ends = _quantile_step(Fraction(level), Fraction(0), Multiples(range(60), 1), part, True)
            low, high = (end.number for end in ends)
            assert at - 1.001 < low <= quantile(pairs, level) <= high < at + 0.001
            exact = quantile([(r, Fraction(w)) for r, w in pairs], Fraction(level), sum)
            wrong_choices += quantile(pairs, level) != exact
    assert wrong_choices >= 50
