"""The split criteria on a user's sample: the exact best score, and every cut that has it.

Each returns None if there is no cut to score: when the points all coincide, or, for the three
criteria of the paper, when they are all of one class. A row of weight 0 is ignored.

The criteria of CART also take missing values in X, and a y with a column for each output. Their
score is the fall in an impurity, or the mean of that over the outputs.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from partition_ref.data.columns import Rows, read_columns
from partition_ref.data.labels import (
    Classes,
    Label,
    Weights,
    numbered,
    read_labels,
    read_outputs,
    read_weights,
)
from partition_ref.exact.numbers import Number, Point
from partition_ref.exact.real import Real
from partition_ref.gordon_olshen.scores.costs import EVEN_PRIOR, UNIT_LOSSES, Costs
from partition_ref.gordon_olshen.scores.criterion import AID, KolmogorovSmirnov, Stoller
from partition_ref.gordon_olshen.scores.definitions import BestCuts, Gap, MissingGap, Sums
from partition_ref.gordon_olshen.scores.presorted import sorted_lanes
from partition_ref.models.criteria import cart
from partition_ref.models.criteria.criterion import Criterion
from partition_ref.models.criteria.lanes import (
    Lanes,
    gappy_axes,
    gaps_of,
    levels_of,
)
from partition_ref.models.criteria.responses import Multiples, Responses

AnyCut = Gap | MissingGap
"""A cut between two values of an axis, which may also say where a missing value goes."""


def kolmogorov_smirnov(
    X: Rows, y: Any, *, sample_weight: Weights = None
) -> BestCuts[Fraction, Gap] | None:
    """The greatest distance between the two classes' marginal distribution functions (1.03b).

    >>> from partition_ref import kolmogorov_smirnov
    >>> best = kolmogorov_smirnov([[0], [1], [2], [3], [4], [5]], "FFGFGG")
    >>> print(best.score, [(int(gap.last_left), int(gap.first_right)) for gap in best.cuts])
    2/3 [(1, 2), (3, 4)]
    """
    sample = _two_classes(X, y, sample_weight, None)
    return sample and KolmogorovSmirnov().best_cuts(*sample)


def stoller(
    X: Rows,
    y: Any,
    *,
    prior_f: Number = EVEN_PRIOR,
    losses: Iterable[Number] = UNIT_LOSSES,
    f_class: Label | None = None,
    sample_weight: Weights = None,
) -> BestCuts[Fraction, Gap] | None:
    """The least risk of a single cut (5.02). At equal costs its cuts are Kolmogorov–Smirnov's.

    >>> from partition_ref import stoller
    >>> print(stoller([[0], [1], [2], [3], [4], [5]], "FFGFGG", losses=(3, 1)).score)
    1/6
    """
    sample = _two_classes(X, y, sample_weight, f_class)
    if sample is None:
        return None
    if isinstance(prior_f, str) and prior_f == "sample":
        prior_f = Fraction(sum(f for f, _ in sample[1]), sum(map(sum, sample[1])))
    return Stoller(Costs.of(prior_f, losses)).best_cuts(*sample)


def aid(X: Rows, y: Any, *, sample_weight: Weights = None) -> BestCuts[Fraction, Gap] | None:
    """The greatest fall in the sum of squares of the class indicator (1.06).

    >>> from partition_ref import aid
    >>> print(aid([[0], [1], [2], [3]], "FFGG").score)
    1
    """
    sample = _two_classes(X, y, sample_weight, None)
    return sample and AID().best_cuts(*sample)


def gini(X: Rows, y: Any, *, sample_weight: Weights = None) -> BestCuts[Fraction, AnyCut] | None:
    """The greatest fall in Gini impurity, for any number of classes.

    >>> from partition_ref import gini
    >>> print(gini([[0], [1], [2]], "abc").score)
    1/3
    """
    return _best(cart.Gini(), X, y, sample_weight)


def entropy(X: Rows, y: Any, *, sample_weight: Weights = None) -> BestCuts[Real, AnyCut] | None:
    """The greatest fall in entropy, in bits, for any number of classes.

    >>> from partition_ref import entropy
    >>> print(entropy([[0], [1], [2], [3]], "aabb").score, entropy([[0], [1], [2]], "abb").score)
    1 ≈0.91829583405448951479
    """
    return _best(cart.Entropy(), X, y, sample_weight)


def log_loss(X: Rows, y: Any, *, sample_weight: Weights = None) -> BestCuts[Real, AnyCut] | None:
    """The same as `entropy`.

    >>> from partition_ref import log_loss
    >>> print(log_loss([[0], [1], [2], [3]], "abcd").score)
    1
    """
    return _best(cart.LogLoss(), X, y, sample_weight)


def squared_error(
    X: Rows, y: Any, *, sample_weight: Weights = None
) -> BestCuts[Fraction, AnyCut] | None:
    """The greatest fall in the variance of a numeric response.

    >>> from partition_ref import squared_error
    >>> best = squared_error([[0], [1], [2], [None]], [0, 1, 1, 0])
    >>> print(best.score, best.cuts[0].last_left, best.cuts[0].missing)
    1/4 0 left
    """
    return _best(cart.SquaredError(), X, y, sample_weight)


def friedman_mse(
    X: Rows, y: Any, *, sample_weight: Weights = None
) -> BestCuts[Fraction, AnyCut] | None:
    """The greatest of Friedman's improvements, per unit of weight: the same as `squared_error`.

    >>> from partition_ref import friedman_mse
    >>> print(friedman_mse([[0], [1]], [[0, 2], [2, 0]]).score)
    1
    """
    return _best(cart.FriedmanMSE(), X, y, sample_weight)


def absolute_error(
    X: Rows, y: Any, *, sample_weight: Weights = None
) -> BestCuts[Fraction, AnyCut] | None:
    """The greatest fall in the mean distance from a weighted median.

    >>> from partition_ref import absolute_error
    >>> print(absolute_error([[1], [2], [3], [4]], [0, 2, 3, 9], sample_weight=[8, 8, 1, 1]).score)
    8/9
    """
    return _best(cart.AbsoluteError(), X, y, sample_weight)


def poisson(X: Rows, y: Any, *, sample_weight: Weights = None) -> BestCuts[Real, AnyCut] | None:
    """The greatest fall in half the Poisson deviance. No side's responses may sum to 0.

    >>> from partition_ref import poisson
    >>> best = poisson([[0], [1], [2]], [0, 2, 4])
    >>> print(best.score, best.cuts[0].last_left)
    ≈0.46209812037329687294 1
    """
    return _best(cart.Poisson(), X, y, sample_weight)


def _best(
    criterion: Criterion, X: Rows, y: Any, sample_weight: Weights
) -> BestCuts[Any, AnyCut] | None:
    columns = read_columns(X, missing=True)
    weights = Multiples.of(read_weights(sample_weight, len(columns)), "sample_weight").counts
    outputs = read_outputs(y, len(columns))
    responses = (
        Responses(weights, [numbered(labels)[1] for labels in outputs], True)
        if criterion.has_classes
        else cart.numeric_responses(criterion, weights, outputs)
    )
    node = responses.part([row for row, weight in enumerate(weights) if weight])
    levels, axes = list(map(levels_of, columns.columns)), range(len(columns.columns))
    lanes = Lanes(node, levels, axes, sorted_lanes(levels, node.rows, axes), gappy_axes(columns))
    scan = criterion.scan(lanes)
    best = scan.best(lanes.in_gaps)
    return BestCuts(scan.gain(best[0]).number, gaps_of(lanes.cuts(best))) if best else None


def _two_classes(
    X: Rows, y: Any, sample_weight: Weights, f_class: Label | None
) -> tuple[list[Point], list[Sums]] | None:
    """The points of positive weight, and what each adds to the weights of F and G."""
    points = read_columns(X).points()
    labels, weights = read_labels(y, len(points)), read_weights(sample_weight, len(points))
    rows = [row for row, weight in enumerate(weights) if weight]
    if len(present := {labels[row] for row in rows}) == 1:
        return None
    f = Classes.among(present, f_class).f
    terms: list[Sums] = [(weights[i], 0) if labels[i] == f else (0, weights[i]) for i in rows]
    return [points[row] for row in rows], terms
